from dataclasses import replace

import numpy as np
import pytest

from simlab.core.data import Data
from simlab.engine.evaluate import Evaluation
from simlab.learners import Columns, LeastSquares, Ridge
from simlab.learners.spread import Spread
from simlab.losses import as_loss
from simlab.schemes import EachRow, Folds, Plan

SQUARED = as_loss("squared")
(SUBSET,) = Columns(LeastSquares(), [[4, 0, 2]]).parts


def datasets():
    """An ordinary one, a nearly perfect fit, a lone row in a column, and a huge response."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4, 62, 5)) + 100
    X[2, 1:, 4] = 100
    y = X.sum(2) + rng.normal(size=(4, 62)) * np.array([[1], [1e-5], [1], [1]])
    y[3, 7] = 1e13
    return Data(X, y)


@pytest.mark.parametrize("scheme", [Folds(3), Folds(20), EachRow()])
@pytest.mark.parametrize("learner", [LeastSquares(), Ridge([1e-9, 3.0]), SUBSET])
def test_summed_errors_equal_refits_in_any_batch(learner, scheme):
    data = datasets()
    plan = scheme.draw(np.random.default_rng(1).random((4, scheme.uniforms(data.n))), data)
    fits = Evaluation(learner, data, {}, [SQUARED]).shortcut(plan)
    expected = np.empty(fits.status.shape)
    for r in range(4):
        for s, (train, test) in enumerate(plan[r : r + 1].indices()):
            own = data.subsets(np.array([r]), train[None])
            models = learner.prepare(own).fit(Plan.full(1, own.n))
            predicted = models.predict(data.X[r, test][None, None])[0, 0, ..., 0]
            expected[r, s] = np.square(data.y[r, test] - predicted).mean(1)
        alone = Evaluation(learner, data.take(slice(r, r + 1)), {}, [SQUARED])
        pooled = alone.shortcut(plan[r : r + 1]).pooled(SQUARED, 1)
        np.testing.assert_array_equal(pooled[0], fits.pooled(SQUARED, 1)[r])
    np.testing.assert_allclose(fits.pooled(SQUARED), expected, rtol=1e-5)
    np.testing.assert_allclose(fits.pooled(SQUARED)[0], expected[0], rtol=1e-9)
    np.testing.assert_allclose(replace(fits).pooled(SQUARED), expected, rtol=1e-5)


@pytest.mark.parametrize("learner", [LeastSquares(), SUBSET])
def test_predictions_are_made_only_if_read(learner):
    data = datasets().take(slice(1))
    plan = Folds(3).draw(np.random.default_rng(1).random((1, data.n)), data)
    fits = Evaluation(learner, data, {}, [SQUARED]).shortcut(plan)
    fits.pooled(SQUARED)
    assert "predictions" not in vars(fits)
    eager = Evaluation(learner, data, {}).shortcut(plan)
    np.testing.assert_array_equal(fits.predictions, eager.predictions)


def test_huge_responses_in_every_other_row_are_found():
    data = datasets().take(slice(1))
    data.y[:, ::2] = 1e13
    plan = Plan(data.n, np.arange(data.n).reshape(1, -1, 2).mT)
    assert Spread(data).dwarfed(plan)[0, 0]
