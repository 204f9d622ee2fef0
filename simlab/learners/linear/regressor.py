"""Regression learners, which classify by regressing on class indicators."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.learners.base import Learner, Models, Prepared, channels
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan

# The traits of a learner that has a `Smoother`.
SMOOTHER: dict[str, Any] = {"dof": True, "deletes": True, "shortcut": "exact deletion"}


class Regressor(Learner):
    """A learner for regression.

    Given classes, it regresses on their indicators coded -1 and 1 and predicts the largest, as
    scikit-learn's `RidgeClassifier` does. It then has scores but no probabilities.
    """

    @abstractmethod
    def regress(self, data: Data) -> Prepared:
        """`prepare` for a regression."""

    def prepare(self, data: Data) -> Prepared:
        return by_indicators(data, self.regress)


def by_indicators(data: Data, regress: Callable[[Data], Prepared]) -> Prepared:
    """Prepare a regression, or one for each indicator of the classes."""
    if not data.classes:
        return regress(data)
    codes = range(data.classes) if data.classes > 2 else [1]
    signs = (np.where(data.y == code, 1.0, -1.0) for code in codes)
    return _Indicators(data, [regress(data.changed(y=y).for_task("regression")) for y in signs])


def _classify(data: Data, values: list[Array]) -> Array:
    both = values if len(values) > 1 else [-values[0], values[0]]
    # A shortcut's rounding error depends on the held-out label, so it must not break a tie.
    return channels(data, np.concatenate(both, axis=-1).round(11))


class _Indicators(Prepared):
    def __init__(self, data: Data, parts: list[Prepared]) -> None:
        super().__init__(data)
        self.parts = parts

    def fit(self, plan: Plan) -> Models:
        return _IndicatorModels(self.data, [part.fit(plan) for part in self.parts])

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        answers = [answer for part in self.parts if (answer := part.predict_deleted(rows))]
        if not answers:
            return None
        values, trusted = zip(*answers, strict=True)
        return _classify(self.data, list(values)), np.all(trusted, axis=0)


class _IndicatorModels(Models):
    def __init__(self, data: Data, parts: list[Models]) -> None:
        super().__init__(data, np.max([part.status for part in parts], axis=0))
        self.parts = parts

    def predict(self, X: Array) -> Array:
        return _classify(self.data, [part.predict(X) for part in self.parts])

    def linear(self) -> LinearModels | None:
        rules = [rule for part in self.parts if (rule := part.linear())]
        if not rules:
            return None
        coef = np.concatenate([rule.coef for rule in rules], axis=3)
        intercept = np.concatenate([rule.intercept for rule in rules], axis=3)
        return LinearModels(self.data, self.status, coef, intercept)
