"""Allowances for values that are rare or tied, where a normal approximation is too sure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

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


def ties(
    level: float,
    measured: Measured,
    compute: Compute,
    samples: Sequence[Replicates],
    inference: Inference,
) -> Measured:
    """A quantile among tied values moves in jumps, which pairing cannot be trusted to cancel."""
    is_tied = samples[0].is_tied(level).all()
    return measured.unpaired(measured.radius(inference)) if is_tied else measured
