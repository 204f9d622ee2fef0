"""Look-alikes whose rows fall into groups, or follow each other in time, as a table's do."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from simlab.advice.copula import normal_scores
from simlab.advice.synthesis import Rows
from simlab.core.data import Array, Data
from simlab.core.numeric import autocorrelations
from simlab.generators.base import Generator
from simlab.generators.law import Deployment
from simlab.generators.noise import NoiseTail

AHEAD = 20  # rows, as for `Autoregression`
_MOST_PERSISTENT = 0.999
_BLOCKS = 10  # of a series, whose variance changes over about the length of one
_VOLATILITIES = np.linspace(0, 1, 11)
_TRIALS = 200


@dataclass(frozen=True, eq=False)
class DependentRows(Generator):
    """Each row follows from normal scores: those of `Rows`, then one for the noise's scale."""

    rows: Rows
    name: str
    sizes: Array  # the rows of each group or time, repeated as far as n needs
    correlations: Array  # (p + W + 1,): of each score, within a group or with the row before
    volatility: float = field(default=0.0, kw_only=True)  # the SD of the log of that scale

    def parameters(self, path: bool = True) -> dict[str, Any]:
        """As for `RowsLike`, nothing fitted."""
        return {
            "name": self.name,
            "X": self.rows.table.X,
            "y": self.rows.table.y,
            "sizes": self.sizes,
        }

    def inferred(self) -> dict[str, Any]:
        return {"errors": self.rows.response.errors, "volatility": self.volatility}

    def text(self, path: bool = True) -> str:
        return f"{type(self).__name__}({self.name})"

    def columns(self) -> int:
        return int(self.rows.features.X.shape[1])

    def most_at_once(self) -> int:
        return 25  # each row has a hundred kernel features while it is drawn

    def noise_tail(self) -> NoiseTail:
        return NoiseTail()  # bounded noise on a lognormal scale has every moment

    def with_volatility(self, units: Array, quantile: float, rng: np.random.Generator) -> Self:
        """With the volatility at which the table's residuals differ between its groups or blocks
        by this quantile of what the noise does. `units` (n,) are its groups or times."""
        order = np.argsort(units, kind="stable")
        blocks = self._blocks(len(units))
        own = _unevenness(self.rows.response.residuals[order].T, blocks)
        scores = self._scores(rng, _TRIALS, len(units))
        errors = self.rows.errors(scores[..., :-1])[..., 0]
        simulated = [
            np.quantile(_unevenness(errors * np.exp(each * scores[..., -1]), blocks), quantile)
            for each in _VOLATILITIES
        ]
        found = np.interp(own.item(), np.maximum.accumulate(simulated), _VOLATILITIES)
        return replace(self, volatility=round(float(found), 3))

    @abstractmethod
    def _scores(self, rng: np.random.Generator, replicates: int, n: int) -> Array:
        """(R, n, p + W + 1)."""

    @abstractmethod
    def _blocks(self, n: int) -> Array:
        """(n,): the runs of rows between which the variance changes."""

    def _independent(self, rng: np.random.Generator, *shape: int) -> Array:
        scores = self.rows.scores(rng, *shape)
        return np.concatenate([scores, rng.standard_normal((*shape, 1))], axis=-1)

    def _units(self, n: int) -> Array:
        """(n,): each row's group or time."""
        ends = np.resize(self.sizes, n).cumsum()
        return np.searchsorted(ends, np.arange(n), side="right")

    def _data(self, scores: Array) -> Data:
        replicates, n, width = scores.shape
        scores = scores.reshape(-1, width)
        X = self.rows.inputs(scores)
        scale = np.exp(self.volatility * scores[:, -1:] - self.volatility**2)  # mean square 1
        errors = scale * self.rows.errors(scores[:, :-1])
        y = self.rows.response.at(self.rows.features(X), errors).reshape(replicates, n)
        labels = self.rows.labels
        return Data(X.reshape(replicates, n, -1), y, len(labels), labels=labels)


