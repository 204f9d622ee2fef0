"""Sending rows and points to a node's children, without a branch that depends on the data."""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined


@inlined
def keep_weighted(order: Array, weights: Array, kept: Array) -> int:
    """Write the rows of `order` that have weight to `kept`, and give their number.

    The entry after them is overwritten too.
    """
    size = 0
    for i in range(len(order)):
        row = order[i]
        kept[np.uintp(size)] = row
        size += weights[row] != 0
    return size


@inlined
def sort_rows(rows: Array, x: Array, order: Array, members: Array, target: Array) -> None:
    """Write a node's `rows` to `target` by increasing x. `members` is zero before and after.

    Few rows are ranked among themselves, and many are picked out of the `order` of all rows.
    """
    if len(rows) ** 2 <= max(len(order), 16):
        for i in range(len(rows)):
            place = 0
            for j in range(len(rows)):
                place += (x[rows[j]] < x[rows[i]]) | ((x[rows[j]] == x[rows[i]]) & (j < i))
            target[np.uintp(place)] = rows[i]
    else:
        for i in range(len(rows)):
            members[rows[i]] = 1
        keep_weighted(order, members, target)
        for i in range(len(rows)):
            members[rows[i]] = 0


@inlined
def partition_rows(
    source: Array, target: Array, start: int, middle: int, stop: int, goes_left: Array
) -> None:
    """In each column (c, n), put the left child's rows before `middle`, keeping their order."""
    for column in range(len(source)):
        rows, ordered = source[column, start:stop], target[column, start:]
        left = np.uintp(0)
        for i in range(len(rows)):
            is_left = goes_left[rows[i]]
            right = np.uintp(middle - start + i) - left
            ordered[left if is_left else right] = rows[i]
            left += is_left


@inlined
def partition_points(
    source: Array, target: Array, start: int, stop: int, x: Array, threshold: float
) -> int:
    """Put the points with x <= threshold first, and give the place where the others begin."""
    left = start
    right = stop - 1
    for i in range(start, stop):
        point = source[np.uintp(i)]
        target[np.uintp(left)] = point  # one of these two is overwritten later
        target[np.uintp(right)] = point
        is_left = x[point] <= threshold
        left += is_left
        right += is_left - 1
    return left
