"""What a planned study should achieve, as something that each simulated dataset does or not."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import xarray as xr

from simlab.advice.candidates import Shortlist
from simlab.advice.running import title
from simlab.claims import Claim, derived, probability
from simlab.core.component import Component
from simlab.core.errors import InputError, number
from simlab.estimators import Estimator, Training
from simlab.estimators.base import Estimate, Fits, Need
from simlab.losses import Loss, as_loss

_FAILED = 1e300  # the shortfall of a dataset on which a fit or a metric fails


@dataclass(frozen=True)
class NoEstimate(Estimator):
    """Always 0, from the fit to all rows: for a study of which only the truth is read."""

    def needs(self) -> Sequence[Need]:
        return Training().needs()

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return Estimate(np.zeros(fits[0].status[:, 0].shape))


@dataclass(frozen=True)
class Goal(Component):
    """A dataset meets it if its shortfall is at most `limit`. A share `assurance` of them must."""

    loss: Loss
    limit: float
    assurance: float

    usual_assurance: ClassVar[float] = 0.8

    @abstractmethod
    def _shortfall(self, results: xr.Dataset) -> xr.DataArray: ...

    @abstractmethod
    def wanted(self, suitable: Shortlist) -> str:
        """What a dataset that meets it gives, as a clause."""

    def estimator(self, suitable: Shortlist) -> Estimator:
        return NoEstimate()

    def shortfall(self, results: xr.Dataset) -> xr.DataArray:
        return self._shortfall(results).fillna(_FAILED)

    def claim(self) -> Claim:
        met = probability(derived(self.shortfall) <= self.limit)
        return Claim("There are enough rows", met > self.assurance)


@dataclass(frozen=True)
class Precision(Goal):
    """The estimate is near the true value of the model that was fitted."""

    usual_assurance = 0.95

    def estimator(self, suitable: Shortlist) -> Estimator:
        return suitable.usual.estimator

    def _shortfall(self, results: xr.Dataset) -> xr.DataArray:
        return abs(results.estimate - results.true_error)

    def wanted(self, suitable: Shortlist) -> str:
        return (
            f"{suitable.usual.name} is within {self.limit:g} of the model's true "
            f"{title(self.loss)} on {suitable.deployment}"
        )


@dataclass(frozen=True)
class NearBest(Goal):
    """The model's true value is near the best that any rule can reach."""

    best: float | None = None  # if the results do not hold it

    def _shortfall(self, results: xr.Dataset) -> xr.DataArray:
        best = self.loss.traits.ideal if self.best is None else self.best
        if best is not None:
            return abs(results.true_error - best)
        if "bayes_error" not in results or results.bayes_error.isnull().all():
            raise InputError(
                f"The best possible {title(self.loss)} is not known for these data, so within "
                "(--within) has nothing to aim at. Use squared, zero_one, brier, log or auc."
            )
        excess = results.true_error - results.bayes_error
        return -excess if self.loss.greater_is_better else excess

    def wanted(self, suitable: Shortlist) -> str:
        return (
            f"the model's {title(self.loss)} on {suitable.deployment} is within {self.limit:g} of "
            "the best possible"
        )


@dataclass(frozen=True)
class Calibrated(Goal):
    """The model's true calibration slope is at least 1 - `limit`."""

    def _shortfall(self, results: xr.Dataset) -> xr.DataArray:
        return 1 - results.true_error

    def wanted(self, suitable: Shortlist) -> str:
        return (
            f"the model's calibration slope on {suitable.deployment} is at least {1 - self.limit:g}"
        )


@dataclass(frozen=True)
class Wanted:
    """The goals as the user gave them; see `advise`."""

    precision: float | None = None
    within: float | None = None
    slope: float | None = None
    assurance: float | None = None

    def __bool__(self) -> bool:
        return (self.precision, self.within, self.slope) != (None, None, None)

    def goals(self, losses: list[Loss], best: dict[str, float]) -> list[Goal]:
        """`best` holds the best possible values that no study records, by the loss's name."""
        goals: list[Goal] = []
        if self.precision is not None:
            limit = number("precision", self.precision, 0, np.inf)
            goals += [Precision(loss, limit, self._assurance(Precision)) for loss in losses]
        if self.within is not None:
            limit = number("within", self.within, 0, np.inf)
            share = self._assurance(NearBest)
            goals += [NearBest(loss, limit, share, best.get(loss.name)) for loss in losses]
        if self.slope is not None:
            limit = 1 - number("slope, the least calibration slope,", self.slope, 0, 1)
            slope = as_loss("calibration_slope")
            goals.append(Calibrated(slope, limit, self._assurance(Calibrated)))
        return goals

    def _assurance(self, kind: type[Goal]) -> float:
        if self.assurance is None:
            return kind.usual_assurance
        return number("assurance, a share of studies,", self.assurance, 0.5, 0.99, "[]")
