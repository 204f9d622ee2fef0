"""Verdicts need tails that are shown to be light, and intervals stay within what is possible."""

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from synthetic_results import results_of

import simlab as sl
from simlab import claims as c
from simlab.estimators import BBC, HoldOut, KFold, LeaveOneOut, OutOfBag, Training, TunedEstimate
from simlab.generators import Contaminated, Curve, FixedDesign, Linear, NoSignal, StudentT
from simlab.learners import (
    Candidates,
    Difference,
    Fallback,
    LeastSquares,
    Polynomial,
    Ridge,
    Scaled,
    Screened,
)
from simlab.store.cube import Cube
from simlab.summary.sample import Replicates

THEORY = ["estimate_tail", "true_error_tail", "noise_tail", "outlier_rate"]
DEGREES = GridSearchCV(
    make_pipeline(PolynomialFeatures(), LinearRegression()), {"polynomialfeatures__degree": [3, 1]}
)


def finding(results, statement):
    return sl.check(results, c.Claim("it", statement))[0]


def own_function(rng, n):
    X = rng.normal(size=(n, 4))
    return X, X[:, 0] + rng.normal(size=n)


@pytest.mark.parametrize(
    ("generator", "learner", "estimator", "shape"),
    [
        (Linear(p=4), LeastSquares(), KFold(4), 2 / (15 - 4)),
        (Linear(p=4), LeastSquares(intercept=False), LeaveOneOut(), 2 / (19 - 4 + 1)),
        (Linear(p=25), LeastSquares(), LeaveOneOut(), 2 / (25 - 19 + 2)),
        (Linear(p=25), Scaled(Screened(LeastSquares(), 4)), KFold(4), 2 / (15 - 4)),
        (own_function, Ridge(0), KFold(4), 2 / (15 - 4)),
        (Curve("sine"), Polynomial(3), LeaveOneOut(), 2 * 3 / 18),
        (Curve("sine"), sl.Tuned(Polynomial([1, 3])), LeaveOneOut(), 2 * 3 / 18),
        (Linear(p=25), Screened(sl.Tuned(Ridge([0, 1])), 4), KFold(4), 2 / (15 - 4)),
        (Curve("sine"), sl.Tuned(Polynomial([1, 3]), KFold(4)), BBC(), 2 * 3 / 14),
        (Curve("sine"), sl.Tuned(Polynomial([1, 3])), TunedEstimate(), 0),
        (Curve("sine"), sl.Tuned(Candidates([Ridge(1), Polynomial(3)])), KFold(4), 2 * 3 / 14),
        (Curve("sine"), DEGREES, KFold(4), 2 * 3 / 14),
        (Linear(p=4), Fallback(LeastSquares(), Ridge(1)), KFold(4), 2 / (15 - 4)),
        (Linear(p=4), Difference(Ridge(1), LeastSquares()), KFold(4), 2 / (15 - 4)),
        (NoSignal(Linear(p=4, noise=StudentT(5))), Ridge(1), KFold(4), 2 / 5),
        (Linear(p=4), LeastSquares(), Training(), 0),
        (Linear(p=4, noise=0), LeastSquares(), KFold(4), 0),
        (FixedDesign(Linear(p=4)), LeastSquares(), KFold(4), 0),
    ],
)
def test_components_declare_the_tail(generator, learner, estimator, shape):
    results = Cube(sl.Study(generator, 20, learner, estimator, 2)).dataset()
    assert results["estimate_tail"].item() == pytest.approx(shape)


def test_a_resample_has_fewer_distinct_rows():
    study = sl.Study(Linear(p=4), 20, LeastSquares(), OutOfBag(), 2)
    assert Cube(study).dataset()["estimate_tail"].item() > 2 / (13 - 4)


@pytest.mark.parametrize(
    ("generator", "n", "learner"),
    [
        (Linear(p=3), 5, LeastSquares()),
        (Linear(p=6), 5, LeastSquares()),
        (Curve("abs"), 4, Polynomial(2)),
    ],
)
def test_the_declared_shape_is_that_of_a_long_simulation(generator, n, learner):
    results = sl.Study(generator, n, learner, Training(), 20_000, seed=1).run(workers=1)
    largest = np.log(np.sort(results["true_error"].values.ravel())[-201:])
    hill = largest[1:].mean() - largest[0]
    assert hill == pytest.approx(results["true_error_tail"].item(), rel=0.25)


def test_a_moment_known_to_be_infinite_is_called_so():
    estimators = {"cv": KFold(10), "training": Training()}
    results = sl.Study(Linear(p=32), 40, LeastSquares(), estimators, 300).run(workers=1)
    found = finding(results, c.variance("cv") > 0)
    assert (found.verdict, found.replicates_needed) == ("inconclusive", None)
    assert "that defines it is infinite" in found.reason
    flags = sl.summarize(results)["variance_reliable"]
    assert not flags.sel(estimator="cv").any()
    assert flags.sel(estimator="training").all()
    assert (
        not sl.summarize(results.drop_vars(THEORY))["variance_reliable"].sel(estimator="cv").any()
    )


