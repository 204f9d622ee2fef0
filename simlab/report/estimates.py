"""A `Validation` as text for the terminal, and as CSV."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from simlab.core.text import series
from simlab.own_data.scoring import RECOMMENDED
from simlab.own_data.validation import Validation
from simlab.report.rounding import plain
from simlab.report.terminal import wrapped
from simlab.report.typeset import as_csv, as_text
from simlab.schemes.auto import has_groups

_DIGITS = 3
COLUMNS = ["estimator", "estimate", "fits", "status", "loss"]
COLUMNS += ["true_error_lower", "true_error_upper", "learner", "baseline"]
_WARNINGS = {
    "missing_class": "Some training sets lacked a class",
    "separated": "Some fits found the classes separated",
    "not_converged": "Some fits did not converge",
}


def text(found: Validation) -> str:
    """The headline, what bears on it, the comparisons, and then the other estimators."""
    blocks = [
        _headline(found),
        [*map(wrapped, _verdicts(found))],
        [wrapped(each, "Caution: ") for each in found.cautions],
        [wrapped(found.problem.dependence.text())],
        _differences(found),
        _others(found),
        [*map(wrapped, [*_method(found), *_warnings(found), *found.notes])],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def csv(found: Validation, with_headline: bool = True) -> str:
    """A row for each learner, loss and estimator. The interval and baseline are the headline's."""
    ends = {"lower": "true_error_lower", "upper": "true_error_upper"}
    headline = found.headline.rename(columns=ends)
    frame = found.estimates.reset_index("estimator").join(headline[[*ends.values(), "baseline"]])
    if with_headline:
        frame = pd.concat([headline.assign(estimator=RECOMMENDED), frame])
    order = np.argsort(headline.index.get_indexer(frame.index), kind="stable")
    return frame_as_csv(frame.iloc[order].reset_index()[COLUMNS])


def frame_as_csv(frame: pd.DataFrame) -> str:
    cells = frame.astype(object).where(frame.notna(), "")
    return as_csv([frame.columns, *cells.to_numpy()])


def _number(value: float) -> str:
    return plain(value, _DIGITS) or "-"


def _interval(row: Any) -> str:
    return "none" if np.isnan(row.lower) else f"{_number(row.lower)} to {_number(row.upper)}"


def _headline(found: Validation) -> list[str]:
    rows = [["loss", "learner", "estimate", "95% interval", "baseline"]]
    for _, row in found.headline.reset_index().iterrows():
        numbers = _number(row.estimate), _interval(row), _number(row.baseline)
        rows.append([row.loss, row.learner, *numbers])
    return ["Recommended estimate for new data:", *as_text(rows, (2, 3, 4))]


def _verdicts(found: Validation) -> Iterator[str]:
    losses = found.methods.losses
    rows = found.headline.dropna(subset=["estimate", "baseline"]).reset_index()
    rows = rows.loc[[losses[name].traits.ideal is None for name in rows["loss"]]]
    ahead = [
        losses[row["loss"]].badness(row["estimate"]) < losses[row["loss"]].badness(row["baseline"])
        for _, row in rows.iterrows()
    ]
    for learner, own in rows.assign(ahead=np.array(ahead)).groupby("learner", sort=False):
        yield f"{learner} {_verdict(own.set_index('loss'))}."
    if not found.headline.query("loss == 'auc' and upper < 0.5").empty:
        yield "With no signal, a held-out AUC can fall far below 0.5 by chance. Read it as 0.5."
    yield from _reasons(found.headline.reset_index())


def _verdict(by_loss: pd.DataFrame) -> str:
    """A better estimate that is not shown to be better is told apart from one that is no better."""
    tested = by_loss.dropna(subset="beats_baseline")
    won = tested.index[tested["beats_baseline"]]
    unclear = tested.index.drop(won)
    if len(won) and len(unclear):
        return f"beats the baseline by {series(won)}, but not clearly by {series(unclear)}"
    if len(won):
        return "beats the baseline, which uses no inputs"
    if not by_loss["ahead"].any():
        return "does not beat the baseline: its estimate is no better than that of using no inputs"
    by = "" if by_loss["ahead"].all() else f" by {series(by_loss.index[by_loss['ahead']])}"
    if tested["ahead"].any():
        return (
            f"does not clearly beat the baseline: its estimate is better{by}, but the gap is too "
            "uncertain to count on for new data"
        )
    return f"has a better estimate than the baseline{by}, but no interval says how sure that is"


