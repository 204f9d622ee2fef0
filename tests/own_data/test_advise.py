"""Advice, and the two verbs for the user's own table."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sklearn import linear_model, model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from synthetic_results import results_of

import simlab as sl
from simlab.advice import lookalikes, planned
from simlab.advice.ranking import rank
from simlab.advice.source import scikit_learn_line, source
from simlab.cli import main
from simlab.estimators import HoldOut, KFold, LeaveOneOut
from simlab.generators import Linear
from simlab.learners import LeastSquares, Ridge, Scaled
from simlab.report.studyfile import load
from simlab.tables import from_frame
from simlab.tuning.tuned import Tuned


@pytest.fixture(scope="module")
def frame():
    rng, n = np.random.default_rng(0), 80
    frame = pd.DataFrame({"dose": rng.lognormal(size=n), "age": rng.normal(50, 9, n)})
    frame["arm"] = rng.choice(["a", "b"], n)
    frame["score"] = frame.age / 9 + (frame.arm == "a") + rng.normal(size=n)
    return frame


def command(capsys, *words):
    with pytest.raises(SystemExit) as stopped:
        main([str(word) for word in words])
    return stopped.value.code, "".join(capsys.readouterr())


def test_lookalikes_resemble_the_table_without_copying_it(frame):
    table, noise = from_frame(frame, "score"), {}
    for label, population in lookalikes(table).items():
        assert len(np.unique(population.X[:, 1])) == len(population.X)
        assert set(population.X[:, 2]) == {0, 1}
        assert np.median(population.X[:, 0]) == pytest.approx(frame.dose.median(), rel=0.15)
        assert population.y.std() == pytest.approx(frame.score.std(), rel=0.15)
        noise[label] = sl.estimate(population.X, population.y, Ridge(), KFold(2)).estimate.item()
    real = sl.estimate(frame, "score", LeastSquares(), LeaveOneOut()).estimate.item()
    assert noise["linear, stronger signal"] < real < 1.1 * noise["linear, weaker signal"]


def test_lookalikes_keep_the_class_shares(frame):
    labels = np.where(frame.score > frame.score.quantile(0.75), "high", "low")
    for population in lookalikes(from_frame(frame.drop(columns="score"), labels)).values():
        assert np.mean(population.y == "high") == pytest.approx(0.25, abs=0.03)


def test_a_planned_signal_is_the_share_explained():
    for label, ratio in {"linear, weaker signal": 2 / 3, "linear, stronger signal": 1.5}.items():
        population = planned(50, 4, 0.5)[label]
        error = sl.estimate(population.X, population.y, LeastSquares(), KFold(2)).estimate.item()
        assert error == pytest.approx(1 / (1 + ratio), rel=0.1)


def test_ranking_prefers_the_cheapest_tie_and_reports_dissent():
    estimators = {"cheap": KFold(2), "dear": KFold(10), "poor": HoldOut(), "mixed": KFold(3)}
    results = sl.Study([Linear(1), Linear(2)], 20, Ridge(), estimators, 400).run(workers=1)

    def ranked(scales):
        sizes = xr.DataArray(scales, dims=("generator", "estimator"))
        errors = sizes * xr.DataArray(np.random.default_rng(0).normal(size=400), dims="replicate")
        made = (results.true_error + errors).transpose(*results.estimate.dims)
        return rank(results.assign(estimate=made))

    agreed = ranked([[1.02, 1, 2, 1.2], [10.2, 10, 20, 12]])
    assert (agreed.best, agreed.ties, agreed.dissent) == ("cheap", ["dear"], {})
    assert list(agreed.table.index) == ["dear", "cheap", "mixed", "poor"]
    split = ranked([[1.2, 1, 2, 0.8], [12, 10, 20, 20]])
    assert (split.best, split.dissent) == ("dear", {"Linear(p=1)": "mixed"})


@pytest.mark.parametrize("labels", [None, ("b", "=a"), (2, 1), (0.5, 1.5), (True, False)], ids=str)
def test_the_study_file_repeats_the_advice(frame, tmp_path, labels):
    if labels:
        frame = frame.assign(score=np.where(frame.score > 6, *labels))
    task = "classification" if labels else "regression"
    advice = sl.advise(frame, "score", Scaled(Ridge(2)), task=task, replicates=12, workers=1)
    assert str(advice).startswith("Use ") and "cross_val_score" in str(advice)
    page, file = advice.write(tmp_path)
    assert ("expect its estimate" if labels else "within a factor of") in page.read_text()
    (study,) = load(file).studies.values()
    assert study.methods.estimators == advice.study.methods.estimators
    np.testing.assert_allclose(study.run(workers=1).estimate, advice.results.estimate)


def test_source_rebuilds_a_learner():
    own, theirs = (
        Tuned(Ridge([0.123456789, 2])),
        make_pipeline(StandardScaler(), linear_model.Ridge(3)),
    )
    imports, names = set(), {}
    code = source([own, theirs], imports)
    exec("\n".join(imports), names)
    assert eval(code, names)[0] == own and str(eval(code, names)[1]) == str(theirs)


@pytest.mark.parametrize("scheme", [HoldOut(), KFold(5), KFold(4, 3), LeaveOneOut()])
def test_the_scikit_learn_line_runs_the_scheme(frame, scheme):
    X, y = frame[["age"]], frame.score
    names = vars(model_selection) | {"model": linear_model.Ridge(), "X": X, "y": y}
    line, ours = scikit_learn_line(scheme, "squared"), sl.estimate(X, y, Ridge(), scheme)
    assert len(eval(line.removesuffix(".mean()"), names)) == ours.fits.item()
    if scheme == LeaveOneOut():
        assert eval(line, names) == pytest.approx(ours.estimate.item())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["estimate", "--target", "scor", "--learner", "ridge"], "Did you mean 'score'"),
        (["estimate", "--target", "score", "--learner", "rige"], "Did you mean 'ridge'"),
        (["estimate", "--target", "score", "--learner", "lda"], "--task classification"),
        (["estimate", "--target", "score", "--learner", "knn", "--param", "j=1"], "--param"),
        (["advise", "--learner", "ridge"], "--target"),
        (["advise", "--target", "score", "--learner", "ridge", "--groups", "arm"], "at least 5"),
    ],
)
def test_mistakes_are_named(frame, tmp_path, capsys, words, message):
    frame.to_csv(file := tmp_path / "t.csv", index=False)
    code, printed = command(capsys, *words, file)
    assert code == 2 and message in printed


def test_sites_are_refused_in_python_and_not_offered_by_the_command(frame, capsys):
    sites = np.random.default_rng(0).random((len(frame), 2))
    with pytest.raises(sl.InputError, match="does not imitate a map"):
        sl.advise(frame, "score", Ridge(), sites=sites)
    printed = command(capsys, "advise", "--help")[1]
    assert "--time" in printed and "--sites" not in printed


def test_advise_command_with_and_without_a_file(frame, tmp_path, capsys):
    frame.to_csv(file := tmp_path / "t.csv", index=False)
    for index, words in enumerate([
        [file, "--target", "score", "--learner", "least-squares", "--drop", "dose"],
        ["--n", 30, "--p", 3, "--signal", 0.4, "--learner", "lda"],
    ]):  # fmt: skip
        out = tmp_path / str(index)
        code, printed = command(capsys, "advise", *words, "--replicates", 10, "--out", out)
        assert code == 0 and "Use " in printed and (out / "report.html").exists()
        assert len(load(out / "study.py").studies["study"].generators) == 4
        assert not (out / "data.csv").exists()


def test_ranking_counts_bias_as_well_as_spread():
    noise = np.random.default_rng(0).normal(size=500)
    results = results_of(np.stack([0.1 * noise + 3, noise]), 0.0)
    assert rank(results.assign(fits=(("n", "estimator"), [[1, 10]]))).best == "b"


def test_auc_is_simulated_fold_by_fold_as_the_printed_line_scores_it():
    advice = sl.advise(None, None, Ridge(), "auc", n=60, p=2, signal=0.3, replicates=10, workers=1)
    assert advice.study.methods.estimators["5-fold"] == KFold(5, stratify=True, average="folds")
