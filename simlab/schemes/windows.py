"""A plan whose training sets are stretches of time, which takes memory in proportion to n."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from simlab.core.data import Array
from simlab.schemes.plan import Index, Plan

_OfRows = Callable[[Array], Array]


class Windows(Plan):
    """In every dataset, split s trains on the rows whose rank is in [starts[s], stops[s]).

    Sums over these come from running sums. The counts are made only if they are read.
    """

    shares_counts = True
    test: Array
    ranks: Array  # (n,)
    starts: Array  # (S,)
    stops: Array  # (S,); neither ever falls

    def __init__(self, test: Array, ranks: Array, starts: Array, stops: Array) -> None:
        vars(self).update(n=len(ranks), test=test, ranks=ranks, starts=starts, stops=stops)

    @cached_property
    def train(self) -> Array:
        return self._counts(np.arange(self.shape[1]))[None].repeat(self.shape[0], 0)

    def _counts(self, splits: Array) -> Array:
        starts, stops = self.starts[splits, None], self.stops[splits, None]
        return ((starts <= self.ranks) & (self.ranks < stops)).astype(float)

    @cached_property
    def deleted(self) -> None:
        return None

    @property
    def has_copies(self) -> bool:
        return False

    def sizes(self) -> Array:
        first, last = np.searchsorted(np.sort(self.ranks), [self.starts, self.stops])
        return np.tile((last - first)[:, None].astype(float), (self.shape[0], 1, 1))

    def sums(self, values: Array) -> Array:
        return self._summed(values, lambda rows: rows, lambda rows: rows.sum(1))

    def gram(self, values: Array, whole: Array | None = None) -> Array:
        if self.gram_floats(d := values.shape[2]) == super().gram_floats(d):
            return super().gram(values)
        return self._summed(values, _outer_products, lambda rows: rows.mT @ rows)

    def gram_floats(self, d: int) -> int:
        return min(super().gram_floats(d), 4 * self.tested * d * d)

    def _summed(self, values: Array, terms: _OfRows, total: _OfRows) -> Array:
        """Windows that overlap take the `total` of their shared rows, and add their own `terms`.

        Nothing is subtracted, so a huge value costs no digits once it has left the window.
        """
        order = np.argsort(self.ranks, kind="stable")
        first, last = np.searchsorted(self.ranks[order], [self.starts, self.stops])

        def running(rows: Array, counts: Array) -> Array:
            passed = terms(values.take(rows, 1))
            sums = np.zeros((len(values), 1 + len(rows), *passed.shape[2:]))
            np.cumsum(passed, axis=1, out=sums[:, 1:])
            return sums.take(counts, 1)

        parts = []
        start = 0
        while start < len(first):
            stop = int(first.searchsorted(last[start], "right"))
            low, high = first[stop - 1], last[start]  # the ends of the shared rows
            sums = running(order[high : last[stop - 1]], last[start:stop] - high)
            sums += total(values.take(order[low:high], 1))[:, None]
            if first[start] < low:
                sums += running(order[first[start] : low][::-1], low - first[start:stop])
            parts.append(sums)
            start = stop
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def repeated(self, replicates: int) -> Plan:
        return Windows(self.test[:1].repeat(replicates, 0), self.ranks, self.starts, self.stops)

    def __getitem__(self, index: Index) -> Plan:
        test = np.ascontiguousarray(self.test[index])
        splits = index[1] if isinstance(index, tuple) else slice(None)
        if isinstance(splits, slice) and splits.step is None:
            return Windows(test, self.ranks, self.starts[splits], self.stops[splits])
        splits = np.broadcast_to(np.arange(self.shape[1])[splits], test.shape[:2])
        return Plan(self.n, test, self._counts(splits))


def _outer_products(rows: Array) -> Array:
    return np.einsum("rni,rnj->rnij", rows, rows)
