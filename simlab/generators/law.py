"""The contract of a law: the rows on which a fitted model's true error is taken."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.risk import Method, Risk
from simlab.learners.base import Models
from simlab.losses import Loss


class Nodes(NamedTuple):
    """Inputs (m, p) over which to average, with weights and the regression function (m,)."""

    X: Array
    weights: Array
    mean: Array
    method: Method


class Law(ABC):
    """Only `test_points` is required; the rest makes the truth more exact.

    It may depend on each dataset through `Data.state`: its groups' effects, say.
    """

    # Whether `test_points` also serves a batch of datasets, with their `Streams` as its rng.
    draws_in_batches = False

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        """The true errors (R, S, L) in closed form or by quadrature, or None to use test points.

        Whether it is None may depend on the kind of model and on the loss, never on the data.
        """
        return None

    def exact_rows(self, n: int, losses: Iterable[Loss]) -> int:
        """How many rows `exact_risk` predicts at once, if many: batches leave room for them."""
        return 0

    @abstractmethod
    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        """One dataset of m new rows, for scoring the models fitted to the one in `training`."""

    def integrates(self, loss: Loss) -> bool:
        """Whether `expected_loss` can take the mean of this loss over y."""
        return False

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        """The loss (...) on the m points X (..., m, p), with y integrated out.

        The leading axes of X broadcast against those of the predictions (..., m, W). Test points
        that carry a `response_law` give that in place of X.
        """
        raise NotImplementedError

    def from_unit(self, u: Array) -> Array | None:
        """Inputs (..., p) with the right law from uniforms (..., p), if it has such a map."""
        return None

    def bayes_risk(self, loss: Loss) -> Risk | None:
        """The least error of any rule, or None if it is unknown."""
        return None

    def nodes(self, rng: np.random.Generator, n: int, m: int) -> Nodes | None:
        """If all datasets of n rows share a known regression function: a rule, or m draws."""
        return None

    def exact_deviations(self, models: Models) -> Array | None:
        """(R, S, L, at most p + 1): each model less that function, in an orthonormal basis."""
        return None


class Responses(Law):
    """A law of y given x, which can therefore be taken at fixed inputs."""

    @abstractmethod
    def respond(self, rng: np.random.Generator, X: Array) -> Data:
        """Datasets with fresh responses at the inputs X (R, n, p)."""

    def loss_at(self, loss: Loss, X: Array, predictions: Array) -> Array:
        """As `expected_loss`, where the rows X (m, p) are the whole population."""
        return self.expected_loss(loss, X, predictions)

    def nodes_at(self, X: Array, method: Method) -> Nodes | None:
        """The rows X (m, p) with equal weights, if the regression function is known."""
        return None

    @property
    def bayes_reads_inputs(self) -> bool:
        """Whether the least error differs from one x to another."""
        return False

    def least_at(self, loss: Loss, X: Array) -> Array | None:
        """The least error on the population X (m, p), if `bayes_reads_inputs` and it is known."""
        return None


class Deployment(NamedTuple):
    """Where a model will be used."""

    law: Law
    rows: str  # for a methods section: "the true error is the expected loss on ..."
    given_dataset: bool = False  # the law reads the dataset that the model was fitted to
