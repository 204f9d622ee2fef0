"""Nearest shrunken centroids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import number
from simlab.kernels.jit import kernel
from simlab.kernels.moments import moments
from simlab.learners.base import Learner, Models, Prepared, Traits, all_ok, as_path
from simlab.learners.linear.class_scores import classifier, contrasts, log_priors
from simlab.schemes import Plan


@dataclass(frozen=True)
class ShrunkenCentroids(Learner):
    """The nearest class centroid, after soft-thresholding each centroid towards the overall mean.

    Class k's mean of feature j moves by up to `threshold * sqrt(1/n_k - 1/n) * (s_j + s_0)`, where
    s_j is the pooled within-class SD and s_0 its median (Tibshirani, Hastie, Narasimhan and Chu).
    By default distances are Euclidean and priors are ignored, as in the predictions of
    scikit-learn's `NearestCentroid`; the scores are minus half the squared distances, up to a term
    common to all classes. With `standardise=True` feature j is measured in units of s_j + s_0 and
    the log of the class's share is added, which makes the scores log probabilities.
    """

    threshold: float | Sequence[float] | Array = 0.0
    standardise: bool = False

    path_field = "threshold"

    def __post_init__(self) -> None:
        self.set_path(partial(number, low=0, ends="[)"))

    @property
    def traits(self) -> Traits:
        return Traits(
            ("classification",),
            "threshold",
            as_path(self.threshold),
            -1,
            probabilities=self.standardise,
            shortcut="one set of centroids for all thresholds",
            scales_with_y=False,
        )

    def footprint(self, data: Data, plan: Plan) -> int:
        rules = len(self.traits.path) * len(contrasts(data.classes))
        rows = 0 if plan.test is None else plan.tested
        return data.n + (rules + rows + 3 * data.classes + 4) * data.p

    def prepare(self, data: Data) -> Prepared:
        return _Centroids(data, self)


@kernel
def _shrink(gaps: Array, spread: Array, weight: Array, cuts: Array, coef: Array) -> None:
    """coef (N, L, C, p) = weight (N, p) * soft(gaps (N, C, p), cuts (N, L, C) * spread (N, p))."""
    count, path, classes, p = coef.shape
    for i in range(count):
        for v in range(path):
            for c in range(classes):
                times = cuts[i, v, c]
                for j in range(p):
                    gap = gaps[i, c, j]
                    cut = times * spread[i, j]
                    coef[i, v, c, j] = weight[i, j] * (gap - min(max(gap, -cut), cut))


class _Centroids(Prepared):
    def __init__(self, data: Data, learner: ShrunkenCentroids) -> None:
        super().__init__(data)
        self.thresholds = np.array(learner.traits.path)
        self.standardise = learner.standardise

    def fit(self, plan: Plan) -> Models:
        data = self.data
        found = moments(data.X, plan.counts(), data.y, data.classes)
        sizes = found.sizes
        mean = found.mean
        rows = sizes.sum(2, keepdims=True)
        present = sizes > 0
        sd = np.sqrt(found.within / np.maximum(rows - present.sum(2, keepdims=True), 1))
        spread = sd + _median(sd)
        errors = np.sqrt(1 / np.maximum(sizes, 1) - 1 / rows)
        gaps = found.means - mean
        gaps[~present] = 0
        weight = np.where(spread > 0, spread, 1) ** -2 if self.standardise else np.ones(sd.shape)
        # With two classes gap / error is the same but for its sign, so one shrunken gap serves.
        if data.classes == 2:
            shares = sizes / rows
            gaps = gaps[:, :, 1:] - gaps[:, :, :1]
            errors = errors.sum(2, keepdims=True)
            halves = (shares[..., :1] - shares[..., 1:]) / 2
        else:
            halves = np.full((1, 1, 1), 0.5)
        cuts = self.thresholds[:, None] * errors[:, :, None]
        coef = np.empty((*cuts.shape, data.p))
        _shrink(*(a.reshape(-1, *a.shape[2:]) for a in (gaps, spread, weight, cuts, coef)))
        flat = coef.reshape(*plan.shape, -1, data.p)
        squares = np.vecdot(flat, flat / weight[:, :, None] if self.standardise else flat)
        intercept = -(halves * squares + np.vecdot(flat, mean)).reshape(cuts.shape)
        if self.standardise:
            intercept += (log_priors(sizes) @ contrasts(data.classes).T)[:, :, None]
        status = all_ok(plan, len(self.thresholds))
        return classifier(data, status, coef, intercept, sizes, self.standardise)


def _median(values: Array) -> Array:
    """(..., 1). NumPy's own partitions at several places, which is not vectorised."""
    half = values.shape[-1] // 2
    parted = np.partition(values, half)
    lower = parted[..., : values.shape[-1] - half].max(-1, keepdims=True)
    return (lower + parted[..., half : half + 1]) / 2
