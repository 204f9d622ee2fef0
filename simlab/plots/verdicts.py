"""A forest plot of what `check` found."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from simlab.claims import Finding, Verdict
from simlab.claims.findings import strength, with_interval
from simlab.core.errors import InputError
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import GUIDE, SMALL_TYPE, Look, paler, theme_colour
from simlab.plots.themes import current, inches
from simlab.plots.words import fitted, numeral

_MOST_CLAIMS = 60
_RAISED = 0.14  # of a row, to leave room for the numbers beneath
_ROOM_FOR_NUMBERS = 5.5  # inches


def verdict_looks() -> dict[Verdict, Look]:
    return {
        Verdict.SUPPORTED: Look(theme_colour(0), "o"),
        Verdict.REFUTED: Look(theme_colour(1), "X"),
        Verdict.INCONCLUSIVE: Look(GUIDE, "D"),
    }


def claimed_colour() -> str:
    return paler(theme_colour(0), 0.82)


def forest(
    findings: Iterable[Finding], *, ax: Where = None, width: Width = None, note: bool | str = True
) -> Figure:
    """Each claim's effect and interval against the range claimed, in its deciding scenario.

    Effects have different units, so each row has its own scale, on which the bounds are marked.
    """
    rows = [findings] if isinstance(findings, Finding) else list(findings)
    if not 0 < len(rows) <= _MOST_CLAIMS or not all(isinstance(row, Finding) for row in rows):
        raise InputError(
            f"forest needs 1 to {_MOST_CLAIMS} findings, but got {rows!r:.60}. "
            "Pass the list from sl.check(results, claims), or a part of it."
        )
    room = inches(width or current().width or "double")
    texts = [fitted(row.claim.text, 0.43 * room, SMALL_TYPE, lines=4) for row in rows]
    lines = max(len(text.splitlines()) for text in texts)
    height = 0.2 + max(0.34, 0.13 * lines) * current().scale * len(rows)
    with Sheet([""], ax, width, note, height=height, wide=True) as sheet:
        (here,) = sheet.flat
        for row, finding in enumerate(rows):
            _row(here, row, finding, room >= _ROOM_FOR_NUMBERS * sheet.theme.scale)
        for verdict, look in verdict_looks().items():
            if any(finding.verdict == verdict for finding in rows):
                sheet.key(verdict.capitalize(), **look.points())
        sheet.key("Range claimed", Patch(color=claimed_colour()))
        here.set(xlim=(-1.15, 1.15), ylim=(len(rows) - 0.5, -0.5), xticks=[])
        here.set_yticks(np.arange(len(rows)) - _RAISED, texts, usetex=False)
        here.tick_params(length=0)
        here.spines[:].set_visible(False)
        sheet.subject = "The evidence on each claim, against the range that it claims."
        sheet.remarks.append(
            "Each row is a claim's counterexample or its tightest comparison, on a scale of its "
            "own; the numbers beneath it mark the ends of the range. Bars are the intervals behind "
            "the verdicts or, for a claim on every replicate, the range of values."
        )
    return sheet.figure


def _row(ax: Axes, row: int, finding: Finding, numbers: bool) -> None:
    look = verdict_looks()[finding.verdict]
    bounds = np.array(min(finding.cells, key=strength).bounds)
    ends = bounds[np.isfinite(bounds)]
    text = "no value"
    if np.isfinite(finding.effect):
        origin = ends.mean() if len(ends) else 0
        offsets = np.array([finding.effect, *finding.interval]) - origin
        scale = np.abs([*offsets[np.isfinite(offsets)], *(ends - origin)]).max() or 1
        effect, low, high = np.clip(offsets / scale, -2, 2)
        claimed = np.clip((bounds - origin) / scale, -2, 2)
        level = row - _RAISED
        band: dict[str, Any] = {"color": claimed_colour(), "linewidth": 0, "zorder": 0}
        ax.fill_between(claimed, level - 0.2, level + 0.2, **band)
        for end in np.unique(ends):
            _bound(ax, (end - origin) / scale, level, end)
        ax.plot([low, high], [level, level], color=look.colour, linewidth=1.1)
        ax.plot(effect, level, gid="value", **look.points(markersize=4.5))
        text = with_interval(finding.effect, *finding.interval).replace("-", "\N{MINUS SIGN}")
    surprise = [] if finding.as_expected else [f"expected {finding.claim.expect}"]
    words = [finding.verdict.capitalize(), *surprise]
    label = f"{', '.join(words)}\n{text}" if numbers else "\n".join(surprise).replace(" ", "\n")
    beside = (1, row - _RAISED), (6, 0), ax.get_yaxis_transform(), "offset points"
    ax.annotate(label, *beside, size=SMALL_TYPE, va="center")


def _bound(ax: Axes, place: float, level: float, value: float) -> None:
    """A tick with its number. Those of a narrow range lean apart."""
    ax.plot([place] * 2, [level - 0.2, level + 0.25], color=GUIDE, linewidth=0.6, gid="bound")
    lean = "center" if not 0 < abs(place) < 0.3 else "left" if place > 0 else "right"
    style: dict[str, Any] = {"size": "small", "color": "#444444", "ha": lean, "va": "top"}
    ax.text(place, level + 0.28, numeral(value), gid="bound", **style)
