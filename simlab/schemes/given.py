"""Splits that the user supplies."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.schemes.base import Scheme
from simlab.schemes.plan import Plan, padded


@dataclass(frozen=True, eq=False)
class Given(Scheme):
    """The splits of a scikit-learn splitter, (train, test) index pairs, or a function of n."""

    cv: Any
    grouped: bool = True

    def uniforms(self, n: int) -> int:
        return 1

    def at(self, n: int) -> Any:
        """The splitter or the pairs for n rows."""
        return self.cv(n) if callable(self.cv) else self.cv

    def ragged(self, data: Data) -> bool:
        return hasattr(self.at(data.n), "split") or self.groups(data) is not None

    def in_batches(self, data: Data) -> bool:
        listed = not hasattr(self.at(data.n), "split")
        return listed and (self.groups(data) is None or data.shared_groups)

    def check(self, data: Data, name: str) -> None:
        try:
            self.example(data)
        except (ValueError, TypeError) as error:
            raise InputError(f"{name} cannot split these n={data.n} rows: {error}") from error

    def check_sizes(self, sizes: Sequence[int], name: str) -> None:
        """Listed pairs are for one n, which shows in the last row that they use."""
        if not isinstance(self.cv, tuple):
            return
        n = max(sizes)
        sides = [side for pair in listed_plan(self.cv, n).indices() for side in pair]
        used = np.unique(np.concatenate(sides))
        spare = n - 1 - used[-1]
        by_chance = (1 - len(used) / (used[-1] + 1)) ** spare > 1e-3
        if not by_chance and (len(sizes) > 1 or spare > n / 10):
            raise InputError(
                f"{name} uses no row after {used[-1]}, but n={n}, so its pairs were written for "
                "another sample size. Give a function that makes them for each n: "
                "CrossValidation(lambda n: [(train, test), ...])."
            )

    def draw(self, u: Array, data: Data) -> Plan:
        given = self.at(data.n)
        groups = None if data.groups is None else data.groups[0]
        if hasattr(given, "split"):
            _require_all_rows(given, data.n)
            splitter = copy.deepcopy(given)
            if getattr(splitter, "random_state", 0) is None:
                splitter.random_state = int(u[0, 0] * 2**32)
            given = splitter.split(data.X[0], data.y[0], groups)
        return listed_plan(given, data.n, groups if self.grouped else None).repeated(len(u))


def _require_all_rows(splitter: object, n: int) -> None:
    """A `PredefinedSplit` ignores the data, and would silently leave out any further rows."""
    from sklearn.model_selection import PredefinedSplit

    if isinstance(splitter, PredefinedSplit) and len(splitter.test_fold) != n:
        raise InputError(
            f"its test_fold lists {len(splitter.test_fold)} rows. Give one fold a row, for each n: "
            "CrossValidation(lambda n: PredefinedSplit(...))."
        )


def listed_plan(pairs: Iterable[tuple[Any, Any]], n: int, groups: Array | None = None) -> Plan:
    tests = []
    trains = {}  # of the splits that do not train on just the other rows
    for index, (train, test) in enumerate(pairs):
        train, test = _rows(train, n, index, "training"), _rows(test, n, index, "test")
        counts = np.bincount(train, minlength=n)
        if counts[test].any():
            raise InputError(
                f"split {index} both trains and tests on row {test[counts[test] > 0][0]}. "
                "The two sides must not overlap; for the training error use Training()."
            )
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise InputError(
                f"split {index} puts one group on both sides. Use a splitter that keeps groups "
                "together, such as GroupKFold, or CrossValidation(..., grouped=False) to allow it."
            )
        tests.append(test)
        if (counts + np.bincount(test, minlength=n) != 1).any():
            trains[index] = counts
    if not tests:
        raise InputError("there are no splits. Give at least one (train, test) pair.")
    plan = Plan(n, padded(tests)[None])
    if not trains:
        return plan
    every = plan.counts()
    every[0, list(trains)] = list(trains.values())
    return Plan(n, plan.test, every)


def _rows(given: Any, n: int, index: int, side: str) -> Array:
    rows = np.asarray(given)
    if rows.dtype == bool and rows.shape == (n,):
        rows = np.flatnonzero(rows)
    if rows.ndim != 1 or not rows.size or rows.dtype.kind not in "iu":
        raise InputError(
            f"the {side} side of split {index} is {rows.size} values of type {rows.dtype}. "
            "Give a non-empty list of row numbers."
        )
    if (outside := rows[(rows < 0) | (rows >= n)]).size:
        raise InputError(f"split {index} names row {outside[0]}. Use rows from 0 to {n - 1}.")
    return rows.astype(np.int64)
