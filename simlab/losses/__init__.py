"""How predictions are scored."""

from simlab.core.data import Task
from simlab.core.errors import InputError, unknown
from simlab.losses.base import Loss
from simlab.losses.calibration import CalibrationIntercept, CalibrationSlope
from simlab.losses.confusion import F1, BalancedAccuracy, Sensitivity, Specificity
from simlab.losses.explained import R2
from simlab.losses.metrics import as_metric, scorer_names
from simlab.losses.named import (
    ABSOLUTE,
    AUC,
    BRIER,
    LOG,
    LOG_CLIP,
    SQUARED,
    ZERO_ONE,
    absolute,
    auc,
    brier,
    log,
    squared,
    zero_one,
)
from simlab.losses.precision import AveragePrecision
from simlab.losses.traits import LossTraits

__all__ = [
    "ABSOLUTE",
    "AUC",
    "BRIER",
    "F1",
    "LOG",
    "LOG_CLIP",
    "NAMED",
    "R2",
    "SQUARED",
    "ZERO_ONE",
    "AveragePrecision",
    "BalancedAccuracy",
    "CalibrationIntercept",
    "CalibrationSlope",
    "Loss",
    "LossTraits",
    "Sensitivity",
    "Specificity",
    "absolute",
    "as_loss",
    "auc",
    "brier",
    "default_loss",
    "log",
    "squared",
    "zero_one",
]

NAMED: dict[str, Loss] = {
    loss.name: loss
    for loss in (
        *(SQUARED, ABSOLUTE, R2(), ZERO_ONE, LOG, BRIER, AUC, AveragePrecision()),
        *(BalancedAccuracy(), Sensitivity(), Specificity(), F1()),
        *(CalibrationSlope(), CalibrationIntercept()),
    )
}


def as_loss(given: object) -> Loss:
    """A loss from its name, a function, a scikit-learn scorer or its name, or as it is."""
    if isinstance(given, Loss):
        return given
    if isinstance(given, type) and issubclass(given, Loss):
        raise InputError(f"The loss {given.__name__} is a class. Call it: {given.__name__}(...).")
    if isinstance(given, str) and given in NAMED:
        return NAMED[given]
    for loss in NAMED.values():
        if callable(given) and given is loss.function:
            return loss
    if metric := as_metric(given):
        return Loss(metric, metric.task)
    if callable(given):
        return Loss(given)
    raise unknown("loss", given, [*NAMED, *scorer_names()])


def default_loss(task: Task) -> Loss:
    return SQUARED if task == "regression" else ZERO_ONE
