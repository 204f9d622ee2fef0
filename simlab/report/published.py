"""Published numbers beside ours, and whether they agree."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import xarray as xr

from simlab.claims import Expression, mean
from simlab.claims.expressions import QUANTITY
from simlab.claims.library import Library
from simlab.claims.scope import Scope
from simlab.claims.values import Inference, Measured
from simlab.core.errors import InputError, number, unknown, whole
from simlab.report.rounding import plain
from simlab.report.terminal import WIDTH, wrapped
from simlab.report.typeset import PrintedColumn, PrintedNumber, PrintedTable

_ERRORS = 3
_PRINTED = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?%?")
_RULE = (
    f"Two numbers agree if they differ by no more than is allowed: {_ERRORS} standard errors of "
    "the difference, counting the source's own where it is known, plus the source's rounding."
)
Results = xr.Dataset | Mapping[str, xr.Dataset]
Value = Expression | float | tuple[float, float]


@dataclass(frozen=True, eq=False)
class Published:
    """A number as its source prints it, such as ".202" or "18.5%", and how to get ours.

    `ours` is a measure of one scenario, a quantity (which stands for its mean), an exact number,
    a `(value, mcse)` pair, or a function of the results that returns one of these. `study` names
    the results, if there are several. The source's own Monte Carlo error is `se`, or is ours
    rescaled to its `replicates`; with neither it counts as zero. `rounding` is half the last
    printed digit unless given. `se` and `rounding` are proportions even if a percentage is printed.
    """

    label: str
    printed: str
    ours: Value | Callable[[Any], Value]
    _: KW_ONLY
    study: str | None = None
    se: float | None = None
    replicates: int | None = None
    rounding: float | None = None
    second_hand: bool = False
    note: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.printed, str) or not _PRINTED.fullmatch(self.printed):
            raise InputError(
                f"The published value of {self.label!r} is {self.printed!r}, but it must be text, "
                "so that its digits show its precision. Write, for example, '0.50' or '18.5%'."
            )
        if self.se is not None and self.replicates is not None:
            raise InputError(f"{self.label!r} has both se= and replicates=. Give only one.")
        if self.replicates is not None:
            whole("replicates", self.replicates)
        number("se", self.se or 0, 0, ends="[)")
        number("rounding", self.rounding or 0, 0, ends="[)")

    @property
    def scale(self) -> int:
        """What turns a proportion into the printed unit."""
        return 100 if self.printed.endswith("%") else 1

    @property
    def value(self) -> float:
        """The number; a percentage becomes a proportion."""
        return float(self.printed.removesuffix("%")) / self.scale

    def allowed(self, mcse: float, count: int) -> float:
        """The largest difference that counts as agreement, if ours is from `count` replicates."""
        if self.replicates and mcse and not count:
            raise InputError("replicates= needs a measure, whose error can be rescaled. Give se=.")
        theirs = mcse * math.sqrt(count / self.replicates) if self.replicates else self.se or 0
        place = int(Decimal(self.printed.removesuffix("%")).as_tuple().exponent)
        rounding = 10.0**place / 2 / self.scale if self.rounding is None else self.rounding
        return _ERRORS * math.hypot(mcse, theirs) + rounding


class _Exact(PrintedNumber):
    """A number with no Monte Carlo error, which shows enough digits to be compared."""

    @property
    def digits(self) -> tuple[str, str]:
        return plain(self.value, 7), ""


class _Row(NamedTuple):
    ours: PrintedNumber
    allowed: str
    agree: str


class Agreement(PrintedTable):
    """The table that `compare` makes, which `simlab run` also prints."""

    def terminal(self) -> str:
        """The table and its notes; labels take their own lines if they would not fit."""
        lines = self.text().splitlines()
        if max(map(len, lines)) > WIDTH:
            head, *rows = PrintedTable(self.columns[1:]).text().splitlines()
            lines = [" " * 8 + head]
            for label, row in zip(self.columns[0].cells, rows, strict=True):
                lines += [wrapped(str(label), "  "), " " * 8 + row]
        return "\n".join([*lines, wrapped(self.notes)])


def compare(results: Results, published: Iterable[Published]) -> Agreement:
    """Each published number beside ours. `results` is one study's, or several by name.

    They agree if |ours - published| <= 3 sqrt(our MCSE^2 + their SE^2) + their rounding. The
    answer is "unsure" where our MCSE cannot be trusted: heavy tails, few replicates, failed fits.
    """
    entries = list(published)
    if not entries or not all(isinstance(each, Published) for each in entries):
        raise InputError(f"compare() needs a list of Published numbers, but got {entries!r:.80}.")
    rows = [_row(each, results) for each in entries]
    notes = list(dict.fromkeys(filter(None, map(_remark, entries))))
    marks = [f" [{notes.index(_remark(each)) + 1}]" if _remark(each) else "" for each in entries]
    labels = [f"{each.label} (%)" if each.scale > 1 else each.label for each in entries]
    printed = [each.printed.removesuffix("%") for each in entries]
    columns = [
        PrintedColumn("quantity", "Quantity", [a + b for a, b in zip(labels, marks, strict=True)]),
        PrintedColumn("published", "Published", printed, numeric=True),
        PrintedColumn("ours", "Ours", [row.ours for row in rows], numeric=True),
        PrintedColumn("allowed", "Allowed", [row.allowed for row in rows], numeric=True),
        PrintedColumn("agree", "Agree", [row.agree for row in rows]),
    ]
    tally = f"{sum(row.agree == 'yes' for row in rows)} of {len(rows)} agree."
    remarks = (f"[{i}] {note}" for i, note in enumerate(notes, 1))
    return Agreement(columns, " ".join([tally, _RULE, *remarks]))


def _remark(entry: Published) -> str:
    caveat = "Second-hand: not read in the source." if entry.second_hand else ""
    return f"{caveat} {entry.note}".strip()


def _row(entry: Published, results: Results) -> _Row:
    try:
        ours, count = _ours(entry, results)
        allowed = entry.allowed(ours.mcse, count)
    except InputError as error:
        raise InputError(f"In the published number {entry.label!r}: {error}") from None
    shown = PrintedNumber(ours.value * entry.scale, ours.mcse * entry.scale, ours.reliable)
    if not (ours.reliable and math.isfinite(ours.value + allowed)):
        return _Row(shown, "", "unsure")
    shown = shown if ours.mcse else _Exact(shown.value)
    # The slack keeps a value that lies exactly on a rounding boundary inside it.
    agree = abs(ours.value - entry.value) <= allowed * (1 + 1e-9)
    return _Row(shown, plain(allowed * entry.scale, 2), "yes" if agree else "no")


def _ours(entry: Published, results: Results) -> tuple[PrintedNumber, int]:
    """Our number, and how many replicates it rests on (0 if that is not known)."""
    if entry.study is not None and not isinstance(results, xr.Dataset):
        if entry.study not in results:
            raise unknown("study", entry.study, results)
        results = results[entry.study]
    ours = entry.ours(results) if callable(entry.ours) else entry.ours
    if isinstance(ours, Expression):
        return _measured(mean(ours) if ours.kind == QUANTITY else ours, results)
    value, mcse = ours if isinstance(ours, tuple) else (ours, 0)
    try:
        return PrintedNumber(float(value), float(mcse)), 0
    except (TypeError, ValueError):
        raise InputError(
            f"Ours must be a measure, a number or a (value, mcse) pair, but it is {ours!r:.80}."
        ) from None


def _measured(measure: Expression, results: Results) -> tuple[PrintedNumber, int]:
    if not isinstance(results, xr.Dataset):
        if len(results) > 1:
            raise InputError(f"There are several studies. Name one of {[*results]} with study=.")
        [results] = results.values()
    scope = Scope(Library(results), measure)
    place, *others = scope.places()
    if others:
        raise InputError(f"{measure} covers several scenarios ({scope.text}). Select one.")
    found = measure.evaluate(scope, place, Inference(math.erfc(_ERRORS / 2**0.5), False))
    assert isinstance(found, Measured)
    # A tied quantile, or an event that was never seen, has no influence but is not exact.
    mcse = found.mcse or found.slack / _ERRORS
    return PrintedNumber(found.value, mcse, found.obstacle is None), found.count
