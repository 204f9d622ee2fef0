"""The error of the model that `Tuned` chose, from the predictions that it chose by."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.core.choice import choose
from simlab.core.data import Array, Data
from simlab.core.errors import InputError, whole
from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.estimators.intervals.splits import require_split_values, split_spread
from simlab.learners.base import Learner
from simlab.losses import Loss
from simlab.schemes import AllRows

_MOST_WEIGHTS = 2**17  # a whole-set loss is taken on so many weighted predictions at a time


@dataclass(frozen=True)
class Tuning:
    """How a `Tuned` learner chose among L candidates, on all the rows of R datasets."""

    replicates: Array  # (R,): their positions in the batch
    cv: Estimator
    needed: Sequence[Fits]  # one for each of its needs, to be scored by the study's loss
    loss: Loss  # what was tuned
    judged: Fits  # the first need's, to be scored by that loss
    chosen: Array  # (R,): positions on the path
    usable: Array  # (R, L): False for a candidate that failed
    se: Array  # (R, L): the allowance of the one-standard-error rule, or 0
    ranks: Array  # (L,)

    @property
    def fits(self) -> Fits:
        """Every candidate's inner predictions."""
        return self.needed[0]

    def estimate(self, loss: Loss) -> Array:
        """(R,): the inner estimate of the chosen model's loss."""
        values = inner_estimate(self.cv, self.needed, loss)
        return values[np.arange(len(values)), self.chosen]

    def choose(self, values: Array) -> Array:
        """(R, B): the choices of the same rule, given other values (R, B, L) of the tuned loss."""
        errors = np.where(self.usable[:, None], self.loss.badness(values), np.nan)
        return choose(errors, self.ranks, self.se[:, None])[0]


def inner_estimate(cv: Estimator, fits: Sequence[Fits], loss: Loss) -> Array:
    """(R, L). With fewer groups than folds some inner folds are empty, and are skipped."""
    if cv.averages_splits and cv.only_pools:
        return split_spread(cv, fits[0], loss)[0]
    return cv.reduce(fits, loss).value


class AfterTuning(Estimator):
    """The base of estimators that read a `Tuned` learner's inner predictions, and refit nothing."""

    scores_other_candidates = True  # it may take in any loss, and not only those of the best

    @abstractmethod
    def correct(self, tuning: Tuning, loss: Loss) -> Array:
        """(R,): the estimate of the chosen model's loss."""

    def check_cv(self, cv: Estimator, data: Data, loss: Loss) -> None:
        """Refuse an inner estimator, or a loss, that `correct` cannot work with."""
        if not cv.is_held_out:
            raise InputError(
                f"{self} corrects the held-out predictions of the tuning, but {cv} is no plain "
                "cross-validation. Tune with one such as cv=KFold(10), or use TunedEstimate()."
            )

    def needs(self) -> Sequence[Need]:
        return [Need(AllRows())]

    def inner_needs(self, learner: Learner) -> Sequence[Need]:
        if not self.scores_other_candidates:
            return []
        return [need for side in learner.sides for need in side.traits.tuner.cv.needs()]

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if (tuner := learner.traits.tuner) is None:
            raise InputError(
                f"{self} estimates the error of a model that was chosen, but {learner} chooses "
                "none. Give it only Tuned(...) learners; for others use KFold(10)."
            )
        tuner.cv.check(data, tuner.inner, loss)
        self.check_cv(tuner.cv, data, loss)
        self.check_cv(tuner.cv, data, tuner.criterion(data))

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        values = np.full((len(fits[0].data), 1), np.nan)
        if (selection := fits[0].selection) is not None:  # a fit that raised an error has none
            for tuning in selection.tunings():
                values[tuning.replicates, 0] = self.correct(tuning, loss)
        return Estimate(values)


@dataclass(frozen=True)
class TunedEstimate(AfterTuning):
    """The inner estimate of the model that it made look best, with no correction for the choice."""

    scores_other_candidates = False

    def check_cv(self, cv: Estimator, data: Data, loss: Loss) -> None:
        """Any will do."""

    def correct(self, tuning: Tuning, loss: Loss) -> Array:
        return tuning.estimate(loss)


