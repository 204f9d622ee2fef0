"""One fitted model, and its answers as class codes and columns in the codes' order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.learners.adapter.parts import attributes


@dataclass(frozen=True)
class Fit:
    """A model, or None for a training set of one class."""

    model: Any
    present: Array  # the codes of the classes that it saw
    labels: Array  # what it knows each class of the data by; empty for a regression
    X: Array | None = None  # its training rows, if predictions need them

    def encode(self, predicted: Any, m: int) -> Array:
        """(m,) numbers or class codes."""
        if not len(self.labels):
            return np.asarray(predicted, float).reshape(m)
        predicted = np.asarray(predicted).reshape(m)
        matches = predicted[:, None] == self.labels
        if not (known := matches.any(1)).all():
            raise ValueError(
                f"The model predicted {predicted[~known].tolist()[0]!r}, which is not among the "
                f"labels {self.labels.tolist()}. Return labels as they were given to fit."
            )
        return matches.argmax(1)

    @property
    def columns(self) -> Array:
        """The code of each column of its scores: by `classes_`, or else by sorted label."""
        if hasattr(self.model, "classes_"):
            return self.encode(self.model.classes_, len(self.model.classes_))
        return self.present[np.argsort(self.labels[self.present])]

    def margins(self, rows: Any) -> Array:
        """Its decision function, with one column a class."""
        if len(self.present) > 2:
            _score_against_rest(self.model)
        scores = np.asarray(self.model.decision_function(rows))
        if scores.ndim == 1 or scores.shape[1] == 1:
            return np.column_stack([-scores, scores])
        return scores


def _score_against_rest(model: Any) -> None:
    """Have the parts that give the scores give one a class, not one a pair. No prediction moves."""
    own = attributes(model)
    if own.get("decision_function_shape") == "ovo":
        model.decision_function_shape = "ovr"
    elif "steps" in own:
        _score_against_rest(own["steps"][-1][1])
    elif "best_estimator_" in own or "final_estimator_" in own:
        _score_against_rest(own.get("best_estimator_", own.get("final_estimator_")))
    elif isinstance(own.get("estimators_"), list):
        for member in own["estimators_"]:
            _score_against_rest(member)
    elif "estimator_" in own:
        _score_against_rest(own["estimator_"])
