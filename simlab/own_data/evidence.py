"""Whether a suspect counts: what it shows must be large enough to matter, and beyond chance.

There are two signs. The probe's residuals are alike within a level or close in time. Or the inputs
are, and the target too: a flexible learner then finds a row's relatives and copies their target,
even where the probe, with many inputs or with trends among them, has left nothing in its residuals.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from simlab.core.data import Array
from simlab.core.numeric import autocorrelations
from simlab.own_data import probe as gains
from simlab.own_data.probe import Probe, beyond_chance, measurements
from simlab.own_data.suspects import Suspect, is_series
from simlab.own_data.wandering import inputs_wander, is_sorted_in_runs, wanders, wanders_clearly
from simlab.tables.features import is_sorted

# The least gains that count.
_FOR_IDENTIFIERS = 0.05  # keeping these together costs no feature
_FOR_DATES = 0.1
_FOR_LAID_OUT_LEVELS = 0.2
_FOR_OTHER_LEVELS = 0.4  # a factor, such as a maker or a county, has some
_FOR_COUNTERS = 0.3  # files are often sorted by something that they do not show
_FOR_COUNTERS_ALONE = 0.6
# The least correlations between related rows.
_ALIKE_INPUTS = 0.3
_VERY_ALIKE_INPUTS = 0.5
_NEAR_COPIES = 0.7
_ALIKE_TARGETS = 0.1
_PERSISTENT = 0.85  # along a counter
_VERY_PERSISTENT = 0.9
# The least shares of the inputs' directions that must wander along a counter.
_WANDERING_FOR_NUMBERS = 0.5
_WANDERING_FOR_CLASSES = 0.75
_FEWEST_MEASUREMENTS = 2  # levels that are alike in just one are grades of it


class Sign(NamedTuple):
    """`strength` is the probe's gain, or the correlation of what is `alike` if it rests on that.

    One that is not `is_clear` has another reading: as a factor, a birthday or a sorted file.
    """

    suspect: Suspect
    strength: float
    is_clear: bool
    alike: str = ""


def by_level(suspect: Suspect, probe: Probe, level: float) -> Sign | None:
    """An identifier is a subject. A feature is one if its levels are small and their rows alike.

    Levels that are not laid out must show more. Those that are few, or that seldom repeat, are a
    factor or free text unless their rows are near-copies.
    """
    codes = suspect.codes
    is_identifier = suspect.kind == "identifier"
    is_named = is_identifier or suspect.kind == "unit"
    is_number = suspect.kind == "number" and not suspect.is_factor
    gain = gains.rough_gain if is_number else gains.level_gain
    tested = gains.level_gain if suspect.is_even else gain
    maybe_measured = is_number and not suspect.is_laid_out
    if maybe_measured and gains.level_gain(probe.target, codes) < _ALIKE_TARGETS:
        return None
    inputs = probe.inputs(but=suspect.name)
    is_doubtful = suspect.is_factor or not suspect.is_repeated
    if is_doubtful and not (is_identifier or _are_near_copies(inputs, codes)):
        return None
    correlation = gain(inputs, codes)
    alike = correlation >= (_ALIKE_INPUTS if suspect.is_laid_out else _VERY_ALIKE_INPUTS)
    has_shape = suspect.is_small or suspect.is_factor or (suspect.is_even and suspect.is_contiguous)
    if not (alike or is_named) and (maybe_measured or not has_shape):
        return None
    is_clear = is_identifier or (alike and suspect.is_small and not suspect.is_factor)
    least = _FOR_LAID_OUT_LEVELS if suspect.is_laid_out else _FOR_OTHER_LEVELS
    saved = suspect.related * gain(probe.residuals, codes)
    matters = saved >= (_FOR_IDENTIFIERS if is_identifier else least)
    residual_gain = gains.level_gain(probe.residuals, codes)
    if matters and beyond_chance(partial(tested, probe.residuals), codes, level / 2):
        return Sign(suspect, suspect.related * residual_gain, is_clear)
    copies = correlation >= (_ALIKE_INPUTS if suspect.is_even else _VERY_ALIKE_INPUTS)
    shared = max(gains.level_gain(probe.target, codes), residual_gain) >= _ALIKE_TARGETS
    matters = copies and shared and has_shape and suspect.is_mostly_related
    if matters and beyond_chance(partial(tested, inputs), codes, level / 2):
        return Sign(suspect, gains.level_gain(inputs, codes), is_clear, "targets and inputs")
    return None


def _are_near_copies(inputs: Array, codes: Array) -> bool:
    measured = measurements(inputs)
    enough = measured.shape[1] >= _FEWEST_MEASUREMENTS
    return enough and gains.level_gain(measured, codes) >= _NEAR_COPIES


def by_date(suspect: Suspect, probe: Probe, level: float) -> Sign | None:
    """Dates are a series if they are regular or the file follows them; others may be birthdays."""
    ties = np.random.default_rng(0).random(len(suspect.codes))  # the file's order may mislead
    order = np.lexsort([ties, suspect.codes])
    inputs = probe.inputs(but=suspect.name)
    is_clear = is_series(probe.table, suspect)
    neighbours = partial(gains.neighbour_gain, probe.residuals)
    drift = partial(gains.drift_gain, inputs, probe.residuals)
    for gain in (neighbours, drift):
        if gain(order) >= _FOR_DATES and beyond_chance(gain, order, level / 3):
            return Sign(suspect, gain(order), is_clear)
    unsorted = inputs[:, [not is_sorted(x) for x in inputs[order].T]]  # not the date's own year
    correlation = partial(gains.serial_correlation, unsorted)
    alike = correlation(order) >= _ALIKE_INPUTS
    shared = gains.serial_correlation(probe.target, order) >= _ALIKE_TARGETS
    if alike and shared and beyond_chance(correlation, order, level / 3):
        return Sign(suspect, correlation(order), is_clear, "targets and inputs")
    return None


def by_counter(suspect: Suspect, probe: Probe, level: float) -> Sign | None:
    """Neighbours must be alike in a way that sorting the file does not explain.

    Either the inputs move as a series does too, or the target's evidence stands alone. That must be
    clearer, since a curve that the probe misses looks alike, and it never suffices in a design of
    factors or beside a sorted measurement.
    """
    order = np.argsort(suspect.codes, kind="stable")
    y = probe.table.y[order]
    if probe.table.task == "classification":
        return _by_runs_of_classes(suspect, probe, level, order)
    if not wanders(y):
        return None
    measured = measurements(probe.inputs(but=suspect.name))[order]
    persistence = gains.serial_correlation(probe.target, order)
    by_target = Sign(suspect, persistence, False, "targets")
    by_residuals = partial(_by_neighbours, suspect, probe, level, order)
    if inputs_wander(measured, _WANDERING_FOR_NUMBERS):
        return by_target if persistence >= _PERSISTENT else by_residuals(_FOR_COUNTERS)
    may_be_curve = not measured.size or any(map(is_sorted, measured.T))
    alone = not may_be_curve and wanders_clearly(y)
    if persistence >= _VERY_PERSISTENT and (alone or _inputs_persist(measured)):
        return by_target
    if alone and wanders_clearly(probe.residuals[order, 0]):
        return by_residuals(_FOR_COUNTERS_ALONE)
    return None


def _by_runs_of_classes(suspect: Suspect, probe: Probe, level: float, order: Array) -> Sign | None:
    """Files are often sorted by class, so the inputs must wander about their classes' means."""
    if gains.neighbour_gain(probe.target, order) < _FOR_COUNTERS:
        return None
    classes = np.unique(probe.table.y, return_inverse=True)[1]
    measured = measurements(probe.inputs(but=suspect.name))
    if not inputs_wander(gains.within_levels(measured, classes)[order], _WANDERING_FOR_CLASSES):
        return None
    return _by_neighbours(suspect, probe, level, order, _FOR_COUNTERS)


def _by_neighbours(
    suspect: Suspect, probe: Probe, level: float, order: Array, least: float
) -> Sign | None:
    gain = partial(gains.neighbour_gain, probe.residuals)
    counts = gain(order) >= least and beyond_chance(gain, order, level)
    return Sign(suspect, gain(order), False) if counts else None


def _inputs_persist(measured: Array) -> bool:
    """Whether most do, of those that the file is not sorted by."""
    free = [x for x in measured.T if not is_sorted_in_runs(x)]
    return bool(free and np.median(autocorrelations(np.array(free), 1)) >= _VERY_PERSISTENT)
