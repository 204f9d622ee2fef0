"""Intervals from the spread of the splits' own estimates. They suit whole-set losses too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown, whole
from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.estimators.intervals.base import Interval
from simlab.estimators.splitting import HoldOut
from simlab.learners.base import Learner
from simlab.losses import Loss
from simlab.losses.explained import R2
from simlab.schemes import Halves, RandomSplits

_FEWEST_FOR_R2 = 30  # on m test rows, 1 - R^2 is about m / (m - 3) times too large


def _subsampling() -> Estimator:
    return HoldOut(0.9, repeats=15)


def require_split_values(name: str, estimator: Estimator, data: Data, loss: Loss) -> None:
    """Refuse an estimate that is not a mean over two or more splits' own values."""
    if estimator.own_scheme.example(data).shape[1] < 2:
        raise InputError(
            f"{name} needs the spread of several splits, but {estimator} makes one. "
            "Give it repeats, or use KFold(k)."
        )
    if not (loss.pointwise or estimator.averages_splits):
        raise InputError(
            f"{name} needs each split's own {loss.name}, but {estimator} pools the splits. "
            "Use KFold(k, stratify=True, average='folds'), or a repeated HoldOut."
        )


def split_spread(estimator: Estimator, fits: Fits, loss: Loss) -> tuple[Array, Array, Array]:
    """The mean (R, L) of the splits' values, their variance (R, L) and their number (R, 1).

    A repeated K-fold gives the average of its repeats' own. A split that tests nothing is skipped.
    """
    repeats = estimator.partitions(fits.plan)
    shape = (len(fits.status), repeats, -1)
    used = fits.tested.any(3).reshape(*shape, 1)
    values = np.where(used, fits.pooled(loss).reshape(*shape, fits.status.shape[2]), 0)
    count = used.sum(2)
    mean = values.sum(2) / count
    variance = np.square((values - mean[:, :, None]) * used).sum(2) / (count - 1)
    return mean.mean(1), variance.mean(1), count[:, 0]


class _OverSplits(Interval):
    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        require_split_values(str(self), self.estimator, data, loss)
        super().check(data, learner, loss)


@dataclass(frozen=True)
class FoldInterval(_OverSplits):
    """The estimate plus or minus t SD(the J splits' estimates) / sqrt(J), as if independent.

    This is the usual error bar, and it is too narrow: badly so for a repeated `HoldOut`, where it
    shrinks to nothing as J grows. Repeated K folds have J = k and its repeats' mean variance.
    t has J - 1 degrees of freedom; `quantile="z"` takes the normal's instead.

    As a test it is the resampled or the K-fold paired t, of the null that two algorithms have the
    same expected error.
    """

    quantile: Literal["t", "z"] = "t"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.quantile not in ("t", "z"):
            raise unknown("quantile", self.quantile, ("t", "z"))

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        _, variance, count = split_spread(self.estimator, fits[0], loss)
        dof = count - 1 if self.quantile == "t" else math.inf
        estimate = self.estimator.estimate(fits, loss)
        return self.symmetric(estimate, np.sqrt(variance / count), fits[0], loss, dof)


@dataclass(frozen=True)
class _NadeauBengio(Interval):
    estimator: Estimator = field(default_factory=_subsampling)

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        """Refuse R^2 on the default splits if they are too small. Others are the user's choice."""
        super().check(data, learner, loss)
        if not isinstance(loss, R2) or self.estimator != _subsampling():
            return
        test = self.own_scheme.example(data).test
        assert test is not None
        if (size := (test >= 0).sum(2).min()) < _FEWEST_FOR_R2:
            raise InputError(
                f"{self} would take r2 on test sets of {size} rows, but on fewer than "
                f"{_FEWEST_FOR_R2} it comes out far too low. Use AutoInterval, or loss='squared'."
            )


@dataclass(frozen=True)
class CorrectedT(_NadeauBengio, _OverSplits):
    """Nadeau and Bengio's corrected resampled t interval, which allows for overlapping splits.

    The variance is (1/J + n_test/n_train) times that of the J splits' estimates, and t has J - 1
    degrees of freedom. For a `KFold`, J is k times the repeats. As a test, its null is that two
    algorithms have the same expected error at the size of the training sets.
    """

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        (held,) = fits
        splits = held.plan.shape[1]
        trained = held.plan.sizes().sum(1)
        ratio = held.tested.sum((1, 3)) / trained
        variance = (1 / splits + ratio) * held.pooled(loss).var(1, ddof=1)
        estimate = self.estimator.estimate(fits, loss)
        return self.symmetric(estimate, np.sqrt(variance), held, loss, splits - 1)


@dataclass(frozen=True)
class ConservativeZ(_NadeauBengio):
    """Nadeau and Bengio's conservative z interval, from estimates on disjoint halves of the data.

    The data are halved M = `halvings` times, and the hold-out is run in each half with its test
    size unchanged. The variance is the sum of squared differences between halves, over 2 M.
    As a test, its null is that two algorithms have the same expected error at the size of the
    training sets.
    """

    halvings: int = 10

    def objection(self) -> str | None:
        if (objection := super().objection()) or isinstance(
            self.estimator.own_scheme, RandomSplits
        ):
            return objection
        return (
            "it repeats random splits in each half of the data. Give it HoldOut(0.9, repeats=15)."
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_fields(halvings=whole("ConservativeZ's halvings", self.halvings))

    def needs(self) -> Sequence[Need]:
        splits = self.estimator.own_scheme
        assert isinstance(splits, RandomSplits)
        return [*super().needs(), Need(Halves(splits, self.halvings))]

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        values = fits[1].pooled(loss)
        halves = values.reshape(len(values), self.halvings, 2, self.own_scheme.repeats, -1).mean(3)
        variance = np.square(halves[:, :, 0] - halves[:, :, 1]).mean(1) / 2
        estimate = self.estimator.estimate(fits[:1], loss)
        return self.symmetric(estimate, np.sqrt(variance), fits[0], loss)
