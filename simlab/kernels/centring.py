"""Designs whose first column is constant, and whose others are centred."""

import math

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import WIDTH, fma, prefetch, splat
from simlab.kernels.tiles import first_three, fma_three, store_first_three

_ROWS = 64  # at a time, so that each vector of columns finds them in the cache


def with_intercept(X: Array, counts: Array | None = None) -> tuple[Array, Array]:
    """sqrt(counts) [1, X - centre] (R, n, 1 + p), and the centre (R, p). Counts default to 1."""
    Z, _, centre = _centred(X, counts, scaled=False)
    return Z, centre


def unit_columns(X: Array) -> tuple[Array, Array, Array]:
    """[1, X - centre] over its columns' lengths, those lengths (R, 1 + p), and the centre."""
    return _centred(X, None, scaled=True)


def _centred(X: Array, counts: Array | None, scaled: bool) -> tuple[Array, Array, Array]:
    replicates, n, p = X.shape
    if counts is None:
        counts = roots = np.ones((1, n))
    else:
        roots = np.sqrt(counts)
    Z = np.empty((replicates, n, p + 1))
    lengths = np.zeros((replicates, p + 1))
    centre = np.zeros((replicates, p))
    flat = np.ascontiguousarray(X, float).ravel(), lengths.ravel(), centre.ravel()
    _centre(*flat, counts, roots, counts.sum(1), scaled, np.ones(p + 1), Z)
    return Z, lengths, centre


@kernel
def _centre(
    X: Array,
    lengths: Array,
    centre: Array,
    counts: Array,
    roots: Array,
    totals: Array,
    scaled: bool,
    factors: Array,
    Z: Array,
) -> None:
    """Measuring from the first row is exact for a constant column and for a huge offset.

    X, `lengths` and `centre` are flat. The lengths are right only if all the counts are 1.
    """
    replicates, n, d = Z.shape
    p = d - 1
    for r in range(replicates):
        own = np.uintp(min(r, len(counts) - 1))  # the datasets may share one row of counts
        for first in range(0, n, _ROWS):
            for j in range(0, p, 3 * WIDTH):
                e, f, g = first_three(X, r * n * p + j, p - j)
                sums = first_three(centre, r * p + j, p - j)
                u, v, w = first_three(lengths, r * d + 1 + j, p - j)
                for i in range(first, min(n, first + _ROWS)):
                    a, b, c = first_three(X, (r * n + i) * p + j, p - j)
                    for k in range(3):
                        prefetch(X, (r * n + i + _ROWS) * p + j + k * WIDTH)
                    a, b, c = a - e, b - f, c - g
                    sums = fma_three(splat(counts[own, np.uintp(i)]), (a, b, c), sums)
                    u, v, w = fma(a, a, u), fma(b, b, v), fma(c, c, w)
                store_first_three(centre, r * p + j, p - j, sums)
                store_first_three(lengths, r * d + 1 + j, p - j, (u, v, w))
        for j in range(d):
            square = totals[own]
            if j:
                shift = centre[np.uintp(r * p + j - 1)] / totals[own]
                centre[np.uintp(r * p + j - 1)] = shift
                square = abs(lengths[np.uintp(r * d + j)] - n * shift * shift)
            lengths[np.uintp(r * d + j)] = length = math.sqrt(square)
            factors[j] = 1 / length if scaled and length else 1.0
        for first in range(0, n, _ROWS):
            for j in range(0, p, 3 * WIDTH):
                e, f, g = first_three(X, r * n * p + j, p - j)
                shifts = first_three(centre, r * p + j, p - j)
                u, v, w = first_three(factors, 1 + j, p - j)
                for i in range(first, min(n, first + _ROWS)):
                    a, b, c = first_three(X, (r * n + i) * p + j, p - j)
                    for k in range(3):
                        prefetch(Z, (r * n + i + _ROWS) * d + j + k * WIDTH)
                    Z[r, np.uintp(i), 0] = roots[own, np.uintp(i)] * factors[0]
                    root = splat(roots[own, np.uintp(i)])
                    a, b, c = a - e - shifts[0], b - f - shifts[1], c - g - shifts[2]
                    row = root * u * a, root * v * b, root * w * c
                    store_first_three(Z, (r * n + i) * d + 1 + j, p - j, row)
        for j in range(p):
            centre[np.uintp(r * p + j)] += X[np.uintp(r * n * p + j)]
