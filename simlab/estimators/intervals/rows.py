"""Intervals from the spread of the rows' held-out losses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.estimators.base import Estimate, Fits
from simlab.estimators.intervals.base import (
    Interval,
    Scale,
    around_arcsine,
    check_scale,
    check_scale_for,
)
from simlab.learners.base import Learner
from simlab.losses import Loss


@dataclass(frozen=True)
class NaiveInterval(Interval):
    """The estimate plus or minus z SD(held-out losses) / sqrt(rows tested), as if independent.

    Repeats test the same rows again, so they do not narrow it: the squared standard error is the
    mean of each repeat's own. With G groups tested it is the cluster-robust standard error, with
    t on G - 1 degrees of freedom. `scale="arcsine"`, for 0-1 loss, takes z / (2 sqrt(rows tested))
    either side of arcsin(sqrt(estimate)), and so keeps a width when there are no errors.

    As a test, its null is that the fitted models do not differ: the `trained` target is zero.
    """

    scale: Scale = "loss"

    @property
    def assumes_independent_rows(self) -> bool:
        return self.scale == "arcsine"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_scale(self, self.scale)

    def check_comparison(self, learner: Learner) -> None:
        check_scale_for(self, self.scale, learner)

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        self.require_pointwise(loss)
        check_scale(self, self.scale, loss)
        super().check(data, learner, loss)
        test = self.own_scheme.example(data).test
        groups = self.own_scheme.groups(data)
        assert test is not None
        rows = test.reshape(self.own_scheme.repeats, -1)[0]
        rows = rows[rows >= 0]
        if len(np.unique(rows)) < len(rows):
            raise InputError(
                f"{self} would count a row once for each split that tests it. Use "
                "KFold(k, repeats) or HoldOut(train, repeats), or CorrectedT on these splits."
            )
        if len(np.unique(rows if groups is None else groups[0, rows])) < 2:
            unit = "row" if groups is None else "group"
            raise InputError(f"{self} tests on 1 {unit}, but a spread needs 2. Hold out more.")

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        (held,) = fits
        estimate = self.estimator.estimate(fits, loss)
        rows = self._by_run(held.tested.sum(3)).sum(2)
        if self.scale == "arcsine":
            return around_arcsine(estimate, self.critical() / np.sqrt(4 * rows[:, 0]))
        means = held.pooled(loss, self.own_scheme.repeats)[:, :, None, :, None]
        deviations = (self._by_run(held.losses(loss)) - means) * self._by_run(held.tested)
        if (groups := self.own_scheme.groups(held.data)) is None:
            squares = np.square(deviations).sum(4).sum(2)
            units = rows
            dof: Array | float = math.inf
        else:
            assert held.rows is not None
            squares, units = _by_group(deviations, self._by_run(held.rows), groups)
            dof = units[:, 0] - 1
        variance = (squares * units / (units - 1) / rows**2).mean(1)
        return self.symmetric(estimate, np.sqrt(variance), held, loss, dof)

    def _by_run(self, values: Array) -> Array:
        return values.reshape(len(values), self.own_scheme.repeats, -1, *values.shape[2:])


def _by_group(deviations: Array, rows: Array, groups: Array) -> tuple[Array, Array]:
    """The sum of squared group totals (R, runs, L), and how many groups there are (R, runs, 1)."""
    replicates, runs, _, path, _ = deviations.shape
    squares = np.empty((replicates, runs, path))
    units = np.empty((replicates, runs, 1))
    for r, run in np.ndindex(replicates, runs):
        tested = rows[r, run] >= 0
        labels, member = np.unique(groups[r, rows[r, run][tested]], return_inverse=True)
        totals = np.zeros((len(labels), path))
        np.add.at(totals, member, deviations[r, run].mT[tested])
        squares[r, run] = np.square(totals).sum(0)
        units[r, run] = len(labels)
    return squares, units


@dataclass(frozen=True)
class BayleInterval(Interval):
    """The K-fold estimate plus or minus z sqrt(v / n), v the mean variance of losses within a fold.

    Bayle, Bayle, Janson and Mackey's interval is for the `trained` target: the mean error of the
    K fold models. With repeats v is the mean over all their folds. As a test, its null is that
    the two learners' fold models have the same mean error.
    """

    assumes_independent_rows = True

    def objection(self) -> str | None:
        if objection := super().objection() or self.partition_objection():
            return objection
        if math.isinf(self.folds):
            return "it needs the variance within each fold. Give it KFold(k), or use NaiveInterval."
        return None

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        self.require_variance_in_folds(data, loss, ", or use NaiveInterval")
        super().check(data, learner, loss)

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        (held,) = fits
        se = np.sqrt(split_variances(held, loss).mean(1) / held.data.n)
        return self.symmetric(self.estimator.estimate(fits, loss), se, held, loss)


def split_variances(fits: Fits, loss: Loss) -> Array:
    """(R, S, L): the sample variance of each split's test losses."""
    deviations = (fits.losses(loss) - fits.pooled(loss)[..., None]) * fits.tested
    return np.square(deviations).sum(3) / (fits.tested.sum(3) - 1)
