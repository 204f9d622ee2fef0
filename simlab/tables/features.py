"""Decide whether a column is a feature, and read it if it is."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simlab.core.tasks import are_whole
from simlab.tables.column import MISSING, Column, Floats
from simlab.tables.dates import days, is_dated
from simlab.tables.values import Reader

_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[012])(0[1-9]|[12]\d|3[01])")
_DATE_WORDS = {"date", "datetime", "timestamp", "datum", "fecha", "dob"}
_PEOPLE = {"subject", "subj", "patient", "participant", "respondent", "customer", "user"}
# These may name a measurement too, so they count only if no two rows share a value.
_SERIAL_WORDS = {
    *("index", "row", "no", "nr", "number", "code", "key", "serial", "record", "obs"),
    *("case", "sample", *_PEOPLE),
}
_ID_WORDS = {"id", "uuid", "guid", "identifier", "rownames", *(w + "id" for w in _SERIAL_WORDS)}
ROW_NUMBERS = "it numbers the rows"
FREE_TEXT = "it looks like identifiers or free text"
COPY = "it is a copy of the target"
DATES = "it holds dates or times"
_TIES = 5  # a measurement that should tie so often does not in under 1% of tables


class Feature(NamedTuple):
    """A column's values or codes (n,), and its level names if it is a category."""

    values: Floats
    levels: tuple[str, ...] | None


def words_in(name: str) -> list[str]:
    """In lower case, from snake_case, camelCase or plain words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def objection(column: Column, first: bool) -> str | None:
    """Why the column is no feature unless the user asks for it; None if it is one."""
    words = words_in(column.name)
    if re.fullmatch(r"Unnamed: \d+(\.\d+)?|\.\.\.1", column.name):
        return "it is an unnamed index" if first else "it has no name"
    if is_dated(column):
        return DATES
    named_id = _named_identifier(column, words)
    if column.numeric and len(column.words) <= 20:
        return _number_objection(column, words, named_id, first)
    if named_id:
        return "its name marks an identifier"
    distinct = len(column.words)
    n = sum(column.counts[word] for word in column.words)
    if distinct == n >= 5 or distinct > max(20, n / 2):
        return f"{FREE_TEXT} ({distinct:,} different values in {n:,})"
    return None


def read_feature(column: Column, reader: Reader) -> Feature:
    """The column as categories, numbers, or dates in days since 1970."""
    if not column.literal and is_dated(column):
        reader.notes.append(f"Read the dates in {column.name!r} as days since 1970-01-01.")
        return Feature(days(column), None)
    blank = column.codes < 0
    marks = {str(cell).casefold() for cell in column.cells}
    if len(marks) == 1 and blank.any() and not marks & MISSING:
        reader.notes.append(f"Read {column.name!r} as a tick box: {column.cells[0]!r} or blank.")
        return Feature((~blank).astype(float), ("", str(column.cells[0])))
    if column.numeric and not column.literal:
        return Feature(reader.numbers(column), None)
    return Feature(*reader.labels(column))


def numbers_records(values: Floats, y: NDArray[Any]) -> bool:
    """Whether these are distinct whole numbers that label the rows and measure nothing.

    They lie too close for a measurement to have no ties, and either run through the file or are
    far from zero. Or they run through a file that is sorted by the target.
    """
    n = len(values)
    if n < 20 or np.isnan(values).any() or not are_whole(values) or len(np.unique(values)) < n:
        return False
    steps = np.diff(values)
    in_order = (steps > 0).all() or (steps < 0).all()
    gap = np.median(np.diff(np.sort(values)))
    dense = n / (2 * gap) >= _TIES
    if not in_order:
        return bool(dense and values.min() > 10 * np.ptp(values))
    return bool(dense or is_sorted(y))


def is_sorted(values: NDArray[Any]) -> bool:
    """Whether they only rise or only fall; labels may come in any order, one run for each."""
    if values.dtype.kind != "f":
        values = pd.factorize(values)[0]
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _named_identifier(column: Column, words: list[str]) -> bool:
    if _PEOPLE & set(words) and set(words) <= _SERIAL_WORDS:
        # "Subject" may hold school subjects, and "patient" a yes or no.
        return len(column.cells) > 2 and all(re.search(r"\d", word) for word in column.words)
    return bool(_ID_WORDS & {*words[:1], *words[-1:]})


def _number_objection(column: Column, words: list[str], named_id: bool, first: bool) -> str | None:
    read = [each.value for each in column.spellings.values()]
    values = [value for value in read if value is not None and math.isfinite(value)]
    if _DATE_WORDS & set(words) and min(values, default=0) > 10_000:
        return DATES
    if not values or not all(value == int(value) for value in values):
        return None
    if named_id:
        return "its name marks an identifier"
    if all(_COMPACT_DATE.fullmatch(str(int(value))) for value in values):
        return DATES
    n = len(column.codes)
    if len(values) == n >= 5:
        # The set of values decides, not their order, so that sorting the file changes nothing.
        if first and min(values) in (0, 1) and max(values) - min(values) == n - 1:
            return ROW_NUMBERS
        if (words and set(words) <= _SERIAL_WORDS) or words[-1:] in (["no"], ["nr"]):
            return "its name and its distinct whole numbers suggest an identifier"
    return None
