"""From the user's arrays, data frame or table to one dataset, and learners that can take it."""

import math
import warnings
from collections.abc import Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.limits import require_memory
from simlab.core.numeric import require_one_a_row, row_values
from simlab.learners.base import as_path
from simlab.learners.tasks import Demand
from simlab.own_data.arranging import arranged, found_codes
from simlab.own_data.arrays import as_table, without_record_number
from simlab.own_data.dependence import Dependence
from simlab.own_data.frames import one_hot
from simlab.own_data.placement import Placement, column_labels
from simlab.own_data.task import task_of_column
from simlab.tables import Table, from_frame
from simlab.tables.layout import column_names
from simlab.tables.load import as_pandas


@dataclass(frozen=True)
class UserData:
    """One dataset whose categories are indicator columns, and whose missing numbers are NaN.

    If X was no dense table of numbers, it is kept as `raw`, and `data.X` numbers its rows.
    """

    data: Data
    table: Table | None = None
    frame: pd.DataFrame | None = None  # the user's own columns, for the rows that have a target
    raw: Any = None  # a sparse matrix, texts or other objects; or `frame` in its own library's type
    kept: Array | None = None  # which rows of the user's frame have a target
    integers: np.dtype[Any] | None = None  # the type of X, if it was an array of integers
    is_complete: bool = False  # whether X is known to have no gaps

    @property
    def is_array(self) -> bool:
        """Whether `data.X` is the user's own X."""
        return self.table is None and self.raw is None

    @property
    def is_opaque(self) -> bool:
        """Whether X is a sparse matrix, texts or other objects, which `data.X` only numbers."""
        return self.table is None and self.raw is not None

    @cached_property
    def examined(self) -> Table | None:
        """The table, or the array as one; None for texts and sparse matrices."""
        return as_table(self.data) if self.is_array else self.table

    def arranged(self, found: Dependence) -> "UserData":
        """With the groups or times that were found. An array keeps their column, and its shape."""
        if self.table is not None:
            table = arranged(self.table, found)
            data = replace(of_table(table).data, labels=self.data.labels)
            return replace(self, data=data, table=table)
        assert found.column is not None
        codes = found_codes(as_table(self.data), found.column)[None]
        if found.kind == "grouped":
            return replace(self, data=replace(self.data, groups=codes))
        return replace(self, data=replace(self.data, times=codes))

    def numbers(self) -> Data:
        """The dataset as a dense table of numbers, or a refusal."""
        if not self.is_opaque:
            return self.data
        if sparse.issparse(self.raw):
            remedy = "Use a scikit-learn model that takes sparse matrices."
            require_memory("X as a dense matrix", 8 * math.prod(self.raw.shape), remedy)
        X = _numbers(self.raw)
        _refuse_infinity(X)
        return replace(self.data, X=X[None])


def of_anything(
    X: Any,
    y: Any,
    groups: Any,
    demand: Demand,
    reading: dict[str, Any],
    placement: Placement,
) -> UserData:
    """From a `Table` (which holds its own y and groups), a data frame or an array."""
    if isinstance(X, Table):
        table, placement = placement.named_in(X)
        return _placed(of_table(table), placement)
    frame, y, groups = map(as_pandas, (X, y, groups))
    if isinstance(frame, pd.DataFrame):
        aside = _placing_columns(frame, placement, [y, groups], reading)
        reading = reading | {"drop": [*_listed(reading, "drop"), *aside]}
        given = of_frame(frame, y, groups, demand, None if frame is X else X, **reading)
        return _placed(_noting(given, aside), placement, frame)
    if reading:
        raise InputError(
            f"{', '.join(reading)} is no option for an array. Drop it, or pass a frame."
        )
    return _placed(of_arrays(X, y, groups, demand), placement)


def _placed(given: UserData, placement: Placement, frame: pd.DataFrame | None = None) -> UserData:
    kept = np.ones(given.data.n, bool) if given.kept is None else given.kept
    return replace(given, data=placement.attached(given.data, kept, frame))


def _placing_columns(
    frame: pd.DataFrame, placement: Placement, others: list[Any], reading: dict[str, Any]
) -> dict[Any, str]:
    """The columns of times and sites that are no inputs, with their roles.

    As that of groups, they are inputs only if included, or else if the frame has no others.
    """
    columns = placement.columns(frame)
    if not columns:
        return {}
    named = [each for each in others if isinstance(each, str)]
    unused = column_labels([*named, *_listed(reading, "drop")], frame)
    if set(frame.columns) <= {*columns, *unused}:
        return {}
    settled = unused + column_labels(_listed(reading, "include"), frame)
    return {label: role for label, role in columns.items() if label not in settled}


def _listed(reading: dict[str, Any], option: str) -> list[Any]:
    return list(as_path(reading.get(option, ())))


def _noting(given: UserData, aside: dict[Any, str]) -> UserData:
    """Columns that were set aside are not lost, so they get a note and no warning."""
    table = given.table
    assert table is not None
    names = column_names(list(aside))
    left_out = tuple((name, why) for name, why in table.left_out if name not in names)
    notes = [
        f"Took the {role} from {label!r}. To use it as a feature too, pass include=[{label!r}]."
        for label, role in aside.items()
    ]
    return replace(given, table=replace(table, left_out=left_out, notes=(*table.notes, *notes)))


