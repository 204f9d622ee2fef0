"""Figures of held-out predictions for two classes: the ROC curve and calibration."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from simlab.core.data import Array
from simlab.core.errors import InputError
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.style import DASHES, GUIDE, Look, theme_colour

_RATES = np.linspace(0, 1, 401)
_ROWS_A_BIN = 20


def roc(
    predictions: pd.DataFrame,
    positive: Any = None,
    *,
    independent: bool = True,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
) -> Figure:
    """Each learner's ROC curve, from `Validation.predictions()`.

    It is the mean of the repeats' curves, whose training sets all have the same class counts.
    Unless the rows are `independent` they do not, and it is the mean of the test sets' own curves,
    weighted by their pairs. `positive` is by default the later label.
    """
    positive = _positive(predictions, positive)
    part = "repeat" if independent else "split"
    with Sheet([""], ax, width, note, height=2.9) as sheet:
        (here,) = sheet.flat
        _diagonal(here, 1)
        for index, (learner, own) in enumerate(predictions.groupby("learner", sort=False)):
            scores = own.filter([f"probability_{positive}", f"score_{positive}"]).dropna(
                axis="columns", how="all"
            )
            if scores.empty or scores.isna().any(axis=None):
                sheet.warnings.append(f"{learner} has no scores for some rows, and is not drawn.")
                continue
            events = (own["observed"] == positive).to_numpy()
            curve = mean_curve(scores.to_numpy()[:, 0], events, own[part].to_numpy())
            dashes = DASHES[index % len(DASHES)]
            style: dict[str, Any] = {"color": theme_colour(index), "ls": dashes, "lw": 1.3}
            here.plot([0, *_RATES], [0, *curve], gid=str(learner), clip_on=False, **style)
            sheet.key(str(learner), **style)
        sheet.label(here, x="1 \N{MINUS SIGN} specificity", y="Sensitivity")
        sheet.subject = f"Held-out ROC curve for the class {positive!r}, averaged over {part}s."
    return sheet.figure


def mean_curve(scores: Array, events: Array, splits: Array) -> Array:
    """The sensitivity at each of `_RATES`. Its area is the AUC within the splits."""
    curves = []
    pairs = []
    for rows in pd.Series(splits).groupby(splits).indices.values():
        ranks = np.unique(-scores[rows], return_inverse=True)[1]
        hits = np.append(0, np.bincount(ranks, events[rows]).cumsum())
        alarms = np.append(0, np.bincount(ranks, ~events[rows]).cumsum())
        if hits[-1] and alarms[-1]:
            curves.append(np.interp(_RATES, alarms / alarms[-1], hits / hits[-1]))
            pairs.append(hits[-1] * alarms[-1])
    if not curves:
        raise InputError("No held-out set holds both classes, so there is no ROC curve to draw.")
    return np.average(curves, axis=0, weights=pairs)


def calibration(
    predictions: pd.DataFrame,
    positive: Any = None,
    *,
    independent: bool = True,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
) -> Figure:
    """The share of events against the predicted probability, in up to ten bins of equal size.

    It uses the first repeat of `Validation.predictions()`. Wilson's 95% intervals are drawn only
    for `independent` rows.
    """
    positive = _positive(predictions, positive)
    column = f"probability_{positive}"
    if column not in predictions:
        raise InputError(
            "Calibration needs probabilities, but no learner gives any. Use one such as logistic."
        )
    first = predictions[predictions["repeat"] == 1]
    with Sheet([""], ax, width, note, height=2.9) as sheet:
        (here,) = sheet.flat
        top = 0.0
        for index, (learner, own) in enumerate(first.groupby("learner", sort=False)):
            if own[column].isna().any():
                sheet.warnings.append(f"{learner} lacks probabilities, and is not drawn.")
                continue
            bins = _bins(own[column], own["observed"] == positive)
            style = Look.numbered(index).points(linestyle="-")
            here.plot(bins.predicted, bins.observed, gid=str(learner), clip_on=False, **style)
            if independent:
                here.vlines(bins.predicted, bins.lower, bins.upper, theme_colour(index), lw=0.6)
            sheet.key(str(learner), **style)
            top = max(top, bins.to_numpy().max())
        _diagonal(here, min(1, 1.1 * top) or 1)
        sheet.label(here, x="Predicted probability", y="Observed share")
        sheet.subject = f"Calibration of held-out probabilities of the class {positive!r}."
        if independent:
            sheet.remarks.append("Bars are 95% Wilson intervals.")
    return sheet.figure


def _bins(probabilities: "pd.Series[float]", events: "pd.Series[bool]") -> pd.DataFrame:
    count = int(np.clip(len(events) // _ROWS_A_BIN, 2, 10))
    place = np.ceil(count * probabilities.rank(pct=True))  # tied rows share a bin
    rows = []
    for _, own in events.groupby(np.asarray(place)):
        interval = stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
        rows.append((probabilities[own.index].mean(), own.mean(), *interval))
    return pd.DataFrame(rows, columns=["predicted", "observed", "lower", "upper"])


def _positive(predictions: pd.DataFrame, positive: Any) -> Any:
    classes = sorted(set(predictions["observed"].tolist()))
    if len(classes) != 2:
        raise InputError(
            f"This figure is for two classes, but the target has {len(classes):,} values."
        )
    if positive is not None and positive not in classes:
        raise InputError(f"The positive class {positive!r} is not among {classes}. Give one.")
    return classes[1 if positive is None else classes.index(positive)]


def _diagonal(ax: Axes, top: float) -> None:
    ax.plot([0, top], [0, top], color=GUIDE, linewidth=0.6, linestyle=":", zorder=0)
    ax.set(xlim=(0, top), ylim=(0, top))
