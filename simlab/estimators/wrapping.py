"""The base of estimators that add something to another, from the same fits."""

from collections.abc import Sequence
from dataclasses import dataclass

from simlab.core.component import text
from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.learners.base import Learner
from simlab.losses import Loss
from simlab.schemes import Plan


@dataclass(frozen=True)
class Wrapping(Estimator):
    """Takes its splits from `estimator`, and judges by what that declares whether it can."""

    estimator: Estimator

    def __post_init__(self) -> None:
        if objection := self.objection():
            name = type(self).__name__
            raise InputError(f"{name} is not defined for {text(self.estimator)}: {objection}")

    def objection(self) -> str | None:
        """Why it cannot wrap this estimator, and the remedy."""
        if isinstance(self.estimator, Estimator) and self.estimator.is_held_out:
            return None
        return (
            "it needs an estimator that summarises the held-out losses of one scheme. Give it "
            "one such as KFold(10) or HoldOut()."
        )

    def partition_objection(self) -> str | None:
        """The objection of a formula in which each row is tested once in a repeat."""
        if self.own_scheme.partitions:
            return None
        return "it needs test sets that partition the rows. Give it one such as KFold(10)."

    @property
    def is_held_out(self) -> bool:
        return False

    @property
    def folds(self) -> float:
        return self.estimator.folds

    @property
    def weights_rows(self) -> bool:
        return self.estimator.weights_rows

    def weighted(self, fits: Sequence[Fits]) -> Sequence[Fits]:
        return self.estimator.weighted(fits)

    def needs(self) -> Sequence[Need]:
        return self.estimator.needs()

    def check(self, data: Data, learner: Learner, loss: Loss) -> None:
        self.estimator.check(data, learner, loss)


class Variant(Wrapping):
    """Another estimator with other training sets or weights. It can be wrapped as that can."""

    @property
    def is_held_out(self) -> bool:
        return True

    @property
    def averages_splits(self) -> bool:
        return self.estimator.averages_splits

    def partitions(self, plan: Plan) -> int:
        return self.estimator.partitions(plan)

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        return self.estimator.reduce(self.weighted(fits), loss)
