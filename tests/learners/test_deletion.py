"""Deleting rows from least squares, beside scikit-learn's refits."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from simlab.engine.evaluate import Evaluation
from simlab.estimators import KFold, LeaveOneOut
from simlab.learners import LeastSquares, Polynomial, Ridge, Scaled, as_learner
from simlab.schemes import Plan
from simlab.testing import check_learner
from simlab.testing.datasets import example_data

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


def held_out(learner, data, estimator):
    (need,) = estimator.needs()
    plan = estimator.own_scheme.example(data).repeated(len(data))
    done = Evaluation(as_learner(learner), data, {need.scheme.key: plan})
    done.run([need], {})
    return done[need].predictions[..., 0] * done[need].tested


@pytest.mark.parametrize(("n", "p", "k"), [(300, 80, 4), (450, 80, 6), (900, 260, 3)])
def test_large_wide_blocks_equal_refits(n, p, k):
    data = example_data(0, n, p, replicates=1)
    expected = held_out(linear_model.LinearRegression(), data, KFold(k))
    np.testing.assert_allclose(held_out(LeastSquares(), data, KFold(k)), expected, atol=1e-9)


@pytest.mark.parametrize("estimator", [LeaveOneOut(), KFold(3)], ids=str)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("p", [3, 9, 10, 11, 20])
def test_scaled_least_squares_equals_a_pipeline(p, intercept, estimator):
    data = example_data(1, 12, p, replicates=1)
    X = data.X * np.geomspace(1, 50, p)
    if p == 3:  # collinear but for one row, without which the scales decide the slopes
        X[..., 2] = 7 * X[..., 1] + (np.arange(12) == 4)
    data = replace(data, X=X)
    plain = linear_model.LinearRegression(fit_intercept=intercept)
    expected = held_out(make_pipeline(StandardScaler(), plain), data, estimator)
    found = held_out(Scaled(LeastSquares(intercept)), data, estimator)
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_scaled_least_squares_keeps_the_contract_and_needs_no_refit():
    check_learner(Scaled(LeastSquares()))
    data = example_data(2, 50, 4, replicates=1)
    _, trusted = Scaled(LeastSquares()).prepare(data).predict_deleted(np.arange(50)[None, :, None])
    assert trusted.all()


def test_scaled_ridge_without_one_of_many_rows_equals_a_pipeline():
    data = example_data(3, 80, 4, replicates=1)
    plan = Plan(80, np.array([[[0, 5], [79, -1]]]))
    oracle = as_learner(make_pipeline(StandardScaler(), linear_model.Ridge(9)))
    found, expected = (each.prepare(data).fit(plan) for each in (Scaled(Ridge(9)), oracle))
    np.testing.assert_allclose(found.predict_rows(None), expected.predict_rows(None), atol=1e-10)


@pytest.mark.parametrize("alphas", [[9], [0, 0.1, 9, 500]], ids=str)
def test_scaled_ridge_deletes_rows_of_long_data_as_a_pipeline_does(alphas, monkeypatch):
    monkeypatch.setattr("simlab.learners.wrappers.scaled._SYSTEMS", 100)
    data = example_data(4, 600, 4, replicates=2)
    data.X[1, :, 2] = np.arange(600) == 5  # constant without that row, so that fit is doubted
    plan = Plan(600, np.array([[[0, 7], [5, 1], [599, -1]]] * 2))
    learner = Scaled(Ridge(alphas))
    _, trusted = learner.prepare(data).predict_deleted(plan.test)
    assert np.argwhere(~trusted.all(2)).tolist() == [[1, 1]]
    found = Evaluation(learner, data, {}).shortcut(plan).predictions
    for v, alpha in enumerate(alphas):
        oracle = as_learner(make_pipeline(StandardScaler(), linear_model.Ridge(alpha or 1e-12)))
        expected = oracle.prepare(data).fit(plan).predict_rows(plan.test)
        tested = plan.test >= 0
        np.testing.assert_allclose(found[:, :, v][tested], expected[:, :, 0][tested], atol=1e-9)


@pytest.mark.parametrize("estimator", [LeaveOneOut(), KFold(3)], ids=str)
@pytest.mark.parametrize("n", [4, 11, 40])
def test_scaling_changes_no_polynomial(n, estimator):
    data = example_data(5, n, 3, replicates=2)
    data = replace(data, X=data.X * [1, 30, 900])
    learner = Polynomial([0, 1, 2])
    found, expected = (held_out(each, data, estimator) for each in (Scaled(learner), learner))
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)
