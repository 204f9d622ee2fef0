"""Schemes that hold rows out: K folds, random splits, and each row in turn."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array
from simlab.schemes.plan import Plan, share_of
from simlab.schemes.units import UnitScheme


def shuffled(u: Array, strata: Array, stratify: bool) -> Array:
    """Random orders (R, repeats, n) from as many uniforms; with `stratify`, stratum by stratum."""
    keys = u.reshape(len(u), -1, strata.shape[1])
    return _argsort(keys + 2 * strata[:, None] if stratify else keys)


def _argsort(keys: Array) -> Array:
    """`np.argsort` of numbers that are not negative, by a plain sort, which is thrice as fast.

    Such numbers are ordered as their bits are, so the last bits can give way to the position.
    """
    n = keys.shape[-1]
    position_bits = (1 << (n - 1).bit_length()) - 1
    tagged = keys.view(np.int64) & ~position_bits
    tagged |= np.arange(n)
    tagged.sort()
    flat = tagged.ravel()
    if (flat[1:] ^ flat[:-1]).min(initial=1 << 62) <= position_bits:  # the lost bits may decide
        return np.argsort(keys)
    return np.bitwise_and(tagged, position_bits, out=tagged)


def deal(order: Array, k: int) -> Array:
    """Deal rows (..., n) in turn into folds (..., k, m).

    Sizes differ by at most one, overall and within any run of the order, such as a class.
    """
    *batch, n = order.shape
    if n % k:
        order = np.concatenate([order, np.full((*batch, -n % k), -1)], axis=-1)
    return np.ascontiguousarray(order.reshape(*batch, -1, k).mT)


@dataclass(frozen=True)
class Folds(UnitScheme):
    """Random partitions into k folds. Split `repeat * k + fold` holds out that fold."""

    k: int
    repeats: int = 1
    stratify: bool = False
    grouped: bool = True

    partitions = True
    exchangeable = True

    def uniforms(self, n: int) -> int:
        return self.repeats * n

    def split(self, u: Array, strata: Array) -> Plan:
        folds = deal(shuffled(u, strata, self.stratify), self.k)
        return Plan(strata.shape[1], folds.reshape(len(u), self.repeats * self.k, -1))

    def objection(self, n: int, units: str) -> str | None:
        if self.k <= n:
            return None
        found = f"n={n}" if units == "rows" else f"there are {n}"
        return f"needs at least {self.k} {units}, but {found}. Lower k or use LeaveOneOut()."


@dataclass(frozen=True)
class RandomSplits(UnitScheme):
    """Independent splits that each train on floor(train * n) rows."""

    train: float
    repeats: int = 1
    stratify: bool = False
    grouped: bool = True

    exchangeable = True

    def train_size(self, n: int) -> int:
        return share_of(self.train, n)

    def uniforms(self, n: int) -> int:
        return self.repeats * (n + 1)

    def split(self, u: Array, strata: Array) -> Plan:
        n = strata.shape[1]
        m = n - self.train_size(n)
        order = shuffled(u[:, self.repeats :], strata, self.stratify)
        # Evenly spaced picks from a random start give each class its share, to within one row.
        start = (u[:, : self.repeats, None] * n).astype(int)
        picks = (start + n * np.arange(m)) // m
        picks += np.arange(0, order.size, n).reshape(start.shape)
        return Plan(n, order.take(picks))

    def objection(self, n: int, units: str) -> str | None:
        size = self.train_size(n)
        if 0 < size < n:
            return None
        return (
            f"trains on {size} of {n} {units} and tests on {n - size}, but neither side may be "
            f"empty. Choose train between {1 / n:.3g} and {1 - 1 / n:.3g}, or use more {units}."
        )


@dataclass(frozen=True)
class EachRow(UnitScheme):
    """Split i holds out row i."""

    grouped: bool = True

    partitions = True
    exchangeable = True

    def split(self, u: Array, strata: Array) -> Plan:
        replicates, n = strata.shape
        return Plan(n, np.arange(n)[None, :, None].repeat(replicates, 0))
