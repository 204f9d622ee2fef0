"""The slice of the results that a figure shows, and its division into panels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from simlab.claims.selectors import masks, written
from simlab.core.errors import InputError
from simlab.core.layout import SCENARIO, VARIABLES
from simlab.core.text import capital, first_few
from simlab.plots.sheet import Where
from simlab.plots.studies import combined
from simlab.plots.style import looks
from simlab.plots.themes import current
from simlab.plots.words import SPACE, equation, titled
from simlab.summary.cells import variable, was_run
from simlab.summary.paths import COORDINATES, candidate_names, named_paths, paths

#: The dimensions of the results, and the coordinates that always lie on them.
DIMS = {
    "generator": (),
    "n": (),
    "learner": COORDINATES,
    "loss": ("greater_is_better", "ideal"),
    "estimator": ("kind", "folds", "level"),
}
MOST_PANELS = 12
#: Titles, and the positions along a dimension that go under each.
Groups = Mapping[str, list[int]]
#: The results of one study, or of several by name.
Results = xr.Dataset | Mapping[str, xr.Dataset]
PLURALS = {
    "generator": "generators",
    "n": "sample sizes",
    "learner": "learners",
    "loss": "losses",
    "estimator": "estimators",
}


@dataclass(frozen=True)
class Panel:
    title: str
    index: dict[str, Any]

    def of(self, data: Any) -> Any:
        """This panel's part of a Dataset or a DataArray."""
        return data.isel(self.index, missing_dims="ignore")

    @property
    def scale(self) -> dict[str, Any]:
        """The index of all panels that have this one's scale. Losses differ in their units."""
        return {"loss": self.index["loss"]} if current().share else self.index

    def peers(self, data: Any) -> Any:
        """The part of a Dataset or a DataArray that is drawn to this panel's scale."""
        return data.isel(self.scale, missing_dims="ignore")


class View:
    """The results that the selectors leave, as `data`, with every dimension kept."""

    def __init__(self, results: Results, selectors: Mapping[str, Any]) -> None:
        if isinstance(results, Mapping) and not isinstance(results, xr.Dataset):
            results = combined(results)
        variable(results, "estimate")
        self.whole = self.data = _unsqueezed(results)
        self.looks = looks(results)
        self.fixed: list[str] = []
        given = {key: wanted for key, wanted in selectors.items() if wanted is not None}
        for dim, mask in masks(self.whole, given).items():
            if dim in DIMS:
                self.keep(str(dim), mask, "")

    def keep(self, dim: str, mask: Any, otherwise: str) -> None:
        """Narrow `dim` to what a figure can use; `otherwise` is the error if nothing is left."""
        at = np.flatnonzero(mask)
        if not len(at):
            raise InputError(otherwise)
        together = at[-1] - at[0] + 1 == len(at)  # a slice copies nothing
        self.data = self.data.isel({dim: slice(at[0], at[-1] + 1) if together else at})

    def labels(self, dim: str) -> list[Any]:
        return self.data[dim].values.tolist()

    def titles(self, dim: str) -> list[str]:
        """The labels as they read. Several models of one path are named by their place on it."""
        if dim == "learner" and (settings := self._along_one_path()):
            return settings
        return [titled(dim, label) for label in self.labels(dim)]

    def _along_one_path(self) -> list[str]:
        data = self.data
        if [len(path) for path in named_paths(data).values()] == [data.sizes["learner"]]:
            names = candidate_names(data)
            return [] if names == self.labels("learner") else [titled("", name) for name in names]
        lengths = [len(path) for path in paths(data).values()]
        if "parameter" not in data.coords or lengths != [data.sizes["learner"]]:
            return []
        values = data["complexity"].values
        settings = [equation(str(data["parameter"].values[0]), value) for value in values]
        are_distinct = len(set(settings)) == len(settings)
        return settings if are_distinct and np.isfinite(values).all() else []

    def few(self, dim: str, most: int) -> list[Any]:
        """The labels, which a panel must be able to tell apart."""
        if len(labels := self.labels(dim)) > most:
            raise InputError(
                f"This figure can tell {most} {PLURALS[dim]} apart, but there are {len(labels)}. "
                f"Select some, for example {dim}={labels[:2]}."
            )
        return labels

    def panels(self, ax: Where, parts: int = 1, **within: Groups | None) -> list[Panel]:
        """One panel for each combination of labels, so that nothing is averaged over scenarios.

        A dimension named in `within` lies inside the panels: whole if None, else in these groups.
        """
        choices: dict[str, list[tuple[str, Any]]] = {}
        for dim in DIMS:
            if dim not in within:
                choices[dim] = [(title, at) for at, title in enumerate(self.titles(dim))]
            elif groups := within[dim]:
                choices[dim] = [(titled("", title), at) for title, at in groups.items()]
        varied = {dim: len(each) for dim, each in choices.items() if len(each) > 1}
        self._limit(varied, ax, parts)
        fixed = {dim: each[0][0] for dim, each in choices.items() if dim not in varied}
        self.fixed = [f"{dim}: {name}" for dim, name in fixed.items() if name and dim != "n"]
        if within.get("learner") is None and self._along_one_path():
            self.fixed.append(f"learner: {titled('', self.labels('family')[0])}")
        self.fixed += [fixed["n"]] if fixed.get("n") else []
        shown = varied or [dim for dim in choices if self.whole.sizes[dim] > self.data.sizes[dim]]
        return [
            Panel(
                ", ".join(name for dim, (name, _) in chosen.items() if dim in shown),
                {dim: at for dim, (_, at) in chosen.items()},
            )
            for chosen in (dict(zip(choices, c, strict=True)) for c in product(*choices.values()))
        ]

    def _limit(self, varied: dict[str, int], ax: Where, parts: int) -> None:
        count = math.prod(varied.values())
        most = MOST_PANELS if parts == 1 else MOST_PANELS // 2
        room = most if ax is None else np.size(np.asarray(ax, object)) // parts
        if count > max(room, 1):
            causes = ", ".join(f"{size} of {dim}" for dim, size in varied.items())
            on_paths = varied.get("learner", np.inf) < self.data.sizes["learner"]
            keys = ["family" if dim == "learner" and on_paths else dim for dim in varied]
            example = written({key: self.labels(key)[0] for key in keys})
            limit = f"at most {most} fit" if ax is None else f"ax has room for {room}"
            raise InputError(
                f"The figure would show {count} slices ({causes}), but {limit}, and slices are "
                f"never averaged. Select fewer, for example {example}."
            )

    def scope(self) -> str:
        """The sentence that says which slice is shown."""
        counts = was_run(self.data).sum("replicate").values
        low, high = int(counts.min()), int(counts.max())
        replicates = f"{high:,}" if low == high else f"{low:,} to {high:,}"
        scope = "; ".join([*self.fixed, f"{replicates} replicate{'' if high == 1 else 's'}."])
        return scope if scope.startswith(f"n{SPACE}") else capital(scope)


