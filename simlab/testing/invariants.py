"""An invariant: a sentence, the components that it is said of, and a check that can fail."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from simlab.core.component import first_paragraph
from simlab.core.data import Array
from simlab.core.errors import unknown
from simlab.core.threads import one_thread

Case = TypeVar("Case")  # a component with the data to try it on; it prints as the component


@dataclass(frozen=True)
class Invariant(Generic[Case]):
    name: str
    sentence: str
    scope: str  # `applies`, in words
    applies: Callable[[Case], object]
    check: Callable[[Case], None]


@dataclass
class Invariants(Generic[Case]):
    """Those of one kind of component. docs/invariants.md lists them all."""

    by_name: dict[str, Invariant[Case]] = field(default_factory=dict)

    def add(
        self, scope: str = "all", applies: Callable[[Case], object] = lambda case: True
    ) -> Callable[[Callable[[Case], None]], None]:
        """Enter the decorated check, under its own name and with its docstring as the sentence."""

        def enter(check: Callable[[Case], None]) -> None:
            sentence = first_paragraph(inspect.getdoc(check))
            self.by_name[check.__name__] = Invariant(
                check.__name__, sentence, scope, applies, check
            )

        return enter

    def enforce(self, case: Case, skip: Collection[str] = ()) -> None:
        """Check each one that applies, and raise an AssertionError for the first that is broken."""
        skipped = [skip] if isinstance(skip, str) else skip
        for name in skipped:
            if name not in self.by_name:
                raise unknown("invariant", name, self.by_name)
        for name, invariant in self.by_name.items():
            try:
                with one_thread():  # as in a study
                    if name not in skipped and invariant.applies(case):
                        invariant.check(case)
            except AssertionError as breach:
                message = f"{case} breaks the invariant {name}: {invariant.sentence}\n{breach}"
                raise AssertionError(message) from breach


def require(holds: object, found: str) -> None:
    """An `assert` that `python -O` keeps. `holds` may be an array."""
    if not np.all(np.asarray(holds)):
        raise AssertionError(found)


def require_identical(got: dict[str, Array], expected: dict[str, Array]) -> None:
    """The same named arrays, to the last bit."""
    require(got.keys() == expected.keys(), f"One has {[*got]} and the other {[*expected]}.")
    for name, values in expected.items():
        np.testing.assert_array_equal(got[name], values, f"The values of {name} differ.")
