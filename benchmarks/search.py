"""How often searches are wrong, and what they cost, on real studies with exact answers.

    python -m benchmarks.search [PART ...]

The parts are finds, rivals, shrinking, errors, thresholds, maps, growth and tiny.
"""

import itertools
import math
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binomtest

import simlab as sl
from benchmarks import search_problems as problems
from benchmarks.search_problems import EDGE, EDGE_CLAIM, Problem, World, world
from simlab.claims import Claim
from simlab.search.space import Space
from simlab.search.terms import BUDGET

ALPHA = 0.05
COUNTS = np.geomspace(30, 1e7, 200)  # the replicates a cell that a uniform grid chooses among


def share(events: list[bool]) -> str:
    """With an exact 95% interval."""
    low, high = binomtest(int(sum(events)), len(events)).proportion_ci()
    return f"{sum(events)} of {len(events)} ({low:.1%} to {high:.1%})"


def mean(values: Any, form: str = ",.0f") -> str:
    return f"{np.mean(values):{form}} ± {np.std(values, ddof=1) / math.sqrt(len(values)):{form}}"


def spread(claim: Claim, setting: dict[str, Any]) -> float:
    """The standard deviation of one replicate's contribution to the effect."""
    study = world(**setting)
    return sl.check(study.run(workers=1), claim)[0].cells[0].mcse * math.sqrt(study.replicates)


def refutes(
    problem: Problem, setting: dict[str, Any], count: int, rng: np.random.Generator
) -> bool:
    study = world(**setting).changed(replicates=count, seed=int(rng.integers(2**52)))
    return sl.check(study.run(workers=1), problem.claim, ALPHA)[0].verdict == "refuted"


def best_count(problem: Problem, rng: np.random.Generator) -> int:
    """The replicates a trial with which random search costs least, from trials where it can win."""
    failing = [each for each in problem.sample if problem.exact(each) > problem.bound][:40]
    costs: dict[int, float] = {}
    count = 32
    while count < min(costs.values(), default=math.inf):  # no larger count can do better
        wins = sum(all(refutes(problem, at, count, rng) for _ in range(2)) for at in failing)
        costs[count] = count * len(failing) / wins if wins else math.inf
        count *= 2
    return min(costs, key=costs.__getitem__)


def random_search(problem: Problem, count: int, rng: np.random.Generator) -> tuple[int, int, int]:
    """The datasets spent, the true finds and the false ones, up to 30 finds or a limit of work.

    A setting that is refuted is tested once more, and both tests are at 5%.
    """
    space = Space(problem.space)
    datasets = true = false = 0
    while true < 30 and datasets < min(6000 * count, 20_000_000):
        setting = space.setting(space.point(rng.random(len(problem.space))))
        datasets += count
        if refutes(problem, setting, count, rng):
            datasets += count
            if refutes(problem, setting, count, rng):
                true += problem.exact(setting) > problem.bound
                false += problem.exact(setting) <= problem.bound
    return datasets, true, false


def rivals() -> None:
    """Random search, which is not charged for finding its best number of replicates."""
    print("| problem | replicates a trial | found | wrong | datasets a find |")
    for seed, problem in enumerate(problems.PROBLEMS):
        rng = np.random.default_rng(seed)
        count = best_count(problem, rng)
        datasets, true, false = random_search(problem, count, rng)
        cost = f"over {datasets:,}"
        if true:
            cost = f"{datasets / true:,.0f} ± {datasets / true**1.5:,.0f}"
        print(f"| {problem.name} | {count:,} | {true} | {false} | {cost} |", flush=True)


def finds(seeds: int = 30) -> None:
    print("| problem | settings | failing | found | wrong | datasets |")
    for problem in problems.PROBLEMS:
        searches = [
            sl.challenge(problem.claim, world, problem.space, seed=seed, simplify=False, workers=1)
            for seed in range(seeds)
        ]
        found = [each.counterexample for each in searches if each.counterexample]
        wrong = sum(problem.exact(setting) < problem.bound for setting in found)
        # Searches that found nothing are charged to those that did.
        costs = np.array([each.datasets for each in searches]) * seeds / len(found)
        print(
            f"| {problem.name} | {len(problem.space)} | {problem.share:.1%} | {len(found)} of "
            f"{seeds} | {wrong} | {mean(costs)} |"
        )


def shrinking(seeds: int = 5) -> None:
    wrong, costs = [], []
    for problem, seed in itertools.product(problems.PROBLEMS, range(seeds)):
        found = sl.challenge(problem.claim, world, problem.space, seed=seed, workers=1)
        if found.counterexample:
            wrong.append(problem.exact(found.counterexample) < problem.bound)
            costs.append(found.datasets)
    print(f"Shrunk counterexamples that are wrong: {share(wrong)}; datasets {mean(costs)}")


