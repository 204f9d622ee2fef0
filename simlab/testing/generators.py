"""The invariants of a generator."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.layout import VARIABLES
from simlab.engine.scenario import Scenario
from simlab.engine.simulate import Job, simulate
from simlab.estimators import Training
from simlab.generators import Generator
from simlab.generators.law import Law
from simlab.learners import Ridge
from simlab.losses import Loss
from simlab.schemes import Plan
from simlab.study import Study
from simlab.testing.datasets import only
from simlab.testing.invariants import Invariants, require, require_identical

_REPLICATES = 5
_SAMPLES = 30  # of the plain Monte Carlo
_ROWS = 2000
_STANDARD_ERRORS = 6


def check_generator(
    generator: object,
    loss: object = None,
    n: int = 30,
    learner: object = None,
    *,
    seed: int = 0,
    skip: Collection[str] = (),
) -> None:
    """Check its draws, and each deployment's truth and Bayes error against plain Monte Carlo."""
    learner = Ridge(1.0) if learner is None else learner
    study = Study(generator, n, learner, Training(), _REPLICATES, seed, loss)
    for source in study.generators.values():
        GENERATOR.enforce(GeneratorCase(source, study), skip)


@dataclass
class GeneratorCase:
    generator: Generator
    study: Study

    def __str__(self) -> str:
        return str(self.generator)

    def draw(self) -> Data:
        study = self.study
        scenario = Scenario(self.generator, study.n[0], study.seed, study.test_points)
        return scenario.data(range(_REPLICATES))

    @cached_property
    def data(self) -> Data:
        return self.draw()

    def measure(self, replicates: range) -> dict[str, Array]:
        study = self.study
        job = Job(
            self.generator, study.n[0], study.seed, study.test_points, study.methods, replicates
        )
        out = simulate(job)
        require(not out.failures, f"A fit or a truth failed: {out.failures[:1]}")
        return out.arrays

    @cached_property
    def measured(self) -> dict[str, Array]:
        return self.measure(range(_REPLICATES))

    def truths(self) -> Iterator[tuple[str, Law, Loss, float, float]]:
        """The first model's true error and its SE, under each deployment's law and each loss."""
        for d, (name, deployment) in enumerate(self.generator.deployments().items()):
            for j, loss in enumerate(self.study.methods.losses.values()):
                variable, at = ("deployed_error", (0, j, 0, d)) if d else ("true_error", (0, j, 0))
                value, se = (self.measured[variable + end][at] for end in ("", "_se"))
                subject = f"The true {loss.name} error" + (f" in {name!r}" if name else "")
                yield f"{subject} is {value}", deployment.law, loss, value, se


GENERATOR = Invariants[GeneratorCase]()


@GENERATOR.add()
def well_formed(case: GeneratorCase) -> None:
    """X is contiguous float64, y and any attributes have a value a row, and classes are codes."""
    data = case.data
    rows = _REPLICATES, case.study.n[0]
    require(data.X.ndim == 3 and data.y.ndim == 2, "X is not (R, n, p), or y is not (R, n).")
    require(data.X.dtype == float and data.X.flags.c_contiguous, "X is not contiguous float64.")
    for name, values in data.arrays().items():
        require(values.shape[:2] == rows[: values.ndim], f"{name} has shape {values.shape}.")
    require(not data.classes or np.isin(data.y, range(data.classes)), "A class is not a code.")


@GENERATOR.add()
def seeded(case: GeneratorCase) -> None:
    """The same seed gives the same datasets."""
    again = case.draw()
    require_identical({"X": again.X, "y": again.y}, {"X": case.data.X, "y": case.data.y})


@GENERATOR.add()
def replicates_differ(case: GeneratorCase) -> None:
    """No replicate repeats the one before."""
    X, y = case.data.X, case.data.y
    require((X[1:] != X[:-1]).any((1, 2)) | (y[1:] != y[:-1]).any(1), "Two are the same.")


@GENERATOR.add()
def any_batch(case: GeneratorCase) -> None:
    """A replicate's estimates and true errors are the same in any batch, to the last bit."""

    def replicate(arrays: dict[str, Array], r: int) -> dict[str, Array]:
        return {
            name: values.take(r, VARIABLES[name].dims.index("replicate"))
            for name, values in arrays.items()
            if "replicate" in VARIABLES[name].dims
        }

    require_identical(replicate(case.measure(range(3, 4)), 0), replicate(case.measured, 3))


@GENERATOR.add("each of its `deployments`")
def truth_is_the_loss_on_new_rows(case: GeneratorCase) -> None:
    """The true error is the mean loss on new rows, to within six standard errors."""
    first = only(case.data, 0)
    rng = np.random.default_rng(case.study.seed)
    learner = next(iter(case.study.methods.learners.values()))
    for stated, law, loss, value, se in case.truths():
        for_loss = learner.data_for(loss, first)
        task = for_loss.task
        models = learner.prepare(for_loss).fit(Plan.full(1, first.n))
        samples = (law.test_points(rng, _ROWS, first).for_task(task) for _ in range(_SAMPLES))
        labelled = loss.with_labels(for_loss.labels)
        plain = np.array(
            [labelled.pooled(new.y[0], models.predict(new.X[:, None])[0, 0, 0]) for new in samples]
        )
        allowed = _STANDARD_ERRORS * np.sqrt(se**2 + plain.var(ddof=1) / _SAMPLES) + 1e-9
        found = plain.mean()
        require(abs(value - found) <= allowed, f"{stated}, but new rows give {found}.")


@GENERATOR.add("each of its `deployments` that has a `bayes_risk`")
def none_beats_bayes(case: GeneratorCase) -> None:
    """No model's true error is better than the Bayes error."""
    for stated, law, loss, value, se in case.truths():
        if bayes := law.bayes_risk(loss):
            excess = loss.badness(np.array(value)) - loss.badness(bayes.value)
            allowed = _STANDARD_ERRORS * np.hypot(se, bayes.se) + 1e-9
            require(excess >= -allowed, f"{stated}, but the Bayes error is {bayes.value}.")
