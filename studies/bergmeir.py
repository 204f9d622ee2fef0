"""Bergmeir, Hyndman and Koo (2018): random folds are valid for an autoregression.

The top of Table 1 of "A note on the validity of cross-validation for evaluating autoregressive time
series prediction", in the preprint of July 2017. Each of 1,000 AR(3) series has 200 values, and the
true error is the one-step RMSE on the last 60. The preprint gives neither the law of the
coefficients nor the size of the out-of-sample test. Our one reading: three real roots of random
sign, with moduli uniform on 1.1 to 5 (second-hand); unit normal innovations; the 135 rows that have
five lags; an intercept; the root of the pooled squared error; and a test on the last 20%.
"""

from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import HoldOut, KFold, LeaveOneOut
from simlab.generators import Sample
from simlab.learners import Columns, LeastSquares
from simlab.report import Published, compare

LAGS, FUTURE, BURN_IN = 5, 60, 200


def series(rng: np.random.Generator, n: int) -> Sample:
    """An AR(3) series with coefficients of its own, and the 60 rows that follow it."""
    roots = rng.choice([-1, 1], 3) * rng.uniform(1.1, 5, 3)
    z = lfilter([1], np.poly(1 / roots), rng.normal(size=BURN_IN + LAGS + n + FUTURE))
    rows = sliding_window_view(z[BURN_IN:], 1 + LAGS)[:, ::-1]
    X, y = rows[:, 1:], rows[:, 0]
    return Sample(X[:n], y[:n], test=(X[n:], y[n:]))


# For each fit, the mean absolute and the mean signed error of the estimated RMSE.
PAPER = {
    "5-fold": {1: ("0.098", "-0.000"), 3: ("0.090", "0.006"), 5: ("0.094", "0.007")},
    "LOO": {1: ("0.098", "-0.002"), 3: ("0.090", "0.002"), 5: ("0.093", "0.001")},
    "last 20%": {1: ("0.170", "-0.010"), 3: ("0.158", "-0.002"), 5: ("0.163", "-0.001")},
}
ORDERS = list(PAPER["LOO"])


def rmse_error(results: xr.Dataset) -> xr.DataArray:
    return results.estimate**0.5 - results.true_error**0.5


def error(estimator: str, **selectors: str) -> c.Expression:
    return c.derived(rmse_error, "error in RMSE", estimator=estimator, **selectors)


holds = partial(c.Claim, expect="supported")
study = sl.Study(
    {"AR(3)": series},
    n=135,
    learners={f"AR({p})": Columns(LeastSquares(), [list(range(p))]) for p in ORDERS},
    estimators={
        "5-fold": KFold(5),
        "LOO": LeaveOneOut(),
        "last 20%": HoldOut(0.8, shuffle=False),
    },
    replicates=10_000,
    seed=1,
    claims=[
        holds(
            "Random folds are nearer the truth than the last block is",
            c.mean(abs(error("5-fold"))) < c.mean(abs(error("last 20%"))),
        ),
        holds("Their RMSE is unbiased to within 0.02", c.mean(error("5-fold")).within(0.02)),
    ],
    figures={},
)
paper = partial(Published, replicates=1000)
PUBLISHED = [
    paper(f"AR({p}), {estimator}, {name}", value, ours)
    for estimator, fits in PAPER.items()
    for p, (absolute, signed) in fits.items()
    for name, value, ours in [
        ("absolute", absolute, abs(error(estimator, learner=f"AR({p})"))),
        ("signed", signed, error(estimator, learner=f"AR({p})")),
    ]
]


def table_1(results: dict[str, xr.Dataset]) -> Figure:
    """The mean distance of the estimated RMSE from the true one, with 95% Monte Carlo bars.
    Rings are the published values."""
    distances = abs(rmse_error(results["study"])).squeeze()
    looks = plots.looks(results["study"])
    with plots.panels([""], "Lags fitted", "Mean absolute error", xticks=ORDERS) as (figure, [ax]):
        for estimator, fits in PAPER.items():
            look = looks[estimator]
            own = distances.sel(estimator=estimator)
            bars = 1.96 * own.std("replicate") / own.sizes["replicate"] ** 0.5
            style = look.points(linestyle="-", label=estimator)
            ax.errorbar(ORDERS, own.mean("replicate"), bars, **style)
            theirs = [float(value) for value, _ in fits.values()]
            plots.mark_published(ax, ORDERS, theirs, look.colour)
    return figure


figures = {"table-1": table_1}
tables = {"published": lambda results: compare(results, PUBLISHED)}
