"""Whether a suspect counts: what it shows must be large enough to matter, and beyond chance.

There are two signs. The probe's residuals are alike within a level or close in time. Or the inputs
are, and the target too: a flexible learner then finds a row's relatives and copies their target,
even where the probe, with many inputs or with trends among them, has left nothing in its residuals.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from simlab.own_data import probe as gains
from simlab.own_data.probe import Probe, beyond_chance
from simlab.own_data.suspects import Suspect, is_series
from simlab.own_data.wandering import has_sorted_input, inputs_wander, wanders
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
_PERSISTENT_TARGET = 0.85  # along a counter
# The least shares of the inputs' directions that must wander along a counter.
_WANDERING_FOR_NUMBERS = 0.5
_WANDERING_FOR_CLASSES = 0.75  # files are often sorted by class, so its runs say little


class Sign(NamedTuple):
    """`strength` is the probe's gain, or the inputs' correlation if the finding rests on those.

    One that is not `is_clear` has another reading: as a factor, a birthday or a sorted file.
    """

    suspect: Suspect
    strength: float
    is_clear: bool
    by_inputs: bool = False


def by_level(suspect: Suspect, probe: Probe, level: float) -> Sign | None:
    """An identifier is a subject. A feature is one if its levels are small and their rows alike.

    Subjects are laid out: evenly frequent, or together. A factor's levels are neither, nor a
    measurement's ties unless the file is sorted by them, so these must show more.
    """
    codes = suspect.codes
    is_identifier = suspect.kind == "identifier"
    is_number = suspect.kind == "number"
    is_laid_out = suspect.is_even or suspect.is_contiguous
    has_shape = suspect.is_small or (suspect.is_even and suspect.is_contiguous)
    gain = gains.rough_gain if is_number else gains.level_gain
    tested = gains.level_gain if suspect.is_even else gain
    maybe_measured = is_number and not is_laid_out
    if maybe_measured and gain(probe.target, codes) < _ALIKE_TARGETS:
        return None
    inputs = probe.inputs(but=suspect.name)
    correlation = gain(inputs, codes)
    if not (is_identifier or suspect.is_repeated or correlation >= _NEAR_COPIES):
        return None  # a few common levels among many rare ones, such as job titles
    alike = correlation >= (_ALIKE_INPUTS if is_laid_out else _VERY_ALIKE_INPUTS)
    if not (alike or is_identifier) and (maybe_measured or not has_shape):
        return None
    is_clear = is_identifier or (alike and suspect.is_small and suspect.is_repeated)
    least = _FOR_LAID_OUT_LEVELS if alike or is_laid_out else _FOR_OTHER_LEVELS
    matters = gain(probe.residuals, codes) >= (_FOR_IDENTIFIERS if is_identifier else least)
    residual_gain = gains.level_gain(probe.residuals, codes)
    if matters and beyond_chance(partial(tested, probe.residuals), codes, level / 2):
        return Sign(suspect, residual_gain, is_clear)
    shared = max(gains.level_gain(probe.target, codes), residual_gain) >= _ALIKE_TARGETS
    matters = alike and shared and has_shape and suspect.is_repeated
    if matters and beyond_chance(partial(tested, inputs), codes, level / 2):
        return Sign(suspect, gains.level_gain(inputs, codes), is_clear, by_inputs=True)
    return None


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
    correlation = partial(gains.autocorrelation, unsorted)
    alike = correlation(order) >= _ALIKE_INPUTS
    shared = gains.autocorrelation(probe.target, order) >= _ALIKE_TARGETS
    if alike and shared and beyond_chance(correlation, order, level / 3):
        return Sign(suspect, correlation(order), is_clear, by_inputs=True)
    return None


def by_counter(suspect: Suspect, probe: Probe, level: float) -> Sign | None:
    """Neighbours must be alike in a way that sorting the file does not explain."""
    order = np.argsort(suspect.codes, kind="stable")
    is_number = probe.table.task == "regression"
    if is_number and not wanders(probe.table.y[order]):
        return None
    if not is_number and gains.neighbour_gain(probe.target, order) < _FOR_COUNTERS:
        return None
    inputs = probe.inputs(but=suspect.name)[order]
    if inputs_wander(inputs, _WANDERING_FOR_NUMBERS if is_number else _WANDERING_FOR_CLASSES):
        correlation = gains.autocorrelation(inputs, np.arange(len(order)))
        if is_number and gains.autocorrelation(probe.target, order) >= _PERSISTENT_TARGET:
            return Sign(suspect, correlation, False, by_inputs=True)
        least = _FOR_COUNTERS
    elif is_number and not has_sorted_input(probe.table.without([suspect.name]).X[order]):
        least = _FOR_COUNTERS_ALONE
    else:
        return None
    gain = partial(gains.neighbour_gain, probe.residuals)
    counts = gain(order) >= least and beyond_chance(gain, order, level)
    return Sign(suspect, gain(order), False) if counts else None
