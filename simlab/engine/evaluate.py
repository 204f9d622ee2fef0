"""Where learners meet plans: fits are shared, shortcuts are taken, and memory is bounded."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.risk import Risk
from simlab.core.status import Status
from simlab.engine.averaging import AveragedFits, SquaredErrors, SummedFits, projected_errors
from simlab.estimators import Fits, Need
from simlab.kernels.smoother import Deletion
from simlab.learners.base import Learner, Models, Prepared, all_ok, class_counts
from simlab.learners.refits import refits
from simlab.learners.spread import Spread
from simlab.losses import Loss
from simlab.schemes import Plan
from simlab.schemes.base import CannotSplit

BUDGET = 2**22  # floats of working memory, for the splits in hand and for a batch of datasets
_IN_CACHE = 2**19  # predictions of one dataset that are made only to be averaged
_TEST_POINTS = 2000  # room is left for predicting so many, whether or not the truth needs it

# glibc hands large freed arrays back to the system, so each batch would fault its pages in anew.
# Freeing one array just under its 32 MB ceiling raises the size that it keeps (see mallopt(3)).
np.empty(31 * 2**17)

Score = Callable[[Models], list[Risk]]


class BatchFailed(Exception):
    """A learner raised an error for some dataset of a batch: evaluate them one at a time."""


def splits_at_once(learner: Learner, data: Data, plan: Plan) -> int:
    """How many splits are fitted together. It never depends on the batch, nor do the numbers."""
    each = learner.footprint(data, plan) + data.n + _TEST_POINTS * len(learner.traits.path)
    return max(1, min(plan.shape[1], BUDGET // each))


@dataclass
class Evaluation:
    """One learner's fits to one batch of datasets."""

    learner: Learner
    data: Data
    plans: Mapping[str, Plan]  # by scheme key
    losses: Sequence[Loss] = ()  # if they are known, an `averaged` need keeps no predictions
    fits: dict[tuple[str, bool], Fits] = field(default_factory=dict)
    risks: dict[str, list[Risk]] = field(default_factory=dict)  # (R, L): means over the splits
    whole: Models | None = None  # the fit to all rows
    reasons: dict[int, str] = field(default_factory=dict)  # by replicate

    @cached_property
    def prepared(self) -> Prepared:
        return self.learner.prepare(self.data)

    @cached_property
    def _squared_errors(self) -> SquaredErrors:
        return SquaredErrors(self.data)

    @cached_property
    def _spread(self) -> Spread:
        return Spread(self.data)

    def __getitem__(self, need: Need) -> Fits:
        key = need.scheme.key
        return self.fits[key, need.everywhere or self.plans[key].test is None]

    def run(self, needs: Iterable[Need], scored: Mapping[str, Score]) -> None:
        """Meet the needs, fitting each scheme once, and score the `scored` schemes' models."""
        wanted: dict[str, set[bool]] = {key: set() for key in scored}
        predicted = set()  # the schemes whose predictions on all the rows are read
        for need in needs:
            key = need.scheme.key
            everywhere = need.everywhere or self.plans[key].test is None
            wanted.setdefault(key, set()).add(everywhere)
            if everywhere and not (need.averaged and self.losses):
                predicted.add(key)
        for key, places in wanted.items():
            averaged = True in places and key not in predicted
            if averaged:
                places.remove(True)
            try:
                if self.plans[key].failure:
                    raise CannotSplit(self.plans[key].failure)
                known: dict[Loss, Array] = {}
                if False in places and (held := self.shortcut(self.plans[key])) is not None:
                    self.fits[key, False] = held
                    places.remove(False)
                    known = self._projected(held) if averaged else {}
                    if known and known.keys() == set(self.losses):
                        self.fits[key, True] = AveragedFits(
                            self.data, held.plan, known, held.status
                        )
                        averaged = False
                if places or averaged or key in scored:
                    self._refit(key, places, averaged, scored.get(key), known)
            except Exception as error:
                stops = isinstance(error, InputError | MemoryError)
                if stops and not isinstance(error, CannotSplit):
                    raise
                if len(self.data) > 1:
                    raise BatchFailed from error
                self._fail(key, places, averaged, f"{type(error).__name__}: {error}")

    def _fail(self, key: str, places: set[bool], averaged: bool, reason: str) -> None:
        plan = self.plans[key]
        status = all_ok(plan, len(self.learner.traits.path)) + np.int8(Status.FAILED)
        self.reasons.setdefault(0, reason)
        if averaged:
            means = dict.fromkeys(self.losses, np.zeros(status.shape))
            self.fits[key, True] = AveragedFits(self.data, plan, means, status)
        for everywhere in places:
            rows, m = (None, plan.n) if everywhere else (plan.test, plan.tested)
            blank = np.zeros((*status.shape, m, self.data.width))
            self.fits[key, everywhere] = Fits(self.data, plan, rows, blank, status)

    def shortcut(self, plan: Plan) -> Fits | None:
        """Held-out predictions by the learner's shortcut, refitting what it does not trust."""
        if plan.deleted is None:
            return None
        squared = any(loss.residual_power == 2 for loss in self.losses)
        if squared and plan.dropped is None and (deletion := self.prepared.delete(plan.deleted)):
            return self._summed(plan, deletion)
        if (answer := self.prepared.predict_deleted(plan.deleted)) is None:
            return None
        predictions, trusted = answer
        return self._completed(plan, predictions, self._spread.trusted(plan, trusted))

    def _summed(self, plan: Plan, deletion: Deletion) -> Fits:
        trusted = self._spread.trusted(plan, deletion.trusted)
        squares = deletion.squares()
        if trusted.all() and np.isfinite(squares.max()):
            status = np.zeros(trusted.shape, np.int8)
            return SummedFits.of(self.data, plan, status, squares, deletion.predictions)
        fits = self._completed(plan, deletion.predictions(), trusted)
        squares[~trusted] = np.nan
        return SummedFits.of(self.data, plan, fits.status, squares, lambda: fits.predictions)

    def _completed(self, plan: Plan, predictions: Array, trusted: Array) -> Fits:
        if plan.dropped is not None:
            predictions = np.ascontiguousarray(predictions[:, :, :, : plan.tested])
        status = np.zeros(trusted.shape, np.int8)
        if not trusted.all():
            doubted = np.any(~trusted, axis=2)
            for at, part, models in refits(self.learner.prepare, self.data, plan, doubted):
                refitted = models.predict_rows(part.test)
                predictions[at] = np.where(trusted[at][..., None, None], predictions[at], refitted)
                status[at] = models.status
                self.reasons |= {int(at[0][i, 0]): why for i, why in models.reasons.items()}
        return self._checked(plan, plan.test, predictions, status)

    def _projected(self, held: Fits) -> dict[Loss, Array]:
        """The mean losses on all the rows (R, S, L) that follow from the held-out residuals."""
        traits = self.learner.traits
        squared = [loss for loss in self.losses if loss.residual_power == 2]
        projects = traits.deletes and traits.projects and not self.data.classes
        if not (squared and projects and held.plan.dropped is None):
            return {}
        whole = self.prepared.fit(Plan.full(len(self.data), self.data.n))
        return dict.fromkeys(squared, projected_errors(held, whole))

    def _refit(
        self,
        key: str,
        places: set[bool],
        averaged: bool,
        score: Score | None,
        known: dict[Loss, Array],
    ) -> None:
        plan = self.plans[key]
        step = splits_at_once(self.learner, self.data, plan)
        if averaged:
            step = max(1, min(step, _IN_CACHE // (plan.n * len(self.learner.traits.path))))
        averages: list[AveragedFits] = []
        predictions: dict[bool, list[Array]] = {everywhere: [] for everywhere in places}
        statuses = []
        risks = []
        for start in range(0, plan.shape[1], step):
            part = plan[:, start : start + step] if step < plan.shape[1] else plan
            models = self.prepared.fit(part)
            for everywhere, made in predictions.items():
                made.append(models.predict_rows(None if everywhere else part.test))
            if averaged:
                averages.append(self._averaged(part, models, plan.shape[1] > self.data.p))
            statuses.append(models.status.copy())  # a failure at the test points is the truth's
            if score:
                risks.append(score(models))
            self.reasons = models.reasons | self.reasons
        status = _joined(statuses)
        for everywhere, made in predictions.items():
            fits = self._checked(plan, None if everywhere else plan.test, _joined(made), status)
            fits.dof = models.dof if plan.is_full else None
            fits.selection = models.selection if plan.is_full else None
            self.fits[key, everywhere] = fits
        if averaged:
            means = {loss: _joined([each.means[loss] for each in averages]) for loss in self.losses}
            status = _joined([each.status for each in averages])
            self.fits[key, True] = AveragedFits(self.data, plan, means | known, status)
        if plan.is_full:
            self.whole = models
        if score:
            self.risks[key] = [_mean_over_splits(parts) for parts in zip(*risks, strict=True)]

    def _averaged(self, plan: Plan, models: Models, many: bool) -> AveragedFits:
        """A factorisation of the rows pays only if there are `many` models to score."""
        squared = [loss for loss in self.losses if loss.residual_power == 2]
        means = {}
        status = models.status.copy()
        if squared and many and not self.data.classes and (rules := models.linear()) is not None:
            means = dict.fromkeys(squared, self._squared_errors.of(rules))
        if others := [loss for loss in self.losses if loss not in means]:
            fits = self._checked(plan, None, models.predict_rows(None), models.status.copy())
            means |= {loss: fits.pooled(loss) for loss in others}
            status = fits.status
        return AveragedFits(self.data, plan, means, status)

    def status(self, plan: Plan, status: Array) -> Array:
        """The fits' own status (R, S, L), with the warning for a missing class."""
        if not self.data.classes:
            return status
        missing = (class_counts(self.data, plan) == 0).any(2, keepdims=True)
        return np.where(missing, np.maximum(status, np.int8(Status.MISSING_CLASS)), status)

    def _checked(self, plan: Plan, rows: Array | None, predictions: Array, status: Array) -> Fits:
        fits = Fits(self.data, plan, rows, predictions, self.status(plan, status))
        if not np.isfinite(predictions).all():
            broken = (~np.isfinite(predictions).all(4) & fits.tested).any(3)
            fits.status = np.where(broken, np.int8(Status.FAILED), fits.status)
            for r in np.flatnonzero(np.any(broken, axis=(1, 2))):
                self.reasons.setdefault(int(r), "The model predicted NaN or infinity")
            fits.predictions = np.nan_to_num(predictions, posinf=0, neginf=0)  # status decides
        return fits


def _joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)


def _mean_over_splits(parts: Sequence[Risk]) -> Risk:
    return Risk(_joined([part.determinations for part in parts]).mean(1), parts[0].method)
