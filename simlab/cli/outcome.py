"""What `run` and `report` print when they are done."""

import sys
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from simlab.report import Report


def show(report: "Report") -> None:
    """Print the tables and verdicts. Exits with 2 if a figure or table could not be made."""
    from simlab.core.text import one_line
    from simlab.report.published import Agreement
    from simlab.report.terminal import overview, verdict_lines

    summaries = {s.name: s.summary for s in report.sections if s.summary is not None}
    for name, summary in summaries.items():
        heading = f"{one_line(name)}: " if len(summaries) > 1 else ""
        typer.secho(f"{heading}{int(summary['replicates'].max()):,} replicates", bold=True)
        print(overview(summary, 30 if len(summaries) == 1 else 20), end="\n\n")
    if report.verdicts:
        brief = len(report.verdicts) > 6 and not report.searches
        print(verdict_lines(report.verdicts, brief), end="\n\n")
    for saved in (saved for section in report.sections for saved in section.tables):
        if isinstance(saved.table, Agreement):
            typer.secho(one_line(saved.name), bold=True)
            print(saved.table.terminal(), end="\n\n")
    print(*report.notes, f"Wrote {report.out / report.page}", sep="\n", flush=True)
    for problem in report.problems:
        print(f"Error: {problem}", file=sys.stderr)
    if report.problems:
        print(
            "The results are stored. `simlab report` redraws without simulating.", file=sys.stderr
        )
        raise typer.Exit(2)
