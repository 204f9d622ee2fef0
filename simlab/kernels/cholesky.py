"""Positive-definite systems: small ones eight at a time, and large ones by LAPACK.

Each routine also gives trace(A^-1), which lies between 1 and d times 1 / (least eigenvalue). It
is how callers know what to trust: it is huge, infinite or NaN for a singular matrix. Only the lower
triangle of a matrix is read.
"""

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.jit import kernel, routine
from simlab.kernels.lanes import WIDTH, fma, load, splat, sqrt, store
from simlab.kernels.thresholds import FEWEST_LANES, WIDEST_CHOLESKY, WIDEST_LANES


@routine
def invert_lanes(A: Array, d: int) -> None:
    """Turn the lower triangle of A (d * d + 1 vectors) into L^-1, where A = L L^T.

    The last vector receives trace(A^-1).
    """
    zero = splat(0.0)
    trace = splat(0.0)
    for j in range(d):  # the diagonal holds reciprocals throughout
        scale = zero
        for i in range(j, d, 2):  # two sums hide each other's latency
            below = min(i + 1, d - 1)
            first, second = zero, zero
            for k in range(j):
                shared = load(A, j * d + k)
                first = fma(load(A, i * d + k), shared, first)
                second = fma(load(A, below * d + k), shared, second)
            first, second = load(A, i * d + j) - first, load(A, below * d + j) - second
            if i == j:
                scale = splat(1.0) / sqrt(first)
            store(A, below * d + j, second * scale)
            store(A, i * d + j, scale if i == j else first * scale)
    for i in range(d):
        scale = load(A, i * d + i)
        trace = fma(scale, scale, trace)
        for j in range(0, i, 2):
            first = load(A, i * d + j) * load(A, j * d + j)
            second = zero
            for k in range(j + 1, i):
                shared = load(A, i * d + k)
                first = fma(shared, load(A, k * d + j), first)
                second = fma(shared, load(A, k * d + j + 1), second)
            first, second = (zero - first) * scale, (zero - second) * scale
            store(A, i * d + j + 1, second)
            store(A, i * d + j, first)
            trace = trace + fma(first, first, second * second)
        store(A, i * d + i, scale)
    store(A, d * d, trace)


@routine
def apply_lanes(A: Array, b: Array, d: int) -> None:
    """Replace b (d vectors) by the solution of A x = b, after `invert_lanes`."""
    for i in range(d - 1, -1, -1):
        dot = splat(0.0)
        for k in range(i + 1):
            dot = fma(load(A, i * d + k), load(b, k), dot)
        store(b, i, dot)
    for i in range(d):
        dot = splat(0.0)
        for k in range(i, d):
            dot = fma(load(A, k * d + i), load(b, k), dot)
        store(b, i, dot)


def large_whitener(G: Array) -> Array:
    """`whitener` for one matrix, which it overwrites. A singular one may give NaN."""
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(G.T, overwrite_a=True)
    if failed:
        return np.full(G.shape, np.nan)
    return lapack.dtrtri(factor, overwrite_c=True)[0]


def solve_large(G: Array, shift: Array | float, b: Array) -> tuple[Array, Array]:
    """Solve (G + diag(shift)) x = b (..., d), overwriting G. Gives x and the inverse's diagonal."""
    np.einsum("ii->i", G)[:] += shift
    T = large_whitener(G)
    return b @ T @ T.T, np.einsum("ij,ij->i", T, T)


def whitener(G: Array) -> tuple[Array, Array]:
    """Upper-triangular T (N, d, d) with T^T G T = I, and trace(G^-1) (N,)."""
    count, d, _ = G.shape
    T = np.zeros(G.shape)
    _, trace = _in_lanes(G[None], np.zeros((1, count, d)), np.zeros((1, 1, 1, d)), T)
    return T, trace.ravel()


def _in_lanes(G: Array, b: Array, shift: Array, factors: Array) -> tuple[Array, Array]:
    """`solve_shifted`. It also puts each system's `whitener` in `factors`, unless that is empty."""
    replicates, splits, d, _ = G.shape
    x = np.empty((replicates, splits, shift.shape[2], d))
    trace = np.empty(x.shape[:3])
    G, b, shift = map(np.ascontiguousarray, (G, b, shift))
    _solve(G, b, shift, x.ravel(), trace.ravel(), factors, lanes.zeros(d * d + 1), lanes.zeros(d))
    return x, trace


@kernel
def _solve(
    G: Array, b: Array, shift: Array, x: Array, trace: Array, factors: Array, A: Array, v: Array
) -> None:
    replicates, splits, d, _ = G.shape
    path = shift.shape[2]
    done = lane = 0
    for r in range(replicates):
        for s in range(splits):
            own = min(s, shift.shape[1] - 1)
            for value in range(path):
                for i in range(d):
                    v[np.uintp(i * WIDTH + lane)] = b[r, s, i]
                    for j in range(i):
                        A[np.uintp((i * d + j) * WIDTH + lane)] = G[r, s, i, j]
                    diagonal = G[r, s, i, i] + shift[r, own, value, i]
                    A[np.uintp((i * d + i) * WIDTH + lane)] = diagonal
                lane += 1
                if lane < WIDTH and done + lane < len(trace):
                    continue
                invert_lanes(A, d)
                apply_lanes(A, v, d)
                for k in range(lane):
                    trace[done + k] = A[d * d * WIDTH + k]
                    for i in range(d):
                        x[np.uintp((done + k) * d + i)] = v[np.uintp(i * WIDTH + k)]
                        for j in range(i + 1 if len(factors) else 0):
                            factors[np.uintp(done + k), j, i] = A[np.uintp((i * d + j) * WIDTH + k)]
                done += lane
                lane = 0


def solve_shifted(G: Array, b: Array, shift: Array) -> tuple[Array, Array]:
    """Solve (G + diag(shift)) x = b for G (R, S, d, d) and shifts (R, S or 1, L, d).

    With b (R, S, d), it gives x (R, S, L, d) and the trace of each inverse (R, S, L).
    """
    replicates, splits, d, _ = G.shape
    path = shift.shape[2]
    if d <= (WIDEST_CHOLESKY if splits * path < FEWEST_LANES else WIDEST_LANES):
        return _in_lanes(G, b, shift, np.empty((0, d, d)))
    x = np.empty((replicates, splits, path, d))
    trace = np.empty(x.shape[:3])
    shift = np.broadcast_to(shift, x.shape)
    for at in np.ndindex(trace.shape):
        with np.errstate(all="ignore"):
            x[at], diagonal = solve_large(G[at[:2]].copy(), shift[at], b[at[:2]])
        trace[at] = diagonal.sum()
    return x, trace
