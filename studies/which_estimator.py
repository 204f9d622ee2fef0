"""Which estimator has the least RMSE, and which interval covers?

Regression and classification, with stable and unstable learners, from 20 to 500 rows. The target
is the true error of the model fitted to each dataset. Where it comes from test points (1-NN, trees
and Friedman 1), the RMSE is corrected for their noise, and coverage is a little understated.
Two tuned learners compare the corrections after selection with nested cross-validation.
"""

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import estimators as e
from simlab import plots
from simlab.generators import Friedman1, GaussianClasses, Linear, Logistic
from simlab.learners import KNN, LDA, Forest, Lasso, LeastSquares, LogisticRegression, Tree, Tuned

N = [20, 50, 150, 500]
REGRESSIONS = {"linear": Linear(5, [1, 0.5, 0.5]), "Friedman 1": Friedman1(5)}
CLASSES = {"logistic": Logistic(5, [1, 0.5, 0.5]), "Gaussian classes": GaussianClasses(5, 2.0)}

ESTIMATORS = {
    "hold-out": e.HoldOut(0.7),
    "5-fold": e.KFold(5),
    "10-fold": e.KFold(10),
    "5x10-fold": e.KFold(10, repeats=5),
    "Burman": e.Burman(e.KFold(10)),
    "out-of-bag": e.OutOfBag(50),
    ".632": e.Bootstrap632(50),
    ".632+": e.Bootstrap632Plus(50),
    "optimism": e.OptimismBootstrap(50),
}
LOO = {"LOO": e.LeaveOneOut()}
INTERVALS = {  # all at 95%
    "naive": e.NaiveInterval(e.KFold(10)),
    "fold SE": e.FoldInterval(e.KFold(10)),
    "Bayle": e.BayleInterval(e.KFold(10)),
    "corrected t": e.CorrectedT(e.HoldOut(0.9, repeats=25)),
    "conservative z": e.ConservativeZ(e.HoldOut(0.9, repeats=15)),
    "Bates": e.BatesInterval(e.KFold(5, repeats=25)),
}


def study(generators: object, learners: object, estimators: object, replicates: int) -> sl.Study:
    return sl.Study(generators, N, learners, estimators, replicates, seed=1, figures={})


NATIVE = ESTIMATORS | LOO | INTERVALS
regression = study(REGRESSIONS, {"least squares": LeastSquares(), "1-NN": KNN(1)}, NATIVE, 1000)
classification = study(
    CLASSES, {"LDA": LDA(), "logistic": LogisticRegression(), "1-NN": KNN(1)}, NATIVE, 1000
)
# Trees are grown again for every split, so they get one generator, fewer datasets and no intervals.
regression_tree = study({"Friedman 1": Friedman1(5)}, {"tree": Tree()}, ESTIMATORS | LOO, 200)
classification_tree = study(
    {"logistic": CLASSES["logistic"]}, {"tree": Tree()}, ESTIMATORS | LOO, 200
)
classification_forest = sl.Study(
    {"logistic": CLASSES["logistic"]},
    N[:3],
    {"forest": Forest(20)},
    ESTIMATORS | LOO,
    replicates=100,
    seed=1,
    figures={},
)

AFTER_TUNING = {
    "tuned estimate": e.TunedEstimate(),
    "Tibshirani": e.Tibshirani(),
    "BBC": e.BBC(),
    "nested 10-fold": e.KFold(10),
}


def tuned(generators: object, learners: object) -> sl.Study:
    return sl.Study(generators, N[:3], learners, AFTER_TUNING, 300, seed=1, figures={})


regression_tuned = tuned(REGRESSIONS, {"lasso": Tuned(Lasso(np.geomspace(0.01, 3, 8)))})
classification_tuned = tuned(CLASSES, {"k-NN": Tuned(KNN([1, 3, 5, 7, 9, 11, 13, 15]))})
quick_replicates = 10

Results = dict[str, xr.Dataset]


