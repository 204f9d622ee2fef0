"""Cross-validation without the shift in class shares that holding rows out causes."""

from collections.abc import Sequence
from dataclasses import dataclass

from simlab.estimators.base import Need
from simlab.estimators.wrapping import Variant
from simlab.schemes import Rebalancing


@dataclass(frozen=True)
class Rebalanced(Variant):
    """Cross-validation that also drops random training rows, so that every training set has the
    same class counts.

    Holding out a row makes its class rarer in the training set, which biases pooled scores against
    the model (Austin, Pe'er and Korem, 2025). Leave-one-out drops one row of each other class.
    """

    def objection(self) -> str | None:
        scheme = None if super().objection() else self.estimator.own_scheme
        if scheme and scheme.exchangeable and scheme.partitions:
            return None
        return "it evens out the classes of random folds. Give it KFold(k) or LeaveOneOut()."

    def needs(self) -> Sequence[Need]:
        return [Need(Rebalancing(self.estimator.own_scheme))]
