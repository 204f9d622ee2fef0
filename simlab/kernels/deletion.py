"""The systems that delete small blocks of rows from a `Smoother`, eight at a time.

With B the block's m rows of U, and W the weights, M_bb = base I + B W B^T.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.cholesky import apply_lanes, invert_lanes
from simlab.kernels.jit import kernel, routine
from simlab.kernels.lanes import WIDTH, load, splat, store
from simlab.kernels.tiles import fill_lane, fma_three, read_lane, three


def delete_blocks(
    U: Array, weights: Array, base: Array, residuals: Array, rows: Array
) -> tuple[Array, Array]:
    """The held-out errors (R, S, L, m) of rows (R, S, m), and the size of each inverse."""
    replicates, splits, m = rows.shape
    path, rank = weights.shape[1:]
    errors = np.empty((replicates, splits, path, m))
    trace = np.empty(errors.shape[:3])
    sizes = (m + 2) * rank, rank, m, m, 3 * rank, m * m + 1
    held = np.full(WIDTH, -1), *np.zeros((3, WIDTH), int)
    flat = weights.reshape(-1, rank), residuals.ravel(), rows.ravel()
    out = errors.reshape(-1, m), trace.ravel()
    _delete(U.reshape(-1, rank), base, *flat, *out, held, tuple(map(lanes.zeros, sizes)))
    return errors, trace


@routine
def _gram(B: Array, W: Array, lines: Array, M: Array, m: int, rank: int) -> None:
    """The lower triangle of M = B W B^T, three by three."""
    for i in range(0, m, 3):
        for k in range(rank):
            for t in range(3):
                store(lines, 3 * k + t, load(W, k) * load(B, (i + t) * rank + k))
        for j in range(0, i + 1, 3):
            a = b = c = (splat(0.0), splat(0.0), splat(0.0))
            for k in range(rank):
                own = three(lines, 3 * k)
                at = j * rank + k
                a = fma_three(load(B, at), own, a)
                b = fma_three(load(B, at + rank), own, b)
                c = fma_three(load(B, at + 2 * rank), own, c)
            for t in range(3):
                if i + t < m:  # a column past the edge goes to the first, and is overwritten
                    at = (i + t) * m + j
                    store(M, at + (2 if j + 2 < m else 0), c[t])
                    store(M, at + (1 if j + 1 < m else 0), b[t])
                    store(M, at, a[t])


@kernel
def _delete(
    U: Array,
    base: Array,
    weights: Array,
    residuals: Array,
    rows: Array,
    errors: Array,
    trace: Array,
    held: Any,
    work: Any,
) -> None:
    """`weights` has a row for each dataset and path value, and `errors` for each system."""
    B, W, e, diagonal, lines, M = work
    block, dataset, model, stale = held  # by lane
    count, m = errors.shape
    rank = weights.shape[1]
    n = len(residuals) // len(weights)
    path = len(weights) // len(base)
    for first in range(0, count, WIDTH):
        used = min(WIDTH, count - first)
        for lane in range(used):
            system = first + lane
            stale[lane] = block[lane] != system // path
            block[lane] = system // path
            dataset[lane] = system * len(base) // count
            model[lane] = dataset[lane] * path + system % path
            fill_lane(W, lane, weights, model[lane])
        for i in range(m):  # a row of B at a time, which stays in the cache
            for lane in range(used):
                row = rows[np.uintp(block[lane] * m + i)]
                real = row >= 0
                at = np.uintp(i * WIDTH + lane)
                e[at] = residuals[np.uintp(model[lane] * n + row)] if real else 0.0
                diagonal[at] = base[np.uintp(dataset[lane])] if real else 1.0
                if stale[lane]:
                    start = np.uintp(dataset[lane] * n + row)
                    for k in range(rank):
                        B[np.uintp((i * rank + k) * WIDTH + lane)] = U[start, k] if real else 0.0
        _gram(B, W, lines, M, m, rank)
        for i in range(m):
            store(M, i * m + i, load(M, i * m + i) + load(diagonal, i))
        invert_lanes(M, m)
        apply_lanes(M, e, m)
        for lane in range(used):
            trace[first + lane] = M[m * m * WIDTH + lane]
            read_lane(e, lane, errors, first + lane)
