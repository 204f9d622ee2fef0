import numpy as np
import pytest

import simlab as sl
from simlab import generators as g
from simlab import learners as m
from simlab.core.risk import regret_bias
from simlab.estimators import LeaveOneOut
from simlab.losses import CalibrationSlope
from simlab.summary import select


def run(generator, path, **settings):
    learners = {"path": path, "tuned": m.Tuned(path, LeaveOneOut())}
    return sl.Study(generator, 40, learners, {"loo": LeaveOneOut()}, **settings).run(workers=1)


def test_regret_is_not_raised_by_the_luck_of_the_test_points():
    few, many = (
        select(run(g.Friedman1(5), m.KNN(range(1, 16)), replicates=600, test_points=points), "loo")
        for points in (500, 10_000)
    )
    excess = (few.regret - many.regret).values
    mcse = excess.std() / np.sqrt(excess.size)
    assert abs(excess.mean()) < 3 * mcse
    assert (few.true_error - few.best_error - many.regret).mean() > 3 * mcse


@pytest.mark.parametrize("loss", ["zero_one", "auc", "calibration_slope"])
def test_a_tuned_learner_and_its_path_have_one_bias(loss):
    results = run(g.Logistic(3), m.Forest(5, [1, 2, 3]), loss=loss, replicates=20, test_points=400)
    on_path = select(results, "loo", "path").regret_bias
    np.testing.assert_allclose(select(results, family="tuned").regret_bias, on_path, atol=1e-12)
    assert on_path.any()


def test_an_exact_truth_and_results_of_format_1_need_no_correction():
    exact = run(g.Linear(3), m.Ridge([0.1, 1, 10]), replicates=5)
    noisy = run(g.Friedman1(5), m.KNN([3, 4, 5]), replicates=5)
    for results in (exact, noisy.drop_vars(["true_error_noise", "regret_bias"])):
        for choice in (select(results, "loo"), select(results)):
            np.testing.assert_array_equal(choice.regret, choice.true_error - choice.best_error)


def test_the_distance_from_an_ideal_is_corrected_for_the_chosen_model_too():
    values, noise = np.array([1.01, 2.0]), np.array([0.1, 0.1])
    assert regret_bias(values, noise, np.array(0), CalibrationSlope().badness) == 0


def test_few_test_rows_are_corrected_too():
    def function(rng, n):
        X = rng.normal(size=(n + 10, 2))
        y = rng.normal(size=n + 10)
        return g.Sample(X[:n], y[:n], test=(X[n:], y[n:]))

    assert select(run(function, m.KNN([3, 5, 7]), replicates=20), "loo").regret_bias.mean() > 0.005
