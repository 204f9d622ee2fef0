"""Learners and estimators by name, for the command line. Each is Python that a user could type."""

import ast
from collections.abc import Sequence
from dataclasses import fields
from importlib import import_module
from inspect import signature
from typing import Any, NamedTuple

from simlab import learners as own
from simlab.core.data import Data, Task
from simlab.core.errors import InputError, unknown
from simlab.core.tasks import checked_task
from simlab.estimators import (
    BlockedKFold,
    Bootstrap632,
    Bootstrap632Plus,
    Estimator,
    HoldOut,
    KFold,
    LeaveOneOut,
    OptimismBootstrap,
    OutOfBag,
    RollingOrigin,
    SpatialKFold,
    Training,
)
from simlab.learners import Adapter, Learner, Scaled, as_learner
from simlab.learners.base import is_path
from simlab.learners.tasks import Demand
from simlab.losses import as_loss
from simlab.own_data.problem import FEW_FOLDS, rolling
from simlab.own_data.settings import suited_settings
from simlab.own_data.task import task_of_file
from simlab.tables import Table
from simlab.tuning.tuned import Tuned


class _Kind(NamedTuple):
    """`foreign` is scikit-learn's, for what the native one lacks: its module and two classes."""

    native: Any
    scaled: bool = False
    foreign: tuple[str, str, str] | None = None
    defaults: tuple[tuple[str, Any], ...] = ()


LEARNERS = {
    "least-squares": _Kind(own.LeastSquares),
    "ridge": _Kind(own.Ridge, True),
    "lasso": _Kind(own.Lasso, True),
    "polynomial": _Kind(own.Polynomial, defaults=(("degree", 2),)),
    "knn": _Kind(own.KNN, True),
    "logistic": _Kind(own.LogisticRegression, True),
    "lda": _Kind(own.LDA),
    "tree": _Kind(own.Tree, False, ("tree", "DecisionTreeRegressor", "DecisionTreeClassifier")),
    "forest": _Kind(
        own.Forest, False, ("ensemble", "RandomForestRegressor", "RandomForestClassifier")
    ),
    "svm": _Kind(None, True, ("svm", "SVR", "SVC")),
}
_FOR_CLASSES = ("logistic", "lda")
_FEWEST_FOR_TEN_FOLDS = 50


def named_learner(
    name: str,
    task: Task,
    settings: Sequence[str] = (),
    table: Table | None = None,
    loss: str | None = None,
) -> Learner:
    """`settings` are like "alpha=0.1"; several values, "alpha=0.1,1,10", are tuned for `loss`.

    Without any, a `table` gives settings that suit it.
    """
    kind = _kind(name)
    if name in _FOR_CLASSES and task == "regression":
        raise InputError(
            f"The learner {name} is for classes, but the target was read as numbers. Pass "
            "--task classification, or use --learner least-squares."
        )
    given = dict(map(_setting, settings))
    suited = suited_settings(name, table) if table and not given else {}
    given = dict(kind.defaults) | suited | given
    paths = [key for key, value in given.items() if is_path(value)]
    if len(paths) > 1:
        raise InputError(f"{' and '.join(paths)} each have several values. Tune only one.")
    try:
        model = _model_class(kind, task, set(given))(**given)
    except TypeError as error:
        raise InputError(f"{error}. Check the name given with --param.") from error
    plain = isinstance(model, Learner) or not paths
    learner = as_learner(model) if plain else Adapter(model, paths[0], given[paths[0]])
    learner = Scaled(learner) if kind.scaled else learner
    if not paths:
        return learner
    if table and suited and len(table.y) < _FEWEST_FOR_TEN_FOLDS:
        return Tuned(learner, FEW_FOLDS, loss=loss)
    return Tuned(learner, loss=loss)


