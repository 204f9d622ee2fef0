"""The least few of many (distance, row) pairs, in each lane, without a branch on the data.

A buffer holds each pair as two vectors in turn. Of equal distances, the lower row comes first.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels.lanes import equal, less, load, routine, splat, store, where

SHALLOW = 12  # the greatest depth at which inserting pairs is faster than sorting them


@routine
def precedes(distance: Any, row: Any, other_distance: Any, other_row: Any) -> Any:
    tied = equal(distance, other_distance)
    return where(tied, less(row, other_row), less(distance, other_distance))


@routine
def _sort(pairs: Array, first: int, count: int) -> None:
    """Sort (distance, row) pairs of vectors by Batcher's merge exchange, which has no branches."""
    top = 1
    while 2 * top < count:
        top *= 2
    bit = top
    while bit:
        stage = top
        start = 0
        gap = bit
        while gap:
            i = start
            while i < count - gap:  # over the i whose `bit` is as in `start`
                low, high = first + 2 * i, first + 2 * (i + gap)
                a, b = load(pairs, low), load(pairs, high)
                a_row, b_row = load(pairs, low + 1), load(pairs, high + 1)
                swap = precedes(b, b_row, a, a_row)
                store(pairs, low, where(swap, b, a))
                store(pairs, high, where(swap, a, b))
                store(pairs, low + 1, where(swap, b_row, a_row))
                store(pairs, high + 1, where(swap, a_row, b_row))
                i += 1 + (((i + 1) ^ start) & bit)
            stage, start, gap = stage // 2, bit, stage - bit
        bit //= 2


@routine
def _displace(new: Any, incoming: Any, old: Any) -> Any:
    """One place in the insertion of the pair `new`: the pair that it holds, and the next one's
    `incoming`, which is `new` until that has found its place.
    """
    shifts = precedes(new[0], new[1], old[0], old[1])
    kept = where(shifts, incoming[0], old[0]), where(shifts, incoming[1], old[1])
    return kept, (where(shifts, old[0], new[0]), where(shifts, old[1], new[1]))


@routine
def _insert(pairs: Array, first: int, count: int, depth: int) -> None:
    """Insert the later of `count` pairs among the first `depth`, which are sorted and stay so.

    They go two at a time, which halves the stores.
    """
    for new in range(first + 2 * depth, first + 2 * count, 4):
        a = next_a = load(pairs, new), load(pairs, new + 1)
        b = next_b = load(pairs, new + 2), load(pairs, new + 3)
        if new + 2 == first + 2 * count:
            b = next_b = splat(np.inf), splat(np.inf)
        for at in range(first, first + 2 * depth, 2):
            pair, next_a = _displace(a, next_a, (load(pairs, at), load(pairs, at + 1)))
            pair, next_b = _displace(b, next_b, pair)
            store(pairs, at, pair[0])
            store(pairs, at + 1, pair[1])


@routine
def select(pairs: Array, first: int, count: int, depth: int) -> None:
    """Put the least `depth` of `count` pairs first, in order. Up to a `SHALLOW` depth, the first
    `depth` must be sorted already.
    """
    if depth <= SHALLOW:
        _insert(pairs, first, count, depth)
    else:
        _sort(pairs, first, count)
