"""Newton's method for large logistic regressions, with steps from conjugate gradients.

Gradients are exact, so it reaches the optimum of `newton`, by another path. It neither reports
separation nor notices a singular training set, and leaves at `REFIT` what it cannot solve quickly.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.core.status import REFIT, Status
from simlab.kernels.lanes import fma, inlined, kernel, load, maximum, routine, splat, store, total
from simlab.kernels.newton import CONVERGED, STEPS
from simlab.kernels.newton_lanes import exp
from simlab.kernels.products import (
    ROWS,
    Tiles,
    along,
    buffer,
    conjugate_gradients,
    four,
    largest_move,
)
from simlab.kernels.thresholds import INEXACT_STEPS

_ERROR = 1e-9  # the last step's size times its tolerance, which bounds the error that it leaves
_OK = int(Status.OK)


def newton_cg(
    tiles: Tiles, y: Array, Q: Array, shifts: Array, counts: Array, penalised: bool
) -> tuple[Array, Array]:
    """As `newton`, for shifts (S, d): z (S, k, d) and the statuses (S,)."""
    count, d, _ = tiles.doubles.shape
    (splits, n), (classes, k) = counts.shape, Q.shape
    padded = np.zeros((splits, count * ROWS))
    padded[:, :n] = counts
    own = np.zeros((k, count * ROWS))
    own[:, :n] = Q[y].T
    weights = buffer(count // 2, k, k, 2 * ROWS, dtype=np.float32)
    rows = tuple(buffer(size, ROWS) for size in (k, classes, classes * k, k * k, 2))
    moves, sums = buffer(k, 2 * ROWS, dtype=np.float32), buffer(2 * k * d, ROWS // 4)
    solving = (*np.empty((3, k * d)), np.empty(k * d, np.float32), moves, sums)
    shifts = np.tile(shifts / tiles.lengths**2, k)
    z, status = np.zeros((splits, k * d)), np.empty(splits, np.int8)
    design = tiles.doubles, tiles.singles, own, np.ascontiguousarray(Q)
    state = tuple(np.empty((3, k * d)))
    _fit_each(design, padded, shifts, penalised, z, status, (state, weights, rows, solving))
    z[status == REFIT] = 0  # it may not be finite
    return z.reshape(splits, k, d) / tiles.lengths, status


@inlined
def _probabilities(Q: Array, free: Array, v: int, P: Array) -> None:
    """The softmax of Q times the `free` scores, for vector v of a tile."""
    classes, k = Q.shape
    largest, summed = splat(-np.inf), splat(0.0)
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
def _row_terms(own: Array, Q: Array, counts: Array, t: int, rows: Any) -> None:
    """Turn tile t's free scores into its residuals, and fill in its weights W, as in `newton`."""
    free, P, spread, W, _ = rows
    classes, k = Q.shape
    for v in range(4):
        _probabilities(Q, free, v, P)
    for a in range(k):
        for v in range(4):
            origin, residual = load(own, (a * own.shape[1] >> 3) + 4 * t + v), splat(0.0)
            for c in range(classes):
                residual = fma(load(P, 4 * c + v), splat(Q[c, a]) - origin, residual)
            for c in range(classes):
                store(spread, 4 * (a * classes + c) + v, splat(Q[c, a]) - origin - residual)
            count = load(counts, 4 * t + v)
            store(free, 4 * a + v, count * residual)
            for b in range(a + 1):
                weight = splat(0.0)
                for c in range(classes):
                    first = load(spread, 4 * (a * classes + c) + v)
                    second = load(spread, 4 * (b * classes + c) + v)
                    weight = fma(load(P, 4 * c + v), first * second, weight)
                store(W, 4 * (a * k + b) + v, count * weight)
                store(W, 4 * (b * k + a) + v, count * weight)


@routine
def _derivatives(
    design: Any, counts: Array, z: Array, weights: Array, rows: Any, sums: Array
) -> float:
    """In one pass: the `weights`, and in `sums` the loss's gradient and its Hessian's diagonal.

    Gives the total of the weights' diagonal.
    """
    doubles, _, own, Q = design
    free, W = rows[0], rows[3]
    k = Q.shape[1]
    d = doubles.shape[1]
    weighted = splat(0.0)
    for j in range(2 * k * d):
        store(sums, j, splat(0.0))
    for t in range(len(doubles)):
        for a in range(k):
            along(doubles, t, z, a, free)
        _row_terms(own, Q, counts, t, rows)
        for a in range(k):
            for b in range(k):
                for i in range(ROWS):
                    weights[t >> 1, a, b, np.uintp((t & 1) * ROWS + i)] = W[np.uintp(a * k + b), i]
            residual, weight = four(free, a), four(W, a * k + a)
            weighted = weighted + weight[0] + weight[1] + weight[2] + weight[3]
            for j in range(d):
                at, column = 2 * (a * d + j), four(doubles, t * d + j)
                gradient, diagonal = load(sums, at), load(sums, at + 1)
                for v in range(4):
                    gradient = fma(column[v], residual[v], gradient)
                    diagonal = fma(column[v] * column[v], weight[v], diagonal)
                store(sums, at, gradient)
                store(sums, at + 1, diagonal)
    return float(total(weighted))


@routine
def _fit(design: Any, counts: Array, shift: Array, penalised: bool, z: Array, work: Any) -> bool:
    """Move z from zero to the optimum, and say whether it got there."""
    (descent, diagonal, step), weights, rows, solving = work
    singles = design[1]
    rounded, moves, sums = solving[3:]
    most = 20 + (10 * len(z) if penalised else len(z) // 4)  # products for one step
    tolerance = 0.1  # on the relative residual of conjugate gradients
    curvature = 0.0
    for number in range(STEPS if penalised else INEXACT_STEPS):
        weight = _derivatives(design, counts, z, weights, rows, sums)
        slope = 0.0
        for j in range(len(z)):
            descent[j] = -total(load(sums, 2 * j)) - shift[j] * z[j]
            diagonal[j] = total(load(sums, 2 * j + 1)) + shift[j]
            slope -= descent[j] * step[j] if number else 0.0
        if slope > curvature / 2 and curvature > CONVERGED**2 * weight:  # the last step overshot
            curvature /= 2
            for j in range(len(z)):
                step[j] /= 2
                z[j] -= step[j]
            continue
        for j in range(len(z)):
            step[j] = descent[j]
        if not conjugate_gradients(
            singles, weights, shift, diagonal, step, tolerance, most, solving
        ):
            return False
        curvature = 0.0
        for j in range(len(z)):
            z[j] += step[j]
            rounded[j] = step[j]
            curvature += descent[j] * step[j]
        size = np.sqrt(abs(curvature) / weight)  # the root mean square change in the scores
        converged = size < CONVERGED and size * tolerance < _ERROR and tolerance <= 0.01
        if converged and largest_move(singles, rounded, moves) < 10 * CONVERGED:
            return True
        sufficient = min(_ERROR / (5 * size * max(size, tolerance)), 0.01)  # for the next step
        tolerance = min(max(size / 10, sufficient, 1e-4), 0.1)
    return False


@kernel
def _fit_each(
    design: Any, counts: Array, shifts: Array, penalised: bool, z: Array, status: Array, work: Any
) -> None:
    for s in range(len(z)):
        status[s] = _OK if _fit(design, counts[s], shifts[s], penalised, z[s], work) else REFIT
