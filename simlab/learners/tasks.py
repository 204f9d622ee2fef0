"""Whether a response holds numbers or classes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array
from simlab.core.errors import InputError
from simlab.core.tasks import are_whole, classes_in_array
from simlab.learners.base import Learner
from simlab.losses import Loss

_FIRST_ROWS = 10  # they mostly show that y has more than two values, which spares sorting it


@dataclass(frozen=True)
class Demand:
    """The losses that the user named, the learners, and the largest dataset that is wanted."""

    losses: Iterable[Loss]
    learners: Iterable[Learner]
    n: int = 100

    def classes(self, y: Array) -> Array | None:
        """The sorted class labels, or None for a regression.

        A named loss decides. Otherwise the learners do, and if they can do either, y does: text,
        booleans, two whole values and a few repeated integers are classes, the last unless a
        loss of the user's own measures how far off a number is.
        """
        named = {loss.task for loss in self.losses} - {None}
        tasks = [learner.traits.tasks for learner in self.learners]
        for_classes = "classification" in named or (not named and ("classification",) in tasks)
        for_numbers = bool(named) or ("regression",) in tasks
        is_measured = y.dtype.kind == "f" and len(set(y[:_FIRST_ROWS].tolist())) > 2
        if y.dtype.kind in "biuf" and not for_classes and (for_numbers or is_measured):
            return None
        labels, _ = np.unique(y, return_counts=True)  # it then sorts, ten times as fast as hashing
        if y.dtype.kind not in "biuf":
            if "regression" in named:
                raise InputError(
                    f"y holds text such as {str(labels[0])!r}, but the loss needs numbers. "
                    "Convert y, or use a classification loss such as 'zero_one'."
                )
            return labels
        if for_classes:
            if not are_whole(labels) and len(labels) > 2:
                raise InputError(
                    f"y holds {len(labels)} distinct values, not all whole, but the loss or a "
                    "learner is for classes. Give class labels, or use loss='squared' with "
                    "regression learners."
                )
            if "regression" in named and not np.array_equal(labels, np.arange(len(labels))):
                raise InputError(
                    f"Losses of both tasks need classes coded 0, 1, ..., but y holds "
                    f"{labels[:5].tolist()}. Recode y, or ask for one task at a time."
                )
            return labels
        # Trees take two values for classes. The constant, which has no parameter, has no say.
        traits = [learner.traits for learner in self.learners]
        binary = len(labels) == 2 and any(each.probabilities and each.parameter for each in traits)
        if y.dtype.kind != "b" and not binary and all(each[0] == "regression" for each in tasks):
            return None
        if not classes_in_array(labels, len(y)):
            return None
        return None if len(labels) > 2 and self._numerical(labels) else labels

    def _numerical(self, values: Array) -> bool:
        answers = [loss.is_numerical(values) for loss in self.losses]
        return bool(answers) and all(answers)
