"""How many rows a goal needs: a pilot finds the region, and `boundary` the turn within it."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from simlab.advice.assumptions import Assumptions
from simlab.advice.candidates import candidates
from simlab.advice.goals import Goal
from simlab.advice.running import Running, is_slow, title
from simlab.advice.wording import WIDTH
from simlab.claims import Verdict
from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.learners import Learner
from simlab.own_data.problem import tuned_alike
from simlab.report import table
from simlab.report.rounding import plain
from simlab.search import Between, boundary
from simlab.search.results import BoundaryResult
from simlab.study import Study

_MOST_ROWS = 50_000
_MOST_ROWS_ON_TEST_POINTS = 5000  # each such truth predicts thousands of rows
_PILOT = 60  # replicates
_POINTS = 4
_BUDGETS = 3000, 40_000  # datasets
_WORK = 3e9  # numbers read in a search, if that leaves its budget in range
_OVERHEAD = 80_000  # what any dataset costs, in the same unit
_SPAN = 2.5  # the search runs from the pilot's guess over this to the guess times this
_DEARER = 10  # the cost of a dataset with such a truth, or a slow learner


@dataclass(frozen=True, repr=False)
class RowsNeeded:
    """The rows that one learner needs for one goal.

    The goal is missed at the lower end of `interval` and met at the upper, with 95% confidence in
    both together. An end is None if no such size was found, and then `rows` is None too.
    """

    learner: str
    goal: Goal
    wanted: str
    rows: int | None
    interval: tuple[int | None, int | None]
    typical: float  # the median of the models' true values, at about that many rows
    search: BoundaryResult | None  # None if even the most rows fell short in the pilot

    @property
    def condition(self) -> str:
        return f"in {self.goal.assurance:.0%} of studies, {self.wanted}"

    def cells(self) -> tuple[str, str, str]:
        """The rows, their interval and the typical true value, for a table."""
        low, high = self.interval
        typical = f"{title(self.goal.loss)} {plain(self.typical, 3)}"
        if self.rows is not None:
            return f"{self.rows:,}", f"{low:,} to {high:,}", typical
        if high is not None:
            return f"at most {high:,}", "", typical
        return "not found" if low is None else f"over {low:,}", "", typical

    def text(self, assumed: Assumptions) -> str:
        low, high = self.interval
        goal = self.condition
        typical = f"The typical model then has a true {title(self.goal.loss)} of"
        typical += f" {plain(self.typical, 3)}."
        if self.rows is not None:
            lead = f"About {assumed.counted(self.rows)}, with a 95% interval of {low:,} to {high:,}"
            return f"{lead}, so that {goal}. {typical}"
        if high is not None:
            return f"At most {assumed.counted(high)}, so that {goal}. {typical}"
        if self.search is None:
            return (
                f"Even {low:,} rows, the most that are tried, do not ensure that {goal}. {typical}"
            )
        known = "" if low is None else f" It is over {low:,}."
        return (
            f"The search could not tell how many rows ensure that {goal}.{known} Raise budget "
            f"(--budget) from {self.search.budget:,}."
        )


@dataclass(frozen=True, repr=False)
class SampleSize:
    """The rows needed, which print as a sentence or a table. `needs` has one a learner and goal."""

    assumed: Assumptions
    needs: tuple[RowsNeeded, ...]

    @property
    def rows(self) -> int | None:
        """Enough for every learner and goal; None if some need has no upper end."""
        return self._largest.rows or self._largest.interval[1]

    @property
    def interval(self) -> tuple[int | None, int | None]:
        """That of the largest need."""
        return self._largest.interval

    @property
    def _largest(self) -> RowsNeeded:
        return max(self.needs, key=lambda need: need.rows or need.interval[1] or math.inf)

    def __repr__(self) -> str:
        assumed = textwrap.fill(
            f"{self.assumed.sentence()} An interval covers the simulation's error, not "
            "doubt about these assumptions: try other values too.",
            WIDTH,
        )
        if len(self.needs) == 1:
            (only,) = self.needs
            said = textwrap.fill(f"{only.learner}: {only.text(self.assumed)}", WIDTH)
            return f"{said}\n\n{assumed}"
        lead = "No number of rows was found to meet every goal."
        if self.rows:
            lead = f"Plan for {self.assumed.counted(self.rows)}, to meet every goal."
        return "\n\n".join([lead, *self._table_and_goals(), assumed])

    def _table_and_goals(self) -> tuple[str, str]:
        goals = list(dict.fromkeys(need.condition for need in self.needs))
        rows = [
            (need.learner, str(goals.index(need.condition) + 1), *need.cells())
            for need in self.needs
        ]
        headings = ["Learner", "Goal", "Rows", "95% interval", "Typical model"]
        notes = [f"Goal {number}: {goal}." for number, goal in enumerate(goals, 1)]
        if any(need.rows is None and need.search and not need.interval[1] for need in self.needs):
            notes.append("Where a search could not tell, raise budget (--budget).")
        shown = table(pd.DataFrame(rows, columns=headings)).text()
        return shown, "\n".join(textwrap.fill(each, WIDTH) for each in notes)


def need(
    assumed: Assumptions,
    label: str,
    learner: Learner,
    goal: Goal,
    budget: int | None,
    running: Running,
) -> RowsNeeded:
    law = assumed.law()

    def example(n: int) -> Data:
        return law.draw(np.random.default_rng(0), 1, n)

    def world(n: int) -> Study:
        estimator = goal.estimator(candidates(example(n), goal.loss))
        model = tuned_alike(learner, example(n))
        points = max(2000, 4 * n)  # so that the truth's own error adds little to a shortfall
        return Study(law, n, model, estimator, _PILOT, running.seed, goal.loss, test_points=points)

    fewest = assumed.fewest_rows
    wanted = goal.wanted(candidates(example(fewest), goal.loss))
    guess, pilot = _pilot(world, goal, fewest, running)
    if guess is None:
        return RowsNeeded(
            label, goal, wanted, None, (int(pilot.n.item()), None), _median(pilot), None
        )
    sizes = Between(max(fewest, round(guess / _SPAN)), round(guess * _SPAN), log=True)
    running.workers.stop()  # the search starts its own
    search = boundary(
        goal.claim(),
        world,
        {"n": sizes},
        _budget(pilot, learner, guess, law.columns()) if budget is None else budget,
        running.seed,
        points=_POINTS,
        workers=running.workers.most,
        progress=running.progress("Searching"),
    )
    rows, interval = _last_turn(search)
    typical = _median(running.run(world(rows or interval[1] or interval[0] or guess), "Pilot"))
    return RowsNeeded(label, goal, wanted, rows, interval, typical, search)


def _pilot(
    world: Callable[[int], Study], goal: Goal, n: int, running: Running
) -> tuple[int | None, xr.Dataset]:
    """Double n until the goal is met. Gives about where it was, or None, and the last results."""
    before = np.inf
    while True:
        try:
            study = world(n)
        except InputError:  # too few rows for the learner or the folds, unless no number will do
            if 2 * n > _MOST_ROWS_ON_TEST_POINTS:
                raise
            n *= 2
            continue
        results = running.run(study, "Pilot")
        shortfall = float(np.quantile(goal.shortfall(results), goal.assurance))
        if shortfall <= goal.limit:
            doublings_back = (goal.limit - shortfall) / (before - shortfall)
            return round(n / 2**doublings_back), results
        most = _MOST_ROWS_ON_TEST_POINTS if _on_test_points(results) else _MOST_ROWS
        if n >= most:
            return None, results
        before = shortfall
        n = min(2 * n, most)


def _on_test_points(results: xr.Dataset) -> bool:
    return bool((results.truth_method == "monte_carlo").any())


def _budget(pilot: xr.Dataset, learner: Learner, n: int, p: int) -> int:
    """It follows from the size of the work and never from a clock, so that an answer repeats."""
    work = _OVERHEAD + n * (p + 5) * (4 + int(pilot.fits.max()))
    if _on_test_points(pilot) or is_slow(learner):
        work *= _DEARER
    return int(np.clip(_WORK / work, *_BUDGETS))


def _last_turn(search: BoundaryResult) -> tuple[int | None, tuple[int | None, int | None]]:
    """The threshold beyond which no size was found wanting, and the sizes on either side."""
    if search.turns and search.turns[-1].after == Verdict.SUPPORTED:
        return search.turns[-1].threshold, search.turns[-1].interval
    verdicts = search.map["verdict"].to_series()
    refuted = verdicts.index[verdicts == Verdict.REFUTED]
    if len(refuted):
        return None, (int(refuted.max()), None)
    supported = verdicts.index[verdicts == Verdict.SUPPORTED]
    return None, (None, int(supported.min()) if len(supported) else None)


def _median(results: xr.Dataset) -> float:
    return float(results.true_error.median())
