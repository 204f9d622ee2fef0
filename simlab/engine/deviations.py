"""How each fitted model departs from the regression function: `keep="decomposition"`."""

import numpy as np

from simlab.core.data import Array
from simlab.core.errors import InputError
from simlab.core.risk import Method
from simlab.core.status import Status
from simlab.engine.methods import Methods
from simlab.generators import Generator
from simlab.generators.fixed_design import predict_at
from simlab.generators.law import Law, Nodes
from simlab.learners.base import Models
from simlab.losses import SQUARED

_TEST_POINTS_A_NODE = 4  # nodes are stored for each replicate, and test points are not
_ASKED = 'keep="decomposition"'


def shared_nodes(law: Law, rng: np.random.Generator, n: int, test_points: int) -> Nodes | None:
    """The inputs at which all the replicates of a scenario are compared."""
    return law.nodes(rng, n, test_points // _TEST_POINTS_A_NODE)


def deviations(law: Law, nodes: Nodes, models: Models) -> tuple[Array, Method]:
    """(R, L, m): each model less the regression function, in orthonormal coordinates.

    So the squared length of one is the model's true squared error less the noise.
    """
    method: Method = "closed_form"
    if (values := law.exact_deviations(models)) is None:
        values = (predict_at(models, nodes.X)[..., 0] - nodes.mean) * np.sqrt(nodes.weights)
        method = nodes.method
    failed = (models.status == Status.FAILED) | ~np.isfinite(values).all(-1)
    return np.where(failed[..., None], np.nan, values)[:, 0], method


def most_coordinates(generator: Generator, n: int, test_points: int, methods: Methods) -> int:
    """How long a deviation can be in this scenario. Refuses one that has no decomposition."""
    if not any(loss.residual_power == 2 for loss in methods.losses.values()):
        raise InputError(
            f"{_ASKED} needs the squared loss, the only one that is a sum of squared bias, "
            f"variance and noise, but the losses are {list(methods.losses)}. Use a regression "
            "with loss='squared'."
        )
    if methods.compares:
        raise InputError(
            f"{_ASKED} is for fitted models, but a Difference makes no predictions. "
            "Give its two learners instead."
        )
    law = generator.first_deployment().law
    if (nodes := shared_nodes(law, np.random.default_rng(0), n, test_points)) is None:
        raise InputError(
            f"{_ASKED} measures bias from a regression function that all datasets share, but "
            f"{generator} gives none. Use Linear, Curve, Friedman1 or Conditional(mean=...), "
            "alone or in FixedDesign or Shifted."
        )
    if law.bayes_risk(SQUARED) is None:
        raise InputError(
            f"{_ASKED} needs the variance of the noise, which for {generator} is unknown. "
            "Change the noise, or give a FixedDesign its X."
        )
    return max(len(nodes.X), nodes.X.shape[1] + 1)
