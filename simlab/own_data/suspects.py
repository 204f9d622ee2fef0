"""The columns whose values look like subjects or times. Whether they matter is tested elsewhere."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from simlab.core.data import Array
from simlab.core.tasks import are_whole
from simlab.own_data.arrays import possible_suspects
from simlab.tables import Table
from simlab.tables.dates import time_order
from simlab.tables.features import DATES, FREE_TEXT, is_sorted, objection, words_in
from simlab.tables.values import Reader

Kind = Literal["identifier", "unit", "label", "number", "date", "counter"]

ROW_ORDER = "the order of the rows"  # the name of a counter that is no column
_FEWEST_SUBJECTS = 5
_FEWEST_LEVELS = 10  # with fewer, a column is most often a factor whose levels will be met again
# What surveys and experiments call the units that they sample, and measure several times.
_UNITS = {
    *("block", "plot", "site", "batch", "lot", "run", "replicate", "plate", "cluster", "pair"),
    *("centre", "center", "clinic", "hospital", "school", "firm", "household", "family"),
    *("animal", "litter", "herd", "person", "individual", "worker", "rater", "judge"),
}
_MOSTLY = 0.7
_FEWEST_ROWS = 20
_YEARS = (1500, 2100)
_STAMPS = ((6e8, 4e9), (6e11, 4e12), (1900_01_01, 2100_12_31))  # Unix s and ms from 1989; YYYYMMDD


@dataclass(frozen=True, eq=False)
class Suspect:
    """A column as `codes` (n,) from 0, which follow the order of its numbers or times.

    Repeated levels are an `identifier` if the reader took them for one, a `unit` if they are named
    and laid out as a sample's units are, and else a `label` or a `number`. A `counter` rises
    through the file, and may or may not stand for time.
    """

    name: str
    kind: Kind
    codes: Array
    is_regular: bool = False  # of times: whether most steps between them are about the same

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "counter")

    @property
    def levels(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def is_factor(self) -> bool:
        """Whether it has few levels, and no name that makes them subjects."""
        return self.kind in ("label", "number") and self.levels < _FEWEST_LEVELS

    @property
    def related(self) -> float:
        """The share of the rows whose level has another."""
        return float(np.mean(np.bincount(self.codes)[self.codes] > 1))

    @property
    def is_mostly_related(self) -> bool:
        """It holds for visits, even where most subjects come only once or twice."""
        return self.related >= _MOSTLY

    @property
    def is_small(self) -> bool:
        """Whether it has at least as many levels as a level has rows."""
        return self.levels**2 >= len(self.codes)

    @property
    def is_even(self) -> bool:
        """Whether its levels are more evenly frequent than chance has them."""
        sizes = np.bincount(self.codes)
        return self.is_repeated and bool(sizes.var() < sizes.mean() / 3)

    @property
    def is_contiguous(self) -> bool:
        """Whether the rows of a level stand together."""
        together = np.sum(np.diff(self.codes) == 0) > 0.8 * (len(self.codes) - self.levels)
        return self.is_repeated and bool(together)

    @property
    def is_laid_out(self) -> bool:
        """Subjects are, and a factor's levels or a measurement's ties are only by design."""
        return self.is_even or self.is_contiguous

    @property
    def is_repeated(self) -> bool:
        """Whether three levels in four have several rows."""
        return bool(np.mean(np.bincount(self.codes) > 1) >= 0.75)


def suspects(table: Table) -> list[Suspect]:
    """Among all the columns but the target, those that were left out or dropped too."""
    columns = names(table) if table.cells else possible_suspects(table)
    found = list(filter(None, (suspect_in(table, name) for name in columns)))
    n = len(table.y)
    if n < _FEWEST_ROWS or any(e.is_time and is_sorted(e.codes.astype(float)) for e in found):
        return found
    return [*found, Suspect(ROW_ORDER, "counter", np.arange(n))]


def suspect_in(table: Table, name: str) -> Suspect | None:
    return _as_time(table, name) or _as_levels(table, name)


def names(table: Table) -> list[str]:
    return [name for name in table.cells if name != table.target]


def numbers(table: Table, name: str) -> Array | None:
    """The column's values (n,), with NaN for gaps; None if it holds words."""
    if name in table.columns and table.levels[at := table.columns.index(name)] is None:
        return table.X[:, at]
    column = table.cells[name]
    if not column.numeric or column.words:
        return None
    read = {cell: spelling.value for cell, spelling in column.spellings.items()}
    return column.spread([read.get(cell, np.nan) for cell in column.cells])  # type: ignore[misc]


