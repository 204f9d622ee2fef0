"""Datasets that are scored on the rows which come next."""

from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Data
from simlab.generators.base import Generator
from simlab.generators.law import Deployment
from simlab.generators.noise import NoiseTail
from simlab.generators.own_test import OwnTestRows
from simlab.learners.tasks import Demand


@dataclass(frozen=True)
class Followed(Generator):
    """A generator's datasets, each scored on the `rows` that the same draw goes on to give."""

    generator: Generator
    rows: int

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        whole = self.generator.draw(rng, replicates, n + self.rows)
        state = np.empty(replicates, object)
        for r in range(replicates):
            state[r] = whole.subsets(np.array([r]), n + np.arange(self.rows)[None])
        first = whole.subsets(np.arange(replicates), np.arange(n)[None])
        return replace(
            first, state=state, shared_groups=whole.shared_groups, shared_times=whole.shared_times
        )

    def for_task(self, demand: Demand) -> Generator:
        return replace(self, generator=self.generator.for_task(demand))

    def deployments(self) -> dict[str, Deployment]:
        return {"": Deployment(OwnTestRows(self.rows), f"the next {self.rows} rows", True)}

    def most_at_once(self) -> int:
        return self.generator.most_at_once()

    def noise_tail(self) -> NoiseTail:
        return NoiseTail()  # only quantiles are read
