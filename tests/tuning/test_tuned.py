from dataclasses import replace

import numpy as np
import pytest
from estimators.plain import dataset, pairs, ridge
from sklearn import linear_model, metrics, model_selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.tree import DecisionTreeRegressor

import simlab as sl
from simlab.core.status import Status
from simlab.estimators import Bootstrap632Plus, HoldOut, KFold, LeaveOneOut, Training
from simlab.generators import GaussianClasses, Linear
from simlab.learners import KNN, Adapter, Forest, Polynomial, Ridge, Scaled, Screened, Tree, Tuned
from simlab.schemes import AllRows, EachRow, Folds, Plan, Resamples
from simlab.testing import check_learner
from simlab.tuning.inner import uniforms
from simlab.tuning.shared import InnerTests, inner_plan

ALPHAS = [10.0, 0.1, 100.0, 3.0, 30.0, 1.0]  # out of order, as a user may give them


def drawn(scheme, data):
    u = np.random.default_rng(1).random((len(data), scheme.uniforms(data.n)))
    return scheme.draw(u, data)


def inner_folds(tuned, data, plan):
    """For each outer split of the last replicate, the rows of its inner test sets."""
    scheme = tuned.cv.needs()[0].scheme
    tests = InnerTests(scheme, uniforms(scheme, data), data).of(plan)[-1]
    return [[t[t >= 0] for t in own if t.max() >= 0] for own in tests]


def plain_choice(data, train, folds, cv, rule):
    """The penalty and its estimate. `train` holds a bootstrap's copies, and so do the tests."""
    estimates, errors = {}, {}
    for alpha in ALPHAS:
        inside = [np.isin(train, fold) for fold in folds]
        each = [(data.y[-1] - ridge(data, train[~t], alpha))[train[t]] ** 2 for t in inside]
        means, pooled = [*map(np.mean, each)], cv in (KFold(4), LeaveOneOut())
        estimates[alpha] = np.mean(np.hstack(each) if pooled else means)
        errors[alpha] = np.std(means, ddof=1) / np.sqrt(len(means))
    best = min(estimates, key=estimates.get)
    if rule == "one_se":
        best = max(a for a in ALPHAS if estimates[a] <= estimates[best] + errors[best])
    return best, estimates[best]


@pytest.mark.parametrize("groups", [False, True])
@pytest.mark.parametrize("outer", [AllRows(), Folds(3), Resamples(3)])
@pytest.mark.parametrize(
    "cv", [KFold(4), KFold(4, average="folds"), HoldOut(0.7, 3), LeaveOneOut()]
)
@pytest.mark.parametrize("rule", ["min", "one_se"])
def test_it_equals_a_plain_loop(rule, cv, outer, groups):
    data, tuned = dataset(29, groups=groups), Tuned(Ridge(ALPHAS), cv, rule)
    plan = drawn(outer, data)
    models = tuned.prepare(data).fit(plan)
    splits = zip(pairs(plan), inner_folds(tuned, data, plan), strict=True)
    for s, ((train, _), folds) in enumerate(splits):
        alpha, estimate = plain_choice(data, train, folds, cv, rule)
        assert models.selection.complexity[-1, s] == alpha
        assert models.selection.estimate[-1, s] == pytest.approx(estimate)
        got = models.predict(data.X[:, None])[-1, s, 0, :, 0]
        np.testing.assert_allclose(got, ridge(data, train, alpha))


@pytest.mark.parametrize("groups", [False, True])
@pytest.mark.parametrize("outer", [Folds(3), EachRow(), Resamples(5)])
def test_inner_folds_leak_no_copy_group_or_outer_test_row(outer, groups):
    data = dataset(groups=groups)  # too few groups for ten folds
    plan, unit = drawn(outer, data), data.groups[0] if groups else np.arange(data.n)
    tests = InnerTests(Folds(10), uniforms(Folds(10), data), data).of(plan)
    inner = pairs(inner_plan(plan, tests))
    for s, (train, _) in enumerate(pairs(plan)):
        folds = [fold[fold >= 0] for fold in tests[-1, s]]
        assert sorted(np.concatenate(folds)) == sorted(set(train))
        for fold, (rows, _) in zip(folds, inner[10 * s : 10 * s + 10], strict=True):
            assert not set(unit[rows]) & set(unit[fold])
            assert rows.tolist() == train[~np.isin(train, fold)].tolist()


