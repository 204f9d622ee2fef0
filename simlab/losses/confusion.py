"""Metrics that are functions of the confusion matrix."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.core.errors import number
from simlab.core.risk import Risk
from simlab.losses.traits import LossTraits, ScoreLaw
from simlab.losses.whole_set import OfClasses, total


@dataclass(frozen=True)
class OfConfusion(OfClasses):
    """A row is called positive if that class has a probability of at least `threshold`.

    Without a threshold, the learner's own predicted class stands.
    """

    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            threshold = number(f"The threshold of {self.key}, a probability,", self.threshold, 0, 1)
            self.set_fields(threshold=threshold, uses="probabilities")
        super().__post_init__()

    @abstractmethod
    def of_confusion(self, confusion: Array) -> Array:
        """Its value (...), from the weight (..., C, C) of each true and predicted class."""

    @property
    def name(self) -> str:
        return self.key if self.threshold is None else f"{self.key}(threshold={self.threshold:g})"

    def summary(self) -> str:
        if self.threshold is None:
            rule = "A row's predicted class is the learner's own: by default the likeliest."
        else:
            rule = f"A row is called positive at a probability of {self.threshold:g} or more."
        return f"{super().summary()} {rule}"

    def weighted(self, weights: Array, predictions: Array) -> Array:
        codes = range(weights.shape[-1])
        called = predictions[..., 0]
        if self.threshold is not None:
            code = self.positive_code
            called = np.where(predictions[..., 1 + code] >= self.threshold, code, 1 - code)
        is_called = [called == code for code in codes]
        cells = [[total(weights[..., y] * each) for each in is_called] for y in codes]
        return self.of_confusion(np.stack([np.stack(row, -1) for row in cells], -2))

    def of_scores(self, law: ScoreLaw, logits: bool) -> Risk | None:
        if self.threshold is None:
            as_one = law.above(np.zeros(1))
        elif not logits:
            return None
        elif self.positive_code == 1:
            as_one = law.above(special.logit([self.threshold]), inclusive=True)
        else:
            as_one = law.above(-special.logit([self.threshold]))
        as_one = as_one[..., 0, :].clip(0, law.prior)
        confusion = np.stack([law.prior - as_one, as_one], axis=-1)
        return Risk(self.of_confusion(confusion)[..., None], law.method)


def recalls(confusion: Array) -> Array:
    """(..., C): the share of each class that is predicted rightly."""
    return confusion.diagonal(0, -2, -1) / confusion.sum(-1)


class Sensitivity(OfConfusion):
    """The share of the positive rows that are called positive."""

    key = "sensitivity"
    traits = LossTraits("sensitivity", (0, 1), two_classes=True)

    def needed_classes(self, classes: int) -> Sequence[int]:
        return [self.positive_code]

    def of_confusion(self, confusion: Array) -> Array:
        return recalls(confusion)[..., self.positive_code]


class Specificity(OfConfusion):
    """The share of the negative rows that are called negative."""

    key = "specificity"
    traits = LossTraits("specificity", (0, 1), two_classes=True)

    def needed_classes(self, classes: int) -> Sequence[int]:
        return [1 - self.positive_code]

    def of_confusion(self, confusion: Array) -> Array:
        return recalls(confusion)[..., 1 - self.positive_code]


class F1(OfConfusion):
    """The harmonic mean of precision and sensitivity, 2 TP / (2 TP + FP + FN)."""

    key = "f1"
    traits = LossTraits("F1", (0, 1), two_classes=True, hit=1.4)

    def needed_classes(self, classes: int) -> Sequence[int]:
        return [self.positive_code]

    def of_confusion(self, confusion: Array) -> Array:
        code = self.positive_code
        positive = confusion[..., code, :].sum(-1)
        called = confusion[..., code].sum(-1)
        return 2 * confusion[..., code, code] / (positive + called)


class BalancedAccuracy(OfConfusion):
    """The mean, over the classes, of the share of each that is predicted rightly."""

    key = "balanced_accuracy"

    @property
    def traits(self) -> LossTraits:
        return LossTraits("balanced accuracy", (0, 1), two_classes=self.threshold is not None)

    @property
    def needs_positive(self) -> bool:
        return self.threshold is not None

    def chance(self, classes: int, shares: Array | None) -> float:
        return 1 / classes

    def of_confusion(self, confusion: Array) -> Array:
        """A set of one class has no value. Of three or more, those that it lacks are left out."""
        held = (confusion.sum(-1) > 0).sum(-1)
        summed = np.nancumsum(recalls(confusion), -1)[..., -1]  # in order, whatever C is
        return np.where(held > 1, summed / held, np.nan)
