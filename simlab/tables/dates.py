"""Recognise dates and times, and put them in order."""

import re
import warnings

import numpy as np
import pandas as pd

from simlab.core.data import Array
from simlab.core.errors import InputError
from simlab.tables.column import Column, Floats
from simlab.tables.wording import option

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# With no year beside it, a month must be spelt as one: "2. Married" is a category.
_BARE_MONTH = (
    r"(jan(uary?)?|feb(ruary?)?|mar(ch)?|apr(il)?|may|ju[nl][eiy]?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    r"([a-z]{3,9},? )?"
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|(19|20)\d\d-(0\d|1[012])"
    rf"|({_DAY}[- ])?{_MONTH}[- ,]+(\d\d){{1,2}}|{_MONTH} {_DAY},? \d{{4}}"
    rf"|{_DAY}[- ]{_BARE_MONTH})"
    rf"([T ,]+{_CLOCK})?|{_CLOCK}",
    re.IGNORECASE,
)
_YEAR = r"(?<!\d)((?:1[89]|20)\d\d)(?!\d)"
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.])(\d\d)\b"


def is_dated(column: Column) -> bool:
    """Whether most of its cells have the form of a date or a time."""
    dates = sum(column.counts[word] for word in column.words if _DATE.fullmatch(word))
    cells = (*column.words, *column.spellings)
    return dates > 0 and dates > sum(column.counts[cell] for cell in cells) / 2


def days(column: Column) -> Floats:
    """Days since 1970 (n,), for dates that can be read in just one way."""
    parsed = _parse(column.words)
    has_year = all(re.search(r"\d{4}", word) for word in column.words)
    if column.spellings or not (has_year and parsed and (parsed[0] == parsed[-1]).all()):
        raise InputError(
            f"The dates in {column.name!r}, such as {column.words[0]!r}, are incomplete or can be "
            "read in more than one way. Write them as YYYY-MM-DD, or read them as categories "
            f"with {option('categorical', column.name, many=True)}."
        )
    return _along_rows(column, parsed[0])


def time_order(column: Column) -> Floats | None:
    """Numbers (n,) that sort as the column's times do; None if they are none, or have no one order.

    Of day first and month first, the one that the file is sorted by is taken. Periods in any
    language ("2020Q1", "3. März 2020") count if their years rise through the file, or come first.
    """
    if column.numeric or not column.words:
        return None
    if is_dated(column) and (parsed := _parse(column.words)):
        orders = [_along_rows(column, each) for each in parsed]
        if np.array_equal(parsed[0].argsort(), parsed[-1].argsort()):
            return orders[0]
        return next((each for each in orders if not (np.diff(each) < 0).any()), None)
    years = pd.Series(column.words).str.extract(_YEAR)[0].astype(float)
    if years.isna().any():
        return None
    numbers = [tuple(map(int, re.findall(r"\d+", word))) for word in column.words]
    year_first = all(each[0] == year for each, year in zip(numbers, years, strict=True))
    if year_first and len(set(numbers)) == len(numbers):
        return _along_rows(column, pd.factorize(pd.Series(numbers), sort=True)[0])
    if years.is_monotonic_increasing and years.nunique() > 1:
        return _along_rows(column, np.arange(len(years)))
    return None


def _parse(words: list[str]) -> list[Floats]:
    """Days since 1970 for each word, by each way of reading that suits them all."""
    texts = pd.Series(words).str.replace(_SHORT_YEAR, _with_century, regex=True)
    if texts.str.match(r"\d{4}-\d\d").all():
        parsed = [pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")]
    else:
        day_first = [False] if texts.str.match(r"\d{4}").all() else [False, True]
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            parsed = [
                pd.to_datetime(texts, dayfirst=order, utc=True, errors="coerce")
                for order in day_first
            ]
    epoch = pd.Timestamp(0, tz="UTC")
    complete = [dates for dates in parsed if dates.notna().all()]
    return [np.asarray((dates - epoch) / pd.Timedelta(days=1), float) for dates in complete]


def _with_century(date: re.Match[str]) -> str:
    """Without one, pandas would choose the day's place anew for each date."""
    return f"{date[1]}{20 if date[2] < '69' else 19}{date[2]}"


def _along_rows(column: Column, values: Array) -> Floats:
    by_cell = dict(zip(column.words, values, strict=True))
    return column.spread([by_cell.get(str(cell), np.nan) for cell in column.cells])
