"""Gram matrices of one design under many sets of row weights, eight sets at a time."""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined, routine
from simlab.kernels.lanes import WIDTH, fma, load, load_first, splat, store, store_first

_TILE = 3
_ROWS = 128  # at a time, so that every tile finds them in the cache


def pad(values: Array, fill: float = 0.0) -> Array:
    """A copy whose last axis is a whole number of tiles."""
    d = values.shape[-1]
    padded = np.full((*values.shape[:-1], d + -d % _TILE), fill, float)
    padded[..., :d] = values
    return padded


@routine
def three(values: Array, at: int) -> Any:
    """Three vectors in a row. Kernels work on threes, which keeps the processor's units busy."""
    return load(values, at), load(values, at + 1), load(values, at + 2)


@inlined
def first_three(values: Array, at: int, count: int) -> Any:
    """`load_first` for three vectors in a row."""
    return (
        load_first(values, at, count),
        load_first(values, at + WIDTH, count - WIDTH),
        load_first(values, at + 2 * WIDTH, count - 2 * WIDTH),
    )


@inlined
def store_first_three(values: Array, at: int, count: int, given: Any) -> None:
    store_first(values, at, count, given[0])
    store_first(values, at + WIDTH, count - WIDTH, given[1])
    store_first(values, at + 2 * WIDTH, count - 2 * WIDTH, given[2])


@routine
def store_three(values: Array, at: int, given: Any) -> None:
    store(values, at, given[0])
    store(values, at + 1, given[1])
    store(values, at + 2, given[2])


@routine
def splat_three(U: Array, row: int, column: int) -> Any:
    i = np.uintp(row)
    first, second, third = np.uintp(column), np.uintp(column + 1), np.uintp(column + 2)
    return splat(U[i, first]), splat(U[i, second]), splat(U[i, third])


@routine
def fma_three(a: Any, b: Any, c: Any) -> Any:
    return fma(a, b[0], c[0]), fma(a, b[1], c[1]), fma(a, b[2], c[2])


@routine
def gram_lanes(U: Array, weights: Array, shift: Array, G: Array) -> None:
    """The lower triangle of G = U' diag(weights) U + diag(shift), for a padded U (n, d)."""
    n, d = U.shape
    for j in range(d):
        for k in range(j - j % _TILE + _TILE):
            store(G, j * d + k, splat(0.0))
        store(G, j * d + j, load(shift, j))
    for start in range(0, n, _ROWS):
        for j in range(0, d, _TILE):
            for k in range(0, j + 1, _TILE):
                at = j * d + k
                a, b, c = three(G, at), three(G, at + d), three(G, at + 2 * d)
                for i in range(start, min(n, start + _ROWS)):
                    weight = load(weights, i)
                    left, right = splat_three(U, i, j), splat_three(U, i, k)
                    a = fma_three(weight * left[0], right, a)
                    b = fma_three(weight * left[1], right, b)
                    c = fma_three(weight * left[2], right, c)
                store_three(G, at, a)
                store_three(G, at + d, b)
                store_three(G, at + 2 * d, c)


@routine
def fill_lane(buffer: Array, lane: int, values: Array, row: int) -> None:
    for i in range(values.shape[1]):
        buffer[np.uintp(i * WIDTH + lane)] = values[np.uintp(row), np.uintp(i)]


@routine
def read_lane(buffer: Array, lane: int, values: Array, row: int) -> None:
    for i in range(values.shape[1]):
        values[np.uintp(row), np.uintp(i)] = buffer[np.uintp(i * WIDTH + lane)]
