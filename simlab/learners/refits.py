"""Refitting, by a careful route, the splits that a quick route does not vouch for."""

from collections.abc import Callable, Iterator

import numpy as np

from simlab.core.data import Array, Data
from simlab.learners.base import Models, Prepared
from simlab.schemes import Plan

_FLOATS = 2**19  # a careful route may copy X for each split that it is given


def refits(
    careful: Callable[[Data], Prepared], data: Data, plan: Plan, doubted: Array
) -> Iterator[tuple[tuple[Array, Array], Plan, Models]]:
    """Fit the `doubted` splits (R, S). Gives where each batch belongs, its plan and its models.

    Datasets with equally many such splits share a batch, so none is fitted otherwise than alone.
    """
    counts = doubted.sum(1)
    most = max(1, _FLOATS // (data.n * data.p))
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        together = max(1, most // count)
        for first in range(0, len(alike), together):
            r = alike[first : first + together]
            splits = np.nonzero(doubted[r])[1].reshape(len(r), count)
            prepared = careful(data.take(r))
            for start in range(0, count, most):
                at = r[:, None], splits[:, start : start + most]
                part = plan[at]
                yield at, part, prepared.fit(part)
