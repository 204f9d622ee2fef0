"""The page of one figure: its panels, its legend and the note beneath."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colorbar import Colorbar
from matplotlib.colorizer import ColorizingArtist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from simlab.core.errors import InputError
from simlab.plots import margins
from simlab.plots.fonts import add_fallbacks
from simlab.plots.saving import PaperFigure
from simlab.plots.style import SMALL_TYPE, house_style
from simlab.plots.themes import INSIDE, current, inches
from simlab.plots.words import fitted

Where = Axes | Sequence[Axes] | np.ndarray | None
Width = str | float | None


class Sheet:
    """`parts` axes for each title, to be drawn on inside a `with` block, which lays them out.

    Axes that the user gives keep their own figure's style and layout, and get the warnings but
    not the rest of the note. `height` is that of a row of panels, in inches; `stack` gives
    the relative heights of panels in a single column. The caption is the `subject`, which says
    what is drawn, then the `remarks` and the `warnings`. Only the warnings stay in a saved image.
    """

    def __init__(
        self,
        titles: Sequence[str],
        ax: Where,
        width: Width,
        note: bool | str,
        *,
        parts: int = 1,
        height: float | None = None,
        wide: bool = False,
        stack: Sequence[float] | None = None,
    ) -> None:
        self.titles = titles
        self.parts = parts
        self.note = note
        self.own = ax is None
        self.theme = current()
        self.subject = ""
        self.remarks: list[str] = []
        self.warnings: list[str] = []
        self._keys: dict[str, Artist] = {}
        self._bar: Colorbar | None = None
        count = len(titles) * parts
        self._given = [] if ax is None else _given(ax, count)
        usual = "double" if (count > 1 or wide) and not stack else "single"
        self.width = inches(width or self.theme.width or usual)
        self._stack = stack
        most = 1 if wide or stack else max(1, int(self.width / (1.65 * self.theme.scale**0.5)))
        self.columns = _columns(count, parts, most)
        self.rows = math.ceil(count / self.columns)
        side = min(self.width / 4, 1.1) if self.theme.legend == "right" else 0
        self.panel_width = (self.width - side) / self.columns
        self.row_height = height or min(2.5, 0.55 * self.panel_width + 0.6 * self.theme.scale)
        self._style = ExitStack()

    def __enter__(self) -> Self:
        if self.own:
            self._style.enter_context(house_style(self.theme))
            self.figure: Figure = PaperFigure((self.width, self.rows * self.row_height))
            FigureCanvasAgg(self.figure)
            grid = self.figure.add_gridspec(self.rows, self.columns, height_ratios=self._stack)
            flat = [self.figure.add_subplot(grid[i]) for i in range(len(self.titles) * self.parts)]
        else:
            flat = self._given
            root = self._given[0].get_figure(root=True)
            assert root is not None
            self.figure = root
            self.panel_width = flat[0].bbox.width / root.dpi + 0.5
        self.flat = flat
        self.axes = [flat[at : at + self.parts] for at in range(0, len(flat), self.parts)]
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self._style:
            if kind is None:
                if any(map(_shows_open_markers, self.flat)):
                    self.warnings.append("Open markers have no reliable Monte Carlo interval.")
                self._entitle()
                self._letter()
                if self.own:
                    self._lay_out()
                else:
                    self._annotate()

    def key(self, label: str, handle: Artist | None = None, **line: Any) -> None:
        """Add a legend entry, once."""
        self._keys.setdefault(label, handle or Line2D([], [], **line))

    def colour_bar(self, colours: ColorizingArtist, label: str, **options: Any) -> Colorbar:
        """One bar for all the panels. `options` go to `Figure.colorbar`."""
        if self.own:
            self._bar = margins.colour_bar(self.figure, colours, **options)
        else:
            self._bar = self.figure.colorbar(colours, ax=self.flat, **options)
        self._bar.set_label(fitted(label, self.rows * self.row_height - 0.4, lines=3))
        return self._bar

    def label(self, ax: Axes, x: str = "", y: str = "", always: bool = False) -> None:
        """Name the axes. Inner panels share the labels of the outer ones, unless `always`."""
        lowest = self.flat.index(ax) + self.columns >= len(self.flat)
        if x and (always or lowest or not self.own or self.columns < self.parts):
            ax.set_xlabel(fitted(x, self.panel_width - 0.3))
        if y and (not self.own or self.parts > 1 or self.flat.index(ax) % self.columns == 0):
            ax.set_ylabel(fitted(y, self.row_height))

    def _entitle(self) -> None:
        spanned = min(self.parts, self.columns) if self.own else 1
        room = self.panel_width * spanned - (0.55 if spanned == 1 else 1.6)
        for title, (ax, *_) in zip(self.titles, self.axes, strict=True):
            if title and not (self.own and len(self.titles) == 1):
                # A fixed y spares matplotlib from measuring every tick to place the title.
                ax.set_title(fitted(title, room, lines=3), loc="left", y=1)
        for ax in self.flat if self.own else ():
            ax.set_title("", y=1)

    def _letter(self) -> None:
        if not self.theme.letters or len(self.flat) == 1:
            return
        size = self.flat[0].title.get_fontsize()
        style: dict[str, Any] = {"weight": "bold", "ha": "right", "size": size, "gid": "letter"}
        for index, ax in enumerate(self.flat):
            letter = self.theme.letter(index)
            ax.annotate(letter, (0, 1), (-6, 5), "axes fraction", "offset points", **style)

    def _lay_out(self) -> None:
        figure = self.figure
        assert isinstance(figure, PaperFigure)
        extra = [self.note] if isinstance(self.note, str) else []
        figure.caption = _paragraph([self.subject, *self.remarks, *self.warnings, *extra])
        note = _paragraph([self.subject, *self.remarks, *extra]) if self.note else ""
        lines = max(len(ax.get_title("left").splitlines()) for ax in self.flat)
        lines = max(lines, bool(self.theme.letters))
        figure.set_figheight(
            self.rows * (self.row_height + lines * 1.2 * self.theme.font_size / 72)
        )
        margins.lay_out(figure, self.flat, self._keys, self._bar, _paragraph(self.warnings), note)

    def _annotate(self) -> None:
        ax = self.flat[0]
        place = self.theme.legend
        if self._keys and place != "none":
            inside = place if place in INSIDE else "best"
            margins.legend(ax, self._keys, 2.4, fontsize="small", loc=inside)
        if self.warnings:
            text = fitted(_paragraph(self.warnings), self.panel_width - 0.5, SMALL_TYPE, None)
            below: dict[str, Any] = {
                "xycoords": ("axes fraction", ax.xaxis.label),
                "textcoords": "offset points",
                "size": self.theme.small_size,
            }
            ax.annotate(text, (0, 0), (0, -4), va="top", usetex=False, **below)
        add_fallbacks(text for each in self.flat for text in each.findobj(Text))


def _shows_open_markers(ax: Axes) -> bool:
    lines = [line for line in ax.lines if line.get_gid() == "unreliable"]
    return any(
        ax.viewLim.contains(x, y) for line in lines for x, y in np.asarray(line.get_xydata())
    )


def _paragraph(sentences: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, sentences)))


def _given(ax: Where, count: int) -> list[Axes]:
    axes = list(np.ravel(np.asarray(ax, object)))
    if not all(isinstance(each, Axes) for each in axes):
        raise InputError(f"ax must be a matplotlib Axes or a list of them, but it is {ax!r:.60}.")
    if len(axes) != count:
        raise InputError(
            f"This figure has {count} panel{'s' if count > 1 else ''}, but ax holds {len(axes)}. "
            f"Select less, pass {count} axes, or leave ax out."
        )
    return axes


def _columns(count: int, parts: int, most: int) -> int:
    """The number of columns that leaves the fewest gaps, with panels not too narrow."""
    if parts > 1:
        return parts if parts <= most else 1
    if count <= min(most, 3):
        return count
    options = [2] if count == 4 else [3, 4]
    return min(most, min(options, key=lambda columns: -count % columns))
