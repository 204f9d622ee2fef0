"""Error estimates for one real dataset."""

import json
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from simlab.core.data import Array, Data
from simlab.core.errors import whole
from simlab.engine.methods import Methods
from simlab.estimators import (
    BlockedKFold,
    Estimator,
    HoldOut,
    KFold,
    LeaveOneOut,
    SpatialKFold,
    Training,
)
from simlab.learners import Learner
from simlab.own_data import as_named, inputs
from simlab.own_data.cautions import cautions
from simlab.own_data.dependence import Dependence
from simlab.own_data.problem import Problem, rolling
from simlab.own_data.unpooling import pooling_remarks, unpooled

_USUAL = {"train": Training(), "holdout": HoldOut(), "cv10": KFold(10), "loo": LeaveOneOut()}
_MOST_ORIGINS = 100


def estimate(
    X: Any,
    y: Any,
    learner: object,
    estimators: object = None,
    loss: object = None,
    seed: int = 0,
    *,
    groups: Any = None,
    positive: Any = None,
    times: Any = None,
    sites: Any = None,
    independent: bool = False,
    **reading: Any,
) -> xr.Dataset:
    """Estimate the error of each learner on one dataset.

    `X` is an array (n, p) or a data frame with mixed columns; with a frame, `y` and `groups` may
    be column names, and `reading` takes the options of `simlab.tables.from_frame`. Rows of one
    group stay on one side of every split. A scikit-learn model may also be given a sparse matrix,
    a list of texts or a precomputed kernel. `positive` is the label of the positive class, for
    metrics such as sensitivity.

    `times` (n,) are numbers or dates, and `sites` (n, d) coordinates, for the estimators that split
    by time or place; those ignore groups. Either may be column names, and such columns are then
    features only if named in `include`, or if there are no others. With times, the default
    estimators keep the rows in order.

    Without any of these, X is examined for a column of subjects or times that matters, and is
    split by it, with a warning. If it reads both ways, it is refused, unless `estimators` are
    named. `independent=True` skips that.

    Gives `estimate` and `status` over `learner, loss, estimator`, with `lower` and `upper` for
    intervals, their `p_value` for a `Difference`, and each estimator's `fits`. The attribute `read`
    says what a frame was taken to be, and `dependence` how its rows were split, and which
    estimators split otherwise.
    """
    methods = Methods.of(learner, loss, _USUAL if estimators is None else estimators)
    methods = methods.with_positive(positive)
    seed = whole("seed", seed, 0)
    problem = Problem.of(
        X, y, methods.demand, groups=groups, times=times, sites=sites, independent=independent,
        **reading,
    )  # fmt: skip
    if estimators is None:
        problem.require_one_reading()
        usual = usual_estimators(problem.data).items()
        chosen = {name: unpooled(e, problem.data, methods.losses.values()) for name, e in usual}
        methods = replace(methods, estimators=chosen)
    methods = methods.with_default_loss(problem.data)
    feeds = problem.feeds(methods)
    results = as_named.measure(problem, methods, feeds, seed)
    run = methods.estimators.items()
    exceptions = [name for name, each in run if as_named.departure(problem, each, feeds.values())]
    results.attrs["dependence"] = problem.dependence.text(exceptions)
    remarks = [results.attrs["dependence"]] if problem.dependence.column else []
    for name, each in () if estimators is None else run:
        remarks += as_named.remarks(problem, name, each, feeds.values())
        remarks += pooling_remarks(name, each, problem.data, methods.losses.values())
    given = problem.given
    if given.table and given.frame is not None:
        inputs.warn_of_losses(given.table, not all(each.all_columns for each in feeds.values()))
    if remarks:
        warnings.warn(" ".join(remarks), stacklevel=2)
    for caution in cautions(given, feeds.values()):
        warnings.warn(caution, stacklevel=2)
    methods.log_remarks()
    for failure in json.loads(results.attrs["failures"]):
        warnings.warn(f"{failure['learner']} has NaN estimates: {failure['reason']}", stacklevel=2)
    return results


def estimates_on(
    data: Data, learner: Learner, estimators: object, loss: object, seed: int = 0
) -> Array:
    """`estimate`'s values, flat, on a dataset whose dependence is settled. Nothing is examined."""
    methods = Methods.of(learner, loss, estimators)
    problem = Problem(data.X[0], inputs.UserData(data), Dependence("independent"))
    return problem.measure(methods, problem.feeds(methods), seed).estimate.to_numpy().ravel()


def usual_estimators(data: Data) -> dict[str, Estimator]:
    """Those that suit what is known of the rows."""
    if data.times is not None:
        count = len(np.unique(data.times))
        return {
            "train": Training(),
            "holdout": HoldOut(shuffle=False),
            "blocked": BlockedKFold(min(10, max(2, count))),
            "rolling": rolling(data, _MOST_ORIGINS),
        }
    return _USUAL if data.sites is None else _USUAL | {"spatial": SpatialKFold()}
