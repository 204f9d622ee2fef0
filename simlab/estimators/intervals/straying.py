"""The risk that a series soon goes where it has not been, and where a model cannot follow."""

from typing import NamedTuple

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.numeric import autocorrelations
from simlab.estimators.base import Fits
from simlab.estimators.intervals.curve import extrapolates, is_linear
from simlab.estimators.intervals.influence import tested_times
from simlab.estimators.intervals.memory import (
    HORIZON,
    longest_lag,
    means_by_time,
    residuals,
    response,
)
from simlab.schemes.times import time_ranks

_BLOCKS = 30  # whose means show a memory that noise hides from one time to the next
# A random walk's Dickey-Fuller statistic, n (1 - autocorrelation), is seldom above these.
_RANDOM_WALK = 21.0
_RANDOM_WALK_IN_BLOCKS = 13.0
_WEIGHT_OF_BLOCKS = 0.7
_SHORT = 60  # times; a longer series shows the drift of its residuals in its losses
_SPURIOUS = 170  # over the times, for a residual that is a random walk


class _Part(NamedTuple):
    series: Array  # (R, k, times)
    risk: Array  # (R, k): that each is a random walk

    def weighted(self, error: Array) -> Array:
        """(R, L): the greatest risk, where a variance under the squared `error` counts less."""
        share = np.fmin(self.series.var(2)[:, None] / error[..., None], 1)
        return (self.risk[:, None] * share).max(2, initial=0)


class Straying:
    """Least squares splits y into a part for each input, and a residual. Noise in one part can hide
    the memory of another, so each is examined.
    """

    def __init__(self, data: Data) -> None:
        ranks = time_ranks(data)
        self.times = times = ranks.max() + 1
        y, parts, residual = (means_by_time(each, ranks) for each in _parts(data))
        self.y = _Part(y, np.maximum(_of_a_walk(y), _of_a_hidden_walk(y)))
        self.inputs = _Part(parts, _of_a_walk(parts))
        risk = np.maximum(_SHORT / times * _of_a_walk(residual), _of_a_hidden_walk(residual))
        self.residual = _Part(residual, risk)

    def risk(self, fits: Fits, held: Fits) -> Array:
        """(R, L), for one learner: about 1 if much of y could be a random walk, else near 0.

        A linear rule follows y and the inputs, unless the residual has a memory too, which makes
        its slopes spurious.
        """
        held_out = residuals(held)
        error = np.square(held_out).mean(2)
        # Many inputs absorb the memory of their own residual, but not that of later predictions'.
        forward = means_by_time(held_out, tested_times(held))
        own, later = (autocorrelations(each, 1)[..., 0] for each in (self.residual.series, forward))
        spurious = _SPURIOUS / self.times * np.maximum(own**2, later**2)
        of_a_rule = np.maximum(min((HORIZON / self.times) ** 2, 1), spurious)
        unfollowed = np.where(is_linear(fits) | extrapolates(fits), of_a_rule, 1)
        of_signal = np.maximum(self.y.weighted(error), self.inputs.weighted(error))
        return np.maximum(unfollowed * of_signal, self.residual.weighted(error))


def _parts(data: Data) -> tuple[Array, Array, Array]:
    """y (R, 1, n), each input times its slope (R, p, n), and what they leave of y (R, 1, n)."""
    y = response(data)
    y = y - y.mean(2, keepdims=True)
    X = np.ascontiguousarray(data.X.mT)
    means = np.nansum(X, axis=2, keepdims=True) / np.isfinite(X).sum(2, keepdims=True)
    X = np.nan_to_num(X - means)  # `nanmean` would warn of an empty column
    X = np.nan_to_num(X / np.abs(X).max(2, keepdims=True))
    parts = (y @ np.linalg.pinv(X)).mT * X
    return y, parts, y - parts.sum(1, keepdims=True)


def _of_a_walk(series: Array) -> Array:
    """(R, k), for series (R, k, times), at the strongest lag of each, as for seasons."""
    times = series.shape[2]
    strongest = np.abs(autocorrelations(series, longest_lag(times))).max(2)
    return _below(times * (1 - strongest), _RANDOM_WALK)


def _of_a_hidden_walk(series: Array) -> Array:
    times = series.shape[2]
    blocks = min(times, _BLOCKS)
    means = means_by_time(series, np.arange(times) * blocks // times)
    statistic = blocks * (1 - autocorrelations(means, 1)[..., 0])
    return _WEIGHT_OF_BLOCKS * _below(statistic, _RANDOM_WALK_IN_BLOCKS)


def _below(statistic: Array, threshold: float) -> Array:
    """A smooth step from 1 to 0."""
    return 1 / (1 + (statistic / threshold) ** 6)
