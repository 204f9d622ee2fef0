"""How much a scheme's folds differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.estimators.base import Estimate, Estimator, Fits, Need
from simlab.losses import Loss


@dataclass(frozen=True)
class FoldSpread(Estimator):
    """The SD between a scheme's folds of those values that are defined; if `relative`, over their
    mean."""

    scheme: Estimator
    relative: bool

    def needs(self) -> Sequence[Need]:
        return self.scheme.needs()

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        values = np.ma.masked_invalid(fits[0].pooled(loss))
        spread = values.std(1, ddof=1)
        return Estimate((spread / values.mean(1) if self.relative else spread).filled(np.nan))