def cells(results: Results, measure: str, estimators: dict[str, e.Estimator]) -> pd.DataFrame:
    """A measure and its MCSE, with a row for each case, generator, n and estimator."""
    frames = []
    names = {measure: "value", f"{measure}_mcse": "mcse", f"{measure}_reliable": "reliable"}
    for name, own in results.items():
        if set(estimators) <= set(own.estimator.values):
            summary = sl.summarize(own.sel(estimator=list(estimators))).sel(target="conditional")
            present = [each for each in names if each in summary]
            frame = summary[present].to_dataframe().rename(columns=names).reset_index()
            frames.append(frame.assign(case=frame.learner + ", " + name.split("_")[0]))
    return pd.concat(frames, ignore_index=True)


def relative_rmse(results: Results) -> pd.DataFrame:
    found = cells(results, "rmse", ESTIMATORS | LOO)
    least = found.groupby(["case", "generator", "n"]).value.transform("min")
    return found.assign(value=found.value / least, mcse=found.mcse / least)


def averaged(found: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = found.groupby(by, sort=False)
    errors = groups.mcse.agg(lambda mcse: np.linalg.norm(mcse) / len(mcse))
    return pd.DataFrame({"value": groups.value.mean(), "mcse": errors})


def dots(found: pd.DataFrame, label: str, guide: float, note: str, scale: str = "linear") -> Figure:
    """A panel for each learner and task, a row for each estimator, and a mark for each n."""
    means = averaged(found, ["case", "n", "estimator"]).sort_index()
    cases, rows = list(found.case.unique()), list(found.estimator.unique())
    with plots.panels(cases, label, note=note, rows=rows) as (figure, axes):
        for ax, case in zip(axes, cases, strict=True):
            ax.set_xscale(scale)
            ax.axvline(guide, color="0.6", lw=0.6)
            sizes = means.xs(case).index.unique("n")
            for i, (n, marker) in enumerate(zip(sizes, "osD^", strict=False)):
                own, y = means.xs((case, n)).loc[rows], np.arange(len(rows)) + 0.18 * (i - 1.5)
                bars = {"xerr": 1.96 * own.mcse, "elinewidth": 0.7}
                ax.errorbar(own.value, y, fmt=marker, ms=2.5, label=f"n = {n}", **bars)
    return figure


def rmse_figure(results: Results) -> Figure:
    """Each estimator's RMSE for the true error, over the least RMSE in the same scenario."""
    note = "Means over the generators. Bars are 95% intervals, ignoring the error of the divisor."
    return dots(relative_rmse(results), "RMSE over the least", 1, note, "log")


def coverage_figure(results: Results) -> Figure:
    """How often each nominal 95% interval covers the true error."""
    note = "Means over the generators. Bars are 95% Monte Carlo intervals."
    return dots(cells(results, "coverage", INTERVALS), "Coverage", 0.95, note)


def rmse_table(results: Results) -> pd.DataFrame:
    """RMSE over the least in the same scenario: the mean for each learner, and the worst case."""
    found = relative_rmse(results)
    means = found.pivot_table("value", "estimator", "case", sort=False)
    overall = found.groupby("estimator").agg(Mean=("value", "mean"), Worst=("value", "max"))
    heavy = (~found.reliable).groupby(found.estimator).sum().rename("Heavy-tailed scenarios")
    return overall.join(means).join(heavy).sort_values("Mean").round(2)


def coverage_table(results: Results) -> pd.DataFrame:
    """Coverage over all scenarios, and the width over the naive interval's."""
    found, widths = (cells(results, name, INTERVALS) for name in ("coverage", "width"))
    naive = widths.groupby(["case", "generator", "n"]).value.transform("first")
    found = found.assign(width=widths.value / naive).groupby("estimator", sort=False)
    return found.agg(
        coverage=("value", "mean"), Worst=("value", "min"), width=("width", "mean")
    ).round(3)


def selection_table(results: Results) -> pd.DataFrame:
    """The error of a tuned model: each estimator's bias and RMSE, as means over the generators."""
    by = ["case", "n", "estimator"]
    columns = {}
    for measure in ("bias", "rmse"):
        means = averaged(cells(results, measure, AFTER_TUNING), by)
        columns[measure] = means.value
        columns[f"{measure}_mcse"] = means.mcse
    return pd.DataFrame(columns)


figures = {"rmse": rmse_figure, "coverage": coverage_figure}
tables = {"rmse": rmse_table, "coverage": coverage_table, "selection": selection_table}
