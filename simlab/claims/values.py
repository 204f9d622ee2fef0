"""What an expression evaluates to in one scenario, and arithmetic on it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from simlab.claims.arms import arms
from simlab.losses.tails import BOUNDED
from simlab.summary.statistic import Flags, Floats, Statistic

ROUNDING = 1e-10
#: The least and the most that a measure can be.
Limits = tuple[float, float]
ANY: Limits = (-math.inf, math.inf)
NOT_NEGATIVE: Limits = (0.0, math.inf)
SHARE: Limits = (0.0, 1.0)
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


@dataclass(frozen=True)
class Inference:
    """How a claim reads the replicates; `alpha` is the chance that one interval may miss."""

    alpha: float
    drop_failures: bool

    @cached_property
    def critical(self) -> float:
        """The interval's half-width in standard errors, for many replicates."""
        return -float(ndtri(self.alpha / 2))


@dataclass(frozen=True)
class Values:
    """A per-replicate quantity: its values, which replicates ran, and what `Replicates` is told."""

    values: Floats
    run: Flags
    known: float = 0.0
    fewest: float = 0.0
    absent: str = ""  # why the scenario has no such quantity, if it has none


@dataclass(frozen=True)
class Obstacle:
    """Why no verdict is possible, and how many replicates would remove that, if any would."""

    reason: str
    replicates: int | None = None


@dataclass(frozen=True)
class Measured:
    """A measure from `count` replicates, or an exact number if that is 0.

    `slack` is the error that the delta method would miss, and `rounding` that of the arithmetic.
    """

    statistic: Statistic
    count: int = 0
    slack: float = 0.0
    obstacle: Obstacle | None = None
    rounding: float = 0.0
    limits: Limits = ANY

    @classmethod
    def exact(cls, value: float) -> "Measured":
        statistic = Statistic(np.array([float(value)]), np.zeros(1), np.array([True]))
        return cls(statistic, limits=ANY if math.isnan(value) else (float(value), float(value)))

    @property
    def value(self) -> float:
        return float(self.statistic.value[0])

    @property
    def mcse(self) -> float:
        return float(self.statistic.mcse[0])

    def radius(self, inference: Inference) -> float:
        return inference.critical * self.mcse + self.slack

    def arms(self, inference: Inference) -> tuple[float, float]:
        """How far its interval reaches below it, and above."""
        below, above = arms(self.statistic, self.count, inference.alpha, inference.critical)
        return below + self.slack, above + self.slack

    def unpaired(self, radius: float) -> "Measured":
        """The same, with an error of this size that cannot cancel another measure's."""
        statistic = replace(self.statistic, influence=np.zeros(1))
        return replace(self, statistic=statistic, slack=radius)


Value = Values | Measured


def arithmetic(symbol: str, left: Value, right: Value, inference: Inference) -> Value:
    """`left symbol right`, replicate by replicate, so that the two sides stay paired."""
    if isinstance(left, Measured) and isinstance(right, Measured):
        obstacles = [side.obstacle for side in (left, right) if side.obstacle]
        statistic = OPERATORS[symbol](left.statistic, right.statistic)
        count = min((side.count for side in (left, right) if side.count), default=0)
        obstacle = max(obstacles, key=lambda each: each.replicates or math.inf, default=None)
        carried = left.rounding + right.rounding if symbol in "+-" else 0
        rounding = max(carried, ROUNDING * abs(float(statistic.value[0])))
        result = Measured(statistic, count, 0.0, obstacle, rounding, _limits(symbol, left, right))
        return replace(result, slack=_slack(symbol, left, right, result, inference))
    a, b = _per_replicate(left), _per_replicate(right)
    with np.errstate(all="ignore"):
        values = OPERATORS[symbol](a.values, b.values)
    divides_by_data = symbol == "/" and isinstance(right, Values)
    known = max(a.known, b.known, 0 if divides_by_data else BOUNDED)
    return Values(values, a.run & b.run, known, max(a.fewest, b.fewest), a.absent or b.absent)


def absolute(value: Value, inference: Inference) -> Value:
    """|value|. While a measure's sign is in doubt, its error is not allowed to cancel another's."""
    if isinstance(value, Values):
        return replace(value, values=np.abs(value.values))
    statistic = value.statistic.scaled(math.copysign(1, value.value))
    low, high = value.limits
    result = replace(value, statistic=statistic, limits=(max(low, -high, 0), max(-low, high)))
    if abs(value.value) >= value.radius(inference):
        return result
    return result.unpaired(max(value.arms(inference)))


def _limits(symbol: str, left: Measured, right: Measured) -> Limits:
    """Interval arithmetic, in which zero times anything is zero."""
    (a, b), (c, d) = left.limits, right.limits
    if symbol in "+-":
        return (a + c, b + d) if symbol == "+" else (a - d, b - c)
    if symbol == "/":
        if c < 0 < d:
            return ANY
        c, d = 1 / d if d else -math.inf, 1 / c if c else math.inf
    products = [x * y if x and y else 0.0 for x in (a, b) for y in (c, d)]
    return min(products), max(products)


def _per_replicate(value: Value) -> Values:
    if isinstance(value, Values):
        return value
    return Values(value.statistic.value, np.array([True]), known=BOUNDED)


def _slack(symbol: str, a: Measured, b: Measured, result: Measured, inference: Inference) -> float:
    if symbol in "+-":
        return a.slack + b.slack
    if symbol == "*":
        second_order = a.radius(inference) * b.radius(inference)
        return abs(b.value) * a.slack + abs(a.value) * b.slack + second_order
    if not b.radius(inference) < abs(b.value):
        return math.inf
    # This widening makes the interval contain Fieller's.
    doubt = b.radius(inference) / abs(b.value)
    carried = (a.slack + abs(result.value) * b.slack) / abs(b.value)
    return (carried + doubt * result.radius(inference)) / (1 - doubt)
