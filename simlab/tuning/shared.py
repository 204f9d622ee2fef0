"""The fast route: splits of each training set of a plan, as one more plan over the same rows."""

from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data, gather
from simlab.estimators import Estimator, Fits
from simlab.losses import Loss
from simlab.schemes import Plan, Scheme


def shares_preparation(cv: Estimator) -> bool:
    """Whether its inner fits can be deletions from the whole datasets."""
    return cv.only_pools and cv.own_scheme.exchangeable


def inner_shape(scheme: Scheme, n: int) -> tuple[int, int]:
    """The splits that a scheme makes of n ungrouped rows, and the most rows that one tests."""
    rows = Data(np.empty((1, n, 0)), np.zeros((1, n), int))
    plan = scheme.draw(np.zeros((1, scheme.uniforms(n))), rows)
    return plan.shape[1], plan.tested


class InnerTests:
    """The rows that an exchangeable scheme holds out of training sets of `data`.

    A training set takes the first of its replicate's uniforms `u`. Padding is -1, and fills any
    split that a smaller training set does not have or that would leave it empty.
    """

    def __init__(self, scheme: Scheme, u: Array, data: Data) -> None:
        self.scheme = scheme
        self.u = u
        self.labels = data.changed(X=data.X[..., :0])
        self._by_size: dict[int, Array] = {}

    def of(self, outer: Plan) -> Array:
        """(R, S, T, w)."""
        replicates = np.indices(outer.shape)[0].ravel()
        absent = outer.counts().reshape(len(replicates), -1) == 0
        members = absent.argsort(1, kind="stable")  # each training set's rows come first
        sizes = outer.n - np.count_nonzero(absent, axis=1)
        ragged = self.scheme.ragged(self.labels)
        blocks = []
        for size in np.unique(sizes).tolist():
            alike = np.flatnonzero(sizes == size)
            for at in alike[:, None] if ragged else [alike]:
                if ragged or self.scheme.stratify:
                    blocks.append((at, self._places(replicates[at], members[at, :size])))
                else:
                    blocks.append((at, self._for_any_rows(size)[replicates[at]]))
        # Without groups the shape must not depend on the batch, so it is that for all n rows.
        shapes = [each.shape[1:] for _, each in blocks] if ragged else [self._widest]
        places = np.full((len(replicates), *np.max(shapes, axis=0)), -1)
        for at, block in blocks:
            places[at, : block.shape[1], : block.shape[2]] = block
        tests = np.where(places >= 0, gather(members, places), -1)
        return tests.reshape(*outer.shape, *tests.shape[1:])

    @cached_property
    def _widest(self) -> tuple[int, int]:
        return inner_shape(self.scheme, self.labels.n)

    def _places(self, replicates: Array, rows: Array) -> Array:
        """(N, T, w): the positions among these `rows` (N, m) that are held out."""
        size = rows.shape[1]
        own = self.labels.subsets(replicates, rows)
        test = self.scheme.draw(self.u[replicates, : self.scheme.uniforms(size)], own).test
        assert test is not None
        return np.where((test >= 0).sum(2, keepdims=True) < size, test, -1)

    def _for_any_rows(self, size: int) -> Array:
        """(R, T, w). With no classes or groups to respect, only the number of rows matters."""
        if size not in self._by_size:
            replicates, rows = np.indices((len(self.labels), size))
            self._by_size[size] = self._places(replicates[:, 0], rows)
        return self._by_size[size]


def inner_plan(outer: Plan, tests: Array) -> Plan:
    """S * T splits that each leave `tests` (R, S, T, w) out of an outer training set.

    A deletion plan stays one: what the outer split left out is dropped.
    """
    replicates, _, each, _ = tests.shape
    plan = Plan(outer.n, tests.reshape(replicates, -1, tests.shape[3]))
    assert plan.test is not None
    if outer.is_full:
        return plan
    if outer.deleted is None:
        return Plan(outer.n, plan.test, outer.counts().repeat(each, axis=1) * plan.counts())
    return Plan(outer.n, plan.test, dropped=outer.deleted.repeat(each, axis=1))


class CountedFits(Fits):
    """Inner fits with a replicate for each outer split; `tested` counts the copies of a row."""

    @classmethod
    def of(cls, fits: Fits, outer: Plan, tests: Array) -> "CountedFits":
        w = tests.shape[3]
        rows = tests.reshape(-1, *tests.shape[2:])
        status = fits.status.reshape(*rows.shape[:2], -1)
        predictions = fits.predictions.reshape(*status.shape, w, -1)
        counted = cls(fits.data, Plan(outer.n, rows), rows, predictions, status)
        counted.y = fits.y.reshape(*rows.shape[:2], 1, w)
        copies = gather(outer.counts().reshape(len(rows), -1), rows)
        counted.tested = (copies * (rows >= 0))[:, :, None]
        return counted

    def losses(self, loss: Loss) -> Array:
        return super().losses(loss) * self.tested
