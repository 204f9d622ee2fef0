"""What generators, learners, losses and estimators share: they print as they were typed."""

import dataclasses
import functools
import inspect
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

# A bound method prints its owner, with any private fields.
_BOUND_METHOD = re.compile(r"<bound method (\S+) of (?:.*>|.*$)")


class Component:
    """A part of a study. Subclasses are frozen dataclasses."""

    path_field: ClassVar[str] = ""  # the field that holds a learner's complexity path

    def __init_subclass__(cls) -> None:
        # `dataclass` keeps a __repr__ that it finds on the class itself.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Component.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return text(self)

    def parameters(self, path: bool = True) -> dict[str, Any]:
        """The settings that differ from their defaults, so a new option changes no seed."""
        if not dataclasses.is_dataclass(self):
            return {name: value for name, value in vars(self).items() if name[0] != "_"}
        given = {}
        for name, default in _defaults(type(self)).items():
            value = getattr(self, name)
            differs = isinstance(value, np.ndarray) or (value == default) is not True
            if differs and (path or name != self.path_field):
                given[name] = value
        return given

    def inferred(self) -> dict[str, Any]:
        """What stored results depend on besides the parameters, although no seed does."""
        return {}

    def set_fields(self, **values: object) -> None:
        """Replace fields by their checked forms, in `__post_init__`."""
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def text(self, path: bool = True) -> str:
        """The call that builds this component; without `path`, the name of its family."""
        given = _public(self, self.parameters(path))
        if path and self.path_field and self.path_field not in given:  # a default, on a path too
            given = {self.path_field: getattr(self, self.path_field)} | given
        settings = [
            text(value, path) if index == 0 and isinstance(value, Component) else
            f"{name}={text(value, path)}"
            for index, (name, value) in enumerate(given.items())
        ]  # fmt: skip
        name = type(self).__name__
        return f"{name}({', '.join(settings)})" if settings or path else name

    def summary(self) -> str:
        """One sentence for a methods section: the first paragraph of the docstring."""
        return first_paragraph(inspect.getdoc(self))


@functools.lru_cache(maxsize=256)
def _defaults(cls: Any) -> dict[str, Any]:
    """Of a dataclass's settings."""
    return {field.name: field.default for field in dataclasses.fields(cls) if field.init}


@functools.lru_cache(maxsize=256)
def _printed(cls: Any) -> set[str]:
    """The settings that a dataclass shows."""
    return {field.name for field in dataclasses.fields(cls) if field.init and field.repr}


def first_paragraph(docstring: str | None) -> str:
    """On one line."""
    return " ".join((docstring or "").partition("\n\n")[0].split())


def text(value: object, path: bool = True) -> str:
    """A short, readable form of a component or of one of its settings."""
    if isinstance(value, Component):
        return value.text(path)
    if type(value) is int:  # the usual case
        return str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return f"<{' x '.join(map(str, value.shape))} array>"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {text(each)}" for key, each in value.items()) + "}"
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
        shown = [*value] if len(value) <= 10 else [*value[:3], ..., value[-1]]
        return "[" + ", ".join("..." if each is ... else text(each) for each in shown) + "]"
    if isinstance(value, functools.partial):  # its arguments may be private
        return text(value.func)
    if inspect.isroutine(value):
        return str(value.__name__)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        held = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
        if len(_public(value, held)) < len(held):  # its repr may show private fields
            return _call(value, held)
    if type(value).__repr__ is object.__repr__:  # the default would show a memory address
        return _call(value, getattr(value, "__dict__", {}))
    printed = " ".join(repr(value).split()).split(" at 0x")[0]
    return _BOUND_METHOD.sub(r"\1", printed)


def _call(value: object, held: Mapping[str, Any]) -> str:
    settings = (f"{name}={text(each)}" for name, each in _public(value, held).items())
    return f"{type(value).__name__}({', '.join(settings)})"


def _public(owner: object, held: Mapping[str, Any]) -> dict[str, Any]:
    """What was given to the constructor. The rest is private, and printed forms are stored."""
    if not held:
        return {}
    cls: Any = type(owner)
    constructor = cls.__init__
    if dataclasses.is_dataclass(owner):
        names = _printed(cls)
    elif not inspect.isfunction(constructor):
        names = set()
    elif (arguments := inspect.getfullargspec(constructor)).varkw:
        names = set(held)
    else:
        names = {*arguments.args, *arguments.kwonlyargs}
    return {name: each for name, each in held.items() if name in names and name[0] != "_"}
