"""Squared distances in single precision, with a query in each lane, and how wrong they can be."""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined
from simlab.kernels.lanes import (
    WIDTH,
    add_singles,
    fma_singles,
    gather,
    load,
    load_tile,
    splat,
    splat_singles,
    store,
    store_tile,
    subtract_singles,
    to_singles,
    zero_tile,
)
from simlab.kernels.selection import GROUP, RUN

_COLUMNS = 128  # of a distance that are summed apart, so that rounding errors grow slowly


def error_bounds(p: int, trailing: int) -> tuple[float, float, float]:
    """(a, b, c): a row no farther from q than one whose sum is S has a sum below a S + b |q|^2 + c.

    Rounding the points moves a distance d by at most u (2 |q| + d), for a unit roundoff u, and the
    square's cross term is bounded by 2 x y <= e x^2 + y^2 / e. Each addition costs a factor 1 + u
    on either side, and c covers underflow.
    """
    u = 2.0**-24
    e = trailing * u / 2  # less than the trailing bits lose anyway
    additions = min(p, _COLUMNS) + p // _COLUMNS
    return (1 + e) * (1 + u) ** (2 * additions + 24), 20 * u * u * (1 + 1 / e), p * 2.0**-120


@inlined
def transpose(points: Array, rows: Array, centre: Array, own: Array, out: Array, at: int) -> Any:
    """Store the first GROUP of the `rows`, less the centre, as a vector for each column.

    Lists them in `own`, where the last is repeated if they are few. Gives their squared norms.
    """
    for i in range(GROUP):
        own[i] = rows[np.uintp(min(i, len(rows) - 1))]
    norms = splat(0.0)
    p = len(centre)
    for j in range(p):
        low, high = gather(points, own, 0, p, j), gather(points, own, WIDTH, p, j)
        middle = splat(centre[j])
        column = store(out, at + j, to_singles(low - middle, high - middle))
        norms = fma_singles(column, column, norms)
    return norms


@inlined
def _add_square(total: Any, q: Any, x: Array, at: int) -> Any:
    difference = subtract_singles(q, splat_singles(x[np.uintp(at)]))
    return fma_singles(difference, difference, total)


@inlined
def _add_squares(s: Any, q: Any, x: Array, at: int) -> Any:
    a, b = _add_square(s[0], q, x, at), _add_square(s[1], q, x, at + 1)
    c, d = _add_square(s[2], q, x, at + 2), _add_square(s[3], q, x, at + 3)
    e, f = _add_square(s[4], q, x, at + 4), _add_square(s[5], q, x, at + 5)
    return a, b, c, d, e, f, _add_square(s[6], q, x, at + 6), _add_square(s[7], q, x, at + 7)


@inlined
def _added(s: Any, t: Any) -> Any:
    a, b = add_singles(s[0], t[0]), add_singles(s[1], t[1])
    c, d = add_singles(s[2], t[2]), add_singles(s[3], t[3])
    e, f = add_singles(s[4], t[4]), add_singles(s[5], t[5])
    return a, b, c, d, e, f, add_singles(s[6], t[6]), add_singles(s[7], t[7])


@inlined
def distances(columns: Array, i: int, Q: Array, spare: Array, at: int) -> Any:
    """Squared distances from the queries to the two runs of rows from the i-th on."""
    p = len(Q) // GROUP
    first = 0
    while True:
        upper = lower = zero_tile()
        for j in range(first, min(first + _COLUMNS, p)):
            upper = _add_squares(upper, load(Q, j), columns, i * p + j * GROUP)
            lower = _add_squares(lower, load(Q, j), columns, i * p + j * GROUP + RUN)
        if first:
            upper = _added(upper, load_tile(spare, at))
            lower = _added(lower, load_tile(spare, at + RUN))
        first += _COLUMNS
        if first >= p:
            return upper, lower
        store_tile(spare, at, upper)
        store_tile(spare, at + RUN, lower)
