import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import roc_auc_score

import simlab as sl
from simlab.cli import main
from simlab.core.errors import InputError
from simlab.estimators import AutoInterval, KFold, LeaveOneOut, Training
from simlab.learners import KNN, LDA, Constant, Difference, LeastSquares, LogisticRegression
from simlab.losses import Loss
from simlab.own_data import named_learner, validate
from simlab.own_data.named import LEARNERS
from simlab.own_data.positive import positive_label
from simlab.plots.validation import calibration, mean_curve

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(frame, words):
        frame.to_csv("t.csv", index=False)
        with pytest.raises(SystemExit) as stop:
            main(["estimate", "t.csv", "--target", "y", *words.split()])
        return stop.value.code, " ".join("".join(capsys.readouterr()).split())

    return call


@pytest.fixture
def binary(plain):
    return plain.assign(y=np.where(plain.y > 0, "ill", "well"))


def test_the_command_gives_the_numbers_of_python(command, plain):
    code, printed = command(plain, "--learner least-squares --csv o.csv")
    assert code == 0 and "least-squares beats the baseline" in printed
    assert printed.index("Recommended") < printed.index("Other estimators")
    rows = pd.read_csv("o.csv", index_col="estimator")
    found = sl.estimate(plain, "y", [LeastSquares(), Constant()], [AutoInterval(), LeaveOneOut()])
    (auto, loo), (baseline, _) = found.estimate.values[:, 0]
    assert rows.estimate[["recommended", "loo"]].tolist() == pytest.approx([auto, loo])
    assert rows.baseline["loo"] == pytest.approx(baseline)
    assert rows.true_error_lower["loo"] == pytest.approx(found.lower.values[0, 0, 0])
    assert command(plain, "--learner least-squares --estimator loo --csv o.csv")[0] == 0
    assert pd.read_csv("o.csv").estimator.tolist() == ["loo"]


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_named_learner_beats_the_baseline_unaided(command, binary, learner):
    code, printed = command(binary[:60], f"--learner {learner} --estimator 2-fold --csv o.csv")
    first = next(pd.read_csv("o.csv").itertuples())
    assert code == 0 and first.loss == "zero_one" and first.estimate < 0.35, printed


def test_the_lasso_suits_any_scale(command, plain):
    command(plain.assign(y=plain.y / 1000), "--learner lasso --estimator 2-fold --csv o.csv")
    row = next(pd.read_csv("o.csv").itertuples())
    assert row.estimate < row.baseline / 3


@pytest.mark.parametrize("learner", ["least-squares", "knn", "logistic", "tree"])
@pytest.mark.parametrize("values", [[0, 1], [1, 2, 3], [1.0, 2.0, 3.0]])
def test_one_rule_for_the_task(command, plain, learner, values):
    frame = plain[:30].assign(y=np.resize(values, 30))
    command(frame, f"--learner {learner} --estimator training --csv o.csv")
    model = named_learner(learner, "classification")
    assert pd.read_csv("o.csv").loss[0] == sl.estimate(frame, "y", model, Training()).loss.item()


def test_no_signal_is_no_better_than_the_baseline(command, scans, walk):
    code, printed = command(scans, "--learner knn --estimator 5-fold --csv o.csv")
    assert code == 0 and "does not beat the baseline" in printed and "'maus'" in printed
    assert pd.read_csv("o.csv").baseline.tolist() == [0.5, 0.5, 0.25]
    code, printed = command(walk, "--learner knn --csv o.csv")
    assert "does not beat the baseline" in printed and "10-fold" not in printed


@pytest.mark.parametrize("groups", [1, 8])
def test_a_model_with_a_lag_must_beat_the_naive_forecast(rng, groups):
    walks = rng.normal(size=(groups, 101)).cumsum(1)
    frame = pd.DataFrame({"lag": walks[:, :-1].ravel(), "y": walks[:, 1:].ravel()})
    frame = frame.assign(day=frame.index % 100, unit=frame.index // 100).sample(
        frac=1, random_state=0
    )
    options = {"times": "day", "groups": "unit" if groups > 1 else None}
    (row,) = validate(frame, "y", LeastSquares(), ["training"], **options).headline.itertuples()
    assert row.baseline == pytest.approx(np.square(np.diff(walks)[:, 50:]).mean())
    assert not row.beats_baseline
    unlagged = frame.assign(lag=rng.normal(size=len(frame)))
    found = validate(unlagged, "y", LeastSquares(), ["training"], **options)
    assert found.headline.baseline.item() > 2 * row.baseline


def test_a_far_better_estimate_is_never_called_no_better(command, plain):
    short = plain[:24].assign(
        day=range(24), y=plain.a[:24].cumsum(), a=plain.a[:24].cumsum() + plain.b / 9
    )
    printed = command(short, "--learner least-squares --time day")[1]
    assert "does not clearly beat the baseline: its estimate is better" in printed


def test_verdicts_without_an_interval(command, plain, walk):
    printed = command(plain[:15], "--learner least-squares --learner knn --estimator loo")[1]
    assert "least-squares has a better estimate than the baseline, but no interval" in printed
    assert "untested" in printed and "unclear" not in printed
    printed = command(plain[:15].drop(columns="a"), "--learner polynomial --estimator loo")[1]
    assert "polynomial does not beat the baseline" in printed
    printed = command(walk, "--learner least-squares --loss squared --loss r2")[1]
    assert "For r2: No interval is given" in printed


def test_the_auc_is_not_biased_by_pooling(rng):
    X, y = rng.normal(size=(40, 1)), np.repeat([0, 1], 20)
    blind = LogisticRegression(1e-6)
    assert sl.estimate(X, y, blind, LeaveOneOut(), "auc").estimate.item() < 0.05
    found = sl.estimate(X, y, Constant(), loss="auc").estimate
    assert (found == 0.5).all()
    rows = validate(X, y, Constant(), loss="auc").estimates.loc["auc", "estimate"]
    assert len(rows) == 8 and np.allclose(rows, 0.5)


