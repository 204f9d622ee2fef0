"""Means and sums of squares of each column, within each class of each training set."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import WIDTH, fma, load_first, splat, store_first

_BLOCK = 256  # columns at a time: every split then finds them in the cache


@kernel
def _accumulate(
    X: Array, y: Array, counts: Array, means: Array, within: Array, rows: Array
) -> None:
    """`rows` is room to list those of one class in one training set."""
    replicates, splits, classes, p = means.shape
    n = X.shape[1]
    for r in range(replicates):
        for start in range(0, p, _BLOCK):
            for s in range(splits):
                split = r * splits + s
                for c in range(classes):
                    count = 0
                    size = 0.0
                    for i in range(n):
                        rows[np.uintp(count)] = i
                        weight = counts[r, s, i] if y[r, i] == c else 0.0
                        count += weight > 0
                        size += weight
                    for j in range(start, min(p, start + _BLOCK) if count else 0, WIDTH):
                        # Measuring from a row of the class is exact for a constant and an offset.
                        origin = load_first(X, (r * n + rows[0]) * p + j, p - j)
                        total = squares = splat(0.0)
                        for k in range(count):
                            row = rows[k]
                            step = load_first(X, (r * n + row) * p + j, p - j) - origin
                            weighted = splat(counts[r, s, np.uintp(row)]) * step
                            total = total + weighted
                            squares = fma(weighted, step, squares)
                        shift = total / splat(size)
                        store_first(means, (split * classes + c) * p + j, p - j, origin + shift)
                        earlier = load_first(within, split * p + j, p - j)
                        squares = squares - shift * total
                        store_first(within, split * p + j, p - j, earlier + squares)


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
    _accumulate(X, y, counts, means, within, np.empty(X.shape[1], np.int64))
    return Moments(sizes, means, within)
