"""A true error, with the error of computing it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from simlab.core.data import Array

Method = Literal["closed_form", "quadrature", "monte_carlo"]
ORDERS = 8, 6  # Gauss nodes a panel, in a rule and in the rougher one that gives its error
GROUPS = 20  # independent sets of test points; their spread gives the standard error


@dataclass(frozen=True)
class Risk:
    """True errors, each held as G determinations whose mean is the value.

    Their spread gives its standard error. Models scored on the same test points can be averaged
    determination by determination, which keeps their errors' correlation.
    """

    determinations: Array  # (..., G)
    method: Method

    @classmethod
    def exact(cls, value: Array | float) -> "Risk":
        return cls(np.asarray(value)[..., None], "closed_form")

    @classmethod
    def integrated(cls, value: Array, rougher: Array) -> "Risk":
        """A quadrature, whose error is taken as its distance from a rougher one."""
        return cls(np.stack([rougher, 2 * value - rougher], axis=-1), "quadrature")

    @classmethod
    def centred(cls, value: Array, groups: Array) -> "Risk":
        """A Monte Carlo value (..., 1), with the spread of its groups' own values (..., G)."""
        known = np.isfinite(groups)
        count = np.maximum(known.sum(-1, keepdims=True), 1)
        centre = np.where(known, groups, 0).sum(-1, keepdims=True) / count
        return cls(value + np.where(known, groups - centre, 0), "monte_carlo")

    @property
    def value(self) -> Array:
        return self.determinations.mean(-1)

    @property
    def se(self) -> Array:
        if (count := self.determinations.shape[-1]) == 1:
            return np.zeros(self.determinations.shape[:-1])
        return self.determinations.std(-1, ddof=1) / np.sqrt(count)

    @property
    def noise(self) -> Array:
        """How far the value moves on the first half of the test points alone; 0 without points."""
        if self.determinations.shape[-1] != GROUPS:
            return np.zeros(self.determinations.shape[:-1])
        return self.determinations[..., : GROUPS // 2].mean(-1) - self.value


def regret_bias(
    values: Array, noise: Array, chosen: Array, badness: Callable[[Array], Array]
) -> Array:
    """What the luck of the test points adds to the regret of a choice (...) among errors (..., L).

    It is the jackknife on the two halves of the points, which give `values` plus and minus `noise`.
    """

    def regret(errors: Array) -> Array:
        bad = badness(errors)
        return np.take_along_axis(bad, chosen[..., None], -1)[..., 0] - bad.min(-1)

    return (regret(values + noise) + regret(values - noise)) / 2 - regret(values)


@cache
def _legendre(order: int) -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(order)


def panel_rule(edges: Array, order: int) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights (..., P * order) between the edges (..., P + 1)."""
    nodes, weights = _legendre(order)
    half = np.diff(edges)[..., None] / 2
    points = edges[..., :-1, None] + half * (nodes + 1)
    shape = *edges.shape[:-1], -1
    return points.reshape(shape), (half * weights).reshape(shape)


def jittered_grid(rng: np.random.Generator, side: int, p: int, *copies: int) -> Array:
    """(*copies, side^p, p): a uniform point in each cell of a grid on the unit cube."""
    corners = np.indices((side,) * p).reshape(p, -1).T
    return (corners + rng.random((*copies, *corners.shape))) / side
