"""Standardising the features before a learner sees them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.status import REFIT, Status
from simlab.kernels.basis import EPS
from simlab.kernels.moments import moments
from simlab.kernels.thresholds import FEW_DELETED, LONGEST_GRAM, WIDEST
from simlab.learners.base import Models, Prepared, Traits
from simlab.learners.linear.attempt import Attempt, Penalised
from simlab.learners.linear.least_squares import LeastSquares, Ridge
from simlab.learners.linear.models import LinearModels
from simlab.learners.linear.polynomial import Polynomial
from simlab.learners.linear.regressor import Regressor, by_indicators
from simlab.learners.wrappers.base import Transform, Transformed, TransformedOnce
from simlab.schemes import Plan

_SHRUNK = 1e-3  # a split that leaves a column less than this share of its variance is fitted alone
_SYSTEMS = 2**20  # floats of one dataset's equations and held-out rows in hand at once


@dataclass(frozen=True)
class Scaled(Transformed):
    """A learner fitted to features standardised to mean zero and variance one.

    The mean and variance are those of each training set, as in a pipeline that starts with
    scikit-learn's `StandardScaler`; a constant column is only centred. With `leak=True` they are
    those of all n rows, the held-out ones included.
    """

    def transformer(self, data: Data) -> Callable[[Plan], Transform]:
        def learn(plan: Plan) -> Transform:
            found = moments(data.X, plan.counts())
            sd = np.sqrt(found.within[:, :, None] / found.sizes[..., None])
            constant = sd <= EPS * found.sizes[..., None] * np.abs(found.means)
            return _Standardise(found.means, np.where(constant, 1.0, sd))

        return learn

    @property
    def traits(self) -> Traits:
        return self.inner.traits if self._invariant else super().traits

    def footprint(self, data: Data, plan: Plan) -> int:
        if not self._rescales(data) or plan.is_full:
            return super().footprint(data, plan)
        shared = 4 * data.n * data.p // plan.shape[1]
        return self.inner.footprint(data, plan) + shared + 2 * data.n + 6 * data.p

    def prepare(self, data: Data) -> Prepared:
        if self._invariant:
            return _ScaleFree(data, super().prepare(data), self)
        inner = self.inner
        careful = super().prepare
        long = data.n > LONGEST_GRAM and data.p < WIDEST
        deletes = long and isinstance(inner, Ridge) and inner.intercept and not self.leak
        if not (deletes or self._rescales(data)):
            return careful(data)
        assert isinstance(inner, Penalised)

        def prepare(data: Data) -> Prepared:
            whole = self.transformer(data)(Plan.full(len(data), data.n))
            return _Repenalised(data, inner, whole, careful)

        return by_indicators(data, prepare) if isinstance(inner, Regressor) else prepare(data)

    @property
    def _invariant(self) -> bool:
        inner = self.inner
        affine = isinstance(inner, Polynomial) or (
            isinstance(inner, LeastSquares) and inner.intercept
        )
        return affine and not self.leak

    def _rescales(self, data: Data) -> bool:
        return isinstance(self.inner, Penalised) and not self.leak and self.inner.rescales(data)


class _ScaleFree(Prepared):
    """Scales do not change least squares, or a polynomial, in the span of the training rows.

    Held-out rows lie in it if deleting them loses no rank, which is when the shortcut is trusted.
    Wide data are the exception: their shortcut gives the slopes of least norm in the wrong scales.
    """

    def __init__(self, data: Data, inside: Prepared, wrapper: Scaled) -> None:
        super().__init__(data)
        self.inside = inside
        self.once = TransformedOnce(data, wrapper)
        self.path = len(wrapper.traits.path)

    def fit(self, plan: Plan) -> Models:
        return self.inside.fit(plan)

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        if self.data.p + 1 < self.data.n:
            return self.once.predict_deleted(rows)
        replicates, splits, m = rows.shape
        trusted = np.zeros((replicates, splits, self.path), bool)  # refitted a few at a time
        return np.zeros((*trusted.shape, m, self.data.width)), trusted


class _Repenalised(Attempt):
    """All splits share the columns standardised on all rows, and differ in their penalties.

    The intercept is free, so that is the same fit as on a split's own standardised columns.
    """

    def __init__(
        self, data: Data, inner: Penalised, whole: Transform, careful: Callable[[Data], Prepared]
    ) -> None:
        super().__init__(data, careful)
        self.whole = whole
        self.inner = inner
        self.X = whole.apply(data.X[:, None])[:, 0]
        self.squares = np.square(self.X)
        self.constant = ~self.X.any(1, keepdims=True)
        self.rescaled = inner.rescaled(data.changed(X=self.X))

    def fit(self, plan: Plan) -> Models:
        if plan.is_full or not self.inner.rescales(self.data):
            return self.careful(self.data).fit(plan)
        return super().fit(plan)

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        """For long data, by fits that read only the deleted rows.

        These need so little room that thousands share a pass over the data.
        """
        _, splits, m = rows.shape
        _, n, p = self.X.shape
        traits = self.inner.traits
        if not traits.deletes or n <= LONGEST_GRAM or m * FEW_DELETED > n:
            return None
        step = max(1, _SYSTEMS // (p * (p + m + 4 * len(traits.path))))
        predictions = []
        trusted = []
        for start in range(0, splits, step):
            plan = Plan(self.data.n, rows[:, start : start + step])
            with np.errstate(all="ignore"):  # what is not finite is not trusted
                models = self.attempt(plan)
                predictions.append(models.predict_rows(plan.test))
            trusted.append(models.status == Status.OK)
        return np.concatenate(predictions, axis=1), np.concatenate(trusted, axis=1)

    def attempt(self, plan: Plan) -> LinearModels:
        sizes = plan.sizes()
        variances = plan.sums(self.squares) / sizes - np.square(plan.sums(self.X) / sizes)
        varies = variances > _SHRUNK
        models = self.rescaled(plan, np.sqrt(np.where(varies, variances, 1)))
        models.status[~(varies | self.constant).all(2)] = REFIT
        rules = self.whole.pull_back(models.coef, models.intercept)
        assert rules is not None
        return LinearModels(self.data, models.status, *rules, models.logits)


@dataclass(frozen=True)
class _Standardise(Transform):
    centre: Array  # (R, S, 1, p)
    scale: Array

    smooth = True

    def apply(self, X: Array) -> Array:
        centred = X - self.centre
        return np.divide(centred, self.scale, out=centred)

    def pull_back(self, coef: Array, intercept: Array) -> tuple[Array, Array]:
        coef = coef / self.scale[:, :, None]
        return coef, intercept - (coef * self.centre[:, :, None]).sum(4)
