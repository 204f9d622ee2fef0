"""The algebra of claims: what verdicts obey, whatever the results."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from simlab.claims import Claim, Expression, Finding, Statement, Verdict, check
from simlab.testing.invariants import Invariants, require

_WEAKEST_FIRST = [Verdict.REFUTED, Verdict.INCONCLUSIVE, Verdict.SUPPORTED]


def check_measures(
    results: xr.Dataset,
    a: Expression,
    b: Expression,
    alpha: float = 0.05,
    *,
    skip: Collection[str] = (),
) -> None:
    """Check the verdicts on statements that compare two measures, such as `rmse("loo")`."""
    CLAIM.enforce(ClaimCase(results, a, b, alpha), skip)


@dataclass
class ClaimCase:
    results: xr.Dataset
    a: Expression
    b: Expression
    alpha: float = 0.05
    judge: Callable[[xr.Dataset, list[Claim], float], Sequence[Finding]] = check

    def __str__(self) -> str:
        return f"The comparison of {self.a} with {self.b}"

    def finding(self, statement: Statement, results: xr.Dataset | None = None) -> Finding:
        results = self.results if results is None else results
        return self.judge(results, [Claim(str(statement), statement)], self.alpha)[0]

    @cached_property
    def greater(self) -> Finding:
        """That on a > b."""
        return self.finding(self.a > self.b)

    def require_unchanged(self, other: Finding, factor: float = 1) -> None:
        """The verdict on a > b, with its effects and intervals multiplied by `factor`."""
        require(other.verdict == self.greater.verdict, f"{self.greater}\n{other}")
        got, expected = (
            np.array([(cell.effect, *cell.interval) for cell in finding.cells])
            for finding in (other, self.greater)
        )
        got = got[:, [0, 2, 1]] if factor < 0 else got
        rounding = 1e-9 * abs(expected[np.isfinite(expected)]).max(initial=0) + 1e-12
        np.testing.assert_allclose(got / factor, expected, 1e-6, rounding)


CLAIM = Invariants[ClaimCase]()


@CLAIM.add()
def negation(case: ClaimCase) -> None:
    """A statement and its negation never get the same decisive verdict in a scenario."""
    opposite = case.finding(case.a <= case.b)
    for one, other in zip(case.greater.cells, opposite.cells, strict=True):
        undecided = one.verdict == Verdict.INCONCLUSIVE
        require(undecided or one.verdict != other.verdict, f"{one.evidence}\n{other.evidence}")


@CLAIM.add()
def self_difference(case: ClaimCase) -> None:
    """`a - a` is zero, and is never found to be above or below it."""
    for statement in (case.a - case.a > 0, case.a - case.a < 0):
        for cell in case.finding(statement).cells:
            require(cell.effect == 0 or np.isnan(cell.effect), cell.evidence)
            require(cell.verdict != Verdict.SUPPORTED, cell.evidence)


@CLAIM.add()
def conjunction(case: ClaimCase) -> None:
    """`s & t` gets the weaker of the verdicts that s and t get when they share alpha."""
    a, b = case.a, case.b
    for s, t in [(a > b, a < 2 * b), (a < b, 2 * a > b)]:
        apart = case.judge(case.results, [Claim("s", s), Claim("t", t)], case.alpha)
        weaker = min((each.verdict for each in apart), key=_WEAKEST_FIRST.index)
        both = case.finding(s & t)
        require(both.verdict == weaker, f"{apart[0]}\n{apart[1]}\n{both}")


@CLAIM.add()
def swapped_sides(case: ClaimCase) -> None:
    """`b < a` gets the verdict of `a > b`, with the mirrored interval."""
    case.require_unchanged(case.finding(case.b < case.a), -1)


@CLAIM.add()
def rescaled_sides(case: ClaimCase) -> None:
    """Multiplying both sides by a positive number scales the interval and keeps the verdict."""
    for factor in (2.0**-30, 2.0**30):
        case.require_unchanged(case.finding(factor * case.a > factor * case.b), factor)


@CLAIM.add()
def replicate_order(case: ClaimCase) -> None:
    """Reordering the replicates changes nothing."""
    results = case.results
    everywhere = int(results["replicates"].min())
    order = np.arange(results.sizes["replicate"])
    order[:everywhere] = np.random.default_rng(0).permutation(everywhere)
    shuffled = results.isel(replicate=order).assign_coords(replicate=results["replicate"].values)
    case.require_unchanged(case.finding(case.a > case.b, shuffled))


@CLAIM.add("measures that name no generator or learner")
def relabelling(case: ClaimCase) -> None:
    """Renaming the generators and learners changes nothing."""
    names = {
        dim: [f"{dim} {i}" for i in range(case.results.sizes[dim], 0, -1)]
        for dim in ("generator", "learner")
    }
    case.require_unchanged(case.finding(case.a > case.b, case.results.assign_coords(names)))


@CLAIM.add()
def smaller_alpha(case: ClaimCase) -> None:
    """A smaller alpha never makes a verdict decisive, reverses one, or narrows an interval."""
    (strict,) = case.judge(case.results, [case.greater.claim], case.alpha / 10)
    for loose, cell in zip(case.greater.cells, strict.cells, strict=True):
        both = f"{loose.evidence}\n{cell.evidence}"
        require(cell.verdict in (loose.verdict, Verdict.INCONCLUSIVE), both)
        narrower = cell.interval[0] > loose.interval[0] or cell.interval[1] < loose.interval[1]
        require(not narrower, both)
