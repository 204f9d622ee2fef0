"""Each training set as a small centred regression, for learners that choose among columns."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels.basis import EPS, basis
from simlab.kernels.centring import unit_columns, with_intercept
from simlab.kernels.cholesky import whitener
from simlab.kernels.gram_schmidt import dot, matrix
from simlab.kernels.jit import kernel
from simlab.kernels.thresholds import COMPRESSED_TRACE, DEPENDENT_COLUMN, WIDEST_CHOLESKY
from simlab.kernels.triangles import gram
from simlab.learners.base import Prepared, all_ok
from simlab.learners.linear.grams import Grams
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan

_CHUNK = 2**16  # floats: the problems in hand stay in the cache


@dataclass(frozen=True)
class Problems:
    """N regressions without intercepts, of the last of p + 1 columns on the others."""

    columns: Array  # (N, p + 1, d): their inner products are those of the centred training rows
    means: Array  # (N, p + 1)
    sizes: Array  # (N,): how many rows each was made from

    @property
    def floors(self) -> Array:
        """(N, p + 1): a part of a column that is no longer than this is rounding error."""
        flat = self.columns.reshape(-1, self.columns.shape[2])
        lengths = _lengths(flat).reshape(self.means.shape)
        offsets = np.sqrt(self.sizes)[:, None] * np.abs(self.means)
        return DEPENDENT_COLUMN * lengths + 4 * EPS * offsets

    def over(self, scales: Array) -> "Problems":
        """With the p inputs divided by `scales` (N, p). The columns are overwritten."""
        factors = 1 / np.column_stack([scales, np.ones(len(scales))])
        columns = np.multiply(self.columns, factors[..., None], out=self.columns)
        return Problems(columns, self.means * factors, self.sizes)


def centred_footprint(data: Data, plan: Plan, path: int) -> int:
    """`Learner.footprint` for a `Centred` learner."""
    d = data.p + 2
    shared = (5 * data.n * d + 2 * min(data.n, d) * (data.n + d)) // plan.shape[1]
    own = plan.touched * d + 4 * d * d if _tall(data) else data.n + plan.tested * d
    return shared + own + 2 * path * d


def _tall(data: Data) -> bool:
    return data.n > 4 * (data.p + 2)


class Centred(Prepared):
    """Fits linear rules with a free intercept, given a solver for the slopes.

    The solver sees columns and never their Gram matrix, which would square the condition number.
    """

    def __init__(self, data: Data, path: Array) -> None:
        super().__init__(data)
        self.path = path
        self.values = np.concatenate([data.X, data.y[..., None]], axis=2)

    @abstractmethod
    def solve(self, problems: Problems) -> tuple[Array, Array | int]:
        """The slopes (N, L, p) and their status (N, L)."""

    def fit(self, plan: Plan, scales: Array | None = None) -> LinearModels:
        """With `scales`, see `Rescaled`."""
        status = all_ok(plan, len(self.path))
        coef, intercept = np.empty((*status.shape, self.data.p)), np.empty(status.shape)
        for at, problems in self._problems(plan):
            if scales is None:
                slopes, status[at] = self.solve(problems)
            else:
                slopes, status[at] = self.solve(problems.over(scales[at]))
                slopes /= scales[at][:, None]
            coef[at] = slopes
            means = problems.means
            intercept[at] = means[:, -1:] - np.vecdot(slopes, means[:, None, :-1])
        return LinearModels(self.data, status, coef[..., None, :], intercept[..., None])

    def _problems(self, plan: Plan) -> Iterator[tuple[tuple[Array, Array], Problems]]:
        left = np.ones(plan.shape, bool)
        _, n, d = self.values.shape
        if _tall(self.data):
            left, problems = self._compressed(plan)
            if not left.all():
                r, s = np.nonzero(~left)
                yield (r, s), problems
        pairs = np.argwhere(left)
        step = max(1, _CHUNK // (n * d))
        for start in range(0, len(pairs), step):
            r, s = pairs[start : start + step].T.copy()
            counts = plan.pairs(r, s).counts()[:, 0]
            columns = matrix(len(r), d, np.count_nonzero(counts, axis=1).max())
            means = np.zeros((len(r), d))
            _centre(self.values, self._by_column, r, counts, columns, means)
            yield (r, s), Problems(columns, means, counts.sum(1))

    @cached_property
    def _by_column(self) -> Array:
        return np.ascontiguousarray(self.values.mT)

    @cached_property
    def _in_basis(self) -> tuple[Array, Array, Array, Array]:
        """U, U^T U, F and the centre, with [1, values - centre] = U F.

        U is orthonormal, so that collinear data can be compressed too.
        """
        ones = np.ones(self.values.shape[:2])
        Z, centre = with_intercept(self.values, ones)
        U = basis(self.values, ones, penalised=False).U
        whole = gram(U)
        return U, whole, np.linalg.solve(whole + _lacking(whole), U.mT @ Z), centre

    @cached_property
    def _unit_columns(self) -> tuple[Grams, Array, Array]:
        Z, lengths, centre = unit_columns(self.values)
        return Grams(Z), lengths, centre

    def _narrow_factors(self, plan: Plan) -> tuple[Array, Array, Array]:
        """Which splits have an accurate factor of their Gram matrix, those, and the centre."""
        U, whole, F, centre = self._in_basis
        grams = plan.gram(U, whole)
        T, trace = whitener((grams + _lacking(whole)[:, None]).reshape(-1, *whole.shape[1:]))
        good = (trace < COMPRESSED_TRACE).reshape(plan.shape)
        return good, F[np.nonzero(good)[0]].mT @ (grams[good] @ T[good.ravel()]), centre

    def _wide_factors(self, plan: Plan) -> tuple[Array, Array, Array]:
        """The same for many columns, where a basis costs more than it saves."""
        grams, lengths, centre = self._unit_columns
        good = np.zeros(plan.shape, bool)
        factors = np.empty((good.size, *grams.whole.shape[1:]))
        count = 0
        for r, s in np.ndindex(plan.shape):
            G = grams.of(plan, r, s)
            np.einsum("ii->i", G)[lengths[r] == 0] = 1
            if factorise(G, COMPRESSED_TRACE):
                good[r, s] = True
                np.multiply(G, lengths[r, :, None], out=factors[count])
                count += 1
        return good, factors[:count], centre

    def _compressed(self, plan: Plan) -> tuple[Array, Problems]:
        """Which splits (R, S) cannot be put in p + 1 rows, and the problems of the others."""
        d = self.values.shape[2]
        route = self._narrow_factors if d < WIDEST_CHOLESKY else self._wide_factors
        good, full, centre = route(plan)
        # The factors are triangular, so coordinate 0 is the training mean and the rest are centred.
        columns = matrix(len(full), d, d)
        columns[..., :d] = full[:, 1:, 1:]
        means = centre[np.nonzero(good)[0]] + full[:, 1:, 0] / full[:, :1, 0]
        return ~good, Problems(columns, means, np.square(full[:, 0, 0]))


def _lacking(whole: Array) -> Array:
    """Ones on the diagonal where a Gram matrix has a column of zeros."""
    return np.eye(whole.shape[2]) * ~whole.any(1, keepdims=True)


def factorise(G: Array, most: float) -> bool:
    """Overwrite G by its lower Cholesky factor. Says whether the norm of G^-1 is below `most`."""
    from scipy.linalg import lapack

    upper, failed = lapack.dpotrf(G.T, overwrite_a=True)
    return not failed and lapack.dpocon(upper, 1.0)[0] > 1 / most


@kernel
def _lengths(A: Array) -> Array:
    lengths = np.empty(len(A))
    for j in range(len(A)):
        lengths[j] = np.sqrt(dot(A, j, A, j, A.shape[1]))
    return lengths


@kernel
def _centre(
    values: Array, by_column: Array, replicates: Array, counts: Array, columns: Array, means: Array
) -> None:
    _, n, d = values.shape
    listed = np.empty(n, np.int64)
    roots = np.empty(n)
    for at in range(len(replicates)):
        count = 0
        for i in range(n):
            listed[count] = i
            roots[count] = np.sqrt(counts[at, i])
            count += counts[at, i] > 0
        own = values[replicates[at]]
        rows = listed[:count]
        mean = means[at]
        # Measuring from a training row is exact for a constant column and for a huge offset.
        origin = own[rows[0]]
        size = 0.0
        for row in rows:
            weight = counts[at, row]
            size += weight
            for j in range(d):
                mean[j] += weight * (own[row, j] - origin[j])
        for j in range(d):
            column = by_column[replicates[at], j]
            start = origin[j]
            shift = mean[j] / size
            for i in range(count):
                columns[at, j, i] = roots[i] * (column[np.uintp(rows[i])] - start - shift)
            mean[j] = shift + start
