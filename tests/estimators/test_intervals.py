from dataclasses import replace

import numpy as np
import pytest
from estimators.plain import dataset, ridge, row_losses, run
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedKFold

import simlab as sl
from simlab.core.errors import InputError
from simlab.estimators import (
    BatesInterval,
    BayleInterval,
    ConservativeZ,
    CorrectedT,
    CrossValidation,
    FoldInterval,
    HoldOut,
    KFold,
    LeaveOneOut,
    NaiveInterval,
    Training,
)
from simlab.generators import Linear
from simlab.learners import LeastSquares, Ridge

Z = stats.norm.ppf(0.9)  # level 0.8 throughout, so that few bounds half_width 0


def held(data, splits):
    return [row_losses(data, train)[test] for train, test in splits]


def assert_interval(got, centre, half_width):
    np.testing.assert_allclose(got, [centre, max(centre - half_width, 0), centre + half_width])


def arcsine(centre, half_width):
    return [centre, *np.sin(np.arcsin(np.sqrt(centre)) + np.array([-half_width, half_width])) ** 2]


@pytest.mark.parametrize("inner", [KFold(4), KFold(4, 3), HoldOut(0.5, 3), LeaveOneOut()])
def test_naive(inner):
    data = dataset()
    got, splits = run(NaiveInterval(inner, 0.8), data)
    runs = np.concatenate(held(data, splits)).reshape(getattr(inner, "repeats", 1), -1)
    assert_interval(got, runs.mean(), Z * np.sqrt(np.mean(stats.sem(runs, axis=1) ** 2)))
    assert got[0] == run(inner, data)[0]


def test_naive_with_groups_is_cluster_robust():
    data = dataset(40, groups=True)
    got, splits = run(NaiveInterval(KFold(4), 0.8), data)
    losses = np.concatenate(held(data, splits))
    groups = data.groups[0][np.concatenate([test for _, test in splits])]
    totals = np.array([(losses[groups == g] - losses.mean()).sum() for g in set(groups)])
    count = len(totals)
    se = np.sqrt(count / (count - 1) * (totals**2).sum()) / 40
    assert_interval(got, losses.mean(), stats.t.ppf(0.9, count - 1) * se)


def test_copying_the_rows_of_each_group_does_not_narrow_it():
    data, interval = dataset(), NaiveInterval(LeaveOneOut())
    widths = []
    for copies in (1, 5):
        rows = np.arange(data.n).repeat(copies)
        got = sl.estimate(data.X[0, rows], data.y[0, rows], LeastSquares(), interval, groups=rows)
        widths.append((got.upper - got.lower).item())
    assert widths[0] == pytest.approx(widths[1])


def test_naive_on_the_arcsine_scale():
    data = dataset(classes=2)
    got, splits = run(NaiveInterval(KFold(4), 0.8, "arcsine"), data, "zero_one")
    rate = np.concatenate(held(data, splits)).mean()
    np.testing.assert_allclose(got, arcsine(rate, Z / np.sqrt(4 * 23)))


def test_bayle():
    data = dataset()
    got, splits = run(BayleInterval(KFold(4, 2), 0.8), data)
    folds = held(data, splits)
    variance = np.mean([fold.var(ddof=1) for fold in folds])
    assert_interval(got, np.concatenate(folds).mean(), Z * np.sqrt(variance / 23))


@pytest.mark.parametrize(
    ("inner", "runs"), [(KFold(4), 1), (KFold(4, 3), 3), (HoldOut(0.8, 9), 1), (LeaveOneOut(), 1)]
)
def test_fold_standard_error(inner, runs):
    data = dataset()
    got, splits = run(FoldInterval(inner, 0.8), data)
    folds = held(data, splits)
    means = np.reshape([fold.mean() for fold in folds], (runs, -1))
    centre, se = np.concatenate(folds).mean(), np.sqrt(np.mean(stats.sem(means, axis=1) ** 2))
    assert_interval(got, centre, stats.t.ppf(0.9, means.shape[1] - 1) * se)
    assert_interval(run(FoldInterval(inner, 0.8, "z"), data)[0], centre, Z * se)


