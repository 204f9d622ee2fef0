"""Leave-one-out with a buffer around the held-out site."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from simlab.core.data import Array, Data
from simlab.kernels.lanes import kernel
from simlab.schemes.plan import Plan, require_room
from simlab.schemes.sites import SiteScheme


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
        """A plan of counts has an entry for each pair of sites anyway, so it needs no tree."""
        if self.ragged(data):
            return super().plan(u, data)
        assert data.sites is not None
        train = np.empty((len(data), data.n, data.n))
        _beyond(np.array(data.sites.mT, float, order="C"), self.radius**2.0, train)
        return Plan(data.n, np.arange(data.n)[None, :, None].repeat(len(data), 0), train)


@kernel
def _beyond(coordinates: Array, squared_radius: float, out: Array) -> None:
    """Fill out (R, n, n) with whether two sites, of (R, d, n), are farther apart than a radius."""
    replicates, d, n = coordinates.shape
    for r in range(replicates):
        for i in range(n):
            for j in range(n):
                out[r, i, j] = 0
            for k in range(d):
                own = coordinates[r, k, i]
                for j in range(n):
                    out[r, i, j] += (coordinates[r, k, j] - own) ** 2
            for j in range(n):
                out[r, i, j] = out[r, i, j] > squared_radius
