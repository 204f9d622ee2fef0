"""Axis scales and ticks that suit the values drawn."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike

from simlab.plots.themes import current
from simlab.plots.words import numeral

Side = Literal["x", "y"]
SIDES: tuple[Side, Side] = ("x", "y")
_MOST_UPRIGHT = 8  # up to so many values, labels are turned before any is left out
_MOST_NUMBERED = 25  # beyond so many values, a linear axis is labelled at round numbers
ROUNDING = 1e-12
_WIDE = 15  # a ratio beyond which a linear axis hides the smaller values


def axis_of(ax: Axes, side: Side) -> Axis:
    return ax.xaxis if side == "x" else ax.yaxis


def finite(values: ArrayLike) -> np.ndarray:
    flat = np.asarray(values, float).ravel()
    return flat[np.isfinite(flat)]


def without_rounding(values: ArrayLike) -> np.ndarray:
    """The finite values, with 0 for rounding error, such as an interpolant's training error."""
    drawn = finite(values)
    sizes = np.abs(drawn)
    return np.where(sizes < ROUNDING * min(sizes.max(initial=0), 1), 0, drawn)


def value_scale(ax: Axes, side: Side, values: ArrayLike, signed: bool = False) -> str:
    """Make the axis logarithmic if the values need it, and name the scale chosen.

    Values that are `signed`, or not all positive, get a scale that is linear near zero.
    """
    drawn = without_rounding(values)
    sizes = np.abs(drawn[drawn != 0])
    axis = axis_of(ax, side)
    set_scale = ax.set_xscale if side == "x" else ax.set_yscale
    positive = len(sizes) > 0 and not signed and drawn.min() > 0
    if positive and sizes.max() > _WIDE * sizes.min():
        set_scale("log")
        _plain(axis, _log_ticks(sizes.max() / sizes.min()))
    elif not positive and len(sizes) and sizes.max() > 3 * _WIDE * np.median(sizes):
        linear_near_zero(ax, side, np.median(sizes))
    else:
        if axis.get_scale() != "linear":
            set_scale("linear")
        _plain(axis, round_ticks(5 if side == "x" else 6))
        axis.set_major_formatter(ticker.ScalarFormatter(useOffset=False, useMathText=False))
    return axis.get_scale()


def linear_near_zero(ax: Axes, side: Side, size: float) -> None:
    """A logarithmic axis that can show 0: it is linear up to the power of ten above `size`."""
    threshold = 10 ** np.ceil(np.log10(size))
    set_scale = ax.set_xscale if side == "x" else ax.set_yscale
    set_scale("symlog", linthresh=threshold)
    locator = ticker.SymmetricalLogLocator(linthresh=threshold, base=10)
    locator.set_params(numticks=5 if side == "x" else 7)
    _plain(axis_of(ax, side), locator)


def round_ticks(most: int) -> ticker.Locator:
    """Steps of 1, 2 or 5 times a power of ten, and at most so many of them."""
    return ticker.MaxNLocator(most, steps=[1, 2, 5, 10])


