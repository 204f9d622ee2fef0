"""The loss that predictions would have if they were unrelated to the responses."""

from functools import reduce

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits
from simlab.losses import SQUARED, Loss
from simlab.losses.explained import OfMoments, variance


def no_information_rate(whole: Fits, loss: Loss) -> Array:
    """(R, L): gamma, the loss on all n x n pairs of a response and a prediction.

    `whole` is the fit to all rows. Memory is linear in n, and so is time (but for a sort) unless
    the loss is the user's own and is for regression or for a whole set.
    """
    y = whole.y[:, 0]
    predictions = whole.predictions[:, 0]
    if loss.traits.chance is not None:
        return np.full(predictions.shape[:2], loss.traits.chance)
    if isinstance(loss, OfMoments):
        return loss.of_moments(no_information_rate(whole, SQUARED), variance(y))
    if loss.residual_power == 2:
        return y.var(-1) + loss.pooled(y.mean(-1, keepdims=True), predictions)
    if loss.residual_power == 1:
        return _mean_distance(y, predictions[..., 0])
    if loss.integrable and whole.data.classes:
        is_class = y[..., None] == np.arange(whole.data.classes)
        shares = np.broadcast_to(is_class.mean(-2, keepdims=True), is_class.shape)
        return loss.expected(shares, predictions, sample=False)
    n = whole.data.n  # the n rotations of y meet each pair once
    return reduce(np.add, (loss.pooled(np.roll(y, i, -1), predictions) for i in range(n))) / n


def _mean_distance(a: Array, b: Array) -> Array:
    """The mean of |a_i - b_j|, as the integral of F (1 - G) + G (1 - F) over their two CDFs."""
    n = a.shape[-1]
    both = np.concatenate(np.broadcast_arrays(a, b), axis=-1)
    order = np.argsort(both, axis=-1)
    F = (order < n).cumsum(-1)[..., :-1] / n
    G = np.arange(1, 2 * n) / n - F
    gaps = np.diff(np.take_along_axis(both, order, axis=-1))
    return np.ascontiguousarray(gaps * (F + G - 2 * F * G)).sum(-1)
