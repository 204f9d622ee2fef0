"""Paths of any learners, of subsets of the columns, and of a scikit-learn grid."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import compose, linear_model, metrics, model_selection, pipeline, svm
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import simlab as sl
from simlab import claims as c
from simlab import estimators as e
from simlab import learners as m
from simlab import plots
from simlab.generators import GaussianClasses, Linear
from simlab.losses import AUC
from simlab.schemes import Plan
from simlab.store import load
from simlab.summary import chosen_name, select, summarize_selection
from simlab.testing import check_learner, example_data
from simlab.testing.strategies import seeds

ESTIMATORS = {"cv": e.KFold(3), "loo": e.LeaveOneOut(), "boot": e.OutOfBag(4)}
MEASURED = ["estimate", "true_error", "status", "truth_method"]
SUBSETS = [[0, 1, 2], [0], [], [2, 0]]
rng = np.random.default_rng(0)
X = rng.normal(size=(30, 3))
y = X[:, 0] + rng.normal(size=30)


def run(learners, generator=None, estimators=ESTIMATORS, replicates=3, **options):
    generator = generator or Linear(3, [1])
    study = sl.Study(generator, 14, learners, estimators, replicates, test_points=40, **options)
    return study.run(workers=1)


def numbers(results, learners=slice(None)):
    return results[MEASURED].isel(learner=learners).reset_coords(drop=True).drop_vars("learner")


REGRESSION = (
    {"generator": Linear(3, [1]), "loss": ["squared", "r2"]},
    [m.Ridge([0.1, 9]), m.KNN([1, 3]), m.LeastSquares(), m.Tuned(m.KNN([1, 3]), e.KFold(2))],
)
CLASSIFICATION = (
    {"generator": GaussianClasses(3, 1, fixed_counts=True), "loss": ["auc", "zero_one", "f1"]},
    [m.LDA(), m.Ridge(2), m.KNN(3), DecisionTreeClassifier(max_features=1)],
)


@st.composite
def studies(draw):
    """A study's options, and some learners that suit it, in any order."""
    options, learners = draw(st.sampled_from([REGRESSION, CLASSIFICATION]))
    members = draw(st.permutations(learners))[: draw(st.integers(2, len(learners)))]
    return options | {"seed": draw(seeds)}, members


@settings(max_examples=6)
@given(studies())
def test_a_candidates_numbers_never_depend_on_the_others(study):
    options, members = study
    together = numbers(run(m.Candidates(members), **options))
    alone = [numbers(run(each, **options)) for each in members]
    xr.testing.assert_equal(together, xr.concat(alone, "learner"))


@settings(max_examples=6)
@given(studies())
def test_a_path_of_one_candidate_equals_that_learner(study):
    options, (member, *_) = study
    one = numbers(run(m.Candidates({"only": member}), **options))
    xr.testing.assert_equal(one, numbers(run(member, **options)))


@settings(max_examples=6)
@given(st.sampled_from([m.Ridge(2), m.KNN(3), m.LeastSquares()]), seeds)
def test_tuning_among_one_candidate_equals_that_learner(learner, seed):
    tuned = run(m.Tuned(m.Candidates([learner]), e.KFold(3)), seed=seed)
    xr.testing.assert_allclose(numbers(tuned), numbers(run(learner, seed=seed)))


def test_subsets_equal_fits_to_those_columns_and_keep_the_shortcuts():
    estimators = ESTIMATORS | {"gcv": e.GCV()}
    path = m.Columns(m.Ridge([0.1, 9]), SUBSETS)
    ours = sl.estimate(X, y, path, estimators).estimate.values.reshape(4, 2, -1)
    for own, columns in zip(ours, SUBSETS, strict=True):
        inputs = X[:, columns] if columns else np.ones((30, 1))
        theirs = sl.estimate(inputs, y, m.Ridge([0.1, 9]), estimators).estimate
        np.testing.assert_allclose(own, theirs[:, 0])
    data = Linear(3).draw(rng, 1, 9)
    assert path.prepare(data).predict_deleted(np.arange(9)[None, :, None])[1].all()
    assert (run([path, m.Tuned(path, e.KFold(3))]).truth_method == "closed_form").all()


def test_known_tails_follow_the_columns_that_are_fitted():
    path = m.Columns(m.LeastSquares(), [[0], [0, 1, 2]])
    tails = run([path, m.Tuned(path, e.KFold(3)), m.LeastSquares()]).true_error_tail
    one, three, tuned, whole = tails.values.ravel()
    assert 0 < one < three == tuned == whole


