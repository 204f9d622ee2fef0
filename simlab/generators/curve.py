"""A function of one uniform input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown
from simlab.core.risk import Risk, panel_rule
from simlab.generators.additive import Additive
from simlab.generators.fixed_design import predict_at
from simlab.generators.law import Nodes
from simlab.generators.noise import Noise, as_noise, per_row
from simlab.generators.settings import numbers
from simlab.learners.base import Models
from simlab.losses import Loss

CURVES: dict[str, Callable[[Array], Array]] = {
    "abs": np.abs,
    "cubic": lambda x: 4 * x**3 - 3 * x,
    "linear": lambda x: x,
    "quadratic": np.square,
    "runge": lambda x: 1 / (1 + 25 * x * x),
    "sine": lambda x: np.sin(np.pi * x),
    "step": lambda x: np.heaviside(x, 0),
    "zero": np.zeros_like,
}
_ORDER = 16
_MOST_PANELS = 256
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Curve(Additive):
    """y = f(x) + noise, with x uniform on an interval.

    `f` is a function of an array, or a name: "sine" sin(pi x), "linear" x, "quadratic" x^2,
    "cubic" 4x^3 - 3x, "abs" |x|, "runge" 1 / (1 + 25x^2), "step" 1{x > 0} or "zero".
    """

    f: str | Callable[[Array], Array]
    noise: float | Noise = 1.0
    domain: Sequence[float] = (-1.0, 1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.f) and self.f not in CURVES:
            raise unknown("curve", self.f, CURVES)
        domain = numbers("the ends of Curve's domain", self.domain)
        if len(domain) != 2 or domain[0] >= domain[1]:
            raise InputError(f"Curve's domain is {self.domain}. Give (low, high), with low < high.")
        self.set_fields(domain=domain)

    def from_unit(self, u: Array) -> Array:
        return self.domain[0] + (self.domain[1] - self.domain[0]) * u

    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self.from_unit(rng.random((*shape, 1)))

    def log_density(self, data: Data) -> Array:
        low, high = self.domain
        x = data.X[..., 0]
        return np.where((low <= x) & (x <= high), -np.log(high - low), -np.inf)

    def mean(self, X: Array) -> Array:
        return per_row(self.f if callable(self.f) else CURVES[self.f], X)

    def standardised(self, X: Array) -> Array:
        low, high = self.domain
        return (X[..., 0] - (low + high) / 2) * (np.sqrt(12) / (high - low))

    @cached_property
    def _edges(self) -> Array:
        """Panels of the unit interval, halved until the law is smooth on each: jumps are found."""
        edges = np.linspace(0, 1, 5)
        while len(edges) <= _MOST_PANELS:
            halved = _subdivided(edges, 2)
            fine = self._moments(halved).reshape(3, -1, 2).sum(2)
            # Gauss nodes miss a jump close to a panel's end, which the ends themselves show.
            size = np.abs(fine).sum(1, keepdims=True)
            rough = (np.abs(fine - self._moments(edges, ends=True)) > 1e-11 * size).any(0)
            if not rough.any():
                break
            edges = np.union1d(edges, halved[1::2][rough])
        return edges

    def _moments(self, edges: Array, ends: bool = False) -> Array:
        """(3, panels): the integrals of f, f^2 and the noise variance."""
        u, weights = _lobatto(edges) if ends else panel_rule(edges, _ORDER)
        X = self.from_unit(u[:, None])
        f = self.mean(X)
        variance = as_noise(self.noise).variance(X, self.standardised(X))
        terms = np.stack(np.broadcast_arrays(f, f * f, variance)) * weights
        return terms.reshape(3, len(edges) - 1, -1).sum(2)

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        """Gauss-Legendre quadrature, refined for each model until two rules agree."""
        if not (models.smooth and self.integrates(loss)):
            return None
        rougher = self._integral(models, loss, 1, order=12)
        value = self._integral(models, loss, 1)
        for parts in (4, 16):
            disagree = np.abs(value - rougher) > _TOLERANCE * value
            if not disagree.any():
                break
            rougher = np.where(disagree, value, rougher)
            value = np.where(disagree, self._integral(models, loss, parts), value)
        return Risk.integrated(value, rougher)

    def nodes(self, rng: np.random.Generator, n: int, m: int) -> Nodes:
        """Gauss's rule suits kNN and trees too: their mean and variance at x have no jumps."""
        u, weights = panel_rule(_subdivided(self._edges, 2), _ORDER)
        X = self.from_unit(u[:, None])
        return Nodes(X, weights, self.mean(X), "quadrature")

    def _integral(self, models: Models, loss: Loss, parts: int, order: int = _ORDER) -> Array:
        u, weights = panel_rule(_subdivided(self._edges, parts), order)
        total = np.zeros(models.status.shape)
        for at in range(0, len(u), 128):  # a few nodes at a time bound the memory
            X = self.from_unit(u[at : at + 128, None])
            values = predict_at(models, X)[..., 0]
            total += (self.expected_rows(loss, X, values) * weights[at : at + 128]).sum(-1)
        return total


def _subdivided(edges: Array, parts: int) -> Array:
    steps = np.arange(len(edges))
    return np.interp(np.arange(steps[-1] * parts + 1) / parts, steps, edges)


def _lobatto(edges: Array) -> tuple[Array, Array]:
    """A rule whose outer nodes all but touch the ends of each panel."""
    legendre = np.polynomial.Legendre.basis(_ORDER - 1)
    nodes = np.r_[-1, legendre.deriv().roots().real, 1]
    weights = 2 / (_ORDER * (_ORDER - 1) * legendre(nodes) ** 2)
    half = np.diff(edges)[:, None] / 2
    u = edges[:-1, None] + half * (1 + np.clip(nodes, 1e-12 - 1, 1 - 1e-12))
    return u.ravel(), (half * weights).ravel()
