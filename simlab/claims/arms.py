"""A t interval, made safe against skewed and long-tailed influence."""

import math

import numpy as np
from scipy.special import stdtrit

from simlab.summary.statistic import Statistic

_UNSEEN = 10  # calibrated on seed 1 of benchmarks/claim_errors.py


def arms(statistic: Statistic, count: int, alpha: float, critical: float) -> tuple[float, float]:
    """How far it reaches below, and above, a statistic of `count` replicates.

    The degrees of freedom are Satterthwaite's for the squared MCSE, so they fall when a few
    replicates dominate it. The side toward which the influence is skewed is lengthened by the
    Cornish-Fisher term of a studentised mean, and the other side is not shortened. The side
    with the longer tail also allows for the part of that tail which no replicate has reached.
    """
    mcse = float(statistic.mcse[0])
    if not mcse > 0:
        return 0.0, 0.0
    shares = statistic.influence / mcse
    squares = shares * shares
    unevenness = max(float(squares @ squares) - 1 / count, 0)
    freedom = min(count - 1, 2 / unevenness if unevenness else math.inf)
    t = -float(stdtrit(freedom, alpha / 2))
    skew = float(squares @ shares) * (2 * critical**2 + 1) / 6
    unseen = _unseen_tail(shares, float(np.max(statistic.tail.bound)))
    below = t + max(-skew, 0) + max(-unseen, 0)
    above = t + max(skew, 0) + max(unseen, 0)
    return mcse * below, mcse * above


def _unseen_tail(shares: np.ndarray, shape: float) -> float:
    """A signed allowance, in MCSEs, for influence more extreme than any that was drawn.

    A Pareto tail of shape xi exceeds its largest draw by xi / (1 - xi) times that, on average.
    The allowance is one more such draw and a multiple of that excess, less the other tail's share.
    It matters for variances and RMSEs, whose sample skewness is least just when they are too low.
    """
    lopsided = float(shares.max() + shares.min())
    return lopsided * (1 + _UNSEEN * shape / (1 - shape))