def test_a_difference_pairs_each_candidate():
    path = m.Candidates([m.Ridge([0.1, 9]), m.KNN(3)])
    results = run([m.Difference(path, m.Constant()), path, m.Constant()]).estimate.squeeze()
    np.testing.assert_allclose(results[:3].values, results[3:6].values - results[6].values)


def test_a_subsets_truth_counts_the_columns_that_it_lacks():
    results = run(m.Columns(m.LeastSquares(), [[1], [0, 1, 2]]), Linear(3, [3], noise=1))
    assert (results.true_error.isel(learner=0) >= 10).all()
    whole = run(m.LeastSquares(), Linear(3, [3], noise=1))
    xr.testing.assert_allclose(numbers(results, [1]), numbers(whole))


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (svm.SVR(), {"kernel": ["rbf", "linear"], "C": [10, 0.1]}),
        (svm.SVR(), [{"kernel": ["linear"]}, {"kernel": ["poly"], "degree": [2, 3]}]),
        (
            pipeline.Pipeline([("last", DecisionTreeRegressor())]),
            [{"last": [svm.SVR()], "last__C": [1, 2]}, {"last": [KNeighborsRegressor()]}],
        ),
    ],
)
def test_a_grid_equals_scikit_learns_search(model, grid):
    cv = model_selection.KFold(3)
    search = model_selection.GridSearchCV(model, grid, cv=cv, scoring="neg_mean_squared_error")
    scores = search.fit(X, y).cv_results_["mean_test_score"]
    path = m.Adapter(model, grid=grid)
    np.testing.assert_allclose(sl.estimate(X, y, path, cv).estimate.squeeze(), -scores)
    assert sl.estimate(X, y, m.Tuned(path, cv), e.Training()).chosen.item() == search.best_index_


def test_a_grid_over_one_number_lies_on_a_scale():
    path = m.Adapter(linear_model.Ridge(), grid={"alpha": [9, 1], "solver": ["svd"]})
    results = sl.estimate(X, y, path, e.Training())
    assert results.complexity.values.tolist() == [9, 1]
    assert results.flexibility.values.tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("path", "simplest"),
    [
        (m.Columns(m.LeastSquares(), SUBSETS), "[]"),
        (m.Candidates({"ridge": m.Ridge([1, 9, 3]), "knn": m.KNN(3)}), "ridge(alpha=9)"),
        (
            m.Adapter(KNeighborsRegressor(), grid={"n_neighbors": [1, 3], "p": [2, 1]}),
            "n_neighbors=3, p=1",
        ),
    ],
)
def test_tuned_and_select_give_ties_to_the_same_simplest_candidate(path, simplest):
    results = run([path, m.Tuned(path, e.KFold(3))], estimators={"cv": e.KFold(3)})
    tied = results.assign(estimate=results.estimate * 0)
    assert set(select(tied, "cv").chosen_name.values.flat) == {simplest}
    flat = sl.estimate(X, np.zeros(30), m.Tuned(path, e.KFold(3)), e.Training(), "squared")
    assert chosen_name(flat).item() == simplest


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = m.Columns(m.LeastSquares(), SUBSETS)
    learners = {"sets": path, "ridge": m.Ridge([0.5, 2]), "tuned": m.Tuned(path, e.LeaveOneOut())}
    study = sl.Study(Linear(3, [3]), 20, learners, {"loo": e.LeaveOneOut()}, 200)
    folder = tmp_path_factory.mktemp("named")
    study.run(folder, workers=1)
    return load(folder)


def test_select_agrees_with_tuned_and_names_the_choices(results):
    by_loo, tuned = select(results, "loo", "sets"), select(results, family="tuned")
    for name in ("chosen", "chosen_name"):
        np.testing.assert_array_equal(by_loo[name], tuned[name])
    np.testing.assert_allclose(by_loo.regret, tuned.regret, atol=1e-12)
    for estimator, family in (("loo", "sets"), (None, "tuned")):
        frequency = summarize_selection(results, estimator).frequency.sel(family=family)
        frequency = frequency.squeeze().dropna("complexity")
        assert frequency.candidate.values.tolist() == [str(each) for each in SUBSETS]
        assert frequency[1] == (tuned.chosen_name == "[0]").mean() > 0.5


def test_results_that_name_no_candidates_still_select(results):
    plain = results.drop_vars(["candidate", "candidate_rank", "chosen_from"])
    choices = select(plain, "loo", "sets")
    np.testing.assert_array_equal(choices.chosen, select(results, "loo", "sets").chosen)
    assert "sets([0])" in choices.chosen_name


def measured(measure, results):
    (finding,) = c.check(results, c.Claim("It is positive", measure > 0))
    return finding.cells[0].effect


