"""Whether a sample's tails are shown to be light enough for a standard error.

A generalized Pareto tail of shape xi has moments below order 1/xi. The burden of proof is on the
sample: a tail counts as light only if an upper confidence bound on its shape says so.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

Floats = NDArray[np.float64]

POWER = 0.84  # the normal quantile that gives a suggested number of replicates a power of 80%
_CONFIDENCE = 1.28  # the normal quantile of the one-sided 90% bound on a fitted shape
_FEWEST_POINTS = 5
_NO_TAIL = -np.inf
_GRID = 24
_STEPS = np.sqrt(_GRID / (np.arange(_GRID) + 0.5)) - 1


@dataclass(frozen=True)
class Tail:
    """The tail of a statistic's influence, whose MCSE needs a shape below 1/2. All are (..., 1).

    `known` is theory's lower bound on the shape, and `bound` an upper confidence bound. `needed`
    is 0 if the tail is shown to be light; else it is how many replicates should show that, or
    infinite if the tail is shown to be heavy.
    """

    known: Floats | float = 0.0
    bound: Floats | float = 0.0
    needed: Floats | float = 0.0

    def __or__(self, other: "Tail") -> "Tail":
        """The tail of a statistic that depends on both."""
        return Tail(
            np.maximum(self.known, other.known),
            np.maximum(self.bound, other.bound),
            np.maximum(self.needed, other.needed),
        )


class TailFit(NamedTuple):
    """The fitted shapes of the upper and lower tails, and the points behind each: (2, ..., 1)."""

    shape: Floats
    points: Floats


def weigh(fit: TailFit, known: Floats | float, fewest: float, count: int, power: int) -> Tail:
    """The tail of the values raised to `power`: 1 for a mean, and 2 for a variance.

    `known` is theory's lower bound on their shape, or negative if they are bounded. `fewest`
    replicates are needed for the rare outliers that theory knows of to turn up.
    """
    limit = 1 / (2 * power)
    size = max(_tail_size(count), 1)
    # The standard error of a shape xi that is fitted to M points is (1 + xi) / sqrt(M).
    margin = _CONFIDENCE * (1 + limit) / np.sqrt(fit.points)
    bound = fit.shape + margin
    gap = np.maximum(limit - fit.shape, margin / 2) / (1 + POWER / _CONFIDENCE)
    needed = np.where(bound < limit, 0, _replicates(size * (margin / gap) ** 2))
    needed = np.where(fit.shape - margin >= limit, np.inf, needed).max(0)
    # Near the limit the MCSE settles slowly, so a known shape must clear it too, by half as much.
    with np.errstate(divide="ignore"):
        points = (_CONFIDENCE * (1 + limit) / 2 / np.maximum(limit - known, 0)) ** 2
    by_theory = np.maximum(np.where(np.asarray(known) > 0, _replicates(points), 0), fewest)
    needed = np.maximum(needed, np.where(count < by_theory, by_theory, 0))
    unbounded = np.asarray(known) >= 0
    return Tail(
        power * np.maximum(known, 0),
        np.where(unbounded, power * np.maximum(bound.max(0), known), 0),
        np.where(unbounded, needed, 0),
    )


def fit_tails(ordered: Floats, wanted: NDArray[np.bool_] | bool = True) -> TailFit:
    """Both tails of the `wanted` rows of `ordered` (..., R), which is sorted along its last axis.

    Each is the outermost min(R/2, 6 sqrt(R)) values. They are fitted apart: pooled, the end of a
    short tail makes the other look heavy. One that ends before a normal sample's would is no tail.
    """
    count = ordered.shape[-1]
    size = _tail_size(count)
    shape = np.full((2, *ordered.shape[:-1], 1), _NO_TAIL)
    points = np.ones(shape.shape)
    normal_extent = 0.0
    if size >= _FEWEST_POINTS:
        centred = ordered - ordered.sum(-1, keepdims=True) / count
        sd = np.sqrt(np.square(centred).sum(-1, keepdims=True) / count)
        normal_extent = -ndtri(0.5 / count) * sd
    tails = np.array([ordered[..., -size - 1 :], -ordered[..., size::-1]])
    median = ordered[..., count // 2, None]
    extent = np.array([ordered[..., -1:] - median, median - ordered[..., :1]])
    if (long := wanted & (extent > normal_extent)).any():
        excess = _excess(tails[long[..., 0]])
        distinct = (excess != 0).sum(1)
        # Too few points for a fit leave a wide margin about 0.
        fitted = np.where(distinct > 0, 0, _NO_TAIL)
        if (enough := distinct >= _FEWEST_POINTS).any():
            fitted[enough] = pareto_shape(excess[enough])
        shape[long] = fitted
        points[long] = np.maximum(distinct, 1)
    return TailFit(shape, points)


def _tail_size(count: int) -> int:
    return min((count - 1) // 2, math.ceil(6 * math.sqrt(count)))


def _replicates(size: Floats) -> Floats:
    """How many replicates have a tail of this size."""
    return np.ceil(np.maximum(2 * size + 1, (size / 6) ** 2))


def _excess(tail: Floats) -> Floats:
    excess = tail[:, 1:] - tail[:, :1]
    # Values that differ by rounding alone are ties, and ties are no part of a tail.
    excess[excess <= 1e-9 * np.abs(tail[:, :1]) + 1e-13 * np.minimum(excess[:, -1:], 1)] = 0
    return excess


def pareto_shape(excess: Floats) -> Floats:
    """Zhang and Stephens's estimate of the shape, for each row of sorted excesses (rows, M).

    It averages theta = xi/scale over a grid, weighted by the profile likelihood.
    Leading zeros are left out.
    """
    points = (excess != 0).sum(1, keepdims=True)
    quartile = excess[np.arange(len(excess))[:, None], excess.shape[1] - points + points // 4]
    grid = _STEPS / (3 * quartile) - 1 / excess[:, -1:]
    grid = np.where(grid == 0, 1e-9 / quartile, grid)

    def shapes_at(thetas: Floats) -> Floats:
        return np.log1p(thetas[:, :, None] * excess[:, None]).sum(axis=2) / points

    shapes = shapes_at(grid)
    likelihood = points * (np.log(grid / shapes) - shapes)
    weights = np.exp(likelihood - likelihood.max(axis=1, keepdims=True))
    return shapes_at((grid * weights).sum(1, keepdims=True) / weights.sum(1, keepdims=True))[:, 0]
