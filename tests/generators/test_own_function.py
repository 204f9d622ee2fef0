"""The truth of a user's function is what its author means, or the function is refused."""

from functools import partial

import numpy as np
import pytest
from sklearn.metrics import r2_score

import simlab as sl
from benchmarks import one_law as zoo
from simlab.estimators import KFold, Training
from simlab.generators import Sample
from simlab.learners import KNN, LDA, Lasso, LeastSquares, Polynomial
from simlab.losses import Loss
from simlab.testing import check_generator


def redrawn(rng, n, m=300):
    X = rng.normal(size=(n + m, 3))
    y = X @ rng.normal(size=3) + rng.normal(size=n + m)
    return Sample(X[:n], y[:n], test=(X[n:], y[n:]))


def uneven(rng, n):
    return redrawn(rng, n, int(rng.integers(1, 1200)))


def test_redrawn_coefficients_get_the_exact_error_of_least_squares():
    truth = sl.Study(redrawn, 30, LeastSquares(), Training(), 600).run(workers=1).true_error
    exact = (1 + 1 / 30) * 28 / 25
    assert abs(truth.mean() - exact) < 4 * truth.std() / np.sqrt(600)


@pytest.mark.parametrize("m", [3, 7, 45, 700])
def test_the_truth_is_the_loss_on_the_test_rows_with_their_standard_error(m):
    def own(rng, n):
        return Sample(np.arange(n), np.zeros(n), test=(np.zeros(m), rng.normal(size=m)))

    results = sl.Study(own, 5, LeastSquares(), Training(), 400).run(workers=1)
    assert results.true_error.mean() == pytest.approx(1, abs=4 * np.sqrt(2 / m / 400))
    assert (results.true_error_se**2).mean() == pytest.approx(2 / m, rel=0.4)
    assert results.truth_method.item() == "monte_carlo"


def test_test_sets_of_any_size_keep_the_laws():
    check_generator(uneven, ["squared", "absolute"])
    check_generator(redrawn, Loss(r2_score, pointwise=False, greater_is_better=True), 30, KNN(3))


def test_test_labels_are_coded_as_the_training_labels_are():
    def own(rng, n):
        x = rng.normal(size=n)
        return Sample(x, np.where(x > 0, "b", "a"), test=([9, 9, -9, 9], ["b", "b", "b", "b"]))

    assert (sl.Study(own, 20, LDA(), KFold(2), 5).run(workers=1).true_error == 0.25).all()


@pytest.mark.parametrize(
    ("function", "learner", "said"),
    [
        (partial(zoo.made, name="regression", n_features=10, noise=10), LeastSquares(), "anew"),
        (partial(zoo.grouped, size=5, redrawn=1), LeastSquares(), "anew"),
        (partial(zoo.field, reach=0.15), KNN(5), "depend on each other"),
        (partial(zoo.series, phi=0.99), KNN(5), "depend on each other"),
        (partial(zoo.sparse, redrawn=True), Lasso(0.3), "anew"),
        (partial(zoo.classes, redrawn=2), LDA(), "anew"),
        (partial(zoo.linear, redrawn=0.1), LeastSquares(), "anew"),  # by 5 to 9%
        (partial(zoo.batch, sd=0.2), LeastSquares(), "anew"),
        (zoo.trend, LeastSquares(), "another for n=2000"),
    ],
)
@pytest.mark.parametrize("n", [30, 200])
def test_a_law_that_moves_is_refused_with_the_remedy(function, learner, said, n):
    with pytest.raises(sl.InputError, match=rf"{said}.*Sample\(X, y, test="):
        sl.Study(function, n, learner, Training())


@pytest.mark.parametrize(
    ("function", "learner"),
    [
        (partial(zoo.linear, noise="lognormal"), LeastSquares()),
        (partial(zoo.grouped, size=5, redrawn=0), KNN(1)),
        (partial(zoo.curve, design="grid"), Polynomial(8)),
        (partial(zoo.balanced, shuffle=False), LDA()),
        (partial(zoo.made, name="moons", noise=0.2), KNN(3)),
    ],
)
def test_one_law_is_accepted(function, learner):
    assert sl.Study(function, 20, learner, Training()).n == (20,)


@pytest.mark.parametrize(
    ("test", "said"),
    [
        (np.zeros((4, 2)), r"test=\(X, y\)"),
        ((np.zeros((4, 3)), np.zeros(4)), "3 columns"),
        ((np.zeros((4, 2)), np.zeros(5)), "test y has shape"),
        ((np.full((4, 2), np.nan), np.zeros(4)), "finite"),
    ],
)
def test_bad_test_rows_are_named(test, said):
    def own(rng, n):
        return Sample(rng.random((n, 2)), rng.random(n), test=test)

    with pytest.raises(sl.InputError, match=said):
        sl.Study(own, 20, LeastSquares(), Training())
