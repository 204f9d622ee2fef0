"""The rows of a `Validation`: the headline, the differences and each other estimator."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import Any

import pandas as pd
import xarray as xr

from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.core.text import series
from simlab.engine.methods import Methods
from simlab.estimators import AutoInterval, Estimator
from simlab.estimators.intervals.no_interval import NoInterval
from simlab.learners import Difference, Learner
from simlab.losses import Loss
from simlab.own_data import as_named
from simlab.own_data.baseline import baselines
from simlab.own_data.guesses import ILL_DEFINED
from simlab.own_data.problem import Problem
from simlab.own_data.unpooling import unpooled

RECOMMENDED = "recommended"
_ALPHA = 0.05


def indexed(rows: list[dict[str, Any]], index: list[str], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=index + columns).set_index(index)


@dataclass
class Scoring:
    """Measures one estimator at a time, so that one which the data refuse costs only its row."""

    problem: Problem
    methods: Methods
    seed: int
    cautions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        losses = self.methods.losses
        self.baselines = {name: baselines(self.problem.data, loss) for name, loss in losses.items()}
        self.learners = self.methods.learners | self.baselines_for(losses)
        self.feeds = self.problem.feeds(replace(self.methods, learners=self.learners))
        # Losses that the same learners can be scored by share their fits.
        self.sets: dict[tuple[str, ...], dict[str, Loss]] = {}
        for name, loss in losses.items():
            able = tuple(k for k, each in self.methods.learners.items() if _scores(each, loss))
            for label in self.methods.learners:
                if label not in able:
                    self.notes.append(f"No {name} for {label}, which gives no probabilities.")
            self.sets.setdefault(able or tuple(self.methods.learners), {})[name] = loss

    def baselines_for(self, losses: Iterable[str]) -> dict[str, Learner]:
        return {label: each for name in losses for label, each in self.baselines[name].items()}

    def headline(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The intervals of differences allow for their number, by Bonferroni's inequality."""
        count = sum(len(list(combinations(k, 2))) * len(v) for k, v in self.sets.items())
        rows, differences = [], []
        for labels, losses in self.sets.items():
            guesses = self.baselines_for(losses)
            pairs = [*combinations(labels, 2), *product(labels, guesses)]
            learners = {label: self.learners[label] for label in labels} | guesses
            learners |= {f"{a} - {b}": Difference(learners[a], learners[b]) for a, b in pairs}
            estimators: dict[str, Estimator] = {
                RECOMMENDED: AutoInterval(),
                "baseline": AutoInterval(1 - _ALPHA / len(labels)),
                "pairs": AutoInterval(1 - _ALPHA / max(count, 1)),
            }
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ILL_DEFINED)  # a baseline predicts one class
                found = self._measure(self.problem, Methods(learners, losses, estimators))
            for name in losses:
                own = found.sel(loss=name)
                rows += [self._lead(own, label, name) for label in labels]
                differences += [
                    _cell(own.sel(learner=f"{a} - {b}", estimator="pairs"))
                    | {"learner": a, "other": b}
                    for a, b in combinations(labels, 2)
                ]
        if all(row["status"] == "failed" for row in rows):
            raise InputError(
                f"No estimate could be had. {' '.join(self.notes)} Check --param and --loss."
            )
        ends = ["estimate", "lower", "upper"]
        columns = [*ends, "fits", "status", "no_interval", "baseline", "beats_baseline"]
        headline = indexed(rows, ["loss", "learner"], columns).astype({"beats_baseline": "boolean"})
        return headline, indexed(differences, ["loss", "learner", "other"], ends)

    def _lead(self, found: xr.Dataset, label: str, loss_name: str) -> dict[str, Any]:
        loss = self.methods.losses[loss_name]
        own = found.sel(learner=label, estimator=RECOMMENDED)
        names = list(self.baselines[loss_name])
        values = found.estimate.sel(learner=names, estimator=RECOMMENDED).to_numpy()
        best = loss.badness(values).argmin()
        gap = _cell(found.sel(learner=f"{label} - {names[best]}", estimator="baseline"))
        beats = gap["lower"] > 0 if loss.greater_is_better else gap["upper"] < 0
        unknown = pd.isna(gap["lower"]) or loss.traits.ideal is not None
        return _cell(own) | {
            "no_interval": NoInterval(own.no_interval.item()).reason,
            "baseline": values[best],
            "beats_baseline": pd.NA if unknown else beats,
        }

    def named(self, name: str, estimator: Estimator) -> list[dict[str, Any]]:
        problem = as_named.problem_for(self.problem, estimator)
        self.cautions += as_named.remarks(self.problem, name, estimator)
        sets = self.sets.items()
        return [row for each in sets for row in self._rows(problem, name, estimator, *each)]

    def usual(self, name: str, estimator: Estimator) -> list[dict[str, Any]]:
        rows = []
        waiting = list(self.sets.items())
        while waiting:
            labels, losses = waiting.pop(0)
            try:
                rows += self._rows(self.problem, name, estimator, labels, losses)
            except InputError as refusal:
                if len(losses) > 1:
                    waiting += [(labels, {key: loss}) for key, loss in losses.items()]
                else:
                    self.notes.append(f"No {name}: {refusal}")
        return rows

    def _rows(
        self,
        problem: Problem,
        name: str,
        estimator: Estimator,
        labels: Iterable[str],
        losses: Mapping[str, Loss],
    ) -> list[dict[str, Any]]:
        learners = {label: self.learners[label] for label in labels}
        estimators = {name: unpooled(estimator, problem.data, losses.values())}
        found = self._measure(problem, Methods(learners, dict(losses), estimators))
        return [
            _cell(found.sel(loss=loss, learner=label, estimator=name))
            for loss in losses
            for label in learners
        ]

    def _measure(self, problem: Problem, methods: Methods) -> xr.Dataset:
        feeds = {label: self.feeds[label] for label in methods.fitted}
        found = problem.measure(methods, feeds, self.seed)
        for failure in json.loads(found.failures):
            if (label := failure["learner"]) in self.methods.learners:
                lost = found.loss[found.estimate.sel(learner=label).isnull().any("estimator")]
                what = series(lost.values.tolist() or ["estimate"])
                estimator = next(iter(methods.estimators))
                reason = failure["reason"].removesuffix(".")
                self.notes.append(f"No {what} of {label} by {estimator}: {reason}.")
        return found


def _scores(learner: Learner, loss: Loss) -> bool:
    return learner.traits.probabilities or loss.uses != "probabilities"


def _cell(found: xr.Dataset) -> dict[str, Any]:
    cell = {str(name): found[name].item() for name in found.variables}
    return cell | {"status": Status(cell["status"]).name.lower()}
