"""The built-in losses. They work on class codes, for whole batches at once."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.core.risk import Risk
from simlab.losses.base import Loss
from simlab.losses.ranks import at_or_below, ranking
from simlab.losses.traits import LossTraits, Rows, ScoreLaw

LOG_CLIP = 1e-15
LOGIT_CAP = -np.log(LOG_CLIP)
#: Panels on which a function of the log odds is smooth.
LOGIT_KNOTS = np.array([-LOGIT_CAP, -14, -5.5, -2, 0, 2, 5.5, 14, LOGIT_CAP])


class _OnCodes(Loss):
    """The names and fields of its subclasses are in seed keys and in stored definitions."""

    @property
    def traits(self) -> LossTraits:
        return _TRAITS[self.function]

    def with_labels(self, labels: tuple[Any, ...]) -> Self:
        return self


class _Broadcasting(_OnCodes):
    def rows(self, y: Array, predictions: Array) -> Array:
        return np.asarray(self.function(y, self._used(predictions)), float, order="C")

    def of_scores(self, law: ScoreLaw, logits: bool) -> Risk | None:
        rows = _OF_LOGIT.get(self.function)
        return law.expect(rows, LOGIT_KNOTS) if rows and logits else None


class _Auc(_OnCodes):
    def pooled(self, y: Array, predictions: Array, counts: Array | None = None) -> Array:
        counts = np.ones(1) if counts is None else counts
        return concordance(ranking(predictions[..., 1:]), counts * (y == 0), counts * (y == 1))

    def needed_classes(self, classes: int) -> Sequence[int]:
        return range(classes)

    @property
    def integrable(self) -> bool:
        return True

    def expected(self, probabilities: Array, predictions: Array, sample: bool = True) -> Array:
        """In a sample, unlike a population, a point is not paired with itself."""
        negative, positive = np.moveaxis(probabilities, -1, 0)
        pairs = negative.sum(-1) * positive.sum(-1)
        own = (negative * positive).sum(-1) if sample else 0
        share = concordance(ranking(predictions[..., 1:]), negative, positive)
        return (share * pairs - own / 2) / (pairs - own)

    def of_scores(self, law: ScoreLaw, logits: bool) -> Risk:
        return law.auc()


def concordance(score: Array, negative: Array, positive: Array) -> Array:
    """The weighted share of (negative, positive) pairs that `score` (..., m) orders rightly.

    A tie counts half. NaN where a class has no weight.
    """
    (negative, negatives), (positive, positives) = at_or_below(score, negative, positive)
    lead = (positive * negatives - negative * positives).sum(-1)  # ties are in both
    pairs = negatives[..., -1] * positives[..., -1]
    with np.errstate(invalid="ignore"):
        return ((pairs + lead) / (2 * pairs)).clip(0, 1)


def squared(y: Array, prediction: Array) -> Array:
    """The squared error, (y - prediction)^2."""
    error = y - prediction
    return np.square(error, out=error)


def absolute(y: Array, prediction: Array) -> Array:
    """The absolute error, |y - prediction|."""
    return np.abs(y - prediction)


def zero_one(y: Array, prediction: Array) -> Array:
    """One for a wrong class and zero for the right one."""
    return y != prediction


def log(y: Array, probabilities: Array) -> Array:
    """Minus the natural log of the probability given to the true class, clipped below at 1e-15."""
    return -np.log(np.maximum((probabilities * _one_hot(y, probabilities)).sum(-1), LOG_CLIP))


def brier(y: Array, probabilities: Array) -> Array:
    """The Brier score: (p - y)^2 for two classes, and summed over the classes for more."""
    if probabilities.shape[-1] == 2:
        return squared(y, probabilities[..., 1])
    return squared(_one_hot(y, probabilities), probabilities).sum(-1)


def auc(y: Array, scores: Array) -> Array:
    """The area under the ROC curve for two classes; ties count half, and greater is better."""
    return concordance(ranking(scores), (y == 0).astype(float), (y == 1).astype(float))


def _one_hot(y: Array, probabilities: Array) -> Array:
    return y[..., None] == np.arange(probabilities.shape[-1])


def _log_of_logit(label: int, score: Array) -> Array:
    against = -score if label else score
    return np.log1p(np.exp(np.minimum(against, LOGIT_CAP))).clip(max=LOGIT_CAP)


def _brier_of_logit(label: int, score: Array) -> Array:
    return np.square(special.expit(-score if label else score))


_OF_LOGIT: dict[Callable[..., Array], Rows] = {log: _log_of_logit, brier: _brier_of_logit}
_TRAITS: dict[Callable[..., Array], LossTraits] = {
    squared: LossTraits("squared error", (0, np.inf), power=2, elicits="mean"),
    absolute: LossTraits("absolute error", (0, np.inf), power=1, elicits="median"),
    zero_one: LossTraits("0\N{EN DASH}1 loss", (0, 1), error_rate=True),
    log: LossTraits("log loss", (0, np.inf), elicits="mean"),
    brier: LossTraits("Brier score", (0, 1), multiclass_bounds=(0, 2), elicits="mean"),
    auc: LossTraits("AUC", (0, 1), chance=0.5, two_classes=True, elicits="mean", pairwise=True),
}
SQUARED = _Broadcasting(squared, "regression")
ABSOLUTE = _Broadcasting(absolute, "regression")
ZERO_ONE = _Broadcasting(zero_one, "classification")
LOG = _Broadcasting(log, "classification", "probabilities")
BRIER = _Broadcasting(brier, "classification", "probabilities")
AUC = _Auc(auc, "classification", "scores", pointwise=False, greater_is_better=True)
