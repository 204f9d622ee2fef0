"""Bates, Hastie and Tibshirani (2024): what cross-validation estimates, and how well.

From "Cross-validation: what does it estimate and how well does it do it?", JASA. The set-ups and
counts are those of the authors' scripts; the published numbers are second-hand. Logistic regression
on 100 rows, with 90% intervals for the error of the fitted model. p is reported as 20 but is 10 in
the script, which also predicts class 0 whenever R's fit warns, of (nearly) separated classes.
The authors' formula for the nested interval changed after the script, so both versions are run.

The gallery counts the plain reading, p = 20 with the later formula. The fallback and the early
formula were added after that had disagreed.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import BatesInterval, Estimate, Fits, KFold, NaiveInterval
from simlab.generators import FixedDesign, Linear, Logistic
from simlab.learners import Constant, Fallback, LeastSquares, LogisticRegression
from simlab.losses import Loss
from simlab.report import Published, compare, points

quick_replicates = 2
study = sl.Study.using(seed=1, expect="supported")


class EarlyInterval(BatesInterval):
    """The nested interval as the authors' package had it on the day of their script, in April 2021.

    With d = a fold's inner estimate - its loss under one of the inner models, the variance grows
    by (K - 1) (Var(d) / Var(a fold's mean, if its rows were independent) - 1), kept from 1 to K.
    Their code draws one inner model; this takes all of them, and so needs fewer repeats.
    """

    def reduce(self, fits: Sequence[Fits], loss: Loss) -> Estimate:
        centre = super().reduce(fits, loss).value
        k = int(self.folds)
        n = fits[0].data.n
        first, second = self.nested.pairs.T
        repeats = self.own_scheme.repeats
        sides = fits[1].losses(loss).reshape(len(centre), repeats, -1, n // k, 2).mean(3)
        errors = np.zeros((len(centre), repeats, k, k))  # on fold i, fitted without i and j
        errors[..., first, second], errors[..., second, first] = sides[..., 0], sides[..., 1]
        d = (errors.sum(2)[..., None] / (k - 1) - errors)[..., ~np.eye(k, dtype=bool)]
        rate = sides.reshape(len(centre), -1).mean(1, keepdims=True)
        spread = d.reshape(len(centre), -1).var(1, keepdims=True)
        variance = rate * (1 - rate)
        half_width = self.critical() * np.sqrt(
            ((k - 1) * (spread / variance * n / k - 1)).clip(1, k) / n
        )
        signs = np.array([-1, 1])[:, None, None]
        if self.scale == "arcsine":
            angles = np.arcsin(np.sqrt(centre)) + signs * half_width / 2
            return Estimate(centre, *np.sin(angles.clip(0, np.pi / 2)) ** 2)
        return Estimate(centre, *(centre + signs * half_width * np.sqrt(variance)))


MLE = LogisticRegression(C=np.inf)
SCRIPT = Fallback(MLE, Constant(0), limit=30)  # where R's glm warns
LATEST = partial(BatesInterval, KFold(10, repeats=200), 0.9)
READINGS = {
    "p10": (10, MLE, LATEST),
    "p20": (20, MLE, LATEST),
    "p20-script": (20, SCRIPT, LATEST),
    "p20-early": (20, SCRIPT, partial(EarlyInterval, KFold(10, repeats=50), 0.9)),
}
PAPER = {"β = 1": ["10%", "8%", "3%", "5%", "1.23"], "β = 2": ["11%", "3%", "4%", "1%", "1.47"]}
MEASURES = [
    ("naive", "too high", c.miss_below("naive")),
    ("naive", "too low", c.miss_above("naive")),
    ("nested", "too high", c.miss_below("nested")),
    ("nested", "too low", c.miss_above("nested")),
    ("nested", "width ratio", c.width("nested, plain") / c.width("naive, plain")),
]
COUNTS = {"naive": 10_000, "nested": 1000}
UNDERCOVERS = c.Claim("The naive interval covers less than 90%", c.coverage("naive") < 0.9)
REPAIRS = [
    c.Claim("The nested interval covers more often", c.coverage("nested") > c.coverage("naive")),
    c.Claim("It covers at least 85%", c.coverage("nested") > 0.85),
]

studies = {}
for reading, (p, learner, interval) in READINGS.items():
    # The script takes coverage from the arcsine scale, and widths from the plain one.
    naive = {"naive": NaiveInterval(KFold(10), 0.9, "arcsine")}
    nested = naive | {"nested": interval(scale="arcsine"), "nested, plain": interval()}
    nested |= {"naive, plain": NaiveInterval(KFold(10), 0.9)}
    laws = {f"β = {beta}": Logistic(p, [beta]) for beta in (1, 2)}
    shown = None if reading == "p20" else {}  # the other readings' figures would look the same
    for kind, intervals, claims in [("naive", naive, [UNDERCOVERS]), ("nested", nested, REPAIRS)]:
        studies[f"{reading}-{kind}"] = study(
            laws, 100, {"logistic": learner}, intervals, COUNTS[kind], claims=claims, figures=shown
        )

# With X fixed the truth is the in-sample error, which like Err_T depends on y only through the fit.
studies["least-squares"] = study(
    {"random X": Linear(20), "fixed X": FixedDesign(Linear(20))},
    100,
    LeastSquares(),
    NaiveInterval(KFold(10), 0.9),
    20_000,
    claims={
        "Cross-validation is closer to the expected error than to the fitted model's": (
            (c.mse(target="expected") < c.mse()).where(generator="random X")
        ),
        "Given X, it is uncorrelated with the fitted model's error": (
            c.correlation(generator="fixed X").within(0.05)
        ),
    },
)

PUBLISHED = [
    Published(
        f"{reading}, {law}, {kind} {name}",
        value,
        measure.where(generator=law),
        study=f"{reading}-{kind}",
        replicates=COUNTS[kind],
        second_hand=True,
    )
    for reading in READINGS
    for law, values in PAPER.items()
    for (kind, name, measure), value in zip(MEASURES, values, strict=True)
]


PLAIN = [row for row in PUBLISHED if row.label.startswith("p20,")]


def misses_under(reading: str, results: dict[str, xr.Dataset]) -> Figure:
    theirs = [point for kind in COUNTS for point in points(PUBLISHED, f"{reading}-{kind}")]
    ours, sides = results[f"{reading}-nested"], ["miss_below", "miss_above"]
    return plots.compare_estimators(ours, sides, estimator=[*COUNTS], published=theirs)


def misses(results: dict[str, xr.Dataset]) -> Figure:
    """How often a 90% interval misses the fitted model's error, under the plain reading."""
    return misses_under("p20", results)


def early_misses(results: dict[str, xr.Dataset]) -> Figure:
    """The same with the script's fallback and the early formula."""
    return misses_under("p20-early", results)


def least_squares(results: dict[str, xr.Dataset]) -> Figure:
    """Least squares: the estimate says nothing about the error of the model at hand."""
    return plots.estimate_against_truth(results["least-squares"])


figures = {"misses": misses, "early-misses": early_misses, "least-squares": least_squares}
tables = {
    "published": lambda results: compare(results, PLAIN),
    "other-readings": lambda results: compare(results, [r for r in PUBLISHED if r not in PLAIN]),
}
