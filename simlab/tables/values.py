"""Read a column as numbers or as labels, keeping a sentence for each choice made on the way."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import starmap

from simlab.core.errors import InputError
from simlab.tables.column import DOUBTFUL, MISSING, Cell, Column, Floats
from simlab.tables.numbers import marks_shown
from simlab.tables.wording import listed, narrow, option


@dataclass(frozen=True)
class Reader:
    """Reads the columns of one table.

    `decimal` is the user's decimal mark, `shown` the marks that the table's numbers prove, and
    `delimiter` the file's, or None for a workbook or a data frame.
    """

    decimal: str | None
    shown: set[str]
    delimiter: str | None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, columns: Iterable[Column], decimal: str | None, delimiter: str | None) -> "Reader":
        """The reader that suits these columns."""
        if decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', but it is {decimal!r}.")
        numbers = (s for each in columns if each.numeric for s in each.spellings.values())
        return cls(decimal, marks_shown(numbers), delimiter)

    def numbers(self, column: Column) -> Floats:
        """The column's values (n,), with NaN where they are missing."""
        _check_words(column)
        self._unit(column)
        mark = self._mark(column)
        values = dict.fromkeys(column.cells, math.nan)
        for cell, (point, comma, _) in column.spellings.items():
            value = comma if mark == "," or (mark is None and point is None) else point
            if value is None:
                raise InputError(
                    f"{column.where(cell)}, which is not a number if the decimal mark is {mark!r}. "
                    "Correct the cell, or leave out decimal (--decimal)."
                )
            if math.isinf(value):
                raise InputError(
                    f"{column.where(cell)}, but numbers must be finite. Correct the cell, or "
                    f"count it as missing with {option('missing', str(cell), many=True)}."
                )
            values[cell] = value
        self._note_missing(column, [c for c in column.cells if c not in column.spellings])
        return column.spread(list(values.values()))

    def labels(self, column: Column) -> tuple[Floats, tuple[str, ...]]:
        """Codes (n,), with NaN where missing, and the sorted names of the levels."""
        names = self._number_names(column) or self._word_names(column)
        levels = tuple(dict.fromkeys(names.values()))
        code = {level: k for k, level in enumerate(levels)}
        codes = [code[names[cell]] if cell in names else math.nan for cell in column.cells]
        return column.spread(codes), levels

    def _mark(self, column: Column) -> str | None:
        """The decimal mark, or None if every cell speaks for itself."""
        doubt = next((c for c, s in column.spellings.items() if s.ambiguous), None)
        own = marks_shown(column.spellings.values())
        if self.decimal is not None:
            return self.decimal
        if doubt is None:
            if len(own) > 1:
                self.notes.append(f"{column.name!r} mixes decimal points and decimal commas.")
            return None
        marks = own or self.shown
        dotted = all("," not in str(cell) for cell in column.spellings)
        point_is_usual = marks == {"."} or (marks != {","} and self.delimiter in (",", None))
        if dotted and not own and point_is_usual:
            return "."
        point, comma, _ = column.spellings[doubt]
        if len(marks) != 1:
            remedy = f"Pass {option('decimal', '.')} or {option('decimal', ',')}."
            raise InputError(
                f"{column.where(doubt)}, which is {point:g} with a decimal point and {comma:g} "
                "with a decimal comma. "
                + ("The column uses both marks: write it with one." if own else remedy)
            )
        (mark,) = marks
        if not own:
            self.notes.append(
                f"Read {doubt!r} in {column.name!r} as {point if mark == '.' else comma:g}, since "
                f"the decimal mark of the other columns is {mark!r}."
            )
        return mark

    def _unit(self, column: Column) -> None:
        units = {s.unit: cell for cell, s in column.spellings.items() if s.unit or s.point != 0}
        if len(units.keys() - {""}) > 1 or {"%", ""} <= units.keys():
            first, second, *_ = units.values()
            raise InputError(
                f"{column.where(first)}, but also {second!r}. Write the column in one unit, or "
                f"leave it out with {option('drop', column.name, many=True)}."
            )
        for unit in units.keys() - {""}:
            how = "as fractions (50% is 0.5)" if unit == "%" else f"without the unit {unit!r}"
            self.notes.append(f"Read the values of {column.name!r} {how}.")

    def _number_names(self, column: Column) -> dict[Cell, str]:
        """Levels in numeric order, unless that would join cells, as for codes 1.1 and 1.10."""
        if not column.words and not any(s.unit for s in column.spellings.values()):
            with suppress(InputError):
                values = Reader(self.decimal, self.shown, self.delimiter).numbers(column)
                by_code = dict(zip(column.codes.tolist(), values.tolist(), strict=True))
                cells = {v: column.cells[k] for k, v in by_code.items() if not math.isnan(v)}
                if len(cells) == len(column.spellings):
                    return {cells[v]: repr(v + 0.0).removesuffix(".0") for v in sorted(cells)}
        return {}

    def _word_names(self, column: Column) -> dict[Cell, str]:
        absent = [] if column.literal else _absent(column)
        self._note_missing(column, absent)
        alike = defaultdict(list)
        for cell in sorted(column.cells, key=lambda c: (str(c).casefold(), str(c))):
            if cell not in absent:
                alike[_folded(cell)].append(cell)
        if not column.literal:
            for word in (cells[0] for name, cells in alike.items() if name in MISSING | DOUBTFUL):
                self.notes.append(
                    f"Kept {word!r} as a level of {column.name!r}. If it marks a missing value, "
                    f"pass {option('missing', str(word), many=True)}."
                )
        # Where case is the only difference, it is the meaning.
        if column.literal or len(alike) == 1 or any(starmap(_are_genotypes, alike.items())):
            return {cell: str(cell) for cells in alike.values() for cell in cells}
        if joined := [" = ".join(map(str, cells)) for cells in alike.values() if len(cells) > 1]:
            self.notes.append(
                f"Joined levels of {column.name!r} that differ only in case, width or a final full "
                f"stop: {listed(joined, 4)}. To keep them apart, "
                f"pass {option('categorical', column.name, many=True)}."
            )
        usual = {name: max(cells, key=column.counts.__getitem__) for name, cells in alike.items()}
        return {cell: str(usual[name]) for name, cells in alike.items() for cell in cells}

    def _note_missing(self, column: Column, marks: list[Cell]) -> None:
        if marks:
            keep = f" If it is a level, pass {option('categorical', column.name, many=True)}."
            self.notes.append(
                f"Counted {listed(sorted(map(str, marks)))} in {column.name!r} as missing."
                + ("" if column.numeric else keep)
            )


