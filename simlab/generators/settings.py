"""Settings that hold one number or several."""

import numpy as np

from simlab.core.component import text
from simlab.core.data import Array
from simlab.core.errors import InputError, number
from simlab.learners.base import as_path


def numbers(name: str, given: object) -> tuple[float, ...]:
    return tuple(number(f"Each of {name}", each) for each in as_path(given))


def with_zeros(given: object, p: int) -> Array:
    """(p,): these numbers, and then zeros."""
    values = np.array(given, float)
    return np.concatenate([values, np.zeros(p - len(values))])


def checked_slopes(owner: str, given: object, p: int, name: str = "beta") -> tuple[float, ...]:
    """At most one number for each of p inputs."""
    values = numbers(f"{owner}'s {name}", given)
    if len(values) > p:
        raise InputError(
            f"{owner}'s {name}={text(values)} has {len(values)} values, but p={p}. "
            "Give at most one for each input, or raise p."
        )
    return values


def shares(name: str, given: object, count: int) -> tuple[float, ...]:
    """`count` positive probabilities that sum to 1."""
    values = tuple(number(f"Each of {name}", each, 0, 1) for each in as_path(given))
    if len(values) != count or abs(sum(values) - 1) > 1e-9:
        raise InputError(
            f"{name} has {len(values)} values that sum to {sum(values):.10g}. "
            f"Give {count} that sum to 1."
        )
    return values
