"""What each learner is given: the user's own X where the model takes it, and else plain numbers."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import pandas as pd
from scipy import sparse

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.learners import Adapter, Candidates, Constant, Imputed, Learner
from simlab.learners.adapter.parts import is_model, parts, settings, tags
from simlab.learners.wrappers.base import Transformed, Wrapper
from simlab.own_data.frames import feature_frame, has_categories, text_as_categories, worded
from simlab.own_data.inputs import UserData, row_numbers
from simlab.schemes import Plan


class Feed(NamedTuple):
    """A learner with whatever it needs in front of it, and the data to give it."""

    learner: Learner
    data: Data
    all_columns: bool = False  # it also sees the columns that the table left out


@dataclass(frozen=True, eq=False)
class _RowLookup:
    """Looks up row numbers in the user's X; in a pairwise matrix, the training columns too."""

    X: Any
    pairwise: bool

    def __call__(self, numbers: Array, training: Array) -> Any:
        from sklearn.utils import _safe_indexing

        rows = _safe_indexing(self.X, numbers[:, 0].astype(int))
        return _safe_indexing(rows, training[:, 0].astype(int), axis=1) if self.pairwise else rows


@dataclass(frozen=True)
class _Integers:
    """Gives the rows the type of the user's X again."""

    dtype: np.dtype[Any]

    def __call__(self, X: Array, training: Array) -> Array:
        return X.astype(self.dtype)


def _with_integers(learner: Learner, dtype: np.dtype[Any]) -> Learner:
    if isinstance(learner, Adapter) and not (learner.pairwise or learner.inputs):
        return replace(learner, inputs=_Integers(dtype))
    if isinstance(learner, Candidates):
        members = learner.members.items()
        return Candidates({name: _with_integers(each, dtype) for name, each in members})
    if _only_chooses(learner):
        return replace(learner, learner=_with_integers(learner.inner, dtype))
    return learner


def feed(given: UserData, learner: Learner) -> Feed:
    """A foreign model is tried on all rows with each form of X in turn, the user's own first."""
    require_positions(given, learner)
    if isinstance(learner, Constant):  # it reads no inputs, whatever they are
        return Feed(learner, replace(given.data, X=np.nan_to_num(given.data.X)))
    if given.integers is not None:
        learner = _with_integers(learner, given.integers)
    whole = given.frame if given.raw is None else given.raw
    if given.frame is not None and picks_columns(learner):
        return _reading(given, learner, whole)._replace(all_columns=True)
    model = _foreign(learner)
    if model is None:
        return _filled(given, learner, given.numbers())
    if model.pairwise:
        return _reading(given, learner, _square(given.data.X[0] if whole is None else whole, model))
    if given.is_opaque and (not sparse.issparse(given.raw) or _takes(given, model, given.raw)):
        return _reading(given, learner, given.raw)
    data = given.numbers()
    gaps = np.isnan(data.X).any()
    allowed = not gaps or _may_take_gaps(model)
    if allowed and (frame := _accepted_frame(given, model)) is not None:
        return _reading(given, learner, frame)
    if gaps and allowed and _fits(model, data):
        return Feed(learner, data)
    unfit = given.frame is not None and not _fits(Imputed(model) if gaps else model, data)
    if unfit and _takes(given, model, whole):  # it asks for a column that was left out
        return _reading(given, learner, whole)._replace(all_columns=True)
    return _filled(given, learner, data)


def require_positions(given: UserData, learner: Learner) -> None:
    """Refuse a learner that counts columns, unless the table's inputs are where they were given."""
    table = given.table
    if not (table and learner.traits.picks_positions):
        return
    places = [name for name in table.header if name != table.target][: len(table.columns)]
    gone = [*dict(table.left_out), *(name for name in places if name not in table.columns)]
    encoded = [name for name, levels in zip(table.columns, table.levels, strict=True) if levels]
    if gone or encoded:
        why = f"{gone[0]!r} is no input" if gone else f"{encoded[0]!r} becomes a column a level"
        raise InputError(
            f"{learner} takes columns by their positions, but these move, since {why}. Give X as "
            "numbers only, with just the inputs, and any groups, times or sites as values."
        )


