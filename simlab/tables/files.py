"""Turn a file into rows of cells. Nothing here decides what a cell means."""

import csv
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from simlab.core.errors import InputError
from simlab.tables.wording import find, key, listed, option

MAX_BYTES = 50_000_000
MAX_CELLS = 5_000_000
TOP = 100  # the rows in which the header is looked for

Rows = dict[int, list[Any]]  # the cells of each row that is not empty, by line number


class Grid(NamedTuple):
    """A file's rows, its delimiter (None for a workbook), and sentences on how it was read."""

    rows: Rows
    delimiter: str | None
    notes: list[str]


def read_grid(
    path: Path, target: str | None, sheet: str | None, encoding: str | None, delimiter: str | None
) -> Grid:
    """The rows of a text file or a workbook, told apart by content rather than by suffix."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    _check_size(len(data), MAX_BYTES, "bytes")
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data, target, sheet)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path.name!r} is an old .xls workbook or has a password. "
            "Save it as .xlsx without a password, or as CSV."
        )
    if sheet is not None:
        raise InputError(f"{path.name!r} has no sheets. Leave out {option('sheet', sheet)}.")
    return _text(data, target, encoding, delimiter)


def check_cells(cells: int) -> None:
    """Refuse a table with more cells than the limit."""
    _check_size(cells, MAX_CELLS, "cells")


def blank(cell: object) -> bool:
    """Whether a cell shows nothing."""
    return cell is None or (isinstance(cell, str) and not cell.strip(" \t\r\n\xa0\x1a"))


def holds(cells: Iterable[object], name: str | None) -> bool:
    """Whether one of the cells is the column name `name`."""
    return name is not None and key(name) in (key(cell) for cell in cells if not blank(cell))


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"The table is over the limit of {limit:,} {unit}. "
            "Use a random sample of its rows, or fewer columns."
        )


def _collect(lines: Iterable[tuple[int, Sequence[Any]]]) -> Rows:
    rows = {}
    size = 0
    for line, cells in lines:
        size += len(cells)
        check_cells(size)
        if not all(map(blank, cells)):
            rows[line] = list(cells)
    return rows


def _text(data: bytes, target: str | None, encoding: str | None, delimiter: str | None) -> Grid:
    text, encoding = _decode(data, encoding)
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is None:
        # Ties go to the earlier one: commas are common inside the cells of the other kinds.
        delimiter = max("\t;|,", key=lambda each: _fit(text[:1_000_000], each, target))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"delimiter must be one character, 'tab' or 'space', not {delimiter!r}.")
    notes = []
    if encoding == "cp1252":
        notes.append(
            "Read the text as Western European (cp1252). If letters look wrong, "
            f"name the encoding, as in {option('encoding', 'cp1250')}."
        )
    return Grid(_collect(_records(text, delimiter)), delimiter, notes)


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    remedy = f"Name its encoding, as in {option('encoding', 'cp1250')}, or save it as UTF-8 CSV."
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise InputError(f"Cannot read the file as {encoding}: {error}. {remedy}") from error
    # A table has too few letters to tell one legacy code page from another.
    usual = ["utf_8", "utf_16", "utf_32", "cp1252"]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=usual, threshold=10, preemptive_behaviour=False
    )
    # The library's own ranking can put cp1252 before valid UTF-8 on so little text.
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(f"The file has bytes that are not UTF-8, UTF-16 or cp1252 text. {remedy}")
    if (at := str(match).find("\0")) >= 0:
        line = 1 + str(match).count("\n", 0, at)
        raise InputError(
            f"Line {line} has a NUL character, which is not text. Remove it. Or is the file in "
            f"another encoding? {remedy}"
        )
    return str(match), match.encoding


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(text, delimiter)
    line = 1
    try:
        for cells in reader:
            # An unclosed quote swallows whole rows, and what is left can still look like a table.
            if reader.line_num > line and _swallows_rows(cells, delimiter):
                raise csv.Error("a quoted cell runs on over other rows")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f'Cannot read line {line}: {error}. Look for an unclosed ".') from error


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    pieces = (piece for cell in cells for piece in cell.split("\n")[1:])
    return any(piece.count(delimiter) >= max(len(cells) - 1, 1) for piece in pieces)


def _fit(text: str, delimiter: str, target: str | None) -> tuple[bool, int]:
    """Whether the delimiter sets the target's name apart, and how many rows it splits alike."""
    try:
        rows = [cells for cells in islice(_reader(text, delimiter), 2 * TOP) if len(cells) > 1]
    except csv.Error:
        return delimiter in text, 0
    alike = max(Counter(map(len, rows)).values(), default=0)
    return any(holds(cells, target) for cells in rows), alike


def _workbook(data: bytes, target: str | None, sheet: str | None) -> Grid:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        _check_size(unpacked, MAX_BYTES, "bytes when unpacked")
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),  # all about styles
            closing(
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            ) as book,
        ):
            page = _sheet(book, target, sheet)
            notes = [f"Read sheet {page.title!r}."] if len(book.worksheets) > 1 else []
            return Grid(_collect(_sheet_rows(page)), None, notes)
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"The file is not a readable .xlsx workbook ({error}). Save it as .xlsx or CSV."
        ) from error


def _sheet_rows(page: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    page.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    return enumerate(page.iter_rows(values_only=True), 1)


def _sheet(book: Any, target: str | None, sheet: str | None) -> Any:
    if sheet is not None:
        pages = {" ".join(page.title.split()): page for page in book.worksheets}
        return pages[find(sheet, list(pages), "sheet")]
    visible = [page for page in book.worksheets if page.sheet_state == "visible"]
    tops = {page.title: _collect(islice(_sheet_rows(page), TOP)).values() for page in visible}
    filled = [name for name, rows in tops.items() if rows]
    named = [name for name in filled if any(holds(cells, target) for cells in tops[name])]
    names = named or filled or book.sheetnames[:1]
    if len(names) > 1:
        raise InputError(
            f"The table could be on any of the sheets {listed(names)}. "
            f"Choose one, as in {option('sheet', names[0])}."
        )
    return book[names[0]]
