"""The results of several studies as those of one, so that a figure can span them."""

import json
from collections.abc import Mapping

import numpy as np
import xarray as xr

from simlab.core.errors import InputError
from simlab.core.layout import SCENARIO
from simlab.core.status import Status
from simlab.plots.style import typed
from simlab.summary.cells import variable

_COMMON = ("learner", "loss", "estimator")
_STATUSES = ("status", "truth_status")


def combined(studies: Mapping[str, xr.Dataset]) -> xr.Dataset:
    """Studies that differ only in n are joined along it. Otherwise their generators stand side by
    side. Either way `study` selects. Only the learners, losses and estimators in all are kept.
    """
    if not studies:
        raise InputError("There are no studies to draw. Give results, or a dict of them by name.")
    for results in studies.values():
        variable(results, "estimate")
    parts = {name: _drawable(results) for name, results in studies.items()}
    if len(parts) == 1:
        [(name, results)] = studies.items()
        return results.assign_coords(study=name)
    learners = {json.dumps(typed(part, "learner")) for part in parts.values()}
    if len(learners) > 1 and all(part.sizes["learner"] == 1 for part in parts.values()):
        parts = {
            f"{name} ({part.learner.item()})": _own_learner(part) for name, part in parts.items()
        }
    common = {dim: _common(list(parts.values()), dim) for dim in _COMMON}
    parts = {name: part.sel(common) for name, part in parts.items()}
    generators = {json.dumps(typed(part, "generator")) for part in parts.values()}
    sizes = [n for part in parts.values() for n in part["n"].values]
    if len(generators) == len(learners) == 1 and len(set(sizes)) == len(sizes):
        named = [p.assign_coords(study=("n", [name] * p.sizes["n"])) for name, p in parts.items()]
        return _joined(named, "n")
    labelled = [_own_generators(*each) for each in zip(studies, parts, parts.values(), strict=True)]
    settings = {c for part in labelled for c in part.coords if part[c].dims == ("generator",)}
    for at, part in enumerate(labelled):
        unset = "generator", np.full(part.sizes["generator"], np.nan)
        labelled[at] = part.assign_coords(dict.fromkeys(settings - {*part.coords}, unset))
    return _joined(labelled, "generator")


def _drawable(results: xr.Dataset) -> xr.Dataset:
    """Without what is kept of single splits, which no figure reads."""
    if lost := {*SCENARIO, *_COMMON} - set(results.dims):
        raise InputError(
            f"Studies are joined whole, but one has lost its {min(lost)!r}. Select with a list, "
            f"as in .sel({min(lost)}=[...]), or give the selector to the figure."
        )
    return results.drop_dims(["repeat", "split"], errors="ignore")


def _common(parts: list[xr.Dataset], dim: str) -> list[str]:
    each = [part[dim].values.tolist() for part in parts]
    if not (common := [label for label in each[0] if all(label in labels for labels in each)]):
        raise InputError(
            f"The studies have no {dim} in common: they have {each!r:.200}. "
            "Give the same label to those that should be compared."
        )
    return common


def _own_learner(part: xr.Dataset) -> xr.Dataset:
    label = ["each study's own"]
    return part.assign_coords(learner=label, family=("learner", label))


def _own_generators(name: str, title: str, part: xr.Dataset) -> xr.Dataset:
    own = part["generator"].values.tolist()
    labels = [title] if len(own) == 1 else [f"{title}: {label}" for label in own]
    return part.assign_coords(generator=labels, study=("generator", [name] * len(own)))


def _joined(parts: list[xr.Dataset], dim: str) -> xr.Dataset:
    """A replicate or a sample size that a study lacks counts as not run."""
    shared = [name for name in parts[0].data_vars if all(name in part for part in parts)]
    gaps = dict.fromkeys(_STATUSES, int(Status.NOT_RUN)) | {"replicates": 0}
    return xr.concat(
        [part[shared] for part in parts],
        dim,
        data_vars="minimal",
        coords="minimal",
        compat="override",
        join="outer",
        fill_value=gaps,
    )
