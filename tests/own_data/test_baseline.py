import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer, mean_pinball_loss
from sklearn.pipeline import make_pipeline

import simlab as sl
from simlab.core.data import Data
from simlab.estimators import Training
from simlab.learners import KNN, Constant
from simlab.losses import F1, Loss, as_loss
from simlab.own_data import validate
from simlab.own_data.baseline import baselines
from simlab.report import estimates

rng = np.random.default_rng(0)
X = rng.normal(size=(400, 2))
SKEWED = rng.lognormal(size=400)
RARE = 1 * (rng.random(400) < 0.3)


def test_a_median_does_not_beat_the_baseline_by_absolute_error():
    found = validate(X, SKEWED, Constant(np.median(SKEWED)), ["training"], ["absolute", "squared"])
    row = found.headline.loc["absolute"].squeeze()
    assert row.baseline == pytest.approx(row.estimate) and row.beats_baseline is not True
    assert found.headline.baseline["squared"].item() == pytest.approx(SKEWED.var(), rel=0.02)
    assert "the mean and the median" in " ".join(estimates.text(found).split())


def macro_f1(y, called):
    return np.mean(
        [np.mean((y == k) & (called == k)) / np.mean([y == k, called == k]) for k in (0, 1)]
    )


def test_a_useless_classifier_does_not_beat_the_baseline():
    macro = Loss(macro_f1, pointwise=False, greater_is_better=True)
    with warnings.catch_warnings(action="error"):
        found = validate(X, RARE, KNN(1), ["training"], ["f1", macro, "brier"]).headline
    share = RARE.mean()
    expected = [2 * share / (1 + share), 0.5, share * (1 - share)]
    np.testing.assert_allclose(found.baseline, expected, atol=0.005)
    assert not found.beats_baseline.any()


@pytest.mark.parametrize(
    ("loss", "further"),
    [
        *((name, []) for name in ("squared", "r2", "explained_variance", "neg_mean_squared_error")),
        (make_scorer(mean_pinball_loss, alpha=0.9, greater_is_better=False), ["the 90% quantile"]),
        *((name, []) for name in ("zero_one", "log", "auc", "specificity", "calibration_slope")),
        *((name, []) for name in ("balanced_accuracy", "matthews_corrcoef", "average_precision")),
        *((each, ["the class 1"]) for each in ("sensitivity", "precision", F1(threshold=0.5))),
        ("f1_macro", ["a class at random"]),
    ],
)
def test_a_further_guess_competes_only_where_it_is_better(loss, further):
    loss = as_loss(loss)
    is_class = loss.task == "classification"
    data = Data(X[None], RARE[None], 2) if is_class else Data(X[None], SKEWED[None])
    assert list(baselines(data, loss))[1:] == further


@pytest.mark.parametrize("y", [SKEWED, pd.Series(SKEWED, name="cost")])
def test_a_pipeline_that_is_given_the_target_is_warned_of(y):
    frame = pd.DataFrame({"a": X[:, 0], "cost": SKEWED})
    columns = make_column_transformer(("drop", ["a"]), remainder="passthrough")
    with pytest.warns(UserWarning, match="read off 'cost'"):
        sl.estimate(frame, y, make_pipeline(columns, LinearRegression()), Training())
