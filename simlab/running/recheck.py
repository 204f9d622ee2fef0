"""Recomputing a few stored replicates, to notice what no fingerprint can: files, upgrades.

Rounding can move a number by any amount, if a fit is ill-conditioned or a prediction is tied. So
a difference is held against how far that number moves when the data are changed in their last
digits.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.layout import VARIABLES
from simlab.core.status import Status
from simlab.core.threads import one_thread
from simlab.core.tracebacks import users_code
from simlab.engine.design import Design
from simlab.engine.measure import Measurer
from simlab.engine.measurements import Measurements
from simlab.engine.scenario import Scenario
from simlab.running.backlog import WorkItem, parts
from simlab.store.cube import Index, Part

_CLOSE = 1e-9  # relative differences that need no explaining
_SLIGHT = 1e-3  # and those that ill-conditioning explains even on the same processor
_JITTER = 1e-13
_TRIALS = 8
_MARGIN = 4  # times the largest move in the trials
_MOST = 8  # replicates of one scenario
_ENOUGH = 8  # stored replicates, for one to be a small share
_COMPARED = ("estimate", "true_error", "lower", "upper", "trained_error")


@dataclass(frozen=True)
class _Compared:
    labels: dict[str, str]  # by kind of component; the true error has no estimator
    difference: str | None


def recheck(design: Design, stored: Mapping[str, Array], same_arithmetic: bool) -> list[str]:
    """What no longer gives its stored numbers, in words. `stored` has the results' variables.

    `same_arithmetic` says that they were computed with this processor and these libraries.
    """
    with one_thread(), users_code():
        checks = (_Check(design, stored, item) for item in _sample(design, stored))
        cells = [cell for check in checks for cell in check.cells(same_arithmetic)]
    differing = [cell for cell in cells if cell.difference]
    if not differing:
        return []
    suspects = " or ".join(_suspects(cells, differing))
    return [f"{suspects} gives other numbers than those stored: {differing[0].difference}"]


def _suspects(cells: list[_Compared], differing: list[_Compared]) -> list[str]:
    """The components that set the differing cells apart from the rest; failing that, all."""
    kinds = ["generator", "learner", "loss"]
    if all("estimator" in cell.labels for cell in differing):
        kinds.append("estimator")
    named = []
    narrowed = []
    for kind in kinds:
        labels = list(dict.fromkeys(cell.labels[kind] for cell in differing))
        named.append(f"the {kind} {', '.join(labels[:3])}{', ...' if labels[3:] else ''}")
        if any(cell.labels.get(kind, labels[0]) not in labels for cell in cells):
            narrowed.append(named[-1])
    return narrowed or named


def _sample(design: Design, stored: Mapping[str, Array]) -> Iterator[WorkItem]:
    """With each generator, every stored learner, loss and estimator.

    Each gets a few replicates at its least and largest n, and one at every other n that has enough.
    """
    firsts = [span.start for span in design.methods.spans.values()]

    def present(scenario: Index) -> Array:
        """(learner, loss, estimators then truth, replicate)."""
        truth = stored["truth_status"][scenario][firsts][:, :, None]
        status = np.concatenate([stored["status"][scenario][firsts], truth], 2)
        return status != Status.NOT_RUN

    for g in range(len(design.generators)):
        sizes = np.argsort(design.n).tolist()
        held = {i: present((g, i)).any(3) for i in sizes}
        wanted = {i: np.zeros_like(held[i]) for i in sizes}
        for order in (sizes, sizes[::-1]):
            covered = np.zeros_like(held[0])
            for i in order:
                wanted[i] |= held[i] & ~covered
                covered |= held[i]
        for i, ends in wanted.items():
            left = held[i].copy()
            while left.any():
                flags = present((g, i))
                replicates = np.flatnonzero(flags[left][0])
                start = int(replicates[0])
                due = left & flags[..., start]
                for part in parts(design.methods, due & ends):
                    yield WorkItem((g, i), part, range(start, start + _how_many(len(replicates))))
                if len(replicates) >= _ENOUGH:
                    for part in parts(design.methods, due & ~ends):
                        yield WorkItem((g, i), part, range(start, start + 1))
                left &= ~due


def _how_many(stored: int) -> int:
    """A fiftieth, but three if that is no more than about an eighth."""
    return min(_MOST, max(stored // 50, min(3, math.ceil(stored / 8))))


class _Check:
    """One item's numbers, each variable as (learner, loss, estimator, replicate)."""

    def __init__(self, design: Design, stored: Mapping[str, Array], item: WorkItem) -> None:
        (g, i) = item.scenario
        part = item.part
        self.item = item
        self.generator = list(design.generators)[g]
        self.methods = part.of(design.methods)
        generator = design.generators[self.generator]
        self.scenario = Scenario(generator, design.n[i], design.seed, design.test_points)
        self.names = [name for name in _COMPARED if name in stored and _computes(part, name)]
        places = part.places(design.methods) | {"replicate": item.replicates}

        def taken(name: str) -> Array:
            return stored[name][g, i][np.ix_(*(places[dim] for dim in VARIABLES[name].dims))]

        self.was = self._joined({name: taken(name) for name in self.names})
        statuses = {k: taken("truth_status" if k == "true_error" else "status") for k in self.names}
        self.present = self._joined(statuses) != Status.NOT_RUN

    def cells(self, same_arithmetic: bool) -> Iterator[_Compared]:
        now = self._computed()
        unexplained = self._unexplained(now, same_arithmetic)
        part = self.item.part
        columns = [
            (name, estimator)
            for name in self.names
            for estimator in ([None] if name == "true_error" else part.estimators)
        ]
        for at in np.ndindex(now.shape[:3]):
            name, estimator = columns[at[2]]
            labels = {"generator": self.generator, "learner": self.methods.owners[at[0]]}
            labels["loss"] = part.losses[at[1]]
            if estimator is not None:
                labels["estimator"] = estimator
            difference = None
            if unexplained[at].any():
                r = int(unexplained[at].argmax())
                difference = (
                    f"in replicate {self.item.replicates[r]} at n={self.scenario.n}, {name} was "
                    f"{self.was[at][r]:.10g} and is now {now[at][r]:.10g}. A file, a variable or "
                    "a library that it uses may have changed"
                )
            yield _Compared(labels, difference)

    def _unexplained(self, now: Array, same_arithmetic: bool) -> Array:
        lost = self.present & (np.isnan(self.was) != np.isnan(now))
        gap = np.where(self.present, _distance(self.was, now), 0)
        # An interval's end may be a small difference of larger numbers, and has their rounding.
        size = np.maximum(_distance(now, 0), np.median(_distance(now, 0), axis=2, keepdims=True))
        close = _CLOSE * size + np.finfo(float).tiny
        if not (lost | (gap > close)).any():
            return np.zeros(now.shape, bool)
        # A learner with randomness of its own does not even agree with itself.
        unseeded = (_distance(self._computed(), now) > close).any((1, 2, 3), keepdims=True)
        widespread = np.zeros_like(lost)
        if same_arithmetic:
            large = gap > _SLIGHT * _distance(now, 0) + close
            counts = large.sum((1, 2, 3), keepdims=True)
            compared = (self.present & ~np.isnan(now)).sum((1, 2, 3), keepdims=True)
            widespread = large & (2 * counts > compared) & ~unseeded
        moved = np.zeros_like(gap)
        for trial in range(_TRIALS):
            jittered = self._computed(trial)
            moved = np.maximum(moved, _distance(jittered, now).max(3, keepdims=True))
            lost &= np.isnan(jittered) == np.isnan(now)
            unexplained = lost | (gap > close + _MARGIN * moved)
            if widespread.any() or not unexplained.any():
                break
        return widespread if widespread.any() else unexplained

    def _computed(self, trial: int | None = None) -> Array:
        """One replicate at a time, so that memory is never more than a run's."""
        scenario = self.scenario
        replicates = self.item.replicates
        out = Measurements.of(self.methods, len(replicates))
        measure = Measurer(self.methods, out, self.item.part.truth)
        for place, replicate in enumerate(replicates):
            one = range(replicate, replicate + 1)
            data = scenario.data(one)
            plans = scenario.lone_plans(self.methods.schemes, one, data)
            truths = scenario.truths(one, data)
            measure.batch(place, data if trial is None else _jittered(data, trial), plans, truths)
        return self._joined({name: out.variable(name) for name in self.names})

    @staticmethod
    def _joined(variables: Mapping[str, Array]) -> Array:
        arrays = [each[:, :, None] if each.ndim == 3 else each for each in variables.values()]
        return np.concatenate(arrays, 2)


def _computes(part: Part, name: str) -> bool:
    return part.truth if name == "true_error" else bool(part.estimators)


def _distance(a: Array, b: Array | float) -> Array:
    """0 where either is missing."""
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.abs(a - b))


def _jittered(data: Data, trial: int) -> Data:
    """Whole numbers may be codes, so they move only in the later trials, and never towards 0."""
    rng = np.random.default_rng(trial)

    def jitter(values: Array) -> Array:
        moved = values * (1 + _JITTER * rng.random(values.shape))
        return np.where(values == np.round(values), values, moved) if 2 * trial < _TRIALS else moved

    return replace(data, X=jitter(data.X), y=data.y if data.classes else jitter(data.y))
