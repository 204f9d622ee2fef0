"""Varma and Simon (2006): the cross-validated error of a tuned classifier is far too low.

Table 1 and Figures 1 and 3 of "Bias in error estimation when using cross-validation for model
selection", BMC Bioinformatics 7:91. Shrunken centroids, tuned by 10-fold on 40 rows, 20 a class,
with 6,000 features and no signal. The paper does not give its grid, its distance, its folds or the
factor m in the threshold, so several readings are run. The costly nested run takes the one whose
tuned estimate was closest to the paper's in a pilot of 120 datasets.
"""

from functools import partial
from itertools import product

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import KFold, LeaveOneOut, Training, TunedEstimate
from simlab.generators import GaussianClasses
from simlab.learners import ShrunkenCentroids, Tuned
from simlab.report import Published, compare

quick_replicates = 5
study = sl.Study.using(n=40, replicates=1000, seed=1, expect="supported")

NULL = {"20 a class": GaussianClasses(6000, separation=0, fixed_counts=True)}
# m^2 is 1/n_k - 1/n or 1/n_k + 1/n. With equal classes the second m is sqrt(3) times the first.
M = {"plus": np.sqrt(3), "minus": 1}


def centroids(m: str, distance: str, folds: str, thresholds: int = 34) -> Tuned:
    path = ShrunkenCentroids(M[m] * np.linspace(0.01, 1, thresholds), distance == "standardised")
    return Tuned(path, KFold(10, stratify=folds == "stratified"))


CHOICES = product(M, ["Euclidean", "standardised"], ["random", "stratified"])
READINGS = {", ".join(choice): centroids(*choice) for choice in CHOICES}
CLOSEST = "plus, Euclidean, random"
READINGS["100 thresholds"] = centroids(*CLOSEST.split(", "), thresholds=100)
TUNED = c.derived(lambda results: results.tuned_estimate, "tuned estimate")


def readings(results: xr.Dataset) -> Figure:
    """The mean of the estimate that tuned the classifier, under each reading of the paper."""
    percent = 100 * results.tuned_estimate.squeeze()
    bars = 1.96 * percent.std("replicate") / percent.sizes["replicate"] ** 0.5
    note = "Bars are 95% Monte Carlo intervals."
    with plots.panels([""], "Error (%)", note=note, rows=[*READINGS]) as (figure, [ax]):
        rows = range(len(READINGS))
        ax.errorbar(percent.mean("replicate"), rows, xerr=bars, fmt="o", ms=3, label="Ours")
        ax.axvline(37.8, c="grey", ls="--", lw=0.8, label="The paper's")
        ax.axvline(50, c="black", lw=0.8, label="True error")
    return figure


tuned = study(
    NULL,
    learners=READINGS,
    estimators=Training(),
    claims={
        "The estimate that tuned the classifier is too low": c.bias(TUNED) < 0,
    },
    figures={"readings": readings},
)
nested = study(
    NULL,
    learners={CLOSEST: READINGS[CLOSEST]},
    estimators={"tuning": TunedEstimate(), "nested": LeaveOneOut()},
    claims={
        "Nesting at least halves the bias": abs(c.bias("nested")) < -c.bias(TUNED) / 2,
        "The nested estimate is too high": c.bias("nested") > 0,
    },
)
# The paper puts that excess down to training on 39 rows, but without signal any n gives 50%.
balance = study(
    NULL | {"coin flips": GaussianClasses(6000, separation=0)},
    learners={"unshrunken": ShrunkenCentroids(0)},
    estimators={"LOO": LeaveOneOut()},
    claims={
        "With 20 a class, LOO is too high even untuned": c.bias(generator="20 a class") > 0,
        "With coin-flip labels it is not": c.bias(generator="coin flips").within(0.02),
    },
)

# Estimates are multiples of 2.5%. The paper's true errors come from test sets, so half of the
# estimates of exactly 30% are more than 20 points too low.
BELOW, AT_MOST = c.probability(TUNED < 0.29), c.probability(TUNED < 0.31)
paper = partial(Published, study="tuned", replicates=1000)
PUBLISHED = [
    paper("Tuned estimate", "37.8%", TUNED.where(learner=CLOSEST)),
    paper("Estimates below 30%", "18.5%", BELOW.where(learner=CLOSEST)),
    paper(
        "Estimates over 20 points too low", "22.2%", (BELOW + AT_MOST).where(learner=CLOSEST) / 2
    ),
    paper("True error", "50.0%", c.true_error(learner=CLOSEST)),
    paper("Nested estimate", "54.2%", c.estimate("nested"), study="nested"),
]
OTHERS = [
    paper(f"{reading}: {label}", value, ours.where(learner=reading))
    for reading in READINGS
    for label, value, ours in [("mean", "37.8%", TUNED), ("below 30%", "18.5%", BELOW)]
    if reading != CLOSEST
]


def figures_1_and_3(results: dict[str, xr.Dataset]) -> Figure:
    """Estimates of an error that is 50% in every dataset, without and with nesting."""
    return plots.error_distribution(results["nested"])


figures = {"figures-1-and-3": figures_1_and_3}
tables = {
    "published": lambda results: compare(results, PUBLISHED),
    "other-readings": lambda results: compare(results, OTHERS),
}
