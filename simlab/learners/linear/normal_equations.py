"""Ridge regression by one Cholesky factorisation a fit.

With many columns that is far cheaper than the eigenvectors which serve a whole path.
"""

from functools import cached_property

import numpy as np

from simlab.core.data import Array
from simlab.core.status import REFIT, Status
from simlab.kernels.centring import with_intercept
from simlab.kernels.cholesky import solve_large
from simlab.kernels.thresholds import GRAM_TRACE, RIDGE_FITS
from simlab.learners.base import Prepared, all_ok
from simlab.learners.linear.attempt import GramAttempt
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan


class _NormalEquations(GramAttempt):
    """Many small deletions are still left to the careful route's shortcut."""

    @cached_property
    def smoother(self) -> Prepared:
        return self.careful(self.data)

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        _, splits, m = rows.shape
        n = self.data.n
        large_blocks = 2 * m >= min(n, self.data.p) and 20 * m >= n
        if large_blocks or splits * len(self.alphas) <= RIDGE_FITS:
            return None
        return self.smoother.predict_deleted(rows)


class ByColumns(_NormalEquations):
    """Solves (X'X + alpha I) b = X'y."""

    def attempt(self, plan: Plan, scales: Array | float = 1.0) -> LinearModels:
        columns = self.columns
        status = all_ok(plan, len(self.alphas))
        shifts = self.alphas[:, None] * np.square(columns.weights(plan, scales))[:, :, None]
        sums = columns.sums(plan)[:, :, None]
        dof = None
        if plan.is_full:
            z, diagonals = np.empty((2, *shifts.shape))
            for at in np.ndindex(status.shape):
                G = columns.of(plan, at[0], 0)
                z[at], diagonals[at] = solve_large(G, shifts[at], sums[at[0], 0, 0])
            trace = diagonals.sum(3)
            dof = (1 - shifts * diagonals).sum(3)
        else:
            solved, trace = columns.solve(plan, shifts, sums)
            z = solved[:, :, :, 0]
        status[~(trace < GRAM_TRACE)] = REFIT
        models = columns.models(z, status)
        models.dof = dof
        return models


class ByRows(_NormalEquations):
    """For wide data: b = X'u, where (XX' + alpha / counts) u + intercept = y and sum(u) = 0."""

    @cached_property
    def products(self) -> tuple[Array, Array, Array, Array]:
        """The centred X, its centre, its rows' products over their largest, and that (R,)."""
        Z, centre = with_intercept(self.data.X)
        K = Z[..., 1:] @ Z[..., 1:].mT
        unit = np.einsum("rii->ri", K).max(1)
        # As u sums to zero, a constant changes nothing. It fills the direction lost by centring.
        return Z[..., 1:], centre, K / unit[:, None, None] + 1 / self.data.n, unit

    def attempt(self, plan: Plan) -> LinearModels:
        X, centre, K, unit = self.products
        y = self.data.y
        counts = plan.counts()
        status = all_ok(plan, len(self.alphas))
        u = np.zeros((*status.shape, plan.n))
        level, dof = np.empty((2, *status.shape))
        for r, s, v in np.ndindex(status.shape):
            rows = np.flatnonzero(counts[r, s])
            shift = self.alphas[v] / unit[r] / counts[r, s, rows]
            mean = y[r, rows].mean()
            sides = np.stack([y[r, rows] - mean, np.ones(len(rows))])
            (free, ones), diagonal = solve_large(K[r, rows].take(rows, 1), shift, sides)
            rise = free.sum() / ones.sum()
            u[r, s, v, rows] = (free - rise * ones) / unit[r]
            level[r, s, v] = mean + rise
            dof[r, s, v] = (1 - shift * (diagonal - ones * ones / ones.sum())).sum()
            status[r, s, v] = Status.OK if diagonal.sum() < GRAM_TRACE else REFIT
        coef = (u.reshape(len(u), -1, plan.n) @ X).reshape(*status.shape, 1, -1)
        intercept = level[..., None] - np.vecdot(coef, centre[:, None, None, None])
        models = LinearModels(self.data, status, coef, intercept)
        models.dof = dof if plan.is_full else None
        return models
