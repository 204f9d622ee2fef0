"""Give a table its groups, times or sites: those that the user named, or those that it shows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.core.data import Array
from simlab.core.errors import InputError
from simlab.core.text import count
from simlab.own_data import suspects
from simlab.own_data.dependence import Dependence, examine
from simlab.tables import Table
from simlab.tables.wording import find, option


def arranged(table: Table, dependence: Dependence | None = None) -> Table:
    """The table with the groups or times of a reading, by default its own; ambiguity is refused."""
    dependence = dependence or examine(table)
    dependence.require_one_reading()
    if dependence.column is None:
        return table
    codes = found_codes(table, dependence.column)
    if dependence.kind == "grouped":
        return _set_aside(replace(table, groups=codes), [dependence.column], "groups")
    return _set_aside(replace(table, times=codes), [dependence.column], "times")


def found_codes(table: Table, name: str) -> Array:
    """(n,): the groups, or the ranks in time, of a column that `examine` found."""
    suspect = suspects.suspect_in(table, name)
    assert suspect is not None
    return suspect.codes


def with_times(table: Table, name: str) -> Table:
    """The table in the order of this column of dates or numbers."""
    name = find(name, suspects.names(table))
    values = suspects.times(table, name)
    if values is None:
        raise InputError(
            f"{table.cells[name].where(table.cells[name].cells[0])}, but the column has no one "
            "order in time. Write its times as numbers or as YYYY-MM-DD."
        )
    ranks = pd.factorize(_complete(table, name, values, "time"), sort=True)[0]
    return _set_aside(replace(table, times=ranks), [name], "times")


def with_sites(table: Table, names: Sequence[str]) -> Table:
    """The table on the map whose coordinates are these columns."""
    names = [find(name, suspects.names(table)) for name in names]
    coordinates = []
    for name in names:
        if (values := suspects.numbers(table, name)) is None:
            raise InputError(
                f"Sites are coordinates, but {name!r} holds words. For places that have names, "
                f"pass {option('groups', name)}."
            )
        coordinates.append(_complete(table, name, values, "coordinate"))
    return _set_aside(replace(table, sites=np.column_stack(coordinates)), names, "sites")


def _complete(table: Table, name: str, values: Array, noun: str) -> Array:
    if (gaps := np.isnan(values)).any():
        raise InputError(
            f"{name!r} has no {noun} for {count(int(gaps.sum()), 'row')}, first "
            f"{table.cells[name].place(int(gaps.argmax()))}. Every row needs one."
        )
    return values


def _set_aside(table: Table, names: list[str], role: str) -> Table:
    """Such columns are features only if they were included, or if there are no others."""
    unasked = [name for name in names if name in table.columns and name not in table.included]
    left_out = tuple((name, why) for name, why in table.left_out if name not in names)
    notes = [f"Took the {role} from {name!r}." for name in names]
    if len(unasked) < len(table.columns):
        table = table.without(unasked)
    for at, name in enumerate(names):
        if name not in table.columns:
            notes[at] += f" To use it as a feature too, pass {option('include', name, many=True)}."
    return replace(table, left_out=left_out, notes=(*table.notes, *notes))
