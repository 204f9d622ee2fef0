"""The path of a foreign model: the settings of each candidate, and which are simpler."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simlab.core.choice import dense_ranks
from simlab.core.component import text
from simlab.core.errors import InputError
from simlab.learners.base import Candidate, Traits

Settings = Mapping[str, Any]

# Parameters whose larger values give simpler models.
_SIMPLIFYING = {
    *("alpha", "ccp_alpha", "l2_regularization", "reg_alpha", "reg_lambda", "reg_param"),
    *("n_neighbors", "radius", "shrinkage", "shrink_threshold", "var_smoothing"),
}


def grid_points(grid: object) -> tuple[Settings, ...]:
    """Every combination, in the order of scikit-learn's `GridSearchCV`."""
    from sklearn.model_selection import ParameterGrid

    remedy = "Give a dict of lists, such as {'C': [1, 10], 'kernel': ['rbf']}, or a list of those."
    try:
        points = tuple(ParameterGrid(grid))
    except (TypeError, ValueError) as error:
        raise InputError(f"Adapter's grid is {text(grid)}: {error} {remedy}") from error
    if not any(points):
        raise InputError(f"Adapter's grid is {text(grid)}, which sets nothing. {remedy}")
    return points


def names(points: Sequence[Settings]) -> list[str]:
    return list(dict.fromkeys(name for point in points for name in point))


def written(point: Settings) -> str:
    return ", ".join(f"{name}={text(value)}" for name, value in point.items())


def with_path(traits: Traits, points: Sequence[Settings], flexibility: int | None) -> Traits:
    """A path on a scale if one parameter varies over numbers, and else one of named candidates."""
    varied = [name for name in names(points) if _varies(name, points)] or names(points)
    if not varied:
        return traits
    if len(varied) == 1 and (numbers := _numbers(varied[0], points)) is not None:
        direction = flexibility or _flexibility(varied[0])
        return replace(traits, parameter=varied[0], path=numbers, flexibility=direction)
    shown = [{name: point[name] for name in varied if name in point} for point in points]
    labels = [written(point) or "defaults" for point in shown]
    labels = [f"{each} #{i}" if labels.count(each) > 1 else each for i, each in enumerate(labels)]
    keys = list(zip(*(_simplicity(name, points, flexibility) for name in varied), strict=True))
    candidates = map(Candidate, labels, points, dense_ranks(keys))
    return traits.listing(candidates, ", ".join(varied))


def _varies(name: str, points: Sequence[Settings]) -> bool:
    return len({repr(point.get(name, ...)) for point in points}) > 1


def _flexibility(parameter: str) -> int:
    name = parameter.rpartition("__")[2]
    return -1 if name in _SIMPLIFYING or name.startswith("min_") else 1


def _numbers(parameter: str, points: Sequence[Settings]) -> tuple[float, ...] | None:
    """Its values, if all are numbers. A limit of None is infinite."""
    values = [point.get(parameter, "") for point in points]
    if parameter.rpartition("__")[2].startswith("max_"):
        values = [np.inf if value is None else value for value in values]
    if all(isinstance(value, int | float | np.number) for value in values):
        return tuple(map(float, values))
    return None


def _simplicity(parameter: str, points: Sequence[Settings], flexibility: int | None) -> list[float]:
    """Lower is simpler. Values that are not numbers go by where they first appear."""
    if (numbers := _numbers(parameter, points)) is not None:
        return [(flexibility or _flexibility(parameter)) * value for value in numbers]
    texts = [repr(point.get(parameter, ...)) for point in points]
    return [texts.index(each) for each in texts]
