from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import KFold as TheirKFold

import simlab as sl
from simlab.core.errors import InputError
from simlab.estimators import AutoInterval, KFold, LeaveOneOut, RollingOrigin, Training
from simlab.learners import KNN, LDA, LeastSquares, LogisticRegression, Ridge, Tuned
from simlab.own_data import arranged, examine
from simlab.own_data.cautions import cautions
from simlab.own_data.estimation import estimates_on
from simlab.own_data.inputs import of_table
from simlab.tables import from_frame

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def reading(frame, **options):
    found = examine(from_frame(frame, "y", **options))
    return found.kind, found.column


def test_subjects_are_held_out_as_if_they_had_been_named(scans):
    with pytest.warns(UserWarning, match="Whole groups are held out: 'maus'"):
        found = sl.estimate(scans, "y", KNN())
    assert found.estimate.equals(sl.estimate(scans, "y", KNN(), groups="maus").estimate)
    assert found.estimate.sel(estimator="cv10") > 0.35
    by_row = sl.estimate(scans, "y", KNN(), independent=True)
    assert by_row.estimate.sel(estimator="cv10") < 0.05


def test_subjects_are_found_by_their_values(scans, rng):
    numbered = scans.assign(maus=np.repeat(np.arange(30), 6)).sample(frac=1, random_state=0)
    assert reading(numbered) == ("grouped", "maus")
    assert reading(scans, drop="maus") == ("grouped", "maus")
    ages = np.repeat(rng.integers(20, 70, 30), 6)
    assert reading(scans.assign(age=ages)) == ("grouped", "maus")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d", "%Y年%m月%d日"]
)
def test_a_series_is_found_in_any_spelling_and_order(walk, form):
    table = from_frame(
        walk.assign(tag=walk.tag.dt.strftime(form)).sample(frac=1, random_state=1), "y"
    )
    assert arranged(table).times.tolist() == walk.sample(frac=1, random_state=1).index.tolist()


def test_a_series_is_split_and_tuned_in_order(walk):
    path = Ridge([0.1, 100, 1e4])
    found = sl.estimate(walk, "y", Tuned(path))
    assert found.estimator.values.tolist() == ["train", "holdout", "blocked", "rolling"]
    assert "tag" in found.dependence

    def training(learner):
        return sl.estimate(walk, "y", learner, RollingOrigin(0.5, 10), times="tag").estimate.item()

    assert training(Tuned(path)) != training(Tuned(path, KFold(10)))


def test_what_only_looks_dependent_changes_nothing(plain, rng):
    n = len(plain)
    level = rng.integers(4, size=n)
    age = (50 + 8 * plain.a).round()
    frames = [
        plain.assign(arm=np.char.add("arm", level.astype(str)), y=plain.y + 3 * level),
        plain.assign(a=age, y=plain.y + 5 * (age > 55)),
        plain.assign(day=pd.date_range("2020-01-01", periods=n)),
        plain.assign(ward=np.char.add("w", rng.integers(30, size=n).astype(str))),
        plain.assign(y=plain.y.clip(0)).sort_values("y", key=np.sign).assign(nr=range(n)),
        plain.sort_values("y").assign(mrn=1000 + 3 * np.arange(n)),
        plain.assign(y=plain.a**2).sort_values("a").assign(mrn=1000 + 3 * np.arange(n)),
    ]
    assert {reading(frame) for frame in frames} == {("independent", None)}


def test_a_table_that_reads_both_ways_stops(plain, walk, rng):
    level = np.arange(120) % 30
    towns = plain.assign(town=np.char.add("t", level.astype(str)))
    towns["y"] += 3 * rng.normal(size=30)[level]
    counted = walk.assign(tag=np.arange(120))
    for frame, remedy in (towns, "--groups town"), (counted, "--time tag"):
        with pytest.raises(InputError, match=f"{remedy}.*--independent"):
            sl.estimate(frame, "y", LeastSquares())
        with pytest.warns(UserWarning, match=remedy):
            sl.estimate(frame, "y", LeastSquares(), KFold(5))
    with pytest.raises(InputError, match="Choose one"):
        sl.estimate(towns, "y", LeastSquares(), groups="town", independent=True)


def test_a_named_estimator_is_never_replaced(scans, walk):
    with pytest.warns(UserWarning, match="loo was run as named"):
        found = sl.estimate(walk, "y", KNN(), {"loo": LeaveOneOut()})
    same = sl.estimate(walk, "y", KNN(), LeaveOneOut(), independent=True)
    assert found.estimate.item() == same.estimate.item()
    with pytest.warns(UserWarning, match="both sides"):
        theirs = TheirKFold(5, shuffle=True, random_state=0)
        found = sl.estimate(scans, "y", KNN(), [theirs, AutoInterval()]).squeeze()
    assert found.estimate[0] < 0.05 and found.lower[1] < 0.5 < found.upper[1]
    with pytest.warns(UserWarning) as told:
        sl.estimate(walk, "y", KNN(), [AutoInterval(), RollingOrigin(0.5), Training()])
    assert "as named" not in " ".join(str(each.message) for each in told)


