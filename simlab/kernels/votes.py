"""What the nearest training rows predict, from one ranking and each split's counts."""

from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels.jit import kernel, routine
from simlab.kernels.lanes import WIDTH, load, splat, store_first

_POINTS = 64  # that vote side by side
_SPARE = 4
_VOTE = 2**32


def vote(
    data: Data,
    ranking: Array,
    places: Array,
    counts: Array,
    omitted: Array,
    ks: Array,
    all_train: bool,
    has_copies: bool,
) -> tuple[Array, Array]:
    """Predictions (R, S, L, m, W) at `places` (R or 1, S or 1, m) in a ranking (R, q, depth).

    A split has the `counts` (R or 1, S or 1, n) of its rows, but none of those `omitted` (R, S, d).
    `all_train` promises that no ranked row has a count of 0, and a count exceeds 1 only if the plan
    `has_copies`. Also gives how many neighbours were found (R, S, m): a prediction for a greater k
    means nothing.
    """
    shape = omitted.shape[:2]
    m = places.shape[2]
    y = np.require(data.y, int if data.classes else float, ["C", "W"])
    out = np.empty((*shape, len(ks), m, data.width))
    sizes = np.empty((*shape, m), np.int32)
    _vote(
        ranking,
        np.ascontiguousarray(places),
        np.require(counts, float, ["C", "W"]),
        np.require(omitted, int, ["C", "W"]),
        all_train,
        has_copies,
        y,
        np.column_stack([np.sort(ks), np.argsort(ks)]),
        out,
        sizes,
        np.zeros((ks.max() + _SPARE, _POINTS), y.dtype),
        None if data.classes else out,
        np.empty((_POINTS, data.classes + 1), int) if data.classes else None,
    )
    return out, sizes


@routine
def _average(found: Array, count: int, ks: Array, out: Array, first: int) -> None:
    """Means (L, m, 1) for `count` points from `first` on. `ks` holds (k, place) by size."""
    for i in range(0, count, WIDTH):
        summed = splat(0.0)
        t = 0
        for step in range(len(ks)):
            while t < ks[step, 0]:
                summed = summed + load(found, (t * _POINTS + i) // WIDTH)
                t += 1
            store_first(out, ks[step, 1] * out.shape[1] + first + i, count - i, summed / splat(t))


@routine
def _tally(found: Array, count: int, ks: Array, votes: Array, out: Array, first: int) -> None:
    """The same for the majority and the classes' shares. The last of the `votes` is the most."""
    classes = votes.shape[1] - 1
    done = 0
    for i in range(count):
        for code in range(classes + 1):  # the low digits let the lowest class win a tie
            votes[i, code] = _VOTE - 1 - code
    for step in range(len(ks)):
        k = ks[step, 0]
        slot = np.uintp(ks[step, 1])
        for t in range(done, k):
            for i in range(count):
                chosen = np.uintp(found[np.uintp(t), i])
                votes[i, chosen] += _VOTE
                votes[i, classes] = max(votes[i, classes], votes[i, chosen])
        for i in range(count):
            out[slot, np.uintp(first + i), 0] = ~votes[i, classes] & _VOTE - 1
        for channel in range(1, out.shape[2]):
            for i in range(count):
                out[slot, np.uintp(first + i), channel] = votes[i, channel - 1] // _VOTE / k
        done = k


@routine
def _collect(
    ranking: Array,
    places: Array,
    counts: Array,
    all_train: bool,
    has_copies: bool,
    y: Array,
    found: Array,
    sizes: Array,
    first: int,
) -> int:
    """The responses of the nearest training rows, copy by copy, for the places from `first` on.

    Gives how many places it took.
    """
    k = len(found) - _SPARE
    depth = ranking.shape[1]
    all_vote = all_train and not has_copies and k <= depth
    count = min(_POINTS, len(places) - first)
    for i in range(count):
        at = np.uintp(first + i)
        place = np.uintp(max(places[at], 0))
        if all_vote and ranking[place, np.uintp(k - 1)] >= 0:
            for t in range(k):
                found[t, i] = y[np.uintp(ranking[place, t])]
            sizes[at] = k
            continue
        size = 0
        for t in range(depth):
            row = ranking[place, t]
            if size >= k or row < 0:
                break
            value = y[np.uintp(row)]
            copies: Any = np.intp(counts[np.uintp(row)])  # `int` takes longer to compile
            found[np.uintp(size), i] = value
            if has_copies:
                for copy in range(1, _SPARE):  # written whether needed or not, to spare a branch
                    found[np.uintp(size + copy), i] = value
                if copies > _SPARE:
                    for extra in range(size, min(size + copies, k)):
                        found[np.uintp(extra), i] = value
            size += copies
        sizes[at] = size
    return count


@routine
def _set_counts(counts: Array, rows: Array, value: float) -> None:
    for row in rows:
        if row >= 0:
            counts[np.uintp(row)] = value


@kernel
def _vote(
    ranking: Array,
    places: Array,
    train: Array,
    omitted: Array,
    all_train: bool,
    has_copies: bool,
    y: Array,
    ks: Array,
    out: Array,
    sizes: Array,
    found: Array,
    means: Array | None,
    votes: Array | None,
) -> None:
    """A branch whose argument is None is not compiled."""
    for r in range(len(sizes)):
        for s in range(sizes.shape[1]):
            counts = train[min(r, len(train) - 1), min(s, train.shape[1] - 1)]
            own = places[min(r, len(places) - 1), min(s, places.shape[1] - 1)]
            left_out = omitted[r, s]
            _set_counts(counts, left_out, 0.0)
            for first in range(0, len(own), _POINTS):
                count = _collect(
                    ranking[r], own, counts, all_train, has_copies, y[r], found, sizes[r, s], first
                )
                if means is not None:
                    _average(found, count, ks, means[r, s], first)
                if votes is not None:
                    _tally(found, count, ks, votes, out[r, s], first)
            _set_counts(counts, left_out, 1.0)
