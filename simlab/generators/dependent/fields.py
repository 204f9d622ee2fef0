"""Random fields on the plane, by the spectral method: each is a sum of many cosine waves.

With frequencies drawn from the spectrum and uniform phases, the covariance is exact, and the law
is Gaussian but for an excess kurtosis of -1.5 / WAVES. Unlike a draw at the sample's sites alone,
such a field has a value everywhere, and costs time in proportion to the sites.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import special

from simlab.core.data import Array
from simlab.kernels.jit import inlined, kernel
from simlab.kernels.lanes import WIDTH, fabs, fma, load_first, rint, splat, store_first

WAVES = 500  # a multiple of four
_GOLDEN = (5**0.5 - 1) / 2
_SLICES = np.arange(float(WAVES))
_DIRECTIONS = np.exp(1j * np.pi * _GOLDEN * _SLICES)
# sin(2 pi t) for |t| <= 1/4 is t times a quintic in t^2, to 2e-11. Shifted to have no fourth power
# and made monic, that is (u (u^2 + a) + c) (u^2 + b) + d: one multiplication fewer than by Horner.
_SERIES = Chebyshev.interpolate(lambda t: np.sin(2 * np.pi * t), 12, [-0.25, 0.25])
_ODD: Array = _SERIES.convert(kind=Polynomial).coef[1::2]
_SHIFT = _ODD[4] / _ODD[5] / 5
_MONIC = Polynomial(_ODD / _ODD[5])(Polynomial([-_SHIFT, 1])).coef
_A, _B = Polynomial([_MONIC[1], -_MONIC[3], 1]).roots().tolist()
_C = _MONIC[2]
_D = _MONIC[0] - _C * _B
_UNIT = _ODD[5] * math.sqrt(2 / WAVES)


def _matern(smoothness: float, q: Array, v: Array) -> Array:
    return np.sqrt(2 * smoothness * ((1 - q) ** (-1 / smoothness) - 1))


def _gaussian(q: Array, v: Array) -> Array:
    return 2 * np.sqrt(-np.log1p(-q))


def _spherical(q: Array, v: Array) -> Array:
    """Its spectrum is known in three dimensions, and is projected on the plane by uniforms v."""
    cdf, half = _spherical_table()
    radius = 2 * np.where(q < cdf[-1], np.interp(q, cdf, half), 3 / (np.pi * (1 - q)))
    return radius * np.sqrt(1 - v**2)


@cache
def _spherical_table() -> tuple[Array, Array]:
    """Half the frequency, u, has the density 3 J(3/2, u)^2 / u, and the tail 3 / (pi u)."""
    step = 0.01
    middles = (np.arange(50_000) + 0.5) * step
    return np.cumsum(3 * special.jv(1.5, middles) ** 2 / middles) * step, middles + step / 2


#: For a range of 1: the frequencies at the quantiles q of each covariance's spectrum.
SPECTRA: dict[str, Callable[[Array, Array], Array]] = {
    "exponential": partial(_matern, 0.5),
    "matern": partial(_matern, 1.5),
    "gaussian": _gaussian,
    "spherical": _spherical,
}


def draw_waves(seeds: Array, count: int, covariance: str, scale: float) -> Array:
    """(R, count, 3, WAVES): those of independent fields of variance 1, fixed by each seed.

    A wave has its frequencies along the two axes, and its phase, in turns.
    """
    each = 3 if covariance == "spherical" else 2
    uniforms = np.empty((len(seeds), count, each * WAVES + 1))
    for seed, own in zip(seeds.tolist(), uniforms, strict=True):
        np.random.default_rng(seed).random(out=own)
    jitter, v, turn, phases = np.split(uniforms, [WAVES, -WAVES - 1, -WAVES], axis=2)
    # One wave from each slice of the spectrum, in evenly spread directions.
    frequency = SPECTRA[covariance](np.minimum((_SLICES + jitter) / WAVES, 1 - 1e-7), v)
    turned = _DIRECTIONS * (np.exp(1j * np.pi * turn) / (2 * np.pi * scale))
    return np.stack([frequency * turned.real, frequency * turned.imag, phases], axis=2)


def fields(waves: Array, sites: Array) -> Array:
    """(R, m, count): the fields that have each map's waves, at sites (R, m, 2)."""
    values = np.empty((len(waves), len(waves[0]), sites.shape[1]))
    coordinates = np.ascontiguousarray(sites.mT, float)
    for own, (east, north), out in zip(waves, coordinates, values, strict=True):
        _sum_waves(own, east, north, out)
    return values.mT


@inlined
def _angle(waves: Array, wave: int, x: Any, y: Any) -> Any:
    """The t, within a quarter of a turn, whose sine is a wave's cosine at these sites."""
    at = np.uintp(wave)
    turns = fma(splat(waves[0, at]), x, fma(splat(waves[1, at]), y, splat(waves[2, at])))
    return splat(0.25) - fabs(turns - rint(turns))


@inlined
def _angles(waves: Array, first: int, x: Any, y: Any) -> Any:
    a, b = _angle(waves, first, x, y), _angle(waves, first + 1, x, y)
    return a, b, _angle(waves, first + 2, x, y), _angle(waves, first + 3, x, y)


@inlined
def _add_sine(total: Any, t: Any) -> Any:
    u = fma(t, t, splat(_SHIFT))
    first = fma(u, u, splat(_A))
    return fma(fma(fma(u, first, splat(_C)), first + splat(_B - _A), splat(_D)), t, total)


@inlined
def _add_sines(totals: Any, t: Any) -> Any:
    a, b = _add_sine(totals[0], t[0]), _add_sine(totals[1], t[1])
    return a, b, _add_sine(totals[2], t[2]), _add_sine(totals[3], t[3])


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
