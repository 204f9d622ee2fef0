"""The results as claims read them: each array once, and by label."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from simlab.claims.selectors import Selectors, listed, picked, written
from simlab.core.data import Array
from simlab.core.layout import SCENARIO
from simlab.summary.cells import bare_run
from simlab.summary.known import outlier_replicates

if TYPE_CHECKING:
    from simlab.claims.expressions import Source

#: One label on each dimension.
Place = Mapping[Hashable, Any]
#: What a source reads. A bare variable has the coordinates of the results.
Labelled = xr.DataArray | xr.Variable
ORDER = (*SCENARIO, "family", "learner", "loss", "estimator")


class Library:
    """The results, with what has been derived from them so far."""

    def __init__(self, results: xr.Dataset) -> None:
        self.results = results
        self._derived: dict[Hashable, Any] = {}
        self.run = self.lookup(bare_run(results))
        self.fewest = self.lookup(outlier_replicates(results))

    def derive(self, function: Any, *arguments: Hashable) -> Any:
        key = (function, *arguments)
        if key not in self._derived:
            self._derived[key] = function(self.results, *arguments)
        return self._derived[key]

    def picked(self, selectors: Selectors) -> dict[Hashable, list[Any]]:
        """The labels that the selectors leave. The sources of a measure mostly share theirs."""
        key = picked, written(selectors)
        if key not in self._derived:
            self._derived[key] = picked(self.results, selectors)
        return dict(self._derived[key])

    def coordinates(self, array: Labelled) -> Mapping[Hashable, xr.Variable]:
        return self.results.variables if isinstance(array, xr.Variable) else array.coords.variables

    def slices(self, array: Labelled) -> dict[Hashable, Any]:
        """The label on each dimension that the array was sliced down to."""
        coords = self.coordinates(array)
        sliced = (dim for dim in ORDER if dim in coords and not coords[dim].dims)
        return {dim: coords[dim].values.item() for dim in sliced}

    def lookup(self, array: Labelled) -> Lookup:
        labels = self.coordinates(array)
        values = array.values
        positions: dict[Hashable, dict[Any, int]] = {}
        for dim, size in zip(array.dims, values.shape, strict=True):
            if dim == "replicate":
                continue
            if dim not in labels:
                positions[dim] = _numbered(range(size))
            elif labels[dim] is self.results.variables.get(dim):
                positions[dim] = self.derive(_positions, dim)
            else:
                positions[dim] = _numbered(listed(labels[dim]))
        if "replicate" in array.dims[:-1]:
            values = np.moveaxis(values, array.get_axis_num("replicate"), -1)
        return Lookup(values, positions)

    def array(self, source: Source) -> Labelled:
        """Read once for all the sources that differ only in their selectors."""
        if source.array not in self._derived:
            self._derived[source.array] = source.array(self)
        return self._derived[source.array]

    @cached_property
    def family_of(self) -> dict[str, str]:
        learners, families = (listed(self.results.variables[c]) for c in ("learner", "family"))
        return dict(zip(learners, families, strict=True))


@dataclass
class Lookup:
    """An array indexed by labels, at far less cost than `sel`."""

    values: Array  # with any replicates on the last axis
    positions: dict[Hashable, dict[Any, int]]

    def __getitem__(self, place: Place) -> Any:
        index = (
            at[place[dim]] if dim in place else slice(None) for dim, at in self.positions.items()
        )
        return self.values[tuple(index)]


def _positions(results: xr.Dataset, dim: Hashable) -> dict[Any, int]:
    return _numbered(listed(results.variables[dim]))


def _numbered(labels: Iterable[Any]) -> dict[Any, int]:
    return {label: position for position, label in enumerate(labels)}
