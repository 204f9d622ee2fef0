"""Held-out predictions of a linear smoother, without refitting.

If the fit to all rows leaves residuals M y, the fit without a block b of rows leaves the residuals
(M_bb)^-1 (M y)_b on that block. This holds for least squares with any fixed quadratic penalty, and
refits the intercept too.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from simlab.core.data import Array, gather
from simlab.kernels.cholesky import solve_shifted
from simlab.kernels.deletion import delete_blocks
from simlab.kernels.row_products import delete_rows, predict_blocks
from simlab.kernels.thresholds import LARGEST_DELETION, SHORTCUT_ERROR, WIDEST
from simlab.kernels.triangles import block_moments

SMOOTHER: dict[str, Any] = {"dof": True, "deletes": True, "shortcut": "exact deletion"}  # traits
_SYSTEMS = 2**19  # floats of one dataset's systems of equations in hand at once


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
        m = rows.shape[2]
        _, n, rank = self.U.shape
        if m > rank or (m > WIDEST and LARGEST_DELETION * rank < m and rank < n):
            predictions, trace = self._by_columns(rows)
        else:
            predictions, trace = self._single(rows) if m == 1 else self._in_lanes(rows)
        # trace(M_bb^-1) says how much rounding errors grow.
        return predictions[..., None], trace * self.error[:, None, None] < SHORTCUT_ERROR

    def downdates(self, rows: Array) -> tuple[Array, Array]:
        """For each block B: the lower triangle of -B^T B, and U^T y over the other rows."""
        grams, moments = block_moments(self.U, self._centred, rows)
        return np.negative(grams, out=grams), self.coordinates - moments

    def _single(self, rows: Array) -> tuple[Array, Array]:
        z = self.weights * self.coordinates
        given = self.U, self.weights, self.base, z, self.y, self.level
        predictions, trace = delete_rows(*given, rows[..., 0])
        return predictions.mT[..., None], trace.mT

    def _in_lanes(self, rows: Array) -> tuple[Array, Array]:
        errors, trace = delete_blocks(self.U, self.weights, self.base, self.residuals, rows)
        return np.subtract(gather(self.y, rows)[:, :, None], errors, out=errors), trace

    def _by_columns(self, rows: Array) -> tuple[Array, Array]:
        """For large blocks B of a U that has fewer columns than rows, so that base is 1.

        By Woodbury's identity the fit without B has the coordinates z that solve
        (-W^-1 - B^T B) z = U^T y - B^T y_b. One Gram matrix serves the whole path.
        """
        path, rank = self.weights.shape[1:]
        step = max(1, _SYSTEMS // (rank * (rank + path)))
        if rows.shape[1] > step:
            parts = [self._by_columns(rows[:, s : s + step]) for s in range(0, rows.shape[1], step)]
            predictions, traces = zip(*parts, strict=True)
            return np.concatenate(predictions, axis=1), np.concatenate(traces, axis=1)
        shifts = 1 / np.maximum(-self.weights[:, None], 1e-100)
        z, trace = solve_shifted(*self.downdates(rows), shifts)
        return predict_blocks(self.U, z, self.level, rows), 1 + trace
