"""The files that come with advice: the report, and its study as a file to edit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from simlab import plots
from simlab.advice.source import source
from simlab.core.errors import InputError
from simlab.losses import NAMED
from simlab.report import Report
from simlab.report.folder import ReportFolder
from simlab.report.writing import SectionSource, publish
from simlab.study import Study
from simlab.tables import Table

_STUDY = '''\
"""The simulation behind simlab's advice. Edit it, and use `simlab run` with `--out`."""

{imports}

{built}

study = Study(
    generators={{label: generators[label] for label in {labels}}},
    n=[{n}],
    learners=[{learner}],
    estimators={{
{estimators}
    }},
    loss={loss},
    replicates={replicates},
    seed={seed},
)
'''
_UNWRITABLE = "...  # put your own here: it has no importable name\n    "


@dataclass(frozen=True)
class Origin:
    """What some generators were built from: a table, or the `call` that gives them."""

    table: Table | None = None
    call: str = ""  # with a table, the call that reads it; if there is none, a copy is saved
    assumed: str = ""  # about the rows, in sentences


def write_advice(
    out: Path,
    study: Study,
    results: xr.Dataset,
    ranking: pd.DataFrame,
    origin: Origin,
    paragraphs: list[str],
) -> list[Path]:
    folder = ReportFolder(out)
    folder.clear()
    written = [folder.write("study.py", _study_file(study, _built(origin, study.seed, folder)))]
    if origin.table:
        paragraphs = [*paragraphs, " ".join(origin.table.describe())]
    report = Report("Which estimate to trust", "\n\n".join(paragraphs), out, {}, [], [])
    figures = {"schemes": plots.compare_estimators}
    tables = {"ranking": lambda _: ranking}
    publish(report, folder, {"simulation": SectionSource(results, figures, tables)})
    return [out / name for name in (report.page, *written)]


def _built(origin: Origin, seed: int, folder: ReportFolder) -> str:
    """Statements that give `generators`."""
    if origin.table is None:
        return f"generators = {origin.call}"
    read = f"table = {origin.call}" if origin.call else _saved(origin.table, folder)
    return f"{read}\ngenerators = lookalikes(table, seed={seed})"


def _saved(table: Table, folder: ReportFolder) -> str:
    """Statements that read the table back."""
    frame = pd.DataFrame(table.X, columns=list(table.columns))
    named = {name: lv for name, lv in zip(table.columns, table.levels, strict=True) if lv}
    for name in named:  # by their padded codes, which sort as they do and cannot be formulas
        frame[name] = [None if np.isnan(code) else f"level {code:04.0f}" for code in frame[name]]
    frame = frame.set_axis([f"x{j}" for j in range(frame.shape[1])], axis="columns")
    options = f"task={table.task!r}, decimal='.', include={list(frame.columns)}"
    if table.groups is not None:
        frame["group"] = table.groups
        options += ", groups='group'"
    if table.times is not None:
        frame["time"] = table.times
    labels, codes = np.unique(table.y, return_inverse=True)
    is_number = table.y.dtype.kind in "if"
    frame["y"] = table.y if is_number else codes
    name = folder.write("data.csv", frame.to_csv(index=False))
    read = f"table = load_table(Path(__file__).parent / {name!r}, 'y', {options})"
    if table.times is not None:
        read += "\ntable = with_times(table, 'time')"
    if is_number:
        return read
    return f"{read}\ntable = replace(table, y=array({labels.tolist()})[table.y])"


def _study_file(study: Study, built: str) -> str:
    needs = {
        "Assumptions": "simlab.advice",
        "Path": "pathlib",
        "arranged": "simlab.own_data",
        "array": "numpy",
        "with_times": "simlab.own_data.arranging",
        "replace": "dataclasses",
        "load_table": "simlab.tables",
        "lookalikes": "simlab.advice",
        "planned": "simlab.advice",
    }
    imports = {f"from {home} import {name}" for name, home in needs.items() if f"{name}(" in built}
    imports.add("from simlab import Study")

    def written(value: object) -> str:
        try:
            return source(value, imports)
        except InputError:
            return _UNWRITABLE

    methods = study.methods
    (learner,) = methods.learners.values()
    ((name, loss),) = methods.losses.items()
    parts = {
        "estimators": "\n".join(
            f"        {k!r}: {written(e)}," for k, e in methods.estimators.items()
        ),
        "labels": list(study.generators),
        "learner": written(learner),
        "loss": repr(name) if loss is NAMED.get(name) else written(loss),
    }
    settings = {"n": study.n[0], "replicates": study.replicates, "seed": study.seed}
    return _STUDY.format(imports="\n".join(sorted(imports)), built=built, **parts, **settings)
