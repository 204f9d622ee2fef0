"""Summaries and verdicts as plain text that fits 80 columns and stays short."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
import xarray as xr

from simlab.core.layout import MODEL
from simlab.core.text import one_line
from simlab.report.prose import failures
from simlab.report.rounding import plain, rounded
from simlab.report.verdicts import Row, is_surprise, tally
from simlab.summary.measures import ABBREVIATED, reliability
from simlab.summary.selection import badness
from simlab.summary.targets import deployments_by_generator

WIDTH = 80
_SHOWN = ("bias", "sd", "rmse", "coverage")
_SHOWN_FOR_TESTS = ("bias", "rmse", "coverage", "rejection")  # a fifth column would not fit
_MEDIANS = {"bias": "median_error", "truth": "truth_median"}


def overview(summary: xr.Dataset, most_lines: int = 30) -> str:
    """Bias, SD and RMSE for the true error, from `summarize`, for as many settings as fit.

    If not all do, each complexity path is represented by its member with the least median true
    error, and then settings are taken evenly across the grid. A setting is shown in each of its
    generator's deployments.
    """
    usual = summary.sel(target="conditional")
    named = deployments_by_generator(summary)
    lines_each = (summary.sizes["estimator"] + 1) * max(map(len, named.values()), default=1)
    settings = [*itertools.product(*(range(summary.sizes[dim]) for dim in MODEL))]
    room = max(most_lines // lines_each, 1)
    shown = best = settings if len(settings) <= room else _best_on_paths(usual, settings)
    if len(best) > room:
        shown = [best[i] for i in np.linspace(0, len(best) - 1, room).round().astype(int)]
    blocks = []
    for at in shown:
        setting = summary.isel(dict(zip(MODEL, at, strict=True)))
        targets = named.get(setting["generator"].item(), ["conditional"])
        blocks += [setting.sel(target=target) for target in targets]
    lines = [*_grid(blocks)]
    notes = ["Monte Carlo standard errors are in parentheses."]
    cells = [word for line in lines for word in line.split()]
    if "(median)" in cells or "(unsure)" in cells:
        notes.append(
            "Where tails are heavy or replicates few, the median replaces a mean, and an SD or "
            "RMSE is marked unsure."
        )
    if len(shown) < len(settings):
        paths = ", each at the best complexity on its path" if len(best) < len(settings) else ""
        notes.append(f"Showing {len(shown)} of {len(settings)} settings{paths}.")
    return "\n".join([*lines, wrapped(" ".join(notes)), *_troubles(usual)])


def verdict_lines(verdicts: Sequence[Row], brief: bool = False) -> str:
    """Each verdict with its evidence. `brief` omits the evidence of what went as expected."""
    lines = []
    several = len({row["study"] for row in verdicts}) > 1
    for study, rows in itertools.groupby(verdicts, lambda row: row["study"]):
        if several:
            lines.append(wrapped(f"Claims of {study}"))
        for row in rows:
            surprise = f"[EXPECTED {row['expected'].upper()}] " if is_surprise(row) else ""
            lines.append(wrapped(surprise + row["claim"], f"{row['verdict']:<14}"))
            if not (brief and row["verdict"] == (row["expected"] or "supported")):
                lines.append(wrapped(row["evidence"], " " * 16))
    return "\n".join([*lines, tally(verdicts)])


def _best_on_paths(summary: xr.Dataset, settings: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    signed = badness(summary["truth_median"])
    error = signed.min("estimator").fillna(np.inf).transpose(*MODEL).values
    families = summary["family"].values
    best: dict[object, tuple[int, ...]] = {}
    for at in sorted(settings, key=lambda at: error[at]):
        best.setdefault((*at[:2], families[at[2]], at[3]), at)
    return sorted(best.values())


def _grid(settings: list[xr.Dataset]) -> Iterator[str]:
    """A heading line for each setting, then a row for each estimator, all in the same columns."""
    shown = _SHOWN_FOR_TESTS if "rejection" in settings[0] else _SHOWN
    measures = [name for name in shown if name in settings[0]]
    labels = [one_line(label) for label in settings[0]["estimator"].values]
    blocks = [[*zip(*(_cells(each, name) for name in measures), strict=True)] for each in settings]
    head = [ABBREVIATED.get(name, name) for name in measures]
    columns = zip(head, *itertools.chain(*blocks), strict=True)
    widths = [max(map(len, column)) + 2 for column in columns]
    margin = max(min(max(map(len, labels)) + 3, WIDTH - sum(widths)), 0)

    def line(label: str, cells: Sequence[str]) -> str:
        numbers = "".join(map(str.rjust, cells, widths))
        if len(label) + 2 > margin:  # a cut label could be taken for another
            return f"{wrapped(label, '  ')}\n{' ' * margin}{numbers}".rstrip()
        return (f"  {label}".ljust(margin) + numbers).rstrip()

    yield " " * margin + "".join(map(str.rjust, head, widths))
    for setting, block in zip(settings, blocks, strict=True):
        generator, n, learner, loss = (setting[dim].item() for dim in MODEL)
        truth = next((cell for cell in _cells(setting, "truth") if cell != "-"), "-")
        target = setting["target"].item()
        place = "" if target == "conditional" else f'For "{target}": '
        yield wrapped(f"{place}{generator}, n={n}, {learner}, {loss} loss: true error {truth}")
        yield from map(line, labels, block)


def _cells(setting: xr.Dataset, name: str) -> list[str]:
    """A measure of each estimator, as text."""
    fields = (name, f"{name}_mcse", reliability(name), _MEDIANS.get(name, name))
    cells = []
    for value, mcse, reliable, fallback in zip(*(setting[f].values for f in fields), strict=True):
        if np.isnan(value):
            cells.append("-")
        elif reliable:
            cells.append("{} ({})".format(*rounded(float(value), float(mcse))))
        else:
            cells.append(f"{plain(fallback, 2)} ({'median' if name in _MEDIANS else 'unsure'})")
    return cells


def _troubles(summary: xr.Dataset) -> Iterator[str]:
    """Counts over the whole grid, not only over the settings shown."""
    total = int(summary["replicates"].sum())
    warned = "had a warning (a missing class, separation or no convergence)"
    failed = "failed, which leaves their measures blank"
    for name, what in {"warnings": warned, "failures": failed}.items():
        counts = summary[name].sum(MODEL)
        if count := int(counts.sum()):
            pairs = zip(counts["estimator"].values, counts.values, strict=True)
            each = ", ".join(f"{label} {number:,}" for label, number in pairs if number)
            yield wrapped(f"{count:,} of {total:,} estimates {what}: {each}.")
    reasons = failures(summary)
    yield from (wrapped(textwrap.shorten(reason, 300), "  ") for reason in reasons[:3])
    if len(reasons) > 3:
        yield f"  The report lists {len(reasons) - 3} more."
    if summary["failures"].any():
        yield 'To leave failed replicates out, use sl.summarize(results, failed="drop").'


def wrapped(text: str, lead: str = "") -> str:
    indent = " " * len(lead)
    return textwrap.fill(one_line(text), WIDTH, initial_indent=lead, subsequent_indent=indent)
