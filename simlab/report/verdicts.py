"""The verdicts of a file's studies, judged together and laid out as rows."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import xarray as xr

from simlab.claims import Claim, Finding, check
from simlab.claims.findings import strength
from simlab.report.rounding import plain
from simlab.report.typeset import as_csv
from simlab.search import ChallengeResult, Result

ALPHA = 0.05
Findings = dict[str, list[Finding]]
#: Each study's findings, and each search's result in a list of one.
Outcomes = Mapping[str, Sequence[Finding | Result]]
Row = dict[str, str]
_WORST_FIRST = ("refuted", "inconclusive", "survived", "supported")
_FIELDS = (
    *("claim", "verdict", "expected", "study", "effect", "lower", "upper", "scenario"),
    *("evidence", "replicates_needed", "statement", "scope"),
)


def judged(results: Mapping[str, xr.Dataset], claims: Mapping[str, Sequence[Claim]]) -> Findings:
    """Findings by study. The 5% chance of any wrong verdict is split between those with claims."""
    asked = {name: each for name, each in claims.items() if each}
    return {name: check(results[name], each, ALPHA / len(asked)) for name, each in asked.items()}


def distinct(findings: Findings) -> list[Finding]:
    """Each claim once, with its least favourable finding. Numbered claims come in their order."""
    worst: dict[tuple[str, str], Finding] = {}
    for finding in (each for found in findings.values() for each in found):
        key = finding.claim.text, str(finding.claim.statement)
        worst[key] = min(
            worst.get(key, finding), finding, key=lambda x: min(map(strength, x.cells))
        )
    return sorted(worst.values(), key=lambda finding: _number(finding.claim.text))


def _number(text: str) -> tuple[float, str]:
    numbered = re.match(r"(\d+)([a-z]?)[.)] ", text)
    return (int(numbered[1]), numbered[2]) if numbered else (math.inf, "")


class Judged(NamedTuple):
    """A claim, and its row in each study that makes it."""

    text: str
    rows: list[Row]

    @property
    def verdict(self) -> str:
        """The least favourable one."""
        return min((row["verdict"] for row in self.rows), key=_WORST_FIRST.index)

    @property
    def mixed(self) -> bool:
        return any(row["verdict"] != self.verdict for row in self.rows)

    @property
    def outcome(self) -> str:
        """Such as "supported", or "refuted in linear; supported in curve"."""
        if not self.mixed:
            return self.verdict
        studies = {
            verdict: dict.fromkeys(row["study"] for row in self.rows if row["verdict"] == verdict)
            for verdict in _WORST_FIRST
        }
        return "; ".join(f"{v} in {', '.join(names)}" for v, names in studies.items() if names)


def by_claim(verdicts: Sequence[Row]) -> list[Judged]:
    """The rows of each claim together. Numbered claims come in their order."""
    groups: dict[tuple[str, str], Judged] = {}
    for row in verdicts:
        key = row["claim"], row["statement"]
        groups.setdefault(key, Judged(row["claim"], [])).rows.append(row)
    return sorted(groups.values(), key=lambda each: _number(each.text))


def outcomes(findings: Findings, searches: Mapping[str, Result]) -> Outcomes:
    return {**findings, **{name: [result] for name, result in searches.items()}}


def rows(found: Outcomes) -> list[Row]:
    """One row of text for each claim of a study, and for each search."""
    return [
        _search_row(name, each) if isinstance(each, Result) else _row(name, each)
        for name, verdicts in found.items()
        for each in verdicts
    ]


def verdicts_csv(verdicts: Sequence[Row]) -> str:
    return as_csv([_FIELDS, *([row[field] for field in _FIELDS] for row in verdicts)])


def read_verdicts(text: str) -> list[Row]:
    """The inverse of `verdicts_csv`."""
    found = csv.DictReader(text.splitlines())
    return [{k: re.sub(r"^'(?=[-=+@])", "", cell) for k, cell in row.items()} for row in found]


def is_surprise(row: Row) -> bool:
    """Whether the claim expects a verdict and got another."""
    return row["expected"] not in ("", row["verdict"])


def tally(verdicts: Sequence[Row]) -> str:
    """Such as "3 supported, 1 refuted; 1 not as expected."."""
    found = [row["verdict"] for row in verdicts]
    kinds = ("supported", "survived", "refuted", "inconclusive")
    counts = ", ".join(f"{found.count(kind)} {kind}" for kind in kinds if kind in found)
    surprises = sum(map(is_surprise, verdicts))
    return counts + (f"; {surprises} not as expected." if surprises else ".")


def _search_row(name: str, result: Result) -> Row:
    """Its numbers are those of the confirmation, if there is one."""
    row = dict.fromkeys(_FIELDS, "")
    if isinstance(result, ChallengeResult) and result.finding:
        row = _row(name, result.finding)
    return row | {
        "claim": result.claim.text,
        "verdict": result.verdict,
        "expected": str(result.expect or ""),
        "study": name,
        "evidence": " ".join([*result.statements, f"Tried {result.effort}."]),
        "statement": str(result.claim.statement),
        "scope": str(result.space),
    }


def _row(study: str, finding: Finding) -> Row:
    claim = finding.claim
    values = (
        *(claim.text, finding.verdict, claim.expect or "", study),
        *(plain(number, 6) for number in (finding.effect, *finding.interval)),
        *(finding.scenario, finding.evidence, finding.replicates_needed or ""),
        *(claim.statement, finding.scope),
    )
    return dict(zip(_FIELDS, map(str, values), strict=True))
