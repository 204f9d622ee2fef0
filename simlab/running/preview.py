"""`Study.plan`: what a run would do, and what it would cost."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.claims.display import html_table
from simlab.core.errors import whole
from simlab.core.text import abridged, aligned
from simlab.engine.design import Design
from simlab.engine.evaluate import BUDGET
from simlab.engine.simulate import Job, simulate, simulate_for
from simlab.running.pools import cores
from simlab.running.runner import WORTH_WORKERS

_TRIALS = 12  # scenarios that are timed
_TRIAL_SECONDS = 0.15
_PATIENCE = 10.0  # seconds for all of them
_PROCESS_BYTES = 250e6 + 3 * 8 * BUDGET  # the libraries, and the batch in hand
_START_SECONDS = 2.0
_LISTED = 12


@dataclass(frozen=True, repr=False)
class Preview:
    """Prints as `simlab plan` does. Under `precision`, the totals are those at the maximum."""

    design: Design
    fits: int  # that a plain loop would make, the one for the true error included
    shortcuts: dict[str, str]  # by learner
    truths: dict[str, list[str]]  # by learner: its methods, over the generators and losses
    cpu_seconds: float
    workers: int

    @property
    def seconds(self) -> float:
        """The estimated time on the clock."""
        start = _START_SECONDS if self.workers > 1 else 0.0
        return self.cpu_seconds / self.workers + start

    @property
    def memory(self) -> float:
        """The estimated peak in bytes, over all processes."""
        processes = self.workers + 1 if self.workers > 1 else 1
        return self.design.nbytes + _PROCESS_BYTES * processes

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(aligned(rows)) for rows in self._tables())

    def _repr_html_(self) -> str:
        grid, learners, estimators, costs = self._tables()
        plan = html_table(("Plan", ""), [*grid, *costs])
        return plan + "".join(html_table(head, rows) for head, *rows in (learners, estimators))

    def _tables(self) -> list[Sequence[Sequence[str]]]:
        design = self.design
        methods = self.design.methods
        most = "" if design.precision is None else "at most "
        least = f"{min(design.fewer.values()):,} to " if design.fewer else ""
        scenarios = len(design.generators) * len(design.n)
        first, *others = abridged(design.generators, _LISTED)
        grid = [
            ("Generators", first),
            *(("", label) for label in others),
            ("n", ", ".join(abridged(design.n, _LISTED))),
            ("Losses", ", ".join(abridged(methods.losses, _LISTED))),
            ("Scenarios", f"{scenarios:,}, each of {most}{least}{design.replicates:,} replicates"),
        ]
        learners = [("Learner", "Path", "Shortcut", "Truth")] + [
            (label, str(len(path)), self.shortcuts[label], ", ".join(self.truths[label]))
            for label, path in methods.paths.items()
        ]
        sizes = sorted({design.n[0], *design.n[:: -(-len(design.n) // 5)], design.n[-1]})
        estimators = [("Estimator", *(f"Fits at n={n}" for n in sizes))]
        for e, label in enumerate(methods.estimators):
            fits = (max(design.splitting[g, n].fits[e] for g in design.generators) for n in sizes)
            estimators.append((label, *(f"{each:,}" for each in fits)))
        duration = f"{most}about {_duration(self.seconds)}"
        if self.workers > 1:
            duration += f" on {self.workers} workers, {_duration(self.cpu_seconds)} on one"
        costs = [
            ("Fits", f"{most}{self.fits:,} in a plain loop"),
            ("Time", duration),
            ("Memory", f"about {_size(self.memory)}, of which {_size(design.nbytes)} is results"),
        ]
        return [grid, learners, estimators, costs]


def preview(design: Design, workers: int | None) -> Preview:
    workers = cores() if workers is None else whole("workers", workers)
    methods = design.methods
    counts = {each: design.fewer.get(each, design.replicates) for each in design.splitting}
    seconds = _seconds(design, counts)
    fits = sum(counts[key] * (sum(each.fits) + 1) for key, each in design.splitting.items())
    return Preview(
        design,
        fits * design.sizes["learner"],
        {label: learner.traits.shortcut for label, learner in methods.learners.items()},
        _truths(design),
        seconds,
        workers if seconds > WORTH_WORKERS else 1,
    )


def _seconds(design: Design, counts: dict[tuple[str, int], int]) -> float:
    """Summed over the scenarios. A few are timed, and the rest scaled from the nearest in size."""
    grid = [(design.generators[label], n, count) for (label, n), count in counts.items()]
    grid.sort(key=lambda scenario: scenario[1] * scenario[0].columns())
    sizes = np.array([n * generator.columns() for generator, n, _ in grid])
    tried = np.unique(np.linspace(0, len(grid) - 1, _TRIALS).round().astype(int)).tolist()
    paces: dict[int, float] = {}
    began = time.monotonic()
    replicates = range(min(max(design.replicates, 64), 4096))  # more than a first batch
    for index in [tried.pop(), *tried]:
        generator, n, _ = grid[index]
        job = Job(generator, n, design.seed, design.test_points, design.methods, replicates)
        paces[index] = simulate_for(job, _TRIAL_SECONDS, None)[1]
        if len(paces) == 1:
            began = time.monotonic() - paces[index]  # compiling is no reason to give up
        if time.monotonic() - began > _PATIENCE:
            break
    timed = sorted(paces)
    each = np.interp(range(len(grid)), timed, [paces[i] / sizes[i] for i in timed]) * sizes
    return float(each @ [count for _, _, count in grid])


def _truths(design: Design) -> dict[str, list[str]]:
    methods = design.methods.only(design.methods.learners, design.methods.losses, ())
    found: dict[str, set[str]] = {label: set() for label in methods.learners}
    for generator in design.generators.values():
        job = Job(generator, min(design.n), design.seed, design.test_points, methods, range(1))
        for label, row in zip(methods.owners, simulate(job).variable("truth_method"), strict=True):
            found[label] |= {name.replace("_", " ") or "(the fit failed)" for name in row.tolist()}
    return {label: sorted(names) for label, names in found.items()}


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def _size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 0.1):.3g} MB"
