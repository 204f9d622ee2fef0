import shlex
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

import simlab as sl
from simlab.cli import main
from simlab.report import check_file, run_file
from simlab.report.studyfile import load
from simlab.report.verdicts import distinct

LOW = "Claim('Too low', bias('train') < 0, expect='{}')"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def files(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*")}


def test_the_starter_runs(simlab):
    assert simlab("new studies/first.py").code == 0
    code, out, err = simlab("run studies/first.py --workers 1")
    assert (code, err) == (0, "")
    assert max(map(len, out.splitlines())) <= 80
    assert "RMSE" in out
    figures = {f"figures/{name}.pdf" for name in ("complexity", "against_k", "against_n")}
    assert figures | {"results.nc", "README.md", "tables/summary.tex"} <= files("results/first")
    assert set(pd.read_csv("results/first/verdicts.csv")["verdict"]) == {"supported"}


def test_quick_runs_never_replace_full_results(simlab, write):
    write("study = small()")
    simlab("run s.py")
    simlab("run s.py --quick")
    assert xr.load_dataset("results/s/results.nc").sizes["replicate"] == 300
    assert xr.load_dataset("results/s-quick/results.nc").sizes["replicate"] == 200
    assert simlab("report results/s-quick").code == 0
    assert "used 200 replicates" in Page("results/s-quick/report.html").text


@pytest.mark.parametrize(("expect", "code"), [("supported", 0), ("refuted", 1)])
def test_check_fails_on_a_surprise_and_writes_nothing(simlab, write, expect, code):
    write(f"study = small(claims=[{LOW.format(expect)}])")
    outcome = simlab("check s.py")
    assert (outcome.code, "EXPECTED REFUTED" in outcome.out) == (code, bool(code))
    assert files(".") == {"s.py"}


def test_studies_share_the_error_rate_alike_in_check_and_run(write):
    write(f"a, b = (small(n=n, claims=[{LOW.format('supported')}]) for n in (30, 40))\nc = small()")
    study = load("s.py").study("a")
    [alone] = sl.check(study.run(workers=1), study.claims, alpha=0.025)
    assert check_file("s.py")["a"][0].interval == alone.interval
    assert run_file("s.py").findings["a"][0].interval == alone.interval


def test_a_claim_in_several_studies_is_plotted_with_its_worst_verdict(write):
    write(
        "claims = [Claim('10. Low', bias('e') < 0), Claim('9. High', bias('e') > 0)]\n"
        "a, b = (small(estimators={'e': e}, claims=claims) for e in (Training(), KFold(2)))"
    )
    found = distinct(check_file("s.py"))
    assert [(f.claim.text, f.verdict) for f in found] == [
        ("9. High", "refuted"),
        ("10. Low", "refuted"),
    ]


def test_several_studies_and_exhibits_across_them(simlab, write):
    write(
        "import pandas as pd\nstudies = {'a/b': small(), 'figures': small(n=40)}\n"
        "tables = {'sizes': lambda r: pd.Series({k: v['n'].item() for k, v in r.items()})}\n"
        "figures = {'../both': blank}"
    )
    assert simlab("run s.py --out out").code == 0
    assert len(list(Path("out").glob("*/results.nc"))) == 2
    assert {"a-b/results.nc", "figures/both.png"} <= files("out")
    assert "a/b,30\nfigures,40" in Path("out/tables/sizes.csv").read_text()


def test_a_lone_study_has_exhibits_across_studies_too(simlab, write):
    write("study = small(figures={'f': blank})\nfigures = {'f': lambda r: blank(r['study'])}")
    assert simlab("run s.py --out out").code == 0
    assert len(list(Path("out/figures").glob("*.png"))) == 2


def test_what_no_longer_applies_goes_and_users_files_stay(simlab, write):
    write("study = small(figures={'old': blank})")
    simlab("run s.py --out out")
    Path("out/README.md").write_text("mine")
    Path("out/figures/mine.png").write_text("mine")
    write("a, b = small(), small(n=40)")
    assert "README.simlab.md" in simlab("run s.py --out out").out
    assert not files("out") & {"results.nc", "figures/old.png", "tables/summary.csv"}
    assert {"results.outdated.nc", "figures/mine.png", "a/results.nc"} <= files("out")
    assert Path("out/README.md").read_text() == "mine"


def test_a_refused_run_keeps_the_report_until_it_is_run_fresh(simlab, write):
    write("study = small()")
    simlab("run s.py --out out")
    write("study = small(seed=5)")
    assert "--fresh" in simlab("run s.py --out out").err
    assert "seed 0" in Page("out/report.html").text
    assert simlab("run s.py --out out --fresh").code == 0
    assert "seed 5" in Page("out/report.html").text


def test_a_failing_figure_costs_nothing_else(simlab, write):
    write("study = small(figures={'bad': lambda r: 1 / 0, 'good': blank})")
    code, out, err = simlab("run s.py --out out")
    assert (code, "RMSE" in out) == (2, True)
    assert "ZeroDivisionError" in err
    assert "line 13" in err
    assert {"results.nc", "figures/good.png", "report.html"} <= files("out")


def test_failed_fits_are_counted(simlab, write):
    write(
        "from sklearn.dummy import DummyRegressor\nclass Moody(DummyRegressor):\n"
        "    def fit(self, X, y):\n        if y.mean() > 0: raise ValueError('not today')\n"
        "        return super().fit(X, y)\nstudy = small(learners=Moody(), replicates=20)"
    )
    out = " ".join(simlab("run s.py --out out").out.split())
    failed = pd.read_csv("out/tables/summary.csv")["failures"].sum()
    assert f"{failed} of 40 estimates failed" in out
    assert "not today" in out


@pytest.mark.parametrize("line", ["report s.py --out out", "report out"])
def test_report_redraws_without_simulating(simlab, write, monkeypatch, line):
    write("study = small()")
    simlab("run s.py --out out")
    monkeypatch.delattr(sl.Study, "run")
    write("study = small(figures={'new': blank})")
    assert simlab(line).code == 0
    assert "figures/new.png" in files("out")
    for change in ("seed=2", "replicates=301", "generators=Linear(p=3, noise=2)", "n=31"):
        write(f"study = small({change})")
        assert f"differ in {change.split('=')[0]}" in simlab(line).err


def test_a_folder_without_its_file_keeps_verdicts_and_figures(simlab, write):
    claims = "[Claim(f'Too low {i}', bias('train') < 0) for i in range(3)]"
    write(f"study = small(claims={claims}, figures={{'own': blank}})")
    simlab("run s.py --out out")
    shutil.move("out", "elsewhere/out")
    before = Path("elsewhere/out/verdicts.csv").read_text()
    assert simlab("report elsewhere/out").code == 0
    assert Path("elsewhere/out/verdicts.csv").read_text() == before
    assert all(
        x in Page("elsewhere/out/report.html").text for x in ("Too low", "Own.", "on each claim")
    )


def test_the_page_stands_alone_and_keeps_labels_as_text(simlab, write):
    label = "=<script>a & b_c 5% $x$ | [y]"
    write(
        f"L = {label!r}\nstudy = small(generators={{L: Linear(p=3)}}, estimators={{L: Training()}},"
        "claims=[Claim(L, bias(L) < 0)], figures={L: blank}, name=L)\nother = small()"
    )
    assert simlab("run s.py --out out").code == 0
    page = Page("out/report.html")
    assert "script" not in page.tags
    assert page.text.count(label) >= 6
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert "<script>" not in Path("out/README.md").read_text().replace("\\<", "")
    assert pd.read_csv("out/verdicts.csv")["claim"].item() == "'" + label


def test_advise_says_how_to_replay_a_failure_from_its_study_file(simlab, capsys, caplog):
    planned = "--n 10 --p 2 --signal 0.5 --learner lda --loss auc"  # a test set has one class
    out = simlab(f"advise {planned} --replicates 20 --workers 1").out
    assert "failed" in caplog.text and "rebuild" not in caplog.text
    with pytest.raises(SystemExit):
        main(shlex.split(out.split("fit: simlab ")[1]))
    assert "LDA() failed" in capsys.readouterr().out


def test_blank_measures_come_with_a_remedy(simlab, write):
    write("from small_studies import Picky\nstudy = small(learners=Picky(), n=9, replicates=40)")
    assert 'failed="drop"' in simlab("run s.py").out


def test_only_the_users_docstrings_are_captions(simlab, write):
    write(
        "def mine(results):\n    'My caption.'\n    return blank(results)\n"
        "study = small(figures={'a': mine, 'b': sl.plots.compare_estimators})"
    )
    simlab("run s.py --out out")
    page = Path("out/README.md").read_text()
    assert "My caption." in page and "measures named" not in page


def test_version_is_the_changelogs_newest(simlab):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    newest = changelog.split("## ")[1].strip(" \n#")
    assert simlab("--version") == (0, f"simlab {newest}\n", "")
