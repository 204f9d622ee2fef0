"""Weights summed in the order of a score, for the metrics that rank rows."""

from collections.abc import Iterator

import numpy as np

from simlab.core.data import Array


def ranking(scores: Array) -> Array:
    """Class 1's score, from (..., 2). Probabilities that round to 1 are ordered by class 0's."""
    rest = scores[..., 0]
    certain = (rest >= 0) & (rest < 1e-6) & (np.abs(scores[..., 1] - 1) < 2e-6)
    return np.where(certain, 1e-6 / np.maximum(rest, 1e-310), scores[..., 1])


def at_or_below(score: Array, *weights: Array) -> Iterator[tuple[Array, Array]]:
    """Each of the weights (..., m) in order of the score, and its sum up to the end of each tie.

    The score is sorted once, however many weightings broadcast against it.
    """
    m = weights[0].shape[-1]
    score = np.broadcast_to(score, (*score.shape[:-1], m))
    order = np.argsort(score, axis=-1)
    ends_tie = np.diff(_take(score, order), append=np.nan) != 0
    ends = np.minimum.accumulate(np.where(ends_tie, np.arange(m), m)[..., ::-1], axis=-1)[..., ::-1]
    for each in weights:
        ordered = _take(each, order)
        yield ordered, ordered.cumsum(-1) if ends_tie.all() else _take(ordered.cumsum(-1), ends)


def _take(values: Array, places: Array) -> Array:
    """`take_along_axis` on the last axis, by flat positions, which is several times faster."""
    *leading, m = values.shape
    return values.take(places + np.arange(0, values.size, m).reshape(*leading, 1))
