"""Standard normal inputs with AR(1) correlation, and a linear signal in them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number, whole
from simlab.generators.base import IndependentRows
from simlab.generators.settings import checked_slopes, with_zeros
from simlab.kernels.normals import standard_normal, write_normals


class GaussianInputs(IndependentRows):
    """x ~ N(centre, spread^2 S), S[i, j] = rho^|i - j|. `beta` and `centre` are padded with 0."""

    p: int
    beta: float | Sequence[float] | Array
    rho: float
    centre: float | Sequence[float] | Array
    spread: float

    def check_inputs(self) -> None:
        name = type(self).__name__
        p = whole(f"{name}'s p", self.p)
        self.set_fields(
            p=p,
            beta=checked_slopes(name, self.beta, p),
            rho=number(f"{name}'s rho", self.rho, -1, 1),
            spread=number(f"{name}'s spread", self.spread, 0),
        )
        centre = checked_slopes(name, self.centre, p, "centre")
        self.set_fields(centre=centre if any(centre) else ())

    @cached_property
    def slopes(self) -> Array:
        """(p,): the coefficients of the signal."""
        return with_zeros(self.beta, self.p)

    @cached_property
    def means(self) -> Array:
        return with_zeros(self.centre, self.p)

    def unit_slopes(self) -> Array:
        """(p,): beta, scaled so that the signal has variance 1."""
        if not (direction := with_zeros(self.beta, self.p)).any():
            raise InputError(
                f"{self} scales beta to the strength asked for, but beta is 0. Give another."
            )
        return direction / np.linalg.norm(self.whitened(direction))

    def columns(self) -> int:
        return self.p

    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self.correlate(standard_normal(rng, (*shape, self.p)))

    def draw_into(self, rng: np.random.Generator, X: Array) -> Data:
        own = type(self)
        if own.draw is not IndependentRows.draw or own.inputs is not GaussianInputs.inputs:
            return super().draw_into(rng, X)
        return self.respond(rng, self.correlate(write_normals(rng, X)))

    def from_unit(self, u: Array) -> Array:
        return self.correlate(special.ndtri(u))

    def correlate(self, z: Array) -> Array:
        """Inputs from white normals (..., p), in place, by the recurrence of an AR(1)."""
        if self.rho:
            for j in range(1, self.p):
                z[..., j] = self.rho * z[..., j - 1] + np.sqrt(1 - self.rho**2) * z[..., j]
        if self.spread != 1:
            z *= self.spread
        if self.centre:
            z += self.means
        return z

    def log_density(self, data: Data) -> Array:
        z = (data.X - self.means) / self.spread
        fresh = 1 - self.rho**2  # the share of each input's variance that the last leaves open
        squares = z[..., 0] ** 2 + np.square(z[..., 1:] - self.rho * z[..., :-1]).sum(-1) / fresh
        determinant = 2 * self.p * np.log(self.spread) + (self.p - 1) * np.log(fresh)
        return -(squares + determinant + self.p * np.log(2 * np.pi)) / 2

    def at_centre(self, slopes: Array) -> Array | float:
        """The mean of x . slopes, for slopes (..., p)."""
        return (slopes * self.means).sum(-1) if self.centre else 0.0

    def whitened(self, slopes: Array) -> Array:
        """Slopes (..., p) on the white normals behind x: Cov(a.x, b.x) is their dot product."""
        out = slopes * self.spread
        if not self.rho:
            return out
        for j in range(self.p - 2, -1, -1):
            out[..., j] += self.rho * out[..., j + 1]
        out[..., 1:] *= np.sqrt(1 - self.rho**2)
        return out
