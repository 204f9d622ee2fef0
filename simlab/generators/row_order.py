"""The order in which to score the test rows that a function returns.

The truth's standard error is the spread between runs of consecutive rows, so the runs must differ
from each other as whole calls do. What is the same in every call, such as a grid or the classes'
counts, is shared evenly among the runs. What is drawn and then sorted is shared at random.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import GROUPS

CALLS = 8
_BEYOND_CHANCE = 10  # an F ratio that even a random walk seldom reaches in so many calls
_FIXED = 0.02  # a mean's variance over that of independent rows, which they next to never reach

Order = Literal["as given", "dealt", "dealt by class", "shuffled"]


class _Profile(NamedTuple):
    """Of one call's k columns: those of X and y, and then their squares."""

    mean: Array  # (k,)
    course: Array  # (runs, k): the runs' means, centred
    if_independent: Array  # (k,): the variance of a run's mean
    monotone: Array  # (k,): whether the rows are sorted by it


def fair_order(calls: Iterable[Sequence[Array]]) -> Order:
    """The one for a function whose calls give these test rows (X, y)."""
    found = []
    responses = []
    reference = None
    for X, y in calls:
        values = np.column_stack([X, _numbers(y)]).astype(float)
        reference = values if reference is None else reference
        if values.shape[1] != reference.shape[1]:
            return "as given"
        found.append(_profile(values, reference))
        responses.append(np.sort(y))
    if len({len(each.course) for each in found}) > 1 or len(found[0].course) < 2:
        return "as given"
    means, courses, if_independent, monotone = map(np.array, zip(*found, strict=True))
    if_independent = if_independent.mean(0)
    if _has_set_course(courses, if_independent):
        drawn = courses.shape[1] * means.var(0, ddof=1) > _FIXED * if_independent
        return "shuffled" if (drawn & monotone.all(0)).any() else "dealt"
    first = responses[0]
    fixed_counts = first[0] != first[-1] and all(np.array_equal(first, y) for y in responses)
    return "dealt by class" if fixed_counts else "as given"


def _has_set_course(courses: Array, if_independent: Array) -> bool:
    """Whether some column of the `courses` (calls, runs, k) follows the same one in each call."""
    between_runs = len(courses) * courses.mean(0).var(0, ddof=1)
    between_calls = courses.var(0, ddof=1).mean(0)
    return bool((between_runs > _BEYOND_CHANCE * np.maximum(between_calls, if_independent)).any())


def _profile(values: Array, reference: Array) -> _Profile:
    """All calls are put on the scale of one, the `reference`."""
    steps = np.diff(values, axis=0)
    monotone = ((steps >= 0).all(0) | (steps <= 0).all(0)) & steps.any(0)
    spread = np.ptp(reference, axis=0)
    values = (values - reference[0]) / np.where(spread > 0, spread, 1)  # a constant is exactly 0
    values = np.hstack([values, np.square(values - values.mean(0))])
    runs = np.array_split(values, min(GROUPS, len(values)))
    means = np.array([run.mean(0) for run in runs])
    monotone = np.r_[monotone, np.zeros_like(monotone)]
    return _Profile(values.mean(0), means - means.mean(0), values.var(0) / len(runs[-1]), monotone)


def _numbers(y: Array) -> Array:
    return y if y.dtype.kind in "biuf" else np.unique_inverse(y).inverse_indices


def ordered(order: Order, X: Array, y: Array, groups: Array | None = None) -> Array:
    """The places (m,) of the rows in that order. Groups, which are codes from 0, stay together."""
    units = np.arange(len(y)) if groups is None else groups
    count = units.max() + 1
    if order == "as given":
        return np.argsort(units, kind="stable")
    # One order for all calls would keep its luck, and the function's own rng must not advance.
    rng = np.random.default_rng([zlib.crc32(X.tobytes()), zlib.crc32(_numbers(y).tobytes())])
    if order == "shuffled":
        return np.argsort(rng.permutation(count)[units], kind="stable")
    if order == "dealt by class":
        classes = np.bincount(units, _numbers(y)) / np.bincount(units)
        units = classes.argsort(kind="stable").argsort()[units]
    # Each run has one of every GROUPS successive units: a random one, since they may form a cycle.
    rounds = np.tile(np.arange(GROUPS), ((count - 1) // GROUPS + 1, 1))
    run = rng.permuted(rounds, axis=1).ravel()
    return np.lexsort([units, run[units]])
