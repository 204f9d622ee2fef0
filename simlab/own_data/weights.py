"""The importance weights of a real dataset, which are for the rows as the user gave them."""

from dataclasses import replace
from typing import Any

import numpy as np

from simlab.core.errors import InputError
from simlab.estimators import Estimator, ImportanceWeighted
from simlab.estimators.wrapping import Wrapping
from simlab.learners import Learner, Tuned
from simlab.learners.wrappers.base import Wrapper
from simlab.own_data.inputs import UserData


def with_row_weights(estimator: Estimator, X: Any, given: UserData) -> Estimator:
    """The estimator with one weight for each row that has a target.

    A function is called on the user's own X, since a learner's may be encoded or only row numbers.
    """
    if not (estimator.weights_rows and isinstance(estimator, Wrapping)):
        return estimator
    if not isinstance(estimator, ImportanceWeighted):
        return replace(estimator, estimator=with_row_weights(estimator.estimator, X, given))
    if (weights := estimator.weights) is None:
        return estimator
    values = np.asarray(weights(X) if callable(weights) else weights)
    if given.kept is not None and values.shape == given.kept.shape:
        values = values[given.kept]
    return replace(estimator, weights=values)


def check_tuning_weights(learner: Learner, given: UserData) -> None:
    """Inside `Tuned` a function of X is called on each training set, as the learner sees that."""
    if not isinstance(learner, Wrapper):
        return
    if isinstance(learner, Tuned) and learner.cv.weights_rows and not given.is_array:
        raise InputError(
            f"{learner} weights the rows of each training set by a function of their numbers. "
            "Give X as a dense array of numbers."
        )
    check_tuning_weights(learner.inner, given)
