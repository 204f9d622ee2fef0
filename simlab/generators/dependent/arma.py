"""A Gaussian ARMA process with outside inputs, and its state-space form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from simlab.core.data import Array
from simlab.kernels.jit import kernel
from simlab.kernels.normals import standard_normal


@dataclass(frozen=True, eq=False)
class Arma:
    """z[t] = phi . past z + e[t] + theta . past e + beta . w[t].

    Its state holds the latest values of z, then of e, then w[t], and follows
    state[t] = transition state[t-1] + shocks (e[t] / noise, w[t]).
    """

    phi: Array
    theta: Array
    beta: Array
    noise: float
    lags: int

    @property
    def values(self) -> int:
        """How many values of z the state holds."""
        return max(len(self.phi), 1 + self.lags)

    @property
    def first_input(self) -> int:
        return self.values + 1 + len(self.theta)

    @cached_property
    def transition(self) -> Array:
        blocks = np.eye(self.values, k=-1), np.eye(1 + len(self.theta), k=-1)
        matrix = linalg.block_diag(*blocks, np.zeros((len(self.beta),) * 2))
        matrix[0, : len(self.phi)] = self.phi
        matrix[0, self.values : self.first_input - 1] = self.theta
        return matrix

    @cached_property
    def shocks(self) -> Array:
        matrix = np.zeros((len(self.transition), 1 + len(self.beta)))
        matrix[[0, self.values], 0] = self.noise
        matrix[0, 1:] = self.beta
        matrix[self.first_input :, 1:] = np.eye(len(self.beta))
        return matrix

    @property
    def growth(self) -> float:
        """The largest modulus of an inverse root, which is below 1 for a stationary series."""
        return float(np.abs(np.roots([1, *-self.phi])).max(initial=0))

    @cached_property
    def stationary_root(self) -> Array:
        return _root(linalg.solve_discrete_lyapunov(self.transition, self.shocks @ self.shocks.T))

    @property
    def row(self) -> list[int]:
        """Where the state holds z[t], its lags, w[t] and e[t]."""
        return [*range(1 + self.lags), *range(self.first_input, len(self.transition)), self.values]

    @property
    def stationary_row(self) -> tuple[Array, Array]:
        """As `forecasts`, for one row so far ahead that the last state no longer matters."""
        root = self.stationary_root[None, self.row]
        return np.zeros_like(root), root

    def forecasts(self, ahead: int) -> tuple[Array, Array]:
        """For each next row: the map from a state to its mean, and its covariance's root."""
        power = np.eye(len(self.transition))
        covariance = np.zeros_like(self.transition)
        powers, covariances = [], []
        for _ in range(ahead):
            reached = power @ self.shocks
            covariance = covariance + reached @ reached.T
            power = self.transition @ power
            powers.append(power[self.row])
            covariances.append(covariance[np.ix_(self.row, self.row)])
        return np.array(powers), _root(np.array(covariances))

    def simulate(self, rng: np.random.Generator, count: int, n: int) -> tuple[Array, Array, Array]:
        """Stationary series z (R, values + n), their inputs (R, n, d) and their last states."""
        first = standard_normal(rng, (count, len(self.transition))) @ self.stationary_root.T
        past_z, past_e = first[:, : self.values], first[:, self.values : self.first_input]
        inputs = standard_normal(rng, (count, n, len(self.beta)))
        innovations = self.noise * standard_normal(rng, (count, n))
        e = np.hstack([past_e[:, ::-1], innovations])
        z = np.hstack([past_z[:, ::-1], inputs @ self.beta + innovations])
        for lag, weight in enumerate(self.theta, 1):
            z[:, -n:] += weight * e[:, -n - lag : -lag]
        _add_past(z, self.phi, self.values)
        latest = z[:, ::-1][:, : self.values], e[:, ::-1][:, : past_e.shape[1]], inputs[:, -1]
        return z, inputs, np.hstack(latest)


def _root(covariance: Array) -> Array:
    """The symmetric square root: unlike eigenvectors, it is the same on every machine."""
    values, vectors = np.linalg.eigh(covariance)
    values[values < 1e-14 * values.max()] = 0
    return (vectors * np.sqrt(values)[..., None, :]) @ vectors.mT


@kernel
def _add_past(z: Array, phi: Array, start: int) -> None:
    for t in range(start, z.shape[1]):
        for r in range(len(z)):  # the series wait for their own past, but not for each other
            for lag in range(len(phi)):
                z[r, np.uintp(t)] += phi[lag] * z[r, np.uintp(t - 1 - lag)]
