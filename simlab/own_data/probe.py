"""A ridge regression, and how much of its error it could save by learning from related rows.

A row's residual is predicted from those of the rows in its level, or next to it in time. Shuffled
folds allow that, and holding out the level or the later rows does not. Each gain is a share of the
probe's squared error, and is near zero on independent rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from simlab.core.data import Array
from simlab.own_data.frames import one_hot
from simlab.tables import Table

_MOST_INPUTS = 50  # of a wider table, only so many are compared between rows
_MOST_LEVELS = 10
_COSINES = 2  # a drift is a trend, or a rise and fall
_EXCEEDANCES = 3
_MOST_WORK = 1e7  # rows times shuffles


@dataclass(frozen=True, eq=False)
class Probe:
    """Fitted to all rows when first needed, on values clipped so that no few rows decide.

    With `groups` (n,), each group's mean is taken from all that it gives.
    """

    table: Table
    groups: Array | None = None

    @cached_property
    def target(self) -> Array:
        """(n, classes or 1), centred."""
        y = self.table.y[:, None]
        if self.table.task == "classification":
            return self._centred((np.unique_counts(y).values[:, None] == y.T).T.astype(float))
        return self._centred(_standardised(y))

    @cached_property
    def residuals(self) -> Array:
        """Of the shape of `target`."""
        if not self.table.columns:
            return self.target
        X = self._centred(_standardised(one_hot(self.table)))
        n, p = X.shape
        if p > n:
            return p * linalg.solve(X @ X.T + p * np.eye(n), self.target, assume_a="pos")
        slopes = linalg.solve(X.T @ X + p * np.eye(p), X.T @ self.target, assume_a="pos")
        return self.target - X @ slopes

    def inputs(self, but: str) -> Array:
        """(n, q): the standardised inputs that vary, other than this one."""
        others = [name for name in self.table.columns if name != but]
        shown = others[:: 1 + len(others) // _MOST_INPUTS]
        if not shown:
            return np.zeros((len(self.table.y), 0))
        X = one_hot(self.table.without(set(self.table.columns) - set(shown)))
        X = self._centred(_standardised(X))
        return X[:, X.std(0) > 1e-8]

    def _centred(self, values: Array) -> Array:
        if self.groups is None:
            return values - values.mean(0)
        return within_levels(values, self.groups)


def measurements(inputs: Array) -> Array:
    """The columns of `inputs` (n, q) that have more values than a factor."""
    return inputs[:, [len(pd.unique(x)) > _MOST_LEVELS for x in inputs.T]]


def _standardised(X: Array) -> Array:
    """Clipped at the 2nd and 98th percentiles, with zeros in the gaps."""
    known = ~np.isnan(X)
    sizes = np.maximum(known.sum(0), 1)
    tail = np.ceil(0.02 * (sizes - 1)).astype(int)
    low, high = np.take_along_axis(np.sort(X, axis=0), np.array([tail, sizes - 1 - tail]), axis=0)
    X = np.where(known, np.where(low < high, X.clip(low, high), X), 0)
    X = X / np.maximum(np.abs(X).max(0), 1e-300)  # lest squares overflow
    X = np.where(known, X - X.sum(0) / sizes, 0)
    spread = np.sqrt(np.square(X).sum(0) / sizes)
    return X / np.where(spread > 0, spread, 1)


def _level_means(values: Array, codes: Array) -> Array:
    n = len(codes)
    members = sparse.csc_array((np.ones(n), codes, np.arange(n + 1)))
    return members @ values / np.bincount(codes)[:, None]


def within_levels(values: Array, codes: Array) -> Array:
    """`values` (n, k), less their levels' means."""
    return values - _level_means(values, codes)[codes]


def _within_variance(values: Array, codes: Array, means: Array) -> float:
    return float(np.square(values - means[codes]).sum() / max(1, len(codes) - len(means)))


def level_gain(values: Array, codes: Array) -> float:
    """The intraclass correlation: the levels' share of the variance of `values` (n, k)."""
    total = values.var(0, ddof=1).sum()
    if not total > 0:
        return 0.0
    return float(1 - _within_variance(values, codes, _level_means(values, codes)) / total)


def rough_gain(values: Array, codes: Array) -> float:
    """The part of `level_gain` that the two neighbouring levels cannot supply.

    It is near zero for a rounded measurement, whose effect is smooth. The two largest contrasts
    are left out, as a step makes them.
    """
    total = values.var(0, ddof=1).sum()
    if not total > 0:
        return 0.0
    means = _level_means(values, codes)
    sizes = np.bincount(codes)
    squares = np.square(np.diff(means, 2, axis=0)).sum(1)
    noise = np.convolve(1 / sizes, [1, 4, 1], "valid")
    within = _within_variance(values, codes, means)
    excess = (squares - within * noise) / 6
    kept = np.argsort(squares / noise)[:-2]
    rough = np.average(excess[kept], weights=1 / noise[kept])
    return float(min(rough, total - within) / total)


def serial_correlation(values: Array, order: Array) -> float:
    """At lag one, pooled over the columns of `values` (n, k) by their variances."""
    centred = values.T.take(order, axis=1)  # NumPy is slow to sum down a few long columns
    centred -= centred.mean(1, keepdims=True)
    lagged = np.einsum("kn,kn->", centred[:, 1:], centred[:, :-1])
    return float(lagged / max(np.einsum("kn,kn->", centred, centred), 1e-300))


def neighbour_gain(residuals: Array, order: Array) -> float:
    """The gain from the rows just before and after, 2 r^2 / (1 + r^2) at autocorrelation r > 0."""
    r = max(0.0, serial_correlation(residuals, order))
    return 2 * r**2 / (1 + r**2)


def drift_gain(inputs: Array, residuals: Array, order: Array) -> float:
    """The gain from letting the intercept and each slope change slowly, as a cosine of the time.

    Each term's squared score counts by its excess over the logarithm of their number, so that a
    few slopes which drift are not lost among many that do not.
    """
    n = len(order)
    cosines = np.empty((n, _COSINES))
    cosines[order] = np.cos(np.outer(np.arange(n) + 0.5, np.arange(1, _COSINES + 1)) * np.pi / n)
    weighted = (cosines[:, :, None] * residuals[:, None]).reshape(n, -1)
    scores = np.vstack([weighted.sum(0), inputs.T @ weighted]).reshape(-1, residuals.shape[1])
    squares = 2 * np.square(scores).sum(1) / max(np.sum(residuals**2), 1e-300)
    return float(np.maximum(squares - 1 - np.log(len(squares)), 0).sum() / n)


def beyond_chance(gain: Callable[[Array], float], arrangement: Array, level: float) -> bool:
    """A permutation test, which stops once a few shuffles of `arrangement` have done as well."""
    rng = np.random.default_rng(0)
    observed = gain(arrangement)
    exceedances = _EXCEEDANCES if _EXCEEDANCES / level * len(arrangement) < _MOST_WORK / 10 else 1
    for _ in range(int(min(exceedances / level, max(200, _MOST_WORK / len(arrangement))))):
        exceedances -= gain(rng.permutation(arrangement)) >= observed
        if not exceedances:
            return False
    return True
