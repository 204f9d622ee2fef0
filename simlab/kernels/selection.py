"""The nearest few of many rows, for a group of queries at once, without a branch on the data.

A *key* is a squared distance in single precision, whose `trailing` bits have given way to the row.
Such numbers are ordered as their bits are, so a minimum and a maximum sort two rows for sixteen
queries. Rounding can swap two rows only if neither's key is above the other's `ceiling`.
"""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined
from simlab.kernels.lanes import (
    WIDTH,
    and_words,
    fma_singles,
    load_tile,
    max_words,
    min_words,
    or_words,
    singles_within,
    splat_words,
    store_tile,
)

GROUP = 2 * WIDTH  # the queries of one vector of keys
RUN = WIDTH  # keys that are sorted in registers
LAST = 2**31 - 1  # the greatest key, which stands for no row. A NaN's sign is no part of it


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
def ceiling(keys: Any, rounding: Any) -> Any:
    """A row whose key is above this is certainly farther than the row of `keys`.

    `rounding` holds vectors of the trailing bits, and of a and b |q|^2 + c (see `error_bounds`).
    """
    trailing, factor, slack = rounding
    return or_words(fma_singles(or_words(keys, trailing), factor, slack), trailing)


@inlined
def _key(distances: Any, row: np.int32, trailing: int) -> Any:
    return or_words(and_words(distances, splat_words(LAST - trailing)), splat_words(row))


@inlined
def offer(distances: Any, rows: Array, trailing: int, bar: Any, keys: Array, stop: int) -> int:
    """Append the keys of a run at `stop`, unless all are above the `bar`. Gives the new stop."""
    a, b = _key(distances[0], rows[0], trailing), _key(distances[1], rows[1], trailing)
    c, d = _key(distances[2], rows[2], trailing), _key(distances[3], rows[3], trailing)
    e, f = _key(distances[4], rows[4], trailing), _key(distances[5], rows[5], trailing)
    g, h = _key(distances[6], rows[6], trailing), _key(distances[7], rows[7], trailing)
    least = min_words(min_words(a, b), min_words(c, d))
    least = min_words(least, min_words(min_words(e, f), min_words(g, h)))
    if not singles_within(least, bar):
        return stop
    store_tile(keys, stop, (a, b, c, d, e, f, g, h))
    return stop + RUN


@inlined
def merge(keys: Array, length: int, start: int, stop: int) -> None:
    """Merge the runs from `start` to `stop` into the first `length` keys, which stay sorted.

    What one run of those gives up is passed on to the next, in the room after `stop`.
    """
    for at in range(0, length, RUN):
        held = load_tile(keys, at)
        for i in range(0, stop - start, RUN):
            run = load_tile(keys, stop + i) if at else _sorted(load_tile(keys, start + i))
            a, b = _ordered(held[0], run[7]), _ordered(held[1], run[6])
            c, d = _ordered(held[2], run[5]), _ordered(held[3], run[4])
            e, f = _ordered(held[4], run[3]), _ordered(held[5], run[2])
            g, h = _ordered(held[6], run[1]), _ordered(held[7], run[0])
            held = _bitonic((a[0], b[0], c[0], d[0], e[0], f[0], g[0], h[0]))
            if at + RUN < length:
                run = _bitonic((a[1], b[1], c[1], d[1], e[1], f[1], g[1], h[1]))
                store_tile(keys, stop + i, run)
        store_tile(keys, at, held)
