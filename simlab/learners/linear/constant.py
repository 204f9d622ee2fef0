"""The baseline that ignores the inputs."""

from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number
from simlab.core.tasks import TASKS
from simlab.learners.base import Learner, Models, Prepared, Traits, all_ok, class_counts
from simlab.learners.linear.class_scores import classifier, contrasts, log_priors
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan


@dataclass(frozen=True)
class Constant(Learner):
    """One prediction for every row: the training set's mean or commonest class, or a fixed value.

    The probabilities are the classes' shares, and a tie goes to the lower class. For classes,
    `value` is a position among the sorted labels, and that class gets probability 1.
    """

    value: float | None = None

    def __post_init__(self) -> None:
        if self.value is not None:
            self.set_fields(value=number("Constant's value", self.value))

    @property
    def traits(self) -> Traits:
        return Traits(TASKS, probabilities=True, scales_with_y=not self.value)

    def check(self, data: Data, smallest: int) -> None:
        if data.classes and self.value not in (None, *range(data.classes)):
            raise InputError(
                f"{self} must name a class by its position, but there are {data.classes} classes. "
                f"Give a whole number from 0 to {data.classes - 1}, or no value."
            )

    def prepare(self, data: Data) -> Prepared:
        return _Level(data, self.value)


class _Level(Prepared):
    def __init__(self, data: Data, value: float | None) -> None:
        super().__init__(data)
        self.value = value

    def fit(self, plan: Plan) -> Models:
        data = self.data
        status = all_ok(plan, 1)
        if not data.classes:
            slopes = np.zeros((*status.shape, 1, data.p))
            return LinearModels(data, status, slopes, self._means(plan)[..., None])
        if self.value is None:
            sizes = class_counts(data, plan)
        else:
            sizes = np.tile(np.eye(data.classes)[int(self.value)], (*plan.shape, 1))
        scores = (log_priors(sizes) @ contrasts(data.classes).T)[:, :, None]
        return classifier(data, status, np.zeros((*scores.shape, data.p)), scores, sizes, True)

    def _means(self, plan: Plan) -> Array:
        if self.value is not None:
            return np.full((*plan.shape, 1), float(self.value))
        sums = plan.sums(np.stack([self.data.y, np.ones(self.data.y.shape)], axis=-1))
        return sums[..., :1] / sums[..., 1:]
