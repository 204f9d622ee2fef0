"""From the fits inside each training set to the chosen models."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from simlab.core.choice import choose
from simlab.core.data import Array, Data
from simlab.core.status import Status
from simlab.estimators import Fits
from simlab.estimators.after_tuning import Tuning, inner_estimate
from simlab.estimators.intervals.splits import split_spread
from simlab.learners.base import Models, Prepared, Selection
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan
from simlab.tuning.inner import InnerFits, InnerValidation

PREDICTED_ROWS = 2048  # the whole path is predicted at so many points at a time


class Choosing(Prepared):
    """Fits the whole path to each training set, and keeps the model that `validation` prefers."""

    def __init__(self, data: Data, validation: InnerValidation, one_se: bool) -> None:
        super().__init__(data)
        self.validation = validation
        self.one_se = one_se
        self.traits = validation.learner.traits
        same_scores = validation.data is data
        self.final = validation.prepared if same_scores else validation.learner.prepare(data)

    def fit(self, plan: Plan) -> Models:
        loss = self.validation.loss
        path = np.array(self.traits.path, float)
        kept = list(self.validation.fits(plan)) if plan.is_full else []
        estimates = np.empty((*plan.shape, len(path)))
        se = np.zeros_like(estimates)
        reasons: dict[int, str] = {}
        for part in kept or self.validation.fits(plan):
            at = np.divmod(part.positions, plan.shape[1])
            with np.errstate(all="ignore"):  # an undefined estimate is a failure
                estimates[at] = self._estimates(part.fits)
                if self.one_se:
                    se[at] = self._standard_errors(part.fits)
            reasons |= part.reasons
        candidates = self.final.fit(plan)
        estimates[candidates.status == Status.FAILED] = np.nan
        choice, found = choose(loss.badness(estimates), self.traits.ranks, se)
        models = _Chosen(candidates, choice, found)
        for r in map(int, np.flatnonzero(~found.all(1))):
            why = reasons.get(r) or candidates.reasons.get(r) or "no inner estimate exists"
            models.reasons[r] = f"Every candidate failed: {why}"
        complexity = np.where(found, choice if np.isnan(path).any() else path[choice], np.nan)
        estimate = np.where(found, _pick(estimates, choice)[..., 0], np.nan)
        tunings = cache(partial(self._tunings, kept, estimates, se, choice))
        models.selection = Selection(choice, complexity, estimate, loss, candidates, tunings)
        return models

    def _estimates(self, fits: list[Fits]) -> Array:
        """NaN for a candidate that failed."""
        estimates = inner_estimate(self.validation.cv, fits, self.validation.loss)
        failed = [((each.status == Status.FAILED) & each.tested.any(3)).any(1) for each in fits]
        return np.where(np.any(failed, axis=0), np.nan, estimates)

    def _standard_errors(self, fits: list[Fits]) -> Array:
        """Those of `FoldInterval`."""
        cv = self.validation.cv
        _, variance, count = split_spread(cv, cv.weighted(fits)[0], self.validation.loss)
        return np.sqrt(variance / count)

    def _tunings(
        self, kept: list[InnerFits], estimates: Array, se: Array, choice: Array
    ) -> list[Tuning]:
        scored = kept
        if kept and self.data.scores and self.validation.data is not self.data:
            # The study scores probabilities and the tuning margins, or the reverse.
            full = Plan.full(len(self.data), self.data.n)
            scored = list(replace(self.validation, data=self.data).fits(full))
        return [
            Tuning(
                replicates=own.positions,
                cv=self.validation.cv,
                needed=other.fits,
                loss=self.validation.loss,
                judged=own.fits[0],
                chosen=choice[own.positions, 0],
                usable=np.isfinite(estimates[own.positions, 0]),
                se=se[own.positions, 0],
                ranks=self.traits.ranks,
            )
            for own, other in zip(kept, scored, strict=True)
        ]


def _pick(values: Array, choice: Array) -> Array:
    """(R, S, 1, ...) from (R, S, L, ...) and positions on the path (R, S)."""
    replicates, splits = (np.arange(size) for size in choice.shape)
    return values[replicates[:, None], splits, choice][:, :, None]


class _Chosen(Models):
    def __init__(self, candidates: Models, choice: Array, found: Array) -> None:
        status = _pick(candidates.status, choice)
        status[~found] = Status.FAILED
        super().__init__(candidates.data, status)
        self.candidates = candidates.narrowed(choice)
        self.choice = choice
        self.smooth = candidates.smooth
        # A linear winner predicts alone; other models can only predict along the whole path.
        self.rules = self.linear() if isinstance(candidates, LinearModels) else None

    def predict(self, X: Array) -> Array:
        if self.rules is not None:
            return self.rules.predict(X)
        blocks = np.split(X, range(PREDICTED_ROWS, X.shape[2], PREDICTED_ROWS), axis=2)
        parts = [self._own(self.candidates.predict(np.ascontiguousarray(x))) for x in blocks]
        return np.concatenate(parts, axis=3)

    def predict_rows(self, rows: Array | None) -> Array:
        if self.rules is not None:
            return self.rules.predict_rows(rows)
        return self._own(self.candidates.predict_rows(rows))

    def _own(self, predictions: Array) -> Array:
        """The chosen models' predictions, and any failures that making them brought."""
        self.inherit_failures(_pick(self.candidates.status, self.choice), self.candidates.reasons)
        return _pick(predictions, self.choice)

    def linear(self) -> LinearModels | None:
        if (rules := self.candidates.linear()) is None:
            return None
        coef, intercept = _pick(rules.coef, self.choice), _pick(rules.intercept, self.choice)
        return LinearModels(self.data, self.status, coef, intercept, rules.logits)
