"""Tests that are defined only for a `Difference`. Each gives the interval that inverts it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown
from simlab.estimators.base import Estimate, Estimator, Fits, PairedFits, pool
from simlab.estimators.intervals.base import Interval, around, two_sided
from simlab.estimators.intervals.splits import require_split_values
from simlab.estimators.splitting import HoldOut, KFold
from simlab.learners.base import Learner
from simlab.losses import Loss
from simlab.losses.ranks import ranking


class _PairedTest(Interval):
    def check_comparison(self, learner: Learner) -> None:
        if len(learner.sides) == 1:
            raise InputError(
                f"{self} compares two learners, but was given {learner}. Give it only learners "
                "such as Difference(a, b), or use an interval such as CorrectedT()."
            )

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        (paired,) = fits
        assert isinstance(paired, PairedFits)
        return self.test(paired, loss)

    @abstractmethod
    def test(self, fits: PairedFits, loss: Loss) -> Estimate: ...

    def require_rows_tested_once(self, data: Data) -> None:
        test = self.own_scheme.example(data).test
        assert test is not None
        if np.bincount(test[test >= 0]).max() > 1:
            raise InputError(
                f"{self} would count a row once for each split that tests it. Give it HoldOut() "
                "without repeats, or use CorrectedT on these splits."
            )


@dataclass(frozen=True)
class FiveByTwo(_PairedTest):
    """The 5x2 cross-validation test, of the null that two algorithms have the same expected error
    when trained on half of the rows.

    With d_ij the difference in fold j of repeat i, and s_i^2 = (d_i1 - d_i2)^2 / 2, Alpaydin's
    `statistic="F"` is mean(d_ij^2) / mean(s_i^2), on 10 and 5 degrees of freedom. Its estimate is
    the mean of the d_ij. Its interval holds the shifts of them that it would not reject, and
    shrinks to the estimate if there are none. Dietterich's `statistic="t"` is
    d_11 / sqrt(mean(s_i^2)), on 5 degrees of freedom, so its estimate is d_11 alone.
    """

    estimator: Estimator = field(default_factory=lambda: KFold(2, repeats=5, average="folds"))
    statistic: Literal["F", "t"] = field(default="F", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.statistic not in ("F", "t"):
            raise unknown("statistic", self.statistic, ("F", "t"))

    def objection(self) -> str | None:
        if super().objection():
            return "its first argument is KFold(2, repeats=5). Name the test as in statistic='t'."
        return None

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        plan = self.own_scheme.example(data)
        repeats = self.estimator.partitions(plan)
        if repeats < 2 or plan.shape[1] != 2 * repeats:
            raise InputError(f"{self} needs two folds, repeated. Give it KFold(2, repeats=5).")
        require_split_values(str(self), self.estimator, data, loss)
        super().check(data, learner, loss)

    def test(self, fits: PairedFits, loss: Loss) -> Estimate:
        d = fits.pooled(loss)
        splits = d.shape[1]
        repeats = splits // 2
        variance = np.square(d[:, ::2] - d[:, 1::2]).mean(1) / 2
        if self.statistic == "t":
            return self.symmetric(Estimate(d[:, 0]), np.sqrt(variance), fits, loss, repeats)
        squares = np.square(d).mean(1)
        f = np.where(squares == 0, 0, squares / variance)
        critical = special.fdtri(splits, repeats, self.level)
        half_width = np.sqrt(np.maximum(critical * variance - d.var(1), 0))
        estimate = Estimate(d.mean(1), p_value=special.fdtrc(splits, repeats, f))
        return around(estimate, half_width, fits, loss)


@dataclass(frozen=True)
class McNemar(_PairedTest):
    """McNemar's test, of the null that the two fitted models have the same true error rate.

    That is the `trained` target, and no statement about the algorithms. Of m test rows, let n01
    be those that only the first model gets wrong, and n10 those that only the second does. The
    statistic is max(|n01 - n10| - 1, 0)^2 / (n01 + n10), against chi-squared with one degree of
    freedom. The interval is (n01 - n10) / m plus or minus (z sqrt(n01 + n10) + 1) / m.
    """

    estimator: Estimator = field(default_factory=HoldOut)

    assumes_independent_rows = True

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if not loss.traits.error_rate:
            raise InputError(
                f"{self} counts wrong classes, but the loss is {loss.name}. Use loss='zero_one', "
                "or NaiveInterval(HoldOut()), which tests any loss of a row."
            )
        if self.estimator.weights_rows:
            raise InputError(f"{self} counts rows, so it cannot weight them. Use NaiveInterval.")
        self.require_rows_tested_once(data)
        super().check(data, learner, loss)

    def test(self, fits: PairedFits, loss: Loss) -> Estimate:
        rows = fits.tested.sum((1, 3))
        excess = fits.losses(loss).sum((1, 3))
        spread = np.sqrt(np.abs(fits.losses(loss)).sum((1, 3)))
        p_value = two_sided(np.maximum(np.abs(excess) - 1, 0), spread)
        half_width = (self.critical() * spread + 1) / rows
        return around(Estimate(excess / rows, p_value=p_value), half_width, fits, loss)


@dataclass(frozen=True)
class DeLong(_PairedTest):
    """DeLong's test, of the null that the two fitted models have the same true AUC.

    That is the `trained` target, and no statement about the algorithms. A test row's placement is
    the share of the other class's rows that it is rightly ordered with. The variance is the sum,
    over both classes, of the variance of the two models' difference in placement over the size of
    the class. Folds whose AUCs are averaged are taken as independent.
    """

    estimator: Estimator = field(default_factory=lambda: HoldOut(stratify=True))

    assumes_independent_rows = True

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if not loss.traits.pairwise:
            raise InputError(
                f"{self} compares two AUCs, but the loss is {loss.name}. Use loss='auc', or "
                "CorrectedT()."
            )
        self.require_rows_tested_once(data)
        super().check(data, learner, loss)
        plan = self.own_scheme.example(data)
        assert plan.test is not None
        for rows in plan.test.reshape(self._parts(plan.shape[1]), -1):
            if (fewest := np.bincount(data.y[0, rows[rows >= 0]], minlength=2).min()) < 2:
                raise InputError(
                    f"{self} has a test set with {fewest} of one class, but a variance needs 2 "
                    "rows. Hold out more, with stratify=True."
                )

    def test(self, fits: PairedFits, loss: Loss) -> Estimate:
        parts = self._parts(fits.plan.shape[1])
        a, b = (pool(ranking(side.predictions[..., 1:]), parts) for side in (fits.a, fits.b))
        classes = [pool(fits.tested & (fits.y == code), parts) for code in (0, 1)]
        variance = np.zeros(())
        for own, other in (classes, classes[::-1]):
            gaps = placements(a, own, other) - placements(b, own, other)
            variance = variance + _variance_of_mean(gaps, own)
        se = np.sqrt(variance.sum(1)) / parts
        return self.symmetric(Estimate(fits.pooled(loss, parts).mean(1)), se, fits, loss)

    def _parts(self, splits: int) -> int:
        return splits if self.estimator.averages_splits else 1


def placements(scores: Array, own: Array, other: Array) -> Array:
    """For each `own` row, the share of the `other` rows that score lower. A tie counts half."""
    from scipy.stats import rankdata

    overall, within = (
        rankdata(np.where(rows, scores, np.inf), axis=-1) for rows in (own | other, own)
    )
    return (overall - within) / other.sum(-1, keepdims=True)


def _variance_of_mean(values: Array, rows: Array) -> Array:
    count = rows.sum(-1)
    values = np.ascontiguousarray(np.where(rows, values, 0))
    deviations = np.where(rows, values - (values.sum(-1) / count)[..., None], 0)
    return np.ascontiguousarray(np.square(deviations)).sum(-1) / (count - 1) / count
