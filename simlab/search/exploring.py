"""Looking for a setting at which the claim fails. Nothing here spends any of the error rate.

Each round screens Sobol points cheaply, tries the points that the surrogate proposes, and gives
more replicates to the best so far, half as many points at each doubling. Trials grow in step with
the datasets spent, so a gross failure is found at once and a slight one in the end.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from simlab.core.seeds import Stream
from simlab.core.threads import one_thread
from simlab.search.confirming import Confirmations
from simlab.search.space import Point
from simlab.search.surrogate import Surrogate
from simlab.search.trial import FEWEST, Request
from simlab.search.trials import Trials

_RESERVE = 0.1  # of the budget, kept for a last confirmation and for shrinking
_FIRST_POINTS = 8
_MOST_SCREENED = 48  # in a round
_MOST_DRAWS = 512  # in a round, in search of valid settings
_MOST_BLIND = 256  # valid settings to try, if none of them gives a verdict
_PROPOSALS = 4
_PROMOTIONS = (2, 1, 1)  # replicates for the three best points, in units of a proposal's
_GROWTH = 40  # a proposal costs this fraction of the datasets spent so far


class Prospect(NamedTuple):
    """A point, a cautious guess at its margin, and how many SDs that lies below zero."""

    point: Point
    margin: float
    z: float


def explore(trials: Trials, confirmations: Confirmations) -> None:
    """Go on until a failure is confirmed or the budget is spent."""
    explorer = _Explorer(trials)
    reserve = _RESERVE * trials.search.budget
    for look in itertools.count():
        before = trials.spent
        broken = [point for point, known in trials.evidence.items() if known.exception]
        if broken and confirmations.confirm(broken[0], margin=-1):
            return
        suspects = explorer.suspects()
        if suspects and _ripe(suspects[0], trials, confirmations):
            if confirmations.confirm(suspects[0].point, suspects[0].margin):
                return
        elif trials.left > reserve:
            trials.run(explorer.round(look, suspects))
        if trials.spent == before:
            break
    if suspects and suspects[0].z > 1:
        confirmations.confirm(suspects[0].point, suspects[0].margin)


def _ripe(suspect: Prospect, trials: Trials, confirmations: Confirmations) -> bool:
    """Whether to confirm now. If that costs more than all so far, look for a clearer failure."""
    cost = confirmations.cost(suspect.point, suspect.margin)
    last_chance = cost > trials.left / 2
    return suspect.z > 2 and cost <= trials.left and (cost <= trials.spent or last_chance)


class _Explorer:
    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self.space = trials.space
        self.stream = Stream(trials.search.seed, "exploring")
        self.sobol = self._sobol()
        self.surrogate = Surrogate(self.space)

    def _sobol(self) -> Iterator[Point]:
        yield tuple(axis.origin for axis in self.space.axes)
        sequence = qmc.Sobol(len(self.space.axes), rng=self.stream.rng(0))
        while True:
            yield from map(self.space.point, sequence.random(64))

    def _screen(self, count: int) -> list[Request]:
        """Requests for the next valid Sobol points that are new."""
        points: dict[Point, None] = {}
        for point in itertools.islice(self.sobol, _MOST_DRAWS):
            if point not in self.trials.evidence and self.trials.scenarios(point):
                points[point] = None
            if len(points) == count:
                break
        return [Request(point, "screen", 0, FEWEST) for point in points]

    def suspects(self) -> list[Prospect]:
        """The points tried that could be refuted within the budget, the most suspect first."""
        trials = self.trials
        if not trials.decidable():
            return []
        with one_thread():
            known = self.surrogate.fit(trials.evidence)
            means, sds = self.surrogate.predict(known)
        suspects = []
        for point, mean, sd in zip(known, means, sds, strict=True):
            own = trials.evidence[point]
            if own.margin + 3 * own.error < mean:  # a failure too local for a smooth model
                mean = own.margin + own.error
                sd = own.error
            elif own.margin - own.error > mean:
                mean = own.margin - own.error
            if own.largest.fewest <= trials.affordable(point) / 2:
                suspects.append(Prospect(point, float(mean + sd / 2), float(-mean / sd)))
        return sorted(suspects, key=lambda suspect: suspect.margin)

    def round(self, look: int, suspects: list[Prospect]) -> list[Request]:
        trials = self.trials
        if not suspects:
            blind = trials.settings >= _MOST_BLIND
            return [] if blind else self._screen(_FIRST_POINTS)
        datasets = min(trials.spent, trials.left * 2) / _GROWTH
        requests = self._screen(int(np.clip(_PROPOSALS * datasets / FEWEST, 2, _MOST_SCREENED)))

        def replicates(point: Point, units: int = 1) -> int:
            return units * max(trials.affordable(point, datasets), FEWEST)

        # Only points that may still fail are promoted, and those least tried gain the most.
        hopeful = [each for each in suspects if each.z > -2]
        hopeful.sort(key=lambda each: each.margin - trials.evidence[each.point].error / 2)
        for each, units in zip(hopeful, _PROMOTIONS, strict=False):
            requests.append(Request(each.point, "promote", look, replicates(each.point, units)))
        target = min(suspects[0].margin, 0)
        candidates = self._candidates(look, suspects)
        proposed = self.surrogate.propose(candidates, target, replicates(suspects[0].point))
        with one_thread():
            chosen = list(itertools.islice(filter(self._promising, proposed), _PROPOSALS))
        return requests + [Request(point, "propose", look, replicates(point)) for point in chosen]

    def _promising(self, point: Point) -> bool:
        known = self.trials.evidence.get(point)
        return known.decidable if known else self.trials.scenarios(point) > 0

    def _candidates(self, look: int, suspects: list[Prospect]) -> list[Point]:
        """Points all over the cube and around the best ones; clipping puts many on its faces."""
        rng = self.stream.rng(look)
        width = len(self.space.axes)
        anywhere = rng.uniform(-0.1, 1.1, (128, width))
        best = np.array([self.space.unit(each.point) for each in suspects[:4]])
        steps = rng.normal(size=(128, width)) * rng.choice([0.03, 0.1, 0.3], (128, width))
        nearby = best[rng.integers(len(best), size=128)] + steps
        units = np.clip(np.vstack([anywhere, nearby]), 0, 1)
        return list(dict.fromkeys(map(self.space.point, units.tolist())))
