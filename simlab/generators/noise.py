"""Additive noise, symmetric about zero."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from simlab.core.component import Component, text
from simlab.core.data import Array
from simlab.core.errors import InputError, number
from simlab.core.risk import ORDERS, Risk
from simlab.generators.normal import knots_at, normal_rule
from simlab.kernels.normals import standard_normal

_KNOTS = np.array([-36, -14, -5, -1.75, 0, 1.75, 5, 14, 36])  # panels around a gap of 0, in scales


def folded_normal_mean(mean: Array | float, sd: Array | float) -> Array:
    """E|N(mean, sd^2)|."""
    z = np.clip(mean / np.maximum(sd, 1e-150), -40, 40)
    return sd * np.sqrt(2 / np.pi) * np.exp(-z * z / 2) + mean * special.erf(z / 2**0.5)


class NoiseTail(NamedTuple):
    """A lower bound on the shape of a noise's tail, and the share of rows that are outliers."""

    shape: float = 0.0
    outlier_rate: float = 0.0


class Noise(Component, ABC):
    """The law of y - f(x). `inputs` (..., p) are rows, and `z` their standardised first input."""

    reads_inputs = True

    @abstractmethod
    def draw(self, rng: np.random.Generator, inputs: Array, z: Array) -> Array: ...

    @property
    @abstractmethod
    def mean_variance(self) -> float | None:
        """The variance averaged over the inputs, if it is known."""

    @abstractmethod
    def absolute(self, gap: Array, inputs: Array, z: Array) -> Array:
        """E|gap + noise| at these rows."""

    def variance(self, inputs: Array, z: Array) -> Array | float:
        """The variance at these rows."""
        assert self.mean_variance is not None
        return self.mean_variance

    def normal_mixture(self) -> list[tuple[float, float]]:
        """The (weight, SD) of each part if it is a fixed mixture of normals, else nothing."""
        return []

    def absolute_with_normal(self, mean: Array, variance: Array) -> Risk | None:
        """E|N(mean, variance) + noise| for an independent normal, if it is known."""
        if not (parts := self.normal_mixture()):
            return None
        means = (w * folded_normal_mean(mean, np.sqrt(variance + sd**2)) for w, sd in parts)
        return Risk.exact(sum(means))

    @property
    def tail(self) -> NoiseTail:
        """What a sample may not show of its extremes."""
        return NoiseTail()


class _NormalMixture(Noise):
    reads_inputs = False

    @property
    def mean_variance(self) -> float:
        return sum(weight * sd**2 for weight, sd in self.normal_mixture())

    def absolute(self, gap: Array, inputs: Array, z: Array) -> Array:
        return np.sum([w * folded_normal_mean(gap, sd) for w, sd in self.normal_mixture()], axis=0)


def _sd(value: object) -> float:
    return number("The noise's SD", value, 0, ends="[)")


@dataclass(frozen=True)
class Gaussian(_NormalMixture):
    """Normal noise."""

    sd: float = 1.0

    def __post_init__(self) -> None:
        self.set_fields(sd=_sd(self.sd))

    def draw(self, rng: np.random.Generator, inputs: Array, z: Array) -> Array:
        return self.sd * standard_normal(rng, z.shape)

    def normal_mixture(self) -> list[tuple[float, float]]:
        return [(1.0, self.sd)]


@dataclass(frozen=True)
class Contaminated(_NormalMixture):
    """Normal noise whose SD is multiplied by `factor` in a share `rate` of the rows."""

    sd: float = 1.0
    rate: float = 0.05
    factor: float = 10.0

    def __post_init__(self) -> None:
        rate = number("Contaminated's rate", self.rate, 0, 1, "[]")
        self.set_fields(sd=_sd(self.sd), rate=rate, factor=number("Its factor", self.factor, 0))

    def draw(self, rng: np.random.Generator, inputs: Array, z: Array) -> Array:
        factors = np.where(rng.random(z.shape) < self.rate, self.factor, 1.0)
        return self.sd * factors * standard_normal(rng, z.shape)

    def normal_mixture(self) -> list[tuple[float, float]]:
        return [(1 - self.rate, self.sd), (self.rate, self.sd * self.factor)]

    @property
    def tail(self) -> NoiseTail:
        if self.factor == 1 or self.sd == 0:
            return NoiseTail()
        return NoiseTail(outlier_rate=self.rate if self.factor > 1 else 1 - self.rate)


