"""The numbers that one job gives."""

from dataclasses import dataclass, field

import numpy as np

from simlab.core.data import Array
from simlab.core.layout import VARIABLES, blank, widened
from simlab.engine.methods import Methods


@dataclass
class Measurements:
    """Result variables without their `generator` and `n` axes, for R replicates."""

    sizes: dict[str, int]
    arrays: dict[str, Array] = field(default_factory=dict)
    failures: list[tuple[str, int, str]] = field(default_factory=list)  # learner, replicate, reason

    @classmethod
    def of(cls, methods: Methods, replicates: int) -> "Measurements":
        sizes = {"learner": len(methods.owners), "loss": len(methods.losses)}
        return cls(sizes | {"estimator": len(methods.estimators), "replicate": replicates})

    def variable(self, name: str) -> Array:
        if name not in self.arrays:
            self.arrays[name] = blank(name, self.sizes)
        return self.arrays[name]

    def put(self, name: str, at: tuple[slice | int, ...], values: Array | str | None) -> None:
        """Store values (R, L), or (R, extra, L) for a variable with a padded last axis."""
        if values is None:
            return
        if isinstance(values, np.ndarray):
            values = values.transpose(-1, *range(values.ndim - 1))
            if values.ndim == 3:
                self.arrays[name] = widened(self.variable(name), values.shape[2])
                at = (*at, slice(values.shape[2]))
        self.variable(name)[at] = values

    def first(self, count: int) -> "Measurements":
        """Only the first `count` replicates."""
        if count >= self.sizes["replicate"]:
            return self
        arrays = {}
        for name, array in self.arrays.items():
            dims = VARIABLES[name].dims
            at = tuple(slice(count if dim == "replicate" else None) for dim in dims)
            arrays[name] = array[at].copy()
        failures = [failure for failure in self.failures if failure[1] < count]
        return Measurements(self.sizes | {"replicate": count}, arrays, failures)
