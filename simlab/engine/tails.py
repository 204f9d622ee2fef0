"""What the learners know about the tails of their predictions, under each estimator's splits."""

from collections.abc import Mapping

import numpy as np

from simlab.core.data import Array, Data
from simlab.engine.methods import Methods
from simlab.generators import Generator
from simlab.learners import Learner, tails
from simlab.losses.tails import loss_shape
from simlab.schemes import Plan


def prediction_shapes(
    generator: Generator, methods: Methods, example: Data, plans: Mapping[str, Plan]
) -> Array:
    """(learners, estimators + 1): lower bounds for each estimator's fits, then the fit to all rows.

    `plans` are those of the `example`, by scheme key.
    """
    parts = methods.parts.values()
    shapes = np.zeros((len(methods.owners), len(methods.estimators) + 1))
    if not (_depend_on_fits(methods) and example.groups is None and generator.has_density(example)):
        return shapes
    rows: dict[str, set[int]] = {}  # by scheme, the sizes of its training sets
    for _, learner, path in parts:
        for e, (label, estimator) in enumerate(methods.estimators.items()):
            # An interval's further fits do not enter its estimate.
            own = methods.needs[label][:1] if estimator.coverage > 0 else methods.needs[label]
            schemes = {n.scheme.key: n.scheme for n in [*own, *estimator.inner_needs(learner)]}
            for key in schemes.keys() - rows.keys():
                rows[key] = _distinct_rows(
                    plans[key] if key in plans else schemes[key].example(example)
                )
            sizes = {size for key in schemes for size in rows[key]} - {example.n}
            shapes[path, e] = _heaviest(learner, sizes, example.p)
        shapes[path, -1] = tails.shapes(learner, example.n, example.p)
    return shapes


def _depend_on_fits(methods: Methods) -> bool:
    unbounded = any(loss_shape(loss, 1.0) > 0 for loss in methods.losses.values())
    return unbounded and tails.end_to_end(methods.fitted.values(), 2, 1) is not None


def _heaviest(learner: Learner, sizes: set[int], p: int) -> list[float]:
    """Along its path, over training sets of these sizes."""
    known = [tails.shapes(learner, rows, p) for rows in sizes]
    return [max(shapes) for shapes in zip(*known, strict=True)] or [0.0]


def _distinct_rows(plan: Plan) -> set[int]:
    sizes = np.count_nonzero(plan.counts(), axis=2) if plan.has_copies else plan.sizes()
    return set(sizes.astype(int).ravel().tolist())
