"""Turns per-replicate values into a measure, or into the reason that there is none."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_

import numpy as np

from simlab.claims.calls import noun
from simlab.claims.discrete import Allowance, rare_values
from simlab.claims.expressions import MEASURE, Expression, Operation
from simlab.claims.values import ANY, ROUNDING, Inference, Limits, Measured, Obstacle, Values
from simlab.summary.performance import withheld
from simlab.summary.sample import Replicates
from simlab.summary.statistic import Statistic

#: Below this, no normal approximation is trusted.
FEWEST_REPLICATES = 30
UNDEFINED = "is undefined here"


def reduced(
    text: str,
    parts: Sequence[Expression],
    compute: Callable[..., Statistic],
    *,
    limits: Limits = ANY,
    allowance: Allowance = rare_values,
    fewest: Callable[[Inference], int] = lambda _: 0,
    undefined: str = UNDEFINED,
    of_interval: bool = False,
) -> Expression:
    """The measure that `compute` gives from one `Replicates` for each part.

    With `of_interval` the first part is an estimate and the last an end of its interval. A
    replicate whose interval was withheld then does not count.
    """

    def apply(inputs: Sequence[Values], inference: Inference) -> Measured:
        run = reduce(and_, (each.run for each in inputs))
        if of_interval:
            run = run & ~withheld(inputs[0].values, inputs[-1].values)
        sound = reduce(and_, (np.isfinite(each.values) for each in inputs))
        used = run & sound if inference.drop_failures else run
        count = int(np.count_nonzero(used))
        failures = np.count_nonzero(run & ~sound)
        least = max(FEWEST_REPLICATES, fewest(inference))
        too_few = Obstacle(f"{noun(text)} needs at least {least} replicates and has {count}", least)
        if failures and not (inference.drop_failures and count):
            reason = next(
                (each.absent for each in inputs if each.absent),
                f"{noun(text)} has failed fits or no value in {failures} of {run.sum()} replicates",
            )
            return replace(Measured.exact(np.nan), count=count, obstacle=Obstacle(reason))
        if not count:
            return replace(Measured.exact(np.nan), obstacle=too_few)
        samples = [Replicates(x.values[used], x.known, x.fewest) for x in inputs]
        with np.errstate(over="ignore", invalid="ignore"):
            statistic = compute(*samples)
        # Replicates keep their places, so that measures with different counts can be combined.
        influence = np.zeros(len(used))
        influence[used] = statistic.influence
        measured = Measured(replace(statistic, influence=influence), count, limits=limits)
        obstacle = _flaw(text, measured, undefined)
        if count < least and (obstacle is None or (obstacle.replicates or 0) < least):
            obstacle = too_few
        if obstacle:
            return replace(measured, obstacle=obstacle)
        measured = allowance(measured, compute, samples, inference)
        return replace(measured, rounding=ROUNDING * abs(measured.value))

    return Operation(text, MEASURE, tuple(parts), apply)


def rounded_up(replicates: float) -> int:
    """To two figures."""
    unit: int = 10 ** max(math.floor(math.log10(replicates)) - 1, 0)
    return math.ceil(replicates / unit) * unit


def _flaw(text: str, measured: Measured, undefined: str) -> Obstacle | None:
    tail = measured.statistic.tail
    remedy = "use a median, quantile or probability"
    known = float(np.asarray(tail.known).max())
    needed = float(np.asarray(tail.needed).max())
    if known >= 1 / 2:
        infinite = "a moment that defines it" if known >= 1 else "its standard error"
        return Obstacle(
            f"the tails are too heavy for {noun(text)}: by theory, or by the tail of the "
            f"generator's rows, {infinite} is infinite; {remedy}"
        )
    if math.isinf(needed):
        return Obstacle(f"the tails are too heavy for {noun(text)}; {remedy}")
    if needed:
        replicates = rounded_up(needed)
        return Obstacle(
            f"{measured.count:,} replicates cannot rule out tails too heavy for {noun(text)}; "
            f"run about {replicates:,}, or {remedy}",
            replicates,
        )
    if not (measured.statistic.reliable.all() and np.isfinite(measured.value + measured.mcse)):
        return Obstacle(f"{noun(text)} {undefined}")
    return None
