"""The fits that an estimator needs inside each training set of a plan.

Either route splits a training set as it would a dataset of its own, by its distinct rows, so that
the copies of a row stay together.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.seeds import Stream
from simlab.engine.batches import batch_size
from simlab.engine.evaluate import Evaluation
from simlab.engine.methods import Methods
from simlab.estimators import Estimator, Fits, Need
from simlab.learners.base import Learner, Prepared
from simlab.losses import Loss
from simlab.schemes import Plan, Scheme
from simlab.schemes.plan import padded
from simlab.tuning.shared import CountedFits, InnerTests, inner_plan, shares_preparation


@dataclass(frozen=True)
class InnerFits:
    """The answers to an estimator's needs, with a replicate for each of some outer splits."""

    positions: Array  # of those splits, in the flattened (R, S)
    fits: list[Fits]
    reasons: dict[int, str]  # by outer replicate


@dataclass
class InnerValidation:
    """Meets the needs of `cv` inside any training sets of one batch of datasets."""

    learner: Learner
    cv: Estimator
    loss: Loss
    data: Data

    @cached_property
    def prepared(self) -> Prepared:
        return self.learner.prepare(self.data)

    @cached_property
    def _need(self) -> Need:
        """That of a `cv` which shares the preparation."""
        (need,) = self.cv.needs()
        return need

    @cached_property
    def _tests(self) -> InnerTests:
        return InnerTests(self._need.scheme, uniforms(self._need.scheme, self.data), self.data)

    def fits(self, plan: Plan) -> Iterator[InnerFits]:
        if not shares_preparation(self.cv):
            return self._as_datasets(plan)
        if len(self.data) > 1 and self.cv.own_scheme.ragged(self.data):
            return self._in_parts(plan, self._each_dataset(plan))
        # Deleting one row from a fresh factorisation is far cheaper than deleting a fold with it.
        afresh = self.cv.folds == np.inf and not self.learner.traits.leaks
        if afresh and plan.deleted is not None and plan.touched > 1:
            return self._in_parts(plan, self._each_training_set(plan))
        return self._together(plan)

    def _each_dataset(self, plan: Plan) -> Iterator[tuple[Array, Data, Plan]]:
        splits = plan.shape[1]
        for r in range(len(self.data)):
            one = slice(r, r + 1)
            yield r * splits + np.arange(splits), self.data.take(one), plan[one]

    def _each_training_set(self, plan: Plan) -> Iterator[tuple[Array, Data, Plan]]:
        for at, own, _ in self._training_sets(plan):
            yield at, own, Plan.full(len(own), own.n)

    def _training_sets(self, plan: Plan) -> Iterator[tuple[Array, Data, Array]]:
        """Batches of training sets: their positions, distinct rows in order, and counts."""
        replicates, splits = np.indices(plan.shape).reshape(2, -1)
        for at, rows, counts in plan.pairs(replicates, splits).distinct_rows(self.data.p):
            yield at, self.data.subsets(replicates[at], rows), counts.astype(int)

    def _in_parts(
        self, plan: Plan, parts: Iterator[tuple[Array, Data, Plan]]
    ) -> Iterator[InnerFits]:
        for at, data, own in parts:
            replicates = at[:: own.shape[1]] // plan.shape[1]
            for part in replace(self, data=data).fits(own):
                reasons = {int(replicates[r]): why for r, why in part.reasons.items()}
                yield InnerFits(at[part.positions], part.fits, reasons)

    def _together(self, plan: Plan) -> Iterator[InnerFits]:
        """All inner fits as splits of the whole datasets, which share one preparation."""
        need = self._need
        tests = self._tests.of(plan)
        done = Evaluation(self.learner, self.data, {need.scheme.key: inner_plan(plan, tests)})
        done.prepared = self.prepared
        done.run([need], {})
        fits = done[need] if plan.is_full else CountedFits.of(done[need], plan, tests)
        yield InnerFits(np.arange(len(fits.status)), [fits], done.reasons)

    def _as_datasets(self, plan: Plan) -> Iterator[InnerFits]:
        """Each training set as a dataset of its own, evaluated like any other."""
        methods = Methods({"": self.learner}, {"": self.loss}, {"": self.cv})
        schemes = methods.schemes.items()
        for at, alike, counts in self._training_sets(plan):
            step = 1
            if counts.max() == 1 and not any(scheme.ragged(alike) for _, scheme in schemes):
                examples = {key: scheme.example(alike) for key, scheme in schemes}
                step = batch_size(methods, alike, examples, 0)
            for start in range(0, len(at), step):
                part = slice(start, start + step)
                own = alike.take(part)
                plans = {key: scheme.draw(uniforms(scheme, own), own) for key, scheme in schemes}
                if counts[part].max() > 1:
                    own = _with_copies(own, counts[start])
                    plans = {key: _over_copies(each, counts[start]) for key, each in plans.items()}
                done = Evaluation(self.learner, own, plans, [self.loss])
                done.run(methods.all_needs, {})
                replicates = at[part] // plan.shape[1]
                reasons = {int(replicates[r]): why for r, why in done.reasons.items()}
                fits = self.cv.weighted([done[need] for need in methods.all_needs])
                yield InnerFits(at[part], list(fits), reasons)


def uniforms(scheme: Scheme, data: Data) -> Array:
    """From each dataset's seed. Those for fewer rows are the first of those for more."""
    if not (count := scheme.uniforms(data.n)):
        return np.empty((len(data), 0))
    seeds = [0] * len(data) if data.seeds is None else data.seeds.tolist()
    stream = Stream(0, "tuning", scheme.seed_key)
    drawn = {seed: stream.rng(seed).random(count) for seed in set(seeds)}
    return np.stack([drawn[seed] for seed in seeds])


def _with_copies(data: Data, counts: Array) -> Data:
    """One dataset with its rows repeated. Without groups, the copies of a row become one."""
    rows = np.arange(data.n).repeat(counts)[None]
    repeated = data.subsets(np.zeros(1, int), rows)
    return replace(repeated, groups=rows) if data.groups is None else repeated


def _over_copies(plan: Plan, counts: Array) -> Plan:
    """One dataset's plan, for its rows repeated: every copy goes where its row went."""
    rows = np.arange(plan.n).repeat(counts)
    if plan.is_full:
        return Plan.full(1, len(rows))

    def copies(sets: Array | None) -> Array | None:
        if sets is None:
            return None
        return padded([np.nonzero(members[:, None] == rows)[1] for members in sets[0]])[None]

    train = None if plan.train is None else np.ascontiguousarray(plan.train[..., rows])
    return Plan(len(rows), copies(plan.test), train, dropped=copies(plan.dropped))
