"""Training error, true error and estimates along a complexity path or against n."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simlab.claims.selectors import coordinate
from simlab.core.errors import InputError, whole
from simlab.core.text import capital
from simlab.plots import measures as read
from simlab.plots.complexity import complexity_axis, keep_paths, on_a_scale, setting_axis
from simlab.plots.overlay import Overlay, Points
from simlab.plots.scales import linear_near_zero, value_scale, without_rounding
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import DASHED, GUIDE, TRUTH, Look
from simlab.plots.trends import within_panels
from simlab.plots.view import Panel, Results, View
from simlab.plots.words import titled
from simlab.summary.cells import Failed
from simlab.summary.measures import MEASURES
from simlab.summary.paths import all_paths, paths

_TRUE = Look(TRUTH, ".")
_MOST_ESTIMATES = 10


def error_against_complexity(
    results: Results,
    *,
    curves: int = 20,
    robust: bool | None = None,
    failed: Failed = "propagate",
    published: Points = None,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """The mean true and training errors along each path, with the Bayes error.

    `estimator=` adds estimators. The first `curves` datasets' own curves lie faintly beneath.
    Candidates that lie on no scale are shown by name, and no line joins them.
    """
    curves = whole("curves", curves, 0)
    view = View(results, selectors | {"estimator": _with_training(results, selectors)})
    panels = view.panels(ax, learner=keep_paths(view, all_paths), estimator=None)
    with Sheet([panel.title for panel in panels], ax, width, note) as sheet:
        _draw(sheet, view, panels, "complexity", robust, failed, published)
        for panel, (here,) in zip(panels, sheet.axes, strict=True):
            if on_a_scale(panel.of(view.data)):
                _single_datasets(here, view, panel, curves)
        any_scaled = bool(paths(view.data))
        along = "as the model grows more flexible" if any_scaled else "for each candidate"
        sheet.subject = f"The true error and its estimates {along}."
        if curves and any_scaled:
            shown = min(curves, view.data.sizes["replicate"])
            sheet.remarks.insert(-1, f"Faint lines are {shown} single datasets.")
    return sheet.figure


def learning_curve(
    results: Results,
    x: str = "n",
    *,
    robust: bool | None = None,
    failed: Failed = "propagate",
    published: Points = None,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """The mean true and training errors against n, with the Bayes error.

    `estimator=` adds estimators. `x` may instead be a number in which the generators differ.
    """
    view = View(results, selectors | {"estimator": _with_training(results, selectors)})
    if x != "n" and coordinate(view.data, x).dims != ("generator",):
        raise InputError(
            f"A learning curve cannot run along {x!r}. Use 'n' or a number in which the generators "
            "differ; error_against_complexity runs along a path."
        )
    inside = within_panels(view, x)
    values = view.data[x].values
    if len(values) < 2:
        raise InputError(
            f"A learning curve needs several values of {x}, but there is only {values[0]}. "
            "Give the study more, as in n=[25, 50, 100, 200]."
        )
    dim = str(view.data[x].dims[0])
    groups = inside[dim] or {"": list(range(len(values)))}
    inside[dim] = {title: sorted(at, key=values.__getitem__) for title, at in groups.items()}
    panels = view.panels(ax, 1, **inside)
    with Sheet([panel.title for panel in panels], ax, width, note) as sheet:
        _draw(sheet, view, panels, x, robust, failed, published)
        growing = "the sample" if x == "n" else x.replace("_", " ")
        sheet.subject = f"The true error and its estimates as {growing} grows."
    return sheet.figure


def _draw(
    sheet: Sheet,
    view: View,
    panels: list[Panel],
    along: str,
    robust: bool | None,
    failed: Failed,
    published: Points,
) -> None:
    labels = view.few("estimator", _MOST_ESTIMATES)
    measures = read.ViewMeasures(view, "conditional", failed, (0.25, 0.5, 0.75))
    heavy = any(read.doubtful(measures.read(name)).any() for name in ("truth", "mean"))
    medians = heavy if robust is None else robust
    of_truth, of_estimates = ("truth_median", "median") if medians else ("truth", "mean")
    # Under failed="drop" the truth is summarised beside each estimator: take the fullest.
    fullest = measures.summary["failures"].argmin("estimator")
    truth = measures.read(of_truth).isel(estimator=fullest)
    quartiles = measures.summary["truth_quantile"].isel(estimator=fullest, quantile=[0, 2])
    overlay = Overlay(view, published, [*MEASURES, "truth", "truth_median"], "conditional")
    truth = overlay.onto(truth, "truth", of_truth, sheet)
    estimates = overlay.onto(measures.read(of_estimates), "mean", of_estimates, sheet)
    for panel, (here,) in zip(panels, sheet.axes, strict=True):
        true = panel.of(truth)
        estimated = panel.of(estimates)
        on_path = along == "complexity"
        x = (
            complexity_axis(sheet, here, true)
            if on_path
            else setting_axis(sheet, here, true[along])
        )
        scaled = not on_path or on_a_scale(true)
        compared = "difference" in true.coords and bool(true["difference"].any())
        extent = _extent(panel, view, [truth, estimates], compared)
        if medians:
            extent = np.append(extent, panel.peers(quartiles))
            band = panel.of(quartiles).transpose("quantile", ...).values
            if scaled:
                here.fill_between(x, *band, color=TRUTH, alpha=0.1, linewidth=0)
            else:
                here.vlines(x, *band, color=TRUTH, alpha=0.1, linewidth=6)
        sheet.key("True error", read.mark(here, x, true, _TRUE, joined=scaled))
        for row, label in enumerate(labels):
            own = estimated.isel(estimator=row)
            sheet.key(label, read.mark(here, x, own, view.looks[label], joined=scaled))
        if compared:
            here.axhline(0, color=GUIDE, linewidth=0.6, zorder=1)
        else:
            _bayes(sheet, here, panel.of(view.data), x)
        read.say_if_empty(here, np.append(true["value"], estimated["value"]))
        _frame(here, extent, compared)
        loss = titled("loss", true["loss"].item())
        loss = loss if view.data.sizes["loss"] == 1 else "value"
        sheet.label(here, y=capital(f"median {loss}" if medians else loss))
    overlay.explain(sheet)
    measures.explain(sheet, targeted=False)
    centre = "medians; the band holds the middle half of true errors" if medians else "means"
    sheet.remarks += [f"Points are {centre}.", read.BARS]
    if medians and not robust:
        sheet.warnings.append(
            "Medians replace means, which heavy tails or too few replicates make unreliable."
        )


def _with_training(results: Results, selectors: dict[str, Any]) -> list[str] | None:
    view = View(results, {"estimator": selectors.get("estimator")})
    if selectors.get("estimator") is None:
        return training_labels(view.whole) or None
    return training_labels(view.whole) + view.labels("estimator")


def training_labels(data: xr.Dataset) -> list[str]:
    """The estimators that are the training error."""
    if "kind" not in data.coords:
        return []
    return data["estimator"].values[data["kind"].values == "Training"].tolist()


def _bayes(sheet: Sheet, ax: Axes, data: xr.Dataset, x: np.ndarray) -> None:
    """A level line, unless the generators along x differ in it."""
    if "bayes_error" not in data or data["bayes_error"].isnull().all():
        return
    values = np.atleast_1d(data["bayes_error"].values)
    radii = read.CRITICAL * np.atleast_1d(data["bayes_error_se"].values)
    band: dict[str, Any] = {"color": GUIDE, "alpha": 0.2, "linewidth": 0}
    if (values == values[0]).all():
        ax.axhline(values[0], gid="bayes", **DASHED)
        if radii[0]:
            ax.axhspan(values[0] - radii[0], values[0] + radii[0], **band)
    else:
        ax.plot(x, values, gid="bayes", **DASHED)
        ax.fill_between(x, values - radii, values + radii, **band)
    sheet.key("Bayes error", **DASHED)


def _extent(panel: Panel, view: View, measures: list[xr.Dataset], compared: bool) -> np.ndarray:
    """The values that the axis must hold, in this panel and those that share its scale."""
    shown = [view.data["bayes_error"]] if "bayes_error" in view.data and not compared else []
    for each in measures:
        top = (each["value"] + read.CRITICAL * each["mcse"]).where(each["reliable"])
        shown += [each["value"], top, each.get("published", top)]
    return np.concatenate([panel.peers(each).values.ravel() for each in shown])


def _frame(ax: Axes, values: np.ndarray, signed: bool) -> None:
    """Scale to the averages, so that one wild dataset cannot flatten them."""
    values = without_rounding(values)
    if not len(values):
        return
    if signed:
        values = np.append(values, 0)
    positive = values[values > 0]
    if len(positive) and not signed and value_scale(ax, "y", positive) == "log":
        low = positive.min() / 1.6
        if values.min() <= 0:  # such as the training error of a model that interpolates
            linear_near_zero(ax, "y", positive.min())
            low = 1.6 * values.min() - 0.2 * positive.min()
        ax.set_ylim(low, positive.max() * 1.6)
    elif spread := np.ptp(values):
        low = values.min() - 0.15 * spread
        low = max(low, -0.02 * spread) if values.min() >= 0 else low
        ax.set_ylim(low, values.max() + 0.15 * spread)


def _single_datasets(ax: Axes, view: View, panel: Panel, count: int) -> None:
    data = panel.of(view.data[["true_error", "estimate"]]).isel(replicate=slice(count))
    faint = [(data["true_error"], TRUTH)]
    for label in training_labels(data):
        faint.append((data["estimate"].sel(estimator=label), view.looks[label].colour))
    for values, colour in faint:
        # One line with gaps draws much faster than a line for each dataset.
        y = np.c_[values.transpose("replicate", ...), np.full(data.sizes["replicate"], np.nan)]
        x = np.resize([*data["complexity"].values, np.nan], y.size)
        ax.plot(x, y.ravel(), color=colour, alpha=0.2, lw=0.4, zorder=1, gid="datasets")
