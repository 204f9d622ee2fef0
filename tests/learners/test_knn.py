import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import simlab as sl
from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.estimators import KFold, LeaveOneOut, Training
from simlab.generators import Linear
from simlab.kernels.neighbours import nearest
from simlab.learners import KNN, Adapter, knn
from simlab.schemes import Plan
from simlab.testing.datasets import example_data
from simlab.testing.learners import check_learner, predictions
from simlab.testing.strategies import datasets, seeds


def resamples(data, splits=3):
    counts = np.random.default_rng(0).multinomial(
        data.n, [1 / data.n] * data.n, (len(data), splits)
    )
    return Plan(data.n, None, counts * 1.0)


def by_definition(data, plan, ks, X):
    out = np.empty((*plan.shape, len(ks), X.shape[1], data.width))
    for r, s in np.ndindex(plan.shape):
        rows = np.arange(data.n).repeat(plan.counts()[r, s].astype(int))
        distances = np.square(X[r, :, None] - data.X[r, rows]).sum(2)
        y = data.y[r, rows[distances.argsort(kind="stable")]]
        for value, k in enumerate(ks):
            if data.classes:
                shares = (y[:, :k, None] == np.arange(data.classes)).mean(1)
                out[r, s, value] = np.column_stack([shares.argmax(1), shares])
            else:
                out[r, s, value, :, 0] = y[:, :k].mean(1)
    return out


@given(
    seeds,
    st.integers(1, 300) | st.integers(1500, 2500),
    st.integers(1, 70),
    st.integers(1, 13) | st.integers(1, 150),
    st.booleans(),
)
def test_ranking_is_a_stable_sort_of_the_eligible_rows(seed, n, m, depth, tied):
    rng = np.random.default_rng(seed)
    X, Q = (rng.integers(3 if tied else 10**6, size=(1, size, 2)) * 1.0 for size in (n, m))
    eligible = rng.random((1, n)) < 0.8
    rows = np.flatnonzero(eligible)
    order = rows[np.square(Q[0, :, None] - X[0, rows]).sum(2).argsort(kind="stable")][:, :depth]
    got = nearest(X, eligible, Q, depth)[0]
    np.testing.assert_array_equal(got[:, : len(rows)], order)
    assert (got[:, len(rows) :] == -1).all()


@given(
    seeds,
    st.integers(1, 300) | st.integers(600, 700),
    st.integers(1, 40),
    st.sampled_from([1e-3, 1e-7, 1e-14]),
    st.sampled_from([1.0, 1e-25, 1e-160, 1e19, 1e25, 1e154]),
)
def test_distances_that_tie_in_single_precision_are_ranked_exactly(seed, n, depth, jitter, scale):
    rng = np.random.default_rng(seed)
    X = scale * (rng.integers(4, size=(1, n, 1)) + jitter * rng.integers(9, size=(1, n, 1)))
    Q = scale * rng.integers(-1, 5, size=(1, 37, 1)) / 2
    with np.errstate(over="ignore"):
        distances = np.square(Q[0] - X[0].T)
    order = np.where(np.isfinite(np.sort(distances)), distances.argsort(kind="stable"), -1)
    got = nearest(X, np.ones((1, n), bool), Q, depth)[0]
    np.testing.assert_array_equal(got[:, :n], order[:, :depth])


def assert_ranked_by_definition(X, eligible, Q, depth):
    distances = np.square(Q[:, :, None] - X[:, None]).sum(3)
    distances = np.where(eligible[:, None], distances, np.nan)
    order = np.where(np.isfinite(np.sort(distances)), distances.argsort(kind="stable"), -1)
    np.testing.assert_array_equal(nearest(X, eligible, Q, depth), order[..., :depth])


@pytest.mark.parametrize("n", [90, 600])
@pytest.mark.parametrize("scale", [2.0**-90, 2.0**-77, 2.0**-40, 1.0, 2.0**40, 2.0**110])
def test_clusters_too_far_apart_for_single_precision_are_ranked_exactly(n, scale):
    rng = np.random.default_rng(n)
    for apart in 2 ** np.arange(10, 32, 3):
        X, Q = (
            scale * (apart * rng.integers(3, size=(2, m, 1)) + rng.integers(200, size=(2, m, 2)))
            for m in (n, 40)
        )
        assert_ranked_by_definition(X, np.ones((2, n), bool), Q, 9)


