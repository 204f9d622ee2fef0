"""What the memory of a series adds to the variance of an estimate of its near future's error.

That error depends on where the series stands at its end, so these terms do not vanish as it grows.
"""

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.influence import tested_times, totals
from simlab.losses import Loss
from simlab.schemes.times import time_ranks

HORIZON = 20  # the near future, in distinct times
_UNIT_ROOT = 18.0  # a random walk's n (1 - autocorrelation) is below this about 97 times in 100
_SHARPNESS = 8


def persistence(held: Fits, loss: Loss) -> Array:
    """(R, L): the mean correlation of the last loss with the next `HORIZON`.

    The losses are taken as an autoregression. Their own autocorrelation is noisy, so it is raised
    to that of the squared residuals, were those normal.
    """
    correlation = np.max([np.square(_of_residuals(side)) for side in _sides(held)], axis=0)
    if loss.pointwise:
        correlation = np.maximum(
            correlation, _autocorrelation(held.losses(loss)[:, 0], tested_times(held))
        )
    return np.mean(correlation[..., None] ** np.arange(1, HORIZON + 1), axis=2)


def may_stray(fits: Fits, held: Fits, loss: Loss) -> tuple[Array, Array]:
    """(R, L) each, from 0 to 1: the risk that the series goes where a model cannot follow, and so
    lowers, or raises, the true value.

    It is there if a random walk cannot be ruled out, unless the model is seen to extrapolate.
    """
    if isinstance(fits, PairedFits) and isinstance(held, PairedFits):
        a_lowers, a_raises = may_stray(fits.a, held.a, loss)
        b_lowers, b_raises = may_stray(fits.b, held.b, loss)
        return np.maximum(a_lowers, b_raises), np.maximum(a_raises, b_lowers)
    ranks = time_ranks(held.data)
    of_y = np.abs(_autocorrelation(held.data.y[:, None], ranks))
    dickey_fuller = (ranks.max() + 1) * (1 - np.maximum(of_y, _of_residuals(held)))
    risk = np.where(_extrapolates(fits), 0, 1 / (1 + (dickey_fuller / _UNIT_ROOT) ** _SHARPNESS))
    if loss.traits.ideal is not None:
        return risk, risk
    none = np.zeros_like(risk)
    return (risk, none) if loss.greater_is_better else (none, risk)


def _extrapolates(fits: Fits) -> Array:
    """(R, L): whether some prediction lies outside the range of y in its training set."""
    y = np.where(fits.plan.counts() > 0, fits.data.y[:, None], np.nan)[:, :, None]
    lowest = np.nanmin(y, axis=3, keepdims=True)
    highest = np.nanmax(y, axis=3, keepdims=True)
    excess = np.maximum(lowest - fits.predictions[..., 0], fits.predictions[..., 0] - highest)
    return (fits.tested & (excess > 1e-6 * (highest - lowest))).any((1, 3))


def _sides(held: Fits) -> list[Fits]:
    return [held.a, held.b] if isinstance(held, PairedFits) else [held]


def _of_residuals(held: Fits) -> Array:
    residuals = held.y - held.predictions[..., 0]
    return np.abs(_autocorrelation(residuals[:, 0], tested_times(held)))


def _autocorrelation(values: Array, times: Array) -> Array:
    """(R, L): at lag one, of the means of values (R, L, m) at each time; 0 if they are constant."""
    means = totals(values, times) / np.bincount(times)
    centred = means - means.mean(2, keepdims=True)
    lagged = (centred[..., 1:] * centred[..., :-1]).sum(2)
    return np.nan_to_num(lagged / np.square(centred).sum(2))
