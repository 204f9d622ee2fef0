"""The memory of a series, which makes its near future's error depend on where it stands."""

import math

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.curve import extrapolates, is_linear
from simlab.estimators.intervals.influence import tested_times, totals
from simlab.losses import Loss
from simlab.schemes.times import time_ranks

_HORIZON = 20  # the near future, in distinct times
_LAGS = range(1, _HORIZON + 1)
_BLOCKS = 30  # whose means show a memory that noise hides from one time to the next
# A random walk's Dickey-Fuller statistic, n (1 - autocorrelation), is seldom above these.
_RANDOM_WALK = 19.0
_RANDOM_WALK_IN_BLOCKS = 14.0


def persistence(held: Fits, loss: Loss) -> Array:
    """(R, L): the mean correlation of the last loss with the next 20.

    It is the greatest of three estimates: from the residuals' autocorrelations, were those normal;
    from the losses' own; and from the first of either, as for an autoregression.
    """
    times = tested_times(held)
    sides = [held.a, held.b] if isinstance(held, PairedFits) else [held]
    residuals = np.stack([_means(_residuals(side), times) for side in sides])
    of_squares = np.square(_autocorrelations(residuals))
    by_chance = 1 / residuals.shape[-1]
    mean = of_squares.mean(3).max(0) - by_chance
    first = of_squares[..., 0].max(0)
    if loss.pointwise:
        of_losses = _autocorrelations(_means(held.losses(loss)[:, 0], times))
        mean = np.maximum(mean, of_losses.mean(2))
        first = np.maximum(first, of_losses[..., 0])
    return np.maximum(mean, np.mean(first[..., None] ** _LAGS, 2))


def risk_of_straying(fits: Fits, held: Fits) -> Array:
    """(R, L), from 0 to 1: that the series goes where one learner's model cannot follow.

    It is 1 if y or the residuals could be a random walk, and fades as the series grows long for
    its memory. A linear rule follows y, and one seen to extrapolate follows the residuals too.
    """
    ranks = time_ranks(held.data)
    count = ranks.max() + 1
    y = _means(_response(held.data), ranks)
    residuals = _residuals(held)
    by_lag = np.abs(_autocorrelations(y))
    strongest = np.where(has_memory(held.data), by_lag.max(2), by_lag[..., 0])  # as for seasons
    of_y = _risk_of_a_walk(strongest, count)
    if count > _BLOCKS:
        of_blocks = _first_autocorrelation(_means(y, np.arange(count) * _BLOCKS // count))
        of_y = np.where(_BLOCKS * (1 - of_blocks) < _RANDOM_WALK_IN_BLOCKS, 1, of_y)
    first = _first_autocorrelation(_means(residuals, tested_times(held)))
    of_residuals = _risk_of_a_walk(np.abs(first), count)
    if_following = min((_HORIZON / count) ** 2, 1)
    risk = np.maximum(np.where(is_linear(fits), if_following, 1) * of_y, of_residuals)
    risk = np.where(extrapolates(fits), if_following * np.maximum(of_y, of_residuals), risk)
    # With many rows at each time, only the part of y that they share can stray.
    shared = 2 * y.var(2) / np.square(residuals).mean(2)
    return risk * np.where(count < held.data.n, np.fmin(shared, 1), 1)


def _risk_of_a_walk(correlation: Array, count: int) -> Array:
    dickey_fuller = count * (1 - correlation)
    return np.minimum((_RANDOM_WALK / dickey_fuller) ** 3, 1)


def has_memory(data: Data) -> Array:
    """(R, 1): whether Ljung and Box's test, at 5% and on up to 20 lags, finds y autocorrelated."""
    y = _means(_response(data), time_ranks(data))
    n = y.shape[2]
    lags = np.arange(1, 1 + min(_HORIZON, math.ceil(n / 5)))
    terms = n * (n + 2) / (n - lags) * _autocorrelations(y, len(lags)) ** 2
    return terms.sum(2) > special.chdtri(len(lags), 0.05)


def _response(data: Data) -> Array:
    """(R, 1, n): y. Several classes have no order, so then whether it is the first row's."""
    return (1.0 * (data.y == data.y[:, :1]) if data.classes > 2 else data.y)[:, None]


def _residuals(held: Fits) -> Array:
    """(R, L, m); of several classes, whether the prediction is wrong."""
    residuals = (held.y - held.predictions[..., 0])[:, 0]
    return 1.0 * (residuals != 0) if held.data.classes > 2 else residuals


def _means(values: Array, times: Array) -> Array:
    return totals(values, times) / np.bincount(times)


def _autocorrelations(series: Array, lags: int = _HORIZON) -> Array:
    """(..., lags), from lag one on; 0 for a constant series, or at a lag beyond its length."""
    centred = series - series.mean(-1, keepdims=True)
    lagged = [(centred[..., lag:] * centred[..., :-lag]).sum(-1) for lag in range(1, lags + 1)]
    return np.nan_to_num(np.stack(lagged, axis=-1) / np.square(centred).sum(-1, keepdims=True))


def _first_autocorrelation(series: Array) -> Array:
    return _autocorrelations(series, 1)[..., 0]
