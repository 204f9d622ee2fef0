import numpy as np
import pytest

import simlab as sl
from simlab.advice.ranking import rank
from simlab.estimators import HoldOut, KFold
from simlab.generators import Linear
from simlab.learners import LeastSquares


def test_the_error_of_a_ratio_is_its_spread_over_resampled_datasets():
    estimators = {"cv": KFold(5), "holdout": HoldOut(0.95)}
    results = sl.Study(Linear(p=2), 60, LeastSquares(), estimators, 1000).run(workers=1)
    row = rank(results).table.loc["holdout"]
    squares = np.square(results.estimate - results.true_error).squeeze().values
    drawn = np.random.default_rng(0).integers(1000, size=(500, 1000))
    of_cv, of_holdout = squares[:, drawn].mean(2)
    assert row.rmse_ratio > 3
    assert row.rmse_ratio_mcse == pytest.approx(np.sqrt(of_holdout / of_cv).std(), rel=0.15)
