"""Exact nearest neighbours, in memory that does not grow with the number of pairs.

Each lane holds one query. Distances are sums of squared differences, which a huge offset does not
disturb and which are equal to the last bit for copies of a row. Rows come in blocks, and a block
whose bounding box is too far from a group of queries is skipped: with few columns, nearly all are.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.lanes import (
    WIDTH,
    any_lane,
    fma,
    kernel,
    less,
    load,
    maximum,
    routine,
    splat,
    store,
    total,
    where,
)
from simlab.kernels.selection import SHALLOW, precedes, select

_VECTORS = 4  # of queries, which meet four rows at a time: sixteen sums stay in registers
_BLOCK = 64  # rows whose distances are held at once
_COLUMNS = 1024  # taken at a time, so that the queries stay in the cache
_BOXED = 12  # the most columns that a box covers: it could rule nothing out with more


def nearest(X: Array, eligible: Array, queries: Array, depth: int) -> Array:
    """(R, m, depth) int32: the `eligible` (R, n) rows of X (R, n, p) nearest to each query.

    `queries` is (R, m, p). Equally distant rows come in the order of their indices. Where the rows
    at a finite distance run out, the entries are -1.
    """
    ranking = np.full((*queries.shape[:2], depth), -1, np.int32)
    room = depth + 16 if depth <= SHALLOW else 3 * depth
    _rank(
        np.ascontiguousarray(X),
        np.ascontiguousarray(eligible),
        np.ascontiguousarray(queries),
        _visits(X, X.shape[1]),
        _visits(queries, X.shape[1]),
        ranking,
        lanes.zeros(_VECTORS * X.shape[2]),
        lanes.zeros(_VECTORS * _BLOCK),
        lanes.zeros(2 * _VECTORS * (room + 1)),
        lanes.zeros(_VECTORS * (X.shape[1] // _BLOCK + 1)),
        np.empty(_VECTORS, np.int64),
        np.empty(X.shape[1], np.int64),
        np.empty((X.shape[1] // _BLOCK + 1, 2, min(X.shape[2], _BOXED))),
    )
    return ranking


def _visits(points: Array, n: int) -> Array:
    """(R, m): an order for the points (R, m, p) in a search of n rows. It changes only the time."""
    replicates, m, p = points.shape
    if p > _BOXED or n < 4 * _BLOCK * 2**p or not np.isfinite(points).all():
        return np.tile(np.arange(m), (replicates, 1))
    if p == 1:
        return points[..., 0].argsort()
    from scipy.spatial import KDTree

    return np.stack([KDTree(each, _VECTORS * WIDTH).indices for each in points])


@routine
def _enclose(X: Array, rows: Array, box: Array) -> None:
    """Set `box` (2, q) to the range of these rows in the first q columns."""
    for j in range(box.shape[1]):
        box[0, j], box[1, j] = np.inf, -np.inf
    for row in rows:
        for j in range(box.shape[1]):
            value = X[np.uintp(row), j]
            box[0, j], box[1, j] = min(box[0, j], value), max(box[1, j], value)


@routine
def _gaps(boxes: Array, Q: Array, gaps: Array) -> int:
    """Squared distances from the queries to the boxes, rounded down. Gives the closest box."""
    zero = splat(0.0)
    closest = 0
    least = np.inf
    for b in range(len(boxes)):
        overall = zero
        for v in range(_VECTORS):
            square = zero
            for j in range(boxes.shape[2]):
                q = load(Q, _VECTORS * j + v)
                gap = maximum(maximum(splat(boxes[b, 0, j]) - q, q - splat(boxes[b, 1, j])), zero)
                square = fma(gap, gap, square)
            overall = overall + store(gaps, _VECTORS * b + v, square * splat(1 - 1e-10))
        if total(overall) < least:
            closest = b
            least = total(overall)
    return closest


@routine
def _add_squares(sums: Any, q: Any, x: Any) -> Any:
    a, b, c, d = q - x[0], q - x[1], q - x[2], q - x[3]
    return fma(a, a, sums[0]), fma(b, b, sums[1]), fma(c, c, sums[2]), fma(d, d, sums[3])


@routine
def _resume(out: Array, at: int, started: bool) -> Any:
    if started:
        return load(out, at), load(out, at + 1), load(out, at + 2), load(out, at + 3)
    return splat(0.0), splat(0.0), splat(0.0), splat(0.0)


@routine
def _distances(X: Array, rows: Array, Q: Array, first: int, out: Array) -> None:
    """Squared distances from the queries to up to _BLOCK rows: the columns' share from `first`."""
    last = len(rows) - 1
    started = first > 0
    for i in range(0, len(rows), 4):
        e, f = np.uintp(rows[i]), np.uintp(rows[min(i + 1, last)])
        g, h = np.uintp(rows[min(i + 2, last)]), np.uintp(rows[min(i + 3, last)])
        a, b = _resume(out, i, started), _resume(out, _BLOCK + i, started)
        c, d = _resume(out, 2 * _BLOCK + i, started), _resume(out, 3 * _BLOCK + i, started)
        for j in range(first, min(first + _COLUMNS, X.shape[1])):
            at = np.uintp(j)
            x = splat(X[e, at]), splat(X[f, at]), splat(X[g, at]), splat(X[h, at])
            a = _add_squares(a, load(Q, _VECTORS * j), x)
            b = _add_squares(b, load(Q, _VECTORS * j + 1), x)
            c = _add_squares(c, load(Q, _VECTORS * j + 2), x)
            d = _add_squares(d, load(Q, _VECTORS * j + 3), x)
        for k in range(4):
            store(out, i + k, a[k])
            store(out, _BLOCK + i + k, b[k])
            store(out, 2 * _BLOCK + i + k, c[k])
            store(out, 3 * _BLOCK + i + k, d[k])


