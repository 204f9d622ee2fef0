"""How far a table's estimate will be from the loss on the rows that come next.

The true error is a mean over every row that could come, and may hang on rows, groups or spells too
rare for the table to hold. The loss on a limited number of new rows seldom does, so it has
quantiles that a table can show.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from simlab.advice.candidates import candidates
from simlab.advice.dependent import AHEAD
from simlab.advice.running import Running, title
from simlab.core.data import Array, Data
from simlab.estimators import Estimator
from simlab.estimators.fold_spread import FoldSpread
from simlab.estimators.intervals.factors import is_bounded
from simlab.generators.followed import Followed
from simlab.losses import Loss
from simlab.own_data.estimation import estimates_on
from simlab.report.rounding import plain
from simlab.study import Study

SHARE = 0.8  # of studies, whose miss is within the bound
_FEWEST_UNITS = 10
_FEWEST_REPLICATES = 50
_MOST_UNEVEN = 0.99  # the quantile of the look-alikes' spread that the table's must not pass


@dataclass(frozen=True)
class Miss:
    """In 80% of studies, the loss on the new `rows` is within `bound` of the estimate.

    A `relative` bound is a factor. If the table cannot support one it is NaN, with a `reason`.
    """

    rows: str
    relative: bool
    bound: float = math.nan
    reason: str = ""

    def text(self, loss: Loss) -> str:
        if self.reason:
            return f"How far off it will be cannot be said: {self.reason}."
        bound = plain(self.bound, 2)
        if self.relative:
            bound = f"a factor of {plain(1 + float(plain(self.bound - 1, 2)), 6)}"
        return (
            f"In {SHARE:.0%} of studies like yours, the model's {title(loss)} on {self.rows} is "
            f"within {bound} of that estimate. Its distance from the true, long-run value is not "
            "given: that can hang on cases too rare for the table to show."
        )


def shows_true_error(data: Data, loss: Loss) -> bool:
    """Whether what the table lacks can add little to the true error, so that an RMSE is due."""
    return is_bounded(data, loss) and data.groups is None and data.times is None


def predicted_miss(study: Study, scheme: Estimator, data: Data, running: Running) -> Miss:
    """For the table `data`, whose look-alikes, learner and loss are the study's.

    The bound is the look-alikes' own quantile, widened in proportion if the table's folds differ
    more than theirs typically do.
    """
    (learner,) = study.methods.learners.values()
    (loss,) = study.methods.losses.values()
    count, rows = _new_rows(data)
    miss = Miss(rows, relative=loss.bounds(data.classes) == (0, math.inf))
    for name, units in {"groups": data.groups, "times": data.times}.items():
        if units is not None and len(np.unique(units)) < _FEWEST_UNITS:
            return replace(miss, reason=f"that takes at least {_FEWEST_UNITS} distinct {name}")
    spread = FoldSpread(next(iter(candidates(data, loss).checks.values())), miss.relative)
    followed = {label: Followed(each, count) for label, each in study.generators.items()}
    estimators = {"scheme": scheme, "spread": spread}
    replicates = max(study.replicates, _FEWEST_REPLICATES)
    trial = Study(followed, data.n, learner, estimators, replicates, study.seed, loss)
    results = running.run(trial, "Scoring on new rows")
    estimates = results.estimate.sel(estimator="scheme").values.ravel()
    misses = distance(estimates, results.true_error.values.ravel(), miss.relative)
    bound = np.quantile(misses, SHARE, method="higher")
    spreads = results.estimate.sel(estimator="spread").to_series()
    (own,) = estimates_on(data, learner, {"spread": spread}, loss, study.seed)
    if np.isinf(bound) or np.isnan(own):
        return replace(miss, reason=f"the {title(loss)} is too often undefined on so few rows")
    if own > spreads.quantile(_MOST_UNEVEN):
        reason = f"the {title(loss)} differs more between the table's folds than the look-alikes'"
        return replace(miss, reason=reason)
    if own > spreads.median() > 0:
        bound *= own / spreads.median()
    return replace(miss, bound=float(np.exp(bound) if miss.relative else bound))


def _new_rows(data: Data) -> tuple[int, str]:
    """How many, and in words."""
    if data.times is not None:
        return AHEAD, f"the next {AHEAD} rows of the series"
    if data.groups is not None:
        return data.n, f"{len(np.unique(data.groups)):,} new groups"
    return data.n, f"{data.n:,} new rows"


def distance(estimates: Array, values: Array, relative: bool) -> Array:
    """The absolute difference, of the logarithms if `relative`. Infinite where undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        differences = np.log(values / estimates) if relative else values - estimates
    return np.where(np.isnan(differences), np.inf, np.abs(differences))
