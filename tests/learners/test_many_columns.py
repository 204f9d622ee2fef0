"""The routes for large designs and for `Scaled`, against the careful routes that they replace."""

from dataclasses import replace

import numpy as np
import pytest

from simlab.core.status import REFIT, Status
from simlab.learners import Lasso, LogisticRegression, Ridge, Scaled
from simlab.learners.linear import lasso, least_squares, logistic, logistic_solver
from simlab.learners.linear.attempt import Attempt
from simlab.schemes import Plan
from simlab.testing import check_learner
from simlab.testing.datasets import DESIGNS, example_data
from simlab.testing.learners import from_scratch, predictions

UNPENALISED = LogisticRegression(np.inf)


def plans(data):
    rng, n = np.random.default_rng(0), data.n
    counts = rng.multinomial(n, [1 / n] * n, (len(data), 2)) * 1.0
    folds = np.tile([[0, 1, 2], [3, 4, -1]], (len(data), 1, 1))
    half = np.tile(np.arange(n // 2), (len(data), 1, 1))
    return [Plan(n, folds), Plan(n, half), Plan(n, None, counts), Plan.full(len(data), n)]


def fits(learner, data):
    return [learner.prepare(data).fit(plan) for plan in plans(data)]


def assert_same(got, expected, tolerance=1e-8):
    for ours, theirs in zip(got, expected, strict=True):
        np.testing.assert_array_equal(ours.status, theirs.status)
        np.testing.assert_allclose(
            ours.predict_rows(None), theirs.predict_rows(None), tolerance, tolerance
        )
        if theirs.dof is not None:
            np.testing.assert_allclose(ours.dof, theirs.dof, tolerance)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("n", "p"), [(150, 70), (70, 150), (71, 70)])
def test_ridge_by_cholesky_equals_ridge_by_eigenvectors(n, p, design, monkeypatch):
    data, learner = example_data(0, n, p, design=design, replicates=2), Ridge([3, 0.01])
    got = fits(learner, data)
    monkeypatch.setattr(least_squares, "RIDGE_PATH", 0)
    assert_same(got, fits(learner, data))


@pytest.mark.parametrize("design", DESIGNS)
def test_a_lone_long_split_equals_ridge_by_eigenvectors(design, monkeypatch):
    data = example_data(0, 600, 70, design=design, replicates=2)
    learner = Ridge([3, 0.01])
    rows = np.arange(400).reshape(2, 1, 200)
    rows[0, 0, 150:] = -1
    plan = Plan(600, rows)
    got = learner.prepare(data).fit(plan)
    alone = learner.prepare(data.take(slice(1, 2))).fit(plan[1:])
    np.testing.assert_array_equal(got.coef[1:], alone.coef)
    monkeypatch.setattr(least_squares, "RIDGE_PATH", 0)
    assert_same([got], [learner.prepare(data).fit(plan)])


@pytest.mark.parametrize(("n", "p"), [(100, 70), (70, 100)])
def test_leave_one_out_keeps_its_shortcut(n, p):
    data, rows = example_data(0, n, p, replicates=2), np.tile(np.arange(n)[:, None], (2, 1, 1))
    prepared = Ridge(2).prepare(data)
    refitted = prepared.fit(Plan(n, rows)).predict_rows(rows)
    np.testing.assert_allclose(prepared.predict_deleted(rows)[0], refitted, 0, 1e-9)


@pytest.mark.parametrize("design", DESIGNS)
def test_lasso_by_descent_equals_the_active_set(design, monkeypatch):
    data, learner = example_data(1, 120, 40, design=design, replicates=2), Lasso([0.003, 9, 0.1])
    expected = fits(learner, data)
    monkeypatch.setattr(lasso, "LASSO_COLUMNS", 1)
    assert_same(fits(learner, data), expected)


def test_descent_leaves_slopes_that_are_not_unique_to_the_least_norm_rule():
    rng = np.random.default_rng(2)
    data = example_data(2, 400, 80, replicates=1)
    data.X[:] = np.eye(4)[rng.integers(4, size=(1, 400, 20))].reshape(data.X.shape)
    forwards, backwards = (
        Lasso(0.005).prepare(replace(data, X=X)).fit(Plan.full(1, 400)).coef
        for X in (data.X, data.X[..., ::-1].copy())
    )
    np.testing.assert_allclose(forwards, backwards[..., ::-1], 0, 1e-10)


@pytest.mark.parametrize(
    ("learner", "n", "p", "classes"),
    [
        (Ridge(2), 200, 80, 0),
        (Ridge(2), 80, 200, 0),
        (Lasso(0.05), 300, 80, 0),
        (Scaled(Ridge(2)), 40, 5, 0),
        (Scaled(Lasso(0.05)), 300, 80, 0),
        (Scaled(LogisticRegression()), 200, 80, 2),
    ],
    ids=str,
)
def test_a_quick_route_vouches_for_plain_data_and_keeps_the_laws(learner, n, p, classes):
    data = example_data(3, n, p, classes, replicates=2)
    prepared = learner.prepare(data)
    assert isinstance(prepared, Attempt)
    assert not any((prepared.attempt(plan).status == REFIT).any() for plan in plans(data))
    check_learner(learner, [data])


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("C", [0.5, np.inf])
def test_conjugate_gradients_reach_the_optimum_of_exact_steps(C, design, monkeypatch):
    data = replace(example_data(4, 300, 8, 2, design, replicates=1), scores=True)
    expected = fits(LogisticRegression(C), data)
    monkeypatch.setattr(logistic_solver, "WIDEST", 0)
    assert_same(fits(LogisticRegression(C), data), expected)


@pytest.mark.parametrize(("n", "p", "classes"), [(60, 4, 3), (300, 70, 2), (40, 80, 3)])
def test_a_held_out_outlier_does_not_blunt_conjugate_gradients(n, p, classes):
    data = replace(example_data(1, n, p, classes, replicates=1), scores=True)
    data.X[0, 0, 0] = 1e8
    learner, plan = LogisticRegression([1, 1e6]), plans(data)[0][:, :1]
    expected = from_scratch(learner, data, plan)
    np.testing.assert_allclose(predictions(learner, data, plan), expected, 0, 1e-7)


def test_datasets_with_and_without_a_basis_share_a_batch():
    data = replace(example_data(7, 150, 70, 2), scores=True)
    data.X[1] += data.X[1, :, :1]
    assert logistic._needs_no_basis(data, np.ones(1)).tolist() == [True, False, True]
    check_learner(LogisticRegression(), [data])


@pytest.mark.parametrize("rows", [1, 2, 8])
def test_conjugate_gradients_miss_neither_a_lost_column_nor_partial_separation(rows):
    data = replace(example_data(5, 1500, 70, 2, replicates=1), scores=True)
    data.y[0] = np.random.default_rng(5).permutation(data.y[0])
    data.X[0, :, 0], data.y[0, :rows] = np.arange(data.n) < rows, 1
    plan = plans(data)[0]
    models = UNPENALISED.prepare(data).fit(plan)
    assert models.status.ravel().tolist() == [Status.SEPARATED * (rows > 3), Status.SEPARATED]
    expected = from_scratch(UNPENALISED, data, plan)
    np.testing.assert_allclose(predictions(UNPENALISED, data, plan), expected, 0, 1e-7)


@pytest.mark.parametrize("design", [*DESIGNS, "rare level", "outlier"])
@pytest.mark.parametrize(
    ("inner", "classes"),
    [
        (Ridge([3, 0.01]), 0),
        (Ridge(1), 3),
        (Ridge(np.geomspace(0.01, 100, 9)), 0),
        (Lasso([0.2, 0.01]), 0),
        (LogisticRegression([9, 1]), 2),
        (LogisticRegression(9), 3),
    ],
    ids=str,
)
def test_scaling_by_penalties_equals_scaling_each_training_set(inner, classes, design, monkeypatch):
    data = example_data(6, 50, 4, classes, design if design in DESIGNS else "plain", replicates=2)
    data = replace(data, scores=classes > 0)
    if design == "rare level":
        data.X[..., 0] = np.arange(data.n) == 1
    if design == "outlier":
        data.X[:, 0, 0] = 1e12
    got = fits(Scaled(inner), data)
    monkeypatch.setattr(type(inner), "rescales", lambda self, data: False)
    assert_same(got, fits(Scaled(inner), data))