@routine
def _admit(distances: Array, rows: Array, v: int, pairs: Array, held: int, depth: int) -> int:
    """Add the rows that beat the bar in some lane of vector v. Gives how many are then held.

    The bar is the pair after the room for the rest. When that is full, the best `depth` stay and
    the last of them becomes the bar.
    """
    room = len(pairs) // (2 * _VECTORS * WIDTH) - 1
    far = splat(np.inf)
    first = 2 * v * (room + 1)
    at = first + 2 * room
    bar = load(pairs, at), load(pairs, at + 1)
    for i in range(len(rows)):
        distance = load(distances, v * _BLOCK + i)
        row = splat(rows[i])
        store(pairs, first + 2 * held, where(less(distance, far), distance, far))
        store(pairs, first + 2 * held + 1, row)
        held += any_lane(precedes(distance, row, bar[0], bar[1]))
        if held == room:
            select(pairs, first, room, depth)
            held = depth
            last = first + 2 * depth - 2
            bar = store(pairs, at, load(pairs, last)), store(pairs, at + 1, load(pairs, last + 1))
    return held


@routine
def _search(
    X: Array,
    rows: Array,
    gaps: Array,
    closest: int,
    Q: Array,
    distances: Array,
    pairs: Array,
    held: Array,
    depth: int,
) -> None:
    """Leave the sorted pairs of the queries in Q, going outwards from the `closest` block."""
    span = len(pairs) // (_VECTORS * WIDTH)
    blocks = (len(rows) + _BLOCK - 1) // _BLOCK
    for v in range(len(held)):
        held[v] = depth if depth <= SHALLOW else 0
        for at in range(v * span, (v + 1) * span, 2):
            store(pairs, at, splat(np.inf))
            store(pairs, at + 1, splat(-1.0))
    for turn in range(2 * blocks):
        block = closest + (-(turn + 1) // 2 if turn % 2 else turn // 2)
        measured = False
        for v in range(len(held) if 0 <= block < blocks else 0):
            beyond = less(load(pairs, (v + 1) * span - 2), load(gaps, _VECTORS * block + v))
            if any_lane(splat(1.0) - beyond):
                some = rows[block * _BLOCK : (block + 1) * _BLOCK]
                for first in range(0, 0 if measured else X.shape[1], _COLUMNS):
                    _distances(X, some, Q, first, distances)
                held[v] = _admit(distances, some, v, pairs, held[v], depth)
                measured = True
    for v in range(len(held)):
        select(pairs, v * span, held[v], depth)


@kernel
def _rank(
    X: Array,
    eligible: Array,
    queries: Array,
    row_order: Array,
    query_order: Array,
    ranking: Array,
    Q: Array,
    distances: Array,
    pairs: Array,
    gaps: Array,
    held: Array,
    listed: Array,
    boxes: Array,
) -> None:
    replicates, m, depth = ranking.shape
    p = X.shape[2]
    span = len(pairs) // (_VECTORS * WIDTH)
    group = _VECTORS * WIDTH
    for r in range(replicates):
        count = 0
        for row in row_order[r]:
            listed[count] = row
            count += eligible[r, row]
        rows = listed[:count]
        blocks = (count + _BLOCK - 1) // _BLOCK
        for b in range(blocks):
            _enclose(X[r], rows[b * _BLOCK : (b + 1) * _BLOCK], boxes[b])
        for start in range(0, m, group):
            own = query_order[r, start : start + group]
            for first in range(0, p, _BLOCK):  # a transposition, in strips that suit the cache
                for q in range(group):
                    source = np.uintp(own[min(q, len(own) - 1)])
                    for j in range(first, min(p, first + _BLOCK)):
                        Q[np.uintp(j * group + q)] = queries[r, source, np.uintp(j)]
            closest = _gaps(boxes[:blocks], Q, gaps)
            used = held[: (len(own) + WIDTH - 1) // WIDTH]
            _search(X[r], rows, gaps, closest, Q, distances, pairs, used, depth)
            for q in range(len(own)):
                for t in range(min(depth, held[q // WIDTH])):
                    at = (q // WIDTH * span + 2 * t) * WIDTH + q % WIDTH
                    if pairs[np.uintp(at)] < np.inf:
                        ranking[r, np.uintp(own[q]), t] = pairs[np.uintp(at + WIDTH)]
