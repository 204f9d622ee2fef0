"""The zip plot: which intervals cover the truth, and on which side the others miss."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simlab.plots import measures as read
from simlab.plots.scales import share_limits, value_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import TRUTH
from simlab.plots.view import Results, View
from simlab.summary.cells import Failed

_MOST_LINES = 400
_COVERS = "#D8D8D8"


def zip_plot(
    results: Results,
    *,
    target: str = "conditional",
    failed: Failed = "propagate",
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """Intervals minus the truth, ranked by how far they are from it (Morris, White and Crowther).

    The rank is by |centre - truth| / half-width, so all misses lie above all hits.
    """
    view = View(results, selectors)
    read.keep_intervals(view)
    panels = view.panels(ax)
    measures = read.ViewMeasures(view, target, failed)
    ends = [view.data[end] - measures.truths() for end in ("lower", "upper")]
    shared: dict[str, list[Axes]] = {}
    with Sheet([panel.title for panel in panels], ax, width, note) as sheet:
        for panel, (here,) in zip(panels, sheet.axes, strict=True):
            covered = panel.of(measures.read("coverage"))
            colour = view.looks[covered["estimator"].item()].colour
            _zip(here, *(panel.of(end).values for end in ends), colour=colour)
            value_scale(here, "x", panel.peers(ends[1]), signed=True)
            shared.setdefault(str(panel.scale), []).append(here)
            value = covered["value"].item()
            radius = read.CRITICAL * covered["mcse"].item()
            if np.isfinite(value + radius):
                band = 100 * (value - radius), 100 * (value + radius)
                here.axhspan(*band, color=TRUTH, alpha=0.08, lw=0, zorder=3)
            here.axhline(100 * value, color=TRUTH, lw=0.7, gid="coverage")
            here.axhline(100 * covered["level"].item(), color=TRUTH, lw=0.7, linestyle="--")
            read.reference(here, "x", "bias", view.data)
            here.set_ylim(0, 100)
            sheet.label(here, x="Interval \N{MINUS SIGN} truth", y="Centile")
        for axes in shared.values():
            share_limits(axes, "x")
        sheet.subject = "Which intervals cover the truth, and on which side the others miss."
        sheet.key("Coverage", color=TRUTH, linewidth=0.7)
        sheet.key("Nominal level", color=TRUTH, linewidth=0.7, linestyle="--")
        measures.explain(sheet)
        sheet.remarks.append(
            "Intervals are ranked by their distance from the truth in half-widths, and at most "
            f"{_MOST_LINES} evenly spaced ranks are drawn. Those above the solid line miss. "
            "The band is the 95% Monte Carlo interval of the coverage."
        )
    return sheet.figure


def _zip(ax: Axes, lower: np.ndarray, upper: np.ndarray, *, colour: str) -> None:
    sound = np.isfinite(lower) & np.isfinite(upper)
    lower, upper = lower[sound], upper[sound]
    read.say_if_empty(ax, lower)
    with np.errstate(divide="ignore", invalid="ignore"):
        order = np.argsort(np.nan_to_num(np.abs(lower + upper) / (upper - lower)), kind="stable")
    lines = min(len(order), _MOST_LINES)
    centiles = (np.arange(lines) + 0.5) / max(lines, 1)
    rows = order[(centiles * len(order)).astype(int)]
    colours = np.where((lower[rows] > 0) | (upper[rows] < 0), colour, _COVERS).tolist()
    ax.hlines(100 * centiles, lower[rows], upper[rows], colors=colours, linewidth=0.4, zorder=1)
