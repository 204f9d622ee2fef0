"""The part of a component that may be stored in clear."""

from numbers import Real
from typing import Any

from simlab.core.component import Component, text
from simlab.core.identity.bytecode import is_users
from simlab.core.identity.seed_key import seed_key

WITHHELD = "(not stored)"


def outline(component: Component, printed: str | None = None) -> dict[str, Any]:
    """Its class and, for a built-in one, those settings that its `printed` form shows anyway."""
    found: dict[str, Any] = {"class": type(component).__name__}
    if is_users(type(component).__module__):
        return found
    printed = printed or component.text()
    for name, value in component.parameters().items():
        if isinstance(value, Component):
            found[name] = outline(value)
        elif _is_short(value) and text(value) in printed:
            found[name] = seed_key(value)
        else:
            found[name] = WITHHELD
    return found | {k: count for k, count in component.inferred().items() if isinstance(count, int)}


def _is_short(value: object) -> bool:
    if isinstance(value, tuple | list):
        return len(value) <= 10 and all(map(_is_short, value))
    return value is None or isinstance(value, str | Real)
