"""Regression laws of the form y = f(x) + noise."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import whole
from simlab.core.risk import Method, Risk
from simlab.generators.base import IndependentRows
from simlab.generators.law import Nodes
from simlab.generators.noise import Noise, NoiseTail, as_noise
from simlab.losses import Loss

_BAYES_POINTS = 16, 2**13


class Additive(IndependentRows):
    """y = f(x) + noise, where `noise` is an SD or a `Noise`."""

    noise: float | Noise

    @abstractmethod
    def mean(self, X: Array) -> Array:
        """f at X (..., p)."""

    @abstractmethod
    def standardised(self, X: Array) -> Array:
        """The first input, with mean 0 and variance 1."""

    def __post_init__(self) -> None:
        as_noise(self.noise)

    def respond(self, rng: np.random.Generator, X: Array) -> Data:
        return Data(X, self.mean(X) + as_noise(self.noise).draw(rng, X, self._noise_input(X)))

    def _noise_input(self, X: Array) -> Array:
        """`standardised`, unless the noise reads only its shape."""
        return self.standardised(X) if as_noise(self.noise).reads_inputs else X[..., 0]

    def noise_tail(self) -> NoiseTail:
        return as_noise(self.noise).tail

    def has_density(self, example: Data) -> bool:
        return as_noise(self.noise).mean_variance != 0 and super().has_density(example)

    def integrates(self, loss: Loss) -> bool:
        return loss.residual_power > 0

    def expected_rows(self, loss: Loss, X: Array, values: Array) -> Array:
        """The mean over y of the loss of predicting `values` (..., m) at X (..., m, p)."""
        gap = self.mean(X) - values
        noise = as_noise(self.noise)
        z = self._noise_input(X)
        if loss.residual_power == 1:
            return noise.absolute(gap, X, z)
        return np.add(np.square(gap, out=gap), noise.variance(X, z), out=gap)

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        return self.expected_rows(loss, X, predictions[..., 0]).mean(-1)

    def nodes(self, rng: np.random.Generator, n: int, m: int) -> Nodes:
        return self.nodes_at(self.inputs(rng, (m,)), "monte_carlo")

    def nodes_at(self, X: Array, method: Method) -> Nodes:
        return Nodes(X, np.full(len(X), 1 / len(X)), self.mean(X), method)

    @property
    def bayes_reads_inputs(self) -> bool:
        return as_noise(self.noise).reads_inputs

    def least_at(self, loss: Loss, X: Array) -> Array:
        return self.expected_rows(loss, X, self.mean(X)).mean()

    def bayes_risk(self, loss: Loss) -> Risk | None:
        if not self.integrates(loss):
            return None
        variance = as_noise(self.noise).mean_variance
        if loss.residual_power == 2 and variance is not None:
            return Risk.exact(variance)
        rng = np.random.default_rng(0)
        groups, size = _BAYES_POINTS
        if not self.bayes_reads_inputs:
            groups = size = 1
        points = (self.inputs(rng, (size,)) for _ in range(groups))
        risks = np.array([self.least_at(loss, X) for X in points])
        return Risk(risks, "monte_carlo") if np.ptp(risks) else Risk.exact(risks[0])


@dataclass(frozen=True)
class Friedman1(Additive):
    """Friedman's first function of five uniform inputs, beside any number of irrelevant ones.

    f(x) = 10 sin(pi x1 x2) + 20 (x3 - 1/2)^2 + 10 x4 + 5 x5, with x uniform on [0, 1]^p.
    """

    p: int = 10
    noise: float | Noise = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_fields(p=whole("Friedman1's p", self.p, 5))

    def columns(self) -> int:
        return self.p

    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return rng.random((*shape, self.p))

    def mean(self, X: Array) -> Array:
        a, b, c, d, e = np.moveaxis(X[..., :5], -1, 0)
        return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e

    def standardised(self, X: Array) -> Array:
        return (X[..., 0] - 0.5) * np.sqrt(12)
