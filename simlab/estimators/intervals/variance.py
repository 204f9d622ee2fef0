"""The variance of a cross-validated estimate about the true error of the fit to all rows.

Its constants were set by simulation; docs/estimators.md has the coverage that they give.
"""

from dataclasses import replace

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.curve import folds
from simlab.estimators.intervals.influence import effective_units, influence, tested_times, units
from simlab.estimators.intervals.memory import persistence, risk_of_straying
from simlab.estimators.intervals.score import VarianceFunction
from simlab.estimators.intervals.unseen import trials, unseen_shifts
from simlab.losses import Loss
from simlab.losses.confusion import OfConfusion
from simlab.schemes.auto import has_groups

# The least and the most. Each row is tested and trained on, which can about double the variance.
_INFLATION = {"regression": (1.25, 2.9), "classification": (1.4, 2.6)}
# A group has leverage, and holding one out shifts the class shares.
_INFLATION_OF_GROUPS = {"regression": (1.6, 3.2), "classification": (2.2, 4.2)}
_MOST_IF_WIDE = 8.0  # a linear rule then passes each row's noise on to many predictions
_SKEWNESS_IF_WIDE = 1.8
_MOST_FOR_CONFIDENCE = 8.0  # an unbounded loss of classes also feels the size of the log odds
_LEAST_FOR_CALIBRATION = 3.0  # the folds' models are more overfitted than the last
_SKEWNESS_OF_CONFIDENCE = 1.3  # times the inflation
_FORWARD = 1.55  # forward splits have no repeats to show the effect of refitting
_PERSISTENCE = 4.0
_STRAYING = 0.95
_LINGERING = 1.6  # a persistent loss is skewed too
_SKEWNESS = 0.5  # the weight of the observed third moment, which a few rows decide


def variance_functions(fits: Fits, held: Fits, loss: Loss) -> list[VarianceFunction]:
    """One for each kind of dependence, from the splits' `fits` and the same `held` by row."""
    kinds = units(held)
    stretch = None if held.data.times is None else kinds.pop()
    functions = [
        _over_units(fits, held, loss, unit, unit, influence(held, loss, unit)) for unit in kinds
    ]
    if stretch is not None:
        functions.append(_over_time(fits, held, loss, stretch))
    return functions


def _over_units(
    fits: Fits, held: Fits, loss: Loss, unit: Array, trial: Array, shares: Array
) -> VarianceFunction:
    """The `shares` are those of each `unit` (m,), and a surprise strikes a `trial` (m,) at once."""
    jackknife = _total(np.square(shares))
    inflation = _inflation(fits, held, loss, shares)
    variance = inflation * jackknife
    if isinstance(loss, OfConfusion) and len(loss.needed_classes(held.data.classes)) == 1:
        variance = variance + _between_models(fits, loss, jackknife)
    below, above = _unseen(held, loss, trial, shares)
    third = _SKEWNESS * _total(shares**3)
    slopes = np.nan_to_num(
        [(below**3 - third) / (below**2 + jackknife), (above**3 + third) / (above**2 + jackknife)]
    )
    if _feels_confidence(held, loss):
        slopes = np.maximum(slopes, _SKEWNESS_OF_CONFIDENCE * inflation * slopes)
    if _is_wide(held):
        slopes = np.maximum(slopes, _SKEWNESS_IF_WIDE * slopes)
    dof = np.array(min(effective_units(unit), shares.shape[3]) - 1)
    # Few events show little of the spread, and less of how two models differ.
    dof = np.minimum(dof, (1 if isinstance(held, PairedFits) else 3) * trials(held, loss, unit))
    return VarianceFunction(
        variance=variance,
        slope_below=slopes[0],
        slope_above=slopes[1],
        curvature=1 / trials(held, loss, trial) if _is_bounded(held, loss) else np.zeros(1),
        dof=dof,
    )


def _over_time(fits: Fits, held: Fits, loss: Loss, stretch: Array) -> VarianceFunction:
    shares = influence(held, loss, stretch)
    forgetful = _over_units(fits, held, loss, stretch, tested_times(held), shares)
    of_one_stretch = _total(np.square(shares)) * shares.shape[3]
    below, above = _straying(fits, held, loss, stretch)
    return replace(
        forgetful.plus(_PERSISTENCE * persistence(held, loss) * of_one_stretch),
        slope_below=forgetful.slope_below + below,
        slope_above=forgetful.slope_above + above,
    )


