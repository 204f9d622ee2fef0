"""Choosing a model from a path by cross-validation, as a learner in its own right."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from simlab.core.data import Data
from simlab.core.errors import InputError, unknown
from simlab.engine.methods import Methods, as_estimator
from simlab.estimators import KFold
from simlab.estimators.intervals.splits import require_split_values
from simlab.learners.base import Prepared, Traits
from simlab.learners.wrappers.base import Wrapper
from simlab.losses import Loss, as_loss, default_loss
from simlab.schemes import Plan, UnitScheme
from simlab.tuning.choosing import PREDICTED_ROWS, Choosing
from simlab.tuning.inner import InnerValidation
from simlab.tuning.shared import inner_shape, shares_preparation

_TEN_FOLD = KFold(10)
_IN_RESAMPLE = 0.632  # the share of the rows that a bootstrap resample holds


@dataclass(frozen=True)
class Tuned(Wrapper):
    """A learner whose complexity is chosen from a path by cross-validation on its training rows.

    `rule="min"` takes the best inner estimate, and `"one_se"` the simplest model within one
    standard error of it (that of `FoldInterval`). Ties go to the simpler model, and one that failed
    is never chosen. `loss` is what it tunes, whatever the study scores: by default `"squared"` for
    regression and `"zero_one"` for classification. Inside any estimator this is nested
    cross-validation. `cv` is any estimator, and it sees each training set as a dataset of its own,
    with the copies of a row kept together.
    """

    cv: Any = _TEN_FOLD
    rule: Literal["min", "one_se"] = "min"
    loss: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.inner.traits.path) < 2 and not self.inner.traits.listed:
            raise InputError(
                f"Tuned chooses from a path of two or more values, but {self.inner} has one. Give "
                "one such as Ridge([0.1, 1, 10]) or Adapter(model, 'max_depth', [1, 2, 4])."
            )
        self.set_fields(cv=as_estimator(self.cv))
        if self.rule not in ("min", "one_se"):
            raise unknown("rule", self.rule, ("min", "one_se"))
        if self.loss is not None:
            self.set_fields(loss=as_loss(self.loss))
            if self.loss.task not in (None, *self.inner.traits.tasks):
                raise InputError(
                    f"Tuned's loss {self.loss.name} is for {self.loss.task}, but {self.inner} is "
                    "not. Drop loss=, or choose another."
                )

    @property
    def traits(self) -> Traits:
        inner = self.inner.traits
        keeps_choice = self.loss is None or self.loss.residual_power > 0  # in any units of y
        return replace(
            inner,
            tasks=(self.loss.task,) if self.loss and self.loss.task else inner.tasks,
            path=(np.nan,),
            listed=(),
            tuner=self,
            dof=False,
            deletes=False,
            selects=True,
            repeats_rows=False,
            ignores_row_order=False,
            scales_with_y=inner.scales_with_y and keeps_choice,
        )

    @property
    def tunes_default_loss(self) -> bool:
        return self.loss is None

    def criterion(self, data: Data) -> Loss:
        """The loss that it tunes on these data."""
        loss = default_loss(data.task) if self.loss is None else as_loss(self.loss)
        return loss.with_labels(data.labels)

    def validated(self, data: Data) -> Data:
        """The data with the scores that its criterion takes; the same object if they have them."""
        loss = self.criterion(data)
        margins = self.inner.takes_margins(loss)
        if loss.uses == "value" or (data.scores and data.margins == margins):
            return data
        return data.for_task(data.task, True, margins)

    def check_copies(self, data: Data) -> None:
        self.inner.check_copies(data)
        self.inner.check_copies(self.validated(data))
        if not shares_preparation(self.cv):
            self._check_fewer(data, round(_IN_RESAMPLE * data.n))

    def check(self, data: Data, smallest: int) -> None:
        name = f"{self}, on training sets of {smallest} rows,"
        self._check_cv(name, data)
        scheme = self.cv.own_scheme
        if shares_preparation(self.cv):  # it makes do with fewer groups than folds
            assert isinstance(scheme, UnitScheme)
            if objection := scheme.objection(smallest, "rows"):
                raise InputError(f"{name} has a cv that {objection}")
            self.inner.check(data, smallest - inner_shape(scheme, smallest)[1])
        elif smallest < data.n:
            self._check_fewer(data, smallest)

    def _check_cv(self, name: str, data: Data) -> None:
        Methods.of(self.inner, self.criterion(data), self.cv).check(data)
        if self.rule == "min":
            return
        if not self.cv.own_scheme.holds_out or self.cv.needs()[0].everywhere:
            raise InputError(
                f"{name} needs a standard error from held-out folds, but {self.cv} gives none. "
                "Use rule='min', or a cv such as KFold(10)."
            )
        require_split_values(name, self.cv, data, self.criterion(data))

    def _check_fewer(self, data: Data, size: int) -> None:
        rows = np.linspace(0, data.n - 1, size).astype(int)
        fewer = data.subsets(np.zeros(1, int), rows[None])
        try:
            self._check_cv("it", fewer)
            self.cv.own_scheme.check_sizes([size, data.n], str(self.cv))
        except InputError as error:
            raise InputError(
                f"{self}, on training sets of {size} rows, cannot tune: {error}"
            ) from error

    def footprint(self, data: Data, plan: Plan) -> int:
        outputs = len(self.inner.traits.path) * (3 + data.classes)
        final = self.inner.footprint(data, plan) + outputs * PREDICTED_ROWS
        if not shares_preparation(self.cv):  # the other route bounds its own memory
            return final + data.n
        splits, width = inner_shape(self.cv.own_scheme, data.n)
        if plan.deleted is not None:
            width += plan.touched
        # Only the shapes are read. All the inner fits share what is held once for the dataset.
        shape = 1, plan.shape[1] * splits
        deletes = plan.is_full or plan.deleted is not None
        counts = None if deletes else np.broadcast_to(1.0, (*shape, data.n))
        inner = Plan(data.n, np.broadcast_to(0, (*shape, width)), counts)
        return final + splits * (self.inner.footprint(data, inner) + outputs * width + data.n)

    def prepare(self, data: Data) -> Prepared:
        seen = self.validated(data)
        validation = InnerValidation(self.inner, self.cv, self.criterion(data), seen)
        return Choosing(data, validation, self.rule == "one_se")
