"""The nearest few of many rows, for a group of queries at once, without a branch on the data.

A *key* is a distance in single precision, whose `trailing` bits have given way to the row. Such
numbers are ordered as their bits are, so a minimum and a maximum sort two rows for sixteen queries.
Rounding can tie two distances but never swap them, and ties are then settled in double precision.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels.lanes import (
    WIDTH,
    and_words,
    any_lane,
    any_word_within,
    inlined,
    less,
    load,
    load_tile,
    max_words,
    min_words,
    or_words,
    routine,
    splat_words,
    store_tile,
    to_singles,
)

VECTORS = 4  # of distances, for a group of queries
GROUP = VECTORS * WIDTH
_HALF = GROUP // 2  # the queries of one vector of keys
RUN = WIDTH  # keys that are sorted in registers
LAST = 2**31 - 1  # the greatest key, which stands for no row. A NaN's sign is no part of it
_INFINITY = 0xFF << 23


@inlined
def _ordered(a: Any, b: Any) -> Any:
    return min_words(a, b), max_words(a, b)


@inlined
def _bitonic(run: Any) -> Any:
    """Sort a run that rises and then falls, or the reverse, by three perfect shuffles."""
    for _ in range(3):
        a, b, c, d, e, f, g, h = run
        a, e = _ordered(a, e)
        b, f = _ordered(b, f)
        c, g = _ordered(c, g)
        d, h = _ordered(d, h)
        run = a, e, b, f, c, g, d, h
    return run


@inlined
def _sorted(run: Any) -> Any:
    """Sort any run, in the 19 comparisons that are the fewest possible."""
    a, b, c, d, e, f, g, h = _bitonic(run)
    c, e = _ordered(c, e)
    d, f = _ordered(d, f)
    b, e = _ordered(b, e)
    d, g = _ordered(d, g)
    b, c = _ordered(b, c)
    d, e = _ordered(d, e)
    f, g = _ordered(f, g)
    return a, b, c, d, e, f, g, h


@inlined
def key(distances: Array, at: int, row: np.int32, trailing: int) -> Any:
    """The keys of vectors `at` and `at + 1`."""
    rounded = to_singles(load(distances, at), load(distances, at + 1))
    return or_words(and_words(rounded, splat_words(LAST - trailing)), splat_words(row))


@inlined
def insert(keys: Array, depth: int, earlier: int, run: Any, trailing: int) -> bool:
    """Merge a run into the sorted `keys`, which hold the least `depth` + 1 of so many `earlier`.

    Says whether any of it got in, or tied with the last of those.
    """
    run = _sorted(run)
    if not any_word_within(run[0], load(keys, depth)):
        return any_word_within(run[0], or_words(load(keys, depth), splat_words(trailing)))
    at = 0
    while True:
        held = load_tile(keys, at)
        a, b = _ordered(held[0], run[7]), _ordered(held[1], run[6])
        c, d = _ordered(held[2], run[5]), _ordered(held[3], run[4])
        e, f = _ordered(held[4], run[3]), _ordered(held[5], run[2])
        g, h = _ordered(held[6], run[1]), _ordered(held[7], run[0])
        store_tile(keys, at, _bitonic((a[0], b[0], c[0], d[0], e[0], f[0], g[0], h[0])))
        at += RUN
        if at > min(earlier, depth):
            return True
        run = _bitonic((a[1], b[1], c[1], d[1], e[1], f[1], g[1], h[1]))


@routine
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
def read(
    ranking: Array,
    own: Array,
    words: Array,
    trailing: int,
    distances: Array,
    rows: Array,
    places: Array,
    exact: Array,
    bars: Array,
) -> None:
    """Fill the `own` rows of a ranking from the keys, and from the distances where keys are tied.

    `words` are each half's keys as integers, and `distances` holds the group's for each of `rows`.
    A row that was left out, but whose key ties with the last, has a higher index than the rows
    that it ties with, so it must be strictly nearer than the last to get in.
    """
    depth = ranking.shape[1]
    placed = False
    for q in range(len(own)):
        order = ranking[np.uintp(own[q])]
        half, lane = np.uintp(q // _HALF), q % _HALF
        tied = False
        word = following = words[half, lane]
        for t in range(depth):
            word = following
            following = words[half, np.uintp((t + 1) * _HALF + lane)]
            order[t] = word & trailing
            tied |= word ^ following <= trailing
        bars[q] = 0
        if not tied and word | trailing < _INFINITY:
            continue
        for i in range(0 if placed else len(rows)):
            places[np.uintp(rows[i])] = i
        placed = True
        for t in range(depth):
            row = order[t]
            order[t] = -1
            exact[q, t] = np.inf
            if row < trailing:
                at = np.uintp(places[np.uintp(row)] * GROUP + q)
                _place(order, exact[q], t, row, distances[at])
                distances[at] = np.inf  # so that it is not placed twice
        if word ^ following <= trailing:
            bars[q] = exact[q, depth - 1]
    for v in range(VECTORS):
        bar = load(bars, v)
        for i in range(len(rows) if placed and any_lane(bar) else 0):
            if any_lane(less(load(distances, VECTORS * i + v), bar)):
                for q in range(v * WIDTH, min((v + 1) * WIDTH, len(own))):
                    distance = distances[np.uintp(i * GROUP + q)]
                    if distance < bars[q]:
                        _place(ranking[own[q]], exact[q], depth - 1, rows[i], distance)
