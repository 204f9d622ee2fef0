"""Shao (1993): leave-one-out chooses too large a model, and holding out most rows does not.

Table 2 of "Linear model selection by cross-validation", JASA 88, 486-494, known at second hand: its
figures and the inputs of its Table 1 are as R's bestglm gives them. There are 40 fixed rows of four
inputs, and unit normal noise. Our one reading: the candidates are the 16 subsets, each with an
intercept; Monte Carlo cross-validation averages 2n = 80 random splits that hold out 25 rows; and
the paper made 1,000 runs. Its intercept of 2 changes no choice, and is left out.
"""

from collections.abc import Iterable
from functools import partial
from itertools import combinations

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import HoldOut, LeaveOneOut
from simlab.generators import FixedDesign, Linear
from simlab.learners import Columns, LeastSquares
from simlab.report import Published, compare
from simlab.summary import summarize_selection

INPUTS = """
.36 1.32 .06 .16 .01 .02 .56 .98 .32 .01 .15 .24 .11 .08 .61 .03 .06 .02 .04 0
.09 .02 .02 .05 .11 .18 .04 .85 .17 .08 .38 .11 .39 .43 .57 .13 .04 .13 .2 .07

.53 2.52 .09 .41 .02 .07 .62 1.06 .2 0 .25 .28 .35 .13 .85 .03 .11 .08 .24 .02
.18 .16 .11 .24 .39 .11 .09 1.33 .32 .12 .18 .13 .38 .46 1.16 .03 .05 .18 .95 .06

1.06 5.74 .27 .83 .07 .07 2.12 2.89 .76 .07 .5 .59 .4 .28 .49 .23 .5 .25 .08 .04
.59 .24 .21 .43 .29 .43 .23 2.7 .66 .49 .49 .18 .99 1.47 1.82 .08 .14 .28 .41 .18

.5326 3.6183 .2594 1.0346 .0381 .344 1.4559 4.0182 .46 .154 .6516 .0611 .1922 .0931
.0538 .0199 .0419 .1093 .0328 .0797 .1855 .1572 .0998 .2804 .2879 .681 .3242 2.6013
.4469 .2436 .44 .3351 1.3979 2.0138 1.9356 .105 .2207 .018 .1017 .0962
"""
X = np.array(INPUTS.split(), float).reshape(4, 40).T
SUBSETS = [subset for size in range(5) for subset in combinations(range(4), size)]

# The slopes, and how often leave-one-out and Monte Carlo cross-validation chose the true model.
PAPER = {
    "1 input": ([0, 0, 4, 0], "0.484", "0.934"),
    "2 inputs": ([0, 0, 4, 8], "0.641", "0.947"),
    "3 inputs": ([9, 0, 4, 8], "0.801", "0.965"),
    "4 inputs": ([9, 6, 4, 8], "0.985", "0.948"),
}
ESTIMATORS = {"LOO": LeaveOneOut(), "Monte Carlo": HoldOut(15 / 40, repeats=80)}


def right(estimator: str, law: str) -> c.Expression:
    """How often the estimator chooses just the inputs that have a slope."""
    true_model = str(np.flatnonzero(PAPER[law][0]).tolist())
    return c.mean(c.picks(true_model, estimator, generator=law))


holds = partial(c.Claim, expect="supported")
study = sl.Study(
    {law: FixedDesign(Linear(4, slopes, noise=1), X) for law, (slopes, *_) in PAPER.items()},
    n=40,
    learners={"subsets": Columns(LeastSquares(), SUBSETS)},
    estimators=ESTIMATORS,
    replicates=5000,
    seed=1,
    claims=[
        *(
            holds(
                f"With {law}, holding out 25 rows finds the true model more often",
                right("Monte Carlo", law) > right("LOO", law),
            )
            for law in list(PAPER)[:3]
        ),
        holds(
            "When no model is too large, leave-one-out does",
            right("LOO", "4 inputs") > right("Monte Carlo", "4 inputs"),
        ),
    ],
    figures={},
)
PUBLISHED = [
    Published(
        f"{law}: {estimator}", value, right(estimator, law), replicates=1000, second_hand=True
    )
    for law, (_, *values) in PAPER.items()
    for estimator, value in zip(ESTIMATORS, values, strict=True)
]


def in_symbols(subset: Iterable[int]) -> str:
    return ", ".join(f"x{'₁₂₃₄'[column]}" for column in subset) or "none"


def choices(results: dict[str, xr.Dataset]) -> Figure:
    """How often each subset of the inputs is chosen. Bars are 95% Monte Carlo intervals, and rings
    the published shares for the true model."""
    ours = results["study"]
    looks = plots.looks(ours)
    true_models = [tuple(np.flatnonzero(slopes)) for slopes, *_ in PAPER.values()]
    titles = [f"True model: {in_symbols(model)}" for model in true_models]
    rows = [in_symbols(subset) for subset in SUBSETS]
    names = "Share of datasets", "Inputs chosen"
    with plots.panels(titles, *names, rows=rows, height=3) as (figure, axes):
        for which, estimator in enumerate(ESTIMATORS):
            shares = summarize_selection(ours, estimator).squeeze()
            places = np.arange(len(rows)) + 0.36 * (which - 0.5)
            look = looks[estimator]
            for ax, law, model in zip(axes, PAPER, true_models, strict=True):
                style = look.points(markersize=3, label=estimator)
                own = shares.sel(generator=law)
                ax.errorbar(own.frequency, places, xerr=1.96 * own.frequency_mcse, **style)
                theirs = float(PAPER[law][1 + which])
                plots.mark_published(ax, theirs, places[SUBSETS.index(model)], look.colour)
    return figure


figures = {"choices": choices}
tables = {"published": lambda results: compare(results, PUBLISHED)}
