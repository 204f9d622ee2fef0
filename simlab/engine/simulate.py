"""The unit of work: some replicates of one scenario, for some of a study's methods."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from simlab.core.data import Data
from simlab.core.threads import one_thread
from simlab.core.tracebacks import users_code
from simlab.engine.batches import batch_size, power_of_two
from simlab.engine.measure import Measurer
from simlab.engine.measurements import Measurements
from simlab.engine.methods import Methods
from simlab.engine.scenario import Scenario
from simlab.generators import Generator
from simlab.schemes import Plan, Scheme
from simlab.schemes.base import CannotSplit

_GROWTH = 32  # a batch is at most this many times the last, whose pace may have been luck


@dataclass(frozen=True)
class Job:
    """Everything that a worker needs. Its numbers do not depend on how a study is cut into jobs."""

    generator: Generator
    n: int
    seed: int
    test_points: int
    methods: Methods
    replicates: range
    with_true_error: bool = True


def simulate(job: Job) -> Measurements:
    """Draw, split, fit and score. Replicates are numbered from the start of the job's range."""
    return simulate_for(job, math.inf, pace=0.0)[0]


@users_code()
def simulate_for(job: Job, seconds: float, pace: float | None) -> tuple[Measurements, float]:
    """As many of the job's first replicates as take about `seconds`, and the seconds each took.

    `pace` is that figure from an earlier job, if there was one. Without it the first batch is
    small, and is not counted, since it may load libraries and compile.
    """
    methods = job.methods
    out = Measurements.of(job.methods, len(job.replicates))
    scenario = Scenario(job.generator, job.n, job.seed, job.test_points)
    nodes = scenario.nodes() if "decomposition" in methods.keep else None
    measure = Measurer(methods, out, job.with_true_error, nodes)
    plans = {key: scheme.example(scenario.example) for key, scheme in methods.schemes.items()}
    held = max(law.exact_rows(job.n, methods.losses.values()) for law in scenario.laws.values())
    held += len(nodes.X) if nodes else 0

    @cache
    def largest(with_points: bool) -> int:
        points = held + job.test_points if with_points else held
        return scenario.fitted_to_blocks(batch_size(methods, scenario.example, plans, points))

    small = largest(True)
    start = job.replicates.start
    spent = 0.0
    counted = 0
    size = _opening(methods, small) if pace is None else _fitting(seconds / 2, pace, small)
    with one_thread():  # each batch then has only to check that it still holds
        while start < job.replicates.stop and (not counted or spent < seconds):
            batch = range(start, min((start // size + 1) * size, job.replicates.stop))
            began = time.perf_counter()
            used_points = _measure(measure, scenario, batch, job.replicates.start)
            took = time.perf_counter() - began
            if pace is not None:
                spent = spent + took
                counted = counted + len(batch)
            pace = spent / counted if counted else took / len(batch)
            start = batch.stop
            if start < job.replicates.stop:
                most = min(largest(used_points), _GROWTH * size)
                size = _fitting(seconds / 2, took / len(batch), most)
    return out.first(start - job.replicates.start), pace or 0.0


def _measure(measure: Measurer, scenario: Scenario, batch: range, first: int) -> bool:
    """Says whether a truth needed test points. The data are freed for the next batch to use."""
    with one_thread():
        for part, data, plans in _split(scenario, measure.methods.schemes, batch):
            truths = scenario.truths(part, data)
            measure.batch(part.start - first, data, plans, truths)
    return any(truth.used_points for truth in truths.values())


def _split(
    scenario: Scenario, schemes: Mapping[str, Scheme], batch: range
) -> Iterator[tuple[range, Data, dict[str, Plan]]]:
    """A batch with its datasets and plans; one at a time, if some dataset cannot be split."""
    data = scenario.data(batch)
    try:
        plans = scenario.plans(schemes, batch, data)
    except CannotSplit:
        for r in range(len(batch)):
            one = batch[r : r + 1]
            own = data.take(slice(r, r + 1))
            yield one, own, scenario.lone_plans(schemes, one, own)
    else:
        yield batch, data, plans


def _opening(methods: Methods, most: int) -> int:
    """The size of a first batch. A fit may take minutes, unless it has a formula for deletions."""
    quick = all(learner.traits.deletes for learner in methods.fitted.values())
    return min(most, _GROWTH) if quick else 1


def _fitting(seconds: float, pace: float, most: int) -> int:
    """The largest power of two, up to `most`, of replicates that fit in the time."""
    return power_of_two(most if pace * most <= seconds else int(seconds / pace))
