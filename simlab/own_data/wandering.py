"""Tell a series from a sorted file, when only the order of the rows speaks for either.

Sorting makes neighbours alike too. But a sorted file is a smooth curve plus independent noise, so a
row is as well interpolated from rows two or three away as from the next ones. Its key never turns,
or only jumps back where a new run begins. In a series the next rows do better, in most directions
of the inputs.
"""

import numpy as np

from simlab.core.data import Array

_WORSE = 1.25  # the error of interpolating from farther rows; 1.57 in a random walk
_CLEARLY_WORSE = 1.4
_TURNS = 0.05  # the least share of the steps that change direction; 0.5 in a random walk
_SHORTEST_RUNS = 4  # steps, on average
_JUMP = 2  # in usual steps
_FEWEST_DIRECTIONS = 3  # a file may be sorted by two columns
_MOST_DIRECTIONS = 8


def is_sorted_in_runs(x: Array) -> bool:
    """Whether `x` (n,) steps one way, but for a few jumps back."""
    steps = np.diff(x)
    back, forth = sorted([-steps[steps < 0], steps[steps > 0]], key=len)
    if not len(back):
        return True
    is_seldom = _SHORTEST_RUNS * len(back) < len(back) + len(forth)
    return is_seldom and bool(np.median(back) > _JUMP * np.median(forth))


def wanders(x: Array, worse: float = _WORSE) -> bool:
    """Whether `x` (n,) goes up and down, and is best told from its next neighbours."""
    farther = (_interpolation_error(x, 2) + _interpolation_error(x, 3)) / 2
    if not farther > worse * _interpolation_error(x, 1):
        return False
    steps = np.sign(np.diff(x))
    return bool(np.mean(steps[1:] * steps[:-1] < 0) >= _TURNS) and not is_sorted_in_runs(x)


def wanders_clearly(x: Array) -> bool:
    """Nearly as a random walk does: it has little independent noise, which sorting would leave."""
    return wanders(x, _CLEARLY_WORSE)


def _interpolation_error(x: Array, lag: int) -> float:
    return float(np.abs(x[lag:-lag] - (x[: -2 * lag] + x[2 * lag :]) / 2).mean())


def inputs_wander(X: Array, share: float) -> bool:
    """Whether a few of the leading principal components of `X` (n, q) do, and this share."""
    if X.shape[1] < _FEWEST_DIRECTIONS:
        return False
    variances, axes = np.linalg.eigh(X.T @ X)
    components = X @ axes[:, variances > 1e-10 * variances[-1]][:, -_MOST_DIRECTIONS:]
    wandering = sum(map(wanders, components.T))
    return wandering >= max(_FEWEST_DIRECTIONS, share * components.shape[1])
