"""The scenarios that an expression covers, and each source's values in each of them."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from simlab.claims.library import ORDER, Library, Lookup, Place
from simlab.claims.selectors import Selectors, dimension, is_single, show
from simlab.claims.values import Measured, Value, Values
from simlab.core.errors import InputError
from simlab.core.layout import MODEL
from simlab.summary.targets import deployments_by_generator

if TYPE_CHECKING:
    from simlab.claims.expressions import Expression, Source


@dataclass
class _Bound:
    """A source's array, the labels that it is pinned to, and those that it ranges over."""

    lookup: Lookup
    known: Lookup
    exact: bool
    pinned: dict[Hashable, Any]
    free: dict[Hashable, list[Any]]
    learner_of: dict[str, str]
    listed: dict[Hashable, set[Any]] = field(default_factory=dict)  # free labels, if selected


class Scope:
    """Lines up the sources of an expression.

    A selector with one match pins its source. The dimensions left free are matched label by
    label. A source with no selector on a dimension takes the one that the others agree on.
    """

    def __init__(self, library: Library, expression: Expression) -> None:
        self.library = library
        self.results = library.results
        sources = list(expression.sources())
        self._bound = {id(source): self._bind(source, sources) for source in sources}
        self.free = self._shared_labels()
        empty = [dim for dim, labels in self.free.items() if not labels]
        if empty:
            raise InputError(
                f"The claim covers nothing: the parts of {expression} have no {empty[0]} in "
                "common. Give each part a single one, or the same list."
            )
        self._require_equal_lists(expression)
        self._require_two_things(expression)

    def places(self, without: Hashable | None = None) -> list[Place]:
        """Every combination of the free labels."""
        free = {dim: labels for dim, labels in self.free.items() if dim != without}
        return [
            dict(zip(free, labels, strict=True)) for labels in itertools.product(*free.values())
        ]

    def read(self, source: Source, place: Place) -> Value:
        bound = self._bound[id(source)]
        at = dict(place)
        if "learner" in place:
            at["family"] = self.library.family_of[place["learner"]]
        if bound.learner_of:
            at["learner"] = bound.learner_of[at["family"]]
        at = {dim: at[dim] for dim in bound.lookup.positions if dim in at} | bound.pinned
        if bound.exact:
            return Measured.exact(bound.lookup[at])
        run = self.library.run[at]
        run = run.reshape(-1, run.shape[-1]).all(axis=0)
        known, fewest = (float(each[at].max()) for each in (bound.known, self.library.fewest))
        return Values(bound.lookup[at].astype(float), run, known, fewest, self._absent(source, at))

    def _absent(self, source: Source, at: Place) -> str:
        if source.deployment is None:
            return ""
        generator = at["generator"]
        if source.deployment in self.library.derive(deployments_by_generator).get(generator, []):
            return ""
        return (
            f'the generator {generator} has no deployment "{source.deployment}"; select those '
            "that have it with generator="
        )

    def label(self, place: Place) -> str:
        """A scenario's name, leaving out what the whole study has only one of."""
        return _joined(self.labels(place))

    def labels(self, place: Place) -> dict[Hashable, str]:
        """The parts of `label`, by dimension."""
        return self._shown({dim: show(label) for dim, label in place.items()})

    def labels_of(self, source: Source, place: Place) -> Place:
        """Where one source is read."""
        bound = self._bound[id(source)]
        return {dim: place[dim] for dim in bound.free if dim in place} | bound.pinned

    @cached_property
    def common_pins(self) -> Place:
        """The labels on which all the pinned sources agree."""
        pins = {
            dim: {b.pinned[dim] for b in self._bound.values() if dim in b.pinned} for dim in ORDER
        }
        return {dim: labels.pop() for dim, labels in pins.items() if len(labels) == 1}

    @cached_property
    def contrasted(self) -> list[Hashable]:
        """The dimensions, besides the estimator, on which the sources' labels differ."""

        def pins(dim: Hashable) -> set[Any]:
            having = (b for b in self._bound.values() if dim in b.pinned or dim in b.free)
            return {each.pinned.get(dim) for each in having}

        return [dim for dim in ORDER[:-1] if len(pins(dim)) > 1]

    @property
    def text(self) -> str:
        """What the expression covers."""

        def summary(dim: Hashable, labels: list[Any]) -> str:
            if len(labels) > 4:
                every = "all " if len(labels) == self.results.sizes.get(dim) else ""
                return f"{every}{len(labels)} from {show(labels[0])} to {show(labels[-1])}"
            return ", ".join(map(show, labels))

        return _joined(self._shown({dim: summary(dim, each) for dim, each in self.free.items()}))

    def _shown(self, texts: dict[Hashable, str]) -> dict[Hashable, str]:
        for dim in ORDER[:-1]:
            pins = [show(b.pinned[dim]) for b in self._bound.values() if dim in b.pinned]
            if pins and dim not in texts:
                texts[dim] = " vs ".join(dict.fromkeys(pins))
        shown = [dim for dim in _ordered(texts) if dim == "n" or self.results.sizes.get(dim) != 1]
        return {dim: texts[dim] for dim in shown}

    def _bind(self, source: Source, others: list[Source]) -> _Bound:
        array = self.library.array(source)
        by_family = "family" in array.dims
        selectors = {**self._inherited(source, others, by_family), **source.selectors}
        if source.follows is not None:
            selectors = self._following(source.follows, selectors)
        labels = self.library.picked(selectors)
        lookup = self.library.lookup(array)
        pinned = self.library.slices(array)
        known = self.library.lookup(self.library.derive(source.shapes))
        bound = _Bound(lookup, known, "replicate" not in array.dims, pinned, {}, {})
        if "learner" in pinned:
            pinned.pop("family", None)
        if by_family and "learner" in labels:
            labels["family"] = [self.library.family_of[each] for each in labels["learner"]]
        along = {key: dimension(self.results, key) for key in selectors}
        for dim, positions in lookup.positions.items():
            kept = [label for label in positions if dim not in labels or label in labels[dim]]
            on = "learner" if dim == "family" else dim
            keys = [key for key in selectors if along[key] == on]
            single = any(is_single(selectors[key]) for key in keys)
            if single and len(kept) == 1:
                pinned[dim] = kept[0]
            elif dim == "learner" and is_single(selectors.get("complexity", ())):
                bound.learner_of = {self.library.family_of[each]: each for each in kept}
                bound.free["family"] = list(bound.learner_of)
            else:
                bound.free[dim] = kept
                if keys:
                    bound.listed[dim] = set(kept)
        return bound

    def _following(self, estimate: Source, selectors: dict[str, Any]) -> dict[str, Any]:
        """A target's selectors, so that each estimate meets the error of its own model."""
        array = self.library.array(estimate)
        slices = self.library.slices(array)
        for dim in (dim for dim in MODEL if dim in self.results.dims and dim not in array.dims):
            if dim in slices:
                others = {k: v for k, v in selectors.items() if dimension(self.results, k) != dim}
                selectors = others | {dim: slices[dim]}
            elif len(self.library.picked(selectors).get(dim, self.results[dim])) > 1:
                raise InputError(
                    f"{estimate} has no {dim}, so it is unclear whose true error it estimates. "
                    f"Select one with {dim}=, or take the mean() of a difference of quantities."
                )
        return selectors

    def _require_equal_lists(self, expression: Expression) -> None:
        """Matching label by label would silently drop what only one list names."""
        first: dict[Hashable, set[Any]] = {}
        for bound in self._bound.values():
            for dim, labels in bound.listed.items():
                if odd := labels ^ first.setdefault(dim, labels):
                    raise InputError(
                        f"The parts of {expression} are matched {dim} by {dim}, but only one "
                        f"covers {min(map(show, odd))}. Give each a single one, or the same list."
                    )

    def _require_two_things(self, expression: Expression) -> None:
        """Refuse terms that differ only in a selector which they then share."""
        terms = list(expression.terms())
        asked = [[source.selectors for source in term.sources()] for term in terms]
        if all(each == asked[0] for each in asked):
            return
        bounds = [[self._bound[id(source)] for source in term.sources()] for term in terms]
        read = [[(each.pinned, each.free, each.learner_of) for each in own] for own in bounds]
        if len({term.form() for term in terms}) == 1 and all(r == read[0] for r in read):
            raise InputError(
                f"{expression} compares {terms[0]} with itself, since a selector on one side "
                "applies to the other too. List the values that the other side should cover."
            )

    def _inherited(self, source: Source, others: list[Source], by_family: bool) -> Selectors:
        def on(dim: str, each: Source) -> dict[str, Any]:
            return {k: v for k, v in each.selectors.items() if dimension(self.results, k) == dim}

        inherited: dict[str, Any] = {}
        selected = {dimension(self.results, key) for each in others for key in each.selectors}
        for dim in (dim for dim in MODEL if dim in selected):
            given = [selectors for each in others if (selectors := on(dim, each))]
            if given and not on(dim, source) and all(each == given[0] for each in given):
                inherited |= {
                    key: wanted
                    for key, wanted in given[0].items()
                    if not (by_family and dim == "learner" and key != "family")
                }
        return inherited

    def _shared_labels(self) -> dict[Hashable, list[Any]]:
        free: dict[Hashable, list[Any]] = {}
        for bound in self._bound.values():
            for dim, labels in bound.free.items():
                offered = set(labels)
                free[dim] = [label for label in free.get(dim, labels) if label in offered]
        if "learner" in free and "family" in free:
            families = free.pop("family")
            free["learner"] = [x for x in free["learner"] if self.library.family_of[x] in families]
        return {dim: free[dim] for dim in _ordered(free)}


def _joined(labels: Mapping[Hashable, str]) -> str:
    return "; ".join(f"{dim} = {text}" for dim, text in labels.items()) or "the whole study"


def _ordered(dims: Mapping[Hashable, Any]) -> list[Hashable]:
    return sorted(dims, key=lambda dim: ORDER.index(dim) if dim in ORDER else len(ORDER))
