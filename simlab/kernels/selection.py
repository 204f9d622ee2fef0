"""The nearest few of many rows, for a group of queries at once, without a branch on the data.

A *key* is a distance in single precision, whose `trailing` bits have given way to the row. Such
numbers are ordered as their bits are, so a minimum and a maximum sort two rows for sixteen queries.
Rounding can tie two distances but never swap them, and ties are then settled in double precision.
Buffers hold a number for each query of the group, and then the next.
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
    max_words,
    min_words,
    or_words,
    routine,
    splat_words,
    store,
    to_singles,
)

GROUP = 4 * WIDTH  # queries: four vectors of distances, or two of keys
RUN = 8  # keys that are sorted in registers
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
        run = _ordered(a, e) + _ordered(b, f) + _ordered(c, g) + _ordered(d, h)
    return run


@inlined
def _sorted(run: Any) -> Any:
    """Sort any run, in the 19 comparisons that are the fewest possible."""
    a, b, c, d, e, f, g, h = _bitonic(run)
    c, e, d, f = _ordered(c, e) + _ordered(d, f)
    b, e, d, g = _ordered(b, e) + _ordered(d, g)
    b, c, d, e, f, g = _ordered(b, c) + _ordered(d, e) + _ordered(f, g)
    return a, b, c, d, e, f, g, h


@inlined
def key(distances: Array, at: int, row: int, trailing: int) -> Any:
    """The keys of vectors `at` and `at + 1`."""
    rounded = to_singles(load(distances, at), load(distances, at + 1))
    return or_words(and_words(rounded, splat_words(LAST - trailing)), splat_words(row))


@inlined
def insert(
    keys: Array, depth: int, distances: Array, rows: Array, i: int, half: int, trailing: int
) -> None:
    """Merge the run from the i-th of `rows` into the least `depth` + 1 keys of those before it."""
    a = b = c = d = e = f = g = h = splat_words(LAST)
    for j in range(RUN):
        new = key(distances, 4 * (i + j) + 2 * half, rows[np.uintp(i + j)], trailing)
        a, b, c, d, e, f, g, h = b, c, d, e, f, g, h, new
    run = _sorted((a, b, c, d, e, f, g, h))
    if not any_word_within(run[0], load(keys, 2 * depth + half)):
        return
    at = half
    while True:
        s, t = _ordered(load(keys, at), run[7]), _ordered(load(keys, at + 2), run[6])
        u, v = _ordered(load(keys, at + 4), run[5]), _ordered(load(keys, at + 6), run[4])
        w, x = _ordered(load(keys, at + 8), run[3]), _ordered(load(keys, at + 10), run[2])
        y, z = _ordered(load(keys, at + 12), run[1]), _ordered(load(keys, at + 14), run[0])
        least = _bitonic((s[0], t[0], u[0], v[0], w[0], x[0], y[0], z[0]))
        for j in range(RUN):
            store(keys, at + 2 * j, least[j])
        at += 2 * RUN
        if at > 2 * min(i, depth) + half:
            return
        run = _bitonic((s[1], t[1], u[1], v[1], w[1], x[1], y[1], z[1]))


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

    `words` are the keys as integers, and `places` says where each of the `rows` is among them.
    A row that was left out, but whose key ties with the last, has a higher index than the rows
    that it ties with, so it must be strictly nearer than the last to get in.
    """
    depth = ranking.shape[1]
    spilled = False
    for q in range(len(own)):
        order = ranking[np.uintp(own[q])]
        tied = False
        word = following = words[q]
        for t in range(depth):
            word = following
            following = words[np.uintp((t + 1) * GROUP + q)]
            order[t] = word & trailing
            tied |= word ^ following <= trailing
        bars[q] = 0
        if not tied and word | trailing < _INFINITY:
            continue
        for t in range(depth):
            row = int(order[t])
            order[t] = -1
            exact[q, t] = np.inf
            if row < trailing:
                at = np.uintp(places[np.uintp(row)] * GROUP + q)
                _place(order, exact[q], t, row, distances[at])
                distances[at] = np.inf  # so that it is not placed twice
        if word ^ following <= trailing:
            bars[q] = exact[q, depth - 1]
            spilled = True
    for v in range(GROUP // WIDTH if spilled else 0):
        bar = load(bars, v)
        for i in range(len(rows) if any_lane(bar) else 0):
            if any_lane(less(load(distances, 4 * i + v), bar)):
                for q in range(v * WIDTH, min((v + 1) * WIDTH, len(own))):
                    distance = distances[np.uintp(i * GROUP + q)]
                    if distance < bars[q]:
                        _place(ranking[own[q]], exact[q], depth - 1, rows[i], distance)
