"""Lists and tables as plain text."""

import re
from collections.abc import Container, Iterable


def series(words: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def abridged(items: Iterable[object], most: int) -> list[str]:
    """The first items and then, if any are left, one such as "and 3 more"."""
    names = [str(item) for item in items]
    return [*names[:most], f"and {len(names) - most:,} more"] if len(names) > most else names


def first_few(items: Iterable[object], most: int) -> str:
    """Such as "a, b and 3 more"."""
    names = abridged(items, most)
    return " ".join([", ".join(names[:most]), *names[most:]])


def capital(text: str) -> str:
    """The rest of the text keeps its case."""
    return text[:1].upper() + text[1:]


def count(n: int, noun: str) -> str:
    """`1 row`, `2 rows`."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def aligned(rows: Iterable[Iterable[object]], right: Container[int] = ()) -> list[str]:
    """A line for each row, with two spaces between columns. Those in `right` are flush right."""
    columns = []
    for index, column in enumerate(zip(*rows, strict=True)):
        cells = [str(cell) for cell in column]
        width = max(map(len, cells))
        justify = str.rjust if index in right else str.ljust
        columns.append([justify(cell, width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def one_line(text: object) -> str:
    """Without line breaks, or the control characters that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text)).split())
