"""The few figures that suit a study's results, for `simlab run`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from simlab.core.layout import MODEL
from simlab.plots.comparison import compare_estimators, coverage
from simlab.plots.decomposition import bias_variance
from simlab.plots.errors import error_against_complexity, learning_curve, training_labels
from simlab.plots.intervals import zip_plot
from simlab.plots.replicates import error_distribution
from simlab.plots.trends import against_k, against_n
from simlab.plots.view import DIMS, PLURALS, View
from simlab.summary.paths import all_paths
from simlab.summary.selection import badness
from simlab.summary.targets import further_deployments

Plot = Callable[..., Figure]
Drawing = Callable[[xr.Dataset], Figure]
_MOST_REPLICATES = 50_000
_MOST_ROWS = 12


def standard_figures(results: xr.Dataset) -> dict[str, Drawing]:
    """Functions that draw the figures that suit these results, by file name. Never empty.

    Each shows one slice and says which: the first generator, n and loss that have values, and the
    first learner or, on a path, the one with the least median true error.
    """
    data = View(results, {}).data
    cell = _typical(data)
    labels = data["estimator"].values
    folds = data["folds"].values
    some = cell | {"estimator": labels[:_MOST_ROWS].tolist()}
    figures = {"estimators": _rows(data, compare_estimators, error_distribution, some)}
    for name, generators in further_deployments(data).items():
        there = data.sel(generator=generators)
        own = some | {"generator": generators[0], "target": name}
        figures[f"estimators, {name}"] = _rows(there, compare_estimators, error_distribution, own)
    if found := all_paths(data):
        family = str(data["family"].sel(learner=cell["learner"]).item())
        path = _without(cell, "learner") | {
            "family": family if family in found else next(iter(found))
        }
        if not training_labels(data):
            path["estimator"] = labels[:3].tolist()
        figures["complexity"] = _drawing(error_against_complexity, path)
        if "deviation" in data and (data["deviation_method"].sel(loss=cell["loss"]) != "").any():
            figures["bias_variance"] = _drawing(bias_variance, _without(path, "estimator"))
    if len(np.unique(folds[~np.isnan(folds)])) > 2:
        folded = labels[~np.isnan(folds)][:_MOST_ROWS].tolist()
        figures["against_k"] = _drawing(against_k, cell | {"estimator": folded})
    if data.sizes["n"] > 1:
        figures["against_n"] = _drawing(against_n, _without(some, "n"))
        if training_labels(data):
            figures["learning_curve"] = _drawing(learning_curve, _without(cell, "n"))
    if "lower" in data and (intervals := labels[data["level"].notnull()][:_MOST_ROWS].tolist()):
        figures["coverage"] = _rows(data, coverage, zip_plot, cell | {"estimator": intervals})
    return figures


def _typical(data: xr.Dataset) -> dict[str, Any]:
    """The labels of the first cell that has values, moved along its path to the best model."""
    head = data[["estimate", "true_error"]].isel(replicate=slice(200))
    sound = head["estimate"].notnull().any("estimator") & head["true_error"].notnull()
    cells = sound.any("replicate").transpose(*MODEL).values
    index = dict(zip(MODEL, map(int, np.unravel_index(cells.argmax(), cells.shape)), strict=True))
    if path := all_paths(data).get(str(data["family"].values[index["learner"]])):
        errors = badness(head["true_error"].isel(index | {"learner": path}))
        index["learner"] = path[int(errors.fillna(np.inf).median("replicate").values.argmin())]
    return {dim: data[dim].values.tolist()[at] for dim, at in index.items()}


def _rows(data: xr.Dataset, dots: Plot, single: Plot, options: dict[str, Any]) -> Drawing:
    """`dots` for the estimators or, with only one, for what else varies. Failing that, `single`."""
    if len(options["estimator"]) > 1:
        return _drawing(dots, options)
    for dim in ("learner", "generator", "n"):
        if (size := data.sizes[dim]) > 1:
            spread = np.linspace(0, size - 1, min(size, _MOST_ROWS)).round().astype(int)
            return _drawing(dots, options | {dim: data[dim].values[spread].tolist(), "by": dim})
    return _drawing(single, options)


def _without(selectors: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in selectors.items() if name != key}


def _drawing(plot: Plot, options: dict[str, Any]) -> Drawing:
    def draw(results: xr.Dataset) -> Figure:
        view = View(results, {key: options.get(key) for key in (*DIMS, "family")})
        parts = [
            f"{view.data.sizes[dim]:,} of {view.whole.sizes[dim]:,} {PLURALS[dim]}"
            for dim in (DIMS if plot is compare_estimators else MODEL)
            if view.data.sizes[dim] < view.whole.sizes[dim]
        ]
        if results.sizes["replicate"] > _MOST_REPLICATES:
            parts.append(f"at most the first {_MOST_REPLICATES:,} replicates")
        note = f"Shown: {', '.join(parts)}." if parts else True
        first = results.isel(replicate=slice(_MOST_REPLICATES))
        return plot(first, failed="drop", note=note, **options)

    return draw
