"""A plan whose training sets are stretches of time, which takes memory in proportion to n."""

from functools import cached_property

import numpy as np

from simlab.core.data import Array
from simlab.schemes.plan import Plan

_AT_ONCE = 2**20  # counts of one dataset that are in hand while summing


class Windows(Plan):
    """In every dataset, split s trains on the rows whose rank is in [starts[s], stops[s]).

    The counts are made only for the splits that are taken from it.
    """

    test: Array
    ranks: Array  # (n,)
    starts: Array  # (S,)
    stops: Array  # (S,)

    def __init__(self, test: Array, ranks: Array, starts: Array, stops: Array) -> None:
        vars(self).update(n=len(ranks), test=test, ranks=ranks, starts=starts, stops=stops)

    @cached_property
    def train(self) -> Array:
        return self[:].counts()

    @cached_property
    def deleted(self) -> None:
        return None

    @property
    def has_copies(self) -> bool:
        return False

    def sums(self, values: Array) -> Array:
        step = max(1, _AT_ONCE // self.n)
        parts = (self[:1, s : s + step].sums(values) for s in range(0, self.shape[1], step))
        return np.concatenate(list(parts), axis=1)

    def repeated(self, replicates: int) -> Plan:
        return Windows(self.test[:1].repeat(replicates, 0), self.ranks, self.starts, self.stops)

    def __getitem__(self, index: slice | Array | tuple[slice | Array, slice | Array]) -> Plan:
        splits = np.broadcast_to(np.arange(self.shape[1]), self.shape)[index]
        distinct, place = np.unique(splits, return_inverse=True)
        starts, stops = self.starts[distinct, None], self.stops[distinct, None]
        inside = (starts <= self.ranks) & (self.ranks < stops)
        return Plan(self.n, np.ascontiguousarray(self.test[index]), inside.astype(float)[place])
