"""Read numbers as people write them: 1.5, 1,5, 1 234,50, $1,200, (3.5), 12%, 5 mg."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from simlab.tables.wording import narrow, tidy


class Spelling(NamedTuple):
    """A text's value if the decimal mark is a point and if it is a comma, and its unit."""

    point: float | None
    comma: float | None
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        """Whether both readings exist and differ, as for 1,234."""
        return self.point is not None and self.comma is not None and self.point != self.comma

    @property
    def value(self) -> float | None:
        """With a decimal point, if it can be read so."""
        return self.comma if self.point is None else self.point


def _digits(mark: str, other: str) -> re.Pattern[str]:
    grouped = (
        rf"[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    )
    return re.compile(rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_POINT, _COMMA = _digits(".", ","), _digits(",", ".")
_CURRENCY = r"(?:US|R)?[$€£¥₹]|(?:USD|EUR|GBP|CHF) "
_PARTS = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[\d.,](?:[\d.,'\u2019]| (?=\d))*(?:[eE][-+]?\d+)?)"
    r"(?P<after> ?[%$€£¥₹]| ?°[CF]?| [^\W\d][\w/]{0,7})?"
)
_PLAIN = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})")  # most cells, and never in doubt
_INFINITE = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)


def spell(text: str) -> Spelling | None:
    """The readings of a tidy `text`, or None if it is not a number."""
    if _PLAIN.fullmatch(text):
        return Spelling(float(text), None)
    text = narrow(text).replace("\u2212", "-").replace("\u2013", "-").removeprefix("'")
    if text.startswith("(") and text.endswith(")"):  # a negative amount, in accounts
        text = "-" + text[1:-1]
    if text.endswith("-") and text[-2:-1].isdigit():  # as ledgers write it
        text = "-" + text[:-1]
    parts = _PARTS.fullmatch(text)
    if parts is None:
        if not _INFINITE.fullmatch(text):
            return None
        value = float(text.replace("∞", "inf"))
        return Spelling(value, value)
    sign, before, inner, digits, after = parts.groups("")
    unit = (before + after).strip()
    scale = (-1 if "-" in (sign, inner) else 1, unit == "%")
    point = _value(digits, ",", *scale) if _POINT.fullmatch(digits) else None
    comma = _value(digits, ".", *scale) if _COMMA.fullmatch(digits) else None
    if (point is None and comma is None) or (sign and inner):
        return None
    return Spelling(point, comma, unit)


def is_number(cell: object) -> bool:
    """Whether a cell is a number, or text that spells one without a unit in words."""
    if not isinstance(cell, str):
        return isinstance(cell, int | float) and not isinstance(cell, bool)
    spelling = spell(tidy(cell))
    return spelling is not None and not spelling.unit.isalpha()


def marks_shown(spellings: Iterable[Spelling]) -> set[str]:
    """The decimal marks proved by numbers that can be read in one way only."""
    return {
        "." if s.comma is None else "," for s in spellings if s.point is None or s.comma is None
    }


def _value(digits: str, separator: str, sign: int, percent: bool) -> float:
    plain = digits.replace(separator, "").replace(",", ".")
    plain = plain.replace(" ", "").replace("'", "").replace("\u2019", "")
    if percent:  # through the exponent, so that 12.3% is the very same float as 0.123
        mantissa, _, exponent = plain.lower().partition("e")
        plain = f"{mantissa}e{int(exponent or 0) - 2}"
    return sign * float(plain)
