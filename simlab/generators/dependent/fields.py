"""Random fields on the plane, by the spectral method: each is a sum of many cosine waves.

With frequencies drawn from the spectrum and uniform phases, the covariance is exact, and the law
is Gaussian but for an excess kurtosis of -1.5 / WAVES. Unlike a draw at the sample's sites alone,
such a field has a value everywhere, and costs time in proportion to the sites.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.kernels.lanes import WIDTH, fabs, fma, kernel, load_first, splat, store_first

WAVES = 500
_GOLDEN = (5**0.5 - 1) / 2
_ROUNDER = 1.5 * 2**52  # adding it and taking it away again rounds to a whole number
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
    values = np.empty((count, len(sites)))
    east, north = np.ascontiguousarray(sites.T, float)
    for waves, field in zip(_waves(int(seed), count, covariance, scale), values, strict=True):
        _sum_waves(waves, east, north, field)
    return np.sqrt(2 / WAVES) * values.T


@lru_cache(maxsize=128)  # a map is read once for its dataset, and soon again for its test points
def _waves(seed: int, count: int, covariance: str, scale: float) -> Array:
    """(count, 3, WAVES): each wave's frequencies along the two axes, and its phase, in turns."""
    rng = np.random.default_rng(seed)
    waves = np.empty((count, 3, WAVES))
    for own in waves:
        # One wave from each slice of the spectrum, in evenly spread directions.
        quantiles = np.minimum((np.arange(WAVES) + rng.random(WAVES)) / WAVES, 1 - 1e-7)
        frequency = SPECTRA[covariance](quantiles, rng) / (2 * np.pi * scale)
        angle = np.pi * (rng.random() + _GOLDEN * np.arange(WAVES))
        own[0] = frequency * np.cos(angle)
        own[1] = frequency * np.sin(angle)
        own[2] = rng.random(WAVES)
    return waves


@kernel
def _sum_waves(waves: Array, east: Array, north: Array, out: Array) -> None:
    """At eight sites at a time. The cosine is a polynomial, right to 1e-11."""
    for at in range(0, len(out), WIDTH):
        left = len(out) - at
        x, y = load_first(east, at, left), load_first(north, at, left)
        total = splat(0.0)
        for wave in range(waves.shape[1]):
            along, across, phase = waves[0, wave], waves[1, wave], waves[2, wave]
            turns = fma(splat(along), x, fma(splat(across), y, splat(phase)))
            whole = turns + splat(_ROUNDER) - splat(_ROUNDER)
            t = splat(0.25) - fabs(turns - whole)
            value = splat(_SINE[7])
            for k in range(6, -1, -1):
                value = fma(value, t * t, splat(_SINE[k]))
            total = fma(value, t, total)
        store_first(out, at, left, total)
