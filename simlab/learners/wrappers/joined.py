"""The fits of several learners, side by side along the path."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.learners.base import Learner, Models, Prepared, Traits
from simlab.learners.linear.models import ABSENT, LinearModels
from simlab.schemes import Plan

_OF_ALL = (
    *("scores", "probabilities", "dof", "deletes"),
    *("repeats_rows", "ignores_row_order", "scales_with_y"),
)


def joined_traits(learners: Sequence[Learner]) -> Traits:
    """What holds for these learners together, along the first of their longest paths."""
    each = [learner.traits for learner in learners]
    longest = max(each, key=lambda own: len(own.path))
    shared: dict[str, Any] = {name: all(vars(own)[name] for own in each) for name in _OF_ALL}
    return Traits(
        tuple(task for task in each[0].tasks if all(task in own.tasks for own in each)),
        parameter=longest.parameter,
        path=longest.path,
        flexibility=longest.flexibility,
        listed=longest.listed,
        margins=any(own.margins for own in each),
        leaks=any(own.leaks for own in each),
        picks_positions=any(own.picks_positions for own in each),
        shortcut="; ".join(dict.fromkeys(own.shortcut for own in each)),
        **shared,
    )


def gives_probabilities(learner: Learner, data: Data) -> bool:
    """Whether the scores that these data ask of it are probabilities."""
    traits = learner.traits
    return data.scores and traits.probabilities and not (data.margins and traits.margins)


def log_odds(probabilities: Array) -> Array:
    """Finite even for 0 and 1."""
    return special.logit(probabilities.clip(0, 1)).clip(ABSENT, -ABSENT)


class Joined(Prepared):
    """Each learner ranks the rows as it would alone.

    Beside decision functions, probabilities become log odds. Each split may choose another
    learner, and their scores can be pooled only if all of them part the classes at zero.
    """

    def __init__(self, data: Data, learners: Sequence[Learner]) -> None:
        super().__init__(data)
        self.prepared = [
            learner.prepare(data.changed(margins=data.margins and learner.traits.margins))
            for learner in learners
        ]
        probabilities = [gives_probabilities(learner, data) for learner in learners]
        mixed = not all(probabilities)
        lengths = [len(learner.traits.path) for learner in learners]
        self.as_log_odds = np.flatnonzero(np.repeat(probabilities, lengths) & mixed)

    def fit(self, plan: Plan) -> Models:
        return _JoinedModels(self, [each.fit(plan) for each in self.prepared])

    def on_one_scale(self, parts: Iterable[Array]) -> Array:
        """The learners' predictions (R, S, L, m, W), along the path."""
        predictions = _along_path(parts)
        at = np.s_[:, :, self.as_log_odds, :, 1:]
        predictions[at] = log_odds(predictions[at])
        return predictions

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        answers = []
        for each in self.prepared:
            if (answer := each.predict_deleted(rows)) is None:
                return None
            answers.append(answer)
        predictions, trusted = zip(*answers, strict=True)
        return self.on_one_scale(predictions), _along_path(trusted)


class _JoinedModels(Models):
    def __init__(self, joined: Joined, members: list[Models]) -> None:
        super().__init__(joined.data, _along_path(each.status for each in members))
        self.joined = joined
        self.members = members
        self.smooth = all(each.smooth for each in members)
        dofs = [each.dof for each in members if each.dof is not None]
        self.dof = _along_path(dofs) if len(dofs) == len(members) else None
        self._update()

    def _update(self) -> None:
        reasons = {r: why for each in self.members[::-1] for r, why in each.reasons.items()}
        self.inherit_failures(_along_path(each.status for each in self.members), reasons)

    def predict(self, X: Array) -> Array:
        predictions = self.joined.on_one_scale(each.predict(X) for each in self.members)
        self._update()
        return predictions

    def predict_rows(self, rows: Array | None) -> Array:
        predictions = self.joined.on_one_scale(each.predict_rows(rows) for each in self.members)
        self._update()
        return predictions

    def linear(self) -> LinearModels | None:
        rules = [rule for each in self.members if (rule := each.linear()) is not None]
        if len(rules) < len(self.members):
            return None
        if self.data.classes > 2 and self.joined.as_log_odds.size:  # those are not linear
            return None
        coef = _along_path(rule.coef for rule in rules)
        intercept = _along_path(rule.intercept for rule in rules)
        logits = all(rule.logits for rule in rules)
        return LinearModels(self.data, self.status, coef, intercept, logits)


def _along_path(parts: Iterable[Array]) -> Array:
    return np.concatenate(list(parts), axis=2)
