import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics, model_selection

import simlab as sl
from simlab import estimators as e
from simlab.engine.criteria import with_positive
from simlab.estimators.no_information import no_information_rate
from simlab.generators import Linear, Logistic
from simlab.learners import LeastSquares, LogisticRegression, Tuned
from simlab.losses import F1, NAMED, Sensitivity, as_loss
from simlab.losses.tails import BOUNDED
from simlab.own_data import validate
from simlab.report.prose import methods
from simlab.summary import select
from simlab.tables import from_frame

LAW = Logistic(3, auc=0.8, prevalence=0.3)
DATA = LAW.draw(np.random.default_rng(0), 1, 150)
X, Y = DATA.X[0], DATA.y[0]
TEXT = np.where(Y, "ill", "well")
PATH = LogisticRegression([0.01, 0.3, 100])
RATES = ["balanced_accuracy", "sensitivity", "specificity", "f1", "average_precision"]
CALIBRATION = ["calibration_slope", "calibration_intercept"]


def value(y, loss, learner=None, estimator=None, **options):
    learner, estimator = learner or LogisticRegression(), estimator or e.KFold(5)
    return sl.estimate(X, y, learner, estimator, loss, **options).estimate.values.ravel()


def test_the_positive_class_goes_by_its_label():
    losses = [*RATES, *CALIBRATION, Sensitivity(0.3), "precision"]
    expected = value(Y, losses)
    for y in (Y.astype(bool), 2 * Y - 1):
        np.testing.assert_allclose(value(y, losses), expected)
    np.testing.assert_allclose(value(TEXT, losses, positive="ill"), expected, 1e-6)
    assert value(Y.astype(bool).astype(str), "f1") == value(Y, "f1")
    assert value(Y, "sensitivity", positive=0) == value(Y, "specificity")
    assert value(TEXT, Sensitivity(positive="well"), positive="ill") == value(Y, "specificity")


def test_a_metric_asks_for_a_positive_class_only_if_it_needs_one():
    assert np.isfinite(value(TEXT, ["balanced_accuracy", "calibration_slope"])).all()
    for y in (TEXT, Y + 1):
        with pytest.raises(sl.InputError, match="Pass positive="):
            value(y, "f1")
    with pytest.raises(sl.InputError, match="'sick' is not a class"):
        value(TEXT, "f1", positive="sick")
    with pytest.raises(sl.InputError, match="two classes"):
        value(np.arange(150) % 3, "f1")


def test_the_positive_class_reaches_a_tuned_loss():
    tuned = Tuned(PATH, e.KFold(3), loss="f1")
    assert with_positive(tuned, "ill").loss == F1(positive="ill")
    assert np.isfinite(value(TEXT, "f1", tuned, e.Training(), positive="ill"))


def test_fold_averages_equal_cross_val_score():
    cv, model = model_selection.StratifiedKFold(4), linear_model.LogisticRegression()
    scoring = metrics.make_scorer(metrics.recall_score, pos_label="ill")
    expected = model_selection.cross_val_score(model, X, TEXT, cv=cv, scoring=scoring).mean()
    folds = e.CrossValidation(cv, average="folds")
    assert value(TEXT, "sensitivity", model, folds, positive="ill") == pytest.approx(expected)


@pytest.mark.parametrize("name", ["r2", *RATES])
def test_the_no_information_rate_is_the_metric_on_all_pairs(name):
    loss, p = NAMED[name], LAW.probabilities(X[:30])
    predictions = np.column_stack([p[:, 1] > 0.4, p])
    whole = e.Fits(
        DATA.subsets(np.zeros(1, int), np.arange(30)[None]).for_task(loss.task),
        None,
        None,
        predictions[None, None, None],
        None,
    )
    pairs = loss.pooled(Y[:30].repeat(30), np.tile(predictions, (30, 1)))
    assert no_information_rate(whole, loss).item() == pytest.approx(pairs)


def test_bootstraps_and_intervals_take_the_metrics():
    chosen = [
        e.OutOfBag(10),
        e.Bootstrap632(10),
        e.OptimismBootstrap(10),
        e.CorrectedT(e.HoldOut(repeats=3, stratify=True)),
    ]
    results = sl.Study(LAW, 150, LogisticRegression(), chosen, 4, loss=RATES + CALIBRATION).run()
    assert results.estimate.notnull().all()
    assert results.true_error.notnull().all()
    assert results.lower.sel(loss=RATES).min() >= 0
    assert results.upper.sel(loss=RATES).max() <= 1
    assert (results.estimate_tail.sel(loss=RATES) == BOUNDED).all()
    with pytest.raises(sl.InputError, match="either side"):
        value(Y, "calibration_slope", estimator=e.Bootstrap632Plus())


