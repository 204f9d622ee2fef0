"""A finding's cells, laid out over the coordinates that they differ in."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from simlab.claims.selectors import show
from simlab.claims.statements import Condition, Statement
from simlab.claims.wording import effect_titles

if TYPE_CHECKING:
    from simlab.claims.findings import Cell

#: Each coordinate's name and label.
Coordinates = tuple[tuple[str, Any], ...]
_COMPARISON = "comparison"
_BLANK = {"effect": math.nan, "lower": math.nan, "upper": math.nan, "verdict": "", "reason": ""}


def coordinates(condition: Condition) -> Coordinates:
    """Where a condition stands, with parameters in place of the labels that they explain."""
    scope = condition.scope
    found: dict[str, Any] = {}
    for dim, label in {**scope.common_pins, **condition.place}.items():
        parameters = scope.library.derive(_parameters, dim)
        found |= parameters.get(label, {str(dim): label})
    if condition.step:
        found["step"] = condition.step
    return tuple(found.items())


def _parameters(results: xr.Dataset, dim: str) -> dict[str, dict[str, Any]]:
    """Each generator's or learner's varying parameters, if they form a full grid."""
    known = results.variables
    if known[dim].size == 1:
        return {}
    if dim == "generator":
        names = [str(each) for each in results.coords if each != dim and known[each].dims == (dim,)]
    elif dim == "learner" and len(set(known["family"].values.flat)) == 1:
        names = ["complexity"]
    else:
        return {}
    columns = {name: known[name].values.ravel().tolist() for name in names}
    columns = {name: values for name, values in columns.items() if len(set(values)) > 1}
    rows = list(zip(*columns.values(), strict=True))
    full = len(set(rows)) == len(rows) == math.prod(len(set(each)) for each in columns.values())
    if not full or any(isinstance(value, float) and math.isnan(value) for value in chain(*rows)):
        return {}
    labels = known[dim].values.tolist()
    return {k: dict(zip(columns, row, strict=True)) for k, row in zip(labels, rows, strict=True)}


def cell_map(cells: Sequence["Cell"], statement: Statement) -> xr.Dataset:
    """The cells over every coordinate that varies. A place that the claim leaves out is blank."""
    cells = list({id(cell): cell for cell in cells}.values())
    comparisons = [cell.name for cell in cells]
    if len({(cell.name, cell.bounds) for cell in cells}) > len(set(comparisons)):
        comparisons = [f"{cell.name} in ({cell.bounds[0]:g}, {cell.bounds[1]:g})" for cell in cells]
    places = [dict(cell.coordinates) for cell in cells]
    names = dict.fromkeys(name for place in places for name in place)
    columns = {name: _labels(name, places) for name in names}
    varying = {name: labels for name, labels in columns.items() if len(set(labels)) > 1}
    if len(set(comparisons)) > 1 or not varying:
        varying[_COMPARISON] = comparisons
    axes = {name: list(dict.fromkeys(labels)) for name, labels in varying.items()}
    shape = [len(labels) for labels in axes.values()]
    arrays = {name: np.full(shape, blank, object) for name, blank in _BLANK.items()}
    for cell, *labels in zip(cells, *varying.values(), strict=True):
        at = tuple(axis.index(label) for axis, label in zip(axes.values(), labels, strict=True))
        values = cell.effect, *cell.interval, str(cell.verdict), cell.reason or ""
        for array, value in zip(arrays.values(), values, strict=True):
            array[at] = value
    variables = {
        name: (list(axes), each.astype(type(_BLANK[name]))) for name, each in arrays.items()
    }
    constant = {name: labels[0] for name, labels in columns.items() if name not in axes}
    table = xr.Dataset(variables, axes | constant)
    if len(set(comparisons)) == 1:
        table["effect"].attrs = effect_attributes(statement, cells[0].name, cells[0].bounds)
    return table


def effect_attributes(statement: Statement, name: str, bounds: Sequence[float]) -> dict[str, Any]:
    """What a map says of the effect that its cells call `name`."""
    return {"long_name": effect_titles(statement)[name], "bounds_claimed": [*bounds]}


def _labels(name: str, places: Sequence[dict[str, Any]]) -> list[Any]:
    """As text, if some parts of the claim have no such coordinate."""
    if all(name in place for place in places):
        return [place[name] for place in places]
    return [show(place.get(name, "none")) for place in places]
