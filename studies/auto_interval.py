"""Does `AutoInterval` cover, and what does that cost in width?

Nine challenges hunt for a setting in which its 95% interval covers the true error of the fitted
model less than 93% of the time. Four studies measure coverage and width on a grid,
beside Bates, Hastie and Tibshirani's interval where that applies.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from scipy.signal import lfilter

import simlab as sl
from simlab import plots
from simlab.claims import Claim, coverage
from simlab.estimators import AutoInterval, BatesInterval, KFold
from simlab.generators import Autoregression, Clustered, GaussianClasses, Linear, Sample, StudentT
from simlab.learners import (
    KNN,
    LDA,
    Difference,
    Learner,
    LeastSquares,
    LogisticRegression,
    Ridge,
    Tree,
    Tuned,
)

quick_replicates = 4
quick_budget = 100
SEED = 15  # what the hunts found at lower seeds went into the interval's constants
AUTO = {"auto": AutoInterval()}
COVERS = Claim("AutoInterval covers at least 93%", coverage("auto") > 0.93)
UNSTABLE = {"5-NN": KNN(5), "1-NN": KNN(1), "tree": Tree(), "small tree": Tree(3)}
FOR_NUMBERS = {"least squares": LeastSquares(), "ridge": Ridge(10), **UNSTABLE}
FOR_NUMBERS["ridge - tree"] = Difference(Ridge(10), Tree())
FOR_NUMBERS["least squares - 5-NN"] = Difference(LeastSquares(), KNN(5))
FOR_CLASSES = {"logistic": LogisticRegression(), "LDA": LDA(), **UNSTABLE}
FOR_CLASSES["logistic, C = 100"] = LogisticRegression(100)
FOR_CLASSES["logistic - 5-NN"] = Difference(LogisticRegression(), KNN(5))
NOISES = {"normal": 1.0, "t5": StudentT(5)}
NUMBER_LOSSES = ["squared", "absolute", "r2"]
CLASS_LOSSES = ["zero_one", "brier", "log", "auc", "average_precision", "f1"]
CLASS_LOSSES += ["sensitivity", "specificity", "balanced_accuracy"]
CLASS_LOSSES += ["calibration_slope", "calibration_intercept"]


def numbers(n: int, p: int, r2: float, noise: Any, learner: Learner, loss: str) -> sl.Study:
    return sl.Study(Linear(p, r2=r2, noise=noise), n, learner, AUTO, loss=loss)


def classes(
    n: int, events: int, p: int, separation: float, learner: Learner, loss: str
) -> sl.Study:
    """With few events their number is fixed, so that every dataset has five or more."""
    prevalence = min(events / n, 0.5)
    law = GaussianClasses(p, separation, prevalence=prevalence, fixed_counts=events < 12)
    return sl.Study(law, n, learner, AUTO, loss=loss)


def groups(
    count: int, size: Any, group_sd: float, input_share: float, slope: float, task: Any
) -> sl.Study:
    kind, learner, loss = task
    effect = {} if kind == "group" else {"group_sd": group_sd}
    law = Clustered(3, [slope], size=size, input_share=input_share, classes=kind, **effect)
    return sl.Study(law, int(count * np.mean(size)), learner, AUTO, loss=loss)


def series(n: int, phi: Any, lags: int, beta: float, learner: Learner, loss: str) -> sl.Study:
    return sl.Study(Autoregression(phi, lags=lags, beta=[beta]), n, learner, AUTO, loss=loss)


def _noise_with_memory(phi: float, slope: float, lagged: bool, rng: Any, n: int) -> Sample:
    """y is a multiple of a white input plus an autoregression, whose last value may be an input."""
    start = rng.normal() / np.sqrt(1 - phi**2)
    past = lfilter([1], [1, -phi], np.r_[start, rng.normal(size=n)])
    futures = lfilter([1], [1, -phi], np.c_[np.full(50, past[-1]), rng.normal(size=(50, 20))])

    def rows(noise: Any) -> Any:
        x = rng.normal(size=noise[..., 1:].size)
        X = np.c_[x, noise[..., :-1].ravel()] if lagged else x[:, None]
        return X, slope * x + noise[..., 1:].ravel()

    return Sample(*rows(past), times=np.arange(n), test=rows(futures))


def hidden(n: int, phi: float, slope: float, lagged: bool, learner: Learner, loss: str) -> sl.Study:
    return sl.Study(partial(_noise_with_memory, phi, slope, lagged), n, learner, AUTO, loss=loss)


def _wandering_inputs(phi: float, p: int, slope: float, rng: Any, n: int) -> Sample:
    """The inputs and the noise are independent autoregressions, and only the first input counts."""
    start = rng.normal(size=(1, p + 1)) / np.sqrt(1 - phi**2)
    past = lfilter([1], [1, -phi], np.r_[start, rng.normal(size=(n - 1, p + 1))], axis=0)
    shocks = np.r_[np.tile(past[-1], (1, 25, 1)), rng.normal(size=(20, 25, p + 1))]
    futures = lfilter([1], [1, -phi], shocks, axis=0)[1:].swapaxes(0, 1).reshape(-1, p + 1)

    def rows(values: Any) -> Any:
        return values[:, :p], slope * values[:, 0] + values[:, p]

    return Sample(*rows(past), times=np.arange(n), test=rows(futures))


def wandering(n: int, phi: float, p: int, slope: float, learner: Learner, loss: str) -> sl.Study:
    return sl.Study(partial(_wandering_inputs, phi, p, slope), n, learner, AUTO, loss=loss)


def tuned(n: int, p: int, signal: float, task: Any) -> sl.Study:
    learner, loss = task
    law = Linear(p, r2=signal) if loss == "squared" else GaussianClasses(p, 4 * signal)
    return sl.Study(law, n, Tuned(learner, KFold(5)), AUTO, loss=loss)


def separable(p: int, n: int) -> sl.Study:
    law = GaussianClasses(p, 0, prevalence=0.25)
    return sl.Study(law, n, LogisticRegression(100), AUTO, loss="log")


GROUP_TASKS = {f"numbers: {name}": (None, each, "squared") for name, each in FOR_NUMBERS.items()}
GROUP_TASKS |= {
    f"{kind} classes: {name}: {loss}": (kind, FOR_CLASSES[name], loss)
    for kind in ("row", "group")
    for name in ("logistic", "5-NN", "tree")
    for loss in ("zero_one", "brier", "auc")
}
SIZES = sl.Between(30, 200, log=True)
SERIES = {
    "n": sl.Between(30, 1000, log=True),
    "lags": [1, 3, 0],
    "beta": [1, 0, 5],
    "learner": FOR_NUMBERS,
    "loss": ["squared", "absolute"],
}
LONG_MEMORIES = {f"{phi}": phi for phi in (0.9, 0.95, 0.98, 0.995, -0.98)}
LONG_MEMORIES |= {"two lags": [0.4, 0.55], "cycles": [1.8, -0.95], "seasons": [0, 0, 0, 0.9]}


def hunt(world: Any, space: Any, budget: int = 30_000, seed: int = SEED) -> sl.Challenge:
    return sl.Challenge(
        COVERS, world, space, budget=budget, seed=seed, expect="survived", simplify=False
    )


hunt_numbers = hunt(
    numbers,
    {
        "n": SIZES,
        "p": sl.Between(1, 60, log=True),
        "r2": sl.Between(0.05, 0.9),
        "noise": NOISES,
        "learner": FOR_NUMBERS,
        "loss": NUMBER_LOSSES,
    },
)
hunt_classes = hunt(
    classes,
    {
        "n": SIZES,
        "events": sl.Between(5, 100, log=True),
        "p": sl.Between(1, 60, log=True),
        "separation": sl.Between(0.0, 5.0),
        "learner": FOR_CLASSES,
        "loss": CLASS_LOSSES,
    },
    seed=SEED + 2,
)
hunt_groups = hunt(
    groups,
    {
        "count": sl.Between(6, 30, log=True),
        "size": {"5": 5, "2, 3 and 10": [2, 3, 10]},
        "group_sd": sl.Between(0.0, 2.0),
        "input_share": sl.Between(0.0, 0.95),
        "slope": sl.Between(0.0, 3.0),
        "task": GROUP_TASKS,
    },
)
hunt_series = hunt(series, SERIES | {"phi": sl.Between(-0.9, 0.9)})
long_memory = hunt(series, SERIES | {"phi": LONG_MEMORIES})
hidden_memory = hunt(
    hidden,
    {
        "n": sl.Between(30, 300, log=True),
        "phi": sl.Between(0.5, 0.97),
        "slope": sl.Between(0.0, 6.0),
        "lagged": [False, True],
        "learner": FOR_NUMBERS,
        "loss": ["squared", "absolute"],
    },
    15_000,
)
wandering_inputs = hunt(
    wandering,
    {
        "n": sl.Between(30, 300, log=True),
        "phi": sl.Between(0.5, 0.97),
        "p": sl.Between(1, 8, log=True),
        "slope": sl.Between(0.0, 3.0),
        "learner": FOR_NUMBERS,
        "loss": ["squared", "absolute"],
    },
    15_000,
)
TUNED_TASKS = {
    f"{name}: {loss}": (learner, loss)
    for name, learner in {"kNN": KNN([1, 3, 5, 9]), "tree": Tree([1, 2, 4, None])}.items()
    for loss in ("squared", "zero_one", "brier", "auc")
}
tuning = hunt(
    tuned,
    {
        "n": sl.Between(30, 100, log=True),
        "p": sl.Between(1, 20, log=True),
        "signal": sl.Between(0.01, 0.9),
        "task": TUNED_TASKS,
    },
    10_000,
)
separation = hunt(separable, {"p": sl.Between(8, 20), "n": sl.Between(30, 60)}, 10_000)


def grid(
    laws: Any, sizes: list[int], learners: Any, loss: Any, bates: KFold | None = None
) -> sl.Study:
    estimators = AUTO | ({"Bates": BatesInterval(bates)} if bates else {})
    return sl.Study(laws, sizes, learners, estimators, 400, loss=loss, seed=SEED, figures={})


REGRESSIONS = {name: FOR_NUMBERS[name] for name in ("least squares", "small tree")}
studies = {
    "numbers": grid(
        {name: Linear(5, r2=0.5, noise=noise) for name, noise in NOISES.items()},
        [30, 100],
        REGRESSIONS,
        "squared",
        KFold(5, repeats=25),
    ),
    "classes": grid(
        {"hard": GaussianClasses(5, 1), "easy": GaussianClasses(5, 4)},
        [40, 100],
        {"logistic": LogisticRegression()},
        ["zero_one", "brier"],
        KFold(5, repeats=25, stratify=True),
    ),
    "groups": grid({"groups of 5": Clustered(3)}, [40, 150], REGRESSIONS, "squared"),
    "series": grid({"phi = 0.7": Autoregression(0.7)}, [40, 150], REGRESSIONS, "squared"),
}


def measured(results: dict[str, xr.Dataset]) -> pd.DataFrame:
    """Coverage and mean width, and that width over the least that would cover 93%.

    The least is found with hindsight, by scaling both arms of a cell's intervals by one factor.
    """
    parts = {}
    for name in studies:
        own = results[name]
        error = own.true_error - own.estimate
        arm = xr.where(error > 0, own.upper, own.lower) - own.estimate
        factor = (error / arm).fillna(np.inf).quantile(0.93, "replicate", method="higher")
        summary = sl.summarize(own).sel(target="conditional")
        table = summary[["coverage", "coverage_mcse", "width"]].assign(over_least=1 / factor)
        parts[name] = table.reset_coords(drop=True).to_dataframe()
    return pd.concat(parts, names=["study"]).reset_index()


def coverage_and_width(results: dict[str, xr.Dataset]) -> Figure:
    """Each point is one law, size, learner and loss."""
    table = measured(results)
    note = "Bars are 95% Monte Carlo intervals. The line marks 93%."
    x = "Width, over the least that covers 93%"
    looks = {
        "auto": {"fmt": "C0o", "label": "AutoInterval"},
        "Bates": {"fmt": "C1s", "label": "Bates, Hastie and Tibshirani"},
    }
    titles = ["Independent numbers", "Independent classes", "Groups", "Series"]
    with plots.panels(titles, x, "Coverage (%)", note=note) as (figure, axes):
        for ax, name in zip(axes, studies, strict=True):
            ax.axhline(93, c="grey", lw=0.6, zorder=0)
            for label, own in table[table.study == name].groupby("estimator", sort=False):
                bars = 196 * own.coverage_mcse
                ax.errorbar(
                    own.over_least, 100 * own.coverage, bars, ms=3.5, lw=0.8, **looks[label]
                )
    return figure


figures = {"coverage-and-width": coverage_and_width}
tables = {"coverage-and-width": measured}
