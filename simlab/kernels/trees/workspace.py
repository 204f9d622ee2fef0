"""What the routines that grow a tree are given, and the memory that they share."""

import math
from typing import NamedTuple

import numpy as np

from simlab.core.data import Array


class SortedData(NamedTuple):
    """Datasets by column, each column sorted once for all splits and resamples."""

    x: Array  # (R, p, n)
    y: Array  # (R, n) float64, for class codes too
    order: Array  # (R, p, n) uint32: the rows by increasing x
    tied: Array  # (R, p): whether a value occurs twice


def sort_columns(X: Array, y: Array) -> SortedData:
    """From X (R, n, p). Equal values keep the order of their rows."""
    x = np.array(X.mT, float, order="C")
    order = x.argsort(2)
    ordered = np.take_along_axis(x, order, 2)
    tied = (ordered[..., 1:] == ordered[..., :-1]).any(2)
    order[tied] = x[tied].argsort(1, kind="stable")  # several times slower, so only where needed
    return SortedData(x, y.astype(float, order="C"), order.astype(np.uint32), tied)


class Settings(NamedTuple):
    """How trees are grown."""

    classes: int  # 0 for regression
    depths: Array  # (L,) int64: a tree predicts as if cut at each of these
    min_samples_leaf: int
    max_features: int
    bootstrap: bool
    presorted: int  # so many columns stay sorted through the splits; a node sorts any other anew


def columns_to_presort(n: int, p: int, max_features: int) -> int:
    """All, unless a node tries so few that sorting those costs less than partitioning them all."""
    sorting_cost = max(2.5, math.sqrt(n) / 5)  # of one column, in partitions
    return 1 if max_features * sorting_cost < p else p


class Workspace(NamedTuple):
    """Memory for one tree at a time, on n rows of p columns, predicting m points.

    A node is a range of `orders` and one of `points`. Each has two layers: a node reads the layer
    of its depth's parity, and writes its children to the same range of the other.
    """

    orders: Array  # (2, p, n + 1): for each column, each node's rows by increasing value
    points: Array  # (2, m)
    pending: Array  # (n + 1, 6): a stack of nodes
    weights: Array  # (n,): how much each row counts in means and impurities
    copies: Array  # (n,): how much it counts towards `min_samples_leaf`
    residuals: Array  # (n,): its weight times its deviation from its node's mean
    goes_left: Array  # (n,)
    members: Array  # (n,): marks a node's rows while they are sorted
    gains: Array  # (2, n): after each row, for the best column so far and for the one in hand
    shuffled: Array  # (p,): the columns in the order that a node tries them
    totals: Array  # (classes,): the weight of each class in the node
    left_totals: Array  # (classes,): and to the left of a threshold
    reciprocals: Array  # 1 / k for each weight k that a node can have
    factors: Array  # 1 / k + 1 / (w - k), for the node in hand, of weight w
    originals: Array  # the row that each copy in the training set is of
    seen: Array  # how often the bootstrap drew each copy


def workspace(n: int, p: int, m: int, classes: int, size: int) -> Workspace:
    """For training sets of at most `size` rows, copies included."""
    return Workspace(
        orders=np.empty((2, p, n + 1), np.uint32),
        points=np.empty((2, m), np.uint32),
        pending=np.empty((n + 1, 6), np.int64),
        weights=np.empty(n, np.uint32),
        copies=np.empty(n, np.uint32),
        residuals=np.empty(n),
        goes_left=np.empty(n, np.uint8),
        members=np.zeros(n, np.uint32),
        gains=np.empty((2, n)),
        shuffled=np.empty(p, np.uint32),
        totals=np.empty(classes, np.int64),
        left_totals=np.empty(classes, np.int64),
        reciprocals=1 / np.arange(size + 1).clip(1),
        factors=np.empty(size),
        originals=np.empty(size, np.uint32),
        seen=np.empty(size, np.uint32),
    )