@pytest.mark.parametrize("p", [100, 128, 129, 700])
def test_long_sums_that_round_differently_are_ranked_exactly(p):
    rng = np.random.default_rng(p)
    row = np.r_[2**13, np.ones(p - 1)]  # single precision loses each 1 that follows the first entry
    X = rng.permuted(np.tile(row, (1, 7, 1)), axis=2) + rng.integers(2, size=(1, 7, p))
    for depth in 1, 3, 7:
        assert_ranked_by_definition(X, np.ones((1, 7), bool), np.zeros((1, 1, p)), depth)


def test_long_sums_that_nearly_tie_are_added_from_the_first_column_on():
    X = np.ones((1, 2, 400))
    X[0, 0, 0] = X[0, 1, 100] = 2.0**27  # each 1 after it is lost
    X[0, 1, 101:] = 0
    assert nearest(X, np.ones((1, 2), bool), np.zeros((1, 1, 400)), 2).tolist() == [[[0, 1]]]


def test_squares_that_vanish_in_single_precision_still_count():
    X = np.zeros((1, 3, 1000))
    X[0, 0] = 0.9 * 2.0**-75
    X[0, 1, 0] = 20 * 2.0**-75
    assert_ranked_by_definition(X, np.array([[True, True, False]]), np.zeros((1, 1, 1000)), 1)


@pytest.mark.parametrize("depth", [1, 8, 40])
def test_only_copies_that_cannot_be_ranked_are_set_aside(depth):
    rng = np.random.default_rng(depth)
    X, Q = (rng.integers(3, size=(3, m, 2)) * [2.0**70, 1] for m in (400, 20))
    X[0, ::7] = np.nan
    assert_ranked_by_definition(X, rng.random((3, 400)) < [[1], [0.5], [0.1]], Q, depth)


@given(datasets(n=(8, 60), classes=(0, 2, 4)))
def test_resamples_follow_the_definition_on_awkward_designs(data):
    data, ks = replace(data, scores=bool(data.classes)), [4, 1, data.n, 2]
    plan = resamples(data)
    expected = by_definition(data, plan, ks, data.X)
    np.testing.assert_allclose(predictions(KNN(ks), data, plan), expected, atol=1e-12)
    at_new = KNN(ks).prepare(data).fit(plan).predict(data.X[:, None] + 0.25)
    np.testing.assert_allclose(at_new, by_definition(data, plan, ks, data.X + 0.25), atol=1e-12)


@given(datasets(n=(10, 40), classes=(0, 3)))
def test_laws_on_awkward_designs(data):
    check_learner(KNN([1, 2, 5]), [data])


@pytest.mark.parametrize(("classes", "p"), [(0, 3), (2, 1), (4, 60), (0, 1100)])
def test_agrees_with_scikit_learn_on_the_same_splits(classes, p):
    data, ks = replace(example_data(1, 40, p, classes), scores=bool(classes)), [1, 2, 6]
    theirs = Adapter(
        KNeighborsClassifier() if classes else KNeighborsRegressor(), "n_neighbors", ks
    )
    for plan in resamples(data), Plan(40, np.tile(np.arange(40).reshape(10, 4).T, (3, 1, 1))):
        np.testing.assert_allclose(
            predictions(KNN(ks), data, plan), predictions(theirs, data, plan), atol=1e-12
        )


@pytest.mark.parametrize(("held", "split_cost"), [(2**22, 0), (2**22, np.inf), (500, 0)])
def test_blocks_of_sorted_rows_outrun_the_shared_ranking(monkeypatch, held, split_cost):
    monkeypatch.setattr(knn, "_SPLIT_COST", split_cost)
    monkeypatch.setattr(knn, "_RANKED", held)
    data = example_data(2, 300, 1)
    data = replace(data, X=np.sort(data.X, axis=1))
    plan = Plan(300, np.tile(np.arange(300).reshape(3, 100), (3, 1, 1)))
    everywhere = by_definition(data, plan, [1, 3], data.X)
    models = KNN([1, 3]).prepare(data).fit(plan)
    np.testing.assert_allclose(models.predict_rows(None), everywhere)
    np.testing.assert_allclose(
        models.predict_rows(plan.test),
        np.take_along_axis(everywhere, plan.test[:, :, None, :, None], 3),
    )


