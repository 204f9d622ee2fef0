"""`simlab estimate`: how good a model is on the user's table."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from simlab.cli import outputs
from simlab.cli.table_options import (
    DATA,
    LEARNERS,
    Categorical,
    Decimal,
    Delimiter,
    Drop,
    Encoding,
    Groups,
    Header,
    Include,
    Independent,
    Missing,
    Param,
    Seed,
    Sheet,
    Sites,
    Skip,
    Target,
    Task,
    Text,
    Texts,
    Time,
    columns,
    describe,
    load_file,
    option,
    several,
)

_LOSSES = "squared, zero_one, log, auc, r2, f1 or another metric. Tuning is for the first."
_ESTIMATORS = (
    "training, holdout, K-fold, RxK-fold, loo, out-of-bag, 632, 632+, optimism, last-30%, blocked, "
    "rolling or spatial."
)


def estimate(
    context: typer.Context,
    file: Annotated[Path, DATA],
    target: Target,
    learner: Annotated[list[str], option("NAME", f"{LEARNERS} Repeat it to compare.")],
    estimator: Annotated[Texts, option("NAME", _ESTIMATORS)] = None,
    param: Param = None,
    loss: Annotated[Texts, option("NAME", _LOSSES)] = None,
    positive: Annotated[Text, option("LABEL", "The positive class, for a metric.")] = None,
    csv: Annotated[Path | None, option("FILE", "Write the estimates here, one row each.")] = None,
    predictions: Annotated[Path | None, option("FILE", "Write held-out predictions here.")] = None,
    roc: Annotated[Path | None, option("FILE", "Draw ROC curves: .png, .pdf or .svg.")] = None,
    calibration: Annotated[Path | None, option("FILE", "Draw calibration curves.")] = None,
    seed: Seed = 0,
    task: Task = None,
    groups: Groups = None,
    time: Time = None,
    sites: Sites = None,
    independent: Independent = False,
    drop: Drop = None,
    include: Include = None,
    categorical: Categorical = None,
    missing: Missing = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    header: Header = None,
    skip: Skip = None,
) -> None:
    """Estimate a model's error on your table, and compare models."""
    from simlab.own_data.named import named_learners
    from simlab.own_data.validation import validate
    from simlab.report import estimates
    from simlab.running.progress import progress_bar

    wanted = {"csv": csv, "predictions": predictions, "roc": roc, "calibration": calibration}
    paths = {name: path for name, path in wanted.items() if path}
    outputs.check(paths, file)
    table, _ = load_file(file, context.params)
    outputs.check_figures(paths, table)
    losses = several(loss)
    learners = named_learners(several(learner), table, param or (), losses[0] if losses else None)
    with progress_bar() as bar:
        found = validate(
            table, None, learners, several(estimator), losses or None, seed, positive=positive,
            times=time, sites=columns(table, sites), independent=independent,
            on_read=describe, progress=partial(bar, "Fitting"),
        )  # fmt: skip
    print(estimates.text(found))
    outputs.write_all(paths, found, with_headline=not estimator)
