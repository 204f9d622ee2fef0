"""Expressions: per-replicate quantities and the measures taken of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self

import xarray as xr

from simlab.claims.calls import call_form
from simlab.claims.library import Labelled, Library, Place
from simlab.claims.scope import Scope
from simlab.claims.selectors import Selectors, is_single
from simlab.claims.statements import Bounds, Comparison
from simlab.claims.values import Inference, Measured, Value, absolute, arithmetic
from simlab.core.errors import InputError, number
from simlab.summary.known import bare_shapes

#: What an expression is: known without simulation, a value in each replicate, or a measure.
EXACT, QUANTITY, MEASURE = "exact", "quantity", "measure"


class Expression(ABC):
    """Supports `+ - * /` and `abs`. `< <= > >=`, `within`, `between` and `equals` state a claim."""

    kind: str
    __array_ufunc__ = None

    @abstractmethod
    def sources(self) -> Iterator[Source]: ...

    @abstractmethod
    def evaluate(self, scope: Scope, place: Place, inference: Inference) -> Value: ...

    @abstractmethod
    def where(self, **selectors: Any) -> Self:
        """The same, with these selectors on every part that does not set them itself."""

    @abstractmethod
    def form(self) -> Hashable:
        """Equal for two expressions that differ in nothing but their selectors."""

    def terms(self) -> Iterator[Expression]:
        """The parts that `+ - * /` join, leaving out exact numbers."""
        return iter(() if self.kind == EXACT else (self,))

    def within(self, margin: float, of: Expression | float = 0) -> Comparison:
        """States that this lies within `margin` of `of`: an equivalence test."""
        margin = number("The margin", margin, 0)
        return self._compared(of, -margin, margin, True, f"is within {margin:g} of {of}")

    def between(self, low: float, high: float) -> Comparison:
        """States that this lies from `low` to `high`."""
        low = number("The lower bound", low)
        high = number("The upper bound", high, low)
        return self._compared(0, low, high, True, f"is between {low:g} and {high:g}")

    def equals(self, other: Expression | float, tolerance: float = 1e-9) -> Comparison:
        """States an identity, of counts or (inside `always`) of per-replicate quantities."""
        if MEASURE in (self.kind, operand(other).kind):
            raise InputError(
                f"No simulation can show that {self} equals {other} exactly. "
                "Say how close is close enough, with within(margin, of=...)."
            )
        tolerance = number("The tolerance", tolerance, 0, ends="[)")
        return self._compared(other, -tolerance, tolerance, True, f"equals {other}")

    def _compared(
        self, other: Expression | float, low: float, high: float, closed: bool, text: str
    ) -> Comparison:
        right = operand(other)
        if isinstance(right, Number):
            bounds = Bounds(right.value + low, right.value + high, closed)
            return Comparison(self, bounds, f"{self} {text}")
        return Comparison(self - right, Bounds(low, high, closed), f"{self} {text}")

    def __gt__(self, other: Expression | float) -> Comparison:
        return self._compared(other, 0, float("inf"), False, f"> {other}")

    def __ge__(self, other: Expression | float) -> Comparison:
        return self._compared(other, 0, float("inf"), True, f">= {other}")

    def __lt__(self, other: Expression | float) -> Comparison:
        return self._compared(other, -float("inf"), 0, False, f"< {other}")

    def __le__(self, other: Expression | float) -> Comparison:
        return self._compared(other, -float("inf"), 0, True, f"<= {other}")

    def __eq__(self, other: object) -> NoReturn:
        raise InputError(
            f"{self} cannot be compared with == or !=. Use within(margin, of=...) for a measure, "
            "or equals(...) for a count or a per-replicate quantity."
        )

    def __bool__(self) -> NoReturn:
        raise InputError(f"{self} is neither true nor false. Compare it, and check it as a Claim.")

    def __add__(self, other: Expression | float) -> Expression:
        return _combined("+", self, other)

    def __radd__(self, other: float) -> Expression:
        return _combined("+", other, self)

    def __sub__(self, other: Expression | float) -> Expression:
        return _combined("-", self, other)

    def __rsub__(self, other: float) -> Expression:
        return _combined("-", other, self)

    def __mul__(self, other: Expression | float) -> Expression:
        return _combined("*", self, other)

    def __rmul__(self, other: float) -> Expression:
        return _combined("*", other, self)

    def __truediv__(self, other: Expression | float) -> Expression:
        return _combined("/", self, other)

    def __rtruediv__(self, other: float) -> Expression:
        return _combined("/", other, self)

    def __neg__(self) -> Expression:
        return _combined("*", -1, self)

    def __abs__(self) -> Expression:
        return Absolute(f"|{self}|", self.kind, (self,), lambda v, how: absolute(v[0], how))


@dataclass(frozen=True, eq=False, repr=False)
class Number(Expression):
    value: float
    kind: str = EXACT

    def sources(self) -> Iterator[Source]:
        return iter(())

    def evaluate(self, scope: Scope, place: Place, inference: Inference) -> Value:
        return Measured.exact(self.value)

    def where(self, **selectors: Any) -> Self:
        return self

    def form(self) -> Hashable:
        return self.value

    def __repr__(self) -> str:
        return f"{self.value:g}"


@dataclass(frozen=True, eq=False, repr=False)
class Source(Expression):
    """An array read from the results, and the part of it that the selectors pick.

    A target names the estimate that it `follows`, and is sliced as that array was. `shapes` gives
    what theory knows of its tail.
    """

    text: str
    array: Callable[[Library], Labelled]
    selectors: Selectors = field(default_factory=dict)
    kind: str = QUANTITY
    follows: Source | None = None
    shapes: Callable[[xr.Dataset], Labelled] = bare_shapes
    derivation: Callable[[xr.Dataset], xr.DataArray] | None = None  # the user's own function
    deployment: str | None = None  # where it is a true error, if that is named

    def sources(self) -> Iterator[Source]:
        yield self

    def evaluate(self, scope: Scope, place: Place, inference: Inference) -> Value:
        return scope.read(self, place)

    def where(self, **selectors: Any) -> Self:
        given = {k: v if is_single(v) else list(v) for k, v in selectors.items() if v is not None}
        return replace(self, selectors={**given, **self.selectors})

    def form(self) -> Hashable:
        return call_form(self.text), self.derivation

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class Operation(Expression):
    """A function of other expressions' values."""

    text: str
    kind: str
    parts: tuple[Expression, ...]
    apply: Callable[[Sequence[Any], Inference], Value]

    def sources(self) -> Iterator[Source]:
        for part in self.parts:
            yield from part.sources()

    def evaluate(self, scope: Scope, place: Place, inference: Inference) -> Value:
        return self.apply(
            [part.evaluate(scope, place, inference) for part in self.parts], inference
        )

    def where(self, **selectors: Any) -> Self:
        return replace(self, parts=tuple(part.where(**selectors) for part in self.parts))

    def form(self) -> Hashable:
        return self.operator(), *(part.form() for part in self.parts)

    def operator(self) -> Hashable:
        """What is done to the parts."""
        return call_form(self.text)

    def __repr__(self) -> str:
        return self.text


