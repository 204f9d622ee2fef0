"""Classes made of Gaussian components: what `GaussianClasses` and `GaussianMixture` share."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.risk import Risk
from simlab.generators.classes import Classes, categorical
from simlab.generators.label_noise import label_costs
from simlab.generators.normal import bivariate_cdf, standard_score
from simlab.generators.scores import NormalScores
from simlab.kernels.normals import standard_normal
from simlab.learners.base import Models
from simlab.losses import Loss
from simlab.losses.confusion import OfConfusion


@dataclass(frozen=True)
class Components:
    """K normal laws, each with a weight and a class."""

    means: Array  # (K, p)
    factors: Array  # (K, p, p) lower Cholesky factors, or SDs that broadcast to (K, p)
    weights: Array  # (K,)
    labels: Array  # (K,)

    @cached_property
    def joint(self) -> Array:
        """(K, C): the probability of each component and class."""
        return self.weights[:, None] * np.eye(self.labels.max() + 1)[self.labels]

    def place(self, z: Array, which: Array) -> Array:
        """Turn white normals (..., p) into rows of the components `which` (...), in place."""
        if self.factors.ndim == 3:
            for k, factor in enumerate(self.factors):
                z[which == k] = np.einsum("ij,kj->ik", z[which == k], factor)
        elif (self.factors != 1).any():
            z *= self.factors.take(which, axis=0)
        if self.means.any():
            z += self.means.take(which, axis=0)
        return z

    def log_densities(self, X: Array) -> Array:
        """(..., K): the log of each weighted density at X (..., p), but for a shared constant."""
        logs = []
        for mean, factor, weight in zip(self.means, self.factors, self.weights, strict=True):
            if factor.ndim == 2:
                white = (X - mean) @ np.linalg.inv(factor).T
                scales = factor.diagonal()
            else:
                white = (X - mean) / factor
                scales = np.broadcast_to(factor, X.shape[-1])
            logs.append(np.log(weight) - np.log(scales).sum() - (white**2).sum(-1) / 2)
        return np.stack(logs, axis=-1)

    def project(self, coef: Array, intercept: Array) -> tuple[Array, Array]:
        """A score's mean (..., K) in each component, and its slopes (..., K, p) on white normals.

        Where all components have the same SDs, the slopes' K axis has length 1.
        """
        rows = coef[..., None, :]
        mean = (rows @ self.means.T)[..., 0, :] + intercept[..., None]
        if self.factors.ndim == 3:
            return mean, (rows[..., None, :] @ self.factors)[..., 0, :]
        return mean, rows * (self.factors if np.ptp(self.factors, 0).any() else self.factors[0])

    def predicted(self, coef: Array, intercept: Array, label: int) -> Array:
        """(..., K): how often the score `label` is the largest of three, `coef` (..., 3, p)."""
        bounds = []
        directions = []
        for rival in sorted({0, 1, 2} - {label}):
            lead = intercept[..., label] - intercept[..., rival]
            mean, slopes = self.project(coef[..., label, :] - coef[..., rival, :], lead)
            sd = np.sqrt(np.square(slopes).sum(-1))
            bounds.append(standard_score(mean, sd, tie=label < rival))
            directions.append(slopes / np.where(sd > 0, sd, 1)[..., None])
        return bivariate_cdf(bounds[0], bounds[1], (directions[0] * directions[1]).sum(-1))

    def three_class_confusion(self, coef: Array, intercept: Array) -> Array:
        """(..., 3, 3): the probability of each true and predicted class."""
        shares = (self.predicted(coef, intercept, j)[..., None, :] for j in range(3))
        return np.stack([(each * self.joint.T).sum(-1) for each in shares], axis=-1)


class NormalClasses(Classes):
    """Each row comes from one of several normal laws, which decides its class."""

    @property
    @abstractmethod
    def components(self) -> Components: ...

    @property
    def prior(self) -> Array:
        return self.components.joint.sum(0)

    def columns(self) -> int:
        return int(self.components.means.shape[1])

    def rows(self, rng: np.random.Generator, which: Array) -> Data:
        """Rows from the components `which`."""
        parts = self.components
        X = parts.place(standard_normal(rng, (*which.shape, self.columns())), which)
        return Data(X, parts.labels[which], len(self.prior))

    def _independent(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Data:
        return self.rows(rng, categorical(rng.random(shape), self.components.weights))

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        return self._independent(rng, (replicates, n))

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        return self._independent(rng, (1, m))

    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self._independent(rng, shape).X

    def log_density(self, data: Data) -> Array:
        of_class = self.components.labels == data.y[..., None]
        return special.logsumexp(self.components.log_densities(data.X), -1, b=of_class)

    def from_unit(self, u: Array) -> Array:
        """The first uniform picks the component, and is then stretched to serve again."""
        weights = self.components.weights
        u = u.copy()
        which = categorical(u[..., 0], weights)
        u[..., 0] = (u[..., 0] - (weights.cumsum() - weights)[which]) / weights[which]
        return self.components.place(special.ndtri(u.clip(1e-300, 1 - 1e-16)), which)

    def scores(self, coef: Array, intercept: Array) -> NormalScores:
        mean, slopes = self.components.project(coef, intercept)
        sd = np.sqrt(np.square(slopes).sum(-1))
        return NormalScores(self.components.joint, mean, np.broadcast_to(sd, mean.shape))

    def linear_risk(self, models: Models, loss: Loss, shuffled: bool = False) -> Risk | None:
        costs = label_costs(loss, len(self.prior))
        reads_labels = costs is not None or isinstance(loss, OfConfusion)
        rule = models.linear() if len(self.prior) == 3 and reads_labels and not shuffled else None
        if rule is None:
            return super().linear_risk(models, loss, shuffled)
        confusion = self.components.three_class_confusion(rule.coef, rule.intercept)
        if isinstance(loss, OfConfusion):
            return Risk.exact(loss.of_confusion(confusion))
        return Risk.exact((confusion * costs).sum(-1).sum(-1))
