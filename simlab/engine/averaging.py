"""Each model's mean loss on all the rows, without keeping its prediction for each of them."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data, gather
from simlab.estimators import Fits
from simlab.learners.base import Models
from simlab.learners.linear.models import LinearModels
from simlab.losses import Loss
from simlab.schemes import Plan


class AveragedFits(Fits):
    """The answer to an `averaged` need. It has no predictions, and gives only `pooled`."""

    def __init__(self, data: Data, plan: Plan, means: Mapping[Loss, Array], status: Array) -> None:
        self.data = data
        self.plan = plan
        self.rows = None
        self.means = means  # each (R, S, L)
        self.status = status

    def __repr__(self) -> str:
        return f"AveragedFits({self.means!r})"

    def pooled(self, loss: Loss, parts: int | None = None) -> Array:
        means = self.means[loss]
        return means.reshape(len(means), parts or means.shape[1], -1, means.shape[2]).mean(2)


def projected_errors(held: Fits, whole: Models) -> Array:
    """(R, S, L): the mean squared error on all the rows of least squares fitted without a block.

    The two fits differ by a vector in the columns' span, to which the residuals e of the `whole`
    fit are orthogonal. By the normal equations, its squared length is the sum over the block of
    d (d - e), where d are the held-out residuals. So no model is needed.
    """
    assert held.rows is not None
    residuals = held.data.y[:, None] - whole.predict_rows(None)[:, 0, ..., 0]
    e = gather(residuals.mT, held.rows).mT
    d = held.y - held.predictions[..., 0]
    growth = np.where(held.tested, d * (d - e), 0).sum(3)
    return (np.square(residuals).sum(2)[:, None] + growth) / held.data.n


class SquaredErrors:
    """The mean squared error of linear rules on a batch's rows, at a cost that is free of n."""

    def __init__(self, data: Data) -> None:
        self.data = data

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        """The means (R, 1, p + 1) of [X, y], and T, with T^T T their covariance matrix."""
        values = np.concatenate([self.data.X, self.data.y[..., None]], axis=2)
        origin = values[:, :1].copy()  # measuring from a row costs a huge offset no digits
        values -= origin
        shift = values.mean(1, keepdims=True)
        return origin + shift, np.linalg.qr(values - shift, mode="r") / np.sqrt(self.data.n)

    def of(self, rules: LinearModels) -> Array:
        """(R, S, L): the residuals' squared mean, plus their variance."""
        means, T = self._factors
        slopes = rules.coef.reshape(len(T), -1, self.data.p)
        intercepts = rules.intercept.reshape(len(T), -1)
        bias = intercepts + np.vecdot(slopes, means[..., :-1]) - means[..., -1]
        spread = slopes @ T[..., :-1].mT - T[:, None, :, -1]
        return (np.square(bias) + np.vecdot(spread, spread)).reshape(rules.status.shape)
