import itertools

import numpy as np
import pytest
from scipy.signal import lfilter

import simlab as sl
from simlab import generators as g
from simlab import learners as m
from simlab.estimators import KFold, Training
from simlab.generators.row_order import CALLS, block_length, fair_order
from simlab.summary import select


def by_class(rng, n):
    y = np.where(np.arange(n) < 0.8 * n, "control", "case")
    return rng.normal(size=(n, 3)) + 0.3 * (y == "case")[:, None], y


def groups_by_class(rng, n):
    return *by_class(rng, n), np.arange(n) // 5


def with_test_rows(rng, n):
    return g.Sample(*by_class(rng, n), test=by_class(rng, 1000))


def noise_grows(rng, n):
    return rng.normal(size=(n, 1)), rng.normal(size=n) * np.linspace(0, 2, n)


def fixed_counts(rng, n):
    X, y = by_class(rng, n)
    rows = rng.permutation(n)
    return X[rows], y[rows]


def fixed_counts_of_groups(rng, n):
    return *by_class(rng, n), rng.permutation(n)[np.arange(n) // 5]


def fixed_counts_in_test_rows(rng, n):
    return g.Sample(*by_class(rng, n), test=fixed_counts(rng, 1000))


def drawn_then_sorted(rng, n):
    return rng.normal(size=(n, 1)), np.sort(rng.random(n) < 0.1)


def sorted_test_rows(rng, n):
    return g.Sample(*drawn_then_sorted(rng, n), test=drawn_then_sorted(rng, 1000))


@pytest.mark.parametrize(
    "function",
    [
        by_class,
        groups_by_class,
        with_test_rows,
        noise_grows,
        fixed_counts,
        fixed_counts_of_groups,
        fixed_counts_in_test_rows,
        drawn_then_sorted,
        sorted_test_rows,
    ],
)
def test_the_truths_error_is_right_for_rows_in_a_set_order(function):
    """The model is the same in each dataset, so its true error varies by the test rows alone."""
    loss = "squared" if function is noise_grows else "zero_one"
    model = m.Constant(0) if function is noise_grows else m.Constant()
    results = sl.Study(function, 50, model, KFold(5), 100, loss=loss).run(workers=1)
    sd = results.true_error.values.std()
    assert results.true_error_se.values.mean() == pytest.approx(sd, rel=0.2, abs=1e-12)


def autocorrelated(rng, n, phi=0.7):
    return lfilter([np.sqrt(1 - phi**2)], [1, -phi], rng.normal(size=100 + n))[100:]


def trend(rng, n):
    t = np.linspace(0, 1, n)
    return t[:, None], 3 * t + autocorrelated(rng, n)


def future(X, y, n):
    return g.Sample(X[:n], y[:n], times=X[:n, 0], test=(X[n:], y[n:]))


def trend_in_test_rows(rng, n):
    return future(*trend(rng, n + 2000), n)


def season(rng, n):
    t = np.arange(n + 2000)
    return future(t[:, None], np.sin(t * np.pi / 6) + autocorrelated(rng, len(t)), n)


def irregular_times(rng, n):
    t = np.sort(rng.random(n + 2000))
    return future(t[:, None], t + autocorrelated(rng, len(t)), n)


def volatility(rng, n):
    t = np.arange(n + 2000)
    scale = np.exp(autocorrelated(rng, len(t), 0.85) / 2)
    return future(t[:, None], scale * rng.normal(size=len(t)), n)


@pytest.mark.parametrize(
    "function", [trend, trend_in_test_rows, season, irregular_times, volatility]
)
def test_the_truths_error_is_right_for_a_series_with_a_set_course(function):
    results = sl.Study(function, 50, m.Constant(0), Training(), 200).run(workers=1)
    se = np.sqrt(np.square(results.true_error_se.values).mean())
    assert se == pytest.approx(results.true_error.values.std(), rel=0.25)


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("rows", [5, 200, 2000])
@pytest.mark.parametrize("on_a_grid", [False, True])
def test_independent_rows_along_a_curve_are_not_kept_in_blocks(on_a_grid, rows, timed):
    rng = np.random.default_rng(0)

    def calls():
        for _ in range(CALLS):
            x = np.linspace(0, 1, rows) if on_a_grid else np.sort(rng.random(rows))
            yield np.c_[x, np.sin(12 * x)], np.sin(2 * np.pi * x) + 0.2 * rng.normal(size=rows)

    assert block_length(calls(), fair_order(calls()), timed) == 1


@pytest.mark.parametrize("function", [by_class, with_test_rows, fixed_counts])
def test_sorted_rows_neither_hide_the_rmse_nor_reverse_the_regret(function):
    study = sl.Study(function, 50, m.KNN([1, 2, 5]), {"cv": KFold(5)}, 60, loss="zero_one")
    results = study.run(workers=1)
    plain = np.sqrt(np.square(results.estimate - results.true_error).mean("replicate"))
    rmse = sl.summarize(results).rmse.sel(target="conditional")
    np.testing.assert_allclose(rmse, plain, rtol=0.1)
    assert select(results, "cv").regret_bias.mean() < 0.005


@pytest.mark.parametrize(
    "column",
    [
        lambda rng: rng.normal(size=2000),
        lambda rng: rng.standard_cauchy(2000),
        lambda rng: rng.normal(size=2000).cumsum(),
        lambda rng: rng.normal(size=40).repeat(50),
        lambda rng: np.arange(2000) % 3 + rng.random(2000),
        lambda rng: np.full(1999, 0.1),
    ],
)
def test_rows_that_are_alike_by_chance_keep_their_order(column):
    rng = np.random.default_rng(0)
    for _ in range(10):
        calls = [column(rng) for _ in range(CALLS)]
        assert fair_order((y[:, None], y) for y in calls) == "as given"


@pytest.mark.parametrize("odd_call", [5, 12, 20])
def test_sorted_rows_whose_columns_seldom_differ_get_a_clear_error(odd_call):
    calls = itertools.count()

    def function(rng, n):
        odd = next(calls) % 25 == odd_call
        return rng.normal(size=(n, 3 if odd else 2)), np.linspace(0, 9, n) + rng.normal(size=n)

    with pytest.raises(sl.InputError, match="columns"):
        sl.Study(function, 50, m.LeastSquares(), KFold(5), 60).run(workers=1)
