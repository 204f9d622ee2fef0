import numpy as np
import pandas as pd
import pytest
from scipy import signal, sparse, stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.linear_model import Ridge as SklearnRidge
from sklearn.pipeline import make_pipeline

import simlab as sl
from simlab.claims import Claim, coverage
from simlab.core.data import Data
from simlab.core.status import Status
from simlab.estimators import AutoInterval, Fits, NoInterval
from simlab.estimators.intervals.between_models import between_models
from simlab.estimators.intervals.influence import by_row, influence
from simlab.estimators.intervals.score import Side, VarianceFunction
from simlab.estimators.intervals.unpooled import within_splits
from simlab.generators import Autoregression, Clustered, GaussianClasses, Linear, StudentT
from simlab.learners import (
    KNN,
    LDA,
    Constant,
    Difference,
    Imputed,
    LeastSquares,
    LogisticRegression,
    Ridge,
)
from simlab.losses import Loss, as_loss
from simlab.schemes import AutoSplits, Plan

N = 60
ROWS = np.arange(N)
X = np.random.default_rng(0).normal(size=(N, 3))
Y = X[:, 0] + np.random.default_rng(1).normal(size=N)
CLASSES = (Y > 0).astype(int)
OF_CLASSES = [
    *("zero_one", "log", "brier", "auc", "average_precision", "sensitivity", "specificity", "f1"),
    *("balanced_accuracy", "calibration_slope", "calibration_intercept"),
]


def answer(learner, y=Y, loss=None, inputs=X, **known):
    return sl.estimate(inputs, y, learner, AutoInterval(), loss, **known).squeeze()


def splits(**known):
    data = Data(X[None], Y[None], **{name: values[None] for name, values in known.items()})
    return AutoSplits().example(data).indices()


def test_groups_stay_whole_and_times_in_order():
    groups, times = ROWS % 12, ROWS[::-1] // 2
    for known in ({"groups": groups}, {"times": times}, {"groups": groups, "times": times}):
        for train, test in splits(**known):
            if "groups" in known:
                assert not set(groups[train]) & set(groups[test])
            if "times" in known:
                assert times[train].max() < times[test].min()


def test_sites_are_split_into_regions():
    line = np.column_stack([X[:, 0], np.zeros(N)])
    for train, test in splits(sites=line):
        assert not ((X[train, 0] > X[test, 0].min()) & (X[train, 0] < X[test, 0].max())).any()


@pytest.mark.parametrize("errors", [0, 3, 20])
def test_the_score_interval_of_a_share_is_wilsons(errors):
    share = np.array(errors / 40)
    slope = (1 - 2 * share) / 40
    variance = share * (1 - share) / 40
    function = VarianceFunction(Side(variance, -slope), Side(variance, slope), 1 / 40, np.inf)
    wilson = stats.binomtest(errors, 40).proportion_ci(method="wilson")
    below, above = function.arms(0.95)
    np.testing.assert_allclose([share - below, share + above], wilson, atol=1e-12)


def scored(rows, groups=None):
    data = Data(X[None], CLASSES[None], 2, True, groups)
    scores = np.round(X[rows, 0], 1)
    predictions = np.stack([scores > 0, -scores, scores], axis=-1)[None, :, None]
    return Fits(data, Plan(N, rows[None]), rows[None], predictions, np.zeros((1, len(rows), 1)))


