"""Which of the three forms of Newton's method makes each fit of a logistic regression."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.status import REFIT
from simlab.kernels.newton import LogisticProblem, coding, newton
from simlab.kernels.newton_cg import newton_cg
from simlab.kernels.newton_lanes import newton_lanes
from simlab.kernels.products import Tiles, tiled
from simlab.kernels.thresholds import (
    HESSIAN_COLUMNS,
    HESSIAN_COST,
    HESSIAN_TRACE,
    WEAKEST_PENALTY,
    WIDEST,
)
from simlab.learners.base import all_ok, class_counts
from simlab.learners.linear.class_scores import contrasts
from simlab.learners.linear.grams import Grams
from simlab.schemes import Plan

_FLOATS = 2**20  # working memory for the splits that `newton` takes together


def suits_lanes(data: Data, d: int, penalised: bool = True) -> bool:
    """Whether to take exact steps in lanes on d columns. A separated fit needs exact steps."""
    cheap = d <= HESSIAN_COLUMNS or data.n * d * d <= HESSIAN_COST
    return data.classes == 2 and d <= WIDEST and (cheap or not penalised)


class LogisticSolver:
    """Fits on the designs U (R, n, d), whose first column is constant."""

    def __init__(self, data: Data, U: Array) -> None:
        self.data = data
        self.U = U

    @cached_property
    def _grams(self) -> Grams:
        return Grams(self.U)

    @cached_property
    def _tiles(self) -> list[Tiles]:
        return [tiled(U) for U in self.U]

    def fit(
        self, plan: Plan, shifts: Array, penalised: Array, own: bool = False
    ) -> tuple[Array, Array]:
        """z (R, S, L, K, d) and statuses (R, S, L), for the penalties sum(shift * z^2) / 2.

        The `shifts` are (R, S or 1, L, d). A fit that needs a basis of its own training rows is
        left at `REFIT`, unless U is their `own` already.
        """
        data = self.data
        d = self.U.shape[2]
        counts = plan.counts()
        present = class_counts(data, plan) > 0
        wanted = present.sum(2) > 1  # with one class there is nothing to fit
        if suits_lanes(data, d, bool(penalised.all())):
            z, status = newton_lanes(self.U, data.y, counts, shifts, penalised, wanted)
            z = z[:, :, :, None]
            exact = (status == REFIT) & own
        else:
            status = all_ok(plan, len(penalised))
            status[wanted] = REFIT
            z = np.zeros((*status.shape, len(contrasts(data.classes)), d))
            tried = status == REFIT
            if not own:
                tried &= ~self._loses_rank(plan, shifts)
            each = np.broadcast_to(shifts, (*status.shape, d))
            for (r, at, v), y, Q, scores in self._alike(tried, present):
                free, status[r, at, v] = newton_cg(
                    self._tiles[r], y, Q, each[r, at, v], counts[r, at], bool(penalised[v])
                )
                z[r, at, v] = scores @ free
            exact = tried & (status == REFIT) & (own | ~penalised)
        for (r, splits, v), y, Q, scores in self._alike(exact, present):
            problem = LogisticProblem(self.U[r], y, Q, shifts[r, 0, v], bool(penalised[v]))
            step = max(1, _FLOATS // problem.floats)
            for at in np.split(splits, range(step, len(splits), step)):
                used = counts[r, at].any(0)
                part = replace(problem, U=self.U[r, used], y=y[used])
                free, status[r, at, v] = newton(part, counts[r, at][:, used])
                z[r, at, v] = scores @ free
        return z, status

    def _alike(
        self, fits: Array, present: Array
    ) -> Iterator[tuple[tuple[int, Array, int], Array, Array, Array]]:
        """The `fits` (R, S, L) in sets with one dataset, one penalty and the same classes.

        Gives their index, y and Q as if there were no other classes, and the K scores of
        `LinearModels` as combinations of the free ones.
        """
        for r, v in np.argwhere(fits.any(1)):
            left = fits[r, :, v].copy()
            while left.any():
                classes = present[r, left.argmax()]
                splits = np.flatnonzero(left & (present[r] == classes).all(1))
                left[splits] = False
                y = np.maximum(classes.cumsum() - 1, 0)[self.data.y[r]]
                Q = coding(int(classes.sum()))
                yield (r, splits, v), y, Q, contrasts(self.data.classes)[:, classes] @ Q

    def _loses_rank(self, plan: Plan, shifts: Array) -> Array:
        """(R, S or 1, L): the splits that lack a direction, and a penalty to make up for it."""
        squares = np.square([tiles.lengths for tiles in self._tiles])[:, None, None]
        weak: Array = (WEAKEST_PENALTY * shifts / squares)[..., 1:].min(3, initial=1) < 1
        if not weak.any():
            return weak
        shape = (*plan.shape, self.U.shape[2])
        least = np.broadcast_to(shifts.min(2), shape)
        trace = self._grams.solve(plan, least[:, :, None], np.zeros(shape)[:, :, None])[1][..., 0]
        return weak & ~(4 * trace < HESSIAN_TRACE)[..., None]  # the first Hessian is a quarter of G
