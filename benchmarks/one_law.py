"""How often the guard on generator functions refuses: `python -m benchmarks.one_law`.

Each function is tried with several learners and sizes. If a faulty one passes, a plain simulation
says how far its truth is off: the loss on a fresh large call, over that on the next rows of the
same call. That figure has a Monte Carlo error of 1 or 2 points.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import signal, special
from sklearn import datasets

import simlab as sl
from simlab.core.data import Array
from simlab.estimators import Training
from simlab.generators import Sample
from simlab.learners import KNN, LDA, Lasso, LeastSquares, Polynomial, Ridge

Rng = np.random.Generator
Function = Callable[[Rng, int], Any]
SIZES = (20, 50, 200, 600)


def linear(rng: Rng, n: int, p: int = 5, redrawn: float = 0, noise: str = "normal") -> Any:
    slopes = 1 / np.arange(1, p + 1) + redrawn * rng.normal(size=p)
    X = rng.normal(size=(n, p))
    errors = {
        "normal": rng.normal(size=n),
        "t3": rng.standard_t(3, n),
        "lognormal": rng.lognormal(size=n),
        "outliers": rng.normal(size=n) * np.where(rng.random(n) < 0.02, 30, 1),
    }
    return X, X @ slopes + errors[noise]


def sparse(rng: Rng, n: int, redrawn: bool) -> Any:
    X = rng.normal(size=(n, 100))
    return X, 2 * X[:, rng.integers(100) if redrawn else 0] + rng.normal(size=n)


def grouped(rng: Rng, n: int, size: int, redrawn: float) -> Any:
    group = np.arange(n) // size
    X, y = linear(rng, n, redrawn=redrawn)
    return X + rng.normal(size=(n, 5))[group], y + rng.normal(size=n)[group], group


def batch(rng: Rng, n: int, sd: float) -> Any:
    X, y = linear(rng, n)
    return X, y + sd * rng.normal()


def field(rng: Rng, n: int, reach: float) -> Any:
    waves, phases = rng.normal(size=(2, 50)) / reach, rng.uniform(0, 2 * np.pi, 50)
    sites = rng.random((n, 2))
    return sites, np.cos(sites @ waves + phases).sum(1) / 5 + 0.3 * rng.normal(size=n)


def series(rng: Rng, n: int, phi: float) -> Any:
    z = signal.lfilter([1], [1, -phi], rng.normal(size=n + 302))[300:]
    return np.column_stack([z[1:-1], z[:-2]]), z[2:]


def drifting(rng: Rng, n: int, phi: float) -> Any:
    X = rng.normal(size=(n, 2))
    return X, X[:, 0] + signal.lfilter([1], [1, -phi], rng.normal(size=n + 300))[300:]


def trend(rng: Rng, n: int) -> Any:
    return np.arange(n), np.sqrt(np.arange(n)) + rng.normal(size=n)


def shrinking(rng: Rng, n: int) -> Any:
    X = rng.normal(size=(n, 3))
    return X, X[:, 0] * 10 / np.sqrt(n) + rng.normal(size=n)


def curve(rng: Rng, n: int, design: str) -> Any:
    x = {
        "grid": np.linspace(0, 1, n),
        "sorted": np.sort(rng.random(n)),
        "strata": (np.arange(n) + rng.random(n)) / n,
    }[design]
    return x, np.sin(6 * x) + 0.3 * rng.normal(size=n)


def standardised(rng: Rng, n: int) -> Any:
    X = rng.lognormal(sigma=0.5, size=(n, 3))
    X = (X - X.mean(0)) / X.std(0)
    return X, X[:, 0] + rng.normal(size=n)


def counts(rng: Rng, n: int) -> Any:
    x = rng.exponential(size=n)
    return x, rng.poisson(1 + x).astype(float)


def classes(rng: Rng, n: int, redrawn: float = 0, intercept: float = 0) -> Any:
    slopes = np.array([2, -1, 0, 0]) + redrawn * rng.normal(size=4)
    X = rng.normal(size=(n, 4))
    return X, rng.random(n) < special.expit(X @ slopes + intercept)


def balanced(rng: Rng, n: int, shuffle: bool) -> Any:
    y = np.arange(n) >= n // 2
    y = rng.permutation(y) if shuffle else y
    return rng.normal(size=(n, 3)) + 0.7 * y[:, None], y


def made(rng: Rng, n: int, name: str, **options: Any) -> Any:
    return getattr(datasets, f"make_{name}")(n, random_state=int(rng.integers(2**31)), **options)


def family(function: Function, **values: Any) -> dict[str, Function]:
    ((name, options),) = values.items()
    return {f"{function.__name__} {name}={v}": partial(function, **{name: v}) for v in options}


REGRESSION, CLASSES = [LeastSquares(), Ridge(5), KNN(3)], [LDA(), KNN(3)]
HONEST = [
    (family(linear, noise=["normal", "t3", "lognormal", "outliers"]), REGRESSION),
    (family(linear, p=[1, 18, 45]), REGRESSION),
    ({"sparse": partial(sparse, redrawn=False)}, [Lasso(0.3), Ridge(5)]),
    ({f"groups of {k}": partial(grouped, size=k, redrawn=0) for k in (2, 5, 10)}, REGRESSION),
    (family(curve, design=["grid", "sorted", "strata"]), [*REGRESSION, *map(Polynomial, (3, 8))]),
    ({"standardised": standardised, "counts": counts}, REGRESSION),
    ({"friedman": partial(made, name="friedman1", noise=1)}, REGRESSION),
    (family(classes, intercept=[0, -3]) | family(balanced, shuffle=[False, True]), CLASSES),
    ({name: partial(made, name=name, noise=0.2) for name in ("moons", "circles")}, CLASSES),
    ({"blobs": partial(made, name="blobs", centers=np.eye(3) * 2)}, CLASSES),
]
FAULTY = [
    (family(linear, redrawn=[0.1, 0.2, 0.3, 1]) | family(batch, sd=[0.3, 0.5, 1]), REGRESSION),
    ({"sparse, redrawn": partial(sparse, redrawn=True)}, [Lasso(0.3), Ridge(5)]),
    ({f"groups, {k}": partial(grouped, size=5, redrawn=k) for k in (0.3, 1)}, REGRESSION),
    (family(field, reach=[0.05, 0.15, 0.5]), REGRESSION),
    (family(series, phi=[0.8, 0.95, 0.99]) | family(drifting, phi=[0.9, 0.99]), REGRESSION),
    ({"trend": trend, "shrinking": shrinking}, REGRESSION),
    ({"regression": partial(made, name="regression", n_features=8, noise=10)}, REGRESSION),
    (family(classes, redrawn=[0.5, 1, 2]), CLASSES),
    ({"classification": partial(made, name="classification", n_features=5)}, CLASSES),
    ({"moving blobs": partial(made, name="blobs", cluster_std=4)}, CLASSES),
]


def refused(function: Function, n: int, learner: object) -> bool:
    try:
        sl.Study(function, n, learner, Training())
    except sl.InputError as error:
        assert "Sample(" in str(error), error
        return True
    return False


def error_of_truth(function: Function, n: int, learner: object) -> float:
    def tested(rng: Rng, n: int, same: bool) -> Sample:
        X, y = function(rng, n + 20)[:2]
        test: tuple[Array, Array] = (X[n:], y[n:]) if same else function(rng, 2000)[:2]
        return Sample(X[:n], y[:n], test=test)

    both = {"same": partial(tested, same=True), "other": partial(tested, same=False)}
    truth = sl.Study(both, n, learner, Training(), 1000).run(workers=1).true_error
    same, other = truth.mean("replicate").values.ravel()
    return float(other / same - 1)


def main() -> None:
    for kind, table in {"one law": HONEST, "faulty": FAULTY}.items():
        cases = [
            (name, function, n, learner)
            for functions, learners in table
            for name, function in functions.items()
            for n in SIZES
            for learner in learners
        ]
        refusals = 0
        for name, function, n, learner in cases:
            refusals += (stopped := refused(function, n, learner))
            if stopped and table is HONEST:
                print(f"refused: {name}, n={n}, {learner}", flush=True)
            if not stopped and table is FAULTY:
                off = error_of_truth(function, n, learner)
                print(f"passed: {name}, n={n}, {learner}, off by {off:.0%}", flush=True)
        print(f"{kind}: {refusals} of {len(cases)} refused")


if __name__ == "__main__":
    main()
