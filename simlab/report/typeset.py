"""A table of measures with their Monte Carlo errors, as Markdown, CSV and LaTeX."""

import csv
import io
import math
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

from simlab.claims.display import html_paragraph, html_table
from simlab.core.latex import latex
from simlab.core.text import aligned, one_line
from simlab.report import escaping
from simlab.report.rounding import fixed, plain, rounded

MISSING = "\N{EN DASH}"
DAGGER = "\N{DAGGER}"


class PrintedNumber(NamedTuple):
    """A cell of a measure. An unreliable one prints two digits and a dagger, and no error.

    `places` fixes the decimals, which otherwise follow the error.
    """

    value: float
    mcse: float = math.nan
    reliable: bool = True
    places: int | None = None

    @property
    def flagged(self) -> bool:
        return not self.reliable and not math.isnan(self.value)

    @property
    def digits(self) -> tuple[str, str]:
        if self.places is not None:
            return fixed(self.value, math.nan if self.flagged else self.mcse, self.places)
        return (plain(self.value, 2), "") if self.flagged else rounded(self.value, self.mcse)

    def __str__(self) -> str:
        value, mcse = self.digits
        text = f"{value} ({mcse})" if mcse else value or MISSING
        return text + DAGGER if self.flagged else text


@dataclass(frozen=True)
class PrintedColumn:
    """`name` heads the CSV column and `heading` the printed one. A key identifies the row.

    In a wide table, neighbours with the same `group` stand under it.
    """

    name: str
    heading: str
    cells: Sequence[str | PrintedNumber]
    numeric: bool = False
    key: bool = False
    group: str = ""

    @property
    def title(self) -> str:
        """The heading, for a format that cannot span columns."""
        return f"{self.group}: {self.heading}" if self.group else self.heading

    @property
    def numbers(self) -> list[PrintedNumber]:
        return [cell for cell in self.cells if isinstance(cell, PrintedNumber)]


