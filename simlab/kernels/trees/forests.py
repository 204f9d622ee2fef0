"""Many trees for each split of each dataset. A single tree is a forest of one, not resampled."""

from simlab.core.data import Array
from simlab.kernels.jit import kernel
from simlab.kernels.trees.draws import SAMPLE, draw, list_copies, resample
from simlab.kernels.trees.growth import grow
from simlab.kernels.trees.workspace import Settings, SortedData, Workspace, workspace


def add_trees(
    data: SortedData,
    counts: Array,
    deepest: Array,
    seeds: Array,
    trees: range,
    settings: Settings,
    X: Array,
    sums: Array,
) -> None:
    """Add these `trees`' predictions at X (R, S or 1, m, p) to `sums` (R, S, L, classes or 1, m).

    `counts` is (R, S, n) uint32 and `seeds` (R,) int64. No tree grows beyond `deepest` (R, S). It
    predicts its leaf's mean, or the classes' shares in it. An empty training set adds nothing.
    """
    p, n = data.x.shape[1:]
    work = workspace(n, p, X.shape[2], settings.classes, int(counts.sum(2).max()))
    _add_trees(data, counts, deepest, seeds, trees.start, trees.stop, settings, X, sums, work)


@kernel
def _add_trees(
    data: SortedData,
    counts: Array,
    deepest: Array,
    seeds: Array,
    first: int,
    last: int,
    settings: Settings,
    X: Array,
    sums: Array,
    work: Workspace,
) -> None:
    replicates, splits, n = counts.shape
    for r in range(replicates):
        dataset = SortedData(data.x[r], data.y[r], data.order[r], data.tied[r])
        for s in range(splits):
            originals = work.originals[: list_copies(counts[r, s], work.originals)]
            if not len(originals):
                continue
            for row in range(n):
                work.weights[row] = counts[r, s, row]
                work.copies[row] = counts[r, s, row]
            for tree in range(first, last):
                key = draw(seeds[r], tree)
                if settings.bootstrap:
                    resample(draw(key, SAMPLE), originals, work.seen, work.weights, work.copies)
                grow(dataset, key, deepest[r, s], settings, X[r, s % X.shape[1]], sums[r, s], work)
