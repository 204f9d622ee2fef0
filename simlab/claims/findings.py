"""Claims, and what checking them finds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import xarray as xr

from simlab.claims.display import html_table
from simlab.claims.grid import Coordinates, cell_map
from simlab.claims.statements import Bounds, Statement, needs_wrapping
from simlab.core.errors import InputError, unknown


class Verdict(StrEnum):
    SUPPORTED = "supported"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"


WORST_FIRST = (Verdict.REFUTED, Verdict.INCONCLUSIVE, Verdict.SUPPORTED)


@dataclass(frozen=True)
class Claim:
    """A sentence, the statement that makes it exact, and the verdict that its author expects."""

    text: str
    statement: Statement
    expect: Verdict | str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not isinstance(self.statement, Statement):
            raise InputError(
                f"A Claim takes a sentence and then a statement, but got {self.text!r} and "
                f"{self.statement!r}. Write, for example, Claim('Too high', bias('holdout') > 0)."
            )
        if self.statement.per_replicate:
            raise needs_wrapping(self.statement)
        if self.expect is not None:
            if self.expect not in list(Verdict):
                raise unknown("verdict", self.expect, Verdict)
            object.__setattr__(self, "expect", Verdict(self.expect))


@dataclass(frozen=True)
class Cell:
    """One comparison in one scenario: the effect called `name`, claimed to lie within `bounds`.

    `interval` is NaN where none can be trusted; for `always` it is the range over replicates.
    `margin` is how far inside the bounds the effect lies, in half-widths of the interval.
    `mcse` is the effect's Monte Carlo standard error, NaN for `always`. Where there is no interval
    it is a rough guide at best.
    """

    label: str
    name: str
    effect: float
    interval: tuple[float, float]
    bounds: tuple[float, float]
    verdict: Verdict
    margin: float
    evidence: str
    replicates_needed: int | None = None
    reason: str | None = None
    mcse: float = math.nan
    coordinates: Coordinates = field(default=(), repr=False)


def strength(cell: Cell) -> tuple[int, float]:
    """Of a finding's cells, the one with the least decides."""
    return WORST_FIRST.index(cell.verdict), cell.margin


@dataclass(frozen=True)
class Finding:
    """The verdict on a claim. Its numbers are those of the counterexample or the tightest cell."""

    claim: Claim
    verdict: Verdict
    effect: float
    interval: tuple[float, float]
    scenario: str
    scope: str
    evidence: str
    replicates_needed: int | None
    reason: str | None
    cells: tuple[Cell, ...] = field(repr=False)

    @property
    def map(self) -> xr.Dataset:
        """Each cell's `effect`, `lower`, `upper`, `verdict` and `reason`, over its coordinates."""
        return cell_map(self.cells, self.claim.statement).assign_attrs(claim=self.claim.text)

    @property
    def as_expected(self) -> bool:
        """False only if the claim expects a verdict and got another."""
        return self.claim.expect in (None, self.verdict)

    @property
    def outcome(self) -> str:
        """The verdict, and the one expected if that was another."""
        return self.verdict + ("" if self.as_expected else f" (expected {self.claim.expect})")

    def stored(self) -> dict[str, Any]:
        """All but the claim, for JSON."""
        return {**vars(self), "claim": None, "cells": [vars(cell) for cell in self.cells]}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], claim: Claim) -> Self:
        """The inverse of `stored`."""
        cells = tuple(Cell(**_from_json(cell)) for cell in stored["cells"])
        return replace(cls(**_from_json(stored)), claim=claim, cells=cells)

    def __str__(self) -> str:
        return f"{self.outcome}: {self.claim.text}\n  {self.evidence}"

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return Findings([self])._repr_html_()


def _from_json(stored: Mapping[str, Any]) -> dict[str, Any]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {k: Verdict(value) if k == "verdict" else frozen(value) for k, value in stored.items()}


class Findings(list[Finding]):
    """A list of findings, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        rows = ((each.claim.text, each.outcome, each.evidence) for each in self)
        return html_table(("Claim", "Verdict", "Evidence"), rows)


def against(effect: float, interval: tuple[float, float], bounds: Bounds, verdict: Verdict) -> str:
    """An effect and its interval, and how they stand to the bounds."""
    claimed = {
        Verdict.SUPPORTED: f"which is {bounds} as claimed",
        Verdict.REFUTED: f"but was claimed to be {bounds}",
        Verdict.INCONCLUSIVE: f"which may or may not be {bounds}",
    }
    return f"is {with_interval(effect, *interval)}, {claimed[verdict]}"


def with_interval(effect: float, low: float, high: float) -> str:
    """To the digits that the interval supports."""
    if not 0 < high - low < math.inf:
        return f"{effect:.4g}"
    size = max(abs(low), abs(high))
    places = 1 - math.floor(math.log10((high - low) / 2))
    digits = min(max(places + math.floor(math.log10(size)), 1), 6)
    form = f"z.{max(places, 0)}f" if places <= 7 and size < 1e7 else f".{digits + 1}g"
    return f"{effect:{form}} ({low:{form}} to {high:{form}})"
