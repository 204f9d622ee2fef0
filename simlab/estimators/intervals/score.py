"""A score interval, like Wilson's, for an estimate whose variance changes with its true value."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.estimators.intervals.base import two_sided


class Side(NamedTuple):
    """The terms of the variance that differ between truths below and above the estimate."""

    variance: Array
    slope: Array

    def plus(self, variance: Array | float = 0, slope: Array | float = 0) -> "Side":
        return Side(self.variance + variance, self.slope + slope)


@dataclass(frozen=True)
class VarianceFunction:
    """The estimate's variance if the truth lies d from it: variance + slope d - curvature d^2.

    For a share p of n rows, Wilson's interval has the variance p (1 - p) / n, the slopes
    +-(1 - 2 p) / n and the curvature 1 / n. All arrays broadcast to (R, L).
    """

    below: Side
    above: Side
    curvature: Array
    dof: Array

    def plus(self, variance: Array) -> Self:
        """With an independent error of this variance."""
        return replace(self, below=self.below.plus(variance), above=self.above.plus(variance))

    def arms(self, level: float) -> tuple[Array, Array]:
        """How far below, and above, the estimate lie the true values that a t test just accepts."""
        critical = special.stdtrit(self.dof, (1 + level) / 2)
        return self._distance(self.below, critical), self._distance(self.above, critical)

    def p_value(self, value: Array) -> Array:
        """Against a true value of zero."""
        distance = np.abs(value)
        below, above = (side.variance + side.slope * distance for side in (self.below, self.above))
        variance = np.where(value > 0, below, above) - self.curvature * np.square(value)
        return two_sided(value, np.sqrt(variance.clip(0)), self.dof)

    def _distance(self, side: Side, critical: Array) -> Array:
        leading = 1 / np.square(critical) + self.curvature
        root = np.sqrt(np.square(side.slope) + 4 * leading * side.variance)
        return (side.slope + root) / (2 * leading)