def _reasons(headline: pd.DataFrame) -> Iterator[str]:
    """Why intervals are missing, and for which losses and learners unless it is for all."""
    for reason, rows in headline.query("no_interval != ''").groupby("no_interval", sort=False):
        some = [
            series(rows[key].unique())
            for key in ("loss", "learner")
            if rows[key].nunique() < headline[key].nunique()
        ]
        yield f"For {' of '.join(some)}: {reason}" if some else str(reason)


def _differences(found: Validation) -> list[str]:
    if found.differences.empty:
        return []
    rows = [["loss", "learners", "better", "difference", "interval"]]
    for _, row in found.differences.reset_index().iterrows():
        loss = found.methods.losses[row.loss]
        better = "untested" if np.isnan(row.lower) else "unclear"
        if (row.lower > 0 or row.upper < 0) and loss.traits.ideal is None:
            better = row.learner if (row.estimate > 0) == loss.greater_is_better else row.other
        pair = f"{row.learner} - {row.other}"
        rows.append([row.loss, pair, better, _number(row.estimate), _interval(row)])
    together = (
        f"s that hold at 95% for all {len(rows) - 1} together" if len(rows) > 2 else " at 95%"
    )
    paired = f" Paired interval{together}:" if found.differences["lower"].notna().any() else ""
    return [f"Which is better?{paired}", *as_text(rows, (3, 4))]


def _others(found: Validation) -> list[str]:
    lines = []
    for learner, own in found.estimates.groupby("learner", sort=False):
        losses = [name for name in found.methods.losses if name in own.index.unique("loss")]
        rows = [["estimator", *losses, "fits"]]
        for name, cells in own.groupby("estimator", sort=False):
            values = cells["estimate"].droplevel(["learner", "estimator"]).reindex(losses)
            label = f"{name!s} (shuffled)" if name in found.shuffled else str(name)
            rows.append([label, *map(_number, values), f"{cells['fits'].max():,}"])
        lines += [
            "",
            wrapped(f"Other estimators, for {learner}:"),
            *as_text(rows, range(1, len(rows[0]))),
        ]
    return lines[1:]


def _method(found: Validation) -> Iterator[str]:
    data = found.problem.data
    how = "repeated cross-validation"
    others = " of other groups" if has_groups(data) else ""
    if data.times is not None:
        how = "forward validation on the later half" + others
    elif data.sites is not None:
        how = "cross-validation of regions" + others
    elif data.groups is not None:
        how += " of whole groups"
    guesses = found.guesses
    guess = f"whichever does best of {series(guesses)}" if len(guesses) > 1 else series(guesses)
    if found.headline["lower"].notna().any():
        how += ", and its interval is for the model fitted to all rows"
    yield f"The recommended estimate is by {how}. The baseline predicts {guess}."
    if found.shuffled:
        unseen = "new regions" if data.times is None else "later rows"
        yield (
            "A shuffled estimator tests rows whose neighbours it trains on, so it may well be too "
            f"good for {unseen}."
        )
    if data.times is not None and has_groups(data):
        yield "Other splits by time ignore the groups, so they are for later rows of known groups."
    if greater := [name for name, loss in found.methods.losses.items() if loss.greater_is_better]:
        yield f"Greater is better for {series(greater)}."
    for label, learner in found.methods.learners.items():
        if label != str(learner):
            yield f"{label} is {learner}."
        if tuner := learner.traits.tuner:
            yield f"{label} is tuned for {tuner.criterion(data).name} inside every training set."
    if "optimism" in found.estimates.index.unique("estimator"):
        yield "optimism suits linear and logistic models, and is too good for knn or trees."


def _warnings(found: Validation) -> Iterator[str]:
    statuses = {*found.headline["status"], *found.estimates["status"]}
    yield from (f"{sentence}." for status, sentence in _WARNINGS.items() if status in statuses)
