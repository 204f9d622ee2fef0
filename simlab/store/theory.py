"""What a study's components know about the tails of its errors, which a sample may not show.

A tail of shape xi has moments below order 1/xi. Every shape here is a lower bound: 0 says nothing.
"""

import numpy as np

from simlab.core.data import Array
from simlab.core.layout import CELL, MODEL
from simlab.engine.design import Design
from simlab.losses.tails import loss_shape
from simlab.store.residual_tail import measured_tail


def known_tails(design: Design) -> dict[str, tuple[tuple[str, ...], Array]]:
    """The result variables that hold what is known, each with its dimensions."""
    noises = [
        generator.noise_tail() or measured_tail(generator, min(design.n), design.replicates)
        for generator in design.generators.values()
    ]
    noise = np.array([each.shape for each in noises])
    # Along the last axis: each estimator's fits, and then the fit to all rows.
    fitted = [[design.splitting[label, n].tails for n in design.n] for label in design.generators]
    residual = np.maximum(fitted, noise[:, None, None, None])
    losses = design.methods.losses.values()
    shapes = np.stack([loss_shape(loss, residual) for loss in losses], axis=3)
    of_noise = np.array([loss_shape(loss, noise) for loss in losses]).T
    return {
        "estimate_tail": (CELL, shapes[..., :-1]),
        "true_error_tail": (MODEL, shapes[..., -1]),
        "noise_tail": (("generator", "loss"), of_noise),
        "outlier_rate": (("generator",), np.array([each.outlier_rate for each in noises])),
    }
