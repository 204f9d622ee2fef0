"""The textbook on trial

Twelve things that a typical course says about estimating a model's error, each made exact and
tested on data whose true error is known. Every estimate is of the mean squared error.

"Unbiased" means within 2% of the true error, "little" and "near" within 5%, and "accurate enough"
an RMSE below 10% of it. The verdicts are about least squares, a stable learner, and need not carry
over to others.
"""

import xarray as xr
from matplotlib.figure import Figure

import simlab as sl
from simlab import plots
from simlab.claims import (
    Claim,
    always,
    best_error,
    bias,
    estimate,
    falls,
    falls_then_rises,
    fits,
    mean,
    median,
    probability,
    regret,
    relative_bias,
    rmse,
    sample_size,
    sample_variance,
    selected,
    smallest,
    split_share,
    split_variance,
    true_error,
    variance,
)
from simlab.estimators import HoldOut, KFold, LeaveOneOut, Training
from simlab.generators import Curve, Linear
from simlab.learners import LeastSquares, Polynomial
from simlab.report import PrintedTable, table
from simlab.summary import ratio_to_best
from simlab.summary import split_variance as variance_parts

# Scenarios and margins were fixed before the first run. Only replicates were added after it
# (and see 11b). `expect` records the verdict that came out. Figures are chosen at the end.
study = sl.Study.using(seed=1, expect="supported", figures={})

# Scenarios. They are the two that courses draw on the board. In the first, the model is right and
# has many coefficients. In the second, it has few and only approximates the truth.
LINEAR = {"linear": Linear(p=10, beta=[1, 1, 1], noise=1.0)}
SINE = {"sine": Curve("sine", noise=0.3)}
# Small is five rows for each input, the least at which even two folds leave an error whose
# variance can be measured. Large is a hundred.
SMALL, LARGE = 50, 1000
SIZES = [SMALL, 100, 200, LARGE]

# Margins. A claim that something is absent or minor needs one. They come from how errors are
# reported and used, and are the same for every claim and scenario.
NEGLIGIBLE = 0.02  # "unbiased": about the last digit of an error reported to two figures
LITTLE = 0.05  # "loses little", "as good as": a gap that would seldom change a decision
USABLE = 0.10  # "adequate": a typical miss that leaves the first figure right

HOLD_OUTS = ["hold-out 60%", "hold-out 70%"]
FOLDS = ["2-fold", "5-fold", "10-fold", "20-fold", "LOO"]
ESTIMATORS = {
    "training": Training(),
    "hold-out 70%": HoldOut(train=0.7),
    "hold-out 60%": HoldOut(train=0.6),
    "2-fold": KFold(2),
    "5-fold": KFold(5),
    "10-fold": KFold(10),
    "20-fold": KFold(20),
    "LOO": LeaveOneOut(),
}


