"""A time series, as rows that each predict a value from those before it."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number, whole
from simlab.core.risk import Risk
from simlab.generators.dependent.arma import Arma
from simlab.generators.dependent.base import DependentGenerator
from simlab.generators.dependent.responses import NormalResponse, normal_loss
from simlab.generators.law import Deployment
from simlab.generators.noise import NoiseTail
from simlab.generators.settings import numbers
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import WIDTH, fma, load, splat, store, store_first, zeros
from simlab.kernels.normals import standard_normal
from simlab.learners.base import Models, as_path
from simlab.losses import Loss

_MOST_AHEAD = 10_000


@dataclass(frozen=True)
class Autoregression(DependentGenerator):
    """A stationary autoregression with normal innovations; each row predicts a value from the
    values before it.

    z[t] = phi . (z[t-1], z[t-2], ...) + e[t], where e has SD `noise`. The inputs are the last
    `lags` values, the latest first; by default as many as `phi` has.

    - `ahead`: how many of the next rows the "future" error is the mean one-step loss of.
    - `theta`: adds the moving average theta . (e[t-1], e[t-2], ...).
    - `beta`: adds beta . w[t], for independent standard normal inputs w that follow the lags.
    - `trend`, `jump`: the values are z[t] + trend t, plus `jump` from t = `jump_at` n on.
    """

    phi: float | Sequence[float] | Array
    noise: float = 1.0
    lags: int | None = None
    ahead: int = 20
    _: KW_ONLY
    theta: float | Sequence[float] | Array = ()
    beta: float | Sequence[float] | Array = ()
    trend: float = 0.0
    jump: float = 0.0
    jump_at: float = 0.5

    def __post_init__(self) -> None:
        name = "Autoregression's"
        self.set_fields(
            phi=numbers(f"{name} phi", self.phi),
            theta=numbers(f"{name} theta", self.theta),
            beta=numbers(f"{name} beta", self.beta),
            noise=number(f"{name} noise, an SD,", self.noise, 0),
            ahead=whole(f"{name} ahead", self.ahead),
            trend=number(f"{name} trend", self.trend),
            jump=number(f"{name} jump", self.jump),
            jump_at=number(f"{name} jump_at, a share of n,", self.jump_at, 0, ends="[)"),
        )
        if self.ahead > _MOST_AHEAD:
            raise InputError(f"{name} ahead is {self.ahead:,}. Keep it within {_MOST_AHEAD:,}.")
        if self.lags is not None:
            self.set_fields(lags=whole(f"{name} lags", self.lags, 0))
        if not self.p:
            raise InputError(f"{self} has no inputs. Give lags of 1 or more, or beta.")
        if (growth := self.process.growth) > 1 - 1e-9:
            raise InputError(
                f"{self} is not stationary: a shock is multiplied by {growth:.4g} in each step, "
                "and that must be below 1. Shrink phi, or model the differences of the series."
            )

    @property
    def used_lags(self) -> int:
        return len(as_path(self.phi)) if self.lags is None else self.lags

    @property
    def p(self) -> int:
        return self.used_lags + len(as_path(self.beta))

    @property
    def drifts(self) -> bool:
        return bool(self.trend or self.jump)

    def columns(self) -> int:
        return self.p

    @cached_property
    def process(self) -> Arma:
        phi, theta, beta = (np.array(each, float) for each in (self.phi, self.theta, self.beta))
        return Arma(phi, theta, beta, self.noise, self.used_lags)

    def levels(self, times: Array, n: int) -> Array:
        """(T, 1 + p): what the trend and the jump add to y and the inputs of these rows (T,)."""
        past = times[:, None] - np.arange(1 + self.used_lags)
        levels = np.zeros((len(times), 1 + self.p))
        jumps = np.where(past >= self.jump_at * n, self.jump, 0)
        levels[:, : past.shape[1]] = self.trend * past + jumps
        return levels

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        z, inputs, last = self.process.simulate(rng, replicates, n)
        lags = self.used_lags
        z = z[:, -n - lags :] + self.levels(np.arange(-lags, n), n)[:, 0]
        X = z.take(np.arange(n)[:, None] + np.arange(lags)[::-1], 1)
        if self.p > lags:
            X = np.concatenate([X, inputs], axis=2)
        state = np.empty(replicates, [("last", float, last.shape[1:])])
        state["last"] = last
        times = np.tile(np.arange(n), (replicates, 1))
        return Data(X, z[:, lags:].copy(), times=times, shared_times=True, state=state)

    def noise_tail(self) -> NoiseTail:
        return NoiseTail()  # normal

    def deployments(self) -> dict[str, Deployment]:
        future = f"the next {self.ahead} rows of the same series, each one step ahead"
        return {
            "future": Deployment(_Steps(self, continues=True), future, True),
            "new series": Deployment(_Steps(self, continues=False), "the rows of another series"),
        }


@dataclass(frozen=True)
class _Steps(NormalResponse):
    """One of T rows, each normal: those that follow the dataset, or those of another series."""

    of: Autoregression
    continues: bool

    @cached_property
    def steps(self) -> tuple[Array, Array]:
        """Maps (T or 1, 2 + p, k) from the last state to a row's mean, and roots of its covariance.

        A row is y, the inputs, and y's innovation.
        """
        process = self.of.process
        return process.forecasts(self.of.ahead) if self.continues else process.stationary_row

    @property
    def variance(self) -> float:
        return self.of.noise**2

    def means(self, data: Data) -> Array:
        """(R, T, 2 + p)."""
        of = self.of
        if self.continues:
            times = data.n + np.arange(of.ahead)
        else:
            times = np.arange(data.n if of.drifts else 1)
        means = np.zeros((len(data), len(times), 2 + of.p))
        means[..., :-1] = of.levels(times, data.n)
        if self.continues:
            assert data.state is not None
            maps = self.steps[0].reshape(-1, self.steps[0].shape[2])
            means += (maps @ data.state["last"][..., None]).reshape(means.shape)
        return means

    def rows(self, rng: np.random.Generator, m: int, training: Data) -> tuple[Array, Array]:
        means = _inputs_and_mean(self.means(training))
        roots = _inputs_and_mean(self.steps[1].mT)
        at = rng.integers(means.shape[1], size=(len(training), m))
        shocks = standard_normal(rng, (*at.shape, roots.shape[1]))
        X = np.empty((*at.shape, self.of.p))
        mean = np.empty(at.shape)
        _add_shocks(means, roots, at, shocks, zeros(1), X, mean)
        return X, mean

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        if not self.integrates(loss) or (rule := models.linear()) is None:
            return None
        # The error of a linear rule is a linear function of the row.
        weights = np.zeros((*rule.status.shape, 2 + self.of.p))
        weights[..., 0] = 1
        weights[..., 1:-1] = -rule.coef[..., 0, :]
        mean = weights @ self.means(models.data).mT[:, None] - rule.intercept
        roots = self.steps[1]
        side_by_side = roots.swapaxes(0, 1).reshape(roots.shape[1], -1)
        loadings = (weights @ side_by_side).reshape(*mean.shape[:3], len(roots), -1)
        variance = np.square(loadings) @ np.ones(roots.shape[2])
        return Risk.exact(normal_loss(loss, mean, variance).mean(-1))

    def bayes_risk(self, loss: Loss) -> Risk | None:
        of = self.of
        complete = of.used_lags >= len(as_path(of.phi)) and not (of.theta or of.drifts)
        if complete and self.integrates(loss):
            return Risk.exact(normal_loss(loss, 0, of.noise**2))
        return None


def _inputs_and_mean(rows: Array) -> Array:
    """From rows (..., 2 + p): the inputs, y less its innovation, and zeros to fill a vector."""
    p = rows.shape[-1] - 2
    shape = *rows.shape[:-1], p // WIDTH + 1
    out = zeros(math.prod(shape)).reshape(*shape[:-1], -1)
    out[..., :p] = rows[..., 1:-1]
    out[..., p] = rows[..., 0] - rows[..., -1]
    return out


@kernel
def _add_shocks(
    means: Array, roots: Array, at: Array, shocks: Array, last: Array, X: Array, mean: Array
) -> None:
    """Fill X and the mean of y with means (R, T, w) + shocks (R, m, k) @ roots (T or 1, k, w).

    Each point takes the step that `at` (R, m) names.
    """
    steps, k, w = roots.shape
    replicates, m, p = X.shape
    vectors = w // WIDTH
    for r in range(replicates):
        for v in range(vectors):
            for i in range(m):
                row = load(means[r], at[r, i] * vectors + v)
                root = min(at[r, i], steps - 1) * k * vectors + v
                for j in range(k):
                    row = fma(splat(shocks[r, i, j]), load(roots, root + j * vectors), row)
                store_first(X[r], i * p + v * WIDTH, p - v * WIDTH, store(last, 0, row))
                mean[r, i] = last[p % WIDTH]  # right once the last vector is done
