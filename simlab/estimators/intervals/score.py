"""A score interval, like Wilson's, for an estimate whose variance changes with its true value."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.estimators.intervals.base import two_sided


@dataclass(frozen=True)
class VarianceFunction:
    """The estimate's variance if the truth lies d from it: variance + slope d - curvature d^2.

    For a share p of n rows, Wilson's interval has the variance p (1 - p) / n, the slopes
    +-(1 - 2 p) / n and the curvature 1 / n. All arrays broadcast to (R, L).
    """

    variance: Array
    slope_below: Array
    slope_above: Array
    curvature: Array
    dof: Array

    def plus(self, variance: Array) -> Self:
        """With an independent error of this variance."""
        return replace(self, variance=self.variance + variance)

    def arms(self, level: float) -> tuple[Array, Array]:
        """How far below, and above, the estimate lie the true values that a t test just accepts."""
        critical = special.stdtrit(self.dof, (1 + level) / 2)
        below = self._distance(self.slope_below, critical)
        above = self._distance(self.slope_above, critical)
        return below, above

    def p_value(self, value: Array) -> Array:
        """Against a true value of zero."""
        slope = np.where(value > 0, self.slope_below, self.slope_above)
        variance = self.variance + slope * np.abs(value) - self.curvature * np.square(value)
        return two_sided(value, np.sqrt(variance.clip(0)), self.dof)

    def _distance(self, slope: Array, critical: Array) -> Array:
        leading = 1 / np.square(critical) + self.curvature
        root = np.sqrt(np.square(slope) + 4 * leading * self.variance)
        return (slope + root) / (2 * leading)
