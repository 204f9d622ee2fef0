"""Challenges and maps in study files."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from simlab import InputError
from simlab.report import report_file, run_file
from simlab.search.workers import TrialJob

WORLD = """\
def world(p, n=20):
    return small(generators=Linear(p=p), n=n)
claim = Claim("Two folds <b>add</b> little", bias("cv") < 0.01)
"""
CHALLENGE = """\
found = sl.Challenge(claim, world, {"p": sl.Between(1, 3)}, 4000, simplify=False, expect="refuted")
"""
MAP = 'area = sl.Boundary(claim, world, {"p": [1, 2], "n": [20, 30]}, 800)\n'


def rows(file):
    return list(csv.DictReader(Path(file).read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def jobs(monkeypatch):
    """The trials that were simulated."""
    ran, run = [], TrialJob.run
    monkeypatch.setattr(TrialJob, "run", lambda job, **where: ran.append(job) or run(job, **where))
    return ran


def test_a_file_of_searches_is_planned_run_resumed_and_reported(write, simlab, jobs):
    write(WORLD + CHALLENGE + MAP)
    plan = simlab("plan s.py").out
    assert "at most 4,000 datasets" in plan
    assert "Cells: 4" in plan
    assert simlab("report s.py").code == 2
    assert not jobs

    first = simlab("run s.py --out o --workers 1")
    assert first.code == 0
    assert "Fails at p=" in first.out
    trials = rows("o/searches/found/trials.csv")
    assert len(trials) + len(rows("o/searches/area/trials.csv")) == len(jobs)
    assert (trials[-1]["role"], trials[-1]["verdict"]) == ("confirm", "refuted")
    assert len(rows("o/searches/area/cells.csv")) == 4
    page = Path("o/report.html").read_text(encoding="utf-8")
    assert "p from 1 to 3" in page
    assert "budget of 4,000" in page
    assert "at most 10%" in page
    assert "<b>add" not in page
    assert "searches/area/figures/map.png" in Path("o/README.md").read_text(encoding="utf-8")

    verdicts, simulated = rows("o/verdicts.csv"), len(jobs)
    assert simlab("report o").code == 0
    assert rows("o/verdicts.csv") == verdicts
    assert len(jobs) < 2 * simulated

    write(WORLD.replace("0.01", "0.02") + CHALLENGE + MAP)
    assert "has changed since" in simlab("report o").err
    Path("s.py").unlink()
    assert simlab("report o").code == 0
    assert rows("o/verdicts.csv") == verdicts


def test_a_report_reuses_a_confirmation_but_checks_its_setting(write, jobs):
    write(WORLD + CHALLENGE)
    first = run_file("s.py", "o", workers=1).searches[0].result
    jobs.clear()
    again = report_file("o").searches[0].result
    assert again.finding.cells == first.finding.cells
    assert again.finding.map.identical(first.finding.map)
    assert max(job.study.replicates for job in jobs) < first.study.replicates
    assert jobs[-1].study.generators == first.study.generators

    record = Path("o/searches/found/trials.jsonl")
    entries = [json.loads(line) for line in record.read_text().splitlines()]

    def with_effects_times(factor):
        scaled = [
            e | {"outcome": e["outcome"] | {"effect": factor * e["outcome"]["effect"]}}
            for e in entries
        ]
        record.write_text("".join(json.dumps(entry) + "\n" for entry in scaled))
        return report_file("o")

    assert with_effects_times(1 + 1e-13).verdicts[0]["verdict"] == "refuted"
    with pytest.raises(InputError, match="does not come out as it was stored"):
        with_effects_times(1.001)


def test_check_fails_when_an_outcome_changes(write, simlab):
    write(WORLD + CHALLENGE)
    assert simlab("check s.py --workers 1").code == 0
    write(WORLD.replace("0.01", "100") + CHALLENGE.replace("4000", "1000"))
    outcome = simlab("check s.py --workers 1")
    assert outcome.code == 1
    assert "survived      [EXPECTED REFUTED]" in outcome.out
    assert not Path("results").exists()


def test_a_search_leaves_a_lone_study_where_it_is_and_quick_is_remembered(write, simlab, jobs):
    table = 'tables = {"t": lambda all: all["found"].trials[["datasets"]]}\n'
    write(WORLD + CHALLENGE + table + "study = small()\nquick_budget = 100\n")
    assert simlab("run s.py --quick --out o --workers 1").code == 0
    assert Path("o/results.nc").exists()
    assert 0 < sum(int(row["datasets"]) for row in rows("o/tables/t.csv")) <= 100
    assert "cut the searches' budgets" in simlab("report o").out
    shutil.copy("o/searches/found/trials.jsonl", "before")
    assert simlab("run s.py --quick --out o --workers 1 --fresh").code == 0
    assert Path("o/searches/found/earlier-1-trials.jsonl").read_text() == Path("before").read_text()


def test_an_interrupted_search_is_not_reported_as_survived(write):
    def interrupt(what, done, total):
        if done > 32:
            raise KeyboardInterrupt

    write(WORLD + CHALLENGE)
    with pytest.raises(KeyboardInterrupt):
        run_file("s.py", "o", workers=1, progress=interrupt)
    assert not Path("o/verdicts.csv").exists()
    assert Path("o/searches/found/trials.jsonl").exists()


def test_an_unknown_expectation_is_refused(write, simlab):
    write(WORLD + CHALLENGE.replace('"refuted"', '"supported"'))
    assert "survived" in simlab("plan s.py").err


def test_a_scheduler_gets_every_trial_and_gives_the_same_searches(write, simlab, jobs):
    """The claim holds a lambda of the file's, which the workers cannot import."""
    from distributed import LocalCluster

    own = 'claim = Claim("c", sl.claims.mean(sl.claims.derived(lambda r: r.true_error)) < 1.1)\n'
    write(WORLD + own + CHALLENGE + MAP)
    here = simlab("run s.py --out here --workers 1")
    in_process = len(jobs)
    local = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
        scheduler_kwargs=local,
    ) as cluster:  # fmt: skip
        there = simlab(f"run s.py --out there --scheduler {cluster.scheduler_address}")
        sent = cluster.scheduler.n_tasks
    assert here.code == there.code == 0
    assert sent >= in_process
    for name in ("verdicts.csv", "searches/found/trials.csv", "searches/area/cells.csv"):
        assert rows(f"there/{name}") == rows(f"here/{name}")
