"""A component with the user's code, and every value that this closes over or reads.

It may hold secrets, so it is never stored. Format 1 did store it, and is recognised by it, so
improvements belong in `fingerprint`.
"""

import ast
import functools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any

from simlab.core.component import Component
from simlab.core.identity.bytecode import instructions, is_users, nested, operands
from simlab.core.identity.seed_key import LONG, SeedKey, attributes, digest
from simlab.core.identity.source import module_syntax


class Definition(SeedKey):
    def __init__(self, path: bool = True) -> None:
        super().__init__(path)
        self.seen: dict[int, Any] = {}  # the user's functions and classes, each spelt out once

    def brief(self, defined: Any) -> Any:
        long = len(defined) > LONG
        return {"length": len(defined), "digest": digest(defined)} if long else defined

    def routine(self, compiled: Any) -> Any:
        owner = getattr(compiled, "__self__", None)
        if owner is None or isinstance(owner, ModuleType):
            return compiled.__name__
        return self.define({"method": compiled.__name__, "of": owner})

    def component(self, value: Component) -> dict[str, Any]:
        held = {} if hasattr(value, "__dataclass_fields__") else attributes(value)
        private = {name: each for name, each in held.items() if name[0] == "_"}
        return super().component(value) | private | value.inferred()

    def model(self, value: Any) -> dict[str, Any]:
        """What a fitted model knows is forgotten in a learner, but not in a user's function."""
        kept = any(
            isinstance(outer, FunctionType | MethodType | type | functools.partial)
            or type(outer).__name__ == "FrozenEstimator"
            or (is_users(type(outer).__module__) and not hasattr(outer, "get_params"))
            for outer in self.open
        )
        return super().model(value) | (attributes(value) if kept else {})

    def random(self, value: Any) -> dict[str, Any]:
        """As a model's setting it is copied before use. Anywhere else its state moves."""
        setting = hasattr(self.open[-2:][0], "get_params")
        return {"state": value.__reduce__()[2]} if setting else {}

    def users_object(self, value: Any) -> dict[str, Any]:
        return attributes(value)

    def library_object(self, value: Any) -> dict[str, Any]:
        try:
            return _pickled_state(value)
        except TypeError:  # a lock or an open file has no state to speak of
            return super().library_object(value)
        except Exception:  # a C function or a pool: the rest of it differs in every process
            return {"name": getattr(value, "__name__", None)}

    def kind(self, cls: type) -> Any:
        if not is_users(cls.__module__) or id(cls) in self.seen:
            return cls.__name__
        self.seen[id(cls)] = cls
        members = {
            f"{base.__name__}.{name}": member
            for base in cls.__mro__
            if is_users(base.__module__)
            for name, member in sorted(vars(base).items())
            if _was_written(name, member)
        }
        return {"name": cls.__name__, "bases": self.bases(cls), **self.members(members)}

    def bases(self, cls: type) -> list[str]:
        return [base.__name__ for base in cls.__mro__[1:-1]]

    def members(self, members: Mapping[str, Any]) -> Any:
        return self.define(members)

    def function(self, f: FunctionType) -> Any:
        if id(f) in self.seen:
            return f.__name__
        uses = {}
        for name, cell in zip(f.__code__.co_freevars, f.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                uses[name] = cell.cell_contents
        if not is_users(f.__globals__.get("__name__")):  # a decorator's __module__ is borrowed
            unnamed = {"code": self.body(f)} if f.__name__ == "<lambda>" else {}
            return {"function": f.__qualname__, "uses": self.define(uses), **unnamed}
        self.seen[id(f)] = f
        uses = _read_by(f, uses)
        for name in operands(f.__code__, "IMPORT_NAME"):
            if syntax := module_syntax(name):
                uses[f"import {name}"] = {"digest": self.imported(syntax)}
        return {
            "function": f.__name__,
            "code": self.body(f),
            "defaults": self.define([f.__defaults__, f.__kwdefaults__]),
            "uses": self.define(dict(sorted(uses.items()))),
        }

    def imported(self, module: ast.Module) -> str:
        return digest(ast.dump(module))

    def body(self, f: FunctionType) -> str:
        return digest([instructions(each, self.define) for each in nested(f.__code__)])


def _read_by(f: FunctionType, cells: dict[str, Any]) -> dict[str, Any]:
    """The outside values that a user's function reads. Those that it assigns are its counters."""
    code = f.__code__
    read = operands(code, "LOAD_GLOBAL", "LOAD_NAME") - {"__name__", "__file__"}
    found = {name: f.__globals__[name] for name in read & f.__globals__.keys()} | cells
    for name in operands(code, "STORE_GLOBAL") | (operands(code, "STORE_DEREF") & cells.keys()):
        found.pop(name, None)
    named = operands(code, "LOAD_ATTR", "LOAD_METHOD")
    waiting = [*found.values()]
    while waiting:
        if isinstance(module := waiting.pop(), ModuleType) and is_users(module.__name__):
            members = {f"{module.__name__}.{a}": vars(module)[a] for a in named & {*vars(module)}}
            waiting += [member for name, member in members.items() if name not in found]
            found |= members
    return found


def _was_written(name: str, member: object) -> bool:
    """Whether a class's member is the user's, and not put there by Python or a library."""
    if name.startswith("__") and name.endswith("__"):
        if name.startswith("__annotate"):
            return False
        written = isinstance(member, FunctionType) and member.__code__.co_filename != "<string>"
        return written and is_users(getattr(member, "__globals__", {}).get("__name__"))
    generated = name.startswith("set_") and name.endswith("_request")
    return not (generated or name.startswith(("_abc", "_sklearn")))


def _pickled_state(value: object) -> dict[str, Any]:
    """A library's own account of what its object consists of. Nothing is pickled."""
    reduced = value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return {"text": reduced}
    parts = [[*part] if isinstance(part, Iterator) else part for part in reduced[1:]]
    if parts[0] == (type(value),) and parts[1:] and isinstance(parts[1], dict):
        cached = getattr(value, "__dict__", {}).keys() - attributes(value).keys()
        return {name: each for name, each in parts[1].items() if name not in cached}
    return {"parts": parts}
