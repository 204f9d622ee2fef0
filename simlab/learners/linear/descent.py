"""The lasso with many columns: coordinate descent finds the signs, and a solve gives the slopes.

A fit is vouched for only if it meets the optimality conditions strictly, which makes it the one
solution, and if its active columns are far from collinear.
"""

import numpy as np

from simlab.core.data import Array
from simlab.core.status import REFIT
from simlab.kernels.jit import kernel
from simlab.kernels.thresholds import GRAM_TRACE
from simlab.learners.base import all_ok
from simlab.learners.linear.attempt import GramAttempt
from simlab.learners.linear.centred import factorise
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan

_SWEEPS = 300
_TOLERANCES = 1e-5, 1e-7, 1e-9  # on the largest move in a sweep, beside the length of y
_MARGIN = 1e-11  # far above the rounding error in a product of unit columns


class Descent(GramAttempt):
    def attempt(self, plan: Plan, scales: Array | float = 1.0) -> LinearModels:
        columns = self.columns
        status = all_ok(plan, len(self.alphas))
        counts = plan.counts()
        weights = columns.weights(plan, scales) * counts.sum(2, keepdims=True)
        sums = columns.sums(plan)
        lengths = np.sqrt(counts @ np.square(columns.y)[..., None])
        z = np.zeros((*status.shape, sums.shape[2]))
        for r, s in np.ndindex(plan.shape):
            G = columns.of(plan, r, s)
            start = np.zeros(z.shape[3])
            length = lengths[r, s, 0]
            for v in np.argsort(-self.alphas):
                penalties = self.alphas[v] * weights[r, s] / length
                if (found := _solution(G, sums[r, s] / length, penalties, start)) is None:
                    status[r, s] = REFIT
                    break
                z[r, s, v] = length * found
        return columns.models(z, status)


def _solution(G: Array, sums: Array, penalties: Array, z: Array) -> Array | None:
    """The minimum of z'Gz / 2 - sums'z + penalties'|z|, or None. The search moves z."""
    from scipy.linalg import lapack

    for tolerance in _TOLERANCES:
        _sweep(G, sums - G @ z, penalties, z, tolerance)
        chosen = (z != 0) | (penalties == 0)
        active = np.flatnonzero(chosen)
        factor = G[active].take(active, 1)
        if not factorise(factor, GRAM_TRACE):
            return None
        signed = (penalties * np.sign(z))[active]
        exact = np.zeros(len(z))
        exact[active] = lapack.dpotrs(factor.T, sums[active] - signed)[0]
        room = penalties * (1 - 1e-9) - np.abs(sums - G @ exact)
        strict = room > _MARGIN * (1 + np.abs(exact).sum())
        if (strict | chosen).all() and (exact[active] * signed >= 0).all():
            return exact
    return None


@kernel
def _sweep(G: Array, correlations: Array, penalties: Array, z: Array, tolerance: float) -> None:
    """`correlations` starts as sums - G z, and is kept so."""
    for _ in range(_SWEEPS):
        largest = 0.0
        for j in range(len(z)):
            if not G[j, j] > _MARGIN:
                continue
            partial = correlations[j] + G[j, j] * z[j]
            new = np.copysign(max(abs(partial) - penalties[j], 0.0), partial) / G[j, j]
            move = new - z[j]
            if move != 0:
                z[j] = new
                largest = max(largest, abs(move))
                for k in range(len(z)):
                    correlations[k] -= move * G[j, k]
        if largest < tolerance:
            return
