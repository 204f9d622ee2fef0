"""Least squares and ridge regression, from one factorisation a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import number
from simlab.core.tasks import TASKS
from simlab.kernels.basis import Basis, basis
from simlab.kernels.cholesky import solve_shifted
from simlab.kernels.smoother import Deletion, Smoother
from simlab.kernels.thresholds import RIDGE_ENTRIES, RIDGE_PATH, SCALED_PATH, SHORTCUT_ERROR, WIDEST
from simlab.learners.base import Models, Prepared, Traits, all_ok, as_path
from simlab.learners.linear.attempt import Penalised, Rescaled, training_sets
from simlab.learners.linear.models import LinearModels
from simlab.learners.linear.normal_equations import ByColumns, ByRows
from simlab.learners.linear.regressor import SMOOTHER, Regressor
from simlab.learners.spread import Spread
from simlab.schemes import Plan


def least_squares_tail(rows: int, coefficients: int) -> float:
    """The tail shape of least-squares predictions, with more rows than coefficients or fewer.

    They grow as 1/s, with s the design's least singular value, and P(s < t) is of the order of
    t^(|rows - coefficients| + 1).
    """
    return 1 / (abs(rows - coefficients) + 1)


class _Quadratic(Regressor):
    def footprint(self, data: Data, plan: Plan) -> int:
        rank = min(data.n, data.p + 1)
        return plan.gram_floats(data.p) + rank * rank + 2 * len(self.traits.path) * data.p


@dataclass(frozen=True)
class LeastSquares(_Quadratic):
    """Ordinary least squares with an intercept; minimum-norm slopes when the design is singular.

    The rank is cut near machine precision, after scaling the columns.
    """

    intercept: bool = True

    @cached_property
    def traits(self) -> Traits:
        return Traits(TASKS, projects=True, **SMOOTHER)

    def prediction_tail(self, rows: int, p: int) -> list[float]:
        slopes_are_fitted = rows > self.intercept
        return [least_squares_tail(rows, p + self.intercept) if slopes_are_fitted else 0.0]

    def regress(self, data: Data) -> Prepared:
        return _Factorised(data, np.zeros(1), self.intercept)


@dataclass(frozen=True)
class Ridge(_Quadratic, Penalised):
    """Least squares plus alpha times the squared norm of the slopes; the intercept is free.

    As in scikit-learn, the penalty is added to the summed loss and the columns are not scaled.
    """

    alpha: float | Sequence[float] | Array = 1.0
    intercept: bool = True

    path_field = "alpha"

    def __post_init__(self) -> None:
        self.set_path(partial(number, low=0, ends="[)"))

    @cached_property
    def traits(self) -> Traits:
        return Traits(TASKS, "alpha", as_path(self.alpha), -1, **SMOOTHER)

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        if self._alphas.all():
            return None
        (unpenalised,) = LeastSquares(self.intercept).prediction_tail(rows, p)
        return [0.0 if alpha else unpenalised for alpha in self._alphas]

    def regress(self, data: Data) -> Prepared:
        large = min(data.n, data.p) > WIDEST or data.n * data.p > RIDGE_ENTRIES
        if not (large and self._direct(RIDGE_PATH)):
            return self._factorised(data)
        return (ByColumns if data.p < data.n else ByRows)(data, self._alphas, self._factorised)

    def rescales(self, data: Data) -> bool:
        longest = max(RIDGE_PATH, SCALED_PATH // data.p)
        return self._direct(longest) and data.p < max(data.n, WIDEST)

    def rescaled(self, data: Data) -> Rescaled:
        return ByColumns(data, self._alphas, self._factorised).attempt

    @property
    def _alphas(self) -> Array:
        return np.array(self.traits.path, float)

    def _direct(self, longest: int) -> bool:
        return self.intercept and len(self._alphas) <= longest and bool(self._alphas.all())

    def _factorised(self, data: Data) -> Prepared:
        return _Factorised(data, self._alphas, self.intercept)


class _Factorised(Prepared):
    def __init__(self, data: Data, alphas: Array, intercept: bool) -> None:
        super().__init__(data)
        self.alphas = alphas
        self.intercept = intercept
        self.basis, self.level = self._basis(data)

    def _basis(self, data: Data, counts: Array | None = None) -> tuple[Basis, Array]:
        """With the level (R, 1) that is taken off y first, so that an offset costs no digits."""
        level = data.y.mean(1, keepdims=True) if self.intercept else np.zeros((len(data), 1))
        y = data.y - level
        if counts is not None:
            y *= np.sqrt(counts)
        return basis(data.X, counts, bool(self.alphas.any()), self.intercept, y=y), level

    def _shifts(self, of: Basis) -> Array:
        """(R, L, r): the penalty on each coordinate."""
        return self.alphas[:, None] * of.penalty[:, None]

    @cached_property
    def smoother(self) -> Smoother:
        shrinkage = 1 / (1 + self._shifts(self.basis))
        weights = -shrinkage
        complete = self.basis.present.sum(1) == self.data.n
        if complete.any():  # M is proportional to the inverse of X X^T + alpha
            inverse = (self.basis.penalty[:, None] * shrinkage)[complete]
            weights[complete] = inverse / inverse.max(2, keepdims=True, initial=1e-300)
        of = self.basis
        base = 1.0 - complete
        return Smoother(self.data.y, self.level, of.U, of.coordinates, weights, base, of.error)

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        return self.smoother.predict_deleted(rows)

    def delete(self, rows: Array) -> Deletion:
        return self.smoother.delete(rows)

    def fit(self, plan: Plan) -> Models:
        if plan.is_full:
            rules = self._rules(self.basis, self.level)[:, None]
        else:
            rules, trusted = self._reweighted(plan)
            doubted = ~trusted | Spread(self.data).dwarfed(plan)
            for at, part, counts in training_sets(self.data, plan, doubted):
                rules[at] = self._rules(*self._basis(part, counts))
        status = all_ok(plan, len(self.alphas))
        models = LinearModels(self.data, status, rules[..., None, 1:], rules[..., :1])
        if plan.is_full:
            shrinkage = self.basis.present[:, None] / (1 + self._shifts(self.basis))
            models.dof = shrinkage.sum(2)[:, None]
        return models

    def _rules(self, of: Basis, level: Array) -> Array:
        """(R, L, 1 + p): the intercept and slopes fitted to all the rows of a basis."""
        z = of.coordinates / (1 + self._shifts(of))
        return of.rules(z[:, None], level)[:, 0]

    def _reweighted(self, plan: Plan) -> tuple[Array, Array]:
        """Solve each split's normal equations in the basis of all rows, where they are near I."""
        U = self.basis.U
        if self.data.p >= self.data.n:  # a split's own rows make a smaller problem
            rules = np.empty((*plan.shape, len(self.alphas), 1 + self.data.p))
            return rules, np.zeros(plan.shape, bool)
        shifts = self._shifts(self.basis)
        if plan.omitted is None:
            both = plan.gram(np.concatenate([U, (self.data.y - self.level)[..., None]], axis=2))
            grams, moments = both[..., :-1, :-1], both[..., -1, :-1]
            shifts += ~self.basis.present[:, None]
        else:
            grams, moments, _ = self.smoother.downdates(plan.omitted)
            shifts += 1  # the Gram matrix of all rows
        z, trace = solve_shifted(grams, moments, shifts[:, None])
        with np.errstate(all="ignore"):  # a singular split is not trusted
            rules = self.basis.rules(z, self.level)
        return rules, np.all(trace * self.basis.error[:, None, None] < SHORTCUT_ERROR, axis=2)
