"""One generator at many settings."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from itertools import product
from typing import Any

from simlab.core.component import Component
from simlab.core.errors import InputError, unknown
from simlab.core.labels import labelled
from simlab.generators.base import Generator
from simlab.generators.custom import as_generator


def sweep(generator: Generator, /, **values: Any) -> dict[str, Generator]:
    """The generator at every combination of the values, by label; the last name varies fastest.

    A wrapped generator's parameters go by their own names, and a part's take its name first, as
    in `noise_df`. Numeric ones become coordinates on the results' `generator` dimension.
    """
    generator = as_generator(generator)
    routes = _routes(generator)
    for name, given in values.items():
        if name not in routes:
            raise unknown(f"parameter of {generator}", name, routes)
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"sweep has {name}={given!r}. Give a list of values for each name.")
    grid = product(*values.values())
    changes = ({routes[name]: v for name, v in zip(values, point, strict=True)} for point in grid)
    return labelled("generators", [_changed(generator, each) for each in changes], as_generator)


def _routes(component: Any) -> dict[str, tuple[str, ...]]:
    """For each parameter's name, the chain of fields that leads to it."""
    if not is_dataclass(component):
        return {}
    own = [field.name for field in fields(component) if field.init]
    routes: dict[str, tuple[str, ...]] = {}
    for name in own:
        if isinstance(part := getattr(component, name), Component):
            prefix = "" if name == "generator" else f"{name}_"
            routes |= {prefix + inner: (name, *route) for inner, route in _routes(part).items()}
    return routes | {name: (name,) for name in own}


def _changed(component: Any, changes: dict[tuple[str, ...], Any]) -> Any:
    """All at once, since a new p may be valid only with the new beta."""
    own = {route[0]: value for route, value in changes.items() if len(route) == 1}
    for name in {route[0] for route in changes if len(route) > 1}:
        inner = {route[1:]: v for route, v in changes.items() if route[0] == name and route[1:]}
        own[name] = _changed(own.get(name, getattr(component, name)), inner)
    return replace(component, **own)
