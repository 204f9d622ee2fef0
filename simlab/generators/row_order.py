"""The order in which to score the test rows that a function returns.

The truth's standard error is the spread between runs of consecutive rows, so the runs must differ
from each other as whole calls do. What is the same in every call, such as a grid or the classes'
counts, is shared evenly among the runs. What is drawn and then sorted is shared at random.
Neighbours that depend on each other stay together, in blocks.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import GROUPS

CALLS = 8
_BEYOND_CHANCE = 10  # an F ratio that even a random walk seldom reaches in so many calls
_FIXED = 0.02  # a mean's variance over that of independent rows, which they next to never reach
_NEGLIGIBLE = 0.1  # an autocorrelation
_RANGES = 3  # of the dependence, in a block: the correlation lost at its ends is then small
_FROM_SORTING = 10  # over m: the share of y's variance that sorting can pass off as memory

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
        values = _columns(X, y)
        reference = values if reference is None else reference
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


def block_length(calls: Iterable[Sequence[Array]], order: Order, timed: bool) -> int:
    """How many successive test rows (X, y) must stay together: 1 if they are independent.

    Sorting alone makes neighbours alike, so sorted rows are a series only if they are `timed`.
    """
    if order == "as given" or (order == "shuffled" and not timed):
        return 1
    if order == "shuffled":
        responses = [_numbers(y)[:, None].astype(float) for _, y in calls]
        reach = _range(responses, _FROM_SORTING / len(responses[0]) * responses[0].var())
    else:
        tables = [_columns(X, y) for X, y in calls]
        volatilities = [np.abs(each - each.mean(0)) for each in tables]
        reach = max(_range(tables), _range(volatilities))
    return max(_RANGES * reach, 1)


def _range(tables: Sequence[Array], least_sill: float = 0) -> int:
    """The lag at which the columns' autocorrelation has faded, or 0 if they have none.

    It is read from the variogram of the difference of two calls, which has no set course.
    """
    m = min(map(len, tables))
    lags = np.unique(np.geomspace(1, max(m // GROUPS, 1), 12).round().astype(int))
    variogram = np.mean([_variogram(a[:m] - b[:m], lags) / 2 for a, b in pairwise(tables)], axis=0)
    sill = variogram[-1]
    covariance = sill - variogram
    chance = 4 / np.sqrt(m * (len(tables) - 1))
    dependent = (covariance[0] > (_NEGLIGIBLE + chance) * sill) & (sill > least_sill)
    faded = covariance <= _NEGLIGIBLE * sill
    return int(lags[faded.argmax(0)].max(initial=0, where=dependent))


def _variogram(values: Array, lags: Array) -> Array:
    """(lags, k), of the columns (m, k)."""
    return np.array([np.square(values[lag:] - values[:-lag]).mean(0) / 2 for lag in lags])


def _columns(X: Array, y: Array) -> Array:
    return np.column_stack([X, _numbers(y)]).astype(float)


def _numbers(y: Array) -> Array:
    return y if y.dtype.kind in "biuf" else np.unique_inverse(y).inverse_indices


def ordered(order: Order, block: int, X: Array, y: Array, groups: Array | None = None) -> Array:
    """The places (m,) of the rows in that order. Groups, which are codes from 0, stay together."""
    units = _blocks(len(y), block) if groups is None else groups
    count = units.max() + 1
    if order == "as given":
        return np.argsort(units, kind="stable")
    # One order for all calls would keep its luck, and the function's own rng must not advance.
    rng = np.random.default_rng([zlib.crc32(X.tobytes()), zlib.crc32(_numbers(y).tobytes())])
    if order == "shuffled" and block == 1:
        return np.argsort(rng.permutation(count)[units], kind="stable")
    if order == "dealt by class":
        classes = np.bincount(units, _numbers(y)) / np.bincount(units)
        units = classes.argsort(kind="stable").argsort()[units]
    # Each run has one of every GROUPS successive units: a random one, since they may form a cycle.
    rounds = np.tile(np.arange(GROUPS), ((count - 1) // GROUPS + 1, 1))
    run = rng.permuted(rounds, axis=1)
    if block > 1:  # there and back, which cancels a trend within the long rounds
        run[1::2] = run[:-1:2, ::-1]
    return np.lexsort([units, run.ravel()[units]])


def _blocks(m: int, length: int) -> Array:
    """Each row's block, in an even number of rounds.

    Blocks of more than √m rows would share a set course too coarsely.
    """
    if length == 1:
        return np.arange(m)
    pairs = math.ceil(m / (2 * GROUPS * min(length, math.sqrt(m))))
    return np.arange(m) * min(2 * GROUPS * pairs, m) // m
