"""Newton's method for logistic regression, with any number of classes.

Every fit starts from zero, and halves a step for as long as it raises the objective. A step's
size is the typical change that it makes to a training row's scores, each row weighted by its part
in the step's curvature. Near an optimum the size falls quadratically, so a step smaller than
`CONVERGED` leaves an error of about its square. Under separation the size stays at 1 or more while
the curvature dies away.
"""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array
from simlab.core.status import Status
from simlab.kernels.thresholds import WIDEST
from simlab.kernels.triangles import gram

CONVERGED = 1e-5
MOVING = 0.5  # an unpenalised fit is separated when a step is larger than this,
FLAT = 1e-9  # although its curvature g' H^-1 g, per training row, is below this
RISE = 1e-12  # per training row: a smaller rise in the objective may be rounding
STEPS = 200


def coding(classes: int) -> Array:
    """Q (C, C - 1): the scores are Q times the free ones, whose norm is scikit-learn's penalty."""
    from scipy.linalg import helmert

    return np.array([[-0.5], [0.5]]) if classes == 2 else helmert(classes).T


@dataclass(frozen=True)
class LogisticProblem:
    """Minimise the summed log loss of the scores Q z U' plus sum(shift * z^2) / 2."""

    U: Array  # (n, d)
    y: Array  # (n,) rows of Q
    Q: Array  # (C, k)
    shift: Array  # (d,)
    penalised: bool

    @property
    def floats(self) -> int:
        """The working memory of one split."""
        n, d = self.U.shape
        classes, k = self.Q.shape
        return n * classes * (3 * k + 8) + n * d + (k * d) ** 2

    def objective(self, z: Array, scores: Array, counts: Array) -> tuple[Array, Array]:
        """Its value (S,), and the probabilities (S, C, n)."""
        scores = scores - scores.max(1, keepdims=True)
        odds = np.exp(np.maximum(scores, -200))  # smaller ones would only slow the arithmetic
        total = odds.sum(1)
        losses = np.log(total) - scores[:, self.y, np.arange(len(self.y))]
        value = (counts * losses).sum(1) + (self.shift * z * z).sum((1, 2)) / 2
        return value, odds / total[:, None]


def newton(problem: LogisticProblem, counts: Array) -> tuple[Array, Array]:
    """z (S, k, d) and the statuses (S,) for the row counts (S, n). No Hessian may be singular."""
    U = problem.U
    Q = problem.Q
    rows = counts.sum(1)
    out = np.zeros((len(counts), Q.shape[1], len(problem.shift)))
    status = np.full(len(counts), Status.NOT_CONVERGED, np.int8)
    active = np.arange(len(counts))
    z = out.copy()
    scores = np.zeros((len(counts), len(Q), len(U)))
    value, P = problem.objective(z, scores, counts)
    for _ in range(STEPS):
        if problem.penalised or len(Q) == 2:
            step = _step(problem, Q[None], z, P, counts)
        else:
            clusters = _clusters(P, counts)
            step = Q.T @ clusters @ _step(problem, clusters, z, P, counts)
        change = Q @ (step @ U.T)
        moves = np.abs(change - (P * change).sum(1, keepdims=True))
        parts = counts[:, None] * P * moves * moves
        curvature = parts.sum((1, 2))
        step_size = (parts * moves).sum((1, 2)) / np.maximum(curvature, 1e-300)
        converged = step_size < CONVERGED
        separated = (step_size > MOVING) & (curvature < FLAT * rows) & (not problem.penalised)
        out[active] = z + step
        status[active[converged]] = Status.OK
        status[active[separated]] = Status.SEPARATED
        if not (going := ~(converged | separated)).any():
            break
        active, z, step, scores, change, counts, rows, value = (
            a[going] for a in (active, z, step, scores, change, counts, rows, value)
        )
        for _ in range(60):
            lower, P = problem.objective(z + step, scores + change, counts)
            if not (rose := lower > value + RISE * rows).any():
                break
            step[rose] /= 2
            change[rose] /= 2
        z = z + step
        scores = scores + change
        value = lower
    return out, status


def _clusters(P: Array, counts: Array) -> Array:
    """A coding (S, C, k) by indicators of the clusters of classes that single linkage merges.

    Without a penalty a step is the same in any coding, but for rounding. In this one, classes that
    are separated from the rest have coordinates of their own. Their derivatives are then sums of
    tiny terms alone, and are not drowned in the rounding error of classes that overlap.
    """
    splits, classes, _ = P.shape
    overlap = (counts[:, None] * P) @ P.mT
    each = np.arange(splits)
    labels = np.arange(classes)[None].repeat(splits, 0)
    indicators = np.empty((splits, classes, classes - 1))
    for merge in range(classes - 1):
        apart = np.where(labels[:, :, None] == labels[:, None], -1, overlap)
        first, second = np.divmod(apart.reshape(splits, -1).argmax(1), classes)
        indicators[..., merge] = merged = labels == labels[each, first, None]
        labels = np.where(merged, labels[each, second, None], labels)
    return indicators


def _step(problem: LogisticProblem, Q: Array, z: Array, P: Array, counts: Array) -> Array:
    """Newton's step (S, k, d), in the codings Q (S or 1, C, k)."""
    # Measured from the row's own class, nothing cancels when a probability is near 1.
    offsets = Q.mT[..., None] - Q[:, problem.y].mT[:, :, None]
    residuals = np.einsum("scn,skcn->skn", P, offsets)
    descent = -(counts[:, None] * residuals) @ problem.U - problem.shift * z
    spread = offsets - residuals[:, :, None]
    weights = np.einsum("sacn,sbcn->sabn", spread * (counts[:, None] * P)[:, None], spread)
    H = _hessians(problem, weights)
    return _solve(H, descent.reshape(len(z), -1, 1)).reshape(z.shape)


def _hessians(problem: LogisticProblem, weights: Array) -> Array:
    """(S, k d, k d) from the rows' weights (S, k, k, n)."""
    U = problem.U
    count, k = weights.shape[:2]
    d = U.shape[1]
    H = np.empty((count, k, d, k, d))
    for a in range(k):
        rooted = U * np.sqrt(weights[:, a, a, :, None])
        H[:, a, :, a] = gram(rooted) if d > WIDEST else rooted.mT @ rooted
        for b in range(a):
            H[:, a, :, b] = H[:, b, :, a] = U.T @ (U * weights[:, a, b, :, None])
    square = H.reshape(count, k * d, k * d)
    diagonal = np.einsum("sii->si", square)
    diagonal += np.tile(problem.shift, k)
    diagonal *= 1 + 1e-15  # or a direction without curvature can be a zero pivot
    return square


def _solve(H: Array, b: Array) -> Array:
    """H^-1 b. Rounding can leave a Hessian of separated classes without a Cholesky factor."""
    from scipy.linalg import lapack

    if H.shape[1] <= WIDEST:
        return np.linalg.solve(H, b)
    x = np.empty(b.shape)
    for s in range(len(H)):
        _, solved, failed = lapack.dposv(H[s].T, b[s], lower=True)
        x[s] = np.linalg.solve(H[s], b[s]) if failed else solved
    return x
