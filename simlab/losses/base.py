"""The contract of a loss, and the boundary at which class codes become the user's labels."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from simlab.core.component import Component, first_paragraph
from simlab.core.data import Array, Data, Task
from simlab.core.errors import InputError, unknown
from simlab.core.risk import Risk
from simlab.losses.metrics import Metric, Response, as_metric
from simlab.losses.traits import LossTraits, ScoreLaw, badness


@dataclass(frozen=True)
class Loss(Component):
    """A loss of the user's own: `function(y, prediction)`, with one value for each of m rows.

    `y` and `prediction` are (m,) values or class labels. With `uses="probabilities"`, `"scores"`
    (anything that ranks) or `"margins"` (a decision function), `prediction` is (m, classes).
    `task=None` follows the data. With `pointwise=False` the function returns one number for all
    the rows, as R2 does. A scikit-learn metric or scorer brings these settings with it.
    """

    function: Callable[[Array, Array], Any]
    task: Task | None = None
    uses: Response = "value"
    pointwise: bool = True
    greater_is_better: bool = False
    labels: tuple[Any, ...] = field(default=(), kw_only=True)  # see `with_labels`

    def __post_init__(self) -> None:
        if self.uses not in (uses := ("value", "scores", "probabilities", "margins")):
            raise unknown("value of uses", self.uses, uses)
        if self.task not in (tasks := (None, "regression", "classification")):
            raise unknown("task", self.task, tasks)
        if inspect.isfunction(self.function):
            try:
                inspect.signature(self.function).bind("y", "prediction")
            except TypeError as error:
                raise InputError(
                    f"The loss {self.name} cannot be called as (y, prediction): {error}. Write it "
                    "so; a scorer that takes the model itself cannot be used."
                ) from error
        if metric := self.metric:
            self.set_fields(
                uses=metric.uses if self.uses == "value" else self.uses,
                pointwise=False,
                greater_is_better=metric.greater_is_better,
            )
        if self.uses != "value":
            self.set_fields(task="classification")

    @cached_property
    def metric(self) -> Metric | None:
        return as_metric(self.function)

    @property
    def name(self) -> str:
        if self.metric:
            return self.metric.name
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    @property
    def traits(self) -> LossTraits:
        return self.metric.traits if self.metric else LossTraits()

    @property
    def residual_power(self) -> int:
        """k if each row's loss is |y - prediction|^k, for k = 1 or 2; else 0."""
        return self.traits.power if self.pointwise else 0

    def bounds(self, classes: int) -> tuple[float, float]:
        """The least and the greatest value that it can have."""
        wider = self.traits.multiclass_bounds
        return wider if wider and classes > 2 else self.traits.bounds

    def needed_classes(self, classes: int) -> Sequence[int]:
        """The codes of the classes that a set must hold to have a value."""
        return ()

    def can_score(self, y: Array, taken: Array, classes: int) -> Array:
        """(...): whether the rows `taken` (..., m) are two or more, with each class needed."""
        enough = taken.sum(-1) > 1
        for code in self.needed_classes(classes):
            enough = enough & (taken & (y == code)).any(-1)
        return enough

    def chance(self, classes: int, shares: Array | None) -> float | None:
        """The value that every model has if y is independent of x, given the classes' shares."""
        return self.traits.chance

    def badness(self, values: Array) -> Array:
        """Values on a scale where less is better: the distance from the ideal, if that is set."""
        return badness(values, self.greater_is_better, self.traits.ideal)

    def text(self, path: bool = True) -> str:
        return self.name

    def summary(self) -> str:
        if self.metric:
            return f"scikit-learn's {self.name}."
        return first_paragraph(self.function.__doc__ or "The user's own loss.")

    def with_labels(self, labels: tuple[Any, ...]) -> Self:
        """The loss that takes class codes, and shows its function these labels in their place."""
        return self if labels == self.labels == () else replace(self, labels=labels)

    def with_positive(self, positive: Any) -> Self:
        """The loss with this label as its positive class, if it needs one and has none yet."""
        if self.metric is None or not self.metric.lacks_positive:
            return self
        options = self.metric.options | {"pos_label": positive}
        return replace(self, function=replace(self.metric, options=options))

    def measures_as(self, other: "Loss") -> bool:
        """Whether the two give the same values."""
        return self.function == other.function

    def check(self, data: Data) -> None:
        """Try the function once, so that one which cannot score such data says so at once."""
        if self.traits.two_classes and data.classes != 2:
            raise InputError(
                f"{self.name} needs two classes, but there are {data.classes}. Use 'log', "
                "'zero_one' or 'balanced_accuracy'."
            )
        y = np.arange(2 * data.classes) % data.classes if data.classes else data.y[0]
        with np.errstate(all="ignore"):
            if self.pointwise:
                self.rows(data.y, np.ones((*data.y.shape, data.width)))
            elif self.metric:
                even = np.full((len(y), data.width - 1), 1 / max(data.classes, 1))
                try:
                    self._call(y, self._used(np.column_stack([y, even])))
                except (ValueError, TypeError) as error:
                    raise InputError(
                        f"The loss {self.name} cannot score this {data.task}: {error} Give its "
                        "options with make_scorer(metric, ...), or use another loss."
                    ) from error

    def is_numerical(self, values: Array) -> bool:
        """Whether a near miss of these values costs next to nothing, as it never does a class."""
        y = np.tile(values, 2)
        step = 1e-9 * np.ptp(values.astype(float)) * np.repeat([-1, 1], len(values))
        try:
            with np.errstate(all="ignore"):
                exact, near, far = (
                    np.asarray(self._call(y, guess), float)
                    for guess in (y * 1.0, y + step, np.roll(y, 1) * 1.0)
                )
        except Exception:  # whatever it raises, it takes no numbers between the labels
            return False
        change = np.nan_to_num(np.abs([near - exact, far - exact]))
        return bool(change[0].max() < 1e-3 * change[1].max())

    def rows(self, y: Array, predictions: Array) -> Array:
        """Each row's loss (..., m), from y (..., m) and predictions (..., m, W), broadcast."""
        y, used = self._aligned(y, predictions)
        losses = np.asarray(self._call(y.ravel(), used.reshape(-1, *used.shape[y.ndim :])), float)
        if losses.shape != (y.size,):
            raise InputError(
                f"The loss {self.name} returned shape {losses.shape} for {y.size} rows. Return one "
                f"value a row, or pass Loss({self.name}, pointwise=False) for a whole-set metric."
            )
        if self.labels and self.uses == "value":  # a failed prediction has no label
            return np.where(np.isnan(used), np.nan, losses.reshape(y.shape))
        return losses.reshape(y.shape)

    def pooled(self, y: Array, predictions: Array, counts: Array | None = None) -> Array:
        """The loss of a whole set (...), with each row taken `counts` (..., m) times."""
        if self.pointwise:
            losses = self.rows(y, predictions)
            if counts is None:
                return losses.mean(-1)
            return np.where(counts > 0, losses * counts, 0).sum(-1) / counts.sum(-1)
        y, times = np.broadcast_arrays(y, 1 if counts is None else counts.astype(int))
        y, used = self._aligned(y, predictions)
        times = np.broadcast_to(times, y.shape)
        pooled = np.full(y.shape[:-1], np.nan)
        for at in np.ndindex(pooled.shape):
            if np.isfinite(taken := used[at].repeat(times[at], axis=0)).all():
                pooled[at] = self._whole(y[at].repeat(times[at]), taken)
        return pooled

    def of_splits(self, y: Array, predictions: Array, counts: Array) -> Array:
        """`pooled` (R, S, L), for the S splits or resamples that an estimate averages."""
        return self.pooled(y, predictions, counts)

    @property
    def integrable(self) -> bool:
        """Whether `expected` can average it over the classes."""
        return self.pointwise

    def expected(self, probabilities: Array, predictions: Array, sample: bool = True) -> Array:
        """The loss (...) of predictions (..., m, W) where the classes have these probabilities.

        `probabilities` is (..., m, C). The m points are a `sample` of inputs, or a population.
        """
        dtype = float if self.task == "regression" else int
        total = np.zeros(np.broadcast_shapes(probabilities.shape[:-1], predictions.shape[:-1]))
        for code, chance in enumerate(np.moveaxis(probabilities, -1, 0)):
            losses = self.rows(np.array([code], dtype), predictions)
            total += np.where(chance > 0, chance * losses, 0)
        return total.mean(-1)

    def of_scores(self, law: ScoreLaw, logits: bool) -> Risk | None:
        """Its true value under a law of (score, y), if known. With `logits`, s is the log odds."""
        return None

    def _whole(self, y: Array, used: Array) -> Any:
        try:
            return self._call(y, used)
        except ValueError:
            if self.metric:  # undefined on these rows, since `check` passed
                return math.nan
            raise

    def _call(self, y: Array, used: Array) -> Any:
        labels = np.array(self.labels)
        if self.labels:
            y = labels[y.astype(int)]
            if self.uses == "value":
                used = labels[np.nan_to_num(used).astype(int)]
        if self.metric is None:
            return self.function(y, used)
        if self.uses != "value":
            used = self.metric.columns(used, labels if self.labels else np.arange(used.shape[1]))
        return self.metric(y, used)

    def _used(self, predictions: Array) -> Array:
        return predictions[..., 0] if self.uses == "value" else predictions[..., 1:]

    def _aligned(self, y: Array, predictions: Array) -> tuple[Array, Array]:
        shape = np.broadcast_shapes(y.shape, predictions.shape[:-1])
        predictions = np.broadcast_to(predictions, (*shape, predictions.shape[-1]))
        return np.broadcast_to(y, shape), self._used(predictions)
