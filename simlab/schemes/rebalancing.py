"""Splits whose training sets all have the same class counts."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data, gather
from simlab.core.errors import InputError
from simlab.kernels.jit import kernel
from simlab.schemes.base import Scheme
from simlab.schemes.plan import Plan


@dataclass(frozen=True)
class Rebalancing(Scheme):
    """Drops random training rows from the splits of a deletion scheme.

    Each class is cut to the fewest rows that it has in any training set of that repeat.
    """

    scheme: Scheme

    @property
    def stratify(self) -> bool:
        return self.scheme.stratify

    @property
    def grouped(self) -> bool:
        return self.scheme.grouped

    @property
    def repeats(self) -> int:
        return self.scheme.repeats

    @property
    def partitions(self) -> bool:
        return self.scheme.partitions

    def uniforms(self, n: int) -> int:
        return 2 * n + self.scheme.uniforms(n)

    def ragged(self, data: Data) -> bool:
        return self.scheme.ragged(data)

    def in_batches(self, data: Data) -> bool:
        return self.scheme.in_batches(data)

    def check(self, data: Data, name: str) -> None:
        if not data.classes:
            raise InputError(
                f"{name} evens out the classes, but the task is a regression. Drop Rebalanced."
            )
        self.scheme.check(data, name)
        self.example(data)

    def draw(self, u: Array, data: Data) -> Plan:
        replicates, n = data.y.shape
        keys, starts, rest = np.split(u, [n, 2 * n], axis=1)
        plan = self.scheme.draw(rest, data)
        assert plan.test is not None
        assert plan.dropped is None
        members = data.y[..., None] == np.arange(data.classes)
        held = (gather(members, plan.test) & (plan.test >= 0)[..., None]).sum(2)
        by_repeat = held.reshape(replicates, self.repeats, -1, held.shape[2])
        most = by_repeat.max(2, keepdims=True)
        if (most.sum(3) == n).any():
            raise InputError(
                "Rebalancing leaves no training rows, since each class lies within one fold. "
                "Use more folds, or stratify=True."
            )
        surplus = (most - by_repeat).reshape(held.shape)
        dropped = np.full((*plan.shape, min(n, data.classes * plan.tested - 1)), -1)
        order = np.lexsort((keys, data.y))
        sizes = members.sum(1)
        places = (starts[:, np.arange(plan.shape[1]) % n, None] * sizes[:, None]).astype(int)
        is_held = np.zeros(n + 1, bool)  # padding lands in the extra entry
        _drop(plan.test, order, sizes, surplus, np.ascontiguousarray(places), is_held, dropped)
        return Plan(n, plan.test, dropped=dropped)


@kernel
def _drop(
    test: Array, order: Array, sizes: Array, surplus: Array, places: Array, held: Array, out: Array
) -> None:
    """Take each class's `surplus` (R, S, C) from these `places` on in its shuffled rows."""
    replicates, splits, classes = surplus.shape
    for r in range(replicates):
        for s in range(splits):
            for i in range(test.shape[2]):
                held[test[r, s, i]] = True
            first = 0
            count = 0
            for code in range(classes):
                place = places[r, s, code]
                stop = count + surplus[r, s, code]
                while count < stop:
                    row = order[r, first + place % sizes[r, code]]
                    if not held[row]:
                        out[r, s, count] = row
                        count += 1
                    place += 1
                first += sizes[r, code]
            for i in range(test.shape[2]):
                held[test[r, s, i]] = False