def times(table: Table, name: str) -> Array | None:
    """Numbers (n,) that sort as the column's dates or numbers do; None if it has no order."""
    dates = time_order(table.cells[name]) if table.cells else None
    return numbers(table, name) if dates is None else dates


def is_series(table: Table, suspect: Suspect) -> bool:
    """Whether its dates are regular or in the file's order, and both halves hold every class."""
    later = suspect.codes >= suspect.levels / 2
    if table.task == "classification" and set(table.y[later]) != set(table.y[~later]):
        return False
    return is_sorted(suspect.codes.astype(float)) or suspect.is_regular


def _as_time(table: Table, name: str) -> Suspect | None:
    values = times(table, name)
    if values is None or len(values) < _FEWEST_ROWS or np.isnan(values).mean() > 0.1:
        return None
    in_words = table.cells and not table.cells[name].numeric
    kind = "date" if in_words else _kind_of_numbers(table, name, values)
    if kind is None:
        return None
    codes = pd.factorize(pd.Series(values).ffill().bfill(), sort=True)[0]
    if codes.max() + 1 < _FEWEST_LEVELS:
        return None
    return Suspect(name, kind, codes, _is_regular(values))


def _kind_of_numbers(table: Table, name: str, values: Array) -> Kind | None:
    if np.isnan(values).any():
        return None
    if _objection(table, name) == DATES:
        return "date"
    years = _within(values, _YEARS)
    stamps = any(_within(values, limits) for limits in _STAMPS)
    is_feature = name in table.columns
    if is_feature and not (years or stamps):
        return None
    distinct = len(np.unique(values)) == len(values)
    if distinct and ((years and _is_regular(values)) or (stamps and is_sorted(values))):
        return "date"
    if is_feature:
        return "counter" if years and is_sorted(values) else None
    return "counter" if distinct and are_whole(values) else None


def _objection(table: Table, name: str) -> str | None:
    return None if name in table.columns else objection(table.cells[name], False)


def _within(values: Array, limits: tuple[float, float]) -> bool:
    return bool(limits[0] <= values.min() and values.max() <= limits[1])


def _is_regular(values: Array) -> bool:
    """Whether most steps between the distinct times are about the same."""
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    return bool(np.mean(np.isclose(steps, np.median(steps), rtol=0.11, atol=0)) > 0.7)


def _as_levels(table: Table, name: str) -> Suspect | None:
    values = numbers(table, name)
    kind = _kind_of_levels(table, name, values)
    if kind is None:
        return None
    if values is None:
        values = Reader(None, set(), None).labels(table.cells[name])[0]
    known = pd.factorize(values, sort=True)[0]
    gaps = known < 0
    levels = known.max() + 1
    repeats = np.sum(~gaps) - levels
    if levels < _FEWEST_SUBJECTS or repeats < len(known) / 10 or gaps.mean() > 0.2:
        return None
    codes = np.where(gaps, levels + np.cumsum(gaps) - 1, known)  # a row with a gap stands alone
    suspect = Suspect(name, kind, codes)
    words = words_in(name)
    if len(words) == 1 and words[0] in _UNITS and suspect.is_laid_out:
        return replace(suspect, kind="unit")
    if suspect.is_factor and not suspect.is_even:
        return None
    return suspect if kind != "number" or suspect.is_mostly_related else None


def _kind_of_levels(table: Table, name: str, values: Array | None) -> Kind | None:
    why = _objection(table, name)
    if why and not why.startswith(FREE_TEXT):
        return "identifier"
    if values is None or (table.cells and table.cells[name].literal):
        return "label"
    return "number" if are_whole(np.nan_to_num(values)) else None
