"""Leave-one-out with a buffer around the held-out site."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from simlab.core.data import Array, Data, gather
from simlab.kernels.jit import kernel
from simlab.kernels.lanes import WIDTH, load_first, splat, store
from simlab.schemes.omissions import Omissions
from simlab.schemes.plan import Plan, require_room
from simlab.schemes.sites import SiteScheme

_LIKELY = 24  # rows in the fullest buffer; if there are more, they are listed a second time


@dataclass(frozen=True)
class Buffers(SiteScheme):
    """Split i holds out row i, and drops every row within `radius` of it."""

    radius: float

    @property
    def buffer(self) -> float:
        return self.radius

    def split(self, u: Array, sites: Array, data: Data) -> tuple[Array, Array, Array]:
        tree = KDTree(sites)
        most = int(np.max(tree.query_ball_point(sites, self.radius, return_length=True)))
        require_room(len(sites), most, "Lower the radius or buffer.")
        first, second = tree.query_pairs(self.radius, output_type="ndarray").T
        dropping, rows = np.concatenate([first, second]), np.concatenate([second, first])
        return np.arange(len(sites)), dropping, rows

    def plan(self, u: Array, data: Data) -> Plan:
        """Few sites need no tree: in the order of one coordinate, a site's near ones lie close."""
        if self.ragged(data):
            return super().plan(u, data)
        assert data.sites is not None
        order = np.argsort(data.sites[..., 0])
        coordinates = np.array(gather(data.sites, order[:, None])[:, 0].mT, float, order="C")
        width = 0
        most = _LIKELY
        while most > width:
            width = most
            near = np.full((len(data), data.n, width + 1), -1)
            most = _within(coordinates, order, self.radius**2.0, near, np.empty(data.n + WIDTH))
        test = np.arange(data.n)[None, :, None].repeat(len(data), 0)
        return Omissions(data.n, test, np.ascontiguousarray(near[..., :most]))


@kernel
def _within(coordinates: Array, order: Array, limit: float, near: Array, squares: Array) -> int:
    """List in `near`, as far as it has room, the rows within a squared distance `limit` of each.

    The `coordinates` (R, d, n) are those of the rows in `order`, which sorts the first. Gives
    the most rows that are near one.
    """
    replicates, d, n = coordinates.shape
    spare = near.shape[2] - 1
    most = 0
    for r in range(replicates):
        low = high = 0
        for i in range(n):
            own = coordinates[r, 0, i]
            while (coordinates[r, 0, low] - own) ** 2 > limit:
                low += 1
            while high < n and (coordinates[r, 0, high] - own) ** 2 <= limit:
                high += 1
            for j in range(low, high, WIDTH):
                sums = splat(0.0)
                for k in range(d):
                    others = load_first(coordinates, (r * d + k) * n + j, high - j)
                    gaps = others - splat(coordinates[r, k, i])
                    sums = sums + gaps * gaps
                store(squares, (j - low) >> 3, sums)
            row = np.uintp(order[r, i])
            count = 0
            for j in range(high - low):
                near[r, row, np.uintp(min(count, spare))] = order[r, np.uintp(low + j)]
                count += squares[j] <= limit
            near[r, row, np.uintp(min(count, spare))] = -1
            most = max(most, count)
    return most
