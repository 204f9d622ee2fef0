"""A study file's challenges and maps: running them, and their part of the report."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from simlab.report.contents import Picture, Searched
from simlab.report.folder import ReportFolder, file_names
from simlab.report.rounding import plain
from simlab.report.sections import Recipe, SectionWriter
from simlab.report.studyfile import Searches
from simlab.report.typeset import as_csv
from simlab.search import BoundaryResult, Result

Found = Mapping[str, Result]
_HOME = "searches"


def run_searches(
    searches: Searches,
    out: Path | None,
    progress: Callable[[str], Callable[[int, int], None] | None],
    options: Mapping[str, Any],
) -> Found:
    """Each one's result, resuming from `out` if given. `progress` gives a callback for a name."""
    found = {}
    for name, home in _homes(searches).items():
        result = searches[name].run(out and out / home, progress=progress(name) or False, **options)
        found[name] = _finished(result)
    return found


def stored_searches(searches: Searches, out: Path) -> Found:
    homes = _homes(searches).items()
    return {name: _finished(searches[name].stored(out / home)) for name, home in homes}


def write_searches(found: Found, folder: ReportFolder, problems: list[str]) -> Iterator[Searched]:
    """Every trial as CSV, and each map as CSV and as a figure."""
    from simlab.plots import claim_map

    for name, home in _homes(found).items():
        result = found[name]
        pictures: list[Picture] = []
        files = {"trials": folder.write(f"{home}/trials.csv", _csv(result.trials))}
        if isinstance(result, BoundaryResult):
            files["cells"] = folder.write(f"{home}/cells.csv", _csv(result.map))
            writer = SectionWriter(folder, home, problems)
            pictures += writer.pictures({"map": Recipe(claim_map, result.map)})
        yield Searched(name, result, pictures, files)


def _homes(searches: Mapping[str, object]) -> dict[str, str]:
    return {name: f"{_HOME}/{stem}" for name, stem in file_names(searches).items()}


def _finished(result: Result) -> Result:
    """A search that was cut short must not be reported as if it had survived its budget."""
    if result.interrupted:
        raise KeyboardInterrupt
    return result


def _csv(table: xr.Dataset) -> str:
    frame = table.to_dataframe().reset_index()[[*table.coords, *table.data_vars]]
    for name, values in table.data_vars.items():
        if values.dtype.kind == "f":
            frame[name] = [plain(value, 6) for value in frame[name]]
    return as_csv([frame.columns, *frame.itertuples(index=False)])
