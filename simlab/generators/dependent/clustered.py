"""Rows in groups, such as the repeated measurements of a subject."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from simlab.core.data import Array, Data, gather
from simlab.core.errors import InputError, number, unknown, whole
from simlab.core.risk import Risk
from simlab.generators.classes import linear_score
from simlab.generators.dependent.base import DependentGenerator
from simlab.generators.dependent.responses import (
    BinaryResponse,
    NormalResponse,
    class_points,
    normal_loss,
)
from simlab.generators.law import Deployment, Law
from simlab.generators.linear import Linear
from simlab.generators.logistic import Logistic
from simlab.generators.mixture import GaussianMixture
from simlab.generators.noise import NoiseTail
from simlab.generators.scores import NormalScores, OverlappingScores
from simlab.generators.settings import checked_slopes, with_zeros
from simlab.kernels.jit import kernel
from simlab.kernels.normals import standard_normal
from simlab.learners.base import Models, as_path
from simlab.losses import Loss


@dataclass(frozen=True)
class Clustered(DependentGenerator):
    """Rows in groups, which share a part of their standard normal inputs and an effect on y.

    x = sqrt(input_share) z + sqrt(1 - input_share) e and y = x . beta + u + noise. The standard
    normal z, and u of SD `group_sd`, are the group's. `beta` is padded with zeros to length p.

    - `size`: the rows of a group, or a list of sizes that is repeated. The last may be cut short.
    - `groups`: fixes their number instead. They share the n rows in proportion to `size`.
    - `classes="row"`: each row has a class, with log odds intercept + x . beta + u.
    - `classes="group"`: groups alternate between two classes, which add -beta/2 and beta/2 to x.
    """

    p: int
    beta: float | Sequence[float] | Array = (1.0,)
    noise: float = 1.0
    size: int | Sequence[int] = 5
    group_sd: float = 1.0
    input_share: float = 0.5
    _: KW_ONLY
    groups: int | None = None
    classes: Literal["row", "group"] | None = None
    intercept: float = 0.0

    def __post_init__(self) -> None:
        sizes = tuple(whole("Clustered's size", each) for each in as_path(self.size) or [None])
        self.set_fields(
            p=whole("Clustered's p", self.p),
            noise=number("Clustered's noise, an SD,", self.noise, 0, ends="[)"),
            size=sizes if len(sizes) > 1 else sizes[0],
            group_sd=number("Clustered's group_sd", self.group_sd, 0, ends="[)"),
            input_share=number("Clustered's input_share", self.input_share, 0, 1, "[]"),
            intercept=number("Clustered's intercept", self.intercept),
        )
        self.set_fields(beta=checked_slopes("Clustered", self.beta, self.p))
        if self.groups is not None:
            self.set_fields(groups=whole("Clustered's groups", self.groups))
        if self.classes not in (kinds := (None, "row", "group")):
            raise unknown("value of Clustered's classes", self.classes, kinds)
        unused = {
            None: ["intercept"],
            "row": ["noise"],
            "group": ["noise", "group_sd", "intercept"],
        }
        if given := set(unused[self.classes]) & set(self.parameters()):
            raise InputError(f"{self} has no use for {min(given)} with these classes. Drop it.")

    @cached_property
    def slopes(self) -> Array:
        return with_zeros(self.beta, self.p)

    def columns(self) -> int:
        return self.p

    def sizes(self, n: int) -> Array:
        """(G,): the rows of each group."""
        if self.groups is None:
            ends = np.resize(as_path(self.size), n).cumsum()
            return np.diff(ends[ends < n], prepend=0, append=n).astype(int)
        ends = np.resize(as_path(self.size), self.groups).cumsum()
        return np.diff(ends * n // ends[-1], prepend=0).astype(int)

    def check(self, n: int) -> None:
        if (self.groups or 0) > n or not self.sizes(n).all():
            raise InputError(f"{self} leaves a group empty at n={n}. Raise n, or lower groups.")
        if self.classes == "group" and len(self.sizes(n)) < 2:
            raise InputError(f"{self} has one group, and so one class, at n={n}. Raise n.")

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        count = len(sizes := self.sizes(n))
        state = np.empty(replicates, [("centres", float, (count, self.p)), ("u", float, (count,))])
        shared = standard_normal(rng, (replicates, count, self.p))
        state["centres"] = np.sqrt(self.input_share) * shared
        state["u"] = self.group_sd * standard_normal(rng, (replicates, count))
        groups = np.tile(np.arange(count).repeat(sizes), (replicates, 1))
        if self.classes == "group":
            state["centres"] += (np.arange(count)[:, None] % 2 - 0.5) * self.slopes
        X, mean = self._rows(rng, state, groups)
        if self.classes is None:
            y = mean + self.noise * standard_normal(rng, mean.shape)
        else:
            y = (rng.random(mean.shape) < mean).astype(np.int64)
        return Data(X, y, 2 if self.classes else 0, groups=groups, shared_groups=True, state=state)

    def _rows(self, rng: np.random.Generator, state: Array, groups: Array) -> tuple[Array, Array]:
        """New inputs (R, m, p) in these groups (R, m), and the mean (R, m) of y at them."""
        X = standard_normal(rng, (*groups.shape, self.p))
        _around_centres(X, np.sqrt(1 - self.input_share), state["centres"].copy(), groups)
        if self.classes == "group":
            return X, groups % 2.0
        signal = X @ self.slopes + gather(state["u"], groups[:, None])[:, 0]
        return X, special.expit(self.intercept + signal) if self.classes else signal

    def noise_tail(self) -> NoiseTail:
        return NoiseTail()  # normal

    def deployments(self) -> dict[str, Deployment]:
        new: Law = _NewGroups(self.p, self.beta, float(np.hypot(self.noise, self.group_sd)))
        if self.classes == "row":
            new = Logistic(self.p, self.beta, intercept=self.intercept, noise=self.group_sd)
        elif self.classes == "group":
            new = GaussianMixture([-self.slopes / 2, self.slopes / 2])
        same = _SameClasses(self) if self.classes else _SameNumbers(self)
        return {
            "new groups": Deployment(new, "rows of new groups"),
            "same groups": Deployment(same, "new rows of the dataset's own groups", True),
        }


class _NewGroups(Linear):
    """Its noise is normal, so `Streams` can make all its draws."""

    draws_in_batches = True

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        return self.draw(rng, len(training), m)


@dataclass(frozen=True)
class _SameGroups(Law):
    """A new row joins a group with a chance in proportion to its size."""

    of: Clustered

    def rows(self, rng: np.random.Generator, m: int, training: Data) -> tuple[Array, Array]:
        assert training.state is not None
        assert training.groups is not None
        joined = rng.integers(training.n, size=(len(training), 1, m))
        return self.of._rows(rng, training.state, gather(training.groups, joined)[:, 0])

    def shares(self, models: Models) -> Array:
        return self.of.sizes(models.data.n) / models.data.n

    def scores(self, models: Models, coef: Array, intercept: Array) -> tuple[Array, Array]:
        """A linear score's mean (R, S, L, G) in each group, and its variance within them."""
        assert models.data.state is not None
        centres = np.ascontiguousarray(models.data.state["centres"])[:, None]
        variance = (1 - self.of.input_share) * np.square(coef).sum(-1, keepdims=True)
        return coef @ centres.mT + intercept[..., None], variance


