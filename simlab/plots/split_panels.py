"""One estimator's panel in a diagram of splits: a strip for each fit, or a map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from simlab.core.data import Array, Data
from simlab.plots.style import GUIDE
from simlab.plots.themes import current
from simlab.schemes import Plan
from simlab.schemes.times import time_ranks

_TRAIN = (0.84, 0.84, 0.84)
_MOST_STRIPS = 30
_MOST_MAPS = 5
_MARGIN = 0.06  # around the sites of a map, whose longer side is 1


class SplitPanel:
    """The `counts` (S, n) of some fits' training rows, and which rows they are `tested` on."""

    def __init__(self, plan: Plan) -> None:
        self.counts = plan.counts()[0]
        self.tested = np.ones(self.counts.shape, bool)
        if plan.test is not None:
            self.tested = (plan.test[0][:, :, None] == np.arange(plan.n)).any(1)
        elif not plan.is_full:  # a resample is tested on what it left out
            self.tested = self.counts == 0
        self.unused = ~self.tested & (self.counts == 0)


class Strips(SplitPanel):
    """A cell for each row, in order of time."""

    def __init__(self, plan: Plan, data: Data) -> None:
        super().__init__(plan[:, :_MOST_STRIPS])
        self.order = np.argsort(time_ranks(data), kind="stable")
        self.height = min(0.12 * len(self.counts), 1.4)
        self.axis = "Row" if data.times is None else "Row, in order of time"
        cut = plan.shape[1] > _MOST_STRIPS
        self.omission = f"At most the first {_MOST_STRIPS} fits are drawn." if cut else ""

    def draw(self, ax: Axes, colour: str) -> None:
        splits, n = self.counts.shape
        image = np.array(_TRAIN) ** self.counts[..., None]
        image[self.tested] = to_rgb(colour)
        image[self.tested & (self.counts > 0)] = 0.5 + np.array(to_rgb(colour)) / 2
        edges = np.arange(n + 1) + 0.5, np.arange(splits + 1) + 0.5
        ax.pcolormesh(*edges, image[:, self.order], edgecolors="white", linewidth=min(0.4, 10 / n))
        split, row = np.nonzero(self.unused[:, self.order])
        size = min(3, 110 / n, 45 * self.height / splits)
        ax.plot(row + 1, split + 1, "x", color=GUIDE, ms=size, mew=size / 7, gid="unused")
        ax.set(xticks=[1, n], yticks=sorted({1, splits}), xlim=(0.5, n + 0.5))
        ax.set_ylim(splits + 0.5, 0.5)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)


class Maps(SplitPanel):
    """Maps side by side, of the first two coordinates, for fits that are spread over the plan."""

    height = 0.62
    axis = ""

    def __init__(self, plan: Plan, data: Data) -> None:
        assert data.sites is not None
        splits = plan.shape[1]
        shown = min(splits, _MOST_MAPS)
        super().__init__(plan[:, np.arange(shown) * splits // shown])
        self.sites = _in_unit_square(data.sites[0])
        cut = splits > shown
        self.omission = f"At most {_MOST_MAPS} of an estimator's maps are drawn." if cut else ""

    def draw(self, ax: Axes, colour: str) -> None:
        size = float(np.clip(22 / np.sqrt(len(self.sites)), 0.7, 3.5))
        tested_size = size if self.tested.sum(1).max() > 1 else 4
        styles: dict[str, tuple[Array, dict[str, Any]]] = {
            "training": (self.counts > 0, {"marker": "o", "color": "0.72", "ms": size, "mew": 0}),
            "unused": (self.unused, {"marker": "x", "color": "0.2", "ms": size, "mew": size / 6}),
            "tested": (self.tested, {"marker": "o", "color": colour, "ms": tested_size, "mew": 0}),
        }
        side = 1 + 2 * _MARGIN
        pitch = side + _MARGIN
        for name, (members, style) in styles.items():
            split, row = np.nonzero(members)
            east, north = self.sites[row].T
            ax.plot(east + pitch * split, north, linestyle="none", gid=name, **style)
        for left in pitch * np.arange(len(self.counts)) - _MARGIN:
            frame = Rectangle((left, -_MARGIN), side, side, fill=False, color=GUIDE, linewidth=0.4)
            ax.add_patch(frame).set_clip_on(False)
        ax.set(xlim=(-_MARGIN, pitch * _MOST_MAPS - 2 * _MARGIN), xticks=[])
        ax.set(ylim=(-_MARGIN, 1 + _MARGIN), yticks=[])
        ax.set_aspect("equal", anchor="NW")
        ax.spines[:].set_visible(False)


def _in_unit_square(sites: Array) -> Array:
    """(n, 2): centred, and scaled alike in both directions."""
    plane = np.pad(sites, [(0, 0), (0, 1)])[:, :2]
    middle = (plane.min(0) + plane.max(0)) / 2
    return 0.5 + (plane - middle) / (np.ptp(plane, axis=0).max() or 1)


def legend(panels: Sequence[Strips | Maps]) -> str:
    """A sentence on how to read these panels."""
    kinds = dict.fromkeys("map" if isinstance(panel, Maps) else "strip" for panel in panels)
    trained, tested = ("light", "black") if current().greyscale else ("grey", "coloured")
    sentence = f"Each {' or '.join(kinds)} is one fit, which trains on the {trained} rows"
    if any(panel.counts.max() > 1 for panel in panels):
        sentence += " (darker if drawn more often)"
    sentence += f" and is tested on the {tested} ones"
    if any((panel.tested & (panel.counts > 0)).any() for panel in panels):
        sentence += f"; {'mid-grey' if current().greyscale else 'pale'} rows serve for both"
    if any(panel.unused.any() for panel in panels):
        sentence += "; crosses serve for neither"
    return f"{sentence}."
