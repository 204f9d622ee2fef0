"""The theme as Matplotlib's settings, and the one colour and marker that each estimator keeps."""

import ast
import json
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count
from typing import Any

import matplotlib
import numpy as np
import xarray as xr
from matplotlib.colors import to_hex, to_rgb

from simlab.plots.themes import Theme, current

#: The size of ticks, legends and notes, by the name under which it follows the theme.
SMALL_TYPE = "medium"
TRUTH = "#000000"
GUIDE = "#777777"
#: A line to read the data against, such as the Bayes error.
DASHED: dict[str, Any] = {"color": GUIDE, "linestyle": "--", "linewidth": 0.8}
# One more than the colours, so that pairs do not repeat before 110 estimators.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*")
DASHES = ("-", "--", ":", "-.", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
# The usual estimators look the same in every study.
_RESERVED = {
    "KFold(k=10)": 0,
    "HoldOut": 1,
    "LeaveOneOut": 2,
    "KFold(k=5)": 3,
    "Training": 4,
    "Bootstrap632Plus": 6,
    "Bootstrap632": 7,
    "OutOfBag": 8,
}
_SETTINGS: Any = {
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), SMALL_TYPE),
    "lines.linewidth": 1.0,
    "axes.titlepad": 5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    **{f"{axis}tick.major.{key}": v for axis in "xy" for key, v in (("width", 0.6), ("size", 2.5))},
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "text.usetex": False,
    "text.parse_math": True,
}


def house_style(theme: Theme) -> AbstractContextManager[None]:
    """Our settings for the length of a `with` block. Unless set, the font stays the user's."""
    settings = _SETTINGS | {
        "font.size": theme.small_size,
        "axes.titlesize": theme.font_size,
        "axes.labelsize": theme.font_size,
        "axes.prop_cycle": f"cycler(color={list(theme.colors)})",
    }
    if theme.greyscale:
        settings["image.cmap"] = "gray_r"
    if theme.font:
        pattern = re.sub(r"([-:,\\])", r"\\\1", theme.font)
        shapes = {"rm": "", "cal": ":italic", "it": ":italic", "bf": ":bold"}
        settings |= {f"mathtext.{key}": pattern + shape for key, shape in shapes.items()}
        settings |= {"font.family": [theme.font, "DejaVu Sans"], "mathtext.fontset": "custom"}
    return matplotlib.rc_context(settings)


def theme_colour(index: int) -> str:
    """The theme's colours repeat without end."""
    colours = current().colors
    return colours[index % len(colours)]


def paler(colour: str, share: float) -> str:
    """A colour mixed with this share of white."""
    red, green, blue = (1 - share) * np.array(to_rgb(colour)) + share
    return to_hex((red, green, blue))


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dashes: Any = "-"

    @classmethod
    def numbered(cls, index: int, variant: int = 0) -> "Look":
        """Variants share a colour. Dashes tell apart what colour does not."""
        turn = index if current().greyscale else index // len(current().colors)
        marker = MARKERS[(index + 5 * variant) % len(MARKERS)]
        return cls(theme_colour(index), marker, DASHES[(turn + variant) % len(DASHES)])

    def points(self, **changes: Any) -> dict[str, Any]:
        """Keywords for `Axes.plot`. A solid line gets this look's dashes."""
        sizes = {"markersize": 3.8, "markeredgewidth": 0.7, "linewidth": 1.0, "linestyle": "none"}
        if changes.get("linestyle") == "-":
            changes["linestyle"] = self.dashes
        return {"color": self.colour, "marker": self.marker} | sizes | changes


def typed(results: xr.Dataset, dim: str) -> dict[str, str]:
    """Each label of `dim` in the whole study, even once it is sliced, and how it was typed."""
    stored = json.loads(results.attrs.get("specification", "{}")).get(f"{dim}s", {})
    texts = {label: str(entry["text"]) for label, entry in stored.items()}
    present = np.atleast_1d(results[dim].values).tolist()
    return texts | {label: str(label) for label in present if label not in texts}


def looks(results: xr.Dataset) -> dict[str, Look]:
    """The colour, marker and dashes of each estimator, whichever of them a figure draws."""
    return looks_of(typed(results, "estimator"))


def looks_of(texts: dict[str, str]) -> dict[str, Look]:
    """An estimator takes the colour of the one that it wraps, and a marker of its own."""
    families: dict[str, list[str]] = {}
    for label, text in texts.items():
        families.setdefault(_innermost(text), []).append(label)
    places: dict[str, int] = {}
    for base in families:
        place = _RESERVED.get(base, _RESERVED.get(base.split("(")[0]))
        if place is not None and place not in places.values():
            places[base] = place
    free = (place for place in count() if place not in places.values())
    found: dict[str, Look] = {}
    for base, labels in families.items():
        place = places[base] if base in places else next(free)
        bare_first = sorted(labels, key=lambda label: texts[label] != base)
        found |= {label: Look.numbered(place, i) for i, label in enumerate(bare_first)}
    return {label: found[label] for label in texts}


def _innermost(text: str) -> str:
    """A component prints the one that it wraps as its only unnamed argument."""
    try:
        call = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError):  # as where a setting prints as <3 x 3 array>
        return text
    while isinstance(call, ast.Call) and call.args and isinstance(call.args[0], ast.Call):
        call = call.args[0]
    return ast.get_source_segment(text, call) or text