@dataclass(frozen=True)
class Tibshirani(AfterTuning):
    """The tuned estimate plus Tibshirani and Tibshirani's correction for the choice.

    The correction is the mean over the folds of the chosen model's loss on a fold, less the loss of
    that fold's own best model. It is too large when folds are small.
    """

    scores_other_candidates = False  # only where they beat the chosen model

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        super().check(data, learner, loss)
        if learner.traits.tuner.rule != "min":
            raise InputError(
                f"{self} corrects the least estimate, but {learner} chooses another. Use "
                "rule='min', or BBC()."
            )

    def check_cv(self, cv: Estimator, data: Data, loss: Loss) -> None:
        super().check_cv(cv, data, loss)
        require_split_values(str(self), cv, data, loss)

    def correct(self, tuning: Tuning, loss: Loss) -> Array:
        folds = tuning.fits.pooled(loss)
        best = tuning.choose(tuning.judged.pooled(tuning.loss))
        gaps = _at(folds, tuning.chosen[:, None]) - _at(folds, best)
        return tuning.estimate(loss) + _mean(gaps, tuning.fits.tested.sum((2, 3)) > 0)


@dataclass(frozen=True)
class BBC(AfterTuning):
    """Bootstrap bias-corrected cross-validation, of Tsamardinos, Greasidou and Borboudakis.

    Resample the rows of the held-out predictions, choose a model on the rows drawn, score it on the
    others, and average. Groups are drawn whole if the folds kept them whole. A resample on which
    the loss is undefined is skipped.
    """

    resamples: int = 200

    def __post_init__(self) -> None:
        self.set_fields(resamples=whole("BBC's resamples", self.resamples))

    def correct(self, tuning: Tuning, loss: Loss) -> Array:
        fits = tuning.fits
        assert fits.rows is not None
        groups = tuning.cv.own_scheme.groups(fits.data)
        runs = tuning.cv.own_scheme.repeats
        drawn = np.empty((len(fits.data), self.resamples, len(tuning.ranks)))
        omitted = np.empty_like(drawn)
        for r, rng in enumerate(fits.random(self)):
            rows = fits.rows[r][fits.tested[r, :, 0]]
            counts = self._counts(rng, rows if groups is None else groups[r, rows])
            drawn[r] = _weighted(tuning.judged, r, tuning.loss, counts, runs)
            omitted[r] = _weighted(fits, r, loss, counts == 0, runs)
        scores = _at(omitted, tuning.choose(drawn))
        return _mean(scores, np.isfinite(scores) & np.isfinite(drawn).any(2))

    def _counts(self, rng: np.random.Generator, units: Array) -> Array:
        """(resamples, m): how often the unit of each of m predictions is drawn."""
        distinct, member = np.unique(units, return_inverse=True)
        size = len(distinct)
        picks = rng.integers(size, size=(self.resamples, size))
        picks += size * np.arange(self.resamples)[:, None]
        return np.bincount(picks.ravel(), minlength=picks.size).reshape(-1, size)[:, member]


def _weighted(fits: Fits, r: int, loss: Loss, counts: Array, runs: int) -> Array:
    """(B, L): the loss of a dataset's m held-out predictions, taken `counts` (B, m) times each."""
    tested = fits.tested[r, :, 0]
    if loss.pointwise:
        losses = fits.losses(loss)[r].mT[tested]
        return counts.astype(float) @ losses / counts.sum(1, keepdims=True)
    y = fits.y[r, :, 0][tested]
    predictions = fits.predictions[r].swapaxes(0, 1)[:, tested]
    run = np.nonzero(tested)[0] // (len(tested) // runs)
    own = (run == each for each in range(runs))  # repeats are scored apart, as they were in tuning
    values = [_whole_set(loss, fits.data, y[at], predictions[:, at], counts[:, at]) for at in own]
    return np.mean(values, axis=0)


def _whole_set(loss: Loss, data: Data, y: Array, predictions: Array, counts: Array) -> Array:
    """(B, L), and NaN for a resample with too few rows or classes."""
    values = np.full((len(counts), len(predictions)), np.nan)
    step = max(1, _MOST_WEIGHTS // predictions.size)
    resamples = np.flatnonzero(loss.can_score(y, counts > 0, data.classes))
    for start in range(0, len(resamples), step):
        at = resamples[start : start + step]
        values[at] = loss.pooled(y, predictions, counts[at, None])
    return values


def _at(values: Array, positions: Array) -> Array:
    """(R, B) from values (R, B, L) and positions on the path (R, B or 1)."""
    return np.take_along_axis(values, positions[..., None], axis=2)[..., 0]


def _mean(values: Array, used: Array) -> Array:
    return np.where(used, values, 0).sum(1) / used.sum(1)
