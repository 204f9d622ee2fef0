"""Branch and bound for the best subset of each size.

A node has chosen some columns, and holds the others and y with those projected out. Its i-th child
takes the i-th strongest candidate and may go on to the weaker ones only. The fit on all of these
bounds every subset below that child, and one pass from the weakest up gives all the bounds.

Subsets are bit masks. Of two that fit equally well, to within `tie`, the lower mask wins.
"""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.gram_schmidt import add, clear, dot, orthogonalise, put
from simlab.kernels.jit import kernel, routine
from simlab.kernels.lanes import WIDTH

MOST = 20  # columns
LENGTH = -(-MOST // WIDTH) * WIDTH
STRIDE = MOST + 1  # rows of V for each level of the search: its candidates by index, then y
_Y = MOST


@routine
def _wins(norm: float, mask: int, least: float, best: int, tie: float) -> bool:
    return norm < least - tie or (norm <= least + tie and mask < best)


@routine
def _score(V: Array, level: int, names: Array, count: int, floors: Array, norms: Array) -> int:
    """Sort a level's candidates by the norm of the residual that each would leave.

    Gives how many there are without those in the span of the chosen columns.
    """
    first = level * STRIDE
    spare = len(V) - 1
    kept = 0
    for i in range(count):
        j = names[level, i]
        square = dot(V, first + j, V, first + j, LENGTH)
        if square > floors[j] ** 2:
            put(V, spare, 1.0, V, first + _Y, LENGTH)
            add(V, spare, -dot(V, spare, V, first + j, LENGTH) / square, V, first + j, LENGTH)
            norm = np.sqrt(dot(V, spare, V, spare, LENGTH))
            at = kept
            while at and norms[at - 1] > norm:
                norms[at] = norms[at - 1]
                names[level, at] = names[level, at - 1]
                at -= 1
            norms[at] = norm
            names[level, at] = j
            kept += 1
    return kept


@routine
def _eliminate(V: Array, pivot: int, source: int, to: int, names: Array, floor: float) -> None:
    """Project column `pivot` out of y and the named columns, from one level of V into another."""
    square = dot(V, source + pivot, V, source + pivot, LENGTH)
    scale = -1 / square if square > floor * floor else 0.0
    for i in range(len(names) + 1):
        j = names[i] if i < len(names) else _Y
        times = scale * dot(V, source + pivot, V, source + j, LENGTH)
        put(V, to + j, 1.0, V, source + j, LENGTH)
        add(V, to + j, times, V, source + pivot, LENGTH)


@routine
def _search(V: Array, p: int, floors: Array, least: Array, best: Array, tie: float) -> None:
    """Improve the residual norms `least` and the masks `best`, by size; -inf means unwanted."""
    names = np.empty((STRIDE, MOST), np.int64)
    bounds = np.empty((STRIDE, MOST))
    counts = np.empty(STRIDE, np.int64)
    turns = np.empty(STRIDE, np.int64)
    masks = np.zeros(STRIDE, np.int64)
    norms = np.empty(MOST)
    for j in range(p):
        names[0, j] = j
    deepest = 0
    for size in range(p + 1):
        deepest = size if least[size] >= 0 else deepest
    level = 0
    counts[0] = p
    turns[0] = -1
    while level >= 0:
        here, below = level * STRIDE, (level + 1) * STRIDE
        if turns[level] < 0:
            count = counts[level] = _score(V, level, names, counts[level], floors, norms)
            for i in range(count):
                mask = masks[level] | 1 << names[level, i]
                if _wins(norms[i], mask, least[level + 1], best[level + 1], tie):
                    least[level + 1] = norms[i]
                    best[level + 1] = mask
            turns[level] = 0 if level + 1 < deepest else count
            for i in range(count - 1, turns[level] - 1, -1):
                j = names[level, i]
                source = here if i == count - 1 else below
                _eliminate(V, j, source, below, names[level, :i], floors[j])
                bounds[level, i] = np.sqrt(dot(V, below + _Y, V, below + _Y, LENGTH))
        i = turns[level]
        count = counts[level]
        if i >= count - 1:
            level -= 1
            continue
        turns[level] += 1
        j = names[level, i]
        hopeful = False
        mask = masks[level] | 1 << j
        for size in range(level + 2, level + count - i + 1):
            hopeful |= _wins(bounds[level, i], mask, least[size], best[size], tie)
        if hopeful:
            _eliminate(V, j, here, below, names[level, i + 1 : count], floors[j])
            level += 1
            masks[level] = mask
            counts[level] = count - i - 1
            turns[level] = -1
            for k in range(counts[level]):
                names[level, k] = names[level - 1, i + 1 + k]


@routine
def _span(
    A: Array, mask: int, floors: Array, B: Array, idle: Array, work: Array
) -> tuple[int, int]:
    """Put a basis of the masked columns in B, and give its size and the mask of those it used.

    Each of the others leaves in its own row of `idle` the weights of columns that add up to zero.
    """
    d = A.shape[1]
    rank = 0
    used = 0
    for j in range(len(A) - 1):
        if mask >> j & 1:
            length = orthogonalise(A, j, j, B, rank, work)
            if length > floors[j]:
                put(B, rank, 1 / length, B, rank, d + LENGTH)
                rank += 1
                used |= 1 << j
            else:
                for slot in range(LENGTH):
                    idle[j, slot] = B[rank, d + slot]
    return rank, used


@routine
def _fit(
    A: Array, mask: int, floors: Array, B: Array, idle: Array, work: Array, out: Array
) -> None:
    """The least-squares slopes of minimum norm on the masked columns."""
    d = A.shape[1]
    p = len(A) - 1
    rank, used = _span(A, mask, floors, B, idle, work)
    orthogonalise(A, p, p, B, rank, work)
    clear(idle, p)
    for j in range(p):
        idle[p, j] = -B[rank, d + j]
    spare = mask & ~used | 1 << p
    for j in range(p):
        if spare >> j & 1:
            square = dot(idle, j, idle, j, LENGTH)
            for k in range(j + 1, p + 1):
                if spare >> k & 1:
                    add(idle, k, -dot(idle, j, idle, k, LENGTH) / square, idle, j, LENGTH)
    for j in range(p):
        out[j] = idle[p, j]


@kernel
def best_subsets(
    columns: Array, floors: Array, sizes: Array, B: Array, V: Array, idle: Array, slopes: Array
) -> None:
    """Fill `slopes` (N, L, p) for the `sizes` (L,).

    The work matrices are B (p + 1, d + LENGTH), V (STRIDE^2 + 1, LENGTH) and idle (p + 1, LENGTH).
    """
    p = slopes.shape[2]
    d = columns.shape[2]
    work = np.empty(p + 4)
    least = np.empty(STRIDE + 1)
    best = np.empty(STRIDE + 1, np.int64)
    for at in range(len(columns)):
        A = columns[at]
        floor = floors[at]
        rank, mask = _span(A, (1 << p) - 1, floor, B, idle, work)
        for j in range(p + 1):  # in the coordinates of that basis, no column is longer than p
            row = j if j < p else _Y
            clear(V, row)
            for k in range(rank):
                V[row, k] = dot(A, j, B, k, d)
        for size in range(STRIDE + 1):
            least[size] = -np.inf
            best[size] = 0
        for size in sizes:
            least[size] = np.inf if 0 < size < rank else -np.inf
        _search(V, p, floor, least, best, 1e-11 * np.sqrt(dot(A, p, A, p, d)))
        for size in range(rank, p + 1):  # every subset that spans the design fits equally well
            best[size] = mask
            mask |= mask + 1  # its lowest missing column joins
        for value in range(len(sizes)):
            _fit(A, best[sizes[value]], floor, B, idle, work, slopes[at, value])