def test_nested_cross_validation_equals_scikit_learns():
    data, cv = dataset(20), model_selection.KFold(4)
    X, y, scoring = data.X[0], data.y[0], "neg_mean_squared_error"
    theirs = model_selection.cross_val_score(
        linear_model.RidgeCV(ALPHAS), X, y, cv=cv, scoring=scoring
    )
    for learner in (Ridge(ALPHAS), Adapter(linear_model.Ridge(), "alpha", ALPHAS, -1)):
        ours = sl.estimate(X, y, Tuned(learner, LeaveOneOut()), cv).estimate.item()
        assert ours == pytest.approx(-theirs.mean())


def test_it_maximises_a_score_that_the_study_does_not_ask_for():
    data = dataset(40, 2, p=8)
    tuned, plan = Tuned(Ridge(ALPHAS), KFold(4, stratify=True), loss="auc"), Plan.full(2, 40)
    models, (folds,) = tuned.prepare(data).fit(plan), inner_folds(tuned, data, plan)
    assert {data.y[-1][fold].sum() for fold in folds} == {5}
    aucs = []
    for alpha in ALPHAS:
        scores = [ridge(data, np.setdiff1d(range(40), fold), alpha)[fold] for fold in folds]
        aucs.append(metrics.roc_auc_score(data.y[-1][np.hstack(folds)], np.hstack(scores)))
    assert min(aucs) < max(aucs) == pytest.approx(models.selection.estimate[-1, 0])
    assert models.predict_rows(None).shape == (2, 1, 1, 40, 1)


@pytest.mark.parametrize(
    ("learner", "simplest"),
    [
        (KNN([3, 5, 1]), 5),
        (Adapter(DecisionTreeRegressor(), "max_depth", [3, 1, 2]), 1),
        (Adapter(DecisionTreeRegressor(), "max_depth", [4, None]), 4),
    ],
)
def test_ties_go_to_the_simpler_model(learner, simplest):
    y = np.arange(30.0) % 2
    results = sl.estimate(y, y, Tuned(learner, KFold(3)), Training(), "squared")
    assert results.chosen.item() == simplest


def test_ties_within_rounding_go_to_the_simpler_model():
    x = np.arange(30) % 3 * 0.1  # three distinct values, so degrees from 2 on are one model
    y = 100 * (x == 0.1) + np.random.default_rng(0).normal(size=30)
    assert sl.estimate(x, y, Tuned(Polynomial([5, 4, 3, 2, 1])), Training()).chosen.item() == 2


class Fragile(RegressorMixin, BaseEstimator):
    """Predicts `value`, but cannot be fitted to `breaks[value]` rows."""

    def __init__(self, value=0, breaks=()):
        self.value, self.breaks = value, breaks

    def fit(self, X, y):
        if len(y) == self.breaks[self.value]:
            raise ValueError("too fragile")
        return self

    def predict(self, X):
        return np.full(len(X), self.value)


@pytest.mark.parametrize(("breaks", "chosen"), [((0, 0, 0), 0), ((8, 0, 0), 1), ((12, 8, 0), 2)])
def test_a_candidate_that_fails_in_any_fit_is_not_chosen(breaks, chosen):
    tuned = Tuned(Adapter(Fragile(breaks=breaks), "value", [0, 1, 2]), KFold(3))
    results = sl.estimate(np.arange(12), np.linspace(-0.1, 0.1, 12), tuned, Training())
    assert (results.chosen.item(), results.status.item()) == (chosen, Status.OK)


def test_when_every_candidate_fails_so_does_the_fit():
    tuned = Tuned(Adapter(Fragile(breaks=(8, 8)), "value", [0, 1]), KFold(3))
    with pytest.warns(UserWarning, match="Every candidate failed: ValueError: too fragile"):
        results = sl.estimate(np.arange(12), np.linspace(0, 1, 12), tuned, Training())
    assert results.status.item() == Status.FAILED
    assert np.isnan(results.chosen.item())