@pytest.mark.parametrize(("inner", "ratio"), [(HoldOut(0.8, 9), 5 / 18), (KFold(4, 2), 1 / 3)])
def test_corrected_t(inner, ratio):
    data = dataset()
    got, splits = run(CorrectedT(inner, 0.8), data)
    folds, count = held(data, splits), len(splits)
    variance = (1 / count + ratio) * np.var([fold.mean() for fold in folds], ddof=1)
    half_width = stats.t.ppf(0.9, count - 1) * np.sqrt(variance)
    assert_interval(got, np.concatenate(folds).mean(), half_width)


def test_corrected_t_of_the_auc_stays_below_one():
    data = dataset(30, 2)
    got, splits = run(CorrectedT(HoldOut(0.8, 5, stratify=True), 0.999), data, "auc")
    values = [roc_auc_score(data.y[-1][test], ridge(data, train)[test]) for train, test in splits]
    half_width = stats.t.ppf(0.9995, 4) * np.sqrt((1 / 5 + 1 / 4) * np.var(values, ddof=1))
    assert np.mean(values) + half_width > 1
    np.testing.assert_allclose(got, [np.mean(values), max(np.mean(values) - half_width, 0), 1])


@pytest.mark.parametrize(("n", "groups"), [(23, False), (24, False), (41, True)])
def test_conservative_z(n, groups):
    data = dataset(n, groups=groups)
    got, splits, inside = run(ConservativeZ(HoldOut(0.8, 3), 0.8, halvings=4), data)
    halves = np.reshape([fold.mean() for fold in held(data, inside)], (4, 2, 3)).mean(2)
    centre = np.mean([fold.mean() for fold in held(data, splits)])
    assert_interval(got, centre, Z * np.sqrt(np.sum(np.diff(halves) ** 2) / 8))
    unit = data.groups[0] if groups else np.arange(n)
    sides = [(set(unit[train]), set(unit[test])) for train, test in inside]
    assert {len(test) for _, test in sides} == {len(set(unit[splits[0][1]]))}
    assert not any(train & test for train, test in sides)
    for start in range(0, 24, 6):
        members = [train | test for train, test in sides[start : start + 6]]
        assert members == [members[0]] * 3 + [members[3]] * 3
        assert not members[0] & members[3]
        assert len(members[0]) == len(members[3]) == len(set(unit)) // 2


def test_conservative_z_stratifies_its_halves():
    data = dataset(40, 2)
    inside = run(ConservativeZ(HoldOut(0.8, 2, stratify=True)), data, "zero_one")[2]
    assert {(data.y[-1][train].sum(), data.y[-1][test].sum()) for train, test in inside} == {(6, 4)}


def nested_cv(data, splits, k):
    """Every ordered pair of folds, fitted on its own."""
    outer, inner, gaps = held(data, splits), [], []
    for index, (train, _) in enumerate(splits):
        first = index - index % k
        others = [splits[j][1] for j in range(first, first + k) if j != index]
        own = np.concatenate(held(data, [(np.setdiff1d(train, fold), fold) for fold in others]))
        gaps.append((own.mean() - outer[index].mean()) ** 2 - stats.sem(outer[index]) ** 2)
        inner.extend(own)
    naive = np.std(inner, ddof=1) / np.sqrt(data.n)
    inflation = np.sqrt(max(0, (k - 1) / k * np.mean(gaps))) / naive
    return np.mean(inner), np.concatenate(outer).mean(), naive, inflation


