"""A number computed from replicates, with each replicate's influence on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simlab.summary.tails import Tail

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_UNEXAMINED = Tail()


@dataclass(frozen=True)
class Statistic:
    """A value and its linearisation: value - limit is about the sum of the `influence` terms.

    `value` and `reliable` have shape (..., 1) and `influence` (..., replicates). Arithmetic
    applies the delta method replicate by replicate, so every difference or ratio is paired.
    """

    value: Floats
    influence: Floats
    reliable: Flags
    tail: Tail = _UNEXAMINED

    @classmethod
    def linearised(cls, value: Floats, function: Floats, reliable: Flags) -> "Statistic":
        """From a centred influence function, scaled so that a mean's MCSE is SD/sqrt(R)."""
        count = function.shape[-1]
        scale = (count * (count - 1.0)) ** -0.5 if count > 1 else np.nan
        return cls(value, function * scale, reliable)

    def given(self, tail: Tail) -> "Statistic":
        """This statistic, reliable only if the `tail` of its influence is shown to be light."""
        reliable = self.reliable & (tail.needed == 0)
        return Statistic(self.value, self.influence, reliable, self.tail | tail)

    def _joined(self, other: "Statistic", value: Floats, influence: Floats) -> "Statistic":
        return Statistic(value, influence, self.reliable & other.reliable, self.tail | other.tail)

    @cached_property
    def mcse(self) -> Floats:
        """The Monte Carlo standard error: the root of the summed squared influence."""
        total = np.einsum("...r,...r->...", self.influence, self.influence)[..., None]
        return np.where(np.isnan(self.value), np.nan, np.sqrt(total))

    def __add__(self, other: "Statistic") -> "Statistic":
        influence = self.influence + other.influence
        return self._joined(other, self.value + other.value, influence)

    def __sub__(self, other: "Statistic") -> "Statistic":
        influence = self.influence - other.influence
        return self._joined(other, self.value - other.value, influence)

    def __mul__(self, other: "Statistic") -> "Statistic":
        influence = self.influence * other.value + other.influence * self.value
        return self._joined(other, self.value * other.value, influence)

    def __truediv__(self, other: "Statistic") -> "Statistic":
        divisor = np.where(other.value == 0, np.nan, other.value)
        ratio = self.value / divisor
        influence = (self.influence - other.influence * ratio) / divisor
        return self._joined(other, ratio, influence)

    def scaled(self, factor: float | Floats) -> "Statistic":
        """This statistic times a constant."""
        return replace(self, value=self.value * factor, influence=self.influence * factor)

    def clipped(self, low: float, high: float = np.inf) -> "Statistic":
        """The value held to its possible range; the uncertainty stays."""
        return replace(self, value=np.clip(self.value, low, high))

    def sqrt(self) -> "Statistic":
        """The square root. At zero, where it has no slope, the MCSE is the root of the MCSE."""
        root = np.sqrt(self.value)
        divisor = 2 * root if root.all() else np.where(root == 0, np.sqrt(self.mcse), 2 * root)
        return replace(
            self, value=root, influence=self.influence / np.where(divisor == 0, 1, divisor)
        )
