"""The memory of a series, which makes its near future's error depend on where it stands."""

import math

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.numeric import autocorrelations
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.influence import tested_times, totals
from simlab.losses import Loss
from simlab.schemes.times import time_ranks

HORIZON = 20  # the near future, in distinct times
_LAGS = range(1, HORIZON + 1)


def persistence(held: Fits, loss: Loss) -> Array:
    """(R, L): the mean correlation of the last loss with the next 20.

    It is the greatest of three estimates: from the residuals' autocorrelations, were those normal;
    from the losses' own; and from the first of either, as for an autoregression.
    """
    times = tested_times(held)
    sides = [held.a, held.b] if isinstance(held, PairedFits) else [held]
    each = [means_by_time(residuals(side), times) for side in sides]
    series = np.stack(np.broadcast_arrays(*each))  # a single model goes with each of a path
    of_squares = np.square(autocorrelations(series, HORIZON))
    by_chance = 1 / series.shape[-1]
    mean = of_squares.mean(3).max(0) - by_chance
    first = of_squares[..., 0].max(0)
    if loss.pointwise:
        of_losses = autocorrelations(means_by_time(held.losses(loss)[:, 0], times), HORIZON)
        mean = np.maximum(mean, of_losses.mean(2))
        first = np.maximum(first, of_losses[..., 0])
    return np.maximum(mean, np.mean(first[..., None] ** _LAGS, 2))


def has_memory(data: Data) -> Array:
    """(R, 1): whether Ljung and Box's test, at 5% and on up to 20 lags, finds y autocorrelated."""
    y = means_by_time(response(data), time_ranks(data))
    n = y.shape[2]
    lags = np.arange(1, 1 + longest_lag(n))
    terms = n * (n + 2) / (n - lags) * autocorrelations(y, len(lags)) ** 2
    return terms.sum(2) > special.chdtri(len(lags), 0.05)


def longest_lag(times: int) -> int:
    """The last whose autocorrelation so many times can show."""
    return min(HORIZON, math.ceil(times / 5))


def response(data: Data) -> Array:
    """(R, 1, n): y. Several classes have no order, so then whether it is the first row's."""
    return (1.0 * (data.y == data.y[:, :1]) if data.classes > 2 else data.y)[:, None]


def residuals(held: Fits) -> Array:
    """(R, L, m); of several classes, whether the prediction is wrong."""
    errors = (held.y - held.predictions[..., 0])[:, 0]
    return 1.0 * (errors != 0) if held.data.classes > 2 else errors


def means_by_time(values: Array, times: Array) -> Array:
    return totals(values, times) / np.bincount(times)
