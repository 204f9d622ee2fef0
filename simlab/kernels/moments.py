"""Means and sums of squares of each column, within each class of each training set."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array
from simlab.kernels.lanes import kernel

_BLOCK = 256  # columns at a time: every split then finds them in the cache


@kernel
def _accumulate(
    X: Array,
    y: Array,
    counts: Array,
    sizes: Array,
    means: Array,
    out: Array,
    first: Array,
    sums: Array,
) -> None:
    """`first` and `sums` are room for each class's first row, and for its sums."""
    replicates, splits, classes, p = means.shape
    for r in range(replicates):
        for start in range(0, p, _BLOCK):
            stop = min(p, start + _BLOCK)
            for s in range(splits):
                for c in range(classes):
                    first[c] = -1
                    for j in range(stop - start):
                        sums[c, j] = 0
                squares = out[r, s, start:stop]
                # Measuring from a row of the class is exact for a constant and for a huge offset.
                for i in range(X.shape[1]):
                    weight = counts[r, s, i]
                    c = y[r, i]
                    if weight > 0:
                        first[c] = i if first[c] < 0 else first[c]
                        row, origin = X[r, i, start:stop], X[r, first[c], start:stop]
                        total = sums[c]
                        for j in range(stop - start):
                            step = row[j] - origin[j]
                            total[j] += weight * step
                            squares[j] += weight * step * step
                for c in range(classes):
                    if first[c] >= 0:
                        origin = X[r, first[c], start:stop]
                        mean = means[r, s, c, start:stop]
                        size, total = sizes[r, s, c], sums[c]
                        for j in range(stop - start):
                            step = total[j] / size
                            mean[j] = origin[j] + step
                            squares[j] -= step * total[j]


@dataclass(frozen=True)
class Moments:
    """Computed from the training rows alone, so no held-out row touches even their rounding."""

    sizes: Array  # (R, S, C)
    means: Array  # (R, S, C, p); zero for a missing class
    within: Array  # (R, S, p): sums of squares about the class means

    @property
    def mean(self) -> Array:
        return overall_mean(self.sizes, self.means)


def overall_mean(sizes: Array, means: Array) -> Array:
    """(R, S, 1, p): the mean over all classes, exact for a constant column."""
    largest = sizes.argmax(2)
    origin = means[*np.indices(largest.shape), largest][:, :, None]
    shares = sizes / sizes.sum(2, keepdims=True)
    return origin + shares[:, :, None] @ (means - origin)


def moments(X: Array, counts: Array, y: Array | None = None, classes: int = 1) -> Moments:
    """Of X (R, n, p) with counts (R, S, n), by the class codes y (R, n) or as one class."""
    y = np.zeros(X.shape[:2], np.int64) if y is None else y
    sizes = counts @ (y[..., None] == np.arange(classes)).astype(float)
    means, within = np.zeros((*sizes.shape, X.shape[2])), np.zeros((*sizes.shape[:2], X.shape[2]))
    X, y, counts = (np.require(a, requirements=["C", "W"]) for a in (X, y, counts))
    room = np.empty(classes, np.int64), np.empty((classes, _BLOCK))
    _accumulate(X, y, counts, sizes, means, within, *room)
    return Moments(sizes, means, within)
