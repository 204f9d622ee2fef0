"""Hastie, Montanari, Rosset and Tibshirani (2022): double descent.

"Surprises in high-dimensional ridgeless least squares interpolation", Annals of Statistics 50.
With isotropic inputs, g = p/n, signal strength r2 and unit noise, the excess risk of minimum-norm
least squares tends to g/(1 - g) below g = 1, and to r2 (1 - 1/g) + 1/(g - 1) above. Patil and
others (2021) add that leave-one-out and GCV track ridge's risk uniformly in the penalty.
"""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import plots
from simlab.claims import falls, falls_then_rises, mean, rises, true_error
from simlab.estimators import GCV, LeaveOneOut, Training
from simlab.generators import Linear
from simlab.learners import LeastSquares, Ridge
from simlab.report import Published, compare

N, R2 = 100, 5
BELOW, ABOVE = [10, 30, 50, 70, 90], [110, 130, 150, 200, 300, 500, 1000]
quick_replicates = 40
study = sl.Study.using(seed=1, expect="supported")


def isotropic(sizes: list[int]) -> dict[str, Linear]:
    return {f"p = {p}": Linear(p, beta=[R2**0.5]) for p in sizes}


def limit(g: float) -> float:
    return g / (1 - g) if g < 1 else R2 * (1 - 1 / g) + 1 / (g - 1)


def exact(p: int) -> float:
    """The mean excess risk at n = N for normal inputs, from the mean of an inverse Wishart."""
    return p / (N - p - 1) if p < N else R2 * (1 - N / p) + N / (p - N - 1)


def excess(**selectors: object) -> sl.claims.Expression:
    return mean(true_error(**selectors)) - 1


def worst_gap(results: xr.Dataset) -> xr.DataArray:
    return abs(results.estimate - results.true_error).max("learner")


ridgeless = study(
    generators=isotropic(BELOW + ABOVE),
    n=N,
    learners=LeastSquares(intercept=False),
    estimators={"training": Training()},
    replicates=4000,
    claims={
        "The risk rises toward p = n": rises(excess(p=BELOW), "p"),
        "Past p = n it descends again": falls(excess(p=ABOVE[:3]), "p"),
        "With signal above the noise, it has a minimum past p = n": (
            falls_then_rises(excess(p=ABOVE), "p")
        ),
    },
    figures={},
)
ridge = study(
    generators=isotropic([50, 400]),
    n=[25, 200],
    learners=Ridge(np.logspace(0, 4, 13), intercept=False),
    estimators={"LOO": LeaveOneOut(), "GCV": GCV()},
    replicates=1000,
    claims={
        "At p = 2n, LOO's and GCV's worst error over the penalties halves from n = 25 to 200": (
            mean(worst_gap, p=400, n=200) < mean(worst_gap, p=50, n=25) / 2
        ),
    },
    figures={},
)

PUBLISHED = [
    Published(
        f"p/n = {p / N:g}, less {exact(p) - limit(p / N):.4f}",
        f"{limit(p / N):.4f}",
        excess(p=p) - (exact(p) - limit(p / N)),
        study="ridgeless",
        second_hand=True,
        note="The limit of the excess risk, from R. Tibshirani's lecture notes. Ours is the mean "
        "at n = 100, less the exact amount by which its expectation exceeds the limit.",
    )
    for p in BELOW + ABOVE
]


def risk(results: dict[str, xr.Dataset]) -> Figure:
    """Minimum-norm least squares peaks at p = n. The published values are the limits."""
    limits = [{"p": p, "truth": 1 + limit(p / N)} for p in BELOW + ABOVE]
    figure = plots.learning_curve(results["ridgeless"], "p", robust=False, published=limits)
    figure.axes[0].set_xlabel(f"Number of inputs p, at n = {N}")
    return figure


def penalties(results: dict[str, xr.Dataset]) -> Figure:
    """At p = 2n, leave-one-out and GCV follow ridge's risk at every penalty."""
    return plots.error_against_complexity(results["ridge"], p=400, n=200)


figures = {"risk": risk, "penalties": penalties}
tables = {"published": lambda results: compare(results, PUBLISHED)}
