"""Estimators side by side, one to a row."""

from collections.abc import Sequence
from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simlab.core.errors import unknown
from simlab.core.text import capital
from simlab.plots import measures as read
from simlab.plots.overlay import Points
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import SMALL_TYPE
from simlab.plots.themes import current
from simlab.plots.view import Results, View
from simlab.plots.words import fitted, titled
from simlab.summary.cells import Failed

MOST_ROWS = 40
_ROWS = ("estimator", "learner", "generator", "n")
_LABEL_INCHES = 1.35


def compare_estimators(
    results: Results,
    measure: str | Sequence[str] | None = None,
    *,
    by: str = "estimator",
    target: str = "conditional",
    robust: bool | None = None,
    failed: Failed = "propagate",
    published: Points = None,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """A dot plot of each estimator's bias, SD and RMSE, or of the measures named.

    With `by`, the rows are the "learner", "generator" or "n", and the estimators have panels.
    """
    if by not in _ROWS:
        raise unknown("dimension for the rows", by, _ROWS)
    view = View(results, selectors)
    names = read.chosen_measures(view, measure, ax)
    view.few(by, MOST_ROWS)
    labels = view.titles(by)
    panels = view.panels(ax, len(names), **{by: None})
    measures = read.ViewMeasures(view, target, failed)
    titles = [panel.title for panel in panels]

    def mark_rows(here: Axes, points: xr.Dataset) -> None:
        for row in range(len(labels)):
            point = points.isel({by: row})
            read.mark(here, row, point, view.looks[point["estimator"].item()], "x")
        name_rows(sheet, here, labels)

    with Sheet(titles, ax, width, note, parts=len(names), height=rows_height(labels)) as sheet:
        shown = measures.draw(sheet, panels, names, "x", mark_rows, robust, published)
        whose = "of each estimator" if by == "estimator" else f"for each {by}"
        sheet.subject = f"{capital(shown)} {whose}."
        if "coverage" in names:
            sheet.remarks.append("The dashed line is the nominal level.")
    return sheet.figure


def coverage(results: Results, **options: Any) -> Figure:
    """Each interval's coverage and mean width; on a single Axes, its coverage alone."""
    measures = ["coverage"] if isinstance(options.get("ax"), Axes) else ["coverage", "width"]
    return compare_estimators(results, options.pop("measure", measures), **options)


def _row_labels(labels: Sequence[str]) -> list[str]:
    return [fitted(titled("", label), _LABEL_INCHES, SMALL_TYPE) for label in labels]


def rows_height(labels: Sequence[str], least: float = 0.19) -> float:
    wrapped = any("\n" in label for label in _row_labels(labels))
    return current().scale * (0.55 + max(len(labels), 2) * max(least, 0.27 if wrapped else 0))


def name_rows(sheet: Sheet, ax: Axes, labels: Sequence[str]) -> None:
    """Label the rows from the top down, in the first column only."""
    first = not sheet.own or sheet.flat.index(ax) % sheet.columns == 0
    ax.set_yticks(range(len(labels)), _row_labels(labels) if first else [], usetex=False)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="y", color="#E6E6E6", linewidth=0.5)
    ax.set_axisbelow(True)