def picks_columns(learner: Learner) -> bool:
    """Whether a model in it picks or encodes columns itself, perhaps by their positions."""
    if isinstance(learner, Wrapper):
        return picks_columns(learner.inner)
    if isinstance(learner, Candidates):
        return any(map(picks_columns, learner.members.values()))
    if not isinstance(learner, Adapter):
        return False
    from sklearn.compose import ColumnTransformer
    from sklearn.preprocessing import FunctionTransformer, TargetEncoder

    steps = [part for part in parts(learner.variants) if hasattr(type(part), "transform")]
    return any(
        isinstance(step, ColumnTransformer | FunctionTransformer | TargetEncoder)
        or (tags(step).input_tags.categorical and not hasattr(step, "predict"))
        for step in steps
    ) or any(
        name.startswith("categorical_feature") and np.asarray(value).dtype.kind in "ib"
        for name, value in settings(learner.variants)
    )


def _foreign(learner: Learner) -> Adapter | None:
    """The foreign model, unless something before it needs numbers."""
    if isinstance(learner, Adapter):
        return learner
    return _foreign(learner.inner) if _only_chooses(learner) else None


def _only_chooses(learner: Learner) -> TypeGuard[Wrapper]:
    is_plain = isinstance(learner, Wrapper) and not isinstance(learner, Transformed)
    return is_plain and learner.traits.selects


def _may_take_gaps(model: Adapter) -> bool:
    """A trial fit cannot tell alone, since plain code may turn NaN into some answer."""
    return any(
        tags(part).input_tags.allow_nan or hasattr(part, "transform")
        for part in parts(model.variants)
        if is_model(part)
    )


def _accepted_frame(given: UserData, model: Adapter) -> pd.DataFrame | None:
    """Categories are tried as words: a model that knows none would take 1, 2, 3 for numbers."""
    if given.table is None:
        return None
    frame = feature_frame(given.table, given.frame)
    typed = text_as_categories(frame)
    for each in [frame] if typed.dtypes.equals(frame.dtypes) else [frame, typed]:
        trials = [worded(each), each] if has_categories(each) else [each]
        if all(_takes(given, model, trial) for trial in trials):
            return each
    return None


def _takes(given: UserData, model: Adapter, X: Any) -> bool:
    trial = _reading(given, model, X)
    return _fits(trial.learner, trial.data)


def _fits(learner: Learner, data: Data) -> bool:
    """Whether it can be fitted to all rows, and then predicts them."""
    if data.task not in learner.traits.tasks:
        data = data.for_task("regression")
    models = learner.prepare(data).fit(Plan.full(1, data.n))
    with np.errstate(all="ignore"):
        predictions = models.predict_rows(None)
    return bool(np.isfinite(predictions).all() and (models.status != Status.FAILED).all())


def _reading(given: UserData, learner: Learner, X: Any) -> Feed:
    features = given.data.X[..., :0] if given.is_opaque else given.data.X
    data = replace(given.data, X=row_numbers(given.data.n)[None], features=features)
    return Feed(_looking_up(learner, X), data)


def _looking_up(learner: Learner, X: Any) -> Learner:
    if isinstance(learner, Adapter):
        return replace(learner, inputs=_RowLookup(X, learner.pairwise))
    if isinstance(learner, Candidates):
        return Candidates({name: _looking_up(each, X) for name, each in learner.members.items()})
    if _only_chooses(learner):
        return replace(learner, learner=_looking_up(learner.inner, X))
    if not isinstance(learner, Wrapper):
        raise InputError(
            f"{learner} needs numbers, but another candidate reads the data frame's own columns. "
            "Make every candidate a pipeline, or give X as numbers."
        )
    raise InputError(
        f"{learner} wraps a pipeline that reads the data frame's own columns. Make the "
        "scaling, screening or imputing a step of that pipeline instead."
    )


def _square(X: Any, model: Adapter) -> Any:
    if np.ndim(X) != 2 or np.shape(X)[0] != np.shape(X)[1]:
        raise InputError(
            f"{model} takes a precomputed matrix, but X has shape {np.shape(X)}. Give the kernel "
            "or the distances between all rows, n x n."
        )
    return X if sparse.issparse(X) else np.asarray(X, float)


def _filled(given: UserData, learner: Learner, data: Data) -> Feed:
    if given.is_complete or _imputes(learner):
        return Feed(learner, data)
    if not (gaps := np.isnan(data.X[0])).any():
        return Feed(learner, data)
    if given.table is None:
        row, column = np.argwhere(gaps)[0]
        raise InputError(
            f"X has NaN in {gaps.sum()} places, first at row {row}, column {column}, but "
            f"{learner} needs finite values. Remove those rows, or wrap the learner in "
            "Imputed(...) to fill them inside the folds."
        )
    return Feed(Imputed(learner), data)


def _imputes(learner: Learner) -> bool:
    return isinstance(learner, Imputed) or (
        isinstance(learner, Wrapper) and _imputes(learner.inner)
    )
