"""Average precision."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import ORDERS, Risk
from simlab.losses.metrics import Response
from simlab.losses.ranks import at_or_below, ranking
from simlab.losses.traits import LossTraits, ScoreLaw
from simlab.losses.whole_set import OfClasses, total


@dataclass(frozen=True)
class AveragePrecision(OfClasses):
    """The mean, over the positive rows, of the precision among the rows that score as high."""

    uses: Response = field(init=False, default="scores")

    key = "average_precision"
    traits = LossTraits("average precision", (0, 1), two_classes=True, elicits="mean")

    def needed_classes(self, classes: int) -> Sequence[int]:
        return [self.positive_code]

    def chance(self, classes: int, shares: Array | None) -> float | None:
        return None if shares is None else float(shares[self.positive_code])

    def weighted(self, weights: Array, predictions: Array) -> Array:
        code = self.positive_code
        score = ranking(predictions[..., [2 - code, 1 + code]])
        either = weights[..., 0] + weights[..., 1]
        (positive, found), (_, called) = at_or_below(-score, weights[..., code], either)
        return _mean_precision(positive, found, called)

    def of_scores(self, law: ScoreLaw, logits: bool) -> Risk:
        code = self.positive_code

        def integral(order: int) -> Array:
            score, weights = law.nodes(law.knots(), order)
            called = law.above(score, inclusive=True) if code else law.prior - law.above(score)
            return _mean_precision(weights[..., code], called[..., code], called.sum(-1))

        return Risk.integrated(*map(integral, ORDERS))


def _mean_precision(positive: Array, found: Array, called: Array) -> Array:
    precision = (found / np.where(called > 0, called, 1)).clip(0, 1)
    return total(positive * precision) / total(positive)
