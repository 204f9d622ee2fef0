"""What a report holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import xarray as xr

from simlab.report.typeset import PrintedTable
from simlab.report.verdicts import Findings, Row
from simlab.search import Result


class Picture(NamedTuple):
    """A figure, and where its files are within the output folder, by suffix."""

    name: str
    caption: str
    files: dict[str, str]


class SavedTable(NamedTuple):
    """A table, and where its files are within the output folder, by suffix."""

    name: str
    caption: str
    files: dict[str, str]
    table: PrintedTable


@dataclass
class Section:
    """The figures and tables of one study or, without results, those across studies."""

    name: str
    results: xr.Dataset | None = None
    summary: xr.Dataset | None = None
    pictures: list[Picture] = field(default_factory=list)
    tables: list[SavedTable] = field(default_factory=list)


class Searched(NamedTuple):
    """A challenge or a map, and where its CSV files are within the output folder, by content."""

    name: str
    result: Result
    pictures: list[Picture]
    files: dict[str, str]


@dataclass(repr=False)
class Report:
    """What was written to `out`. `problems` are the figures and tables that could not be made."""

    title: str
    description: str
    out: Path
    findings: Findings
    verdicts: list[Row]
    notes: list[str]
    sections: list[Section] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    page: str = "report.html"
    searches: list[Searched] = field(default_factory=list)

    @property
    def pictures(self) -> list[Picture]:
        """Every figure, in the order of the report."""
        parts: list[Section | Searched] = [*self.sections, *self.searches]
        return [picture for part in parts for picture in part.pictures]

    @property
    def results(self) -> dict[str, xr.Dataset]:
        """Each study's results, by name."""
        return {each.name: each.results for each in self.sections if each.results is not None}

    def __repr__(self) -> str:
        return f"<Report at {self.out / self.page}>"
