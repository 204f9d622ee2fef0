"""The true value of a metric such as R2, from true squared errors alone.

The squared error of a constant c is Var y + (c - E y)^2, so two constants give the variance.
"""

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.risk import Risk
from simlab.learners.linear.models import LinearModels
from simlab.losses.explained import OfMoments

_NO_VARIANCE = 1e-12  # as a share of the constants' errors, less is rounding


def two_constants(data: Data) -> LinearModels:
    """(R, 1, 2): each dataset's mean of y, and that plus its SD, so that few digits cancel."""
    data = data.for_task("regression")
    mean = data.y.mean(1)
    sd = data.y.std(1)
    levels = np.stack([mean, mean + np.where(sd > 1e-8 * abs(mean), sd, 1 + abs(mean))], axis=1)
    shape = (len(data), 1, 2)
    coef = np.zeros((*shape, 1, data.p))
    return LinearModels(data, np.zeros(shape, np.int8), coef, levels.reshape(*shape, 1))


def risk_of_moments(loss: OfMoments, error: Risk, constants: LinearModels, theirs: Risk) -> Risk:
    """From the models' squared `error`, and that of `two_constants`."""
    step = np.diff(constants.intercept, axis=2)

    def variance(errors: Array) -> Array:
        bias = (np.diff(errors, axis=2) / step - step) / 2
        found = errors[:, :, :1] - bias**2
        return np.where(found > _NO_VARIANCE * errors.max(2, keepdims=True), found, np.nan)

    overall = variance(theirs.value[..., None])
    value = loss.of_moments(error.value[..., None], overall)
    paired = theirs.determinations.shape[-1] == error.determinations.shape[-1]
    each = loss.of_moments(
        error.determinations, variance(theirs.determinations) if paired else overall
    )
    return Risk(Risk.centred(value, each).determinations, error.method)
