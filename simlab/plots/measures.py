"""The measures that figures draw, what replaces them under heavy tails, and their marks."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
from operator import or_
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from simlab.core.errors import unknown
from simlab.plots.overlay import Overlay, Points, mark_published
from simlab.plots.scales import ROUNDING, Side, share_scale, value_scale
from simlab.plots.sheet import Sheet
from simlab.plots.style import GUIDE, TRUTH, Look
from simlab.plots.view import Panel, View, trouble, whose
from simlab.plots.words import in_series
from simlab.summary import summarize
from simlab.summary.cells import Failed, Rows, describe, variable
from simlab.summary.measures import INTERVAL_MEASURES, MEASURES
from simlab.summary.sample import Replicates
from simlab.summary.statistic import Floats, Statistic
from simlab.summary.targets import title, truth, usual_deployment

CRITICAL = 1.96  # standard errors in half of a 95% interval
BARS = "Bars, where wider than the markers, are 95% Monte Carlo intervals."
_MOST_LARGE_MARKERS = 25
_SHARES = ("coverage", "miss_below", "miss_above", "rejection")  # their bars may reach 0
# Measures that are read against each other, and so share a scale.
_ALIKE = {
    "sd": "rmse",
    "iqr": "median_absolute_error",
    "variance": "mse",
    "error_variance": "mse",
    "miss_above": "miss_below",
}


def chosen_measures(view: View, measure: str | Sequence[str] | None, ax: object) -> list[str]:
    """By default bias, SD and RMSE, or on a single Axes the bias alone.

    If all are of intervals, the view is narrowed to the estimators that give one.
    """
    if measure is None:
        return ["bias"] if isinstance(ax, Axes) else ["bias", "sd", "rmse"]
    names = [measure] if isinstance(measure, str) else list(measure)
    for name in names or [""]:
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
    if set(names) <= set(INTERVAL_MEASURES):
        keep_intervals(view)
    return names


class ViewMeasures:
    """The summary of a view for one target. It writes what it finds in the sheet's note."""

    def __init__(
        self, view: View, target: str, failed: Failed, quantiles: Sequence[float] = (0.5,)
    ) -> None:
        self.truth = truth(view.data, target)
        self.view = view
        self.target = target
        self.failed = failed
        self._replaced: dict[str, xr.DataArray] = {}
        summary = summarize(view.data, quantiles=quantiles, failed=failed)
        self.summary = summary.sel(target=target).rename(reliable="bias_reliable")

    def read(self, name: str) -> xr.Dataset:
        """A measure's `value`, `mcse` and `reliable`."""
        if name in INTERVAL_MEASURES:
            variable(self.view.data, "lower")
        measured = fields(self.summary if name in self.summary else self._spreads, name)
        if name in ("mean", "sd"):
            # An interpolant's training error is 0, however heavy the tail of its rounding error.
            zero = abs(measured["value"]) < ROUNDING * abs(self.summary["truth_median"])
            return measured.where(~zero, 0).assign(reliable=measured["reliable"] | zero)
        return measured

    def or_substitute(self, name: str, robust: bool | None) -> tuple[str, xr.Dataset]:
        """The measure, or its substitute in every panel if any point has too heavy a tail."""
        measured = self.read(name)
        heavy = doubtful(measured)
        substitute = MEASURES[name].substitute
        if substitute and (robust or (robust is None and heavy.any())):
            if not robust:
                self._replaced[MEASURES[name].label] = heavy
            return substitute, self.read(substitute)
        return name, measured

    def draw(
        self,
        sheet: Sheet,
        panels: list[Panel],
        names: list[str],
        side: Side,
        mark_points: Callable[[Axes, xr.Dataset], None],
        robust: bool | None,
        published: Points,
    ) -> str:
        """Each measure of each panel, along `side`. Gives the names of those shown, in words."""
        overlay = Overlay(self.view, published, MEASURES, self.target)
        shown = []
        alike: dict[tuple[str, bool, str], list[Axes]] = {}
        for part, asked in enumerate(names):
            name, measured = self.or_substitute(asked, robust)
            measured = overlay.onto(measured, asked, name, sheet)
            measure = MEASURES[name]
            shown.append(measure.label)
            signed = measure.signed or name in _SHARES
            for panel, axes in zip(panels, sheet.axes, strict=True):
                ax = axes[part]
                points = panel.of(measured)
                value_scale(ax, side, points["value"], signed)
                mark_points(ax, points)
                reference(ax, side, name, self.view.data)
                say_if_empty(ax, points["value"])
                sheet.label(ax, *_on(side, "", measure.label))
                scale = _ALIKE.get(name, name), signed, str(panel.scale)
                alike.setdefault(scale, []).append(ax)
        if sheet.theme.share:
            for (_, signed, _), axes in alike.items():
                share_scale(axes, side, signed)
        overlay.explain(sheet)
        self.explain(sheet, any(MEASURES[name].targeted for name in names))
        sheet.remarks.append(BARS)
        return in_series(shown)

    def explain(self, sheet: Sheet, targeted: bool = True) -> None:
        sheet.remarks.append(self.view.scope())
        if targeted:
            sheet.remarks.append(f"The target is {title(self.view.data, self.target)}.")
        elif place := usual_deployment(self.view.data):
            sheet.remarks.append(f"True errors are{place}.")
        if self._replaced:
            heavy = reduce(or_, self._replaced.values())
            sheet.warnings.append(
                f"Heavy tails or too few replicates{whose(heavy)} make the "
                f"{in_series(self._replaced)} unreliable, so medians and quantiles are shown."
            )
        sheet.warnings += trouble(self.summary, self.failed)

    def truths(self) -> xr.DataArray:
        """The target of each replicate."""
        expected = self.target == "expected"
        return (self.summary["truth"] if expected else self.truth).reset_coords(drop=True)

    @cached_property
    def _spreads(self) -> xr.Dataset:
        data = self.view.data
        arrays = {
            "estimate": data["estimate"].where(self.truth.notnull()),
            "true_error": self.truth,
        }
        return describe(arrays, data, partial(_spreads, self.target), self.failed)


