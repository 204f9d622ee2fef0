"""Allowances for values that are rare or tied, where a normal approximation is too sure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import bdtr, ndtri

from simlab.claims.values import ROUNDING, Inference, Measured
from simlab.summary.sample import Replicates
from simlab.summary.statistic import Statistic

Compute = Callable[..., Statistic]
#: Widens a measure, given how it was computed and from which samples.
Allowance = Callable[[Measured, Compute, Sequence[Replicates], Inference], Measured]
_RARE = 10


def rare_events(
    measured: Measured, compute: Compute, samples: Sequence[Replicates], inference: Inference
) -> Measured:
    """For a proportion that is seen rarely or never: Wilson's bound at zero."""
    if measured.count * min(measured.value, 1 - measured.value) >= _RARE:
        return measured
    return replace(measured, slack=inference.critical**2 / measured.count)


def rare_values(
    measured: Measured, compute: Compute, samples: Sequence[Replicates], inference: Inference
) -> Measured:
    """For a quantity that is nearly always the same: what a few more exceptions would change.

    They are as many as Wilson's bound allows, and as large as the largest seen or, if there is
    none, as the range of a bounded loss.
    """
    first, *others = samples
    usual = first.ordered[first.count // 2]
    offsets = first.values - usual
    differs = np.abs(offsets) > ROUNDING * abs(usual)
    if differs.sum() >= _RARE or not (differs.any() or first.known < 0):
        return measured
    moved = first.values.copy()
    step = offsets[np.abs(offsets).argmax()] if differs.any() else 1.0
    moved[np.flatnonzero(~differs)[: math.ceil(inference.critical**2)]] += step
    change = abs(float(compute(first.like(moved), *others).value[0]) - measured.value)
    return replace(measured, slack=change) if math.isfinite(change) else measured


def order_statistics(
    level: float,
    measured: Measured,
    compute: Compute,
    samples: Sequence[Replicates],
    inference: Inference,
) -> Measured:
    """For a quantile: how far its exact binomial interval outgrows the normal one.

    That is the most at this level or any lower, so that it never shrinks as the level rises. It is
    the part of the error that is not linear, which pairing cannot cancel. Among tied values a
    quantile moves in jumps, and all of its error is of that kind.
    """
    (sample,) = samples
    count = sample.count
    ranks = np.arange(count)[sample.bracket(level, inference.critical)]
    distances = np.abs(sample.ordered[ranks] - measured.value)
    if sample.is_tied(level).all():
        return measured.unpaired(float(distances.max()))
    # An order statistic joins the interval once the chance of a miss on its side is below this.
    joins = np.minimum(bdtr(ranks + 1, count, level), bdtr(count - ranks, count, 1 - level))
    normal = np.maximum(-ndtri(joins), 0) * measured.mcse
    return replace(measured, slack=float((distances - normal).max(initial=0)))
