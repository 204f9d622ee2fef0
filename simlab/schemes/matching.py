"""Nearest neighbour distance matching (Mila, Mateu, Pebesma and Meyer, 2022)."""

import heapq
import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.kernels.jit import kernel
from simlab.schemes.plan import require_room
from simlab.schemes.sites import SiteScheme

_FIRST_DEPTH = 16  # neighbours ranked for each row; doubled until the matching needs no more


@dataclass(frozen=True, eq=False)
class MatchedDistances(SiteScheme):
    """Split i holds out row i, and drops its nearest neighbours while that improves the match.

    The distances from held-out rows to their nearest training rows are matched, up to `phi`, to
    those from the sites `at` (m, d) to their nearest rows.
    """

    at: Array | None = None
    phi: float = math.inf
    min_train: float = 0.5

    def split(self, u: Array, sites: Array, data: Data) -> tuple[Array, Array, Array]:
        n = len(sites)
        tree = KDTree(sites)
        wanted = np.sort(tree.query(self._targets(data, sites.shape[1]))[0])
        dropped = np.zeros(n, np.int64)
        depth = _FIRST_DEPTH
        while True:
            require_room(n, min(depth, n), "Lower phi, or use SpatialKFold.")
            distances, nearest = tree.query(sites, min(depth, n))
            if _match(distances, wanted, self.phi, self.min_train, dropped):
                break
            depth *= 2
        # The row itself is among its nearest, though not always first if others share its site.
        ends = np.where(dropped > 0, dropped + 1, 0)
        dropping, place = np.nonzero(np.arange(distances.shape[1]) < ends[:, None])
        return np.arange(n), dropping, nearest[dropping, place]

    def _targets(self, data: Data, dimensions: int) -> Array:
        at = data.area() if self.at is None and data.area else self.at
        if at is None:
            raise InputError(
                "Nothing says where the model will be used. Give the sites to be predicted, "
                "as in NNDM(at=grid)."
            )
        if at.shape[1] != dimensions:
            raise InputError(
                f"The sites in at have {at.shape[1]} coordinates, but the data's have "
                f"{dimensions}. Give them in the same coordinates."
            )
        return at


@kernel
def _match(distances: Array, wanted: Array, phi: float, min_train: float, dropped: Array) -> bool:
    """Count each row's `dropped` neighbours, unless a ranking (n, depth) turns out too short.

    Ties are settled as in R's CAST: equally near neighbours go together, tied rows are visited
    in order, and the first that keeps its neighbour settles them all.
    """
    n, depth = distances.shape
    dropped[:] = 0
    waiting = []
    for row in range(n):
        waiting.append((distances[row, 1], row))
    heapq.heapify(waiting)
    settled = 0  # rows whose final distance is below the one in hand
    reached = 0  # wanted distances up to the one in hand
    while waiting and waiting[0][0] <= phi:
        distance = waiting[0][0]
        while reached < len(wanted) and wanted[reached] <= distance:
            reached += 1
        tied = [heapq.heappop(waiting)[1]]
        while waiting and waiting[0][0] == distance:
            tied.append(heapq.heappop(waiting)[1])
        within = settled + len(tied)
        for row in tied:
            too_many_near = (within - 1) * len(wanted) >= reached * n
            if not (too_many_near and (n - 1 - dropped[row]) / n > min_train):
                break
            following = dropped[row] + 1
            while following < depth and distances[row, following] == distance:
                following += 1
            if following == n:  # its last training rows stay
                break
            if following == depth:
                return False
            dropped[row] = following - 1
            within -= 1
            heapq.heappush(waiting, (distances[row, following], row))
        settled = within
    return True
