"""Training sets whose responses are dwarfed by those of other rows.

A fit that shares work between splits centres y on all the rows, or subtracts rows from a total. Its
rounding error is then relative to all of y, and a huge value elsewhere swamps a training set.
"""

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels.thresholds import DWARFED
from simlab.schemes import Plan


class Spread:
    def __init__(self, data: Data) -> None:
        """A quick look finds the datasets where y's steps from row to row differ enormously."""
        steps = np.abs(data.y[:, 1:] - data.y[:, :-1])
        small = steps < DWARFED * steps.max(1, keepdims=True, initial=0)
        small &= steps > 0
        self.uneven = np.flatnonzero(small.sum(1) > 1) if small.any() else np.empty(0, int)
        self.y = data.y[self.uneven]

    def dwarfed(self, plan: Plan) -> Array:
        """(R, S): the splits that must be fitted from their own rows."""
        dwarfed = np.zeros(plan.shape, bool)
        if self.uneven.size:
            plan = plan[self.uneven]
            centred = self.y - self.y.mean(1, keepdims=True)
            squares = np.square(centred)
            sums = plan.sums(np.stack([centred, squares], axis=2))
            within = sums[..., 1] - np.square(sums[..., 0]) / plan.sizes()[..., 0]
            dwarfed[self.uneven] = within < DWARFED**2 * squares.sum(1, keepdims=True)
        return dwarfed
