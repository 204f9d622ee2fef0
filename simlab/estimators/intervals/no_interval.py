"""Why an estimate comes without an interval."""

from enum import IntEnum

import numpy as np

from simlab.core.data import Array
from simlab.estimators.base import Fits, PairedFits
from simlab.estimators.intervals.curve import near_interpolation
from simlab.estimators.intervals.influence import effective_units, units
from simlab.estimators.intervals.memory import has_memory
from simlab.estimators.intervals.unseen import class_units
from simlab.losses import Loss
from simlab.losses.named import LOG_CLIP
from simlab.schemes.auto import has_groups

_FEWEST_ROWS = 20
_FEWEST_GROUPS = 6
_FEWEST_EFFECTIVE_GROUPS = 3
_FEWEST_TIMES = 20
_FEWEST_EVENTS = 5
_FEWEST_EVENT_UNITS = 3


class NoInterval(IntEnum):
    """The codes of the results' `no_interval`. Where several apply, one is given."""

    GIVEN = 0
    FEW_ROWS = 1
    FEW_GROUPS = 2
    FEW_TIMES = 3
    FEW_EVENTS = 4
    FEW_EVENT_GROUPS = 5
    SITES = 6
    CERTAIN = 7
    NO_SPREAD = 8
    WHOLE_SET_WITH_MEMORY = 9
    INTERPOLATION = 10
    FEW_SPELLS = 11

    @property
    def reason(self) -> str:
        """A sentence to print in place of the interval; empty if there is one."""
        return f"No interval is given, since {_REASONS[self]}." if self else ""


_REASONS = {
    NoInterval.FEW_ROWS: f"there are fewer than {_FEWEST_ROWS} rows",
    NoInterval.FEW_GROUPS: (
        f"fewer than {_FEWEST_GROUPS} groups are tested, or one or two hold most of the rows"
    ),
    NoInterval.FEW_TIMES: f"there are fewer than {_FEWEST_TIMES} distinct times",
    NoInterval.FEW_EVENTS: (
        f"fewer than {_FEWEST_EVENTS} rows are tested of a class that this metric needs"
    ),
    NoInterval.FEW_EVENT_GROUPS: (
        f"a class that this metric needs lies in fewer than {_FEWEST_EVENT_UNITS} groups or "
        "stretches of time"
    ),
    NoInterval.SITES: "the error on a map depends on how far from the sites the model is used",
    NoInterval.CERTAIN: "some predicted probabilities are 0 or 1, and have no finite log odds",
    NoInterval.NO_SPREAD: "the spread of the estimate cannot be measured on these rows",
    NoInterval.WHOLE_SET_WITH_MEMORY: (
        "y is autocorrelated, so this metric changes with the stretch of time that it is taken "
        "over. A mean loss, such as the squared error or the Brier score, does not"
    ),
    NoInterval.INTERPOLATION: (
        "the model is nearly unpenalised and has about as many inputs as rows, where its error "
        "changes too fast with the rows for any estimate to be trusted. Use a stronger penalty"
    ),
    NoInterval.FEW_SPELLS: "the series shows too few spells of a class to tell how long they last",
}


def why_not(fits: Fits, held: Fits, loss: Loss, has_width: Array) -> Array:
    """(R, L): the code for each estimate, from the splits' `fits` and the same `held` by row."""
    data = held.data
    kinds = units(held)
    applies: dict[NoInterval, Array | bool] = {NoInterval.FEW_ROWS: data.n < _FEWEST_ROWS}
    if has_groups(data):
        few = kinds[0].max() + 1 < _FEWEST_GROUPS
        uneven = effective_units(kinds[0]) < _FEWEST_EFFECTIVE_GROUPS
        applies[NoInterval.FEW_GROUPS] = few or uneven
    if data.times is not None:
        applies[NoInterval.FEW_TIMES] = len(np.unique(data.times[0])) < _FEWEST_TIMES
    if needed := list(loss.needed_classes(data.classes)):
        rows, *others = (
            class_units(held, unit)[:, needed].min(1, keepdims=True)
            for unit in (np.arange(len(kinds[0])), *kinds)
        )
        applies[NoInterval.FEW_EVENTS] = rows < _FEWEST_EVENTS
        applies[NoInterval.FEW_EVENT_GROUPS] = np.min(others, axis=0) < _FEWEST_EVENT_UNITS
    applies[NoInterval.SITES] = data.sites is not None
    if loss.uses == "probabilities" and loss.traits.ideal is not None:
        applies[NoInterval.CERTAIN] = _has_certainties(held)
    if data.times is not None and not loss.pointwise:
        applies[NoInterval.WHOLE_SET_WITH_MEMORY] = has_memory(data)
    if data.times is not None and data.classes == 2:
        applies[NoInterval.FEW_SPELLS] = _has_few_spells(held, kinds[-1])
    applies[NoInterval.INTERPOLATION] = near_interpolation(fits, held)
    applies[NoInterval.NO_SPREAD] = ~has_width
    conditions = [np.broadcast_to(each, has_width.shape) for each in applies.values()]
    return np.asarray(np.select(conditions, list(applies)), np.int8)


def _has_few_spells(held: Fits, stretch: Array) -> Array:
    events = np.minimum(*((held.data.y == code).sum(1, keepdims=True) for code in (0, 1)))
    few_stretches = class_units(held, stretch).min(1, keepdims=True) < _FEWEST_EVENT_UNITS
    return (events < _FEWEST_EVENTS) | (few_stretches & has_memory(held.data))


def _has_certainties(held: Fits) -> Array:
    if isinstance(held, PairedFits):
        return _has_certainties(held.a) | _has_certainties(held.b)
    return np.asarray((held.predictions[..., 1:] <= LOG_CLIP).any((1, 3, 4)))
