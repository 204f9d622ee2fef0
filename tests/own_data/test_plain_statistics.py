"""The quick statistics of `estimate`'s checks equal the plain ones."""

import numpy as np
import pytest
from scipy import sparse, stats

import simlab as sl
from simlab.core.errors import InputError
from simlab.core.numeric import autocorrelations
from simlab.estimators import HoldOut
from simlab.learners import Imputed, Ridge
from simlab.own_data.cautions import _ranks
from simlab.own_data.probe import serial_correlation


def test_ranks_are_those_of_scipy_up_to_scale():
    x = np.random.default_rng(0).integers(8, size=30).astype(float)
    np.testing.assert_array_equal(_ranks(x), 2 * stats.rankdata(x) - 1)


def test_serial_correlations_are_pooled_by_their_variances():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 3)).cumsum(0) * [1, 5, 0]
    order = np.roll(np.arange(40), 7)
    pooled = np.average(autocorrelations(values[order].T, 1)[:, 0], weights=values.var(0))
    assert serial_correlation(values, order) == pytest.approx(pooled)
    assert serial_correlation(values[:, :0], order) == 0


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_one_pass_over_the_inputs_misses_no_gap_and_no_infinity(kind):
    X = np.random.default_rng(0).normal(size=(20, 2))
    y = X[:, 0] + X[:, 1]
    X[3, 1] = np.nan
    with pytest.raises(InputError, match="NaN in 1 places, first at row 3"):
        sl.estimate(kind(X), y, Ridge(), HoldOut())
    X[5, 0] = np.inf
    with pytest.raises(InputError, match="infinite at row 5"):
        sl.estimate(kind(X), y, Imputed(Ridge()), HoldOut())
