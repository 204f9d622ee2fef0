"""A model fitted under one law and used under another."""

from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.generators.base import Generator
from simlab.generators.custom import as_generator
from simlab.generators.law import Deployment
from simlab.learners.tasks import Demand


@dataclass(frozen=True)
class Shifted(Generator):
    """Datasets come from one generator, and the models are scored on the rows of another.

    The inputs, the shares of the classes or the rule itself may differ. Where both generators are
    of one kind and know their density, each row carries its importance weight.
    """

    train: Generator
    test: Generator

    def __post_init__(self) -> None:
        self.set_fields(train=as_generator(self.train), test=as_generator(self.test))

    def for_task(self, demand: Demand) -> Generator:
        return replace(self, train=self.train.for_task(demand), test=self.test.for_task(demand))

    def most_at_once(self) -> int:
        return self.train.most_at_once()

    def check(self, n: int) -> None:
        shapes = []
        for generator in (self.train, self.test):
            generator.check(n)
            data = generator.draw(np.random.default_rng(0), 1, n)
            classes = f"the classes {list(data.labels or range(data.classes))}"
            shapes.append(f"{data.p} inputs and {classes if data.classes else 'a numeric y'}")
        if shapes[0] != shapes[1]:
            raise InputError(
                f"{self} trains on {shapes[0]}, but tests on {shapes[1]}. Make them agree."
            )
        self.deployments()

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        data = self.train.draw(rng, replicates, n)
        if type(self.train) is not type(self.test):
            return data
        before, after = self.train.log_density(data), self.test.log_density(data)
        if before is None or after is None:
            return data
        return replace(data, importance=np.exp(after - before))

    def deployments(self) -> dict[str, Deployment]:
        elsewhere = [each for each in self.test.deployments().values() if not each.given_dataset]
        if not elsewhere:
            raise InputError(
                f"The truth of {self.test} belongs to its own datasets, so {self} cannot use it. "
                "Write one function that returns Sample(X, y, test=(X_new, y_new))."
            )
        unshifted = self.train.first_deployment()
        return {
            "shifted": elsewhere[0]._replace(rows=f"the shifted law of {self.test}"),
            "unshifted": unshifted._replace(rows=f"the law of {self.train}"),
        }
