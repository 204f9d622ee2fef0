"""Verdicts on a grid of settings that all hold together, with replicates spent where needed.

Each look at a cell gets the share of the error rate that it takes of the budget, so the levels of
all looks at all cells sum to at most alpha, and the costly looks near the edge get the most. A look
has fresh replicates, and its size is fixed before they are drawn. Neighbouring cells help to choose
that size, but have no part in the verdict.
"""

import math
from collections.abc import Sequence

from simlab.core.threads import one_thread
from simlab.search.space import Point
from simlab.search.surrogate import Surrogate
from simlab.search.trial import FEWEST, SECOND_OPINION, Evidence, Request
from simlab.search.trials import Trials

_FIRST = 100  # replicates
_POWER = 0.7
_MOST_GROWTH = 20  # a margin near zero is too uncertain to stake more on
_ROUND = 2  # a round takes the looks that cost up to so many times the cheapest
_LOCAL = 0.01  # the SD of a cell's margin about the smooth model's


def look(trials: Trials, point: Point, replicates: int) -> Request:
    """The next look at a valid point, at the level that its cost earns."""
    search = trials.search
    earlier = trials.evidence.get(point, Evidence()).trials
    share = min(replicates * trials.scenarios(point) / search.budget, 1)
    return Request(point, "map", len(earlier), replicates, search.alpha * share)


def decide(trials: Trials, points: Sequence[Point], datasets: float) -> None:
    """Look at the undecided points, cheapest first, until the search has spent so much."""
    points = list(filter(trials.scenarios, points))
    if new := [point for point in points if point not in trials.evidence]:
        each = (datasets - trials.spent) / sum(map(trials.scenarios, new))
        first = int(min(max(each / 2, FEWEST), _FIRST))
        trials.run([look(trials, point, first) for point in new])
    surrogate = Surrogate(trials.space)
    while undecided := [point for point in points if _undecided(trials.evidence.get(point))]:
        wanted = [
            look(trials, at, SECOND_OPINION) for at in undecided if trials.evidence[at].doubtful
        ]
        if guided := [point for point in undecided if trials.evidence[point].decidable]:
            with one_thread():
                surrogate.fit(trials.evidence)
                guesses = zip(guided, *surrogate.predict(guided), strict=True)
            wanted += [_next(trials, point, mean, sd) for point, mean, sd in guesses]
        if not trials.run(_cheapest(trials, wanted, datasets - trials.spent)):
            return


def _undecided(known: Evidence | None) -> bool:
    """Whether there is no verdict yet, and another look could give one."""
    if known is None:
        return False
    if not known.decidable:
        return known.doubtful
    last = known.trials[-1].outcome
    blocked = last.blocked and known.replicates >= SECOND_OPINION
    return not last.decisive and not (blocked and known.margin > 2 * known.error)


def _next(trials: Trials, point: Point, mean: float, sd: float) -> Request:
    """A look that is likely to decide the cell, given its own margin and the smooth model's."""
    known = trials.evidence[point]
    weight = 1 / (sd**2 + _LOCAL**2)
    margin = (weight * mean + known.replicates * known.margin) / (weight + known.replicates)
    if abs(known.margin - mean) > 3 * math.hypot(known.error, sd):  # unlike its neighbours
        margin = known.margin
    least = max(known.most * 5 // 4, known.toward_interval)
    most = _MOST_GROWTH * known.replicates
    request = look(trials, point, least)
    for _ in range(3):  # the level and the size depend on each other
        needed = known.needed(margin, request.alpha, _POWER)
        request = look(trials, point, max(min(needed, most), least))
    return request


def _cheapest(trials: Trials, wanted: list[Request], left: float) -> list[Request]:
    def cost(request: Request) -> int:
        return request.replicates * trials.scenarios(request.point)

    requests: list[Request] = []
    for request in sorted(wanted, key=cost):
        left -= cost(request)
        if left < 0 or (requests and cost(request) > _ROUND * cost(requests[0])):
            break
        requests.append(request)
    return requests
