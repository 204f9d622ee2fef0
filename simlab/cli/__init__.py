"""The command line: one verb a file, each a thin layer over calls that Python can make too.

A verb imports NumPy and the rest inside its function, so that `simlab --help` is quick. It reports
a mistake by raising `InputError`. To add one, list it in `VERBS`.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from simlab.cli.advise import advise
from simlab.cli.check import check
from simlab.cli.estimate import estimate
from simlab.cli.new import new
from simlab.cli.plan import plan
from simlab.cli.replay import replay
from simlab.cli.report import report
from simlab.cli.run import run
from simlab.core.errors import InputError
from simlab.core.tracebacks import explain, users_line

VERBS: list[Callable[..., None]] = [
    new,
    plan,
    run,
    check,
    report,
    replay,
    estimate,
    advise,
]

app = typer.Typer(
    help="Measure the bias and variance of error estimators against the true error.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for verb in VERBS:
    app.command()(verb)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"simlab {version('simlab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Those that come before a verb."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a verb and exit: with 2 and a short message for a mistake, with 130 for Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:  # the process is ours
        # A full collection walks every object of every library: a tenth of a short run, in all.
        gc.set_threshold(*gc.get_threshold()[:2], 100)
        atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="simlab")
    except Exception as error:
        ours = not isinstance(error, InputError | OSError | MemoryError) and not users_line(error)
        if ours or os.environ.get("SIMLAB_TRACEBACK"):
            raise
        print(f"Error: {explain(error)}", file=sys.stderr)
        sys.exit(2)
