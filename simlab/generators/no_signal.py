"""Any scenario with its signal taken out."""

from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.risk import Method, Risk
from simlab.generators.base import Generator
from simlab.generators.classes import categorical
from simlab.generators.custom import as_generator
from simlab.generators.label_noise import best_predictions, chance_risk, constant_risk
from simlab.generators.law import Responses
from simlab.learners.base import Models
from simlab.learners.tasks import Demand
from simlab.losses import Loss

_BAYES_POINTS = 8, 2000


@dataclass(frozen=True)
class NoSignal(Generator, Responses):
    """The inputs and the responses of another generator, drawn independently of each other."""

    generator: Generator

    def __post_init__(self) -> None:
        self.set_fields(generator=as_generator(self.generator))
        if self.generator.fixed_inputs:
            raise InputError(
                f"The responses of {self.generator} stay tied to its rows in every draw. "
                "Nest them the other way round: FixedDesign(NoSignal(generator))."
            )

    def class_shares(self) -> Array | None:
        return self.generator.class_shares()

    def responses(self) -> Responses:
        return self

    def check(self, n: int) -> None:
        self.generator.check(n)

    def for_task(self, demand: Demand) -> Generator:
        inner = self.generator.for_task(demand)
        laws = [each.law for each in inner.deployments().values()]
        if len(laws) > 1 or laws[0] is not inner:
            raise InputError(
                f"The truth of {inner} depends on each dataset, so NoSignal cannot part its inputs "
                "from its responses. Take the signal out of that generator, as with beta=0."
            )
        return replace(self, generator=inner)

    def sources(self) -> list[Generator]:
        return [self] if self.generator.sources() else []

    def most_at_once(self) -> int:
        return self.generator.most_at_once()

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        """Shuffling one draw's y would not do: its values as a set would still depend on X."""
        data = self.generator.draw(rng, replicates, n)
        return replace(data, y=self.generator.draw(rng, replicates, n).y)

    def respond(self, rng: np.random.Generator, X: Array) -> Data:
        other = self.generator.draw(rng, *X.shape[:2])
        return Data(X, other.y, other.classes, labels=other.labels)

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        data = self.generator.test_points(rng, m, training)
        if (prior := self.class_shares()) is not None:
            return replace(data, y=categorical(rng.random((1, m)), prior))
        return replace(data, y=self.generator.test_points(rng, m, training).y)

    def from_unit(self, u: Array) -> Array | None:
        return self.generator.from_unit(u)

    def integrates(self, loss: Loss) -> bool:
        return self.class_shares() is not None and loss.integrable

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        prior = self.class_shares()
        assert prior is not None
        return loss.expected(np.tile(prior, (X.shape[-2], 1)), predictions)

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        chance = chance_risk(loss, self.class_shares(), models)
        return chance or self.generator.shuffled_risk(models, loss)

    def bayes_risk(self, loss: Loss) -> Risk | None:
        """The error of the best constant."""
        if loss.traits.chance is not None and loss.traits.ideal is None:
            return Risk.exact(loss.traits.chance)
        if loss.task == "regression":
            loss = loss.with_labels(())
        else:
            rows = _BAYES_POINTS[1] if self.generator.all_responses() is None else 1
            loss = loss.with_labels(self.generator.draw(np.random.default_rng(0), 1, rows).labels)
        if (prior := self.class_shares()) is not None:
            return constant_risk(loss, prior)
        return self.generator.shuffled_bayes_risk(loss) or self._best_constant(loss)

    def _best_constant(self, loss: Loss) -> Risk | None:
        """It is found on all the points: found in each group, it would flatter."""
        classes = 0
        if (every := self.generator.all_responses()) is not None:
            y = every[None]
        else:
            rng = np.random.default_rng(0)
            groups, size = _BAYES_POINTS
            y = np.empty((groups, size))
            for row in y:
                data = self.generator.draw(rng, 1, size)
                row[:] = data.y[0]
                classes = data.classes
        if classes:
            y = y.astype(int)
            best = best_predictions(loss, np.bincount(y.ravel(), minlength=classes)[None] / y.size)
        elif loss.traits.elicits:
            best = np.full((1, 1), np.mean(y) if loss.traits.elicits == "mean" else np.median(y))
        else:
            return None
        method: Method = "monte_carlo" if len(y) > 1 else "closed_form"
        return None if best is None else Risk(loss.pooled(y, best), method)
