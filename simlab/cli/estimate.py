"""`simlab estimate`: how good a model is on the user's table."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from simlab.cli import outputs
from simlab.cli import table_options as shared
from simlab.cli.table_options import Text, Texts, columns, describe, load_file, option, several

_LOSSES = "squared, zero_one, log, auc, r2, f1 or another metric. Tuning is for the first."
_ESTIMATORS = (
    "training, holdout, K-fold, RxK-fold, loo, out-of-bag, 632, 632+, optimism, last-30%, blocked, "
    "rolling or spatial."
)


def estimate(
    context: typer.Context,
    file: Annotated[Path, shared.DATA],
    target: shared.Target,
    learner: Annotated[list[str], option("NAME", f"{shared.LEARNERS} Repeat it to compare.")],
    estimator: Annotated[Texts, option("NAME", _ESTIMATORS)] = None,
    param: shared.Param = None,
    loss: Annotated[Texts, option("NAME", _LOSSES)] = None,
    positive: Annotated[Text, option("LABEL", "The positive class, for a metric.")] = None,
    csv: Annotated[Path | None, option("FILE", "Write the estimates here, one row each.")] = None,
    predictions: Annotated[Path | None, option("FILE", "Write held-out predictions here.")] = None,
    roc: Annotated[Path | None, option("FILE", "Draw ROC curves: .png, .pdf or .svg.")] = None,
    calibration: Annotated[Path | None, option("FILE", "Draw calibration curves.")] = None,
    seed: shared.Seed = 0,
    task: shared.Task = None,
    groups: shared.Groups = None,
    time: shared.Time = None,
    sites: shared.Sites = None,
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
