"""A plan whose training sets are stretches of time, which takes memory in proportion to n."""

from functools import cached_property

import numpy as np

from simlab.core.data import Array
from simlab.schemes.plan import Index, Plan


class Windows(Plan):
    """In every dataset, split s trains on the rows whose rank is in [starts[s], stops[s]).

    Sums over these are differences of running sums. The counts are made only if they are read.
    """

    test: Array
    ranks: Array  # (n,)
    starts: Array  # (S,)
    stops: Array  # (S,)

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

    def sums(self, values: Array) -> Array:
        order = np.argsort(self.ranks, kind="stable")
        first, last = np.searchsorted(self.ranks[order], [self.starts, self.stops])
        # Rows before the first window are left out, since they could only cost digits.
        order = order[first.min() : last.max()]
        running = np.zeros((len(values), 1 + len(order), values.shape[2]))
        np.cumsum(values.take(order, 1), axis=1, out=running[:, 1:])
        return running.take(last - first.min(), 1) - running.take(first - first.min(), 1)

    def repeated(self, replicates: int) -> Plan:
        return Windows(self.test[:1].repeat(replicates, 0), self.ranks, self.starts, self.stops)

    def __getitem__(self, index: Index) -> Plan:
        test = np.ascontiguousarray(self.test[index])
        splits = index[1] if isinstance(index, tuple) else slice(None)
        if isinstance(splits, slice):
            return Windows(test, self.ranks, self.starts[splits], self.stops[splits])
        return Plan(self.n, test, self._counts(np.broadcast_to(splits, test.shape[:2])))
