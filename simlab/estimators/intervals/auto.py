"""The recommended estimate and interval, for data of any kind and any loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simlab.core.errors import number
from simlab.estimators.base import Estimate, Estimator, Fits, Need, PairedFits
from simlab.estimators.intervals.curve import shifts_with_all_rows
from simlab.estimators.intervals.influence import by_row
from simlab.estimators.intervals.no_interval import NoInterval, why_not
from simlab.estimators.intervals.unpooled import within_splits
from simlab.estimators.intervals.variance import variance_functions
from simlab.losses import Loss
from simlab.schemes import AutoSplits
from simlab.schemes.auto import is_rebalanced


@dataclass(frozen=True)
class AutoInterval(Estimator):
    """Cross-validation on splits that suit the data, with a score interval for the true error of
    the model fitted to all rows.

    Where the data cannot support an interval its ends are NaN, and `no_interval` says why.
    """

    level: float = 0.95

    withholds = True

    def __post_init__(self) -> None:
        self.set_fields(level=number("AutoInterval's level, such as 0.95,", self.level, 0, 1))

    @property
    def coverage(self) -> float:
        return self.level

    @property
    def is_held_out(self) -> bool:
        return False

    def needs(self) -> Sequence[Need]:
        return [Need(AutoSplits())]

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        fits = [_with_features(fits[0])]
        held = by_row(fits[0])
        value = pooled = held.pooled(loss).mean(1)
        if loss.traits.pairwise and not is_rebalanced(held.data):
            unpooled = within_splits(fits[0], loss)
            value = np.where(np.isnan(unpooled), pooled, unpooled)
        fewer_pairs = np.square(value - pooled)  # the jackknife is of the pooled value
        functions = [each.plus(fewer_pairs) for each in variance_functions(fits[0], held, loss)]
        lower_by, higher_by = shifts_with_all_rows(fits[0], held, loss)
        below, above = np.max([each.arms(self.level) for each in functions], axis=0)
        lower = (value - lower_by - below).clip(*held.bounds(loss))
        upper = (value + higher_by + above).clip(*held.bounds(loss))
        nearest_zero = np.clip(0, value - lower_by, value + higher_by)
        p_value = np.max([each.p_value(nearest_zero) for each in functions], axis=0)
        reason = why_not(fits[0], held, loss, np.isfinite(upper - lower) & (lower < upper))
        lower, upper = (np.where(reason, np.nan, end) for end in (lower, upper))
        needs_no_spread = (reason == NoInterval.NO_SPREAD) & (value == 0)
        p_value = np.where((reason == NoInterval.GIVEN) | needs_no_spread, p_value, np.nan)
        return Estimate(value, lower, upper, p_value=p_value, no_interval=reason)


def _with_features(fits: Fits) -> Fits:
    """The interval depends on the inputs, also where a model looked its rows up in a frame."""
    if isinstance(fits, PairedFits):
        return PairedFits(_with_features(fits.a), _with_features(fits.b))
    if fits.data.features is None:
        return fits
    return replace(fits, data=fits.data.changed(X=fits.data.features))
