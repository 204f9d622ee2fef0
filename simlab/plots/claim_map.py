"""Where a claim holds and where it fails, over one, two or more settings."""

import itertools
from collections.abc import Hashable
from typing import Any, Protocol, runtime_checkable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.colors import LinearSegmentedColormap, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from simlab.claims import Verdict
from simlab.core.component import text
from simlab.core.errors import InputError, unknown
from simlab.core.text import capital
from simlab.plots.scales import Side, axis_of, finite, round_ticks, value_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import GUIDE, SMALL_TYPE, TRUTH, Look, paler, theme_colour
from simlab.plots.verdicts import claimed_colour, verdict_looks
from simlab.plots.words import axis_name, fitted, numeral, titled

_VARIABLES = ("effect", "lower", "upper", "verdict")
_MOST_PANELS = 36
_LEAST_GAP = 0.08  # between ticks, as a share of the colour bar
_EDGE: dict[str, Any] = {"color": TRUTH, "linewidth": 1.2}
_UNDECIDED: dict[str, Any] = {"fill": False, "hatch": "////", "edgecolor": GUIDE, "linewidth": 0}
_UNTESTED = "#D9D9D9"


@runtime_checkable
class Mapped(Protocol):
    @property
    def map(self) -> xr.Dataset: ...


def claim_map(
    cells: Mapped | xr.Dataset,
    x: str | None = None,
    y: str | None = None,
    *,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
) -> Figure:
    """The effect behind a claim, the edge of where it is refuted, and the undecided settings.

    `cells` is the result of `sl.boundary`, a finding of `sl.check`, or any Dataset with `effect`,
    `lower`, `upper` and `verdict` over named settings. The first two settings, or `x` and `y`, are
    the axes, and each combination of the others has a panel. The effect's attributes `long_name`
    and `bounds_claimed` give its name and the range claimed.
    """
    data = _checked(cells)
    axes = _axes(data, x, y)
    others = [dim for dim in data["effect"].dims if dim not in axes]
    places = list(itertools.product(*(range(data.sizes[dim]) for dim in others)))
    if len(places) > _MOST_PANELS:
        raise InputError(
            f"This map would have {len(places):,} panels, and the most is {_MOST_PANELS}. "
            f"Select part of it, as in .map.isel({others[-1]}=0)."
        )
    parts = [data.isel(dict(zip(others, place, strict=True))) for place in places]
    titles = [", ".join(f"{d} = {_label(part[d].item())}" for d in others) for part in parts]
    name = str(data["effect"].attrs.get("long_name", "effect"))
    with Sheet(titles, ax, width, note) as sheet:
        sheet.subject = f"The effect, {name}, over {' and '.join(map(str, axes))}."
        if "claim" in data.attrs:
            sheet.remarks.append(f"Claim: {str(data.attrs['claim']).removesuffix('.')}.")
        if len(axes) == 1:
            _line(sheet, data, axes[0], name)
        else:
            _planes(sheet, data, [part.transpose(*axes[::-1]) for part in parts], name)
        if "alpha" in data.attrs:
            sheet.remarks.append(
                f"The chance that any decisive verdict is wrong is at most {data.attrs['alpha']:g}."
            )
    return sheet.figure


def _checked(cells: object) -> xr.Dataset:
    data = cells.map if isinstance(cells, Mapped) and not isinstance(cells, xr.Dataset) else cells
    if not isinstance(data, xr.Dataset) or not set(_VARIABLES) <= set(data.data_vars):
        raise InputError(
            f"claim_map needs a Dataset with {', '.join(_VARIABLES)}, but got {cells!r:.60}. "
            "Pass the result of sl.boundary, one finding of sl.check, or the .map of either."
        )
    if not data["effect"].ndim or not data["effect"].size:
        raise InputError("claim_map needs at least one setting to draw along. Select less.")
    data = data[list(_VARIABLES)]
    return data.sortby([dim for dim in data["effect"].dims if _numeric(data[dim])])


def _axes(data: xr.Dataset, x: str | None, y: str | None) -> list[Hashable]:
    """The settings along x and y. One that has a single value is left to the titles."""
    dims = data["effect"].dims
    for given in (x, y):
        if given is not None and given not in dims:
            raise unknown("setting", given, dims)
    if x is not None and x == y:
        raise InputError(f"x and y are both {x!r}. Name two different settings.")
    free = [dim for dim in dims if dim not in (x, y) and data.sizes[dim] > 1]
    chosen = [given or (free.pop(0) if free else None) for given in (x, y)]
    return [dim for dim in chosen if dim is not None] or [dims[0]]


