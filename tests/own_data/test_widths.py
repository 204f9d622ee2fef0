import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import simlab as sl
from simlab.estimators import AutoInterval, NoInterval
from simlab.learners import LeastSquares

rng = np.random.default_rng(0)
X = rng.normal(size=(66, 10))
y = X[:, 0] + rng.normal(size=66)
TEXTS = [" ".join(f"w{j}" for j in np.flatnonzero(row)) for row in rng.random((66, 64)) < 0.3]
WORDS = make_column_transformer((CountVectorizer(), "text"), sparse_threshold=0)


@pytest.mark.parametrize(
    ("inputs", "model"),
    [
        (X, make_pipeline(PolynomialFeatures(2), LinearRegression())),
        (pd.DataFrame({"text": TEXTS, "a": X[:, 0]}), make_pipeline(WORDS, LinearRegression())),
    ],
)
def test_a_model_that_widens_its_inputs_to_the_rows_gets_no_interval(inputs, model):
    found = sl.estimate(inputs, y, model, AutoInterval(), independent=True)
    assert found.no_interval.item() == NoInterval.INTERPOLATION


def test_a_pipeline_that_keeps_its_width_keeps_its_interval():
    models = [LeastSquares(), make_pipeline(StandardScaler(), LinearRegression())]
    upper = sl.estimate(X, y, models, AutoInterval()).upper.values
    np.testing.assert_allclose(upper, upper[0].item())
