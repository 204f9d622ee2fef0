"""Columns that make an estimate mislead, and that only the user can judge."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from simlab.core.data import Array
from simlab.core.tasks import are_whole
from simlab.own_data.arrays import possible_giveaways
from simlab.own_data.feeding import Feed
from simlab.own_data.inputs import UserData
from simlab.own_data.probe import Probe, beyond_chance, level_gain
from simlab.tables import Table
from simlab.tables.features import COPY
from simlab.tables.layout import column_names
from simlab.tables.wording import listed, option

_LEVEL = 0.005  # of the tests of one kind together
_EXCEPTIONS = 0.02  # the share of the rarest class that a rule for the target may get wrong
_LEAST_CORRELATION = 0.999
_MOST_CODES = 20
_MATTERS = 0.1


def cautions(given: UserData, feeds: Iterable[Feed]) -> list[str]:
    """A sentence for each kind of trouble, naming the columns and the option."""
    if (table := given.examined) is None:
        return []
    if not table.cells:  # an array, whose numbers are as the user coded them
        return _read_off(_giveaways(table, possible_giveaways(table)), "leave it out")
    names = _giveaways(table, np.arange(len(table.columns)))
    found = _read_off(names, f"pass {option('drop', names[0], many=True)}") if names else []
    if given.frame is not None and any(each.all_columns for each in feeds):
        remedy = "take it out of X, all of whose columns the model is given"
        found += _read_off(_copies(table, given.frame), remedy)
    return [*found, *_coded_categories(table), *table.sentinels()]


def _read_off(names: list[str], remedy: str) -> list[str]:
    if not names:
        return []
    return [
        f"The target can be read off {listed(names, 4)} alone. If that is not known when the "
        f"prediction is made, the estimate means nothing: {remedy}."
    ]


def _copies(table: Table, frame: pd.DataFrame) -> list[str]:
    """The frame's columns that hold the target, and so are none of the table's features."""
    copies = {table.target, *(name for name, why in table.left_out if why.startswith(COPY))}
    return [name for name in column_names(list(frame)) if name in copies]


def _giveaways(table: Table, columns: Array) -> list[str]:
    if not len(columns):
        return []
    test = _gives_numbers
    y = table.y
    if table.task == "classification":
        test = _gives_classes
        y = np.unique(y, return_inverse=True)[1]
    level = _LEVEL / len(table.columns)
    return [
        table.columns[j]
        for j in columns
        if test(table.X[:, j], table.levels[j] is not None, y, level)
    ]


def _gives_classes(x: Array, is_category: bool, y: Array, level: float) -> bool:
    """Whether its levels, its gaps, or one interval a class give the codes y, beyond chance."""
    sizes = np.bincount(y)
    exceptions = int(_EXCEPTIONS * sizes.min())
    log_orders = special.gammaln(len(y) + 1) - special.gammaln(sizes + 1).sum()
    values, cells = np.unique(x, return_inverse=True)
    counts = np.zeros((len(values), len(sizes)))
    np.add.at(counts, (cells, y), 1.0)
    if len(y) - counts.max(1).sum() > exceptions:
        return False
    if is_category:
        log_rules = len(counts) * np.log(len(sizes))
    else:
        changes = np.count_nonzero(np.diff(counts.argmax(1)))
        if changes > len(sizes) - 1 + 2 * exceptions:
            return False
        log_rules = special.gammaln(len(sizes) + 1)
    return bool(log_rules + exceptions * np.log(len(y)) - log_orders < np.log(level))


def _gives_numbers(x: Array, is_category: bool, y: Array, level: float) -> bool:
    known = ~np.isnan(x)
    if known.sum() < max(10, len(y) / 2) or not np.ptp(x[known]) or not np.ptp(y[known]):
        return False
    if is_category:
        codes = pd.factorize(x[known])[0]
        repeated = codes.max() < len(codes) / 2
        return bool(repeated and level_gain(y[known, None], codes) > _LEAST_CORRELATION**2)
    spearman = np.corrcoef(_ranks(x[known]), _ranks(y[known]))[0, 1]
    return bool(abs(spearman) > _LEAST_CORRELATION)


def _ranks(x: Array) -> Array:
    """Up to scale; ties share their mean. SciPy's take five times as long for a few rows."""
    ordered = np.sort(x)
    return ordered.searchsorted(x, "left") + ordered.searchsorted(x, "right")


def _coded_categories(table: Table) -> list[str]:
    """Few whole numbers whose effect goes up and down."""
    coded = {
        name: np.unique(x, return_inverse=True)[1]
        for name, x in table.numbers().items()
        if are_whole(x) and 3 <= len(np.unique(x)) <= min(_MOST_CODES, len(x) / 5)
    }
    if not coded:
        return []
    gain = partial(level_gain, Probe(table).residuals)
    names = [
        name
        for name, codes in coded.items()
        if gain(codes) > _MATTERS
        and not _is_monotone(table, codes)
        and beyond_chance(gain, codes, _LEVEL / len(coded))
    ]
    return [
        f"{name!r} is read as a number, but the target goes up and down with it. If its values are "
        f"codes, pass {option('categorical', name, many=True)}."
        for name in names
    ]


def _is_monotone(table: Table, codes: Array) -> bool:
    y = table.y if table.task == "regression" else np.unique(table.y, return_inverse=True)[1]
    steps = np.diff(np.bincount(codes, y) / np.bincount(codes))
    return bool((steps >= 0).all() or (steps <= 0).all())
