"""Bootstrap resamples."""

import math
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import kernel
from simlab.schemes.plan import Plan
from simlab.schemes.units import UnitScheme


@dataclass(frozen=True)
class Resamples(UnitScheme):
    """Training sets of n rows drawn with replacement, each tested on all the rows.

    With `stratify` each class is resampled on its own, and so keeps its size.
    """

    resamples: int
    stratify: bool = False
    grouped: bool = True

    holds_out = False

    def uniforms(self, n: int) -> int:
        return self.resamples * math.ceil(n / _draws_per_uniform(n))

    def split(self, u: Array, strata: Array) -> Plan:
        replicates, n = strata.shape
        u = np.ascontiguousarray(u).reshape(replicates, self.resamples, -1)
        order = np.argsort(strata, axis=1, kind="stable")
        counts = np.zeros((replicates, self.resamples, n))
        left = np.empty(self.resamples)  # of each resample's uniform
        _count(u, _draws_per_uniform(n), order, np.sort(strata, axis=1), counts, left)
        return Plan(n, None, counts)


def _draws_per_uniform(n: int) -> int:
    """The fraction left by one draw is uniform again; 32 of a double's 53 bits are used so."""
    return max(1, 32 // n.bit_length())


@kernel
def _count(u: Array, draws: int, order: Array, strata: Array, counts: Array, left: Array) -> None:
    replicates, resamples, n = counts.shape
    for r in range(replicates):
        start = stop = 0
        for i in range(n):
            if i == stop:
                start = i
                while stop < n and strata[r, stop] == strata[r, i]:
                    stop += 1
            if i % draws == 0:
                for b in range(resamples):
                    left[b] = u[r, b, i // draws]
            for b in range(resamples):
                scaled = left[b] * (stop - start)
                pick = np.intp(scaled)
                left[b] = scaled - pick
                counts[r, b, np.uintp(order[r, np.uintp(start + pick)])] += 1
