"""The fast route: splits of each training set of a plan, as one more plan over the same rows."""

from dataclasses import replace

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


def inner_tests(scheme: Scheme, u: Array, data: Data, outer: Plan) -> Array:
    """(R, S, T, w): the rows that an exchangeable scheme holds out of each outer training set.

    A training set takes the first of its replicate's uniforms `u`. Padding is -1, and fills any
    split that a smaller training set does not have or that would leave it empty.
    """
    replicates, splits = np.indices(outer.shape).reshape(2, -1)
    labels = replace(data, X=data.X[..., :0])
    ragged = scheme.ragged(data)
    blocks = []
    for alike, members, _ in outer.pairs(replicates, splits).distinct_rows(1):
        size = members.shape[1]
        for part in np.arange(len(alike))[:, None] if ragged else [slice(None)]:
            at, rows = alike[part], members[part]
            own = labels.subsets(replicates[at], rows)
            test = scheme.draw(u[replicates[at], : scheme.uniforms(size)], own).test
            assert test is not None
            held = (test >= 0) & ((test >= 0).sum(2, keepdims=True) < size)
            blocks.append((at, np.where(held, np.take_along_axis(rows[:, None], test, 2), -1)))
    # Without groups the shape must not depend on the batch, so it is that for all n rows.
    shapes = [block.shape[1:] for _, block in blocks] if ragged else [inner_shape(scheme, data.n)]
    tests = np.full((len(replicates), *np.max(shapes, axis=0)), -1)
    for at, block in blocks:
        tests[at, : block.shape[1], : block.shape[2]] = block
    return tests.reshape(*outer.shape, *tests.shape[1:])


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
