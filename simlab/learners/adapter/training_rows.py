"""Which rows of a training set a splitter inside a model has been handed.

It sees only X and y, after any steps before it, and inside another splitter only some of the rows.
So each splitter records the training sets that it makes, and a later one is recognised by its y.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from simlab.core.data import Array


@dataclass(eq=False)
class TrainingRows:
    """One fit's m rows, copies included."""

    source: Array  # (m,): the row of the dataset that each is a copy of
    y: Array
    groups: Array | None
    classes: bool
    subsets: dict[bytes, Array] = field(default_factory=dict)  # positions, as made so far

    def __post_init__(self) -> None:
        self.record(np.arange(len(self.y)))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # every clone of the model's parts shares the record

    @property
    def has_copies(self) -> bool:
        return len(np.unique(self.source)) < len(self.source)

    def record(self, positions: Array) -> None:
        self.subsets[positions.tobytes()] = positions

    def matching(self, size: int, y: Any) -> list[Array]:
        """The recorded sets that these rows could be."""
        sized = [each for each in self.subsets.values() if len(each) == size]
        if y is None:
            return sized
        codes = _codes(y)
        same = [each for each in sized if np.array_equal(_codes(self.y[each]), codes)]
        return same or [each for each in sized if self._recoded(self.y[each], codes)]

    def _recoded(self, y: Array, codes: Array) -> bool:
        """Whether the codes are these classes merged, or these numbers in a monotone transform."""
        order = np.argsort(y)
        steps = np.diff(codes[order])
        if steps[np.diff(y[order]) == 0].any():
            return False
        return bool(self.classes or (steps >= 0).all() or (steps <= 0).all())

    def copies(self, matches: list[Array], X: Any, y: Any, size: int) -> Array:
        """(size,): a number that the copies of a row share. If in doubt, equal rows are copies."""
        if not self.has_copies:
            return np.arange(size)
        if len(matches) == 1:
            return self.source[matches[0]]
        return _equal_rows(X, y)

    def groups_of(self, matches: list[Array]) -> Array | None:
        """If several sets match, rows share a group where they do in any of them."""
        from scipy.sparse.csgraph import connected_components

        if self.groups is None or not matches:
            return None
        if len(matches) == 1:
            return self.groups[matches[0]]
        size = len(matches[0])
        rows = np.tile(np.arange(size), len(matches))
        leaders = np.concatenate([_first_equal(self.groups[each]) for each in matches])
        links = sparse.coo_array((np.ones(len(rows)), (rows, leaders)), shape=(size, size))
        return connected_components(links, directed=False)[1]


def _codes(y: Any) -> Array:
    y = np.asarray(y)
    if y.ndim == 1:
        return np.unique(y, return_inverse=True)[1]
    return np.unique(y, axis=0, return_inverse=True)[1].ravel()


def _first_equal(values: Array) -> Array:
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]


def _equal_rows(X: Any, y: Any) -> Array:
    import pandas as pd

    if sparse.issparse(X):
        X = X @ np.random.default_rng(0).random((X.shape[1], 2))
    values = np.asarray(X)
    values = values.reshape(len(values), -1)
    if values.dtype.kind == "f":  # a matrix product can round two equal rows differently
        values = values.astype(np.float32)
    frame = pd.DataFrame(values).assign(y=0 if y is None else _codes(y))
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()
