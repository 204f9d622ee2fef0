"""Normal equations of each training set, solved in lanes if small and by LAPACK if large."""

from functools import cached_property
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels import lanes
from simlab.kernels.basis import with_intercept
from simlab.kernels.cholesky import apply_lanes, invert_lanes, solve_large, solve_shifted
from simlab.kernels.lanes import WIDTH, kernel
from simlab.kernels.thresholds import FEW_DELETED, LONGEST_GRAM, WIDEST
from simlab.kernels.tiles import fill_lane, gram_lanes, pad, read_lane
from simlab.kernels.triangles import block_moments, gram
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan


def weighted_sums(plan: Plan, values: Array, weights: Array) -> Array:
    """(R, S, d): each training set's sum of the `values` (R, n, d) times the `weights` (R, n)."""
    if plan.touched * FEW_DELETED <= plan.n:
        return plan.sums(values * weights[..., None])
    return (plan.counts() * weights[:, None]) @ values


class Grams:
    """The matrices U' diag(counts) U of the designs U (R, n, d)."""

    def __init__(self, U: Array) -> None:
        self.U = U

    @cached_property
    def whole(self) -> Array:
        return gram(self.U)

    def of(self, plan: Plan, r: int, s: int) -> Array:
        """A fresh (d, d) for one split. Its rounding error may be relative to that of all rows."""
        if plan.is_full:
            return np.array(self.whole[r])
        U = self.U[r : r + 1]
        if plan.deleted is not None and 4 * plan.touched <= plan.n:
            (G,) = gram(U, plan.deleted[r, s][plan.deleted[r, s] >= 0])
            return np.subtract(self.whole[r], G, out=G)
        counts = plan[r : r + 1, s : s + 1].counts()[0, 0]
        rows = np.flatnonzero(counts)
        if counts.max() > 1:
            return gram(U[:, rows] * np.sqrt(counts[rows, None]))[0]
        return gram(U, rows)[0]

    def solve(self, plan: Plan, shift: Array, b: Array) -> tuple[Array, Array]:
        """Solve (G + diag(shift)) x = b for each split, with shifts (R, S, d) and b (R, S, K, d).

        Gives x, and the trace of each inverse (R, S), which is huge or NaN for a singular matrix.
        """
        n, d = self.U.shape[1:]
        trace = np.empty(plan.shape)
        # For long data, subtracting the held-out rows is cheaper than summing the rest.
        if d <= WIDEST and (n <= LONGEST_GRAM or (plan.deleted is None and plan.shape[1] > 2)):
            x = pad(b)
            counts = np.require(plan.counts(), float, ["C", "W"])
            work = tuple(lanes.zeros(size) for size in (n, x.shape[3] ** 2 + 1, x.shape[3]))
            _solve(pad(self.U), counts, pad(shift, 1), x, trace, work)
            return x[..., :d], trace
        if d <= WIDEST and plan.deleted is not None and 4 * plan.touched <= n:
            held, _ = block_moments(self.U, np.zeros((len(b), n)), plan.deleted)
            shifts = np.broadcast_to(shift[:, :, None], b.shape)
            x, traces = solve_shifted(np.subtract(self.whole[:, None], held, out=held), b, shifts)
            return x, traces[..., 0]
        x = np.empty(b.shape)
        for r, s in np.ndindex(plan.shape):
            x[r, s], diagonal = solve_large(self.of(plan, r, s), shift[r, s], b[r, s])
            trace[r, s] = diagonal.sum()
        return x, trace


def unit_columns(X: Array) -> tuple[Array, Array, Array]:
    """[1, X - centre] over its columns' lengths, those lengths (R, d), and the centre."""
    U, centre = with_intercept(X, np.ones(X.shape[:2]))
    lengths = np.sqrt(np.einsum("rnd,rnd->rd", U, U))
    U *= 1 / np.where(lengths > 0, lengths, 1)[:, None]
    return U, lengths, centre


class UnitColumns(Grams):
    """A regression as U = [1, X - centre] / lengths, and the centred y."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self.level = data.y.mean(1, keepdims=True)
        self.y = data.y - self.level
        U, lengths, self.centre = unit_columns(data.X)
        self.lengths = np.where(lengths > 0, lengths, 1)[:, None]  # (R, 1, d)
        super().__init__(U)

    def sums(self, plan: Plan) -> Array:
        """(R, S, d): U' diag(counts) y."""
        return weighted_sums(plan, self.U, self.y)

    def weights(self, plan: Plan, scales: Array | float) -> Array:
        """(R, S, d): each coordinate's factor in the slopes on X / scales; 0 for the first."""
        weights = np.zeros((*plan.shape, self.U.shape[2]))
        weights[..., 1:] = scales / self.lengths[..., 1:]
        return weights

    def models(self, z: Array, status: Array) -> LinearModels:
        """From the coordinates z (R, S, L, d)."""
        rules = (z / self.lengths[:, None])[:, :, :, None]
        offsets = np.vecdot(rules[..., 1:], self.centre[:, None, None, None])
        intercept = rules[..., 0] + self.level[..., None, None] - offsets
        return LinearModels(self.data, status, rules[..., 1:], intercept)


@kernel
def _solve(U: Array, counts: Array, shift: Array, x: Array, trace: Array, work: Any) -> None:
    weights, G, vector = work
    replicates, splits, sides, d = x.shape
    for r in range(replicates):
        for first in range(0, splits, WIDTH):
            used = min(WIDTH, splits - first)
            for lane in range(used):
                fill_lane(weights, lane, counts[r, first + lane])
                fill_lane(vector, lane, shift[r, first + lane])
            gram_lanes(U[r], weights, vector, G)
            invert_lanes(G, d)
            for side in range(sides):
                for lane in range(used):
                    fill_lane(vector, lane, x[r, first + lane, side])
                apply_lanes(G, vector, d)
                for lane in range(used):
                    read_lane(vector, lane, x[r, first + lane, side])
                    trace[r, first + lane] = G[d * d * WIDTH + lane]
