"""Figures as files that a journal accepts and that are the same on every run."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from simlab.core.errors import InputError
from simlab.plots.captions import caption_files, replaceable, signature
from simlab.plots.style import house_style
from simlab.plots.themes import FORMATS, current

_FILES: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.hashsalt": "simlab"}
UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


class PaperFigure(Figure):
    """A figure outside pyplot, which keeps the theme that it was drawn in.

    `caption` is plain unwrapped text. On screen it is the `note`, in the lowest `note_height`
    inches, except for its warnings, which stand above that.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.theme = current()
        self.caption = ""
        self.note: Text | None = None
        self.note_height = 0.0

    def draw(self, renderer: RendererBase) -> None:
        with house_style(self.theme):  # ticks are made when they are first drawn
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context(_FILES):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Notebooks show a plain Figure only once pyplot has started."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=220)
        return image.getvalue(), {"width": round(110 * self.get_figwidth())}


def save(
    figure: Figure,
    path: str | PathLike[str],
    formats: str | Sequence[str] | None = None,
    *,
    dpi: int | None = None,
) -> list[Path]:
    """Write `path.pdf`, `path.png` or `path.svg`, making the folder, and give the images' paths.

    The caption is left out of the images, but for its warnings, and goes to `path.txt` and
    `path.caption.tex`, unless those are someone else's files. PDFs embed TrueType fonts and no file
    carries a date. `dpi` is the PNG's resolution; point clouds inside the other formats get at
    least 300. The defaults are the theme's: PDF and PNG, at 200.
    """
    if not isinstance(figure, Figure):
        raise InputError(
            f"save needs a matplotlib Figure, but got a {type(figure).__name__}. "
            "Return the figure itself; that of an Axes is ax.figure."
        )
    given: dict[str, Any] = {"formats": formats, "dpi": dpi}
    theme = replace(current(), **{k: value for k, value in given.items() if value is not None})
    stem = Path(path)
    stem = stem.with_suffix("") if stem.suffix[1:] in FORMATS else stem
    stem.parent.mkdir(parents=True, exist_ok=True)
    files = [stem.with_name(f"{stem.name}.{kind}") for kind in theme.formats]
    captions = {}
    if isinstance(figure, PaperFigure):
        captions = replaceable(stem, caption_files(figure.caption, figure.theme.math))
    keywords = {"Keywords": " ".join(map(signature, captions.values()))} if captions else {}
    with matplotlib.rc_context(_FILES), _without_note(figure) as box:
        for kind, file in zip(theme.formats, files, strict=True):
            dots = theme.dpi if kind == "png" else max(theme.dpi, 300)
            metadata = {**UNDATED.get(kind, {}), **keywords}
            figure.savefig(file, format=kind, dpi=dots, metadata=metadata, bbox_inches=box)
    for file, content in captions.items():
        file.write_bytes(content)
    return files


@contextmanager
def _without_note(figure: Figure) -> Iterator[Bbox | None]:
    """Hide the note, unless the theme keeps it, and give the part of the figure above it."""
    kept = current().caption
    if kept or not isinstance(figure, PaperFigure) or figure.theme.caption or not figure.note:
        yield None
    else:
        figure.note.set_visible(False)
        try:
            yield Bbox.from_extents(0, figure.note_height, *figure.get_size_inches())
        finally:
            figure.note.set_visible(True)
