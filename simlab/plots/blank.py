"""Empty panels in the house style, for figures of your own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from simlab.core.errors import InputError, unknown
from simlab.plots.comparison import name_rows, rows_height
from simlab.plots.overlay import PUBLISHED, RING
from simlab.plots.scales import SIDES, Side, axis_of, grid_scale, plain_log_ticks, share_limits
from simlab.plots.sheet import Sheet, Width
from simlab.plots.style import TRUTH

_SHARES = ("", "x", "y", "xy")


@contextmanager
def panels(
    titles: Sequence[str],
    x: str = "",
    y: str = "",
    *,
    note: str = "",
    width: Width = None,
    height: float | None = None,
    share: str | None = None,
    rows: Sequence[str] = (),
    xticks: Sequence[float] = (),
    colorbar: str | None = None,
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure and one Axes for each title, to draw on inside a `with` block.

    Leaving the block lays them out, with one legend for all that has a `label=` and the `note`
    beneath. `x` and `y` name the outer axes; `height` is that of a row of panels, in inches.
    `share` ("x", "y", "xy" or "") gives all panels the same limits. By default an axis that is
    named has them, unless a panel sets its own. `rows` names the places 0, 1, ... on y, from the
    top down. `xticks` are the values on x that were tried. `colorbar` is the label of one bar for
    all that is coloured by value, which is put on one scale.
    """
    if isinstance(titles, str) or not titles:
        raise InputError(f"panels() needs a list of titles, such as [''], but got {titles!r}.")
    if share is not None and share not in _SHARES:
        raise unknown("axis to share", share, _SHARES)
    if len(rows):
        height = height or rows_height(rows)
    with Sheet(titles, None, width, note, height=height) as sheet:
        for ax in sheet.flat:
            sheet.label(ax, x, y)
        yield sheet.figure, sheet.flat
        for ax in sheet.flat if len(xticks) else ():
            grid_scale(ax, xticks, sheet.panel_width)
        for side, name in zip(SIDES, (x, y), strict=True):
            if _is_one_scale(sheet, side, name) if share is None else side in share:
                share_limits(sheet.flat, side)
        for ax in sheet.flat:
            if len(rows):
                name_rows(sheet, ax, rows)
            plain_log_ticks(ax)
        if colorbar is not None:
            sheet.colour_bar(_one_colour_scale(sheet.flat), colorbar)
        _add_keys(sheet)


def _is_one_scale(sheet: Sheet, side: Side, name: str) -> bool:
    """Whether the panels show one quantity on this axis, and leave its limits to us."""
    scales = {axis_of(ax, side).get_scale() for ax in sheet.flat}
    free = (ax.get_autoscalex_on() if side == "x" else ax.get_autoscaley_on() for ax in sheet.flat)
    return sheet.theme.share and bool(name) and len(scales) == 1 and all(free)


def _add_keys(sheet: Sheet) -> None:
    """Published values come last, and in no series' colour."""
    keys = [key for ax in sheet.flat for key in zip(*ax.get_legend_handles_labels(), strict=True)]
    for handle, label in keys:
        if label != PUBLISHED:
            sheet.key(label, handle)
    if any(label == PUBLISHED for _, label in keys):
        sheet.key(PUBLISHED, color=TRUTH, **RING)


def _one_colour_scale(axes: Sequence[Axes]) -> ColorizingArtist:
    """Give all that is coloured by value the first one's colours, over all their limits."""
    drawn = [art for ax in axes for art in (*ax.images, *ax.collections)]
    coloured = [art for art in drawn if art.get_array() is not None]
    if not coloured:
        raise InputError(
            "colorbar= needs something that is coloured by value, but the panels have none. "
            "Draw with pcolormesh, imshow or scatter(c=...), or leave colorbar out."
        )
    for art in coloured:
        art.autoscale_None()
    ends = [end for art in coloured for end in art.get_clim()]
    norm = coloured[0].norm
    colours = coloured[0].get_cmap()
    assert isinstance(norm, Normalize)
    coloured[0].set_clim(min(ends), max(ends))
    for art in coloured:
        art.set(norm=norm, cmap=colours)
    return ColorizingArtist(Colorizer(colours, norm))
