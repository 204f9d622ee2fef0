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
    """Both ends are held to what the measure can be."""
    below, above = value.arms(inference)
    least, most = value.limits
    low = value.value - below - value.rounding
    high = value.value + above + value.rounding
    return min(max(low, least), most), min(max(high, least), most)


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
