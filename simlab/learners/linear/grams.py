"""Normal equations of each training set, solved in lanes if small and by LAPACK if large."""

from functools import cached_property
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels import lanes
from simlab.kernels.centring import unit_columns
from simlab.kernels.cholesky import apply_lanes, invert_lanes, solve_large, solve_shifted
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import WIDTH, load, store
from simlab.kernels.thresholds import LONGEST_GRAM, SUBTRACTED_GRAM, WIDEST
from simlab.kernels.tiles import fill_lane, gram_lanes, pad, read_lane
from simlab.kernels.triangles import block_moments, gram
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan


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
        if plan.deleted is not None and SUBTRACTED_GRAM * plan.touched <= plan.n:
            (G,) = gram(U, plan.deleted[r, s][plan.deleted[r, s] >= 0])
            return np.subtract(self.whole[r], G, out=G)
        counts = plan[r : r + 1, s : s + 1].counts()[0, 0]
        rows = np.flatnonzero(counts > 0)
        if counts.max() > 1:
            return gram(U[:, rows] * np.sqrt(counts[rows, None]))[0]
        return gram(U, rows)[0]

    def solve(self, plan: Plan, shifts: Array, b: Array) -> tuple[Array, Array]:
        """Solve each split's (G + diag(shift)) x = b, for shifts (R, S, L, d) and b (R, S, K, d).

        Gives x (R, S, L, K, d), and the trace of each inverse (R, S, L), which is huge or NaN for
        a singular matrix.
        """
        n, d = self.U.shape[1:]
        trace = np.empty(shifts.shape[:3])
        # For long data, subtracting the held-out rows is cheaper than summing the rest.
        if d <= WIDEST and (n <= LONGEST_GRAM or (plan.deleted is None and plan.shape[1] > 2)):
            b = pad(b)
            width = b.shape[3]
            x = np.empty((*trace.shape, *b.shape[2:]))
            counts = np.require(plan.counts(), float, ["C", "W"])
            work = tuple(lanes.zeros(size) for size in (n, width**2, width**2 + 1, width, width))
            shifts, b, solutions = (each.reshape(-1, width) for each in (pad(shifts, 1), b, x))
            _solve(pad(self.U), counts.reshape(-1, n), shifts, b, solutions, trace.ravel(), work)
            return x[..., :d], trace
        x = np.empty((*trace.shape, *b.shape[2:]))
        if d <= WIDEST and plan.deleted is not None and SUBTRACTED_GRAM * plan.touched <= n:
            held, _, _ = block_moments(self.U, np.zeros((len(b), n)), plan.deleted)
            grams = np.subtract(self.whole[:, None], held, out=held)
            for side in range(b.shape[2]):
                x[:, :, :, side], trace = solve_shifted(grams, b[:, :, side], shifts)
            return x, trace
        for r, s in np.ndindex(plan.shape):
            G = self.of(plan, r, s)
            for v, shift in enumerate(shifts[r, s]):
                last = v + 1 == shifts.shape[2]
                x[r, s, v], diagonal = solve_large(G if last else G.copy(), shift, b[r, s])
                trace[r, s, v] = diagonal.sum()
        return x, trace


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
        return plan.weighted_sums(self.U, self.y)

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
def _solve(
    U: Array, counts: Array, shifts: Array, b: Array, x: Array, trace: Array, work: Any
) -> None:
    """All but U hold one vector a row: those of the first fit, then those of the next."""
    weights, G, A, vector, zero = work
    replicates, _, d = U.shape
    splits = len(counts) // replicates
    path = len(shifts) // len(counts)
    sides = len(b) // len(counts)
    for r in range(replicates):
        for first in range(r * splits, (r + 1) * splits, WIDTH):
            used = min(WIDTH, (r + 1) * splits - first)
            for lane in range(used):
                fill_lane(weights, lane, counts, first + lane)
            gram_lanes(U[r], weights, zero, G)
            for v in range(path):
                for lane in range(used):
                    fill_lane(vector, lane, shifts, (first + lane) * path + v)
                for i in range(d):
                    for j in range(i):
                        store(A, i * d + j, load(G, i * d + j))
                    store(A, i * d + i, load(G, i * d + i) + load(vector, i))
                invert_lanes(A, d)
                for side in range(sides):
                    for lane in range(used):
                        fill_lane(vector, lane, b, (first + lane) * sides + side)
                    apply_lanes(A, vector, d)
                    for lane in range(used):
                        system = (first + lane) * path + v
                        read_lane(vector, lane, x, system * sides + side)
                        trace[system] = A[d * d * WIDTH + lane]
