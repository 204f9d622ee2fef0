"""`check`: verdicts on claims, with the error rate shared among all their conditions."""

from collections.abc import Iterable
from dataclasses import replace

import xarray as xr

from simlab.claims.expressions import MEASURE
from simlab.claims.findings import Cell, Claim, Finding, Findings, Verdict, strength
from simlab.claims.grid import coordinates
from simlab.claims.judge import judge
from simlab.claims.library import Library
from simlab.claims.statements import Condition, Group
from simlab.claims.values import Inference
from simlab.claims.wording import setting
from simlab.core.errors import InputError, number
from simlab.core.text import capital
from simlab.summary.cells import Failed, drops_failures, variable


def check(
    results: xr.Dataset,
    claims: Iterable[Claim] | Claim,
    alpha: float = 0.05,
    *,
    failed: Failed = "propagate",
) -> Findings:
    """A finding for each claim. The chance of any wrong decisive verdict is at most `alpha`.

    `alpha` is divided equally among the claims that need statistics, and then among each claim's
    comparisons (Bonferroni), so all the intervals hold together. A failed fit leaves a comparison
    inconclusive, unless `failed="drop"` asks about the replicates that succeeded.
    """
    alpha = number("alpha", alpha, 0, 1)
    drop = drops_failures(failed)
    expanded = _expanded(results, claims)
    tests = [
        len({c for c in group.conditions() if c.effect.kind == MEASURE}) for _, group in expanded
    ]
    share = alpha / max(sum(count > 0 for count in tests), 1)
    findings = Findings()
    for (claim, group), count in zip(expanded, tests, strict=True):
        inference = Inference(share / max(count, 1), drop)
        cells = {
            each: replace(judge(each, inference), coordinates=coordinates(each))
            for each in dict.fromkeys(group.conditions())
        }
        findings.append(_finding(claim, group, cells))
    return findings


def validate(results_like: xr.Dataset, claims: Iterable[Claim] | Claim) -> None:
    """Raises the `InputError` that `check` would, from the layout of the results alone.

    The values do not matter, so a mistake can be caught before the study runs.
    """
    variable(results_like, "estimate")
    # Users' own derivations, such as an argmin, may not survive an array that is all NaN.
    _expanded(results_like.isel(replicate=slice(2)).fillna(1.0), claims)


def _expanded(results: xr.Dataset, claims: Iterable[Claim] | Claim) -> list[tuple[Claim, Group]]:
    library = Library(results)
    expanded = []
    for claim in claims if isinstance(claims, Iterable) else [claims]:
        if not isinstance(claim, Claim):
            raise InputError(
                f"Expected a Claim, but got {claim!r}. Wrap it: Claim('what it says', statement)."
            )
        try:
            expanded.append((claim, claim.statement.expand(library)))
        except InputError as error:
            raise InputError(f"In the claim {claim.text!r}: {error}") from None
    return expanded


def _deciding(member: Group | Condition, cells: dict[Condition, Cell]) -> list[Cell]:
    """The cells that must all hold; among alternatives, those of the most favourable one."""
    if isinstance(member, Condition):
        return [cells[member]]
    branches = [_deciding(each, cells) for each in member.members]
    if member.any_of:
        return max(branches, key=lambda branch: min(map(strength, branch)))
    return [cell for branch in branches for cell in branch]


def _evidence(cells: list[Cell], weakest: Cell, where: str) -> str:
    """How many comparisons share the verdict, and the one that decides it."""
    if len(cells) == 1:
        return f"{capital(where)}, {weakest.evidence}."
    alike = sum(cell.verdict == weakest.verdict for cell in cells)
    every = "both" if len(cells) == 2 else f"all {len(cells):,}"
    count = every if alike == len(cells) else f"{alike:,} of {len(cells):,}"
    lead = {
        Verdict.SUPPORTED: f"It holds in {count} comparisons, most narrowly",
        Verdict.REFUTED: f"It fails in {count} comparisons, most clearly",
        Verdict.INCONCLUSIVE: f"It is undecided in {count} comparisons, as",
    }[weakest.verdict]
    return f"{lead} {where}: {weakest.evidence}."


def _finding(claim: Claim, group: Group, judged: dict[Condition, Cell]) -> Finding:
    cells = _deciding(group, judged)
    weakest = min(cells, key=strength)
    condition = next(each for each, cell in judged.items() if cell is weakest)
    return Finding(
        claim=claim,
        verdict=weakest.verdict,
        effect=weakest.effect,
        interval=weakest.interval,
        scenario=weakest.label,
        scope=" | ".join(dict.fromkeys(group.scopes)),
        evidence=_evidence(cells, weakest, setting(condition)),
        replicates_needed=weakest.replicates_needed,
        reason=weakest.reason,
        cells=tuple(cells),
    )
