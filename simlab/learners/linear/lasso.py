"""The lasso, solved exactly along its path."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number
from simlab.core.status import Status
from simlab.core.tasks import TASKS
from simlab.kernels.active_set import solve_paths
from simlab.kernels.decompositions import svd
from simlab.kernels.gram_schmidt import matrix
from simlab.kernels.thresholds import LASSO_COLUMNS, LASSO_ROWS
from simlab.learners.base import Prepared, Traits, as_path
from simlab.learners.linear.attempt import Penalised, Rescaled
from simlab.learners.linear.centred import Centred, Problems, centred_footprint
from simlab.learners.linear.descent import Descent
from simlab.learners.linear.regressor import Regressor
from simlab.schemes import Plan


@dataclass(frozen=True)
class Lasso(Regressor, Penalised):
    """Least squares plus alpha times the sum of the absolute slopes; the intercept is free.

    As in scikit-learn, the objective is |y - a - X b|^2 / (2 n) + alpha |b|_1, where n counts the
    training set's rows, and the columns are not scaled. A fit ends when it meets the optimality
    conditions to within rounding, and has the status NOT_CONVERGED otherwise. Where it has several
    solutions, it takes that of least Euclidean norm, so copies of a column share equally.
    """

    alpha: float | Sequence[float] | Array = 1.0

    path_field = "alpha"

    def __post_init__(self) -> None:
        self.set_path(_positive)

    @property
    def traits(self) -> Traits:
        return Traits(
            TASKS,
            "alpha",
            as_path(self.alpha),
            flexibility=-1,
            shortcut="one active set along the path",
            scales_with_y=False,
        )

    def footprint(self, data: Data, plan: Plan) -> int:
        return centred_footprint(data, plan, len(self.traits.path))

    def regress(self, data: Data) -> Prepared:
        return self._descent(data) or self._paths(data)

    def rescaled(self, data: Data) -> Rescaled:
        return descent.attempt if (descent := self._descent(data)) else self._paths(data).fit

    def _paths(self, data: Data) -> Centred:
        return _Paths(data, np.array(self.traits.path, float))

    def _descent(self, data: Data) -> Descent | None:
        alphas = np.array(self.traits.path, float)
        columns = LASSO_COLUMNS / 2 if data.n > LASSO_ROWS else LASSO_COLUMNS
        suits = columns * len(alphas) <= data.p <= data.n
        return Descent(data, alphas, self._paths) if suits else None


def _positive(name: str, value: object) -> float:
    if isinstance(value, Real) and value == 0:
        raise InputError(f"{name} must be above 0, but it is 0. For no penalty use LeastSquares().")
    return number(name, value, low=0)


class _Paths(Centred):
    def solve(self, problems: Problems) -> tuple[Array, Array]:
        columns = problems.columns
        floors = problems.floors
        p = self.data.p
        shape = (len(columns), len(self.path), p)
        rank = min(p, self.data.n)
        slopes = np.zeros(shape)
        signs = np.zeros(shape, np.int8)
        solved = np.zeros(shape[:2], bool)
        penalties = problems.sizes[:, None] * self.path
        B = matrix(rank + 4, columns.shape[2] + rank + 1)
        solve_paths(columns, floors, penalties, np.argsort(-self.path), B, slopes, signs, solved)
        for at, value in np.argwhere(((signs != 0) & (slopes == 0)).any(2)):
            tied = np.flatnonzero(signs[at, value])
            sign = signs[at, value, tied]
            own = slopes[at, value]
            own[tied] = sign * _least_norm(
                columns[at, tied].T * sign, floors[at, tied], sign * own[tied]
            )
        return slopes, np.where(solved, Status.OK, Status.NOT_CONVERGED)


def _least_norm(A: Array, floors: Array, start: Array) -> Array:
    """The shortest u >= 0 with A u = A start.

    The lasso's solutions are exactly these, when A holds the signed columns whose correlation with
    the residual reaches the penalty.
    """
    from scipy.optimize import nnls

    A = A[A.any(1)]  # padding depends on the batch, and must not reach LAPACK
    triangle: Array = np.linalg.qr(A / floors, mode="r")  # type: ignore[assignment]
    _, values, right = svd(triangle, full_matrices=True)
    free = np.linalg.qr((right[np.count_nonzero(values > 1) :] / floors).T)[0]
    shortest = start - free @ (free.T @ start)
    scale = np.abs(start).max()
    if (shortest >= -1e-12 * scale).all():
        return np.maximum(shortest, 0)
    # The shortest z with shortest + free z >= 0, through its dual (Lawson and Hanson's LDP).
    system = np.vstack([free.T, -shortest / scale - 1e-12])
    target = np.eye(len(system))[-1]
    residual = system @ nnls(system, target, maxiter=30 * len(start))[0] - target
    moved = shortest - scale * free @ (residual[:-1] / residual[-1])
    moved[moved < 1e-11 * scale] = 0
    same_fit = np.linalg.norm(A @ (moved - start)) <= 1e-8 * np.linalg.norm(A) * scale
    return moved if same_fit else start  # the dual fails if no other is feasible
