from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.svm import LinearSVC

import simlab as sl
from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.estimators import KFold, Training
from simlab.generators import Logistic
from simlab.learners import (
    KNN,
    Columns,
    Constant,
    Fallback,
    LeastSquares,
    LogisticRegression,
    Tuned,
)
from simlab.testing.datasets import example_data
from simlab.testing.learners import check_learner

PLAIN = LogisticRegression(np.inf)


@pytest.mark.parametrize(
    ("ours", "theirs", "classes", "loss"),
    [
        (Constant(), DummyRegressor(), 0, "squared"),
        (Constant(1.5), DummyRegressor(strategy="constant", constant=1.5), 0, "squared"),
        (Constant(), DummyClassifier(), 2, ["zero_one", "brier"]),
        (Constant(), DummyClassifier(), 3, ["zero_one", "brier"]),
        (Constant(0), DummyClassifier(strategy="constant", constant=0), 2, ["zero_one", "brier"]),
        (Constant(2), DummyClassifier(strategy="constant", constant=2), 3, ["zero_one", "brier"]),
    ],
)
def test_constant_matches_scikit_learn(ours, theirs, classes, loss):
    data = example_data(0, 30, 3, classes)
    found = sl.estimate(data.X[0], data.y[0], [ours, theirs], KFold(5), loss=loss).estimate
    np.testing.assert_allclose(found[0], found[1])


@pytest.mark.parametrize("backup", [LogisticRegression(1), Constant(0), KNN(3)])
def test_the_backup_stands_in_exactly_where_the_fit_is_separated(backup):
    learners = {"first": PLAIN, "backup": backup, "both": Fallback(PLAIN, backup)}
    results = sl.Study(Logistic(5, [2]), 20, learners, Training(), 40, loss="brier").run(workers=1)
    first, second, both = (results.sel(learner=name).squeeze() for name in learners)
    separated = first.status == Status.SEPARATED
    assert 0 < separated.mean() < 1
    np.testing.assert_array_equal(both.status, first.status)
    np.testing.assert_allclose(both.estimate, np.where(separated, second.estimate, first.estimate))
    expected = np.where(separated, second.true_error, first.true_error)
    assert (abs(both.true_error - expected) <= 1e-9 + 5 * both.true_error_se).all()


def test_a_limit_looks_at_the_training_rows_scores():
    X, y = np.array([[0.0], [1], [2], [3], [10]]), np.array([0.0, 1, 2, 3, 10])
    # Only the line fitted without the last row stays below 5 on its own rows, and it is exact.
    found = sl.estimate(X, y, Fallback(LeastSquares(), Constant(0), 5), KFold(5), loss="absolute")
    assert found.estimate.item() == pytest.approx((0 + 1 + 2 + 3 + 0) / 5)
    with pytest.raises(sl.InputError, match="needs a linear rule"):
        sl.estimate(X, y, Fallback(KNN(1), Constant(0), 5), KFold(5), loss="absolute")


def test_the_laws_hold_where_some_splits_are_separated():
    data = Logistic(5, [2]).draw(np.random.default_rng(0), 4, 30)
    learner = Fallback(LogisticRegression([1, np.inf]), LogisticRegression(0.1), limit=8)
    check_learner(learner, [replace(data, scores=True)])


def test_a_backup_that_fails_matters_only_where_it_is_used():
    broken = DummyClassifier(strategy="constant", constant=7)
    results = sl.Study(Logistic(5, [2]), 20, [PLAIN, Fallback(PLAIN, broken)], Training(), 40)
    first, both = results.run(workers=1).status.squeeze()
    np.testing.assert_array_equal(both == Status.FAILED, first == Status.SEPARATED)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Fallback(PLAIN, KNN([1, 3])), "without a path"),
        (lambda: Fallback(Tuned(KNN([1, 3])), Constant()), "not Tuned"),
        (lambda: Fallback(PLAIN, DummyRegressor()), "two of one kind"),
        (
            lambda: sl.Study(Logistic(2), 20, Fallback(LinearSVC(), PLAIN), KFold(2), loss="auc"),
            "auc",
        ),
        (lambda: sl.Study(Logistic(2), 20, Constant(2), Training()), "from 0 to 1"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(sl.InputError, match=message):
        make()


def test_a_backup_that_counts_columns_refuses_a_table_whose_columns_move():
    frame = pd.DataFrame({"arm": ["a", "b", "c"] * 10, "dose": np.arange(30.0) % 7})
    learner = Fallback(LogisticRegression(), Columns(LogisticRegression(), [[1]]))
    with pytest.raises(InputError, match="by their positions"):
        sl.estimate(frame, np.arange(30) % 2, learner, independent=True)
