"""The contract of an estimator: say which fits it needs, then reduce their predictions."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from simlab.core.component import Component
from simlab.core.data import Array, Data, gather
from simlab.core.errors import InputError
from simlab.core.identity.seed_key import seed_key
from simlab.core.seeds import Stream
from simlab.learners.base import Learner, Selection
from simlab.losses import Loss
from simlab.schemes import Plan, Scheme


@dataclass(frozen=True)
class Need:
    """The predictions of a scheme's fits: on their test rows, or `everywhere` on all n."""

    scheme: Scheme
    everywhere: bool = False
    averaged: bool = False  # of those made everywhere, only the unweighted `Fits.pooled` is read


@dataclass(eq=False, repr=False)
class Fits:
    """The answer to a `Need`, for R datasets and a path of L values."""

    data: Data
    plan: Plan
    rows: Array | None  # (R, S, m): the rows predicted, padded with -1; None for all n in order
    predictions: Array  # (R, S, L, m, W)
    status: Array  # (R, S, L)
    dof: Array | None = None  # (R, S, L), for a linear smoother fitted to all rows
    weights: Array | None = None  # (R, n): a factor on each row's loss, and never a count
    selection: Selection | None = None  # of a tuned learner fitted to all rows
    _losses: dict[Loss, Array] = field(default_factory=dict)

    @cached_property
    def y(self) -> Array:
        """(R, S or 1, 1, m): the responses that were predicted."""
        return self._at_rows(self.data.y)

    def _at_rows(self, values: Array) -> Array:
        return (values[:, None] if self.rows is None else gather(values, self.rows))[:, :, None]

    @cached_property
    def tested(self) -> Array:
        """(R, S, 1, m): False for padding."""
        if self.rows is None:
            return np.ones((*self.plan.shape, 1, self.data.n), bool)
        return (self.rows >= 0)[:, :, None]

    def random(self, estimator: Component) -> list[np.random.Generator]:
        """A fresh random stream for each dataset, set by its seed and the estimator's settings."""
        stream = Stream(0, "reduce", seed_key(estimator))
        seeds = [0] * len(self.data) if self.data.seeds is None else self.data.seeds.tolist()
        return [stream.rng(seed) for seed in seeds]

    def losses(self, loss: Loss) -> Array:
        """(R, S, L, m): each prediction's loss, and 0 for padding. Shared, so do not modify it."""
        if loss not in self._losses:
            losses = loss.rows(self.y, self.predictions)
            if self.weights is not None:
                losses = losses * self._at_rows(self.weights)
            self._losses[loss] = losses if self.tested.all() else np.where(self.tested, losses, 0)
        return self._losses[loss]

    def pooled(self, loss: Loss, parts: int | None = None) -> Array:
        """(R, parts, L): the loss over all rows of each run of S / parts splits.

        By default each split is its own part.
        """
        parts = parts or self.plan.shape[1]
        tested = pool(self.tested, parts)
        if loss.pointwise:
            sizes = tested.shape[3] if tested.dtype == bool and tested.all() else tested.sum(3)
            losses = pool(self.losses(loss), parts)
            rows = losses.reshape(len(losses), -1, losses.shape[3])
            sums = rows @ np.ones(rows.shape[2])  # `sum` is slow along a short axis
            return sums.reshape(losses.shape[:3]) / sizes
        y = pool(np.broadcast_to(self.y, self.tested.shape), parts)
        return loss.of_splits(y, pool(self.predictions, parts), tested)

    def bounds(self, loss: Loss) -> tuple[float, float]:
        """The least and the greatest that `pooled` can be."""
        return loss.bounds(self.data.classes)


class PairedFits(Fits):
    """Two learners' fits to the same splits. Its losses are the first's minus the second's."""

    def __init__(self, a: Fits, b: Fits) -> None:
        self.a = a
        self.b = b
        self.data = a.data
        self.plan = a.plan
        self.rows = a.rows
        self.weights = a.weights
        self.status = np.maximum(a.status, b.status)
        self._losses = {}

    @classmethod
    def of(cls, *sides: Fits) -> Fits:
        """One learner's own fits, or the pair of two."""
        return cls(*sides) if len(sides) > 1 else sides[0]

    @property
    def predictions(self) -> Array:  # type: ignore[override]
        raise InputError(
            "A Difference has no predictions of its own. Read its `losses` or `pooled`, or the "
            "predictions of `a` and `b`."
        )

    def losses(self, loss: Loss) -> Array:
        if loss not in self._losses:
            self._losses[loss] = self.a.losses(loss) - self.b.losses(loss)
        return self._losses[loss]

    def pooled(self, loss: Loss, parts: int | None = None) -> Array:
        if loss.pointwise:
            return super().pooled(loss, parts)
        return self.a.pooled(loss, parts) - self.b.pooled(loss, parts)

    def bounds(self, loss: Loss) -> tuple[float, float]:
        least, most = super().bounds(loss)
        return least - most, most - least