def _numeric(setting: xr.DataArray) -> bool:
    return bool(np.issubdtype(setting.dtype, np.number))


def _label(value: object) -> str:
    if isinstance(value, float):
        return numeral(float(f"{value:.3g}"))
    return value if isinstance(value, str) else text(value)


def _bounds(data: xr.Dataset) -> tuple[float, float] | None:
    bounds = data["effect"].attrs.get("bounds_claimed")
    return None if bounds is None else (float(bounds[0]), float(bounds[1]))


def _line(sheet: Sheet, data: xr.Dataset, dim: Hashable, name: str) -> None:
    (ax,) = sheet.flat
    setting = data[dim]
    effect, lower, upper, verdict = (data[each].values.ravel() for each in _VARIABLES)
    at = setting.values if _numeric(setting) else np.arange(setting.size)
    # An effect with no interval may be wild, and would flatten all the others.
    shown = np.isfinite(effect + lower + upper)
    value_scale(ax, "y", effect[shown], signed=True)
    if _numeric(setting):
        value_scale(ax, "x", at)
    else:
        _ticks(sheet, ax, "x", setting)
    for kind, look in verdict_looks().items():
        if (here := shown & (verdict == kind)).any():
            ax.vlines(at[here], lower[here], upper[here], color=look.colour, linewidth=0.8)
            layer = 2 if kind == Verdict.INCONCLUSIVE else 3
            ax.plot(
                at[here], effect[here], gid=str(kind), zorder=layer, **look.points(markersize=3)
            )
            sheet.key(kind.capitalize(), **look.points())
    if not shown.all():
        mark = Look(GUIDE, "|").points(markersize=6)
        ax.plot(
            at[~shown], np.full((~shown).sum(), 0.03), transform=ax.get_xaxis_transform(), **mark
        )
        sheet.key("Untested", **mark)
    decided = np.flatnonzero(np.isin(verdict, [Verdict.SUPPORTED, Verdict.REFUTED]))
    for before, after in itertools.pairwise(decided):
        if verdict[before] != verdict[after]:
            shade: dict[str, Any] = {"color": theme_colour(4), "alpha": 0.3, "linewidth": 0}
            ax.axvspan(at[before], at[after], gid="edge", zorder=0.5, **shade)
            sheet.key("Verdict turns", Patch(**shade))
    if bounds := _bounds(data):
        ax.update_datalim([(at[0], end) for end in finite(bounds)])
        ax.autoscale_view()
        limits = ax.get_ylim()
        ax.axhspan(*np.clip(bounds, *limits), color=claimed_colour(), linewidth=0, zorder=0)
        ax.set_ylim(limits)
        sheet.key("Range claimed", Patch(color=claimed_colour()))
    sheet.label(ax, axis_name(str(dim)), capital(name))
    sheet.remarks.append("Bars are the intervals behind the verdicts.")


def _planes(sheet: Sheet, data: xr.Dataset, parts: list[xr.Dataset], name: str) -> None:
    colours = _colours(data)
    for ax, part in zip(sheet.flat, parts, strict=True):
        y, x = part["effect"].dims
        verdict = part["verdict"].values
        effect = part["effect"].where(_tested(part)).values
        edges = [np.arange(part.sizes[dim] + 1) - 0.5 for dim in (x, y)]
        ax.pcolormesh(*edges, effect, colorizer=colours, gid="effect")
        rows, columns = np.nonzero(verdict == Verdict.REFUTED)
        if len(rows):
            cross = Look(TRUTH, "x").points(markersize=2.5, markeredgewidth=0.6)
            ax.plot(columns, rows, gid="refuted", **cross)
            sheet.key("Refuted", **cross)
        if segments := _outline(np.where(np.isnan(effect), np.nan, verdict == Verdict.REFUTED)):
            ax.add_collection(LineCollection(segments, gid="edge", capstyle="round", **_EDGE))
            sheet.key("Edge", **_EDGE)
        for row, column in np.argwhere((verdict == Verdict.INCONCLUSIVE) & np.isfinite(effect)):
            ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, gid="undecided", **_UNDECIDED))
            sheet.key("Undecided", Patch(**_UNDECIDED))
        if np.isnan(effect).any():
            sheet.key("Untested", Patch(color=_UNTESTED))
        _ticks(sheet, ax, "x", part[x])
        _ticks(sheet, ax, "y", part[y])
        sheet.label(ax, axis_name(str(x)), axis_name(str(y)))
    bar = sheet.colour_bar(ColorizingArtist(colours), capital(name), extend="both")
    ticks = _colour_ticks(colours, finite(_bounds(data) or []))
    bar.set_ticks(ticks, labels=[numeral(tick) for tick in ticks])
    sheet.remarks.append(
        "Each cell is one setting. The claim is supported in coloured cells that have no mark."
    )


