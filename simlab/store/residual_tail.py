"""The tail of a generator's noise, measured on its rows where it declares none.

A study's replicates may all miss an outlier that decides a mean or a variance. The rows of a few
test sets are far more, and show it.
"""

import numpy as np

from simlab.core.data import Array
from simlab.core.threads import one_thread
from simlab.generators import Generator
from simlab.generators.noise import NoiseTail
from simlab.summary.tails import fit_tails

_ROWS = 100_000  # in all
_POINTS = 2000  # in one test set
_FAR = 7.0  # an outlier's distance, in units of the SD that the median distance implies
_SHARE = 0.05  # outliers matter if they hold this share of the squared residuals
# Rare outliers inflate the fitted shape, although a mean is sound once enough of them are drawn.
_RARE = 1e-3
_MIXTURE_SHAPE = 0.2


def measured_tail(generator: Generator, n: int, most_calls: int) -> NoiseTail:
    """From the residuals of least squares on up to 100,000 new rows. Classes have no tail."""
    rng = np.random.default_rng(0)
    law = generator.first_deployment().law
    parts: list[Array] = []
    with one_thread():
        while len(parts) < most_calls and sum(map(len, parts)) < _ROWS:
            training = generator.draw(rng, 1, n)
            if training.classes:
                return NoiseTail()
            rows = law.test_points(rng, _POINTS, training)
            parts.append(_residuals(rows.X[0], rows.y[0]))
    residuals = np.sort(np.concatenate(parts))
    squares = np.square(residuals - np.median(residuals))
    if not squares.any():
        return NoiseTail()
    fit = fit_tails(residuals)
    lower_bounds = fit.shape - 1 / np.sqrt(fit.points)
    far = squares > (_FAR / 0.6745) ** 2 * np.median(squares)
    outlier_rate = far.mean() if squares[far].sum() > _SHARE * squares.sum() else 0.0
    shape = max(float(lower_bounds.max()), 0.0)
    if 0 < outlier_rate < _RARE:
        shape = min(shape, _MIXTURE_SHAPE)
    return NoiseTail(shape, float(outlier_rate))


def _residuals(X: Array, y: Array) -> Array:
    """With few rows for its inputs, the fit is the mean. What is mere rounding counts as 0."""
    residuals = y - y.mean()
    if len(y) >= 10 * X.shape[1]:
        centred = X - X.mean(0)
        G = centred.T @ centred
        ridge = np.where(G.diagonal() > 0, 1e-11 * G.diagonal(), 1)  # columns may be collinear
        slopes = np.linalg.solve(G + np.diag(ridge), centred.T @ residuals)
        residuals -= centred @ slopes
    return np.where(np.abs(residuals) > 1e-8 * y.std(), residuals, 0.0)
