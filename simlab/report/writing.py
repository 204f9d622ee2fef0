"""Writing the report on results that are in memory."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import xarray as xr

from simlab.claims import Claim
from simlab.report import pages, verdicts
from simlab.report.contents import Picture, Report, Section
from simlab.report.folder import ReportFolder, file_names
from simlab.report.searching import Found, write_searches
from simlab.report.sections import Recipe, SectionWriter
from simlab.report.studyfile import Makers
from simlab.summary import summarize
from simlab.summary.targets import further_deployments

#: Called with what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]
Recipes = dict[str, Recipe]
_FOREST = range(3, 61)  # fewer claims need no plot, and more would not fit a page
_ACROSS = "Across the studies"


class SectionSource(NamedTuple):
    """A study's results, and what to show of them. `figures=None` means the standard ones."""

    results: xr.Dataset
    figures: Makers | None = None
    tables: Makers | None = None


def write_report(
    results: xr.Dataset,
    out: str | Path,
    claims: Sequence[Claim] = (),
    figures: Makers | None = None,
    tables: Makers | None = None,
    title: str = "Simulation study",
) -> Report:
    """Write verdicts, figures, tables, README.md and report.html for one study's results."""
    findings = verdicts.judged({title: results}, {title: claims})
    folder = ReportFolder(out)
    report = Report(title, "", folder.path, findings, verdicts.rows(findings), [])
    folder.clear()
    return publish(report, folder, {title: SectionSource(results, figures, tables)})


def places(names: Sequence[str]) -> dict[str, str]:
    """Each study's folder within the output folder."""
    return file_names(names) if len(names) > 1 else dict.fromkeys(names, ".")


def publish(
    report: Report,
    folder: ReportFolder,
    parts: Mapping[str, SectionSource],
    figures: Makers | None = None,
    tables: Makers | None = None,
    progress: Progress | None = None,
    found: Found | None = None,
) -> Report:
    """Fill in the report's sections and write every file.

    `figures` and `tables` span the studies, and the searches in `found`.
    """
    found = found or {}
    folder.write("verdicts.csv", verdicts.verdicts_csv(report.verdicts))
    every = {**{name: part.results for name, part in parts.items()}, **found}
    shared_figures = _recipes({**_forest(report.findings), **(figures or {})}, every)
    shared_tables = _recipes(tables, every)
    if len(parts) != 1 and (shared_figures or shared_tables):
        writer = SectionWriter(folder, ".", report.problems)
        across = Section(_ACROSS)
        across.pictures += writer.pictures(shared_figures)
        across.tables += writer.tables(shared_tables)
        report.sections.append(across)
    homes = places([*parts])
    for done, (name, part) in enumerate(parts.items()):
        if progress:
            progress("Drawing", done, len(parts))
        writer = SectionWriter(folder, homes[name], report.problems)
        # A lone study's folder is the file's, so it takes in what spans the file.
        shared = (shared_figures, shared_tables) if len(parts) == 1 else ({}, {})
        report.sections.append(_section(name, part, writer, *shared))
    report.searches += write_searches(found, folder, report.problems)
    _add_kept_pictures(report, folder, homes)
    folder.write("README.md", pages.markdown(report))
    report.page = folder.write("report.html", pages.html(report))
    report.notes += folder.diverted
    return report


def _section(
    name: str, part: SectionSource, writer: SectionWriter, figures: Recipes, tables: Recipes
) -> Section:
    """A study's own figures and tables, then those given, then its summaries."""
    from simlab.plots import standard_figures

    makers = standard_figures(part.results) if part.figures is None else part.figures
    figures = _joined(_recipes(makers, part.results), figures)
    tables = _joined(_recipes(part.tables, part.results), tables)
    summary = summarize(part.results)
    tables.setdefault("summary", Recipe(lambda whole: whole, summary))
    for deployment, generators in further_deployments(part.results).items():
        there = summary.sel(target=deployment, generator=generators)
        tables.setdefault(f"summary, {deployment}", Recipe(lambda whole: whole, there))
    pictures = [*writer.pictures(figures)]
    return Section(name, part.results, summary, pictures, [*writer.tables(tables)])


def _recipes(makers: Makers | None, source: xr.Dataset | dict[str, Any]) -> Recipes:
    return {label: Recipe(make, source) for label, make in (makers or {}).items()}


def _joined(own: Recipes, shared: Recipes) -> Recipes:
    for label, recipe in shared.items():
        while label in own:
            label += " (file)"
        own[label] = recipe
    return own


def _add_kept_pictures(report: Report, folder: ReportFolder, homes: Mapping[str, str]) -> None:
    """Show figures that were not redrawn, as when the study file that makes them is missing."""
    drawn = {picture.files[".png"] for picture in report.pictures}
    sections = {homes.get(section.name, "."): section for section in report.sections}
    for file in map(PurePosixPath, folder.record["files"]):
        if file.suffix == ".png" and str(file) not in drawn and folder.owns(str(file)):
            if (home := str(file.parent.parent)) not in sections:
                sections[home] = Section(_ACROSS)
                report.sections.insert(0, sections[home])
            files = {suffix: str(file.with_suffix(suffix)) for suffix in (".png", ".pdf")}
            text = str(file.with_suffix(".txt"))
            caption = (folder.path / text).read_text(encoding="utf-8") if folder.owns(text) else ""
            sections[home].pictures.append(Picture(file.stem, caption.strip(), files))


def _forest(findings: verdicts.Findings) -> Makers:
    from simlab.plots import forest

    found = verdicts.distinct(findings)
    repeated = len(found) < sum(map(len, findings.values()))
    once = "A claim made in several studies appears once, with its worst verdict."
    note = once if repeated else True
    return {"claims": lambda _: forest(found, note=note)} if len(found) in _FOREST else {}
