"""The learners that use no inputs, which a model has to beat."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.learners import Constant
from simlab.learners.base import Models, Prepared, Traits
from simlab.losses import Loss
from simlab.own_data.guesses import RowGuesses, better_guess
from simlab.schemes import Plan

_LAGGED = 0.9  # the share of rows in which an input must hold the previous y; gaps spoil a few


def baselines(data: Data, loss: Loss) -> dict[str, Constant]:
    """By what each predicts. The best of them is the baseline."""
    return _usual(data) | better_guess(data, loss)


def _usual(data: Data) -> dict[str, Constant]:
    if data.classes:
        return {"the commonest class": _Shares() if data.times is None else Constant()}
    if data.times is None:
        return {"the mean": Constant()}
    guesses = {"the mean": Constant(), "the training set's last value": _Latest()}
    if _has_lag(data):
        guesses["the previous value"] = _Previous()
    return guesses


def _has_lag(data: Data) -> bool:
    """Whether an input tells the model the previous y, so that a fair baseline knows it too."""
    previous = _previous(data)[0]
    known = ~np.isnan(previous)
    equal = np.abs(data.X[0, known] - previous[known, None]) <= 0.01 * data.y.std()
    return bool((equal.sum(0) > _LAGGED * known.sum()).any())


def _previous(data: Data) -> Array:
    """(R, n): y in the row before, by time and within a group, or NaN in the first."""
    assert data.times is not None
    groups = np.zeros_like(data.times) if data.groups is None else data.groups
    order = np.lexsort((data.times, groups))
    first = np.diff(np.take_along_axis(groups, order, 1), prepend=np.nan) != 0
    before = np.roll(np.take_along_axis(data.y, order, 1), 1, axis=1)
    return np.take_along_axis(np.where(first, np.nan, before), order.argsort(1), 1)


@dataclass(frozen=True)
class _Reweighted(Constant):
    """`Constant`, fitted to other rows than the training set's."""

    @abstractmethod
    def counts(self, data: Data, plan: Plan) -> Array:
        """(R, S, n)."""

    def prepare(self, data: Data) -> Prepared:
        return _OnOtherRows(self, super().prepare(data))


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


class _OnOtherRows(Prepared):
    def __init__(self, learner: _Reweighted, inner: Prepared) -> None:
        super().__init__(inner.data)
        self.learner = learner
        self.inner = inner

    def fit(self, plan: Plan) -> Models:
        return self.inner.fit(Plan(plan.n, plan.test, self.learner.counts(self.data, plan)))


@dataclass(frozen=True)
class _Previous(RowGuesses):
    """The naive forecast, one step ahead. A row with none before it gets the mean."""

    def guesses(self, data: Data) -> Array:
        previous = _previous(data)
        return np.where(np.isnan(previous), data.y.mean(1, keepdims=True), previous)
