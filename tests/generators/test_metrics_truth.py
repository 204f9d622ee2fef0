"""The truth of each metric, against that metric on very many new rows."""

import numpy as np
import pytest

import simlab as sl
from simlab import generators as g
from simlab.core.risk import GROUPS
from simlab.core.seeds import Stream
from simlab.engine.truth import Truth
from simlab.generators.scores import OverlappingScores
from simlab.learners import KNN, LeastSquares, LogisticRegression
from simlab.learners.linear.models import LinearModels
from simlab.losses import AUC, F1, R2, SQUARED, BalancedAccuracy, Sensitivity, as_loss
from simlab.schemes import Plan

NAMES = ("sensitivity", "specificity", "f1", "average_precision", "calibration_intercept")
METRICS = [
    *(as_loss(name).with_positive(code) for name in NAMES for code in (0, 1)),
    *(Sensitivity(0.3), F1(0.6, positive=0), BalancedAccuracy(), as_loss("calibration_slope")),
]
LOGISTIC = g.Logistic(3, [1, -0.5], 0.3, -0.7)


def compare(generator, learner, losses, deployment=0, rows=40_000):
    """Gives how each truth was computed."""
    data = generator.draw(np.random.default_rng(0), 1, 60)
    recoded = data.for_task(losses[0].task, scores=True)
    models = learner.prepare(recoded).fit(Plan.full(1, 60))
    law = list(generator.deployments().values())[deployment].law
    risks = Truth(law, data, 4000, Stream(0, "truth"), range(1)).risks(models, losses)
    new = law.test_points(np.random.default_rng(5), rows, data)
    y, predictions = new.for_task(losses[0].task).y[0], models.predict(new.X[:, None])[0, 0, 0]
    for loss, risk in zip(losses, risks, strict=True):
        parts = loss.pooled(y.reshape(GROUPS, -1), predictions.reshape(GROUPS, rows // GROUPS, -1))
        se = np.hypot(parts.std(ddof=1) / np.sqrt(GROUPS), risk.se.item())
        assert abs(risk.value.item() - loss.pooled(y, predictions)) <= 4.5 * se + 1e-9, loss
        assert risk.method == "monte_carlo" or risk.se.item() < 1e-3
    return {risk.method for risk in risks}


@pytest.mark.parametrize(
    ("generator", "deployment"),
    [
        (LOGISTIC, 0),
        (g.GaussianClasses(3, 1.5, 0.3), 0),
        (g.GaussianMixture([0, 1.5, 3], [0, 1, 1], sd=[1, 0.2, 2]), 0),
        (g.NoSignal(LOGISTIC), 0),
        (g.FixedDesign(LOGISTIC), 0),
        (g.Clustered(2, size=5, classes="row"), 0),
        (g.Clustered(2, size=5, classes="group"), 1),
    ],
    ids=str,
)
def test_every_metric_is_exact_where_auc_is(generator, deployment):
    assert "monte_carlo" not in compare(
        generator, LogisticRegression(), [AUC, *METRICS], deployment
    )


def test_other_models_get_their_truth_from_test_points():
    assert compare(LOGISTIC, KNN(15), METRICS) == {"monte_carlo"}


def test_balanced_accuracy_is_exact_for_three_classes():
    generator = g.GaussianClasses(3, 2, [0.5, 0.3, 0.2], classes=3)
    assert compare(generator, LogisticRegression(), [BalancedAccuracy()]) == {"closed_form"}


def test_without_signal_any_model_has_the_chance_value():
    losses = [BalancedAccuracy(), as_loss("average_precision"), as_loss("calibration_slope")]
    assert compare(g.NoSignal(LOGISTIC), KNN(15), losses) == {"closed_form"}


@pytest.mark.parametrize("learner", [LeastSquares(), KNN(5)], ids=str)
@pytest.mark.parametrize(
    ("generator", "deployment"),
    [
        (g.Linear(3, centre=1e5), 0),
        (g.Curve("sine", 0.5), 0),
        (g.Friedman1(), 0),
        (g.FixedDesign(g.Linear(3)), 0),
        (g.Clustered(2, size=5), 1),
        (g.Autoregression(0.7, ahead=5), 0),
        (LOGISTIC, 0),
    ],
    ids=str,
)
def test_r2_is_as_exact_as_the_squared_error(generator, deployment, learner):
    assert len(compare(generator, learner, [SQUARED, R2()], deployment)) == 1


def test_the_true_log_odds_are_calibrated_and_their_multiples_are_not():
    slopes, intercept = LOGISTIC.true_logit()
    data = LOGISTIC.draw(np.random.default_rng(0), 1, 5).for_task("classification", scores=True)
    factors, shifts = np.array([1, 3, 1, 0]), np.array([0, 0, 2, 0])
    coef = (factors[:, None] * slopes).reshape(1, 1, 4, 1, 3)
    levels = (factors * intercept + shifts).reshape(1, 1, 4, 1)
    models = LinearModels(data, np.zeros((1, 1, 4)), coef, levels, logits=True)

    def truth(name):
        return LOGISTIC.exact_risk(models, as_loss(name)).value.ravel()

    np.testing.assert_allclose(truth("calibration_slope"), [1, 1 / 3, 1, np.nan], atol=1e-6)
    np.testing.assert_allclose(truth("calibration_intercept")[[0, 2]], [0, -2], atol=1e-6)
    assert truth("average_precision")[3] == pytest.approx(LOGISTIC.prior[1])


@pytest.mark.parametrize(
    "generator",
    [
        g.Logistic(4, [1, 2], 0.5, auc=0.8, prevalence=0.1),
        g.Logistic(2, auc=0.8, prevalence=0.1, noise=1, centre=3, spread=2),
        g.GaussianClasses(4, prevalence=0.1, auc=0.8),
    ],
    ids=str,
)
def test_classes_are_set_by_an_auc_and_a_prevalence(generator):
    data = generator.draw(np.random.default_rng(0), 1, 100_000)
    assert generator.prior[1] == pytest.approx(0.1)
    assert data.y.mean() == pytest.approx(0.1, abs=0.004)
    assert sl.losses.auc(data.y[0], generator.probabilities(data.X[0])) == pytest.approx(0.8, 0.01)


def test_a_linear_law_is_set_by_its_r2():
    generator = g.Linear(4, [1, 2], noise=3, rho=0.5, r2=0.4)
    data = generator.draw(np.random.default_rng(0), 1, 100_000)
    assert generator.mean(data.X).var() / data.y.var() == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: g.Linear(2, beta=0, r2=0.5), "beta is 0"),
        (lambda: g.Linear(2, noise=0, r2=0.5), "variance"),
        (lambda: g.Logistic(2, auc=0.3), "auc must be"),
        (lambda: g.Logistic(2, intercept=1, prevalence=0.2), "only one"),
        (lambda: g.GaussianClasses(2, 2, auc=0.8), "Drop auc"),
    ],
)
def test_settings_that_conflict_are_refused(make, message):
    with pytest.raises(sl.InputError, match=message):
        make()