def about_estimators(expect_8b: str) -> list[Claim]:
    """What is said of the estimators. Each claim covers every n that it does not name."""
    least, usual = smallest(FOLDS), ["5-fold", "10-fold"]
    return [
        Claim("1a. Training error underestimates the true error", bias("training") < 0),
        Claim("5a. Hold-out overestimates on small samples", bias(HOLD_OUTS, n=SMALL) > 0),
        Claim(
            "5b. Hold-out is nearly unbiased on large samples",
            relative_bias(HOLD_OUTS, n=LARGE).within(NEGLIGIBLE),
        ),
        Claim(
            "5c. Hold-out is accurate enough on large samples",
            rmse(HOLD_OUTS, n=LARGE) / mean(true_error(n=LARGE)) < USABLE,
        ),
        Claim(
            "6a. LOO gives a lower estimate than hold-out",
            mean(estimate("LOO") - estimate(HOLD_OUTS)) < 0,
        ),
        Claim("6b. LOO is nearly unbiased", relative_bias("LOO").within(NEGLIGIBLE)),
        Claim(
            "7a. LOO costs n fits, and K-fold K",
            fits("LOO").equals(sample_size())
            & fits("5-fold").equals(5)
            & fits("10-fold").equals(10),
        ),
        Claim(
            "8a. Ten folds add little bias to LOO's",
            (relative_bias("10-fold") - relative_bias("LOO")).within(LITTLE),
        ),
        Claim(
            "8b. Ten folds add little to LOO's RMSE",
            rmse("10-fold") / rmse("LOO") < 1 + LITTLE,
            expect=expect_8b,
        ),
        Claim(
            "9a. LOO estimates this model's error, not its expectation",
            rmse("LOO", target="conditional") < rmse("LOO", target="expected"),
            expect="refuted",
        ),
        Claim(
            "9b. K-fold estimates the expectation, not this model's error",
            rmse(usual, target="expected") < rmse(usual, target="conditional"),
        ),
        Claim(
            "11a. The least estimate over several K is unbiased",
            relative_bias(least).within(NEGLIGIBLE),
            expect="refuted",
        ),
        # The one claim that was recast after a run. It first covered every n, but at n = 1000 the
        # two RMSEs are within 0.3% of each other, and to order them would take about 100,000
        # replicates. So 11c says what can be shown there, with the margin already set.
        Claim(
            "11b. That least estimate beats ten folds up to n = 200",
            rmse(least, n=SIZES[:-1]) < rmse("10-fold", n=SIZES[:-1]),
        ),
        Claim(
            "11c. At n = 1000 it is as accurate as ten folds",
            (rmse(least, n=LARGE) / rmse("10-fold", n=LARGE)).within(NEGLIGIBLE, of=1),
        ),
        Claim(
            "12. LOO has a higher variance than K-fold",
            variance("LOO") > variance(usual),
            expect="refuted",
        ),
    ]


linear = study(
    generators=LINEAR,
    n=SIZES,
    learners={"least squares": LeastSquares()},
    estimators=ESTIMATORS,
    replicates=20_000,
    claims=about_estimators(expect_8b="refuted"),
)

# A cubic is the lowest degree that follows a period of the sine.
curve = study(
    generators=SINE,
    n=SIZES,
    learners={"cubic": Polynomial(degree=3)},
    estimators=ESTIMATORS,
    replicates=40_000,  # its effects are smaller
    claims=about_estimators(expect_8b="supported"),
)

# Degrees run from a constant to far more than the sine needs. The true errors of high degrees
# have tails too heavy for a mean, so these claims are about medians and probabilities.
complexity = study(
    generators=SINE,
    n=[SMALL, 200],
    learners={"polynomial": Polynomial(degree=range(13))},
    estimators={name: ESTIMATORS[name] for name in ("training", "hold-out 70%", "10-fold")},
    keep="decomposition",
    replicates=2000,
    claims={
        "2a. Training error keeps falling as complexity grows": (
            always(falls(estimate("training"), along="complexity"), tolerance=1e-12)
        ),
        "2b. True error falls and then rises as complexity grows": (
            falls_then_rises(median(true_error()), along="complexity")
        ),
        "3a. The least training error seldom marks the best model": (
            probability(regret("training") > 0) > 0.5
        ),
        "3b. The least test error usually marks a better one": (
            probability(selected("hold-out 70%") < selected("training")) > 0.5
        ),
        "10. K-fold usually chooses a near-best degree": (
            probability(selected("10-fold") / best_error() < 1 + LITTLE) > 0.5
        ),
    },
)

# The remaining claims should hold for any learner, so least squares meets both generators: once
# as the right model, and once as a straight line through the sine.
splitting = study(
    generators=LINEAR | SINE,
    n=[SMALL, LARGE],
    learners={"least squares": LeastSquares()},
    estimators={"hold-out 70%": HoldOut(train=0.7), "5 hold-outs": HoldOut(train=0.7, repeats=5)},
    keep=["trained", "repeats"],
    replicates=10_000,
    claims={
        "1b. Test error is unbiased for the model that was trained": (
            relative_bias("hold-out 70%", target="trained").within(NEGLIGIBLE)
        ),
        "4a. Test error depends on how the data were split": split_share("5 hold-outs") > LITTLE,
        "4b. The split adds more variance than the sample does": (
            split_variance("5 hold-outs") > sample_variance("5 hold-outs")
        ),
    },
)

