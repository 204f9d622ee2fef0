"""Filling in missing values before a learner sees them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.learners.wrappers.base import Transform, Transformed
from simlab.schemes import Plan


@dataclass(frozen=True)
class Imputed(Transformed):
    """A learner fitted after each missing value is replaced by its column's training-set mean.

    A column with no value in a training set is 0 throughout, the new rows included.
    """

    def transformer(self, data: Data) -> Callable[[Plan], Transform]:
        known = ~np.isnan(data.X)
        values = np.where(known, data.X, 0)
        known = known.astype(float)

        def learn(plan: Plan) -> Transform:
            counts = plan.counts()
            seen = (counts @ known)[:, :, None]
            return _Fill((counts @ values)[:, :, None] / np.maximum(seen, 1), seen == 0)

        return learn


@dataclass(frozen=True)
class _Fill(Transform):
    means: Array  # (R, S, 1, p)
    empty: Array

    def apply(self, X: Array) -> Array:
        return np.where(np.isnan(X) | self.empty, self.means, X)
