"""Redrawing a report from stored results: what `simlab report` does."""

import json
from pathlib import Path

import xarray as xr

from simlab import store
from simlab.core.errors import InputError
from simlab.report.contents import Report
from simlab.report.files import default_out, fingerprint, report_on
from simlab.report.folder import ReportFolder
from simlab.report.searching import stored_searches
from simlab.report.studyfile import load
from simlab.report.verdicts import read_verdicts
from simlab.report.writing import Progress, SectionSource, places, publish
from simlab.running.recheck import recheck
from simlab.store import blocks
from simlab.store.folder import computed_here
from simlab.store.matching import KINDS, Matcher
from simlab.store.specification import specification
from simlab.study import Study


def report_file(
    path: str | Path, out: str | Path | None = None, *, progress: Progress | None = None
) -> Report:
    """Judge and draw again, without simulating. `path` is a study file or an output folder.

    A folder leads back to the study file that filled it. If there is none, it gets the standard
    figures and tables. Results that the file would no longer give are refused.
    """
    if not Path(path).is_dir():
        return _of_file(Path(path), ReportFolder(out or default_out(path)), progress)
    if out is not None:
        raise InputError(f"{path} is a folder, so it is the output folder too. Leave out --out.")
    folder = ReportFolder(path)
    file = (folder.path.resolve() / folder.record.get("file", ".")).resolve()
    return _of_file(file, folder, progress) if file.is_file() else _of_folder(folder, progress)


def _of_file(path: Path, folder: ReportFolder, progress: Progress | None) -> Report:
    file = load(path)
    counts = folder.record.get("replicates", {})
    file = file.with_replicates({k: counts.get(k, s.replicates) for k, s in file.studies.items()})
    homes = places([*file.studies])
    run = f"simlab run {path} --out {folder.path}"
    results = {}
    for name, home in homes.items():
        place = folder.path / home
        if not (place / "results.nc").is_file():
            raise InputError(f"There are no results in {place}. Run `{run}` first.")
        results[name] = store.load(place)
        lead = f"The results in {place} do not match {path}"
        if changed := _differences(file.studies[name], results[name]):
            raise InputError(f"{lead}: they differ in {' and '.join(changed)}. Run `{run}` first.")
        if changed := _rechecked(file.studies[name], results[name], place):
            raise InputError(f"{lead}: {changed[0]}. Undo the change, or run `{run} --fresh`.")
    file = file.with_quick_searches() if folder.record.get("quick") else file
    found = stored_searches(file.searches, folder.path)
    folder.hold(homes)
    return report_on(file, results, found, folder, progress)


def _of_folder(folder: ReportFolder, progress: Progress | None) -> Report:
    """Without the study file. What only it can make is kept while the results are unchanged."""
    homes = folder.record.get("studies", {folder.path.resolve().name: "."})
    results = {name: store.load(folder.path / home) for name, home in homes.items()}
    report = Report(folder.path.resolve().name, "", folder.path, {}, [], [])
    parts = {name: SectionSource(each) for name, each in results.items()}
    if not folder.record.get("file") or folder.record.get("shows") != fingerprint(results.values()):
        folder.clear()
        return publish(report, folder, parts, progress=progress)
    report.notes.append(
        f"The study file {Path(folder.record['file']).name} was not found, so its verdicts and its "
        "own figures and tables are kept as they were."
    )
    if folder.owns("verdicts.csv"):
        report.verdicts = read_verdicts((folder.path / "verdicts.csv").read_text(encoding="utf-8"))
    return publish(report, folder, parts, progress=progress)


def _differences(study: Study, results: xr.Dataset) -> list[str]:
    """The parts of the specification that have changed. Names and wording change no number."""
    wanted = json.loads(json.dumps(specification(study)))
    stored = (json.loads(results.attrs[name]) for name in ("specification", "versions"))
    found, _ = Matcher(study, wanted).restated(*stored)
    for each in (wanted, found):
        for kind in KINDS:
            each[kind] = {label: entry["fingerprint"] for label, entry in each[kind].items()}
    return [name for name in wanted if name != "name" and wanted[name] != found.get(name)]


def _rechecked(study: Study, results: xr.Dataset, home: Path) -> list[str]:
    """What no longer gives its stored numbers."""
    methods = study.methods
    order = {
        "generator": list(study.generators),
        "learner": [label for path in methods.paths.values() for label in path],
        "loss": list(methods.losses),
        "estimator": list(methods.estimators),
    }
    moved = {dim: labels for dim, labels in order.items() if labels != list(results[dim].values)}
    arrays = {str(name): each.values for name, each in results.sel(moved).data_vars.items()}
    stored = [blocks.read(path) for path in blocks.listed(home / "blocks")[:1]]
    return recheck(study, arrays, any(block and computed_here(block[0]) for block in stored))
