"""A user's table, ready to be split into folds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simlab.core.data import Task
from simlab.core.text import count, first_few
from simlab.tables.column import Column
from simlab.tables.wording import listed, option

_MOST = 30
_SENTINELS = (-9, -99, -999, -9999, 99, 999, 9999, 99999)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Features, target and groups. Nothing is imputed, encoded or scaled: folds must fit that.

    Attributes:
        X: (n, p) float64, NaN where missing. A category holds codes 0 .. levels - 1.
        columns: the p names.
        levels: for each column, its sorted level names, or None if it is numeric.
        y: (n,) float64 for a regression; int64, float64 or text labels for classes.
        task: "regression" or "classification".
        groups: (n,) int64 codes, or None.
        target: the target's name.
        missing_targets: how many rows were left out for lack of a target.
        left_out: (name, reason) for each column that is not a feature.
        notes: sentences on the choices made in reading.
        kept: for each row that was given, whether it has a target.
        cells: by name, every column as it was written, on the same rows.
        included: the columns that the user asked to have as features.
        times: (n,) ranks in time, or None.
        sites: (n, d) coordinates, or None.
        header: the names of all the columns that were given, in their order.
    """

    X: NDArray[np.float64]
    columns: tuple[str, ...]
    levels: tuple[tuple[str, ...] | None, ...]
    y: NDArray[Any]
    task: Task
    groups: NDArray[np.int64] | None = None
    target: str = "y"
    missing_targets: int = 0
    left_out: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    kept: NDArray[np.bool_] | None = None
    cells: dict[str, Column] = field(default_factory=dict)
    included: frozenset[str] = frozenset()
    times: NDArray[np.int64] | None = None
    sites: NDArray[np.float64] | None = None
    header: tuple[str, ...] = ()

    def without(self, names: Iterable[str]) -> "Table":
        """The table with none of these among its features."""
        gone = set(names)
        kept = [j for j, name in enumerate(self.columns) if name not in gone]
        return replace(
            self,
            X=self.X[:, kept],
            columns=tuple(self.columns[j] for j in kept),
            levels=tuple(self.levels[j] for j in kept),
        )

    def numbers(self) -> dict[str, NDArray[np.float64]]:
        """The features that are no categories, by name."""
        columns = zip(self.columns, self.X.T, self.levels, strict=True)
        return {name: x for name, x, levels in columns if levels is None}

    def sentinels(self) -> list[str]:
        """A sentence for each usual code for a missing value that lies far from the others."""
        columns = self.numbers() | ({self.target: self.y} if self.task == "regression" else {})
        found = {c: [k for k, x in columns.items() if _stands_apart(c, x)] for c in _SENTINELS}
        return [
            f"Kept {code} in {listed(names, 4)} as a number. If it marks a missing value, "
            f"pass {option('missing', code, many=True)}."
            for code, names in found.items()
            if names
        ]

    def describe(self) -> list[str]:
        """What was read, as plain sentences. They quote the user's text: escape it in markup."""
        n, p = self.X.shape
        lines = [f"Read {count(n, 'row')} and {count(p, 'feature')}.", self._task()]
        if self.missing_targets:
            lines.append(f"Left out {count(self.missing_targets, 'row')} with no target.")
        lines += self._features()
        if self.groups is not None:
            lines.append(f"The rows fall into {count(len(np.unique(self.groups)), 'group')}.")
        lines += [f"Left out {name!r}: {why}." for name, why in self.left_out]
        return [*lines, *self.notes, *self.sentinels()]

    def __repr__(self) -> str:
        return "\n".join(self.describe())

    def _task(self) -> str:
        if self.task == "regression":
            span = f"from {self.y.min():g} to {self.y.max():g}"
            distinct = len(np.unique(self.y))
            few = distinct <= min(10, len(self.y) / 3)
            remedy = option("task", "classification")
            hint = f" If its {distinct} values are classes, pass {remedy}." if few else ""
            return f"The task is regression: {self.target!r} runs {span}.{hint}"
        labels, sizes = np.unique(self.y, return_counts=True)
        classes = _tally(dict(zip(labels.tolist(), sizes.tolist(), strict=True)), "row")
        ordered = len(labels) > 2 and labels.dtype.kind in "iuf"
        hint = f" If they are amounts, pass {option('task', 'regression')}." if ordered else ""
        return f"The task is classification: {self.target!r} has the classes {classes}.{hint}"

    def _features(self) -> list[str]:
        kinds = dict(zip(self.columns, self.levels, strict=True))
        gaps = dict(zip(self.columns, np.isnan(self.X).sum(axis=0).tolist(), strict=True))
        parts = {
            "Numbers": listed((name for name, levels in kinds.items() if levels is None), _MOST),
            "Categories": _tally({name: len(lv) for name, lv in kinds.items() if lv}, "level"),
            "Missing values": _tally({name: k for name, k in gaps.items() if k}, "row"),
        }
        return [f"{title}: {text}." for title, text in parts.items() if text]


def _stands_apart(code: int, x: NDArray[np.float64]) -> bool:
    others = x[(x != code) & ~np.isnan(x)]
    if code not in x or len(np.unique(others)) < 2:
        return False
    if code < 0 <= others.min():
        return True
    return bool(np.abs(others - code).min() > np.ptp(others))


def _tally(sizes: dict[Any, int], noun: str) -> str:
    return first_few((f"{name!r} ({count(size, noun)})" for name, size in sizes.items()), _MOST)
