"""Pipelines that make many more inputs than they are given, which `AutoInterval` must allow for."""

import warnings

import numpy as np

from simlab.core.data import Data
from simlab.learners import Adapter, Learner
from simlab.learners.adapter.parts import parts
from simlab.learners.wrappers.base import Wrapper
from simlab.own_data.feeding import Feed


def with_hidden_width(fed: Feed) -> Feed:
    """A regression that widens its inputs beyond half the rows shows as many blank ones."""
    data = fed.data
    shown = data.p if data.features is None else data.features.shape[2]
    if data.classes or data.times is not None or not shown:
        return fed
    width = _width(fed.learner, data)
    if width <= max(shown, data.n / 2):
        return fed
    return fed._replace(data=data.changed(features=np.broadcast_to(0.0, (1, data.n, width))))


def _width(learner: Learner, data: Data) -> int:
    """The inputs of its last step, for the first model on its path; 0 if it is no pipeline."""
    if isinstance(learner, Wrapper):
        return _width(learner.inner, data)
    return _of_pipeline(learner, data) if isinstance(learner, Adapter) else 0


def _of_pipeline(model: Adapter, data: Data) -> int:
    from sklearn.base import clone
    from sklearn.pipeline import Pipeline

    pipelines = [part for part in parts(model.variants[0]) if isinstance(part, Pipeline)]
    if not pipelines or len(pipelines[0]) < 2:
        return 0
    X = np.nan_to_num(data.X[0])
    try:
        with warnings.catch_warnings(action="ignore"):
            steps = clone(pipelines[0][:-1])
            made = steps.fit_transform(model.inputs(X, X) if model.inputs else X, data.y[0].copy())
        return int(np.shape(made)[1])
    except Exception:  # the fits themselves report a pipeline that fails
        return 0
