"""Published values, laid over ours."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from simlab.claims.selectors import dimension, matches
from simlab.core.errors import InputError, number
from simlab.plots.sheet import Sheet
from simlab.plots.style import TRUTH
from simlab.plots.view import View

#: Rows such as {"estimator": "5-fold", "n": 50, "bias": 0.1}.
Points = pd.DataFrame | Iterable[Mapping[str, Any]] | None
PUBLISHED = "Published"
RING: dict[str, Any] = {"marker": "o", "ms": 7.5, "mew": 0.8, "mfc": "none", "ls": "none"}


def mark_published(ax: Axes, x: ArrayLike, y: ArrayLike, color: str = TRUTH) -> None:
    """Published values as rings, each of which holds our point if the two agree."""
    ax.plot(x, y, color=color, label=PUBLISHED, gid="published", zorder=4, **RING)


class Overlay:
    """Published points. Each names measures and, by selectors, the one cell that they are for."""

    def __init__(self, view: View, points: Points, measures: Iterable[str], target: str) -> None:
        rows: Any = points.to_dict("records") if isinstance(points, pd.DataFrame) else points
        if rows is None:
            rows = []
        rows = list(rows) if isinstance(rows, Iterable) else [rows]
        if not all(isinstance(row, Mapping) for row in rows):
            raise InputError(
                f"published= takes a DataFrame or a list of dicts, but got {points!r:.80}. "
                "Write, for example, published=[{'estimator': '5-fold', 'n': 50, 'bias': 0.1}]."
            )
        self.view = view
        self.measures = set(measures)
        self.target = target
        self.rows = [{k: v for k, v in row.items() if not np.all(pd.isna(v))} for row in rows]
        self._drawn = self._withheld = False

    def onto(self, measured: xr.Dataset, asked: str, shown: str, sheet: Sheet) -> xr.Dataset:
        """The values of the measure `shown`, with a variable `published` if there are any."""
        if shown != asked and any(asked in row for row in self.rows):
            sheet.warnings.append("Published values are left out where medians replace means.")
            self._withheld = True
        values = xr.full_like(measured["value"], np.nan)
        for row in self.rows:
            if shown in row and (cell := self._cell(row, values)) is not None:
                if values[cell].notnull():
                    raise InputError(f"Two published values are for the cell of {row}. Keep one.")
                values[cell] = number(f"The published {shown}", row[shown])
        if values.isnull().all():
            return measured
        self._drawn = True
        return measured.assign(published=values)

    def explain(self, sheet: Sheet) -> None:
        """Add the legend's entry, last. Points of which none is shown are a mistake."""
        if self._drawn:
            sheet.key(PUBLISHED, color=TRUTH, **RING)
        if self.rows and not (self._drawn or self._withheld):
            raise InputError(
                f"No published value is for a measure and a cell that this figure shows; the first "
                f"is {self.rows[0]}. Name its measure with measure=, or loosen a selector."
            )

    def _cell(self, row: Mapping[str, Any], values: xr.DataArray) -> dict[Any, int] | None:
        """The position of a point, or None if the figure does not show it."""
        if row.get("target", self.target) != self.target:
            return None
        whole = self.view.whole
        masks = {dim: np.full(whole.sizes[dim], True) for dim in values.dims}
        for key in row.keys() - self.measures - {"target"}:
            mask = matches(whole, key, row[key])
            if (dim := dimension(whole, key)) in masks:
                masks[dim] &= mask
        shown = {
            dim: np.flatnonzero(np.isin(values[dim].values, whole[dim].values[mask]))
            for dim, mask in masks.items()
        }
        if not all(map(len, shown.values())):
            return None
        for dim, positions in shown.items():
            if len(positions) > 1:
                raise InputError(
                    f"The published point {row} fits {len(positions)} values of {dim}, but must "
                    f"name one. Add, for example, {dim!r}: {values[dim].values.tolist()[0]!r}."
                )
        return {dim: int(positions[0]) for dim, positions in shown.items()}
