"""The questions that `advise` answers, each for every learner and loss."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from simlab.advice.assumptions import Assumptions
from simlab.advice.checking import UnlikeTable, checked, fitting
from simlab.advice.choosing import Advice, choose
from simlab.advice.goals import Wanted
from simlab.advice.lookalikes import dataset, lookalikes
from simlab.advice.miss import predicted_miss, shows_true_error
from simlab.advice.planning import planned
from simlab.advice.running import Running, is_slow
from simlab.advice.sample_size import SampleSize, need
from simlab.advice.several import Several
from simlab.advice.source import source
from simlab.advice.synthesis import without_gaps
from simlab.advice.writing import Origin
from simlab.core.data import Task
from simlab.core.errors import InputError, whole
from simlab.engine.methods import Methods
from simlab.generators.base import Generator
from simlab.learners import Learner
from simlab.losses import Loss, as_loss, default_loss
from simlab.own_data import inputs
from simlab.own_data.feeding import feed, picks_columns, require_positions
from simlab.own_data.positive import positive_label
from simlab.own_data.problem import Problem
from simlab.tables import Table

FEWEST_ROWS = 10
MOST_ROWS = 5000
MOST_COLUMNS = 1000
_log = logging.getLogger("simlab")


@dataclass(frozen=True)
class Question:
    """What all of them are given."""

    methods: Methods
    positive: Any
    replicates: int | None
    running: Running

    def for_task(self, default: Loss, labels: Sequence[Any]) -> Methods:
        """With a loss, and with the positive class, which may be spelt as text, among `labels`."""
        methods = replace(self.methods, losses=self.methods.losses or {default.name: default})
        if self.positive is None:
            return methods
        with_positive = methods.with_positive(positive_label(self.positive, labels))
        if with_positive.losses is methods.losses and with_positive.learners is methods.learners:
            _log.warning(f"{', '.join(methods.losses)}: the positive class makes no difference.")
        return with_positive


def rows_needed(
    question: Question, assumed: Assumptions, wanted: Wanted, budget: int | None
) -> SampleSize:
    best = {}
    default = _usual_loss(assumed)
    if assumed.r2 is not None and assumed.autocorrelation is None:  # a series has no one variance
        best["r2"] = assumed.r2
        default = as_loss("r2")
    if assumed.r2 is not None and wanted.slope is not None:
        raise InputError("slope (--slope) is for classes. For a number, use within (--within).")
    methods = question.for_task(default, _planned_labels(assumed.task))
    goals = wanted.goals(list(methods.losses.values()), best)
    asked = list(product(methods.learners.items(), goals))
    needs = [
        need(assumed, label, learner, goal, budget, question.running.part(number, len(asked)))
        for number, ((label, learner), goal) in enumerate(asked, 1)
    ]
    return SampleSize(assumed, tuple(needs))


def for_assumptions(question: Question, n: int, assumed: Assumptions) -> Advice | Several:
    _check_size(whole("n", n), assumed.p)
    origin = Origin(call=f"{source(assumed, set())}.generators()", assumed=assumed.sentence())
    methods = question.for_task(_usual_loss(assumed), _planned_labels(assumed.task))
    return _for_plan(question, methods, assumed.generators(), n, origin)


def for_signal(
    question: Question, n: int, p: int, signal: float, prevalence: float | None, task: Task | None
) -> Advice | Several:
    _check_size(whole("n", n), whole("p", p))
    if task is None:
        for_numbers = question.methods.demand.classes(np.array([0.25, 0.5])) is None
        task = "regression" if for_numbers and prevalence is None else "classification"
    settings = n, p, signal, task, question.running.seed, prevalence
    methods = question.for_task(default_loss(task), _planned_labels(task))
    origin = Origin(call=f"planned{source(settings, set())}")
    return _for_plan(question, methods, {**planned(*settings)}, n, origin)


def _for_plan(
    question: Question, methods: Methods, generators: dict[str, Generator], n: int, origin: Origin
) -> Advice | Several:
    def advice(learner: Learner, loss: Loss, running: Running) -> Advice:
        return choose(generators, n, learner, loss, question.replicates, running, origin)

    return _for_each(methods, advice, question.running)


def for_table(question: Question, X: Any, y: Any, reading: dict[str, Any]) -> Advice | Several:
    origin = _read(X, y, question.methods, reading)
    assert origin.table is not None
    data = dataset(without_gaps(origin.table))
    _check_size(data.n, data.p)
    methods = question.for_task(default_loss(data.task), data.labels)
    running = question.running
    if question.replicates is None and any(map(is_slow, methods.learners.values())):
        running.start_workers()
    making = running.progress("Making look-alikes")
    making(0, 1)
    generators = lookalikes(origin.table, running.seed)
    making(1, 1)

    def advice(learner: Learner, loss: Loss, running: Running) -> Advice:
        checks = checked(generators, data, learner, loss, running)
        kept = {label: generators[label] for label in fitting(checks, data, loss)}
        chosen = choose(kept, data.n, learner, loss, question.replicates, running, origin)
        if shows_true_error(data, loss):
            return replace(chosen, checks=checks)
        miss = predicted_miss(chosen.study, chosen.estimator, data, running)
        return replace(chosen, checks=checks, miss=miss)

    return _for_each(methods, advice, question.running)


def _for_each(
    methods: Methods, advice: Callable[[Learner, Loss, Running], Advice], running: Running
) -> Advice | Several:
    found = Several()
    asked = list(product(methods.learners.items(), methods.losses.items()))
    for number, ((label, learner), (name, loss)) in enumerate(asked, 1):
        try:
            found[label, name] = advice(learner, loss, running.part(number, len(asked)))
        except UnlikeTable as refusal:
            found[label, name] = refusal
    first = next(iter(found.values()))
    if not any(isinstance(each, Advice) for each in found.values()):
        assert isinstance(first, UnlikeTable)
        raise first
    return first if len(found) == 1 and isinstance(first, Advice) else found


def _read(X: Any, y: Any, methods: Methods, reading: dict[str, Any]) -> Origin:
    if isinstance(X, Table) and reading.pop("task", X.task) != X.task:
        raise InputError(f"The table was read for {X.task}. Give task where it is read.")
    problem = Problem.of(X, y, methods.demand, **reading)
    problem.require_one_reading()
    given = problem.given
    for learner in methods.learners.values():
        if given.frame is not None and picks_columns(learner):
            raise InputError(
                f"{learner} reads a data frame's own columns, but simulated data are plain "
                "numbers. Give the pipeline's last steps only: categories are encoded for you."
            )
        require_positions(given, learner)
        if given.table is None:
            feed(given, learner)  # refuses the gaps that it would refuse in an estimate
    data = given.numbers()
    table = given.table
    if table is None:
        columns = tuple(pd.DataFrame(data.X[0]).add_prefix("x").columns)
        target = data.class_labels[data.y[0]] if data.classes else data.y[0]
        table = Table(data.X[0], columns, (None,) * data.p, target, data.task)
    elif given.frame is not None:
        inputs.warn_of_losses(table, columns=True, depth=3)
    placed = {"groups": data.groups, "times": data.times, "sites": data.sites}
    table = replace(table, **{name: each[0] for name, each in placed.items() if each is not None})
    return Origin(table, assumed=problem.dependence.finding())


def _usual_loss(assumed: Assumptions) -> Loss:
    return as_loss("squared" if assumed.auc is None else "auc")


def _planned_labels(task: Task) -> tuple[int, ...]:
    return () if task == "regression" else (0, 1)


def _check_size(n: int, p: int) -> None:
    if not FEWEST_ROWS <= n <= MOST_ROWS or p > MOST_COLUMNS:
        raise InputError(
            f"Advice is for {FEWEST_ROWS} to {MOST_ROWS:,} rows and at most {MOST_COLUMNS:,} "
            f"columns, counting each level of a category, but there are {n:,} and {p:,}. With more "
            "rows the schemes hardly differ: use estimate with 10-fold. With more columns, "
            "drop some."
        )
