"""`advise`: how many rows a study needs, and which estimate to trust at a given number."""

from contextlib import ExitStack
from typing import Any

from simlab.advice.assumptions import Assumptions
from simlab.advice.choosing import Advice
from simlab.advice.goals import Wanted
from simlab.advice.questions import Question, for_assumptions, for_signal, for_table, rows_needed
from simlab.advice.running import Progress, Running, reporting
from simlab.advice.sample_size import SampleSize
from simlab.advice.several import Several
from simlab.core.data import Task
from simlab.core.errors import InputError, whole
from simlab.core.tasks import checked_task
from simlab.engine.methods import Methods
from simlab.estimators import Training
from simlab.running.pools import LocalWorkers, asked_for


def advise(
    X: Any = None,
    y: Any = None,
    learner: object = None,
    loss: object = None,
    *,
    n: int | None = None,
    p: int | None = None,
    r2: float | None = None,
    auc: float | None = None,
    prevalence: float | None = None,
    signal: float | None = None,
    group_size: int | None = None,
    icc: float | None = None,
    autocorrelation: float | None = None,
    precision: float | None = None,
    within: float | None = None,
    slope: float | None = None,
    assurance: float | None = None,
    positive: Any = None,
    task: Task | None = None,
    replicates: int | None = None,
    budget: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = None,
    **reading: Any,
) -> Advice | Several | SampleSize:
    """How many rows do I need? Or, given the rows, which scheme comes closest to the true error?

    **The data** are `X` and `y`, with `groups`, `times` and the other options of `estimate`. Or
    they are planned: `p` inputs, whose best rule has `r2`, or has `auc` at a `prevalence`. Planned
    rows may come in groups of `group_size` with the intraclass correlation `icc`, or be a series
    with an `autocorrelation`. For `signal`, which allows for bends, see `planned`.

    **A goal** gives a `SampleSize`, from at most `budget` datasets a search. It must be met in a
    share `assurance` of studies:

    - `precision`: the cross-validated value is this near the model's true one (in 95%).
    - `within`: the model's true value is this near the best possible (in 80%).
    - `slope`: the model's true calibration slope is at least this (in 80%).

    **A table, or `n`,** gives `Advice`, or `Several` for several learners or losses. `replicates`
    is for each generator: by default 250, or 50 for a tuned learner or one without shortcuts. If no
    look-alike reproduces a table's own cross-validated error, `UnlikeTable` is raised.
    """
    methods = Methods.of(learner, loss, Training())
    if any(len(path) > 1 for path in methods.paths.values()):
        raise InputError("A learner has a path of settings. Choose one, or wrap it in Tuned(...).")
    task = None if task is None else checked_task(task)
    wanted = Wanted(precision, within, slope, assurance)
    law = _given(r2=r2, auc=auc, group_size=group_size, icc=icc, autocorrelation=autocorrelation)
    if wanted:
        _refuse(_given(n=n, replicates=replicates), "when the number of rows is being searched for")
        _refuse(_given(signal=signal), "with a goal, which needs r2, or auc and prevalence")
    else:
        _refuse(_given(assurance=assurance, budget=budget), "without precision, within or slope")
    with reporting(progress) as stages, ExitStack() as stack:
        local = LocalWorkers(stack, asked_for(workers, None, None))
        running = Running(whole("seed", seed, 0), local, stages)
        question = Question(methods, positive, replicates, running)
        if X is not None:
            sizes = _given(n=n, p=p, signal=signal, prevalence=prevalence)
            goals = _given(precision=precision, within=within, slope=slope)
            _refuse(sizes | law | goals, "with a table, being for a study without data")
            return for_table(question, X, y, reading | _given(task=task))
        _refuse(_given(y=y, **reading), "without a table")
        if p is None or (n is None and not wanted) or (signal, r2, auc) == (None, None, None):
            raise InputError(
                "Give a table, or plan a study with the number of inputs (p, --p), the signal (r2, "
                "or auc and prevalence), and either the rows (n) or a goal (precision, within or "
                "slope)."
            )
        if signal is not None and n is not None:
            _refuse(law, "with signal, which is for independent rows and stands for r2 or auc")
            return for_signal(question, n, p, signal, prevalence, task)
        assumed = Assumptions(p, prevalence=prevalence, **law)
        if task not in (None, assumed.task):
            raise InputError(f"task is {task!r}, but the signal is for {assumed.task}. Drop task.")
        if n is not None:
            return for_assumptions(question, n, assumed)
        if precision is None and within is None:
            _refuse(_given(loss=loss), "with slope alone")
        return rows_needed(question, assumed, wanted, budget)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: dict[str, Any], where: str) -> None:
    if options:
        names = ", ".join(f"{name} (--{name.replace('_', '-')})" for name in options)
        raise InputError(f"{names} would have no effect {where}. Leave that out.")
