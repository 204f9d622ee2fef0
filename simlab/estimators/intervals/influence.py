"""How much each independent unit (a row, a group or a stretch of time) moves an estimate."""

import math

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.comparisons import placements
from simlab.losses import Loss
from simlab.losses.ranks import ranking
from simlab.schemes import Plan
from simlab.schemes.auto import has_groups
from simlab.schemes.times import time_ranks

_JACKKNIFE_BLOCKS = 50
_AT_ONCE = 2**18  # predictions in hand, over the jackknife's copies


def by_row(fits: Fits) -> Fits:
    """The same held-out predictions with one split for each repeat, and the rows in order.

    Rows that are never tested are left out. They must be the same in all the datasets.
    """
    if isinstance(fits, PairedFits):
        return PairedFits(by_row(fits.a), by_row(fits.b))
    assert fits.rows is not None
    replicates, _, path, _, width = fits.predictions.shape
    repeats = fits.plan.partitions()
    rows = fits.rows.reshape(replicates, repeats, -1)
    order = np.argsort(rows, axis=2)[..., -np.count_nonzero(rows[0, 0] >= 0) :]
    pooled = fits.predictions.swapaxes(2, 3).reshape(replicates, repeats, -1, path, width)
    predictions = np.take_along_axis(pooled, order[..., None, None], axis=2).swapaxes(2, 3)
    rows = np.take_along_axis(rows, order, axis=2)
    plan = Plan(fits.data.n, rows)
    return Fits(fits.data, plan, rows, np.ascontiguousarray(predictions), fits.status[:, :repeats])


def units(held: Fits) -> list[Array]:
    """For each kind of dependence, the unit (m,) of each tested row, numbered from 0."""
    assert held.rows is not None
    data = held.data
    rows = held.rows[0, 0]
    kinds = []
    if data.groups is not None and has_groups(data):
        kinds.append(_numbered(data.groups[0, rows]))
    if data.times is not None:
        times = tested_times(held)
        count = int(times.max()) + 1
        kinds.append(times * _stretches(count) // count)
    return kinds or [np.arange(len(rows))]


def tested_times(held: Fits) -> Array:
    """(m,): each tested row's place among the tested times."""
    assert held.rows is not None
    return _numbered(time_ranks(held.data)[held.rows[0, 0]])


def effective_units(unit: Array) -> float:
    """Kish's number of equal units that weigh as these unequal ones do."""
    return float(len(unit) ** 2 / np.square(np.bincount(unit)).sum())


def _numbered(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1]


def _stretches(times: int) -> int:
    return min(times, math.ceil(1.5 * math.sqrt(times)))


def influence(held: Fits, loss: Loss, unit: Array) -> Array:
    """(R, repeats, L, U): each unit's share of the estimate's error. Their squares sum to its
    jackknife variance, as if the models were fixed.
    """
    if isinstance(held, PairedFits):
        return influence(held.a, loss, unit) - influence(held.b, loss, unit)
    if loss.pointwise:
        shifts = _of_mean(held.losses(loss), np.ones(len(unit), bool), unit)
    elif loss.traits.pairwise:
        shifts = _of_pairs(held, unit)
    else:
        shifts = -_without_each(held, loss, _in_blocks(unit))
    shifts = np.ascontiguousarray(shifts)
    centred = shifts - shifts.mean(3, keepdims=True)
    return centred * math.sqrt(1 - 1 / shifts.shape[3])


def _of_mean(values: Array, rows: Array, unit: Array) -> Array:
    """(..., U): how far the mean of these `rows` of values (..., m) falls without each unit."""
    sums = totals(np.where(rows, values, 0), unit)
    sizes = totals(1.0 * rows, unit)
    total, size = (each.sum(-1, keepdims=True) for each in (sums, sizes))
    return (sums - sizes * (total / size)) / (size - sizes)


def totals(values: Array, unit: Array) -> Array:
    """(..., U): the sums of values (..., m) over each unit."""
    sizes = np.bincount(unit)
    ordered = values.take(np.argsort(unit, kind="stable"), axis=-1)
    return np.add.reduceat(ordered, sizes.cumsum() - sizes, axis=-1)


def _of_pairs(held: Fits, unit: Array) -> Array:
    """An AUC is the mean placement of either class among the other, as in DeLong's variance."""
    scores = ranking(held.predictions[..., 1:])
    negative, positive = held.y == 0, held.y == 1
    of_positives = _of_mean(placements(scores, positive, negative), positive, unit)
    of_negatives = _of_mean(1 - placements(scores, negative, positive), negative, unit)
    return of_positives + of_negatives


def _in_blocks(unit: Array) -> Array:
    """Units merged at random, since a metric of the whole set is computed anew without each."""
    order = np.random.default_rng(0).permutation(unit.max() + 1)
    return order[unit] % _JACKKNIFE_BLOCKS


def _without_each(held: Fits, loss: Loss, unit: Array) -> Array:
    kept = unit != np.arange(unit.max() + 1)[:, None]
    y, predictions = held.y[:, :, :, None], held.predictions[:, :, :, None]
    step = max(1, _AT_ONCE // predictions.size)
    parts = np.split(kept, range(step, len(kept), step))
    values = [loss.pooled(y.repeat(len(rows), 3), predictions, rows) for rows in parts]
    return np.concatenate(values, axis=3)