def plain_log_ticks(ax: Axes) -> None:
    """Plain numbers on each logarithmic axis that has no ticks of the user's."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log" and axis.isDefault_majloc and axis.isDefault_majfmt:
            ends = axis.get_view_interval()
            _plain(axis, _log_ticks(max(ends) / min(ends)))


def share_limits(axes: Sequence[Axes], side: Side) -> None:
    """Widen the limits of each panel to those of all. An inverted axis stays so.

    The data are pooled first, since the margin around one panel's own can be too thin for a marker.
    """
    ends = finite([axis_of(ax, side).get_data_interval() for ax in axes])
    for ax in axes:
        if any(artist.sticky_edges[SIDES.index(side)] for artist in ax.get_children()):
            continue  # an image wants no margin
        ax.update_datalim(np.c_[ends, ends], updatex=side == "x", updatey=side == "y")
        ax.autoscale_view(scalex=side == "x", scaley=side == "y")
    limits = [ax.get_xlim() if side == "x" else ax.get_ylim() for ax in axes]
    for ax, (start, end) in zip(axes, limits, strict=True):
        widest = np.min(limits), np.max(limits)
        ax.set(**{f"{side}lim": widest if start < end else widest[::-1]})


def share_scale(axes: Sequence[Axes], side: Side, signed: bool = False) -> None:
    """Give the panels one scale, which suits the points in all of them, and the same limits."""
    if len(axes) == 1:
        return
    values = {ax: _points(ax, side) for ax in axes}
    drawn = [ax for ax in axes if len(values[ax])]
    for ax in drawn:
        value_scale(ax, side, np.concatenate([*values.values()]), signed)
    share_limits(drawn, side)


def _points(ax: Axes, side: Side) -> np.ndarray:
    lines = [line for line in ax.lines if line.get_gid() in ("value", "published")]
    return finite([xy[SIDES.index(side)] for line in lines for xy in np.asarray(line.get_xydata())])


def grid_scale(
    ax: Axes, values: ArrayLike, inches: float, names: dict[float, str] | None = None
) -> None:
    """An x axis for values that a study chose: logarithmic if they are spaced that way.

    Every value has a tick. Labels are thinned to fit a panel so many `inches` wide.
    `names` replaces some.
    """
    grid = np.unique(finite(values))
    if not len(grid):
        return
    if len(grid) > 2 and grid[0] > 0 and _better_in_logs(grid):
        ax.set_xscale("log")
    elif len(grid) > 3 and grid[0] == 0 and grid[-1] > 3 * _WIDE * grid[1]:
        ax.set_xscale("symlog", linthresh=grid[1])
    _plain(ax.xaxis)
    places = ax.xaxis.get_transform().transform(grid)
    labels = [(names or {}).get(value, numeral(value)) for value in grid]
    ax.xaxis.set_minor_locator(ticker.FixedLocator(grid.tolist()))
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    ax.tick_params(axis="x", which="minor", length=1.5, width=0.5)
    if len(grid) > _MOST_NUMBERED and ax.get_xscale() == "linear":
        ax.xaxis.set_major_locator(round_ticks(6))
        return
    if len(grid) > 2 and any(float(f"{value:.3g}") != value and value % 1 for value in grid):
        if ax.get_xscale() == "log":
            ax.xaxis.set_major_locator(_log_ticks(grid[-1] / grid[0]))
        return
    # The width of a digit, in the axis's own units. The data span nine tenths of the axes.
    digit = np.ptp(places) * (0.64 * current().small_size / 72) / (0.9 * (inches - 0.55))
    digits = np.array([len(label) - label.count(".") / 2 for label in labels])
    kept = _spaced(places, digit * (digits + 0.7) / 2)
    upright = _spaced(places, np.full(len(grid), 0.7 * digit))
    if len(kept) < len(upright) and len(grid) <= _MOST_UPRIGHT:
        kept = upright
        ax.tick_params(axis="x", labelrotation=90)
    ax.set_xticks(grid[kept], [labels[index] for index in kept])


def _spaced(places: np.ndarray, room: np.ndarray) -> list[int]:
    """The places whose labels fit, from the last back, if each needs `room` on both sides."""
    kept = [len(places) - 1]
    even = len(places) > 2 and _unevenness(places) < 1.01
    for index in range(len(places) - 2, -1, -1):
        needed = 2 * room.max() if even else room[index] + room[kept[-1]]
        if places[kept[-1]] - places[index] >= needed:
            kept.append(index)
    return kept[::-1]


def _better_in_logs(grid: np.ndarray) -> bool:
    """Whether logarithms space the values more evenly, or part some that would be crowded."""
    logs = np.log(grid)
    gap, log_gap = (np.diff(each).min() / np.ptp(each) for each in (grid, logs))
    crowded = len(grid) <= _MOST_UPRIGHT and gap < 0.05 and log_gap > 2 * gap
    return bool(crowded or _unevenness(logs) < _unevenness(grid) / 1.2)


def _unevenness(places: np.ndarray) -> float:
    steps = np.diff(places)
    return float(steps.max() / steps.mean())


def _log_ticks(ratio: float) -> ticker.Locator:
    if ratio < 5:
        return round_ticks(5)
    steps = (1, 2, 5) if ratio < 60 else (1, 3) if ratio < 300 else (1,)
    return ticker.LogLocator(subs=steps, numticks=6)


def _plain(axis: Axis, ticks: ticker.Locator | None = None) -> None:
    if ticks:
        axis.set_major_locator(ticks)
    axis.set_major_formatter(ticker.FuncFormatter(numeral))
    axis.set_minor_locator(ticker.NullLocator())
