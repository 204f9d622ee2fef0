"""Exact nearest neighbours, in memory that does not grow with the number of pairs.

A distance is a sum of squared differences in double precision, which a huge offset does not disturb
and which is equal to the last bit for copies of a row. Most are needed only in single precision,
with a query in each lane. Rows come in blocks, and a block whose bounding box is too far from a
group of queries is skipped: with few columns, nearly all are.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels import lanes
from simlab.kernels.distances import distances, error_bounds, transpose
from simlab.kernels.jit import inlined, kernel, routine
from simlab.kernels.lanes import (
    fma_singles,
    load,
    max_words,
    singles_within,
    splat,
    splat_singles,
    splat_words,
    store,
    subtract_singles,
    total_singles,
)
from simlab.kernels.selection import GROUP, LAST, RUN, ceiling, merge, offer
from simlab.kernels.ties import read, workspace

_BLOCK = 64  # rows that share a bounding box
_BOXED = 12  # the most columns that a box covers: it could rule nothing out with more
_UNBOXED = 4 * _BLOCK  # with so few rows, boxes would not repay their making


def nearest(X: Array, eligible: Array, queries: Array, depth: int) -> Array:
    """(R, m, depth) int32: the `eligible` (R, n) rows of X (R, n, p) nearest to each query.

    `queries` is (R, m, p). Equally distant rows come in the order of their indices. Where the rows
    at a finite distance run out, the entries are -1.
    """
    replicates, n, p = X.shape
    X = np.ascontiguousarray(X, float)
    rows = _visits(X, n)
    if n > _UNBOXED:
        eligible = _without_spare_copies(X, eligible, depth)
    sizes = np.full(replicates, n)
    if not eligible.all():
        sizes = np.count_nonzero(eligible, axis=1)
        eligible_first = np.take_along_axis(~eligible, rows, 1).argsort(kind="stable")
        rows = np.take_along_axis(rows, eligible_first, 1)
    a, b, c = X[:, 0], X[:, n // 2], X[:, -1]
    # Single precision is finest near 0, so points are centred. A median resists an outlier.
    centres = np.fmax(np.fmin(a, b), np.fmin(np.fmax(a, b), c))
    boxes = np.empty((replicates, 1, 2, 0))
    if n > _UNBOXED:
        boxes = np.empty((replicates, n // _BLOCK + 1, 2, min(p, _BOXED)))
        boxes[:] = [[np.inf], [-np.inf]]
        _enclose(X, rows, sizes, boxes)
        with np.errstate(over="ignore", invalid="ignore"):
            boxes -= centres[:, None, None, :_BOXED]
    ranking = np.empty((*queries.shape[:2], depth), np.int32)
    trailing = (1 << n.bit_length()) - 1  # the bits of a key that hold its row
    keys = lanes.zeros(depth + n + _UNBOXED + 3 * GROUP)
    _rank(
        X,
        rows,
        sizes,
        centres,
        boxes,
        np.ascontiguousarray(queries, float),
        _visits(queries, n),
        ranking,
        trailing,
        error_bounds(p, trailing),
        lanes.zeros((n // GROUP + 1) * p).view(np.float32),
        np.empty(n + GROUP, np.int32),
        lanes.zeros(p).view(np.float32),
        np.empty(GROUP, np.intp),
        lanes.zeros(boxes.shape[1]),
        keys,
        keys.view(np.int32),
        np.zeros(depth + 1, int),
        workspace(n, depth),
    )
    return ranking


def _without_spare_copies(X: Array, eligible: Array, depth: int) -> Array:
    """Only a row's first `depth` copies can be ranked, and to settle ties with the rest is slow."""
    with np.errstate(over="ignore", invalid="ignore"):
        hashes = np.where(
            eligible, np.einsum("rij,j->ri", X, np.cos(np.arange(X.shape[2]))), np.nan
        )
    ordered = np.sort(hashes)
    eligible = eligible.copy()
    for r in np.flatnonzero((ordered[:, depth:] == ordered[:, :-depth]).any(1)):
        rows = hashes[r].argsort(kind="stable")[: np.count_nonzero(~np.isnan(hashes[r]))]
        kinds = np.cumsum(np.r_[0, (X[r, rows[1:]] != X[r, rows[:-1]]).any(1)])
        eligible[r, rows[depth:][kinds[depth:] == kinds[:-depth]]] = False
    return eligible