@dataclass(frozen=True, eq=False)
class GroupsLike(DependentRows):
    """Synthetic groups of a table's sizes, in which each column, and the noise, has the table's
    intraclass correlation. Each group's noise has its own variance."""

    one_response: bool  # y is the group's, as a diagnosis is

    @classmethod
    def of(cls, rows: Rows, name: str, groups: Array) -> Self:
        """`groups` (n,) are codes from 0."""
        sizes = np.bincount(groups)
        one_response = len(set(zip(groups, rows.table.y, strict=True))) == len(sizes)
        inputs = _intraclass(normal_scores(rows.table.X), groups)
        errors = _of_errors(rows, lambda values: _intraclass(values, groups))
        return cls(rows, name, sizes, np.concatenate([inputs, errors, [1]]), one_response)

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        groups = self._units(n)
        data = self._in_groups(rng, replicates, groups)
        return replace(data, groups=np.tile(groups, (replicates, 1)), shared_groups=True)

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        return self._in_groups(rng, 1, np.arange(m))

    def deployments(self) -> dict[str, Deployment]:
        return {"new groups": Deployment(self, "rows of new groups")}

    def _scores(self, rng: np.random.Generator, replicates: int, n: int) -> Array:
        return self._shared_and_scores(rng, replicates, self._units(n))[1]

    def _blocks(self, n: int) -> Array:
        return self._units(n)

    def _shared_and_scores(
        self, rng: np.random.Generator, replicates: int, groups: Array
    ) -> tuple[Array, Array]:
        shared = self._independent(rng, replicates, groups[-1] + 1)[:, groups]
        own = self._independent(rng, replicates, len(groups))
        return shared, _step(shared, np.sqrt(self.correlations), own)

    def _in_groups(self, rng: np.random.Generator, replicates: int, groups: Array) -> Data:
        shared, scores = self._shared_and_scores(rng, replicates, groups)
        data = self._data(scores)
        return replace(data, y=self._data(shared).y) if self.one_response else data


@dataclass(frozen=True, eq=False)
class SeriesLike(DependentRows):
    """A synthetic stationary series, in which each column, and the noise, is a first-order
    autoregression on the normal scale with a table's autocorrelation. The noise's variance
    changes slowly."""

    @classmethod
    def of(cls, rows: Rows, name: str, times: Array) -> Self:
        """`times` (n,) are ranks from 0."""
        order = np.argsort(times, kind="stable")
        inputs = _autocorrelation(normal_scores(rows.table.X)[order])
        errors = _of_errors(rows, lambda values: _autocorrelation(values[order]))
        correlations = np.concatenate([inputs, errors, [np.exp(-_BLOCKS / len(times))]])
        correlations = correlations.clip(-_MOST_PERSISTENT, _MOST_PERSISTENT)
        return cls(rows, name, np.bincount(times), correlations)

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        scores = self._scores(rng, replicates, n)
        state = np.empty(replicates, [("last", float, self.correlations.shape)])
        state["last"] = scores[:, -1]
        times = np.tile(self._units(n), (replicates, 1))
        return replace(self._data(scores), times=times, shared_times=True, state=state)

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        assert training.state is not None
        correlations = (self.correlations ** np.arange(1, AHEAD + 1)[:, None])[np.arange(m) % AHEAD]
        return self._data(_step(training.state["last"], correlations, self._independent(rng, 1, m)))

    def deployments(self) -> dict[str, Deployment]:
        return {"future": Deployment(self, f"the next {AHEAD} rows of the same series", True)}

    def _scores(self, rng: np.random.Generator, replicates: int, n: int) -> Array:
        scores = self._independent(rng, replicates, n)
        for t in range(1, n):
            scores[:, t] = _step(scores[:, t - 1], self.correlations, scores[:, t])
        return scores

    def _blocks(self, n: int) -> Array:
        return np.arange(n) * _BLOCKS // n


def _step(before: Array, correlations: Array, innovations: Array) -> Array:
    return correlations * before + np.sqrt(1 - correlations**2) * innovations


def _unevenness(residuals: Array, blocks: Array) -> Array:
    """(R,): the coefficient of variation of the blocks' root mean squares, from (R, n)."""
    starts = np.flatnonzero(np.diff(blocks, prepend=-1))
    sizes = np.sqrt(np.add.reduceat(np.square(residuals), starts, axis=1) / np.bincount(blocks))
    return sizes.std(1) / np.maximum(sizes.mean(1), 1e-300)


def _intraclass(values: Array, groups: Array) -> Array:
    """Of each column (n, d), by the analysis of variance."""
    n = len(groups)
    sizes = np.bincount(groups)
    means = np.column_stack([np.bincount(groups, column) / sizes for column in values.T])
    within = np.square(values - means[groups]).sum(0) / max(n - len(sizes), 1)
    between = sizes @ np.square(means - values.mean(0)) / (len(sizes) - 1)
    typical = (n - sizes @ sizes / n) / (len(sizes) - 1)
    shared = np.maximum(between - within, 0) / typical
    return shared / np.maximum(shared + within, 1e-300)


def _autocorrelation(values: Array) -> Array:
    """Of each column (n, d) at lag one, less its first-order bias in an autoregression."""
    found = autocorrelations(values.T, 1)[..., 0]
    return found + (1 + 4 * found) / len(values)


def _of_errors(rows: Rows, correlation: Callable[[Array], Array]) -> Array:
    """Two normals' correlation is sin(pi r / 2), where r is that of their signs."""
    residuals = rows.response.residuals
    if rows.labels:
        return np.sin(np.pi / 2 * correlation(residuals).clip(-1, 1))
    return correlation(normal_scores(residuals))
