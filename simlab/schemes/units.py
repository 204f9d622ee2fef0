"""Schemes that treat rows, or whole groups, as interchangeable units."""

import math
from abc import abstractmethod

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.schemes.base import Scheme
from simlab.schemes.plan import Plan, packed


class UnitScheme(Scheme):
    """Splits *units*: the rows or, when the data have groups and `grouped` is set, the groups."""

    @abstractmethod
    def split(self, u: Array, strata: Array) -> Plan:
        """A plan from uniforms (R, k) and each unit's stratum (R, n), all 0 unless stratified."""

    def objection(self, n: int, units: str) -> str | None:
        """Why n `units` ("rows" or "groups") cannot be split this way, after the subject."""
        return None if n > 1 else f"needs at least 2 {units}, but there is {n}. Use more {units}."

    def check(self, data: Data, name: str) -> None:
        super().check(data, name)
        if (groups := self.groups(data)) is None:
            objection = self.objection(data.n, "rows")
        else:
            objection = self.objection(len(np.unique(groups[0])), "groups")
        if objection:
            raise InputError(f"{name} {objection}")

    def ragged(self, data: Data) -> bool:
        return self.groups(data) is not None

    def in_batches(self, data: Data) -> bool:
        return self.groups(data) is None or data.shared_groups

    def split_groups(self, u: Array, strata: Array, sizes: Array) -> Plan:
        """`split` for units that have so many rows (G,) each."""
        return self.split(u, strata)

    def most_tested(self, plan: Plan, sizes: Array, data: Data) -> int:
        """A bound on the rows that a split of groups tests, whichever groups it drew."""
        return int(np.sort(sizes)[-plan.tested :].sum())

    def draw(self, u: Array, data: Data) -> Plan:
        strata = data.y if self.stratify else np.zeros(data.y.shape, int)
        if (groups := self.groups(data)) is None:
            return self.split(u, strata)
        assert (groups == groups[0]).all(), "datasets with other groups come one at a time"
        _, unit, sizes = np.unique(groups[0], return_inverse=True, return_counts=True)
        plan = self.split_groups(u[:, : self.uniforms(len(sizes))], _commonest(strata, unit), sizes)
        train = None if plan.train is None else np.ascontiguousarray(plan.train[..., unit])
        if plan.test is None:
            return Plan(data.n, None, train)
        width = self.most_tested(plan, sizes, data) if data.shared_groups else None
        return Plan(data.n, _members(plan.test, unit, width), train)


def _commonest(strata: Array, unit: Array) -> Array:
    """(R, G): each group's commonest stratum, from the rows' strata (R, n) and groups (n,)."""
    shape = len(strata), unit.max() + 1, strata.max() + 1
    cells = np.ravel_multi_index((np.arange(len(strata))[:, None], unit, strata), shape)
    return np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape).argmax(2)


def _members(held: Array, unit: Array, width: int | None) -> Array:
    """(R, S, width), padded: the rows of the groups `held` (R, S, m), group by group."""
    sizes = np.bincount(unit)
    lengths = np.where(held >= 0, sizes[held], 0)
    totals = lengths.sum(2, keepdims=True)
    lengths = lengths.ravel()
    shifts = np.cumsum(sizes)[held.ravel()] - np.cumsum(lengths)
    places = shifts.repeat(lengths) + np.arange(lengths.sum())
    return packed(np.argsort(unit, kind="stable")[places], totals, width)
