"""Read the target, and decide the task."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simlab.core.data import Task
from simlab.core.errors import InputError
from simlab.core.tasks import FEW_CLASSES, are_whole, checked_task, classes_in_column
from simlab.tables.column import Column
from simlab.tables.values import Reader
from simlab.tables.wording import option


class TargetColumn(NamedTuple):
    """The known targets (n,), the mask of the rows that have one, and the task."""

    y: NDArray[Any]
    known: NDArray[np.bool_]
    task: Task


def read_target(column: Column, reader: Reader, task: str | None) -> TargetColumn:
    """Text, booleans and two distinct numbers are classes; other numbers are a regression."""
    task = None if task is None else checked_task(task)
    levels = None
    if column.numeric and (not column.literal or not column.words):
        values = reader.numbers(column)
    else:
        values, levels = reader.labels(column)
    known = ~np.isnan(values)
    y = values[known]
    labels = np.unique(y)
    distinct = len(labels)
    _check_varies(column.name, distinct)
    if task == "regression":
        if levels not in (None, ("False", "True")):
            word = (column.words or column.cells)[0]
            raise InputError(
                f"{column.where(word)}, but a regression needs numbers. "
                f"For classes, pass {option('task', 'classification')}."
            )
        return TargetColumn(y, known, "regression")
    if levels is None and task is None and not classes_in_column(labels) and not column.literal:
        return TargetColumn(y, known, "regression")
    _check_few(column.name, distinct, len(y))
    if levels is not None:
        y = np.array(levels)[y.astype(np.intp)]
    elif are_whole(labels) and np.abs(labels).max() <= 2**53:
        y = y.astype(np.int64)
    return TargetColumn(y, known, "classification")


def own_classes(series: "pd.Series[Any]", column: Column, task: str | None) -> TargetColumn | None:
    """A frame's classes with their labels as given, or None if its target is for `read_target`.

    Unlike a file's cells, a frame's values were not typed, so "A" and "a" are two labels.
    """
    known = column.codes >= 0
    given = series[known].astype(object).infer_objects()
    distinct = given.nunique()
    if task not in (None, "classification") or given.dtype.kind in "fb" or given.empty:
        return None
    if column.numeric and column.words and not all(isinstance(label, str) for label in given):
        return None  # a stray word among numbers
    if task is None and column.numeric and not column.literal:
        numbers = len({each.point or each.comma for each in column.spellings.values()})
        merged = numbers < len(column.spellings) and distinct <= FEW_CLASSES
        if numbers > 2 and not merged:
            return None
    _check_varies(column.name, distinct)
    _check_few(column.name, distinct, len(given))
    if given.dtype.kind in "iu":
        return TargetColumn(given.to_numpy(), known, "classification")
    spell = str if given.map(str).nunique() == distinct else repr
    return TargetColumn(np.array(given.map(spell).tolist()), known, "classification")


def _check_varies(name: str, distinct: int) -> None:
    if distinct < 2:
        what = "has the same value in every row" if distinct else "has no values"
        raise InputError(f"The target {name!r} {what}, so there is nothing to predict.")


def _check_few(name: str, distinct: int, rows: int) -> None:
    if distinct > max(FEW_CLASSES, rows / 2):
        raise InputError(
            f"The target {name!r} has {distinct:,} different values in {rows:,} rows, too "
            f"many for classes. Choose another, or for numbers {option('task', 'regression')}."
        )
