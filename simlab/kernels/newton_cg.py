"""Newton's method for large logistic regressions, with steps from conjugate gradients.

Gradients are exact, so it reaches the optimum of `newton`, by another path. It neither reports
separation nor notices a singular training set, and leaves at `REFIT` what it cannot solve quickly.
"""

from typing import NamedTuple

import numpy as np

from simlab.core.data import Array
from simlab.core.status import REFIT, Status
from simlab.kernels.jit import inlined, kernel, routine
from simlab.kernels.lanes import fma, load, maximum, splat, store, total
from simlab.kernels.newton import CONVERGED, STEPS
from simlab.kernels.newton_lanes import exp
from simlab.kernels.products import (
    ROWS,
    System,
    Tiles,
    along,
    buffer,
    conjugate_gradients,
    four,
    largest_move,
    system,
)
from simlab.kernels.thresholds import INEXACT_STEPS

_LOOSE = 0.25  # the tolerance of steps that are far from the optimum
_ERROR = 1e-9  # the last step's size times its tolerance, which bounds the error that it leaves


class _Problem(NamedTuple):
    doubles: Array
    singles: Array
    own: Array  # (k, n): the row of Q for each row's class
    Q: Array


class _Tile(NamedTuple):
    """What is known of one tile's rows: each is (entries, ROWS)."""

    scores: Array  # the k free ones
    P: Array
    spread: Array  # each class's row of Q, less their mean under P
    residuals: Array
    W: Array  # the k x k weights in the Hessian


def newton_cg(
    tiles: Tiles, y: Array, Q: Array, shifts: Array, counts: Array, penalised: bool
) -> tuple[Array, Array]:
    """As `newton`, for shifts (S, d): z (S, k, d) and the statuses (S,)."""
    splits, n = counts.shape
    classes, k = Q.shape
    padded = np.zeros((splits, len(tiles.doubles) * ROWS))
    padded[:, :n] = counts
    own = np.zeros((k, padded.shape[1]))
    own[:, :n] = Q[y].T
    problem = _Problem(tiles.doubles, tiles.singles, own, np.ascontiguousarray(Q))
    tile = _Tile(*(buffer(size, ROWS) for size in (k, classes, classes * k, k, k * k)))
    shifts = np.tile(shifts / tiles.lengths**2, k)
    z = np.zeros(shifts.shape)
    solved = np.empty(splits, bool)
    _fit_each(problem, padded, shifts, penalised, z, solved, tile, system(tiles, k))
    z[~solved] = 0  # it may not be finite
    return z.reshape(splits, k, -1) / tiles.lengths, np.where(solved, Status.OK, REFIT)


@inlined
def _probabilities(Q: Array, free: Array, v: int, P: Array) -> None:
    """The softmax of Q times the `free` scores, for vector v of a tile."""
    classes, k = Q.shape
    largest = splat(-np.inf)
    summed = splat(0.0)
    for c in range(classes):
        score = splat(0.0)
        for a in range(k):
            score = fma(splat(Q[c, a]), load(free, 4 * a + v), score)
        largest = maximum(largest, store(P, 4 * c + v, score))
    for c in range(classes):
        summed = summed + store(P, 4 * c + v, exp(load(P, 4 * c + v) - largest))
    share = splat(1.0) / summed
    for c in range(classes):
        store(P, 4 * c + v, load(P, 4 * c + v) * share)


@inlined
def _row_terms(own: Array, Q: Array, counts: Array, t: int, tile: _Tile) -> None:
    """Fill in tile t from its scores, by the formulas of `newton`."""
    scores, P, spread, residuals, W = tile
    classes, k = Q.shape
    for v in range(4):
        _probabilities(Q, scores, v, P)
    for a in range(k):
        for v in range(4):
            origin = load(own, (a * own.shape[1] >> 3) + 4 * t + v)
            residual = splat(0.0)
            for c in range(classes):
                residual = fma(load(P, 4 * c + v), splat(Q[c, a]) - origin, residual)
            for c in range(classes):
                store(spread, 4 * (a * classes + c) + v, splat(Q[c, a]) - origin - residual)
            count = load(counts, 4 * t + v)
            store(residuals, 4 * a + v, count * residual)
            for b in range(a + 1):
                weight = splat(0.0)
                for c in range(classes):
                    first = load(spread, 4 * (a * classes + c) + v)
                    second = load(spread, 4 * (b * classes + c) + v)
                    weight = fma(load(P, 4 * c + v), first * second, weight)
                store(W, 4 * (a * k + b) + v, count * weight)
                store(W, 4 * (b * k + a) + v, count * weight)


