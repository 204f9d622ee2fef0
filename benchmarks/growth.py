"""`python -m benchmarks.growth [WORD ...]`: what ten times the rows cost in time and memory."""

import sys
import tracemalloc
from typing import Any, NamedTuple

from benchmarks.harness import seconds
from simlab import Study
from simlab import estimators as es
from simlab import generators as gen
from simlab import learners as le

SIZES = 1000, 10_000
OLS = le.LeastSquares()
LOO = es.LeaveOneOut()
NUMBERS = gen.Linear(10, [1, 1, 1])
CLASSES = gen.Logistic(10, [1, 1, 1])
SERIES = gen.Autoregression([0.6, -0.2], lags=5)


class Case(NamedTuple):
    learner: Any
    estimator: Any
    generator: Any = NUMBERS
    loss: str = "squared"


CASES = [
    Case(OLS, LOO),
    Case(le.Scaled(OLS), LOO),
    Case(le.Scaled(le.Ridge(1.0)), LOO),
    Case(le.Scaled(le.Ridge([0.1, 1, 10, 100])), LOO),
    Case(le.Scaled(le.Polynomial(2)), LOO),
    Case(le.Candidates([OLS, le.Ridge(1.0)]), LOO),
    Case(le.Columns(OLS, [[0], [0, 1], [0, 1, 2]]), LOO),
    Case(le.Difference(OLS, le.Ridge(1.0)), LOO),
    Case(OLS, es.Burman(LOO)),
    Case(le.Ridge(1.0), es.Burman(LOO)),
    Case(le.Polynomial(2), es.Burman(LOO)),
    Case(OLS, es.Burman(LOO), loss="absolute"),
    Case(OLS, es.RollingOrigin(0.5), SERIES),
    Case(le.Ridge(1.0), es.RollingOrigin(0.5, window=100), SERIES),
    Case(OLS, es.HVBlock(5), SERIES),
    Case(OLS, es.BlockedKFold(10, gap=5), SERIES),
    Case(OLS, LOO, gen.Clustered(5, size=5)),
    Case(OLS, es.SpatialKFold(), gen.Spatial()),
    Case(OLS, es.BufferedLOO(0.02), gen.Spatial()),
    Case(OLS, es.NNDM(), gen.Spatial()),
    Case(OLS, LOO, loss="r2"),
    *(
        Case(le.LDA(), es.KFold(10), CLASSES, loss)
        for loss in ("auc", "average_precision", "f1", "calibration_slope")
    ),
]


def cost(case: Case, n: int) -> str:
    """CPU milliseconds a dataset, and the peak megabytes."""
    study = Study(case.generator, n, case.learner, case.estimator, replicates=4, loss=case.loss)
    took = min(seconds(lambda: study.run(workers=1)) for _ in range(2)) / study.replicates
    tracemalloc.start()
    study.run(workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{1e3 * took:,.0f} ms, {peak / 1e6:,.0f} MB"


def main(words: list[str]) -> None:
    print("| learner | estimator | data | loss |", " | ".join(f"n = {n:,}" for n in SIZES), "|")
    print("|" + " --- |" * (4 + len(SIZES)))
    for case in CASES:
        law = type(case.generator).__name__
        name = f"`{case.learner}` | `{case.estimator}` | `{law}` | {case.loss}"
        if not words or any(word in name for word in words):
            print(f"| {name} |", " | ".join(cost(case, n) for n in SIZES), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
