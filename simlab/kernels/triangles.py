"""Stacked matrix products of which half is not needed. At most sizes they outrun BLAS.

A row is read in vectors of eight columns. The last vector of a row may be only partly filled.
"""

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import (
    WIDTH,
    fma,
    fma_square,
    fma_tile,
    load,
    load_first,
    load_tile,
    prefetch,
    splat,
    store,
    store_first,
    store_tile,
    unfolded,
    zero_tile,
)
from simlab.kernels.thresholds import FEWEST_GRAM_ENTRIES

_ROWS = 128  # at a time, so that every tile finds them in the cache


def gram(Z: Array, rows: Array | None = None) -> Array:
    """Z^T Z for Z (R, n, d), over all its rows or over the same `rows` (m,) of each dataset."""
    _, n, d = Z.shape
    m = n if rows is None else len(rows)
    if m < _ROWS or m * d < FEWEST_GRAM_ENTRIES:
        own = Z if rows is None else Z[:, rows]
        return own.mT @ own
    G, _ = whole_moments(Z, np.zeros(Z.shape[:2]), rows)
    _mirror(G)
    return G


def whole_moments(Z: Array, y: Array, rows: Array | None = None) -> tuple[Array, Array]:
    """`block_moments` (R, d, d) and (R, 1, d) of all the rows, or of the same `rows` (m,)."""
    replicates, n, _ = Z.shape
    blocks = (np.arange(n) if rows is None else rows)[None, None].repeat(replicates, 0)
    grams, moments, _ = block_moments(Z, y, blocks)
    return grams[:, 0], moments


def block_moments(U: Array, y: Array, rows: Array, sign: float = 1.0) -> tuple[Array, Array, Array]:
    """U^T U (R, S, d, d), U^T y (R, S, d) and y^T y (R, S) of padded blocks of `rows` (R, S, m).

    U^T U is multiplied by `sign`, and its entries above the diagonal are left zero.
    """
    replicates, splits, _ = rows.shape
    d = U.shape[2]
    vectors = -(-d // WIDTH)
    grams = np.zeros((replicates, splits, d, d))
    moments = np.zeros((replicates, splits, d))
    squares = np.zeros(replicates * splits)
    tiles = lanes.zeros(WIDTH * vectors * vectors)
    strip = lanes.zeros(_ROWS * vectors)
    U, rows = map(np.ascontiguousarray, (U, rows))
    _moments(U, y, rows, rows.ravel(), sign, grams, moments, squares, tiles, strip)
    return grams, moments, squares.reshape(replicates, splits)


def times_upper(Z: Array, T: Array) -> Array:
    """Z T for Z (R, n, d) and upper-triangular T (R, d, d). It may overwrite Z."""
    Z = np.ascontiguousarray(Z)
    _times_upper(Z, np.ascontiguousarray(T))
    return Z


@kernel
def _mirror(G: Array) -> None:
    """Copy the lower triangle to the upper, in strips that suit the cache."""
    replicates, d, _ = G.shape
    for r in range(replicates):
        for first in range(0, d, 2 * WIDTH):
            stop = min(d, first + 2 * WIDTH)
            for j in range(stop):
                for i in range(max(first, j + 1), stop):
                    G[r, j, np.uintp(i)] = G[r, np.uintp(i), j]


@kernel
def _moments(
    U: Array,
    y: Array,
    rows: Array,
    listed: Array,
    sign: float,
    grams: Array,
    moments: Array,
    squares: Array,
    tiles: Array,
    strip: Array,
) -> None:
    """A tile is one vector of columns times each column of another. `listed` is `rows`, flat.

    A tile on the diagonal also gathers its columns of the rows in hand into `strip`, where the
    tiles to its left and below it find them.
    """
    replicates, splits, m = rows.shape
    _, n, d = U.shape
    step = m // (m // _ROWS + 1) + 1  # runs are equally long, since each fetches the next
    for r in range(replicates):
        for block in range(r * splits, (r + 1) * splits):
            for start in range(0, m, step):
                first = block * m + start
                count = min(step, m - start)
                ahead = min(first + count, len(listed) - count)  # the rows to fetch meanwhile
                next_rows = n * (r + (ahead >= (r + 1) * splits * m))
                while count and listed[np.uintp(first + count - 1)] < 0:
                    count -= 1
                tile = 0
                for i in range(0, d, WIDTH):
                    own = i * _ROWS
                    for j in range(i, -1, -WIDTH):
                        sums = load_tile(tiles, tile) if start else zero_tile()
                        if j == i:
                            moment = load_first(moments, block * d + i, d - i)
                            square = load_first(squares, block, 1)
                            for k in range(count):
                                row = listed[np.uintp(first + k)]
                                coming = (next_rows + listed[np.uintp(ahead + k)]) * d
                                prefetch(U, coming + i)
                                prefetch(U, coming + d - 1)
                                x = load_first(U, (r * n + row) * d + i, d - i)
                                store(strip, (own >> 3) + k, x)
                                response = splat(y[r, np.uintp(row)])
                                moment = fma(response, x, moment)
                                square = fma(response, response, square)
                                sums = fma_square(x, sums)
                            store_first(moments, block * d + i, d - i, moment)
                            store_first(squares, block, 1 - i, square)
                            sums = unfolded(sums) if start + step >= m else sums
                        else:
                            for k in range(count):
                                x = load(strip, (j >> 3) * _ROWS + k)
                                sums = fma_tile(strip, own + k * WIDTH, 1, x, sums)
                        store_tile(tiles, tile, sums)
                        if start + step >= m:
                            for t in range(min(d - i, WIDTH)):
                                at = (block * d + i + t) * d + j
                                store_first(grams, at, d - j, splat(sign) * load(tiles, tile + t))
                        tile += WIDTH


@kernel
def _times_upper(Z: Array, T: Array) -> None:
    """The last columns come first, since no earlier one depends on them."""
    replicates, n, d = Z.shape
    for r in range(replicates):
        row = 0
        while row < n:
            count, step = (WIDTH, d) if row + WIDTH <= n else (1, 0)
            at = (r * n + row) * d
            for stop in range(d, 0, -WIDTH):
                j = max(stop - WIDTH, 0)
                sums = zero_tile()
                for k in range(stop):
                    x = load_first(T, (r * d + k) * d + j, stop - j)
                    sums = fma_tile(Z, at + k, step, x, sums)
                for t in range(WIDTH):
                    prefetch(Z, at + (t + 3 * WIDTH) * d + j)
                    store_first(Z, at + t * step + j, stop - j, sums[t])
            row += count
