"""Polynomial regression in the basis that is orthonormal on the training rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations_with_replacement

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, whole
from simlab.core.tasks import TASKS
from simlab.kernels.basis import EPS
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import WIDTH, fma, load_first, splat, total
from simlab.kernels.smoother import Smoother
from simlab.learners.base import Models, Prepared, Traits, all_ok, as_path
from simlab.learners.linear.least_squares import least_squares_tail
from simlab.learners.linear.regressor import SMOOTHER, Regressor
from simlab.schemes import Plan

MOST_TERMS = 2000
# A term is dropped if no more than this share of it is new: for one input, and for several, where
# an exact dependence such as x * x = x shows only up to the rounding of earlier terms.
_DEPENDENT = 1e-13, 1e-9


@dataclass(frozen=True)
class Polynomial(Regressor):
    """Least squares on all monomials of the inputs up to a total degree, with an intercept.

    The basis is built by Arnoldi's process, orthonormal on the training rows, so one pass gives
    every degree and high degrees stay accurate. A term that the rows cannot tell from earlier
    ones is dropped: with one input and too few distinct values, the fit is the interpolating
    polynomial of least degree.
    """

    degree: int | Sequence[int] | Array

    path_field = "degree"

    def __post_init__(self) -> None:
        self.set_path(partial(whole, least=0))

    @cached_property
    def traits(self) -> Traits:
        return Traits(TASKS, "degree", as_path(self.degree), projects=True, **SMOOTHER)

    def terms(self, p: int) -> list[int]:
        """How many terms each degree on the path has."""
        return [math.comb(p + degree, p) for degree in as_path(self.degree)]

    def prediction_tail(self, rows: int, p: int) -> list[float]:
        """All rows lie within t of a hyperplane with a chance of the order of t^(rows - p), and
        predictions then grow as t^-degree. Terms beyond the number of rows are dropped."""
        shapes = []
        for degree, terms in zip(as_path(self.degree), self.terms(p), strict=True):
            if degree == 0 or rows == 1:
                shapes.append(0.0)
            elif terms > rows:
                shapes.append(least_squares_tail(rows, rows))
            else:
                shapes.append(max(least_squares_tail(rows, terms), degree / (rows - p)))
        return shapes

    def check(self, data: Data, smallest: int) -> None:
        if (terms := max(self.terms(data.p))) > MOST_TERMS:
            raise InputError(
                f"{self} has {terms:,} terms on p={data.p} inputs, and the limit is "
                f"{MOST_TERMS:,}. Lower the degree, or use a kernel model from scikit-learn."
            )

    def footprint(self, data: Data, plan: Plan) -> int:
        terms = max(self.terms(data.p))
        return terms * (terms + data.n)

    def regress(self, data: Data) -> Prepared:
        return _Orthogonal(data, self)


@cache
def _recipe(p: int, degree: int) -> Array:
    """(terms, 2): each term is the earlier term [0] times the input [1], in graded order."""
    terms = [t for d in range(degree + 1) for t in combinations_with_replacement(range(p), d)]
    index = {term: i for i, term in enumerate(terms)}
    return np.array([(index[term[:-1]], term[-1]) if term else (0, 0) for term in terms])


@kernel
def _arnoldi(X: Array, counts: Array, recipe: Array, Q: Array, H: Array, weighted: Array) -> None:
    """Fill Q (R, S, d, n) with the training rows' basis, and H (R, S, d, d) with how it arose.

    Term t is (input * parent - sum of H[t, k] * term k) * H[t, t]; H[t, t] is 0 if it is dropped.
    Beyond degree 1 the orthonormal linear terms stand in for the inputs: they span the same
    polynomials, and nearly collinear inputs then do no harm.
    """
    replicates, splits, terms, n = Q.shape
    dependent = _DEPENDENT[min(X.shape[2], 2) - 1]
    for r in range(replicates):
        for s in range(splits):
            q = Q[r, s]
            h = H[r, s]
            times = counts[r, s]
            for t in range(terms):
                new = q[t]
                parent = q[recipe[t, 0]]
                j = recipe[t, 1]
                x = X[r, s, j] if recipe[t, 0] == 0 else q[1 + j]
                # Counts enter the inner products only, so rows with equal x stay equal to the bit.
                for i in range(n):
                    new[i] = x[i] * parent[i] if t else np.sign(times[i])
                before, after = 0.0, 0.0
                for sweep in range(3):  # the second removes what rounding left; the third measures
                    for i in range(n):
                        weighted[i] = times[i] * new[i]
                    after = _dot(weighted, new)
                    before = max(before, after)
                    for k in range(t if sweep < 2 else 0):
                        earlier = q[k]
                        overlap = _dot(weighted, earlier)
                        h[t, k] += overlap
                        for i in range(n):
                            new[i] -= overlap * earlier[i]
                scale = 1 / np.sqrt(after) if after > dependent * dependent * before else 0.0
                h[t, t] = scale
                for i in range(n):
                    new[i] *= scale


@kernel
def _dot(a: Array, b: Array) -> float:
    sums = splat(0.0)
    for i in range(0, len(a), WIDTH):
        sums = fma(load_first(a, i, len(a) - i), load_first(b, i, len(a) - i), sums)
    return total(sums)


@kernel
def _evaluate(
    X: Array, centre: Array, recipe: Array, H: Array, z: Array, q: Array, out: Array
) -> None:
    """Fill out (R, S, L, m) with the polynomials z (R, S, L, d) at X (R, S or 1, m, p)."""
    replicates, splits, path, m = out.shape
    for r in range(replicates):
        for s in range(splits):
            h = H[r, s]
            x = X[r, s % X.shape[1]]
            for t in range(len(recipe)):
                new = q[t]
                parent = q[recipe[t, 0]]
                j = recipe[t, 1]
                if recipe[t, 0]:
                    for i in range(m):
                        new[i] = q[1 + j, i] * parent[i]
                else:
                    for i in range(m):
                        new[i] = (x[i, j] - centre[r, s, j]) * parent[i] if t else 1.0
                for k in range(t):
                    earlier = q[k]
                    overlap = h[t, k]
                    for i in range(m):
                        new[i] -= overlap * earlier[i]
                scale = h[t, t]
                for i in range(m):
                    new[i] *= scale
                for v in range(path):
                    values = out[r, s, v]
                    weight = z[r, s, v, t]
                    if weight != 0:
                        for i in range(m):
                            values[i] += weight * new[i]


class _Orthogonal(Prepared):
    def __init__(self, data: Data, learner: Polynomial) -> None:
        super().__init__(data)
        self.recipe = _recipe(data.p, int(max(learner.traits.path)))
        self.used = np.arange(len(self.recipe)) < np.array(learner.terms(data.p))[:, None]  # (L, d)

    @cached_property
    def whole(self) -> "_Polynomials":
        return _Polynomials(self, Plan.full(len(self.data), self.data.n))

    @cached_property
    def smoother(self) -> Smoother:
        replicates = len(self.data)
        whole = self.whole
        U = np.ascontiguousarray(whole.Q[:, 0].mT)
        weights = np.repeat(-1.0 * self.used[None], replicates, axis=0)
        error = np.full(replicates, 10 * EPS)
        level = whole.level[:, 0]
        coordinates = (self.data.y - level)[:, None] @ U
        return Smoother(self.data.y, level, U, coordinates, weights, np.ones(replicates), error)

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        return self.smoother.predict_deleted(rows)

    def fit(self, plan: Plan) -> Models:
        return self.whole if plan.is_full else _Polynomials(self, plan)


class _Polynomials(Models):
    smooth = True

    def __init__(self, prepared: _Orthogonal, plan: Plan) -> None:
        data = prepared.data
        counts = plan.counts()
        terms = len(prepared.recipe)
        super().__init__(data, all_ok(plan, len(prepared.used)))
        self.recipe = prepared.recipe
        self.used = prepared.used
        self.is_full = plan.is_full
        share = counts / counts.sum(2, keepdims=True)
        self.centre = share @ data.X
        self.level = share @ data.y[..., None]
        self.Q = np.empty((*plan.shape, terms, data.n))
        self.H = np.zeros((*plan.shape, terms, terms))
        centred = np.ascontiguousarray(data.X.mT[:, None] - self.centre[..., None])
        _arnoldi(centred, counts, self.recipe, self.Q, self.H, np.empty(data.n))
        y = counts * (data.y[:, None] - self.level)
        self.z = (self.Q @ y[..., None]).mT * self.used
        self.dof = (self.used * (np.einsum("rsii->rsi", self.H) > 0)[:, :, None]).sum(3)

    def predict(self, X: Array) -> Array:
        out = np.zeros((*self.status.shape, X.shape[2]))
        X = np.require(X, float, ["C", "W"])
        terms = np.empty((len(self.recipe), X.shape[2]))
        _evaluate(X, self.centre, self.recipe, self.H, self.z, terms, out)
        out += self.level[..., None]
        return out[..., None]

    def predict_rows(self, rows: Array | None) -> Array:
        if rows is None and self.is_full:  # the basis itself is more accurate than its recurrence
            return (self.z @ self.Q + self.level[..., None])[..., None]
        return super().predict_rows(rows)
