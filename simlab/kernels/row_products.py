"""Products of chosen rows of a `Smoother`'s U with vectors.

Each row in hand first gets a vector of partial sums, and these are added up eight rows at a time.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import (
    WIDTH,
    fma,
    load,
    load_tile,
    maximum,
    prefetch,
    splat,
    store,
    store_first,
    totals,
)
from simlab.kernels.tiles import first_three

_ROWS = 64  # at a time, so that every vector of columns finds them in the cache


def predict_blocks(U: Array, z: Array, level: Array, rows: Array) -> Array:
    """level + U z at each block's rows (R, S, m), for its own z (R, S, L, r): (R, S, L, m)."""
    predictions = np.empty((*z.shape[:3], rows.shape[2]))
    U, z, level, rows = map(np.ascontiguousarray, (U, z, level, rows))
    _predict(U, z, level, rows, predictions, lanes.zeros(_ROWS))
    return predictions


def delete_rows(
    U: Array, weights: Array, base: Array, z: Array, y: Array, level: Array, rows: Array
) -> tuple[Array, Array, Array]:
    """The held-out predictions and errors (R, L, S) of rows (R, S), and 1 over their entries of M.

    The residuals M y are base (y - level) + U z, for z (R, L, r).
    """
    predictions, errors, inverses = np.empty((3, *z.shape[:2], rows.shape[1]))
    U, weights, z, y, level, rows = map(np.ascontiguousarray, (U, weights, z, y, level, rows))
    work = lanes.zeros(2 * _ROWS), np.zeros(_ROWS)
    _delete(U, weights, base, z, y, level, rows, predictions, errors, inverses, work)
    return predictions, errors, inverses


@kernel
def _predict(U: Array, z: Array, level: Array, rows: Array, out: Array, sums: Array) -> None:
    replicates, splits, path, rank = z.shape
    n = U.shape[1]
    m = rows.shape[2]
    for r in range(replicates):
        for s in range(splits):
            for start in range(0, m, _ROWS):
                count = min(_ROWS, m - start)
                for model in range((r * splits + s) * path, (r * splits + s + 1) * path):
                    for k in range(0, rank, 3 * WIDTH):
                        e, f, g = first_three(z, model * rank + k, rank - k)
                        for i in range(count):
                            row = max(rows[r, s, np.uintp(start + i)], 0)
                            a, b, c = first_three(U, (r * n + row) * rank + k, rank - k)
                            earlier = load(sums, i) if k else splat(0.0)
                            store(sums, i, fma(a, e, fma(b, f, fma(c, g, earlier))))
                    for i in range(0, count, WIDTH):
                        values = splat(level[r, 0]) + totals(load_tile(sums, i))
                        store_first(out, model * m + start + i, count - i, values)


@kernel
def _delete(
    U: Array,
    weights: Array,
    base: Array,
    z: Array,
    y: Array,
    level: Array,
    rows: Array,
    predictions: Array,
    errors: Array,
    inverses: Array,
    work: Any,
) -> None:
    """`sums` holds the partial sums for the residuals, and then those for the diagonal of M."""
    sums, responses = work
    replicates, path, rank = z.shape
    n = U.shape[1]
    splits = rows.shape[1]
    for r in range(replicates):
        own_base = splat(base[r])
        for start in range(0, splits, _ROWS):
            count = min(_ROWS, splits - start)
            for model in range(r * path, (r + 1) * path):
                for k in range(0, rank, 3 * WIDTH):
                    e, f, g = first_three(z, model * rank + k, rank - k)
                    u, v, w = first_three(weights, model * rank + k, rank - k)
                    for i in range(count):
                        row = max(rows[r, np.uintp(start + i)], 0)
                        responses[i] = y[r, np.uintp(row)]
                        a, b, c = first_three(U, (r * n + row) * rank + k, rank - k)
                        for t in range(3):
                            prefetch(U, (r * n + row + _ROWS) * rank + k + t * WIDTH)
                        fit = load(sums, i) if k else splat(0.0)
                        entry = load(sums, _ROWS + i) if k else splat(0.0)
                        store(sums, i, fma(a, e, fma(b, f, fma(c, g, fit))))
                        store(sums, _ROWS + i, fma(a * a, u, fma(b * b, v, fma(c * c, w, entry))))
                for i in range(0, count, WIDTH):
                    response = load(responses, i >> 3)
                    centred = response - splat(level[r, 0])
                    residual = fma(own_base, centred, totals(load_tile(sums, i)))
                    diagonal = own_base + totals(load_tile(sums, _ROWS + i))
                    inverse = splat(1.0) / maximum(diagonal, splat(1e-100))
                    at = model * splits + start + i
                    store_first(predictions, at, count - i, response - residual * inverse)
                    store_first(errors, at, count - i, residual * inverse)
                    store_first(inverses, at, count - i, inverse)
