"""The learners, losses and estimators to compare: what a study and `estimate` have in common."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

from simlab.core.component import text
from simlab.core.data import Data
from simlab.core.errors import InputError, unknown
from simlab.core.identity.fingerprint import fingerprint
from simlab.core.labels import labelled, require_distinct
from simlab.core.limits import require_memory
from simlab.engine.criteria import tuning_remark, with_positive
from simlab.estimators import CrossValidation, Estimator, Need
from simlab.learners import Learner, as_learner
from simlab.learners.base import as_path
from simlab.learners.tasks import Demand
from simlab.losses import Loss, as_loss, default_loss
from simlab.schemes import Plan, Scheme

_log = logging.getLogger("simlab")
KEEP = ("trained", "repeats", "splits", "decomposition")
Inputs = Mapping[str, tuple[Learner, Data]]  # what to fit, and to what, for `Methods.fitted`


def as_estimator(given: object) -> Estimator:
    if isinstance(given, Estimator):
        return given
    if hasattr(given, "get_n_splits") and not isinstance(given, type):
        return CrossValidation(given)
    raise InputError(
        f"{text(given)} is not an estimator. Give one from simlab.estimators, such as KFold(10) or "
        "LeaveOneOut(), or a scikit-learn splitter."
    )


class PathPart(NamedTuple):
    """A learner that gives some or all of the path of the one with this label."""

    label: str
    learner: Learner
    path: slice  # along the `learner` dimension


@dataclass(frozen=True)
class Methods:
    """Components by label. `losses` is empty until the task is known, unless the user named any."""

    learners: dict[str, Learner]
    losses: dict[str, Loss]
    estimators: dict[str, Estimator]
    keep: tuple[str, ...] = ()

    @classmethod
    def of(cls, learners: object, loss: object, estimators: object, keep: Any = ()) -> Self:
        """From lists, dicts or single components, as the user gives them."""
        for each in (kept := as_path(sorted(keep) if isinstance(keep, set) else keep)):
            if each not in KEEP:
                raise unknown("thing to keep", each, KEEP)
        methods = cls(
            labelled("learners", learners, as_learner),
            {} if loss is None else labelled("losses", loss, as_loss),
            labelled("estimators", estimators, as_estimator),
            tuple(each for each in KEEP if each in kept),
        )
        require_distinct("learners", [label for path in methods.paths.values() for label in path])
        return methods

    @property
    def demand(self) -> Demand:
        return Demand(self.losses.values(), self.learners.values())

    def with_positive(self, positive: object) -> Self:
        """With this positive class in every loss that needs one, those that are tuned too."""
        if positive is None:
            return self
        learners, losses = with_positive((self.learners, self.losses), positive)
        return replace(self, learners=learners, losses=losses)

    @property
    def tuning_remarks(self) -> dict[str, str]:
        """A sentence for each learner that tunes a default loss, and is scored by another."""
        scored = self.losses.values()
        remarks = {label: tuning_remark(each, scored) for label, each in self.learners.items()}
        return {label: remark for label, remark in remarks.items() if remark}

    def log_remarks(self) -> None:
        for label, remark in self.tuning_remarks.items():
            _log.warning(f"{label}: {remark} Give Tuned a loss= to choose what it tunes.")

    def with_default_loss(self, data: Data) -> Self:
        if self.losses:
            return self
        loss = default_loss(data.task)
        other = replace(self, losses={loss.name: loss})
        vars(other).update(paths=self.paths)  # they are the learners' alone, and slow to write
        return other

    def only(
        self, learners: Collection[str], losses: Collection[str], estimators: Collection[str]
    ) -> Self:
        """The part with these labels. The whole is itself, with all that it has worked out."""
        labels = list(learners), list(losses), list(estimators)
        if labels == (list(self.learners), list(self.losses), list(self.estimators)):
            return self
        return replace(
            self,
            learners={label: self.learners[label] for label in learners},
            losses={label: self.losses[label] for label in losses},
            estimators={label: self.estimators[label] for label in estimators},
        )

    @cached_property
    def paths(self) -> dict[str, list[str]]:
        """For each learner, the labels of its path values along the `learner` dimension."""
        paths = {}
        for label, learner in self.learners.items():
            traits = learner.traits
            if len(traits.path) == 1:
                paths[label] = [learner.at(0).text() if label == learner.text() else label]
            elif label == learner.text():
                paths[label] = [learner.at(i).text() for i in range(len(traits.path))]
            else:
                paths[label] = [f"{label}({each.label})" for each in traits.candidates]
        return paths

    @cached_property
    def owners(self) -> list[str]:
        """Along the `learner` dimension: the label of the learner that each model belongs to."""
        return [label for label, path in self.paths.items() for _ in path]

    @property
    def compares(self) -> bool:
        """Whether any learner is a `Difference`."""
        return any(len(learner.sides) > 1 for learner in self.learners.values())

    @cached_property
    def parts(self) -> dict[str, PathPart]:
        """What is evaluated on its own: each learner, or each member of its `Candidates`."""
        parts = {}
        for label, learner in self.learners.items():
            start = self.spans[label].start
            own = learner.parts
            for number, part in enumerate(own, 1):
                stop = start + len(part.traits.path)
                name = label if len(own) == 1 else f"candidate {number} of {label}"
                parts[name] = PathPart(label, part, slice(start, stop))
                start = stop
        return parts

    @cached_property
    def fitted(self) -> dict[str, Learner]:
        """The learners that are fitted: the `parts`, and then any others that are compared."""
        return self._sharing[0]

    @cached_property
    def sides(self) -> dict[str, list[str]]:
        """For each of the `parts`, the one or two in `fitted` that its numbers come from."""
        return self._sharing[1]

    @cached_property
    def compared(self) -> set[str]:
        """Those in `fitted` that are a side of some `Difference`."""
        return {side for sides in self.sides.values() if len(sides) > 1 for side in sides}

    @cached_property
    def _sharing(self) -> tuple[dict[str, Learner], dict[str, list[str]]]:
        learners = {label: part.learner for label, part in self.parts.items()}
        fitted = {label: each for label, each in learners.items() if len(each.sides) == 1}
        sides = {label: [label] for label in fitted}
        if not self.compares:
            return fitted, sides
        labels = {fingerprint(each): label for label, each in fitted.items()}
        for label in [label for label in learners if label not in sides]:
            sides[label] = []
            for place, side in zip(("first", "second"), learners[label].sides, strict=True):
                name = labels.setdefault(fingerprint(side), f"the {place} learner of {label}")
                fitted.setdefault(name, side)
                sides[label].append(name)
        return fitted, sides

    def inputs(self, data: Data) -> Inputs:
        """Every fitted learner, given the same data."""
        return {label: (learner, data) for label, learner in self.fitted.items()}

    @cached_property
    def needs(self) -> dict[str, list[Need]]:
        """Each estimator's fits. They are kept, since a new scheme must work out its key again."""
        return {label: list(estimator.needs()) for label, estimator in self.estimators.items()}

    @cached_property
    def all_needs(self) -> list[Need]:
        return [need for own in self.needs.values() for need in own]

    @cached_property
    def spans(self) -> dict[str, range]:
        """Each learner's positions along the `learner` dimension."""
        ends = accumulate(map(len, self.paths.values()))
        return {
            label: range(end - len(path), end)
            for (label, path), end in zip(self.paths.items(), ends, strict=True)
        }

    @cached_property
    def schemes(self) -> dict[str, Scheme]:
        """Every distinct scheme that the estimators need, by key."""
        return {need.scheme.key: need.scheme for need in self.all_needs}

    def check(
        self,
        data: Data,
        inputs: Inputs | None = None,
        draw: Callable[[], dict[str, Plan]] | None = None,
    ) -> dict[str, Plan]:
        """Refuse what makes no sense for datasets like this one. Gives a plan a scheme.

        The plans are typical ones, or those that `draw` gives once the schemes have passed.
        """
        for loss in self.losses.values():
            task_data = self._for_loss(data, loss)
            loss.with_labels(task_data.labels).check(task_data)
        for label, estimator in self.estimators.items():
            name = str(estimator)
            for learner in self.learners.values():
                estimator.check_comparison(learner)
            for need in self.needs[label]:
                remedy = "Lower its repeats or resamples."
                size = 24 * need.scheme.uniforms(data.n)
                require_memory(f"The splits of {name} at n={data.n:,}", size, remedy)
                need.scheme.check(data, name)
        plans = draw() if draw else {key: each.example(data) for key, each in self.schemes.items()}
        self._check_predictions(data, plans)
        smallest = int(min(plan.sizes().min() for plan in plans.values()))
        copies = any(plan.has_copies for plan in plans.values())
        for learner, own in (inputs or self.inputs(data)).values():
            for loss in self.losses.values():
                task_data = self._for_loss(own, loss)
                _check_pair(learner, loss, task_data)
                learner.check(task_data, smallest)
                if copies:
                    learner.check_copies(learner.data_for(loss, own))
                for estimator in self.estimators.values():
                    estimator.check(task_data, learner, loss.with_labels(task_data.labels))
        return plans

    def _check_predictions(self, data: Data, plans: Mapping[str, Plan]) -> None:
        path = max(len(learner.traits.path) for learner in self.learners.values())
        for label, estimator in self.estimators.items():
            kept = [need for need in self.needs[label] if not need.averaged]
            rows = sum(plans[need.scheme.key].predictions(need.everywhere) for need in kept)
            what = f"One dataset's predictions for {estimator} at n={data.n:,}"
            remedy = "Use fewer splits, or a shorter path."
            require_memory(what, 8 * rows * path * (3 + data.classes), remedy)

    def _for_loss(self, data: Data, loss: Loss) -> Data:
        if loss.task == "classification" and not data.classes:
            raise InputError(
                f"The loss {loss.name} is for classes, but the data are a regression. "
                "Use 'squared' or 'absolute', or data with class labels."
            )
        return data.for_task(loss.task or data.task, loss.uses != "value")

    def fit_counts(self, plans: Mapping[str, Plan]) -> list[int]:
        """How many models a plain loop would fit for each estimator."""
        return [
            sum(plans[key].shape[1] for key in {need.scheme.key for need in own})
            for own in self.needs.values()
        ]


def _check_pair(learner: Learner, loss: Loss, data: Data) -> None:
    traits = learner.traits
    if data.task not in traits.tasks:
        raise InputError(
            f"{learner} is for {traits.tasks[0]}, but the loss {loss.name} makes this a "
            f"{data.task}. Use loss={default_loss(traits.tasks[0]).name!r}, or another learner."
        )
    gives = {
        "value": True,
        "scores": traits.scores,
        "probabilities": traits.probabilities,
        "margins": traits.margins or (traits.scores and not traits.probabilities),
    }
    if not gives[loss.uses]:
        raise InputError(
            f"The loss {loss.name} needs {loss.uses}, but {learner} gives none. Use 'zero_one', "
            "or a learner that has them, such as scikit-learn's LogisticRegression()."
        )
    for candidate in traits.tuner.inner.parts if traits.tuner else ():
        _check_pair(candidate, loss, data)
