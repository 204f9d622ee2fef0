"""Paths made of several learners: any by name, or one on several subsets of the inputs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from simlab.core.choice import dense_ranks
from simlab.core.component import text
from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.labels import labelled
from simlab.learners.adapter import as_learner
from simlab.learners.base import Candidate, Learner, Prepared, Traits
from simlab.learners.tails import end_to_end
from simlab.learners.wrappers.base import Transform, Transformed, TransformedOnce
from simlab.learners.wrappers.joined import Joined, joined_traits
from simlab.schemes import Plan


class _Union(Learner, ABC):
    """The paths of its members, end to end."""

    @property
    @abstractmethod
    def members(self) -> dict[str, Learner]: ...

    @property
    def parts(self) -> tuple[Learner, ...]:
        return tuple(part for member in self.members.values() for part in member.parts)

    def _candidates(self, ranks: Iterable[int]) -> list[Candidate]:
        """In order of the members' `ranks`, and among equals of each one's own simplicity."""
        keys = []
        found = []
        for (name, member), rank in zip(self.members.items(), ranks, strict=True):
            own = member.traits.candidates
            keys += [(rank, place) for place in member.traits.places]
            for each in own:
                label = name if len(own) == 1 else f"{name}({each.label})"
                found.append(Candidate(label, {"member": name, **each.settings}))
        ranked = zip(found, dense_ranks(keys), strict=True)
        return [replace(each, rank=rank) for each, rank in ranked]

    def _locate(self, index: int) -> tuple[int, int]:
        """A position on the path, as a member's number and a position on its own path."""
        sizes = [len(member.traits.path) for member in self.members.values()]
        return [(m, own) for m, size in enumerate(sizes) for own in range(size)][index]

    def check(self, data: Data, smallest: int) -> None:
        for member in self.members.values():
            member.check(data, smallest)

    def check_copies(self, data: Data) -> None:
        for member in self.members.values():
            member.check_copies(data.changed(margins=data.margins and member.traits.margins))

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        return end_to_end(self.members.values(), rows, p)

    def footprint(self, data: Data, plan: Plan) -> int:
        return sum(member.footprint(data, plan) for member in self.members.values())

    def prepare(self, data: Data) -> Prepared:
        return Joined(data, list(self.members.values()))


@dataclass(frozen=True, eq=False)
class Candidates(_Union):
    """Any learners, with their own paths, as one path to choose from.

    `learners` is a dict by name, or a list. Earlier ones count as simpler, and so win ties.
    """

    learners: Any

    def __post_init__(self) -> None:
        self.set_fields(learners=labelled("candidates", self.learners, as_learner))
        if any(len(member.sides) > 1 for member in self.members.values()):
            raise InputError(
                "A Difference has no model of its own, so it cannot be a candidate. List it among "
                "the study's learners, or write Difference(Candidates(...), b)."
            )
        if not self.traits.tasks:
            tasks = (f"{name} is for {each.traits.tasks[0]}" for name, each in self.members.items())
            raise InputError(
                f"The candidates share no task: {', '.join(tasks)}. Give learners that are all "
                "for regression, or all for classification."
            )

    @property
    def members(self) -> dict[str, Learner]:
        return dict(self.learners)

    @cached_property
    def traits(self) -> Traits:
        candidates = self._candidates(range(len(self.members)))
        return joined_traits(list(self.members.values())).listing(candidates, "candidate")

    def inferred(self) -> dict[str, Any]:
        return {"order": list(self.members)}

    def text(self, path: bool = True) -> str:
        return f"Candidates({text(self.learners) if path else ', '.join(self.members)})"

    def at(self, index: int) -> "Candidates":
        position, own = self._locate(index)
        name, member = list(self.members.items())[position]
        return Candidates({name: member.at(own)})


