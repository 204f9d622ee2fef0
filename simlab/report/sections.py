"""Making a section's figures and tables, such that one that fails costs nothing else."""

import copy
import inspect
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import xarray as xr

from simlab.core.component import first_paragraph
from simlab.core.text import capital
from simlab.core.tracebacks import explain
from simlab.report.contents import Picture, SavedTable
from simlab.report.folder import ReportFolder, file_names
from simlab.report.tabulation import table
from simlab.report.typeset import PrintedTable

_IMAGES = (".pdf", ".png")


class Recipe(NamedTuple):
    """The function that makes a figure or a table, and what it is given."""

    make: Callable[[Any], Any]
    source: xr.Dataset | dict[str, Any]

    def made(self) -> Any:
        """From a shallow copy, so that a function that assigns a variable misleads no later one."""
        if isinstance(self.source, dict):
            return self.make({name: copy.copy(each) for name, each in self.source.items()})
        return self.make(self.source.copy())

    @property
    def caption(self) -> str:
        """The first paragraph of a function's docstring. Those in `plots` describe options."""
        if not inspect.isfunction(self.make) or str(self.make.__module__).startswith(
            "simlab.plots"
        ):
            return ""
        return first_paragraph(inspect.getdoc(self.make))


@dataclass(frozen=True)
class SectionWriter:
    """Writes into `figures/` and `tables/` of one place in the output folder."""

    folder: ReportFolder
    place: str
    problems: list[str]

    def pictures(self, recipes: Mapping[str, Recipe]) -> Iterator[Picture]:
        from simlab.plots.captions import caption_files

        for name, stem in file_names(recipes).items():
            with self._attempt("figure", name), tempfile.TemporaryDirectory() as drafts:
                own, math = _save(recipes[name].made(), Path(drafts) / "figure")
                caption = f"{recipes[name].caption} {own}".strip() or _title(name)
                made = {kind: Path(drafts, f"figure{kind}").read_bytes() for kind in _IMAGES}
                made |= caption_files(caption, math)
                yield Picture(name, caption, self._write("figures", stem, made))

    def tables(self, recipes: Mapping[str, Recipe]) -> Iterator[SavedTable]:
        for name, stem in file_names(recipes).items():
            with self._attempt("table", name):
                made = table(recipes[name].made())
                caption = recipes[name].caption or _contents(name, made)
                yield SavedTable(name, caption, self._write("tables", stem, made.formats()), made)

    def _write(self, kind: str, stem: str, contents: Mapping[str, str | bytes]) -> dict[str, str]:
        return {
            suffix: self.folder.write(str(PurePosixPath(self.place, kind, stem + suffix)), content)
            for suffix, content in contents.items()
        }

    @contextmanager
    def _attempt(self, kind: str, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if os.environ.get("SIMLAB_TRACEBACK"):
                raise
            where = f" in {self.place}" if self.place != "." else ""
            self.problems.append(f"The {kind} {name!r}{where} failed. {explain(error)}")


def _save(drawn: Any, stem: Path) -> tuple[str, bool]:
    """Save the figure. Gives its own caption, and whether `$...$` in that is mathematics."""
    from matplotlib.axes import Axes

    from simlab.plots import save
    from simlab.plots.saving import PaperFigure

    figure: Any = drawn.get_figure(root=True) if isinstance(drawn, Axes) else drawn
    save(figure, stem, ("pdf", "png"))
    if figure.canvas.manager is not None:  # made with pyplot, which would keep it and draw on it
        from matplotlib import pyplot

        pyplot.close(figure)
    return (figure.caption, figure.theme.math) if isinstance(figure, PaperFigure) else ("", False)


def _title(name: str) -> str:
    return capital(name.replace("_", " ").replace("-", " ")) + "."


def _contents(name: str, made: PrintedTable) -> str:
    """A caption from the headings, such as "Summary. Bias, SD, by n and estimator."."""
    keys = [column.name for column in made.shown if column.key and column.name]
    measures = dict.fromkeys(c.group or c.heading for c in made.shown if not c.key)
    by = f", by {' and '.join(keys)}" if keys else ""
    return f"{_title(name)} {', '.join(measures)}{by}." if by and measures else _title(name)
