"""Learners built on another learner.

`Wrapper` holds the inner learner. `Transformed` gives it features that are themselves learnt from
each training set: a subclass supplies `transformer`, and `features` if the width changes. Each
split then has its own X, so it is fitted as a dataset of its own (`one_per_split`), and `Regrouped`
puts the splits back on their axis.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.kernels.smoother import Deletion
from simlab.learners.adapter import as_learner
from simlab.learners.base import Learner, Models, Prepared, Selection, Traits
from simlab.learners.linear.models import LinearModels
from simlab.schemes import Plan

_ROWS = 256  # new points are transformed at least so many at a time


@dataclass(frozen=True)
class Wrapper(Learner, ABC):
    """A learner that fits another, which may be given as a scikit-learn estimator."""

    learner: Any

    def __post_init__(self) -> None:
        self.set_fields(learner=as_learner(self.learner))

    @property
    def inner(self) -> Learner:
        return as_learner(self.learner)

    def check_copies(self, data: Data) -> None:
        self.inner.check_copies(data)

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        shapes = self.inner.prediction_tail(rows, p)
        # Rows that lie close together do not show how a candidate extrapolates, so any may win.
        return [max(shapes)] if shapes and self.traits.selects else shapes


class PathWrapper(Wrapper, ABC):
    """One that keeps the path of its inner learner."""

    @property
    def parts(self) -> tuple[Learner, ...]:
        if len(inner := self.inner.parts) == 1 and inner[0] is self.inner:
            return (self,)
        return tuple(replace(self, learner=part) for part in inner)

    def at(self, index: int) -> Self:
        return replace(self, learner=self.inner.at(index))


class Transform(ABC):
    """Maps from p columns to q, one for each of R replicates by S splits."""

    smooth = False  # see `Models.smooth`

    @abstractmethod
    def apply(self, X: Array) -> Array:
        """(R, S, m, q) from X (R, S, m, p), or from X (R, 1, m, p) for all splits."""

    def pull_back(self, coef: Array, intercept: Array) -> tuple[Array, Array] | None:
        """A rule on the q features (see `LinearModels`) as one on X; None unless it is affine."""
        return None


@dataclass(frozen=True)
class Transformed(PathWrapper, ABC):
    """A learner fitted to features learnt from each training set, or with `leak` from all rows."""

    leak: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.leak, bool | np.bool_):
            raise InputError(f"leak must be True or False, but it is {self.leak!r}.")

    @abstractmethod
    def transformer(self, data: Data) -> Callable[[Plan], Transform]:
        """Do the work that no split can change; the result learns from a plan's training sets."""

    def features(self, data: Data) -> int:
        """q: how many columns the inner learner sees. It may depend on the shapes alone."""
        return data.p

    @property
    def traits(self) -> Traits:
        inner = self.inner.traits
        return replace(inner, leaks=True) if self.leak else replace(inner, deletes=False)

    def summary(self) -> str:
        leak = " That step sees all rows, the held-out ones included." if self.leak else ""
        return f"{super().summary()}{leak} The learner: {self.inner.summary()}"

    def check(self, data: Data, smallest: int) -> None:
        self.inner.check(TransformedOnce(data, self).seen, smallest)

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        shaped = Data(np.empty((0, rows, p)), np.empty((0, rows)))
        return self.inner.prediction_tail(rows, self.features(shaped))

    def footprint(self, data: Data, plan: Plan) -> int:
        n = data.n
        q = self.features(data)
        inner = self.inner.footprint(data.changed(X=np.broadcast_to(0.0, (len(data), n, q))), plan)
        # Beside the features, the inner learner's preparation is held once for each split.
        own = max(n, _ROWS) * q + (plan.tested * data.p if plan.test is not None else 0)
        return inner + own + (0 if self.leak else 3 * n * q + n * min(n, q) + 4 * data.p)

    def prepare(self, data: Data) -> Prepared:
        return TransformedOnce(data, self) if self.leak else _Inside(data, self)


def one_per_split(data: Data, plan: Plan, X: Array) -> tuple[Data, Plan]:
    """R * S datasets of one split each, given each split's own X (R, S, n, q)."""
    replicates, splits = np.indices(plan.shape).reshape(2, -1)
    rest = data.changed(X=data.X[..., :0]).take(replicates)
    X = np.ascontiguousarray(X).reshape(len(replicates), *X.shape[2:])
    return replace(rest, X=X), plan.pairs(replicates, splits)


