"""A plain array as a table, so that it is examined as a frame is. It has values, but no `cells`."""

from collections.abc import Iterable

import numpy as np

from simlab.core.data import Array, Data
from simlab.tables import Table

_SAMPLE = 30  # rows that rule out most columns, before any is read in full
_EDGE = 10


def as_table(data: Data) -> Table:
    """Its columns are named as Python would pick them."""
    columns = tuple(f"X[:, {j}]" for j in range(data.p))
    return Table(data.X[0], columns, (None,) * data.p, data.y[0], data.task)


def possible_suspects(table: Table) -> list[str]:
    """The columns that begin with whole or rising numbers; of many, those at either end."""
    head = table.X[:_SAMPLE]
    whole = ((head == np.round(head)) | np.isnan(head)).all(0)
    columns = np.flatnonzero(whole | (head[1:] > head[:-1]).all(0))
    ends = dict.fromkeys([*columns[:_EDGE], *columns[-_EDGE:]])
    return _named(table, (j for j in ends if table.levels[j] is None))


def possible_giveaways(table: Table) -> list[str]:
    """The columns that sort the targets of a few rows far better than chance would."""
    y = table.y
    if table.task == "classification":
        classes = np.unique_counts(y).values
        each = max(3, _SAMPLE // len(classes))
        rows = np.concatenate([np.flatnonzero(y == k)[:each] for k in classes])
    else:
        rows = np.arange(0, len(y), max(1, len(y) // _SAMPLE))
    in_order: Array = y[rows][np.argsort(table.X[rows], axis=0, kind="stable")]
    if table.task == "classification":
        changes = np.count_nonzero(in_order[1:] != in_order[:-1], axis=0)
        return _named(table, np.flatnonzero(changes < len(classes) + len(rows) / 5))
    travelled = np.abs(in_order[1:] - in_order[:-1]).sum(0)
    return _named(table, np.flatnonzero(travelled <= 2 * np.ptp(y[rows])))


def _named(table: Table, columns: Iterable[int]) -> list[str]:
    return [table.columns[j] for j in columns]
