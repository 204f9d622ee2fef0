"""Two learners, compared on the same datasets and splits."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.learners.adapter import as_learner
from simlab.learners.base import Learner, Traits
from simlab.learners.tails import heavier
from simlab.learners.wrappers.joined import joined_traits


@dataclass(frozen=True)
class Difference(Learner):
    """The first learner's loss minus the second's, on the same datasets and splits.

    Its true error is the difference of theirs, and each interval for it gives a `p_value`,
    two-sided against zero. Two paths are compared position by position, and a single model with
    each model of a path.
    """

    a: Any
    b: Any

    def __post_init__(self) -> None:
        self.set_fields(a=as_learner(self.a), b=as_learner(self.b))
        if any(len(side.sides) > 1 for side in self.sides):
            self._refuse_to_be_fitted()
        if not self.traits.tasks:
            raise InputError(f"{self} mixes a classifier and a regression. Use two of one kind.")
        shorter, longer = sorted(len(side.traits.path) for side in self.sides)
        if shorter not in (1, longer):
            raise InputError(
                f"{self} has paths of {shorter} and {longer} models, which cannot be paired. "
                "Give paths of one length, or a single model on one side."
            )

    @property
    def sides(self) -> tuple[Learner, ...]:
        return self.a, self.b

    @property
    def traits(self) -> Traits:
        return joined_traits(self.sides)

    @property
    def parts(self) -> tuple[Learner, ...]:
        """The sides' parts in pairs, where their paths line up."""
        a, b = self.a.parts, self.b.parts
        if len(self.a.traits.path) == 1:
            a *= len(b)
        elif len(self.b.traits.path) == 1:
            b *= len(a)
        elif [len(each.traits.path) for each in a] != [len(each.traits.path) for each in b]:
            return (self,)
        return tuple(map(Difference, a, b))

    def at(self, index: int) -> Self:
        a, b = (side.at(index if len(side.traits.path) > 1 else 0) for side in self.sides)
        return replace(self, a=a, b=b)

    def text(self, path: bool = True) -> str:
        """A single model keeps its settings in the family's name, since they tell it apart."""
        names = (side.text(path or len(side.traits.path) == 1) for side in self.sides)
        return f"Difference({', '.join(names)})"

    def summary(self) -> str:
        return f"{super().summary()} The first: {self.a.summary()} The second: {self.b.summary()}"

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        return heavier(self.a, self.b, rows, p)

    def check(self, data: Data, smallest: int) -> None:
        """A study checks the two sides, so only a wrapper asks this."""
        self._refuse_to_be_fitted()

    def prepare(self, data: Data) -> NoReturn:
        self._refuse_to_be_fitted()

    def _refuse_to_be_fitted(self) -> NoReturn:
        raise InputError(
            "A Difference has no model of its own, so it cannot be fitted, tuned or put inside "
            "another learner. Use its two learners, as in Difference(Tuned(a), Tuned(b))."
        )
