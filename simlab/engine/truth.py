"""The true error of fitted models: closed form, quadrature or Monte Carlo, whichever applies."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np

from simlab.core.data import Array, Data, concatenate
from simlab.core.risk import GROUPS, Risk, jittered_grid
from simlab.core.seeds import Stream
from simlab.engine.moments import risk_of_moments, two_constants
from simlab.generators.law import Law
from simlab.kernels.streams import Streams
from simlab.learners.base import Models
from simlab.learners.linear.models import LinearModels
from simlab.losses import SQUARED, Loss
from simlab.losses.explained import OfMoments


class Truth:
    """Scores models fitted to one batch of datasets, under one law.

    Each replicate has fresh test points, from its generator of the `stream`, shared by all its
    models: points shared between replicates would leave an error that never averages out.
    """

    def __init__(
        self, law: Law, data: Data, points: int, stream: Stream, replicates: range
    ) -> None:
        self.law = law
        self.data = data
        self.stream = stream
        self.replicates = replicates
        self.each = math.ceil(points / GROUPS)
        self.used_points = False

    def of_replicate(self, r: int) -> "Truth":
        one = self.data.take(slice(r, r + 1))
        return Truth(self.law, one, self.each * GROUPS, self.stream, self.replicates[r : r + 1])

    def risks(self, models: Models, losses: Sequence[Loss]) -> list[Risk]:
        """The true errors (R, S, L) under each loss."""
        direct = [SQUARED if isinstance(loss, OfMoments) else loss for loss in losses]
        risks = self._direct(models, direct)
        for at, loss in enumerate(losses):
            if isinstance(loss, OfMoments):
                risks[at] = risk_of_moments(loss, risks[at], *self._constants)
        return risks

    @cached_property
    def _constants(self) -> tuple[LinearModels, Risk]:
        constants = two_constants(self.data)
        return constants, self._direct(constants, [SQUARED])[0]

    def _direct(self, models: Models, losses: Sequence[Loss]) -> list[Risk]:
        predictions: dict[bool, Array] = {}
        risks = []
        for loss in losses:
            if (risk := self.law.exact_risk(models, loss)) is None:
                self.used_points = True
                integrates = self.law.integrates(loss)
                on_grid = integrates and self.grid is not None
                X = self.grid if on_grid and self.grid is not None else self.sample.X
                if on_grid not in predictions:
                    predictions[on_grid] = models.predict(X[:, None])
                if not on_grid and self.sample.response_law is not None:
                    X = self.sample.response_law
                values = self._score(loss, X, predictions[on_grid], integrates)
                risk = Risk(values, "quadrature" if on_grid else "monte_carlo")
            risks.append(risk)
        return risks

    @cached_property
    def sample(self) -> Data:
        m = self.each * GROUPS
        if self.law.draws_in_batches:
            streams = cast(np.random.Generator, Streams(self.stream, self.replicates))
            return self.law.test_points(streams, m, self.data)
        rngs = enumerate(map(self.stream.rng, self.replicates))
        return concatenate(
            [self.law.test_points(rng, m, self.data.take(slice(r, r + 1))) for r, rng in rngs]
        )

    @cached_property
    def grid(self) -> Array | None:
        """(R, m, p) for one or two inputs: GROUPS grids with one random point in each cell.

        Unlike Gauss's rule it is unbiased across the jumps of kNN, trees and 0-1 loss.
        """
        p = self.data.p
        if p > 2 or self.law.from_unit(np.full((1, p), 0.5)) is None:
            return None
        side = math.ceil(self.each ** (1 / p))
        u = np.stack([jittered_grid(self.stream.rng(r), side, p, GROUPS) for r in self.replicates])
        return self.law.from_unit(u.reshape(len(u), -1, p).clip(1e-300, 1 - 1e-16))

    def _score(self, loss: Loss, X: Array, predictions: Array, integrates: bool) -> Array:
        """(R, S, L, GROUPS)."""

        def scored(groups: int) -> Array:
            split = predictions.reshape(*predictions.shape[:3], groups, -1, predictions.shape[4])
            if integrates:
                points = X.reshape(len(X), 1, 1, groups, -1, X.shape[2])
                return self.law.expected_loss(loss, points, split)
            y = self.sample.for_task(loss.task or self.data.task).y
            return loss.pooled(y.reshape(len(X), 1, 1, groups, -1), split)

        groups = scored(GROUPS)
        if loss.pointwise:
            return groups
        # A whole-set loss is biased on a small group, so the groups give only the spread.
        return Risk.centred(scored(1), groups).determinations
