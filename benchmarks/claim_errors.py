"""How often `check` gives a wrong decisive verdict at a claim's boundary, and its power.

Each setting is simulated once, as a large pool. Short studies are drawn from the pool with
replacement, so the pool's own value of a measure is their exact truth. A claim is put at that
value, where every decisive verdict is wrong; for power it is put four standard errors away.

    python benchmarks/claim_errors.py CACHE_FOLDER [--seed 2] [--pool 200000] [--studies 1000]
"""

import argparse
from pathlib import Path

import numpy as np
import xarray as xr

import simlab as sl
from simlab.claims import bias, coverage, estimate, median, probability, quantile, rmse, variance
from simlab.claims.judge import judge
from simlab.claims.library import Library
from simlab.claims.values import Inference
from simlab.estimators import HoldOut, KFold, LeaveOneOut, NaiveInterval
from simlab.generators import (
    Contaminated,
    Curve,
    GaussianClasses,
    Heteroscedastic,
    Linear,
    StudentT,
)
from simlab.learners import LDA, LeastSquares, Polynomial, Ridge


def lognormal_noise(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(size=(n, 2))
    return X, X[:, 0] + rng.lognormal(size=n)


def laplace_noise(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(size=(n, 2))
    return X, X[:, 0] + rng.laplace(size=n)


def student_noise(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(size=(n, 2))
    return X, X[:, 0] + rng.standard_t(5, size=n)


def rare_outliers(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(size=(n, 2))
    return X, X[:, 0] + rng.normal(size=n) * np.where(rng.random(n) < 5e-4, 30, 1)


def normal_noise(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(size=(n, 2))
    return X, X[:, 0] + rng.normal(size=n)


OLS, LOO, SPLIT, SINE = LeastSquares(), LeaveOneOut(), HoldOut(0.7), Curve("sine")
#: Generator, n, learner, estimator and loss. The first ten are the light-tailed ones.
SETTINGS = {
    "OLS, n=100, p=5, 10-fold": (Linear(p=5), 100, OLS, KFold(10), "squared"),
    "OLS, n=50, p=10, LOO": (Linear(p=10), 50, OLS, LOO, "squared"),
    "OLS, n=40, p=3, hold-out": (Linear(p=3), 40, OLS, SPLIT, "squared"),
    "OLS, n=30, p=5, absolute loss": (Linear(p=5), 30, OLS, LOO, "absolute"),
    "ridge, n=20, p=10": (Linear(p=10), 20, Ridge(5.0), LOO, "squared"),
    "line through a sine, n=30": (SINE, 30, Polynomial(1), KFold(5), "squared"),
    "cubic, n=100": (SINE, 100, Polynomial(3), LOO, "squared"),
    "LDA, hold-out": (GaussianClasses(2, 2), 30, LDA(), SPLIT, "zero_one"),
    "LDA, rare errors": (GaussianClasses(2, 5), 30, LDA(), SPLIT, "zero_one"),
    "LDA, Brier": (GaussianClasses(2, 2), 30, LDA(), KFold(5), "brier"),
    "OLS, n=30, p=5, hold-out": (Linear(p=5), 30, OLS, SPLIT, "squared"),
    "OLS, n=20, p=10": (Linear(p=10), 20, OLS, LOO, "squared"),
    "OLS, n=12, p=5": (Linear(p=5), 12, OLS, LOO, "squared"),
    "OLS, n=9, p=5": (Linear(p=5), 9, OLS, LOO, "squared"),
    "OLS, n=10, p=15": (Linear(p=15), 10, OLS, LOO, "squared"),
    "ridge 0.01, n=10, p=6": (Linear(p=6), 10, Ridge(0.01), LOO, "squared"),
    "cubic, n=30": (SINE, 30, Polynomial(3), LOO, "squared"),
    "quintic, n=50, 10-fold": (SINE, 50, Polynomial(5), KFold(10), "squared"),
    "outliers 0.1%": (Linear(p=2, noise=Contaminated(1, 0.001, 10)), 20, OLS, LOO, "squared"),
    "outliers 0.01%": (Linear(p=2, noise=Contaminated(1, 1e-4, 100)), 20, OLS, LOO, "squared"),
    "outliers 5%": (Linear(p=2, noise=Contaminated(1, 0.05, 5)), 30, OLS, LOO, "squared"),
    "Student's t, 5 df": (Linear(p=2, noise=StudentT(5)), 30, OLS, LOO, "squared"),
    "Student's t, 10 df": (Linear(p=2, noise=StudentT(10)), 30, OLS, SPLIT, "squared"),
    "heteroscedastic": (Linear(p=2, noise=Heteroscedastic()), 20, OLS, LOO, "squared"),
    "LDA, log loss": (GaussianClasses(4, 3), 20, LDA(), KFold(5), "log"),
    "own function, lognormal": (lognormal_noise, 30, OLS, LOO, "squared"),
    "own function, Laplace": (laplace_noise, 30, OLS, LOO, "squared"),
    "own function, t with 5 df": (student_noise, 30, OLS, LOO, "squared"),
    "own function, outliers": (rare_outliers, 20, OLS, LOO, "squared"),
    "own function, normal": (normal_noise, 30, OLS, LOO, "squared"),
}
LIGHT = list(SETTINGS)[:10]
_STORED = ("estimate", "true_error", "true_error_se", "lower", "upper")
_THEORY = ("estimate_tail", "true_error_tail", "noise_tail", "outlier_rate")


def simulated(setting: str, replicates: int, seed: int) -> xr.Dataset:
    generator, n, learner, estimator, loss = SETTINGS[setting]
    estimators = {"e": NaiveInterval(estimator)}
    study = sl.Study(generator, n, learner, estimators, replicates, seed, loss, test_points=64)
    return study.run(workers=1)


def pool(setting: str, size: int, seed: int, cache: Path) -> dict[str, np.ndarray]:
    """The values of many replicates. A user's function is slow, and gets a quarter as many."""
    file = cache / f"{list(SETTINGS).index(setting)}-{seed}-{size}.npz"
    if not file.exists():
        results = simulated(setting, size // 4 if "own" in setting else size, seed)
        np.savez(file, **{name: results[name].values.ravel() for name in _STORED})
    return dict(np.load(file))


def studies(setting: str, values: dict[str, np.ndarray], rows: np.ndarray) -> xr.Dataset:
    """Results whose `generator` dimension holds one study for each row of replicates."""
    count, replicates = rows.shape
    results = simulated(setting, 50, 0).isel(generator=[0] * count, replicate=[0] * replicates)
    for name in _STORED:
        results[name] = results[name].copy(data=values[name][rows].reshape(results[name].shape))
    labels = [str(study) for study in range(count)]
    return results.assign_coords(generator=labels, replicate=np.arange(replicates))


def cells(results: xr.Dataset, statement: sl.claims.Statement) -> list[sl.claims.Cell]:
    """What `check` finds in each study alone, without its cost of lining up labels each time."""
    reading = Inference(0.05, False)
    conditions = statement.expand(Library(results)).conditions()
    return [judge(condition, reading) for condition in conditions]


def measures(values: dict[str, np.ndarray]) -> dict[str, tuple[sl.claims.Expression, float]]:
    """Each measure, with its value in the pool."""
    estimates, truth = values["estimate"], values["true_error"]
    errors, rare = estimates - truth, float(np.quantile(estimates, 0.99))
    mse = np.mean(errors**2) - np.mean(values["true_error_se"] ** 2)
    covered = (values["lower"] <= truth) & (truth <= values["upper"])
    return {
        "bias": (bias("e"), errors.mean()),
        "variance": (variance("e"), estimates.var()),
        "RMSE": (rmse("e"), np.sqrt(mse)),
        "coverage": (coverage("e"), covered.mean()),
        "median": (median(estimate("e")), np.median(estimates)),
        "90% point": (quantile(estimate("e"), 0.9), np.quantile(estimates, 0.9)),
        "1% event": (probability(estimate("e") > rare), np.mean(estimates > rare)),
    }


def rates(
    setting: str, values: dict[str, np.ndarray], count: int, replicates: int, theory: bool
) -> dict[str, tuple[float, float]]:
    """For each measure: the share of wrong decisive verdicts, and the power."""
    rows = np.random.default_rng(0).integers(len(values["estimate"]), size=(count, replicates))
    results = studies(setting, values, rows)
    if not theory:
        results = results.drop_vars(_THEORY, errors="ignore")
    found = {}
    for name, (measure, truth) in measures(values).items():
        judged = cells(results, measure < float(truth))
        low, high = np.transpose([cell.interval for cell in judged])
        distance = 4 * np.std([cell.effect for cell in judged])
        power = (np.mean(high < truth + distance) + np.mean(low > truth - distance)) / 2
        found[name] = np.mean([cell.verdict != "inconclusive" for cell in judged]), power
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--pool", type=int, default=200_000)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--sample-alone", dest="theory", action="store_false")
    given = parser.parse_args()
    given.cache.mkdir(exist_ok=True)
    for replicates in (200, 1000):
        print(f"\n{replicates} replicates: wrong decisive verdicts / power, in percent")
        table = {}
        for setting in SETTINGS:
            values = pool(setting, given.pool, given.seed, given.cache)
            table[setting] = row = rates(setting, values, given.studies, replicates, given.theory)
            shown = (f"{name} {100 * w:4.1f}/{100 * p:3.0f}" for name, (w, p) in row.items())
            print(f"{setting:30}", *shown, sep="  ", flush=True)
        for name in table[LIGHT[0]]:
            wrong = [row[name][0] for row in table.values()]
            power = np.mean([table[setting][name][1] for setting in LIGHT])
            print(f"{name}: worst {max(wrong):.1%}, mean {np.mean(wrong):.1%}; power {power:.0%}")


if __name__ == "__main__":
    main()
