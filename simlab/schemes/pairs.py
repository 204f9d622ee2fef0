"""Pairs of one row from each of two classes."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.schemes.base import Scheme
from simlab.schemes.plan import Plan

_MOST_PAIRS = 10**6


@dataclass(frozen=True)
class Pairs(Scheme):
    """Each split holds out a row of class 0 and a row of class 1, in that order.

    It takes every such pair, or `pairs` of them drawn with replacement. A dataset of one class
    gets pairs of that class.
    """

    pairs: int | None = None

    def uniforms(self, n: int) -> int:
        return 2 * (self.pairs or 0)

    def ragged(self, data: Data) -> bool:
        return self.pairs is None

    def check(self, data: Data, name: str) -> None:
        if data.classes != 2 or data.n < 3:
            found = f"{data.classes} classes" if data.classes else "a regression"
            raise InputError(
                f"{name} needs two classes and at least 3 rows, but the data are {data.n} rows "
                f"of {found}. Use KFold(k) or LeaveOneOut()."
            )
        if self.pairs is None and (count := np.bincount(data.y[0]).prod()) > _MOST_PAIRS:
            raise InputError(
                f"{name} would fit {count:,} models, and the limit is {_MOST_PAIRS:,}. "
                "Sample the pairs, as in LeavePairOut(pairs=10_000)."
            )

    def draw(self, u: Array, data: Data) -> Plan:
        replicates, n = data.y.shape
        order = np.argsort(data.y, axis=1, kind="stable")
        first = (data.y == 0).sum(1, keepdims=True).clip(1, n - 1)
        if self.pairs is None:
            low, high = np.divmod(np.arange((first * (n - first)).item())[None], n - first)
        else:
            sizes = np.stack([first, n - first])
            low, high = (u.reshape(replicates, 2, -1).swapaxes(0, 1) * sizes).astype(int)
        sides = [np.take_along_axis(order, at, axis=1) for at in (low, first + high)]
        return Plan(n, np.stack(sides, axis=-1))
