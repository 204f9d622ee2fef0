"""Laws whose test points carry the law of their own y, which depends on more than X."""

from abc import abstractmethod

import numpy as np

from simlab.core.data import Array, Data
from simlab.generators.classes import categorical
from simlab.generators.law import Law
from simlab.generators.noise import folded_normal_mean
from simlab.losses import Loss


class NormalResponse(Law):
    """y is normal at each test point."""

    draws_in_batches = True

    @property
    @abstractmethod
    def variance(self) -> float:
        """That of y about its mean."""

    @abstractmethod
    def rows(self, rng: np.random.Generator, m: int, training: Data) -> tuple[Array, Array]:
        """New inputs (R, m, p), and the mean (R, m) of y at them."""

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        X, mean = self.rows(rng, m, training)
        y = rng.standard_normal(mean.shape)
        y *= np.sqrt(self.variance)
        y += mean
        return Data(X, y, response_law=mean[..., None])

    def integrates(self, loss: Loss) -> bool:
        return loss.residual_power > 0

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        errors = X[..., 0] - predictions[..., 0]
        if loss.residual_power == 2:
            return np.vecdot(errors, errors) / errors.shape[-1] + self.variance
        return normal_loss(loss, errors, self.variance).mean(-1)


class BinaryResponse(Law):
    """Each test point has its class probabilities. `test_points` returns `class_points`."""

    draws_in_batches = True

    def integrates(self, loss: Loss) -> bool:
        return loss.integrable

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        return loss.expected(X, predictions)


def normal_loss(loss: Loss, mean: Array | float, variance: Array | float) -> Array:
    """The expected squared or absolute value of a normal error."""
    if loss.residual_power == 2:
        return np.square(mean) + variance
    return folded_normal_mean(mean, np.sqrt(variance))


def class_points(rng: np.random.Generator, X: Array, probability: Array) -> Data:
    """Test points X (R, m, p) that are of class 1 with this probability (R, m)."""
    law = np.stack([1 - probability, probability], axis=-1)
    return Data(X, categorical(rng.random(probability.shape), law), 2, response_law=law)
