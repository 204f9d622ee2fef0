"""The best split of one node."""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined
from simlab.kernels.trees.draws import below
from simlab.kernels.trees.impurity import gini_gains, tabulate_factors, variance_gains
from simlab.kernels.trees.partitions import sort_rows
from simlab.kernels.trees.workspace import Settings, SortedData, Workspace

# Gains within this share of the node's impurity are tied. Two columns that part the rows alike add
# them up in different orders, and rounding must not choose between them.
_TIE = 1e-12
_FORBIDDEN = -np.inf


@inlined
def _forbid(rows: Array, x: Array, least: int, copies: Array, gains: Array) -> float:
    """Rule out thresholds between equal values or beside too few rows; give the best gain left."""
    first = 0
    held = np.int64(copies[rows[0]])
    while held < least and first < len(rows) - 1:
        gains[first] = _FORBIDDEN
        first += 1
        held += copies[rows[first]]
    last = len(rows) - 1
    held = np.int64(copies[rows[-1]])
    while held < least and last > first:
        last -= 1
        held += copies[rows[last]]
    best = _FORBIDDEN
    for i in range(first, last):
        at, after = np.uintp(i), np.uintp(i + 1)
        gain = gains[at] if x[rows[at]] < x[rows[after]] else _FORBIDDEN
        gains[at] = gain
        best = best if best > gain else gain
    return best


@inlined
def best_split(
    data: SortedData,
    orders: Array,
    start: int,
    stop: int,
    weight: int,
    squares: float,
    key: int,
    settings: Settings,
    work: Workspace,
) -> tuple[int, int]:
    """The column, and where the right child begins in its order; or -1 if no split is allowed.

    As in scikit-learn, the columns are tried in a random order, `max_features` of them and then
    more until one varies. Of tied splits, the first column tried wins, at its lowest threshold.
    """
    p = len(orders)
    shuffled = work.shuffled
    for column in range(p):
        shuffled[column] = column
    wanted = settings.max_features
    presorted = settings.presorted
    if stop - start == 2:  # every column that varies parts two rows alike
        wanted = presorted = 1
    tolerance = _TIE * (weight if settings.classes > 2 else squares)
    if settings.classes <= 2:
        tabulate_factors(weight, work)
    best = _FORBIDDEN
    chosen = -1
    spare = 0
    varied = False
    for tried in range(p):
        if varied and tried >= wanted:
            break
        pick = np.uintp(tried) + below(key, tried, p - tried)
        column = shuffled[pick]
        shuffled[pick] = shuffled[tried]
        x = data.x[column]
        tied = data.tied[column]
        if column >= presorted:
            target = orders[column, start:]
            sort_rows(orders[0, start:stop], x, data.order[column], work.members, target)
        rows = orders[column, start:stop]
        gains = work.gains[np.uintp(spare)]
        if tied and x[rows[0]] == x[rows[-1]]:
            continue
        varied = True
        if settings.classes > 2:
            gain = gini_gains(rows, data.y, weight, work, gains)
        else:
            gain = variance_gains(rows, work, gains)
        if tied or settings.min_samples_leaf > 1:
            gain = _forbid(rows, x, settings.min_samples_leaf, work.copies, gains)
        better = gain > best + tolerance
        best = gain if better else best
        chosen = column if better else chosen
        spare ^= better
    if chosen >= 0:
        for i in range(stop - start - 1):
            if work.gains[1 - spare, i] >= best - tolerance:
                return chosen, start + i + 1
    return -1, -1
