"""Products with one design U, and conjugate gradients built on them.

U is held in tiles: four vectors of consecutive rows for each column in turn. A product then
streams through memory, and finds the tile in the cache on its way back. Hessian products only steer
Newton's method, so they read a copy in single precision, at twice the speed.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.jit import inlined, kernel, routine
from simlab.kernels.lanes import (
    WIDTH,
    fma_singles,
    load,
    splat,
    splat_singles,
    store,
    total_singles,
)

ROWS = 4 * WIDTH  # of a tile of doubles; one of singles has twice as many


class Tiles(NamedTuple):
    """The columns of U over their `lengths`, with rows of zeros to fill the last tile."""

    doubles: Array  # (2 T, d, ROWS)
    singles: Array  # (T, d, 2 ROWS)
    lengths: Array  # (d,)


class System(NamedTuple):
    """Equations in U' W U + diag(shift) for k scores, and room to solve them."""

    weights: Array  # W (T, k, k, 2 ROWS), in singles
    moves: Array  # (k, 2 ROWS) singles: U x on one tile
    sums: Array  # room for two vectors of partial sums for each entry
    rounded: Array  # the x of a product, in singles
    diagonal: Array
    right: Array
    solution: Array
    residual: Array
    direction: Array
    product: Array


def system(tiles: Tiles, k: int) -> System:
    count, d, rows = tiles.singles.shape
    return System(
        buffer(count, k, k, rows, dtype=np.float32),
        buffer(k, rows, dtype=np.float32),
        buffer(2 * k * d, WIDTH),
        np.zeros(k * d, np.float32),
        *np.zeros((6, k * d)),
    )


def buffer(*shape: int, dtype: type = np.float64) -> Array:
    """Aligned zeros, whose last axis is a whole number of vectors."""
    vectors = math.prod(shape) * np.dtype(dtype).itemsize // (8 * WIDTH)
    return lanes.zeros(vectors).view(dtype).reshape(shape)


def tiled(U: Array) -> Tiles:
    n, d = U.shape
    count = -(-n // (2 * ROWS))
    lengths = np.zeros(d)
    tiles = Tiles(buffer(2 * count, d, ROWS), buffer(count, d, 2 * ROWS, dtype=np.float32), lengths)
    _transpose(np.ascontiguousarray(U), lengths, tiles.doubles, tiles.singles)
    return tiles


@kernel
def _transpose(U: Array, lengths: Array, doubles: Array, singles: Array) -> None:
    n, d = U.shape
    for i in range(n):
        for j in range(d):
            lengths[j] += U[i, j] * U[i, j]
    for j in range(d):
        lengths[j] = math.sqrt(lengths[j]) if lengths[j] else 1
    for t in range(len(doubles)):
        for j in range(d):
            factor = 1 / lengths[j]
            for i in range(min(ROWS, n - t * ROWS)):
                value = U[np.uintp(t * ROWS + i), j] * factor
                doubles[t, j, i] = value
                singles[t >> 1, j, np.uintp((t & 1) * ROWS + i)] = value


@inlined
def four(values: Array, at: int) -> Any:
    """The four vectors that hold a tile's rows."""
    at *= 4
    return load(values, at), load(values, at + 1), load(values, at + 2), load(values, at + 3)


@inlined
def along(tiles: Array, t: int, z: Array, a: int, out: Array, splat: Any, fma: Any) -> None:
    """out[a] = U z[a] on the rows of tile t, with the instructions for the tiles' precision."""
    d = tiles.shape[1]
    e = f = g = h = splat(0.0)
    for j in range(d):
        column = four(tiles, t * d + j)
        factor = splat(z[np.uintp(a * d + j)])
        e, f = fma(column[0], factor, e), fma(column[1], factor, f)
        g, h = fma(column[2], factor, g), fma(column[3], factor, h)
    for v, value in enumerate((e, f, g, h)):
        store(out, 4 * a + v, value)


@routine
def _hessian_product(singles: Array, weights: Array, x: Array, moves: Array, sums: Array) -> None:
    """Leave U' W U x in `sums`, which holds a vector of partial sums for each entry."""
    k = len(moves)
    d = singles.shape[1]
    for j in range(k * d):
        store(sums, j, splat(0.0))
    for t in range(len(singles)):
        for a in range(k):
            along(singles, t, x, a, moves, splat_singles, fma_singles)
        for a in range(k):
            e = f = g = h = splat(0.0)
            for b in range(k):
                weight, move = four(weights, (t * k + a) * k + b), four(moves, b)
                e, f = fma_singles(weight[0], move[0], e), fma_singles(weight[1], move[1], f)
                g, h = fma_singles(weight[2], move[2], g), fma_singles(weight[3], move[3], h)
            for j in range(d):
                column = four(singles, t * d + j)
                summed = fma_singles(column[0], e, fma_singles(column[1], f, load(sums, a * d + j)))
                summed = fma_singles(column[2], g, fma_singles(column[3], h, summed))
                store(sums, a * d + j, summed)


@routine
def largest_move(singles: Array, H: System) -> float:
    """The largest entry of |U solution|."""
    moves = H.moves
    for j in range(len(H.rounded)):
        H.rounded[j] = H.solution[j]
    largest = 0.0
    for t in range(len(singles)):
        for a in range(len(moves)):
            along(singles, t, H.rounded, a, moves, splat_singles, fma_singles)
            for i in range(2 * ROWS):
                largest = max(largest, abs(moves[a, i]))
    return largest


@routine
def conjugate_gradients(
    singles: Array, H: System, shift: Array, tolerance: float, most: int
) -> bool:
    """Set the `solution`, with the `diagonal` as preconditioner.

    Says whether the residual fell by the factor `tolerance` within the `most` products.
    """
    weights, moves, sums, rounded, diagonal, right, x, residual, direction, product = H
    size = 0.0
    for j in range(len(x)):
        residual[j] = right[j]
        direction[j] = right[j] / diagonal[j]
        size += right[j] * direction[j]
        x[j] = 0
    enough = size * tolerance * tolerance
    for _ in range(most):
        if not size > enough:
            break
        for j in range(len(x)):
            rounded[j] = direction[j]
        _hessian_product(singles, weights, rounded, moves, sums)
        curvature = 0.0
        for j in range(len(x)):
            product[j] = total_singles(load(sums, j)) + shift[j] * direction[j]
            curvature += product[j] * direction[j]
        if not curvature > 0:
            return False
        length = size / curvature
        before = size
        size = 0.0
        for j in range(len(x)):
            x[j] += length * direction[j]
            residual[j] -= length * product[j]
            size += residual[j] * residual[j] / diagonal[j]
        for j in range(len(x)):
            direction[j] = residual[j] / diagonal[j] + size / before * direction[j]
    return size <= enough
