"""Statements, and the conditions on single scenarios that each one comes down to."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self

from simlab.claims.library import Library, Place
from simlab.claims.scope import Scope
from simlab.claims.values import Inference, Value
from simlab.core.errors import InputError, number

if TYPE_CHECKING:
    from simlab.claims.expressions import Expression


class Bounds(NamedTuple):
    """Where an effect is claimed to lie; `closed` includes the ends."""

    low: float
    high: float
    closed: bool

    def hold(self, value: Any) -> Any:
        if self.closed:
            return (value >= self.low) & (value <= self.high)
        return (value > self.low) & (value < self.high)

    def depth(self, value: float) -> float:
        """The distance to the nearer end, negative outside."""
        return min(value - self.low, self.high - value)

    def widened(self, tolerance: float) -> Bounds:
        return Bounds(self.low - tolerance, self.high + tolerance, self.closed or tolerance > 0)

    @property
    def relation(self) -> str:
        """How a value stands to the one finite end."""
        if self.high == math.inf:
            return "at least" if self.closed else "above"
        return "at most" if self.closed else "below"

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"{self.relation} {self.low:g}"
        if self.low == -math.inf:
            return f"{self.relation} {self.high:g}"
        return f"between {self.low:g} and {self.high:g}"


@dataclass(frozen=True, eq=False)
class Condition:
    """That one effect lies within bounds in the scenario `label`.

    It is the expression `effect` at a `place` of its `scope`, or that one's change over a `step`.
    """

    label: str
    bounds: Bounds
    evaluate: Callable[[Inference], Value]
    effect: Expression
    scope: Scope
    place: Place
    step: str = ""

    @property
    def name(self) -> str:
        return f"the change in {self.effect}" if self.step else str(self.effect)


@dataclass(frozen=True)
class Group:
    """Holds if all its members do, or with `any_of` if one does."""

    members: tuple[Group | Condition, ...]
    scopes: tuple[str, ...] = ()
    any_of: bool = False

    def conditions(self) -> Iterator[Condition]:
        for member in self.members:
            yield from member.conditions() if isinstance(member, Group) else [member]


class Statement(ABC):
    """What a claim asserts. Join statements with `&`."""

    @property
    @abstractmethod
    def per_replicate(self) -> bool:
        """Whether it is true or false in each replicate, as `always` and `probability` need."""

    @abstractmethod
    def expand(self, library: Library, tolerance: float = 0) -> Group:
        """The conditions that it comes down to, with their bounds widened by `tolerance`."""

    @abstractmethod
    def where(self, **selectors: Any) -> Self:
        """The same, with these selectors on every part that does not set them itself."""

    def __and__(self, other: Statement) -> Statement:
        if not isinstance(other, Statement):
            raise InputError(
                f"& joins two statements, but {other!r} is not one. "
                "Put brackets around each: (a > 0) & (b > 0)."
            )
        if self.per_replicate != other.per_replicate:
            raise needs_wrapping(self if self.per_replicate else other)
        return Both(self, other)

    def __bool__(self) -> NoReturn:
        raise InputError(
            f"'{self}' is neither true nor false until it is checked, so it cannot be used with "
            "if, and, or, not, or in a chain such as a < b < c. Join statements with &, or use "
            "between(low, high)."
        )


def needs_wrapping(statement: Statement) -> InputError:
    return InputError(
        f"'{statement}' is true in some replicates and false in others. Wrap it in always(...) "
        "or probability(...), or compare the mean() or median() of the quantities."
    )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Statement):
    """That an effect lies within bounds, in every scenario that it covers."""

    effect: Expression
    bounds: Bounds
    text: str

    @property
    def per_replicate(self) -> bool:
        return self.effect.kind == "quantity"

    def expand(self, library: Library, tolerance: float = 0) -> Group:
        effect = self.effect
        scope = Scope(library, effect)
        bounds = self.bounds.widened(tolerance)
        conditions = []
        for at in scope.places():
            evaluate = partial(effect.evaluate, scope, at)
            conditions.append(Condition(scope.label(at), bounds, evaluate, effect, scope, at))
        return Group(tuple(conditions), (scope.text,))

    def where(self, **selectors: Any) -> Self:
        return replace(self, effect=self.effect.where(**selectors))

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class Both(Statement):
    first: Statement
    second: Statement

    @property
    def per_replicate(self) -> bool:
        return self.first.per_replicate

    def expand(self, library: Library, tolerance: float = 0) -> Group:
        first, second = (part.expand(library, tolerance) for part in (self.first, self.second))
        return Group((first, second), first.scopes + second.scopes)

    def where(self, **selectors: Any) -> Self:
        return type(self)(self.first.where(**selectors), self.second.where(**selectors))

    def __repr__(self) -> str:
        return f"{self.first} and {self.second}"


@dataclass(frozen=True, eq=False, repr=False)
class Always(Statement):
    event: Statement
    tolerance: float

    @property
    def per_replicate(self) -> bool:
        return False

    def expand(self, library: Library, tolerance: float = 0) -> Group:
        return self.event.expand(library, self.tolerance)

    def where(self, **selectors: Any) -> Self:
        return replace(self, event=self.event.where(**selectors))

    def __repr__(self) -> str:
        return f"{self.event} in every replicate"


def always(event: Statement, tolerance: float = 0, **selectors: Any) -> Statement:
    """States that a comparison or trend of quantities holds in every replicate that was run."""
    if not isinstance(event, Statement) or not event.per_replicate:
        raise InputError(
            f"always() needs a statement about per-replicate quantities, but got '{event}'. "
            "Write, for example, always(estimate('train') <= estimate('loo'))."
        )
    return Always(event.where(**selectors), number("The tolerance", tolerance, 0, ends="[)"))
