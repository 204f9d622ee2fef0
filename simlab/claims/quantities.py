"""Quantities that have a value in each replicate, and counts known without simulation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import xarray as xr

from simlab.claims.calls import called
from simlab.claims.expressions import EXACT, QUANTITY, Expression, Source
from simlab.claims.library import Labelled, Library
from simlab.claims.selectors import matches
from simlab.core.errors import InputError, unknown
from simlab.losses.tails import BOUNDED
from simlab.summary.cells import bare_variable, variable
from simlab.summary.known import bare_shapes, known_shapes
from simlab.summary.paths import model_paths
from simlab.summary.selection import offered_names, select
from simlab.summary.targets import TARGETS, described, truth

Labels = str | Sequence[str] | None
Derivation = Callable[[xr.Dataset], xr.DataArray]
#: A quantity, a function of the results, or the name of one of their variables.
QuantityLike = Expression | Derivation | str


class EstimateSource(Source):
    """A quantity that estimates each learner's error, and so has a bias and an RMSE."""


@cache
def shapes_of(name: str) -> Callable[[xr.Dataset], xr.Variable]:
    """Reads what is known of a stored variable's tail. The same object each time, to be shared."""
    return partial(bare_shapes, name=name)


def stored(name: str, **selectors: Any) -> Source:
    """A variable of the results."""

    def read(library: Library) -> Labelled:
        array = bare_variable(library.results, name)
        if "replicate" in array.dims and array.dtype != bool:
            return array
        return _per_replicate(library.results[name], library, name)

    return Source(called(name, **selectors), read, shapes=shapes_of(name)).where(**selectors)


def estimate(estimator: Labels = None, **selectors: Any) -> EstimateSource:
    """An estimator's estimate; without a label, every estimator's in turn."""
    text = called("estimate", estimator, **selectors)
    source = EstimateSource(text, stored("estimate").array, shapes=shapes_of("estimate"))
    return source.where(estimator=estimator, **selectors)


def true_error(target: str = "conditional", **selectors: Any) -> Source:
    """The true error of the model fitted to all n rows; with `target`, in that deployment."""
    shown = None if target == "conditional" else target
    source = of_target(target).where(**selectors)
    return replace(source, text=called("true_error", target=shown, **selectors))


def of_target(target: str, suffix: str = "") -> Source:
    """A target's truth, or with the suffix "_se" its standard error."""
    name = described(str(target)).variable + suffix
    if isinstance(target, str) and target in TARGETS:
        return stored(name)
    return Source(
        name,
        lambda library: truth(library.results, target, suffix),
        shapes=shapes_of(name),
        deployment=target,
    )


def smallest(estimators: Sequence[str], **selectors: Any) -> EstimateSource:
    """The least of several estimators' estimates. It can stand for an estimator in any measure."""
    if isinstance(estimators, str) or len(estimators) < 2:
        raise InputError(f"smallest() needs a list of two or more estimators, not {estimators!r}.")

    def read(library: Library) -> xr.DataArray:
        wanted = matches(library.results, "estimator", estimators)
        return library.results["estimate"].isel(estimator=wanted).min("estimator", skipna=False)

    def shapes(results: xr.Dataset) -> xr.DataArray:
        known = known_shapes(results, "estimate")
        if "estimator" not in known.dims:
            return known
        return known.isel(estimator=matches(results, "estimator", estimators)).min("estimator")

    text = called("smallest", *estimators, **selectors)
    return EstimateSource(text, read, shapes=shapes).where(**selectors)


def derived(function: Derivation, name: str | None = None, **selectors: Any) -> EstimateSource:
    """Your own quantity: `function(results)` returns a DataArray over `replicate`."""
    label = name or getattr(function, "__name__", "derived").replace("<lambda>", "derived")

    def read(library: Library) -> xr.DataArray:
        return _per_replicate(library.derive(function), library, label)

    def shapes(results: xr.Dataset) -> xr.DataArray:
        return known_shapes(results).clip(min=0)  # a function of bounded losses may be unbounded

    text = called(label, **selectors)
    return EstimateSource(text, read, shapes=shapes, derivation=function).where(**selectors)


def selected(estimator: str | None = None, **selectors: Any) -> Source:
    """The true error of the model that `estimator` picks on a path, or that `Tuned` picked."""
    return _choice("selected", "true_error", estimator, selectors)


def chosen(estimator: str | None = None, **selectors: Any) -> Source:
    """The complexity of the `selected` model."""
    source = _choice("chosen", "chosen", estimator, selectors)
    return replace(source, shapes=lambda _: xr.DataArray(BOUNDED))


