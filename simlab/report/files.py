"""Running and checking a study file: what `simlab run` and `simlab check` do."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from simlab.claims import validate
from simlab.core.errors import InputError
from simlab.core.identity.seed_key import digest
from simlab.core.text import one_line
from simlab.report import verdicts
from simlab.report.contents import Report
from simlab.report.folder import ReportFolder
from simlab.report.searching import Found, run_searches
from simlab.report.studyfile import StudyFile, load
from simlab.report.writing import Progress, SectionSource, places, publish
from simlab.store.cube import Cube
from simlab.store.lock import locked
from simlab.store.specification import specification


def default_out(file: str | Path, quick: bool = False) -> Path:
    """Where a file's output goes unless told otherwise."""
    return Path("results") / (f"{Path(file).stem}-quick" if quick else Path(file).stem)


def run_file(
    path: str | Path,
    out: str | Path | None = None,
    *,
    quick: bool = False,
    replicates: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Run a file's studies and searches into `out`, and write the report on them.

    `replicates` replaces each study's own. `quick` allows at most 200, or the file's
    `quick_replicates`, cuts each search to 5,000 datasets, or the file's `quick_budget`, and has a
    default folder of its own. `options`, such as `workers` and `fresh`, go to each `run`.
    """
    file = load(path)
    counts = {
        name: min(study.replicates, file.quick_replicates) if replicates is None else replicates
        for name, study in file.studies.items()
        if quick or replicates is not None
    }
    folder = ReportFolder(out or default_out(path, quick))
    return _run(file, folder, counts, quick, progress, options)


def check_file(
    path: str | Path,
    out: str | Path | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> verdicts.Outcomes:
    """The findings of a file's claims, by study, and its searches' results, as from `run_file`.

    Nothing is written, unless `out` asks for all that `run_file` does there.
    """
    file = load(path)
    claims = {name: study.claims for name, study in file.studies.items() if study.claims}
    if not claims and not file.searches:
        raise InputError(f"{path} has no claims to check. Give a Study some, with claims=[...].")
    if out is not None:
        report = _run(file, ReportFolder(out), {}, False, progress, options)
        found = {each.name: each.result for each in report.searches}
        return verdicts.outcomes(report.findings, found)
    _validate(file)
    results = {
        name: file.studies[name].run(progress=_labelled(progress, name), **options)
        for name in claims
    }
    searched = run_searches(file.searches, None, partial(_labelled, progress), options)
    return verdicts.outcomes(verdicts.judged(results, claims), searched)


def report_on(
    file: StudyFile,
    results: dict[str, xr.Dataset],
    found: Found,
    folder: ReportFolder,
    progress: Progress | None,
) -> Report:
    """Judge the file's claims on these results, and replace the folder's report."""
    findings = verdicts.judged(results, {name: s.claims for name, s in file.studies.items()})
    title, _, description = file.description.partition("\n\n")
    notes = []
    if counts := sorted(set(folder.record.get("replicates", {}).values())):
        used = " or ".join(f"{count:,}" for count in counts)
        notes.append(f"This run used {used} replicates, in place of those that the file sets.")
    if found and folder.record.get("quick"):
        notes.append("This run cut the searches' budgets, so a claim that survived means little.")
    title = " ".join(title.split()).removesuffix(".") or file.path.stem
    rows = verdicts.rows(verdicts.outcomes(findings, found))
    report = Report(title, description, folder.path, findings, rows, notes)
    parts = {
        name: SectionSource(results[name], s.figures, s.tables) for name, s in file.studies.items()
    }
    folder.clear()
    # Relative, so that a project can be moved or cloned.
    source = Path(os.path.relpath(file.path.resolve(), folder.path.resolve()))
    folder.remember(file=source.as_posix(), shows=fingerprint(results.values()))
    return publish(report, folder, parts, file.figures, file.tables, progress, found)


def fingerprint(results: Iterable[xr.Dataset]) -> str:
    """A digest of the studies that gave these results."""
    return digest([json.loads(each.attrs["specification"]) for each in results])


def _run(
    file: StudyFile,
    folder: ReportFolder,
    counts: dict[str, int],
    quick: bool,
    progress: Progress | None,
    options: dict[str, Any],
) -> Report:
    file = file.with_replicates(counts) if counts else file
    file = file.with_quick_searches() if quick else file
    _validate(file)
    homes = places([*file.studies])
    wanted = digest([specification(study) for study in file.studies.values()])
    begun = False

    def advance(what: str, done: int, total: int) -> None:
        # The first call shows that the folder was accepted; a refused run must change nothing.
        nonlocal begun
        if not begun:
            begun = True
            if file.searches or folder.record.get("shows") != wanted:
                folder.clear()  # or Ctrl-C would leave it looking current
            folder.hold(homes)
            folder.remember(replicates=counts, quick=quick)
        if progress:
            progress(what, done, total)

    with locked(folder.path) if len(homes) != 1 else nullcontext():  # a lone study locks it
        results = {
            name: study.run(folder.path / homes[name], progress=_labelled(advance, name), **options)
            for name, study in file.studies.items()
        }
        found = run_searches(file.searches, folder.path, partial(_labelled, advance), options)
        return report_on(file, results, found, folder, progress)


def _validate(file: StudyFile) -> None:
    """Refuse a mistaken claim now, not after the simulation."""
    for study in file.with_replicates(2).studies.values():
        if study.claims:
            validate(Cube(study).dataset(), study.claims)


def _labelled(progress: Progress | None, name: str) -> Callable[[int, int], None] | None:
    return partial(progress, f"Simulating {one_line(name):.24}") if progress else None