def of_table(table: Table) -> UserData:
    labels = np.unique(table.y) if table.task == "classification" else None
    data = _dataset(one_hot(table), table.y, labels, table.groups)
    times = None if table.times is None else table.times[None]
    sites = None if table.sites is None else table.sites[None]
    return UserData(replace(data, times=times, sites=sites), table)


def of_frame(
    frame: pd.DataFrame, y: Any, groups: Any, demand: Demand, original: Any, **reading: Any
) -> UserData:
    """`original` is the frame as the user gave it, if that was in another library's type."""
    named = column_labels([each for each in (y, groups) if isinstance(each, str)], frame)
    if isinstance(y, str):
        target = frame[named[0]]
    else:
        require_one_a_row("y", y, len(frame))
        target = y if isinstance(y, pd.Series) else _as_series(y).set_axis(frame.index)
    if reading.get("task") is None:
        reading["task"] = task_of_column(target.dropna().infer_objects(), demand)
    table = from_frame(frame, y if isinstance(y, str) else target, groups=groups, **reading)
    kept = table.kept
    assert kept is not None
    dropped = column_labels(_listed(reading, "drop"), frame)
    own = frame.drop(columns=[*named, *dropped])[kept]
    data = of_table(table).data
    if data.classes:  # the table spells booleans and other objects as text
        first = np.unique(data.y[0], return_index=True)[1]
        data = replace(data, labels=tuple(target[kept].infer_objects().iloc[first].tolist()))
    if original is not None:
        from sklearn.utils import _safe_indexing

        columns = _safe_indexing(original, list(own.columns), axis=1)
        original = _safe_indexing(columns, np.flatnonzero(kept))
    return UserData(data, table, own, original, kept)


def _as_series(y: Any) -> "pd.Series[Any]":
    """As text, a list's NaN would be the class "nan"."""
    values = np.ravel(y if isinstance(y, np.ndarray) else np.array(y, object))
    return pd.Series(values).infer_objects()


def warn_of_losses(table: Table, columns: bool, depth: int = 1) -> None:
    """Say what was left out of a data frame, since nothing else is printed."""
    lost = [f"column {name!r} ({why})" for name, why in table.left_out if columns]
    if table.missing_targets:
        lost.append(f"{table.missing_targets} rows with no target")
    if lost:
        warnings.warn(f"Left out {'; '.join(lost)}.", stacklevel=2 + depth)


def of_arrays(X: Any, y: Any, groups: Any, demand: Demand) -> UserData:
    raw = X.tocsr() if sparse.issparse(X) else X if _holds_objects(X) else None
    dtype = np.asarray(X).dtype if raw is None else None
    integers = dtype if dtype is not None and dtype.kind in "iu" else None
    X = _numbers(X) if raw is None else row_numbers(raw.shape[0] if sparse.issparse(X) else len(X))
    is_finite = bool(np.isfinite(np.einsum("np->", X)))  # a sum is the quickest look at them all
    if not is_finite:
        _refuse_infinity(X)
    y = row_values("y", y, len(X))
    groups = None if groups is None else row_values("groups", groups, len(X))
    data = _dataset(X, y, demand.classes(y), groups)
    is_complete = is_finite and raw is None
    return UserData(
        without_record_number(data), raw=raw, integers=integers, is_complete=is_complete
    )


def row_numbers(n: int) -> Array:
    """(n, 1): an X that stands for rows which are kept elsewhere."""
    return np.arange(n, dtype=float)[:, None]


def _holds_objects(X: Any) -> bool:
    """Whether the rows are texts, dicts, ragged or images, which only a foreign model can read."""
    if isinstance(X, str) or not isinstance(X, Sized):
        return False
    try:
        values = _as_floats(X)
    except (TypeError, ValueError):
        return True
    return values.ndim > 2 and len(values) > 1


def _as_floats(X: Any) -> Array:
    values = np.asarray(X.toarray() if sparse.issparse(X) else X)
    casting: Literal["unsafe", "same_kind"] = "unsafe" if values.dtype.kind in "OU" else "same_kind"
    copy = not values.flags.behaved  # kernels are compiled for aligned and writeable arrays
    return values.astype(float, "C", casting, copy=copy)


def _numbers(given: Any) -> Array:
    try:
        X = _as_floats(given)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"X must hold real numbers, but: {error}. For mixed columns pass a pandas DataFrame."
        ) from error
    if X.ndim not in (1, 2) or len(X) < 2 or not X.size:
        raise InputError(f"X has shape {X.shape}. Give (n, p) or (n,), with at least two rows.")
    return X.reshape(len(X), -1)


def _refuse_infinity(X: Array) -> None:
    if np.isinf(X).any():
        row, column = np.argwhere(np.isinf(X))[0]
        raise InputError(f"X is infinite at row {row}, column {column}. Values must be finite.")


def _dataset(X: Array, y: Array, labels: Array | None, groups: Array | None) -> Data:
    codes = None if groups is None else np.unique(groups, return_inverse=True)[1][None]
    if labels is None:
        return Data(X[None], y.astype(float)[None], groups=codes)
    if len(labels) < 2:
        raise InputError(f"y has the one class {str(labels[0])!r}. Classifying needs two or more.")
    y = (y == labels[1]).astype(np.intp) if len(labels) == 2 else np.searchsorted(labels, y)
    return Data(X[None], y[None], len(labels), groups=codes, labels=tuple(labels.tolist()))
