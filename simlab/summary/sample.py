"""The statistics of one per-replicate quantity."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import bdtrik, ndtr

from simlab.summary.statistic import Flags, Floats, Statistic
from simlab.summary.tails import Tail, TailFit, fit_tails, weigh

#: A quantile's MCSE is read from the order statistics within so many standard errors of it.
QUANTILE_SPAN = 2.0


@dataclass(frozen=True)
class Replicates:
    """Values over replicates, (..., R). One NaN makes every statistic of its row NaN.

    `known` is what theory says of each row's tail, and `fewest` the replicates that its outliers
    need; see `tails.weigh`.
    """

    values: Floats
    known: Floats | float = 0.0
    fewest: float = 0.0

    def like(self, values: Floats) -> "Replicates":
        """Other values on the same scale and the same replicates."""
        return replace(self, values=values)

    def __sub__(self, other: "Replicates") -> "Replicates":
        known = np.maximum(self.known, other.known)
        return replace(self, values=self.values - other.values, known=known)

    @property
    def count(self) -> int:
        return int(self.values.shape[-1])

    @cached_property
    def ordered(self) -> Floats:
        ordered = np.sort(self.values, axis=-1)
        ordered[np.isnan(ordered[..., -1])] = np.nan
        return ordered

    @cached_property
    def _fit(self) -> TailFit:
        return fit_tails(self.ordered, np.asarray(self.known) >= 0)

    @cached_property
    def _square_tail(self) -> Tail:
        return weigh(self._fit, self.known, self.fewest, self.count, 2)

    @cached_property
    def centre(self) -> Floats:
        # Averaging offsets keeps a constant sample's deviations exactly zero.
        first = self.values[..., :1]
        return first + (self.values - first).sum(axis=-1, keepdims=True) / self.count

    @cached_property
    def deviations(self) -> Floats:
        return self.values - self.centre

    @cached_property
    def mean(self) -> Statistic:
        """The mean. Its MCSE needs two moments."""
        mean = Statistic.linearised(self.centre, self.deviations, np.full(self.centre.shape, True))
        return mean.given(weigh(self._fit, self.known, self.fewest, self.count, 1))

    def covariance(self, other: "Replicates") -> Statistic:
        """The covariance, with divisor R. Its MCSE needs four moments."""
        products = self.deviations * other.deviations
        value = products.mean(axis=-1, keepdims=True)
        enough = np.full(value.shape, self.count > 2)
        covariance = Statistic.linearised(value, products - value, enough)
        return covariance.given(self._square_tail | other._square_tail)

    @cached_property
    def spread(self) -> Statistic:
        """The variance with divisor R."""
        return self.covariance(self)

    @cached_property
    def variance(self) -> Statistic:
        """The variance with divisor R - 1."""
        return self.spread.scaled(self.unbiasing)

    @property
    def unbiasing(self) -> float:
        return self.count / (self.count - 1) if self.count > 1 else np.nan

    @property
    def mean_square(self) -> Statistic:
        """The mean of the squared values. Its MCSE needs four moments."""
        return average(self.values**2).given(self._square_tail)

    def quantile(self, level: float) -> Statistic:
        """A quantile, interpolated linearly. Its MCSE comes from the order statistics around it.

        It is unreliable where the sample does not extend far enough to either side.
        """
        value = self._interpolated(level)
        step = QUANTILE_SPAN * math.sqrt(level * (1 - level) / self.count)
        low, high = max(level - step, 0), min(level + step, 1)
        near = self.ordered[..., self.bracket(level, QUANTILE_SPAN)]
        widest = np.maximum(near[..., -1:] - value, value - near[..., :1]) / step
        smooth = (self._interpolated(high) - self._interpolated(low)) / (high - low)
        slope = np.where(self.is_tied(level), widest, smooth)
        signs = np.sign(self.values - value)
        signs -= signs.mean(axis=-1, keepdims=True)
        # Ties shrink the signs but not the uncertainty, so they are scaled to their nominal size.
        size = np.einsum("...r,...r->...", signs, signs)[..., None] / self.count
        signs *= slope * np.sqrt(level * (1 - level) / np.where(size > 0, size, 1))
        return Statistic.linearised(value, signs, np.full(value.shape, low > 0 and high < 1))

    def is_tied(self, level: float) -> Flags:
        """Whether most values around a quantile are ties, so that it moves in jumps."""
        near = self.ordered[..., self.bracket(level, QUANTILE_SPAN)]
        tied = np.diff(near) <= 1e-9 * np.abs(near[..., 1:])
        return 2 * tied.sum(axis=-1, keepdims=True) >= tied.shape[-1]

    def bracket(self, level: float, critical: float) -> slice:
        """The ranks in a quantile's exact binomial interval, which holds with ties too."""
        chance = ndtr(-critical)
        below, above = (
            math.floor(bdtrik(chance, self.count, share))
            if (1 - share) ** self.count < chance
            else 0
            for share in (level, 1 - level)
        )
        return slice(below, self.count - above)

    def _interpolated(self, level: float) -> Floats:
        position = min(max(level, 0), 1) * (self.count - 1)
        below, above = (self.ordered[..., [i]] for i in (math.floor(position), math.ceil(position)))
        return below + (above - below) * (position % 1)


def average(values: Floats) -> Statistic:
    """The mean of values whose tail needs no examination, such as indicators."""
    value = values.mean(axis=-1, keepdims=True)
    return Statistic.linearised(value, values - value, np.full(value.shape, True))
