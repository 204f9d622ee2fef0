"""The contract of a learner.

    Learner.prepare(data) -> Prepared     work that no split can change
    Prepared.fit(plan) -> Models          one model for each replicate, split and path value
    Models.predict(X) -> predictions      (R, S, L, m, W); see `Data` for the channels W

Two laws hold, and `simlab.testing` checks them:

1. A fit with counts equals a fit from scratch on the rows repeated that often.
2. A dataset's numbers do not depend, even in the last bit, on which others share its batch.
   That is what lets a study be cut up between workers and resumed.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simlab.core.choice import simplest_first
from simlab.core.component import Component, text
from simlab.core.data import Array, Data, Task, gather
from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.schemes import Plan

if TYPE_CHECKING:
    from simlab.kernels.smoother import Deletion
    from simlab.learners.linear.models import LinearModels
    from simlab.losses import Loss


@dataclass(frozen=True)
class Candidate:
    """One model of a path."""

    label: str  # its name within the path
    settings: Mapping[str, Any]
    rank: float | None = None  # lower is simpler; without ranks, earlier counts as simpler


@dataclass(frozen=True)
class Traits:
    """What a learner can do, and which invariants it keeps."""

    tasks: tuple[Task, ...]  # the first is its natural one
    parameter: str = ""  # the name of its complexity parameter
    path: tuple[float, ...] = (math.nan,)  # each candidate's value of it, or NaN
    flexibility: int = 1  # 1 if a larger value is more flexible, -1 if simpler
    scores: bool = True  # it can rank rows by how likely a class is
    probabilities: bool = False  # its scores are probabilities
    margins: bool = False  # beside probabilities it has a decision function; see `Data.margins`
    dof: bool = False  # it is a linear smoother, whose `Models.dof` is the trace
    deletes: bool = False  # `Prepared.predict_deleted` answers wherever it is the faster route
    projects: bool = False  # if it `deletes`: it is least squares on columns that no split changes
    selects: bool = False  # its models carry a `Selection`
    shortcut: str = "refit"  # a few words on how it saves work across splits
    leaks: bool = False  # it looks at held-out rows on purpose, so law 1 cannot hold
    repeats_rows: bool = True  # law 1 holds for counts above one, and not only for deletions
    ignores_row_order: bool = True
    scales_with_y: bool = True  # multiplying y by c multiplies its predicted values by c
    picks_positions: bool = False  # the user named columns for it by their positions
    listed: tuple[Candidate, ...] = ()  # the candidates, unless they are the numbers in `path`
    tuner: Any = None  # the `Tuned` that makes its `Selection`

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        """The path."""
        return self.listed or tuple(map(self._candidate, range(len(self.path))))

    @property
    def ranks(self) -> Array:
        """(L,), and NaN for a candidate without one."""
        return np.array([candidate.rank for candidate in self.candidates], float)

    @property
    def places(self) -> list[int]:
        """Each candidate's place in the order of simplicity."""
        return list(map(int, np.argsort(simplest_first(self.ranks))))

    def _candidate(self, index: int) -> Candidate:
        if math.isnan(value := self.path[index]):
            return Candidate(f"{self.parameter}=#{index}", {})
        label = f"{self.parameter}={text(value)}"
        return Candidate(label, {self.parameter: value}, self.flexibility * value)

    def listing(self, candidates: Iterable[Candidate], parameter: str) -> Self:
        """These traits for a path of candidates that lie on no numeric scale."""
        listed = tuple(candidates)
        path = (math.nan,) * len(listed)
        return replace(self, parameter=parameter, path=path, flexibility=1, listed=listed)


@dataclass(frozen=True)
class Selection:
    """What a tuned learner chose."""

    position: Array  # (R, S): on the path
    complexity: Array  # (R, S)
    estimate: Array  # (R, S): the inner estimate at the choice
    loss: "Loss"  # what it tuned
    candidates: "Models"  # the whole path, fitted to the same rows
    # After a fit to all rows: the `estimators.Tuning` of each set of replicates of one shape.
    tunings: Callable[[], list[Any]] = list


class Models(ABC):
    """Fitted models: R replicates by S splits by L path values."""

    smooth = False  # regression predictions are smooth in x, which suits Gaussian quadrature
    dof: Array | None = None  # (R, S, L), for plans that fit all rows
    selection: Selection | None = None

    def __init__(self, data: Data, status: Array) -> None:
        self.data = data
        self.status = status  # (R, S, L) int8 codes of `Status`; predicting may add failures
        self.reasons: dict[int, str] = {}  # by replicate, for fits that failed

    @abstractmethod
    def predict(self, X: Array) -> Array:
        """Predictions (R, S, L, m, W) at X (R, S, m, p), or at X (R, 1, m, p) for all splits."""

    def predict_rows(self, rows: Array | None) -> Array:
        """Predictions at the data's own `rows` (R, S, m), or at all of them."""
        return self.predict(self.data.X[:, None] if rows is None else gather(self.data.X, rows))

    def narrowed(self, choice: Array) -> "Models":
        """Models that need predict rightly only at these positions (R, S) on the path."""
        return self

    def inherit_failures(self, status: Array, reasons: Mapping[int, str]) -> None:
        """Take over the status of inner models in use, which predicting may have made worse."""
        np.maximum(self.status, status, out=self.status)
        for r, reason in reasons.items():
            if (self.status[r] == Status.FAILED).any():
                self.reasons.setdefault(r, reason)

    def linear(self) -> "LinearModels | None":
        """These models as linear rules, which have their truth in closed form.

        Whether the answer is None depends on the learner alone, never on the data.
        """
        return None


