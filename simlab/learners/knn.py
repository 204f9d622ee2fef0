"""k nearest neighbours: rank the rows once, then walk the ranking with each split's counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, whole
from simlab.core.status import Status
from simlab.kernels.neighbours import nearest
from simlab.kernels.votes import vote
from simlab.learners.base import Learner, Models, Prepared, Traits, as_path
from simlab.schemes import Plan

_RANKED = 2**22  # the most entries of one dataset's ranking that are held at once
_SPLIT_COST = 100  # of ranking for one split alone, in terms of queries


@dataclass(frozen=True)
class KNN(Learner):
    """The majority class, or the mean response, of the k nearest rows in Euclidean distance.

    Probabilities are the classes' shares of the k votes, and a tied vote goes to the lowest class,
    as in scikit-learn. Of equally distant rows the earlier is nearer, and each copy of a row in a
    resample is a neighbour of its own. The columns are not scaled.
    """

    k: int | Sequence[int] | Array = 5

    path_field = "k"

    def __post_init__(self) -> None:
        self.set_path(whole)

    @property
    def traits(self) -> Traits:
        return Traits(
            ("classification", "regression"),
            "k",
            as_path(self.k),
            flexibility=-1,
            probabilities=True,
            shortcut="one ranking of the neighbours",
            ignores_row_order=False,
        )

    def check(self, data: Data, smallest: int) -> None:
        if (k := max(self.traits.path)) > smallest:
            raise InputError(
                f"{self} needs {k} neighbours, but the smallest training set has {smallest} rows. "
                f"Keep k at or below {smallest}, or train on more rows."
            )

    def footprint(self, data: Data, plan: Plan) -> int:
        k = min(max(as_path(self.k)), data.n)
        ranking = min(_RANKED, data.n * min(data.n, _usual_depth(k))) // 2  # of 32-bit integers
        return int(plan.tested + ranking // plan.shape[1])

    def prepare(self, data: Data) -> Prepared:
        return _Ranked(data, np.array(self.traits.path, np.int64))


def _usual_depth(k: int) -> int:
    """Enough for folds and bootstraps, so that they can share one ranking."""
    return 2 * k + 20


class _Ranked(Prepared):
    def __init__(self, data: Data, ks: Array) -> None:
        super().__init__(data)
        self.ks = ks
        self.ones = np.ones((1, 1, data.n))  # counts, which a walk changes and then restores
        self.ranking = np.empty((len(data), data.n, 0), np.int32)  # of the rows, for each row

    def fit(self, plan: Plan) -> Models:
        return _Neighbourhoods(self, plan)

    def deepen(self, depth: int) -> None:
        if depth > self.ranking.shape[2]:
            X = self.data.X
            k = self.ks.max()
            # Rank deeply enough for later plans too, unless few columns make ranking again cheap.
            depth = min(self.data.n, max(depth, min(_usual_depth(k), k + self.data.p)))
            self.ranking = nearest(X, np.ones(X.shape[:2], bool), X, depth)


class _Neighbourhoods(Models):
    """How deep the rows are ranked changes only the time: a walk that runs out is done again."""

    def __init__(self, ranked: _Ranked, plan: Plan) -> None:
        self.ranked = ranked
        self.plan = plan
        self.ks = ranked.ks
        sizes = plan.sizes()[..., 0]
        self.has_copies = plan.has_copies
        distinct = np.count_nonzero(plan.counts(), axis=2) if self.has_copies else sizes
        short = sizes[..., None] < self.ks
        super().__init__(ranked.data, np.where(short, Status.FAILED, Status.OK).astype(np.int8))
        for r in np.flatnonzero(short.any((1, 2))):
            self.reasons[int(r)] = f"A training set has {sizes[r].min():g} rows, fewer than k"
        # The rank of the k-th training row is about negative binomial: allow four of its SDs.
        k = int(self.ks.max())
        share = max(1, int(distinct.min())) / plan.n
        likely = math.ceil((k + 4 * math.sqrt(k * (1 - share)) + 3) / share)
        if plan.omitted is not None:  # a test row's share of a gap or a buffer tends to be nearest
            likely += math.ceil(plan.omitted.shape[2] / max(plan.tested, 1)) - 1
        self.depth = min(likely, k + plan.n - int(distinct.min()), plan.n)

    def predict(self, X: Array) -> Array:
        replicates, sets, m, p = X.shape
        plan = self.plan
        if plan.shape[1] == 1:
            eligible = plan.counts()[:, 0] > 0
            depth = min(int(self.ks.max()), plan.n)
        else:
            eligible = np.ones((replicates, plan.n), bool)
            depth = self.depth
        parts = []
        step = max(1, _RANKED // (depth * sets * replicates))
        for start in range(0, max(m, 1), step):
            some = X[:, :, start : start + step]
            queries = some.reshape(replicates, -1, p)
            places = np.arange(queries.shape[1]).reshape(1, *some.shape[1:3])
            parts.append(
                self._walk(nearest(self.data.X, eligible, queries, depth), queries, places)
            )
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=3)

    def predict_rows(self, rows: Array | None) -> Array:
        ranked = self.ranked
        n = self.data.n
        once = self.plan.shape[1] == 1 and self.depth > ranked.ranking.shape[2]
        if once or n * self.depth > _RANKED:
            return super().predict_rows(rows)
        ranked.deepen(self.depth)
        places = np.arange(n)[None, None] if rows is None else rows
        return self._walk(ranked.ranking, self.data.X, places)

    def _walk(self, ranking: Array, queries: Array, places: Array) -> Array:
        """Predictions at `places` (R or 1, S or 1, m) among the ranked `queries` (R, q, p)."""
        plan = self.plan
        data = self.data
        if plan.omitted is None:
            train = (plan[:1] if plan.shares_counts else plan).counts()
            omitted = np.empty((*plan.shape, 0), int)
        else:
            train = self.ranked.ones
            omitted = plan.omitted
        own = ranking is self.ranked.ranking
        all_train = plan.is_full or (plan.shape[1] == 1 and not own)  # of the ranked rows
        out, sizes = vote(
            data, ranking, places, train, omitted, self.ks, all_train, self.has_copies
        )
        if sizes.min(initial=self.ks.max()) >= self.ks.max():
            return out
        short = sizes < self.ks.max()
        depth = ranking.shape[2]
        can_deepen = own and depth < data.n and 2 * depth * data.n <= _RANKED
        if can_deepen and len(data) * data.n < _SPLIT_COST * np.count_nonzero(short.any(2)):
            self.ranked.deepen(2 * depth)
            return self._walk(self.ranked.ranking, queries, places)
        out[sizes[:, :, None] < self.ks[:, None]] = np.nan
        if not all_train:
            self._redo(out, short, queries, np.broadcast_to(places, short.shape))
        return out

    def _redo(self, out: Array, short: Array, queries: Array, places: Array) -> None:
        """Predict where a walk fell `short` (R, S, m), from a ranking of each split's own rows."""
        pairs = np.argwhere(short.any(2))
        step = max(1, _RANKED // self.data.X[0].size)
        for some in np.split(pairs, range(step, len(pairs), step)):
            r, s = some.T
            at = np.argsort(~short[r, s])[:, : short[r, s].sum(1).max()]
            alone = _Ranked(self.data.take(r), self.ks).fit(self.plan.pairs(r, s))
            r, s = r[:, None], s[:, None]
            again = alone.predict(queries[r, places[r, s, at]][:, None])
            out[r, s, :, at] = again[:, 0].swapaxes(1, 2)