def trouble(summary: xr.Dataset, failed: str) -> list[str]:
    """What a reader must know about the failed and doubtful fits behind a summary."""
    notes = []
    for name, what in (("failures", "failed"), ("warnings", "had a warning from a fit")):
        if name not in summary or not summary[name].any():
            continue
        worst = (summary[name] / summary["replicates"].clip(min=1)).max().item()
        share = f"{worst:.0%}" if worst >= 0.1 else f"{100 * worst:.2g}%"
        fate = "they are left out" if failed == "drop" else "points with any are not drawn"
        most = "Up to " if summary[name].size > 1 else ""
        notes.append(
            f"{most}{share} of replicates {what}{whose(summary[name] > 0)}; "
            f"{fate if name == 'failures' else 'they are included'}."
        )
    return notes


def whose(flags: xr.DataArray) -> str:
    """The estimators for which any flag is set, in brackets."""
    if "estimator" not in flags.dims:
        return ""
    hit = flags.any([dim for dim in flags.dims if dim != "estimator"])
    labels = [titled("", label) for label in flags["estimator"].values[hit.values]]
    labels = [f'"{label}"' if "," in label else label for label in labels]
    return "" if hit.all() else f" ({first_few(labels, 3)})"


def _unsqueezed(results: xr.Dataset) -> xr.Dataset:
    """Results with the dimensions that `.sel` has removed put back."""
    for dim, coordinates in DIMS.items():
        if dim in results.dims:
            continue
        if dim not in results.coords:
            raise InputError(f"These results have lost their {dim!r}. Select without drop=True.")
        layout = {name: (*SCENARIO, *entry.dims) for name, entry in VARIABLES.items()}
        layout |= dict.fromkeys(("bayes_error", "bayes_error_se"), ("generator", "loss"))
        variables = {
            name: array.expand_dims(dim).variable
            if dim in layout.get(str(name), ())
            else array.variable
            for name, array in results.data_vars.items()
        }
        coords = {
            name: (dim, [each.item()]) if name in (dim, *coordinates) else each.variable
            for name, each in results.coords.items()
        }
        results = xr.Dataset(variables, coords, results.attrs)
    return results
