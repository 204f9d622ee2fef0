"""A plan that lists the few rows that each split leaves out, however many they are."""

from functools import cached_property

import numpy as np

from simlab.core.data import Array
from simlab.schemes.plan import Index, Plan


class Omissions(Plan):
    """Split s trains once on every row that is not `omitted`.

    The length of those lists depends on the datasets in a batch, so it must not choose a route, as
    that of `deleted` does. To most learners this is a plan of counts, which are made if read.
    """

    test: Array
    omitted: Array

    def __init__(self, n: int, test: Array, omitted: Array) -> None:
        vars(self).update(n=n, test=test, omitted=omitted)

    @cached_property
    def train(self) -> Array:
        return Plan(self.n, self.omitted).counts()

    @cached_property
    def deleted(self) -> None:
        return None

    @property
    def has_copies(self) -> bool:
        return False

    def gram_floats(self, d: int) -> int:
        return self.n

    def __getitem__(self, index: Index) -> Plan:
        test, omitted = (np.ascontiguousarray(rows[index]) for rows in (self.test, self.omitted))
        return Omissions(self.n, test, omitted)
