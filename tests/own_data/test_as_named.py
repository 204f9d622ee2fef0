"""What is said of named estimators, and of named columns, is true of what ran."""

import warnings

import numpy as np
import pandas as pd
import pytest

import simlab as sl
from simlab import estimators as e
from simlab.learners import Columns, LeastSquares, LogisticRegression, Ridge, Tuned
from simlab.own_data import validate

RNG = np.random.default_rng(0)
GROUPS = np.arange(120) // 6
X = RNG.normal(size=(20, 2))[GROUPS] + 0.3 * RNG.normal(size=(120, 2))
Y = 3 * X[:, 0] + RNG.normal(size=20)[GROUPS] + 0.2 * RNG.normal(size=120)
FRAME = pd.DataFrame({"litter": GROUPS, "a": X[:, 0], "b": X[:, 1]})
STATED = {"groups": GROUPS, "times": np.arange(120), "sites": RNG.random((120, 2))}
SECOND = Columns(LeastSquares(), [[1]])


def told(*arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = sl.estimate(*arguments, **options)
    return found.dependence, " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize(
    ("role", "estimator", "departs", "warned"),
    [
        ("groups", e.KFold(5), False, False),
        ("groups", e.Bootstrap632(5), False, False),
        ("groups", e.Training(), False, False),
        ("groups", e.BlockedKFold(5), False, False),  # its blocks end where groups do
        ("groups", e.BlockedKFold(7), True, True),  # only its first does
        ("groups", e.GCV(), True, True),
        ("groups", e.KFold(5, grouped=False), True, False),
        ("times", e.RollingOrigin(0.5, step=20), False, False),
        ("times", e.HoldOut(shuffle=False), False, False),
        ("times", e.AutoInterval(), False, False),
        ("times", e.BlockedKFold(5), True, False),
        ("times", e.KFold(5), True, True),
        ("times", e.OptimismBootstrap(5), True, True),
        ("times", e.Cp(), True, True),
        ("sites", e.SpatialKFold(), False, False),
        ("sites", e.AutoInterval(), False, False),
        ("sites", e.LeaveOneOut(), True, True),
    ],
    ids=str,
)
def test_an_estimator_that_ignores_stated_dependence_is_named(role, estimator, departs, warned):
    dependence, said = told(X, Y, LeastSquares(), {"mine": estimator}, **{role: STATED[role]})
    assert ("except by mine" in dependence) == departs
    assert ("mine was run as named" in said) == warned


@pytest.mark.parametrize("estimator", [e.GCV(), e.BlockedKFold(7), e.KFold(5, grouped=False)])
def test_so_is_one_that_ignores_found_dependence(estimator):
    _, said = told(FRAME, Y, LeastSquares(), {"mine": estimator, "cv": e.KFold(5)})
    assert "held out, except by mine: 'litter'" in said and "mine was run as named" in said


def test_the_default_estimators_that_split_otherwise_are_named():
    said = told(X, Y, LeastSquares(), sites=STATED["sites"])
    assert said == ("Whole regions are held out, except by holdout, cv10 and loo.", "")


def test_a_tuned_estimate_is_judged_by_the_tuners_splits():
    path = Ridge([1, 10])
    for learner, shuffles in (Tuned(path), False), (Tuned(path, e.KFold(5)), True):
        _, said = told(X, Y, learner, e.TunedEstimate(), times=STATED["times"])
        assert ("trains on later rows" in said) == shuffles


@pytest.mark.parametrize(
    ("estimator", "loss", "warned"),
    [
        (e.KFold(10), "auc", True),
        (e.LeaveOneOut(), "average_precision", True),
        (e.KFold(10), "brier", False),
        (e.KFold(5, stratify=True, average="folds"), "auc", False),
        (e.Rebalanced(e.LeaveOneOut()), "auc", False),
        (e.AutoInterval(), "auc", False),
        (None, "auc", False),
    ],
    ids=str,
)
def test_pooled_scores_are_warned_of(estimator, loss, warned):
    _, said = told(X, Y > 0, LogisticRegression(), estimator, loss, independent=True)
    assert ("pools the scores" in said) == warned


@pytest.mark.parametrize("learner", [SECOND, Tuned(Columns(LeastSquares(), [[0], [1]]))])
@pytest.mark.parametrize(
    ("call", "role"),
    [*((sl.estimate, role) for role in [None, *STATED]), (validate, None), (sl.advise, "groups")],
)
def test_positions_that_would_move_are_refused(call, role, learner):
    with pytest.raises(sl.InputError, match=r"positions.*'litter' is no input"):
        call(FRAME, Y, learner, **{role: "litter"} if role else {})


def test_positions_that_stay_are_the_frames():
    def estimate(X, learner=SECOND, **options):
        return sl.estimate(X, Y, learner, e.KFold(5), **options).estimate.item()

    expected = pytest.approx(estimate(X[:, 0], LeastSquares(), groups=GROUPS))
    assert estimate(FRAME, groups=GROUPS) == expected
    assert estimate(FRAME, groups="litter", include="litter") == expected
    assert estimate(FRAME[["b", "a", "litter"]], groups="litter") == expected