@routine
def _derivatives(problem: _Problem, counts: Array, z: Array, tile: _Tile, H: System) -> float:
    """In one pass: H's `weights`, and in its `sums` the loss's gradient and the diagonal, in turn.

    Gives the total of the weights' diagonal.
    """
    doubles, _, own, Q = problem
    W = tile.W
    weights = H.weights
    sums = H.sums
    k = Q.shape[1]
    d = doubles.shape[1]
    weighted = splat(0.0)
    for j in range(2 * k * d):
        store(sums, j, splat(0.0))
    for t in range(len(doubles)):
        for a in range(k):
            along(doubles, t, z, a, tile.scores, splat, fma)
        _row_terms(own, Q, counts, t, tile)
        for a in range(k):
            for b in range(k):
                for i in range(ROWS):
                    weights[t >> 1, a, b, np.uintp((t & 1) * ROWS + i)] = W[np.uintp(a * k + b), i]
            residual = four(tile.residuals, a)
            weight = four(W, a * k + a)
            weighted = weighted + weight[0] + weight[1] + weight[2] + weight[3]
            for j in range(d):
                at = 2 * (a * d + j)
                column = four(doubles, t * d + j)
                gradient = load(sums, at)
                diagonal = load(sums, at + 1)
                for v in range(4):
                    gradient = fma(column[v], residual[v], gradient)
                    diagonal = fma(column[v] * column[v], weight[v], diagonal)
                store(sums, at, gradient)
                store(sums, at + 1, diagonal)
    return float(total(weighted))


@routine
def _fit(
    problem: _Problem,
    counts: Array,
    shift: Array,
    penalised: bool,
    z: Array,
    tile: _Tile,
    H: System,
) -> bool:
    """Move z from zero to the optimum, and say whether it got there."""
    step = H.solution
    most = 20 + (10 * len(z) if penalised else len(z) // 4)  # products for one step
    tolerance = _LOOSE  # on the relative residual of conjugate gradients
    curvature = 0.0
    for _ in range(STEPS if penalised else INEXACT_STEPS):
        weight = _derivatives(problem, counts, z, tile, H)
        slope = 0.0
        for j in range(len(z)):
            H.right[j] = -total(load(H.sums, 2 * j)) - shift[j] * z[j]
            H.diagonal[j] = total(load(H.sums, 2 * j + 1)) + shift[j]
            slope -= H.right[j] * step[j]
        if slope > curvature / 2 and curvature > CONVERGED**2 * weight:  # the last step overshot
            curvature /= 2
            for j in range(len(z)):
                step[j] /= 2
                z[j] -= step[j]
            continue
        if not conjugate_gradients(problem.singles, H, shift, tolerance, most):
            return False
        curvature = 0.0
        for j in range(len(z)):
            z[j] += step[j]
            curvature += H.right[j] * step[j]
        size = np.sqrt(abs(curvature) / weight)  # the root mean square change in the scores
        converged = size < CONVERGED and size * tolerance < _ERROR and tolerance <= 0.01
        if converged and largest_move(problem.singles, H) < 10 * CONVERGED:
            return True
        sufficient = min(_ERROR / (5 * size * max(size, tolerance)), 0.01)  # for the next step
        tolerance = min(max(size / 4, sufficient, 1e-4), _LOOSE)
    return False


@kernel
def _fit_each(
    problem: _Problem,
    counts: Array,
    shifts: Array,
    penalised: bool,
    z: Array,
    solved: Array,
    tile: _Tile,
    H: System,
) -> None:
    for s in range(len(z)):
        solved[s] = _fit(problem, counts[s], shifts[s], penalised, z[s], tile, H)