def picks(name: str, estimator: str | None = None, **selectors: Any) -> Source:
    """1 where the `selected` model is the candidate of this name, and else 0."""
    source = chosen(estimator, **selectors)

    def read(library: Library) -> xr.DataArray:
        offered = offered_names(library.results, estimator)
        families = [family for family, names in offered.items() if name in names]
        if not families:
            raise unknown("candidate", name, [each for own in offered.values() for each in own])
        choices: xr.Dataset = library.derive(select, estimator).sel(family=families)
        return (choices["chosen_name"] == name).where(choices["chosen"].notnull())

    text = called("picks", name, estimator, **selectors)
    return Source(text, read, shapes=source.shapes).where(**selectors)


def regret(estimator: str | None = None, **selectors: Any) -> Source:
    """The true error of the `selected` model minus the least true error on its path."""
    return _choice("regret", "regret", estimator, selectors)


def optimism(estimator: str | None = None, **selectors: Any) -> Source:
    """The true error of the `selected` model minus the estimate that selected it."""
    return _choice("optimism", "optimism", estimator, selectors)


def best_error(**selectors: Any) -> Source:
    """The least true error on a complexity path, a `Tuned` learner's included."""

    def read(library: Library) -> xr.DataArray:
        if "chosen" not in library.results or library.results["chosen"].isnull().all():
            return on_paths(library)
        tuned: xr.DataArray = library.derive(select, None)["best_error"]
        if not model_paths(library.results):
            return tuned
        return xr.concat([on_paths(library), tuned], "family", coords="minimal", compat="override")

    def on_paths(library: Library) -> xr.DataArray:
        # The truth does the choosing, so that no estimator's failures spoil it.
        errors = library.results["true_error"].drop_vars("estimator", errors="ignore")
        results = library.results.drop_vars("estimator").drop_dims("estimator", errors="ignore")
        oracle = results.assign(estimate=errors).assign_coords(estimator="truth")
        return select(oracle, "truth")["best_error"]

    return Source(called("best_error", **selectors), read).where(**selectors)


def fits(estimator: Labels = None, **selectors: Any) -> Source:
    """How many models a plain loop would fit for one estimate."""
    text = called("fits", estimator, **selectors)
    source = Source(text, lambda library: variable(library.results, "fits"), kind=EXACT)
    return source.where(estimator=estimator, **selectors)


def sample_size(**selectors: Any) -> Source:
    """n, the number of rows in a dataset."""
    return Source("n", lambda library: library.results["n"], kind=EXACT).where(**selectors)


def quantity(given: QuantityLike, **selectors: Any) -> Expression:
    """Whatever may stand for a quantity, as one."""
    if isinstance(given, str):
        given = stored(given)
    elif id(given) == id(true_error):  # written without its brackets
        given = true_error()
    elif callable(given):
        given = derived(given)
    if not isinstance(given, Expression) or given.kind != QUANTITY:
        raise InputError(
            f"Expected a per-replicate quantity, such as true_error() or estimate('loo'), but got "
            f"{given!r}. For your own, pass a function of the results."
        )
    return given.where(**selectors)


def _choice(name: str, field: str, estimator: str | None, selectors: dict[str, Any]) -> Source:
    if "complexity" in selectors or not isinstance(estimator, str | None):
        raise InputError(
            f"{called(name, estimator, **selectors)} must let one estimator choose from a whole "
            "path. Name one estimator, and select the path with family=."
        )

    def read(library: Library) -> xr.DataArray:
        choices: xr.Dataset = library.derive(select, estimator)
        return choices[field]

    return Source(called(name, estimator, **selectors), read).where(**selectors)


def _per_replicate(array: object, library: Library, name: str) -> xr.DataArray:
    replicates = library.results.variables["replicate"]
    if (
        not isinstance(array, xr.DataArray)
        or "replicate" not in array.dims
        or not (
            array.coords.variables.get("replicate") is replicates
            or np.array_equal(array["replicate"].values, replicates)
        )
    ):
        found = dict(array.sizes) if isinstance(array, xr.DataArray) else type(array).__name__
        raise InputError(
            f"The quantity {name!r} must be a DataArray over all {len(replicates)} replicates, but "
            f"it is {found}. Leave the averaging to mean(), median() or probability()."
        )
    if array.dtype != bool:
        return array
    # A comparison turns a failed fit's NaN into False, where it would pass for data.
    raise InputError(
        f"The quantity {name!r} is boolean, which hides failed fits. Return the numbers, and "
        "compare them in the claim: probability(derived(f) > 0)."
    )
