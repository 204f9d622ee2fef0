"""Each model's mean loss, without keeping its prediction for each row."""

from collections.abc import Callable, Mapping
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


class SummedFits(Fits):
    """Held-out fits that know their squared errors' sums, and predict only if that is read."""

    _predict: Callable[[], Array]
    _squares: Array | None = None  # (R, S, L). A copy by `dataclasses.replace` has none.

    @classmethod
    def of(
        cls, data: Data, plan: Plan, status: Array, squares: Array, predict: Callable[[], Array]
    ) -> Fits:
        """`squares` are NaN where they must be summed from the predictions."""
        fits = cls(data, plan, plan.test, np.empty(0), status)
        del fits.predictions
        fits._predict = predict
        fits._squares = squares
        return fits

    @cached_property
    def predictions(self) -> Array:  # type: ignore[override]
        return self._predict()

    def pooled(self, loss: Loss, parts: int | None = None) -> Array:
        if self._squares is None or loss.residual_power != 2 or self.weights is not None:
            return super().pooled(loss, parts)
        assert self.rows is not None
        replicates, splits, m = self.rows.shape
        runs = (replicates, parts or splits, splits // (parts or splits), -1)
        sums = self._squares.reshape(runs).sum(2)
        if np.isnan(sums).any():
            np.copyto(self._squares, self.losses(loss).sum(3), where=np.isnan(self._squares))
            sums = self._squares.reshape(runs).sum(2)
        if self.rows[..., -1].min() >= 0:
            return sums / (m * runs[2])
        return sums / self.tested.reshape(*runs[:2], 1, -1).sum(3)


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
