"""Sites on a map, whose responses share a random field."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number, unknown, whole
from simlab.core.risk import Risk
from simlab.generators.dependent.base import DependentGenerator
from simlab.generators.dependent.fields import SPECTRA, draw_waves, fields
from simlab.generators.dependent.responses import (
    BinaryResponse,
    NormalResponse,
    class_points,
    normal_loss,
)
from simlab.generators.law import Deployment, Law
from simlab.generators.noise import NoiseTail
from simlab.generators.normal import standard_score
from simlab.generators.settings import numbers
from simlab.losses import Loss


@dataclass(frozen=True)
class Spatial(DependentGenerator):
    """Sites in the unit square, where y is a random field of variance 1, new in each dataset, plus
    normal noise.

    The inputs are the two coordinates. With d the distance over `range`, the field's `covariance`
    is "exponential" exp(-d), "matern" (1 + sqrt(3) d) exp(-sqrt(3) d), "gaussian" exp(-d^2) or
    "spherical" 1 - 1.5 d + 0.5 d^3 up to d = 1.

    - `clusters`: the sites lie within `radius` of so many uniform centres, instead of anywhere.
    - `beta`: adds beta . c to y, for further fields c like the first, which are inputs too.
    - `coordinates=False`: those are the only inputs.
    - `classes=True`: the class is whether `intercept` + y is positive.
    """

    range: float = 0.2
    noise: float = 0.5
    _: KW_ONLY
    covariance: str = "exponential"
    clusters: int | None = None
    radius: float = 0.05
    beta: float | Sequence[float] | Array = ()
    coordinates: bool = True
    classes: bool = False
    intercept: float = 0.0

    def __post_init__(self) -> None:
        self.set_fields(
            range=number("Spatial's range", self.range, 0),
            noise=number("Spatial's noise, an SD,", self.noise, 0, ends="[)"),
            radius=number("Spatial's radius", self.radius, 0, 0.5, "(]"),
            beta=numbers("Spatial's beta", self.beta),
            intercept=number("Spatial's intercept", self.intercept),
        )
        if self.covariance not in SPECTRA:
            raise unknown("covariance", self.covariance, SPECTRA)
        if self.clusters is not None:
            self.set_fields(clusters=whole("Spatial's clusters", self.clusters))
        if self.classes not in (False, True):
            raise InputError(f"Spatial's classes is {self.classes!r}. Give True for two classes.")
        if self.coordinates not in (False, True):
            raise InputError(f"Spatial's coordinates is {self.coordinates!r}. Give True or False.")
        if not self.p:
            raise InputError(f"{self} has no inputs. Give beta, or keep the coordinates.")

    @property
    def slopes(self) -> Array:
        return np.array(self.beta, float)

    @property
    def p(self) -> int:
        return len(self.slopes) + (2 if self.coordinates else 0)

    def columns(self) -> int:
        return self.p

    def most_at_once(self) -> int:
        return 16

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        seeds = rng.integers(2**63, size=replicates)
        waves = draw_waves(seeds, 1 + len(self.slopes), self.covariance, self.range)
        maps = np.fromiter(waves, object)  # which a subset of the rows shares, and does not copy
        sites = self._sites(rng, replicates, n)
        X, mean = self._on_maps(maps, sites)
        y = mean + self.noise * rng.standard_normal(mean.shape)
        if self.classes:
            return Data(X, (y > 0).astype(np.int64), 2, sites=sites, state=maps, area=_lattice)
        return Data(X, y, sites=sites, state=maps, area=_lattice)

    def _sites(self, rng: np.random.Generator, replicates: int, n: int) -> Array:
        if self.clusters is None:
            return rng.random((replicates, n, 2))
        centres = rng.random((replicates, self.clusters, 2))[:, np.arange(n) % self.clusters]
        distance = self.radius * np.sqrt(rng.random((replicates, n, 1)))
        angle = rng.uniform(0, 2 * np.pi, (replicates, n))
        sites = centres + distance * np.stack([np.cos(angle), np.sin(angle)], axis=-1)
        return 1 - np.abs(1 - np.abs(sites))  # the edges reflect

    def _on_maps(self, maps: Array, sites: Array) -> tuple[Array, Array]:
        """The inputs (R, m, p) and the mean of y (R, m) at sites of these maps."""
        values = fields(maps, sites)
        X, mean = self.given(sites, values[..., 1:])
        return X, mean + values[..., 0]

    def given(self, sites: Array, covariates: Array) -> tuple[Array, Array]:
        """The inputs, and the mean of y but for its own field."""
        if not self.slopes.size:
            return sites.copy(), np.full(sites.shape[:2], self.intercept)
        X = np.concatenate([sites, covariates], axis=2) if self.coordinates else covariates
        return np.ascontiguousarray(X), self.intercept + covariates @ self.slopes

    def noise_tail(self) -> NoiseTail:
        return NoiseTail()  # normal

    def deployments(self) -> dict[str, Deployment]:
        law = _ClassesAtSites if self.classes else _NumbersAtSites
        return {
            "area": Deployment(law(self, True), "new uniform sites on the same map", True),
            "new area": Deployment(law(self, False), "uniform sites on another map"),
        }


def _lattice() -> Array:
    return (np.indices((50, 50)).reshape(2, -1).T + 0.5) / 50


@dataclass(frozen=True)
class _Sites(Law):
    of: Spatial
    same_map: bool

    @property
    def variance(self) -> float:
        return self.of.noise**2 if self.same_map else 1 + self.of.noise**2

    def rows(self, rng: np.random.Generator, m: int, training: Data) -> tuple[Array, Array]:
        """Inputs at uniform sites, and the mean of y there."""
        of = self.of
        sites = rng.random((len(training), m, 2))
        if not self.same_map:
            covariates = rng.standard_normal((len(training), m, len(of.slopes)))
            return of.given(sites, covariates)
        assert training.state is not None
        return of._on_maps(training.state, sites)


class _NumbersAtSites(_Sites, NormalResponse):
    def bayes_risk(self, loss: Loss) -> Risk | None:
        if self.same_map and self.of.coordinates and self.integrates(loss):
            return Risk.exact(normal_loss(loss, 0, self.of.noise**2))
        return None


class _ClassesAtSites(_Sites, BinaryResponse):
    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        X, mean = self.rows(rng, m, training)
        return class_points(rng, X, special.ndtr(standard_score(mean, np.sqrt(self.variance))))
