"""One generator at one sample size: the data, plans and truth of any of its replicates."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from simlab.core.data import Data, concatenate
from simlab.core.identity.seed_key import digest, seed_key
from simlab.core.seeds import Stream
from simlab.engine.batches import power_of_two
from simlab.engine.deviations import shared_nodes
from simlab.engine.truth import Truth
from simlab.generators import Generator
from simlab.generators.law import Law, Nodes
from simlab.schemes import Plan, Scheme
from simlab.schemes.base import CannotSplit

_BLOCK_FLOATS = 2**19
_stream = lru_cache(Stream)  # every batch asks for the same few


class Scenario:
    """Its streams are keyed by the seed, the generator and n, and by nothing else in the study.

    So every learner and loss sees the same datasets and splits, and comparisons are paired.
    """

    def __init__(self, generator: Generator, n: int, seed: int, test_points: int) -> None:
        self.generator = generator
        self.n = n
        self.seed = seed
        self.test_points = test_points
        self.key = digest([seed_key(generator), n])
        self.example = generator.draw(np.random.default_rng(0), 1, n)  # for checks and sizes
        self._largest_block = power_of_two(_BLOCK_FLOATS // (n * self.example.p))
        self.block = min(generator.most_at_once(), self._largest_block)
        self.laws = {name: each.law for name, each in generator.deployments().items()}
        self._drawn: tuple[int, Data] | None = None

    def stream(self, role: str, *parts: str) -> Stream:
        return _stream(self.seed, role, self.key, *parts)

    def fitted_to_blocks(self, batch: int) -> int:
        """A batch that stays in the cache, with a learner's copy of it: two full blocks at most."""
        return min(batch, 2 * self._largest_block) if self._largest_block > 1 else 1

    def data(self, replicates: range) -> Data:
        """Blocks are drawn whole and then trimmed, so a replicate is the same in any range."""
        blocks = range(replicates.start // self.block, (replicates.stop - 1) // self.block + 1)
        if len(blocks) == 1:
            return with_seeds(self._part(blocks[0], replicates), self.stream("fits"), replicates)
        X = np.empty((len(replicates), *self.example.X.shape[1:]))
        parts = []
        for index in blocks:
            first = index * self.block - replicates.start
            own = X[max(first, 0) : first + self.block]
            if len(own) == self.block:
                part = self.generator.draw_into(self.stream("data").rng(index), own)
            else:
                part = self._part(index, replicates)
                own[:] = part.X
            parts.append(part.changed(X=np.empty(len(part))))
        return with_seeds(concatenate(parts).changed(X=X), self.stream("fits"), replicates)

    def _part(self, index: int, replicates: range) -> Data:
        """Those of the `replicates` that are in a block. It is kept if the next range needs it."""
        if self._drawn is None or self._drawn[0] != index:
            self._drawn = None  # its memory, which is in the cache, can then serve again
            rng = self.stream("data").rng(index)
            self._drawn = index, self.generator.draw(rng, self.block, self.n)
        start, stop = (end - index * self.block for end in (replicates.start, replicates.stop))
        part = self._drawn[1].take(slice(max(start, 0), stop))
        if stop >= self.block:
            self._drawn = None
        return part

    def plans(
        self, schemes: Mapping[str, Scheme], replicates: range, data: Data
    ) -> dict[str, Plan]:
        return draw_plans(schemes, data, replicates, self.seed, self.key)

    def lone_plans(self, schemes: Mapping[str, Scheme], one: range, data: Data) -> dict[str, Plan]:
        """Those of one dataset, with a `failure` for each scheme that cannot split it."""
        plans: dict[str, Plan] = {}
        for key, scheme in schemes.items():
            try:
                plans |= self.plans({key: scheme}, one, data)
            except CannotSplit as error:
                plans[key] = scheme.example(self.example).failed(str(error))
        return plans

    def nodes(self) -> Nodes | None:
        """Those of the first deployment."""
        law = next(iter(self.laws.values()))
        return shared_nodes(law, self.stream("nodes").rng(0), self.n, self.test_points)

    def truths(self, replicates: range, data: Data) -> dict[str, Truth]:
        """By deployment, each with test points of its own."""

        def truth(law: Law, stream: Stream) -> Truth:
            return Truth(law, data, self.test_points, stream, replicates)

        return {
            name: truth(law, self.stream("truth", name) if name else self.stream("truth"))
            for name, law in self.laws.items()
        }


def with_seeds(data: Data, stream: Stream, replicates: range) -> Data:
    return data.changed(seeds=(stream.uniforms(replicates, 1)[:, 0] * 2**32).astype(np.int64))


def draw_plans(
    schemes: Mapping[str, Scheme], data: Data, replicates: range, seed: int, owner: str = ""
) -> dict[str, Plan]:
    """A fresh plan for each replicate, and an independent one for each scheme."""
    plans = {}
    for key, scheme in schemes.items():
        stream = _stream(seed, "splits", owner, scheme.seed_key)
        plans[key] = scheme.draw(stream.uniforms(replicates, scheme.uniforms(data.n)), data)
    return plans
