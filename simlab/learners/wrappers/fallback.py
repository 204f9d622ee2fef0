"""A second learner for the training sets on which the first finds no optimum."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number
from simlab.core.status import Status
from simlab.learners.adapter import as_learner
from simlab.learners.base import Learner, Models, Prepared, Traits
from simlab.learners.linear.models import ABSENT, LinearModels
from simlab.learners.tails import heavier
from simlab.learners.wrappers.base import PathWrapper
from simlab.learners.wrappers.joined import joined_traits
from simlab.schemes import Plan


@dataclass(frozen=True)
class Fallback(PathWrapper):
    """A learner whose fit gives way to a backup's wherever it is separated or has not converged.

    Such a fit keeps its warning, so the results still count it. One that raised an error stays a
    failure. Both learners are fitted to every training set; `backup` has no path.

    With `limit`, a linear rule also gives way if its score on any training row is larger than that
    in size. R's `glm` warns of probabilities "numerically 0 or 1" at log odds beyond 30.
    """

    backup: Any
    limit: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set_fields(backup=as_learner(self.backup))
        if self.limit is not None:
            self.set_fields(limit=number("Fallback's limit", self.limit, 0))
        if len(self.backup.traits.path) > 1 or self.inner.traits.selects:
            raise InputError(
                f"{self} needs a backup without a path, and a first learner that is not Tuned. "
                "Give the backup one value; to tune, write Tuned(Fallback(...))."
            )
        if not self.traits.tasks:
            raise InputError(f"{self} mixes a classifier and a regression. Use two of one kind.")

    @property
    def traits(self) -> Traits:
        first, second = self.inner.traits, self.backup.traits
        both = joined_traits(self.learners)
        # Probabilities and raw scores cannot be ranked together.
        scores = both.scores and first.probabilities == second.probabilities
        both = replace(both, scores=scores, margins=first.margins and second.margins)
        return replace(both, dof=False, deletes=False, shortcut=first.shortcut)

    @property
    def learners(self) -> tuple[Learner, Learner]:
        return self.inner, self.backup

    def check(self, data: Data, smallest: int) -> None:
        for each in self.learners:
            each.check(data, smallest)

    def check_copies(self, data: Data) -> None:
        for each in self.learners:
            each.check_copies(data)

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        return heavier(self.inner, self.backup, rows, p)

    def footprint(self, data: Data, plan: Plan) -> int:
        return sum(each.footprint(data, plan) for each in self.learners)

    def prepare(self, data: Data) -> Prepared:
        return _FirstAndBackup(data, self)


class _FirstAndBackup(Prepared):
    def __init__(self, data: Data, learner: Fallback) -> None:
        super().__init__(data)
        self.learner = learner
        self.prepared = [each.prepare(data) for each in learner.learners]

    def fit(self, plan: Plan) -> Models:
        first, second = (each.fit(plan) for each in self.prepared)
        replaced = np.isin(first.status, (Status.SEPARATED, Status.NOT_CONVERGED))
        if self.learner.limit is not None:
            replaced |= self._largest_score(first, plan) > self.learner.limit
        return _Either(first, second, replaced)

    def _largest_score(self, models: Models, plan: Plan) -> Array:
        """(R, S, L), over each model's training rows and the classes that they hold."""
        if (rules := models.linear()) is None:
            raise InputError(f"{self.learner} has a limit, which needs a linear rule. Drop limit=.")
        trained = (plan.counts() > 0)[:, :, None, None]
        present = (abs(rules.intercept) < -ABSENT)[..., None]
        scores = rules.scores(self.data.X[:, None])
        return abs(scores).max((3, 4), where=trained & present, initial=0)


class _Either(Models):
    def __init__(self, first: Models, second: Models, replaced: Array) -> None:
        super().__init__(first.data, first.status.copy())
        self.first = first
        self.second = second
        self.smooth = first.smooth and second.smooth
        self.replaced = replaced
        self._update()

    def _update(self) -> None:
        status = self._pick(self.first.status, self.second.status)
        self.inherit_failures(status, self.second.reasons | self.first.reasons)

    def _pick(self, first: Array, second: Array) -> Array:
        return np.where(self.replaced[(..., *[None] * (first.ndim - 3))], second, first)

    def predict(self, X: Array) -> Array:
        predictions = self._pick(self.first.predict(X), self.second.predict(X))
        self._update()
        return predictions

    def linear(self) -> LinearModels | None:
        first, second = self.first.linear(), self.second.linear()
        if first is None or second is None:
            return None
        coef = self._pick(first.coef, second.coef)
        intercept = self._pick(first.intercept, second.intercept)
        return LinearModels(self.data, self.status, coef, intercept, first.logits and second.logits)
