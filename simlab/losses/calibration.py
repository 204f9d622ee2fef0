"""The slope and the intercept of a logistic regression of y on the predicted log odds."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import ORDERS, Risk
from simlab.kernels.recalibration import LEAST_OVERLAP, recalibrate
from simlab.losses.metrics import Response
from simlab.losses.named import LOG_CLIP, LOGIT_CAP, LOGIT_KNOTS
from simlab.losses.traits import LossTraits, ScoreLaw
from simlab.losses.whole_set import OfClasses

_MOST_SEPARATED = 0.2  # of a dataset's splits; beyond it, the finite slopes say little of the rest


@dataclass(frozen=True)
class _Calibration(OfClasses):
    uses: Response = field(init=False, default="probabilities")

    free_slope: ClassVar[bool]

    def weighted(self, weights: Array, predictions: Array) -> Array:
        return self._coefficient(self._line(_log_odds(predictions), weights))

    def of_scores(self, law: ScoreLaw, logits: bool) -> Risk | None:
        """A first fit shows where the fitted curve bends, and so where the nodes are needed."""
        if not logits:
            return None
        first = np.nan_to_num(self._line(*law.nodes(LOGIT_KNOTS, ORDERS[1])))
        intercept, slope = np.split(first, 2, axis=-1)
        bends = (LOGIT_KNOTS - intercept) / np.where(slope == 0, 1, slope)
        caps = np.broadcast_to([-LOGIT_CAP, LOGIT_CAP], first.shape)
        knots = np.concatenate([bends, caps], axis=-1)
        lines = (self._line(*law.nodes(knots, order)) for order in ORDERS)
        return Risk.integrated(*map(self._coefficient, lines))

    def _line(self, logit: Array, weights: Array) -> Array:
        """(..., 2): the intercept and the slope for class 1."""
        parts = np.broadcast_arrays(
            logit.clip(-LOGIT_CAP, LOGIT_CAP), weights[..., 0], weights[..., 1]
        )
        *shape, m = parts[0].shape
        score, zero, one = (np.array(each, float, order="C").reshape(-1, m) for each in parts)
        return recalibrate(score, zero, one, self.free_slope).reshape(*shape, 2)

    def _coefficient(self, line: Array) -> Array:
        if self.free_slope:
            return line[..., 1]
        return line[..., 0] if self.positive_code else -line[..., 0]


class CalibrationSlope(_Calibration):
    """The slope of a logistic regression of y on the predicted log odds; ideally 1."""

    key = "calibration_slope"
    traits = LossTraits("calibration slope", chance=0, ideal=1, two_classes=True)
    free_slope = True
    needs_positive = False

    def of_splits(self, y: Array, predictions: Array, counts: Array) -> Array:
        """Winsorised: a separated split, whose slope is infinite, takes the greatest finite slope
        among the splits, or the least if its classes are in the wrong order.
        """
        slopes = self.pooled(y, predictions, counts)
        finite = np.isfinite(slopes)
        if finite.all():
            return slopes
        rising, falling = _separated(y, _log_odds(predictions), counts)
        separated = (rising | falling).sum(1, keepdims=True)
        few = separated <= _MOST_SEPARATED * (separated + finite.sum(1, keepdims=True))
        greatest = np.fmax.reduce(slopes, 1, keepdims=True)
        least = np.fmin.reduce(slopes, 1, keepdims=True)
        return np.select([finite, few & rising, few & falling], [slopes, greatest, least], np.nan)


class CalibrationIntercept(_Calibration):
    """The intercept of a logistic regression of y with the predicted log odds as an offset;
    ideally 0.
    """

    key = "calibration_intercept"
    traits = LossTraits("calibration intercept", ideal=0, two_classes=True)
    free_slope = False


def _log_odds(predictions: Array) -> Array:
    logs = np.log(np.maximum(predictions[..., 1:], LOG_CLIP))
    return logs[..., 1] - logs[..., 0]


def _separated(y: Array, logit: Array, counts: Array) -> tuple[Array, Array]:
    """Where the slope is plus infinity, and where minus. A constant or a lone class is neither."""

    def none_above(code: int) -> Array:
        own = np.where((counts > 0) & (y == code), logit, -np.inf).max(-1)
        other = np.where((counts > 0) & (y != code), logit, np.inf).min(-1)
        return own - other <= LEAST_OVERLAP

    rising, falling = map(none_above, (0, 1))
    return rising & ~falling, falling & ~rising
