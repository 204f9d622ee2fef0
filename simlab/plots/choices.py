"""How often each model on a path is chosen."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from simlab.plots import measures as read
from simlab.plots.complexity import complexity_axis, keep_paths, named_axis
from simlab.plots.scales import grid_scale, share_limits, value_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import TRUTH, Look
from simlab.plots.trends import MOST_LINES
from simlab.plots.view import Results, View, trouble
from simlab.summary import summarize_selection
from simlab.summary.cells import Failed
from simlab.summary.paths import model_paths


def selection_frequency(
    results: Results,
    *,
    failed: Failed = "propagate",
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """How often each estimator's minimum falls on each model of a path.

    If the selected learners include `Tuned` ones and no estimator is named, their own choices.
    """
    view = View(results, selectors)
    chose = view.data.get("chosen", view.data["true_error"] * np.nan).notnull()
    tuned = chose.any([dim for dim in chose.dims if dim != "learner"])
    if selectors.get("estimator") is None and (tuned.any() or not model_paths(view.data)):
        view.keep("learner", tuned, "Nothing here is chosen. Select a Tuned learner, or a path.")
        panels = view.panels(ax, estimator=None)
        rules: list[str | None] = [None]
    else:
        rules = view.few("estimator", MOST_LINES)
        panels = view.panels(ax, learner=keep_paths(view, model_paths), estimator=None)
    with Sheet([panel.title for panel in panels], ax, width, note) as sheet:
        counts = []
        # Named candidates' points stand side by side, since no line would show a hidden one.
        shifts = np.linspace(-0.5, 0.5, len(rules) + 2)[1:-1]
        for panel, (here,) in zip(panels, sheet.axes, strict=True):
            data = view.data.isel({dim: np.atleast_1d(at) for dim, at in panel.index.items()})
            for rule, shift in zip(rules, shifts, strict=True):
                summary = summarize_selection(data, rule, failed=failed)
                summary = summary.isel(generator=0, n=0, family=0, loss=0)
                counts.append(summary[["failures", "replicates"]].reset_coords(drop=True))
                points = read.fields(summary, "frequency")
                look = Look(TRUTH, "o") if rule is None else view.looks[rule]
                named = "candidate" in points.coords
                joined = rule is not None and not named
                places = points["complexity"] + shift if named else points["complexity"]
                key = read.mark(here, places, points, look, joined=joined)
                if rule is not None:
                    sheet.key(rule, key)
            if named:
                named_axis(sheet, here, points["candidate"].values.tolist())
            elif rules == [None]:
                grid_scale(here, points["complexity"], sheet.panel_width)
                sheet.label(here, x="Complexity chosen")
            else:
                complexity_axis(sheet, here, data)
            value_scale(here, "y", [])
            here.update_datalim([(0, 0)], updatex=False)
            sheet.label(here, y="Share of datasets")
        if sheet.theme.share:
            share_limits(sheet.flat, "y")
        sheet.subject = "How often each model is chosen."
        sheet.warnings += trouble(xr.concat(counts, "cell"), failed)
        sheet.remarks += [view.scope(), read.BARS]
    return sheet.figure
