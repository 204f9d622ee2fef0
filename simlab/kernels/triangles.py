"""Stacked matrix products of which half is not needed. At most sizes they outrun BLAS.

A row is read in vectors of eight columns. The last vector of a row may be only partly filled.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.lanes import (
    WIDTH,
    kernel,
    load,
    load_first,
    prefetch,
    routine,
    splat,
    store,
    store_first,
)
from simlab.kernels.tiles import fma_three, store_three, three

_TILE = 9  # vectors summed together, which keeps the processor's units busy
_ROWS = 128  # at a time, so that every tile finds them in the cache


def gram(Z: Array, rows: Array | None = None) -> Array:
    """Z^T Z for Z (R, n, d), over all its rows or over the same `rows` (m,) of each dataset."""
    if rows is not None and len(rows) < _ROWS:  # the kernel costs more to call than BLAS takes
        own = Z[:, rows]
        return own.mT @ own
    G = lower_gram(Z, rows)
    _mirror(G)
    return G


def lower_gram(Z: Array, rows: Array | None = None) -> Array:
    """`gram`, but entries above the diagonal may be left zero."""
    replicates, n, _ = Z.shape
    blocks = (np.arange(n) if rows is None else rows)[None, None].repeat(replicates, 0)
    return block_moments(Z, np.zeros((replicates, n)), blocks)[0][:, 0]


def block_moments(U: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    """`lower_gram` (R, S, d, d) and U^T y (R, S, d) over each padded block of `rows` (R, S, m)."""
    replicates, splits, _ = rows.shape
    d = U.shape[2]
    vectors = -(-d // WIDTH)
    grams = np.zeros((replicates, splits, d, d))
    moments = np.empty((replicates, splits, d))
    tiles = lanes.zeros(_TILE * vectors * vectors)
    strip = lanes.zeros(_ROWS * (vectors + 1))
    rows = np.ascontiguousarray(rows)
    _moments(np.ascontiguousarray(U), y, rows, rows.ravel(), grams, moments, tiles, strip)
    return grams, moments


def times_upper(Z: Array, T: Array) -> Array:
    """Z T for Z (R, n, d) and upper-triangular T (R, d, d). It may overwrite Z."""
    Z = np.ascontiguousarray(Z)
    _times_upper(Z.reshape(-1), np.ascontiguousarray(T), lanes.zeros(_TILE))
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


@routine
def _splats(values: Array, at: int, step: int) -> Any:
    return (
        splat(values[np.uintp(at)]),
        splat(values[np.uintp(at + step)]),
        splat(values[np.uintp(at + 2 * step)]),
    )


@kernel
def _moments(
    U: Array,
    y: Array,
    rows: Array,
    listed: Array,
    grams: Array,
    moments: Array,
    tiles: Array,
    strip: Array,
) -> None:
    """A tile is one vector of columns times y, and times each column of another.

    The rows in hand are first gathered into `strip`, one vector of columns after another.
    `listed` is `rows`, flat.
    """
    replicates, splits, m = rows.shape
    _, n, d = U.shape
    vectors = (d + WIDTH - 1) >> 3
    responses = vectors * _ROWS * WIDTH
    zero = splat(0.0)
    for r in range(replicates):
        for s in range(splits):
            block = r * splits + s
            for start in range(0, m, _ROWS):
                count = min(_ROWS, m - start)
                while count and rows[r, s, np.uintp(start + count - 1)] < 0:
                    count -= 1
                ahead = block * m + min(m, start + _ROWS)  # where the next strip is listed
                for down in range(vectors):
                    i = down * WIDTH
                    for k in range(count):
                        row = rows[r, s, np.uintp(start + k)]
                        store(strip, down * _ROWS + k, load_first(U, (r * n + row) * d + i, d - i))
                        if not down:
                            strip[np.uintp(responses + k)] = y[r, np.uintp(row)]
                    for across in range(down + 1):
                        tile = _TILE * (down * vectors + across)
                        a = b = c = (zero, zero, zero)
                        if start:
                            a = three(tiles, tile)
                            b = three(tiles, tile + 3)
                            c = three(tiles, tile + 6)
                        for k in range(count):
                            if not across and n > _ROWS:
                                later = listed[np.uintp(min(ahead + k, len(listed) - 1))]
                                prefetch(U, (r * n + later) * d + min(i + WIDTH // 2, d - 1))
                            shared = load(strip, across * _ROWS + k)
                            at = (down * _ROWS + k) * WIDTH
                            first = _splats(strip, at, 1)
                            response = splat(strip[np.uintp(responses + k)])
                            a = fma_three(shared, (response, first[0], first[1]), a)
                            b = fma_three(shared, _splats(strip, at + 2, 1), b)
                            if d - i > 5:
                                c = fma_three(shared, _splats(strip, at + 5, 1), c)
                        store_three(tiles, tile, a)
                        store_three(tiles, tile + 3, b)
                        store_three(tiles, tile + 6, c)
                        if start + _ROWS >= m:
                            j = across * WIDTH
                            for t in range(min(d - i, WIDTH)):
                                at = (block * d + i + t) * d + j
                                store_first(grams, at, d - j, load(tiles, tile + 1 + t))
                            store_first(moments, block * d + j, d - j, a[0])


@kernel
def _times_upper(Z: Array, T: Array, tile: Array) -> None:
    """For a flat Z. The last columns come first, since no earlier one depends on them."""
    replicates, d, _ = T.shape
    n = len(Z) // (replicates * d)
    zero = splat(0.0)
    for r in range(replicates):
        row = 0
        while row < n:
            count, step = (_TILE, d) if row + _TILE <= n else (1, 0)
            at = (r * n + row) * d
            for j in range((d - 1) & -WIDTH, -1, -WIDTH):
                a = b = c = (zero, zero, zero)
                for k in range(min(d, j + WIDTH)):
                    shared = load_first(T, (r * d + k) * d + j, d - j)
                    a = fma_three(shared, _splats(Z, at + k, step), a)
                    b = fma_three(shared, _splats(Z, at + k + 3 * step, step), b)
                    c = fma_three(shared, _splats(Z, at + k + 6 * step, step), c)
                store_three(tile, 0, a)
                store_three(tile, 3, b)
                store_three(tile, 6, c)
                for t in range(count):
                    prefetch(Z, at + (t + 3 * _TILE) * d + j)
                    store_first(Z, at + t * d + j, d - j, load(tile, t))
            row += count