@pytest.mark.parametrize("input_share", [0, 0.5, 0.95])
@pytest.mark.parametrize("name", ["average_precision", "calibration_slope"])
def test_many_groups_that_share_their_nodes_keep_their_truth(name, input_share, monkeypatch):
    generator = g.Clustered(3, [1, 2], size=2, input_share=input_share, classes="group")
    data = generator.draw(np.random.default_rng(0), 1, 160)
    coef = np.array([[1, 2, 0], [-9, 1, 4], [0, 0, 0]], float).reshape(1, 1, 3, 1, 3)
    models = LinearModels(data, np.zeros((1, 1, 3)), coef, np.ones((1, 1, 3, 1)), logits=True)
    law = generator.deployments()["same groups"].law
    shared = law.exact_risk(models, as_loss(name)).value
    monkeypatch.delattr(OverlappingScores, "nodes")
    apart = law.exact_risk(models, as_loss(name)).value
    np.testing.assert_allclose(shared, apart, 1e-6)
    assert not np.array_equal(shared, apart, equal_nan=True)


@pytest.mark.parametrize("name", ["sensitivity", "specificity", "f1", "calibration_intercept"])
def test_without_signal_any_learner_has_a_truth_and_its_error(name):
    assert compare(g.NoSignal(LOGISTIC), KNN(15), [as_loss(name)]) == {"monte_carlo"}


def test_the_best_average_precision_breaks_the_ties_of_a_stepped_probability():
    law = g.Conditional("uniform", p=1, probability=lambda x: np.where(x > 0.5, 0.8, 0.2))
    # Precision is 0.8 up to a recall of 0.8, and then (0.4 + 0.2 t) / (0.5 + t) for t up to 0.5.
    exact = 0.8 * 0.8 + 0.4 * (0.1 + 0.3 * np.log(2))
    assert law.bayes_risk(as_loss("average_precision")).value == pytest.approx(exact, abs=1e-3)
    assert law.bayes_risk(as_loss("auc")).value == pytest.approx(0.8, abs=1e-3)
