"""The constants of `AutoInterval`'s variance, for each kind of loss.

They were fitted by simulation, for the least width that covers; docs/estimators.md has the method
and the coverage.
"""

from typing import NamedTuple

import numpy as np

from simlab.core.data import Data
from simlab.losses import Loss
from simlab.losses.confusion import OfConfusion
from simlab.schemes.auto import has_groups


class Factors(NamedTuple):
    """Each is above what a fixed model would need, since each row is also trained on."""

    steady: float  # on the part of the jackknife variance that all repeats share
    unsteady: float  # on the part that changes between repeats of ten folds
    unseen: float  # on the variance that one unseen unit would add, on the worse side
    slope: float  # on the growth of the variance towards that side


_NUMBERS = Factors(1.25, 1.0, 5.5, 0.1)
_GROUPED = Factors(1.25, 6.0, 5.5, 0.1)  # a group has leverage
_WIDE = Factors(1.25, 12.0, 5.5, 0.1)  # a linear rule passes each row's noise on to many others
_SET_OF_NUMBERS = Factors(2.1, 4.5, 0.5, 0.1)
_BOUNDED = Factors(1.3, 3.5, 2.3, 0.9)
_UNBOUNDED = Factors(1.25, 4.5, 12.0, 0.7)  # it also feels the size of the log odds
_CONFUSION = Factors(1.3, 4.5, 0.3, 0.9)
_CALIBRATION = Factors(1.25, 23.0, 0.5, 0.1)  # the folds' models are more overfitted than the last
_PAIRS = Factors(2.5, 3.0, 1.5, 0.5)
_GROUPED_PAIRS = Factors(3.2, 6.0, 1.5, 0.5)
_SET_OF_CLASSES = Factors(2.5, 3.0, 1.5, 1.0)


def factors_for(data: Data, loss: Loss) -> Factors:
    if not data.classes:
        if 2 * data.p > data.n or not data.p:  # texts and sparse matrices show none
            return _WIDE
        if not loss.pointwise:
            return _SET_OF_NUMBERS
        return _GROUPED if has_groups(data) else _NUMBERS
    if loss.pointwise:
        return _BOUNDED if is_bounded(data, loss) else _UNBOUNDED
    if loss.traits.ideal is not None:
        return _CALIBRATION
    if loss.traits.pairwise:
        return _GROUPED_PAIRS if has_groups(data) else _PAIRS
    return _CONFUSION if isinstance(loss, OfConfusion) else _SET_OF_CLASSES


def is_bounded(data: Data, loss: Loss) -> bool:
    return bool(np.isfinite(loss.bounds(data.classes)).all())
