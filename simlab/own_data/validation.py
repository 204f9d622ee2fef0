"""The whole answer for one table: a headline, a baseline, comparisons and the other estimators."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from simlab.core.errors import InputError, whole
from simlab.engine.methods import Methods
from simlab.estimators import AutoInterval, Estimator
from simlab.learners import Forest, Learner
from simlab.losses import Loss, as_loss
from simlab.own_data.cautions import cautions
from simlab.own_data.named import named_estimator, usual_names
from simlab.own_data.positive import positive_label
from simlab.own_data.predictions import held_out
from simlab.own_data.problem import Problem, tuned_alike
from simlab.own_data.scoring import Scoring, indexed
from simlab.schemes.units import UnitScheme
from simlab.tables import Table

_MOST_FITS = 2000  # leave-one-out is not run unasked where it would need more
_FITS_IN_ONE = 5  # for a tuned learner or a forest; roughly, since their inner fits share work

Progress = Callable[[int, int], None]


@dataclass(frozen=True, eq=False)
class Validation:
    """What `validate` found.

    Attributes:
        positive: the label of the positive class, if one was named.
        headline: by `loss, learner`, the `estimate` of `AutoInterval`, its `lower` and `upper`
            or the reason for `no_interval`, its `fits` and `status`, the `baseline`, and
            `beats_baseline`, which is NA if there is no paired interval, or no better side.
        differences: by `loss, learner, other`, the `estimate` of the first less the second, with
            `lower` and `upper` that hold for all rows together, or are NaN if there is no interval.
        estimates: by `loss, learner, estimator`, the others' `estimate`, `fits` and `status`.
        guesses: what the baselines predict, in words.
        shuffled: those of the others that mix the rows although they have times or sites.
        cautions: sentences on what may make the answer mislead.
        notes: sentences on what could not be had, and why.
    """

    problem: Problem
    methods: Methods
    seed: int
    positive: Any
    headline: pd.DataFrame
    differences: pd.DataFrame
    estimates: pd.DataFrame
    guesses: list[str]
    shuffled: list[str]
    cautions: list[str]
    notes: list[str]

    def predictions(self) -> pd.DataFrame:
        """The held-out predictions behind the headline; see `predictions.held_out`."""
        return held_out(self.problem, self.methods, self.seed)


def validate(
    X: Any,
    y: Any,
    learner: object,
    estimators: Iterable[str] = (),
    loss: object = None,
    seed: int = 0,
    *,
    positive: Any = None,
    progress: Progress | None = None,
    on_read: Callable[[Table], None] | None = None,
    **options: Any,
) -> Validation:
    """What `simlab estimate` prints. The data, learners, losses and `options` are `estimate`'s.

    `estimators` are names, by default the usual ones. Without a `loss`, two classes also get the
    AUC and the Brier score. `on_read` is called with the table before any fit, and `progress` with
    the steps done and their total.
    """
    methods = Methods.of(learner, loss, AutoInterval())
    if paths := [label for label, path in methods.paths.items() if len(path) > 1]:
        raise InputError(f"{paths[0]} is several models. List each, or choose among them by Tuned.")
    problem = Problem.of(X, y, methods.demand, **options)
    if on_read and problem.given.table:
        on_read(problem.given.table)
    problem.require_one_reading()
    positive = positive_label(positive, problem.data.labels)
    methods = methods.with_positive(positive)
    learners = {label: tuned_alike(each, problem.data) for label, each in methods.learners.items()}
    methods = replace(methods, learners=learners).with_default_loss(problem.data)
    methods.log_remarks()
    if loss is None and problem.data.classes == 2:
        methods = replace(methods, losses=methods.losses | _for_two_classes(methods))
    seed = whole("seed", seed, 0)
    named = list(dict.fromkeys(estimators))
    chosen = {
        name: named_estimator(name, problem.data.task, problem.data)
        for name in named or usual_names(problem.data)
    }
    run = Scoring(problem, methods, seed)
    if not named and "loo" in chosen and _is_slow(problem, methods.learners.values()):
        del chosen["loo"]
        run.notes.append("loo is left out, as it needs many fits. --estimator loo runs it.")
    advance = progress or (lambda done, total: None)
    advance(0, len(chosen) + 1)
    headline, differences = run.headline()
    rows = []
    for done, (name, estimator) in enumerate(chosen.items(), 1):
        advance(done, len(chosen) + 1)
        rows += run.named(name, estimator) if named else run.usual(name, estimator)
    estimates = indexed(rows, ["loss", "learner", "estimator"], ["estimate", "fits", "status"])
    warned = [*run.cautions, *cautions(problem.given, run.feeds.values())]
    notes = list(dict.fromkeys(run.notes))
    shuffled = [name for name, each in chosen.items() if _shuffles(problem, each)]
    guesses = list(run.baselines_for(methods.losses))
    tables = headline, differences, estimates
    return Validation(problem, methods, seed, positive, *tables, guesses, shuffled, warned, notes)


def _shuffles(problem: Problem, estimator: Estimator) -> bool:
    is_placed = problem.dependence.kind in ("ordered", "located")
    return is_placed and isinstance(estimator.own_scheme, UnitScheme)


def _for_two_classes(methods: Methods) -> dict[str, Loss]:
    traits = [each.traits for each in methods.learners.values()]
    wanted = {
        "auc": any(each.scores for each in traits),
        "brier": any(each.probabilities for each in traits),
    }
    return {name: as_loss(name) for name, possible in wanted.items() if possible}


def _is_slow(problem: Problem, learners: Iterable[Learner]) -> bool:
    data = problem.data
    units = data.n if data.groups is None else data.groups.max() + 1
    refitted = [each for each in learners if not each.traits.deletes]
    nested = any(each.traits.selects or isinstance(each, Forest) for each in refitted)
    return bool(refitted) and units * (_FITS_IN_ONE if nested else 1) > _MOST_FITS
