"""Everything that a study's numbers depend on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from simlab.core.data import Array
from simlab.core.errors import unknown
from simlab.core.layout import SCENARIO, VARIABLES
from simlab.engine.methods import Methods
from simlab.generators import Generator


class Splitting(NamedTuple):
    """How the estimators split a typical dataset of one scenario."""

    fits: list[int]  # for each estimator, how many models a plain loop would fit
    groups: list[float]  # how many it keeps whole; 0 if it splits them, NaN if there are none
    splits: int  # the most that any of them makes
    tails: Array  # the shapes that their training sets give to the predictions' tails


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A grid of scenarios, and the methods to try in each. `checks.checked` completes one."""

    generators: Mapping[str, Generator]
    n: tuple[int, ...]
    methods: Methods
    replicates: int
    seed: int
    test_points: int
    precision: float | None = None
    min_replicates: int | None = None
    name: str | None = None
    splitting: Mapping[tuple[str, int], Splitting] = field(default_factory=dict)  # by scenario
    fewer: Mapping[tuple[str, int], int] = field(default_factory=dict)  # than `replicates`
    nodes: int = 0  # the most coordinates that a model's deviation can have, if that is kept

    def changed(self, **changes: Any) -> Self:
        """A copy with other values in some fields, which are not checked again.

        A new number of `replicates` is that of every scenario.
        """
        for name in changes:
            if name not in vars(self):
                raise unknown("field to change", name, vars(self))
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        if "replicates" in changes:
            vars(other).update(fewer={})
        vars(other).update(changes)
        return other

    def replicates_in(self, g: int, i: int) -> int:
        """Those of the scenario with this generator and n, by position."""
        if not self.fewer:
            return self.replicates
        return self.fewer.get((list(self.generators)[g], self.n[i]), self.replicates)

    @property
    def deployments(self) -> list[str]:
        """The names of the generators' deployments, in the order in which they first occur."""
        names = (name for each in self.generators.values() for name in each.deployments())
        return list(dict.fromkeys(filter(None, names)))

    @property
    def sizes(self) -> dict[str, int]:
        """The lengths of the results' dimensions."""
        return {
            "generator": len(self.generators),
            "n": len(self.n),
            "learner": len(self.methods.owners),
            "loss": len(self.methods.losses),
            "estimator": len(self.methods.estimators),
            "replicate": self.replicates,
        }

    @property
    def variables(self) -> list[str]:
        """The per-scenario variables that the results will have."""
        methods = self.methods
        intervals = any(e.coverage > 0 for e in methods.estimators.values())
        optional = {
            ("lower", "upper"): intervals,
            ("p_value",): intervals and methods.compares,
            ("no_interval",): any(e.withholds for e in methods.estimators.values()),
            ("trained_error", "trained_error_se"): "trained" in methods.keep,
            ("deployed_error", "deployed_error_se"): bool(self.deployments),
            ("repeat_estimate",): "repeats" in methods.keep,
            ("split_estimate", "split_variance", "split_size"): "splits" in methods.keep,
            ("deviation", "deviation_method"): "decomposition" in methods.keep,
            ("true_error_noise",): any(len(span) > 1 for span in methods.spans.values()),
            ("chosen", "tuned_estimate", "best_error", "regret_bias"): any(
                part.learner.traits.selects for part in methods.parts.values()
            ),
        }
        absent = {name for names, present in optional.items() if not present for name in names}
        return [name for name in VARIABLES if name not in absent]

    @property
    def nbytes(self) -> int:
        """The size of the results in memory."""
        repeats = max(scheme.repeats for scheme in self.methods.schemes.values())
        splits = max((each.splits for each in self.splitting.values()), default=1)
        padded = {"split": splits, "repeat": repeats, "deployment": len(self.deployments)}
        sizes = self.sizes | padded | {"node": self.nodes}
        return sum(
            np.dtype(dtype).itemsize * math.prod(sizes[dim] for dim in (*SCENARIO, *dims))
            for dims, dtype, _ in map(VARIABLES.__getitem__, self.variables)
        )
