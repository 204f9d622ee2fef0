"""Default estimators in forms that pooling different models' scores does not bias.

A model fitted without a row scores that row's class lower, so with no signal a pooled
leave-one-out AUC is near zero.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from simlab.core.data import Data
from simlab.core.text import series
from simlab.estimators import Estimate, Estimator, Fits, LeaveOneOut, Need, Rebalanced
from simlab.estimators.intervals.unpooled import within_splits
from simlab.estimators.splitting import Averaged
from simlab.estimators.wrapping import Wrapping
from simlab.losses import Loss


@dataclass(frozen=True)
class Unpooled(Wrapping):
    """`estimator`, but an AUC counts only the pairs of rows that share a test set.

    With `rebalanced`, every loss on a whole set's scores is instead pooled over further fits, whose
    training sets all have the same class counts.
    """

    rebalanced: bool = False

    def needs(self) -> Sequence[Need]:
        further = Rebalanced(self.estimator).needs() if self.rebalanced else []
        return [*self.estimator.needs(), *further]

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        if self.rebalanced:
            return self.estimator.reduce(fits[1:] if _ranks_rows(loss) else fits[:1], loss)
        if loss.traits.pairwise:
            return Estimate(within_splits(fits[0], loss))
        return self.estimator.reduce(fits, loss)


def unpooled(estimator: Estimator, data: Data, losses: Iterable[Loss]) -> Estimator:
    """The estimator itself, unless pooling would bias it for one of these losses."""
    losses = list(losses)
    by_row = isinstance(estimator, LeaveOneOut) and data.groups is None
    if by_row and any(map(_ranks_rows, losses)):
        return Unpooled(estimator, rebalanced=True)
    pools = isinstance(estimator, Averaged | LeaveOneOut) and not estimator.averages_splits
    return Unpooled(estimator) if pools and any(e.traits.pairwise for e in losses) else estimator


def pooling_remarks(
    name: str, estimator: Estimator, data: Data, losses: Iterable[Loss]
) -> list[str]:
    """A sentence if the user's own estimator pools the scores of fits with unlike class shares."""
    biased = [each.name for each in losses if unpooled(estimator, data, [each]) is not estimator]
    if not biased or estimator.own_scheme.stratify:
        return []
    return [
        f"{name} pools the scores of different models, which biases {series(biased)} against a "
        "weak model in a small sample. AutoInterval() allows for that."
    ]


def _ranks_rows(loss: Loss) -> bool:
    return not loss.pointwise and loss.uses != "value"