def test_the_r2_of_a_study_is_its_squared_error_rescaled():
    study = sl.Study(Linear(3, r2=0.5), 30, LeastSquares(), e.KFold(5), 3, loss=["squared", "r2"])
    truth = study.run().true_error
    np.testing.assert_allclose(truth.sel(loss="r2"), 1 - truth.sel(loss="squared") / 2)


def test_the_best_calibration_slope_is_the_nearest_to_one():
    tuned = Tuned(PATH, e.Training(), loss="calibration_slope")
    learners = {"path": PATH, "tuned": tuned}
    results = sl.Study(LAW, 150, learners, {"cv": e.KFold(5)}, 6, loss="calibration_slope").run()
    path = results.isel(learner=slice(3)).squeeze()

    def nearest(values):
        return values.isel(learner=abs(values - 1).argmin("learner"))

    chosen = select(results, "cv").squeeze()
    np.testing.assert_array_equal(chosen.tuned_estimate, nearest(path.estimate))
    for each in (chosen, select(results).squeeze()):
        np.testing.assert_allclose(each.best_error, nearest(path.true_error))
        assert (each.regret >= -1e-9).all()
    assert (select(results).chosen == 100).all()  # unpenalised, the training slope is 1


def test_tuning_a_default_loss_that_is_not_scored_is_said(caplog):
    remark = "It tunes zero_one, its default loss, but is scored by auc."
    tuned = Tuned(PATH, e.KFold(3))
    value(Y, None, tuned, e.Training())
    value(Y, "auc", Tuned(PATH, e.KFold(3), loss="zero_one"), e.Training())
    assert "tunes" not in caplog.text
    value(Y, "auc", tuned, e.Training())
    results = sl.Study(LAW, 40, tuned, e.Training(), 2, loss="auc").run()
    assert caplog.text.count(remark) == 2
    assert remark in str(methods(results))


def test_a_label_names_a_numbered_class_and_a_remark_is_made_once(caplog):
    table = from_frame(pd.DataFrame(X).add_prefix("x").assign(y=2 - Y), "y")
    found = validate(table, None, Tuned(PATH, e.KFold(2)), ["training"], "f1", positive=1)
    assert caplog.text.count("It tunes") == 1
    expected = value(2 - Y, "f1", Tuned(PATH, e.KFold(2)), e.Training(), positive=1)
    assert found.estimates["estimate"].item() == pytest.approx(expected.item())


def test_a_separated_resample_does_not_fail_the_slope():
    estimators = {"oob": e.OutOfBag(50), "splits": e.CorrectedT(e.HoldOut(0.7, 30, stratify=True))}
    law = Logistic(5, auc=0.8, prevalence=0.2)
    study = sl.Study(law, 100, LogisticRegression(), estimators, 40, loss="calibration_slope")
    assert study.run(workers=1).estimate.notnull().all()


def test_every_scorer_by_name_has_a_bound():
    for name in metrics.get_scorer_names():
        assert np.isfinite(as_loss(name).bounds(2)).any(), name


def precision_score(y, prediction):
    """The user's own, which only shares a name."""
    return 100 * np.mean(y[prediction == 1])


@pytest.mark.parametrize(
    ("given", "classes", "bounds"),
    [
        ("precision", 2, (0, 1)),
        ("matthews_corrcoef", 3, (-1, 1)),
        ("neg_log_loss", 2, (-np.inf, 0)),
        ("neg_brier_score", 2, (-1, 0)),
        ("neg_brier_score", 3, (-2, 0)),
        (metrics.mean_squared_error, 0, (0, np.inf)),
        (metrics.make_scorer(metrics.accuracy_score, normalize=False), 2, (0, np.inf)),
        (metrics.make_scorer(metrics.balanced_accuracy_score, adjusted=True), 2, (-1, 1)),
        (metrics.make_scorer(precision_score), 2, (-np.inf, np.inf)),
    ],
)
def test_a_scorer_has_the_range_of_its_metric(given, classes, bounds):
    assert as_loss(given).bounds(classes) == bounds
