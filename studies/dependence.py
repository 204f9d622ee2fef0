"""Which split is right for a series, for groups and for a map, and how large must a gap be?

Every setting and claim was fixed before the first run, and none was recast. All were expected to
hold. Three came out inconclusive, each with an estimate just outside its margin; they stay as
written, without the expectation. The loss is squared error.
"""

from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from scipy.signal import lfilter

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.claims import relative_bias
from simlab.estimators import (
    NNDM,
    BlockedKFold,
    BufferedLOO,
    HoldOut,
    HVBlock,
    KFold,
    RollingOrigin,
    SpatialKFold,
)
from simlab.generators import Autoregression, Clustered, Sample, Spatial
from simlab.learners import KNN, LeastSquares

quick_replicates = 30
study = partial(sl.Study, replicates=2000, seed=1, test_points=500, figures={})
holds = partial(c.Claim, expect="supported")
LEARNERS = {"least squares": LeastSquares(), "kNN": KNN(5)}
NEIGHBOURS = {"kNN": KNN(5)}

# When is random K-fold safe for a series? The model is used on the next 20 rows.
series = study(
    {
        "stationary": Autoregression(0.7, lags=2),
        "a missed lag": Autoregression([0.2, 0.7], lags=1),
        "persistent": Autoregression(0.99, lags=2),
        "trend": Autoregression(0.7, lags=2, trend=0.1),
    },
    n=100,
    learners=LEARNERS,
    estimators={
        "random": KFold(10),
        "blocked": BlockedKFold(10),
        "rolling": RollingOrigin(60, step=20),
        "last 20%": HoldOut(0.8, shuffle=False),
    },
    claims=[
        holds(
            "Random folds are within 5% for a stationary series with all its lags",
            relative_bias("random", "future", generator="stationary").within(0.05),
        ),
        holds(
            "There they have a lower RMSE than a rolling origin",
            (c.rmse("random", "future") < c.rmse("rolling", "future")).where(
                generator="stationary"
            ),
        ),
        holds(
            "With a missed lag they are too low",
            relative_bias("random", "future", generator="a missed lag") < 0,
        ),
        holds(
            "For kNN on a persistent or trending series they are over 20% too low",
            relative_bias("random", "future", generator=["persistent", "trend"], learner="kNN")
            < -0.2,
        ),
        c.Claim(
            "A rolling origin is within 15% for every series and learner",
            relative_bias("rolling", "future").within(0.15),
        ),
    ],
)

# How wrong is a record-wise split? Twenty groups share more and more of their inputs.
SHARES = [0, 0.5, 0.9, 0.99]
groups = study(
    {f"share {s}": Clustered(5, noise=0.3, size=10, input_share=s) for s in SHARES},
    n=200,
    learners=LEARNERS,
    estimators={"by row": KFold(10, grouped=False), "by group": KFold(10)},
    claims=[
        holds("Folds by row are too low for new groups", relative_bias("by row", "new groups") < 0),
        holds(
            "The more so, the more of their inputs the rows share",
            c.falls(relative_bias("by row", "new groups"), along="input_share"),
        ),
        holds(
            "By over five times, for kNN on rows that are nearly copies",
            relative_bias("by row", "new groups", generator="share 0.99", learner="kNN") < -0.8,
        ),
        holds(
            "Folds by group are within 10% for new groups",
            relative_bias("by group", "new groups").within(0.1),
        ),
        holds(
            "Folds by row are within 15% for the same groups",
            relative_bias("by row", "same groups").within(0.15),
        ),
    ],
)

# When does spatial blocking help, and when does it harm?
maps = study(
    {"uniform": Spatial(0.2, 0.3), "clustered": Spatial(0.2, 0.3, clusters=10)},
    n=100,
    learners=NEIGHBOURS,
    estimators={"random": KFold(10), "blocks": SpatialKFold(5), "NNDM": NNDM()},
    claims=[
        holds(
            "With uniform sites, random folds are within 10% for the same map",
            relative_bias("random", "area", generator="uniform").within(0.1),
        ),
        holds(
            "Blocks harm there: they are over 25% too high",
            relative_bias("blocks", "area", generator="uniform") > 0.25,
        ),
        holds(
            "With clustered sites they help: they at least halve the bias",
            (abs(c.bias("blocks", "area")) < -c.bias("random", "area") / 2).where(
                generator="clustered"
            ),
        ),
        holds("NNDM is within 15% under both", relative_bias("NNDM", "area").within(0.15)),
        holds("For another map even blocks are too low", relative_bias("blocks", "new area") < 0),
    ],
)


