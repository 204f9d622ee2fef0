"""What surrounds the panels of a figure: the legend, a colour bar, the warnings and the note."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.colorizer import ColorizingArtist
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text

from simlab.plots.fonts import add_fallbacks
from simlab.plots.saving import PaperFigure
from simlab.plots.style import SMALL_TYPE
from simlab.plots.themes import INSIDE
from simlab.plots.words import fitted, titled

_MARGIN = 0.05  # inches
_BAR_WIDTH = 0.11
_OPTIONS: dict[str, Any] = {
    "frameon": False,
    "handlelength": 2.0,
    "handletextpad": 0.4,
    "columnspacing": 1.2,
}


def legend(owner: Figure | Axes, keys: Mapping[str, Artist], room: float, **options: Any) -> Legend:
    """Labels are set afterwards, because a legend skips those that start with `_`."""
    made = owner.legend([*keys.values()], ["-"] * len(keys), **_OPTIONS | options)
    for text, label in zip(made.get_texts(), keys, strict=True):
        text.set(text=fitted(titled("", label), room, SMALL_TYPE, lines=3), usetex=False)
    add_fallbacks(made.get_texts())
    return made


def colour_bar(figure: Figure, colours: ColorizingArtist, **options: Any) -> Colorbar:
    """A bar as tall as the figure, for `lay_out` to put in its place."""
    width = _BAR_WIDTH / figure.get_figwidth()
    bar = figure.colorbar(colours, figure.add_axes((0, 0, width, 1)), **options)
    bar.outline.set_linewidth(0.6)
    return bar


def lay_out(
    figure: PaperFigure,
    panels: list[Axes],
    keys: Mapping[str, Artist],
    bar: Colorbar | None,
    warnings: str,
    note: str,
) -> None:
    """Make the figure taller by what goes above and below the panels, and fit those between."""
    place = figure.theme.legend if keys else "none"
    width = figure.get_figwidth()
    add_fallbacks(figure.findobj(Text))
    key = _outer_legend(figure, keys) if place in ("top", "bottom", "right") else None
    if place in INSIDE:
        legend(panels[0], keys, 1.2, loc=place, frameon=True, edgecolor="none", facecolor="white")
    key_width, key_height = _inches(figure, key)
    figure.note = _paragraph(figure, note, "#444444")
    warning = _paragraph(figure, warnings, "#000000")
    figure.note_height = _inches(figure, figure.note)[1] + 2 * _MARGIN if note else 0
    floor = figure.note_height + (_inches(figure, warning)[1] + 2 * _MARGIN if warnings else 0)
    bottom = floor + (key_height if place == "bottom" else 0)
    top = key_height if place == "top" else 0
    right = key_width if place == "right" else 0
    height = bottom + max(figure.get_figheight(), key_height) + top
    figure.set_figheight(height)
    for text, level in ((figure.note, 0), (warning, figure.note_height)):
        if text:
            text.set_position((_MARGIN / width, (level + _MARGIN) / height))
    if key:
        key.set_bbox_to_anchor((0, floor / height, 1, 1 - floor / height), figure.transFigure)
    if bar:
        box = bar.ax.get_tightbbox()
        assert box is not None
        right += box.width / figure.dpi + 3 * _MARGIN
    _fit_panels(figure, bar, (0, bottom / height, 1 - right / width, 1 - top / height))


def _fit_panels(
    figure: Figure, bar: Colorbar | None, room: tuple[float, float, float, float]
) -> None:
    if bar:
        figure.delaxes(bar.ax)  # the layout is for axes on a grid
    # The pads are in units of the small type.
    TightLayoutEngine(pad=0.6, h_pad=1.15, w_pad=1.15, rect=room).execute(figure)
    if bar:
        grid = figure.subplotpars
        width = figure.get_figwidth()
        figure.add_axes(bar.ax)
        left = room[2] + _MARGIN / width
        bar.ax.set_position((left, grid.bottom, _BAR_WIDTH / width, grid.top - grid.bottom))


def _outer_legend(figure: PaperFigure, keys: Mapping[str, Artist]) -> Legend:
    """At the side in one column, or else in the fewest rows that fit the width."""
    place = figure.theme.legend
    width = figure.get_figwidth()
    if place == "right":
        return legend(figure, keys, min(width / 4, 1.3), loc="center right", borderaxespad=0.1)
    options = {"loc": "upper center" if place == "top" else "lower center", "borderaxespad": 0.1}
    counts = dict.fromkeys(math.ceil(len(keys) / rows) for rows in range(1, len(keys) + 1))
    for columns in counts:
        made = legend(figure, keys, min(2.4, width - 0.6), ncols=columns, **options)
        if columns == 1 or _inches(figure, made)[0] <= width:
            break
        made.remove()
    return made


def _paragraph(figure: Figure, content: str, colour: str) -> Text | None:
    if not content:
        return None
    room = figure.get_figwidth() - 2 * _MARGIN
    text = figure.text(0, 0, "", size=SMALL_TYPE, color=colour, va="bottom")
    for share in np.arange(1.07, 0.4, -0.06):  # lines are wrapped by letters, whose widths vary
        text.set_text(fitted(content, share * room, SMALL_TYPE, None))
        add_fallbacks([text])
        if _inches(figure, text)[0] <= room:
            break
    return text


def _inches(figure: Figure, artist: Artist | None) -> tuple[float, float]:
    if artist is None:
        return 0, 0
    box = artist.get_window_extent()
    return box.width / figure.dpi, box.height / figure.dpi
