"""The held-out predictions behind the recommended estimate, as a data frame."""

import numpy as np
import pandas as pd

from simlab.core.data import Array, Data
from simlab.core.threads import one_thread
from simlab.engine.evaluate import Evaluation
from simlab.engine.methods import Methods
from simlab.engine.scenario import draw_plans
from simlab.estimators import Fits
from simlab.learners import Learner
from simlab.own_data.problem import Problem


def held_out(problem: Problem, methods: Methods, seed: int) -> pd.DataFrame:
    """A line for each `learner`, `repeat` and tested `row`, by the first of the estimators.

    `row` is the line in a file, the label in a frame, or the position in an array. `split` numbers
    the fitted models. After `observed` and `predicted` come each class's `probability_<label>`, or
    its `score_<label>` for a learner that has no probabilities.
    """
    need = methods.all_needs[0]
    plans = draw_plans({need.scheme.key: need.scheme}, problem.data, range(1), seed)
    frames = {}
    for label, (learner, data) in problem.seeded(problem.feeds(methods), seed).items():
        task = data.task if data.task in learner.traits.tasks else "regression"
        done = Evaluation(learner, data.for_task(task, learner.traits.scores), plans)
        with one_thread("blas"), np.errstate(all="ignore"):
            done.run([need], {})
        frames[label] = _frame(done[need], learner, _row_names(problem))
    return pd.concat(frames, names=["learner", None]).reset_index("learner").reset_index(drop=True)


def _row_names(problem: Problem) -> Array:
    table = problem.given.table
    if table is None or table.target not in table.cells:
        return np.arange(problem.data.n)
    return table.cells[table.target].places.to_numpy()


def _frame(fits: Fits, learner: Learner, names: Array) -> pd.DataFrame:
    assert fits.rows is not None
    split, place = np.nonzero(fits.rows[0] >= 0)
    rows = fits.rows[0, split, place]
    predictions = fits.predictions[0, split, 0, place]
    repeat = split * fits.plan.partitions() // fits.plan.shape[1]
    columns = {
        "repeat": repeat + 1,
        "split": split + 1,
        "row": names[rows],
        "observed": _as_given(fits.data, fits.data.y[0, rows]),
        "predicted": _as_given(fits.data, predictions[:, 0]),
    }
    if fits.data.scores:
        kind = "probability" if learner.traits.probabilities else "score"
        for label, values in zip(fits.data.class_labels, predictions[:, 1:].T, strict=True):
            columns[f"{kind}_{label}"] = values
    return pd.DataFrame(columns).iloc[np.lexsort([rows, repeat])]


def _as_given(data: Data, values: Array) -> Array:
    """Labels for class codes, and None where a fit failed."""
    if not data.classes:
        return values
    return np.array([*data.class_labels.tolist(), None])[np.nan_to_num(values, nan=-1).astype(int)]