def test_claims_choose_among_named_candidates_but_follow_no_trend(results):
    share = (select(results, "loo", "sets").chosen_name == "[0]").mean().item()
    for picks in (c.picks("[0]", "loo"), c.picks("[0]")):
        assert measured(c.mean(picks), results) == pytest.approx(share)
    best = measured(c.mean(c.best_error(family="sets")), results)
    assert best == pytest.approx(results.best_error.mean())
    with pytest.raises(sl.InputError, match=r"\[0\]"):
        measured(c.mean(c.picks("[0,]", "loo")), results)
    trend = c.Claim("It falls", c.falls(c.mean(c.true_error(family="sets")), "complexity"))
    with pytest.raises(sl.InputError, match="values of complexity"):
        c.check(results, trend)


@pytest.mark.parametrize(
    ("plot", "options"),
    [
        (plots.error_against_complexity, {"family": "sets", "estimator": "loo"}),
        (plots.selection_frequency, {"family": "sets"}),
        (plots.selection_frequency, {"learner": "tuned"}),
    ],
)
def test_figures_name_the_candidates_and_join_none(results, plot, options):
    (ax,) = plot(results, **options).axes
    assert [label.get_text() for label in ax.get_xticklabels()] == [str(s) for s in SUBSETS]
    points = [line for line in ax.lines if line.get_gid() in ("value", "datasets")]
    assert points and {line.get_linestyle() for line in points} == {"None"}


def test_pipelines_among_candidates_read_the_frames_own_columns():
    frame = pd.DataFrame({"kind": list("abc") * 10, "x": X[:, 0]})
    second = compose.make_column_transformer(("passthrough", [1]))
    model = pipeline.make_pipeline(second, linear_model.LinearRegression())
    ours = sl.estimate(frame, y, m.Tuned(m.Candidates({"a": model})), e.KFold(3)).estimate.item()
    assert ours == pytest.approx(sl.estimate(X[:, 0], y, m.LeastSquares(), e.KFold(3)).estimate)
    with pytest.raises(sl.InputError, match="positions"):
        sl.estimate(frame, y, m.Columns(m.LeastSquares(), [[0], [1]]), e.KFold(3))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: m.Candidates({"a": m.LDA(), "b": svm.SVR()}), "share no task"),
        (lambda: m.Candidates({}), "empty"),
        (lambda: m.Candidates([m.KNN(3), m.KNN(40)]), "40"),
        (lambda: m.Columns(m.Ridge(), [0, 1]), "list of positions"),
        (lambda: m.Columns(m.Ridge(), [[True, False]]), "list of positions"),
        (lambda: m.Columns(m.Ridge(), [[0, 1], [1, 0]]), "each once"),
        (lambda: m.Columns(m.Ridge(), [[0], [3]]), "p=3"),
        (lambda: m.Adapter(svm.SVR(), grid={"C": 1}), "dict of lists"),
        (lambda: m.Adapter(svm.SVR(), grid={"c": [1]}), "parameter"),
        (lambda: m.Adapter(svm.SVR(), "C", [1], grid={"gamma": [1]}), "both"),
        (
            lambda: m.Adapter(
                pipeline.Pipeline([("last", svm.SVR())]), grid={"last": [svm.SVR(), svm.SVC()]}
            ),
            "mixes",
        ),
    ],
)
def test_nonsense_is_refused_before_the_run(make, reason):
    with pytest.raises(sl.InputError, match=reason):
        sl.Study(Linear(3), 20, make(), e.KFold(3), 5)


def test_probabilities_beside_a_decision_function_become_log_odds():
    mixed = m.Candidates([m.LDA(), m.Ridge(20.0), m.KNN(3)])
    data = example_data(0, classes=2).for_task("classification", scores=True)
    plan = Plan.full(len(data), data.n)
    together = mixed.prepare(data).fit(plan).predict_rows(None)
    assert ((together[..., 2] > 0) == together[..., 0]).all()
    for at, member in enumerate(mixed.parts):
        alone = member.prepare(data).fit(plan).predict_rows(None)[:, 0, 0]
        assert (AUC.pooled(data.y, together[:, 0, at]) == AUC.pooled(data.y, alone)).all()
    check_learner(m.Candidates([m.LDA(), m.Ridge(20.0)]))


def test_a_tuned_learner_is_refused_a_loss_that_one_of_its_candidates_is():
    tuned = m.Tuned(m.Candidates([m.Ridge(1.0), m.KNN(3)]), e.KFold(3))
    with pytest.raises(sl.InputError, match=r"needs margins, but KNN\(k=3\) gives none"):
        sl.Study(GaussianClasses(2), 30, tuned, e.KFold(3), loss=metrics.hinge_loss)
