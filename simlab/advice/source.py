"""Components as Python source, for the study file and the line that applies the advice."""

import inspect
import sys
from typing import Any

import numpy as np

from simlab.core.component import Component
from simlab.core.errors import InputError
from simlab.estimators import Estimator, HoldOut, KFold, LeaveOneOut
from simlab.learners import Adapter
from simlab.losses import NAMED

_SCORING = {  # what turns each scorer's value into the loss, and its name
    "squared": ("-", "neg_mean_squared_error"),
    "absolute": ("-", "neg_mean_absolute_error"),
    "zero_one": ("1 - ", "accuracy"),
    "log": ("-", "neg_log_loss"),
    "brier": ("-", "neg_brier_score"),
    "auc": ("", "roc_auc"),
    "r2": ("", "r2"),
}


def source(value: Any, imports: set[str]) -> str:
    """An expression that rebuilds `value`. The import statements that it needs join `imports`."""
    if isinstance(value, Adapter) and not value.parameter and value.grid is None:
        return source(value.model, imports)
    if isinstance(value, np.ndarray | np.generic):
        return source(value.tolist(), imports)
    if isinstance(value, list | tuple):
        inside = ", ".join(source(each, imports) for each in value)
        if isinstance(value, list):
            return f"[{inside}]"
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {source(v, imports)}" for k, v in value.items()) + "}"
    if isinstance(value, float) and not np.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if inspect.isclass(value) or inspect.isroutine(value) or isinstance(value, np.ufunc):
        return _imported(value, imports)
    settings = value.parameters() if isinstance(value, Component) else _changed(value)
    given = ", ".join(f"{name}={source(each, imports)}" for name, each in settings.items())
    return f"{_imported(type(value), imports)}({given})"


def _changed(model: Any) -> dict[str, Any]:
    """The arguments of its class that the object keeps under their own names, unless usual."""
    defaults = inspect.signature(type(model)).parameters
    kept = dict(inspect.getmembers_static(model))
    given = {name: kept[name] for name in defaults if name in kept}
    return {k: value for k, value in given.items() if repr(value) != repr(defaults[k].default)}


def _imported(named: Any, imports: set[str]) -> str:
    """The name, imported from the shortest module path that has it, aliased if it clashes."""
    name = named.__name__
    parts = named.__module__.split(".")
    homes = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
    loaded = (home for home in homes if home in sys.modules)
    home = next((home for home in loaded if vars(sys.modules[home]).get(name) is named), None)
    if home in (None, "__main__"):
        raise InputError(f"{name} cannot be imported.")
    line = f"from {home} import {name}"
    if any(other != line and other.endswith(f" import {name}") for other in imports):
        name = f"{parts[0]}_{name}"
        line += f" as {name}"
    imports.add(line)
    return str(name)


def scikit_learn_line(estimator: Estimator, loss: str, grouped: bool = False) -> str | None:
    """The call that applies a scheme in scikit-learn, if it has the scheme and the named loss."""
    cv = _group_splitter(estimator) if grouped else _splitter(estimator)
    if cv is None or loss not in _SCORING:
        return None
    # scikit-learn scores each fold apart, and a loss of scores needs every class in a fold.
    if isinstance(estimator, LeaveOneOut) and NAMED[loss].uses != "value":
        return None
    sign, scoring = _SCORING[loss]
    groups = "groups=groups, " if grouped else ""
    return f'{sign}cross_val_score(model, X, y, {groups}cv={cv}, scoring="{scoring}").mean()'


def _splitter(estimator: Estimator) -> str | None:
    match estimator:
        case LeaveOneOut():
            return "LeaveOneOut()"
        case HoldOut(shuffle=True):
            settings = f"{estimator.repeats}, train_size={estimator.train}"
            return f"{_stratified(estimator)}ShuffleSplit({settings})"
        case KFold(repeats=1):
            return f"{_stratified(estimator)}KFold({estimator.k}, shuffle=True)"
        case KFold():
            settings = f"n_splits={estimator.k}, n_repeats={estimator.repeats}"
            return f"Repeated{_stratified(estimator)}KFold({settings})"
    return None


def _group_splitter(estimator: Estimator) -> str | None:
    match estimator:
        case LeaveOneOut():
            return "LeaveOneGroupOut()"
        case HoldOut(shuffle=True, stratify=False):
            return f"GroupShuffleSplit({estimator.repeats}, train_size={estimator.train})"
        case KFold(repeats=1):
            return f"{_stratified(estimator)}GroupKFold({estimator.k}, shuffle=True)"
    return None


def _stratified(estimator: HoldOut | KFold) -> str:
    return "Stratified" if estimator.stratify else ""