def _folded(cell: Cell) -> str:
    """What labels share that differ only in case, in the letters' width or by a final full stop."""
    return re.sub(r"(?<=\w[^\W\d])\.$", "", narrow(str(cell))).casefold()


def _are_genotypes(name: str, cells: list[Cell]) -> bool:
    """Whether they spell doubled letters, some in mixed case, as AA, Aa and aa do."""
    mixed = any(not (str(cell).isupper() or str(cell).islower()) for cell in cells)
    return mixed and re.fullmatch(r"(([a-z])\2)+", name) is not None


def _absent(column: Column) -> list[Cell]:
    """The labels that mark a missing value. Among codes such as EU and AS, NA is one more code."""
    codes = all(len(word) == 2 and word.isupper() and word.isalpha() for word in column.words)
    marks = [cell for cell in column.cells if str(cell).casefold() in MISSING]
    return [cell for cell in marks if not (cell == "NA" and codes and column.words)]


def _check_words(column: Column) -> None:
    if column.words:
        word, *others = column.words
        also = f" (as well as {listed(others, 3)})" if others else ""
        raise InputError(
            f"{column.where(word)}{also}, but is otherwise numbers. Correct the cell, count it as "
            f"missing with {option('missing', word, many=True)}, or read the column as categories "
            f"with {option('categorical', column.name, many=True)}. "
            "To leave out a whole line or column, use skip (--skip) or drop (--drop)."
        )
