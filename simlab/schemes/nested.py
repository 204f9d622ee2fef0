"""Schemes that split again inside a split, to measure how much an estimate varies."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlab.core.data import Array, gather
from simlab.schemes.partitions import Folds, RandomSplits, shuffled
from simlab.schemes.plan import Plan
from simlab.schemes.units import UnitScheme


@dataclass(frozen=True)
class FoldPairs(UnitScheme):
    """Holds out each pair a < b of the very folds that `folds` draws, repeat by repeat.

    A split's test units alternate between fold a and fold b.
    """

    folds: Folds

    @cached_property
    def seed_key(self) -> str:
        return self.folds.seed_key  # the same random numbers, and so the same folds

    @property
    def stratify(self) -> bool:
        return self.folds.stratify

    @property
    def grouped(self) -> bool:
        return self.folds.grouped

    @cached_property
    def pairs(self) -> Array:
        """(k (k - 1) / 2, 2): the folds that each split of a repeat holds out."""
        return np.column_stack(np.triu_indices(self.folds.k, 1))

    def uniforms(self, n: int) -> int:
        return self.folds.uniforms(n)

    def split(self, u: Array, strata: Array) -> Plan:
        return self._paired(self.folds.split(u, strata))

    def split_groups(self, u: Array, strata: Array, sizes: Array) -> Plan:
        return self._paired(self.folds.split_groups(u, strata, sizes))

    def _paired(self, plan: Plan) -> Plan:
        replicates = plan.shape[0]
        assert plan.test is not None
        m = plan.tested
        # Later folds are never the larger, so alternating leaves any padding at the end.
        positions = m * self.pairs[:, None] + np.arange(m)[:, None]
        test = plan.test.reshape(replicates, self.folds.repeats, -1).take(positions, axis=2)
        return Plan(plan.n, test.reshape(replicates, -1, 2 * m))

    def objection(self, n: int, units: str) -> str | None:
        return self.folds.objection(n, units)


@dataclass(frozen=True)
class Halves(UnitScheme):
    """Halves the rows at random, and runs `splits` in each half with the test size unchanged.

    Splits are ordered by halving, half and repeat. When n is odd, one random row sits out.
    """

    splits: RandomSplits
    halvings: int

    @property
    def stratify(self) -> bool:
        return self.splits.stratify

    @property
    def grouped(self) -> bool:
        return self.splits.grouped

    def uniforms(self, n: int) -> int:
        return self.halvings * (1 + n + 2 * self.splits.uniforms(n // 2))

    def split(self, u: Array, strata: Array) -> Plan:
        replicates, n = strata.shape
        half = n // 2
        u = u.reshape(replicates, self.halvings, -1)
        kept = np.arange(2 * half)
        sits_out = (u[..., :1] * n).astype(int) if n % 2 else np.full((1, 1, 1), n)
        kept = np.where(kept < sits_out, kept, kept + 1)
        order = shuffled(u[..., 1 : n + 1], strata, self.stratify)
        order = np.take_along_axis(order, kept, axis=2)
        members = order.reshape(replicates, -1, half, 2).mT.reshape(replicates, -1, half)
        inside = replace(self.splits, train=1 - self._test_size(n) / half).split(
            u[..., n + 1 :].reshape(2 * self.halvings * replicates, -1),
            gather(strata, members).reshape(-1, half),
        )
        assert inside.test is not None
        members = members.reshape(-1, 1, half)
        test = np.take_along_axis(members, inside.test, axis=2)
        train = np.zeros((*inside.shape, n))
        np.put_along_axis(train, members, inside.counts(), axis=2)
        return Plan(n, test.reshape(replicates, -1, inside.tested), train.reshape(len(u), -1, n))

    def objection(self, n: int, units: str) -> str | None:
        if self._test_size(n) < n // 2:
            return None
        return (
            f"tests on {self._test_size(n)} {units} within a half of {n // 2}, which leaves none "
            "to train on. Raise train, to 0.9 say."
        )

    def _test_size(self, n: int) -> int:
        return n - self.splits.train_size(n)
