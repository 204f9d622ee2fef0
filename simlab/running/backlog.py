"""What is left to do, which is simply the cells that are `not_run`, cut into items of work."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from simlab.core.data import Array
from simlab.core.status import Status
from simlab.engine.methods import Methods
from simlab.engine.simulate import Job
from simlab.running.precision import Stopping
from simlab.store.cube import Cube, Index, Part

SECONDS = 1.0  # how long an item should take
_BYTES = 2**24  # and the most that its results should
_ALIGNED = 256  # a multiple of the blocks in which data are drawn


@dataclass(frozen=True)
class WorkItem:
    scenario: Index
    part: Part
    replicates: range

    def over(self, replicates: range) -> "WorkItem":
        return WorkItem(self.scenario, self.part, replicates)


class Backlog:
    """Hands out items. Each may come back only partly done, if its time ran out."""

    def __init__(self, cube: Cube) -> None:
        design = cube.design
        self.cube = cube
        self.generators = list(design.generators.values())
        self.total = sum(design.replicates_in(*scenario) for scenario in cube.scenarios)
        self.queue: deque[WorkItem] = deque()
        self.paces: dict[tuple[Index, Part], float] = {}  # seconds a replicate
        self._most = max(1, _BYTES * len(cube.scenarios) * design.replicates // design.nbytes)
        self._rules = {scenario: Stopping(cube, scenario) for scenario in cube.scenarios}
        self._owed = dict.fromkeys(cube.scenarios, 0)  # cells, up to the checkpoint
        self._cells = len(cube.spans) * design.sizes["loss"] * (design.sizes["estimator"] + 1)
        self._left = self.total * self._cells
        for scenario in cube.scenarios:
            self._advance(scenario, 0)

    @property
    def done(self) -> int:
        """In replicates, counting those that turned out not to be needed."""
        return self.total - math.ceil(self._left / self._cells)

    def seconds_left(self) -> float:
        """On one core, up to the next checkpoints. Untimed scenarios count as the timed ones."""
        usual = float(np.median(list(self.paces.values()))) if self.paces else 0.0
        return sum(
            len(item.replicates) * self.paces.get((item.scenario, item.part), usual)
            for item in self.queue
        )

    def take(self, idle: int = 1) -> tuple[WorkItem, float | None]:
        """The next item and its pace, if known. It leaves work for the other `idle` workers."""
        item = self.queue.popleft()
        pace = self.paces.get((item.scenario, item.part))
        left = item.replicates
        size = min(self._most, math.ceil(len(left) / max(1, idle - len(self.queue))))
        if pace:
            size = min(size, math.ceil(SECONDS / pace))
        if 2 * _ALIGNED <= size < len(left):
            size -= (left.start + size) % _ALIGNED
        if left[size:]:
            self.queue.appendleft(item.over(left[size:]))
        return item.over(left[:size]), pace

    def job(self, item: WorkItem) -> Job:
        design = self.cube.design
        (g, i) = item.scenario
        methods = item.part.of(design.methods)
        settings = design.n[i], design.seed, design.test_points
        return Job(self.generators[g], *settings, methods, item.replicates, item.part.truth)

    def report(self, item: WorkItem, count: int, pace: float) -> None:
        """The item's first `count` replicates are in the cube."""
        scenario = item.scenario
        self.paces[scenario, item.part] = pace
        if rest := item.replicates[count:]:
            head = self.queue[0] if self.queue else None
            if head and head == item.over(range(rest.stop, head.replicates.stop)):
                rest = range(rest.start, self.queue.popleft().replicates.stop)
            self.queue.appendleft(item.over(rest))
        cells = count * _size(item.part)
        self._left -= cells
        self._owed[scenario] -= cells
        if not self._owed[scenario]:
            self._advance(scenario, self._rules[scenario].checkpoint)

    def _advance(self, scenario: Index, start: int) -> None:
        """With every replicate before `start` in, queue the next stretch that has gaps."""
        rule = self._rules[scenario]
        while start < rule.checkpoint or rule.go_on():
            items = list(_gaps(self.cube, scenario, range(start, rule.checkpoint)))
            owed = sum(len(each.replicates) * _size(each.part) for each in items)
            self._owed[scenario] = owed
            self._left -= (rule.checkpoint - start) * self._cells - owed
            if items:
                self.queue.extend(items)
                return
            start = rule.checkpoint
        self._left -= (rule.most - start) * self._cells


def _size(part: Part) -> int:
    return len(part.learners) * len(part.losses) * (len(part.estimators) + part.truth)


def _gaps(cube: Cube, scenario: Index, replicates: range) -> Iterator[WorkItem]:
    """Items that cover each `not_run` cell once."""
    firsts = [span.start for span in cube.spans.values()]
    stretch = slice(replicates.start, replicates.stop)
    status, truth = (
        cube.arrays[name][scenario][..., stretch] for name in ("status", "truth_status")
    )
    if min(status.min(), truth.min()) == Status.NOT_RUN:  # as in every run that resumes nothing
        yield WorkItem(scenario, Part.whole(cube.design.methods), replicates)
        return
    changed = np.zeros(len(replicates) - 1, bool)
    for learner in firsts:
        for row in (*status[learner].reshape(-1, len(replicates)), *truth[learner]):
            changed |= np.diff(row == Status.NOT_RUN)
    for start, stop in pairwise([0, *(np.flatnonzero(changed) + 1), len(replicates)]):
        codes = np.dstack([status[..., start][firsts], truth[..., start][firsts]])
        for part in parts(cube.design.methods, codes == Status.NOT_RUN):
            yield WorkItem(scenario, part, replicates[start:stop])


def parts(methods: Methods, missing: Array) -> Iterator[Part]:
    """Cover (learner, loss, estimators then truth) flags by products, so that fits are shared."""
    learners = defaultdict(list)
    for learner, rows in zip(methods.learners, missing.tolist(), strict=True):
        losses = defaultdict(list)
        for loss, row in zip(methods.losses, rows, strict=True):
            if any(row):
                losses[tuple(row)].append(loss)
        for row, alike in losses.items():
            learners[tuple(alike), row].append(learner)
    for (shared, row), labels in learners.items():
        yield Part(tuple(labels), shared, tuple(compress(methods.estimators, row)), row[-1])
