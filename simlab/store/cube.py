"""A study's results while they are filled in, and as an xarray Dataset."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from simlab.core.data import Array
from simlab.core.layout import FORMAT_VERSION, PADDED, SCENARIO, VARIABLES, blank, widened
from simlab.core.status import Status
from simlab.core.versions import versions
from simlab.engine.design import Design
from simlab.engine.measurements import Measurements
from simlab.engine.methods import Methods
from simlab.store.coordinates import generator_coordinates, method_coordinates
from simlab.store.datasets import assemble
from simlab.store.specification import specification
from simlab.store.theory import known_tails

_FLAGS = {
    "flag_values": np.array(list(Status), np.int8),
    "flag_meanings": " ".join(status.name.lower() for status in Status),
}

Index = tuple[int, int]  # of a scenario: its generator and its n


class Part(NamedTuple):
    """Some of a study's methods, by label, with or without their true errors."""

    learners: tuple[str, ...]
    losses: tuple[str, ...]
    estimators: tuple[str, ...]
    truth: bool = True

    @classmethod
    def whole(cls, methods: Methods) -> "Part":
        return cls(tuple(methods.learners), tuple(methods.losses), tuple(methods.estimators))

    def of(self, methods: Methods) -> Methods:
        return methods.only(self.learners, self.losses, self.estimators)

    def places(self, methods: Methods) -> dict[str, Sequence[int]]:
        """Where it lies on the axes of all the `methods`."""
        losses = list(methods.losses)
        estimators = list(methods.estimators)
        spans = methods.spans
        return {
            "learner": [place for label in self.learners for place in spans[label]],
            "loss": [losses.index(label) for label in self.losses],
            "estimator": [estimators.index(label) for label in self.estimators],
        }


