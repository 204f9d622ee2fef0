"""A huge response outside a training set does not reach its fit."""

import numpy as np
import pytest

from simlab.core.data import Data
from simlab.engine.evaluate import Evaluation
from simlab.estimators import Need
from simlab.learners import Lasso, LeastSquares, Polynomial, Ridge, Scaled
from simlab.learners.spread import Spread
from simlab.schemes import EachRow, Plan
from simlab.schemes.omissions import Omissions
from simlab.schemes.windows import Windows

N = 120
ROW = 7
TEST = np.arange(100, 104).reshape(1, 2, 2).repeat(2, 0)
DROPPED = np.full((2, 2, 1), ROW)
PLANS = {
    "windows": Windows(TEST, np.arange(N), np.array([10, 12]), np.array([100, 102])),
    "gap": Plan(N, TEST, dropped=DROPPED),
    "buffer": Omissions(N, TEST, np.concatenate([TEST, DROPPED], axis=2)),
    "counts": Plan(N, TEST, np.where(np.arange(N) == ROW, 0.0, np.full((2, 2, 1), 2.0))),
}
LEARNERS = [
    (LeastSquares(), 3),
    (LeastSquares(intercept=False), 3),
    (Ridge([1, 10]), 3),
    (Ridge(1), 70),
    (Scaled(Ridge(1)), 3),
    (Scaled(LeastSquares()), 3),
    (Polynomial(2), 1),
    (Lasso(0.1), 3),
]


def held_out(learner, data, plan):
    need = Need(EachRow())
    done = Evaluation(learner, data, {need.scheme.key: plan})
    done.run([need], {})
    return done[need].predictions


@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
@pytest.mark.parametrize(("learner", "p"), LEARNERS, ids=str)
def test_a_huge_response_that_is_left_out_changes_no_prediction(learner, p, plan):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2, N, p))
    y = X[..., 0] + rng.normal(size=(2, N))
    expected = held_out(learner, Data(X, y), plan)
    y[1, ROW] = 1e13
    found = held_out(learner, Data(X, y), plan)
    np.testing.assert_allclose(found, expected, atol=1e-10, rtol=0)
    np.testing.assert_array_equal(found[0], expected[0])


def test_only_the_split_without_the_huge_response_is_fitted_alone():
    y = np.random.default_rng(0).normal(size=(3, N))
    y[1, ROW] = 1e13
    y[2] = y[2] > 0
    data = Data(np.zeros((3, N, 1)), y)
    dwarfed = Spread(data).dwarfed(EachRow().draw(np.empty((3, 0)), data))
    assert np.argwhere(dwarfed).tolist() == [[1, ROW]]
