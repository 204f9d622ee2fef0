"""Linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.kernels.decompositions import eigh, svd
from simlab.kernels.moments import moments, overall_mean
from simlab.kernels.thresholds import GRAM_TRACE
from simlab.learners.base import Learner, Models, Prepared, Traits, all_ok
from simlab.learners.linear.attempt import training_sets
from simlab.learners.linear.class_scores import classifier, contrasts, log_priors
from simlab.learners.linear.grams import Grams
from simlab.schemes import Plan

_CUT = 1e-8  # on eigenvalues of the within-class correlations: scikit-learn's `tol`, squared


@dataclass(frozen=True)
class LDA(Learner):
    """Linear discriminant analysis: Gaussian classes with one covariance and empirical priors.

    Class k scores `(x - (m_k + m)/2)' W^-1 (m_k - m) + log(n_k/n)`, where m is the overall mean and
    W the within-class scatter over n. As in scikit-learn, W is scaled to a unit diagonal and its
    directions with an eigenvalue below 1e-8 are dropped, which defines the fit when it is singular.
    """

    @property
    def traits(self) -> Traits:
        shortcut = "reweighted scatter matrices"
        return Traits(
            ("classification",), probabilities=True, shortcut=shortcut, scales_with_y=False
        )

    def footprint(self, data: Data, plan: Plan) -> int:
        rows = 0 if plan.test is None else plan.tested
        d = data.p + data.classes
        scatter = 2 * d * d if d <= data.n else 0
        return 2 * data.n + (2 * rows + 6 * data.classes) * d + scatter

    def prepare(self, data: Data) -> Prepared:
        return _Scatter(data)


class _Scatter(Prepared):
    """U = [class indicators, scaled residuals from the class means of all rows].

    Eliminating the indicators from a split's Gram matrix of U leaves its within-class scatter.
    """

    def __init__(self, data: Data) -> None:
        super().__init__(data)
        self.origin = data.X[:, :1]  # taken off first, so that a huge offset costs no digits
        X = data.X - self.origin
        self.shifted = Data(X, data.y, data.classes)
        self.member = (data.y[..., None] == np.arange(data.classes)).astype(float)
        self.tall = data.p + data.classes <= data.n
        if self.tall:
            whole = moments(X, np.ones((len(data), 1, data.n)), data.y, data.classes)
            self.centres = whole.means[:, 0]
            self.constant = whole.within == 0
            self.scale = np.sqrt(np.where(self.constant, 1, whole.within))
            U = np.concatenate([self.member, X], axis=2)
            residuals = U[..., data.classes :]
            residuals -= self.member @ self.centres
            residuals /= self.scale
            self.grams = Grams(U)

    def fit(self, plan: Plan) -> Models:
        data = self.data
        sizes = plan.sums(self.member)
        pick = contrasts(data.classes)
        if self.tall:
            means, coef, trusted = self._reweighted(plan, sizes)
        else:
            means = np.empty((*sizes.shape, data.p))
            trusted = np.zeros(plan.shape, bool)
            coef = np.empty((*plan.shape, len(pick), data.p))
        for at, part, counts in training_sets(self.shifted, plan, ~trusted):
            means[at], coef[at] = _from_scratch(part.X, part.y, counts, data.classes)
        other = means[:, :, :1] if data.classes == 2 else overall_mean(sizes, means)
        middle = (means[:, :, -len(pick) :] + other) / 2 + self.origin[:, None]
        intercept = log_priors(sizes) @ pick.T - (coef * middle).sum(3)
        rules = coef[:, :, None], intercept[:, :, None]
        return classifier(data, all_ok(plan, 1), *rules, sizes, logits=True)

    def _reweighted(self, plan: Plan, sizes: Array) -> tuple[Array, Array, Array]:
        """The class means (R, S, C, p), the slopes (R, S, K, p) and which to trust (R, S)."""
        classes = self.data.classes
        scale = self.scale[:, None]
        residuals = self.grams.U[..., classes:]
        sums = [plan.weighted_sums(residuals, self.member[..., c]) for c in range(classes)]
        means = np.stack(sums, 2) * (scale / np.maximum(sizes, 1)[..., None])
        means += self.centres[:, None]
        gaps = np.where(self.constant[:, None], 0, _gaps(sizes, means) * (1 / scale))
        constant = np.broadcast_to(self.constant, (*plan.shape, self.data.p))
        empty = np.concatenate([sizes == 0, constant], axis=2)
        right = np.concatenate([np.zeros((*gaps.shape[:3], classes)), gaps], axis=3)
        shifts = empty.astype(float)[:, :, None]
        solved, trace = (each[:, :, 0] for each in self.grams.solve(plan, shifts, right))
        largest = 1 if plan.train is None else plan.train.max(2)  # bounds the scatter's diagonal
        trusted = trace * largest < GRAM_TRACE
        solved[~trusted] = 0
        coef = solved[..., classes:] * (sizes.sum(2)[..., None, None] / scale)
        return means, coef, trusted


def _gaps(sizes: Array, means: Array) -> Array:
    """(R, S, K, p): what W^-1 turns into the slopes."""
    if sizes.shape[2] == 2:
        return np.where(sizes.min(2)[..., None, None] > 0, means[:, :, 1:] - means[:, :, :1], 0)
    return np.where(sizes[..., None] > 0, means - overall_mean(sizes, means), 0)


def _from_scratch(X: Array, y: Array, counts: Array, classes: int) -> tuple[Array, Array]:
    """Class means (N, C, p) and slopes (N, K, p) for N training sets, whatever their rank."""
    found = moments(X, counts[:, None], y, classes)
    means = found.means[:, 0]
    scale = np.sqrt(np.where(found.within == 0, 1, found.within))
    A = X - means[np.arange(len(X))[:, None], y]
    A *= np.sqrt(counts)[..., None]
    A /= scale
    solved = _pseudo_solve(A, _gaps(found.sizes, found.means)[:, 0] / scale)
    return means, solved * (counts.sum(1)[:, None, None] / scale)


def _pseudo_solve(A: Array, b: Array) -> Array:
    """b (N, K, p) times the inverse of A'A on its eigenvalues above the cut."""
    wide = A.shape[1] < A.shape[2]
    values, vectors = eigh(A @ A.mT if wide else A.mT @ A)
    inverse = 1 / np.where(values > _CUT, values, np.inf)[:, None]
    if wide:
        solved = (b @ A.mT @ vectors * inverse**2) @ vectors.mT @ A
    else:
        solved = (b @ vectors * inverse) @ vectors.mT
    blurred = (values > _CUT / 100) & (values < values[:, -1:] / GRAM_TRACE)
    for i in np.flatnonzero(blurred.any(1)):
        _, singular, right = svd(A[i])
        kept = singular**2 > _CUT
        solved[i] = (b[i] @ right[kept].T / singular[kept] ** 2) @ right[kept]
    return solved
