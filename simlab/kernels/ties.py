"""A ranking from sorted keys. Where they nearly tie, distances in double precision decide."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simlab.core.data import Array
from simlab.kernels.jit import inlined
from simlab.kernels.lanes import (
    WIDTH,
    fma,
    gather,
    load,
    load_first,
    singles_within,
    splat,
    store,
    total,
)
from simlab.kernels.selection import GROUP, RUN, ceiling

_LONG = 16  # columns for each row to be measured, from which an estimate is tried first


def workspace(n: int, depth: int) -> Any:
    """For each query a list of rows and its length, and room to sort one list."""
    lists = np.empty((GROUP, n + WIDTH), np.intp)
    places, best = np.empty((2, depth + 1), np.int32)
    return lists, np.zeros(GROUP, int), places, best, np.empty(n + WIDTH), np.empty(depth)


@inlined
def _measure(X: Array, query: Array, rows: Array, count: int, out: Array) -> None:
    """Squared distances to so many of the rows, summed column by column."""
    for i in range(WIDTH):  # any row serves to fill the last vector
        rows[np.uintp(count + i)] = 0
    for i in range(0, count, WIDTH):
        sums = splat(0.0)
        for j in range(len(query)):
            differences = splat(query[j]) - gather(X, rows, i, len(query), j)
            sums = fma(differences, differences, sums)
        store(out, i >> 3, sums)


@inlined
def _estimate(X: Array, query: Array, rows: Array, count: int, out: Array) -> bool:
    """The same, summed in a quicker order. Says whether they are too far apart for it to matter."""
    p = len(query)
    apart = True
    for i in range(count):
        sums = splat(0.0)
        for j in range(0, p, WIDTH):
            difference = load_first(query, j, p - j) - load_first(X, rows[i] * p + j, p - j)
            sums = fma(difference, difference, sums)
        out[i] = distance = total(sums)
        apart &= 1e-200 < distance < 1e200
        for other in range(i):
            apart &= abs(distance - out[other]) > p * 2.0**-49 * distance
    return apart


@inlined
def _place(order: Array, exact: Array, t: int, row: int, distance: float) -> None:
    """Insert a row, if it is nearer than the t-th of a sorted `order`, which then drops out."""
    at = np.uintp(t)
    while distance < exact[at] or (distance == exact[at] and row < order[at]):
        if at < t:
            order[at + np.uintp(1)] = order[at]
            exact[at + np.uintp(1)] = exact[at]
        order[at] = row
        exact[at] = distance
        if not at:
            return
        at -= np.uintp(1)


@inlined
def _settle(X: Array, query: Array, order: Array, doubts: Array, lane: int, work: Any) -> None:
    """Sort one query's entries that are in doubt, and the rivals that are listed for its last."""
    lists, lengths, places, best, distances, least = work
    rows = lists[lane]
    rivals = lengths[lane]
    lengths[lane] = 0
    count = 0
    for t in range(len(order)):
        rows[np.uintp(rivals)] = order[t]
        places[np.uintp(count)] = t
        in_doubt = (doubts[t] | doubts[t + 1]) >> lane & 1
        count += in_doubt
        rivals += in_doubt & (order[t] < len(X))
        best[t] = -1
        least[t] = np.inf
    if _LONG * rivals > len(query) or not _estimate(X, query, rows, rivals, distances):
        _measure(X, query, rows, rivals, distances)
    for i in range(rivals):
        _place(best, least, min(i, count - 1), rows[i], distances[i])
    for i in range(count):
        order[np.uintp(places[i])] = best[i]


@inlined
def read(
    X: Array,
    queries: Array,
    own: Array,
    count: int,
    ranking: Array,
    keys: Array,
    words: Array,
    stop: int,
    rounding: Any,
    trailing: int,
    doubts: Array,
    work: Any,
) -> None:
    """Fill the `count` rows `own` of a ranking from the `keys`. `words` are those as integers.

    After the sorted keys, and up to `stop`, come those of all the rows that could be among them.
    `doubts[t]` gets a bit for each query whose entries t - 1 and t could be the wrong way round.
    """
    depth = ranking.shape[1]
    doubted = 0
    asked = (1 << count) - 1  # the other lanes repeat the last query
    bar = splat(0.0)
    for t in range(depth):
        bar = ceiling(load(keys, t), rounding)
        doubts[t + 1] = singles_within(load(keys, t + 1), bar) & asked
        doubted |= doubts[t + 1]
        for q in range(GROUP):
            ranking[np.uintp(own[q]), t] = words[np.uintp(t * GROUP + q)] & trailing
    if not doubted:
        return
    lists, lengths = work[0], work[1]
    for i in range(depth + RUN, stop if doubts[depth] else 0):
        near = singles_within(load(keys, depth - 1), load(keys, i))
        near &= singles_within(load(keys, i), bar) & doubts[depth]
        while near:
            q = trailing_zeros(near)
            near &= near - 1
            word = words[i * GROUP + q]
            lists[q, lengths[q]] = word & trailing
            lengths[q] += (word > words[(depth - 1) * GROUP + q]) & (word & trailing < trailing)
    for q in range(GROUP):
        if doubted >> q & 1:
            at = np.uintp(own[q])
            _settle(X, queries[at], ranking[at], doubts, q, work)
