"""The contract of a generator: draw datasets, and say what is known about their law."""

import inspect
from abc import abstractmethod
from typing import ClassVar

import numpy as np

from simlab.core.component import Component
from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.risk import Risk
from simlab.generators.law import Deployment, Law, Responses
from simlab.generators.noise import NoiseTail
from simlab.learners.base import Models
from simlab.learners.tasks import Demand
from simlab.losses import Loss


class Generator(Component, Law):
    """A law for datasets. Only `draw` is required. For independent rows it is its own `Law`."""

    fixed_inputs: ClassVar[bool] = False  # every dataset has the same X
    # Those that a built-in generator's true error does not follow, were they overridden.
    _fixed_methods: ClassVar[tuple[str, ...]] = ("draw", "inputs", "respond")

    def __init_subclass__(cls) -> None:
        """Refuse a class that changes a built-in generator's law, but would keep its truth."""
        super().__init_subclass__()
        built_in = next(base for base in cls.__mro__ if base.__module__.startswith("simlab."))
        own = [vars(base) for base in cls.__mro__[: cls.__mro__.index(built_in)]]
        if inspect.isabstract(built_in) or any("deployments" in each for each in own):
            return
        for method in cls._fixed_methods:
            if any(method in each for each in own):
                raise InputError(
                    f"{cls.__name__} overrides {method}, but its true errors would still be those "
                    f"of {built_in.__name__}. Extend Generator instead, or write a function "
                    "(rng, n) that returns X and y, or a Sample."
                )

    @abstractmethod
    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        """Independent datasets of n rows, taking all randomness from `rng`."""

    def draw_into(self, rng: np.random.Generator, X: Array) -> Data:
        """`draw`, with the inputs written into X (R, n, p)."""
        data = self.draw(rng, *X.shape[:2])
        X[:] = data.X
        return data.changed(X=X)

    def check(self, n: int) -> None:
        """Refuse a sample size that it cannot draw."""

    def for_task(self, demand: Demand) -> "Generator":
        """Itself, or a version whose y suits what the study's losses and learners ask for."""
        return self

    def deployments(self) -> dict[str, Deployment]:
        """Where its models may be used. The first gives `true_error`, and each name is a target."""
        return {"": Deployment(self, "new rows from the same law")}

    def first_deployment(self) -> Deployment:
        """The one that gives `true_error`."""
        return next(iter(self.deployments().values()))

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        return self.draw(rng, 1, m)

    def parts(self) -> list["Generator"]:
        """The generators that it is built on."""
        return [part for part in self.parameters().values() if isinstance(part, Generator)]

    def sources(self) -> list["Generator"]:
        """The users' functions in it whose truth takes on trust that each call has one law."""
        return [source for part in self.parts() for source in part.sources()]

    def columns(self) -> int:
        """How many inputs it has, as far as is known without drawing any."""
        return max((part.columns() for part in self.parts()), default=1)

    def responses(self) -> Responses | None:
        """The law of each y given its x, if the responses are independent given the inputs."""
        return None

    def class_shares(self) -> Array | None:
        """(C,): the share of each class, if it is known exactly."""
        return None

    def all_responses(self) -> Array | None:
        """(N,): every y, if the rows come from a finite table."""
        return None

    def shuffled_risk(self, models: Models, loss: Loss) -> Risk | None:
        """As `exact_risk`, if y kept its own law but were independent of x."""
        return None

    def shuffled_bayes_risk(self, loss: Loss) -> Risk | None:
        """The error of the best constant, if it has a closed form."""
        return None

    def log_density(self, data: Data) -> Array | None:
        """(R, n): that of each row's inputs, and of its class if that is drawn first, if known."""
        return None

    def most_at_once(self) -> int:
        """The most datasets in one seeded block. Changing it changes every draw."""
        return 256

    def noise_tail(self) -> NoiseTail | None:
        """Its noise's extremes, by default an inner generator's. If None, they are measured."""
        inner = self.parts()
        return inner[0].noise_tail() if inner else None

    def has_density(self, example: Data) -> bool:
        """Whether its rows have a joint density, so that any fit can be nearly singular.

        By default: `example` has full rank, and shares no input value with a second dataset.
        """
        again = self.draw(np.random.default_rng(1), 1, example.n)
        if example.X.dtype.kind != "f" or again.p != example.p:
            return False
        X = np.concatenate([each.X[0, : example.p + 1] for each in (example, again)])
        if not np.isfinite(X).all() or np.unique(X).size < X.size:
            return False
        return bool(np.linalg.matrix_rank(X - X.mean(0)) == min(len(X) - 1, example.p))


class IndependentRows(Generator, Responses):
    """A law for x, and one for y given x."""

    @abstractmethod
    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Independent rows: (*shape, p)."""

    def responses(self) -> Responses | None:
        return self

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        return self.respond(rng, self.inputs(rng, (replicates, n)))
