"""Complexity paths and other settings as the x axis of a figure."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from simlab.plots.scales import grid_scale
from simlab.plots.sheet import Sheet
from simlab.plots.view import Groups, View
from simlab.plots.words import axis_name, fitted
from simlab.summary.paths import candidate_names, named_paths, paths

_LETTERS_AN_INCH = 11
_LONGEST_NAME = 1.2  # inches


def keep_paths(view: View, find: Callable[[xr.Dataset], Groups] = paths) -> Groups:
    """Narrow the view to learners on a path; give each path's positions, simplest first."""
    on_path = view.data["family"].isin(list(find(view.data)))
    reason = (
        "This figure needs a complexity path, but the selected learners have none. "
        "Give a learner several values, such as Ridge(alpha=[0.1, 1, 10])."
    )
    if find is paths and named_paths(view.data):
        reason = "Named candidates lie on no scale. error_against_complexity shows them by name."
    view.keep("learner", on_path, reason)
    return find(view.data)


def on_a_scale(path: xr.Dataset) -> bool:
    return bool(path["complexity"].notnull().all())


def named_axis(sheet: Sheet, ax: Axes, names: list[str]) -> None:
    """An x axis with a place for each name."""
    names = [fitted(name, _LONGEST_NAME) for name in names]
    crowded = (
        len(names) * max(len(line) for name in names for line in name.splitlines())
        > _LETTERS_AN_INCH * sheet.panel_width
    )
    ax.set_xticks(range(len(names)), names, rotation=90 if crowded else 0)
    ax.set_xlim(-0.5, len(names) - 0.5)
    sheet.label(ax, x="Candidate")


def setting_axis(sheet: Sheet, ax: Axes, setting: xr.DataArray) -> np.ndarray:
    """An x axis for the values of n, or of a generator's parameter. Gives their places."""
    grid_scale(ax, setting, sheet.panel_width)
    sheet.label(ax, x=axis_name(str(setting.name)))
    return setting.values


def complexity_axis(sheet: Sheet, ax: Axes, path: xr.Dataset) -> np.ndarray:
    """An x axis on which models grow more flexible to the right, or one of candidates by name.

    Gives their places.
    """
    if not on_a_scale(path):
        named_axis(sheet, ax, candidate_names(path))
        return np.arange(path.sizes["learner"])
    grid_scale(ax, path["complexity"], sheet.panel_width)
    parameter = str(path["parameter"].values.flat[0]) if "parameter" in path.coords else ""
    name = axis_name(parameter or "complexity")
    if path["flexibility"].values.flat[0] < 0:
        ax.xaxis.set_inverted(True)
        name += " (more flexible →)"
    sheet.label(ax, x=name, always=True)
    return path["complexity"].values
