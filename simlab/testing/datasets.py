"""Seeded datasets with the features that break shortcuts."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown

DESIGNS = (
    "plain",
    "ties",
    "duplicate rows",
    "offset",
    "uneven scales",
    "collinear",
    "nearly collinear",
    "constant column",
    "leverage",
)


def example_data(
    seed: int,
    n: int = 24,
    p: int = 3,
    classes: int = 0,
    design: str = "plain",
    replicates: int = 3,
    groups: int = 0,
) -> Data:
    """A batch of datasets with some signal, and inputs of one of the `DESIGNS`.

    With `groups`, each dataset's rows are scattered among so many groups of unequal sizes.
    """
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((replicates, n, p))
    y: Array = X[..., 0] + rng.standard_normal((replicates, n))
    if classes:
        y = y.argsort(1).argsort(1) * classes // n
    data = Data(X, y, classes, seeds=rng.integers(2**32, size=replicates))
    if groups:
        labels = rng.integers(groups, size=(replicates, n))
        labels[:, :groups] = np.arange(groups)
        data = replace(data, groups=rng.permuted(labels, axis=1))
    return with_design(data, design)


def with_design(data: Data, design: str) -> Data:
    """The same datasets, with their inputs made awkward in one of the ways in `DESIGNS`."""
    if design not in DESIGNS:
        raise unknown("design", design, DESIGNS)
    X = data.X.copy()
    _, n, p = X.shape
    if design == "ties":
        X = np.round(1.5 * X)
    elif design == "duplicate rows":
        X[:, -(n // 3) :] = X[:, : n // 3]
    elif design == "offset":
        X += 1e6
    elif design == "uneven scales":
        X *= np.logspace(-3, 3, p)
    elif design == "collinear" and p > 1:
        X[..., -1] = 2 * X[..., 0]
    elif design == "nearly collinear" and p > 1:
        X[..., -1] = 2 * X[..., 0] + 1e-5 * X[..., -1]
    elif design == "constant column":
        X[..., -1] = 0.1
    elif design == "leverage":  # only the first row knows anything about the last input
        X[:, 1:, -1] = 0
    return replace(data, X=X)


def batches(data: Data | Iterable[Data]) -> list[Data]:
    """The batches to check on. A check with no datasets would pass whatever it was given."""
    given = [data] if isinstance(data, Data) else list(data)
    if not given or not all(isinstance(each, Data) and len(each) for each in given):
        raise InputError(
            f"data is {given!r:.80}, but a check needs one or more batches of datasets. "
            "Give [example_data(seed=0)], or leave data out."
        )
    return given


def only(data: Data, replicate: int) -> Data:
    """One dataset, as a batch of its own."""
    return data.take(slice(replicate, replicate + 1))


def backwards(data: Data) -> Data:
    """The same datasets with their rows in reverse order."""
    return data.subsets(np.arange(len(data)), np.arange(data.n)[None, ::-1])
