"""Training sets whose responses are dwarfed by those of other rows.

A fit that shares work between splits centres y on all the rows, or subtracts rows from a total. Its
rounding error is then relative to all of y, and a huge value elsewhere swamps a training set.
"""

from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels.thresholds import DWARFED
from simlab.schemes import Plan


class Spread:
    def __init__(self, data: Data) -> None:
        self.y = data.y

    @cached_property
    def _distant_pairs(self) -> int:
        """Each dataset has so many disjoint pairs of rows too far apart to be in a dwarfed set."""
        n = self.y.shape[1]
        distances = np.abs(self.y[:, : n // 2] - self.y[:, n - n // 2 :])
        widest = DWARFED * np.sqrt(n) * np.ptp(self.y, axis=1, keepdims=True)
        return int((distances > widest).sum(1).min())

    @cached_property
    def _uneven(self) -> Array:
        """(R,): whether y's steps to the next row, or to the one after, differ enormously."""
        y = self.y
        steps = np.abs(np.hstack([y[:, 1:] - y[:, :-1], y[:, 2:] - y[:, :-2]]))
        small = steps < DWARFED * steps.max(1, keepdims=True, initial=0)
        small &= steps > 0
        return small.sum(1) > 1 if small.any() else np.zeros(len(y), bool)

    def dwarfed(self, plan: Plan) -> Array:
        """(R, S): the splits that must be fitted from their own rows."""
        dwarfed = np.zeros(plan.shape, bool)
        if (suspects := self._suspects(plan)).size:
            plan = plan[suspects]
            centred = self.y[suspects] - self.y[suspects].mean(1, keepdims=True)
            squares = np.square(centred)
            sums = plan.sums(np.stack([centred, squares], axis=2))
            within = sums[..., 1] - np.square(sums[..., 0]) / plan.sizes()[..., 0]
            dwarfed[suspects] = within < DWARFED**2 * squares.sum(1, keepdims=True)
        return dwarfed

    def trusted(self, plan: Plan, trusted: Array) -> Array:
        """The `trusted` fits (R, S, L), less those that are dwarfed."""
        return trusted & ~self.dwarfed(plan)[..., None] if self._suspects(plan).size else trusted

    def _suspects(self, plan: Plan) -> Array:
        """The datasets that a quick look does not clear. A deleted row breaks one pair at most."""
        if plan.is_full or (2 * plan.touched < plan.n and plan.touched < self._distant_pairs):
            return np.empty(0, int)
        return np.flatnonzero(self._uneven)
