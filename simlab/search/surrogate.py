"""A Gaussian process for the standardised margin, and the settings that it would try next."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.special import ndtr

from simlab.core.data import Array
from simlab.search.space import Point, Space
from simlab.search.trial import Evidence

_KNEE = 0.5  # margins beyond this are compressed: only their sign matters, and they vary wildly
_ROUGHNESS = 0.01  # the SD of what a smooth model misses, such as the rounding of a split
_POINTS = 100  # of each kind; the cost of a fit is cubic in them
_SHORTLIST = 64
_NEIGHBOURS = 3


class Surrogate:
    def __init__(self, space: Space) -> None:
        # Imported here, since every command that prints a report loads this module.
        from sklearn.gaussian_process.kernels import ConstantKernel, Matern

        self.space = space
        width = space.features([space.point(np.zeros(len(space.axes)))]).shape[1]
        self.prior = ConstantKernel(0.05, (1e-3, 4)) * Matern(np.full(width, 0.7), (0.05, 8), 2.5)
        self.kernel = self.prior
        self.tuned_at = 0

    def fit(self, evidence: Mapping[Point, Evidence]) -> list[Point]:
        """Condition on the most telling points, and give them.

        The kernel is tuned again whenever their replicates have doubled.
        """
        self.decidable = np.array([known.decidable for known in evidence.values()])
        self.tried = KDTree(self.space.features(list(evidence)))
        points = [point for point, known in evidence.items() if known.decidable]
        margins = np.array([evidence[point].margin for point in points])
        counts = np.array([evidence[point].replicates for point in points])
        # The earliest points cover the space; the lowest and the most precise are near a failure.
        orders = np.argsort([np.arange(len(points)), margins, -counts], kind="stable")
        kept = np.unique(orders[:, :_POINTS])
        points = [points[index] for index in kept]
        self._regress(self.space.features(points), margins[kept], counts[kept])
        return points

    def _regress(self, X: Array, margins: Array, counts: Array) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.gaussian_process import GaussianProcessRegressor

        y = _KNEE * np.arcsinh(margins / _KNEE)
        noise = 1 / counts + _ROUGHNESS**2 + (0.1 * y) ** 2
        self.centre = float(y.mean())
        if counts.sum() >= 2 * self.tuned_at:
            self.tuned_at = counts.sum()
            best = np.argsort(-counts, kind="stable")[:_POINTS]
            tuner = GaussianProcessRegressor(self.kernel, alpha=noise[best], optimizer=self._mode)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                self.kernel = tuner.fit(X[best], y[best] - self.centre).kernel_
        self.model = GaussianProcessRegressor(self.kernel, alpha=noise, optimizer=None)
        self.model.fit(X, y - self.centre)

    def _mode(self, objective: Callable[..., Any], start: Array, bounds: Array) -> Any:
        """The posterior mode under log-normal priors: a few noisy points overfit a likelihood."""

        def penalised(theta: Array) -> tuple[float, Array]:
            value, gradient = objective(theta)
            distance = theta - self.prior.theta
            return value + distance @ distance / 2, gradient + distance

        best = minimize(penalised, start, jac=True, bounds=bounds, options={"maxiter": 8})
        return best.x, best.fun

    def predict(self, points: Sequence[Point]) -> tuple[Array, Array]:
        """The posterior mean and SD of the compressed margin."""
        mean, sd = self.model.predict(self.space.features(points), return_std=True)
        return mean + self.centre, sd

    def propose(self, points: Sequence[Point], target: float, replicates: int) -> Iterator[Point]:
        """The points by their expected improvement on `target`, each given the ones before it."""
        X = self.space.features(points)
        weight = self._chance_of_verdict(X) ** 2
        mean, sd = self.predict(points)
        kept = np.argsort(-weight * _improvement(target - mean, sd), kind="stable")[:_SHORTLIST]
        covariance = self.model.predict(X[kept], return_cov=True)[1]
        waiting = list(np.flatnonzero(weight[kept] > 0))
        while waiting:
            sd = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
            gain = weight[kept] * _improvement(target - mean[kept], sd)
            best = waiting.pop(int(gain[waiting].argmax()))
            yield points[kept[best]]
            column = covariance[best]
            covariance = covariance - np.outer(column, column) / (column[best] + 1 / replicates)

    def _chance_of_verdict(self, X: Array) -> Array:
        """The share of the nearest points tried that are decidable, by inverse squared distance."""
        ranks = list(range(1, min(_NEIGHBOURS, self.tried.n) + 1))
        distances, nearest = self.tried.query(X, ranks)
        weights = 1 / (distances**2 + 1e-12)
        return (weights * self.decidable[nearest]).sum(1) / weights.sum(1)


def _improvement(gap: Array, sd: Array) -> Array:
    z = np.maximum(gap / np.maximum(sd, 1e-6), -30)
    return sd * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))
