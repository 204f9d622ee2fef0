"""Which test for a difference between two learners keeps its level, and which has power?

One algorithm is given either of two disjoint sets of three inputs. Under the null the sets are
equally useful, so the expected errors are exactly equal at every n; under the alternative the
second set's coefficients are halved. The fitted models differ even under the null, so the size of
a test about them is one minus the coverage of their true difference. All tests are at 5%, and one
is said to keep its level if its size is under 7.5%.

`python studies/which_test.py` challenges each test's size over n and the learners.
"""

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import estimators as e
from simlab import plots
from simlab.claims import Claim, coverage, rejection
from simlab.generators import Linear, Logistic
from simlab.learners import KNN, LDA, Columns, Difference, Learner, LeastSquares, Tree

N = [50, 200]
LIMIT = 0.075
BETAS = {"null": [1, 0.5, 0, 1, 0.5, 0], "alternative": [1, 0.5, 0, 0.5, 0.25, 0]}
LAWS = {"squared": Linear, "zero_one": Logistic, "auc": Logistic}
STABLE = {"squared": LeastSquares(), "zero_one": LDA(), "auc": LDA()}
LOSS_NAMES = {"squared": "squared", "zero_one": "0-1", "auc": "AUC"}

FIVE_BY_TWO = {"5x2 t": e.FiveByTwo(statistic="t"), "5x2 F": e.FiveByTwo()}
OF_ALGORITHMS = {
    "resampled t": e.FoldInterval(e.HoldOut(2 / 3, repeats=30)),
    "10-fold t": e.FoldInterval(e.KFold(10)),
    **FIVE_BY_TWO,
    "corrected t": e.CorrectedT(),
    "conservative z": e.ConservativeZ(),
}
OF_AUC = FIVE_BY_TWO | {"corrected t": e.CorrectedT(e.HoldOut(0.9, repeats=15, stratify=True))}
OF_ROWS = {
    "hold-out z": e.NaiveInterval(e.HoldOut(2 / 3)),
    "10-fold z": e.NaiveInterval(e.KFold(10)),
    "Bayle": e.BayleInterval(e.KFold(10)),
    "Bates": e.BatesInterval(e.KFold(5, repeats=10)),
}
ALGORITHMS = {"squared": OF_ALGORITHMS, "zero_one": OF_ALGORITHMS, "auc": OF_AUC}
MODELS = {
    "squared": OF_ROWS,
    "zero_one": OF_ROWS | {"McNemar": e.McNemar(e.HoldOut(2 / 3))},
    "auc": {"DeLong": e.DeLong(e.HoldOut(2 / 3, stratify=True))},
}


def target(test: str) -> str:
    """The fitted models that a test is about."""
    return "conditional" if test == "Bates" else "trained"


def on_either_set(learner: Learner) -> Difference:
    return Difference(Columns(learner, [[0, 1, 2]]), Columns(learner, [[3, 4, 5]]))


def study(loss: str, tests: dict, laws: list[str], replicates: int, **options: object) -> sl.Study:
    generators = {law: LAWS[loss](6, BETAS[law]) for law in laws}
    learners = {"stable": on_either_set(STABLE[loss]), "tree": on_either_set(Tree())}
    options = {"test_points": 200, "figures": {}} | options  # a rejection needs no truth
    return sl.Study(generators, N, learners, tests, replicates, 1, loss, **options)


def level_claims(tests: dict) -> list[Claim]:
    return [
        Claim(f"The {test} keeps its level", rejection(test, generator="null") < LIMIT)
        for test in tests
        if test not in FIVE_BY_TWO
    ]


def model_claims(tests: dict) -> list[Claim]:
    return [
        Claim(
            f"About the fitted models, {test} keeps its level with the {learner} learner",
            coverage(test, target(test), generator="null", learner=learner) > 1 - LIMIT,
        )
        for test in tests
        for learner in ("stable", "tree")
    ]


POWER = Claim(
    "The corrected t has more power than the 5x2 t",
    (rejection("corrected t") > rejection("5x2 t")).where(generator="alternative"),
)
DIETTERICH = [
    Claim(
        "The resampled t is far above its level", rejection("resampled t", generator="null") > 0.2
    ),
    Claim("McNemar's test is within its level", rejection("McNemar", generator="null") < 0.05),
]
WITHIN = Claim("The 5x2 tests are within their level", rejection() < 0.05)
LIBERAL = Claim(
    "With the stable learner the 5x2 tests reject 9 to 13% of true nulls",
    (rejection(learner="stable") > 0.09) & (rejection(learner="stable") < 0.13),
)

studies = {}
for loss in LAWS:
    claims = [*level_claims(ALGORITHMS[loss]), POWER, *(DIETTERICH if loss == "zero_one" else [])]
    cheap = {name: test for name, test in MODELS[loss].items() if name != "Bates"}
    tests = ALGORITHMS[loss] | cheap
    studies[f"algorithms, {loss}"] = study(loss, tests, list(BETAS), 600, claims=claims)
    studies[f"models, {loss}"] = study(
        *(loss, MODELS[loss], ["null"], 600),
        keep="trained",
        test_points=4000,
        claims=model_claims(MODELS[loss]),
    )
