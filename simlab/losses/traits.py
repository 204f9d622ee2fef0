"""What a loss declares about itself, so that nothing need ask which loss it is."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import Method, Risk

Rows = Callable[[int, Array], Array]  # the loss of scores, if the class is the given one


@dataclass(frozen=True)
class LossTraits:
    """The defaults claim nothing."""

    title: str = ""  # in figures
    bounds: tuple[float, float] = (-math.inf, math.inf)
    multiclass_bounds: tuple[float, float] | None = None  # if they differ beyond two classes
    chance: float | None = None  # its value whenever predictions are independent of y
    ideal: float | None = None  # if the best value is neither the least nor the greatest
    two_classes: bool = False  # it is defined for no other number
    power: int = 0  # it grows as this power of the residual; a pointwise loss is that power
    elicits: Literal["mean", "median"] | None = None  # the best prediction; of classes, their law
    error_rate: bool = False  # it is the share of wrong classes
    pairwise: bool = False  # it is a mean over pairs of rows, one from each class
    hit: float = 1.0  # what one more hit adds to it, over what it adds to a share


def badness(values: Array, greater_is_better: Array | bool, ideal: Array | float | None) -> Array:
    """Values on a scale where less is better. An `ideal` of None or NaN is none."""
    ideal = np.asarray(ideal, float)
    signed = np.where(greater_is_better, -values, values)
    return np.where(np.isnan(ideal), signed, np.abs(values - ideal))


class ScoreLaw(Protocol):
    """The joint law of a score s and the class y, for each of many models (...)."""

    @property
    def method(self) -> Method:
        """How `above` is computed."""

    @property
    def prior(self) -> Array:
        """(C,): the share of each class."""

    def above(self, thresholds: Array, inclusive: bool = False) -> Array:
        """(..., m, C): P(s > t, y = each class), or with s >= t, at thresholds (..., m)."""

    def nodes(self, knots: Array, order: int) -> tuple[Array, Array]:
        """Scores (..., m) and weights (..., m, C) for functions smooth between knots (..., k)."""

    def knots(self) -> Array:
        """(..., k): scores between which `above` is smooth, beyond those that `nodes` adds."""

    def auc(self) -> Risk:
        """P(s of class 1 > s of class 0), where a tie counts half."""

    def expect(self, rows: Rows, knots: Array) -> Risk:
        """E rows(y, s), for a function that is smooth in s between the knots."""
