"""`estimate` with times, sites and weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import simlab as sl
from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.estimators import BufferedLOO, ImportanceWeighted, KFold, NaiveInterval, RollingOrigin
from simlab.learners import LeastSquares, Ridge, Tuned
from simlab.schemes.auto import AutoSplits
from simlab.schemes.regions import Regions

rng = np.random.default_rng(0)
STEPS = rng.permutation(np.arange(20).repeat(2))
X, SITES = rng.normal(size=(40, 2)), rng.random((40, 2))
y = X[:, 0] + STEPS / 5 + rng.normal(size=40)
DAYS = pd.Series(pd.Timestamp("2020-12-25") + pd.to_timedelta(STEPS, "D"))
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y})
ROLLING = RollingOrigin(10, gap=1)
BUFFERS = BufferedLOO(0.2)


def value(X, y, estimator, learner=None, **options):
    return sl.estimate(X, y, learner or LeastSquares(), estimator, **options).estimate.item()


def test_a_panel_is_split_by_time_whatever_its_groups():
    errors = [
        LinearRegression().fit(X[t - 1 > STEPS], y[t - 1 > STEPS]).predict(X[t == STEPS])
        - y[t == STEPS]
        for t in range(11, 20)
    ]
    found = value(X, y, ROLLING, times=STEPS, groups=np.arange(40) % 2)
    assert found == pytest.approx(np.square(errors).mean())


@pytest.mark.parametrize(
    "times",
    [
        STEPS * 0.5,
        DAYS,
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS.dt.date,
        DAYS.dt.to_period("D"),
        DAYS.dt.strftime("%Y-%m-%d"),
        np.datetime64("2020-01-01", "ns") + STEPS,
        pd.Categorical.from_codes(STEPS, list("zyxwvutsrqponmlkjihg"), ordered=True),
    ],
)
def test_times_are_values_or_a_column_that_is_no_feature(times):
    expected = pytest.approx(value(X, y, ROLLING, times=STEPS))
    assert value(X, y, ROLLING, times=times) == expected
    assert value(FRAME.assign(when=times), "y", ROLLING, times="when") == expected


def test_sites_are_features_if_included_or_alone():
    frame, names = FRAME.assign(X=SITES[:, 0], Y=SITES[:, 1]), ["X", "Y"]
    for columns, options, inputs in [
        (frame, {}, X),
        (frame, {"include": names}, np.hstack([X, SITES])),
        (frame[[*names, "y"]], {}, SITES),
    ]:
        expected = pytest.approx(value(inputs, y, BUFFERS, sites=SITES))
        for learner in (LeastSquares(), LinearRegression()):
            assert value(columns, "y", BUFFERS, learner, sites=names, **options) == expected


def test_rows_without_a_target_take_their_times_and_weights_with_them():
    frame = FRAME.assign(y=np.where(np.arange(40) < 3, np.nan, y))
    weights = np.exp(X[:, 0])
    expected = value(X[3:], y[3:], ImportanceWeighted(ROLLING, weights[3:]), times=STEPS[3:])
    for given in (weights, lambda table: np.exp(table["a"])):
        estimator = NaiveInterval(ImportanceWeighted(ROLLING, given))
        with pytest.warns(UserWarning, match="3 rows with no target"):
            found = value(frame, "y", estimator, LinearRegression(), times=STEPS)
        assert found == pytest.approx(expected)


def test_the_default_estimators_follow_the_times():
    results = sl.estimate(X, y, LeastSquares(), times=STEPS)
    assert list(results.estimator) == ["train", "holdout", "blocked", "rolling"]
    assert results.estimate.sel(estimator="rolling") == value(X, y, RollingOrigin(10), times=STEPS)


def test_tuning_by_weights_needs_the_users_own_numbers():
    tuned = Tuned(Ridge([1, 10]), ImportanceWeighted(KFold(3), lambda X: np.exp(X[:, 0])))
    assert np.isfinite(value(X, y, KFold(3), tuned))
    with pytest.raises(InputError, match="dense array"):
        value(FRAME, "y", KFold(3), tuned)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (X, {"times": "when"}, "no data frame"),
        (FRAME, {"times": "when"}, "Unknown column 'when'"),
        (FRAME, {"times": STEPS[1:]}, "40 rows"),
        (FRAME[["a", "b"]], {"times": ["a", "b"]}, "2 columns"),
        (FRAME, {"times": DAYS[::-1]}, "another order"),
        (X, {"times": DAYS.where(STEPS > 0)}, "missing in 2 rows"),
        (X, {"times": DAYS.dt.strftime("%A")}, "no clear place in time"),
        (X, {"sites": np.where(SITES > 0.1, SITES, np.nan)}, "sites must be finite"),
    ],
)
def test_bad_times_and_sites_are_refused(inputs, options, message):
    with pytest.raises(InputError, match=message):
        value(inputs, y, ROLLING, **options)


def test_a_series_with_only_its_years_is_predicted_forward_from_them():
    years = np.arange(1900, 1980)
    level = np.cumsum(np.random.default_rng(0).normal(size=80))
    frame = pd.DataFrame({"Unnamed: 0": range(80), "year": years, "level": level})
    with pytest.warns(UserWarning, match="unnamed index|'year' orders the rows"):
        found = sl.estimate(frame, "level", LeastSquares())
    expected = sl.estimate(years, level, LeastSquares(), times=years)
    assert "rolling" in found.estimator
    np.testing.assert_allclose(found.estimate, expected.estimate)


@pytest.mark.parametrize("groups", [np.arange(40) % 7, (SITES[:, 0] * 8).astype(int)])
def test_with_groups_and_sites_no_fit_trains_on_its_own_region_or_groups(groups):
    data = Data(X[None], y[None], groups=groups[None], sites=SITES[None])
    regions = [set(test) for _, test in Regions(10).example(data).indices()]
    splits = AutoSplits().example(data).indices()
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(40))
    for train, test in splits:
        (region,) = (each for each in regions if each >= set(test))
        assert region.isdisjoint(train)
        assert set(groups[train]).isdisjoint(groups[test])