class Regrouped(Models):
    """Models fitted to R * G datasets, G for each of `data`'s, as that batch's own splits.

    A `transform`, with a split axis of length G, is applied to X before they see it.
    """

    def __init__(self, data: Data, models: Models, transform: Transform | None = None) -> None:
        self.data = data
        self.models = models
        self.transform = transform
        self.groups = len(models.status) // len(data)
        super().__init__(data, self._regroup(models.status).copy())
        self._update()
        self.smooth = models.smooth and (transform is None or transform.smooth)
        self.dof = None if models.dof is None else self._regroup(models.dof)
        if (chosen := models.selection) is not None:
            position = self._regroup(chosen.position)
            complexity = self._regroup(chosen.complexity)
            estimate = self._regroup(chosen.estimate)
            candidates = Regrouped(data, chosen.candidates, transform)
            self.selection = Selection(
                position, complexity, estimate, chosen.loss, candidates, chosen.tunings
            )

    def _regroup(self, values: Array) -> Array:
        return values.reshape(len(self.data), -1, *values.shape[2:])

    def _update(self) -> None:
        reasons = {index // self.groups: why for index, why in self.models.reasons.items()}
        self.inherit_failures(self._regroup(self.models.status), reasons)

    def predict(self, X: Array) -> Array:
        m = X.shape[2]
        shared = self.groups if X.shape[1] == 1 else 1  # each group needs its own copy
        step = max(self.data.n, _ROWS, -(-m // shared))
        parts = [self._predict(X[:, :, start : start + step]) for start in range(0, m, step)]
        self._update()
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=3)

    def _predict(self, X: Array) -> Array:
        if self.transform is not None:
            X = self.transform.apply(X)
        X = np.broadcast_to(X, (len(X), max(X.shape[1], self.groups), *X.shape[2:]))
        X = np.require(X, float, ["C", "W"]).reshape(len(self.models.status), -1, *X.shape[2:])
        return self._regroup(self.models.predict(X))

    def predict_rows(self, rows: Array | None) -> Array:
        if rows is not None:
            rows = rows.reshape(len(self.models.status), -1, rows.shape[2])
        predictions = self.models.predict_rows(rows)  # they hold these rows, transformed
        self._update()
        return self._regroup(predictions)

    def linear(self) -> LinearModels | None:
        if (inner := self.models.linear()) is None:
            return None
        rule = self._regroup(inner.coef), self._regroup(inner.intercept)
        pulled = rule if self.transform is None else self.transform.pull_back(*rule)
        return pulled and LinearModels(self.data, self.status, *pulled, inner.logits)


class _Inside(Prepared):
    def __init__(self, data: Data, wrapper: Transformed) -> None:
        super().__init__(data)
        self.inner = wrapper.inner
        self.learn = wrapper.transformer(data)

    def fit(self, plan: Plan) -> Models:
        transform = self.learn(plan)
        seen, pairs = one_per_split(self.data, plan, transform.apply(self.data.X[:, None]))
        return Regrouped(self.data, self.inner.prepare(seen).fit(pairs), transform)


class TransformedOnce(Prepared):
    """Features made from all rows serve every split, so the inner learner's shortcuts hold."""

    def __init__(self, data: Data, wrapper: Transformed) -> None:
        super().__init__(data)
        self.inner = wrapper.inner
        self.transform = wrapper.transformer(data)(Plan.full(len(data), data.n))
        X = self.transform.apply(data.X[:, None])[:, 0]
        self.seen = data.changed(X=np.ascontiguousarray(X))

    @cached_property
    def prepared(self) -> Prepared:
        return self.inner.prepare(self.seen)

    def fit(self, plan: Plan) -> Models:
        return Regrouped(self.data, self.prepared.fit(plan), self.transform)

    def predict_deleted(self, rows: Array) -> tuple[Array, Array] | None:
        return self.prepared.predict_deleted(rows)

    def delete(self, rows: Array) -> Deletion | None:
        return self.prepared.delete(rows)
