"""`Learner.prediction_tail` for a learner that is made of others."""

from collections.abc import Iterable

import numpy as np

from simlab.learners.base import Learner


def shapes(learner: Learner, rows: int, p: int) -> list[float]:
    """Along its path, with 0 where nothing is known."""
    return learner.prediction_tail(rows, p) or [0.0] * len(learner.traits.path)


def end_to_end(learners: Iterable[Learner], rows: int, p: int) -> list[float] | None:
    """For their paths, one after the other."""
    learners = list(learners)
    if all(each.prediction_tail(rows, p) is None for each in learners):
        return None
    return [shape for each in learners for shape in shapes(each, rows, p)]


def heavier(a: Learner, b: Learner, rows: int, p: int) -> list[float] | None:
    """Position by position; a single model goes with each model of a path."""
    if end_to_end([a, b], rows, p) is None:
        return None
    return np.maximum(shapes(a, rows, p), shapes(b, rows, p)).tolist()