class Prepared(ABC):
    """A learner that has seen a batch of datasets, and is ready to fit any split of them."""

    def __init__(self, data: Data) -> None:
        self.data = data

    @abstractmethod
    def fit(self, plan: Plan) -> Models:
        """Fit each training set. A missing class or a single class is no failure."""

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        """An exact shortcut for the held-out `rows` (R, S, m) of a deletion plan, or None.

        Gives predictions (R, S, L, m, W) and which of them it trusts (R, S, L); the rest are
        refitted.
        """
        return None

    def delete(self, rows: Array) -> "Deletion | None":
        """`predict_deleted`, for a regression that has its squared errors without predicting."""
        return None


class Learner(Component, ABC):
    """A way to fit models. One with a complexity path names its field in `path_field`."""

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def prepare(self, data: Data) -> Prepared: ...

    @property
    def sides(self) -> tuple["Learner", ...]:
        """The learners that are fitted for it: itself, or the two of a `Difference`."""
        return (self,)

    @property
    def tunes_default_loss(self) -> bool:
        """Whether it chooses a model by a loss that the user did not name."""
        return False

    @property
    def parts(self) -> "tuple[Learner, ...]":
        """Learners whose paths make up its own. Each is evaluated as if it stood alone."""
        return (self,)

    def check(self, data: Data, smallest: int) -> None:
        """Refuse data that it cannot fit; `smallest` is the size of the smallest training set."""

    def check_copies(self, data: Data) -> None:
        """Refuse training sets with repeated rows, if it would validate on a copy of one."""

    def takes_margins(self, loss: "Loss") -> bool:
        """Whether this loss is taken on its decision function, and not on its probabilities."""
        return self.traits.margins and loss.uses in ("scores", "margins")

    def data_for(self, loss: "Loss", data: Data) -> Data:
        """The data as the loss's task, asking for the scores that the loss is taken on."""
        return data.for_task(loss.task or data.task, loss.uses != "value", self.takes_margins(loss))

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        """Lower bounds, along its path, on the tail shape of its predictions at new inputs.

        It is fitted to so many distinct noisy rows of p inputs that have a density. A tail of shape
        xi has moments below order 1/xi. None, whatever the arguments, if nothing is known.
        """
        return None

    def footprint(self, data: Data, plan: Plan) -> int:
        """Roughly how many floats of memory one split of `plan` needs, predictions aside."""
        return data.n + plan.touched * data.p + data.p * (data.p + len(self.traits.path))

    def at(self, index: int) -> Self:
        """The learner at one value of its path."""
        if not self.path_field:
            return self
        changes: dict[str, Any] = {self.path_field: as_path(getattr(self, self.path_field))[index]}
        return replace(self, **changes)  # type: ignore[type-var]

    def set_path(self, check: Callable[[str, object], float]) -> None:
        """Check the path field in `__post_init__`, and store it as a number or a tuple."""
        name = f"{type(self).__name__}'s {self.path_field}"
        given = getattr(self, self.path_field)
        values = tuple(check(name, value) for value in as_path(given))
        if not values or len(set(values)) < len(values):
            raise InputError(f"{name} is {list(values)}. Give one or more values, each once.")
        self.set_fields(**{self.path_field: values if is_path(given) else values[0]})


def is_path(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str) and np.ndim(given) != 0  # type: ignore[arg-type]


def as_path(given: Any) -> tuple[Any, ...]:
    """A value or a sequence of them, as a tuple."""
    return tuple(given) if is_path(given) else (given,)


def all_ok(plan: Plan, path: int) -> Array:
    """The status of fits that all went well."""
    return np.zeros((*plan.shape, path), np.int8)


def class_counts(data: Data, plan: Plan) -> Array:
    """(R, S, C): the rows of each class in each training set."""
    return plan.sums(np.eye(data.classes).take(data.y, axis=0))


def channels(data: Data, scores: Array, convert: Callable[[Array], Array] | None = None) -> Array:
    """Predictions (..., W) from class scores (..., C). A tie goes to the lower class.

    `convert` turns the scores into probabilities, and is called only if they are wanted.
    """
    labels: Array = scores.argmax(-1)[..., None].astype(float)
    if not data.scores:
        return labels
    return np.concatenate([labels, convert(scores) if convert else scores], axis=-1)
