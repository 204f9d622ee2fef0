"""Find the table among a file's rows: its header, its body, and what surrounds them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Any

import pandas as pd

from simlab.core.errors import InputError
from simlab.core.text import count
from simlab.tables.column import MISSING
from simlab.tables.files import TOP, Grid, Rows, blank, check_cells, holds
from simlab.tables.numbers import is_number
from simlab.tables.wording import listed, option, tidy

_TOTAL = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|totaal|totale|somme"
_SUMMARY = rf"{_TOTAL}|mean|average|avg|median|stdev|mittelwert|moyenne"
_SHORT = "sd|std|min|max|count|n"  # also names and codes, so they count only below another summary


def cut_out(
    grid: Grid, target: str | None, header: int | None, skip: Sequence[int]
) -> tuple[pd.DataFrame, list[str]]:
    """The table's cells as written, indexed by line number, and sentences on what was skipped."""
    rows = {line: cells for line, cells in grid.rows.items() if line not in skip}
    if not rows:
        raise InputError("The file is empty. It needs a header and rows of data below it.")
    if header is None:
        header = _header_line(rows, target)
    elif header not in rows:
        raise InputError(f"{option('header', header)} is an empty line. Lines count from 1.")
    names = rows[header]
    body = {line: cells for line, cells in rows.items() if line > header}
    skipped = {
        "above the header": [line for line in rows if line < header],
        "repeating the header": [line for line, cells in body.items() if cells == names],
        "of units": [line for line in islice(body, 1) if body[line] != names and _units(body)],
        "of comment": [line for line, cells in body.items() if _comment(cells)],
    }
    gone = {line for lines in skipped.values() for line in lines}
    body = {line: cells for line, cells in body.items() if line not in gone}
    skipped["of totals or notes below the table"] = _pop_footer(body, len(_filled(names)))
    if not body:
        raise InputError(f"There are no rows of data below the header on line {header}.")
    if grid.delimiter is not None:
        _check_widths(body, names, header, grid.delimiter)
    notes = [
        f"Skipped {count(len(lines), 'line')} {why} (line {listed(lines)}): "
        f"{str(_filled(rows[lines[0]])[0])[:60]!r}."
        for why, lines in skipped.items()
        if lines
    ]
    if totals := [line for line, cells in body.items() if _labelled(cells, _TOTAL)]:
        notes.append(
            f"Kept {count(len(totals), 'row')} labelled as totals (line {listed(totals)}). Leave "
            f"out any that sum other rows, as in {option('skip', totals[0], many=True)}."
        )
    return _frame(names, body), notes


def column_names(labels: Sequence[object]) -> list[str]:
    """Tidy, distinct names. A column without one is called `Unnamed: k`, as in pandas."""
    names = [
        f"Unnamed: {k}" if blank(label) else tidy(str(label)) for k, label in enumerate(labels)
    ]
    for name, times in Counter(names).items():
        if times > 1:
            places = [k for k, each in enumerate(names, 1) if each == name]
            raise InputError(
                f"Columns {listed(places)} are all named {name!r}. Give each a name of its own."
            )
    return names


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if not blank(cell)]


def _comment(cells: Sequence[Any]) -> bool:
    return str(cells[0]).startswith("# ") and len(_filled(cells)) == 1


def _header_line(rows: Rows, target: str | None) -> int:
    """The first row of names that holds the target; failing that, the first as wide as the data."""
    top = {line: _filled(cells) for line, cells in islice(rows.items(), TOP)}
    widths = sorted(map(len, top.values()))
    width = widths[len(widths) * 3 // 4]
    least = max(width - 1, min(width, 2))  # an index column has no name
    wide = [line for line, cells in top.items() if len(cells) >= least]
    for line, cells in top.items():
        numbers = sum(map(is_number, cells))
        if holds(cells, target) and len(cells) > width / 2 and numbers < len(cells):
            return line
        if line in wide and numbers >= len(cells) / 2 and len(cells) >= width:
            break  # the data have begun, and a label in them may happen to equal the target
    if all(map(is_number, top[wide[0]])):
        raise InputError(
            f"Line {wide[0]} holds only numbers, so the table seems to have no header. Add a row "
            f"of column names, or give the header's line, as in {option('header', wide[0])}."
        )
    return wide[0]


def _labelled(cells: Sequence[Any], words: str) -> bool:
    label = str(next(cell for cell in cells if not blank(cell)))
    return re.fullmatch(rf"(?i)\s*({words})\.?:?( \(.*\))?\s*", label) is not None


def _units(body: Rows) -> bool:
    """Whether each cell of the first row is in brackets, a dash, or a word above numbers."""
    cells, *below = islice(body.values(), TOP)
    texts = {k: tidy(str(cell)) for k, cell in enumerate(cells) if not blank(cell)}

    def is_unit(k: int, text: str) -> bool:
        if re.fullmatch(r"\(.*\)|\[.*\]|-+", text):
            return not is_number(text)
        column = _filled([cell for row in below for cell in row[k : k + 1]])
        is_word = not re.search(r"(?<![a-z^])\d", text) and text.casefold() not in MISSING
        return is_word and sum(map(is_number, column)) > 0.9 * len(column)

    return not _comment(cells) and all(is_unit(k, text) for k, text in texts.items())


def _pop_footer(body: Rows, width: int) -> list[int]:
    """Remove the last rows while each is a lone remark or has a label such as `Total`."""
    footer: list[int] = []
    for line, above in pairwise(list(reversed(body))[:TOP]):
        cells = body[line]
        label, *others = _filled(cells)
        place = cells.index(label)
        remark = not others and isinstance(label, str) and (width > 2 or len(cells) == 1 < width)
        second = _labelled(cells, _SHORT) and _labelled(body[above], f"{_SUMMARY}|{_SHORT}")
        if is_number(label) or not (remark or second or _labelled(cells, _SUMMARY)):
            break
        if sum(row[place : place + 1] == [label] for row in body.values()) > 1:
            break  # a category, such as "average"
        footer.insert(0, line)
        del body[line]
    return footer


def _check_widths(body: Rows, names: list[Any], header: int, delimiter: str) -> None:
    """Refuse ragged rows, since nothing says which of their cells is extra or absent."""
    named = max(k for k, name in enumerate(names, 1) if not blank(name))
    usual = Counter(map(len, body.values())).most_common(1)[0][0]
    for line, cells in body.items():
        # One empty cell too many is a shifted row, unless the other rows end that way too.
        shifted = len(cells) > max(usual, len(names))
        if len(cells) < named or _filled(cells[len(names) :]) or shifted:
            cause = (
                f"A {delimiter!r} inside a value needs quotes around it, and every column a name"
                if len(cells) > named
                else "A missing value needs an empty cell"
            )
            raise InputError(
                f"Line {line} has {count(len(cells), 'cell')}, but the header on line {header} has "
                f"{len(names)}, split at {delimiter!r}. {cause}. Correct the line, leave it out "
                f"with {option('skip', line, many=True)}, or set header (--header) or "
                "delimiter (--delimiter) if they are wrong."
            )


def _frame(names: list[Any], body: Rows) -> pd.DataFrame:
    width = max(len(names), *map(len, body.values()))
    check_cells(width * len(body))
    names, *rows = (cells + [None] * (width - len(cells)) for cells in (names, *body.values()))
    used = [k for k in range(width) if not (blank(names[k]) and all(blank(r[k]) for r in rows))]
    frame = pd.DataFrame(rows, index=pd.Index(list(body), name="line"), dtype=object).iloc[:, used]
    return frame.set_axis(column_names([names[k] for k in used]), axis="columns")
