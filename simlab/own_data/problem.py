"""The user's data, read once and with their dependence settled, ready for any estimator."""

import json
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.core.layout import VARIABLES
from simlab.core.seeds import Stream
from simlab.core.threads import one_thread
from simlab.engine.measure import Measurer
from simlab.engine.measurements import Measurements
from simlab.engine.methods import Inputs, Methods
from simlab.engine.scenario import draw_plans, with_seeds
from simlab.estimators import Estimator, KFold, RollingOrigin, SpatialKFold
from simlab.learners import Learner, Tuned
from simlab.learners.tasks import Demand
from simlab.learners.wrappers.base import Wrapper
from simlab.own_data import inputs
from simlab.own_data.dependence import INDEPENDENT, Dependence, examine
from simlab.own_data.feeding import Feed, feed
from simlab.own_data.placement import Placement
from simlab.own_data.weights import check_tuning_weights, with_row_weights
from simlab.own_data.widths import with_hidden_width
from simlab.schemes import Given
from simlab.store.coordinates import method_coordinates
from simlab.store.datasets import assemble

_TUNING_ORIGINS = 10
FEW_FOLDS = KFold(3)  # in place of `Tuned`'s default, where the table is too small for that


@dataclass(frozen=True)
class Problem:
    """`X` is the user's own, and `given` what was read from it."""

    X: Any
    given: inputs.UserData
    dependence: Dependence

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        demand: Demand,
        *,
        groups: Any = None,
        times: Any = None,
        sites: Any = None,
        independent: bool = False,
        **reading: Any,
    ) -> "Problem":
        """The rows are examined, unless the user says how they depend."""
        given = inputs.of_anything(X, y, groups, demand, reading, Placement(times, sites))
        if stated := _stated(given.data):
            if independent:
                raise InputError(
                    f"The rows are said to be {stated.kind}, and also {INDEPENDENT}. Choose one."
                )
            return cls(X, given, stated)
        table = given.examined
        if independent or table is None:
            return cls(X, given, Dependence("independent"))
        with one_thread("blas"):
            found = examine(table)
        if found.kind in ("grouped", "ordered"):
            given = given.arranged(found)
        return cls(X, given, found)

    @property
    def data(self) -> Data:
        return self.given.data

    def require_one_reading(self) -> None:
        self.dependence.require_one_reading()

    def feeds(self, methods: Methods) -> dict[str, Feed]:
        """What each fitted learner is given."""
        for each in methods.fitted.values():
            check_tuning_weights(each, self.given)
        with one_thread("blas"):
            feeds = {
                label: feed(self.given, tuned_alike(each, self.data))
                for label, each in methods.fitted.items()
            }
            if not any(each.withholds for each in methods.estimators.values()):
                return feeds
            return {label: with_hidden_width(each) for label, each in feeds.items()}

    def measure(self, methods: Methods, feeds: dict[str, Feed], seed: int) -> xr.Dataset:
        """Every estimate, in the layout of `estimate`."""
        methods = methods.with_default_loss(self.data)
        with one_thread("blas"):
            out, fits = self._run(self._weighted(methods), feeds, seed)
        variables: dict[str, Any] = {"fits": ("estimator", fits)}
        for name, variable in VARIABLES.items():
            if name in out.arrays:
                variables[name] = variable.dims[:-1], out.arrays[name][..., 0]
        reasons: dict[str, str] = {}
        for label, _, reason in out.failures:
            reasons.setdefault(label, reason)
        failures = [{"learner": label, "reason": reason} for label, reason in reasons.items()]
        attributes = {"seed": seed, "failures": json.dumps(failures)}
        if self.given.table:
            attributes["read"] = " ".join(self.given.table.describe())
        return assemble(variables, method_coordinates(methods), attributes)

    def _weighted(self, methods: Methods) -> Methods:
        given = methods.estimators
        if not any(each.weights_rows for each in given.values()):
            return methods
        own = {label: with_row_weights(each, self.X, self.given) for label, each in given.items()}
        return replace(methods, estimators=own)

    def _run(self, methods: Methods, feeds: dict[str, Feed], seed: int) -> tuple[Measurements, Any]:
        """The measurements, and each estimator's number of fits."""
        self._check_row_numbers(methods)
        fed = self.seeded(feeds, seed)
        _, data = next(iter(fed.values()))
        draw = partial(draw_plans, methods.schemes, self.data, range(1), seed)
        plans = methods.check(data, fed, draw)
        for estimator in methods.estimators.values():
            estimator.check_assumptions(self.data)
        out = Measurements.of(methods, 1)
        Measurer(methods, out).batch(0, data, plans, inputs=fed)
        return out, methods.fit_counts(plans)

    def seeded(self, feeds: dict[str, Feed], seed: int) -> Inputs:
        """The feeds as the engine takes them, with this problem's groups."""
        fed = {}
        for label, each in feeds.items():
            data = each.data.changed(groups=self.data.groups)
            fed[label] = each.learner, with_seeds(data, Stream(seed, "fits"), range(1))
        return fed

    def _check_row_numbers(self, methods: Methods) -> None:
        schemes = methods.schemes.values()
        listed = any(isinstance(each, Given) and not each.ragged(self.data) for each in schemes)
        if listed and self.given.table and (missing := self.given.table.missing_targets):
            raise InputError(
                f"{missing} rows have no target, and leaving them out would shift the row numbers "
                "in your splits. Remove those rows before making the splits."
            )


def _stated(data: Data) -> Dependence | None:
    if data.times is not None:
        return Dependence("ordered")
    if data.sites is not None:
        return Dependence("located")
    return None if data.groups is None else Dependence("grouped")


def rolling(data: Data, origins: int) -> RollingOrigin:
    """At most so many origins, from the middle of the data's times."""
    times = data.n if data.times is None else len(np.unique(data.times))
    return RollingOrigin(0.5, step=math.ceil(times / 2 / origins))


def tuned_alike(learner: Learner, data: Data) -> Learner:
    """A `Tuned` that was given no `cv` splits by time or place too, as it does by group."""
    if not isinstance(learner, Wrapper) or (data.times is None and data.sites is None):
        return learner
    inner = tuned_alike(learner.inner, data)
    if inner is not learner.inner:
        learner = replace(learner, learner=inner)
    if not isinstance(learner, Tuned) or not any(learner.cv is e for e in (Tuned.cv, FEW_FOLDS)):
        return learner
    cv: Estimator = SpatialKFold() if data.times is None else rolling(data, _TUNING_ORIGINS)
    return replace(learner, cv=cv)
