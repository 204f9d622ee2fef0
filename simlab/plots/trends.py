"""Measures against K, n, complexity or a generator's parameter."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simlab.claims.selectors import coordinate
from simlab.core.errors import InputError
from simlab.core.layout import SCENARIO
from simlab.core.text import capital
from simlab.plots import measures as read
from simlab.plots.complexity import complexity_axis, keep_paths, setting_axis
from simlab.plots.overlay import Points
from simlab.plots.scales import grid_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import DASHES, GUIDE, typed
from simlab.plots.view import Groups, Results, View
from simlab.summary.cells import Failed

MOST_LINES = 20
_ALONG = {"n": "the sample size", "folds": "the number of folds"}


def against(
    results: Results,
    x: str,
    measure: str | Sequence[str] | None = None,
    *,
    target: str = "conditional",
    robust: bool | None = None,
    failed: Failed = "propagate",
    published: Points = None,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """Bias, SD and RMSE, or the measures named, along a numeric coordinate.

    `x` is "n", "K", "complexity" or a parameter in which the generators differ.
    """
    view = View(results, selectors)
    names = read.chosen_measures(view, measure, ax)
    coordinate(view.data, x)  # refuses an unknown name
    x = x if x in view.data.coords else "folds"
    within = within_panels(view, x)
    view.few("estimator", MOST_LINES)
    panels = view.panels(ax, len(names), **within)
    measures = read.ViewMeasures(view, target, failed)
    with Sheet([panel.title for panel in panels], ax, width, note, parts=len(names)) as sheet:
        lines = (
            partial(_along_folds, sheet, view) if x == "folds" else partial(_along, sheet, view, x)
        )
        shown = measures.draw(sheet, panels, names, "y", lines, robust, published)
        sheet.subject = f"{capital(shown)} against {_ALONG.get(x, x.replace('_', ' '))}."
    return sheet.figure


def against_k(results: Results, measure: Any = None, **options: Any) -> Figure:
    """Bias, SD and RMSE against the number of folds, with leave-one-out at its own K."""
    return against(results, "folds", measure, **options)


def against_n(results: Results, measure: Any = None, **options: Any) -> Figure:
    """Bias, SD and RMSE against the sample size."""
    return against(results, "n", measure, **options)


def within_panels(view: View, x: str) -> dict[str, Groups | None]:
    """The dimensions inside a panel, after dropping the labels that have no value of x."""
    values = view.data[x]
    if x == "n":
        return {"n": None, "estimator": None}
    if x == "complexity":
        return {"learner": keep_paths(view), "estimator": None}
    if x == "folds":
        reason = "None of the selected estimators has folds. Include KFold or LeaveOneOut."
        view.keep("estimator", values.notnull(), reason)
        return {"estimator": None}
    if values.dims != ("generator",) or values.dtype.kind not in "iuf":
        raise InputError(
            f"Cannot plot against {x!r}. Use 'n', 'K', 'complexity' or a number in which the "
            "generators differ; compare_estimators puts estimators side by side."
        )
    view.keep("generator", values.notnull(), f"None of the selected generators has {x!r}.")
    return {"generator": _alike(view, "generator", x), "estimator": None}


def _alike(view: View, dim: str, setting: str) -> dict[str, list[int]]:
    """The positions of components that were typed alike but for one setting."""
    # A part's setting, such as noise_df, is typed under its own name.
    parts = setting.split("_")
    names = "|".join(re.escape("_".join(parts[at:])) for at in range(len(parts)))
    pattern = re.compile(rf"\b({names})=(\[[^\]]*\]|[^,()]+)(, |(?=\)))")
    texts = typed(view.data, dim)
    groups: dict[str, list[int]] = {}
    stored = "specification" in view.data.attrs
    for position, label in enumerate(view.labels(dim)):
        rest = pattern.sub("", texts[label], count=1).replace(", )", ")")
        groups.setdefault(rest if stored else "", []).append(position)
    return groups


def _along(sheet: Sheet, view: View, x: str, ax: Axes, points: xr.Dataset) -> None:
    points = points.sortby(x)
    places = (
        complexity_axis(sheet, ax, points)
        if x == "complexity"
        else setting_axis(sheet, ax, points[x])
    )
    for row, label in enumerate(view.labels("estimator")):
        own = points.isel(estimator=row)
        sheet.key(label, read.mark(ax, places, own, view.looks[label], joined=True))


def _groups(view: View, points: xr.Dataset) -> np.ndarray:
    """How many groups each estimator keeps whole in this panel's scenario; 0 if it splits rows."""
    if "groups" not in view.data:
        return np.zeros(points.sizes["estimator"])
    scenario = {dim: points[dim].item() for dim in SCENARIO}
    return view.data["groups"].sel(scenario).fillna(0).to_numpy()


def _along_folds(sheet: Sheet, view: View, ax: Axes, points: xr.Dataset) -> None:
    """Each estimator is one point; a grey line joins those that differ in K alone."""
    n = points["n"].item()
    each_row = np.isinf(points["folds"].values)
    groups = _groups(view, points)
    folds = np.where(each_row, np.where(groups > 0, groups, n), points["folds"].values)
    grid_scale(ax, folds, sheet.panel_width, {n: "n"} if (folds[each_row] == n).any() else None)
    sheet.label(ax, x="Number of folds K")
    labels = view.labels("estimator")
    for row in np.argsort(folds, kind="stable"):
        look = view.looks[labels[row]]
        sheet.key(labels[row], read.mark(ax, folds[row], points.isel(estimator=row), look))
    alike = _alike(view, "estimator", "k")
    series = {name: rows for name, rows in alike.items() if not each_row[rows].all()}
    for (name, rows), dashes in zip(series.items(), cycle(DASHES)):
        if name.startswith("KFold("):  # with any repeats, it ends in leave-one-out of its units
            ends = [*alike.get("LeaveOneOut()", []), *alike.get("LeaveOneOut(grouped=False)", [])]
            rows = rows + [end for end in ends if groups[end] == groups[rows[0]]][:1]
        rows = sorted(rows, key=folds.__getitem__)
        style: dict[str, Any] = {"color": GUIDE, "linewidth": 0.8, "linestyle": dashes}
        ax.plot(folds[rows], points["value"].values[rows], gid="series", **style)
        if len(series) > 1 and len(rows) > 1:
            sheet.key(f"{name} by K".replace("()", ""), **style)
