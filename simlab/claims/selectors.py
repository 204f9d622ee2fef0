"""Selectors, such as `n=30` or `family="ridge"`, and the labels that they pick."""

import math
from collections.abc import Hashable, Iterable, Mapping
from itertools import compress
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr

from simlab.core.errors import InputError, unknown
from simlab.core.layout import PADDED

Selectors = Mapping[str, Any]
_INNER = ("replicate", *PADDED)


def coordinate(results: xr.Dataset, key: str) -> xr.Variable:
    """The coordinate that a selector or a trend names; `K` stands for `folds`."""
    name = "folds" if key == "K" and key not in results.coords else key
    if name not in results.coords or name in _INNER:
        raise unknown("selector", key, [*(c for c in results.coords if c not in _INNER), "K"])
    return results.variables[name]


def dimension(results: xr.Dataset, key: str) -> Hashable | None:
    """The dimension along which `key` selects; None if the results were sliced down to it."""
    return next(iter(coordinate(results, key).dims), None)


def listed(labels: xr.Variable) -> list[Any]:
    """A coordinate's labels, also if it was sliced down to one."""
    return list(labels.values.ravel().tolist())


def is_single(wanted: object) -> bool:
    return isinstance(wanted, str) or not isinstance(wanted, Iterable)


def matches(results: xr.Dataset, key: str, wanted: Any) -> np.ndarray:
    """Which entries of the coordinate `key` are wanted. A family's label picks all its learners."""
    known = listed(coordinate(results, key))
    aliases = listed(results.variables["family"]) if key == "learner" else known
    found = np.full(len(known), False)
    for one in [wanted] if is_single(wanted) else wanted:
        hits = [_same(one, each) for each in known]
        hits = hits if any(hits) else [_same(one, each) for each in aliases]
        if not any(hits):
            labels = (show(each) for each in known + aliases if each == each)
            raise unknown(key, one, dict.fromkeys(labels))
        found |= hits
    return found


def masks(results: xr.Dataset, selectors: Selectors) -> dict[Hashable, np.ndarray]:
    """Which labels all the selectors leave, on each dimension that they touch."""
    found: dict[Hashable, np.ndarray] = {}
    for key, wanted in selectors.items():
        mask = matches(results, key, wanted)
        if (dim := dimension(results, key)) is not None:
            mask = found[dim] = found.get(dim, mask) & mask
        if not mask.any():
            raise InputError(
                f"No {dim or key} matches {written(selectors)}, so the selection covers nothing. "
                "Loosen a selector."
            )
    return found


def picked(results: xr.Dataset, selectors: Selectors) -> dict[Hashable, list[Any]]:
    """The labels under the `masks`."""
    kept = masks(results, selectors).items()
    return {dim: list(compress(listed(results.variables[dim]), mask)) for dim, mask in kept}


def show(label: object) -> str:
    return f"{label:g}" if isinstance(label, float) else str(label)


def written(selectors: Selectors) -> str:
    return ", ".join(f"{key}={_plain(wanted)!r}" for key, wanted in selectors.items())


def _plain(wanted: object) -> object:
    return wanted.tolist() if isinstance(wanted, np.generic | np.ndarray) else wanted


def _same(wanted: object, label: object) -> bool:
    if isinstance(wanted, Real) and isinstance(label, Real):
        return math.isclose(wanted, label, rel_tol=1e-9)
    return isinstance(wanted, str) and wanted == label
