"""Schemes that split by where the rows lie."""

from abc import abstractmethod

import numpy as np
from scipy import sparse

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.schemes.base import CannotSplit, Scheme
from simlab.schemes.plan import Plan, grouped_rows, packed

# Up to this n, datasets share a batch, and a plan gives a count for every row: `Buffers` makes them
# only if they are read. Beyond it plans only list the rows left out, one dataset at a time.
COUNTED = 500


class SiteScheme(Scheme):
    """Tests each row once, and drops training rows near the test rows. Groups are ignored."""

    partitions = True

    @property
    def buffer(self) -> float:
        """No training row is nearer than this to a test row."""
        return 0.0

    @abstractmethod
    def split(self, u: Array, sites: Array, data: Data) -> tuple[Array, Array, Array]:
        """For one dataset with `sites` (n, d): the split (n,) that tests each row, and then two
        arrays (N,) that pair each split with a row that it drops.

        A pair may name a row that the split tests.
        """

    def shape(self, n: int) -> tuple[int, int]:
        """The number of splits, and the most rows that one can test."""
        return n, 1

    def ragged(self, data: Data) -> bool:
        return data.n > COUNTED

    def check(self, data: Data, name: str) -> None:
        if data.sites is None:
            raise InputError(
                f"{name} splits by place, but the data have no sites. Give sites= to estimate, "
                "use the generator Spatial, or return Sample(X, y, sites=...) from your function."
            )
        try:
            self.example(data)
        except InputError as error:
            raise InputError(f"{name} cannot split these n={data.n} rows. {error}") from None

    def draw(self, u: Array, data: Data) -> Plan:
        plan = self.plan(u, data)
        if not plan.sizes().all():
            raise CannotSplit(
                "A split by place leaves no training rows. Lower the radius, buffer or size, "
                "which are in the units of the sites."
            )
        return plan

    def plan(self, u: Array, data: Data) -> Plan:
        """`draw`, before the check that every split has training rows."""
        assert data.sites is not None
        parts = [self.split(own, sites, data) for own, sites in zip(u, data.sites, strict=True)]
        return self._listed(parts) if self.ragged(data) else self._counted(parts)

    def _counted(self, parts: list[tuple[Array, Array, Array]]) -> Plan:
        testers = np.stack([tester for tester, _, _ in parts])
        replicates, n = testers.shape
        splits, width = self.shape(n)
        train = np.ones((replicates, splits, n))
        np.put_along_axis(train, testers[:, None], 0.0, axis=1)
        for counts, (_, dropping, rows) in zip(train, parts, strict=True):
            counts[dropping, rows] = 0
        return Plan(n, grouped_rows(testers, splits, width), train)

    def _listed(self, parts: list[tuple[Array, Array, Array]]) -> Plan:
        ((tester, dropping, rows),) = parts
        n = len(tester)
        splits, _ = self.shape(n)
        test = grouped_rows(tester[None], splits)
        by_split = sparse.csr_array((tester[rows] != dropping, (dropping, rows)), (splits, n))
        by_split.eliminate_zeros()
        if not by_split.nnz:
            return Plan(n, test)
        sizes = np.diff(by_split.indptr)[None, :, None]
        return Plan(n, test, dropped=packed(by_split.indices, sizes))
