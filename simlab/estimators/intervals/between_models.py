"""How much the true errors of the folds' models differ, as that of the last may from them all."""

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits
from simlab.losses import Loss
from simlab.losses.confusion import OfConfusion


def between_models(fits: Fits, held: Fits, loss: Loss, steady: Array, unsteady: Array) -> Array:
    """(R, L): the variance of the splits' values, beyond what their test rows explain.

    `steady` and `unsteady` are the two parts of the jackknife variance. The result is 0 for a
    metric that few splits have a value of.
    """
    if loss.pointwise and held.plan.shape[1] > 1:
        return _of_a_mean(fits, held, loss, unsteady)
    if isinstance(loss, OfConfusion) and len(loss.needed_classes(held.data.classes)) == 1:
        return _of_one_class(fits, loss, steady + unsteady)
    return np.zeros_like(steady)


def _of_a_mean(fits: Fits, held: Fits, loss: Loss, unsteady: Array) -> Array:
    """Each loss is compared with that row's usual one. Tuning can move all of a fold's at once."""
    assert fits.rows is not None
    repeats = held.plan.shape[1]
    usual = held.losses(loss).mean(1, keepdims=True)
    excess = fits.losses(loss) - np.take_along_axis(usual, fits.rows[:, :, None], axis=3)
    shares = np.where(fits.tested, excess, 0).sum(3) / held.data.n
    folds = fits.plan.shape[1] / repeats
    return folds * (_over_splits(shares**2) / repeats - unsteady).clip(0)


def _of_one_class(fits: Fits, loss: Loss, jackknife: Array) -> Array:
    """A refit can trade one class's errors for the other's, on all rows at once."""
    (code,) = loss.needed_classes(fits.data.classes)
    sizes = (fits.tested & (fits.y == code)).sum(3)
    weights = sizes / sizes.sum(1, keepdims=True)
    values = np.nan_to_num(fits.pooled(loss))
    deviations = values - _over_splits(weights * values)[:, None]
    folds = np.count_nonzero(sizes, axis=1) / fits.plan.partitions()
    return (_over_splits(weights * deviations**2) - folds * jackknife).clip(0)


def _over_splits(values: Array) -> Array:
    return np.ascontiguousarray(values.mT).sum(2)
