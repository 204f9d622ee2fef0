"""Digests that change with any edit to a component that could change its numbers.

Each covers the whole component. A digest of one short value would give that value away.
"""

import ast
import enum
import inspect
import sys
from collections.abc import Mapping
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import numpy as np

from simlab.core.component import Component
from simlab.core.identity.bytecode import behaviour, is_users, nested, operands
from simlab.core.identity.definition import Definition
from simlab.core.identity.seed_key import attributes, digest, seed_key
from simlab.core.identity.source import function_syntax, plain


def fingerprint(value: object, path: bool = True) -> str:
    """Of the settings, the user's bytecode and all that it reads. `path` is as in `SeedKey`."""
    walk = _Fingerprint(path)
    return digest([walk.define(value), walk.bytecode])


def statement_fingerprint(statement: object) -> str:
    """Without simlab's own functions, which a release may edit and the statement's text names."""
    walk = _WithoutOwnFunctions()
    return digest([walk.define(statement), walk.bytecode])


def fingerprints(value: object) -> dict[str, str | None]:
    """The `fingerprint`, and two that do not depend on the version of Python.

    `portable` has the syntax in place of the bytecode, and is None if some source is not at hand.
    `without_code` has neither.
    """
    walk = _Fingerprint()
    defined = walk.define(value)
    syntax = [function_syntax(f.__code__) for f in walk.functions]
    return {
        "fingerprint": digest([defined, walk.bytecode]),
        "portable": digest([defined, "syntax", plain(syntax)]) if all(syntax) else None,
        "without_code": digest(defined),
    }


class _Fingerprint(Definition):
    """Exact about what is the user's, and blind to what an upgrade of a library may rearrange."""

    def __init__(self, path: bool = True) -> None:
        super().__init__(path)
        self.functions: list[FunctionType] = []
        self.bytecode: list[Any] = []

    def number(self, value: Any) -> Any:
        """max_features=1 is one feature, and 1.0 is all of them."""
        return int(value) if isinstance(value, Integral) else {"float": float(value).hex()}

    def mapping(self, value: Mapping[Any, Any]) -> Any:
        return {"items": [[self.define(key), self.define(each)] for key, each in value.items()]}

    def array(self, value: Any) -> Any:
        if isinstance(value, np.ma.MaskedArray):
            return [self.array(value.data), self.array(np.ma.getmaskarray(value))]
        kind = value.dtype.name if value.dtype.kind in "biufcmM" else None
        return [kind, value.shape, super().array(value)]

    def state(self, value: Any) -> Mapping[str, Any]:
        if isinstance(value, enum.Enum):
            return {"name": value.name, "value": value.value}
        return super().state(value)

    def component(self, value: Component) -> dict[str, Any]:
        state = super().component(value)
        if is_users(type(value).__module__):
            held = attributes(value).items()
            return state | {k: each for k, each in held if self.path or k != value.path_field}
        # To a built-in component 1 is 1.0, but a path's values may go on to a library's model.
        return {
            name: seed_key(each) if name != value.path_field and _is_numbers(each) else each
            for name, each in state.items()
        }

    def model(self, value: Any) -> dict[str, Any]:
        output = attributes(value).get("_sklearn_output_config")  # from `set_output`
        return _without_defaults(value, super().model(value)) | ({"out": output} if output else {})

    def library_object(self, value: Any) -> dict[str, Any]:
        return _without_defaults(value, super().library_object(value))

    def frame(self, value: Any) -> dict[str, Any]:
        import pandas as pd

        if isinstance(value, pd.DataFrame):
            columns = [_column(column) for _, column in value.items()]
            return {"values": columns, "columns": value.columns, "rows": value.index}
        if isinstance(value, pd.Series):
            return {"values": _column(value), "name": value.name, "rows": value.index}
        state = super().frame(value)
        if isinstance(value, pd.Index):
            return state | {"names": list(value.names)}
        if isinstance(value, pd.Categorical):
            return state | {"categories": value.categories, "ordered": value.ordered}
        if hasattr(value, "coords"):  # xarray, which the engine does not import
            labels = {name: each.values for name, each in value.coords.items()}
            return state | {"dims": value.dims, "coords": labels}
        return state

    def kind(self, cls: type) -> Any:
        return super().kind(cls) if is_users(cls.__module__) else _public_name(cls)

    def bases(self, cls: type) -> list[str]:
        own = (each for each in cls.__mro__ if is_users(each.__module__))
        return [_public_name(base) for each in own for base in each.__bases__]

    def members(self, members: Mapping[str, Any]) -> Any:
        """Without the _sunder_ names, which `enum` adds."""
        own = {k: each for k, each in members.items() if not ("._" in k and _is_sunder(k))}
        return self.define(own)

    def function(self, f: FunctionType) -> Any:
        if not is_users(f.__module__) and _is_exported(f):
            return _public_name(f)
        if id(f) in self.seen or not is_users(f.__globals__.get("__name__")):
            return super().function(f)
        counters = operands(f.__code__, "STORE_ATTR")
        held = {name: each for name, each in sorted(vars(f).items()) if name not in counters}
        return [super().function(f), self.define(held)]

    def imported(self, module: ast.Module) -> str:
        return digest(plain(module))

    def body(self, f: FunctionType) -> str:
        self.functions.append(f)
        self.bytecode.append([behaviour(each, self.define) for each in nested(f.__code__)])
        return ""


class _WithoutOwnFunctions(_Fingerprint):
    def function(self, f: FunctionType) -> Any:
        return (
            None if f.__globals__.get("__name__", "").startswith("simlab.") else super().function(f)
        )


def _column(series: Any) -> Any:
    """Without the class that holds the values, which depends on what is installed."""
    return series.array if series.dtype == "category" else series.to_numpy()


def _is_numbers(value: object) -> bool:
    return isinstance(value, Real) or (isinstance(value, tuple) and all(map(_is_numbers, value)))


def _is_sunder(name: str) -> bool:
    return name.endswith("_") and not name.endswith("__")


def _is_exported(f: FunctionType) -> bool:
    return getattr(sys.modules.get(f.__module__), f.__qualname__, None) is f


def _public_name(named: Any) -> str:
    """With its package but not its module, since libraries move things between private ones."""
    package = "" if is_users(named.__module__) else named.__module__.partition(".")[0]
    return f"{package}.{named.__name__}"


def _without_defaults(value: object, state: dict[str, Any]) -> dict[str, Any]:
    """So that a library may gain an option. If a default changes, the recheck notices."""
    constructor = type(value).__init__
    if is_users(type(value).__module__) or not inspect.isfunction(constructor):
        return state
    defaults = {name: p.default for name, p in inspect.signature(constructor).parameters.items()}

    def is_default(name: str, given: object) -> bool:
        simple = given is None or isinstance(given, str | Real | tuple)
        return simple and name in defaults and repr(given) == repr(defaults[name])

    return {name: each for name, each in state.items() if not is_default(name, each)}
