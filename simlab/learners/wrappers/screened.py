"""Keeping the features that look most related to the response."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown, whole
from simlab.kernels.moments import moments
from simlab.learners.base import Traits
from simlab.learners.wrappers.base import Transform, Transformed
from simlab.schemes import Plan

_GRID = 2**36  # correlations are compared to 11 digits, so that rounding breaks no tie


@dataclass(frozen=True)
class Screened(Transformed):
    """A learner fitted to the features most correlated with the response.

    The `keep` features are chosen within each training set, or with `leak=True` once from all n
    rows, which lets the held-out responses into the fit. They are ranked by absolute correlation,
    or with `rank="signed"` by the correlation itself; with several classes, by the F statistic.
    As in scikit-learn's `SelectKBest`, a tie goes to the later column and a constant comes last.
    """

    keep: int
    rank: Literal["absolute", "signed"] = field(default="absolute", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_fields(keep=whole("Screened's keep", self.keep))
        if self.rank not in (ranks := ("absolute", "signed")):
            raise unknown("rank", self.rank, ranks)

    @property
    def traits(self) -> Traits:
        traits = super().traits
        scales = traits.scales_with_y and self.rank == "absolute"
        return replace(traits, dof=False, scales_with_y=scales)  # the choice depends on y

    def features(self, data: Data) -> int:
        return self.keep

    def check(self, data: Data, smallest: int) -> None:
        if self.keep > data.p:
            raise InputError(f"{self} keeps {self.keep} features, but p={data.p}. Lower keep.")
        if self.rank == "signed" and data.classes > 2:
            raise InputError(
                f"{self} needs numbers or two classes, but there are {data.classes} classes. "
                "Use rank='absolute', which ranks by the F statistic."
            )
        super().check(data, smallest)

    def footprint(self, data: Data, plan: Plan) -> int:
        each = 2 * data.classes + len(self.traits.path) * max(1, data.classes)
        return super().footprint(data, plan) + each * data.p

    def transformer(self, data: Data) -> Callable[[Plan], Transform]:
        correlate = partial(_with_classes if data.classes else _with_numbers, data)

        def learn(plan: Plan) -> Transform:
            with np.errstate(invalid="ignore", divide="ignore"):
                r = correlate(plan.counts())
            r = np.where(np.isfinite(r), r if self.rank == "signed" else np.abs(r), -2)
            keys = np.rint(r * _GRID).astype(np.int64) * data.p + np.arange(data.p)
            best = np.partition(keys, -self.keep)[..., -self.keep :] % data.p
            return _Kept(np.sort(best), data.p)

        return learn


def _with_numbers(data: Data, counts: Array) -> Array:
    """(R, S, p): Pearson's correlation, not finite for a constant."""
    x, y = moments(data.X, counts), moments(data.y[..., None], counts)
    weights = counts * (data.y[:, None] - y.means[:, :, 0])
    origin = data.X.mean(1, keepdims=True)
    products = weights @ (data.X - origin)
    products -= weights.sum(2, keepdims=True) * (x.means[:, :, 0] - origin)  # zero but for rounding
    return products / (np.sqrt(x.within) * np.sqrt(y.within))


def _with_classes(data: Data, counts: Array) -> Array:
    """(R, S, p): the correlation ratio, which rises with F; it has a sign for two classes."""
    found = moments(data.X, counts, data.y, data.classes)
    gaps = found.means - found.mean
    between = (found.sizes[:, :, None] @ np.square(gaps))[:, :, 0]
    ratio = np.sqrt(between / (between + found.within))
    return np.copysign(ratio, gaps[:, :, 1]) if data.classes == 2 else ratio


@dataclass(frozen=True)
class _Kept(Transform):
    kept: Array  # (R, S, q)
    p: int

    smooth = True

    def apply(self, X: Array) -> Array:
        return np.take_along_axis(X, self.kept[:, :, None], axis=3)

    def pull_back(self, coef: Array, intercept: Array) -> tuple[Array, Array]:
        wide = np.zeros((*coef.shape[:4], self.p))
        np.put_along_axis(wide, self.kept[:, :, None, None], coef, axis=4)
        return wide, intercept
