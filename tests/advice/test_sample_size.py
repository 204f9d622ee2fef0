"""The rows that a planned study needs."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import stats

import simlab as sl
from benchmarks.sample_size import exact_rows, plain_slopes
from simlab.advice import Assumptions, planned, sample_size
from simlab.cli import main
from simlab.core.errors import InputError
from simlab.learners import KNN, LDA, LeastSquares, LogisticRegression
from simlab.report.studyfile import load
from simlab.running import pools, runner

QUICK = {"workers": 1, "budget": 3000}


def test_least_squares_needs_the_rows_that_its_closed_form_says():
    plan = {"p": 5, "r2": 0.3, "within": 0.05}
    exact = exact_rows(**plan)
    found = sl.advise(learner=LeastSquares(intercept=False), **plan, budget=8000, workers=1)
    low, high = found.interval
    assert low < exact <= high < 1.5 * low
    assert found.rows == pytest.approx(exact, rel=0.07)
    assert f"About {found.rows} rows" in str(found)


def test_the_pilots_workers_end_before_the_search_starts_its_own(monkeypatch):
    running = []

    @contextmanager
    def local(count):
        running.append(count)
        with ThreadPoolExecutor(1) as executor:
            yield pools.Pool(executor, lambda: count)
        running.pop()

    def search(*_, **__):
        raise InterruptedError(f"{len(running)} pools")

    monkeypatch.setattr(pools, "local", local)
    monkeypatch.setattr(runner._Runner, "locally", lambda self, each: self.farm_out(each.start()))
    monkeypatch.setattr(sample_size, "boundary", search)
    with pytest.raises(InterruptedError, match="0 pools"):
        sl.advise(learner=LeastSquares(), p=2, r2=0.3, within=0.2, workers=2)


def test_at_the_rows_found_half_of_a_plain_simulation_reaches_the_slope():
    plan = {"p": 10, "auc": 0.85, "prevalence": 0.3}
    found = sl.advise(learner=LogisticRegression(np.inf), **plan, slope=0.9, assurance=0.5, **QUICK)
    reached = plain_slopes(found.rows, **plan, datasets=1500) >= 0.9
    near_the_answer = QUICK["budget"] / 4  # the search starts from four sizes
    error = np.sqrt(0.25 / len(reached) + 0.25 / near_the_answer)
    assert reached.mean() == pytest.approx(0.5, abs=3 * error)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ({}, "on new rows"),
        ({"group_size": 4, "icc": 0.5}, "by group is within"),
        ({"autocorrelation": 0.5}, "rolling origin"),
    ],
)
def test_the_precision_is_that_of_normal_theory(rows, said):
    """Squared normal errors have variance 2 noise^4, and those of one group correlate as icc^2."""
    plan = {"p": 2, "r2": 0.5, "precision": 0.12}
    found = sl.advise(None, None, LeastSquares(), "squared", **plan, **rows, **QUICK)
    tested = 2 * (1.96 * 0.5 / 0.12) ** 2
    inflation = 2 if "autocorrelation" in rows else 1 + 3 * rows.get("icc", 0) ** 2
    assert found.rows == pytest.approx(tested * inflation, rel=0.3)
    assert said in " ".join(str(found).split())


def test_a_goal_out_of_reach_gets_no_number(monkeypatch):
    monkeypatch.setattr("simlab.advice.sample_size._MOST_ROWS_ON_TEST_POINTS", 40)
    found = sl.advise(learner=KNN(1), p=3, r2=0.3, within=0.05, **QUICK)
    assert (found.rows, found.interval) == (None, (40, None))
    assert "do not ensure" in " ".join(str(found).split())


@pytest.mark.parametrize("rows", [{"group_size": 5, "icc": 0.3}, {"autocorrelation": 0.4}, {}])
def test_a_planned_law_has_the_figures_given(rows):
    data = Assumptions(3, r2=0.4, **rows).law().draw(np.random.default_rng(0), 1, 40_000)
    X, y = data.X[0], data.y[0]
    assert y.var() == pytest.approx(1, abs=0.04)
    assert np.linalg.lstsq(X, y)[1].item() / len(y) == pytest.approx(0.6, abs=0.03)
    neighbours = np.corrcoef(y[::5], y[1::5])[0, 1]
    assert neighbours == pytest.approx(rows.get("icc", rows.get("autocorrelation", 0)), abs=0.04)


def test_planned_groups_of_classes_have_the_auc_and_prevalence_given():
    law = Assumptions(3, auc=0.8, prevalence=0.1, group_size=4, icc=0.3).law()
    data = law.draw(np.random.default_rng(0), 1, 60_000)
    score, event = data.X[0] @ law.slopes, data.y[0] == 1
    pairs = stats.mannwhitneyu(score[event], score[~event]).statistic
    assert event.mean() == pytest.approx(0.1, abs=0.01)
    assert pairs / event.sum() / (~event).sum() == pytest.approx(0.8, abs=0.015)


def test_a_prevalence_is_used_with_a_signal():
    assert {each.y.mean() for each in planned(50, 2, 0.3, "classification", 0, 0.05).values()} == {
        0.05
    }
    plan = {"n": 100, "p": 2, "signal": 0.3, "prevalence": 0.05}
    assert (
        sl.advise(learner=LDA(), **plan, replicates=10, workers=1).results.true_error.mean() < 0.1
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 50, "r2": 0.3, "prevalence": 0.05}, "go together"),
        ({"n": 50, "r2": 0.3, "icc": 0.1}, "go together"),
        ({"n": 50, "r2": 0.3, "within": 0.1}, "--n"),
        ({"n": 50, "r2": 0.3, "budget": 1000}, "--budget"),
        ({"n": 50, "r2": 0.3, "prevalance": 0.05}, "prevalance"),
        ({"n": 50, "r2": 0.3, "groups": "site"}, "without a table"),
        ({"n": 50, "r2": 0.3, "positive": 1}, "for classes"),
        ({"n": 50, "signal": 0.3, "r2": 0.3}, "with signal"),
        ({"r2": 0.3, "slope": 0.9}, "for classes"),
        ({"r2": 0.1, "autocorrelation": 0.5, "within": 0.1}, "explains 0.25"),
        ({"auc": 0.8, "prevalence": 0.2, "within": 0.1, "loss": "f1"}, "not known"),
        ({"r2": 0.3}, "either the rows"),
    ],
)
def test_no_option_is_ignored(options, message):
    with pytest.raises(InputError, match=message):
        sl.advise(learner=LeastSquares(), p=2, **options)


def printed(capsys, words):
    with pytest.raises(SystemExit) as stopped:
        main(["advise", "--workers", "1", *words.split()])
    assert stopped.value.code == 0
    return " ".join(capsys.readouterr().out.split())


def test_the_command_plans_for_every_learner_and_loss(capsys):
    words = "--learner lda --learner logistic --loss auc --loss brier --budget 600"
    said = printed(capsys, f"{words} --p 2 --auc 0.8 --prevalence 0.3 --within 0.01")
    for row in ("lda 1", "lda 2", "logistic 1", "logistic 2"):
        assert re.search(rf"{row} (at most |over )?\d", said)
    assert "Goal 2: in 80% of studies, the model's Brier" in said


def test_the_command_ranks_for_every_loss_and_writes_each_study(capsys, tmp_path):
    words = (
        f"--learner least-squares --loss squared --loss absolute --replicates 10 --out {tmp_path}"
    )
    said = printed(capsys, f"{words} --n 40 --p 2 --r2 0.5 --autocorrelation 0.5")
    assert said.count("on the next 20 rows") == 2
    study = load(tmp_path / "2" / "study.py").studies["study"]
    assert list(study.methods.losses) == ["absolute"]
    assert study.generators == Assumptions(2, r2=0.5, autocorrelation=0.5).generators()


def test_each_question_has_its_own_progress_bars(capsys):
    learners = [LeastSquares(), KNN(3)]
    sl.advise(learner=learners, n=20, p=2, r2=0.5, replicates=30, workers=1, progress=True)
    shown = capsys.readouterr().err
    assert "Simulating (1 of 2)" in shown and "Simulating (2 of 2)" in shown