# An identity needs few datasets, and one n, since K must equal it.
identity = study(
    generators=LINEAR | SINE,
    n=SMALL,
    learners={"least squares": LeastSquares()},
    estimators={"K=n": KFold(SMALL), "LOO": LeaveOneOut()},
    replicates=1000,
    claims={
        "7b. K-fold is LOO at K = n": always(estimate("K=n").equals(estimate("LOO"))),
    },
)


# A figure or a table for each claim that has one. They get every study's results, by name.
Results = dict[str, xr.Dataset]
USUAL = ["training", "hold-out 70%", "5-fold", "10-fold", "LOO"]


def against_n(results: Results) -> Figure:
    """Claims 1, 5 and 6. Training error is too low, hold-out too high and the noisiest."""
    return plots.against_n(results["linear"], estimator=USUAL)


def against_k(results: Results) -> Figure:
    """Claims 8 and 12. Bias and SD both fall with K, all the way to leave-one-out."""
    return plots.against_k(results["linear"], n=SMALL)


def distribution(results: Results) -> Figure:
    """Claims 1, 5 and 6. On one small dataset, chance outweighs the bias of a held-out estimate."""
    return plots.error_distribution(results["linear"], n=SMALL, estimator=USUAL)


def against_truth(results: Results) -> Figure:
    """Claim 9. No estimate follows the error of the particular model that was fitted."""
    return plots.estimate_against_truth(
        results["linear"], n=SMALL, estimator=["hold-out 70%", "10-fold", "LOO"]
    )


def fitted(_: Results) -> Figure:
    """Claim 2. Too simple, about right and too flexible, on the first dataset of the study."""
    fits = {f"Degree {degree}": Polynomial(degree) for degree in (1, 3, 12)}
    return plots.fitted_curve(SINE["sine"], fits, SMALL, seed=1)


def against_complexity(results: Results) -> Figure:
    """Claim 2. Training error keeps falling; the true error and ten-fold's estimate turn up."""
    return plots.error_against_complexity(results["complexity"], n=SMALL, estimator="10-fold")


def bias_variance(results: Results) -> Figure:
    """Claim 2. Why it turns up: the squared bias is soon gone, and the variance keeps growing."""
    return plots.bias_variance(results["complexity"], n=SMALL, complexity=range(8))


def learning_curve(results: Results) -> Figure:
    """Claim 1. Training error lies about as far below the noise as the true error lies above."""
    return plots.learning_curve(results["linear"])


def choices(results: Results) -> Figure:
    """Claims 3 and 10. Training error always picks the highest degree; held-out errors do not."""
    return plots.selection_frequency(results["complexity"])


def splits(_: Results) -> Figure:
    """Claim 7. The fits that each estimator makes, on ten rows."""
    return plots.split_diagram(
        {name: ESTIMATORS[name] for name in ("hold-out 70%", "5-fold", "LOO")}, 10
    )


def targets(results: Results) -> PrintedTable:
    """Claim 9. RMSE for this model's error, and for its expectation."""
    summary = sl.summarize(results["linear"].sel(n=[SMALL, LARGE], estimator=USUAL[1:]))
    expected = summary.sel(target="expected", drop=True)
    both = summary.sel(target="conditional", drop=True).assign(
        {f"expected_rmse{end}": expected[f"rmse{end}"] for end in ("", "_mcse", "_reliable")}
    )
    headings = {"rmse": "RMSE for this model", "expected_rmse": "RMSE for the expectation"}
    return table(both, headings | {"correlation": "Correlation with this model's error"})


def accuracy(results: Results) -> PrintedTable:
    """Claims 5 and 8. Each estimator's RMSE as a multiple of the least at that n."""
    ratios = ratio_to_best(results["linear"])
    return table(ratios, columns="n")


def split_or_sample(results: Results) -> PrintedTable:
    """Claim 4. The variance of one 70% hold-out estimate, by its source."""
    parts = variance_parts(results["splitting"].sel(estimator="5 hold-outs", drop=True))
    return table(parts, ["split", "sample", "total", "split_share"])


figures = {
    each.__name__: each
    for each in (
        against_n,
        learning_curve,
        against_k,
        distribution,
        against_truth,
        fitted,
        against_complexity,
        bias_variance,
        choices,
        splits,
    )
}
tables = {"accuracy": accuracy, "targets": targets, "split_or_sample": split_or_sample}
