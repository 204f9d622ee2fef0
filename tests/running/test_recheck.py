"""A resume notices other numbers, whatever their cause, and lets rounding pass."""

import os

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor
from small_studies import recorded_jobs, small

from simlab import InputError, Study
from simlab.estimators import BlockedKFold, KFold, Training
from simlab.generators import Curve, GaussianClasses, Linear, Sample
from simlab.learners import Ridge
from simlab.report import report_file, run_file
from simlab.running import recheck


def setting():
    return float(os.environ["SETTING"])


@pytest.fixture(autouse=True)
def unset(monkeypatch):
    monkeypatch.setenv("SETTING", "0")


class Shifted:
    def fit(self, X, y):
        self.mean = y.mean() + setting() * (len(y) > 5)

    def predict(self, X):
        return np.full(len(X), self.mean)


class ShiftedAtNine(Shifted):
    def fit(self, X, y):
        self.mean = y.mean() + setting() * (len(y) == 9)


class Tree(DecisionTreeRegressor):
    def predict(self, X):
        return super().predict(X) * (1 + setting())


class NormalEquations:
    """Ill-conditioned. The setting changes only the order of its sums."""

    def fit(self, X, y):
        order = slice(None, None, -1 if setting() else 1)
        A, y = np.vander(X[:, 0] + 4, 6)[order].copy(), y[order].copy()
        self.weights = np.linalg.solve(A.T @ A, A.T @ y)

    def predict(self, X):
        return np.vander(X[:, 0] + 4, 6) @ self.weights


class Tied:
    """Decides by a sum that is 0 but for rounding. The setting changes the order of that sum."""

    def fit(self, X, y):
        centred = X[:, 0] - X[:, 0].mean()
        self.label = int(sum(centred[:: -1 if setting() else 1]) > 0)

    def predict(self, X):
        return np.full(len(X), self.label)


class Unseeded(Shifted):
    def fit(self, X, y):
        self.mean = y.mean() + int.from_bytes(os.urandom(4)) / 2**32 + setting()


def weighted(y, prediction):
    return np.abs(y - prediction) * (1 + setting())


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"learners": {"a": Ridge(), "b": Shifted()}}, "- the learner b gives"),
        ({"learners": {"a": Shifted()}, "n": [3, 4, 12]}, "the learner a .* at n=12"),
        ({"learners": {"a": ShiftedAtNine()}, "n": [6, 9, 30]}, "the learner a .* at n=9"),
        ({"learners": {"a": Ridge(), "tree": Tree()}}, "- the learner tree gives"),
        ({"loss": ["squared", weighted]}, "- the loss weighted gives"),
        (
            {"generators": {"a": Linear(1), "b": Curve(lambda x: setting() * x**2)}},
            "- the generator b gives",
        ),
    ],
)
def test_what_no_fingerprint_sees_is_named(tmp_path, monkeypatch, changes, named):
    small(**changes).run(tmp_path, 1)
    monkeypatch.setenv("SETTING", "0.01")
    with pytest.raises(InputError, match=named):
        small(**changes, replicates=30).run(tmp_path, 1)


@pytest.mark.parametrize(
    "changes",
    [
        {"learners": NormalEquations(), "generators": Curve("sine"), "n": 30},
        {"learners": Tied(), "generators": GaussianClasses(2, 1), "loss": "zero_one"},
    ],
)
def test_rounding_goes_on_however_much_it_moves(tmp_path, monkeypatch, changes):
    study = small(**changes, estimators=[KFold(3), Training()])
    before = study.run(tmp_path, 1)
    monkeypatch.setenv("SETTING", "1")
    moved = study.run(workers=1).estimate / before.estimate - 1
    assert np.abs(moved[..., :3]).max() > 1e-6
    with recorded_jobs() as jobs:
        study.run(tmp_path, 1)
    assert not jobs


def test_a_learner_with_its_own_randomness_is_held_to_its_own_spread(tmp_path, monkeypatch):
    study = small(learners=Unseeded())
    study.run(tmp_path, 1)
    study.run(tmp_path, 1)
    monkeypatch.setenv("SETTING", "50")
    with pytest.raises(InputError, match="other numbers"):
        study.run(tmp_path, 1)


def test_the_recheck_is_a_small_share_of_the_stored_work(tmp_path, monkeypatch):
    study, measured = small(n=[9, 10, 11, 12], replicates=200), []
    study.run(tmp_path, 1)

    class Counting(recheck.Measurer):
        def batch(self, start, data, *rest):
            measured.append(len(data))
            super().batch(start, data, *rest)

    monkeypatch.setattr(recheck, "Measurer", Counting)
    study.run(tmp_path, 1)
    assert sum(measured) == 4 + 1 + 1 + 4  # of 800


def test_a_report_shows_no_stale_numbers(tmp_path, monkeypatch):
    (file := tmp_path / "study.py").write_text(
        "import os\nfrom small_studies import small\n"
        "def loss(y, p): return abs(y - p) + float(os.environ['SETTING'])\n"
        "study = small(loss=[loss, 'squared'], figures={})\n"
    )
    run_file(file, tmp_path / "out")
    file.write_text(file.read_text().replace("[loss, 'squared']", "['squared', loss]"))
    report_file(file, tmp_path / "out")
    monkeypatch.setenv("SETTING", "1")
    with pytest.raises(InputError, match="the loss loss gives other numbers"):
        report_file(tmp_path / "out")


def test_a_study_resumes_although_some_datasets_cannot_be_split(tmp_path):
    def sometimes_three_days(rng, n):
        x, y = rng.normal(size=(2, n + 5))
        days = np.arange(n) % (3 if rng.random() < 0.5 else n)
        return Sample(x[:n], y[:n], times=days, test=(x[n:], y[n:]))

    study = Study(sometimes_three_days, 30, Ridge(1.0), BlockedKFold(5), 200)
    first = study.run(tmp_path, workers=1)
    assert first.estimate.isel(replicate=slice(4)).isnull().any()  # among those that are rechecked
    assert study.run(tmp_path, workers=1).identical(first)