def _tested(data: xr.Dataset) -> xr.DataArray:
    return data["lower"].notnull() & np.isfinite(data["effect"])


def _outline(refuted: np.ndarray) -> list[list[tuple[float, float]]]:
    """The sides between cells that are 1 and cells that are 0. NaN has no edge."""
    upright = np.argwhere(np.abs(np.diff(refuted, axis=1)) == 1) + 0.5
    level = np.argwhere(np.abs(np.diff(refuted, axis=0)) == 1) + 0.5
    return [[(x, y - 1), (x, y)] for y, x in upright] + [[(x - 1, y), (x, y)] for y, x in level]


def _colours(data: xr.Dataset) -> Colorizer:
    """White at a bound, and in the verdicts' colours inside and outside the range claimed.

    If the range has two ends, what lies below it has a colour of its own.
    """
    effects = finite(data["effect"].where(_tested(data)))
    # A few huge effects would leave no colour for the edge.
    low, high = np.quantile(effects, [0.05, 0.95]) if len(effects) else (0, 1)
    ends = finite(_bounds(data) or [])
    # Light enough for black marks.
    holds, fails = (paler(theme_colour(index), 0.25) for index in (0, 1))
    too_low = paler(theme_colour(3), 0.25) if len(ends) == 2 else fails
    stops = [(low, "white"), (max(high, np.nextafter(low, np.inf)), paler(theme_colour(2), 0.25))]
    norm = Normalize(stops[0][0], stops[1][0])
    if len(ends):
        least = 0.2 * (max(high, ends[-1]) - min(low, ends[0])) or 1
        low, high = min(low, ends[0] - least), max(high, ends[-1] + least)
        norm = TwoSlopeNorm(ends.mean(), low, high)
        start, end = data["effect"].attrs["bounds_claimed"]
        stops = [(low, too_low if start > low else holds), (ends[0], "white")]
        if start < end and len(ends) == 2:
            stops += [(ends.mean(), holds), (end, "white")]
        stops.append((high, fails if end < high else holds))
    nodes = [(float(norm(value)), colour) for value, colour in stops]
    scheme = LinearSegmentedColormap.from_list("effect", nodes)
    return Colorizer(scheme.with_extremes(bad=_UNTESTED), norm)


def _colour_ticks(colours: Colorizer, bounds: np.ndarray) -> list[float]:
    """The bounds, and round numbers beyond them. Each side has a scale of its own."""
    low, high = colours.get_clim()
    spans = [(low, bounds[0]), (bounds[-1], high)] if len(bounds) else [(low, high)]
    ticks = np.unique(bounds).tolist()
    for start, end in spans:
        for tick in round_ticks(4).tick_values(start, end):
            *others, own = np.asarray(colours.norm(np.array([*ticks, tick])))
            if start <= tick <= end and all(abs(own - other) > _LEAST_GAP for other in others):
                ticks.append(round(tick, 12 - int(np.log10(end - start))))  # 0, and not 1e-17
    return sorted(ticks)


def _ticks(sheet: Sheet, ax: Axes, side: Side, setting: xr.DataArray) -> None:
    """A label for each cell, or for every few where numbers would overlap."""
    labels = [_label(value) for value in setting.values.tolist()]
    room = sheet.panel_width - 1.1
    step = 1
    style: dict[str, Any] = {"usetex": False}
    if not _numeric(setting):
        labels = [fitted(titled("", label), 1.0, SMALL_TYPE) for label in labels]
        if side == "x" and len(labels) * max(map(len, labels)) * 0.06 > room:
            style |= {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    elif side == "x":
        step = 1 + int(len(labels) * (max(map(len, labels)) + 0.6) * 0.06 / room)
    else:
        step = 1 + int(len(labels) * 0.11 / (sheet.row_height - 0.4))
    axis_of(ax, side).set_ticks(range(0, len(labels), step), labels[::step], **style)
