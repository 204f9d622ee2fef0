"""From the trials of a search, finished or not, to its result."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from simlab.claims import Verdict
from simlab.search.results import BoundaryResult, ChallengeResult
from simlab.search.space import Point
from simlab.search.tables import map_table, trial_table
from simlab.search.threshold import turns
from simlab.search.trial import INVALID, Trial
from simlab.search.trials import Trials


def challenged(trials: Trials, finds: Sequence[Trial], interrupted: bool) -> ChallengeResult:
    common = _common(trials, interrupted)
    space = trials.space
    if finds:
        request = finds[-1].request
        how = f"confirmed on {request.replicates:,} fresh replicates"
        if request.repeats:
            how = f"confirmed by running its {request.replicates:,} replicates again"
        return ChallengeResult(
            **common,
            evidence=f"Fails at {space.describe(request.point)}, {how}.",
            counterexample=space.setting(request.point),
            finding=finds[-1].finding,
            study=trials.study(request),
            level=request.alpha,
        )
    known = {point: each for point, each in trials.decidable().items() if trials.testable(point)}
    if not known:
        return ChallengeResult(**common, evidence="No setting was tested.")
    # An effect with no interval may be wild, so it is quoted only for want of any other.
    known = {at: each for at, each in known.items() if not math.isnan(each.largest.lower)} or known
    # Ranked by an upper limit, or the closest would be whichever cheap trial was luckiest.
    closest = min(known, key=lambda point: known[point].margin + 2 * known[point].error)
    outcome = known[closest].largest
    evidence = (
        f"It came closest at {space.describe(closest)}: {outcome.name} is {outcome.effect:.3g}"
    )
    if outcome.lower < outcome.upper:
        evidence += f" ({outcome.lower:.3g} to {outcome.upper:.3g}, not adjusted for the search)"
    if outcome.verdict == Verdict.REFUTED or known[closest].margin < -2 * known[closest].error:
        evidence += ". It may well fail there; a larger budget would tell"
    return ChallengeResult(**common, evidence=f"{evidence}.", closest=space.setting(closest))


def mapped(trials: Trials, levels: Sequence[Sequence[float]], interrupted: bool) -> BoundaryResult:
    common = _common(trials, interrupted)
    if len(levels) > 1:
        return BoundaryResult(**common, map=map_table(trials, levels), turns=())
    tried = sorted({*levels[0], *(level for (level,) in trials.evidence)})
    return BoundaryResult(**common, map=map_table(trials, [tried]), turns=turns(trials))


def _common(trials: Trials, interrupted: bool) -> dict[str, Any]:
    if not interrupted:
        trials.require_valid()
    search = trials.search
    invalid = [at for at, known in trials.evidence.items() if known.largest.verdict == INVALID]
    valid = [point for point in trials.evidence if trials.scenarios(point)]
    untestable = [point for point in valid if not trials.testable(point)]
    partly = [at for at in valid if trials.testable(at) and trials.evidence[at].largest.blocked]
    kinds = {
        "Skipped, as they make no valid study": invalid,
        "No verdict was possible": untestable,
        "Part of the claim could not be tested": partly,
    }
    return {
        "claim": search.claim,
        "space": search.domain,
        "budget": search.budget,
        "seed": search.seed,
        "alpha": search.alpha,
        "expect": search.expect,
        "trials": trial_table(trials),
        "settings": trials.settings,
        "notes": tuple(_note(trials, lead, points) for lead, points in kinds.items() if points),
        "interrupted": interrupted,
    }


def _note(trials: Trials, lead: str, points: list[Point]) -> str:
    """How many points there are, with the commonest reason and one place where it applies."""
    reasons = {point: trials.evidence[point].largest.reason for point in points}
    ((reason, _),) = Counter(reasons.values()).most_common(1)
    example = next(point for point in points if reasons[point] == reason)
    count = "1 setting," if len(points) == 1 else f"{len(points):,} settings, such as"
    why = f" ({reason.removesuffix('.')})" if reason else ""
    return f"{lead}: {count} {trials.space.describe(example)}{why}."
