"""Least squares and ridge against scikit-learn, and against exact arithmetic."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model

import simlab as sl
from simlab.core.data import Data
from simlab.estimators import BufferedLOO, KFold, LeaveOneOut
from simlab.generators import Spatial
from simlab.learners import Adapter, LeastSquares, Polynomial, Ridge
from simlab.schemes import EachRow, Folds, Plan
from simlab.testing import check_learner, example_data
from simlab.testing.learners import predictions
from simlab.testing.strategies import datasets

WELL_POSED = ("plain", "ties", "duplicate rows", "collinear", "constant column", "leverage")


def plans(data):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(data.n, np.full(data.n, 1 / data.n), (len(data), 2)) * 1.0
    folds = [Folds(k).draw(rng.random(data.y.shape), data) for k in (2, 5)]
    return [
        *folds,
        EachRow().draw(np.empty((len(data), 0)), data)[:, :4],
        Plan(data.n, None, counts),
    ]


@given(datasets(n=(8, 70), p=(1, 14)), st.booleans())
def test_every_shortcut_equals_refitting(data, intercept):
    if not intercept:  # without one, an offset is a near-collinearity that no method resolves
        data = replace(data, X=data.X - 1e6 * (data.X.min() > 1e5))
    check_learner(LeastSquares(intercept), [data])
    check_learner(Ridge([1e-3, 1, 100], intercept), [data])


@given(datasets(n=(8, 60), p=(1, 20), designs=WELL_POSED, replicates=1), st.booleans())
def test_agrees_with_scikit_learn(data, intercept):
    for ours, theirs in [
        (
            LeastSquares(intercept),
            linear_model.LinearRegression(fit_intercept=intercept, tol=1e-11),
        ),
        (Ridge(0.1, intercept), linear_model.Ridge(0.1, fit_intercept=intercept, solver="svd")),
    ]:
        for plan in plans(data):
            expected = predictions(Adapter(theirs), data, plan)
            np.testing.assert_allclose(predictions(ours, data, plan), expected, 1e-6, 1e-7)


@pytest.mark.parametrize("classes", [2, 3])
def test_classifies_as_ridge_classifier(classes):
    data = replace(example_data(0, 40, 4, classes), scores=True)
    for plan in plans(data):
        expected = predictions(Adapter(linear_model.RidgeClassifier(2.0)), data, plan)
        np.testing.assert_allclose(predictions(Ridge(2.0), data, plan), expected, atol=1e-9)


def exact_loo(X, y, alpha):
    with mpmath.workdps(80):
        Z = mpmath.matrix(np.column_stack([np.ones(len(X)), X]).tolist())
        inverse = (Z.T * Z + mpmath.diag([0] + [alpha] * X.shape[1])) ** -1
        hat, target = Z * inverse * Z.T, mpmath.matrix(y.tolist())
        residuals = target - hat * target
        return float(sum((residuals[i] / (1 - hat[i, i])) ** 2 for i in range(len(y))) / len(y))


@pytest.mark.parametrize("alpha", [0, 1e-9, 1e-3, 10])
@pytest.mark.parametrize("design", ["offset", "uneven scales", "nearly collinear", "raw powers"])
def test_awkward_designs_against_exact_arithmetic(design, alpha):
    data = example_data(1, 20, 5, design=design.replace("raw powers", "plain"))
    X, y = data.X[0], data.y[0]
    if design == "raw powers":
        X = (100 + 30 * X[:, :1]) ** np.arange(1, 6)
    loo = sl.estimate(X, y, Ridge(alpha), LeaveOneOut()).estimate.item()
    assert loo == pytest.approx(exact_loo(X, y, alpha), rel=1e-7)


@pytest.mark.parametrize("alpha", [1e-12, 1e-3])
def test_wide_ridge_refits_its_intercept(alpha):
    data = example_data(2, 12, 24)
    loo = sl.estimate(data.X[0], data.y[0], Ridge(alpha), LeaveOneOut()).estimate.item()
    assert loo == pytest.approx(exact_loo(data.X[0], data.y[0], alpha), rel=1e-9)


def test_the_shortcut_distrusts_a_row_of_leverage_one():
    data = example_data(0, design="leverage")
    rows = EachRow().draw(np.empty((3, 0)), data).test
    _, trusted = LeastSquares().prepare(data).predict_deleted(rows)
    assert not trusted[:, 0].any() and trusted[:, 1:].all()


def test_singular_slopes_have_minimum_norm():
    data = example_data(0, 20, 3, design="collinear")
    slopes = LeastSquares().prepare(data).fit(Plan.full(3, 20)).coef[0, 0, 0, 0]
    X, y = data.X[0], data.y[0]
    np.testing.assert_allclose(slopes, np.linalg.pinv(X - X.mean(0), 1e-10) @ y)


def test_large_designs_take_the_lapack_route():
    data = example_data(0, 150, 70, replicates=2)
    check_learner(LeastSquares(), [data])


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.uint8])
def test_narrow_types_are_computed_in_double(dtype):
    rng = np.random.default_rng(0)
    X, y = rng.integers(200, size=(30, 3)), rng.integers(200, size=30)
    narrow, wide = (
        sl.estimate(X.astype(t), y.astype(t), Ridge(1e-6), [KFold(5), LeaveOneOut()]).estimate
        for t in (dtype, float)
    )
    np.testing.assert_array_equal(narrow, wide)


def test_degrees_of_freedom_are_the_trace_of_the_smoother():
    X = example_data(0, 15, 4, design="collinear").X[:1]
    each_row = Data(X.repeat(15, axis=0), np.eye(15))
    models = Ridge([0, 3]).prepare(each_row).fit(Plan.full(15, 15))
    hat = models.predict_rows(None)[:, 0, :, :, 0]
    np.testing.assert_allclose(models.dof[0, 0], np.einsum("ili->l", hat))


@pytest.mark.parametrize("copies", [1, 2])
def test_slopes_of_raw_powers_predict_as_an_orthogonal_basis_does(copies):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(50, 230, (20, 25, 1)), rng.normal(size=(20, 25))
    raw = Data(np.tile(x ** np.arange(1, 6), copies), y)
    for plan in [Plan.full(20, 25), plans(raw)[-1]]:
        expected = predictions(Polynomial(5), Data(x, y), plan)
        np.testing.assert_allclose(predictions(LeastSquares(), raw, plan), expected, 1e-7, 1e-7)


def test_many_large_blocks_are_taken_a_few_at_a_time():
    data = example_data(0, 2000, 30, replicates=2)
    plan = Folds(2, 10).draw(np.random.default_rng(0).random((2, 20_000)), data)
    refitted = Ridge([1, 9]).prepare(data).fit(plan).predict_rows(plan.test)
    np.testing.assert_allclose(predictions(Ridge([1, 9]), data, plan), refitted, atol=1e-10)


@pytest.mark.parametrize("radius", [0.05, 0.5])  # the second outgrows the room that is first tried
def test_buffers_equal_refits_and_do_not_depend_on_the_batch(radius):
    data = Spatial().draw(np.random.default_rng(0), 3, 70)
    scheme = BufferedLOO(radius).own_scheme
    plan = scheme.draw(np.empty((3, 0)), data)
    together = predictions(LeastSquares(), data, plan)
    for r in range(3):
        one = data.take(slice(r, r + 1))
        alone = predictions(LeastSquares(), one, scheme.draw(np.empty((1, 0)), one))
        np.testing.assert_array_equal(alone[0], together[r])
    Z = np.column_stack([np.ones(70), data.X[0]])
    for row, site in enumerate(data.sites[0]):
        far = np.linalg.norm(data.sites[0] - site, axis=1) > radius
        expected = Z[row] @ np.linalg.lstsq(Z[far], data.y[0, far])[0]
        assert together[0, row].item() == pytest.approx(expected, abs=1e-10)