def test_outliers_must_have_had_the_chance_to_turn_up():
    generator = Linear(p=2, noise=Contaminated(1, 1e-5, 100))
    study = sl.Study(
        generator, 20, LeastSquares(), {"a": HoldOut()}, 300, precision=9, min_replicates=100
    )
    results = study.run(workers=1)
    assert results["stopped"].item() == "heavy_tails"
    assert finding(results, c.bias("a") < 9).replicates_needed == 250_000
    assert not sl.summarize(results)["reliable"].any()
    assert finding(results, c.median(c.estimate("a")) < 9).verdict == "supported"


def test_what_theory_knows_survives_masking_the_replicates():
    generator = Linear(p=2, noise=Contaminated())
    results = sl.Study(generator, 6, LeastSquares(), {"a": LeaveOneOut()}, 60).run(workers=1)
    masked = results.where(results["replicate"] < 50, drop=True)
    assert "by theory" in finding(masked, c.bias("a") > 0).reason
    assert not sl.summarize(masked)["reliable"].any()


def test_too_few_replicates_to_tell_gives_a_number_that_is_enough():
    values = np.random.default_rng(0).pareto(8, (200, 5000))
    needed = Replicates(values[:, :100]).variance.tail.needed
    assert (needed > 100).mean() > 0.7
    assert Replicates(values[:, : int(np.median(needed))]).variance.reliable.mean() > 0.3
    assert Replicates(values).variance.reliable.mean() > 0.7


def test_light_tails_keep_their_power_at_200_replicates():
    values = np.random.default_rng(0).chisquare(50, (500, 200))
    assert Replicates(values).mean.reliable.mean() > 0.99
    assert Replicates(values).variance.reliable.mean() > 0.95


def test_intervals_stay_within_what_the_measure_can_be():
    rng = np.random.default_rng(0)
    truth = rng.uniform(size=40)
    results = results_of(truth + 1 + rng.uniform(-1e-3, 1e-3, 40), truth)
    certain = c.probability(c.estimate("a") > 0)
    assert finding(results, certain > 0.5).interval[1] == 1
    assert finding(results, 1 - certain < 0.5).interval[0] == 0
    assert finding(results, 100 * certain > 50).interval[1] == 100
    assert finding(results, certain <= 1).verdict == "supported"
    assert finding(results, certain >= 1).verdict == "inconclusive"
    noisy = results_of(truth, truth, noise=0.1)
    assert finding(noisy, c.correlation("a") > 0).interval[1] == 1
    assert finding(noisy, abs(c.bias("a")) < 1).interval[0] == 0


def test_an_error_that_was_never_seen_is_not_ruled_out():
    truth = np.random.default_rng(0).uniform(0, 2e-4, 200)
    results = results_of(0.0, truth, coords={"loss": ["zero_one"]})
    assert finding(results, c.bias("a") < 0).verdict == "inconclusive"
    assert finding(results, c.bias("a").within(0.05)).verdict == "supported"


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_quantile_intervals_hold_next_to_a_jump(level):
    runs, rng = 100, np.random.default_rng(0)
    ones = rng.random((runs, 200)) > level + 0.002  # so the quantile is 0
    statement = c.quantile(c.estimate("a"), level) > 0
    wrong = sum(finding(results_of(1.0 * x, 0.0), statement).verdict == "supported" for x in ones)
    assert wrong <= binom.ppf(0.99, runs, 0.025)


def near_twins(seed, studies, replicates):
    """Two estimators with one law, which differ little in each replicate."""
    rng = np.random.default_rng(seed)
    shared = rng.exponential(size=(studies, 1, 1, 1, 1, replicates))
    return results_of(shared + 0.01 * rng.normal(size=(studies, 1, 1, 1, 2, replicates)), 0.0)


def intervals(results, statement, alpha):
    (found,) = sl.check(results, c.Claim("it", statement), alpha)
    return np.array([cell.interval for cell in found.cells]).T


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_quantiles_of_near_twins_are_not_told_apart(level):
    a, b = (c.quantile(c.estimate(name), level) for name in "ab")
    low, high = intervals(near_twins(0, 19, 100), a > b, 0.95)  # each has the level 0.05
    assert ((low > 0) | (high < 0)).sum() <= 1


def test_a_smaller_alpha_never_narrows_a_difference_of_quantiles():
    results = near_twins(1, 20, 150)
    statement = c.median(c.estimate("a")) > c.median(c.estimate("b"))
    lows, highs = zip(*(intervals(results, statement, a) for a in (0.5, 0.1, 0.01)), strict=True)
    assert (np.diff(lows, axis=0) <= 0).all() and (np.diff(highs, axis=0) >= 0).all()


@pytest.mark.parametrize("level", [0.2, 0.5])
def test_a_quantiles_interval_contains_the_exact_one(level):
    results = near_twins(2, 20, 150)
    low, high = intervals(results, c.quantile(c.estimate("a"), level) > 0, 0.2)
    ordered = np.sort(results.estimate.sel(estimator="a").values.reshape(20, -1))
    first, last = binom.ppf([0.005, 0.995], 150, level).astype(int)
    assert (low <= ordered[:, first - 1]).all() and (high >= ordered[:, last]).all()