def errors(seeds: int = 150) -> None:
    searches = [
        sl.challenge(problems.NULL_CLAIM, world, problems.NULL_SPACE, 10_000, seed, workers=1)
        for seed in range(seeds)
    ]
    print("Refuted, though true with no margin:", share([s.verdict == "refuted" for s in searches]))
    tested = [bool((each.trials["role"] == "confirm").any()) for each in searches]
    print("  searches that went as far as a confirmation:", share(tested))
    maps = [
        sl.boundary(problems.NULL_CLAIM, world, problems.NULL_SPACE, 10_000, seed, points=2).map
        for seed in range(seeds)
    ]
    decisive = [bool((each["verdict"] != "inconclusive").any()) for each in maps]
    print("Maps of that claim with any decisive verdict:", share(decisive))


def holds(**setting: Any) -> bool:
    return World(**setting).relative_bias() < EDGE


def thresholds(seeds: int = 100) -> None:
    """A search that finds no turn counts as a miss."""
    covered, widths = [], []
    for seed in range(seeds):
        edge = sl.boundary(EDGE_CLAIM, world, problems.LINE, 100_000, seed, workers=1)
        ends = [
            (holds(n=n), verdict == "supported")
            for turn in edge.turns
            for n, verdict in zip(turn.interval, (turn.before, turn.after), strict=True)
        ]
        covered.append(bool(ends) and all(truth == said for truth, said in ends))
        widths += [turn.interval[1] - turn.interval[0] for turn in edge.turns]
    turns = [n for n in range(31, 201) if holds(n=n) != holds(n=n - 1)]
    print(f"Intervals that cover: {share(covered)}; width {mean(widths, '.1f')}; turns at {turns}")


def maps(seeds: int = 30) -> None:
    """The uniform grid is calculated, with normal intervals. They are shorter, which favours it."""
    cells = [
        sl.boundary(EDGE_CLAIM, world, problems.PLANE, seed=seed, workers=1).map.to_dataframe()
        for seed in range(seeds)
    ]
    settings = [{"n": int(n), "p": int(p)} for n, p in cells[0].index]
    margins = np.array(
        [(EDGE - World(**each).relative_bias()) / spread(EDGE_CLAIM, each) for each in settings]
    )
    false = np.where(margins > 0, "refuted", "supported")
    print("Maps with every verdict right:", share([all(c["verdict"] != false) for c in cells]))
    z = -ndtri(ALPHA / len(settings) / 2)
    expected = ndtr(np.outer(np.sqrt(COUNTS), np.abs(margins)) - z).sum(1)
    decided = np.array([each["verdict"] != "inconclusive" for each in cells])
    costs = np.array([each["datasets"].sum() for each in cells])
    as_many = len(settings) * np.interp(decided.sum(1), expected, COUNTS)
    the_same = [len(settings) * (z / np.abs(margins[each]).min()) ** 2 for each in decided]
    print(f"  decided {mean(decided.sum(1), '.1f')} of {len(settings)} on {mean(costs)} datasets")
    print(f"  a uniform grid needs {mean(as_many / costs, '.1f')} times that to decide as many,")
    print(f"  and {mean(the_same / costs, '.1f')} times for even odds on the hardest of them")


def _cost(kind: str, budget: int) -> str:
    """Of one search in a new process. The challenge's claim is true, so it uses all its budget."""
    space = {"n": sl.Between(40, 100), "p": sl.Between(1, 15), "k": [10], "rho": problems.RHO}
    claim = Claim("ten folds overestimate", problems.bias("it") > 0)
    searches = {
        "challenge": sl.Challenge(claim, world, space, budget),
        "boundary": sl.Boundary(EDGE_CLAIM, world, problems.PLANE, budget),
    }
    searches[kind].quick(2000).run(workers=1)  # loads the libraries and the kernels
    began = time.process_time()
    found = searches[kind].run(workers=1)
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    trials = found.trials.sizes["trial"]
    return f"| {kind} | {budget:,} | {found.datasets:,} | {trials:,} | {seconds:.1f} | {peak:.0f} |"


def growth() -> None:
    print("| search | budget | datasets | trials | CPU s | peak MB |")
    for case in itertools.product(("challenge", "boundary"), (BUDGET, 10 * BUDGET)):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(_cost, *case).result(), flush=True)


def tiny(repeats: int = 200) -> None:
    """What each trial of a search pays, however few its replicates."""
    seconds = []
    for seed in range(repeats):
        began = time.process_time()
        study = world(n=30, p=3, k=10).changed(replicates=32, seed=seed)
        built = time.process_time()
        results = study.run(workers=1)
        ran = time.process_time()
        sl.check(results, EDGE_CLAIM)
        seconds.append(np.diff([began, built, ran, time.process_time()]))
    build, run, check = 1000 * np.median(seconds, axis=0)
    total = build + run + check
    print(f"A tiny study: build {build:.1f} + run {run:.1f} + check {check:.1f} = {total:.1f} ms")


PARTS = {
    part.__name__: part
    for part in (finds, rivals, shrinking, errors, thresholds, maps, growth, tiny)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
