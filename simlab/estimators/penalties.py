"""Estimators that add a penalty for degrees of freedom to the training error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number
from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.learners.base import Learner
from simlab.learners.linear.least_squares import LeastSquares
from simlab.losses import SQUARED, Loss
from simlab.schemes import AllRows, Plan

_INTERPOLATES = 1e-9  # with a smaller 1 - d/n, the residuals are mostly rounding error


class _PenaltyForDof(Estimator):
    def needs(self) -> Sequence[Need]:
        return [Need(AllRows())]

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if loss.residual_power != 2:
            raise InputError(
                f"{self} is derived for squared error, but the loss is {loss.name}. "
                "Use loss='squared', or an estimator that resamples, such as KFold(10)."
            )
        if not learner.traits.dof:
            raise InputError(
                f"{self} needs degrees of freedom, but {learner} is not a linear smoother with a "
                "known trace. Use LeastSquares, Ridge or Polynomial, or KFold(10) instead."
            )


@dataclass(frozen=True)
class GCV(_PenaltyForDof):
    """Generalized cross-validation: the training error over (1 - d/n)^2, d the smoother's trace.

    It is undefined, and counted as a failure, for a fit that interpolates.
    """

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        error, dof = _error_and_dof(fits[0])
        return Estimate(error / _free_share(dof, fits[0].data.n) ** 2)


@dataclass(frozen=True)
class Cp(_PenaltyForDof):
    """Mallows's Cp: the training error plus 2 d s2 / n, d the smoother's trace and s2 the noise.

    `variance` is s2, or a learner whose RSS / (n - d) estimates it. By default that comes from the
    model itself or from least squares on all the columns, whichever has more degrees of freedom.
    So a model's estimate never depends on which others share its path.
    """

    variance: float | Learner | None = None

    def __post_init__(self) -> None:
        if isinstance(self.variance, Learner):
            if not self.variance.traits.dof or len(self.variance.traits.path) > 1:
                raise InputError(
                    f"Cp takes its variance from one linear smoother, but it was given "
                    f"{self.variance}. Give one such as LeastSquares() or Polynomial(8)."
                )
        elif self.variance is not None:
            self.set_fields(variance=number("Cp's variance", self.variance, 0, ends="[)"))

    @property
    def reference(self) -> Learner:
        return self.variance if isinstance(self.variance, Learner) else LeastSquares()

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        super().check(data, learner, loss)
        if isinstance(self.variance, float):
            return
        self.reference.check(data, data.n)
        if np.isnan(_free_share(self._fit_reference(data)[1], data.n)).any():
            raise InputError(
                f"{self} estimates the noise from the residuals of {self.reference}, which fits "
                f"these {data.n} rows exactly. Give it as Cp(variance=...), or use GCV()."
            )

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        data = fits[0].data
        error, dof = _error_and_dof(fits[0])
        if isinstance(self.variance, float):
            return Estimate(error + 2 * dof * self.variance / data.n)
        reference_error, reference_dof = self._fit_reference(data)
        if self.variance is None:
            reference_error = np.where(dof > reference_dof, error, reference_error)
            reference_dof = np.maximum(dof, reference_dof)
        variance = reference_error / _free_share(reference_dof, data.n)
        return Estimate(error + 2 * dof * variance / data.n)

    def _fit_reference(self, data: Data) -> tuple[Array, Array]:
        plan = Plan.full(len(data), data.n)
        models = self.reference.prepare(data).fit(plan)
        predictions = models.predict_rows(None)
        return _error_and_dof(Fits(data, plan, None, predictions, models.status, models.dof))


def _error_and_dof(whole: Fits) -> tuple[Array, Array]:
    """Both (R, L). A fit that failed has no degrees of freedom."""
    error = whole.pooled(SQUARED)[:, 0]
    return error, np.full_like(error, np.nan) if whole.dof is None else whole.dof[:, 0]


def _free_share(dof: Array, n: int) -> Array:
    share = 1 - dof / n
    return np.where(share > _INTERPOLATES, share, np.nan)
