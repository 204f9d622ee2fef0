"""`python -m benchmarks.wide [WORD ...]`: shapes that nobody tuned for, beside a plain loop.

The loop fits a scikit-learn model with its default solver to the same splits, and predicts the
same rows. It is timed on as many splits of each scheme as fit in a moment, and scaled up. Beside
`Study.run` it also draws the data and fits all rows, and predicts as many test points as simlab
needed: none where the truth has a closed form. Times are CPU times on one core, once compiled.

simlab solves the lasso and logistic regression to about 1e-10, and scikit-learn stops at 1e-4. To
match their accuracy the loop gets `tol=1e-10`, and the fastest solver whose predictions for one
split are then within 1e-6 of simlab's; if none is, the closest. The other loops are exact already.
"""

import math
import sys
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import linear_model as lm
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

import simlab as sl
from benchmarks.harness import seconds
from simlab import estimators as es
from simlab import generators as gen
from simlab import learners as le
from simlab.core.data import Array, Data
from simlab.engine.scenario import Scenario
from simlab.schemes import Plan

MOMENT = 0.15  # seconds
LARGE = 10**6  # entries of X, from which the peak memory is measured
AGREEMENT = 1e-6  # of predicted values or probabilities
CONVERGED = {"tol": 1e-10, "max_iter": 100_000}

Pair = tuple[Any, Any]  # a learner, and the same in scikit-learn


@dataclass(frozen=True)
class Case:
    name: str
    pair: Pair
    generator: Any
    n: int
    estimator: Any
    keep: tuple[str, ...] = ()

    def study(self, replicates: int) -> sl.Study:
        given = self.generator, self.n, self.pair[0], self.estimator
        return sl.Study(*given, replicates, keep=self.keep)


def ridge(alpha: float = 1.0) -> Pair:
    return le.Ridge(alpha), lm.Ridge(alpha)


def lasso(alpha: float) -> Pair:
    return le.Lasso(alpha), lm.Lasso(alpha)


def logistic(C: float = 1.0) -> Pair:
    return le.LogisticRegression(C), lm.LogisticRegression(C=C)


def polynomial(degree: int) -> Pair:
    return le.Polynomial(degree), make_pipeline(PolynomialFeatures(degree), lm.LinearRegression())


def scaled(pair: Pair) -> Pair:
    return le.Scaled(pair[0]), make_pipeline(StandardScaler(), pair[1])


def imputed(pair: Pair) -> Pair:
    return le.Imputed(pair[0]), make_pipeline(SimpleImputer(), pair[1])


def tuned(make: Callable[[Any], Pair], parameter: str, path: Array) -> Pair:
    search = GridSearchCV(make(path[0])[1], {parameter: path}, cv=5)
    return sl.Tuned(make(path)[0], es.KFold(5)), search


def dense(p: int, rho: float = 0.0) -> gen.Linear:
    return gen.Linear(p, np.full(p, 2 / math.sqrt(p)), rho=rho)


def classes(p: int, rho: float = 0.0) -> gen.Logistic:
    return gen.Logistic(p, np.full(p, 1 / math.sqrt(p)), rho=rho)


