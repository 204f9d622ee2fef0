"""A plain array as a table, so that it is examined as a frame is. It has values, but no `cells`."""

import warnings
from dataclasses import replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.tables import Table
from simlab.tables.features import numbers_records

_SAMPLE = 30  # rows that rule out most columns, before any is read in full
_EDGE = 10


def as_table(data: Data) -> Table:
    """Its columns are named as Python would pick them."""
    columns = tuple(f"X[:, {j}]" for j in range(data.p))
    return Table(data.X[0], columns, (None,) * data.p, data.y[0], data.task)


def without_record_number(data: Data) -> Data:
    """With zeros for the one column that numbers the rows of an array sorted by class.

    The columns keep their positions, by which a model may pick them. Several rising columns are a
    design, such as powers of x, and a square array may be a kernel.
    """
    X = data.X[0]
    y = data.y[0]
    if not data.classes or data.p in (1, data.n):
        return data
    if np.count_nonzero(y[1:] != y[:-1]) >= data.classes:  # more than one run of some class
        return data
    rises = X[1:] > X[:-1]
    falls = X[1:] < X[:-1]
    in_order = np.flatnonzero(rises.all(0) | falls.all(0))
    if len(in_order) != 1 or not numbers_records(X[:, in_order[0]], y):
        return data
    warnings.warn(
        f"Left out X[:, {in_order[0]}], by setting it to zero: it numbers the rows, which are "
        "sorted by class. To use it, pass X as a data frame and name the column in include=.",
        stacklevel=6,
    )
    return replace(data, X=np.where(np.arange(data.p) == in_order[0], 0.0, data.X))


def possible_suspects(table: Table) -> list[str]:
    """The columns that begin with whole or rising numbers; of many, those at either end."""
    head = table.X[:_SAMPLE]
    whole = ((head == np.round(head)) | np.isnan(head)).all(0)
    columns = np.flatnonzero(whole | (head[1:] > head[:-1]).all(0))
    ends = dict.fromkeys([*columns[:_EDGE], *columns[-_EDGE:]])
    return [table.columns[j] for j in ends if table.levels[j] is None]


def possible_giveaways(table: Table) -> Array:
    """The columns, by number, that sort the targets of a few rows far better than chance would."""
    y = table.y
    if table.task == "classification":
        classes = np.unique_counts(y).values
        each = max(3, _SAMPLE // len(classes))
        rows = np.concatenate([np.flatnonzero(y == k)[:each] for k in classes])
    else:
        rows = np.arange(0, len(y), max(1, len(y) // _SAMPLE))
    in_order: Array = y[rows][np.argsort(table.X[rows], axis=0)]
    if table.task == "classification":
        changes = np.count_nonzero(in_order[1:] != in_order[:-1], axis=0)
        return np.flatnonzero(changes < len(classes) + len(rows) / 5)
    travelled = np.abs(in_order[1:] - in_order[:-1]).sum(0)
    return np.flatnonzero(travelled <= 2 * np.ptp(y[rows]))
