"""Tell a series from a sorted file, when only the order of the rows speaks for either.

Sorting makes neighbours alike too. But a sorted file is a smooth curve plus independent noise, so a
row is as well interpolated from rows two or three away as from the next ones, and a column without
noise seldom turns. In a series the next rows do better, in most directions of the inputs.
"""

import numpy as np
import pandas as pd

from simlab.core.data import Array
from simlab.tables.features import is_sorted

_WORSE = 1.25  # the error of interpolating from farther rows; 1.57 in a random walk
_TURNS = 0.15  # the least share of the steps that change direction; 0.5 in a random walk
_FEWEST_VALUES = 10  # of a measurement; files are sorted by factors
_FEWEST_DIRECTIONS = 3  # a file may be sorted by two columns
_MOST_DIRECTIONS = 8


def wanders(x: Array) -> bool:
    """Whether `x` (n,) goes up and down, and is best told from its next neighbours."""
    steps = np.sign(np.diff(x))
    if np.mean(steps[1:] * steps[:-1] < 0) < _TURNS:
        return False
    farther = (_interpolation_error(x, 2) + _interpolation_error(x, 3)) / 2
    return farther > _WORSE * _interpolation_error(x, 1)


def _interpolation_error(x: Array, lag: int) -> float:
    return float(np.abs(x[lag:-lag] - (x[: -2 * lag] + x[2 * lag :]) / 2).mean())


def inputs_wander(X: Array, share: float) -> bool:
    """Whether a few of the measurements' leading principal components do, and this share."""
    measured = X[:, [len(pd.unique(x)) > _FEWEST_VALUES for x in X.T]]
    if measured.shape[1] < _FEWEST_DIRECTIONS:
        return False
    variances, axes = np.linalg.eigh(measured.T @ measured)
    components = measured @ axes[:, variances > 1e-10 * variances[-1]][:, -_MOST_DIRECTIONS:]
    wandering = sum(map(wanders, components.T))
    return wandering >= max(_FEWEST_DIRECTIONS, share * components.shape[1])


def has_sorted_input(X: Array) -> bool:
    return any(is_sorted(x[~np.isnan(x)]) and len(np.unique(x)) > _FEWEST_VALUES for x in X.T)
