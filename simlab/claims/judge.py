"""The verdict on one condition."""

import math
from dataclasses import replace

import numpy as np

from simlab.claims.findings import Cell, Verdict, against
from simlab.claims.reduction import rounded_up
from simlab.claims.statements import Bounds, Condition
from simlab.claims.values import Inference, Limits, Measured, Obstacle, Values
from simlab.claims.wording import subject
from simlab.summary.tails import POWER

_NO_INTERVAL = (math.nan, math.nan)
_UNSEEN = 10  # calibrated on seed 1 of benchmarks/claim_errors.py


def judge(condition: Condition, inference: Inference) -> Cell:
    """Supported if the whole interval is within the bounds; refuted if none of it is."""
    value = condition.evaluate(inference)
    if isinstance(value, Values):
        return _in_every_replicate(condition, value, inference)
    return replace(_on_average(condition, value, inference), mcse=value.mcse)


def _on_average(condition: Condition, value: Measured, inference: Inference) -> Cell:
    bounds = condition.bounds
    if value.obstacle or not math.isfinite(value.value):
        obstacle = value.obstacle or Obstacle("it is undefined here")
        return _undecided(condition, value.value, _NO_INTERVAL, 0, obstacle)
    effect = value.value
    depth = bounds.depth(value.value)
    if not value.count:
        return _decided(condition, effect, (effect, effect), bool(bounds.hold(effect)), depth)
    low, high = interval(value, inference)
    holds = _within(bounds, low, high, value)
    if holds or high < bounds.low or low > bounds.high:
        margin = depth / ((high - low) / 2) if high > low else math.copysign(math.inf, depth)
        return _decided(condition, effect, (low, high), holds, margin)
    if math.isinf(value.slack):
        obstacle = Obstacle("it divides by a measure that may be zero; compare a difference")
        return _undecided(condition, effect, (low, high), 0, obstacle)
    return _too_close(condition, value, (low, high), inference)


def _within(bounds: Bounds, low: float, high: float, value: Measured) -> bool:
    """An interval may touch a closed bound only where the measure can go no further."""
    least, most = value.limits
    above = low > bounds.low or (bounds.closed and least >= bounds.low)
    below = high < bounds.high or (bounds.closed and most <= bounds.high)
    return above and below


def interval(value: Measured, inference: Inference) -> tuple[float, float]:
    """A t interval, made safe against skewed and long-tailed influence.

    The degrees of freedom are Satterthwaite's for the squared MCSE, so they fall when a few
    replicates dominate it. The side toward which the influence is skewed is lengthened by the
    Cornish-Fisher term of a studentised mean, and the other side is not shortened. The side
    with the longer tail also allows for the part of that tail which no replicate has reached.
    Both ends are then held to what the measure can be.
    """
    from scipy.special import stdtrit

    below = above = value.slack + value.rounding
    if value.mcse > 0:
        shares = value.statistic.influence / value.mcse
        squares = shares * shares
        unevenness = max(float(squares @ squares) - 1 / value.count, 0)
        freedom = min(value.count - 1, 2 / unevenness if unevenness else math.inf)
        t = -float(stdtrit(freedom, inference.alpha / 2))
        skew = float(squares @ shares) * (2 * inference.critical**2 + 1) / 6
        unseen = _unseen_tail(shares, float(np.max(value.statistic.tail.bound)))
        below += value.mcse * (t + max(-skew, 0) + max(-unseen, 0))
        above += value.mcse * (t + max(skew, 0) + max(unseen, 0))
    least, most = value.limits
    return min(max(value.value - below, least), most), min(max(value.value + above, least), most)


def _unseen_tail(shares: np.ndarray, shape: float) -> float:
    """A signed allowance, in MCSEs, for influence more extreme than any that was drawn.

    A Pareto tail of shape xi exceeds its largest draw by xi / (1 - xi) times that, on average.
    The allowance is one more such draw and a multiple of that excess, less the other tail's share.
    It matters for variances and RMSEs, whose sample skewness is least just when they are too low.
    """
    lopsided = float(shares.max() + shares.min())
    return lopsided * (1 + _UNSEEN * shape / (1 - shape))


def _too_close(condition: Condition, value: Measured, limits: Limits, inference: Inference) -> Cell:
    effect = value.value
    bounds = condition.bounds
    depth = bounds.depth(effect)
    if abs(depth) <= value.rounding:
        reason = "the effect is exactly on the bound; allow a margin, or use always(...)"
        return _undecided(condition, effect, limits, 0, Obstacle(reason))
    nearest = min(bounds.low, bounds.high, key=lambda bound: abs(bound - effect))
    radius = max(limits[1] - effect if nearest > effect else effect - limits[0], abs(depth))
    needed = value.count * (radius / depth * (1 + POWER / inference.critical)) ** 2
    rounded = rounded_up(needed)
    reason = f"about {rounded:,} replicates would settle it, if the effect is as estimated"
    return _undecided(condition, effect, limits, depth / radius, Obstacle(reason, rounded))


def _in_every_replicate(condition: Condition, value: Values, inference: Inference) -> Cell:
    known = value.run & ~np.isnan(value.values)
    values = value.values[known]
    bounds = condition.bounds
    failures = int(value.run.sum()) - len(values)
    missing = Obstacle(
        value.absent or f"{failures} of {value.run.sum()} replicates have failed fits or no value"
    )
    if not len(values):
        obstacle = missing if failures else Obstacle("no replicate was run", 1)
        return _undecided(condition, math.nan, _NO_INTERVAL, 0, obstacle)
    worst = min(
        int(values.argmin()), int(values.argmax()), key=lambda i: bounds.depth(float(values[i]))
    )
    effect = float(values[worst])
    limits = (float(values.min()), float(values.max()))
    broken = int((~bounds.hold(values)).sum())
    if failures and not broken and not inference.drop_failures:
        return _undecided(condition, effect, limits, 0, missing)
    evidence = f"is {bounds} in all {len(values):,} replicates ({effect:.4g} at worst)"
    if broken:
        replicate = condition.scope.results["replicate"].values[known][worst]
        evidence = (
            f"is not {bounds} in {broken:,} of {len(values):,} replicates "
            f"({effect:.4g} in replicate {replicate})"
        )
    return _decided(condition, effect, limits, not broken, bounds.depth(effect), evidence)


def _decided(
    condition: Condition, effect: float, limits: Limits, holds: bool, margin: float, words: str = ""
) -> Cell:
    verdict = Verdict.SUPPORTED if holds else Verdict.REFUTED
    words = words or against(effect, limits, condition.bounds, verdict)
    return _cell(condition, effect, limits, verdict, margin, words)


def _undecided(
    condition: Condition, effect: float, limits: Limits, margin: float, why: Obstacle
) -> Cell:
    words = f"cannot be judged: {why.reason}"
    if math.isfinite(limits[0]):
        words = f"{against(effect, limits, condition.bounds, Verdict.INCONCLUSIVE)}; {why.reason}"
    cell = _cell(condition, effect, limits, Verdict.INCONCLUSIVE, margin, words)
    return replace(cell, replicates_needed=why.replicates, reason=why.reason)


def _cell(
    condition: Condition, effect: float, limits: Limits, verdict: Verdict, margin: float, words: str
) -> Cell:
    evidence = f"{subject(condition)} {words}"
    bounds = condition.bounds[:2]
    return Cell(condition.label, condition.name, effect, limits, bounds, verdict, margin, evidence)
