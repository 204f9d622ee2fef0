"""Laws of y given the features, fitted to a table at weaker and at stronger signal."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.estimators import BlockedKFold, Estimator, KFold
from simlab.learners import Learner, LogisticRegression, Ridge
from simlab.learners.base import Models
from simlab.own_data.estimation import estimates_on
from simlab.schemes import Plan

_PENALTIES = np.logspace(-2, 4, 13)
# A penalised fit understates the signal, so the stronger reading is the further from it.
_LOGIT_FACTORS = {"weaker": 0.75, "stronger": 1.5}


@dataclass(frozen=True, eq=False)
class Response(ABC):
    """y as a function of the features and of W independent errors."""

    model: Models
    errors: Array  # (N, W): a large sample of them
    residuals: Array  # (n, W): the table's own, to measure their dependence

    @abstractmethod
    def at(self, features: Array, errors: Array) -> Array:
        """y (m,), from features (m, d) and errors (m, W)."""


@dataclass(frozen=True, eq=False)
class _NumericResponse(Response):
    mean: float
    signal_sd: float
    noise_sd: float
    fitted_mean: float
    fitted_sd: float

    def at(self, features: Array, errors: Array) -> Array:
        signal = (_values(self.model, features) - self.fitted_mean) / self.fitted_sd
        return self.mean + self.signal_sd * signal + self.noise_sd * errors[:, 0]


@dataclass(frozen=True, eq=False)
class _ClassResponse(Response):
    """y is a class code. With Gumbel errors, the greatest utility follows a softmax."""

    factor: float
    intercepts: Array

    def at(self, features: Array, errors: Array) -> Array:
        utilities = self.factor * _logits(self.model, features) + self.intercepts + errors
        return utilities.argmax(1)


def responses(data: Data, new: Array, rng: np.random.Generator) -> dict[str, Response]:
    """By strength, for one dataset of features. They are scaled to suit the rows `new` (N, d)."""
    return (_classes if data.classes else _numbers)(data, new, rng)


def _numbers(data: Data, new: Array, rng: np.random.Generator) -> dict[str, Response]:
    """The fit plus smoothed residuals, with the noise variance one standard error either way."""
    model = _best_fit(Ridge(_PENALTIES), data, "squared")
    assert model.dof is not None
    y = data.y[0]
    residuals = y - model.predict_rows(None).ravel()
    variance = residuals @ residuals / max(data.n - model.dof.item(), 1)
    shape = standardised(residuals)
    blur = 1.06 * data.n**-0.2  # Silverman's bandwidth
    noise = standardised(rng.choice(shape, len(new)) + blur * rng.standard_normal(len(new)))
    doubt = np.exp(np.sqrt(max(np.mean(shape**4) - 1, 0) / data.n))
    fitted = _values(model, new)
    laws: dict[str, Response] = {}
    for strength, noisy in {"weaker": variance * doubt, "stronger": variance / doubt}.items():
        explained = max(y.var(ddof=1) - variance, 0) + max(variance - noisy, 0)
        laws[strength] = _NumericResponse(
            model,
            noise[:, None],
            residuals[:, None],
            mean=y.mean(),
            signal_sd=np.sqrt(explained),
            noise_sd=np.sqrt(noisy),
            fitted_mean=fitted.mean(),
            fitted_sd=max(fitted.std(), 1e-300),
        )
    return laws


def _classes(data: Data, new: Array, rng: np.random.Generator) -> dict[str, Response]:
    """The fit's logits, damped or sharpened, at the table's own class shares."""
    model = _best_fit(LogisticRegression(1 / _PENALTIES), replace(data, scores=True), "log")
    indicators = np.eye(data.classes)[data.y[0]]
    residuals = indicators - np.exp(_logits(model, data.X[0]))
    logits = _logits(model, new)
    laws: dict[str, Response] = {}
    for strength, factor in _LOGIT_FACTORS.items():
        intercepts = np.zeros(data.classes)
        for _ in range(50):  # iterative scaling
            shares = special.softmax(factor * logits + intercepts, axis=1).mean(0)
            intercepts += np.log(indicators.mean(0) / shares)
        errors = rng.gumbel(size=logits.shape)
        laws[strength] = _ClassResponse(model, errors, residuals, factor, intercepts)
    return laws


def _best_fit(path: Learner, data: Data, loss: str) -> Models:
    """The penalty is chosen on folds that keep the table's groups or order."""
    groups = None if data.groups is None else data.groups[0]
    times = None if data.times is None else data.times[0]
    folds: Estimator = KFold(min(10, data.n if groups is None else len(np.unique(groups))), 3)
    if times is not None:
        folds = BlockedKFold(min(10, len(np.unique(times))))
    errors = estimates_on(data, path, folds, loss)
    return path.at(int(np.nanargmin(errors))).prepare(data).fit(Plan.full(1, data.n))


def _values(model: Models, features: Array) -> Array:
    return model.predict(features[None, None]).ravel()


def _logits(model: Models, features: Array) -> Array:
    return np.log(np.maximum(model.predict(features[None, None])[0, 0, 0, :, 1:], 1e-12))


def standardised(values: Array) -> Array:
    return (values - values.mean()) / max(values.std(), 1e-300)