def pool(values: Array, parts: int) -> Array:
    """(R, S, L, m, ...) as (R, parts, L, m * S / parts, ...)."""
    replicates, _, path, m, *rest = values.shape
    runs = values.reshape(replicates, parts, -1, path, m, *rest).swapaxes(2, 3)
    return np.ascontiguousarray(runs).reshape(replicates, parts, path, -1, *rest)


@dataclass(frozen=True)
class Estimate:
    """An estimator's answer."""

    value: Array  # (R, L)
    lower: Array | None = None  # (R, L)
    upper: Array | None = None  # (R, L)
    repeats: Array | None = None  # (R, repeats, L)
    p_value: Array | None = None  # (R, L): two-sided against zero; kept for a `Difference`
    no_interval: Array | None = None  # (R, L): why the ends are NaN, as a `NoInterval`; else 0

    @property
    def undefined(self) -> Array:
        """(R, L): where the value is not finite, or an end is not and no reason is given."""
        undefined = ~np.isfinite(self.value)
        expected = True if self.no_interval is None else self.no_interval == 0
        for end in (self.lower, self.upper):
            if end is not None:
                undefined = undefined | (expected & ~np.isfinite(end))
        return undefined

    @classmethod
    def mean_of(cls, repeats: Array) -> "Estimate":
        return cls(repeats.sum(1) / repeats.shape[1], repeats=repeats)


class Estimator(Component, ABC):
    """A way to estimate a learner's error from one dataset. It knows no learner."""

    @abstractmethod
    def needs(self) -> Sequence[Need]:
        """The fits to make. The first are its own: they define the `trained` target."""

    @abstractmethod
    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        """The estimate, from one `Fits` for each need. NaN where it is undefined."""

    def estimate(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        """`reduce`, for one learner's fits or for a `Difference`'s.

        An interval reduces the paired losses. Any other estimator may not be linear in the loss,
        so it gives the difference of its two estimates.
        """
        paired = [each for each in fits if isinstance(each, PairedFits)]
        if not paired:
            answer = self.reduce(fits, loss)
            return answer if answer.p_value is None else replace(answer, p_value=None)
        if self.coverage > 0:
            return self.reduce(fits, loss)
        a = self.reduce([each.a for each in paired], loss)
        b = self.reduce([each.b for each in paired], loss)
        repeats = None if a.repeats is None or b.repeats is None else a.repeats - b.repeats
        return Estimate(a.value - b.value, repeats=repeats)

    def check_comparison(self, learner: Learner) -> None:
        """Refuse a learner for being a `Difference`, or none. `check` sees only its two sides."""

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        """Refuse a combination that makes no sense. `data` is one dataset of the scenario."""

    def inner_needs(self, learner: Learner) -> Sequence[Need]:
        """The fits inside the learner whose losses, however large, can enter the estimate."""
        return []

    @property
    def weights_rows(self) -> bool:
        """Whether it puts weights on the rows' losses."""
        return False

    def weighted(self, fits: Sequence[Fits]) -> Sequence[Fits]:
        """The fits with the weights that it puts on the rows' losses, for whatever wraps it."""
        return fits

    def check_assumptions(self, data: Data) -> None:
        """Refuse real data that break its assumptions. A study may ask what breaking them costs."""

    @property
    def own_scheme(self) -> Scheme:
        """That of its own fits. It declares `repeats`, `grouped` and `partitions`."""
        return self.needs()[0].scheme

    @property
    def is_held_out(self) -> bool:
        """Whether it summarises the held-out losses of one scheme, and so can take an interval."""
        own, *others = self.needs()
        return own.scheme.holds_out and not own.everywhere and not others

    @property
    def averages_splits(self) -> bool:
        """Whether it is an average of the splits' own values, rather than of their pooled rows."""
        return False

    @property
    def only_pools(self) -> bool:
        """Whether `reduce` reads only `Fits.pooled` of one need, so that rows may have weights."""
        return False

    def partitions(self, plan: Plan) -> int:
        """How many partitions of the rows the plan's splits make up; 1 if they make none."""
        return self.own_scheme.repeats if self.own_scheme.partitions else 1

    @property
    def folds(self) -> float:
        """K, for figures and claims along K: infinite for leave-one-out, else NaN."""
        return math.nan

    @property
    def coverage(self) -> float:
        """The nominal level of its interval, or NaN if it has none."""
        return math.nan

    @property
    def withholds(self) -> bool:
        """Whether it may give an estimate without its interval, and `no_interval` to say why."""
        return False

    def require_pointwise(
        self, loss: Loss, remedy: str = "Use another loss with it, or a pooled KFold."
    ) -> None:
        if not loss.pointwise:
            raise InputError(
                f"{self} needs a loss for each row, but {loss.name} is a property of a whole set. "
                + remedy
            )
