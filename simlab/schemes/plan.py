"""Which rows each fit trains on and is tested on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from simlab.core.data import Array, gather
from simlab.core.errors import InputError
from simlab.kernels.thresholds import FEW_DELETED

_MOST_ENTRIES = 2**25  # of one dataset's plan, where they can grow as the square of n
Index = slice | Array | tuple[slice | Array, slice | Array]  # replicates, and maybe splits


@dataclass(frozen=True)
class Plan:
    """S splits of each of R datasets of n rows.

    A *deletion* plan has no `train`: each fit uses, once, every row that is neither in its `test`
    nor `dropped`, as a gap or a buffer is. It holds indices only, which keeps leave-one-out linear
    in n and lets learners take their shortcuts. A plan without `test` is tested on all rows.
    """

    n: int
    test: Array | None  # (R, S, m) int64 rows, padded at the end with -1
    train: Array | None = None  # (R, S, n) float64: how often each row is in each training set
    is_full: bool = False  # whether this is the plan from `full`
    dropped: Array | None = None  # (R, S, d) like `test`: rows on neither side of a deletion plan
    failure: str = ""  # why a lone dataset has no plan; this one then only gives the shapes

    shares_counts = False  # whether every dataset is known to have the first one's

    @classmethod
    def full(cls, replicates: int, n: int) -> Self:
        """One fit to all the rows."""
        return cls(n, None, np.ones((replicates, 1, n)), is_full=True)

    @property
    def shape(self) -> tuple[int, int]:
        """(R, S)."""
        either = self.train if self.test is None else self.test
        assert either is not None
        return either.shape[0], either.shape[1]

    @cached_property
    def deleted(self) -> Array | None:
        """The rows left out of each fit of a deletion plan: those tested, then those dropped."""
        if self.train is not None or self.test is None:
            return None
        return self.test if self.dropped is None else appended(self.test, self.dropped)

    @cached_property
    def omitted(self) -> Array | None:
        """The rows left out of each fit, padded, if they are listed and the others count once."""
        return self.deleted

    @property
    def touched(self) -> int:
        """The most rows that one split is defined by: those deleted, or else all n."""
        return self.n if self.deleted is None else int(self.deleted.shape[2])

    @property
    def deletes_few(self) -> bool:
        """Whether subtracting the deleted rows from a total is quicker than summing the others."""
        return self.touched * FEW_DELETED <= self.n

    @property
    def tested(self) -> int:
        """m: the most rows that one split is tested on."""
        return self.n if self.test is None else int(self.test.shape[2])

    @property
    def entries(self) -> int:
        """How many numbers it holds for one dataset."""
        return self.shape[1] * (self.touched + self.tested)

    @property
    def has_copies(self) -> bool:
        """Whether a training set holds some row more than once."""
        return self.train is not None and bool(self.train.max() > 1)

    def predictions(self, everywhere: bool) -> int:
        """How many a dataset's fits make: on their test rows, or `everywhere` on all n."""
        return self.shape[1] * (self.n if everywhere else self.tested)

    def partitions(self) -> int:
        """How many times over the test sets partition the rows, as repeated K-fold's do; else 1."""
        if self.test is None:
            return 1
        times, left = divmod(int((self.test[0] >= 0).sum()), self.n)
        if left or times < 2 or self.shape[1] % times:
            return 1
        runs = np.sort(self.test[0].reshape(times, -1))[:, -self.n :]
        return times if (runs == np.arange(self.n)).all() else 1

    def counts(self) -> Array:
        """(R, S, n) float64: how often each row is in each training set."""
        if self.train is not None:
            return self.train
        assert self.deleted is not None
        entries = math.prod(self.shape) * self.n
        counts = np.ones(entries + 1)  # padding lands in the extra entry
        starts = np.arange(0, entries, self.n).reshape(*self.shape, 1)
        counts[np.where(self.deleted < 0, -1, starts + self.deleted)] = 0
        return counts[:-1].reshape(*self.shape, self.n)

    def sums(self, values: Array) -> Array:
        """Sums over each training set: (R, n, d) gives (R, S, d)."""
        if self.deletes_few:
            return values.sum(1)[:, None] - self._held(values).sum(2)
        return self.counts() @ values

    def weighted_sums(self, values: Array, weights: Array) -> Array:
        """`sums` of the `values` times the `weights` (R, n)."""
        if self.deletes_few:
            return self.sums(values * weights[..., None])
        return (self.counts() * weights[:, None]) @ values

    def sizes(self) -> Array:
        """(R, S, 1): the rows in each training set, copies included."""
        if self.omitted is not None:
            return self.n - (self.omitted >= 0) @ np.ones((self.omitted.shape[2], 1))
        return self.sums(np.ones((self.shape[0], self.n, 1)))

    def indices(self) -> list[tuple[Array, Array]]:
        """The first dataset's (training rows, test rows). A resampled row appears once a copy."""
        rows = np.arange(self.n)
        splits = range(self.shape[1])
        counts = (self[:1, s : s + 1].counts()[0, 0].astype(int) for s in splits)
        tests = [rows] * len(splits) if self.test is None else [t[t >= 0] for t in self.test[0]]
        return [(rows.repeat(times), test) for times, test in zip(counts, tests, strict=True)]

    def gram(self, values: Array, whole: Array | None = None) -> Array:
        """Sums of outer products over each training set: (R, n, d) gives (R, S, d, d).

        A deletion plan subtracts from the Gram matrix of all rows, `whole` (R, d, d) if known, so
        the rounding error is relative to that.
        """
        if self.deleted is None and self.shape[1] > (d := values.shape[2]):
            first, second = np.triu_indices(d)  # one matrix product then serves every split
            places = np.empty((d, d), int)
            places[first, second] = places[second, first] = np.arange(len(first))
            columns = np.ascontiguousarray(values.mT)
            return self.sums((columns[:, first] * columns[:, second]).mT).take(places, axis=2)
        if self.deleted is None:
            return (values.mT[:, None] * self.counts()[:, :, None]) @ values[:, None]
        held = self._held(values)
        return (values.mT @ values if whole is None else whole)[:, None] - held.mT @ held

    def gram_floats(self, d: int) -> int:
        """Roughly how many floats `gram` holds for each split."""
        return self.touched * d

    def distinct_rows(self, p: int) -> Iterator[tuple[Array, Array, Array]]:
        """For a plan of one split each: batches of training sets with equally many distinct rows.

        Gives their replicates (N,), rows (N, m) and counts (N, m), a few megabytes of p columns
        at a time.
        """
        counts = self.counts()[:, 0]
        sizes = np.count_nonzero(counts, axis=1)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            step = max(1, 2**19 // (size * p))
            for at in np.split(alike, range(step, len(alike), step)):
                rows = np.nonzero(counts[at])[1].reshape(-1, size)
                yield at, rows, counts[at[:, None], rows]

    def _held(self, values: Array) -> Array:
        assert self.deleted is not None
        held = gather(values, self.deleted)
        held[self.deleted < 0] = 0
        return held

    def __getitem__(self, index: Index) -> "Plan":
        """Index the replicate and split axes, keeping both."""
        test, train, dropped = (
            None if rows is None else np.ascontiguousarray(rows[index])
            for rows in (self.test, self.train, self.dropped)
        )
        return Plan(self.n, test, train, self.is_full, dropped)

    def failed(self, reason: str) -> "Plan":
        """A plan of this shape for a dataset that cannot be split."""
        return Plan(self.n, self.test, self.train, self.is_full, self.dropped, reason)

    def repeated(self, replicates: int) -> "Plan":
        """The first dataset's splits, for so many datasets."""
        if replicates == self.shape[0] == 1:
            return self
        first = np.zeros(replicates, int)
        plan = self[first]
        if self.dropped is not None and self.deleted is not None:
            vars(plan)["deleted"] = self.deleted[first]  # quicker than joining them again
        return plan

    def pairs(self, replicates: Array, splits: Array) -> "Plan":
        """One split each for N datasets, to go with `data.take(replicates)`."""
        return self[replicates[:, None], splits[:, None]]


def appended(first: Array, second: Array) -> Array:
    """Two padded index sets (..., m) and (..., d) as one (..., m + d), with its padding last."""
    both = np.concatenate([first, np.full_like(second, -1)], axis=-1)
    after = (first >= 0).sum(-1, keepdims=True) + np.arange(second.shape[-1])
    np.put_along_axis(both, after, second, axis=-1)
    return both


def padded(sets: Sequence[Array]) -> Array:
    """Index sets of unequal sizes as one (S, m) array, padded with -1."""
    return packed(np.concatenate(sets), np.array([[len(members)] for members in sets]))


def packed(members: Array, sizes: Array, width: int | None = None) -> Array:
    """Index sets that lie end to end, and have these `sizes` (..., 1), as one padded array."""
    filled = np.arange(width or sizes.max()) < sizes
    rows = np.full(filled.shape, -1)
    rows[filled] = members
    return rows


def grouped_rows(labels: Array, count: int, width: int | None = None) -> Array:
    """(R, count, width), padded: the rows that have each label, from labels (R, n) below count."""
    cells = labels + count * np.arange(len(labels))[:, None]
    sizes = np.bincount(cells.ravel(), minlength=len(labels) * count).reshape(-1, count, 1)
    return packed(np.argsort(labels, axis=1, kind="stable").ravel(), sizes, width)


def share_of(share: float, n: int) -> int:
    """floor(share * n)."""
    return math.floor(share * n + 1e-9)  # 0.7 * 90 is 62.999...


def require_room(splits: int, rows: int, remedy: str, most: int = _MOST_ENTRIES) -> None:
    """Refuse a plan that would hold so many rows for each split, if that is too large."""
    if splits * rows > most:
        raise InputError(
            f"{splits:,} splits that each keep track of {rows:,} rows make {splits * rows:,} "
            f"entries, and the limit is {most:,}. {remedy}"
        )
