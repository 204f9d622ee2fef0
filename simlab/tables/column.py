"""One column's cells, sorted into numbers, words and blanks."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simlab.core.errors import InputError
from simlab.tables.numbers import Spelling, spell
from simlab.tables.wording import option, tidy

Floats = NDArray[np.float64]
Cell = str | int | float

# Missing wherever they stand, and missing only among numbers, since these can be real labels.
_EXCEL_ERRORS = ["#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"]
MISSING = frozenset(["na", "n/a", "n.a.", "n.a", "nan", "null", "<na>", "\\n", "?", *_EXCEL_ERRORS])
DOUBTFUL = frozenset(["none", "nil", "missing", ".", "..", "-", "--", "---", "\u2013", "\u2014"])


@dataclass(frozen=True, eq=False)
class Column:
    """A column as its distinct cells, so that each is examined once.

    `codes` (n,) indexes `cells`, with -1 for a blank. `places` names the rows for messages.
    A `literal` column is one that the user declared to be categories.
    """

    name: str
    cells: list[Cell]
    codes: NDArray[np.intp]
    places: "pd.Index[Any]"
    literal: bool = False

    @classmethod
    def of(
        cls, name: str, series: "pd.Series[Any]", missing: Sequence[object], literal: bool = False
    ) -> "Column":
        """The column of `series`, with the values in `missing` made blank."""
        try:
            codes, distinct = pd.factorize(series)
        except TypeError as error:
            raise InputError(
                f"Column {name!r} holds lists or other containers, but a cell must be one value. "
                f"Leave it out with {option('drop', name, many=True)}."
            ) from error
        words = {"", *(tidy(str(each)).casefold() for each in missing)}
        values = {s.value for s in map(spell, words) if s}
        cells = [None if _among(c, words, values) else c for c in map(_cell, distinct.tolist())]
        merged, kept = pd.factorize(np.array([*cells, None], dtype=object))
        literal = literal or isinstance(series.dtype, pd.CategoricalDtype)
        return cls(name, kept.tolist(), merged[codes], series.index, literal)

    @cached_property
    def counts(self) -> dict[Cell, int]:
        """How often each cell occurs."""
        times = np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]
        return dict(zip(self.cells, times.tolist(), strict=True))

    @cached_property
    def spellings(self) -> dict[Cell, Spelling]:
        """The cells that are numbers. With several units in words ("1 day", "1 week") none is."""
        read = ((c, spell(c) if isinstance(c, str) else Spelling(c, c)) for c in self.cells)
        found = {cell: spelling for cell, spelling in read if spelling is not None}
        units = {spelling.unit for spelling in found.values() if spelling.point != 0}
        if len(units) > 1:
            return {c: s for c, s in found.items() if not s.unit[:1].isalpha()}
        return found

    @cached_property
    def words(self) -> list[str]:
        """The cells that are neither numbers nor usual marks for a missing number."""
        texts = (str(cell) for cell in self.cells if cell not in self.spellings)
        return [t for t in texts if t.casefold() not in MISSING and t.casefold() not in DOUBTFUL]

    @property
    def numeric(self) -> bool:
        """Whether the column is meant as numbers, though it may have stray words."""
        numbers = sum(self.counts[cell] for cell in self.spellings)
        most = numbers >= sum(self.counts[word] for word in self.words)
        return numbers > 0 and (most or len(self.spellings) > len(self.words))

    def take(self, rows: NDArray[np.bool_]) -> "Column":
        """The column on the marked rows, without the cells that occur only elsewhere."""
        if rows.all():
            return self
        used, codes = np.unique(np.append(self.codes[rows], -1), return_inverse=True)
        cells = [self.cells[k] for k in used[1:]]
        return Column(self.name, cells, codes[:-1] - 1, self.places[rows], self.literal)

    def place(self, row: int) -> str:
        """Where the user finds a row: by its line in a file, or by its label in a data frame."""
        return f"{'on line' if self.places.name == 'line' else 'in row'} {self.places[row]}"

    def where(self, cell: Cell) -> str:
        """The start of a message about the first place where `cell` stands."""
        row = int(np.argmax(self.codes == self.cells.index(cell)))
        return f"Column {self.name!r} has {cell!r} {self.place(row)}"

    def spread(self, values: Sequence[float]) -> Floats:
        """One value for each distinct cell, laid out along the rows (n,), with NaN for blanks."""
        return np.array([*values, np.nan], dtype=np.float64)[self.codes]


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        text = tidy(value)
        return text.title() if text.lower() in ("true", "false") else text
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    return value.total_seconds() if isinstance(value, datetime.timedelta) else str(value)


def _among(cell: Cell, words: set[str], values: set[float | None]) -> bool:
    if not isinstance(cell, str):
        return cell in values
    if cell.casefold() in words:
        return True
    spelling = spell(cell) if values else None
    return spelling is not None and not spelling.ambiguous and spelling.value in values