class _SameNumbers(_SameGroups, NormalResponse):
    @property
    def variance(self) -> float:
        return self.of.noise**2

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        if not self.integrates(loss) or (rule := models.linear()) is None:
            return None
        assert models.data.state is not None
        missed = rule.coef[..., 0, :] - self.of.slopes
        mean, variance = self.scores(models, missed, rule.intercept[..., 0])
        mean -= models.data.state["u"][:, None, None]
        losses = normal_loss(loss, mean, variance + self.variance)
        return Risk.exact((losses * self.shares(models)).sum(-1))


class _SameClasses(_SameGroups, BinaryResponse):
    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        return class_points(rng, *self.rows(rng, m, training))

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        if self.of.classes == "row" or (rule := models.linear()) is None:
            return None
        mean, variance = self.scores(models, *linear_score(rule))
        shares = self.shares(models)
        joint = shares[:, None] * np.eye(2)[np.arange(len(shares)) % 2]
        sd = np.broadcast_to(np.sqrt(variance), mean.shape)
        law = NormalScores(joint, mean, sd)
        # In SDs within a group: the range of the groups' means, and the two tails beyond it.
        between = 8 * np.sqrt(self.of.input_share) + np.linalg.norm(self.of.slopes)
        width = 16 + between / np.sqrt(max(1 - self.of.input_share, 1e-30))
        if width < len(shares):
            law = OverlappingScores(joint, mean, sd, panels=int(width))
        return law.risk(loss, joint.sum(0), rule.logits)


@kernel
def _around_centres(X: Array, sd: float, centres: Array, groups: Array) -> None:
    """Scale the rows X (R, m, p), and add the centres (R, G, p) of their groups (R, m)."""
    replicates, m, p = X.shape
    for r in range(replicates):
        for i in range(m):
            for j in range(p):
                X[r, i, j] = sd * X[r, i, j] + centres[r, np.uintp(groups[r, i]), j]