def operand(value: Expression | float) -> Expression:
    if isinstance(value, Expression):
        return value
    return Number(number("A value that is not a measure or a quantity", value))


def _combined(symbol: str, left: Expression | float, right: Expression | float) -> Expression:
    a, b = operand(left), operand(right)
    kinds = {a.kind, b.kind} - {EXACT}
    if len(kinds) > 1:
        raise InputError(
            f"Of {a} and {b}, one has a value in each replicate and the other summarises them. "
            "Take the mean(), median() or quantile() of the first before combining the two."
        )

    def term(part: Expression, loose: str) -> str:
        return f"({part})" if isinstance(part, Arithmetic) and part.symbol in loose else str(part)

    first = term(a, "+-" if symbol in "*/" else "")
    second = term(b, {"+": "", "/": "+-*/"}.get(symbol, "+-"))
    return Arithmetic(
        f"{first} {symbol} {second}",
        kinds.pop() if kinds else EXACT,
        (a, b),
        lambda values, inference: arithmetic(symbol, values[0], values[1], inference),
        symbol,
    )


@dataclass(frozen=True, eq=False, repr=False)
class Arithmetic(Operation):
    symbol: str

    def operator(self) -> Hashable:
        return self.symbol

    def terms(self) -> Iterator[Expression]:
        for part in self.parts:
            yield from part.terms()


class Absolute(Operation):
    """The absolute value of its one part."""

    def operator(self) -> Hashable:
        return "abs"


@dataclass(frozen=True, eq=False, repr=False)
class Event(Operation):
    """1 in the replicates in which its one part lies within the bounds, and otherwise 0."""

    bounds: Bounds

    def operator(self) -> Hashable:
        return self.bounds
