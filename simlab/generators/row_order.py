"""Test rows that a function returns in a set order, such as by class or along an input.

The truth's standard error is the spread between runs of consecutive rows. Runs that differ in
every call alike would make it far too large, so such rows are dealt out among the runs.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import GROUPS

CALLS = 8
_BEYOND_CHANCE = 10  # an F ratio that even a random walk seldom reaches in so many calls


def has_set_order(calls: Iterable[Sequence[Array]]) -> bool:
    """Whether the mean or spread of y or of an input follows the same course in each (X, y)."""
    found = [_run_means(X, y) for X, y in calls]
    if len({means.shape for means, _ in found}) > 1 or len(found[0][0]) < 2:
        return False
    means, if_independent = map(np.array, zip(*found, strict=True))
    between_runs = len(means) * means.mean(0).var(0, ddof=1)
    between_calls = means.var(0, ddof=1).mean(0)
    chance = np.maximum(between_calls, if_independent.mean(0))
    return bool((between_runs > _BEYOND_CHANCE * chance).any())


def _run_means(X: Array, y: Array) -> tuple[Array, Array]:
    """Centred means (runs, k) of the columns and their squares, and such a mean's variance (k,)."""
    values = np.column_stack([X, y if y.dtype.kind in "biuf" else np.unique_inverse(y)[1]])
    values = values.astype(float) - values[0]  # a constant is exactly 0
    values /= np.maximum(np.abs(values).max(0), 1e-300)
    values = np.hstack([values, np.square(values - values.mean(0))])
    runs = np.array_split(values, min(GROUPS, len(values)))
    means = np.array([run.mean(0) for run in runs])
    return means - means.mean(0), values.var(0) / len(runs[-1])


def dealt(units: Array) -> Array:
    """An order (m,) of rows in which each run has one of every `GROUPS` successive units.

    `units` (m,) are codes from 0. Which of them it has is random, since the order may be a cycle.
    """
    rounds = np.tile(np.arange(GROUPS), (units.max() // GROUPS + 1, 1))
    run = np.random.default_rng(0).permuted(rounds, axis=1).ravel()
    return np.lexsort([units, run[units]])
