"""What a study's components know about the tails of its errors, which a sample may not show.

A tail of shape xi has moments below order 1/xi. Every shape here is a lower bound: 0 says nothing.
"""

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.layout import CELL, MODEL
from simlab.engine.design import Design
from simlab.engine.methods import Methods
from simlab.estimators import Estimator
from simlab.generators import Generator
from simlab.learners import Learner, tails
from simlab.losses.tails import loss_shape
from simlab.schemes import Plan
from simlab.store.residual_tail import measured_tail


def known_tails(design: Design) -> dict[str, tuple[tuple[str, ...], Array]]:
    """The result variables that hold what is known, each with its dimensions."""
    generators = list(design.generators.values())
    methods = design.methods
    sizes = design.sizes
    noises = [
        generator.noise_tail() or measured_tail(generator, min(design.n), design.replicates)
        for generator in generators
    ]
    noise = np.array([each.shape for each in noises])
    # Along the last axis: each estimator's fits, and then the fit to all rows.
    residual = np.zeros((len(noise), len(design.n), sizes["learner"], sizes["estimator"] + 1))
    if _depends_on_fits(methods):
        for i, n in enumerate(design.n):
            residual[:, i] = _prediction_shapes(generators, methods, n)
    residual = np.maximum(residual, noise[:, None, None, None])
    shapes = np.stack([loss_shape(loss, residual) for loss in methods.losses.values()], axis=3)
    of_noise = np.stack([loss_shape(loss, noise) for loss in methods.losses.values()], axis=1)
    return {
        "estimate_tail": (CELL, shapes[..., :-1]),
        "true_error_tail": (MODEL, shapes[..., -1]),
        "noise_tail": (("generator", "loss"), of_noise),
        "outlier_rate": (("generator",), np.array([each.outlier_rate for each in noises])),
    }


def _depends_on_fits(methods: Methods) -> bool:
    unbounded = any(loss_shape(loss, 1.0) > 0 for loss in methods.losses.values())
    return unbounded and tails.end_to_end(methods.fitted.values(), 2, 1) is not None


def _prediction_shapes(generators: list[Generator], methods: Methods, n: int) -> Array:
    """(generators, learners, estimators + 1)."""
    learners = [part.learner for part in methods.parts.values()]
    paths = sum(len(learner.traits.path) for learner in learners)
    shapes = np.zeros((len(generators), paths, len(methods.estimators) + 1))
    rows: list[list[set[int]]] = []
    for g, generator in enumerate(generators):
        example = generator.draw(np.random.default_rng(0), 1, n)
        if example.groups is None and generator.has_density(example):
            rows = rows or _training_rows(methods, learners, example)
            for e, sizes in enumerate([*rows, [{n}] * len(learners)]):
                own = zip(learners, sizes, strict=True)
                heaviest = [_heaviest(learner, distinct, example.p) for learner, distinct in own]
                shapes[g, :, e] = np.concatenate(heaviest)
    return shapes


def _heaviest(learner: Learner, sizes: set[int], p: int) -> Array:
    """Along its path, over training sets of these sizes."""
    known = [tails.shapes(learner, rows, p) for rows in sizes]
    return np.max(known or [[0.0] * len(learner.traits.path)], axis=0)


def _training_rows(
    methods: Methods, learners: list[Learner], example: Data
) -> list[list[set[int]]]:
    """By estimator and learner, the numbers of distinct rows behind predictions of other rows."""
    sizes: dict[str, set[int]] = {}

    def behind(estimator: Estimator, learner: Learner) -> set[int]:
        # An interval's further fits do not enter its estimate.
        own = estimator.needs()[:1] if estimator.coverage > 0 else estimator.needs()
        schemes = {need.scheme.key: need.scheme for need in [*own, *estimator.inner_needs(learner)]}
        for key in schemes.keys() - sizes.keys():
            sizes[key] = _distinct(schemes[key].example(example))
        return {size for key in schemes for size in sizes[key]} - {example.n}

    return [[behind(each, learner) for learner in learners] for each in methods.estimators.values()]


def _distinct(plan: Plan) -> set[int]:
    sizes = np.count_nonzero(plan.counts(), axis=2) if plan.has_copies else plan.sizes()
    return set(sizes.astype(int).ravel().tolist())