@dataclass(frozen=True)
class PrintedTable:
    """Columns of equal length, made by `table`. `note` says what the numbers refer to."""

    columns: Sequence[PrintedColumn]
    note: str = ""

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def head(self, rows: int) -> Self:
        """The first rows."""
        return replace(self, columns=[replace(c, cells=c.cells[:rows]) for c in self.columns])

    @property
    def shown(self) -> list[PrintedColumn]:
        """The printed columns: a key that is the same in every row moves to the notes."""
        return [column for column in self.columns if not self._constant(column)] or [*self.columns]

    def _constant(self, column: PrintedColumn) -> bool:
        return column.key and len(self) > 1 and len(set(column.cells)) == 1

    @property
    def rows(self) -> list[list[str]]:
        """The printed cells."""
        return [list(map(str, row)) for row in zip(*(c.cells for c in self.shown), strict=True)]

    @property
    def notes(self) -> str:
        """What a caption should say."""
        numbers = [number for column in self.columns for number in column.numbers]
        fixed = "; ".join(f"{c.heading}: {c.cells[0]}" for c in self.columns if self._constant(c))
        sentences = [fixed and fixed + ".", self.note]
        if any(number.mcse >= 0 for number in numbers):
            sentences.append("Monte Carlo standard errors are in parentheses.")
        if any(number.flagged for number in numbers):
            sentences.append(
                f"{DAGGER} Unreliable: the tails are too heavy, or the replicates too few."
            )
        return " ".join(filter(None, sentences))

    def text(self) -> str:
        """Aligned columns for a terminal, without the notes."""
        rows = [[column.title for column in self.shown], *self.rows]
        numeric = [index for index, column in enumerate(self.shown) if column.numeric]
        return "\n".join(as_text(rows, numeric))

    def markdown(self) -> str:
        """A GitHub table, with the notes below it."""
        rule = ["--:" if column.numeric else ":--" for column in self.shown]
        head = [escaping.markdown(column.title) for column in self.shown]
        body = ([escaping.markdown(cell) for cell in row] for row in self.rows)
        lines = [f"| {' | '.join(row)} |" for row in (head, rule, *body)]
        return "\n".join([*lines, "", escaping.markdown(self.notes)]).rstrip() + "\n"

    def csv(self) -> str:
        """Every key, and each measure with its `*_mcse` and, if ever false, its `*_reliable`."""
        fields: list[list[str]] = []
        for column in self.columns:
            numbers = column.numbers
            digits = [number.digits for number in numbers]
            values = [value for value, _ in digits] or map(str, column.cells)
            fields.append([column.name, *values])
            if any(number.mcse >= 0 for number in numbers):
                fields.append([f"{column.name}_mcse", *(mcse for _, mcse in digits)])
            if any(number.flagged for number in numbers):
                fields.append([f"{column.name}_reliable", *(str(n.reliable) for n in numbers)])
        return as_csv(zip(*fields, strict=True))

    def latex(self, long: bool = False, *, math: bool = False) -> str:
        """A booktabs `tabular` to `\\input`, or a `longtable`. The notes lead it as a comment.

        With `math`, whatever stands between dollar signs in a label passes through.
        """
        shown = self.shown
        environment = "longtable" if long else "tabular"
        alignment = "".join("r" if column.numeric else "l" for column in shown)
        typeset = partial(_typeset, math=math)
        lines = [
            f"% {latex(self.notes, math)}".rstrip(),
            rf"\begin{{{environment}}}{{{alignment}}}",
            r"\toprule",
            *_spans(shown, math),
            " & ".join(latex(column.heading, math) for column in shown) + r" \\",
            r"\midrule\endhead" if long else r"\midrule",
            *(" & ".join(map(typeset, shown, row)) + r" \\" for row in self.rows),
            r"\bottomrule",
            rf"\end{{{environment}}}",
        ]
        return "\n".join(lines) + "\n"

    def formats(self, math: bool = False) -> dict[str, str]:
        """The text of the table's files, by suffix."""
        return {".md": self.markdown(), ".csv": self.csv(), ".tex": self.latex(math=math)}

    def save(self, stem: str | Path, *, math: bool = False) -> None:
        """Write `stem.md`, `stem.csv` and `stem.tex`."""
        Path(stem).parent.mkdir(parents=True, exist_ok=True)
        for suffix, text in self.formats(math).items():
            Path(f"{stem}{suffix}").write_text(text, encoding="utf-8")

    def _repr_html_(self) -> str:
        grid = html_table((column.title for column in self.shown), self.rows)
        return grid + html_paragraph(self.notes)

    __repr__ = _repr_markdown_ = markdown


def as_text(rows: Iterable[Iterable[object]], numeric: Container[int]) -> list[str]:
    """Indented lines for a terminal. The `numeric` columns are flush right."""
    return [f"  {line}" for line in aligned((map(one_line, row) for row in rows), numeric)]


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no cell is a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(escaping.spreadsheet, row) for row in rows)
    return text.getvalue()


def _spans(columns: Sequence[PrintedColumn], math: bool) -> list[str]:
    """The row of groups above the headings, and the rules beneath them."""
    cells = []
    rules = []
    start = 1
    for group, members in groupby(columns, lambda column: column.group):
        count = len(list(members))
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{latex(group, math)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{start}-{start + count - 1}}}")
        start += count
    return [" & ".join(cells) + r" \\", "".join(rules)] if rules else []


def _typeset(column: PrintedColumn, cell: str, math: bool) -> str:
    if not column.numeric or cell in ("", MISSING):
        return "--" if cell == MISSING else latex(cell, math)
    cell = re.sub(r"e(-?\d+)", r"{\\times}10^{\1}", cell).replace("inf", r"\infty")
    return "$" + cell.replace(" ", r"\ ").replace(DAGGER, r"{}^\dagger") + "$"
