"""Built-in metrics of a whole set. They work on class codes, for whole batches at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from simlab.core.component import Component
from simlab.core.data import Array, Data, Task
from simlab.core.errors import InputError
from simlab.losses.base import Loss
from simlab.losses.metrics import Response

#: Negative and positive labels that speak for themselves. A file's booleans are read as text.
_USUAL = ((0, 1), (-1, 1), ("False", "True"), ("FALSE", "TRUE"), ("false", "true"))


@dataclass(frozen=True)
class WholeSet(Loss, ABC):
    """A subclass gives its `key`, its `traits`, and the formula that its family asks for."""

    key: ClassVar[str]  # its name in `loss=`

    function: Any = field(init=False, default=None)
    task: Task | None = field(init=False, default="classification")
    uses: Response = field(init=False, default="value")
    pointwise: bool = field(init=False, default=False)
    greater_is_better: bool = field(init=False, default=True)

    def __post_init__(self) -> None:
        self.set_fields(greater_is_better=self.traits.ideal is None)

    @property
    def name(self) -> str:
        return self.key

    def summary(self) -> str:
        return Component.summary(self)

    def measures_as(self, other: Loss) -> bool:
        return self == other

    @abstractmethod
    def pooled(self, y: Array, predictions: Array, counts: Array | None = None) -> Array: ...


@dataclass(frozen=True)
class OfClasses(WholeSet):
    """A function of the joint law of the prediction and the class.

    A test set, with or without counts, is such a law. So are points with class probabilities.
    """

    positive: Any = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.positive, np.generic):
            self.set_fields(positive=self.positive.item())
        if not isinstance(self.positive, str | int | float | None):
            raise InputError(
                f"positive={self.positive!r} is not a class label. Give one text, number or "
                "boolean, as it stands in y."
            )

    @abstractmethod
    def weighted(self, weights: Array, predictions: Array) -> Array:
        """Its value (...) where each prediction (..., m, W) has a weight (..., m, C) a class."""

    @property
    def needs_positive(self) -> bool:
        """Whether its value depends on which class is the positive one."""
        return True

    @property
    def positive_code(self) -> int:
        labels = list(self.labels or (0, 1))
        if self.positive is None:
            for usual in _USUAL:
                if set(labels) == set(usual):
                    return labels.index(usual[1])
            raise InputError(
                f"{self.name} depends on which class is the positive one, and the labels {labels} "
                f"do not say. Pass positive={labels[-1]!r} (--positive), or the other label."
            )
        if self.positive not in labels:
            raise InputError(f"positive={self.positive!r} is not a class. Give one of {labels}.")
        return labels.index(self.positive)

    def with_positive(self, positive: Any) -> Self:
        unset = self.needs_positive and self.positive is None
        return replace(self, positive=positive) if unset else self

    def summary(self) -> str:
        if not self.needs_positive:
            return super().summary()
        positive = "1 (or True)" if self.positive is None else repr(self.positive)
        return f"{super().summary()} The positive class is {positive}."

    def needed_classes(self, classes: int) -> Sequence[int]:
        return range(classes)

    def check(self, data: Data) -> None:
        super().check(data)
        self.pooled(data.y, np.ones((*data.y.shape, data.width)))

    def pooled(self, y: Array, predictions: Array, counts: Array | None = None) -> Array:
        classes = 2
        if not self.traits.two_classes:
            classes = 1 + int(max(y.max(), np.nan_to_num(predictions[..., 0]).max(), 1))
        times = 1.0 if counts is None else counts.astype(float)
        by_class = np.stack([np.where(y == code, times, 0.0) for code in range(classes)])
        return self.expected(np.moveaxis(by_class, 0, -1), predictions)

    @property
    def integrable(self) -> bool:
        return True

    def expected(self, probabilities: Array, predictions: Array, sample: bool = True) -> Array:
        """NaN if a prediction that has any weight is not finite."""
        used = predictions[..., :1] if self.uses == "value" else predictions[..., 1:]
        finite = np.isfinite(used)
        with np.errstate(invalid="ignore", divide="ignore"):
            if finite.all():
                return self.weighted(probabilities, predictions)
            values = self.weighted(probabilities, np.nan_to_num(predictions))
        return np.where((~finite.all(-1) & probabilities.any(-1)).any(-1), np.nan, values)


def total(values: Array) -> Array:
    """The sum over the last axis, in an order that does not depend on the other axes."""
    return np.ascontiguousarray(values).sum(-1)
