"""Squared bias, variance and noise along a complexity path."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from simlab.plots import measures as read
from simlab.plots.complexity import complexity_axis, keep_paths, on_a_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import DASHED, TRUTH, Look
from simlab.plots.view import Results, View, trouble
from simlab.summary import decompose
from simlab.summary.cells import Failed
from simlab.summary.paths import all_paths
from simlab.summary.targets import usual_deployment

_CURVES = {"total": "Expected true error", "bias2": "Squared bias", "variance": "Variance"}
_MOST = 3  # the axis ends at this many times the greatest error that can be trusted


def bias_variance(
    results: Results,
    *,
    failed: Failed = "propagate",
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
    **selectors: Any,
) -> Figure:
    """The model's squared bias, variance and noise along each path, and their sum.

    Needs `keep="decomposition"`; see `summary.decompose`.
    """
    view = View(results, selectors)
    keep_paths(view, all_paths)
    parts = decompose(view.data, failed=failed)
    view.keep("loss", view.data["loss"].isin(parts["loss"].values), "")
    panels = view.panels(ax, learner=all_paths(view.data), estimator=None)
    measures = {name: read.fields(parts, name) for name in _CURVES}
    looks = {
        "total": Look(TRUTH, "."),
        "bias2": Look.numbered(0, variant=1),
        "variance": Look.numbered(1, variant=1),
    }
    with Sheet([panel.title for panel in panels], ax, width, note) as sheet:
        for panel, (here,) in zip(panels, sheet.axes, strict=True):
            total = panel.of(measures["total"])
            x = complexity_axis(sheet, here, total)
            for name, label in _CURVES.items():
                curve = panel.of(measures[name])
                sheet.key(label, read.mark(here, x, curve, looks[name], joined=on_a_scale(total)))
            here.axhline(panel.of(parts)["noise"].values[0], gid="noise", **DASHED)
            sheet.key("Noise", **DASHED)
            read.say_if_empty(here, total["value"])
            sheet.label(here, y="Squared error")
            peers = panel.peers(measures["total"])
            greatest = float(peers["value"].max())
            top = np.fmin(greatest, _MOST * float(peers["value"].where(peers["reliable"]).max()))
            if top > 0:
                here.set_ylim(-0.03 * top, 1.1 * top)
            if greatest > 1.1 * top:
                sheet.warnings.append("Some points lie above the axis.")
        sheet.subject = (
            f"The expected true error{usual_deployment(view.data)}, as the sum of the model's "
            "squared bias, its variance and the noise."
        )
        sheet.remarks += [view.scope(), read.BARS]
        sheet.warnings += trouble(parts, failed)
    return sheet.figure