def fields(summary: xr.Dataset, name: str) -> xr.Dataset:
    """One statistic of a summary, as `value`, `mcse` and `reliable`."""
    names = {name: "value", f"{name}_mcse": "mcse", f"{name}_reliable": "reliable"}
    return summary[list(names)].rename(names)


def _spreads(target: str, rows: Rows, known: Floats) -> Iterator[tuple[str, Statistic]]:
    estimate = Replicates(rows["estimate"], known)
    yield "iqr", estimate.quantile(0.75) - estimate.quantile(0.25)

    def distance(values: np.ndarray) -> Statistic:
        return estimate.like(np.abs(estimate.values - values)).quantile(0.5)

    if target != "expected":
        yield "median_absolute_error", distance(rows["true_error"])
        return
    # The expected error is itself estimated, and its error moves the median by this slope.
    mean = Replicates(rows["true_error"], rows["true_error_tail"]).mean
    step = np.where(mean.mcse > 0, 2 * mean.mcse, 1)
    slope = (distance(mean.value + step).value - distance(mean.value - step).value) / (2 * step)
    moved = Statistic(np.zeros_like(slope), slope * mean.influence, mean.reliable)
    yield "median_absolute_error", distance(mean.value) + moved


def doubtful(measured: xr.Dataset) -> xr.DataArray:
    return measured["value"].notnull() & ~measured["reliable"]


def mark(
    ax: Axes,
    places: ArrayLike,
    measured: xr.Dataset,
    look: Look,
    side: Side = "y",
    joined: bool = False,
) -> Line2D:
    """Points with their Monte Carlo intervals along `side`; unreliable points are open.

    Gives their entry for a legend.
    """
    at = np.atleast_1d(np.asarray(places, float))
    value, mcse, sound = (np.atleast_1d(measured[f].values) for f in ("value", "mcse", "reliable"))
    ends = (value - CRITICAL * mcse)[sound], (value + CRITICAL * mcse)[sound]
    bars = np.stack([*ends, np.full(sound.sum(), np.nan)], 1).ravel()
    ax.plot(*_on(side, np.repeat(at[sound], 3), bars), color=look.colour, lw=0.9, gid="interval")
    key = look.points(linestyle="-" if joined else "none")
    style = key | {"markersize": 2} if len(at) > _MOST_LARGE_MARKERS else key
    layer = 3.5 if look.colour == TRUTH else 3  # or a good estimate would hide the truth
    ax.plot(*_on(side, at, value), gid="value", zorder=layer, **style)
    if "published" in measured:
        mark_published(ax, *_on(side, at, np.atleast_1d(measured["published"].values)), look.colour)
    if not sound.all():
        style = style | {"linestyle": "none", "markerfacecolor": "white"}
        ax.plot(*_on(side, at[~sound], value[~sound]), gid="unreliable", zorder=layer, **style)
    return Line2D([], [], **key)


def _on(side: Side, place: Any, value: Any) -> tuple[Any, Any]:
    """As x and y, with the value along `side`."""
    return (place, value) if side == "y" else (value, place)


def reference(ax: Axes, side: Side, name: str, data: xr.Dataset) -> None:
    """The line that a perfect estimator would lie on."""
    draw = ax.axhline if side == "y" else ax.axvline
    if MEASURES[name].signed:
        draw(0, color=GUIDE, linewidth=0.6, zorder=1)
    elif name in ("coverage", "rejection"):
        for level in np.unique(data["level"].dropna("estimator")):
            nominal = level if name == "coverage" else 1 - level
            draw(nominal, color=GUIDE, linewidth=0.6, linestyle="--", zorder=1)


def keep_intervals(view: View) -> None:
    variable(view.data, "lower")
    reason = "None of the selected estimators gives an interval. Select one that does."
    view.keep("estimator", view.data["level"].notnull(), reason)


def say_if_empty(ax: Axes, values: ArrayLike) -> None:
    if not np.isfinite(np.asarray(values, float)).any():
        ax.text(0.5, 0.5, "No values", ha="center", color=GUIDE, transform=ax.transAxes)
