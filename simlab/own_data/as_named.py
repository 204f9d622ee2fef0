"""Estimators that the user named, on a table whose rows depend on each other.

They are never replaced, and groups that were only found never get them refused.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.layout import VARIABLES
from simlab.engine.methods import Methods
from simlab.estimators import Estimator, Training
from simlab.estimators.after_tuning import AfterTuning
from simlab.own_data.dependence import Dependence
from simlab.own_data.feeding import Feed
from simlab.own_data.problem import Problem
from simlab.schemes import AllRows, Given, Scheme
from simlab.schemes.auto import AutoSplits
from simlab.schemes.sites import SiteScheme
from simlab.schemes.times import TimeScheme, time_ranks
from simlab.schemes.units import UnitScheme


def problem_for(problem: Problem, estimator: Estimator) -> Problem:
    """The problem itself, or without its found groups if the estimator cannot keep them whole."""
    found = problem.dependence
    if found.kind != "grouped" or found.column is None or _accepts(estimator, problem.data):
        return problem
    by_row = replace(problem.given, data=replace(problem.data, groups=None))
    return replace(problem, given=by_row)


def remarks(
    problem: Problem, name: str, estimator: Estimator, feeds: Iterable[Feed] = ()
) -> list[str]:
    """A sentence if the estimator ignores the rows' dependence, unless that is plainly meant."""
    how = departure(problem, estimator, feeds)
    if not how or _is_meant(problem.dependence, estimator.own_scheme):
        return []
    return [f"{name} was run as named, but {how}, so it may well be too good."]


def _is_meant(dependence: Dependence, scheme: Scheme) -> bool:
    """Whether the user stated times and chose blocks, or stated groups and said `grouped=False`."""
    if dependence.column is not None:
        return False
    if dependence.kind == "ordered":
        return isinstance(scheme, TimeScheme)
    return dependence.kind == "grouped" and isinstance(scheme, UnitScheme | Given)


def departure(problem: Problem, estimator: Estimator, feeds: Iterable[Feed] = ()) -> str:
    """How the estimator departs from the splits that the dependence calls for; empty if in no way.

    One that reads a tuner's inner predictions is judged by the splits of the `feeds`' tuners.
    """
    kind = problem.dependence.kind
    if kind in ("independent", "ambiguous") or isinstance(estimator, Training):
        return ""
    if isinstance(estimator, AfterTuning):
        inner = (departure(problem, each.learner.traits.tuner.cv) for each in feeds)
        return next(filter(None, inner), "")
    scheme = estimator.own_scheme
    if isinstance(scheme, AllRows):
        return "takes the rows as independent"
    if kind == "located":
        return "" if isinstance(scheme, SiteScheme | AutoSplits) else "does not split by the sites"
    seen = problem_for(problem, estimator).data
    if not _accepts(estimator, seen):
        return ""
    if kind == "ordered":
        return "trains on later rows too" if _looks_ahead(scheme, seen) else ""
    assert problem.data.groups is not None
    parts_a_group = _parts_a_group(scheme, seen, problem.data.groups[0])
    return "has rows of one group on both sides of a split" if parts_a_group else ""


def _looks_ahead(scheme: Scheme, data: Data) -> bool:
    if isinstance(scheme, TimeScheme):
        return not scheme.forward
    times = time_ranks(data)
    return any(times[train].max() > times[test].min() for train, test in _sides(scheme, data))


def _parts_a_group(scheme: Scheme, data: Data, groups: Array) -> bool:
    if scheme.groups(data) is not None:
        return False
    return any(np.isin(groups[test], groups[train]).any() for train, test in _sides(scheme, data))


def _sides(scheme: Scheme, data: Data) -> Iterator[tuple[Array, Array]]:
    """Each split's training rows and held-out rows, if it has any."""
    plan = scheme.example(data)
    for split in range(plan.shape[1]):
        ((train, test),) = plan[:, split : split + 1].indices()
        if (held := np.setdiff1d(test, train)).size:
            yield train, held


def measure(problem: Problem, methods: Methods, feeds: dict[str, Feed], seed: int) -> xr.Dataset:
    """`Problem.measure`, with each estimator on the problem that it can take."""
    own = {name: problem_for(problem, each) for name, each in methods.estimators.items()}
    if all(each is problem for each in own.values()):
        return problem.measure(methods, feeds, seed)
    parts = [
        each.measure(methods.only(methods.learners, methods.losses, [name]), feeds, seed)
        for name, each in own.items()
    ]
    fills = {name: variable.fill for name, variable in VARIABLES.items()}
    failures = [failure for part in parts for failure in json.loads(part.failures)]
    joined = xr.concat(
        parts,
        "estimator",
        data_vars="minimal",
        coords="minimal",
        compat="override",
        join="exact",
        fill_value=fills,
    )
    return joined.assign_attrs(failures=json.dumps(failures))


def _accepts(estimator: Estimator, data: Data) -> bool:
    try:
        estimator.check_assumptions(data)
        for need in estimator.needs():
            need.scheme.check(data, str(estimator))
    except InputError:
        return False
    return True
