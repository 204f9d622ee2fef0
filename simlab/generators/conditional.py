"""A law written as the user's own functions: for the inputs, and for y given the inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from simlab.core.component import text
from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown, whole
from simlab.core.numeric import input_rows
from simlab.core.risk import Risk
from simlab.generators.additive import Additive
from simlab.generators.base import Generator
from simlab.generators.classes import Classes
from simlab.generators.law import Nodes, Responses
from simlab.generators.noise import Heteroscedastic, Noise, NoiseTail, per_row
from simlab.kernels.normals import standard_normal
from simlab.losses import Loss

RowFunction = Callable[[Array], Array]
_NAMED = ("normal", "uniform")


@dataclass(frozen=True)
class Conditional(Generator):
    """Independent rows whose response has the user's own mean, or class probability, given x.

    - `inputs`: "uniform" on [0, 1]^p, "normal", or a function `(rng, m)` that returns m rows.
    - `mean` and `noise`: y = mean(x) + noise, where `noise` is an SD (default 1) or a `Noise`.
    - `probability`: instead, that of class 1; or a list of functions, one for each class.

    The functions take rows (m, p), or (m,) if p = 1, and return (m,).
    """

    inputs: str | Callable[[np.random.Generator, int], Array]
    p: int | None = None
    mean: RowFunction | None = None
    noise: float | Noise | None = None
    probability: RowFunction | Sequence[RowFunction] | None = None

    def __post_init__(self) -> None:
        named = isinstance(self.inputs, str) and self.inputs in _NAMED
        if not (named or callable(self.inputs)):
            raise unknown("law of inputs", self.inputs, _NAMED)
        if self.p is not None or named:
            self.set_fields(p=whole("Conditional's p, the number of inputs,", self.p))
        regression = callable(self.mean) and self.probability is None
        functions = self.probability if isinstance(self.probability, Sequence) else []
        one_a_class = len(functions) > 1 and all(map(callable, functions))
        labels = callable(self.probability) or one_a_class
        if not (regression or (labels and self.mean is None and self.noise is None)):
            raise InputError(
                f"{self} does not define y. Give either mean= (a function) with an optional "
                "noise=, or probability= (a function, or a list of one for each class)."
            )
        if callable(self.inputs):
            self._check_own_inputs()
        self.draw(np.random.default_rng(0), 1, 7)

    def _check_own_inputs(self) -> None:
        first, again = (self.rows(np.random.default_rng(0), (7,)) for _ in range(2))
        if not np.array_equal(first, again):
            raise InputError(
                f"Conditional's inputs {text(self.inputs)} gave different rows from the same rng. "
                "Take all randomness from its rng argument, not numpy.random."
            )
        if isinstance(self.noise, Heteroscedastic) and not callable(self.noise.sd):
            raise InputError(
                f"{self.noise} needs the mean and SD of the first input, which a function does not "
                "tell. Give Heteroscedastic a function from the rows to their SDs."
            )
        self.set_fields(p=first.shape[1])

    @cached_property
    def law(self) -> Additive | Classes:
        """The same generator, as the kind that it is."""
        if self.mean is None:
            return _Labels(self)
        return _Numbers(self, self.mean, 1.0 if self.noise is None else self.noise)

    def responses(self) -> Responses:
        return self.law

    def columns(self) -> int:
        return self.p or 1

    def rows(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Independent inputs: (*shape, p)."""
        if not callable(self.inputs):
            size = (*shape, self.p or 1)
            return rng.random(size) if self.inputs == "uniform" else standard_normal(rng, size)
        name = f"What Conditional's inputs {text(self.inputs)} returned"
        m = int(np.prod(shape))
        X = input_rows(name, self.inputs(rng, m))
        if X.shape != (due := (m, self.p or X.shape[1])):
            raise InputError(f"{name} for m={m} has shape {X.shape}. Return shape {due}.")
        return X.reshape(*shape, -1)

    def from_unit(self, u: Array) -> Array | None:
        if callable(self.inputs):
            return None
        return u if self.inputs == "uniform" else special.ndtri(u)

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        return self.law.draw(rng, replicates, n)

    def noise_tail(self) -> NoiseTail | None:
        return self.law.noise_tail() if self.mean else NoiseTail()

    def has_density(self, example: Data) -> bool:
        return self.law.has_density(example)

    def integrates(self, loss: Loss) -> bool:
        return self.law.integrates(loss)

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        return self.law.expected_loss(loss, X, predictions)

    def nodes(self, rng: np.random.Generator, n: int, m: int) -> Nodes | None:
        return self.law.nodes(rng, n, m)

    def bayes_risk(self, loss: Loss) -> Risk | None:
        return self.law.bayes_risk(loss)


@dataclass(frozen=True)
class _Numbers(Additive):
    given: Conditional
    f: RowFunction
    noise: float | Noise

    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self.given.rows(rng, shape)

    def mean(self, X: Array) -> Array:
        return per_row(self.f, X)

    def standardised(self, X: Array) -> Array:
        return (X[..., 0] - 0.5) * 12**0.5 if self.given.inputs == "uniform" else X[..., 0]


@dataclass(frozen=True)
class _Labels(Classes):
    given: Conditional

    def inputs(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return self.given.rows(rng, shape)

    def from_unit(self, u: Array) -> Array | None:
        return self.given.from_unit(u)

    def probabilities(self, X: Array) -> Array:
        if callable(functions := self.given.probability):
            one = per_row(functions, X)
            values = np.stack([1 - one, one], axis=-1)
        else:
            values = np.stack([per_row(each, X) for each in functions or ()], axis=-1)
        if (wrong := (values.min(-1) < -1e-9) | (np.abs(values.sum(-1) - 1) > 1e-9)).any():
            raise InputError(
                f"{self.given} gives the class probabilities {text(values[wrong][0])} at x = "
                f"{text(X[wrong][0])}. Make them lie in [0, 1] and sum to 1 at every x."
            )
        return values.clip(0, 1)
