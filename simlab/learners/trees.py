"""Trees and random forests, with scikit-learn's names and defaults."""

import copy
import math
from abc import ABC
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise, product
from numbers import Integral
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number, unknown, whole
from simlab.core.status import Status
from simlab.core.tasks import TASKS
from simlab.kernels.trees.forests import add_trees
from simlab.kernels.trees.workspace import Settings, columns_to_presort, sort_columns
from simlab.learners.base import (
    Learner,
    Models,
    Prepared,
    Traits,
    all_ok,
    as_path,
    channels,
    is_path,
)
from simlab.schemes import Plan

Depth = int | None
Features = int | float | str | None

_SUMS = 2**19  # splits are predicted a few at a time, to hold about so many sums over trees
_POINTS = 2000  # room is left for one split's sums at so many points
_NAMED_FEATURES: dict[str, Callable[[Data], float]] = {
    "auto": lambda data: math.sqrt(data.p) if data.classes else data.p,
    "sqrt": lambda data: math.sqrt(data.p),
    "log2": lambda data: math.log2(data.p),
}


def _depth(name: str, value: object) -> Depth:
    return None if value is None or value == math.inf else whole(name, value)


def _features(name: str, value: object) -> Features:
    if isinstance(value, str):
        if value not in _NAMED_FEATURES:
            raise unknown("max_features", value, _NAMED_FEATURES)
        return str(value)
    if isinstance(value, Integral):
        return whole(name, value)
    if value is None:
        return None
    share = number(f"{name}, unless it is an int,", value, 0, 1, "(]")
    return None if share == 1 else share  # labels and stored results cannot tell 1.0 from 1


_CHECKS: dict[str, Callable[[str, object], Any]] = {
    "n_estimators": whole,
    "max_features": _features,
    "max_depth": _depth,
    "min_samples_leaf": whole,
}


def _complexities(values: tuple[Any, ...]) -> tuple[float, ...]:
    """The values as numbers, None the largest; or NaN if their order depends on the data."""
    given = [value for value in values if value is not None]
    if all(isinstance(value, int) for value in given):
        return tuple(math.inf if value is None else value for value in values)
    if all(isinstance(value, float) for value in given):
        return tuple(1.0 if value is None else value for value in values)
    return (math.nan,) * len(values)


@dataclass(frozen=True)
class _Trees(Learner, ABC):
    """What `Tree` and `Forest` share. Any one field may be the path."""

    def __post_init__(self) -> None:
        kind = type(self).__name__
        if len(paths := self._paths()) > 1:
            raise InputError(
                f"{kind} follows one path at a time, but {' and '.join(paths)} are lists. Give a "
                "list for one of them, and a single value for the rest."
            )
        self.set_path(_CHECKS[self.path_field])
        for name in (field.name for field in fields(self) if field.name != self.path_field):
            self.set_fields(**{name: _CHECKS[name](f"{kind}'s {name}", getattr(self, name))})

    def _paths(self) -> list[str]:
        return [field.name for field in fields(self) if is_path(getattr(self, field.name))]

    @property
    def path_field(self) -> str:  # type: ignore[override]
        return (self._paths() or [fields(self)[0].name])[0]

    @property
    def traits(self) -> Traits:
        return Traits(
            TASKS,
            self.path_field,
            _complexities(as_path(getattr(self, self.path_field))),
            flexibility=-1 if self.path_field == "min_samples_leaf" else 1,
            probabilities=True,
            shortcut="one sort, and only the branches that are tested",
        )

    def text(self, path: bool = True) -> str:
        """Paths over different settings are different families."""
        usual = self.path_field == fields(self)[0].name
        return super().text(path) + ("" if path or usual else f"[{self.path_field}]")

    def footprint(self, data: Data, plan: Plan) -> int:
        sums = len(self.traits.path) * max(1, data.classes)
        shared = 4 * data.n * data.p + 3 * max(plan.tested, _POINTS) * sums
        return 2 * data.n + plan.tested * data.p + shared // plan.shape[1]


@dataclass(frozen=True)
class Tree(_Trees):
    """A classification or regression tree, split on Gini's index or squared error, unpruned.

    It is scikit-learn's `DecisionTreeRegressor` or `DecisionTreeClassifier`. Thresholds lie midway
    between training values. Of equally good splits, one on a random column is taken, at its lowest
    threshold. Probabilities are the classes' shares in a leaf, and a tie goes to the lowest class.
    Each copy of a row in a resample counts towards `min_samples_leaf`. Either setting may be a
    path.
    """

    max_depth: Depth | Sequence[Depth] | Array = None
    min_samples_leaf: int | Sequence[int] | Array = 1

    def prepare(self, data: Data) -> Prepared:
        return _Sorted(data, Forest(1, None, self.max_depth, self.min_samples_leaf), False)


