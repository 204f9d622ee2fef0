"""Hastie, Tibshirani and Friedman: The Elements of Statistical Learning, chapter 7.

The bootstrap on labels without signal (section 7.11), screening outside the folds (7.10.2), the
best of 500 stumps (7.10.3), and the two problems of Figures 7.3 and 7.13 to 7.15.
"""

from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import claims as c
from simlab import estimators as e
from simlab import plots
from simlab.generators import Conditional, GaussianClasses
from simlab.learners import KNN, BestSubset, Screened
from simlab.report import Published, compare

quick_replicates = 30
study = sl.Study.using(seed=1, expect="supported")


def no_signal(p: int) -> GaussianClasses:
    return GaussianClasses(p, separation=0, fixed_counts=True)


class Stump:
    """The single split that makes the fewest training errors."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        order = X.argsort(0)
        running = (2 * y - 1)[order].cumsum(0)
        lead = running[-1] - 2 * running[:-1]  # right minus wrong, if class 1 is above the cut
        cut, self.column = np.unravel_index(abs(lead).argmax(), lead.shape)
        self.threshold = X[order[cut : cut + 2, self.column], self.column].mean()
        self.above = lead[cut, self.column] > 0

    def predict(self, X: np.ndarray) -> np.ndarray:
        return ((X[:, self.column] > self.threshold) == self.above).astype(int)


def misclassified(y: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """The 0-1 loss of a regression fit cut at one half."""
    return y != (fit > 0.5)


bootstrap = study(
    {"coin flips": GaussianClasses(2, separation=0), "equal classes": no_signal(2)},
    200,
    KNN(1),
    {
        "naive": e.NaiveBootstrap(100),
        "out-of-bag": e.OutOfBag(100),
        ".632": e.Bootstrap632(100),
        ".632+": e.Bootstrap632Plus(100),
    },
    replicates=2000,
    claims={
        "The naive and .632 bootstraps are far too low": c.bias(["naive", ".632"]) < -0.15,
        "Out-of-bag and .632+ are about right": c.bias(["out-of-bag", ".632+"]).within(0.02),
    },
)
LEAKS = {rank: Screened(KNN(1), 100, leak=True, rank=rank) for rank in ["signed", "absolute"]}
screening = study(
    no_signal(5000),
    50,
    LEAKS | {"inside": Screened(KNN(1), 100, rank="signed")},
    e.KFold(5),
    replicates=1000,
    claims={
        "Screening outside the folds hides the error": c.bias(learner=[*LEAKS]) < -0.45,
        "Screening inside them does not": c.bias(learner="inside").within(0.05),
    },
)
stump = study(
    no_signal(500),
    20,
    Stump(),
    {"stratified": e.KFold(5, stratify=True), "plain": e.KFold(5)},
    replicates=2000,
    claims={
        "Cross-validation is not fooled by a stump": c.bias("stratified").within(0.02),
        "With equal classes, plain folds are even pessimistic": c.bias("plain") > 0,
    },
)

figure_7_3 = partial(study, n=80, replicates=4000, loss=["squared", misclassified])
knn = figure_7_3(
    generators=Conditional("uniform", 20, mean=lambda X: X[:, 0] > 0.5, noise=0),
    learners=KNN(range(1, 51)),
    estimators={"10-fold": e.KFold(10)},
)
NEARER = (c.rmse("10-fold") < c.rmse("LOO")).where(loss="squared")
NEGATIVE = c.correlation(loss="squared") < 0
SMALL = range(1, 9)
ENDS = [*range(1, 6), *range(15, 21)]
subset = figure_7_3(
    generators=Conditional("uniform", 20, mean=lambda X: X[:, :10].sum(1) > 5, noise=0),
    learners=BestSubset(range(1, 21)),
    estimators={"10-fold": e.KFold(10), "LOO": e.LeaveOneOut()},
    claims=[
        c.Claim(
            "At every size, 10-fold and LOO are within 10% of the expected error on average",
            c.relative_bias(target="expected", loss="squared").within(0.1),
        ),
        c.Claim(
            "10-fold is nearer than LOO to the fitted model's error up to size 8",
            NEARER.where(complexity=SMALL),
        ),
        c.Claim("It is nearer at every size", NEARER, expect="refuted"),
        # It holds in 18 of 22 comparisons. At sizes 1 and 2 the estimates are clearly negative too,
        # but the rare subsets with an input of pure noise give Err_T a second mode, which 4,000
        # datasets cannot tell from a tail too heavy for a correlation.
        c.Claim(
            "Both mostly correlate negatively with the fitted model's error",
            NEGATIVE.where(complexity=ENDS),
            expect="inconclusive",
        ),
        c.Claim("They do so at every size", NEGATIVE, expect="refuted"),
    ],
    figures={},
)


def overestimate(loss: str, chosen: bool, results: xr.Dataset) -> c.Expression:
    """10-fold's relative bias for the model that it chooses, or for the best on average."""
    if chosen:
        return -c.mean(c.optimism("10-fold", loss=loss)) / c.mean(c.selected("10-fold", loss=loss))
    best = results.true_error.sel(loss=loss).mean("replicate").idxmin("learner").item()
    return c.relative_bias("10-fold", loss=loss, learner=best)


