"""Classes that are mixtures of normal laws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from simlab.core.data import Array
from simlab.core.errors import InputError, whole
from simlab.core.numeric import finite_array
from simlab.generators.components import Components, NormalClasses
from simlab.generators.settings import shares
from simlab.learners.base import as_path


@dataclass(frozen=True, eq=False)
class GaussianMixture(NormalClasses):
    """Each row comes from one of several normal components, and has that component's class.

    - `means`: (K, p), or (K,) for one input.
    - `labels`: each component's class, coded 0, 1, ...; by default a class each.
    - `weights`: each component's probability; equal by default.
    - `sd`: one SD, one for each component (K,), or one for each component and input (K, p).
    - `covariance`: instead of `sd`, one matrix (p, p) or one for each component (K, p, p).
    """

    means: ArrayLike
    labels: Sequence[int] | None = None
    weights: Sequence[float] | None = None
    sd: ArrayLike | None = None
    covariance: ArrayLike | None = None

    def __post_init__(self) -> None:
        means = finite_array("GaussianMixture's means", self.means, (1, 2))
        self.set_fields(means=means.reshape(len(means), -1))
        if self.weights is not None:
            self.set_fields(weights=shares("GaussianMixture's weights", self.weights, len(means)))
        if self.labels is not None:
            codes = (whole("Each of GaussianMixture's labels", k, 0) for k in as_path(self.labels))
            self.set_fields(labels=tuple(codes))
        labels = self.components.labels
        if len(labels) != len(means) or not 0 < labels.max() == len(set(labels)) - 1:
            raise InputError(
                f"GaussianMixture has {len(means)} means and the labels {labels.tolist()}. Give "
                "one label for each mean, with two or more classes coded 0, 1, ... without gaps."
            )

    @cached_property
    def components(self) -> Components:
        means = np.asarray(self.means)
        count = len(means)
        weights = np.full(count, 1 / count) if self.weights is None else np.array(self.weights)
        labels = np.arange(count) if self.labels is None else np.array(self.labels)
        factors = self._sds(*means.shape) if self.covariance is None else self._roots(*means.shape)
        return Components(means, factors, weights, labels)

    def _sds(self, count: int, p: int) -> Array:
        sd = finite_array("GaussianMixture's sd", 1 if self.sd is None else self.sd, (0, 1, 2))
        if sd.shape not in ((), (count,), (count, p)) or sd.min() <= 0:
            raise InputError(
                f"GaussianMixture's sd has shape {sd.shape} and least value {sd.min():g}. Give one "
                f"positive number, or an array of them of shape ({count},) or ({count}, {p})."
            )
        return sd.reshape(count, -1) if sd.ndim else np.full((count, 1), sd)

    def _roots(self, count: int, p: int) -> Array:
        if self.sd is not None:
            raise InputError("GaussianMixture has both sd and covariance. Give only one of them.")
        given = finite_array("GaussianMixture's covariance", self.covariance, (2, 3))
        rule = f"Give symmetric positive definite matrices of shape {p, p} or {count, p, p}."
        if given.shape not in ((p, p), (count, p, p)):
            raise InputError(f"GaussianMixture's covariance has shape {given.shape}. {rule}")
        if np.abs(given - given.mT).max() > 1e-10 * np.abs(given).max():
            raise InputError(f"GaussianMixture's covariance is not symmetric. {rule}")
        try:
            return np.linalg.cholesky(np.broadcast_to(given, (count, p, p)))
        except np.linalg.LinAlgError:
            least = np.linalg.eigvalsh(given).min()
            raise InputError(
                f"GaussianMixture's covariance has the eigenvalue {least:.3g}. {rule}"
            ) from None

    @property
    def p(self) -> int:
        return self.columns()

    def probabilities(self, X: Array) -> Array:
        parts = self.components
        return special.softmax(parts.log_densities(X), axis=-1) @ (parts.joint > 0)