@pytest.mark.parametrize("classes", [0, 3])
def test_walks_that_run_out_in_some_splits_are_done_again(monkeypatch, classes):
    monkeypatch.setattr(knn, "_SPLIT_COST", 0)
    data = replace(example_data(3, 120, 1, classes), scores=bool(classes))
    X = data.X.copy()
    X[1].sort(axis=0)
    X[2, :50].sort(axis=0)
    data = replace(data, X=X)
    plan = Plan(120, np.tile(np.arange(120).reshape(4, 30), (3, 1, 1)))
    models = KNN([4, 1]).prepare(data).fit(plan)
    expected = by_definition(data, plan, [4, 1], X + 0.01)
    np.testing.assert_allclose(models.predict(X[:, None] + 0.01), expected)
    np.testing.assert_allclose(models.predict_rows(None), by_definition(data, plan, [4, 1], X))


def test_a_row_with_many_copies_fills_the_neighbourhood():
    data = Data(np.arange(3.0).reshape(1, 3, 1), np.array([[0.0, 10, 20]]))
    plan = Plan(3, None, np.array([[[9.0, 0, 1]]]))
    assert predictions(KNN([7, 10]), data, plan)[0, 0, :, 0, 0].tolist() == [0, 2]


def test_a_huge_offset_changes_nothing():
    data = example_data(3, 50, 30, design="ties")
    far, plan = replace(data, X=data.X + 1e12), resamples(data)
    np.testing.assert_array_equal(predictions(KNN(3), far, plan), predictions(KNN(3), data, plan))


def test_a_training_set_smaller_than_k_fails_for_that_k_only():
    data = example_data(4, 6, replicates=1)
    models = KNN([2, 5]).prepare(data).fit(Plan(6, np.array([[[0, 1], [2, -1]]])))
    assert models.status[0].tolist() == [[Status.OK, Status.FAILED], [Status.OK, Status.OK]]
    assert (np.isnan(models.predict_rows(None)).all((3, 4)) == (models.status > 0)).all()
    assert "4 rows" in models.reasons[0]


def test_distances_that_overflow_give_no_prediction():
    data = example_data(5)
    models = KNN(2).prepare(replace(data, X=data.X * 1e200)).fit(Plan.full(3, data.n))
    assert np.isnan(models.predict_rows(None)).all()


def test_bad_k_is_refused_before_the_run():
    with pytest.raises(InputError, match="smallest training set has 16 rows"):
        sl.Study(Linear(2), 20, KNN([1, 17]), [Training(), KFold(5)], 2).run(workers=1)
    for k in 0, 2.5, [], [3, 3]:
        with pytest.raises(InputError, match="KNN's k"):
            KNN(k)


def test_leave_one_out_holds_no_square_matrix():
    data = example_data(6, 5000, 2, replicates=1)
    sl.estimate(data.X[0, :50], data.y[0, :50], KNN(5), LeaveOneOut(), loss="squared")  # compiles
    tracemalloc.start()
    sl.estimate(data.X[0], data.y[0], KNN(5), LeaveOneOut(), loss="squared")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.n**2 / 2


@pytest.mark.parametrize("n", [255, 256, 700])
def test_each_dataset_of_a_batch_ranks_its_own_eligible_rows(n):
    rng = np.random.default_rng(n)
    X, Q = (2.0**40 + rng.integers(50, size=(3, size, 3)) for size in (n, 40))
    X[:, ::9, 0] = np.nan
    eligible = rng.random((3, n)) < [[1], [0.5], [0.01]]
    assert_ranked_by_definition(X, eligible, Q, 12)


def test_more_classes_than_rows_and_as_many_neighbours():
    rng = np.random.default_rng(7)
    data = Data(rng.normal(size=(2, 70, 2)), rng.integers(300, size=(2, 70)), 300, scores=True)
    plan, ks = resamples(data), [70, 1, 69]
    expected = by_definition(data, plan, ks, data.X)
    np.testing.assert_allclose(predictions(KNN(ks), data, plan), expected)