# How large should a gap or a block be? The model is used on another series.
def drifting(rng: np.random.Generator, n: int, phi: float) -> Sample:
    """y is the first of three inputs plus an error. All four are AR(1), with variance 1.

    Rows of other series are independent of these, so the test rows are standard normal.
    """
    shocks, new = rng.normal(size=(n, 4)), rng.normal(size=(500, 4))
    shocks[1:] *= np.sqrt(1 - phi**2)
    z = lfilter([1], [1, -phi], shocks, axis=0)
    return Sample(z[:, :3], z[:, 0] + z[:, 3], test=(new[:, :3], new[:, 0] + new[:, 3]))


GAPS = {f"gap {h}": h for h in [0, 2, 5, 10, 20, 40, 80]}
BLOCKS = {f"blocks of {rows}": rows for rows in [2, 5, 10, 20, 40, 100]}
# The errors' correlation falls to about 0.1 in 10 and in 20 steps.
gaps = study(
    {f"φ = {phi}": partial(drifting, phi=phi) for phi in [0.8, 0.9]},
    n=200,
    learners=NEIGHBOURS,
    estimators={label: HVBlock(h) for label, h in GAPS.items()}
    | {label: BlockedKFold(200 // rows) for label, rows in BLOCKS.items()},
    claims=[
        holds("With no gap the estimate is over 20% too low", relative_bias("gap 0") < -0.2),
        holds(
            "A gap over which the errors' correlation falls to 0.1 is within 5%",
            relative_bias("gap 10", generator="φ = 0.8").within(0.05)
            & relative_bias("gap 20", generator="φ = 0.9").within(0.05),
        ),
        c.Claim(
            "So are blocks of twice that length, with no gap",
            relative_bias("blocks of 20", generator="φ = 0.8").within(0.05)
            & relative_bias("blocks of 40", generator="φ = 0.9").within(0.05),
        ),
        holds("A gap that drops most rows is too high", relative_bias("gap 80") > 0),
    ],
)

# And a buffer? The model is used on the same map, and a cluster is 0.1 across.
RADII = {f"radius {radius}": radius for radius in [0, 0.05, 0.1, 0.2, 0.3]}
UNIFORM = {f"uniform, range {r}": Spatial(r, 0.3) for r in [0.1, 0.3]}
CLUSTERED = {f"clustered, range {r}": Spatial(r, 0.3, clusters=10) for r in [0.1, 0.3]}
buffers = study(
    UNIFORM | CLUSTERED,
    n=100,
    learners=NEIGHBOURS,
    estimators={label: BufferedLOO(radius) for label, radius in RADII.items()},
    claims=[
        holds(
            "Uniform sites need no buffer, whatever the range",
            relative_bias("radius 0", "area", generator=list(UNIFORM)).within(0.05),
        ),
        c.Claim(
            "For clusters, a buffer of their width is within 15%, whatever the range",
            relative_bias("radius 0.1", "area", generator=list(CLUSTERED)).within(0.15),
        ),
        holds(
            "A buffer as wide as the range of 0.3 is over 20% too high",
            relative_bias(
                "radius 0.3", "area", generator=["uniform, range 0.3", "clustered, range 0.3"]
            )
            > 0.2,
        ),
    ],
)

Results = dict[str, xr.Dataset]


def series_figure(results: Results) -> Figure:
    """Four splits of four series, against the error on the next 20 rows."""
    return plots.compare_estimators(results["series"], "relative_bias", robust=False)


def groups_figure(results: Results) -> Figure:
    """Folds by row and by group, against the error on new groups."""
    return plots.against(results["groups"], "input_share", "relative_bias", robust=False)


def maps_figure(results: Results) -> Figure:
    """Three splits of a map, against the error on the whole of it."""
    return plots.compare_estimators(results["maps"], "relative_bias", robust=False)


def sizes_figure(results: Results) -> Figure:
    """The bias of kNN's estimate against the gap, block or buffer, with 95% Monte Carlo bars."""
    parts = [
        ("gaps", GAPS, "Gap (rows)"),
        ("gaps", BLOCKS, "Block length (rows)"),
        ("buffers", RADII, "Buffer radius"),
    ]
    titles = ["For another series", "For another series", "For the same map"]
    with plots.panels(titles, "", "Relative bias") as (figure, axes):
        for ax, (name, sizes, label) in zip(axes, parts, strict=True):
            summary = sl.summarize(results[name]).sel(target="conditional", estimator=list(sizes))
            for i, generator in enumerate(summary.generator.values, 2 if name == "buffers" else 0):
                own = summary.sel(generator=generator).squeeze()
                bars = 1.96 * own.relative_bias_mcse
                look = {"fmt": f"C{i}{'os^DvP'[i]}-", "ms": 3, "label": generator}
                ax.errorbar([*sizes.values()], own.relative_bias, bars, **look)
            ax.axhline(0, c="grey", lw=0.6, zorder=0)
            ax.set_xlabel(label)
    return figure


figures = {
    "series": series_figure,
    "groups": groups_figure,
    "maps": maps_figure,
    "sizes": sizes_figure,
}
