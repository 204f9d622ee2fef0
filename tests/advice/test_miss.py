"""The bound on a table's miss, against laws in which the real one can be simulated plainly."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

import simlab as sl
from simlab.advice import lookalikes
from simlab.advice.lookalikes import dataset
from simlab.advice.miss import distance, predicted_miss
from simlab.advice.running import Running
from simlab.estimators import BlockedKFold, KFold
from simlab.generators.followed import Followed
from simlab.learners import LDA, LeastSquares
from simlab.running.pools import LocalWorkers
from simlab.tables import Table

N = 120
RUNNING = Running(0, LocalWorkers(ExitStack(), 1), lambda *_: None)


def series(rng):
    noise = lfilter([1], [1, -0.7], rng.normal(size=N + 70))[50:]
    return noise, {"times": np.arange(N)}


def uneven_groups(rng):
    noise = np.exp(0.6 * rng.normal(size=40)).repeat(6) * rng.normal(size=2 * N)
    return noise, {"groups": np.arange(N) // 6}


def drawn(law, rng):
    """The table, and the inputs and responses with those that follow it."""
    noise, units = law(rng)
    x = rng.normal(size=len(noise))
    y = x + noise
    return Table(x[:N, None], ("x",), (None,), y[:N], "regression", **units), x, y


def plain_miss(law, rng):
    _, x, y = drawn(law, rng)

    def error(train, test):
        line = np.linalg.solve(design[train].T @ design[train], design[train].T @ y[train])
        return np.mean((y[test] - design[test] @ line) ** 2)

    design = np.column_stack([np.ones(len(x)), x])
    rows = np.arange(N)
    estimate = np.mean([error(np.delete(rows, fold), fold) for fold in np.split(rows, 10)])
    return abs(np.log(error(rows, slice(N, None)) / estimate))


def miss_of(table, scheme, like=None):
    generators = lookalikes(like or table)
    linear = {label: each for label, each in generators.items() if "linear" in label}
    study = sl.Study(linear, N, LeastSquares(), scheme, 100, loss="squared")
    return predicted_miss(study, scheme, dataset(table), RUNNING)


@pytest.mark.parametrize(
    ("law", "scheme"), [(series, BlockedKFold(10)), (uneven_groups, KFold(10))]
)
def test_the_bound_holds_in_four_fifths_of_studies(law, scheme):
    rng = np.random.default_rng(0)
    real = np.array([plain_miss(law, rng) for _ in range(400)])
    bounds = [miss_of(drawn(law, rng)[0], scheme).bound for _ in range(8)]
    holds = np.array([np.mean(real <= np.log(each)) for each in bounds if np.isfinite(each)])
    error = np.sqrt(holds.var(ddof=1) / len(holds) + 0.8 * 0.2 / len(real))
    assert len(holds) >= 7 and error < 0.05
    assert holds.mean() == pytest.approx(0.8, abs=3 * error)


@pytest.mark.parametrize("volatility", [0, 0.6])
def test_lookalikes_vary_between_groups_as_the_table_does(volatility):
    rng = np.random.default_rng(0)
    groups = np.arange(1000) // 10
    y = np.exp(volatility * rng.normal(size=100))[groups] * rng.normal(size=1000)
    table = Table(rng.normal(size=(1000, 1)), ("x",), (None,), y, "regression", groups=groups)
    law = lookalikes(table)["linear, stronger signal"]

    def unevenness(values):
        return np.log(values.reshape(-1, 100, 10).std(2)).std(1).mean()

    assert unevenness(law.draw(rng, 20, 1000).y) == pytest.approx(unevenness(y), rel=0.25)


def test_the_rows_that_follow_continue_the_same_draw():
    law = lookalikes(drawn(series, np.random.default_rng(0))[0])["linear, weaker signal"]
    whole = law.draw(np.random.default_rng(1), 3, 50)
    first = Followed(law, 20).draw(np.random.default_rng(1), 3, 30)
    following = np.concatenate([each.y for each in first.state])
    np.testing.assert_array_equal(np.hstack([first.y, following]), whole.y)


def test_a_table_more_uneven_than_its_lookalikes_gets_no_figure():
    steady = drawn(series, np.random.default_rng(0))[0]
    burst = replace(steady, y=steady.y * np.where(np.arange(N) < 12, 30, 1))
    miss = miss_of(burst, BlockedKFold(10), like=steady)
    assert np.isnan(miss.bound) and "differs more between" in miss.reason


def test_few_groups_get_a_ranking_and_no_figure():
    X, noise = np.random.default_rng(0).normal(size=(2, 60, 1))
    groups = np.arange(60) // 10
    advice = sl.advise(
        X, (X + noise)[:, 0], LeastSquares(), groups=groups, replicates=10, workers=1
    )
    said = " ".join(str(advice).split())
    assert "cannot be said: that takes at least 10 distinct groups" in said
    assert "RMSE over the least" in said and "Bias" not in said


def test_a_bounded_loss_on_independent_rows_keeps_its_rmse():
    X, noise = np.random.default_rng(0).normal(size=(2, 60, 1))
    advice = sl.advise(X, (noise < X)[:, 0], LDA(), replicates=10, workers=1)
    assert advice.miss is None and "(the RMSE" in " ".join(str(advice).split())


def test_an_undefined_value_is_missed_by_any_bound():
    found = distance(np.array([1, 1, 0.0]), np.array([np.e, np.nan, 0]), relative=True)
    assert found.tolist() == [1, np.inf, np.inf]
