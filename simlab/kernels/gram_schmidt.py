"""Least squares on columns that come and go, inside kernels.

Vectors are the rows of a `matrix`. A row of a basis B is a direction of d numbers followed by its
*coefficients*: the weights, by slot, of the columns that add up to it. Any combination of rows then
carries its own, so slopes need no triangular solve.
"""

import math

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.jit import routine
from simlab.kernels.lanes import WIDTH, fma, load, splat, store, total

_BLOCK = 16  # rows of a basis that are taken out together, while they are in the cache


def matrix(*shape: int) -> Array:
    """Aligned zeros, each row padded to whole vectors. More padding changes no sum below."""
    vectors = -(-shape[-1] // WIDTH)
    return lanes.zeros(math.prod(shape[:-1]) * vectors).reshape(*shape[:-1], vectors * WIDTH)


@routine
def dot(A: Array, i: int, B: Array, k: int, length: int) -> float:
    """A[i] . B[k], over their first `length` entries rounded up to whole vectors."""
    a = i * (A.shape[1] >> 3)
    b = k * (B.shape[1] >> 3)
    sums = splat(0.0)
    for v in range((length + WIDTH - 1) >> 3):
        sums = fma(load(A, a + v), load(B, b + v), sums)
    return float(total(sums))


@routine
def add(A: Array, i: int, times: float, B: Array, k: int, length: int) -> None:
    """A[i] += times * B[k]."""
    a = i * (A.shape[1] >> 3)
    b = k * (B.shape[1] >> 3)
    factor = splat(times)
    for v in range((length + WIDTH - 1) >> 3):
        store(A, a + v, fma(factor, load(B, b + v), load(A, a + v)))


@routine
def _four(A: Array, rows: Array | None, k: int, count: int) -> tuple[int, int, int, int]:
    """Where the k-th of the `rows` and the next three start, repeating the last if they run out."""
    a = k
    b = min(k + 1, count - 1)
    c = min(k + 2, count - 1)
    d = min(k + 3, count - 1)
    if rows is not None:
        a, b, c, d = rows[np.uintp(a)], rows[np.uintp(b)], rows[np.uintp(c)], rows[np.uintp(d)]
    stride = A.shape[1] >> 3
    return a * stride, b * stride, c * stride, d * stride


@routine
def dots(
    A: Array, rows: Array | None, count: int, B: Array, i: int, length: int, out: Array
) -> None:
    """out[k] = A[rows[k]] . B[i] for k < count; without `rows`, the first ones of A.

    `out` needs three spare entries.
    """
    at = i * (B.shape[1] >> 3)
    for k in range(0, count, 4):
        a, b, c, d = _four(A, rows, k, count)
        e = f = g = h = splat(0.0)
        for v in range((length + WIDTH - 1) >> 3):
            x = load(B, at + v)
            e, f = fma(load(A, a + v), x, e), fma(load(A, b + v), x, f)
            g, h = fma(load(A, c + v), x, g), fma(load(A, d + v), x, h)
        for offset, value in enumerate((total(e), total(f), total(g), total(h))):
            out[np.uintp(k + offset)] = value


@routine
def subtract(
    B: Array, i: int, weights: Array, A: Array, rows: Array | None, count: int, length: int
) -> None:
    """B[i] -= the sum of weights[k] * A[rows[k]], with `rows` and spare entries as in `dots`."""
    at = i * (B.shape[1] >> 3)
    for k in range(count, count + 3):
        weights[np.uintp(k)] = 0
    for k in range(0, count, 4):
        a, b, c, d = _four(A, rows, k, count)
        e, f = splat(weights[np.uintp(k)]), splat(weights[np.uintp(k + 1)])
        g, h = splat(weights[np.uintp(k + 2)]), splat(weights[np.uintp(k + 3)])
        for v in range((length + WIDTH - 1) >> 3):
            x = fma(e, load(A, a + v), f * load(A, b + v))
            x = fma(g, load(A, c + v), fma(h, load(A, d + v), x))
            store(B, at + v, load(B, at + v) - x)


@routine
def put(A: Array, i: int, times: float, B: Array, k: int, length: int) -> None:
    """A[i] = times * B[k]."""
    a = i * (A.shape[1] >> 3)
    b = k * (B.shape[1] >> 3)
    factor = splat(times)
    for v in range((length + WIDTH - 1) >> 3):
        store(A, a + v, factor * load(B, b + v))


@routine
def clear(A: Array, i: int) -> None:
    for v in range(A.shape[1] >> 3):
        store(A, i * (A.shape[1] >> 3) + v, splat(0.0))


@routine
def orthogonalise(A: Array, j: int, slot: int, B: Array, count: int, work: Array) -> float:
    """Set B[count] to the part of A[j] that is orthogonal to B[:count], and give its length.

    No earlier row may use a slot beyond `slot`, which A[j] gets. `work` is as in `dots`.
    """
    d = A.shape[1]
    clear(B, count)
    put(B, count, 1.0, A, j, d)
    B[count, d + slot] = 1.0
    square = dot(B, count, B, count, d)
    for _ in range(2):
        for first in range(0, count, _BLOCK):
            block = B[first:]
            size = min(_BLOCK, count - first)
            dots(block, None, size, B, count, d, work)
            subtract(B, count, work, block, None, size, d + slot + 1)
        before = square
        square = dot(B, count, B, count, d)
        if square > 0.1 * before:  # little cancelled, so a second pass would change nothing
            break
    return float(np.sqrt(square))
