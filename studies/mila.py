"""Milà and others (2022): leave-one-out must match the distances at which a map is predicted.

The first simulation of "Nearest neighbour distance matching leave-one-out cross-validation for map
validation", read from the authors' scripts, at a range of 20 and n = 100. On a raster of 100 x 100
cells, y is a function of 20 Gaussian fields, plus another field and noise. The published numbers
are our means of the authors' 100 stored replicates. Our one reading differs from the scripts in
three ways. R's forest does not split nodes of five draws or fewer, which we take as leaves of at
least two distinct rows. The truth is scored on 500 random cells, not on all. And a buffer is not
shrunk if it covers over half of the sample.
"""

from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import NNDM, BufferedLOO, LeaveOneOut
from simlab.generators import Sample
from simlab.learners import Forest
from simlab.report import Published, compare

quick_replicates = 2
SIDE, RANGE, TESTED = 100, 20, 500
PARENTS, RADIUS = 10, 5
CELLS = np.indices((SIDE, SIDE)).reshape(2, -1).T + 0.5


def landscape(rng: np.random.Generator, sites: np.ndarray) -> Sample:
    """New fields of spherical covariance. Sites in one cell share all their values, noise too."""
    places = np.vstack([np.floor(sites) + 0.5, rng.choice(CELLS, TESTED, replace=False)])
    cells, cell = np.unique(places, axis=0, return_inverse=True)
    d = np.minimum(cdist(cells, cells) / RANGE, 1)
    fields = np.linalg.cholesky(1 - 1.5 * d + 0.5 * d**3) @ rng.normal(size=(len(cells), 21))
    x = fields.T  # x[0] is the field that is not observed
    signal = x[1] * x[2] - x[3] * x[17] - x[4] * x[15] + (x[5] + x[8]) * x[9]
    signal += x[10] ** 2 - x[20] ** 2 + x[19]
    X, y = fields[cell, 1:], (signal + x[0] + rng.normal(size=len(cells)))[cell]
    n = len(sites)
    return Sample(X[:n], y[:n], sites=sites, test=(X[n:], y[n:]))


def random(rng: np.random.Generator, n: int) -> Sample:
    """Sites uniform on the map."""
    return landscape(rng, rng.uniform(0, SIDE, (n, 2)))


def clustered(rng: np.random.Generator, n: int) -> Sample:
    """Ten uniform parents, whose children are uniform on the map within 5 of them."""
    sites = list(rng.uniform(0, SIDE, (PARENTS, 2)))
    while len(sites) < n:
        step = rng.uniform(-RADIUS, RADIUS, 2)
        child = sites[len(sites) % PARENTS] + step
        if np.hypot(*step) <= RADIUS and ((child >= 0) & (child < SIDE)).all():
            sites.append(child)
    return landscape(rng, np.array(sites))


# The true RMSE, and each estimate of it less the truth, with standard errors.
PAPER = {
    "random": [("2.983", 0.017), ("-0.050", 0.027), ("0.248", 0.031), ("-0.020", 0.027)],
    "clustered": [("3.282", 0.024), ("-1.107", 0.029), ("0.194", 0.071), ("-0.048", 0.059)],
}
ESTIMATORS = {"LOO": LeaveOneOut(), "buffered": BufferedLOO(RANGE), "NNDM": NNDM(CELLS, RANGE)}
TRUTH = c.derived(lambda results: results.true_error**0.5, "true RMSE")


def rmse_error(results: xr.Dataset) -> xr.DataArray:
    return results.estimate**0.5 - results.true_error**0.5


def bias(estimator: str, **selectors: str) -> c.Expression:
    return c.mean(c.derived(rmse_error, "error in RMSE", estimator=estimator, **selectors))


holds = partial(c.Claim, expect="supported")
study = sl.Study(
    {"random": random, "clustered": clustered},
    n=100,
    learners={"forest": Forest(100, max_features=7, min_samples_leaf=2)},
    estimators=ESTIMATORS,
    replicates=150,
    seed=1,
    claims=[
        holds("With clusters, LOO is far too low", bias("LOO", generator="clustered") < -0.5),
        holds("With random sites, a buffer is too high", bias("buffered", generator="random") > 0),
        holds("NNDM is within 0.3 of the true RMSE under both", bias("NNDM").within(0.3)),
    ],
    figures={},
)
QUANTITIES = {"true RMSE": TRUTH} | {f"bias of {name}": bias(name) for name in ESTIMATORS}
PUBLISHED = [
    Published(f"{sites}, {name}", value, ours.where(generator=sites), se=se)
    for sites, row in PAPER.items()
    for (name, ours), (value, se) in zip(QUANTITIES.items(), row, strict=True)
]


def errors(results: dict[str, xr.Dataset]) -> Figure:
    """Estimated minus true RMSE in each dataset. Points are our means, with 95% Monte Carlo
    bars, and rings the authors'."""
    ours, places = rmse_error(results["study"]).squeeze(), range(len(ESTIMATORS))
    titles = [f"{sites.capitalize()} sites" for sites in PAPER]
    with plots.panels(titles, "", "Estimated minus true RMSE") as (figure, axes):
        for ax, (sites, (_, *theirs)) in zip(axes, PAPER.items(), strict=True):
            own = ours.sel(generator=sites)
            bars = 1.96 * own.std("replicate") / own.sizes["replicate"] ** 0.5
            ax.axhline(0, c="grey", lw=0.6, zorder=0)
            ax.violinplot(list(own.values), places, showextrema=False)
            ax.errorbar(places, own.mean("replicate"), bars, fmt="C0o", ms=3, label="Our mean")
            plots.mark_published(ax, places, [float(value) for value, _ in theirs])
            ax.set_xticks(places, ESTIMATORS)
    return figure


figures = {"errors": errors}
tables = {"published": lambda results: compare(results, PUBLISHED)}
