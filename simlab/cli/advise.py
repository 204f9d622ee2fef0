"""`simlab advise`: how many rows a study needs, and which estimate to trust."""

import json
import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simlab.cli import table_options as shared
from simlab.cli.options import Workers
from simlab.cli.table_options import Text, Texts, describe, load_file, option, several
from simlab.core.errors import InputError

if TYPE_CHECKING:
    from simlab.advice import Advice

_PLANNED, _GOALS = "A planned study, without a file", "Goals, to find the rows needed"
_PASSED_ON = (
    "n p r2 auc prevalence signal group_size icc autocorrelation precision within slope assurance "
    "budget positive replicates seed workers"
)
_OF_A_FILE = f"target {shared.READING}"


def _planning(metavar: str, text: str, panel: str = _PLANNED) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False, rich_help_panel=panel)


Whole = int | None
Real = float | None


def advise(
    context: typer.Context,
    learner: Annotated[list[str], option("NAME", f"{shared.LEARNERS} Repeat it for several.")],
    file: Annotated[Path | None, shared.DATA] = None,
    target: shared.Target = None,
    param: shared.Param = None,
    loss: Annotated[Texts, option("NAME", "A loss or metric. Repeat it for several.")] = None,
    positive: Annotated[Text, option("LABEL", "The positive class, for a metric.")] = None,
    n: Annotated[Whole, _planning("N", "The number of rows, if it is fixed.")] = None,
    p: Annotated[Whole, _planning("N", "The number of inputs.")] = None,
    r2: Annotated[Real, _planning("R2", "The best possible, for a number.")] = None,
    auc: Annotated[Real, _planning("AUC", "The best possible, for two classes.")] = None,
    prevalence: Annotated[Real, _planning("SHARE", "The share of events.")] = None,
    signal: Annotated[Real, _planning("R2", "With --n: as --r2, but partly in bends.")] = None,
    group_size: Annotated[Whole, _planning("N", "The rows of each group.")] = None,
    icc: Annotated[Real, _planning("R", "The correlation within a group.")] = None,
    autocorrelation: Annotated[Real, _planning("R", "Of a series, at lag one.")] = None,
    precision: Annotated[
        Real, _planning("D", "The estimate is this near the truth.", _GOALS)
    ] = None,
    within: Annotated[Real, _planning("D", "The model is this near the best.", _GOALS)] = None,
    slope: Annotated[Real, _planning("S", "The least calibration slope.", _GOALS)] = None,
    assurance: Annotated[
        Real, _planning("SHARE", "How often a goal is met: 0.8, or 0.95 for precision.", _GOALS)
    ] = None,
    budget: Annotated[Whole, _planning("N", "The most datasets for each goal.", _GOALS)] = None,
    out: Annotated[Path | None, option("DIR", "[default: results/<FILE>-advice/]")] = None,
    replicates: Annotated[Whole, option("N", "Datasets from each generator.")] = None,
    workers: Workers = None,
    seed: shared.Seed = 0,
    task: shared.Task = None,
    groups: shared.Groups = None,
    time: shared.Time = None,
    independent: shared.Independent = False,
    drop: shared.Drop = None,
    include: shared.Include = None,
    categorical: shared.Categorical = None,
    missing: shared.Missing = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    delimiter: shared.Delimiter = None,
    decimal: shared.Decimal = None,
    header: shared.Header = None,
    skip: shared.Skip = None,
) -> None:
    """Find how many rows you need, or which estimate to trust.

    It simulates data like yours.
    """
    from simlab import advice
    from simlab.advice.planning import stand_in
    from simlab.own_data.named import named_learners, planned_task
    from simlab.running.replay import HINTS

    given = {name: context.params[name] for name in _PASSED_ON.split()}
    given |= {"times": time, "independent": independent or None}
    given = {name: value for name, value in given.items() if value is not None}
    names = several(learner)
    losses = several(loss)
    first_loss = losses[0] if losses else None
    if out and (precision, within, slope) != (None, None, None):
        raise InputError("--out would have no effect with a goal, which writes no files. Drop it.")
    if file:
        table, options = load_file(file, context.params)
        describe(table)
        kind = table.task
    else:
        table = None
        options = {}
        given |= {name: context.params[name] for name in _OF_A_FILE.split() if context.params[name]}
        implied = "regression" if r2 is not None else None
        if auc is not None or prevalence is not None:
            implied = "classification"
        kind = planned_task(names[0], first_loss, task or implied)
    models = named_learners(names, table or stand_in(n, p, kind), param or (), first_loss)
    with _silenced(HINTS):  # there is no file to replay from yet
        found = advice.advise(table, None, models, losses or None, task=kind, **given)
    print(found)
    if isinstance(found, advice.SampleSize):
        return
    out = out or Path("results") / f"{file.stem if file else 'planned'}-advice"
    for folder, each in found.folders(out).items():
        if file:  # the study file reads the user's own file, so no copy of the data is made
            read = "".join(f", {name}={value!r}" for name, value in options.items())
            call = f"load_table({str(file.resolve())!r}, {target!r}{read})"
            if time:
                call = f"with_times({call}, {time!r})"
            elif each.candidates.keyword and not groups:
                call = f"arranged({call})"
            each = replace(each, origin=replace(each.origin, call=call))
        _write(each, folder)


def _write(advice: "Advice", folder: Path) -> None:
    from simlab.running.replay import command

    page, study = advice.write(folder)
    again = shlex.join(["simlab", "run", str(study), "--out", str(study.parent / "run")])
    print(f"\nThe report is {page}\nEdit the study, and run it, with:\n  {again}")
    advice.study.source = study, None
    for failure in json.loads(advice.results.attrs["failures"])[:1]:
        print(f"To rebuild the first failed fit: {command(advice.study.source, failure)}")


@contextmanager
def _silenced(log: logging.Logger) -> Iterator[None]:
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = False
