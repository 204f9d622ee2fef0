"""Logistic regression, binary and multinomial."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import number
from simlab.core.status import REFIT
from simlab.kernels.basis import basis
from simlab.kernels.centring import with_intercept
from simlab.kernels.moments import moments
from simlab.kernels.thresholds import (
    LOGISTIC_FITS,
    LOGISTIC_SIZE,
    WEAK_CORRELATION,
    WEAKEST_PENALTY,
    WIDEST,
)
from simlab.learners.base import Models, Prepared, Traits, as_path, class_counts
from simlab.learners.linear.attempt import Penalised, Rescaled, training_sets
from simlab.learners.linear.class_scores import classifier, contrasts
from simlab.learners.linear.logistic_solver import LogisticSolver, suits_lanes
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan


@dataclass(frozen=True)
class LogisticRegression(Penalised):
    """Logistic regression with a free intercept and a ridge penalty of strength 1/C on the slopes.

    It minimises the summed log loss plus |slopes|^2 / (2 C), multinomial for more than two classes,
    as scikit-learn does. `C=inf` is unpenalised, with minimum-norm slopes for collinear columns.

    If the classes are separated, wholly or in part, an unpenalised fit has no optimum. Newton's
    method, started from zero, then stops with `Status.SEPARATED` after the first step that still
    moves the scores by more than 0.5 while g' H^-1 g is below 1e-9 for each training row.
    """

    C: float | Sequence[float] | Array = 1.0

    path_field = "C"

    def __post_init__(self) -> None:
        self.set_path(partial(number, low=0, ends="(]"))

    @property
    def traits(self) -> Traits:
        return Traits(
            ("classification",),
            "C",
            as_path(self.C),
            probabilities=True,
            shortcut="Newton's method on many splits at once",
            scales_with_y=False,
        )

    def footprint(self, data: Data, plan: Plan) -> int:
        rules = len(self.traits.path) * len(contrasts(data.classes))
        rows = 0 if plan.test is None else plan.tested
        return 2 * data.n + (rows + 4 * rules) * (data.p + 1)

    def prepare(self, data: Data) -> Prepared:
        return _Likelihood(data, 1 / np.array(self.traits.path, float))

    def rescales(self, data: Data) -> bool:
        largest = max(self.traits.path)
        accurate = data.n * largest <= WEAKEST_PENALTY or suits_lanes(data, 1 + data.p)
        return data.p < max(data.n, WIDEST) and largest < np.inf and accurate

    def rescaled(self, data: Data) -> Rescaled:
        U = np.concatenate([np.ones((*data.y.shape, 1)), data.X], axis=2)
        U *= data.n**-0.5  # columns of length 1, as in a basis
        solver = LogisticSolver(data, U)
        return partial(_fit_rescaled, data, solver, 1 / np.array(self.traits.path, float))


def _fit_rescaled(
    data: Data, solver: LogisticSolver, alphas: Array, plan: Plan, scales: Array
) -> LinearModels:
    unit = solver.U[0, 0, 0]
    shifts = np.zeros((*plan.shape, len(alphas), 1 + data.p))
    shifts[..., 1:] = alphas[:, None] * np.square(unit * scales)[:, :, None]
    z, status = solver.fit(plan, shifts, alphas > 0)
    return _classifier(data, plan, status, unit * z)


def _classifier(data: Data, plan: Plan, status: Array, rules: Array) -> LinearModels:
    sizes = class_counts(data, plan)
    return classifier(data, status, rules[..., 1:], rules[..., 0], sizes, logits=True)


def _needs_no_basis(data: Data, alphas: Array) -> Array:
    """(R,): where conjugate gradients are accurate, and a basis would cost more than it saves."""
    _, n, p = data.X.shape
    large = min(n, p) > LOGISTIC_SIZE
    if not alphas.all() or (p >= n and not large) or suits_lanes(data, 1 + p):
        return np.zeros(len(data), bool)
    whole = moments(data.X, np.ones((len(data), 1, n)))
    accurate = whole.within.max((1, 2)) <= WEAKEST_PENALTY * alphas.min()
    if large:
        return accurate
    sd = np.sqrt(whole.within / n)
    rows = (data.X[:, :: 1 + n // 128] - whole.means[:, 0]) / np.where(sd > 0, sd, 1)
    # For two rows, the squared product has the mean trace(R^2), where R holds the correlations.
    products = np.square(np.tril(rows @ rows.mT, -1)).sum((1, 2)) / math.comb(rows.shape[1], 2)
    return accurate & (products < WEAK_CORRELATION * p)


class _Likelihood(Prepared):
    """Newton's steps do not depend on the basis, so one made from all rows leaks nothing into a
    split that keeps its rank. The others are refitted in a basis of their own.
    """

    def __init__(self, data: Data, alphas: Array) -> None:
        super().__init__(data)
        self.alphas = alphas

    @cached_property
    def in_basis(self) -> "_Designs":
        return [(slice(None), _InBasis(self.data, self.alphas))]

    @cached_property
    def designs(self) -> "_Designs":
        plain = _needs_no_basis(self.data, self.alphas)
        if not plain.any():
            return self.in_basis
        if plain.all():
            return [(slice(None), _OnColumns(self.data, self.alphas))]
        return [
            (plain, _OnColumns(self.data.take(plain), self.alphas)),
            (~plain, _InBasis(self.data.take(~plain), self.alphas)),
        ]

    def fit(self, plan: Plan) -> Models:
        data = self.data
        status = np.full((*plan.shape, len(self.alphas)), REFIT, np.int8)
        rules = np.empty((*status.shape, len(contrasts(data.classes)), 1 + data.p))
        if data.p < data.n or self.alphas.any() or plan.is_full:  # or else each split loses rank
            many = plan.shape[1] * len(self.alphas) > LOGISTIC_FITS
            for at, design in self.in_basis if many else self.designs:
                rules[at], status[at] = design.fit(plan[at], own=plan.is_full)
        for v in np.flatnonzero((status == REFIT).any((0, 1))):
            for (r, s), part, counts in training_sets(data, plan, status[..., v] == REFIT):
                own = _InBasis(part, self.alphas[v : v + 1], counts)
                fitted = own.fit(Plan(part.n, None, counts[:, None]), own=True)
                rules[r, s, v], status[r, s, v] = (each[:, 0, 0] for each in fitted)
        return _classifier(data, plan, status, rules)


class _InBasis:
    """Fits in an orthonormal basis of all rows, or of the rows with these `counts` (R, n)."""

    def __init__(self, data: Data, alphas: Array, counts: Array | None = None) -> None:
        counts = np.ones(data.y.shape) if counts is None else counts
        self.penalised = alphas > 0
        self.basis = of = basis(data.X, counts, bool(alphas.any()), floor=alphas.min())
        self.shifts = (alphas[:, None] * of.penalty[:, None] + ~of.present[:, None])[:, None]
        U = of.U if (counts == 1).all() else of.U / np.sqrt(counts)[..., None]
        self.solver = LogisticSolver(data, U)

    def fit(self, plan: Plan, own: bool) -> tuple[Array, Array]:
        """Intercepts and slopes (R, S, L, K, 1 + p), and statuses (R, S, L)."""
        z, status = self.solver.fit(plan, self.shifts, self.penalised, own)
        flat = z.reshape(*z.shape[:2], -1, z.shape[4])
        return self.basis.rules(flat, np.zeros((1, 1))).reshape(*z.shape[:4], -1), status


class _OnColumns:
    """As `_InBasis`, on the centred columns themselves."""

    def __init__(self, data: Data, alphas: Array) -> None:
        self.penalised = alphas > 0
        U, self.centre = with_intercept(data.X, np.ones(data.y.shape))
        self.shifts = np.tile(alphas[:, None] * (np.arange(1 + data.p) > 0), (len(data), 1, 1, 1))
        self.solver = LogisticSolver(data, U)

    def fit(self, plan: Plan, own: bool) -> tuple[Array, Array]:
        z, status = self.solver.fit(plan, self.shifts, self.penalised)
        z[..., 0] -= np.vecdot(z[..., 1:], self.centre[:, None, None, None])
        return z, status


# Each design, with the replicates that it serves.
_Designs = list[tuple[Array | slice, _OnColumns | _InBasis]]