# The book's 0.5 is exact, so it is held to three digits like the others.
THEORY = {"naive": ".184", "out-of-bag": ".500", ".632": ".316", ".632+": ".500"}
CAP = (
    "The book takes the out-of-bag error to be exactly .5. Here it varies, and Efron and "
    "Tibshirani's cap cuts its high values."
)
# The book does not label its four figures; they are taken in the order of Figure 7.3's panels.
CASES = [("knn", "squared", "1%"), ("subset", "squared", "4%")]
CASES += [("knn", "misclassified", "0%"), ("subset", "misclassified", "4%")]
PUBLISHED = [
    *(
        Published(
            f"1-NN, {kind}, {name}",
            value,
            c.estimate(name, generator=kind),
            study="bootstrap",
            note=CAP if name == ".632+" else "",
        )
        for kind in ["coin flips", "equal classes"]
        for name, value in THEORY.items()
    ),
    *(
        Published(
            f"Screening, {rank}", "3%", c.estimate(learner=rank), study="screening", replicates=50
        )
        for rank in LEAKS
    ),
    *(
        Published(f"Stump, {folds} folds", "50%", c.estimate(folds), study="stump", replicates=50)
        for folds in ["stratified", "plain"]
    ),
    *(
        Published(
            f"10-fold's bias, {'chosen' if chosen else 'fixed'} {name}, {loss}",
            value,
            partial(overestimate, loss, chosen),
            study=name,
            replicates=100,
            note="The least 10-fold error on the path, against the true error of that model."
            if chosen
            else "Without selection: the one k or size with the least mean true error.",
        )
        for chosen in [True, False]
        for name, loss, value in CASES
    ),
]


# The gallery counts the text as it reads: equal classes, the signed correlation, plain folds, and
# the model that cross-validation chooses.
OTHER = ("coin flips", "absolute", "stratified", "fixed")
OTHERS = [row for row in PUBLISHED if any(word in row.label for word in OTHER)]
LITERAL = [row for row in PUBLISHED if row not in OTHERS]


def against_size(results: dict[str, xr.Dataset]) -> Figure:
    """Figure 7.14. For best-subset regression, cross-validation follows the expected error."""
    return plots.error_against_complexity(results["subset"], loss="squared", curves=30)


def for_each_dataset(results: dict[str, xr.Dataset]) -> Figure:
    """Figures 7.14 and 7.15. It does not follow each dataset's own true error."""
    return plots.against(results["subset"], "complexity", ["rmse", "correlation"], loss="squared")


def size_10(results: dict[str, xr.Dataset]) -> Figure:
    """Figure 7.15. Subsets of size 10."""
    return plots.estimate_against_truth(results["subset"], loss="squared", complexity=10)


figures = {"figures-7-14-and-7-15": for_each_dataset, "sizes": against_size, "size-10": size_10}
tables = {
    "published": lambda results: compare(results, LITERAL),
    "other-readings": lambda results: compare(results, OTHERS),
}
