"""Look-alikes that keep a table's groups or order, and the check that they fit it."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn import linear_model, model_selection

import simlab as sl
from simlab.advice import UnlikeTable, lookalikes
from simlab.advice.source import scikit_learn_line
from simlab.cli import main
from simlab.estimators import HoldOut, KFold, LeaveOneOut
from simlab.learners import KNN, LDA, LeastSquares
from simlab.own_data.arranging import with_times
from simlab.report.studyfile import load
from simlab.tables import from_frame

QUICK = {"replicates": 10, "workers": 1}


def subjects(noise):
    """Four rows a subject, whose diagnosis has nothing to do with them."""
    rng, subject = np.random.default_rng(0), np.arange(20).repeat(4)
    frame = pd.DataFrame(rng.normal(size=(20, 5))[subject] + noise * rng.normal(size=(80, 5)))
    return frame.add_prefix("x").assign(subject_id=subject, y=np.where(subject % 2, "ill", "well"))


@pytest.fixture(scope="module")
def scans():
    return subjects(0.5)


def series(n):
    x, noise = lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=(2, n)))
    return pd.DataFrame({"day": np.arange(n), "x": x, "y": x + noise})


def test_lookalikes_keep_the_groups(scans):
    law = lookalikes(from_frame(scans, "y", groups="subject_id"))["linear, weaker signal"]
    data = law.draw(np.random.default_rng(0), 25, 80)
    assert (data.groups == scans.subject_id.to_numpy()).all()
    assert (np.ptp(data.y.reshape(25, 20, 4), axis=2) == 0).all()
    within = data.X.reshape(25, 20, 4, 5).var(2, ddof=1).mean()
    assert 1 - within / data.X.var() == pytest.approx(1 / 1.25, abs=0.08)


def test_lookalikes_keep_the_order_and_are_scored_on_what_follows():
    shuffled = series(400).sample(frac=1, random_state=0)
    law = lookalikes(with_times(from_frame(shuffled, "y"), "day"))["linear, weaker signal"]
    rng = np.random.default_rng(0)
    data = law.draw(rng, 200, 50)
    x = data.X[..., 0]
    for values in (x, data.y - x):
        lagged = np.corrcoef(values[:, 1:].ravel(), values[:, :-1].ravel())[0, 1]
        assert lagged == pytest.approx(0.7, abs=0.1)
    ahead = [law.test_points(rng, 500, data.take(slice(r, r + 1))).X.mean() for r in range(200)]
    slope = np.polyfit(x[:, -1], ahead, 1)[0]
    assert slope == pytest.approx(np.mean(0.7 ** np.arange(1, 21)), abs=0.04)


def test_subjects_are_found_and_the_truth_is_on_new_ones(scans, tmp_path):
    advice = sl.advise(scans, "y", KNN(3), **QUICK)
    said = " ".join(str(advice).split())
    assert "on 20 new groups" in said and "The rows are taken as grouped: 'subject_id'" in said
    assert advice.results.true_error.mean() == pytest.approx(0.5, abs=0.1)
    (study,) = load(advice.write(tmp_path)[1]).studies.values()
    np.testing.assert_allclose(study.run(workers=1).estimate, advice.results.estimate)


def test_lookalikes_that_miss_the_tables_own_error_give_no_advice():
    unmarked = subjects(0.2).drop(columns="subject_id")
    with pytest.raises(UnlikeTable, match="none of the 4 look-alikes"):
        sl.advise(unmarked, "y", KNN(3), independent=True, **QUICK)


def test_only_the_lookalikes_that_fit_are_used():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y = np.abs(X).sum(1) + 0.4 * rng.normal(size=100)
    found = sl.advise(X, y, {"knn": KNN(3), "line": LeastSquares()}, **QUICK)
    assert all(label.startswith("flexible") for label in found["knn", "squared"].study.generators)
    assert "Not used: linear" in " ".join(str(found).split())
    assert len(found["line", "squared"].study.generators) > 2


def test_the_positive_class_reaches_the_study_file(scans, tmp_path):
    frame = scans.drop(columns="subject_id").assign(
        y=np.where(scans.x0 + np.arange(80) % 3 > 2, "ill", "well")
    )
    truths = {}
    for positive in ("ill", "well"):
        advice = sl.advise(frame, "y", LDA(), "sensitivity", positive=positive, **QUICK)
        truths[positive] = advice.results.true_error.mean()
    assert truths["ill"] < truths["well"] - 0.1
    (study,) = load(advice.write(tmp_path)[1]).studies.values()
    np.testing.assert_allclose(study.run(workers=1).true_error, advice.results.true_error)


def test_the_command_ranks_ordered_schemes_for_a_series(tmp_path, capsys):
    series(60).to_csv(file := tmp_path / "t.csv", index=False)
    words = (
        f"advise {file} --target y --learner least-squares --time day --replicates 10 --workers 1"
    )
    with pytest.raises(SystemExit):
        main([*words.split(), "--out", str(tmp_path / "out")])
    said = " ".join(capsys.readouterr().out.split())
    assert "the next 20 rows" in said and "times=times" in said and "Split" not in said
    study = load(tmp_path / "out" / "study.py").studies["study"]
    assert "rolling" in study.methods.estimators
    assert list(next(iter(study.generators.values())).deployments()) == ["future"]


@pytest.mark.parametrize("scheme", [HoldOut(), KFold(5), LeaveOneOut()])
def test_the_scikit_learn_line_keeps_groups_whole(scans, scheme):
    given = {"X": scans[["x0"]], "y": scans.x1, "groups": scans.subject_id}
    names = vars(model_selection) | given | {"model": linear_model.LinearRegression()}
    line = scikit_learn_line(scheme, "squared", grouped=True)
    ours = sl.estimate(learner=LeastSquares(), estimators=scheme, **given)
    assert "Group" in line and len(eval(line.removesuffix(".mean()"), names)) == ours.fits.item()


def test_a_hold_out_in_time_is_never_printed_as_a_shuffle():
    assert scikit_learn_line(HoldOut(shuffle=False), "squared") is None
