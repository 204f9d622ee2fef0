"""Estimators built on bootstrap resamples. With equal settings they share one set of fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, whole
from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.estimators.no_information import no_information_rate
from simlab.kernels.jit import kernel
from simlab.learners.base import Learner
from simlab.losses import Loss
from simlab.schemes import AllRows, Resamples


@dataclass(frozen=True)
class _Bootstrap(Estimator):
    resamples: int = 200
    stratify: bool = False
    grouped: bool = True

    def __post_init__(self) -> None:
        self.set_fields(resamples=whole(f"{type(self).__name__}'s resamples", self.resamples))

    def needs(self) -> Sequence[Need]:
        resamples = Resamples(self.resamples, self.stratify, self.grouped)
        return [Need(resamples, everywhere=True), Need(AllRows())]


@dataclass(frozen=True)
class OutOfBag(_Bootstrap):
    """Each row's mean loss over the bootstrap resamples that omit it, averaged over the rows.

    This is Efron's leave-one-out bootstrap, Err1. Rows that no resample omits are left out. A
    whole-set loss such as AUC is taken on each resample's omitted rows and averaged over the
    resamples that omit two rows or more (and one of each class that the loss needs).

    For every bootstrap estimator, `stratify` resamples within each class, and groups are drawn
    whole unless `grouped=False`.
    """

    def needs(self) -> Sequence[Need]:
        return super().needs()[:1]

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate(_out_of_bag(fits[0], loss))


@dataclass(frozen=True)
class Bootstrap632(_Bootstrap):
    """Efron's .632 bootstrap: 0.368 times the training error plus 0.632 times the out-of-bag."""

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate(_blend(fits[1].pooled(loss)[:, 0], _out_of_bag(fits[0], loss)))


@dataclass(frozen=True)
class Bootstrap632Plus(_Bootstrap):
    """Efron and Tibshirani's .632+ bootstrap, which trusts the training error less in an overfit.

    With the training error err, the out-of-bag error Err1 and the no-information rate gamma, let
    Err1' = min(Err1, gamma) and R = (Err1' - err) / (gamma - err), or 0 unless Err1' > err. The
    estimate is the .632 estimate + (Err1' - err) 0.368 0.632 R / (1 - 0.368 R). A score for which
    greater is better is negated first, and negated back.
    """

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if loss.traits.ideal is not None:
            raise InputError(
                f"{self} measures how far a score has fallen towards chance, but {loss.name} is "
                f"best at {loss.traits.ideal:g} and can miss on either side. Use "
                "OptimismBootstrap(stratify=True) or KFold(10)."
            )

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        sign = -1 if loss.greater_is_better else 1
        training = fits[1].pooled(loss)[:, 0]
        omitted = _out_of_bag(fits[0], loss)
        room = sign * (no_information_rate(fits[1], loss) - training)
        excess = np.maximum(np.minimum(sign * (omitted - training), room), 0)
        rate = excess / np.where(excess > 0, room, 1)
        extra = excess * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
        return Estimate(_blend(training, omitted) + sign * extra)


@dataclass(frozen=True)
class NaiveBootstrap(_Bootstrap):
    """The loss on all the rows of a model fitted to a bootstrap resample, averaged over resamples.

    About 63% of the rows it is tested on were in its training set, so it is optimistic.
    """

    def needs(self) -> Sequence[Need]:
        return super().needs()[:1]

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate.mean_of(fits[0].pooled(loss))


@dataclass(frozen=True)
class OptimismBootstrap(_Bootstrap):
    """The training error plus Efron's bootstrap estimate of its optimism.

    The optimism is the mean, over resamples, of the resample's model's loss on all the rows less
    its loss on the resample.
    """

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        if (needed := loss.needed_classes(data.classes)) and not self.stratify:
            rare = np.bincount(data.y[0], minlength=data.classes)[list(needed)].min()
            if self.resamples * (1 - rare / data.n) ** data.n > 0.01:
                raise InputError(
                    f"{self} takes {loss.name} on each resample, but with {rare} of {data.n} rows "
                    "in one class a resample may lack that class. Pass stratify=True."
                )

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        resampled, training = fits
        counts = resampled.plan.counts()[:, :, None]
        if loss.pointwise:
            own = np.vecdot(resampled.losses(loss), counts) / counts.sum(3)
        else:
            own = loss.of_splits(resampled.y, resampled.predictions, counts)
        return Estimate.mean_of(training.pooled(loss) + resampled.pooled(loss) - own)


def _blend(training: Array, omitted: Array) -> Array:
    return 0.368 * training + 0.632 * omitted


def _out_of_bag(fits: Fits, loss: Loss) -> Array:
    """(R, L), and NaN where nothing was omitted."""
    if loss.pointwise:
        losses = np.ascontiguousarray(fits.losses(loss))
        replicates, _, path, n = losses.shape
        sums = np.zeros((replicates, path, n))
        means = np.empty((replicates, path))
        _by_row(losses, fits.plan.counts(), sums, np.zeros((replicates, n)), means)
        return means
    omitted = fits.plan.counts()[:, :, None] == 0
    usable = loss.can_score(fits.y, omitted, fits.data.classes)
    # An unusable resample is scored on all rows, so that a user's function never sees too few.
    values = loss.of_splits(fits.y, fits.predictions, omitted | ~usable[..., None])
    return np.where(usable, values, 0).sum(1) / usable.sum(1)


@kernel
def _by_row(losses: Array, counts: Array, sums: Array, times: Array, means: Array) -> None:
    """Fill in `means`. The loss of each omitted row is added to `sums`, and counted in `times`."""
    replicates, resamples, path, n = losses.shape
    for r in range(replicates):
        for b in range(resamples):
            for i in range(n):
                times[r, i] += counts[r, b, i] == 0
            for v in range(path):
                for i in range(n):
                    value = losses[r, b, v, i]
                    sums[r, v, i] += value if counts[r, b, i] == 0 else 0.0
        for v in range(path):
            total = rows = 0.0
            for i in range(n):
                total += sums[r, v, i] / max(times[r, i], 1.0)
                rows += times[r, i] > 0
            means[r, v] = total / rows