def _straying(fits: Fits, held: Fits, loss: Loss, stretch: Array) -> tuple[Array, Array]:
    """How far the true value could fall, and rise, were all the near future a bad stretch."""
    if isinstance(fits, PairedFits) and isinstance(held, PairedFits):
        a_below, a_above = _straying(fits.a, held.a, loss, stretch)
        b_below, b_above = _straying(fits.b, held.b, loss, stretch)
        return a_below + b_above, a_above + b_below
    risk = _STRAYING * risk_of_straying(fits, held) + _LINGERING * persistence(held, loss)
    weight = risk * trials(held, loss, stretch)
    below, above = unseen_shifts(held, loss, stretch)
    none = np.zeros_like(weight)
    return (weight * below, none) if loss.greater_is_better else (none, weight * above)


def _inflation(fits: Fits, held: Fits, loss: Loss, shares: Array) -> Array:
    """(R, L): the variance over the jackknife's, which holds the models fixed."""
    least, most = (_INFLATION_OF_GROUPS if has_groups(held.data) else _INFLATION)[held.data.task]
    if _is_wide(held):
        most = _MOST_IF_WIDE
    if _feels_confidence(held, loss):
        most = _MOST_FOR_CONFIDENCE
    if held.data.classes and loss.traits.ideal is not None:
        least = _LEAST_FOR_CALIBRATION
    if held.data.times is not None:
        least *= _FORWARD
    between_repeats = _total(np.square(shares - shares.mean(1, keepdims=True)))
    instability = np.nan_to_num(between_repeats / _total(np.square(shares)))
    # Repeats change one fold of the training rows, and a new sample all of them.
    return np.minimum(least + (folds(fits) - 1) * instability, most)


def _is_wide(held: Fits) -> bool:
    return not held.data.classes and 2 * held.data.p > held.data.n


def _is_bounded(held: Fits, loss: Loss) -> bool:
    return bool(np.isfinite(loss.bounds(held.data.classes)).all())


def _feels_confidence(held: Fits, loss: Loss) -> bool:
    return held.data.classes > 0 and not _is_bounded(held, loss)


def _total(values: Array) -> Array:
    """(R, L): the sum over units, averaged over repeats."""
    return values.sum(3).mean(1)


def _unseen(held: Fits, loss: Loss, unit: Array, shares: Array) -> tuple[Array, Array]:
    """How far one more unit could lower, and raise, the estimate: (R, L) each."""
    below, above = unseen_shifts(held, loss, unit)
    if isinstance(held, PairedFits):
        # Two models that differ on few units may differ wholly on the next. If they differ a
        # little on many, those show how much.
        differing = np.nan_to_num(_total(shares**2) ** 2 / _total(shares**4)).clip(1)
        if not loss.pointwise:  # one unit also moves the shares of those that it is ranked among
            differing = np.sqrt(differing)
        a_below, a_above = unseen_shifts(held.a, loss, unit)
        b_below, b_above = unseen_shifts(held.b, loss, unit)
        below = np.maximum(below, (a_below + b_above) / differing)
        above = np.maximum(above, (a_above + b_below) / differing)
    elif np.isfinite(held.bounds(loss)).any():
        return below, above
    largest = np.abs(shares).max(3).mean(1)
    return np.maximum(below, largest), np.maximum(above, largest)


def _between_models(fits: Fits, loss: Loss, jackknife: Array) -> Array:
    """(R, L): the variance of the splits' values, beyond what their test rows explain.

    A refit can trade one class's errors for the other's, which moves a metric of one class on all
    rows at once.
    """
    (code,) = loss.needed_classes(fits.data.classes)
    sizes = (fits.tested & (fits.y == code)).sum(3)
    weights = sizes / sizes.sum(1, keepdims=True)
    values = np.nan_to_num(fits.pooled(loss))
    deviations = values - _over_splits(weights * values)[:, None]
    folds = np.count_nonzero(sizes, axis=1) / fits.plan.partitions()
    return (_over_splits(weights * deviations**2) - folds * jackknife).clip(0)


def _over_splits(values: Array) -> Array:
    return np.ascontiguousarray(values.mT).sum(2)
