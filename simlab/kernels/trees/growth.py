"""Growing one tree, as far as the points to be predicted need it."""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined, routine
from simlab.kernels.trees.draws import LEFT, RIGHT, draw
from simlab.kernels.trees.impurity import centre, count_classes
from simlab.kernels.trees.partitions import keep_weighted, partition_points, partition_rows
from simlab.kernels.trees.splits import best_split
from simlab.kernels.trees.workspace import Settings, SortedData, Workspace


@inlined
def _add_node(points: Array, weight: int, mean: float, totals: Array, sums: Array) -> None:
    for channel in range(len(sums)):
        value = totals[channel] / weight if len(totals) else mean
        if value != 0:
            for i in range(len(points)):
                sums[channel, points[i]] += value


@inlined
def _midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return middle if middle < high else low  # between adjacent floats it may round up


@inlined
def _push(pending: Array, height: int, node: tuple[int, int, int, int, int, int]) -> int:
    """Stack a node, unless no point reaches it, and give the stack's new height.

    A node is its range of rows, its range of points, its depth and its key.
    """
    for field in range(len(node)):
        pending[np.uintp(height), field] = node[field]
    return height + (node[2] < node[3])


@routine  # measured to be faster than `inlined`, here alone
def grow(
    data: SortedData,
    key: int,
    deepest: int,
    settings: Settings,
    X: Array,
    sums: Array,
    work: Workspace,
) -> None:
    """Add to `sums` (L, classes or 1, m) what a tree on `work.weights` predicts at X (m, p)."""
    size = 0
    for column in range(settings.presorted):
        size = keep_weighted(data.order[column], work.weights, work.orders[0, column])
    for point in range(len(X)):
        work.points[0, point] = point
    height = _push(work.pending, 0, (0, size, 0, len(X), 0, key))
    while height:
        height -= 1
        node = work.pending[np.uintp(height)]
        start, stop, first, last, depth, key = node[0], node[1], node[2], node[3], node[4], node[5]
        own, other = np.uintp(depth & 1), np.uintp(~depth & 1)
        orders = work.orders[own]
        points = work.points[own]

        weight, mean, squares = centre(orders[0, start:stop], data.y, work)
        if settings.classes:
            count_classes(orders[0, start:stop], data.y, work)
        column, middle = -1, -1
        if squares > 0 and depth < deepest and weight >= 2 * settings.min_samples_leaf:
            column, middle = best_split(
                data, orders, start, stop, weight, squares, key, settings, work
            )
        for slot in range(len(settings.depths)):
            cut = settings.depths[slot]
            if depth == cut or (column < 0 and depth < cut):
                _add_node(points[first:last], weight, mean, work.totals, sums[slot])
        if column < 0:
            continue

        order = orders[column]
        x = data.x[column]
        threshold = _midpoint(x[order[middle - 1]], x[order[middle]])
        between = partition_points(points, work.points[other], first, last, X[:, column], threshold)
        for i in range(start, stop):
            work.goes_left[order[np.uintp(i)]] = i < middle
        # The first column lists a node's rows, which is all that a leaf or a pair of rows needs.
        left_is_large = first < between and middle - start > 2
        right_is_large = between < last and stop - middle > 2
        needs_orders = depth + 1 < deepest and (left_is_large or right_is_large)
        kept = settings.presorted if needs_orders else 1
        partition_rows(orders[:kept], work.orders[other], start, middle, stop, work.goes_left)
        right = (middle, stop, between, last, depth + 1, draw(key, RIGHT))
        left = (start, middle, first, between, depth + 1, draw(key, LEFT))
        height = _push(work.pending, _push(work.pending, height, right), left)
