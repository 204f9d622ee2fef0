import json
import shlex

import numpy as np
import pytest
import xarray as xr
from scipy import special
from small_studies import Picky, small

from simlab import InputError, Study
from simlab.cli import main
from simlab.estimators import KFold, LeaveOneOut
from simlab.generators import Curve, Linear, Logistic
from simlab.learners import LeastSquares, Ridge

FILE = """
import simlab as sl
from simlab.estimators import KFold
from simlab.generators import Linear
from small_studies import Picky
a = sl.Study({"it's": Linear(p=2), "b": Linear(p=3)}, [9, 12], Picky(), KFold(3), 20)
b = sl.Study(Linear(p=2), 9, Picky(), KFold(3), 1)
"""


def grid():
    generators = {"line": Linear(p=2), "curve": Curve(lambda x: x * x)}
    learners = {"ls": LeastSquares(), "ridge": Ridge(alpha=[1, 2]), "picky": Picky()}
    estimators = {"cv": KFold(3), "loo": LeaveOneOut()}
    return small(generators=generators, n=[9, 12], learners=learners, estimators=estimators)


def printed(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main([*map(str, arguments)])
    assert not stop.value.code
    return capsys.readouterr().out


def test_a_plan_counts_fits_and_names_shortcuts_and_truths():
    plan = grid().plan(workers=1)
    assert plan.fits == 2 * 20 * 4 * ((3 + 9 + 1) + (3 + 12 + 1))
    assert plan.shortcuts["picky"] == "refit" != plan.shortcuts["ls"]
    assert plan.truths["ls"] == ["closed form", "quadrature"]
    assert plan.seconds > 0 and plan.memory > grid().nbytes


def test_a_replay_has_the_bits_of_the_run():
    results = grid().run(workers=1).sel(generator="curve", n=12, replicate=17)
    replay = grid().replay(17, generator="curve", n=12)
    for name in ("estimate", "true_error", "status"):
        xr.testing.assert_identical(replay.results[name], results[name])


def test_a_replays_data_and_splits_give_its_estimate_by_hand(tmp_path):
    replay = grid().replay(5, generator="line", n=9)
    X, y = np.column_stack([np.ones(9), replay.X]), replay.y
    errors = np.array([
        y[test] - X[test] @ np.linalg.lstsq(X[train], y[train])[0]
        for train, test in replay.splits("cv")
    ])  # fmt: skip
    estimate = replay.results.estimate.sel(learner="ls", estimator="cv").item()
    assert np.mean(errors**2) == pytest.approx(estimate)
    fits = replay.fits("ls", "cv")
    np.testing.assert_allclose((fits.y - fits.predictions[..., 0])[0, :, 0], errors)
    fitted = replay.model("ls").predict_rows(None).ravel()
    np.testing.assert_allclose(fitted, X @ np.linalg.lstsq(X, y)[0])
    replay.save(tmp_path / "new" / "one.npz")
    with np.load(tmp_path / "new" / "one.npz") as saved:
        assert (saved["y"] == y).all() and (saved["train/cv"] + saved["test/cv"] == 1).all()


@pytest.mark.parametrize(
    "given", [{"n": 9}, {"generator": "line"}, {"generator": "lime", "n": 9}, {"replicate": -1}]
)
def test_a_replay_must_name_a_scenario_of_the_study(given):
    with pytest.raises(InputError):
        grid().replay(**given)


def test_a_failure_prints_the_call_that_replays_it(caplog):
    study = grid()
    first = json.loads(study.run(workers=1).attrs["failures"])[0]
    replay = eval(caplog.text.split("the first: ")[1], {"study": study})
    assert json.loads(replay.results.attrs["failures"]) == [first | {"count": 1}]


def test_the_command_line_plans_and_replays(tmp_path, capsys, caplog):
    from simlab.report.studyfile import load

    (file := tmp_path / "my study.py").write_text(FILE)
    assert "Study 'b'" in printed(capsys, "plan", file)
    load(file).study("a").run(workers=1)
    command = shlex.split(caplog.text.split("the first: ")[1])
    assert "failed: ValueError: too large" in printed(capsys, *command[1:])


class Contrary:
    """Its probabilities rank the rows in the opposite order to its decision function."""

    def fit(self, X, y):
        pass

    def predict(self, X):
        return X[:, 0] > 0

    def decision_function(self, X):
        return X[:, 0]

    def predict_proba(self, X):
        return special.softmax(X[:, :1] * [1, -1], axis=1)


@pytest.mark.parametrize("loss", ["auc", "brier"])
def test_a_replays_fits_have_the_scores_that_the_loss_was_taken_on(loss):
    study = Study(Logistic(2), 40, Contrary(), KFold(5), 1, loss=loss)
    replay = study.replay()
    pooled = replay.fits().pooled(study.methods.losses[loss], 1)
    assert pooled.item() == pytest.approx(replay.results.estimate.item())
