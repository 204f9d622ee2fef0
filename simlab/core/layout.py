"""The variables of the results, as docs/results.md describes them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from simlab.core.data import Array
from simlab.core.status import Status

FORMAT_VERSION = 2


class Variable(NamedTuple):
    dims: tuple[str, ...]  # after `generator` and `n`
    dtype: str = "float64"
    fill: object = np.nan


SCENARIO = ("generator", "n")  # the leading dimensions of each variable
MODEL = (*SCENARIO, "learner", "loss")  # those that say whose true error it is
CELL = (*MODEL, "estimator")  # and whose estimate
_MODEL = ("learner", "loss", "replicate")
_ESTIMATE = ("learner", "loss", "estimator", "replicate")
VARIABLES = {
    "estimate": Variable(_ESTIMATE),
    "status": Variable(_ESTIMATE, "int8", Status.NOT_RUN.value),
    "true_error": Variable(_MODEL),
    "true_error_se": Variable(_MODEL),
    "true_error_noise": Variable(_MODEL),
    "truth_status": Variable(_MODEL, "int8", Status.NOT_RUN.value),
    "truth_method": Variable(("learner", "loss"), "U11", ""),
    "deployed_error": Variable((*_MODEL, "deployment")),
    "deployed_error_se": Variable((*_MODEL, "deployment")),
    "lower": Variable(_ESTIMATE),
    "upper": Variable(_ESTIMATE),
    "p_value": Variable(_ESTIMATE),
    "no_interval": Variable(_ESTIMATE, "int8", 0),
    "trained_error": Variable(_ESTIMATE),
    "trained_error_se": Variable(_ESTIMATE),
    "repeat_estimate": Variable((*_ESTIMATE, "repeat")),
    "split_estimate": Variable((*_ESTIMATE, "split")),
    "split_variance": Variable((*_ESTIMATE, "split")),
    "split_size": Variable((*_ESTIMATE, "split")),
    "deviation": Variable(("learner", "replicate", "node")),
    "deviation_method": Variable(("learner", "loss"), "U11", ""),
    "chosen": Variable(_MODEL),
    "tuned_estimate": Variable(_MODEL),
    "best_error": Variable(_MODEL),
    "regret_bias": Variable(_MODEL),
}
# These axes grow to the longest that any estimator, or generator, needs.
PADDED = ("repeat", "split", "deployment", "node")


def blank(name: str, sizes: Mapping[str, int], leading: tuple[int, ...] = ()) -> Array:
    """A variable before anything has run."""
    dims, dtype, fill = VARIABLES[name]
    array = np.empty([*leading, *(sizes.get(dim, 1) for dim in dims)], dtype)
    array.fill(fill)
    return array


def widened(array: Array, length: int) -> Array:
    """`array`, with its last axis padded to at least this length."""
    if (extra := length - array.shape[-1]) <= 0:
        return array
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, extra)], constant_values=np.nan)
