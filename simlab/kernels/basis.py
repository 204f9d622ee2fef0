"""An orthonormal basis for the columns of a design, by the cheapest route that is accurate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlab.core.data import Array
from simlab.kernels.centring import with_intercept
from simlab.kernels.cholesky import large_whitener, whitener
from simlab.kernels.decompositions import eigh, svd
from simlab.kernels.thresholds import BASIS_ERROR, WIDEST_CHOLESKY
from simlab.kernels.triangles import gram, times_upper, whole_moments

EPS = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Basis:
    """U = sqrt(counts) [1, X - centre] T, with orthonormal columns, the first of them constant.

    A direction that the design lacks, the constant included, has zero columns in U and T.
    Slopes T z have minimum norm.
    """

    centre: Array  # (R, p)
    U: Array  # (R, n, r)
    T: Array  # (R, 1 + p, r)
    penalty: Array  # (R, r): the squared norm of the slopes is sum(penalty * z^2), if asked for
    error: Array  # (R,): how far U is from orthonormal
    coordinates: Array  # (R, 1, r): U^T y, for the y that it was given

    @cached_property
    def present(self) -> Array:
        """(R, r): which columns are not zero."""
        return np.ones(self.T.shape[1]) @ np.abs(self.T) != 0  # `any` is slow along this axis

    def rules(self, z: Array, level: Array) -> Array:
        """Intercepts and slopes (R, S, L, 1 + p) of the fits `level + U z`, for z (R, S, L, r)."""
        rules = z.reshape(len(z), -1, z.shape[3]) @ self.T.mT
        rules[..., 0] += level - (rules[..., 1:] @ self.centre[..., None])[..., 0]
        return rules.reshape(*z.shape[:3], -1)


def basis(
    X: Array,
    counts: Array | None,
    penalised: bool,
    intercept: bool = True,
    floor: float = 0.0,
    y: Array | None = None,
) -> Basis:
    """The basis of X (R, n, p) with positive row counts (R, n), or None if all are 1.

    If `penalised`, its columns are the principal directions, in which a ridge penalty is diagonal.
    A caller that needs no unit lengths can give its least penalty as `floor`: collinear columns
    then cost no extra time, and their weak directions stay short.
    """
    _, n, p = X.shape
    y = np.zeros(X.shape[:2]) if y is None else y
    Z, centre = _design(X, counts, intercept)
    with np.errstate(all="ignore"):  # a singular design fails the test below
        if penalised or p + intercept > n:
            route = _by_rows(Z) if p + intercept > n else _by_eigenvectors(Z, floor)
            coordinates = y[:, None] @ route[0]
        else:
            route, coordinates = _by_cholesky(Z, y)
        U, T, penalty, error, squares = route
        # A column that varies only in its last digits may be a rounded constant.
        faint = (squares > 0) & (squares < 1e-20 * n * np.square(centre))
    for r in np.flatnonzero(~(error < BASIS_ERROR) | faint.any(1)):
        U[r], T[r], penalty[r] = 0, 0, 0
        own_counts = None if counts is None else counts[r : r + 1]
        own = _design(X[r : r + 1], own_counts, intercept)[0][0]  # U may overwrite Z
        error[r] = _carefully(own, centre[r], U[r], T[r], penalty[r])
        coordinates[r] = y[r] @ U[r]
    return Basis(centre, U, T, penalty, error, coordinates)


def _design(X: Array, counts: Array | None, intercept: bool) -> tuple[Array, Array]:
    Z, centre = with_intercept(X, counts)
    if not intercept:
        centre[:] = 0
        Z[..., 0] = 0
        Z[..., 1:] = X if counts is None else X * np.sqrt(counts)[..., None]
    return Z, centre


_Route = tuple[Array, Array, Array, Array, Array]  # U, T, penalty, error, column sums of squares


def _by_cholesky(Z: Array, y: Array) -> tuple[_Route, Array]:
    """It also gives U^T y, from the pass that sums the Gram matrix."""
    G, moments = whole_moments(Z, y)
    diagonal = np.einsum("rii->ri", G)
    squares = diagonal.copy()
    absent = squares == 0
    diagonal[absent] = 1
    small = G.shape[1] <= WIDEST_CHOLESKY
    T = whitener(G)[0] if small else np.array([large_whitener(g) for g in G], order="C")
    np.einsum("rii->ri", T)[absent] = 0
    # The trace of the inverse of G scaled to a unit diagonal: column scales do no harm.
    error = EPS * (10 + (np.vecdot(T, T) * squares).sum(1))
    return (times_upper(Z, T), T, np.zeros(squares.shape), error, squares[:, 1:]), moments @ T


def _by_eigenvectors(Z: Array, floor: float) -> _Route:
    G = gram(Z)
    values, vectors = eigh(G[:, 1:, 1:])
    values[~(_spectral_error(values) < BASIS_ERROR)] += floor
    T = np.zeros(G.shape)
    penalty = np.zeros(G.shape[:2])
    T[:, 0, 0] = _inverse_root(G[:, 0, 0])
    penalty[:, 1:] = 1 / values
    T[:, 1:, 1:] = vectors / np.sqrt(values)[:, None]
    return Z @ T, T, penalty, _spectral_error(values), np.einsum("rii->ri", G)[:, 1:]


def _by_rows(Z: Array) -> _Route:
    """For a wide design: the eigenvectors of the n x n inner products of its rows."""
    ones, X = Z[..., :1], Z[..., 1:]
    squares = np.square(X).sum(1)
    unit = _inverse_root(np.square(ones).sum(1, keepdims=True))
    constant = ones * unit
    rank = Z.shape[1] - ones.any()
    # Centring leaves the constant direction empty. Lifted above the rest, it comes out last.
    lift = 2 * squares.sum(1)[:, None, None]
    values, vectors = eigh(X @ X.mT + lift * constant * constant.mT)
    U = np.concatenate([constant, vectors[..., :rank]], axis=2)
    T = np.zeros((len(Z), Z.shape[2], 1 + rank))
    penalty = np.zeros((len(Z), 1 + rank))
    T[:, 0, 0] = unit[:, 0, 0]
    penalty[:, 1:] = 1 / values[:, :rank]
    T[:, 1:, 1:] = X.mT @ (U[..., 1:] * penalty[:, None, 1:])
    return U, T, penalty, _spectral_error(values), squares


def _inverse_root(squares: Array) -> Array:
    return np.where(squares > 0, squares, np.inf) ** -0.5


def _spectral_error(values: Array) -> Array:
    return EPS * (10 + values[:, -1] / np.maximum(values[:, 0], 0))


def _carefully(Z: Array, centre: Array, U: Array, T: Array, penalty: Array) -> float:
    """Fill in one dataset's basis whatever its rank and the scales of its columns."""
    from scipy.linalg import lapack

    size = np.sqrt(Z[:, 0] @ Z[:, 0])
    X = Z[:, 1:]
    T[0, 0] = _inverse_root(size**2)
    U[:, 0] = Z[:, 0] * T[0, 0]
    scale = np.linalg.norm(X, axis=0)
    divisor = np.where(scale > 0, scale, np.inf)
    left, values, right = svd(X / divisor)
    # The rank is cut where a direction is no larger than the rounding of the data behind it.
    rounding = max(X.shape) * values[0] + np.abs(right) @ (size * np.abs(centre) / divisor)
    keep = np.flatnonzero(values > EPS * rounding)[: U.shape[1] - 1]
    if not keep.size:
        return 10 * EPS
    # Back in the original scales, Jacobi's method keeps small singular values accurate.
    rest = (values[keep, None] * right[keep] * scale).T
    singular, slopes, turn, work, _, failed = lapack.dgejsv(rest, joba=2, jobr=0, jobp=1)
    if failed:
        raise np.linalg.LinAlgError("The singular value decomposition did not converge")
    singular = singular * work[0] / work[1]
    kept = slice(1, 1 + keep.size)
    U[:, kept] = left[:, keep] @ turn
    T[1:, kept] = slopes / singular
    penalty[kept] = singular**-2.0
    # The slopes of large columns are tiny entries of T; one step of refinement gets their digits.
    T[1:, kept] += (right[keep] / values[keep, None] / divisor).T @ (turn - rest.T @ T[1:, kept])
    # Rounding leaves weak directions a little of the constant, which the first column has.
    overlap = U[:, 0] @ U[:, kept]
    U[:, kept] -= np.outer(U[:, 0], overlap)
    T[0, kept] = -overlap * T[0, 0]
    return float(EPS * (10 + 1e-4 * values[0] / values[keep[-1]]))
