"""Random fields on the plane, by the spectral method: each is a sum of many cosine waves.

With frequencies drawn from the spectrum and uniform phases, the covariance is exact, and the law
is Gaussian but for an excess kurtosis of -1.5 / WAVES. Unlike a draw at the sample's sites alone,
such a field has a value everywhere, and costs time in proportion to the sites.
"""

import cmath
import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import special

from simlab.core.data import Array
from simlab.kernels.lanes import WIDTH, fabs, fma, inlined, kernel, load_first, splat, store_first

WAVES = 500  # a multiple of four
_GOLDEN = (5**0.5 - 1) / 2
_ROUNDER = 1.5 * 2**52  # adding it and taking it away again rounds to a whole number
_SLICES = np.arange(float(WAVES))
_DIRECTIONS = np.exp(1j * np.pi * _GOLDEN * _SLICES)
# sin(2 pi t) for |t| <= 1/4, to 2e-11, by the odd powers up to 11. The last coefficient is made 1.
_SERIES = Chebyshev.interpolate(lambda t: np.sin(2 * np.pi * t), 12, [-0.25, 0.25])
_ODD: Array = _SERIES.convert(kind=Polynomial).coef[1::2]
_SINE = _ODD / _ODD[-1]
_UNIT = _ODD[-1] * math.sqrt(2 / WAVES)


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


def fields(seeds: Array, count: int, covariance: str, scale: float, sites: Array) -> Array:
    """(R, m, count): independent fields of variance 1, fixed by each seed, at sites (R, m, 2)."""
    values = np.empty((len(seeds), count, sites.shape[1]))
    coordinates = np.ascontiguousarray(sites.mT, float)
    for seed, (east, north), own in zip(seeds.tolist(), coordinates, values, strict=True):
        _sum_waves(_waves(seed, count, covariance, scale), east, north, own)
    return values.mT


@lru_cache(maxsize=128)  # a map is read once for its dataset, and soon again for its test points
def _waves(seed: int, count: int, covariance: str, scale: float) -> Array:
    """(count, 3, WAVES): each wave's frequencies along the two axes, and its phase, in turns."""
    rng = np.random.default_rng(seed)
    waves = np.empty((count, 3, WAVES))
    for own in waves:
        # One wave from each slice of the spectrum, in evenly spread directions.
        quantiles = np.minimum((_SLICES + rng.random(WAVES)) / WAVES, 1 - 1e-7)
        frequency = SPECTRA[covariance](quantiles, rng)
        turned = _DIRECTIONS * (cmath.exp(1j * np.pi * rng.random()) / (2 * np.pi * scale))
        np.multiply(frequency, turned.real, own[0])
        np.multiply(frequency, turned.imag, own[1])
        rng.random(out=own[2])
    return waves


@inlined
def _angle(waves: Array, wave: int, x: Any, y: Any) -> Any:
    """The t, within a quarter of a turn, whose sine is a wave's cosine at these sites."""
    at = np.uintp(wave)
    turns = fma(splat(waves[0, at]), x, fma(splat(waves[1, at]), y, splat(waves[2, at])))
    whole = turns + splat(_ROUNDER) - splat(_ROUNDER)
    return splat(0.25) - fabs(turns - whole)


@inlined
def _angles(waves: Array, first: int, x: Any, y: Any) -> Any:
    a, b = _angle(waves, first, x, y), _angle(waves, first + 1, x, y)
    return a, b, _angle(waves, first + 2, x, y), _angle(waves, first + 3, x, y)


@inlined
def _add_sines(totals: Any, t: Any) -> Any:
    """Four side by side, since each step of Horner's rule waits for the step before."""
    squares = t[0] * t[0], t[1] * t[1], t[2] * t[2], t[3] * t[3]
    a = b = c = d = splat(1.0)
    for k in range(len(_SINE) - 2, -1, -1):
        term = splat(_SINE[k])
        a, b = fma(a, squares[0], term), fma(b, squares[1], term)
        c, d = fma(c, squares[2], term), fma(d, squares[3], term)
    a, b = fma(a, t[0], totals[0]), fma(b, t[1], totals[1])
    return a, b, fma(c, t[2], totals[2]), fma(d, t[3], totals[3])


@kernel
def _sum_waves(waves: Array, east: Array, north: Array, out: Array) -> None:
    """At eight sites at a time. The sines of four waves overlap the angles of the next four."""
    for field in range(len(waves)):
        own = waves[field]
        for at in range(0, len(east), WIDTH):
            left = len(east) - at
            x, y = load_first(east, at, left), load_first(north, at, left)
            totals = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
            angles = _angles(own, 0, x, y)
            for wave in range(4, WAVES, 4):
                following = _angles(own, wave, x, y)
                totals = _add_sines(totals, angles)
                angles = following
            a, b, c, d = _add_sines(totals, angles)
            store_first(out[field], at, left, (a + b + c + d) * splat(_UNIT))
