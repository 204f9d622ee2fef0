"""Held-out predictions of a linear smoother, without refitting.

If the fit to all rows leaves residuals M y, the fit without a block b of rows leaves the residuals
(M_bb)^-1 (M y)_b on that block. This holds for least squares with any fixed quadratic penalty, and
refits the intercept too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from simlab.core.data import Array, gather
from simlab.kernels.basis import EPS
from simlab.kernels.cholesky import solve_shifted
from simlab.kernels.deletion import delete_blocks
from simlab.kernels.row_products import delete_rows, predict_blocks
from simlab.kernels.thresholds import LARGEST_DELETION, SHORTCUT_ERROR, SQUARES_ERROR, WIDEST
from simlab.kernels.triangles import block_moments

_SYSTEMS = 2**19  # floats of one dataset's systems of equations in hand at once


@dataclass(frozen=True)
class Deletion:
    """Fits without each block of rows. What they give on that block is computed only on demand."""

    trusted: Array  # (R, S, L)
    predictions: Callable[[], Array]  # (R, S, L, m, 1)
    squares: Callable[[], Array]  # (R, S, L): the summed squared errors; NaN if digits were lost


@dataclass(frozen=True)
class Smoother:
    """M = base I + U diag(weights) U^T, known up to a factor, for each dataset and path value.

    Usually base is 1 and the weights are minus the shrinkage of each direction. When U spans all
    n dimensions base is 0, which avoids subtracting nearly equal numbers.
    """

    y: Array  # (R, n)
    level: Array  # (R, 1): a constant that the smoother reproduces, taken off y to save digits
    U: Array  # (R, n, r), with columns that are orthonormal or zero
    coordinates: Array  # (R, 1, r): U^T (y - level)
    weights: Array  # (R, L, r)
    base: Array  # (R,)
    error: Array  # (R,): the rounding error in the entries of M

    @cached_property
    def _centred(self) -> Array:
        return self.y - self.level

    @cached_property
    def residuals(self) -> Array:
        """M y: (R, L, n)."""
        residuals = (self.weights * self.coordinates) @ self.U.mT
        residuals += self.base[:, None, None] * self._centred[:, None]
        return residuals

    def predict_deleted(self, rows: Array) -> tuple[Array, Array]:
        """See `Prepared.predict_deleted`."""
        deletion = self.delete(rows)
        return deletion.predictions(), deletion.trusted

    def delete(self, rows: Array) -> Deletion:
        m = rows.shape[2]
        _, n, rank = self.U.shape
        if m > rank or (m > WIDEST and LARGEST_DELETION * rank < m and rank < n):
            return self._by_columns(rows)
        return self._single(rows) if m == 1 else self._in_lanes(rows)

    def downdates(self, rows: Array) -> tuple[Array, Array, Array]:
        """For each block B: the lower triangle of -B^T B, U^T y on the other rows, and |y_b|^2."""
        grams, moments, squares = block_moments(self.U, self._centred, rows, sign=-1.0)
        return grams, self.coordinates - moments, squares

    def _trusted(self, trace: Array) -> Array:
        """trace(M_bb^-1) says how much rounding errors grow."""
        return trace < SHORTCUT_ERROR / self.error[:, None, None]

    def _single(self, rows: Array) -> Deletion:
        z = self.weights * self.coordinates
        given = self.U, self.weights, self.base, z, self.y, self.level
        predicted, errors, trace = (each.mT for each in delete_rows(*given, rows[..., 0]))
        return Deletion(
            self._trusted(trace),
            lambda: predicted[..., None, None],
            lambda: np.where(rows < 0, 0, errors * errors) if rows.min() < 0 else errors * errors,
        )

    def _in_lanes(self, rows: Array) -> Deletion:
        errors, trace = delete_blocks(self.U, self.weights, self.base, self.residuals, rows)
        return Deletion(
            self._trusted(trace),
            lambda: (gather(self.y, rows)[:, :, None] - errors)[..., None],
            partial(np.einsum, "rslm,rslm->rsl", errors, errors),
        )

    def _by_columns(self, rows: Array) -> Deletion:
        """For large blocks B of a U that has fewer columns than rows, so that base is 1.

        By Woodbury's identity the fit without B has the coordinates z that solve
        (-W^-1 - B^T B) z = U^T y - B^T y_b. One Gram matrix serves the whole path.
        """
        path, rank = self.weights.shape[1:]
        step = max(1, _SYSTEMS // (rank * (rank + path)))
        shifts = 1 / np.maximum(-self.weights[:, None], 1e-100)
        parts = []
        for start in range(0, rows.shape[1], step):
            grams, moments, totals = self.downdates(rows[:, start : start + step])
            parts.append((*solve_shifted(grams, moments, shifts), moments, totals))
        z, trace, moments, totals = (
            parts[0] if len(parts) == 1 else map(np.hstack, zip(*parts, strict=True))
        )

        def squares() -> Array:
            """|y_b - B z|^2, with B^T B z taken from the equations. A close fit cancels in it."""
            shifted = shifts * z
            rest = shifted + (moments - 2 * self.coordinates)[:, :, None]
            summed = totals[..., None] + np.vecdot(z, rest)
            rounding = EPS * (totals[..., None] + (1 + trace) * np.vecdot(z, shifted))
            return np.where(rounding < SQUARES_ERROR * summed, summed, np.nan)

        return Deletion(
            self._trusted(1 + trace),
            lambda: predict_blocks(self.U, z, self.level, rows)[..., None],
            squares,
        )
