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
    any_word_within,
    fma,
    inlined,
    kernel,
    load,
    load_tile,
    maximum,
    routine,
    splat,
    splat_words,
    store,
    store_tile,
    total,
    zero_tile,
)
from simlab.kernels.selection import GROUP, LAST, RUN, VECTORS, insert, key, read

_BLOCK = 64  # rows that share a bounding box
_COLUMNS = 1024  # taken at a time, so that the queries stay in the cache
_BOXED = 12  # the most columns that a box covers: it could rule nothing out with more
_UNBOXED = 4 * _BLOCK  # with so few rows, boxes would not repay their making


def nearest(X: Array, eligible: Array, queries: Array, depth: int) -> Array:
    """(R, m, depth) int32: the `eligible` (R, n) rows of X (R, n, p) nearest to each query.

    `queries` is (R, m, p). Equally distant rows come in the order of their indices. Where the rows
    at a finite distance run out, the entries are -1.
    """
    replicates, n, p = X.shape
    X = np.ascontiguousarray(X)
    rows = _visits(X, n)
    sizes = np.count_nonzero(eligible, axis=1)
    if (sizes < n).any():
        eligible_first = np.take_along_axis(~eligible, rows, 1).argsort(kind="stable")
        rows = np.take_along_axis(rows, eligible_first, 1)
    blocks = n // _BLOCK + 1
    boxes = np.empty((replicates, blocks, 2, min(p, _BOXED) if n > _UNBOXED else 0))
    if boxes.size:
        boxes[:] = [[np.inf], [-np.inf]]
        _enclose(X, rows, sizes, boxes)
    ranking = np.empty((*queries.shape[:2], depth), np.int32)
    trailing = (1 << n.bit_length()) - 1  # the bits of a key that hold its row
    keys = lanes.zeros(2 * (depth // RUN + 1) * RUN).reshape(2, -1)
    _rank(
        X,
        rows,
        sizes,
        boxes,
        np.ascontiguousarray(queries),
        _visits(queries, n),
        ranking,
        trailing,
        lanes.zeros(VECTORS * (p + 1)),
        lanes.zeros(VECTORS * blocks),
        lanes.zeros(VECTORS * (n + RUN)),
        keys,
        lanes.zeros(_BLOCK),
        keys.view(np.int32),
        np.empty((2, trailing + RUN), np.int32),
        np.empty((GROUP, depth)),
        np.zeros(GROUP),
    )
    return ranking


def _visits(points: Array, n: int) -> Array:
    """(R, m): an order for the points (R, m, p) in a search of n rows. It changes only the time."""
    replicates, m, p = points.shape
    for_a_tree = 1 < p <= _BOXED and n >= _UNBOXED * 2**p
    if p <= 2 and n > _UNBOXED and not for_a_tree:
        return points[..., 0].argsort()
    if not for_a_tree or not np.isfinite(points).all():
        return np.tile(np.arange(m), (replicates, 1))
    from scipy.spatial import KDTree

    return np.stack([KDTree(each, GROUP).indices for each in points])


@kernel
def _enclose(X: Array, rows: Array, sizes: Array, boxes: Array) -> None:
    """Widen `boxes` (R, blocks, 2, q) to the range of each block's rows in the first q columns."""
    for r in range(len(X)):
        for i in range(sizes[r]):
            box = boxes[r, i // _BLOCK]
            for j in range(box.shape[1]):
                value = X[r, np.uintp(rows[r, i]), j]
                box[0, j], box[1, j] = min(box[0, j], value), max(box[1, j], value)


@routine
def _gaps(boxes: Array, Q: Array, gaps: Array) -> int:
    """Squared distances from the queries to the boxes, rounded down. Gives the closest box."""
    zero = splat(0.0)
    closest = 0
    least = np.inf
    for b in range(len(boxes)):
        overall = zero
        for v in range(VECTORS):
            square = zero
            for j in range(boxes.shape[2]):
                q = load(Q, VECTORS * j + v)
                gap = maximum(maximum(splat(boxes[b, 0, j]) - q, q - splat(boxes[b, 1, j])), zero)
                square = fma(gap, gap, square)
            overall = overall + store(gaps, VECTORS * b + v, square * splat(1 - 1e-10))
        if total(overall) < least:
            closest = b
            least = total(overall)
    return closest


@routine
def _add_squares(sums: Any, x: Any, q: Any) -> Any:
    a, b, c, d = q[0] - x, q[1] - x, q[2] - x, q[3] - x
    return fma(a, a, sums[0]), fma(b, b, sums[1]), fma(c, c, sums[2]), fma(d, d, sums[3])


@routine
def _add_two_rows(tile: Any, x: float, y: float, q: Any) -> Any:
    a, b, c, d, e, f, g, h = tile
    a, b, c, d = _add_squares((a, b, c, d), splat(x), q)
    e, f, g, h = _add_squares((e, f, g, h), splat(y), q)
    return a, b, c, d, e, f, g, h


@inlined
def _row(rows: Array, i: int, stop: int) -> np.uintp:
    """The last is repeated to fill a four."""
    return np.uintp(rows[np.uintp(min(i, stop - 1))])


@inlined
def _distances(X: Array, rows: Array, start: int, stop: int, Q: Array, out: Array) -> None:
    """Squared distances from the queries to some of the rows, four at a time: 16 sums."""
    for first in range(0, X.shape[1], _COLUMNS):
        for i in range(start, stop, 4):
            a, b = _row(rows, i, stop), _row(rows, i + 1, stop)
            c, d = _row(rows, i + 2, stop), _row(rows, i + 3, stop)
            upper = lower = zero_tile()
            if first:
                upper, lower = load_tile(out, 4 * i), load_tile(out, 4 * i + 8)
            for j in range(first, min(first + _COLUMNS, X.shape[1])):
                at = np.uintp(j)
                q = load_tile(Q, 4 * j)  # of which the first four are this column's
                upper = _add_two_rows(upper, X[a, at], X[b, at], q)
                lower = _add_two_rows(lower, X[c, at], X[d, at], q)
            store_tile(out, 4 * i, upper)
            store_tile(out, 4 * i + 8, lower)


@inlined
def _keep(wanted: int, start: int, stop: int, visited: Array, distances: Array) -> int:
    """Close up the wanted runs, so that the distances stay in the cache. Gives where they end."""
    end = start
    for i in range(start, stop, RUN):
        if wanted >> (i - start) & 1:
            for j in range(VECTORS * RUN if end < i else 0):
                visited[np.uintp(end + j // VECTORS)] = visited[np.uintp(i + j // VECTORS)]
                store(distances, VECTORS * end + j, load(distances, VECTORS * i + j))
            end += RUN
    return end


@inlined
def _search(
    X: Array,
    rows: Array,
    Q: Array,
    gaps: Array,
    closest: int,
    depth: int,
    trailing: int,
    keys: Array,
    new: Array,
    distances: Array,
    visited: Array,
) -> int:
    """Leave the sorted keys of the queries in Q, going outwards from the `closest` block.

    Gives how many of the `visited` rows could be among the nearest, and leaves their `distances`.
    """
    blocks = (len(rows) + _BLOCK - 1) // _BLOCK
    for at in range(keys.size // WIDTH):
        store(keys, at, splat_words(LAST))
    count = 0
    for turn in range(2 * blocks):
        block = closest + (-(turn + 1) // 2 if turn % 2 else turn // 2)
        near = False
        for half in range(len(keys) if 0 <= block < blocks else 0):
            least = key(gaps, VECTORS * block + 2 * half, np.int32(0), trailing)
            near |= any_word_within(least, load(keys[half], depth - 1))
        if not near:
            continue
        start = count
        for i in range(block * _BLOCK, min((block + 1) * _BLOCK, len(rows))):
            visited[np.uintp(count)] = rows[np.uintp(i)]
            count += 1
        _distances(X, visited, start, count, Q, distances)
        while count % RUN:  # the last run is padded
            visited[np.uintp(count)] = trailing
            for v in range(VECTORS):
                store(distances, VECTORS * count + v, splat(np.inf))
            count += 1
        wanted = 0  # a bit for each run
        for half in range(len(keys)):
            for i in range(start, count):  # apart from the merging, so that neither waits
                row = visited[np.uintp(i)]
                store(new, i - start, key(distances, VECTORS * i + 2 * half, row, trailing))
            for i in range(start, count, RUN):
                run = load_tile(new, i - start)
                wanted |= insert(keys[half], depth, i, run, trailing) << (i - start)
        count = _keep(wanted, start, count, visited, distances)
    return count


@kernel
def _rank(
    X: Array,
    rows: Array,
    sizes: Array,
    boxes: Array,
    queries: Array,
    query_order: Array,
    ranking: Array,
    trailing: int,
    Q: Array,
    gaps: Array,
    distances: Array,
    keys: Array,
    new: Array,
    words: Array,
    lists: Array,
    exact: Array,
    bars: Array,
) -> None:
    replicates, m, depth = ranking.shape
    p = X.shape[2]
    visited, places = lists[0], lists[1]
    for r in range(replicates):
        eligible = rows[r, : sizes[r]]
        for start in range(0, m, GROUP):
            own = query_order[r, start : start + GROUP]
            for first in range(0, p, _BLOCK):  # a transposition, in strips that suit the cache
                for q in range(GROUP):
                    source = np.uintp(own[np.uintp(min(q, len(own) - 1))])
                    for j in range(first, min(p, first + _BLOCK)):
                        Q[np.uintp(j * GROUP + q)] = queries[r, source, np.uintp(j)]
            closest = _gaps(boxes[r], Q, gaps)
            count = _search(
                X[r], eligible, Q, gaps, closest, depth, trailing, keys, new, distances, visited
            )
            read(ranking[r], own, words, trailing, distances, visited[:count], places, exact, bars)
