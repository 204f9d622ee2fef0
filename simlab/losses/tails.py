"""What the tail of a loss is, given that of the residuals. A shape of 0 says nothing."""

import math

import numpy as np

from simlab.core.data import Array
from simlab.losses import Loss
from simlab.losses.traits import LossTraits

BOUNDED = -1.0  # as a shape: every moment exists, whatever a sample suggests
_OUTLIERS = 50  # with fewer among all the replicates, they are too few to show their own spread


def loss_shape(loss: Loss | None, residual: Array | float) -> Array:
    """The shape of a loss, from that of the residuals. Nothing is known of a user's own."""
    traits = loss.traits if loss else LossTraits()
    if all(map(math.isfinite, traits.bounds)):
        return np.full(np.shape(residual), BOUNDED)
    return np.multiply(residual, traits.power)


def fewest_replicates(outlier_rate: Array, n: Array | int) -> Array:
    """How many datasets of n rows hold enough outliers; 0 if there are none."""
    return np.ceil(_OUTLIERS / n / np.where(outlier_rate > 0, outlier_rate, np.inf))
