"""From a batch of datasets to the numbers of the results: estimates, truths and their statuses."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import product, starmap

import numpy as np

from simlab.core.data import Array, Data, Task
from simlab.core.risk import Risk, regret_bias
from simlab.core.status import Status
from simlab.engine.deviations import deviations
from simlab.engine.evaluate import BatchFailed, Evaluation
from simlab.engine.measurements import Measurements
from simlab.engine.methods import Inputs, Methods
from simlab.engine.outcome import Outcome
from simlab.engine.truth import Truth
from simlab.estimators import Estimator, Fits, Need, PairedFits
from simlab.generators.law import Nodes
from simlab.learners import Learner
from simlab.learners.base import Models
from simlab.losses import Loss
from simlab.schemes import AllRows, Plan

_WHOLE = Need(AllRows())
_FAILED = np.int8(Status.FAILED)  # NumPy is slow to compare an array with a member of an enum
Place = tuple[slice | int, ...]  # learners, a loss, maybe an estimator, and replicates


@dataclass(frozen=True)
class _Batch:
    """Datasets from replicate `start` on, with their plans, and their truths by deployment."""

    start: int
    size: int
    inputs: Inputs
    plans: Mapping[str, Plan]
    truths: Mapping[str, Truth]
    shared: dict[str, list[Outcome]] = field(default_factory=dict)  # of the compared learners
    responses: dict[tuple[str, Task], tuple[Array, Array]] = field(default_factory=dict)

    @property
    def truth(self) -> Truth | None:
        """That of the first deployment."""
        return next(iter(self.truths.values()), None)

    def share_responses(self, done: Evaluation) -> None:
        """Every learner is tested on the same rows, so their responses are gathered only once."""
        for (key, everywhere), fits in done.fits.items():
            if not everywhere:
                if (at := (key, done.data.task)) not in self.responses:
                    self.responses[at] = fits.y, fits.tested
                fits.y, fits.tested = self.responses[at]

    def alone(self, r: int) -> "_Batch":
        one = slice(r, r + 1)
        inputs = {label: (each, data.take(one)) for label, (each, data) in self.inputs.items()}
        plans = {key: plan[one] for key, plan in self.plans.items()}
        truths = {name: truth.of_replicate(r) for name, truth in self.truths.items()}
        return _Batch(self.start + r, 1, inputs, plans, truths)


@dataclass
class Measurer:
    """Measures batches of datasets into `out`."""

    methods: Methods
    out: Measurements
    with_true_error: bool = False
    nodes: Nodes | None = None  # where to keep the models' deviations, if at all

    def batch(
        self,
        start: int,
        data: Data,
        plans: Mapping[str, Plan],
        truths: Mapping[str, Truth] | None = None,
        inputs: Inputs | None = None,
    ) -> None:
        """Fill the replicates from `start` on. `inputs` may give each learner its own form of X."""
        plans = {**plans, _WHOLE.scheme.key: Plan.full(len(data), data.n)}
        batch = _Batch(start, len(data), inputs or self.methods.inputs(data), plans, truths or {})
        with np.errstate(all="ignore"):  # what is not finite is recorded as a failure
            for label in self.methods.parts:
                recorded = len(self.out.failures)
                try:
                    self._learner(label, batch)
                except BatchFailed:
                    del self.out.failures[recorded:]
                    for r in range(len(data)):
                        self._learner(label, batch.alone(r))

    def _learner(self, label: str, batch: _Batch) -> None:
        sides = [self._outcomes(side, batch) for side in self.methods.sides[label]]
        outcomes = starmap(operator.sub, product(*sides)) if len(sides) > 1 else sides[0]
        for outcome in outcomes:
            self._record(label, outcome, batch)

    def _outcomes(self, label: str, batch: _Batch) -> Iterable[Outcome]:
        """A fitted learner's, one for each kind of prediction. They are kept if it is compared."""
        learner, data = batch.inputs[label]
        sets = self._by_response(learner, data)
        outcomes = (self._fit(learner, task_data, losses, batch) for task_data, losses in sets)
        if label not in self.methods.compared:
            return outcomes
        if label not in batch.shared:
            batch.shared[label] = list(outcomes)
        return batch.shared[label]

    def _by_response(self, learner: Learner, data: Data) -> Iterator[tuple[Data, dict[int, Loss]]]:
        """The losses, by position, in sets that one kind of prediction serves, and its data."""
        every = list(self.methods.losses.values())
        probabilities = any(loss.uses == "probabilities" for loss in every)
        ranks_only = not probabilities and any(map(learner.takes_margins, every))
        sets: dict[tuple[Task, bool], dict[int, Loss]] = {}
        for index, loss in enumerate(every):
            margins = ranks_only or learner.takes_margins(loss)
            sets.setdefault((loss.task or data.task, margins), {})[index] = loss
        for (task, margins), losses in sets.items():
            task_data = data.for_task(
                task, any(loss.uses != "value" for loss in losses.values()), margins
            )
            yield (
                task_data,
                {index: loss.with_labels(task_data.labels) for index, loss in losses.items()},
            )

    def _record(self, label: str, outcome: Outcome, batch: _Batch) -> None:
        owner, _, path = self.methods.parts[label]
        replicates = slice(batch.start, batch.start + batch.size)
        on_path = len(self.methods.spans[owner]) > 1
        failed = np.zeros(batch.size, bool)
        for j, loss in outcome.losses.items():
            for e, (name, estimator) in enumerate(self.methods.estimators.items()):
                at = (path, j, e, replicates)
                needs = self.methods.needs[name]
                sides = [estimator.weighted([done[n] for n in needs]) for done in outcome.sides]
                failed |= self._estimate(at, estimator, list(map(PairedFits.of, *sides)), loss)
                if "trained" in self.methods.keep and needs[0].scheme.key in outcome.risks:
                    self._trained(at, outcome.risks[needs[0].scheme.key][j])
            if self.with_true_error:
                failed |= self._truth((path, j, replicates), outcome, j, on_path)
                self._deployments((path, j, replicates), outcome, j)
            if len(outcome.sides) == 1:
                self._selection((path, j, replicates), outcome.sides[0], loss, batch.truth)
            if self.with_true_error and loss.residual_power == 2:
                self._deviations((path, j, replicates), outcome.sides[0].whole, batch.truth)
        for r in map(int, np.flatnonzero(failed)):
            self.out.failures.append((owner, batch.start + r, outcome.reason(r)))

    def _fit(self, learner: Learner, data: Data, losses: dict[int, Loss], batch: _Batch) -> Outcome:
        """Make the fits that the estimators need, and score those whose true error is wanted."""
        needs = list(self.methods.all_needs)
        if learner.traits.selects:  # its choice on all the rows is recorded
            needs.append(_WHOLE)
        scored = []
        if "trained" in self.methods.keep:
            scored += [own[0] for own in self.methods.needs.values()]
        if self.with_true_error:
            scored.append(_WHOLE)
        scores = {}
        if batch.truth:
            score = partial(batch.truth.risks, losses=list(losses.values()))
            scores = {need.scheme.key: score for need in scored}
        done = Evaluation(learner, data, batch.plans, list(losses.values()))
        done.run(needs, scores)
        if len(self.methods.fitted) > 1:
            batch.share_responses(done)
        risks = {key: dict(zip(losses, own, strict=True)) for key, own in done.risks.items()}
        outcome = Outcome([done], losses, risks)
        if self.with_true_error and done.whole is not None and _WHOLE.scheme.key in risks:
            outcome.status = done.status(done.plans[_WHOLE.scheme.key], done.whole.status.copy())
            if any(batch.truths):
                _deploy(outcome, done.whole, batch.truths)
        return outcome

    def _estimate(self, at: Place, estimator: Estimator, fits: list[Fits], loss: Loss) -> Array:
        status = reduce(np.maximum, (each.status.max(1) for each in fits))
        answer = estimator.estimate(fits, loss)
        failed = (status == _FAILED) | answer.undefined
        self.out.put("no_interval", at, answer.no_interval)
        kept = {"estimate": answer.value, "lower": answer.lower, "upper": answer.upper}
        kept["p_value"] = answer.p_value
        if "repeats" in self.methods.keep:
            kept["repeat_estimate"] = (
                answer.value[:, None] if answer.repeats is None else answer.repeats
            )
        if "splits" in self.methods.keep and fits[0].rows is not None:
            kept |= _by_split(fits[0], loss)
        return self._keep(at, kept, "status", status, failed)

    def _keep(
        self, at: Place, kept: Mapping[str, Array | None], name: str, status: Array, failed: Array
    ) -> Array:
        """Store values, with NaN where they `failed`, and their status under its `name`."""
        some_failed = np.count_nonzero(failed)
        self.out.put(name, at, np.where(failed, _FAILED, status) if some_failed else status)
        for variable, values in kept.items():
            if values is not None and some_failed:
                values = np.where(failed if values.ndim == 2 else failed[:, None], np.nan, values)
            self.out.put(variable, at, values)
        return np.any(failed, axis=1)

    def _trained(self, at: Place, risk: Risk) -> None:
        sound = self.out.arrays["status"][at].T < _FAILED
        self.out.put("trained_error", at, np.where(sound, risk.value, np.nan))
        self.out.put("trained_error_se", at, np.where(sound, risk.se, np.nan))

    def _truth(self, at: Place, outcome: Outcome, j: int, on_path: bool) -> Array:
        if outcome.status is None:
            self.out.put("truth_status", at, np.full((1, 1), _FAILED))
            return np.ones(1, bool)
        risk = outcome.risks[_WHOLE.scheme.key][j]
        status = outcome.status[:, 0]
        value = risk.value
        failed = (status == _FAILED) | ~np.isfinite(value)
        self.out.put("truth_method", at[:2], risk.method)
        kept = {"true_error": value, "true_error_se": risk.se}
        if on_path:
            kept["true_error_noise"] = risk.noise
        return self._keep(at, kept, "truth_status", status, failed)

    def _deployments(self, at: Place, outcome: Outcome, j: int) -> None:
        if (status := outcome.deployed_status) is None:
            return
        values = np.stack([risks[j].value for risks in outcome.deployed], axis=1)
        errors = np.stack([risks[j].se for risks in outcome.deployed], axis=1)
        absent = (status == _FAILED) | ~np.isfinite(values)
        self.out.put("deployed_error", at, np.where(absent, np.nan, values))
        self.out.put("deployed_error_se", at, np.where(absent, np.nan, errors))

    def _deviations(self, at: Place, whole: Models | None, truth: Truth | None) -> None:
        if self.nodes is None or whole is None or truth is None:
            return
        path, j, replicates = at
        values, method = deviations(truth.law, self.nodes, whole)
        self.out.put("deviation", (path, replicates), values.mT)
        self.out.put("deviation_method", (path, j), method)

    def _selection(self, at: Place, done: Evaluation, loss: Loss, truth: Truth | None) -> None:
        if done.whole is None or (selection := done.whole.selection) is None:
            return
        self.out.put("chosen", at, selection.complexity)
        if selection.loss.measures_as(loss):
            self.out.put("tuned_estimate", at, selection.estimate)
        if truth and self.with_true_error:
            (risk,) = truth.risks(selection.candidates, [loss])
            errors = risk.value
            best = loss.badness(errors).argmin(2, keepdims=True)  # a NaN counts as the least
            self.out.put("best_error", at, np.take_along_axis(errors, best, 2)[:, :, 0])
            bias = regret_bias(errors, risk.noise, selection.position, loss.badness)
            self.out.put("regret_bias", at, bias)


def _deploy(outcome: Outcome, whole: Models, truths: Mapping[str, Truth]) -> None:
    """Add the same models' true errors in each named deployment, in the generator's order."""
    _, *others = truths.values()
    outcome.deployed = [outcome.risks[_WHOLE.scheme.key]]
    for truth in others:
        risks = truth.risks(whole, list(outcome.losses.values()))
        own = (Risk(risk.determinations[:, 0], risk.method) for risk in risks)
        outcome.deployed.append(dict(zip(outcome.losses, own, strict=True)))
    outcome.deployed_status = whole.status


def _by_split(fits: Fits, loss: Loss) -> dict[str, Array]:
    mean = fits.pooled(loss)
    size = fits.tested.sum(3)
    kept = {"split_estimate": mean, "split_size": np.broadcast_to(size, mean.shape)}
    if loss.pointwise:
        deviations = (fits.losses(loss) - mean[..., None]) * fits.tested
        kept["split_variance"] = np.square(deviations).sum(3) / size
    return kept
