"""Estimating the error under another law than the data's, by weighting the rows' losses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.numeric import finite_array
from simlab.estimators.base import Fits
from simlab.estimators.wrapping import Variant
from simlab.learners.base import Learner
from simlab.losses import Loss


@dataclass(frozen=True, eq=False)
class ImportanceWeighted(Variant):
    """The mean of each held-out loss times its row's weight: the density where the model will be
    used, over the density of the data.

    `weights` is a function of one dataset's X (n, p), or an array (n,); by default the generator
    gives them. They are not normalised, and the fits are not weighted. The estimate has heavy
    tails if the new law is much wider than the data's.
    """

    weights: Callable[[Array], ArrayLike] | ArrayLike | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights is not None and not callable(self.weights):
            self.set_fields(weights=_checked(self.weights))

    def objection(self) -> str | None:
        if (objection := super().objection()) or not self.estimator.weights_rows:
            return objection
        return "its rows are weighted already. Give the product of the weights to one of the two."

    @property
    def weights_rows(self) -> bool:
        return True

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        self.require_pointwise(loss, "Use another loss with it.")
        super().check(data, learner, loss)
        self.row_weights(data)

    def weighted(self, fits: Sequence[Fits]) -> Sequence[Fits]:
        if fits[0].weights is not None:
            return fits
        weights = self.row_weights(fits[0].data)
        return [replace(each, weights=weights, _losses={}) for each in fits]

    def row_weights(self, data: Data) -> Array:
        """(R, n)."""
        if self.weights is None:
            if data.importance is None:
                raise InputError(
                    f"{self} needs a weight for each row, and the data carry none. Give weights=, "
                    "a function of X or an array, or use Shifted with two generators of one kind."
                )
            return data.importance
        if callable(self.weights):
            weights = np.stack([_checked(self.weights(X.copy())) for X in data.X])
        else:
            weights = np.tile(self.weights, (len(data), 1))
        if weights.shape[1] != data.n:
            raise InputError(
                f"{self} has {weights.shape[1]} weights for {data.n} rows. Give one a row."
            )
        return weights


def _checked(given: object) -> Array:
    weights = finite_array("ImportanceWeighted's weights", given, (1,))
    if weights.min() < 0:
        raise InputError(
            f"ImportanceWeighted's weight for row {weights.argmin()} is {weights.min():g}. Give "
            "ratios of densities, which are never negative, and not their logarithms."
        )
    return weights