def named_learners(
    names: Sequence[str], table: Table, settings: Sequence[str] = (), loss: str | None = None
) -> dict[str, Learner]:
    """A setting goes to each learner that has it, or as "lasso.alpha=0.1" to that one alone."""
    shares: dict[str, list[str]] = {name: [] for name in names}
    for text in settings:
        owner, _, key = _setting(text)[0].rpartition(".")
        if owner and owner not in shares:
            raise unknown("learner for --param", owner, shares)
        takers = [owner] if owner else [name for name in shares if _has(name, key, table.task)]
        if not takers:
            raise InputError(
                f"No learner has the setting {key!r}. Check the name given with --param."
            )
        for name in takers:
            shares[name].append(f"{key}={text.partition('=')[2]}")
    return {name: named_learner(name, table.task, its, table, loss) for name, its in shares.items()}


def named_task(table: Table, names: Sequence[str], losses: Sequence[str]) -> Task:
    """The task of a file that was read with none, for these learners and losses."""
    learners = [
        named_learner(e, "classification" if e in _FOR_CLASSES else table.task) for e in names
    ]
    try:
        return task_of_file(table, Demand([*map(as_loss, losses)], learners))
    except InputError:
        return table.task  # the learner or the loss refuses it, in the command line's terms


def _kind(name: str) -> _Kind:
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    return LEARNERS[name]


def _model_class(kind: _Kind, task: Task, settings: set[str]) -> Any:
    if kind.foreign is None or (kind.native and settings <= {e.name for e in fields(kind.native)}):
        return kind.native
    module, regressor, classifier = kind.foreign
    return getattr(
        import_module(f"sklearn.{module}"), regressor if task == "regression" else classifier
    )


def _has(name: str, setting: str, task: Task) -> bool:
    return setting in signature(_model_class(_kind(name), task, {setting})).parameters


def planned_task(learner: str, loss: str | None, task: str | None) -> Task:
    """The task when there are no data to tell it."""
    if task is not None:
        return checked_task(task)
    named = as_loss(loss).task if loss else None
    return named or ("classification" if learner in _FOR_CLASSES else "regression")


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise InputError(f"--param {text!r} is not NAME=VALUE. Write it like --param alpha=0.1.")
    try:
        return key, float(value) if value == "inf" else ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return key, value


def named_estimators(task: Task) -> dict[str, Estimator]:
    """The usual schemes; folds are stratified for classes."""
    stratify = task == "classification"
    return {
        "training": Training(),
        "holdout": HoldOut(0.7, stratify=stratify),
        "5-fold": KFold(5, stratify=stratify),
        "10-fold": KFold(10, stratify=stratify),
        "5x10-fold": KFold(10, 5, stratify=stratify),
        "loo": LeaveOneOut(),
        "out-of-bag": OutOfBag(100),
        "632": Bootstrap632(100),
        "632+": Bootstrap632Plus(100),
    }


def usual_names(data: Data) -> list[str]:
    """The estimators that are shown unasked. A series gets none that shuffles."""
    if data.times is not None:
        return ["training", "last-30%", "blocked", "rolling"]
    names = ["training", "holdout", "5-fold", "10-fold", "5x10-fold", "loo", "632+"]
    if data.classes == 2:
        names.append("optimism")
    return names if data.sites is None else [*names, "spatial"]


def named_estimator(name: str, task: Task, data: Data | None = None) -> Estimator:
    """One of `named_estimators`, any "K-fold" or "RxK-fold", or one of those below."""
    stratify = task == "classification"
    repeats, _, k = name.removesuffix("-fold").rpartition("x")
    if name.endswith("-fold") and k.isdecimal() and (repeats or "1").isdecimal():
        return KFold(int(k), int(repeats or 1), stratify=stratify)
    known = named_estimators(task) | {
        "optimism": OptimismBootstrap(100, stratify=stratify),
        "last-30%": HoldOut(shuffle=False),
        "blocked": BlockedKFold(10),
        "rolling": RollingOrigin(0.5) if data is None else rolling(data, 10),
        "spatial": SpatialKFold(),
    }
    if name not in known:
        raise unknown("estimator", name, known)
    return known[name]