for loss in ("squared", "zero_one"):
    studies[f"5x2, {loss}"] = study(loss, FIVE_BY_TWO, ["null"], 4000, claims=[WITHIN, LIBERAL])
quick_replicates = 10

Results = dict[str, xr.Dataset]
MEASURES = ("Size, algorithms", "Size, fitted models", "Power")


def rates(results: Results) -> pd.DataFrame:
    """A row for each measure, loss, learner, n and test, with its rate and MCSE."""
    frames = []

    def add(measure: str, value: xr.DataArray, mcse: xr.DataArray) -> None:
        frame = xr.Dataset({"rate": value, "mcse": mcse}).to_dataframe().reset_index()
        frames.append(frame.assign(measure=measure))

    for loss in LAWS:
        summary = sl.summarize(results[f"algorithms, {loss}"]).sel(target="expected")
        for measure, law in zip(MEASURES[::2], BETAS, strict=True):
            own = summary.sel(generator=law)
            add(measure, own.rejection, own.rejection_mcse)
        summary = sl.summarize(results[f"models, {loss}"])
        for test in MODELS[loss]:
            own = summary.sel(estimator=[test], target=target(test))
            add(MEASURES[1], 1 - own.coverage, own.coverage_mcse)
    return pd.concat(frames, ignore_index=True)


def ranges(results: Results) -> pd.DataFrame:
    """Each test's least and greatest rate in percent, over the losses and both n.

    The Monte Carlo standard error is 0.9 at a rate of 5, and at most 2.1.
    """
    found = rates(results).groupby(["estimator", "measure", "learner"], sort=False).rate
    spans = found.agg(lambda rate: f"{100 * rate.min():.1f} to {100 * rate.max():.1f}")
    table = spans.unstack(["measure", "learner"], sort=False).fillna("")
    table = table[[(measure, learner) for measure in MEASURES for learner in ("stable", "tree")]]
    return table.set_axis([f"{measure}: {learner}" for measure, learner in table], axis=1)


def dots(found: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """A panel for each measure, and a row for each test and loss that it is run with."""
    found = found[found.measure.isin(titles)]
    found = found.assign(row=found.estimator + ", " + found.loss.map(LOSS_NAMES))
    rows = [row for _, own in found.groupby("estimator", sort=False) for row in own.row.unique()]
    note = "Bars are 95% Monte Carlo intervals. The line is the nominal level."
    options = {"note": note, "rows": rows, "share": "", "height": 0.55 + 0.25 * len(rows)}
    with plots.panels([*titles.values()], "Rejection rate (%)", **options) as (figure, axes):
        for ax, measure in zip(axes, titles, strict=True):
            ax.axvline(5, color="0.6", lw=0.6)
            own = found[found.measure == measure]
            for i, ((learner, n), cell) in enumerate(own.groupby(["learner", "n"])):
                places = cell.row.map(rows.index) + 0.18 * (i - 1.5)
                look = {"fmt": "osD^"[i], "ms": 2.5, "elinewidth": 0.7}
                bars = 196 * cell.mcse
                ax.errorbar(100 * cell.rate, places, xerr=bars, label=f"{learner}, n = {n}", **look)
    return figure


def size_and_power(results: Results) -> Figure:
    """How often each test rejects, under each loss, if two algorithms are equal and if they
    differ."""
    return dots(rates(results), {MEASURES[0]: "Size", MEASURES[2]: "Power"})


def size_for_models(results: Results) -> Figure:
    """How often each test rejects the true difference of its own fitted models, under each loss."""
    return dots(rates(results), {MEASURES[1]: ""})


figures = {"size-and-power": size_and_power, "size-for-models": size_for_models}
tables = {"ranges": ranges}


def challenge(name: str, loss: str) -> None:
    """Search for an n and a learner at which the size, under the test's null, is too large."""
    test = (ALGORITHMS[loss] | MODELS[loss])[name]
    of_models = name in MODELS[loss]

    def world(n: int, learner: Learner) -> sl.Study:
        options = {"keep": "trained", "test_points": 4000} if of_models else {"test_points": 200}
        null = LAWS[loss](6, BETAS["null"])
        return sl.Study(null, n, on_either_set(learner), {name: test}, loss=loss, **options)

    size = 1 - coverage(name, target(name)) if of_models else rejection(name)
    claim = Claim(f"{name} keeps its level under {loss} loss", size < LIMIT)
    learners = {"stable": STABLE[loss], "tree": Tree(), "1-NN": KNN(1)}
    space = {"n": sl.Between(30, 200, log=True), "learner": learners}
    print(sl.challenge(claim, world, space, budget=5000, seed=1, workers=1), flush=True)


if __name__ == "__main__":
    for name in [*OF_ALGORITHMS, *MODELS["zero_one"]]:
        challenge(name, "zero_one")
    challenge("DeLong", "auc")
