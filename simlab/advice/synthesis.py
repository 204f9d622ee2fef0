"""Synthetic rows like a table's: inputs from a Gaussian copula, and responses from a model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from simlab.advice.copula import Copula, order_statistics
from simlab.advice.responses import Response
from simlab.core.data import Array
from simlab.own_data.frames import one_hot
from simlab.tables import Table

_LANDMARKS = 100


@dataclass(frozen=True, eq=False)
class Features:
    """The standardised inputs and, with a `kernel`, its features, which carry as much variance."""

    X: Array  # (n, p): the table's inputs, with indicator columns
    kernel: Any = None

    def flexible(self, rng: np.random.Generator) -> "Features":
        """With Gaussian bumps around some of the table's rows."""
        from sklearn.kernel_approximation import Nystroem

        landmarks = min(len(self.X), _LANDMARKS)
        kernel = Nystroem(n_components=landmarks, random_state=rng.integers(2**32))
        return replace(self, kernel=kernel.fit(self._standardised(self.X)))

    def __call__(self, X: Array) -> Array:
        Z = self._standardised(X)
        if self.kernel is None:
            return Z
        return np.hstack([Z, self.kernel.transform(Z) * self._weight])

    def _standardised(self, X: Array) -> Array:
        spread = self.X.std(0)
        return (X - self.X.mean(0)) / np.where(spread > 0, spread, 1)

    @cached_property
    def _weight(self) -> float:
        bumps = self.kernel.transform(self._standardised(self.X))
        return float(np.sqrt(self.X.shape[1] / max(bumps.var(0).sum(), 1e-12)))


@dataclass(frozen=True, eq=False)
class Rows:
    """A row as a function of standard normal scores: one for each column and for each error."""

    table: Table  # without gaps
    copula: Copula
    features: Features
    response: Response

    @property
    def labels(self) -> tuple[Any, ...]:
        if self.table.task == "regression":
            return ()
        return tuple(np.unique(self.table.y).tolist())

    def scores(self, rng: np.random.Generator, *shape: int) -> Array:
        """(*shape, p + W), for independent rows."""
        inputs = self.copula.correlated(rng.standard_normal((*shape, self.table.X.shape[1])))
        errors = rng.standard_normal((*shape, len(self._errors)))
        return np.concatenate([inputs, errors], axis=-1)

    def inputs(self, scores: Array) -> Array:
        """X (m, columns), from scores (m, p + W)."""
        return encoded(self.table, self.copula.inputs(scores[:, : self.table.X.shape[1]]))

    def errors(self, scores: Array) -> Array:
        """(..., W), from scores (..., p + W)."""
        uniforms = np.moveaxis(special.ndtr(scores[..., self.table.X.shape[1] :]), -1, 0)
        return np.stack(list(map(order_statistics, self._errors, uniforms)), axis=-1)

    @cached_property
    def _errors(self) -> Array:
        return np.sort(self.response.errors, axis=0).T


def without_gaps(table: Table) -> Table:
    """A missing number becomes its column's mean, and a missing category a level of its own."""
    fill = np.where(categorical(table), -1, np.nanmean(table.X, axis=0))
    return replace(table, X=np.where(np.isnan(table.X), fill, table.X))


def categorical(table: Table) -> Array:
    return np.array([levels is not None for levels in table.levels])


def encoded(table: Table, X: Array) -> Array:
    """New rows, with an indicator column for each of the table's levels."""
    return one_hot(replace(table, X=np.vstack([table.X, X])))[len(table.X) :]
