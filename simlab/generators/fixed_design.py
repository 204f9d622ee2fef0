"""The same inputs in every dataset, and the in-sample error as the truth."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, whole
from simlab.core.numeric import input_rows
from simlab.core.risk import Risk
from simlab.generators.base import Generator
from simlab.generators.law import Deployment, Nodes, Responses
from simlab.learners.base import Models
from simlab.learners.tasks import Demand
from simlab.losses import Loss


def predict_at(models: Models, X: Array) -> Array:
    """Every model's predictions (R, S, L, m, W) at the same rows X (m, p)."""
    return models.predict(np.tile(X, (len(models.status), 1, 1, 1)))


@dataclass(frozen=True, eq=False)
class FixedDesign(Generator):
    """Every dataset has the same inputs and fresh responses; the true error is the in-sample
    error, on new responses at those same rows.

    `generator` gives the law of y given x. The rows are `X` (n, p), or else are drawn from
    `generator` with `seed`, once for each n.
    """

    generator: Generator
    X: ArrayLike | None = None
    seed: int = 0

    fixed_inputs = True

    def __post_init__(self) -> None:
        if self.generator.responses() is None:
            raise InputError(
                f"FixedDesign needs a law for each y given its x, which {self.generator} does not "
                "give. Use a built-in law without fixed_counts, or write one with Conditional."
            )
        self.set_fields(seed=whole("FixedDesign's seed", self.seed, 0))
        if self.X is None:
            return
        self.set_fields(X=(X := input_rows("FixedDesign's X", self.X)))
        if X.shape[1] != self.p:
            raise InputError(
                f"FixedDesign's X has {X.shape[1]} columns, but {self.generator} has {self.p} "
                "inputs. Make them agree."
            )

    @property
    def _law(self) -> Responses:
        law = self.generator.responses()
        assert law is not None
        return law

    @cached_property
    def p(self) -> int:
        return self.generator.draw(np.random.default_rng(0), 1, 2).p

    def design(self, n: int) -> Array:
        """The rows (n, p) of every dataset of this size."""
        if self.X is None:
            return self.generator.draw(np.random.default_rng(self.seed), 1, n).X[0]
        if len(X := np.asarray(self.X)) != n:
            raise InputError(f"FixedDesign's X has {len(X)} rows, but n={n}. Use n={len(X)}.")
        return X

    def deployments(self) -> dict[str, Deployment]:
        return {"": Deployment(self, "new responses at the dataset's own inputs", True)}

    def check(self, n: int) -> None:
        self.generator.check(n)
        self.design(n)

    def for_task(self, demand: Demand) -> Generator:
        return replace(self, generator=self.generator.for_task(demand))

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        return self._law.respond(rng, np.tile(self.design(n), (replicates, 1, 1)))

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        return self._law.respond(rng, training.X.take(rng.integers(training.n, size=m), axis=1))

    def exact_rows(self, n: int, losses: Iterable[Loss]) -> int:
        return n

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        """AUC pairs two independent draws of a row and its label, so a row may meet itself."""
        if not (law := self._law).integrates(loss):
            return None
        predictions = predict_at(models, X := self.design(models.data.n))
        return Risk.exact(law.loss_at(loss, X, predictions))

    def nodes(self, rng: np.random.Generator, n: int, m: int) -> Nodes | None:
        return self._law.nodes_at(self.design(n), "closed_form")

    def bayes_risk(self, loss: Loss) -> Risk | None:
        """Unknown for drawn rows if it depends on them, since they differ from one n to another."""
        if not self._law.bayes_reads_inputs:
            return self.generator.bayes_risk(loss)
        if self.X is None or not self._law.integrates(loss):
            return None
        least = self._law.least_at(loss, np.asarray(self.X))
        return None if least is None else Risk.exact(least)
