"""The training error, and the estimators that test on held-out rows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from simlab.core.data import Data
from simlab.core.errors import InputError, number, unknown, whole
from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.learners.base import Learner
from simlab.losses import Loss
from simlab.schemes import (
    AllRows,
    BalancedFolds,
    EachRow,
    Folds,
    Given,
    Origins,
    Plan,
    RandomSplits,
)

Average = Literal["rows", "folds"]


@dataclass(frozen=True)
class Training(Estimator):
    """The loss of the model fitted to all rows, on those same rows."""

    def needs(self) -> Sequence[Need]:
        return [Need(AllRows())]

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate(fits[0].pooled(loss)[:, 0])


@dataclass(frozen=True)
class HoldOut(Estimator):
    """Fit to a random share of the units and test on the rest, averaged over any repeats.

    The training side has floor(train * n) rows. Groups stay whole unless `grouped=False`.
    `shuffle=False` splits by time instead, as `RollingOrigin` does: it fits to that share of the
    times, tests on the later ones, and ignores groups.
    """

    train: float = 0.7
    repeats: int = 1
    stratify: bool = False
    grouped: bool = True
    shuffle: bool = True

    averages_splits = True
    only_pools = True

    def __post_init__(self) -> None:
        train = number("HoldOut's train, the share of rows to fit on,", self.train, 0, 1)
        self.set_fields(train=train, repeats=whole("HoldOut's repeats", self.repeats))
        if not self.shuffle and (self.repeats > 1 or self.stratify):
            raise InputError(
                f"{self} always tests on the last rows, so it can neither repeat nor stratify. "
                "Drop those, or use RollingOrigin for several splits."
            )

    def summary(self) -> str:
        if self.shuffle:
            return super().summary()
        return "Fit to the earliest share of the times, and test on the rest."

    def needs(self) -> Sequence[Need]:
        if not self.shuffle:
            return [Need(Origins(self.train, step=None))]
        return [Need(RandomSplits(self.train, self.repeats, self.stratify, self.grouped))]

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        _check_each_split(self, data, loss, "Lower train, or use a pooled KFold().")

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate.mean_of(fits[0].pooled(loss))


class Averaged(Estimator):
    """Pools the losses of each repeat over rows, or averages the folds' own values."""

    average: Average

    only_pools = True

    @property
    def averages_splits(self) -> bool:
        return self.average == "folds"

    def __post_init__(self) -> None:
        if self.average not in ("rows", "folds"):
            raise unknown("average", self.average, ("rows", "folds"))

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if self.average == "folds":
            _check_each_split(self, data, loss, "Use the pooled form, average='rows'.")

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        repeats = self.partitions(fits[0].plan)
        if self.average == "rows":
            return Estimate.mean_of(fits[0].pooled(loss, repeats))
        folds = fits[0].pooled(loss)
        return Estimate.mean_of(folds.reshape(len(folds), repeats, -1, folds.shape[2]).mean(2))


@dataclass(frozen=True)
class KFold(Averaged):
    """Split the units at random into k folds, and predict each fold from the others.

    Losses are pooled over rows; `average="folds"` takes the mean of the folds' values instead.
    Repeats are averaged. Groups stay whole unless `grouped=False`. Folds get equally many groups
    or, with `balance=True`, nearly equally many rows.
    """

    k: int
    repeats: int = 1
    stratify: bool = False
    grouped: bool = True
    average: Average = "rows"
    balance: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_fields(
            k=whole("KFold's k", self.k, 2), repeats=whole("KFold's repeats", self.repeats)
        )

    @property
    def folds(self) -> float:
        return self.k

    def needs(self) -> Sequence[Need]:
        scheme = BalancedFolds if self.balance else Folds
        return [Need(scheme(self.k, self.repeats, self.stratify, self.grouped))]


class RowByRow(Estimator):
    """Pools the losses of splits that each hold out one unit."""

    only_pools = True

    @property
    def folds(self) -> float:
        return math.inf

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate(fits[0].pooled(loss, 1)[:, 0])


@dataclass(frozen=True)
class LeaveOneOut(RowByRow):
    """Leave out each unit in turn, predict it from all the others, and pool the losses.

    A unit is a row, or a whole group if the data have groups and `grouped` is left on.
    """

    grouped: bool = True

    def needs(self) -> Sequence[Need]:
        return [Need(EachRow(self.grouped))]


@dataclass(frozen=True, eq=False)
class CrossValidation(Averaged):
    """Cross-validation on the splits of a scikit-learn splitter, or on (train, test) index pairs.

    `cv` may also be a function of n that returns either. Losses are pooled over the test rows, as
    in `KFold`; `average="folds"` takes the mean of the splits' values, as
    `cross_val_score(...).mean()` does. A `random_state` of None is set from the study's seed. A
    split that puts a group on both sides is refused, unless `grouped=False`.
    """

    cv: Any
    average: Average = "rows"
    grouped: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        is_splitter = hasattr(self.cv, "split") and not isinstance(self.cv, str)
        if (is_splitter or callable(self.cv)) and not isinstance(self.cv, type):
            return
        pairs: list[Any] = list(self.cv) if isinstance(self.cv, Iterable) else [None]
        if any(not isinstance(each, tuple | list | np.ndarray) or len(each) != 2 for each in pairs):
            raise InputError(
                f"CrossValidation needs a scikit-learn splitter or (train, test) pairs, but cv is "
                f"{self.cv!r:.80}. For K random folds use KFold(k)."
            )
        self.set_fields(cv=tuple((np.asarray(train), np.asarray(test)) for train, test in pairs))

    def text(self, path: bool = True) -> str:
        if not isinstance(self.cv, tuple):
            return super().text(path)
        average = ", average='folds'" if self.average == "folds" else ""
        grouped = "" if self.grouped else ", grouped=False"
        return f"CrossValidation(<{len(self.cv)} splits>{average}{grouped})"

    def partitions(self, plan: Plan) -> int:
        return plan.partitions()

    def needs(self) -> Sequence[Need]:
        return [Need(Given(self.cv, self.grouped))]


def _check_each_split(estimator: Estimator, data: Data, loss: Loss, remedy: str) -> None:
    """Refuse a whole-set loss on test sets that are too small to have one."""
    if loss.pointwise:
        return
    scheme = estimator.own_scheme
    test = scheme.example(data).test
    assert test is not None
    if (size := (test[0] >= 0).sum(1).min()) < 2:
        raise InputError(f"{estimator} takes {loss.name} on a test set of {size} row. {remedy}")
    if needed := list(loss.needed_classes(data.classes)):
        share = np.bincount(data.y[0], minlength=data.classes)[needed].min() / data.n
        # Random splits must hardly ever lose a class; others are judged by this dataset.
        random = scheme.exchangeable and scheme.uniforms(data.n) and not scheme.stratify
        may_lack = random and len(test[0]) * (1 - share) ** size > 0.01
        if may_lack or not loss.can_score(data.y[0][test[0]], test[0] >= 0, data.classes).all():
            raise InputError(
                f"{estimator} takes {loss.name} on test sets of {size} rows, which may hold one "
                f"class only. {remedy} With enough rows of each class, stratify=True also works."
            )
