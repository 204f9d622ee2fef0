"""The ways in: a file, or a data frame."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simlab.core.errors import InputError, whole
from simlab.core.numeric import require_one_a_row
from simlab.tables.build import Roles, build
from simlab.tables.column import Column
from simlab.tables.files import check_cells, read_grid
from simlab.tables.layout import column_names, cut_out
from simlab.tables.table import Table
from simlab.tables.values import Reader
from simlab.tables.wording import find, option, tidy

Several = str | float | Iterable[str | float]


def load_table(
    path: str | os.PathLike[str],
    target: str,
    *,
    groups: str | None = None,
    drop: Several = (),
    include: Several = (),
    categorical: Several = (),
    missing: Several = (),
    task: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    skip: Several = (),
) -> Table:
    """Read a CSV, TSV or .xlsx file for predicting the column `target`.

    Args:
        groups: the column whose equal values mark rows that belong together.
        drop: columns to leave out.
        include: columns to use although they look like identifiers, dates or constants.
        categorical: columns to read as categories, with their words exactly as written.
        missing: further values that mean "missing" in any column, such as -999.
        task: "regression" or "classification", if the target's values would mislead.
        sheet, encoding, delimiter, decimal: found from the file unless given.
        header: the line that holds the column names, counted from 1.
        skip: lines to leave out.
    """
    frame, delimiter, notes = _cells(path, target, sheet, encoding, delimiter, header, skip)
    names = list(frame.columns)
    roles = Roles.of(names, target, groups, *map(_several, (drop, include, categorical)))
    return build(
        frame,
        roles,
        missing=_several(missing),
        task=task,
        decimal=decimal,
        delimiter=delimiter,
        notes=notes,
    )


def from_frame(
    frame: Any,
    y: Any,
    *,
    groups: Any = None,
    drop: Several = (),
    include: Several = (),
    categorical: Several = (),
    missing: Several = (),
    task: str | None = None,
    decimal: str | None = None,
) -> Table:
    """The Table of a data frame (n, p), by the rules and options of `load_table`.

    `y` and `groups` are each n values, paired with the rows by position, or a column's name.
    A column of dtype `category` counts as named in `categorical`. The frame is not changed.
    """
    frame, y, groups = map(as_pandas, (frame, y, groups))
    frame = pd.DataFrame(frame)
    check_cells(frame.size)
    frame = frame.set_axis(column_names(list(frame)), axis="columns")
    frame = frame.rename_axis(index=[None] * frame.index.nlevels)
    frame, target = _attach(frame, y, "y")
    frame, group = (frame, None) if groups is None else _attach(frame, groups, "groups")
    roles = Roles.of(list(frame), target, group, *map(_several, (drop, include, categorical)))
    return build(frame, roles, missing=_several(missing), task=task, decimal=decimal)


def as_pandas(given: Any) -> Any:
    """A frame or column of another library, such as polars, in pandas; anything else as it is."""
    return given.to_pandas() if hasattr(type(given), "to_pandas") else given


def read_table(
    path: str | os.PathLike[str],
    *,
    target: str | None = None,
    categorical: Several = (),
    missing: Several = (),
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    skip: Several = (),
) -> pd.DataFrame:
    """All of a file's columns, as float64 or text, indexed by line number.

    `target` only helps to find the header and the sheet; the other options are `load_table`'s.
    `attrs["notes"]` lists the choices made in reading.
    """
    cells, delimiter, notes = _cells(path, target, sheet, encoding, delimiter, header, skip)
    literal = {find(name, list(cells.columns)) for name in _several(categorical)}
    marks = _several(missing)
    columns = [Column.of(name, cells[name], marks, name in literal) for name in cells.columns]
    reader = Reader.of(columns, decimal, delimiter)
    frame = pd.DataFrame({each.name: _typed(each, reader) for each in columns}, index=cells.index)
    frame.attrs["notes"] = [*notes, *reader.notes]
    return frame


def _typed(column: Column, reader: Reader) -> Any:
    if column.numeric and not column.literal:
        return reader.numbers(column)
    codes, levels = reader.labels(column)
    return np.array([*levels, None], dtype=object)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _cells(
    path: str | os.PathLike[str],
    target: str | None,
    sheet: str | None,
    encoding: str | None,
    delimiter: str | None,
    header: int | None,
    skip: Several,
) -> tuple[pd.DataFrame, str | None, list[str]]:
    header = None if header is None else whole("header", header)
    lines = [whole("skip", line) for line in _several(skip)]
    grid = read_grid(Path(path).expanduser(), target, sheet, encoding, delimiter)
    frame, notes = cut_out(grid, target, header, lines)
    if frame.shape[1] == 1 and target is not None:
        raise InputError(
            f"Found only the column {frame.columns[0][:60]!r}, but a target and a feature are "
            f"needed. If there are more, say what parts them, as in {option('delimiter', 'space')}."
        )
    return frame, grid.delimiter, [*grid.notes, *notes]


def _several(values: Several) -> list[object]:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)


def require_same_order(role: str, values: Any, frame: pd.DataFrame) -> None:
    index = values.index if isinstance(values, pd.Series | pd.DataFrame) else frame.index
    if not index.equals(frame.index) and set(index) == set(frame.index):
        raise InputError(
            f"{role} has the frame's row labels in another order. Pass {role}.loc[frame.index] "
            f"to pair rows by label, or {role}.to_numpy() to pair them by position."
        )


def _attach(frame: pd.DataFrame, values: Any, role: str) -> tuple[pd.DataFrame, str]:
    """The frame with `values` as a further column, unless they name one, and that column's name."""
    if isinstance(values, str):
        return frame, values
    require_one_a_row(role, values, len(frame))
    series = pd.DataFrame(values if hasattr(values, "shape") else list(values)).iloc[:, 0]
    require_same_order(role, values, frame)
    name = tidy(series.name) if isinstance(series.name, str) else role
    series = series.set_axis(frame.index)
    if name in frame and frame[name].equals(series):
        return frame, name
    while name in frame:
        name += "'"
    return pd.concat([frame, series.rename(name)], axis="columns"), name
