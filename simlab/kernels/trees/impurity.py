"""A node's impurity, and how far each threshold on one column lowers it.

Impurities are summed over rows: the sum of squares about the mean, or the weight times Gini's
index. For two classes, Gini's index is twice the variance of the class code, so it is not needed.
"""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined
from simlab.kernels.trees.workspace import Workspace


@inlined
def centre(rows: Array, y: Array, work: Workspace) -> tuple[int, float, float]:
    """Set the rows' `residuals`, and give their weight, mean and sum of squares."""
    origin = y[rows[0]]  # so that rounding is relative to the spread, and a pure node gets 0
    weight = 0
    total = 0.0
    for i in range(len(rows)):
        weight += work.weights[rows[i]]
        total += work.weights[rows[i]] * (y[rows[i]] - origin)
    shift = total / weight
    squares = 0.0
    for i in range(len(rows)):
        deviation = y[rows[i]] - origin - shift
        work.residuals[rows[i]] = work.weights[rows[i]] * deviation
        squares += work.residuals[rows[i]] * deviation
    return weight, origin + shift, squares


@inlined
def count_classes(rows: Array, y: Array, work: Workspace) -> None:
    """Set the node's `totals`."""
    for code in range(len(work.totals)):
        work.totals[code] = 0
    for i in range(len(rows)):
        work.totals[np.uintp(int(y[rows[i]]))] += work.weights[rows[i]]


@inlined
def tabulate_factors(weight: int, work: Workspace) -> None:
    """Set a node's `factors`, which serve all its columns."""
    for left in range(weight):
        work.factors[left] = work.reciprocals[left] + work.reciprocals[np.uintp(weight - left)]


@inlined
def variance_gains(rows: Array, work: Workspace, gains: Array) -> float:
    """Set the gain from a threshold after each row but the last, and give the greatest.

    With s the sum of the residuals on the left, it is s^2 (1 / left weight + 1 / right weight).
    """
    left = 0
    total = 0.0
    best = 0.0
    for i in range(len(rows) - 1):
        left += work.weights[rows[i]]
        total += work.residuals[rows[i]]
        gain = total * total * work.factors[np.uintp(left)]
        gains[i] = gain
        best = best if best > gain else gain  # one instruction, unlike `max`
    return best


@inlined
def gini_gains(rows: Array, y: Array, weight: int, work: Workspace, gains: Array) -> float:
    """The same for Gini's index, but for a constant: each side's sum of squared class weights,
    over its weight. A row changes one term of each sum, however many classes there are.
    """
    left = 0
    left_squares = 0
    right_squares = 0
    best = 0.0
    for code in range(len(work.totals)):
        work.left_totals[code] = 0
        right_squares += work.totals[code] * work.totals[code]
    for i in range(len(rows) - 1):
        own = np.uintp(int(y[rows[i]]))
        moved = work.weights[rows[i]]
        before = work.left_totals[own]
        work.left_totals[own] = before + moved
        left += moved
        left_squares += moved * (2 * before + moved)
        right_squares -= moved * (2 * (work.totals[own] - before) - moved)
        gain = left_squares * work.reciprocals[np.uintp(left)]
        gain += right_squares * work.reciprocals[np.uintp(weight - left)]
        gains[i] = gain
        best = best if best > gain else gain
    return best
