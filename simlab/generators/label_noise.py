"""Losses averaged over the class, given its probabilities (..., m, C) at m points."""

import numpy as np

from simlab.core.data import Array
from simlab.core.risk import Risk
from simlab.learners.base import Models
from simlab.losses import Loss


def label_costs(loss: Loss, classes: int) -> Array | None:
    """(C, C): the loss by true and predicted class, if it depends on nothing else."""
    if not loss.pointwise or loss.uses != "value" or loss.task == "regression":
        return None
    codes = np.arange(classes)
    return loss.rows(codes[:, None], codes.astype(float)[None, :, None])


def best_predictions(loss: Loss, probabilities: Array) -> Array | None:
    """The predictions (..., m, W) with the best expected loss, or None if they are unknown."""
    classes = probabilities.shape[-1]
    if (costs := label_costs(loss, classes)) is not None:
        value = (probabilities @ loss.badness(costs)).argmin(-1)
    elif loss.traits.elicits == "median":
        value = (probabilities.cumsum(-1) < 0.5).sum(-1)
    elif loss.traits.elicits == "mean":
        value = probabilities @ np.arange(classes)
    else:
        return None
    scores = probabilities
    if loss.uses == "scores":  # ranks, since a rule gains average precision by breaking a tie
        scores = probabilities.argsort(-2, kind="stable").argsort(-2)
    return np.concatenate([value[..., None], scores], axis=-1)


def least_loss(loss: Loss, probabilities: Array, sample: bool = True) -> Array | None:
    """The expected loss (...) of the best predictions, or None if they are unknown."""
    best = best_predictions(loss, probabilities)
    with np.errstate(invalid="ignore"):  # AUC is undefined where a class has no weight
        return None if best is None else loss.expected(probabilities, best, sample)


def constant_risk(loss: Loss, prior: Array) -> Risk | None:
    """The error of the best constant, if it is known."""
    least = least_loss(loss, prior[None], sample=False)
    return None if least is None else Risk.exact(least)


def chance_risk(loss: Loss, prior: Array | None, models: Models) -> Risk | None:
    """The error that every rule has when the class is independent of x, if they all share one."""
    shape = models.status.shape
    if (chance := loss.chance(models.data.classes, prior)) is not None:
        return Risk.exact(np.full(shape, float(chance)))
    if prior is None or (costs := label_costs(loss, len(prior))) is None:
        return None
    errors = prior @ costs
    same = np.allclose(errors, errors[0], rtol=1e-12, atol=0)
    return Risk.exact(np.full(shape, errors[0])) if same else None
