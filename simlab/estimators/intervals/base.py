"""What confidence intervals share: a level, a critical value and the range of the loss."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number, unknown
from simlab.estimators.base import Estimate, Estimator, Fits
from simlab.estimators.splitting import KFold
from simlab.estimators.wrapping import Wrapping
from simlab.learners.base import Learner
from simlab.losses import ZERO_ONE, Loss

Scale = Literal["loss", "arcsine"]


@dataclass(frozen=True)
class Interval(Wrapping):
    """Another estimator's estimate, with a two-sided interval of nominal coverage `level`.

    For a `Difference` it is also a test, of the null that the interval's target is zero.
    """

    estimator: Estimator = field(default_factory=lambda: KFold(10))
    level: float = 0.95

    def __post_init__(self) -> None:
        super().__post_init__()
        name = f"{type(self).__name__}'s level, such as 0.95,"
        self.set_fields(level=number(name, self.level, 0, 1))

    @property
    def coverage(self) -> float:
        return self.level

    def check_assumptions(self, data: Data) -> None:
        if self.assumes_independent_rows and self.own_scheme.groups(data) is not None:
            raise InputError(
                f"{self} treats rows as independent, but the data have groups. Use "
                "NaiveInterval on the scale of the loss, CorrectedT or ConservativeZ, which allow "
                "for them."
            )

    @property
    def assumes_independent_rows(self) -> bool:
        """Whether its formula counts rows as independent even where the splits keep groups."""
        return False

    def critical(self, dof: Array | float = math.inf) -> Array:
        """The quantile of Student's t, or of the normal, that gives this level."""
        return special.stdtrit(dof, (1 + self.level) / 2)

    def symmetric(
        self, estimate: Estimate, se: Array, fits: Fits, loss: Loss, dof: Array | float = math.inf
    ) -> Estimate:
        """The t interval with this standard error, and the test of zero that agrees with it."""
        tested = replace(estimate, p_value=two_sided(estimate.value, se, dof))
        return around(tested, self.critical(dof) * se, fits, loss)

    def require_variance_in_folds(self, data: Data, loss: Loss, remedy: str) -> None:
        """Refuse unless each fold has two or more losses."""
        self.require_pointwise(loss)
        test = self.own_scheme.example(data).test
        assert test is not None
        if (test >= 0).sum(2).min() < 2:
            raise InputError(
                f"{self} needs at least 2 rows in each fold, but n={data.n}. Lower k{remedy}."
            )


def around(estimate: Estimate, half_width: Array, fits: Fits, loss: Loss) -> Estimate:
    """The estimate plus and minus `half_width`, cut to the range of the loss or the difference."""
    lower, upper = (
        (estimate.value + side * half_width).clip(*fits.bounds(loss)) for side in (-1, 1)
    )
    return replace(estimate, lower=lower, upper=upper)


def two_sided(value: Array, se: Array, dof: Array | float = math.inf) -> Array:
    """The p-value of value / se under Student's t. It is 1 for a value of 0, whatever the se."""
    return 2 * special.stdtr(dof, -np.where(value == 0, 0, np.abs(value) / se))


def around_arcsine(estimate: Estimate, half_width: Array) -> Estimate:
    """The same on the scale arcsin(sqrt(rate)), where a rate of n rows has variance 1 / (4 n)."""
    angle = np.arcsin(np.sqrt(estimate.value))
    ends = ((angle + side * half_width).clip(0, np.pi / 2) for side in (-1, 1))
    lower, upper = (np.sin(end) ** 2 for end in ends)
    return replace(estimate, lower=lower, upper=upper)


def check_scale(interval: Interval, scale: Scale, loss: Loss = ZERO_ONE) -> None:
    if scale not in ("loss", "arcsine"):
        raise unknown("scale", scale, ("loss", "arcsine"))
    if scale == "arcsine" and interval.weights_rows:
        raise InputError(
            f"{interval} uses the arcsine scale, which is for a count of errors, but it weights "
            "the rows. Drop scale='arcsine'."
        )
    if scale == "arcsine" and not loss.traits.error_rate:
        raise InputError(
            f"{interval} uses the arcsine scale, which is for an error rate, but the loss is "
            f"{loss.name}. Use loss='zero_one', or drop scale='arcsine'."
        )


def check_scale_for(interval: Interval, scale: Scale, learner: Learner) -> None:
    if scale == "arcsine" and len(learner.sides) > 1:
        raise InputError(
            f"{interval} uses the arcsine scale, which is for an error rate, but {learner} may be "
            "negative. Drop scale='arcsine'."
        )
