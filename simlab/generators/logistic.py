"""The logistic model with Gaussian inputs."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.core.errors import InputError, number
from simlab.generators.classes import Classes
from simlab.generators.gaussian_inputs import GaussianInputs
from simlab.generators.normal import logistic_mixture
from simlab.generators.scores import LogisticScores, Scores


@dataclass(frozen=True)
class Logistic(GaussianInputs, Classes):
    """Two classes whose log odds are intercept + x . beta, with standard normal inputs whose
    correlation is rho^|i - j|.

    `beta` is padded with zeros to length p. `centre`, also padded, moves the inputs' means, and
    `spread` is their SD. `noise` is the SD of an unseen normal term in the log odds. With `auc`,
    beta is scaled so that the best rule has that AUC. `prevalence`, the share of class 1, sets the
    intercept.
    """

    p: int
    beta: float | Sequence[float] | Array = (1.0,)
    rho: float = 0.0
    intercept: float = 0.0
    _: KW_ONLY
    centre: float | Sequence[float] | Array = ()
    spread: float = 1.0
    noise: float = 0.0
    auc: float | None = None
    prevalence: float | None = None

    def __post_init__(self) -> None:
        self.check_inputs()
        self.set_fields(intercept=number("Logistic's intercept", self.intercept))
        self.set_fields(noise=number("Logistic's noise, an SD,", self.noise, 0, ends="[)"))
        if self.prevalence is not None:
            self.set_fields(prevalence=number("Logistic's prevalence", self.prevalence, 0, 1))
            if self.intercept:
                raise InputError(f"{self} has both prevalence and intercept. Give only one.")
        if self.auc is not None:
            self.set_fields(auc=number("Logistic's auc", self.auc, 0.5, 1, ends="[)"))
            self.set_fields(slopes=self._slopes_for(self.auc))

    @cached_property
    def offset(self) -> float:
        """The intercept, as given or as the prevalence sets it."""
        return self._offset_for(self.slopes)

    def _offset_for(self, slopes: Array) -> float:
        if (prevalence := self.prevalence) is None:
            return self.intercept
        return self._root(lambda a: self._true_scores(slopes, a).prior[1] - prevalence, -1)

    def _slopes_for(self, auc: float) -> Array:
        unit = self.unit_slopes()

        def excess(sd: float) -> float:
            law = self._true_scores(sd * unit, self._offset_for(sd * unit))
            return float(law.auc().value) - auc

        return unit * (self._root(excess, 0) if auc > 0.5 else 0)

    def _root(self, increasing: Callable[[float], float], low: float) -> float:
        """Its bracket, at first (low, 1), is doubled until it holds the root."""
        from scipy.optimize import brentq

        for width in 2.0 ** np.arange(24):
            if increasing(low * width) <= 0 <= increasing(width):
                return float(brentq(increasing, low * width, width, xtol=1e-14))
        raise InputError(f"No slopes and intercept give {self}. Ask for less extreme values.")

    def _true_scores(self, slopes: Array, offset: float) -> LogisticScores:
        return self._scores(slopes, np.array(offset), slopes, offset)

    def probabilities(self, X: Array) -> Array:
        logit = X @ self.slopes + self.offset
        both = np.stack([-logit, logit], axis=-1)
        if not self.noise:
            return special.expit(both)
        terms = zip(*logistic_mixture(), strict=True)
        return np.sum([w * special.ndtr(both / np.hypot(s, self.noise)) for w, s in terms], axis=0)

    @cached_property
    def prior(self) -> Array:
        if not self.has_signal:
            return self.probabilities(np.zeros(self.p))
        return self._true_scores(self.slopes, self.offset).prior

    @property
    def has_signal(self) -> bool:
        return bool(self.slopes.any())

    def true_logit(self) -> tuple[Array, float] | None:
        return None if self.noise else (self.slopes, self.offset)

    def scores(self, coef: Array, intercept: Array) -> Scores:
        return self._scores(coef, intercept, self.slopes, self.offset)

    def _scores(
        self, coef: Array, intercept: Array, slopes: Array, offset: float
    ) -> LogisticScores:
        """Of a rule, if the true log odds have these slopes and this offset."""
        rule, truth = map(self.whitened, (coef, slopes))
        sd = np.sqrt(np.square(rule).sum(-1))
        shared = (rule * truth).sum(-1) / np.where(sd > 0, sd, 1)
        level = offset + float(self.at_centre(slopes))
        variance = float(truth @ truth) + self.noise**2
        return LogisticScores(intercept + self.at_centre(coef), sd, shared, level, variance)
