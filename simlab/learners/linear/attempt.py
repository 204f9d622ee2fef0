"""Quick routes to linear rules, which hand the fits that they cannot vouch for to a careful one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.status import REFIT
from simlab.learners.base import Learner, Models, Prepared
from simlab.learners.linear.grams import UnitColumns
from simlab.learners.linear.models import LinearModels
from simlab.learners.refits import refits
from simlab.learners.spread import Spread
from simlab.schemes import Plan

# Fits each split to the columns divided by its own scales (R, S, p), and gives rules on the
# columns as they were. It may leave fits at `REFIT`.
Rescaled = Callable[[Plan, Array], LinearModels]


class Penalised(Learner, ABC):
    """A linear learner for which scaling a column only changes the penalty on its slope."""

    def rescales(self, data: Data) -> bool:
        """Whether `rescaled` serves data of this shape."""
        return True

    @abstractmethod
    def rescaled(self, data: Data) -> Rescaled:
        """`prepare`, for data whose columns are standardised already."""


def training_sets(
    data: Data, plan: Plan, doubted: Array
) -> Iterator[tuple[tuple[Array, Array], Data, Array]]:
    """The `doubted` splits (R, S) as datasets of their own, to be refitted from scratch.

    Gives batches of N: where they belong in (R, S), their distinct rows, and those rows' counts.
    """
    r, s = np.nonzero(doubted)
    if r.size:
        for at, rows, counts in plan.pairs(r, s).distinct_rows(data.p):
            yield (r[at], s[at]), data.subsets(r[at], rows), counts


class Attempt(Prepared):
    """Fits that `attempt` leaves at `REFIT` go to `careful`, whose models must be linear."""

    def __init__(self, data: Data, careful: Callable[[Data], Prepared]) -> None:
        super().__init__(data)
        self.careful = careful

    @abstractmethod
    def attempt(self, plan: Plan) -> LinearModels: ...

    def fit(self, plan: Plan) -> Models:
        with np.errstate(all="ignore"):  # what is not finite is not vouched for
            models = self.attempt(plan)
        doubted = (models.status == REFIT).any(2) | Spread(self.data).dwarfed(plan)
        for at, _, fitted in refits(self.careful, self.data, plan, doubted):
            rules = fitted.linear()
            assert rules is not None
            models.coef[at] = rules.coef
            models.intercept[at] = rules.intercept
            models.status[at] = fitted.status
            if models.dof is not None and fitted.dof is not None:
                models.dof[at] = fitted.dof
        return models


class GramAttempt(Attempt):
    """One that works from Gram matrices, at each of the penalties `alphas`."""

    def __init__(self, data: Data, alphas: Array, careful: Callable[[Data], Prepared]) -> None:
        super().__init__(data, careful)
        self.alphas = alphas

    @cached_property
    def columns(self) -> UnitColumns:
        return UnitColumns(self.data)