@dataclass(frozen=True)
class StudentT(Noise):
    """Student's t noise with `df` > 2 degrees of freedom, scaled to have the given SD."""

    df: float
    sd: float = 1.0

    reads_inputs = False

    def __post_init__(self) -> None:
        df = number("StudentT's df, for the variance to exist,", self.df, 2)
        self.set_fields(df=df, sd=number("StudentT's sd", self.sd, 0))

    @property
    def tail(self) -> NoiseTail:
        return NoiseTail(shape=1 / self.df)

    @property
    def scale(self) -> float:
        return float(self.sd * np.sqrt(1 - 2 / self.df))

    @property
    def mean_variance(self) -> float:
        return self.sd**2

    def draw(self, rng: np.random.Generator, inputs: Array, z: Array) -> Array:
        return self.scale * rng.standard_t(self.df, z.shape)

    def absolute(self, gap: Array, inputs: Array, z: Array) -> Array:
        df = self.df
        t = gap / self.scale
        log_kernel = -special.betaln(df / 2, 0.5) - (df + 1) / 2 * np.log1p(t * t / df)
        tails = 2 * (np.exp(log_kernel) / df**0.5) * (df + t * t) / (df - 1)
        return self.scale * (t * (2 * special.stdtr(df, t) - 1) + tails)

    def absolute_with_normal(self, mean: Array, variance: Array) -> Risk:
        sd = np.sqrt(variance)
        knots = knots_at(self.scale * _KNOTS, mean, sd)

        def integral(order: int) -> Array:
            z, weights = normal_rule(knots, order)
            gap = mean[..., None] + sd[..., None] * z
            return (self.absolute(gap, gap, gap) * weights).sum(-1)  # it reads no inputs

        return Risk.integrated(*map(integral, ORDERS))


@dataclass(frozen=True)
class Heteroscedastic(Noise):
    """Normal noise whose variance depends on the inputs.

    By default it is sd^2 (1 - share + share z^2), with z the standardised first input, so that its
    mean is sd^2. Or `sd` is a function from the rows (m, p), or (m,) if p = 1, to their SDs (m,).
    """

    sd: float | Callable[[Array], Array] = 1.0
    share: float = 0.75

    def __post_init__(self) -> None:
        share = number("Heteroscedastic's share", self.share, 0, 1, "[]")
        self.set_fields(sd=self.sd if callable(self.sd) else _sd(self.sd), share=share)

    @property
    def mean_variance(self) -> float | None:
        return None if callable(self.sd) else self.sd**2

    def variance(self, inputs: Array, z: Array) -> Array:
        if callable(self.sd):
            return np.square(per_row(self.sd, inputs))
        return self.sd**2 * (1 - self.share + self.share * z * z)

    def draw(self, rng: np.random.Generator, inputs: Array, z: Array) -> Array:
        return np.sqrt(self.variance(inputs, z)) * standard_normal(rng, z.shape)

    def absolute(self, gap: Array, inputs: Array, z: Array) -> Array:
        return folded_normal_mean(gap, np.sqrt(self.variance(inputs, z)))


def as_noise(given: float | Noise) -> Noise:
    if isinstance(given, Noise):
        return given
    return _gaussian(given) if type(given) is float else Gaussian(given)


_gaussian = lru_cache(Gaussian)  # every draw asks for it


def per_row(function: Callable[[Array], Array], X: Array) -> Array:
    """A user's function of rows (m, p), or of (m,) if p = 1, at X (..., p)."""
    rows = X.reshape(-1, X.shape[-1])
    try:
        values = np.asarray(function(rows[:, 0].copy() if X.shape[-1] == 1 else rows.copy()), float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The function {text(function)} failed on an array of {len(rows)} rows: {error}. "
            "Write it with NumPy operations, or wrap it in numpy.vectorize."
        ) from error
    if values.shape not in ((), (len(rows),)) or not np.isfinite(values).all():
        raise InputError(
            f"The function {text(function)} must return one finite number for each of {len(rows)} "
            f"rows, but gave shape {values.shape} with {np.sum(~np.isfinite(values))} NaN or "
            "infinite. Check its formula and the domain."
        )
    return np.broadcast_to(values, len(rows)).reshape(X.shape[:-1])
