"""`simlab plan`."""

from simlab.cli.options import File, Replicates, Workers


def plan(file: File, workers: Workers = None, replicates: Replicates = None) -> None:
    """Show the grid and the fits, and estimate time and memory."""
    from simlab.report.studyfile import load

    found = load(file) if replicates is None else load(file).with_replicates(replicates)
    for name, study in found.studies.items():
        heading = f"Study {name!r}\n" if len(found.studies) > 1 else ""
        print(f"{heading}{study.plan(workers)}\n", flush=True)
    for name, search in found.searches.items():
        print(f"Search {name!r}\n{search.plan()}\n")
