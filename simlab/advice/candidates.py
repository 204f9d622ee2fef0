"""The estimators that suit independent rows, groups or a series, and where the model is used."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simlab.advice.dependent import AHEAD
from simlab.core.data import Data
from simlab.estimators import BlockedKFold, Estimator, HoldOut, KFold, RollingOrigin
from simlab.losses import Loss
from simlab.own_data.named import named_estimators

_NAMES = {
    "holdout": "a 70/30 hold-out",
    "5-fold": "5-fold cross-validation",
    "10-fold": "10-fold cross-validation",
    "5x10-fold": "10-fold cross-validation repeated 5 times",
    "loo": "leave-one-out",
    "632+": "the .632+ bootstrap",
}
_ORIGINS = 10


class Entrant(NamedTuple):
    name: str  # in a sentence
    estimator: Estimator


@dataclass(frozen=True)
class Shortlist:
    """For datasets of one kind, and one loss."""

    deployment: str  # the rows on which the model will be used
    ranked: dict[str, Entrant]
    usual: Entrant  # whose precision is planned for
    checks: dict[str, Estimator]  # whose values on a table its look-alikes must reproduce
    keyword: str = ""  # of `estimate`, by which the rows' dependence is given


def candidates(data: Data, loss: Loss) -> Shortlist:
    """For datasets like the first of these."""
    shuffled = KFold(10, stratify=data.classes > 0)
    if data.times is not None:
        ranked = _in_order(len(np.unique(data.times[0])))
        checks = {"blocked": ranked["10-blocks"].estimator, "shuffled": shuffled}
        future = f"the next {AHEAD} rows of the series"
        return Shortlist(future, ranked, ranked["rolling"], checks, "times")
    usual = named_estimators(data.task)
    suffix = "" if data.groups is None else " by group"
    ranked = {
        label: Entrant(name + suffix, _scored_as_usual(usual[label], loss))
        for label, name in _NAMES.items()
    }
    if data.groups is None:
        return Shortlist("new rows", ranked, ranked["5-fold"], {"10-fold": shuffled})
    checks = {
        "by group": replace(shuffled, k=min(10, len(np.unique(data.groups[0])))),
        "shuffled": replace(shuffled, grouped=False),
    }
    return Shortlist("new groups", ranked, ranked["5-fold"], checks, "groups")


def _scored_as_usual(scheme: Estimator, loss: Loss) -> Estimator:
    """A metric of a whole set is taken fold by fold, as scikit-learn will take it."""
    if isinstance(scheme, KFold) and not loss.pointwise:
        return replace(scheme, average="folds")
    return scheme


def _in_order(times: int) -> dict[str, Entrant]:
    def rolling(initial: float) -> RollingOrigin:
        return RollingOrigin(initial, step=math.ceil(times * (1 - initial) / _ORIGINS))

    most = min(10, times)
    return {
        "last-30%": Entrant("a hold-out of the last 30%", HoldOut(shuffle=False)),
        "rolling": Entrant("a rolling origin over the later half", rolling(0.5)),
        "rolling-late": Entrant("a rolling origin over the last fifth", rolling(0.8)),
        "5-blocks": Entrant("cross-validation in 5 blocks of time", BlockedKFold(5)),
        "10-blocks": Entrant(f"cross-validation in {most} blocks of time", BlockedKFold(most)),
    }
