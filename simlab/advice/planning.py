"""Plausible generators for a study that has no data yet."""

import numpy as np

from simlab.advice.lookalikes import population_size
from simlab.advice.responses import standardised
from simlab.core.data import Task
from simlab.core.errors import InputError, number, whole
from simlab.core.seeds import Stream
from simlab.core.tasks import checked_task
from simlab.generators import Population
from simlab.tables import Table

_RHO = 0.3  # the correlation between any two inputs
_TYPICAL_ROWS = 200


def planned(
    n: int,
    p: int,
    signal: float,
    task: Task = "regression",
    seed: int = 0,
    prevalence: float | None = None,
) -> dict[str, Population]:
    """Four synthetic populations: linear and flexible, with 2/3 and 3/2 of the signal-to-noise.

    `signal` is the share of the variance that the inputs explain: of y, which has variance 1, or
    of the logistic variable whose sign is the class. Inputs are normal with correlations of 0.3,
    and the j-th matters in proportion to 1/j. Half of a flexible signal is bends and interactions.
    `prevalence` moves the cut between the classes, so that class 1 has that share.
    """
    task = checked_task(task)
    share = number("signal, the share of variance explained,", signal, 0, 1, "[)")
    if prevalence is not None:
        prevalence = number("prevalence", prevalence, 0, 1)
        if task == "regression":
            raise InputError("A prevalence is for classes, but the task is regression. Drop it.")
    rng = Stream(seed, "planned").rng(0)
    size = population_size(whole("n", n, 2))
    X = np.sqrt(1 - _RHO) * rng.standard_normal((size, whole("p", p)))
    X += np.sqrt(_RHO) * rng.standard_normal((size, 1))
    weights = 1 / np.arange(1, X.shape[1] + 1)
    # Seeds follow from the bits of y, and those of a matrix product depend on the processor.
    linear = standardised((X * weights).sum(1))
    bends = standardised(((np.abs(X) + X * np.roll(X, 1, axis=1)) * weights).sum(1))
    noise = (
        rng.standard_normal(size) if task == "regression" else standardised(rng.logistic(size=size))
    )
    populations = {}
    for shape, f in {"linear": linear, "flexible": standardised(linear + bends)}.items():
        for strength, factor in {"weaker": 2 / 3, "stronger": 3 / 2}.items():
            label = f"{shape}, {strength} signal"
            ratio = factor * share / (1 - share)
            y = (np.sqrt(ratio) * f + noise) / np.sqrt(1 + ratio)
            cut = 0 if prevalence is None else np.quantile(y, 1 - prevalence)
            response = y if task == "regression" else (y > cut).astype(int)
            populations[label] = Population(X, response, label)
    return populations


def stand_in(n: int | None, p: int | None, task: Task) -> Table:
    """A table of a planned study's size and scale, from which named learners get their settings."""
    rows = int(np.clip(n or _TYPICAL_ROWS, 2, _TYPICAL_ROWS))
    X = np.broadcast_to(0.0, (rows, max(p or 1, 1)))
    return Table(X, (), (), np.resize([-1.0, 1.0], rows), task)
