"""Whether a table's rows are independent, repeat a subject, or follow each other in time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from simlab.core.errors import InputError
from simlab.core.text import series
from simlab.own_data.evidence import Sign, by_counter, by_date, by_level
from simlab.own_data.probe import Probe
from simlab.own_data.suspects import ROW_ORDER, Suspect, suspects
from simlab.tables import Table
from simlab.tables.wording import listed, option

_LEVEL = 0.01  # of all a table's tests together

INDEPENDENT = "independent=True (--independent)"
_OTHERWISE = f"If new rows will be drawn like these, pass {INDEPENDENT}."
_SPLITS = {
    "independent": "The rows are taken as independent",
    "grouped": "Whole groups are held out",
    "ordered": "Later rows are predicted from earlier ones",
    "located": "Whole regions are held out",
}


@dataclass(frozen=True)
class Dependence:
    """How the rows depend on each other, by which `column`, and the `evidence` in words.

    The evidence of an ambiguous table ends with the options that settle it.
    """

    kind: Literal["independent", "grouped", "ordered", "located", "ambiguous"]
    column: str | None = None
    evidence: str = ""

    def require_one_reading(self) -> None:
        if self.kind == "ambiguous":
            raise InputError(self.text())

    def finding(self) -> str:
        """What a column showed, with no word on the splits; empty if none showed anything."""
        if self.column is None:
            return ""
        return f"The rows are taken as {self.kind}: {self.evidence} {_OTHERWISE}"

    def text(self, exceptions: Sequence[str] = ()) -> str:
        """How the rows are split, and why. The `exceptions` are estimators that do otherwise."""
        if self.kind == "ambiguous":
            return f"The rows may not be independent: {self.evidence}"
        splits = _SPLITS[self.kind] + (f", except by {series(exceptions)}" if exceptions else "")
        if self.column is None:
            return f"{splits}. {self.evidence}".strip()
        return f"{splits}: {self.evidence} {_OTHERWISE}"


def examine(table: Table) -> Dependence:
    """The reading that the values support. It is the same on every call."""
    found = suspects(table)
    unfitted = [e.name for e in found if e.kind in ("unit", "label", "date") and not e.is_factor]
    probe = Probe(table.without(unfitted) if unfitted else table)
    # Chance alone all but never makes a counter count, so the others share the level.
    level = _LEVEL / max(1, sum(each.kind != "counter" for each in found))
    group = _strongest([by_level(each, probe, level) for each in found if not each.is_time])
    times = [each for each in found if each.is_time]
    if group:  # a series must show in more than the order of the groups
        probe = Probe(probe.table, group.suspect.codes)
        times = [each for each in times if each.kind == "date"]
    tests = {"date": by_date, "counter": by_counter}
    time = _strongest([tests[each.kind](each, probe, level) for each in times])
    findings = [each for each in (group, time) if each]
    if not findings:
        if names := listed((each.name for each in found if each.name != ROW_ORDER), 4):
            return Dependence("independent", None, f"No dependence shows along {names}.")
        return Dependence("independent", None, "No column looks like subjects or times.")
    first = findings[0]
    evidence = "; ".join(map(_in_words, findings)) + "."
    if len(findings) == 1 and first.is_clear:
        return Dependence("ordered" if time else "grouped", first.suspect.name, evidence)
    remedies = " ".join(_remedy(table, each.suspect) for each in findings)
    return Dependence("ambiguous", first.suspect.name, f"{evidence} {remedies} {_OTHERWISE}")


def _strongest(findings: list[Sign | None]) -> Sign | None:
    """A subject's age has the subject's gain too, so an identifier comes before any number."""
    rank = {"identifier": 2, "date": 2, "unit": 1, "label": 1, "counter": 1, "number": 0}
    return max(
        filter(None, findings),
        key=lambda e: (rank[e.suspect.kind], e.is_clear, not e.alike, e.strength),
        default=None,
    )


def _in_words(finding: Sign) -> str:
    suspect = finding.suspect
    related = "rows close in that order"
    if suspect.name == ROW_ORDER:
        column = "they seem to be in some order"
    elif suspect.is_time:
        column = f"{suspect.name!r} orders the rows"
    else:
        column = f"{suspect.name!r} has {suspect.levels:,} values in {len(suspect.codes):,} rows"
        related = "rows with the same value"
    strength = min(finding.strength, 0.99)
    if finding.alike:
        return f"{column}, and {related} have alike {finding.alike} (correlation {strength:.2f})"
    less = f"about {strength:.0%} less error"
    return f"{column}, and a linear probe has {less} if it may learn from {related}"


def _remedy(table: Table, suspect: Suspect) -> str:
    name = suspect.name
    if name == ROW_ORDER:
        return (
            "If they follow each other in time or repeat subjects, give each row's time with "
            "times= (--time COLUMN), or its subject with groups= (--groups COLUMN)."
        )
    if suspect.is_time:
        time = (
            option("time", name).replace("time=", "times=", 1) if table.cells else f"times={name}"
        )
        return f"If the model is for later rows, pass {time}."
    groups = option("groups", name) if table.cells else f"groups={name}"
    return f"If the model is for new values of {name!r}, pass {groups}."