def test_bates():
    inflations = []
    for seed, n in enumerate([20, 21, 22, 23] * 3):
        data = dataset(n, seed=seed)
        _, splits, nested = run(BatesInterval(KFold(4, 2)), data)
        assert len(nested) == 2 * 6
        inner, cv, naive, inflation = nested_cv(data, splits, 4)
        for bias, factor in {"nestedcv": 1 + 0.5**1.5, "mlr3inferr": 1.5, "none": 1}.items():
            got = run(BatesInterval(KFold(4, 2), 0.8, bias), data)[0]
            centre = inner - factor * (inner - cv)
            assert_interval(got, centre, Z * naive * np.clip(inflation, 1, 2))
        inflations.append(inflation)
    assert {0, 1} <= set(np.digitize(inflations, [1, 2]))  # clipped and not


def test_bates_on_the_arcsine_scale_with_strata():
    data = dataset(31, 2)
    interval = BatesInterval(KFold(5, 4, stratify=True), 0.8, "none", "arcsine")
    got, splits, _ = run(interval, data, "zero_one")
    _, cv, _, inflation = nested_cv(data, splits, 5)
    half_width = Z * np.clip(inflation, 1, np.sqrt(5)) / np.sqrt(4 * 31)
    np.testing.assert_allclose(got, arcsine(cv, half_width))


@pytest.mark.parametrize("kind", [NaiveInterval, BatesInterval])
def test_without_errors_only_the_arcsine_scale_keeps_a_width(kind):
    data = dataset(30, 2)
    data, learner = replace(data, X=data.X + 50 * data.y[..., None]), Ridge(1)
    np.testing.assert_array_equal(run(kind(KFold(5)), data, "zero_one", learner)[0], 0)
    got = run(kind(KFold(5), 0.8, scale="arcsine"), data, "zero_one", learner)[0]
    np.testing.assert_allclose(got, [0, 0, np.sin(Z / np.sqrt(120)) ** 2])


def test_bayle_covers_the_error_of_the_fold_models():
    interval = BayleInterval(KFold(10), 0.9)
    study = sl.Study(Linear(3), 400, LeastSquares(), interval, 1500, 0, keep="trained")
    results = study.run(workers=1)
    covered = (results.lower < results.trained_error) & (results.trained_error < results.upper)
    assert results.level.item() == 0.9
    assert covered.mean().item() == pytest.approx(0.9, abs=0.03)  # four MCSEs


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: NaiveInterval(KFold(5), 95), "such as 0.95"),
        (lambda: NaiveInterval(Training()), "not defined for"),
        (lambda: NaiveInterval(scale="logit"), "Unknown scale"),
        (lambda: BayleInterval(LeaveOneOut()), "not defined for"),
        (lambda: BatesInterval(KFold(2)), "3 or more"),
        (lambda: BatesInterval(bias="paper"), "mlr3inferr"),
        (lambda: run(NaiveInterval(scale="arcsine"), dataset()), "error rate"),
        (lambda: run(NaiveInterval(), dataset(classes=2), "auc"), "a loss for each row"),
        (lambda: run(NaiveInterval(HoldOut(0.99)), dataset()), "1 row"),
        (lambda: run(NaiveInterval(CrossValidation(RepeatedKFold())), dataset()), "once for each"),
        (lambda: run(BayleInterval(KFold(12)), dataset()), "2 rows in each fold"),
        (lambda: run(FoldInterval(HoldOut()), dataset()), "several splits"),
        (lambda: run(CorrectedT(KFold(3)), dataset(classes=2), "auc"), "average='folds'"),
        (lambda: run(ConservativeZ(HoldOut(0.5, 5)), dataset()), "Raise train"),
    ],
)
def test_nonsense_is_refused(attempt, reason):
    with pytest.raises(sl.InputError, match=reason):
        attempt()


@pytest.mark.parametrize("interval", [CorrectedT(), ConservativeZ()])
def test_default_splits_too_small_for_r2_are_refused(interval):
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = X[:, 0] + np.random.default_rng(1).normal(size=300)
    with pytest.raises(InputError, match="test sets of 6 rows"):
        sl.estimate(X[:60], y[:60], LeastSquares(), interval, "r2")
    assert sl.estimate(X, y, LeastSquares(), interval, "r2").estimate.item() > 0.3