@pytest.mark.parametrize("gap", [8, 5000])
def test_a_record_number_is_no_feature(plain, rng, gap):
    frame = plain.assign(y=np.repeat([0, 1], 60), akte=10**5 + rng.integers(1, gap, 120).cumsum())
    assert from_frame(frame, "y").columns == ("a", "b")
    assert reading(frame) == ("independent", None)


def test_a_record_number_is_no_feature_of_an_array_either(plain, rng):
    y = np.repeat([0, 1], 60)
    X = np.column_stack([plain.a, 10**5 + rng.integers(1, 8, 120).cumsum(), plain.b])
    given = X.copy()
    for learner in KNN(), LDA(), LogisticRegression(1.0):
        with pytest.warns(UserWarning, match=r"Left out X\[:, 1\]"):
            found = sl.estimate(X, y, learner, KFold(5))
        assert found.estimate.equals(sl.estimate(pd.DataFrame(X), y, learner, KFold(5)).estimate)
        assert found.estimate > 0.35
    assert np.array_equal(X, given)
    powers = np.vander(np.arange(120), 3)
    assert sl.estimate(powers, y, KNN(), KFold(5)).estimate < 0.05


def test_a_file_sorted_by_a_measurement_keeps_it(plain):
    frame = plain.assign(a=(1e5 * plain.a).round()).sort_values("a")
    assert from_frame(frame, "y").columns == ("a", "b")


def test_cautions_name_the_column_and_the_option(plain, rng):
    def told(frame):
        return " ".join(cautions(of_table(from_frame(frame, "y")), []))

    site = rng.integers(1, 7, 120)
    assert told(plain) == told(plain.assign(dose=site, y=plain.y + site**2)) == ""
    assert "--drop b" in told(plain.assign(y=plain.b > 0.3))
    assert "--drop b" in told(plain.assign(y=np.exp(plain.b)))
    assert "--drop b" in told(plain.assign(y=plain.y > 0, b=plain.b.where(plain.y > 0)))
    assert "--categorical site" in told(plain.assign(site=site, y=plain.y + 4 * (site % 2)))
    assert "--missing=-999" in told(plain.assign(b=plain.b.where(plain.b < 1, -999)))


def test_a_tick_box_is_a_category(plain):
    ticked = plain.b > 0
    frame = plain.assign(b=np.where(ticked, "x", None), y=plain.y + 5 * ticked)
    same = sl.estimate(frame.assign(b=ticked * 1.0), "y", LeastSquares()).estimate
    np.testing.assert_allclose(sl.estimate(frame, "y", LeastSquares()).estimate, same)


def test_alike_inputs_show_what_the_probe_absorbs(rng):
    """With many inputs, or trends among them, the residuals can look independent."""
    subject = np.arange(40) // 2
    values = rng.normal(size=(20, 41))[subject] + 0.3 * rng.normal(size=(40, 41))
    pairs = pd.DataFrame(values[:, 1:]).assign(y=values[:, 0], tier=[f"t{k}" for k in subject])
    assert reading(pairs) == ("grouped", "tier")
    walks = rng.normal(size=(40, 21)).cumsum(0)
    days = pd.date_range("2020-01-01", periods=40)
    assert reading(pd.DataFrame(walks[:, 1:]).assign(y=walks[:, 0], tag=days)) == ("ordered", "tag")


def test_one_drifting_slope_is_found_among_many(rng):
    X = rng.normal(size=(120, 20))
    y = np.linspace(-2, 2, 120) * X[:, 0] + rng.normal(size=120)
    frame = pd.DataFrame(X).assign(y=y, tag=pd.date_range("2020-01-01", periods=120))
    assert reading(frame) == ("ordered", "tag")


def test_an_array_is_split_by_its_subjects_or_years(scans, walk):
    subject = np.repeat(np.arange(30), 6)
    X = np.column_stack([scans.filter(like="roi"), subject])
    with pytest.warns(UserWarning, match=r"Whole groups are held out: 'X\[:, 10\]'"):
        found = sl.estimate(X, scans.y, KNN())
    assert found.estimate.equals(sl.estimate(X, scans.y, KNN(), groups=subject).estimate)
    X = np.column_stack([np.arange(1900, 2020), walk.a])
    found = sl.estimate(X, walk.y, KNN())
    assert found.estimate.equals(sl.estimate(X, walk.y, KNN(), times=X[:, 0]).estimate)


