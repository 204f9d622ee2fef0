"""The learning curve between the folds' training sets and all the rows."""

import numpy as np

from simlab.core.data import Array, gather
from simlab.estimators.base import Fits, PairedFits
from simlab.losses import SQUARED, Loss

_PEAK = (0.85, 1.4)  # inputs a row, between which the curve of least squares rises and falls
_UNSTABLE = 0.8  # the share of the squared error that changes between repeats, times the folds
_UNSTABLE_UNSEEN = 1.6  # the same, where nothing else says that the peak is near
_BEYOND_PEAK = 2.0
_SPARE_ROWS = 30  # beyond those that a linear rule fits whatever they hold
_LINEAR_GAIN = 0.6  # the share of the error that a series' last rows save, for each input a row
_FLEXIBLE_GAIN = 0.05  # the same, for each power of the residual


def folds(fits: Fits) -> int:
    """In each repeat. Fewer than ten count as ten, for which the constants were set."""
    return max(fits.plan.shape[1] // fits.plan.partitions(), 10)


def extrapolates(fits: Fits) -> Array:
    """(R, L): whether some prediction lies outside the range of y in its training set.

    A linear rule's may, and those of neighbours, trees and classifiers cannot.
    """
    y = np.where(fits.plan.counts() > 0, fits.data.y[:, None], np.nan)[:, :, None]
    lowest = np.nanmin(y, axis=3, keepdims=True)
    highest = np.nanmax(y, axis=3, keepdims=True)
    excess = np.maximum(lowest - fits.predictions[..., 0], fits.predictions[..., 0] - highest)
    return (fits.tested & (excess > 1e-6 * (highest - lowest))).any((1, 3))


def is_linear(fits: Fits) -> Array:
    """(R, L): whether the first split's predictions are seen to be a sloping linear rule."""
    assert fits.rows is not None
    data = fits.data
    count = min(int(fits.tested[0, 0].sum()), data.p + _SPARE_ROWS)
    predictions = fits.predictions[:, 0, :, :count, 0]
    if data.classes or count < data.p + 3:
        return np.zeros(predictions.shape[:2], bool)
    X = np.nan_to_num(gather(data.X, fits.rows[:, :1, :count])[:, 0])
    basis = np.linalg.qr(X - X.mean(1, keepdims=True))[0]
    centred = predictions - predictions.mean(2, keepdims=True)
    residuals = centred - centred @ basis @ basis.mT
    return np.ptp(residuals, axis=2) < 1e-6 * np.ptp(predictions, axis=2)


def shifts_with_all_rows(fits: Fits, held: Fits, loss: Loss) -> tuple[Array, Array]:
    """(R, L) each: how much lower, and higher, the true value may be than the splits' models'."""
    if isinstance(fits, PairedFits) and isinstance(held, PairedFits):
        a_lower, a_higher = shifts_with_all_rows(fits.a, held.a, loss)
        b_lower, b_higher = shifts_with_all_rows(fits.b, held.b, loss)
        return a_lower + b_higher, a_higher + b_lower
    if held.data.times is None:
        change = _from_repeats(fits, held, loss)
    else:
        change = _after_forward_splits(fits, held, loss)
    if held.data.p and _may_be_near_peak(held):  # the curve may still be rising
        change = np.stack([change, -_BEYOND_PEAK * folds(fits) * change])
        return (-change).max(0), change.max(0)
    return (-change).clip(0), change.clip(0)


def _from_repeats(fits: Fits, held: Fits, loss: Loss) -> Array:
    """A linear rule fitted to all rows is near the mean of those fitted to most of them, so it
    gains what averaging the repeats' predictions does. A tree gains far less, and is given 0.
    The log loss gains so too, where the folds are separable and all the rows are not.
    """
    repeats = held.plan.shape[1]
    value = held.pooled(loss).mean(1)
    classes = held.data.classes
    if repeats == 1 or (classes and not (loss.pointwise and np.isinf(held.bounds(loss)[1]))):
        return np.zeros_like(value)
    averaged = loss.pooled(held.y[:, 0], held.predictions.mean(1))
    change = (averaged - value) * repeats / (repeats - 1)
    if classes:
        return change
    smooth = extrapolates(fits)
    if _may_be_near_peak(held):  # a wide rule may stay in range, but unlike a tree it has no ties
        smooth |= np.diff(np.sort(held.predictions[..., 0]), axis=3).all((1, 3))
    return np.where(smooth, change, 0)


def _after_forward_splits(fits: Fits, held: Fits, loss: Loss) -> Array:
    """They train on 70% of the rows on average, and have no repeats, so usual curves stand in: that
    of least squares for a linear rule, and a power law for any other.
    """
    linear = min(_LINEAR_GAIN * held.data.p / held.data.n, 0.5)
    flexible = _FLEXIBLE_GAIN * max(loss.traits.power, 1)
    share = np.where(extrapolates(fits) | is_linear(fits), linear, flexible)
    lowest, highest = held.bounds(loss)
    best = highest if loss.greater_is_better else lowest
    return np.nan_to_num(share * (best - held.pooled(loss).mean(1)), posinf=0, neginf=0)


def near_interpolation(fits: Fits, held: Fits) -> Array:
    """(R, L): whether a nearly unpenalised rule has about as many inputs as rows."""
    if isinstance(fits, PairedFits) and isinstance(held, PairedFits):
        return near_interpolation(fits.a, held.a) | near_interpolation(fits.b, held.b)
    if not _may_be_near_peak(held):
        return np.zeros((1, 1), bool)
    share = _UNSTABLE if held.data.p else _UNSTABLE_UNSEEN
    gain = _from_repeats(fits, held, SQUARED)
    return -gain * folds(fits) > share * held.pooled(SQUARED).mean(1)


def _may_be_near_peak(held: Fits) -> bool:
    """Texts and sparse matrices show no inputs, so only the fits' instability can tell."""
    data = held.data
    if data.classes or data.times is not None:
        return False
    return not data.p or _PEAK[0] <= data.p / data.n <= _PEAK[1]
