"""Varoquaux (2018): small samples give cross-validation large error bars.

The simulation in "Cross-validation failure: small sample sizes lead to large error bars",
NeuroImage: a linear SVM on 300 Gaussian features. The set-up is that of the author's script, and
the published numbers are computed from his raw results, of 10,000 datasets a size. His "50 splits"
each hold out two of ten fixed blocks of rows; 50 splits of single rows are run beside them.
"""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from sklearn.model_selection import GroupShuffleSplit
from sklearn.svm import LinearSVC

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import CrossValidation, FoldInterval, HoldOut, LeaveOneOut
from simlab.generators import GaussianClasses
from simlab.report import Published, compare, points

quick_replicates = 4
CLAIMS = {
    "Leave-one-out is nearly unbiased": c.bias("LOO").within(0.02),
    "Holding out 20% underestimates the accuracy": c.bias(["blocks", "rows"]) > 0,
    "Repeated splits are more accurate than leave-one-out": c.rmse("blocks") < c.rmse("LOO"),
    "The folds' 90% interval covers less than 85% of the time": c.coverage() < 0.85,
    "With repeated splits it covers less than half of the time": c.coverage("blocks") < 0.5,
}


def study(n: int, error_bar: float, replicates: int) -> sl.Study:
    rows = np.arange(n)
    blocks = GroupShuffleSplit(50, random_state=0).split(rows, groups=rows // (n // 10))
    splits = {"LOO": LeaveOneOut(), "blocks": CrossValidation([*blocks]), "rows": HoldOut(0.8, 50)}
    off = c.probability(abs(c.estimate() - c.true_error()) > error_bar)
    often_off = f"With {n} rows, over one estimate in ten is off by more than {error_bar:.1%}"
    claims = CLAIMS | {often_off: off > 0.1}
    return sl.Study(
        {"classes": GaussianClasses(300, separation=2 / 15 * np.sqrt(300))},  # means of +-1/15
        n,
        {"SVM": LinearSVC()},
        {name: FoldInterval(each, level=0.9, quantile="z") for name, each in splits.items()},
        replicates,
        seed=1,
        claims=claims,
        expect="supported",
    )


# Far fewer datasets than the paper's, since each needs up to 200 fits by scikit-learn.
studies = {"n30": study(30, 0.125, replicates=1000), "n100": study(100, 0.07, replicates=500)}

# Of estimated minus true accuracy: the mean, SD, 5th and 95th percentiles; then the coverage.
PAPER = {
    (30, "LOO"): ["-0.25%", "11.37%", "-19.5%", "18.1%", "76.7%"],
    (30, "blocks"): ["-1.18%", "10.25%", "-18.5%", "15.3%", "29.2%"],
    (100, "LOO"): ["-0.05%", "6.08%", "-10.2%", "10.0%", "77.0%"],
    (100, "blocks"): ["-1.02%", "5.38%", "-10.0%", "7.8%", "28.4%"],
}


def published(n: int, theirs: str, ours: str) -> list[Published]:
    error = c.true_error() - c.estimate(ours)
    measures = {
        "mean": c.mean(error),
        "SD": c.sd(error),
        "5th percentile": c.quantile(error, 0.05),
        "95th percentile": c.quantile(error, 0.95),
        "coverage": c.coverage(ours),
    }
    return [
        Published(f"n = {n}, {ours}, {name}", value, measure, study=f"n{n}", replicates=10_000)
        for (name, measure), value in zip(measures.items(), PAPER[n, theirs], strict=True)
    ]


PUBLISHED = [
    Published(f"n = {n}, accuracy", value, 1 - c.true_error(), study=f"n{n}", replicates=10_000)
    for n, value in [(30, "64.61%"), (100, "70.79%")]
] + [row for n, name in PAPER for row in published(n, name, name)]
ROWS = [row for n in (30, 100) for row in published(n, "blocks", "rows")]


def error_bars(results: dict[str, xr.Dataset]) -> Figure:
    """How far cross-validation is from the true error, which is one minus the accuracy."""
    return plots.error_distribution(results, estimator=["LOO", "blocks"])


def coverage(results: dict[str, xr.Dataset]) -> Figure:
    """The folds suggest far smaller error bars than that."""
    return plots.compare_estimators(results, "coverage", published=points(PUBLISHED))


figures = {"error-bars": error_bars, "coverage": coverage}
tables = {
    "published": lambda results: compare(results, PUBLISHED),
    "other-readings": lambda results: compare(results, ROWS),
}