def test_dependence_that_no_column_marks_stops(scans, walk):
    for X, y in (scans.filter(like="roi"), scans.y), (walk[["a", "b"]], walk.y):
        for given in X, X.to_numpy():
            with pytest.raises(InputError, match=r"times=.*groups=.*independent=True"):
                sl.estimate(given, y, KNN())
        with pytest.warns(UserWarning, match="may not be independent"):
            named = sl.estimate(given, y, KNN(), KFold(5))
        assert named.estimate == sl.estimate(given, y, KNN(), KFold(5), independent=True).estimate


@pytest.mark.filterwarnings("error")
def test_a_sorted_or_designed_array_is_left_alone(rng):
    x = np.linspace(-3, 3, 225)
    y = np.sin(2 * x) + 0.05 * rng.normal(size=225)
    grid = np.indices((15, 15)).reshape(2, -1).T
    arrays = [
        (x, y),
        (np.vander(x, 5), y),
        (np.column_stack([np.sin(x), np.cos(x), np.cos(3 * x)]), y),
        (grid, np.sin(grid[:, 0] / 2) * grid[:, 1] + rng.normal(size=225)),
        load_iris(return_X_y=True),
    ]
    for X, target in arrays:
        assert sl.estimate(X, target, KNN()).dependence.startswith("The rows are taken as indep")


def test_an_array_column_that_gives_the_target_away_is_named(plain):
    X = plain[["a", "b"]].to_numpy()
    for y in X[:, 1] > 1, np.exp(X[:, 1]):
        with pytest.warns(UserWarning, match=r"read off 'X\[:, 1\]'"):
            sl.estimate(X, y, KNN())


@pytest.mark.filterwarnings("error")
def test_a_settled_dataset_is_not_examined_again(scans):
    X = scans.filter(like="roi").to_numpy()
    data = replace(of_table(from_frame(X, scans.y)).data, scores=True)
    same = sl.estimate(X, scans.y, LogisticRegression([0.1, 1]), KFold(5), "log", independent=True)
    found = estimates_on(data, LogisticRegression([0.1, 1]), KFold(5), "log")
    assert found.tolist() == same.estimate.values.ravel().tolist()


def test_few_levels_are_subjects_only_if_named_so_or_near_copies(plain, rng):
    level = np.arange(120) // 20
    frame = plain.assign(y=plain.y + 3 * (level % 2))
    labels = np.char.add("k", level.astype(str))
    assert reading(frame.assign(diet=labels)) == ("independent", None)
    assert reading(frame.assign(batch=labels)) == ("ambiguous", "batch")
    assert reading(plain.assign(batch=labels)) == ("independent", None)
    copies = 0.2 * plain + rng.normal(size=(6, 3))[level]
    assert reading(copies.assign(tier=labels)) == ("ambiguous", "tier")


def test_names_that_seldom_repeat_are_subjects_only_if_near_copies(rng):
    name = rng.integers(400, size=600)
    names = np.char.add("n", name.astype(str))
    shared = rng.normal(size=(400, 3))[name]
    own = pd.DataFrame(rng.normal(size=(600, 3)), columns=["a", "b", "y"])
    first_names = own.assign(y=own.y + 0.7 * shared[:, 2], wer=names)
    assert reading(first_names) == ("independent", None)
    for column in names, name:
        assert reading((0.3 * own + shared).assign(wer=column)) == ("grouped", "wer")


def test_a_trend_that_seldom_turns_is_a_series(rng):
    growth = pd.DataFrame((1.7 + rng.normal(size=(150, 3))).cumsum(0), columns=["a", "b", "y"])
    assert reading(growth)[0] == "ambiguous"


def test_a_curve_that_the_probe_misses_is_no_series(rng):
    """The file is sorted by kind, and within each by the dose."""
    kind = np.repeat([0, 1, 2], 40)
    for dose in np.tile(np.repeat(np.arange(8), 5), 3), np.sort(rng.uniform(0, 7, (3, 40))).ravel():
        y = np.exp(-dose) + 0.03 * rng.normal(size=120)
        assert reading(pd.DataFrame({"kind": kind, "dose": dose, "y": y})) == ("independent", None)


def test_a_numbered_category_is_no_date(plain, rng):
    status = rng.choice(["1. Single", "2. Married", "3. Separated"], 120)
    assert "status" in from_frame(plain.assign(status=status), "y").columns
    day = rng.choice(["1. Mar", "2. March", "3. Sept."], 120)
    assert "day" not in from_frame(plain.assign(day=day), "y").columns


def test_numbered_subjects_with_uneven_visits_and_a_rare_outcome_are_found(rng):
    found = []
    for _ in range(30):
        subject = rng.integers(20, size=120)
        values = 3 * rng.normal(size=(20, 6))[subject] + rng.normal(size=(120, 6))
        y = values[:, 0] > np.quantile(values[:, 0], 0.9)
        frame = pd.DataFrame(values[:, 1:]).add_prefix("x").assign(tier=subject, y=1 * y)
        found.append(reading(frame)[1])
    assert found.count("tier") >= 26
