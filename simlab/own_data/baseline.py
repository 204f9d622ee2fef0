"""The learners that use no inputs, which a model has to beat."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.learners import Constant
from simlab.learners.base import Models, Prepared, Traits
from simlab.schemes import Plan


def baselines(data: Data) -> dict[str, Constant]:
    """By what each predicts. The best of them is the baseline."""
    if data.classes:
        return {"the commonest class": _Shares() if data.times is None else Constant()}
    if data.times is None:
        return {"the mean": Constant()}
    return {"the mean": Constant(), "the last known value": _Latest()}


@dataclass(frozen=True)
class _Reweighted(Constant):
    """`Constant`, fitted to other rows than the training set's."""

    @abstractmethod
    def counts(self, data: Data, plan: Plan) -> Array:
        """(R, S, n)."""

    def prepare(self, data: Data) -> Prepared:
        return _Prepared(self, super().prepare(data))


@dataclass(frozen=True)
class _Shares(_Reweighted):
    """The classes' shares among all the rows.

    Holding out a class's rows makes it the training set's minority, so with even classes a
    cross-validated majority vote is worse than a coin, and a useless model would beat it.
    """

    @property
    def traits(self) -> Traits:
        return replace(super().traits, leaks=True)

    def counts(self, data: Data, plan: Plan) -> Array:
        return np.ones((*plan.shape, plan.n))


@dataclass(frozen=True)
class _Latest(_Reweighted):
    """The mean at the training set's last time. Any input that wanders beats the overall mean."""

    def counts(self, data: Data, plan: Plan) -> Array:
        assert data.times is not None
        times = np.where(plan.counts() > 0, data.times[:, None], -np.inf)
        return np.where(times == times.max(2, keepdims=True), 1.0, 0.0)


class _Prepared(Prepared):
    def __init__(self, learner: _Reweighted, inner: Prepared) -> None:
        super().__init__(inner.data)
        self.learner = learner
        self.inner = inner

    def fit(self, plan: Plan) -> Models:
        return self.inner.fit(Plan(plan.n, plan.test, self.learner.counts(self.data, plan)))