@dataclass(frozen=True)
class Columns(_Union):
    """A learner fitted to each of several subsets of the inputs, as one path.

    A subset lists columns by position, from 0. Fewer columns count as simpler. The empty subset
    gives the learner a column of zeros.
    """

    learner: Any
    subsets: Any

    path_field = "subsets"

    def __post_init__(self) -> None:
        given = list(self.subsets) if isinstance(self.subsets, Iterable) else []
        subsets = tuple(map(_positions, given))
        if not subsets or len(set(map(frozenset, subsets))) < len(subsets):
            raise InputError(
                f"Columns' subsets are {text(subsets or self.subsets)}. Give one or more, each "
                "once, such as [[0], [0, 2]]."
            )
        self.set_fields(learner=as_learner(self.learner), subsets=subsets)

    @cached_property
    def members(self) -> dict[str, Learner]:
        return {str(list(columns)): _Subset(self.learner, columns) for columns in self.subsets}

    @cached_property
    def traits(self) -> Traits:
        candidates = self._candidates(map(len, self.subsets))
        return joined_traits(list(self.members.values())).listing(candidates, "columns")

    def summary(self) -> str:
        return f"{super().summary()} The learner: {self.learner.summary()}"

    def text(self, path: bool = True) -> str:
        if path and len(self.subsets) == 1:  # in full, since it labels a candidate
            return f"Columns({self.learner}, subsets=[{list(self.subsets[0])}])"
        return super().text(path)

    def at(self, index: int) -> "Columns":
        position, own = self._locate(index)
        return Columns(self.learner.at(own), [self.subsets[position]])


def _positions(given: object) -> tuple[int, ...]:
    columns: list[Any] = list(given) if isinstance(given, Iterable) else [None]
    whole = all(isinstance(c, Integral) and not isinstance(c, bool) for c in columns)
    if isinstance(given, Mapping | str) or not whole or min(columns, default=0) < 0:
        raise InputError(
            f"Columns has the subset {text(given)}. Give each as a list of positions from 0, such "
            "as [[0], [0, 2]]."
        )
    if len(set(columns)) < len(columns):
        raise InputError(f"Columns has the subset {text(given)}. Name each column once.")
    return tuple(map(int, columns))


@dataclass(frozen=True)
class _Subset(Transformed):
    """No split changes its columns, so the learner's shortcuts hold."""

    columns: tuple[int, ...]

    @cached_property
    def traits(self) -> Traits:
        return replace(self.inner.traits, picks_positions=True)

    def text(self, path: bool = True) -> str:
        return f"{self.inner.text(path)} on columns {list(self.columns)}"

    def transformer(self, data: Data) -> Callable[[Plan], Transform]:
        return lambda _: _Taken(list(self.columns), data.p)

    def features(self, data: Data) -> int:
        return max(1, len(self.columns))

    def check(self, data: Data, smallest: int) -> None:
        if (last := max(self.columns, default=0)) >= data.p:
            raise InputError(
                f"Columns names column {last}, but p={data.p}. Use positions from 0 to "
                f"{data.p - 1}."
            )
        super().check(data, smallest)

    def footprint(self, data: Data, plan: Plan) -> int:
        narrow = data.changed(X=np.broadcast_to(0.0, (len(data), data.n, self.features(data))))
        return self.inner.footprint(narrow, plan) + narrow.n * narrow.p // plan.shape[1]

    def prepare(self, data: Data) -> Prepared:
        return TransformedOnce(data, self)


@dataclass(frozen=True)
class _Taken(Transform):
    columns: list[int]
    p: int

    smooth = True

    def apply(self, X: Array) -> Array:
        return X.take(self.columns, axis=3) if self.columns else np.zeros((*X.shape[:3], 1))

    def pull_back(self, coef: Array, intercept: Array) -> tuple[Array, Array]:
        wide = np.zeros((*coef.shape[:4], self.p))
        wide[..., self.columns] = coef[..., : len(self.columns)]
        return wide, intercept
