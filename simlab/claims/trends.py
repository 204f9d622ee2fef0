"""Statements about how a measure changes along n, K, complexity or a generator's parameter."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import xarray as xr

from simlab.claims.expressions import QUANTITY, Expression
from simlab.claims.library import Library, Place
from simlab.claims.scope import Scope
from simlab.claims.selectors import coordinate, dimension, show
from simlab.claims.statements import Bounds, Condition, Group, Statement
from simlab.claims.values import Inference, Value, arithmetic
from simlab.core.errors import InputError, number
from simlab.core.layout import SCENARIO
from simlab.summary.paths import paths

_VALLEY = "falls and then rises"
#: The condition that the value rises (1) or falls (-1) from one point to another, to a tolerance.
_Change = Callable[[int, int, int, float], Condition]


def rises(measure: Expression, along: str, tolerance: float | None = None) -> Statement:
    """States that every step up in `along` raises the measure.

    With a `tolerance`: that it ends higher than it starts, and no step lowers it by more than that.
    """
    return Trend(measure, "rises", along, tolerance)


def falls(measure: Expression, along: str, tolerance: float | None = None) -> Statement:
    """The mirror image of `rises`."""
    return Trend(measure, "falls", along, tolerance)


def falls_then_rises(measure: Expression, along: str, tolerance: float | None = None) -> Statement:
    """States that some point in between is lower than both ends.

    With a `tolerance`: also that no step down to it or up from it goes astray by more than that.
    """
    return Trend(measure, _VALLEY, along, tolerance)


@dataclass(frozen=True, eq=False, repr=False)
class Trend(Statement):
    measure: Expression
    shape: str
    along: str
    tolerance: float | None

    def __post_init__(self) -> None:
        if not isinstance(self.measure, Expression) or (
            self.per_replicate and self.shape == _VALLEY
        ):
            raise InputError(
                f"'{self.shape}' needs a measure, but got {self.measure!r}. "
                "Give one such as bias('loo') or median(true_error())."
            )
        if self.tolerance is not None:
            number("The tolerance", self.tolerance, 0, ends="[)")

    @property
    def per_replicate(self) -> bool:
        return self.measure.kind == QUANTITY

    def where(self, **selectors: Any) -> Self:
        return replace(self, measure=self.measure.where(**selectors))

    def __repr__(self) -> str:
        return f"{self.measure} {self.shape} along {self.along}"

    def expand(self, library: Library, tolerance: float = 0) -> Group:
        scope = Scope(library, self.measure)
        dim = dimension(scope.results, self.along)
        least = 3 if self.shape == _VALLEY else 2
        series = list(_series(scope, dim, self.along)) if dim in scope.free else []
        if not series or any(len(points) < least for _, _, points in series):
            raise InputError(
                f"'{self}' needs at least {least} values of {self.along} in each series, but "
                f"covers only: {scope.text}. Loosen a selector, or add values to the study."
            )
        covered = {place[dim] for _, _, points in series for _, place in points}
        scope.free[dim] = [label for label in scope.free[dim] if label in covered]
        groups = (
            self._group(self._changes(scope, *each, tolerance), len(each[2])) for each in series
        )
        return Group(tuple(groups), (scope.text,))

    def _group(self, change: _Change, length: int) -> Group:
        last = length - 1
        if self.shape != _VALLEY:
            return self._monotone(change, 0, last, 1 if self.shape == "rises" else -1)

        def valley(turn: int) -> Group:
            if self.tolerance is None:
                return Group((change(0, turn, -1, 0), change(turn, last, 1, 0)))
            return Group(
                (self._monotone(change, 0, turn, -1), self._monotone(change, turn, last, 1))
            )

        return Group(tuple(valley(turn) for turn in range(1, last)), any_of=True)

    def _monotone(self, change: _Change, first: int, last: int, sign: int) -> Group:
        steps = [change(i, i + 1, sign, self.tolerance or 0) for i in range(first, last)]
        overall = [change(first, last, sign, 0)] if self.tolerance else []
        return Group(tuple(overall if overall and len(steps) == 1 else steps + overall))

    def _changes(
        self, scope: Scope, name: str, rest: Place, points: list[tuple[Any, Place]], widening: float
    ) -> _Change:
        made: dict[tuple[int, int, int, float], Condition] = {}

        def change(start: int, end: int, sign: int, tolerance: float) -> Condition:
            (a, before), (b, after) = points[start], points[end]

            def evaluate(inference: Inference) -> Value:
                new, old = (self.measure.evaluate(scope, at, inference) for at in (after, before))
                return arithmetic("-", new, old, inference)

            bounds = Bounds(0, math.inf, False) if sign > 0 else Bounds(-math.inf, 0, False)
            step = f"{name} {show(a)} to {show(b)}"
            label = f"{scope.label(rest)}; {step}" if scope.labels(rest) else step
            bounds = bounds.widened(tolerance + widening)
            condition = Condition(label, bounds, evaluate, self.measure, scope, rest, step)
            # Valleys share their steps, and a shared step spends the error rate only once.
            return made.setdefault((start, end, sign, tolerance), condition)

        return change


def _series(
    scope: Scope, dim: Hashable, along: str
) -> Iterator[tuple[str, Place, list[tuple[Any, Place]]]]:
    """Each series: the name of what varies, the labels that do not, and its ordered points."""
    results = scope.results
    axis = coordinate(results, along)
    if not np.issubdtype(axis.dtype, np.number):
        raise InputError(
            f"A trend runs along numbers, but {along} is text. Use n, K or complexity."
        )
    labels = results[dim].values.tolist()
    values = axis.values.tolist()
    for name, positions in _lines(scope, dim, along).items():
        kept = [i for i in positions if labels[i] in scope.free[dim]]
        for rest in scope.places(without=dim) if kept else []:
            points: list[tuple[Any, Place]] = [(values[i], {**rest, dim: labels[i]}) for i in kept]
            if dim == "estimator" and along in ("K", "folds"):
                # Leave-one-out has K = n, which may repeat the K before it.
                n = _units(results, {**scope.common_pins, **rest}, [labels[i] for i in kept])
                points = list({min(k, n): (min(k, n), at) for k, at in points}.values())
            yield name, rest, points
        for i, j in itertools.pairwise(kept):
            if values[i] == values[j]:
                raise InputError(
                    f"{labels[i]!r} and {labels[j]!r} both have {along} = {show(values[i])}, so "
                    f"they have no order. List the ones to follow, as in {dim}=[...]."
                )


def _units(results: xr.Dataset, scenario: Place, estimators: list[str]) -> float:
    """How many rows, or groups, these estimators split: the K of leave-one-out."""
    n: float = scenario.get("n", math.inf)
    if "groups" not in results:
        return n
    at = {dim: scenario[dim] for dim in SCENARIO if dim in scenario and dim in results.dims}
    groups = results["groups"].sel(at | {"estimator": estimators}).values
    if (groups > 0).any() and (groups == 0).any():
        raise InputError(
            f"Of {estimators}, some split whole groups and some single rows, so they are no one "
            "series in K. List those of one kind, as in estimator=[...]."
        )
    return int(groups.max()) if (groups > 0).all() else n


def _lines(scope: Scope, dim: Hashable, along: str) -> dict[str, list[int]]:
    """Ordered positions on `dim`: a line for each path, or each setting of the other parameters."""
    results = scope.results
    if along == "complexity":
        parameters = results.get("parameter")
        return {
            f"{family}: {along if parameters is None else parameters.values[path[0]]}": path
            for family, path in paths(results).items()
        }
    values = coordinate(results, along).values
    others = [c for c in results[dim].coords.values() if c.dims and c.name not in (dim, along)]
    lines: dict[str, list[int]] = {}
    for i in np.argsort(values, kind="stable").tolist():
        if not np.isnan(values[i]):
            fixed = [f"{c.name} = {show(c.values[i].item())}" for c in others if dim == "generator"]
            lines.setdefault("; ".join([*fixed, along]), []).append(i)
    return lines
