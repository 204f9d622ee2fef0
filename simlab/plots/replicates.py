"""Figures of the single replicates: their errors, and their estimates against the truth."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simlab.core.errors import InputError
from simlab.plots import measures as read
from simlab.plots.comparison import MOST_ROWS, name_rows, rows_height
from simlab.plots.scales import SIDES, finite, value_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import DASHED, SMALL_TYPE, TRUTH, Look
from simlab.plots.view import Results, View
from simlab.summary.cells import Failed

_MOST_POINTS = 2000


def error_distribution(
    results: Results,
    *,
    target: str = "conditional",
    robust: bool | None = None,
    failed: Failed = "propagate",
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """A histogram of estimate minus truth for each estimator, with quantiles and the bias."""
    view = View(results, selectors)
    labels = view.few("estimator", MOST_ROWS)
    panels = view.panels(ax, estimator=None)
    measures = read.ViewMeasures(view, target, failed, (0.05, 0.25, 0.75, 0.95))
    errors = view.data["estimate"] - measures.truths()
    titles = [panel.title for panel in panels]
    with Sheet(titles, ax, width, note, height=rows_height(labels, 0.34)) as sheet:
        name, centres = measures.or_substitute("bias", robust)
        for panel, (here,) in zip(panels, sheet.axes, strict=True):
            values = panel.of(errors).transpose("estimator", ...).values
            quantiles = panel.of(measures.summary["error_quantile"]).values
            peers = panel.peers(errors).transpose(..., "replicate").values
            edges = _edges(peers.reshape(-1, peers.shape[-1]))
            for row, label in enumerate(labels):
                look = view.looks[label]
                _histogram(here, row, finite(values[row]), edges, look)
                for ends, thickness in (([0, 3], 0.7), ([1, 2], 2.2)):
                    line: dict[str, Any] = {"lw": thickness, "solid_capstyle": "butt"}
                    here.plot(quantiles[row, ends], [row + 0.2] * 2, color=look.colour, **line)
                centre = panel.of(centres).isel(estimator=row)
                read.mark(here, row - 0.02, centre, Look(TRUTH, look.marker), "x")
            value_scale(here, "x", [])
            here.set_xlim(edges[0], edges[-1])
            read.reference(here, "x", "bias", view.data)
            read.say_if_empty(here, values)
            name_rows(sheet, here, labels)
            here.grid(False)
            sheet.label(here, x="Estimate \N{MINUS SIGN} truth")
        sheet.subject = "How far each estimate falls from the truth, over the datasets."
        measures.explain(sheet)
        sheet.remarks.append(
            "Histograms are scaled to equal height and cut at the edges; the lines beneath span "
            f"the middle 50% and 90%. Black points are {'means' if name == 'bias' else 'medians'}, "
            "with 95% Monte Carlo intervals."
        )
    return sheet.figure


def _edges(values: np.ndarray) -> np.ndarray:
    """Bins over the bulk of every row, and over zero."""
    rows = [finite(row) for row in values if np.isfinite(row).any()] or [np.zeros(1)]
    least, low, high, most = np.array([np.quantile(r, [0.005, 0.25, 0.75, 0.995]) for r in rows]).T
    fence = np.where(high > low, 3.5 * (high - low), np.inf)
    start = min(np.maximum(least, low - fence).min(), 0)
    stop = max(np.minimum(most, high + fence).max(), 0)
    margin = 0.04 * (stop - start) or 1
    bins = int(np.clip(1.5 * np.sqrt(len(rows[0])), 10, 70))
    return np.linspace(start - margin, stop + margin, bins + 1)


def _on_lattice(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For values in steps, such as error rates: bins of whole steps, since others make a comb."""
    width = edges[1] - edges[0]
    gaps = np.diff(np.sort(values))
    steps = gaps[gaps > 1e-6 * width]
    if not 1 < len(steps) < len(values) / 4:
        return edges
    step = np.median(steps)
    width = step * max(round(width / step), 1)
    start = edges[0] - (edges[0] - values[0] - step / 2) % step
    return np.arange(start, edges[-1] + width, width)