class Cube:
    """The result variables of a study, all `not_run` at first."""

    def __init__(self, design: Design) -> None:
        self.design = design
        sizes = design.sizes
        self.specification = specification(design)  # before any user's function has run
        self.scenarios: list[Index] = [
            (g, i) for g in range(sizes["generator"]) for i in range(sizes["n"])
        ]
        leading = sizes["generator"], sizes["n"]
        self.arrays = {name: blank(name, sizes, leading) for name in design.variables}
        self.spans = design.methods.spans
        self.stopped: dict[Index, str] = {}  # why, under `precision`
        self._reasons: dict[str, int] = {}
        self._failed: dict[tuple[Index, str], Array] = {}  # each replicate's reason, or -1

    @cached_property
    def tails(self) -> dict[str, tuple[tuple[str, ...], Array]]:
        """What theory knows of the errors' tails, as variables with their dimensions."""
        return known_tails(self.design)

    def insert(
        self, scenario: Index, start: int, measured: Measurements, part: Part | None = None
    ) -> None:
        """Store replicates from `start` on, of a `part` of the methods or else of them all."""
        methods = self.design.methods
        places = None if part is None or part == Part.whole(methods) else part.places(methods)
        for name, values in measured.arrays.items():
            dims = VARIABLES[name].dims
            axes = [dim for dim in dims if dim not in ("replicate", *PADDED)]
            at: list[Any] = [slice(None)] * len(axes)
            if places:
                at = [*np.ix_(*(places[dim] for dim in axes))]
            if "replicate" in dims:
                at.append(slice(start, start + measured.sizes["replicate"]))
            else:  # replicates that all failed know no truth method
                values = np.where(values == "", self.arrays[name][scenario][tuple(at)], values)
            if dims[-1] in PADDED:
                self.arrays[name] = widened(self.arrays[name], values.shape[-1])
                at.append(slice(values.shape[-1]))
            self.arrays[name][scenario][tuple(at)] = values
        for learner, replicate, reason in measured.failures:
            if (codes := self._failed.get((scenario, learner))) is None:
                codes = self._failed[scenario, learner] = np.full(self.design.replicates, -1, "i4")
            codes[start + replicate] = self._reasons.setdefault(reason, len(self._reasons))

    def stop(self, scenario: Index, count: int, reason: str) -> None:
        """End a scenario at `count` replicates, even if an earlier run stored more."""
        self.stopped[scenario] = reason
        for name, array in self.arrays.items():
            dims, _, fill = VARIABLES[name]
            if "replicate" in dims:
                np.moveaxis(array[scenario], dims.index("replicate"), 0)[count:] = fill

    def dataset(self) -> xr.Dataset:
        design = self.design
        variables: dict[str, Any] = {}
        for name, array in self.arrays.items():
            dims = VARIABLES[name].dims
            if dims[-1] == "deployment":
                array = self._by_name(array)
            elif dims[-1] in PADDED:
                array = widened(array, length := self._length(dims[-1]))[..., :length]
            flags = _FLAGS if name.endswith("status") else None
            variables[name] = (*SCENARIO, *dims), array, flags
        ran = self.arrays["truth_status"][:, :, 0, 0] != Status.NOT_RUN.value
        variables["replicates"] = SCENARIO, ran.sum(2)
        variables |= _bayes_errors(design) | _splitting(design) | self.tails
        if self.stopped:
            reasons = np.reshape([self.stopped[each] for each in self.scenarios], ran.shape[:2])
            variables["stopped"] = SCENARIO, reasons
        coordinates = generator_coordinates(design.generators) | method_coordinates(design.methods)
        coordinates |= {"n": list(design.n), "replicate": np.arange(design.replicates)}
        if names := design.deployments:
            coordinates["deployment"] = names
        return assemble(variables, coordinates, self._attributes())

    def _by_name(self, array: Array) -> Array:
        """From each generator's own order of deployments to that of the whole design."""
        names = self.design.deployments
        named = np.full((*array.shape[:-1], len(names)), np.nan)
        for g, generator in enumerate(self.design.generators.values()):
            for position, name in zip(
                range(array.shape[-1]), generator.deployments(), strict=False
            ):
                if name:
                    named[g, ..., names.index(name)] = array[g, ..., position]
        return named

    def _length(self, dim: str) -> int:
        """Of a padded axis, without the room that estimators of an earlier run needed."""
        arrays = [array for name, array in self.arrays.items() if dim in VARIABLES[name].dims]
        length: int = max(array.shape[-1] for array in arrays)
        while length > 1 and all(np.isnan(a[..., length - 1 : length]).all() for a in arrays):
            length -= 1
        return length

    def failures(self) -> list[dict[str, Any]]:
        """Each reason for which a learner failed in a scenario, with its first replicate."""
        generators = list(self.design.generators)
        reasons = list(self._reasons)
        found = []
        for ((g, i), learner), codes in sorted(self._failed.items(), key=lambda item: item[0]):
            # A stored failure may be that of an estimator which has since been removed.
            span = slice(self.spans[learner].start, self.spans[learner].stop)
            failed = self.arrays["status"][g, i, span].max((0, 1, 2)) == Status.FAILED
            failed |= self.arrays["truth_status"][g, i, span].max((0, 1)) == Status.FAILED
            replicates = np.flatnonzero(failed & (codes >= 0))
            distinct = np.unique(codes[replicates], return_index=True, return_counts=True)
            found += [
                {"generator": generators[g], "n": self.design.n[i], "learner": learner}
                | {"reason": reasons[code], "count": int(count), "replicate": int(replicates[at])}
                for code, at, count in sorted(zip(*distinct, strict=True), key=lambda row: row[1])
            ]
        return found

    def _attributes(self) -> dict[str, Any]:
        seed = self.design.seed
        return {
            "format_version": FORMAT_VERSION,
            "seed": seed if seed < 2**63 else str(seed),
            "specification": json.dumps(self.specification),
            "versions": json.dumps(versions()),
            "failures": json.dumps(self.failures()),
        }


def _bayes_errors(design: Design) -> dict[str, Any]:
    """Under each generator's first deployment."""
    errors = np.full((2, len(design.generators), len(design.methods.losses)), np.nan)
    for g, generator in enumerate(design.generators.values()):
        law = generator.first_deployment().law
        for j, loss in enumerate(design.methods.losses.values()):
            if risk := law.bayes_risk(loss):
                errors[:, g, j] = risk.value, risk.se
    dims = "generator", "loss"
    return {"bayes_error": (dims, errors[0]), "bayes_error_se": (dims, errors[1])}


def _splitting(design: Design) -> dict[str, Any]:
    """`fits`, by generator only where they differ, and `groups` and `repeats` if of use."""
    grid = [[design.splitting[label, n] for n in design.n] for label in design.generators]
    dims = *SCENARIO, "estimator"
    fits = np.array([[each.fits for each in row] for row in grid])
    groups = np.array([[each.groups for each in row] for row in grid], float)
    variables: dict[str, Any] = {
        "fits": (dims[1:], fits[0]) if (fits == fits[0]).all() else (dims, fits)
    }
    if not np.isnan(groups).all():
        variables["groups"] = dims, groups
    if "splits" in design.methods.keep:
        repeats = [estimator.own_scheme.repeats for estimator in design.methods.estimators.values()]
        variables["repeats"] = ("estimator",), np.array(repeats)
    return variables
