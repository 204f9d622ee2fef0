"""Random fields on the plane, by the spectral method: each is a sum of many cosine waves.

With frequencies drawn from the spectrum and uniform phases, the covariance is exact, and the law
is Gaussian but for an excess kurtosis of -1.5 / WAVES. Unlike a draw at the sample's sites alone,
such a field has a value everywhere, and costs time in proportion to the sites.
"""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.kernels.lanes import kernel

WAVES = 500
_GOLDEN = (5**0.5 - 1) / 2
_POINTS = 512  # that stay in the processor's cache while every wave is added
_SINE = np.array(
    [(-1) ** k * (2 * np.pi) ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(8)]
)


def _matern(smoothness: float, q: Array, rng: np.random.Generator) -> Array:
    return np.sqrt(2 * smoothness * ((1 - q) ** (-1 / smoothness) - 1))


def _gaussian(q: Array, rng: np.random.Generator) -> Array:
    return 2 * np.sqrt(-np.log1p(-q))


def _spherical(q: Array, rng: np.random.Generator) -> Array:
    """Its spectrum is known in three dimensions, and is projected on the plane."""
    cdf, half = _spherical_table()
    radius = 2 * np.where(q < cdf[-1], np.interp(q, cdf, half), 3 / (np.pi * (1 - q)))
    return radius * np.sqrt(1 - rng.random(len(q)) ** 2)


@cache
def _spherical_table() -> tuple[Array, Array]:
    """Half the frequency, u, has the density 3 J(3/2, u)^2 / u, and the tail 3 / (pi u)."""
    step = 0.01
    middles = (np.arange(50_000) + 0.5) * step
    return np.cumsum(3 * special.jv(1.5, middles) ** 2 / middles) * step, middles + step / 2


#: For a range of 1: the frequencies at the quantiles q of each covariance's spectrum.
SPECTRA: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "exponential": partial(_matern, 0.5),
    "matern": partial(_matern, 1.5),
    "gaussian": _gaussian,
    "spherical": _spherical,
}


def fields(seed: int, count: int, covariance: str, scale: float, sites: Array) -> Array:
    """(m, count): independent fields of variance 1, fixed by the seed, at the sites (m, 2)."""
    rng = np.random.default_rng(seed)
    values = np.zeros((count, len(sites)))
    east, north = np.ascontiguousarray(sites.T)
    for field in values:
        # One wave from each slice of the spectrum, in evenly spread directions.
        quantiles = (np.arange(WAVES) + rng.random(WAVES)) / WAVES
        frequency = SPECTRA[covariance](quantiles.clip(max=1 - 1e-7), rng) / (2 * np.pi * scale)
        angle = np.pi * (rng.random() + _GOLDEN * np.arange(WAVES))
        waves = np.stack([frequency * np.cos(angle), frequency * np.sin(angle), rng.random(WAVES)])
        _add_waves(waves, east, north, field)
    return np.sqrt(2 / WAVES) * values.T


@kernel
def _add_waves(waves: Array, east: Array, north: Array, out: Array) -> None:
    """The cosine is a polynomial, right to 1e-11, so that the loop runs in vector registers."""
    for start in range(0, len(out), _POINTS):
        x, y = east[start : start + _POINTS], north[start : start + _POINTS]
        total = out[start : start + _POINTS]
        for wave in range(waves.shape[1]):
            along, across, phase = waves[:, wave]
            for i in range(len(total)):
                turns = along * x[i] + across * y[i] + phase
                t = 0.25 - abs(turns - np.floor(turns + 0.5))
                value = _SINE[7]
                for k in range(6, -1, -1):
                    value = value * (t * t) + _SINE[k]
                total[i] += value * t
