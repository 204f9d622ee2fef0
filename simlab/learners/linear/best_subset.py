"""Best-subset regression, by exact search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, whole
from simlab.core.status import Status
from simlab.core.tasks import TASKS
from simlab.kernels.gram_schmidt import matrix
from simlab.kernels.subset_search import LENGTH, MOST, STRIDE, best_subsets
from simlab.learners.base import Prepared, Traits, as_path
from simlab.learners.linear.centred import Centred, Problems, centred_footprint
from simlab.learners.linear.least_squares import LeastSquares
from simlab.learners.linear.regressor import Regressor
from simlab.schemes import Plan


@dataclass(frozen=True)
class BestSubset(Regressor):
    """Least squares with an intercept on the `size` inputs that leave the least residual sum of
    squares, chosen anew in each training set by an exact search.

    Size 0 predicts the mean. Of linearly independent subsets that fit equally well, the one that
    avoids the later columns wins. A size above the rank of the design takes the first subset that
    spans it, with minimum-norm slopes. With more than two classes, each indicator has its own.
    """

    size: int | Sequence[int] | Array

    path_field = "size"

    def __post_init__(self) -> None:
        self.set_path(partial(whole, least=0))

    def prediction_tail(self, rows: int, p: int) -> list[float]:
        """That of least squares on the chosen inputs."""
        sizes = (min(size, p) for size in as_path(self.size))
        return [LeastSquares().prediction_tail(rows, size)[0] if size else 0.0 for size in sizes]

    @property
    def traits(self) -> Traits:
        shortcut = "one branch and bound for all sizes"
        return Traits(TASKS, "size", as_path(self.size), shortcut=shortcut)

    def check(self, data: Data, smallest: int) -> None:
        if data.p > MOST:
            raise InputError(
                f"{self} searches at most {MOST} inputs, but p={data.p}. "
                "Screen the inputs first, or use Lasso()."
            )
        if (size := max(self.traits.path)) > data.p:
            raise InputError(
                f"{self} asks for {size} inputs, but p={data.p}. Keep size at or below {data.p}."
            )

    def footprint(self, data: Data, plan: Plan) -> int:
        return centred_footprint(data, plan, len(self.traits.path))

    def regress(self, data: Data) -> Prepared:
        self.check(data, data.n)  # the search does not check its bounds
        return _Searches(data, np.array(self.traits.path, np.int64))


class _Searches(Centred):
    def solve(self, problems: Problems) -> tuple[Array, int]:
        columns = problems.columns
        floors = problems.floors
        p = self.data.p
        slopes = np.empty((len(columns), len(self.path), p))
        B = matrix(p + 1, columns.shape[2] + LENGTH)
        V = matrix(STRIDE**2 + 1, LENGTH)
        best_subsets(columns, floors, self.path, B, V, matrix(p + 1, LENGTH), slopes)
        slopes[~np.isfinite(floors).all(1)] = np.nan  # the search would skip such a column
        return slopes, Status.OK