@dataclass(frozen=True)
class Forest(_Trees):
    """A random forest: the mean of trees grown on bootstrap samples, each split chosen from
    `max_features` random columns.

    It is scikit-learn's `RandomForestRegressor` or `RandomForestClassifier`. `max_features` is a
    count, a share, "sqrt", "log2", or None for all; "auto" is all for regression and "sqrt" for
    classes. A row that the bootstrap draws twice counts once towards `min_samples_leaf`. Any one
    setting may be a path.
    """

    n_estimators: int | Sequence[int] | Array = 100
    max_features: Features | Sequence[Features] | Array = "auto"
    max_depth: Depth | Sequence[Depth] | Array = None
    min_samples_leaf: int | Sequence[int] | Array = 1

    @property
    def traits(self) -> Traits:
        return replace(super().traits, ignores_row_order=False)  # the bootstrap draws positions

    def check(self, data: Data, smallest: int) -> None:
        for value in as_path(self.max_features):
            if isinstance(value, int) and value > data.p:
                raise InputError(
                    f"{self} tries {value} columns at each split, but the data have "
                    f"{data.p}. Keep max_features at or below {data.p}, or give it as a share."
                )

    def prepare(self, data: Data) -> Prepared:
        return _Sorted(data, self, True)


def _columns_tried(max_features: Features, data: Data) -> int:
    if isinstance(max_features, str):
        return max(1, int(_NAMED_FEATURES[max_features](data)))
    if isinstance(max_features, float):
        return max(1, int(max_features * data.p))
    return data.p if max_features is None else max_features


class _Sorted(Prepared):
    def __init__(self, data: Data, forest: Forest, bootstrap: bool) -> None:
        super().__init__(data)
        self.sorted = sort_columns(data.X, data.y)
        self.seeds = np.zeros(len(data), int) if data.seeds is None else data.seeds.astype(int)
        self.unusable = ~(np.isfinite(data.X).all(2) & np.isfinite(data.y))
        self.path_length = len(forest.traits.path)
        self.sizes = as_path(forest.n_estimators)
        # One growth serves every depth and number of trees, but only one value of the other two.
        self.depths = np.array(
            [min(depth or data.n, data.n) for depth in as_path(forest.max_depth)]
        )
        self.growths = []
        for leaf, value in product(as_path(forest.min_samples_leaf), as_path(forest.max_features)):
            tried = _columns_tried(value, data)
            presorted = columns_to_presort(data.n, data.p, tried)
            self.growths.append(
                Settings(data.classes, self.depths, leaf, tried, bootstrap, presorted)
            )

    def fit(self, plan: Plan) -> Models:
        return _Grown(self, plan)

    def means(self, counts: Array, deepest: Array, X: Array) -> Array:
        """(R, S, L, m, classes or 1): the mean of the trees on `counts` (R, S, n), at X."""
        path = []
        width = max(1, self.data.classes)
        for settings in self.growths:
            sums = np.zeros((*counts.shape[:2], len(settings.depths), width, X.shape[2]))
            means = {}
            for grown, size in pairwise([0, *sorted(self.sizes)]):
                trees = range(grown, size)
                add_trees(self.sorted, counts, deepest, self.seeds, trees, settings, X, sums)
                means[size] = sums / size
            path += [means[size] for size in self.sizes]
        return np.concatenate(path, axis=2).mT


class _Grown(Models):
    """The trees are grown when they predict, and come out the same each time."""

    def __init__(self, prepared: _Sorted, plan: Plan) -> None:
        super().__init__(prepared.data, all_ok(plan, prepared.path_length))
        self.prepared = prepared
        self.counts = plan.counts().astype(np.uint32)
        self.deepest = np.full(plan.shape, prepared.depths.max())
        if prepared.unusable.any():
            spoilt = ((self.counts > 0) & prepared.unusable[:, None]).any(2)
            self.counts[spoilt] = 0
        failed = self.counts.max(2) == 0
        self.status[failed] = Status.FAILED
        for r in np.flatnonzero(failed.any(1)):
            self.reasons[int(r)] = "A training set is empty, or has missing or infinite values"

    def narrowed(self, choice: Array) -> Models:
        depths = self.prepared.depths
        if len(depths) == 1:
            return self
        shallower = copy.copy(self)
        shallower.deepest = depths[choice]
        return shallower

    def predict(self, X: Array) -> Array:
        data = self.data
        replicates, splits, length = self.status.shape
        out = np.empty((replicates, splits, length, X.shape[2], data.width))
        each = replicates * length * X.shape[2] * max(1, data.classes)
        step = max(1, _SUMS // max(1, each))
        for some in (slice(start, start + step) for start in range(0, splits, step)):
            points = np.require(X if X.shape[1] == 1 else X[:, some], float, ["C", "W"])
            counts, deepest = (each[:, some].copy() for each in (self.counts, self.deepest))
            means = self.prepared.means(counts, deepest, points)
            out[:, some] = channels(data, means) if data.classes else means
        if (missing := np.isnan(X)).any():
            return np.where(missing[:, :, None].any(4, keepdims=True), np.nan, out)
        return out