@pytest.mark.parametrize(
    ("name", "unit"), [("auc", ROWS), ("zero_one", ROWS**2 // 500), ("f1", ROWS // 3)]
)
def test_influence_gives_the_plain_jackknife_variance(name, unit):
    held, loss = scored(ROWS[None]), as_loss(name)
    kept = [unit != each for each in np.unique(unit)]
    values = [loss.pooled(CLASSES[rows], held.predictions[0, 0, 0, rows]) for rows in kept]
    expected = (len(values) - 1) * np.var(values)
    assert np.square(influence(held, loss, unit)).sum() == pytest.approx(expected)


def test_an_unpooled_auc_counts_pairs_of_one_split_and_two_groups():
    groups, scores = ROWS // 5, np.round(X[:, 0], 1)
    pairs = CLASSES[:, None] > CLASSES
    pairs &= (ROWS[:, None] // 15 == ROWS // 15) & (groups[:, None] != groups)
    expected = np.heaviside(scores[:, None] - scores, 0.5)[pairs].mean()
    fits = scored(ROWS.reshape(4, 15), groups[None])
    assert within_splits(fits, as_loss("auc")).item() == pytest.approx(expected)


@pytest.mark.parametrize("known", [{}, {"groups": ROWS // 3}, {"times": ROWS}])
def test_every_loss_has_an_interval_around_its_estimate(known):
    own = Loss(lambda y, prediction: np.corrcoef(y, prediction)[0, 1], pointwise=False)
    for found in (
        answer(LogisticRegression(), CLASSES, OF_CLASSES, **known),
        answer(Ridge(1), Y, ["squared", "absolute", "r2", own], **known),
    ):
        assert ((found.lower < found.estimate) & (found.estimate < found.upper)).all()


def test_no_errors_and_no_difference_still_have_a_width():
    apart = X + 50 * CLASSES[:, None]
    found = answer(KNN(1), CLASSES, inputs=apart)
    assert found.estimate == 0
    assert 3 / N < found.upper < 4 / N
    found = answer(Difference(KNN(1), KNN(3)), CLASSES, ["zero_one", "brier", "auc"], apart)
    assert ((found.lower < 0) & (found.upper > 0) & (found.p_value == 1)).all()


@pytest.mark.parametrize("known", [{}, {"groups": ROWS // 2}])
def test_pooling_does_not_bias_the_auc_of_five_events(known):
    found = answer(Constant(), (ROWS % 12 == 0).astype(int), "auc", **known)
    assert found.estimate == 0.5
    assert found.lower < 0.5 < found.upper


@pytest.mark.parametrize(
    ("code", "y", "loss", "known"),
    [
        (NoInterval.FEW_ROWS, Y[:15], None, {"inputs": X[:15]}),
        (NoInterval.FEW_GROUPS, Y, None, {"groups": ROWS % 5}),
        (NoInterval.FEW_GROUPS, Y, None, {"groups": ROWS.clip(max=8)}),
        (NoInterval.FEW_TIMES, Y, None, {"times": ROWS // 6}),
        (NoInterval.FEW_EVENTS, 1 * (ROWS < 4), "auc", {}),
        (NoInterval.FEW_EVENT_GROUPS, 1 * (ROWS < 10), "auc", {"groups": ROWS // 5}),
        (NoInterval.SITES, Y, None, {"sites": X[:, 1:]}),
        (NoInterval.CERTAIN, CLASSES, "calibration_intercept", {}),
        (NoInterval.NO_SPREAD, np.zeros(N), "squared", {}),
        (NoInterval.WHOLE_SET_WITH_MEMORY, Y.cumsum(), "r2", {"times": ROWS}),
        (NoInterval.FEW_SPELLS, 1 * (abs(ROWS - 40) < 4), None, {"times": ROWS}),
    ],
)
def test_without_an_honest_interval_the_estimate_stands(code, y, loss, known):
    found = answer(KNN(1), y, loss, **known)
    assert np.isfinite(found.estimate)
    assert found.status < Status.FAILED
    assert np.isnan([found.lower, found.upper]).all()
    assert found.no_interval == code
    assert NoInterval(found.no_interval.item()).reason.startswith("No interval is given, since ")


def test_coverage_is_among_the_intervals_given(tmp_path):
    law = GaussianClasses(2, 1, prevalence=0.2)
    study = sl.Study(law, 30, KNN(3), AutoInterval(0.5), 60, loss="sensitivity")
    results = study.run(out=tmp_path, workers=1)
    given = results.squeeze().where(results.no_interval.squeeze() == 0, drop=True)
    assert 30 < given.sizes["replicate"] < 60
    share = ((given.lower <= given.true_error) & (given.true_error <= given.upper)).mean().item()
    summary = sl.summarize(results).sel(target="conditional").squeeze()
    assert summary.coverage == pytest.approx(share)
    assert summary.width == pytest.approx((given.upper - given.lower).mean().item())
    assert sl.check(results, Claim("", coverage() > 0.1))[0].cells[0].effect == pytest.approx(share)
    assert study.run(out=tmp_path, workers=1).no_interval.equals(results.no_interval)


@pytest.mark.parametrize(
    ("law", "n", "learner"),
    [
        (GaussianClasses(5, 4), 40, LogisticRegression()),
        (Linear(10, noise=StudentT(5)), 30, LeastSquares()),
        (Clustered(3), 50, KNN(5)),
        (Autoregression(0.7), 60, LeastSquares()),
        (Autoregression(0.96, lags=0, beta=[1]), 1000, LeastSquares()),  # the end decides
        (Autoregression([0, 0, 0, 0.9], lags=2), 400, LeastSquares()),
        (Autoregression([0, 0, 0, 0.9], lags=3), 74, KNN(1)),
        (Autoregression(0.98), 60, Difference(LeastSquares(), KNN(5))),  # it strays
        (Linear(96), 120, Difference(Ridge(0.1), Ridge(1))),  # a steep learning curve
    ],
)
def test_it_covers(law, n, learner):
    results = sl.Study(law, n, learner, AutoInterval(), 200).run(workers=1)
    assert sl.summarize(results).coverage.sel(target="conditional") > 0.93


def test_it_covers_a_discriminant_with_nearly_as_many_inputs_as_rows():
    pair = Difference(LogisticRegression(), LDA())
    study = sl.Study(GaussianClasses(53, 4.5), 64, pair, AutoInterval(), 80, loss="brier")
    assert sl.check(study.run(workers=1), Claim("", coverage() > 0.93))[0].verdict != "refuted"


@pytest.mark.parametrize(
    ("law", "n", "learner", "loss"),
    [
        (GaussianClasses(30, 0), 30, KNN(5), "log"),  # no fold's vote need be unanimous
        (GaussianClasses(1, 3.5, prevalence=0.1), 90, LogisticRegression(0.05), "f1"),
    ],
)
def test_it_covers_what_no_fold_showed(law, n, learner, loss):
    results = sl.Study(law, n, learner, AutoInterval(), 200, loss=loss).run(workers=1)
    assert sl.summarize(results).coverage.sel(target="conditional") > 0.93


def test_a_walk_that_a_stronger_input_hides_widens_the_interval():
    rng = np.random.default_rng(0)
    white, steps, noise = rng.normal(size=(3, 300))
    walk = steps.cumsum() / steps.cumsum().std()
    reach = []
    for weak in (walk, rng.permutation(walk)):
        y = 6 * white + 1.5 * weak + noise
        found = answer(KNN(5), y, inputs=np.c_[white, weak], times=np.arange(300))
        reach.append(found.upper / found.estimate)
    assert reach[0] > 1.5 * reach[1]


@pytest.mark.filterwarnings("error")
def test_an_empty_column_of_a_series_counts_as_a_constant_one():
    empty, constant = (
        answer(Imputed(Ridge(1.0)), inputs=np.c_[X, np.full(N, value)], times=ROWS)
        for value in (np.nan, 0)
    )
    np.testing.assert_allclose([empty.lower, empty.upper], [constant.lower, constant.upper])


@pytest.mark.parametrize(("p", "known"), [(N, {"independent": True}), (3, {"times": ROWS})])
def test_a_model_that_reads_a_frame_gets_the_interval_of_the_array(p, known):
    array = np.random.default_rng(2).normal(size=(N, p))
    frame = pd.DataFrame(array).add_prefix("x")
    a, b = (answer(LinearRegression(), inputs=each, **known) for each in (array, frame))
    np.testing.assert_allclose([a.lower, a.upper], [b.lower, b.upper])


@pytest.mark.parametrize("known", [{}, {"times": ROWS}])
def test_a_sparse_matrix_is_taken_as_wide(known):
    model = SklearnRidge(solver="lsqr", tol=1e-12)
    array, opaque = (answer(model, inputs=each, **known) for each in (X, sparse.csr_array(X)))
    assert opaque.estimate == pytest.approx(array.estimate.item())
    assert opaque.lower < opaque.estimate < opaque.upper
    assert known or opaque.upper > array.upper


def test_it_covers_a_regression_of_one_wandering_series_on_others():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(100):
        past = signal.lfilter([1], [1, -0.97], rng.normal(size=(260, 4)), axis=0)[-60:]
        found = answer(LeastSquares(), past[:, 0], inputs=past[:, 1:], times=ROWS)
        rule = np.linalg.lstsq(np.c_[past[:, 1:], np.ones(N)], past[:, 0])[0]
        weights = np.r_[1, -rule[:3]]
        decay = 0.97 ** np.arange(1, 21)
        shift = decay * (past[-1] @ weights) - rule[3]
        error = np.mean(shift**2 + weights @ weights * (1 - decay**2) / (1 - 0.97**2))
        covered.append(found.lower < error < found.upper)
    assert stats.binomtest(int(np.sum(covered)), 100, 0.93, "less").pvalue > 0.05


@pytest.mark.parametrize("sd", [0, 0.1])
def test_the_variance_between_models_is_told_from_that_between_rows(sd):
    rng = np.random.default_rng(0)
    rows = np.argsort(rng.random((20, N))).reshape(200, 6)
    of_models = rng.normal(0, sd, (200, 1))
    losses = 1 + Y[rows] ** 2 + of_models
    predictions = (Y[rows] + np.sqrt(losses))[None, :, None, :, None]
    data = Data(X[None], Y[None])
    fits = Fits(data, Plan(N, rows[None]), rows[None], predictions, np.zeros((1, 200, 1)))
    held, loss = by_row(fits), as_loss("squared")
    shares = influence(held, loss, ROWS)
    unsteady = shares.var(1).sum(2)
    found = between_models(fits, held, loss, np.zeros((1, 1)), unsteady)
    # Of the variance of a row's loss over the repeats, one part in its fold's six counts as noise.
    assert found.item() == pytest.approx(of_models.var() * 5 / 6, rel=0.1, abs=1e-12)


def test_it_covers_the_log_loss_of_a_nearly_separated_fit():
    law = GaussianClasses(12, 0, prevalence=0.25)
    results = sl.Study(law, 34, LogisticRegression(100), AutoInterval(), 200, loss="log").run()
    assert sl.check(results, Claim("", coverage() > 0.93))[0].verdict != "refuted"


def test_only_a_nearly_unpenalised_rule_has_no_interval_at_the_peak():
    learners = [LeastSquares(), Difference(Ridge(10), LeastSquares()), Ridge(10), KNN(1)]
    results = sl.Study(Linear(42), 40, learners, AutoInterval(), 20).run(workers=1)
    withheld = (results.no_interval == NoInterval.INTERPOLATION).mean("replicate").squeeze()
    np.testing.assert_array_equal(withheld, [1, 1, 0, 0])


def test_seasons_that_a_linear_rule_explains_leave_the_interval_narrow():
    days = np.arange(730)
    inputs = np.column_stack([np.sin(days * np.pi / 182.5), np.cos(days * np.pi / 182.5)])
    y = 3 * inputs[:, 0] + np.random.default_rng(0).normal(size=730)
    found = answer(LeastSquares(), y, inputs=inputs, times=days)
    assert found.upper < 1.6 * found.estimate


def test_a_panel_of_noise_does_not_stray():
    rows = np.random.default_rng(0).normal(size=(24 * 100, 3))
    found = answer(LeastSquares(), rows[:, 0], inputs=rows[:, 1:], times=np.arange(2400) // 100)
    assert found.upper < 3 * found.estimate


def test_a_steep_learning_curve_gets_small_folds():
    results = sl.Study(Linear(47), 60, LeastSquares(), AutoInterval(), 40).run(workers=1)
    assert (results.estimate / results.true_error).median() < 1.5  # ten folds give 2.2


def test_a_model_that_follows_a_random_walk_gets_the_narrower_interval():
    law = Autoregression(0.995)
    results = sl.Study(law, 300, [LeastSquares(), KNN(5)], AutoInterval(), 30).run(workers=1)
    linear, neighbours = (results.upper / results.estimate).median("replicate").squeeze()
    assert linear < 2 < 5 < neighbours


@pytest.mark.parametrize("loss", OF_CLASSES)
def test_a_learners_difference_from_itself_has_a_p_value_of_one(loss):
    pair = Difference(LogisticRegression(), LogisticRegression())
    found = sl.estimate(X, CLASSES, pair, {"auto": AutoInterval()}, loss=loss)
    assert found.estimate.item() == 0
    assert found.p_value.item() == 1


@pytest.mark.parametrize("as_texts", [False, True])
def test_unseen_inputs_have_no_interval_at_the_peak(as_texts):
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.3, (40, 40))
    y = counts[:, :5].sum(1) + rng.normal(size=40)
    texts = [" ".join(np.repeat([f"w{j}" for j in range(40)], row)) for row in counts]
    models = [LinearRegression(), SklearnRidge(3)]
    if as_texts:
        found = answer([make_pipeline(CountVectorizer(), m) for m in models], y, inputs=texts)
    else:
        found = answer(models, y, inputs=sparse.csr_array(counts * 1.0))
    assert found.no_interval.values.tolist() == [NoInterval.INTERPOLATION, NoInterval.GIVEN]


def test_a_scorers_range_only_cuts_its_interval():
    def precision(y, prediction):
        return (y * prediction).sum() / prediction.sum()

    own = Loss(precision, "classification", pointwise=False, greater_is_better=True)
    y = (X[:, 0] + 0.3 * (Y - X[:, 0]) > 0.5).astype(int)
    uncut, cut = (answer(LogisticRegression(), y, loss) for loss in (own, "precision"))
    assert uncut.upper > 1 and cut.upper == 1
    assert cut.lower.item() == pytest.approx(uncut.lower.item())