def test_inner_folds_follow_the_datasets_seed():
    data, tuned = dataset().take(np.array([0, 0, 0])), Tuned(Ridge(ALPHAS), KFold(3))
    models = tuned.prepare(replace(data, seeds=np.array([1, 2, 1]))).fit(Plan.full(3, data.n))
    first, other, again = models.selection.estimate[:, 0]
    assert first == again != other


@pytest.mark.parametrize(
    "learner",
    [
        Tuned(Scaled(Ridge(ALPHAS)), KFold(3)),
        Scaled(Tuned(Ridge(ALPHAS), KFold(3))),
        Tuned(Screened(KNN([3, 9]), 2), KFold(3, stratify=True), loss="log"),
        Tuned(KNN([1, 3, 5]), HoldOut(0.6, 2)),
    ],
    ids=str,
)
def test_it_keeps_the_laws_with_other_wrappers(learner):
    check_learner(learner)


def test_it_keeps_the_laws_with_groups():
    groups = np.random.default_rng(0).integers(12, size=(2, 30))
    check_learner(Tuned(Ridge(ALPHAS), KFold(3)), [replace(dataset(30), groups=groups)])


def test_a_linear_winner_has_its_truth_in_closed_form():
    learners = {"tuned": Tuned(Ridge(ALPHAS)), "path": Ridge(ALPHAS)}
    results = sl.Study(Linear(5), 20, learners, Bootstrap632Plus(20), 12, 0).run(workers=1)
    tuned, path = results.squeeze().isel(learner=0), results.true_error.values.squeeze()[1:]
    assert tuned.truth_method == "closed_form"
    assert (tuned.status == Status.OK).all()  # though some resamples have under ten distinct rows
    picked = [ALPHAS.index(alpha) for alpha in tuned.chosen.values]
    np.testing.assert_allclose(tuned.true_error, path[picked, range(12)])
    np.testing.assert_allclose(tuned.best_error, path.min(0))


def test_without_signal_the_tuned_minimum_flatters_and_nesting_does_not():
    tuned = Tuned(KNN([1, 3, 5, 9]), KFold(5))
    study = sl.Study(GaussianClasses(3, 0), 40, tuned, KFold(5), 400, 0, test_points=40)
    results = study.run(workers=1)
    assert results.tuned_estimate.mean() < 0.46
    assert results.estimate.mean().item() == pytest.approx(0.5, abs=0.02)  # four MCSEs


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"learner": Ridge(1.0)}, "two or more values"),
        ({"cv": 5}, "KFold"),
        ({"rule": "1se"}, "one_se"),
        ({"cv": KFold(12)}, "training sets of 10 rows"),
        ({"cv": HoldOut(), "rule": "one_se"}, "several splits"),
        ({"cv": KFold(3, stratify=True)}, "regression"),
        ({"loss": "zero_one"}, "regression"),
        ({"learner": KNN([1, 10])}, "9"),
    ],
)
def test_nonsense_is_refused(options, reason):
    data = dataset(20)
    with pytest.raises(sl.InputError, match=reason):
        tuned = Tuned(**{"learner": Ridge(ALPHAS)} | options)
        sl.estimate(data.X[0], data.y[0], tuned, KFold(2), "squared")


def test_the_tuned_estimate_is_stored_under_the_tuned_loss_only():
    losses = {"tuned": lambda y, p: abs(y - p), "other": lambda y, p: (y - p) ** 2}
    x = np.arange(30.0)
    results = sl.estimate(x, x**2, Tuned(Ridge(ALPHAS), loss=losses["tuned"]), Training(), losses)
    assert results.tuned_estimate.notnull().values.ravel().tolist() == [True, False]


@pytest.mark.parametrize("inner", [Tree([1, 3, None, 2]), Forest(3, max_depth=[1, 4])], ids=str)
def test_trees_grown_only_to_the_chosen_depth_predict_as_the_whole_path_does(inner):
    data = Linear(3, noise=0.5).draw(np.random.default_rng(0), 4, 40)
    plan = drawn(Resamples(6), data)
    tuned = Tuned(inner, KFold(3)).prepare(data).fit(plan)
    whole = inner.prepare(data).fit(plan).predict_rows(None)
    chosen = tuned.selection.complexity[..., None] == inner.traits.path
    assert chosen.any((0, 1)).sum() > 1
    np.testing.assert_array_equal(tuned.predict_rows(None).reshape(-1, 40, 1), whole[chosen])