def test_differences_are_paired_and_allow_for_their_number(plain):
    learners = {"ols": LeastSquares(), "knn": KNN(1), "knn9": KNN(9)}
    found = validate(plain, "y", learners, ["training"], ["squared", "absolute"]).differences
    pair = Difference(LeastSquares(), KNN(1))
    expected = sl.estimate(plain, "y", pair, AutoInterval(1 - 0.05 / 6)).squeeze()
    assert len(found) == 6
    row = found.loc["squared", "ols", "knn"]
    assert row.tolist() == pytest.approx([expected[name].item() for name in row.index])


def test_settings_go_to_the_learners_that_have_them(command, plain):
    words = "--learner knn,ridge,lasso --param k=3 --param lasso.alpha=0.2 --estimator 2-fold"
    _, printed = command(plain, words)
    assert "KNN(k=3)" in printed and "Lasso(alpha=0.2)" in printed and "Tuned(Scaled(R" in printed
    assert "for all 3 together" in printed


def test_the_predictions_are_those_behind_the_headline(binary):
    frame = binary.set_axis(binary.index + 1000)
    found = validate(frame, "y", LDA(), ["training"])
    held = found.predictions()
    assert held.observed.tolist() == frame.y[held.row].tolist()
    error, auc, brier = found.headline.estimate
    assert (held.predicted != held.observed).mean() == pytest.approx(error)
    assert np.mean((held.probability_ill - (held.observed == "ill")) ** 2) == pytest.approx(brier)
    events = (held.observed == "well").to_numpy()
    curve = mean_curve(held.probability_well.to_numpy(), events, held.repeat.to_numpy())
    assert curve.mean() == pytest.approx(auc, abs=0.005)
    assert auc == pytest.approx(roc_auc_score(events, held.probability_well), abs=0.01)
    points = next(line for line in calibration(held).axes[0].lines if line.get_gid())
    assert points.get_ydata().mean() == pytest.approx(events.mean())


def test_outputs_replace_only_their_own_kind(command, binary, tmp_path):
    words = "--learner lda --estimator training --predictions p.csv --roc r.png --calibration c.pdf"
    assert [command(binary, words)[0] for _ in range(2)] == [0, 0]
    (tmp_path / "mine.png").write_text("mine")
    for words in "--roc mine.png", "--csv p.csv", "--predictions t.csv", "--predictions mine.png":
        code, printed = command(binary, f"--learner lda {words}")
        assert code == 2 and "overwrit" in printed
    assert (tmp_path / "mine.png").read_text() == "mine"


def test_estimators_that_ignore_sites_or_times_are_marked(command, walk):
    named = "--learner least-squares --estimator training,5-fold,loo,spatial"
    printed = command(walk, f"{named} --sites a,b")[1]
    assert "5-fold (shuffled)" in printed and "loo (shuffled)" in printed
    assert printed.count("(shuffled)") == 2 and "its interval" not in printed
    printed = command(walk, "--learner least-squares --estimator 5-fold,rolling --time tag")[1]
    assert printed.count("(shuffled)") == 1 and "its interval" in printed
    printed = command(walk, "--learner least-squares --estimator 5-fold --independent")[1]
    assert "shuffled" not in printed


def test_times_and_sites_by_name(command, walk):
    command(walk, "--learner least-squares --time TAG --estimator last-30% --csv o.csv")
    expected = sl.estimate(walk, "y", LeastSquares(), times="tag").estimate.sel(estimator="holdout")
    assert pd.read_csv("o.csv").estimate.item() == pytest.approx(expected.item())
    assert "spatial" in command(walk, "--learner least-squares --sites a,b")[1]
    assert "holds words" in command(walk, "--learner least-squares --sites a,tag")[1]


@pytest.mark.parametrize(
    "labels",
    [["A", "a", "b"], ["01", "1"], ["01", "1", "2", "3"], ["NA", "None"], [2**60, 2**60 + 1]],
)
@pytest.mark.parametrize("form", ["column", "array", "arrays"])
def test_the_users_labels_stay_distinct(plain, labels, form):
    y = np.resize(labels, len(plain))
    X = plain[["a", "b"]]
    given = {"column": (X.assign(y=y), "y"), "array": (X, y), "arrays": (X.to_numpy(), y)}[form]
    seen = set()

    def wrong(observed, predicted):
        seen.update(np.ravel(observed).tolist())
        return (observed != predicted) * 1.0

    found = sl.estimate(*given, KNN(), KFold(2), Loss(wrong))
    assert seen == set(labels) and found.estimate.item() > 0.3


class NeedsIntegers(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_ = np.bincount(X[:, 0], y) / np.bincount(X[:, 0])
        return self

    def predict(self, X):
        return self.means_[X[:, 0]]


def test_integers_reach_a_foreign_model_as_integers():
    X = (np.arange(30) % 3)[:, None]
    assert sl.estimate(X, 1.5 * X[:, 0], NeedsIntegers(), KFold(3)).estimate.item() == 0


def test_the_positive_class_is_matched_as_typed():
    assert positive_label("2.0", (1, 2)) == positive_label("2", (1.5, 2.0)) == 2
    assert positive_label("True", (False, True)) is True
    assert positive_label("1.0", ("1", "1.0")) == "1.0"
    with pytest.raises(InputError, match="'yes'"):
        positive_label("yse", ("no", "yes"))
    with pytest.raises(InputError, match="is for classes"):
        positive_label("1", ())
