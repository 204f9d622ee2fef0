"""How far one more unit, of a kind that the sample happens to lack, could move an estimate."""

import numpy as np

from simlab.core.data import Array, Data
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.influence import effective_units
from simlab.losses import Loss

_OUTLIER = 1.5  # times m^(1/5): about the largest of m residuals from t on 5 degrees, in SDs
_OUTLYING_UNIT = 1.25  # an unseen group's excess loss over the mean, for each power of the residual


def class_units(held: Fits, unit: Array) -> Array:
    """(R, classes): how many units hold a tested row of each class."""
    y = held.y[:, 0, 0]
    present = np.zeros((len(y), held.data.classes, unit.max() + 1), bool)
    present[np.arange(len(y))[:, None], y, unit] = True
    return present.sum(2)


def trials(held: Fits, loss: Loss, unit: Array) -> Array:
    """(R, 1): the effective units behind the loss; for a metric of classes, those of the rarest."""
    effective = np.full((len(held.data), 1), effective_units(unit))
    if not (needed := list(loss.needed_classes(held.data.classes))):
        return effective
    rarest = class_units(held, unit)[:, needed].min(1, keepdims=True)
    return effective * rarest / (unit.max() + 1)


def has_telling_bound(data: Data, loss: Loss) -> bool:
    """Whether a bound says how far one unit can move the loss.

    A scorer's does not, since it may rest on few of the rows, as precision does.
    """
    return loss.metric is None and bool(np.isfinite(loss.bounds(data.classes)).any())


def unseen_shifts(held: Fits, loss: Loss, unit: Array) -> tuple[Array, Array]:
    """(R, L) each: how far one unit could lower, and raise, the estimate.

    A shift is 0 where neither the predictions nor the loss's bounds tell.
    """
    value = held.pooled(loss).mean(1)
    count = trials(held, loss, unit)
    if loss.pointwise and (classes := held.data.classes):
        losses = np.stack([_losses_if(held, loss, code) for code in range(classes)])
        excess = losses - value[:, None, :, None]
        above = np.maximum(_size_biased(excess.max(0)), _of_a_wrong_certainty(held, loss) - value)
        return _size_biased(-excess.min(0)) / count, above / count
    lowest, highest = held.bounds(loss)
    if isinstance(held, PairedFits) or not has_telling_bound(held.data, loss):
        return np.zeros_like(value), np.zeros_like(value)
    below, above = value - lowest, highest - value
    power = loss.traits.power
    residual = _OUTLIER * len(unit) ** (1 / 5)
    outlier = np.maximum((residual**power - 1) / len(unit), _OUTLYING_UNIT * power / count)
    if np.isinf(highest):
        return below / count, below * outlier
    if np.isinf(lowest):
        return above * outlier, above / count
    return below / count, loss.traits.hit * above / count


def _losses_if(held: Fits, loss: Loss, code: int) -> Array:
    """(R, repeats, L, m): the rows' losses, were they all of this class."""
    if isinstance(held, PairedFits):
        return _losses_if(held.a, loss, code) - _losses_if(held.b, loss, code)
    return loss.rows(np.full_like(held.y, code), held.predictions)


def _of_a_wrong_certainty(held: Fits, loss: Loss) -> Array:
    """(R, L): its unbounded loss, if the probabilities are votes, which the next row may split
    wholly one way; otherwise minus infinity.
    """
    if (
        isinstance(held, PairedFits)
        or np.isfinite(held.bounds(loss)[1])
        or loss.uses != "probabilities"
    ):
        return np.array(-np.inf)
    ties = np.diff(np.sort(held.predictions[:, 0, :, :, -1]), axis=2) == 0
    certain = np.zeros((1, 1 + held.data.classes))
    certain[0, 1] = 1  # of class 0
    return np.where(ties.mean(2) > 0.5, loss.rows(np.ones(1, int), certain), -np.inf)


def _size_biased(excess: Array) -> Array:
    """(R, L): the mean positive excess, weighted by its size, as the large ones make the skew."""
    excess = excess.clip(0)
    return np.nan_to_num(np.square(excess).sum(3) / excess.sum(3)).mean(1)
