"""A component's name and settings, which key its random streams.

Any change to what this module gives changes users' results.
"""

import ctypes
import functools
import hashlib
import inspect
import json
import os
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from simlab.core.component import Component
from simlab.core.identity.bytecode import is_users

LONG = 100  # longer arrays are summed up by a digest
_ENCODER = json.JSONEncoder(sort_keys=True)


def seed_key(value: object) -> Any:
    """`value` as JSON-ready data. A user's function or class enters by its name alone."""
    return SeedKey().define(value)


def digest(defined: object) -> str:
    """128 stable bits, in hex, of JSON-ready data."""
    return hashlib.sha256(_ENCODER.encode(defined).encode()).hexdigest()[:32]


class SeedKey:
    """A walk through a value. Without `path`, a learner's complexity path is left out."""

    def __init__(self, path: bool = True) -> None:
        self.path = path
        self.open: list[Any] = []  # the values that are being defined, outermost first

    def define(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | np.bool_ | str):
            return value.item() if isinstance(value, np.generic) else value
        if isinstance(value, Real):
            return self.number(value)
        if any(value is outer for outer in self.open):
            return "itself"
        self.open.append(value)
        defined = self.compound(value)
        self.open.pop()
        return defined

    def number(self, value: Any) -> Any:
        """1 and 1.0 are the same setting."""
        if isinstance(value, Integral) or float(value).is_integer():
            return int(value)
        return float(value) if np.isfinite(float(value)) else str(float(value))

    def compound(self, value: Any) -> Any:
        if isinstance(value, Component) and not is_users(type(value).__module__):  # the usual case
            return self.instance(value)
        if isinstance(value, np.ndarray):
            return self.array(value)
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        if value is os.environ:  # most of it differs from one shell to the next
            return "os.environ"
        if isinstance(value, Mapping):
            return self.mapping(value)
        if isinstance(value, list | tuple | range):
            return self.brief([self.define(each) for each in value])
        if isinstance(value, set | frozenset):
            return self.brief(sorted((self.define(each) for each in value), key=json.dumps))
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, MethodType):
            return self.define({"method": value.__func__, "of": value.__self__})
        if isinstance(value, functools.partial):
            return self.define({"partial": value.func, "args": value.args, **value.keywords})
        if isinstance(value, FunctionType):
            return self.function(value)
        if isinstance(value, type):
            return self.kind(value)
        if isinstance(value, functools.cached_property):
            return self.define(value.func)
        if inspect.getattr_static(value, "__wrapped__", None):  # compiled, cached or static
            return self.define(value.__wrapped__)
        if (inspect.isroutine(value) or isinstance(value, np.ufunc)) and hasattr(value, "__name__"):
            return self.routine(value)
        return self.instance(value)

    def instance(self, value: Any) -> Any:
        state = {name: self.define(each) for name, each in self.state(value).items()}
        return {"class": self.kind(type(value)), **state}

    def mapping(self, value: Mapping[Any, Any]) -> Any:
        return self.brief({self.key(key): self.define(each) for key, each in value.items()})

    def key(self, key: object) -> str:
        return str(key) if isinstance(key, str | Real) else json.dumps(self.define(key))

    def brief(self, defined: Any) -> Any:
        return defined

    def array(self, value: Any) -> Any:
        if value.dtype.names:  # the padding between fields holds anything
            return self.define({name: value[name] for name in value.dtype.names})
        if value.size <= LONG or value.dtype.kind in "OT":
            return self.define(value.tolist())
        return {"shape": list(value.shape), "sha256": self.define(value.tobytes())}

    def function(self, f: FunctionType) -> Any:
        return f.__name__

    def routine(self, compiled: Any) -> Any:
        return compiled.__name__

    def kind(self, cls: type) -> Any:
        return cls.__name__

    def state(self, value: Any) -> Mapping[str, Any]:
        if isinstance(value, property):
            return {"get": value.fget}
        if isinstance(value, PurePath):
            return {"text": value.as_posix()}
        if isinstance(value, ctypes.CDLL):  # without the address at which it was loaded
            return {"text": value._name}
        if isinstance(value, Component):
            return self.component(value)
        if hasattr(value, "get_params"):
            return self.model(value)
        if hasattr(value, "to_numpy"):
            return self.frame(value)
        if isinstance(value, np.random.RandomState | np.random.Generator):
            return self.random(value)
        if type(value).__module__.startswith("scipy.stats") and hasattr(value, "kwds"):
            law = type(value.dist) if is_users(type(value.dist).__module__) else None
            return {"law": value.dist.name, "args": value.args, **value.kwds, "of": law}
        if is_users(type(value).__module__):
            return self.users_object(value)
        return self.library_object(value)

    def component(self, value: Component) -> dict[str, Any]:
        return value.parameters(self.path)

    def model(self, value: Any) -> dict[str, Any]:
        return dict(value.get_params(deep=False))

    def frame(self, value: Any) -> dict[str, Any]:
        """A data frame, or one of its columns."""
        return {"values": value.to_numpy(), "columns": list(getattr(value, "columns", []))}

    def random(self, value: Any) -> dict[str, Any]:
        return {}

    def users_object(self, value: Any) -> dict[str, Any]:
        """A seed must not move with a counter or a cache, so it takes only the arguments."""
        given = inspect.signature(type(value).__init__).parameters
        return {name: each for name, each in attributes(value).items() if name in given}

    def library_object(self, value: Any) -> dict[str, Any]:
        return attributes(value) or {"text": repr(value).split(" at 0x")[0]}


def attributes(value: object) -> dict[str, Any]:
    """An object's attributes and slots, without those that are cached on first use."""
    cls = type(value)
    slots = (name for name, member in inspect.getmembers(cls) if inspect.ismemberdescriptor(member))
    held = {name: getattr(value, name) for name in slots if hasattr(value, name)}
    return {
        name: each
        for name, each in (held | dict(getattr(value, "__dict__", {}))).items()
        if not isinstance(getattr(cls, name, None), functools.cached_property)
    }
