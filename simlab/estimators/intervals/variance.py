"""The variance of a cross-validated estimate about the true error of the fit to all rows.

Its constants were set by simulation, with those of `factors`.
"""

from dataclasses import replace

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.between_models import between_models
from simlab.estimators.intervals.curve import folds
from simlab.estimators.intervals.factors import Factors, factors_for, is_bounded
from simlab.estimators.intervals.influence import effective_units, influence, tested_times, units
from simlab.estimators.intervals.memory import persistence
from simlab.estimators.intervals.score import Side, VarianceFunction
from simlab.estimators.intervals.straying import Straying
from simlab.estimators.intervals.unseen import has_telling_bound, trials, unseen_shifts
from simlab.losses import Loss

_BETWEEN_MODELS = 1.8
_SKEWNESS = 0.5  # the weight of the observed third moment, which a few rows decide
_UNSEEN_IN_A_PAIR = 0.5  # a surprising class often strikes both models
_FORWARD = 8.0  # over the stretches; forward splits have no repeats to show the effect of refitting
_PERSISTENCE = 5.5
_STRAYING = 0.43  # for each power of the residual


def variance_functions(fits: Fits, held: Fits, loss: Loss) -> list[VarianceFunction]:
    """One for each kind of dependence, from the splits' `fits` and the same `held` by row."""
    kinds = units(held)
    factors = factors_for(held.data, loss)
    if isinstance(held, PairedFits) and held.data.classes:
        factors = factors._replace(unseen=_UNSEEN_IN_A_PAIR * factors.unseen)
    stretch = None
    if held.data.times is not None:
        stretch = kinds.pop()
        factors = factors._replace(steady=factors.steady * (1 + _FORWARD / (stretch.max() + 1)))
    functions = [
        _over_units(fits, held, loss, factors, unit, unit, influence(held, loss, unit))
        for unit in kinds
    ]
    if stretch is not None:
        functions.append(_over_time(fits, held, loss, factors, stretch))
    return functions


def _over_units(
    fits: Fits, held: Fits, loss: Loss, factors: Factors, unit: Array, trial: Array, shares: Array
) -> VarianceFunction:
    """The `shares` are those of each `unit` (m,), and a surprise strikes a `trial` (m,) at once."""
    usual = shares.mean(1, keepdims=True)
    steady = _total(np.square(usual))
    unsteady = _total(np.square(shares - usual))
    # Repeats change one fold of the training rows, and a new sample all of them.
    variance = factors.steady * steady + factors.unsteady * unsteady * (folds(fits) - 1) / 9
    variance = variance + _BETWEEN_MODELS * between_models(fits, held, loss, steady, unsteady)
    jackknife = steady + unsteady
    third = _SKEWNESS * _total(shares**3)

    def side(shift: Array, third: Array, is_worse: bool) -> Side:
        slope = np.nan_to_num((shift**3 + third) / (shift**2 + jackknife))
        if not is_worse:
            return Side(variance, slope)
        unseen = np.nan_to_num(shift**2 * jackknife / (shift**2 + jackknife))
        growth = np.where(slope > 0, factors.slope * slope, slope)
        return Side(variance + factors.unseen * unseen, growth)

    below, above = _unseen(held, loss, trial, shares)
    either = isinstance(held, PairedFits) or loss.traits.ideal is not None
    dof = np.array(min(effective_units(unit), shares.shape[3]) - 1)
    # Few events show little of the spread, and less of how two models differ.
    dof = np.minimum(dof, (1 if isinstance(held, PairedFits) else 3) * trials(held, loss, unit))
    is_share = is_bounded(held.data, loss) and has_telling_bound(held.data, loss)
    return VarianceFunction(
        below=side(below, -third, either or loss.greater_is_better),
        above=side(above, third, either or not loss.greater_is_better),
        curvature=1 / trials(held, loss, trial) if is_share else np.zeros(1),
        dof=dof,
    )


def _over_time(
    fits: Fits, held: Fits, loss: Loss, factors: Factors, stretch: Array
) -> VarianceFunction:
    shares = influence(held, loss, stretch)
    forgetful = _over_units(fits, held, loss, factors, stretch, tested_times(held), shares)
    of_one_stretch = _total(np.square(shares)) * shares.shape[3]
    lasting = _PERSISTENCE * persistence(held, loss).clip(0) * of_one_stretch
    below, above = _straying(Straying(held.data), fits, held, loss, stretch)
    return replace(
        forgetful,
        below=forgetful.below.plus(lasting, below),
        above=forgetful.above.plus(lasting, above),
    )


def _straying(
    series: Straying, fits: Fits, held: Fits, loss: Loss, stretch: Array
) -> tuple[Array, Array]:
    """How far the true value could fall, and rise, were all the near future a bad stretch."""
    if isinstance(fits, PairedFits) and isinstance(held, PairedFits):
        a_below, a_above = _straying(series, fits.a, held.a, loss, stretch)
        b_below, b_above = _straying(series, fits.b, held.b, loss, stretch)
        return a_below + b_above, a_above + b_below
    risk = _STRAYING * max(loss.traits.power, 1) * series.risk(fits, held)
    weight = risk * trials(held, loss, stretch)
    below, above = unseen_shifts(held, loss, stretch)
    none = np.zeros_like(weight)
    return (weight * below, none) if loss.greater_is_better else (none, weight * above)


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
    elif has_telling_bound(held.data, loss):
        return below, above
    largest = np.abs(shares).max(3).mean(1)
    return np.maximum(below, largest), np.maximum(above, largest)
