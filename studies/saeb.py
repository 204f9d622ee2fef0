"""Saeb and others (2017): folds of records flatter a diagnosis of new subjects.

The simulation of "The need to approximate the use-case in clinical machine learning", read from the
authors' script. Two equal classes of subjects have 100 records each. Each of 10 features is
±0.5, plus b times the subject's noise, plus c times the record's. A forest of 50 trees is fitted
to ten stratified halves, and the true error is that of those ten forests on new subjects.
The published numbers are our means of the authors' stored errors, over the 25 cells with b and c
from 0.8 to 1.2, each of one dataset. Our one reading is the middle cell, b = c = 1.
"""

from functools import partial

import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import claims as c
from simlab import plots
from simlab.estimators import HoldOut
from simlab.generators import Clustered
from simlab.learners import Forest
from simlab.report import Published, compare

quick_replicates = 2
RECORDS = 100
# By the number of subjects: the estimate and the true error, each with its standard error.
PAPER = {
    "record-wise": {
        4: [("0.037", 0.005), ("0.283", 0.015)],
        12: [("0.063", 0.006), ("0.208", 0.015)],
        32: [("0.095", 0.006), ("0.192", 0.013)],
    },
    "subject-wise": {
        4: [("0.288", 0.026), ("0.321", 0.013)],
        12: [("0.251", 0.013), ("0.240", 0.015)],
        32: [("0.221", 0.011), ("0.212", 0.014)],
    },
}
SUBJECTS = list(PAPER["record-wise"])

holds = partial(c.Claim, expect="supported")
halves = partial(HoldOut, 0.5, repeats=10, stratify=True)
study = sl.Study(
    # Clustered's inputs have variance 1 and the paper's 2, which changes no tree.
    {"subjects": Clustered(10, [2**-0.5] * 10, size=RECORDS, input_share=0.5, classes="group")},
    n=[RECORDS * count for count in SUBJECTS],
    learners={"forest": Forest(50)},
    estimators={"record-wise": halves(grouped=False), "subject-wise": halves()},
    replicates=150,
    seed=1,
    keep="trained",
    test_points=1000,
    claims=[
        holds(
            "Record-wise splits miss over a third of the error on new subjects",
            c.relative_bias("record-wise", "trained") < -1 / 3,
        ),
        holds(
            "Subject-wise splits are right to within 5 points",
            c.bias("subject-wise", "trained").within(0.05),
        ),
    ],
    figures={},
)
QUANTITIES = {
    "estimate": c.estimate,
    "true error": lambda estimator, n: c.mean("trained_error", estimator=estimator, n=n),
}
PUBLISHED = [
    Published(f"{count} subjects, {split}, {name}", value, ours(split, n=RECORDS * count), se=se)
    for split, rows in PAPER.items()
    for count, row in rows.items()
    for (name, ours), (value, se) in zip(QUANTITIES.items(), row, strict=True)
]


def errors(results: dict[str, xr.Dataset]) -> Figure:
    """Each split's estimate, and its forests' error on new subjects, with 95% Monte Carlo bars.
    Rings are the authors'."""
    values = results["study"][["estimate", "trained_error"]].squeeze()
    with plots.panels(list(PAPER), "Subjects", "Error rate", xticks=SUBJECTS) as (figure, axes):
        for ax, (split, rows) in zip(axes, PAPER.items(), strict=True):
            for i, (label, ours) in enumerate(zip(QUANTITIES, values.values(), strict=True)):
                own = ours.sel(estimator=split)
                bars = 1.96 * own.std("replicate") / own.sizes["replicate"] ** 0.5
                colour = ("C0", "black")[i]
                style = {"fmt": ".-", "c": colour, "lw": 1, "label": label}
                ax.errorbar(SUBJECTS, own.mean("replicate"), bars, **style)
                theirs = [float(row[i][0]) for row in rows.values()]
                plots.mark_published(ax, SUBJECTS, theirs, colour)
    return figure


figures = {"errors": errors}
tables = {"published": lambda results: compare(results, PUBLISHED)}