def _visits(points: Array, n: int) -> Array:
    """(R or 1, m): an order for points (R, m, p) in a search of n rows. It changes only speed."""
    m, p = points.shape[1:]
    for_a_tree = 1 < p <= _BOXED and n >= _UNBOXED * 2**p
    if p <= 2 and n > _UNBOXED and not for_a_tree:
        return points[..., 0].argsort()
    if not for_a_tree or not np.isfinite(points).all():
        return np.arange(m)[None]
    from scipy.spatial import KDTree

    return np.stack([KDTree(each, GROUP).indices for each in points])


@kernel
def _enclose(X: Array, rows: Array, sizes: Array, boxes: Array) -> None:
    """Widen `boxes` (R, blocks, 2, q) to the range of each block's rows in the first q columns."""
    for r in range(len(X)):
        for i in range(sizes[r]):
            box = boxes[r, i // _BLOCK]
            for j in range(box.shape[1]):
                value = X[r, np.uintp(rows[min(r, len(rows) - 1), i]), j]
                box[0, j], box[1, j] = min(box[0, j], value), max(box[1, j], value)


@routine
def _gaps(boxes: Array, Q: Array, gaps: Array) -> int:
    """Squared distances from the queries to the boxes. Gives the closest box."""
    zero = splat(0.0)
    closest = 0
    least = np.inf
    for b in range(len(boxes)):
        square = zero
        for j in range(boxes.shape[2]):
            below = subtract_singles(splat_singles(boxes[b, 0, j]), load(Q, j))
            above = subtract_singles(load(Q, j), splat_singles(boxes[b, 1, j]))
            gap = max_words(max_words(below, above), zero)
            square = fma_singles(gap, gap, square)
        overall = total_singles(store(gaps, b, square))
        if overall < least:
            closest = b
            least = overall
    return closest


@inlined
def _search(
    columns: Array,
    labels: Array,
    size: int,
    Q: Array,
    boxes: Array,
    gaps: Array,
    depth: int,
    trailing: int,
    rounding: Any,
    keys: Array,
) -> int:
    """Leave the sorted keys of the queries in Q, going outwards from the closest block.

    After them come the keys of all the rows that could be among the nearest. Gives where those end.
    """
    closest = _gaps(boxes, Q, gaps)
    each = _BLOCK if len(boxes) > 1 else _UNBOXED
    bar = splat_words(LAST)
    first = stop = depth + RUN
    for at in range(first):
        store(keys, at, bar)
    for turn in range(2 * len(boxes) - 1):
        block = closest + (-(turn + 1) // 2 if turn % 2 else turn // 2)
        if not (0 <= block < len(boxes) and singles_within(load(gaps, block), bar)):
            continue
        start = stop
        for i in range(block * each, min((block + 1) * each, size), GROUP):
            upper, lower = distances(columns, i, Q, keys, stop)
            stop = offer(upper, labels[np.uintp(i) :], trailing, bar, keys, stop)
            if i + RUN < size:
                stop = offer(lower, labels[np.uintp(i + RUN) :], trailing, bar, keys, stop)
        merge(keys, min(depth + 1, stop - first), start, stop)
        bar = ceiling(load(keys, depth - 1), rounding)
    return stop


@kernel
def _rank(
    X: Array,
    row_order: Array,
    sizes: Array,
    centres: Array,
    boxes: Array,
    queries: Array,
    query_order: Array,
    ranking: Array,
    trailing: int,
    bounds: tuple[float, float, float],
    columns: Array,
    labels: Array,
    Q: Array,
    own: Array,
    gaps: Array,
    keys: Array,
    words: Array,
    doubts: Array,
    work: Any,
) -> None:
    replicates, m, depth = ranking.shape
    for r in range(replicates):
        size = sizes[r]
        for start in range(0, size, GROUP):
            rows = row_order[min(r, len(row_order) - 1), start:size]
            transpose(X[r], rows, centres[r], own, columns, start // GROUP * X.shape[2])
            for i in range(GROUP):
                labels[np.uintp(start + i)] = own[i] if i < len(rows) else LAST
        for start in range(0, m, GROUP):
            rows = query_order[min(r, len(query_order) - 1), start:]
            norms = transpose(queries[r], rows, centres[r], own, Q, 0)
            slack = fma_singles(norms, splat_singles(bounds[1]), splat_singles(bounds[2]))
            rounding = splat_words(trailing), splat_singles(bounds[0]), slack
            stop = _search(
                columns, labels, size, Q, boxes[r], gaps, depth, trailing, rounding, keys
            )
            read(
                X[r],
                queries[r],
                own,
                min(len(rows), GROUP),
                ranking[r],
                keys,
                words,
                stop,
                rounding,
                trailing,
                doubts,
                work,
            )
