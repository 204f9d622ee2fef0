"""The rows that `advise` asks for, beside a closed form, a plain simulation and a published rule.

Run it as `python -m benchmarks.sample_size`.
"""

import time

import numpy as np
from scipy import optimize, special, stats

import simlab as sl
from simlab.learners import LeastSquares, LogisticRegression

SEEDS = 20
DATASETS = 10_000
NORMALS = stats.norm.ppf(np.arange(0.5, 4000) / 4000)
NEWTON_STEPS = 8


def exact_rows(p: int, r2: float, within: float, assurance: float = 0.8) -> int:
    """For least squares without an intercept, whose excess error is the noise variance times
    chi2(p) / chi2(n - p + 1)."""
    n = np.arange(p + 1, 10_000)
    excess = (1 - r2) * p / (n - p + 1) * stats.f.ppf(assurance, p, n - p + 1)
    return int(n[excess <= within][0])


def logistic_law(auc: float, prevalence: float) -> np.ndarray:
    """The mean and SD of the normal log odds that have this AUC and prevalence."""

    def gaps(law: np.ndarray) -> tuple[float, float]:
        risks = special.expit(law[0] + law[1] * NORMALS)
        below = np.cumsum(1 - risks) - (1 - risks) / 2
        return risks @ below / risks.sum() / (1 - risks).sum() - auc, risks.mean() - prevalence

    return optimize.fsolve(gaps, [special.logit(prevalence), 1])


def riley_rows(p: int, auc: float, prevalence: float, slope: float) -> float:
    """The first criterion of R's pmsampsize, at the planned law's own Cox-Snell R2."""
    mean, sd = logistic_law(auc, prevalence)
    risks = special.expit(mean + sd * NORMALS)
    entropy = stats.bernoulli.entropy
    cox_snell = 1 - np.exp(-2 * (entropy(prevalence) - entropy(risks).mean()))
    return float(p / ((slope - 1) * np.log(1 - cox_snell / slope)))


def plain_slopes(n: int, p: int, auc: float, prevalence: float, datasets: int) -> np.ndarray:
    """The true calibration slopes of unpenalised logistic fits, with no part of simlab.

    The fit is the same in any rotation of the inputs, so only the first has an effect.
    """
    mean, sd = logistic_law(auc, prevalence)
    rng = np.random.default_rng(0)
    nodes, weights = special.roots_hermitenorm(40)
    slopes = []
    for _ in range(datasets):
        X = rng.standard_normal((n, p))
        beta = _logistic_fit(X, rng.random(n) < special.expit(mean + sd * X[:, 0]), np.ones(n))
        size = np.linalg.norm(beta)
        cosine = beta[0] / size
        # The risk at each node of the fitted score, with the rest of the first input averaged out.
        first = cosine * nodes[:, None] + np.sqrt(1 - cosine**2) * nodes
        risks = special.expit(mean + sd * first) @ weights / weights.sum()
        slopes.append(_logistic_fit(size * nodes[:, None], risks, weights).item())
    return np.array(slopes)


def _logistic_fit(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The slopes, by Newton's method."""
    X = np.column_stack([np.ones(len(X)), X])
    beta = np.zeros(X.shape[1])
    for _ in range(NEWTON_STEPS):
        risks = special.expit(X @ beta)
        hessian = X.T * (weights * risks * (1 - risks)) @ X
        beta += np.linalg.solve(hessian, X.T @ (weights * (y - risks)))
    return beta[1:]


def main() -> None:
    plan = {"p": 5, "r2": 0.3, "within": 0.05}
    exact = exact_rows(**plan)
    learner = LeastSquares(intercept=False)
    found = [sl.advise(learner=learner, **plan, seed=seed, workers=1) for seed in range(SEEDS)]
    rows = [each.rows for each in found]
    covered = sum(each.interval[0] < exact <= each.interval[1] for each in found)
    print(f"Least squares: exactly {exact}; found {min(rows)} to {max(rows)};", end=" ")
    print(f"{covered} of {SEEDS} intervals cover")
    for auc in (0.7, 0.85):
        plan = {"p": 10, "auc": auc, "prevalence": 0.3, "slope": 0.9}
        start = time.process_time()
        size = sl.advise(learner=LogisticRegression(np.inf), **plan, assurance=0.5, workers=1)
        print(f"AUC {auc}: the rule {riley_rows(**plan):.0f}; found {size.rows}", end=" ")
        print(f"{size.interval}, in {time.process_time() - start:.0f} s")
        for n in (round(riley_rows(**plan)), size.rows):
            slopes = plain_slopes(n, plan["p"], auc, plan["prevalence"], DATASETS)
            share = np.mean(slopes >= plan["slope"])
            error = np.sqrt(share * (1 - share) / DATASETS)
            print(f"  plainly, at {n} rows: median slope {np.median(slopes):.3f};", end=" ")
            print(f"{share:.3f} ({error:.3f}) reach it")


if __name__ == "__main__":
    main()
