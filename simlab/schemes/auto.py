"""Splits that follow from what is known of the rows: their times, groups, sites and classes."""

import math
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.schemes.base import Scheme
from simlab.schemes.given import listed_plan
from simlab.schemes.partitions import Folds
from simlab.schemes.plan import Plan
from simlab.schemes.rebalancing import Rebalancing
from simlab.schemes.regions import Regions
from simlab.schemes.rolling import Origins
from simlab.schemes.times import time_ranks

_FOLDS = 10
_FOLDS_IF_WIDE = 30
_WIDE = (0.6, 1.4)  # inputs a row
_REPEATS = 5
_ORIGINS = 5
_PANEL_FOLDS = 5


@dataclass(frozen=True)
class AutoSplits(Scheme):
    """Forward splits if the data have times, else folds of regions, of groups, or of rows."""

    grouped = True

    def chosen(self, data: Data) -> Scheme:
        """The scheme for datasets like the first of these."""
        if _is_placed(data):
            return _OtherGroups() if has_groups(data) else _by_place(data)
        stratify = data.classes > 0
        if data.groups is not None:
            return Folds(_group_folds(len(np.unique(data.groups[0]))), _REPEATS, stratify)
        folds = Folds(min(_row_folds(data), data.n), _REPEATS, stratify)
        return Rebalancing(folds) if is_rebalanced(data) else folds

    def uniforms(self, n: int) -> int:
        return Rebalancing(Folds(_FOLDS, _REPEATS)).uniforms(n)

    def ragged(self, data: Data) -> bool:
        return not _is_independent(data)

    def in_batches(self, data: Data) -> bool:
        if _is_placed(data) and data.groups is not None:
            return False
        if data.times is None and data.groups is None:
            return data.sites is None
        return self.chosen(data).in_batches(data)

    def check(self, data: Data, name: str) -> None:
        self.chosen(data).check(data, name)

    def draw(self, u: Array, data: Data) -> Plan:
        scheme = self.chosen(data)
        return scheme.draw(u[:, : scheme.uniforms(data.n)], data)


def _row_folds(data: Data) -> int:
    """More with about as many inputs as rows, where a linear rule's learning curve is steep."""
    is_steep = _WIDE[0] <= data.p / data.n <= _WIDE[1]
    if not (is_steep and _is_independent(data)):
        return _FOLDS
    # With one row a fold, no repeat would differ.
    return int(np.clip(data.n // 2, _FOLDS, _FOLDS_IF_WIDE))


def has_groups(data: Data) -> bool:
    """Whether there are several. One group with times is a single series."""
    return data.groups is not None and bool(np.ptp(data.groups[0]))


def is_rebalanced(data: Data) -> bool:
    """Whether every training set of a repeat gets the same class counts."""
    return data.classes == 2 and data.n >= _FOLDS and _is_independent(data)


def _is_placed(data: Data) -> bool:
    return data.times is not None or data.sites is not None


def _is_independent(data: Data) -> bool:
    return data.groups is None and not _is_placed(data)


def _folds(units: int) -> int:
    return max(2, min(_FOLDS, units))


def _group_folds(groups: int) -> int:
    """Two groups a fold where possible, so that repeats differ and a fold can hold both classes."""
    return _folds(groups if groups < 6 else groups // 2)


def _by_place(data: Data) -> Scheme:
    """The later half of the times, in steps; without times, regions."""
    if data.times is None and data.sites is not None:
        return Regions(_folds(len(np.unique(data.sites[0], axis=0))))
    count = int(time_ranks(data).max()) + 1
    return Origins(0.5, step=math.ceil(count / 2 / _ORIGINS))


@dataclass(frozen=True)
class _OtherGroups(Scheme):
    """Each split by time or place, for each fold of groups: it trains on the other groups only."""

    grouped = True

    def uniforms(self, n: int) -> int:
        return n

    def check(self, data: Data, name: str) -> None:
        _by_place(data).check(data, name)
        self.example(data)

    def draw(self, u: Array, data: Data) -> Plan:
        assert data.groups is not None
        folds = Folds(min(_PANEL_FOLDS, len(np.unique(data.groups)))).draw(u, data).indices()
        splits = [
            (np.intersect1d(train, others), np.intersect1d(test, held))
            for train, test in _by_place(data).draw(u, data).indices()
            for others, held in folds
        ]
        splits = [(train, test) for train, test in splits if train.size and test.size]
        if not splits:
            raise InputError(
                "No group's rows can be predicted from other groups' rows that are earlier, or "
                "elsewhere. Give only the groups, or only the times or sites."
            )
        return listed_plan(splits, data.n)
