"""A batch of datasets, and what is to be predicted from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Task = Literal["regression", "classification"]
_MANY_ROWS = 800  # of one dataset: with so many, a call for each is cheaper than offsetting them


@dataclass(frozen=True)
class Data:
    """R datasets of n rows each.

    Predictions for them have a last axis of `width` channels. Channel 0 is the predicted value or
    class code. When `scores` is set, one channel a class follows: its probability if the learner
    has probabilities, else a score that is larger for likelier classes.
    """

    X: Array  # (R, n, p), C-contiguous float64
    y: Array  # (R, n): float64 for regression, int64 codes 0 .. classes - 1 for classification
    classes: int = 0  # 0 for regression
    scores: bool = False
    groups: Array | None = None  # (R, n) integers; rows of one group stay on one side of a split
    shared_groups: bool = False  # every dataset of this scenario has the same `groups`
    times: Array | None = None  # (R, n) numbers; without them, the order of the rows is time
    shared_times: bool = False  # every dataset of this scenario has the same `times`
    sites: Array | None = None  # (R, n, d) coordinates
    importance: Array | None = None  # (R, n): the density where the model is used, over this one
    response_law: Array | None = None  # (R, n, k), for test points: the law of y at each
    seeds: Array | None = None  # (R,) integers below 2**32, for learners that use randomness
    origin: Array | None = None  # (R, n): which rows of a finite population these are
    state: Array | None = None  # (R,): what the truth of each dataset depends on; no fit reads it
    area: Callable[[], Array] | None = None  # gives sites (m, d) at which the model will be used
    labels: tuple[Any, ...] = ()  # the user's own name for each class; empty if the codes are those
    margins: bool = False  # the scores are the decision function's, even if there are probabilities
    features: Array | None = None  # (R, n, p): the inputs that are numbers, if X only numbers rows

    def __len__(self) -> int:
        return len(self.X)

    @property
    def n(self) -> int:
        return int(self.X.shape[1])

    @property
    def p(self) -> int:
        return int(self.X.shape[2])

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def width(self) -> int:
        return 1 + self.classes if self.scores else 1

    @property
    def class_labels(self) -> Array:
        """(classes,): the label of each code."""
        return np.array(self.labels) if self.labels else np.arange(self.classes)

    def changed(self, **fields: Any) -> Self:
        """As `dataclasses.replace`, in a tenth of the time."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), **fields)
        return other

    def arrays(self) -> dict[str, Any]:
        """The fields that have a replicate axis."""
        return {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}

    def take(self, replicates: slice | Array) -> Self:
        """Some of the datasets."""
        return self.changed(**{name: a[replicates] for name, a in self.arrays().items()})

    def subsets(self, replicates: Array, rows: Array) -> Self:
        """N new datasets: the i-th is the rows `rows[i]` (N, m) of dataset `replicates[i]`."""
        picked: dict[str, Any] = {
            name: a[replicates] if a.ndim == 1 else a[replicates[:, None], rows]
            for name, a in self.arrays().items()
        }
        return self.changed(shared_groups=False, shared_times=False, **picked)

    def for_task(self, task: Task, scores: bool = False, margins: bool = False) -> Self:
        """The same rows as the given task: a regression treats class codes as numbers."""
        if task == "regression":
            y = self.y.astype(float, copy=False)
            return self.changed(y=y, classes=0, scores=False, margins=False, labels=())
        return self.changed(scores=scores, margins=margins)


def concatenate(batches: list[Data]) -> Data:
    """One batch of all these datasets."""
    first = batches[0]
    if len(batches) == 1:
        return first
    parts = {name: [getattr(batch, name) for batch in batches] for name in first.arrays()}
    joined: dict[str, Any] = {name: np.concatenate(part) for name, part in parts.items()}
    return first.changed(**joined)


def gather(values: Array, rows: Array) -> Array:
    """`values[r, rows[r]]` for each r: (R, n, ...) and (R, S, m) give (R, S, m, ...).

    Padding (-1) picks an arbitrary row, which the caller ignores.
    """
    count, n = values.shape[:2]
    if len(rows) == count and rows.size >= _MANY_ROWS * count:
        out = np.empty((*rows.shape, *values.shape[2:]), values.dtype)
        for r in range(count):
            values[r].take(rows[r], 0, out[r], mode="clip")
        return out
    flat = values.reshape(count * n, *values.shape[2:])
    return flat.take(np.maximum(rows, 0) + n * np.arange(count)[:, None, None], 0)
