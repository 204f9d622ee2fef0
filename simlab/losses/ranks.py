"""Weights summed in the order of a score, for the metrics that rank rows."""

import numpy as np

from simlab.core.data import Array


def ranking(scores: Array) -> Array:
    """Class 1's score, from (..., 2). Probabilities that round to 1 are ordered by class 0's."""
    rest = scores[..., 0]
    certain = (rest >= 0) & (rest < 1e-6) & (np.abs(scores[..., 1] - 1) < 2e-6)
    return np.where(certain, 1e-6 / np.maximum(rest, 1e-310), scores[..., 1])


class Ranks:
    """Scores (..., m), sorted once for any number of weightings that broadcast against them."""

    def __init__(self, score: Array, m: int) -> None:
        score = np.broadcast_to(score, (*score.shape[:-1], m))
        self.order = np.argsort(score, axis=-1)
        self.starts_tie = np.diff(_take(score, self.order), prepend=np.nan) != 0

    def sort(self, weights: Array) -> Array:
        """From the least score to the greatest."""
        return _take(weights, self.order)

    def at_start_of_tie(self, ordered: Array) -> Array:
        """For each place, the value at the first place that has the same score."""
        if self.starts_tie.all():
            return ordered
        starts = np.where(self.starts_tie, np.arange(ordered.shape[-1]), 0)
        return _take(ordered, np.maximum.accumulate(starts, axis=-1))

    def at_end_of_tie(self, ordered: Array) -> Array:
        if self.starts_tie.all():
            return ordered
        m = ordered.shape[-1]
        ends = np.where(np.roll(self.starts_tie, -1, axis=-1), np.arange(m), m)
        return _take(ordered, np.minimum.accumulate(ends[..., ::-1], axis=-1)[..., ::-1])


def _take(values: Array, places: Array) -> Array:
    """`take_along_axis` on the last axis, by flat positions, which is several times faster."""
    *leading, m = values.shape
    return values.take(places + np.arange(0, values.size, m).reshape(*leading, 1))