def _histogram(ax: Axes, row: int, values: np.ndarray, edges: np.ndarray, look: Look) -> None:
    edges = _on_lattice(edges, values)
    counts = np.histogram(values, edges)[0]
    base = row + 0.12
    tops = base - 0.7 * counts / max(counts.max(), 1)
    ax.stairs(tops, edges, baseline=base, fill=True, color=look.colour, alpha=0.4, linewidth=0)


def estimate_against_truth(
    results: Results,
    *,
    target: str = "conditional",
    failed: Failed = "propagate",
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """Each replicate's estimate against its true error, with their correlation."""
    if target == "expected":
        raise InputError(
            "The expected error is one number, so there is nothing to plot against. "
            "Use target='conditional', or error_distribution."
        )
    view = View(results, selectors)
    panels = view.panels(ax)
    measures = read.ViewMeasures(view, target, failed)
    estimate = view.data["estimate"].isel(replicate=slice(_MOST_POINTS))
    truth = measures.truth.isel(replicate=slice(_MOST_POINTS))
    with Sheet([panel.title for panel in panels], ax, width, note) as sheet:
        for panel, (here,) in zip(panels, sheet.axes, strict=True):
            x, y = panel.of(truth), panel.of(estimate)
            look = view.looks[y["estimator"].item()]
            dots = look.points(markersize=1.8, markeredgewidth=0, alpha=0.45)
            here.plot(x.values, y.values, rasterized=True, gid="replicates", **dots)
            both = [finite(panel.peers(each)) for each in (truth, estimate)]
            _square(sheet, here, np.concatenate(both))
            read.say_if_empty(here, x + y)
            if (correlation := panel.of(measures.read("correlation")))["reliable"]:
                _fit(sheet, here, panel.of(measures.truths()), panel.of(view.data["estimate"]))
                _correlation(here, correlation)
            sheet.label(here, x="True error", y="Estimate")
        sheet.subject = "Each dataset's estimate against its true error."
        measures.explain(sheet)
        sheet.remarks.append(
            "The correlation r has a 95% Monte Carlo margin. It and the least-squares line are "
            "left out where r is undefined or heavy tails make it unreliable."
        )
        if view.data.sizes["replicate"] > _MOST_POINTS:
            sheet.remarks.append(f"The first {_MOST_POINTS:,} replicates are drawn.")
    return sheet.figure


def _square(sheet: Sheet, ax: Axes, values: np.ndarray) -> None:
    """The same scale on both axes, so that the line of exact estimates joins two corners."""
    for side in SIDES:
        value_scale(ax, side, values)
    if len(values):
        ax.update_datalim([(values.min(),) * 2, (values.max(),) * 2])
        ax.autoscale_view()
    limits = ax.get_xlim()
    ax.plot(limits, limits, gid="identity", **DASHED)
    ax.set(xlim=limits, ylim=limits)
    sheet.key("Estimate = true error", **DASHED)


def _fit(sheet: Sheet, ax: Axes, truth: xr.DataArray, estimate: xr.DataArray) -> None:
    """The line that the correlation describes, from every replicate, across those drawn."""
    sound = np.isfinite(truth.values + estimate.values)
    x, y = truth.values[sound], estimate.values[sound]
    span = np.linspace(x[:_MOST_POINTS].min(), x[:_MOST_POINTS].max(), 100)
    style: dict[str, Any] = {"color": TRUTH, "linewidth": 1.0}
    ax.plot(span, np.polynomial.Polynomial.fit(x, y, 1)(span), gid="fit", **style)
    sheet.key("Least-squares line", **style)


def _correlation(ax: Axes, measured: xr.Dataset) -> None:
    margin = max(read.CRITICAL * measured["mcse"].item(), 0.01)
    text = f"r = {measured['value'].item():z.2f} ± {margin:.2f}".replace("-", "\N{MINUS SIGN}")
    box = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
    ax.text(1, 0.03, text, size=SMALL_TYPE, ha="right", transform=ax.transAxes, bbox=box)
