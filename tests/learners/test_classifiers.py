"""Logistic regression, LDA and shrunken centroids, against scikit-learn on the same splits."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn import linear_model
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid

from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.learners import LDA, LogisticRegression, ShrunkenCentroids, as_learner
from simlab.learners.linear import logistic, logistic_solver
from simlab.schemes import Plan
from simlab.testing import check_learner
from simlab.testing.datasets import DESIGNS, example_data
from simlab.testing.learners import from_scratch, predictions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
UNPENALISED = LogisticRegression(np.inf)
ALL = [LogisticRegression([1, np.inf]), LDA(), ShrunkenCentroids([0, 1], standardise=True)]


def scored(*args, **options):
    return replace(example_data(*args, **{"replicates": 1} | options), scores=True)


def resamples(data, count=2):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(data.n, np.full(data.n, 1 / data.n), (len(data), count))
    return Plan(data.n, None, counts * 1.0)


def plans(data):
    folds = np.tile([[0, 1, 2, 3], [4, 5, 6, -1]], (len(data), 1, 1))
    return [Plan(data.n, folds), resamples(data), Plan.full(len(data), data.n)]


def agree(learner, oracle, data, atol=1e-7, oracle_data=None):
    for plan in plans(data):
        expected = predictions(as_learner(oracle), oracle_data or data, plan)
        got = predictions(learner, data, plan)
        np.testing.assert_allclose(got[..., data.scores :], expected[..., data.scores :], 0, atol)


def exact(C, solver="newton-cholesky"):
    return linear_model.LogisticRegression(C=C, solver=solver, tol=1e-12, max_iter=1000)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("design", DESIGNS)
def test_awkward_designs(design, classes):
    data = scored(1, 40, 4, classes, design)
    near = replace(data, X=data.X - 1e6 * (design == "offset"))  # scikit-learn loses digits there
    agree(LogisticRegression(2), exact(2), data, oracle_data=near)
    agree(LDA(), LinearDiscriminantAnalysis(), data, oracle_data=without_constants(near))
    for threshold in (0.4, 50):
        oracle = NearestCentroid(shrink_threshold=threshold)
        labels = replace(data, scores=False)
        agree(ShrunkenCentroids(threshold), oracle, labels, 0, replace(near, scores=False))
    check_learner(UNPENALISED, [data], 1e-5)


def without_constants(data):
    """scikit-learn's LDA scales up the rounding error in a constant column's mean."""
    return replace(data, X=data.X[..., np.ptp(data.X[0], axis=0) > 0])


@pytest.mark.parametrize(("n", "p"), [(30, 1), (20, 60), (30, 27), (600, 5), (150, 70), (80, 300)])
@pytest.mark.parametrize("classes", [2, 4])
def test_every_shape(n, p, classes):
    data = scored(2, n, p, classes)
    agree(LogisticRegression(0.5), exact(0.5, "newton-cg"), data, 1e-6)
    agree(LDA(), LinearDiscriminantAnalysis(), data)
    agree(
        ShrunkenCentroids(0.3), NearestCentroid(shrink_threshold=0.3), replace(data, scores=False)
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_without_a_basis(classes, monkeypatch):
    monkeypatch.setattr(logistic, "LOGISTIC_SIZE", 10)
    agree(LogisticRegression(3), exact(3), scored(3, 60, 70, classes))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("C", [1e-6, 1e8, np.inf])
def test_extreme_penalties(C, classes):
    agree(LogisticRegression(C), exact(C), scored(4, 120, 5, classes))


def test_collinear_columns_get_minimum_norm_slopes():
    data = scored(5, 80, 3, 2, "collinear")
    slopes = UNPENALISED.prepare(data).fit(resamples(data)).coef
    np.testing.assert_allclose(slopes[..., 2], 2 * slopes[..., 0])
    agree(UNPENALISED, exact(np.inf), data, oracle_data=replace(data, X=data.X[..., :2]))


def is_separated(X, y):
    """By linear programming: some rule has no negative margin and a positive one."""
    Z, eye = np.column_stack([np.ones(len(X)), X]), np.eye(y.max() + 1)
    A = np.concatenate([np.kron(eye[c] - eye[np.unique(y)], z) for z, c in zip(Z, y, strict=True)])
    return linprog(-A.sum(0), -A, np.zeros(len(A)), bounds=(-1, 1)).fun < -1e-6


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("design", ["plain", "ties", "leverage"])
def test_separation_is_reported_when_it_holds(design, classes):
    data = scored(6, 14 * classes, 3, classes, design)
    plan = resamples(data, 40)
    models = UNPENALISED.prepare(data).fit(plan)
    truth = [is_separated(data.X[0, c > 0], data.y[0, c > 0]) for c in plan.train[0]]
    assert 0 < sum(truth) < len(truth)
    np.testing.assert_array_equal(models.status[0, :, 0], np.multiply(truth, Status.SEPARATED))
    expected = from_scratch(UNPENALISED, data, plan)
    np.testing.assert_allclose(models.predict_rows(None)[..., 1:], expected[..., 1:], 0, 1e-7)


@pytest.mark.parametrize(("classes", "p", "spread"), [(4, 4, 1.5), (6, 2, 3)])
def test_classes_that_overlap_do_not_blur_those_that_are_separated(classes, p, spread):
    rng = np.random.default_rng(0)
    y = np.arange(72) % classes
    X = rng.standard_normal((72, p)) + spread * rng.standard_normal((classes, p))[y]
    data = Data(X[None], y[None], classes, True)
    plan = resamples(data, 10)
    models = UNPENALISED.prepare(data).fit(plan)
    assert (models.status == Status.SEPARATED).all()
    np.testing.assert_allclose(
        models.predict_rows(None), from_scratch(UNPENALISED, data, plan), 0, 1e-9
    )


def test_an_outlier_is_not_taken_for_separation():
    data = scored(7, 100, 2, 2)
    data.X[0, data.y[0].argmax(), 0] = 1e5
    assert not UNPENALISED.prepare(data).fit(Plan.full(1, 100)).status.any()


def test_both_solvers_stop_at_the_same_step(monkeypatch):
    data = scored(8, 40, 12, 2)
    data.X[:] = data.X**3  # heavy tails make some steps overshoot
    plan = resamples(data, 60)
    lanes = UNPENALISED.prepare(data).fit(plan)
    monkeypatch.setattr(logistic_solver, "WIDEST", 0)
    plain = UNPENALISED.prepare(data).fit(plan)
    assert (lanes.status == Status.SEPARATED).any()
    np.testing.assert_array_equal(lanes.status, plain.status)
    np.testing.assert_allclose(lanes.coef, plain.coef, 1e-5, 1e-5)


@pytest.mark.parametrize(("n", "p"), [(30, 12), (20, 50)])
def test_held_out_labels_do_not_touch_a_separated_fit(n, p):
    data = scored(9, n, p, 2)
    data.y[:] = data.X[..., 0] > 0
    flipped = replace(data, y=np.where(np.arange(n) < 4, 1 - data.y, data.y))
    one, other = (UNPENALISED.prepare(d).fit(plans(d)[0][:, :1]) for d in (data, flipped))
    assert one.status.item() == Status.SEPARATED
    np.testing.assert_array_equal(one.coef, other.coef)
    check_learner(UNPENALISED, [data], 1e-5)


@pytest.mark.parametrize("learner", ALL, ids=str)
@pytest.mark.parametrize("classes", [2, 3])
def test_one_class_is_predicted(learner, classes):
    data = scored(10, 30, 3, classes)
    alone = np.arange(classes)[:, None] == data.y[:, None]
    single = alone & (alone.cumsum(2) == 1)
    for counts in (alone, single):
        got = predictions(learner, data, Plan(data.n, None, counts * 1.0))
        for c in range(classes):
            assert (got[0, c] == [c, *np.eye(classes)[c]]).all()


@pytest.mark.parametrize("classes", [3, 4])
def test_a_missing_class_is_as_if_it_did_not_exist(classes):
    data = scored(11, 60, 3, classes)
    plan = Plan(data.n, None, np.stack([data.y != 0, data.y != 1], axis=1) * 1.0)
    for learner, oracle, given in [
        (LogisticRegression(0.3), exact(0.3), data),
        (LDA(), LinearDiscriminantAnalysis(), data),
        (
            ShrunkenCentroids(0.5),
            NearestCentroid(shrink_threshold=0.5),
            replace(data, scores=False),
        ),
    ]:
        expected = predictions(as_learner(oracle), given, plan)
        np.testing.assert_allclose(predictions(learner, given, plan), expected, 0, 1e-7)


@pytest.mark.parametrize("learner", ALL, ids=str)
def test_constant_inputs_give_the_class_shares(learner):
    data = Data(np.full((1, 8, 2), 0.1), np.array([[0, 1, 1, 1, 0, 1, 1, 1]]), 2, True)
    got = predictions(learner, data, Plan.full(1, 8))
    np.testing.assert_allclose(got, np.broadcast_to([1, 0.25, 0.75], got.shape))


@pytest.mark.parametrize("classes", [2, 3])
def test_standardised_centroids_follow_the_formula(classes):
    data = scored(12, 31, 6, classes, "uneven scales")
    X, y = data.X[0], data.y[0]
    fitted = NearestCentroid(shrink_threshold=0.2).fit(X, y)
    unit = fitted.within_class_std_dev_ + np.median(fitted.within_class_std_dev_)
    distances = np.square((X[:, None] - fitted.centroids_) / unit).sum(2)
    odds = np.bincount(y) * np.exp(-distances / 2)
    got = predictions(ShrunkenCentroids(0.2, standardise=True), data, Plan.full(1, 31))
    np.testing.assert_allclose(got[0, 0, 0, :, 1:], odds / odds.sum(1, keepdims=True))


def test_bad_settings_are_refused():
    for build, value in [
        (LogisticRegression, 0),
        (LogisticRegression, []),
        (ShrunkenCentroids, -1),
    ]:
        with pytest.raises(InputError, match=build.__name__):
            build(value)
