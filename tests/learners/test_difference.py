"""A Difference gives the difference of its two learners' numbers, from their fits."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

import simlab as sl
from simlab import estimators as e
from simlab import generators as g
from simlab import learners as m
from simlab.claims import Claim, coverage, rejection, relative_bias
from simlab.core.risk import Risk
from simlab.engine.outcome import difference
from simlab.learners import Difference
from simlab.report import overview
from simlab.summary import select

INTERVALS = [
    e.NaiveInterval(e.KFold(3)),
    e.BayleInterval(e.KFold(3)),
    e.FoldInterval(e.KFold(3)),
    e.CorrectedT(e.HoldOut(0.8, 3)),
    e.ConservativeZ(e.HoldOut(0.8, 2), halvings=2),
    e.BatesInterval(e.KFold(3, 2)),
]
FIVE_BY_TWO = [e.FiveByTwo(), e.FiveByTwo(statistic="t")]
TESTS = {
    "zero_one": [*INTERVALS, *FIVE_BY_TWO, e.McNemar()],
    "brier": [*INTERVALS, *FIVE_BY_TWO],
    "auc": [e.CorrectedT(e.HoldOut(0.7, 3, stratify=True)), e.FiveByTwo(), e.DeLong()],
}
CLASSES = g.GaussianClasses(3, 1, fixed_counts=True)
CLASSIFIERS = st.sampled_from([m.LDA(), m.KNN(3), m.Tree(), m.Forest(3)])


def run(generator, learners, estimators, loss=None, replicates=4, n=40, seed=0, **options):
    study = sl.Study(
        generator, n, learners, estimators, replicates, seed, loss, test_points=200, **options
    )
    return study.run(workers=1)


@pytest.mark.parametrize(
    ("generator", "a", "b", "loss", "estimators"),
    [
        (g.Linear(3), m.Ridge([1, 9]), m.LeastSquares(), None, [e.GCV(), e.Cp(), *INTERVALS[:5]]),
        (g.Linear(3), m.LeastSquares(), m.KNN([1, 3]), None, [e.Bootstrap632Plus(9), e.KFold(3)]),
        (g.Curve("sine"), m.Polynomial(3), m.Tuned(m.KNN([1, 5])), None, [e.Burman(e.KFold(3))]),
        (g.Linear(2), m.Tuned(m.Ridge([1, 9])), m.Tuned(m.KNN([1, 5])), None, [e.BBC(9)]),
        (g.Clustered(2, size=4), m.Tree(), m.LeastSquares(), None, [e.NaiveInterval()]),
        (CLASSES, LinearSVC(), m.Tree(2), ["auc", "zero_one"], [e.OutOfBag(5), e.LeaveOneOut()]),
        (
            g.Shifted(g.Linear(3), g.Linear(3, centre=[0.5])),
            *(m.Ridge(9), m.KNN(3), None),
            [e.NaiveInterval(e.ImportanceWeighted(e.KFold(3)))],
        ),
    ],
)
def test_its_numbers_are_the_differences_of_theirs(generator, a, b, loss, estimators):
    first, second, both = (
        run(generator, learner, estimators, loss, keep=["trained", "repeats"])
        for learner in (a, b, Difference(a, b))
    )
    names = {"estimate", "repeat_estimate", "true_error", "trained_error", "deployed_error"}
    for name in names & set(first):
        assert np.isfinite(both[name]).any()
        np.testing.assert_allclose(both[name], first[name].values - second[name].values, atol=1e-12)


@settings(max_examples=8, deadline=None)
@given(CLASSIFIERS, CLASSIFIERS, st.sampled_from(list(TESTS)), st.integers(0, 99))
def test_zero_from_itself_and_negated_by_a_swap(a, b, loss, seed):
    learners = {"aa": Difference(a, a), "ab": Difference(a, b), "ba": Difference(b, a)}
    results = run(CLASSES, learners, TESTS[loss], loss, seed=seed, keep="trained")
    aa, ab, ba = (results.sel(learner=label) for label in learners)
    assert (aa.p_value == 1).all()
    for name in ("estimate", "true_error", "trained_error"):
        assert (aa[name] == 0).all()
        np.testing.assert_allclose(ab[name], -ba[name], atol=1e-15)
    np.testing.assert_allclose(ab.lower, -ba.upper, atol=1e-15)
    np.testing.assert_allclose(ab.p_value, ba.p_value)


def test_a_seeded_random_learner_equals_itself_even_when_fitted_twice():
    results = run(CLASSES, Difference(m.Forest(3), m.Imputed(m.Forest(3))), TESTS["zero_one"])
    assert (results.estimate == 0).all() and (results.p_value == 1).all()


@pytest.mark.parametrize("loss", TESTS)
def test_each_p_value_agrees_with_its_interval(loss):
    learner = Difference(m.LDA(), m.Tree(1))
    results = run(g.GaussianClasses(5, 3, fixed_counts=True), learner, TESTS[loss], loss, 100, 80)
    rejects = results.p_value < 0.05
    assert (rejects == ((results.lower > 0) | (results.upper < 0))).all()
    assert rejects.any("replicate").all() and not rejects.all("replicate").any()
    assert (results.lower < 0).any() and (results.lower >= -1).all()
    rates = sl.summarize(results).isel(target=0)
    np.testing.assert_allclose(rates.rejection, rejects.mean("replicate"))
    np.testing.assert_allclose(rates.rejection_mcse, rejects.std("replicate", ddof=1) / 10)


def test_the_truths_standard_error_is_paired():
    a, b = m.KNN(9), m.KNN(10)
    results = run(g.Linear(3), [a, Difference(a, b)], e.Training(), replicates=20).squeeze()
    alone, paired = results.true_error_se.mean("replicate").values
    assert 0 < paired < alone / 2


def test_truths_found_in_different_ways_add_their_variances():
    sampled = Risk(np.random.default_rng(0).normal(size=(3, 20)), "monte_carlo")
    integrated = Risk.integrated(np.ones(3), np.full(3, 1.2))
    both = difference(integrated, sampled)
    np.testing.assert_allclose(both.value, 1 - sampled.value)
    np.testing.assert_allclose(both.se, np.hypot(0.2, sampled.se))
    assert both.method == "monte_carlo"


def test_fits_are_shared(monkeypatch):
    calls = []
    fit = LinearRegression.fit
    monkeypatch.setattr(LinearRegression, "fit", lambda *given: calls.append(0) or fit(*given))
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30.0)
    compared = [Difference(LinearRegression(), other) for other in (m.Ridge(1), m.KNN(2))]
    counts = []
    for learners in ([LinearRegression()], [compared[0], LinearRegression(), compared[1]]):
        calls.clear()
        run(g.Linear(2), learners, e.KFold(3))
        sl.estimate(X, y, learners, e.KFold(3))
        counts.append(len(calls))
    assert counts[0] == counts[1] > 0


def test_each_side_reads_a_table_in_its_own_way():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=40), "kind": rng.choice(list("abc"), 40)})
    y = frame.x + (frame.kind == "a") + rng.normal(size=40)
    a = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), LinearRegression())
    first, second, both = (
        sl.estimate(frame, y, learner, e.CorrectedT()).squeeze()
        for learner in (a, m.Ridge(1), Difference(a, m.Ridge(1)))
    )
    assert both.estimate.item() == pytest.approx((first.estimate - second.estimate).item())
    assert 0 < both.p_value < 1 and "p_value" not in first


def test_a_stored_study_gains_a_difference_and_resumes(tmp_path):
    a, b = m.Ridge(1), m.KNN(3)

    def study(learners, replicates):
        return sl.Study(g.Linear(2), 30, learners, [e.CorrectedT(), e.KFold(3)], replicates)

    study([a, b], 4).run(tmp_path, 1)
    study([a, b, Difference(a, b)], 6).run(tmp_path, 1)
    whole = study([a, b, Difference(a, b)], 9)
    resumed = whole.run(tmp_path, 1)
    xr.testing.assert_equal(resumed, whole.run(workers=1))
    assert resumed.p_value.notnull().sum() == 9
    replayed = whole.replay(2).fits(str(Difference(a, b)), "KFold(k=3)")
    assert replayed.a.predictions.shape == replayed.b.predictions.shape


def test_a_failure_of_either_side_is_the_differences():
    class Fussy(LinearRegression):
        def fit(self, X, y):
            if y.max() > 3:
                raise ValueError("too large")
            return super().fit(X, y)

    learners = {"a": Fussy(), "d": Difference(m.Ridge(1), Fussy())}
    results = run(g.Linear(2), learners, e.CorrectedT(), replicates=20).squeeze()
    failed = results.estimate.sel(learner="a").isnull()
    assert 0 < failed.sum() < 20 and results.failures.count("too large") == 2
    for name in ("estimate", "p_value", "true_error"):
        assert (results[name].sel(learner="d").isnull() == failed).all()


def test_claims_about_a_difference_that_is_zero_on_average():
    a, b = (m.Columns(m.LeastSquares(), [[column]]) for column in (0, 1))
    estimators = {"t": e.FoldInterval(e.HoldOut(0.7, 30)), "cv": e.KFold(3)}
    learners = {"a": a, "d": Difference(a, b)}
    results = run(g.Linear(2, [1, 1]), learners, estimators, None, 500, keep="trained")
    reliable = sl.summarize(results).relative_bias_reliable.sel(estimator="cv", target="expected")
    assert reliable.squeeze().values.tolist() == [True, False]
    statements = [
        rejection() > 0.3,
        rejection("t", learner="d") < 0.05,
        coverage("t", "trained", learner="d") < 0.9,
        relative_bias("cv", learner="d") < 100,
    ]
    findings = sl.check(results, [Claim(str(i), each) for i, each in enumerate(statements)])
    verdicts = [finding.verdict for finding in findings]
    assert verdicts == ["supported", "refuted", "supported", "inconclusive"]
    assert "too near zero" in str(findings[-1])


def test_a_path_of_differences_is_drawn_about_zero_without_the_bayes_error():
    results = run(g.Linear(3), Difference(m.Ridge([1, 10, 1000]), m.Ridge(10)), e.KFold(3))
    (ax,) = sl.plots.error_against_complexity(results).axes
    assert ax.get_yscale() == "linear" and ax.get_ylim()[0] < 0
    assert "bayes" not in [line.get_gid() for line in ax.lines]


def test_no_model_is_selected_by_the_least_difference():
    path = m.Ridge([1, 10, 1000])
    learners = {"path": path, "gain": Difference(m.Constant(), path)}
    results = sl.Study(g.Linear(3), 20, learners, {"cv": e.KFold(3)}, 4).run(workers=1)
    assert select(results, "cv").family.values.tolist() == ["path"]
    assert len(sl.plots.selection_frequency(results).axes) == 1
    with pytest.raises(sl.InputError, match=r"Difference\(Tuned"):
        select(results.isel(learner=slice(3, None)), "cv")


def test_the_terminal_shows_how_often_a_test_rejects():
    pair = Difference(m.Ridge(30), m.LeastSquares())
    summary = sl.summarize(
        sl.Study(g.Linear(3), 30, pair, {"t": e.CorrectedT()}, 100).run(workers=1)
    )
    lines = overview(summary).splitlines()
    (row,) = (line.split() for line in lines if line.startswith("  t "))
    assert lines[0].split()[-1] == "rejection" and max(map(len, lines)) <= 80
    assert float(row[-2]) == pytest.approx(summary.rejection.values.flat[0], abs=0.005)


def test_rejection_is_taken_over_the_datasets_that_have_an_interval():
    law, pair = g.Logistic(2, auc=0.95, prevalence=0.15), Difference(m.LDA(), m.Constant())
    study = sl.Study(law, 40, pair, {"auto": e.AutoInterval()}, 50, loss="auc", test_points=40)
    results = study.run(workers=1)
    p_value = results.p_value.squeeze().dropna("replicate")
    share = (p_value < 0.05).mean().item()
    assert len(p_value) < 50 and share > 0
    np.testing.assert_allclose(sl.summarize(results).rejection, share)
    (finding,) = sl.check(results, Claim("It has power", rejection("auto") > 0.1))
    assert finding.cells[0].effect == pytest.approx(share)


PAIR = Difference(m.LDA(), m.KNN(3))


@pytest.mark.parametrize(
    ("learner", "estimator", "loss", "reason"),
    [
        (lambda: m.LDA(), e.McNemar(), None, "compares two learners"),
        (lambda: [PAIR, m.LDA()], e.FiveByTwo(), None, "compares two learners"),
        (lambda: PAIR, e.McNemar(), "brier", "counts wrong classes"),
        (lambda: PAIR, e.DeLong(), "zero_one", "two AUCs"),
        (lambda: PAIR, e.DeLong(e.HoldOut(0.95, stratify=True)), "auc", "needs 2 rows"),
        (lambda: PAIR, e.McNemar(e.HoldOut(0.5, 3)), None, "once for each split"),
        (lambda: PAIR, e.FiveByTwo(e.KFold(5, 2)), None, "two folds"),
        (lambda: PAIR, e.NaiveInterval(scale="arcsine"), None, "may be negative"),
        (lambda: Difference(m.LDA(), LinearSVC()), e.KFold(3), "log", "LinearSVC.* gives none"),
        (lambda: Difference(m.Ridge(1), m.KNN(3)), e.GCV(), "squared", "KNN.* not a linear"),
        (lambda: Difference(m.KNN([1, 2]), m.KNN([1, 2, 3])), e.KFold(3), None, "2 and 3"),
        (lambda: Difference(m.LDA(), LinearRegression()), e.KFold(3), None, "mixes"),
        (lambda: Difference(PAIR, m.LDA()), e.KFold(3), None, "no model of its own"),
        (lambda: m.Candidates([PAIR, m.LDA()]), e.KFold(3), None, "no model of its own"),
        (lambda: m.Scaled(PAIR), e.KFold(3), None, "no model of its own"),
        (lambda: m.Tuned(Difference(m.KNN([1, 3]), m.LDA())), e.KFold(3), None, "no model of its"),
    ],
)
def test_nonsense_is_refused_before_the_run(learner, estimator, loss, reason):
    with pytest.raises(sl.InputError, match=reason):
        sl.Study(CLASSES, 40, learner(), estimator, loss=loss)


def test_it_claims_only_what_holds_for_both_learners():
    ridge = sl.learners.Ridge(1.0)
    assert Difference(ridge, ridge).traits.scales_with_y
    assert not Difference(ridge, sl.learners.Lasso(0.1)).traits.scales_with_y
    assert Difference(ridge, sl.learners.Columns(ridge, [[0]])).traits.picks_positions


def test_a_path_less_a_single_model_gets_each_pairs_interval_on_a_series():
    both = {"path": Difference(m.KNN([3, 7]), m.Ridge()), "one": Difference(m.KNN(7), m.Ridge())}
    results = sl.Study(g.Autoregression(0.5), 60, both, e.AutoInterval(), 3).run(workers=1)
    for end in (results.lower, results.upper):
        np.testing.assert_allclose(end.isel(learner=1), end.isel(learner=2), equal_nan=False)
