"""When and where the user's rows were observed, from arrays or from columns of a frame."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.numeric import input_rows
from simlab.own_data.arranging import with_sites, with_times
from simlab.tables import Table
from simlab.tables.column import Column
from simlab.tables.dates import time_order
from simlab.tables.layout import column_names
from simlab.tables.load import as_pandas, require_same_order
from simlab.tables.wording import find, listed

_ORDERED = {
    *("integer", "floating", "mixed-integer-float", "decimal"),
    *("datetime64", "datetime", "date", "time", "period", "timedelta64", "timedelta"),
}


@dataclass(frozen=True)
class Placement:
    """`times` (n,) and `sites` (n, d) as the user gave them: values, column names or None."""

    times: Any = None
    sites: Any = None

    def columns(self, frame: pd.DataFrame) -> dict[Any, str]:
        """The label of each column that is named, and whether it holds "times" or "sites"."""
        return {
            label: role for role, given in vars(self).items() for label in _labels(given, frame)
        }

    def named_in(self, table: Table) -> tuple[Table, "Placement"]:
        """The table with the times and sites that name its columns, and those given as values."""
        times = _names(self.times)
        sites = _names(self.sites)
        if len(times) > 1:
            raise InputError(f"times has {len(times)} columns. Combine them into one.")
        if times:
            table = with_times(table, times[0])
        if sites:
            table = with_sites(table, sites)
        return table, Placement(None if times else self.times, None if sites else self.sites)

    def attached(self, data: Data, kept: Array, frame: pd.DataFrame | None = None) -> Data:
        """`data`, which are the `kept` (bool) of the user's rows, with their times and sites."""
        if self.times is not None:
            times = _values("times", self.times, len(kept), frame)[kept]
            if times.shape[1] > 1:
                raise InputError(f"times has {times.shape[1]} columns. Combine them into one.")
            data = replace(data, times=_ranks(times.iloc[:, 0])[None])
        if self.sites is not None:
            sites = _values("sites", self.sites, len(kept), frame)[kept]
            data = replace(data, sites=input_rows("sites", sites)[None])
        return data


def _names(given: Any) -> list[str]:
    """The column names that `given` is, if it is not values."""
    if isinstance(given, str):
        return [given]
    several = isinstance(given, list | tuple | pd.Index) and len(given) <= 3
    return list(given) if several and all(isinstance(each, str) for each in given) else []


def _labels(given: Any, frame: pd.DataFrame) -> list[Any]:
    return column_labels(_names(given), frame)


def column_labels(names: list[Any], frame: pd.DataFrame) -> list[Any]:
    """The frame's own labels for these names, which are matched as in `from_frame`."""
    known = column_names(list(frame))
    return [frame.columns[known.index(find(name, known))] for name in names]


def _values(role: str, given: Any, n: int, frame: pd.DataFrame | None) -> pd.DataFrame:
    """(n, d), indexed by row number."""
    if names := _names(given):
        if frame is None:
            raise InputError(
                f"{role} names {listed(names)}, but X is no data frame. Give the values themselves."
            )
        given = frame[_labels(given, frame)]
    given = as_pandas(given)
    if np.ndim(given) not in (1, 2) or len(given) != n:
        raise InputError(f"{role} has shape {np.shape(given)}, but X has {n} rows. Give one a row.")
    if frame is not None:
        require_same_order(role, given, frame)
    return pd.DataFrame(given).reset_index(drop=True)


def _ranks(times: "pd.Series[Any]") -> Array:
    """Each row's place among the distinct times. Unlike floats, ranks keep nanoseconds apart."""
    if (missing := times.isna()).any():
        raise InputError(
            f"times is missing in {missing.sum()} rows, first at row {missing.idxmax()}. Every "
            "row needs a time: remove those rows."
        )
    if isinstance(times.dtype, pd.CategoricalDtype):
        times = times.cat.codes if times.cat.ordered else times.astype(object)
    if pd.api.types.infer_dtype(times) not in _ORDERED:
        times = _dates(times)
    return pd.factorize(times, sort=True)[0]


def _dates(texts: "pd.Series[Any]") -> "pd.Series[Any]":
    """Text is read as in a file, and refused if it can be sorted in more than one way."""
    dates = pd.to_datetime(texts.astype(str), format="ISO8601", utc=True, errors="coerce")
    if (unread := dates.isna()).any():
        order = time_order(Column.of("times", texts, ()))
        if order is not None and not np.isnan(order).any():
            return pd.Series(order)
        raise InputError(
            f"times holds {texts[unread].iloc[0]!r:.60}, which has no clear place in time. Give "
            "numbers, dates from pandas.to_datetime, YYYY-MM-DD, or an ordered categorical."
        )
    return dates