def one_hot(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    """Twenty factors of ten levels each, all of them coded."""
    X = np.eye(10)[rng.integers(10, size=(n, 20))].reshape(n, -1)
    return X, X[:, ::7].sum(1) - 2.9 + rng.standard_normal(n)


def one_hot_classes(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    X, y = one_hot(rng, n)
    return X, 1 * (y > 0)


def grouped(rng: np.random.Generator, n: int) -> tuple[Array, Array, Array]:
    X, groups = rng.standard_normal((n, 10)), rng.integers(n // 10, size=n)
    return X, X[:, 0] + rng.standard_normal(n)[groups], groups


OLS = le.LeastSquares(), lm.LinearRegression()
LDA = le.LDA(), LinearDiscriminantAnalysis()
KNN = le.KNN(5), KNeighborsClassifier(5)
KNN_MEAN = le.KNN(5), KNeighborsRegressor(5)
HOLD, FIVE, TEN, LOO = es.HoldOut(), es.KFold(5), es.KFold(10), es.LeaveOneOut()
BOOT, PATH = es.Bootstrap632Plus(50), np.geomspace(0.01, 1, 5)
FIVE_CLASSES = gen.GaussianClasses(50, classes=5)

CASES = [
    Case("least squares, hold-out", OLS, dense(1), 20, HOLD),
    Case("least squares, hold-out", OLS, dense(100), 20_000, HOLD),
    Case("least squares, 7 unequal folds", OLS, dense(500), 2000, es.KFold(7)),
    Case("least squares, 10-fold", OLS, dense(5000), 200, TEN),
    Case("least squares, .632+", OLS, dense(200), 500, BOOT),
    Case("least squares, one-hot, 5-fold", OLS, one_hot, 2000, FIVE),
    Case("least squares, Bates interval", OLS, dense(20), 200, es.BatesInterval()),
    Case("ridge, hold-out", ridge(), dense(1000), 2000, HOLD),
    Case("ridge, 5-fold", ridge(), dense(1000), 5000, FIVE),
    Case("ridge, 5-fold", ridge(), dense(5000), 1000, FIVE),
    Case("ridge, .632+", ridge(), dense(2000), 200, BOOT),
    Case("ridge, .632+", ridge(), dense(300), 1000, BOOT),
    Case("ridge, one-hot, 5-fold", ridge(), one_hot, 2000, FIVE),
    Case("ridge, groups, 5-fold", ridge(), grouped, 500, FIVE),
    Case("ridge, 10 x 10-fold, trained", ridge(), dense(20), 200, es.KFold(10, 10), ("trained",)),
    Case("ridge, 10-fold, trained", ridge(), dense(500), 1000, TEN, ("trained",)),
    Case("ridge, scaled, LOO", scaled(ridge()), dense(20), 200, LOO),
    Case("ridge, scaled, 10-fold", scaled(ridge()), dense(300), 2000, TEN),
    Case("ridge, scaled, 10-fold", scaled(ridge()), dense(2000), 100, TEN),
    Case("ridge, hold-out", ridge(), dense(50), 20_000, HOLD),
    Case("ridge, imputed, 10-fold", imputed(ridge()), dense(50), 5000, TEN),
    Case("ridge, tuned, 5-fold", tuned(ridge, "alpha", PATH), dense(200), 500, FIVE),
    Case("cubic, 10-fold", polynomial(3), dense(10), 2000, TEN),
    Case("quadratic, .632+", polynomial(2), dense(10), 300, BOOT),
    Case("lasso, hold-out", lasso(0.05), dense(100), 20_000, HOLD),
    Case("lasso, 10-fold", lasso(0.02), dense(500), 1000, TEN),
    Case("lasso, 10-fold", lasso(0.02), dense(1000), 5000, TEN),
    Case("lasso, 10-fold", lasso(0.1), gen.Linear(5000, [1] * 10), 200, TEN),
    Case("lasso, correlated, .632+", lasso(0.05), dense(100, 0.8), 500, BOOT),
    Case("lasso, one-hot, 5-fold", lasso(0.005), one_hot, 2000, FIVE),
    Case("lasso, 10-fold", lasso(0.01), dense(1000), 500, TEN),
    Case("lasso, 5-fold", lasso(0.02), dense(50), 20_000, FIVE),
    Case("lasso, scaled, LOO", scaled(lasso(0.05)), dense(20), 200, LOO),
    Case("lasso, tuned, 5-fold", tuned(lasso, "alpha", PATH), dense(50), 200, FIVE),
    Case("logistic, hold-out", logistic(), classes(1), 20, HOLD),
    Case("logistic, hold-out", logistic(), classes(20), 20_000, HOLD),
    Case("logistic, 5-fold", logistic(), classes(100), 20_000, FIVE),
    Case("logistic, 10-fold", logistic(), classes(200), 1000, TEN),
    Case("logistic, correlated, 10-fold", logistic(), classes(200, 0.8), 1000, TEN),
    Case("logistic, 5-fold", logistic(), classes(1000), 2000, FIVE),
    Case("logistic, 10-fold", logistic(), classes(5000), 100, TEN),
    Case("logistic, unpenalised, 10-fold", logistic(math.inf), classes(200), 2000, TEN),
    Case("logistic, separated, 5-fold", logistic(math.inf), classes(500), 1000, FIVE),
    Case("logistic, one-hot, 5-fold", logistic(), one_hot_classes, 2000, FIVE),
    Case("logistic, 5 classes, 10-fold", logistic(), FIVE_CLASSES, 2000, TEN),
    Case("logistic, scaled, LOO", scaled(logistic()), classes(20), 200, LOO),
    Case("logistic, scaled, 10-fold", scaled(logistic()), classes(200), 1000, TEN),
    Case("logistic, scaled, 5 classes", scaled(logistic()), FIVE_CLASSES, 500, TEN),
    Case("logistic, tuned, 5-fold", tuned(logistic, "C", PATH), classes(20), 200, FIVE),
    Case("LDA, hold-out", LDA, classes(100), 20_000, HOLD),
    Case("LDA, 10-fold", LDA, classes(5000), 100, TEN),
    Case("LDA, 5 classes, .632+", LDA, FIVE_CLASSES, 500, BOOT),
    Case("kNN, hold-out", KNN_MEAN, dense(1), 20_000, HOLD),
    Case("kNN, 5-fold", KNN, classes(20), 10_000, FIVE),
    Case("kNN, hold-out", KNN, classes(5000), 500, HOLD),
    Case("kNN, 10-fold, trained", KNN, classes(5), 500, TEN, ("trained",)),
    Case("kNN, scaled, 10-fold", scaled(KNN), classes(10), 5000, TEN),
    Case("kNN, scaled, LOO", scaled(KNN), classes(20), 200, LOO),
]


def loop(model: Any, X: Array, y: Array, plan: Plan, everywhere: bool, points: Array) -> float:
    """Seconds for all of a plan's fits and predictions, from those of its first splits."""

    def fit(train: Array, test: Array) -> None:
        fitted = clone(model).fit(X[train], y[train])
        for rows in (X if everywhere else X[test[: len(test) * (not plan.is_full)]], points):
            if len(rows):
                fitted.predict(rows)

    times: list[float] = []
    while len(times) < 2 or sum(times) < MOMENT:
        at = len(times) % plan.shape[1]
        (split,) = plan[:, at : at + 1].indices()
        times.append(seconds(lambda split=split: fit(*split)))  # type: ignore[misc]
    return float(np.mean(times[1:])) * plan.shape[1]


def converged(model: Any, data: Data) -> dict[str, Any]:
    """By solver, copies of the model at a tight tolerance; none if it does not iterate."""
    parts = {"": model} | {f"{name}__": part for name, part in model.get_params().items()}
    solvers = ["lbfgs", "newton-cg"] + (["newton-cholesky"] if data.p < data.n else [])
    for prefix, part in parts.items():
        tight = {prefix + name: value for name, value in CONVERGED.items()}
        if isinstance(part, lm.Lasso):
            return {"descent": clone(model).set_params(**tight)}
        if isinstance(part, lm.LogisticRegression):
            return {s: clone(model).set_params(**tight, **{f"{prefix}solver": s}) for s in solvers}
    return {}


def trial(pair: Pair, data: Data, plan: Plan) -> tuple[float, float]:
    """The largest gap between the two sides' predictions for one split, and the loop's seconds."""
    learner, model = pair
    if isinstance(model, GridSearchCV):  # the two draw different inner folds
        learner, model = learner.inner.at(0), model.estimator
    data = replace(data, scores=data.classes > 0)
    X, y = data.X[0], data.y[0]
    ((train, test),) = plan[:, :1].indices()
    ours = learner.prepare(data).fit(plan[:, :1]).predict(X[None, None, test])[0, 0, 0]
    took = seconds(lambda: model.fit(X[train], y[train]))
    if data.classes:
        return np.abs(ours[:, 1:] - model.predict_proba(X[test])).max(), took
    return np.abs(ours[:, 0] - model.predict(X[test])).max(), took


def matched(pair: Pair, data: Data, plan: Plan) -> tuple[Any, str]:
    """The model that matches simlab's accuracy, and how well it and the default do."""
    learner, default = pair
    if not (models := converged(default, data)):
        return default, ""
    trials = {solver: trial((learner, model), data, plan) for solver, model in models.items()}
    solver = min(trials, key=lambda s: (max(trials[s][0], AGREEMENT), trials[s][1]))
    before = trial(pair, data, plan)[0]
    return models[solver], f"{solver}: {trials[solver][0]:.0e}, from {before:.0e}"


@dataclass(frozen=True)
class Row:
    """Seconds a dataset. The ratios are at matched accuracy unless they say otherwise."""

    name: str
    shape: str
    theirs: float
    ours: float
    default_ratio: float
    estimate_ratio: float
    accuracy: str
    peak: str

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        times = [f"{1e3 * t:,.{int(t < 0.01)}f}" for t in (self.theirs, self.ours)]
        ratios = self.ratio, self.default_ratio, self.estimate_ratio
        shown = [f"{r:,.{int(r < 10) + int(r < 0.1)}f}" for r in ratios]
        cells = [self.name, self.shape, *times, *shown, self.accuracy, self.peak]
        return f"| {' | '.join(cells)} |"


def row(case: Case) -> Row:
    study = case.study(1)
    (generator,), (estimator,) = study.generators.values(), study.methods.estimators.values()
    scenario = Scenario(generator, case.n, study.seed, study.test_points)
    data = scenario.data(range(1))
    X, y = data.X[0], data.y[0]
    groups = None if data.groups is None else data.groups[0]
    plans = scenario.plans(study.methods.schemes, range(1), data)

    def estimate() -> None:
        sl.estimate(X, y, case.pair[0], case.estimator, groups=groups)

    if X.size >= LARGE:
        study.run(workers=1)  # so that compiling is not traced
        tracemalloc.start()
    results = study.run(workers=1)
    peak = f"{tracemalloc.get_traced_memory()[1] / X.nbytes:.0f}" if X.size >= LARGE else ""
    tracemalloc.stop()
    assert results.estimate.notnull().all(), f"{case.name} failed"
    alone = float(np.median([seconds(estimate) for _ in range(3)]))
    many = case.study(math.ceil(MOMENT / alone))
    ours = float(np.median([seconds(lambda: many.run(workers=1)) for _ in range(3)]))
    ours /= many.replicates

    rng = np.random.Generator(np.random.SFC64(0))
    size = case.n + (study.test_points if results.true_error_se.any() else 0)
    points = generator.draw(rng, 1, size).X[0, case.n :]
    drawing = seconds(lambda: generator.draw(rng, 1, size))
    needs = {need.scheme.key: need.everywhere for need in estimator.needs()}
    scored = points if case.keep else X[:0]

    def loop_times(model: Any) -> tuple[float, float]:
        """For the estimate alone, and for all that a study does."""
        fits = sum(loop(model, X, y, plans[key], wide, scored) for key, wide in needs.items())
        return fits, drawing + fits + loop(model, X, y, Plan.full(1, case.n), False, points)

    model, accuracy = matched(case.pair, data, plans[next(iter(needs))])
    fits, theirs = loop_times(model)
    default = loop_times(case.pair[1])[1] if accuracy else theirs
    shape = f"{case.n:,} x {data.p:,}"
    return Row(case.name, shape, theirs, ours, default / ours, fits / alone, accuracy, peak)


def main(words: list[str]) -> None:
    heads = ["case", "n x p", "loop, ms", "`Study.run`, ms", "ratio", "at the default `tol`"]
    heads += ["ratio for `estimate`", "solver: gap in predictions", "peak memory / X"]
    print("|", " | ".join(heads), "|\n|" + " --- |" * len(heads))
    rows = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for case in CASES:
            if not words or any(word in case.name for word in words):
                rows.append(row(case))
                print(rows[-1], flush=True)
    print()
    for title, ratios in {
        "`Study.run` at matched accuracy": [each.ratio for each in rows],
        "`Study.run` at the default `tol`": [each.default_ratio for each in rows],
        "`estimate` at matched accuracy": [each.estimate_ratio for each in rows],
    }.items():
        print(
            f"{title}: median ratio {np.median(ratios):.1f}, least {min(ratios):.2f}, "
            f"slower in {sum(ratio < 1 for ratio in ratios)} of {len(rows)} cases."
        )


if __name__ == "__main__":
    main(sys.argv[1:])
