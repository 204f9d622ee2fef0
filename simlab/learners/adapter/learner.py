"""A foreign model as a learner: what it can do, and fresh copies of it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from simlab.core.component import text
from simlab.core.data import Array, Data, Task
from simlab.core.errors import InputError, unknown
from simlab.learners.adapter.fitting import Refits
from simlab.learners.adapter.grid import Settings, grid_points, names, with_path, written
from simlab.learners.adapter.inner_splits import holders, refuse_hidden_splits
from simlab.learners.adapter.known import Known, known_of
from simlab.learners.adapter.parts import spell_out_defaults, tags
from simlab.learners.adapter.randomness import seed_parts
from simlab.learners.adapter.twins import native_twins
from simlab.learners.base import Learner, Prepared, Traits, as_path, is_path
from simlab.learners.tails import shapes
from simlab.schemes import Plan


@dataclass(frozen=True, eq=False)
class Adapter(Learner):
    """A scikit-learn estimator or pipeline, refitted from scratch on each training set.

    A study wraps such a model itself; write `Adapter(model, "max_depth", [1, 2, 4])` to give it a
    path, or `Adapter(model, grid=...)` with a grid as for `GridSearchCV`. `flexibility` is -1 if
    larger values are simpler and 1 if not; by default it is -1 for the usual penalties,
    `n_neighbors` and `min_*`. Its randomness, where unseeded, follows the study's seed. A one-class
    training set predicts that class.
    """

    model: Any
    parameter: str = ""
    values: Any = None
    flexibility: int | None = None
    # Turns rows of X, given the training rows, into what the model takes, such as a data frame.
    inputs: Callable[[Array, Any], Any] | None = field(default=None, kw_only=True)
    grid: Any = field(default=None, kw_only=True)

    @property
    def path_field(self) -> str:  # type: ignore[override]
        return "values" if self.grid is None else "grid"

    def __post_init__(self) -> None:
        refusal = InputError(
            f"{text(self.model)} is not a learner. Give one from simlab.learners, or an object "
            "with fit(X, y) and predict(X); write Ridge(), not Ridge."
        )
        if isinstance(self.model, type) or not hasattr(self.model, "fit"):
            raise refusal
        if self.parameter:
            if self.parameter not in self.settings:
                raise unknown("parameter", self.parameter, self.settings)
            self.set_fields(values=tuple(self.values) if is_path(self.values) else self.values)
        if self.grid is not None:
            self._check_grid()
        if not hasattr(self.model, "predict") and not hasattr(self.variants[0], "predict"):
            raise refusal

    def _check_grid(self) -> None:
        if self.parameter or self.values is not None:
            raise InputError("Adapter has both a grid and a parameter. Put them all in the grid.")
        for name in names(self.points):
            step, inside, _ = name.rpartition("__")  # a step that the grid replaces has new ones
            if name not in self.settings and not (inside and step in names(self.points)):
                raise unknown("parameter", name, self.settings)
        try:
            tasks = self.traits.tasks
        except (ValueError, AttributeError) as error:
            raise InputError(f"{self} cannot take its grid: {error}") from error
        if not tasks:
            raise InputError(f"{self} mixes classifiers and regressions. Give a grid of one kind.")

    @cached_property
    def points(self) -> tuple[Settings, ...]:
        """What each candidate sets."""
        if self.grid is not None:
            return grid_points(self.grid)
        if not self.parameter:
            return ({},)
        return tuple({self.parameter: value} for value in as_path(self.values))

    @cached_property
    def settings(self) -> dict[str, Any]:
        return dict(self.model.get_params()) if hasattr(self.model, "get_params") else {}

    @cached_property
    def variants(self) -> list[Any]:
        """The unfitted model at each path value, to look at and not to fit."""
        return [self.fresh(point, 0) for point in self.points]

    @cached_property
    def splits(self) -> bool:
        """Whether it has a splitter inside."""
        return any(holders(model) for model in self.variants)

    @cached_property
    def takes_groups(self) -> bool:
        return "groups" in inspect.signature(self.model.fit).parameters

    @cached_property
    def pairwise(self) -> bool:
        """Whether it takes kernels or distances, with a column for each training row."""
        return any(tags(model).input_tags.pairwise for model in self.variants)

    @cached_property
    def twins(self) -> list[list[Learner]]:
        """At each path value, the native learners whose rule it may fit."""
        return [] if self.inputs else [native_twins(model) for model in self.variants]

    @cached_property
    def known(self) -> Known:
        return Known() if self.inputs else known_of(self.model)

    @cached_property
    def traits(self) -> Traits:
        from sklearn.base import BaseEstimator, is_classifier, is_regressor

        models = [model for model in self.variants if isinstance(model, BaseEstimator)]
        ruled_out: dict[Task, bool] = {
            "regression": any(map(is_classifier, models)),
            "classification": any(map(is_regressor, models)),
        }
        probabilities = all(hasattr(model, "predict_proba") for model in self.variants)
        decides = all(hasattr(model, "decision_function") for model in self.variants)
        traits = Traits(
            tuple(task for task, out in ruled_out.items() if not out),
            scores=probabilities or decides,
            probabilities=probabilities,
            margins=probabilities and decides,
            repeats_rows=not self.splits,
            ignores_row_order=False,
            scales_with_y=False,
        )
        return with_path(traits, self.points, self.flexibility)

    def at(self, index: int) -> "Adapter":
        if self.grid is None:
            return super().at(index)
        grid = {name: [value] for name, value in self.points[index].items()}
        return replace(self, grid=grid or None)

    def text(self, path: bool = True) -> str:
        if self.grid is not None:
            whole = written(self.points[0]) if len(self.points) == 1 else text(self.grid)
            return f"{text(self.model)}[{whole if path else ', '.join(names(self.points))}]"
        varied = f"{self.parameter}={text(self.values)}" if path else self.parameter
        return text(self.model) + (f"[{varied}]" if self.parameter else "")

    def summary(self) -> str:
        return "A model refitted from scratch on each training set."

    def check(self, data: Data, smallest: int) -> None:
        if self.pairwise and not self.inputs:
            raise InputError(
                f"{self} takes a precomputed matrix, but gets rows of {data.p} features here. Give "
                "it the kernel or metric as a function, or pass it to estimate with an n x n X."
            )

    def check_copies(self, data: Data) -> None:
        for model in self.variants:
            refuse_hidden_splits(model, data)

    def prediction_tail(self, rows: int, p: int) -> list[float] | None:
        if not any(self.twins):
            return None
        return [max((shapes(twin, rows, p)[0] for twin in own), default=0.0) for own in self.twins]

    def footprint(self, data: Data, plan: Plan) -> int:
        return 2**18 * len(self.traits.path)  # a model may be a forest: hold few at a time

    def prepare(self, data: Data) -> Prepared:
        return Refits(data, self)

    def fresh(self, point: Settings, seed: int) -> Any:
        """An unfitted copy of the model, with the settings of one candidate."""
        from sklearn.base import clone

        model = clone(self.model, safe=False)
        changes = {name: clone(value, safe=False) for name, value in point.items()}
        if changes:
            model = model.set_params(**changes)
        unset = (name for name, given in self.settings.items() if given is None)
        seeded = [name for name in unset if name.rpartition("__")[2] == "random_state"]
        # Each member of a pipeline or an ensemble gets a seed of its own.
        seeds = {name: (seed + i) % 2**32 for i, name in enumerate(seeded)}
        if seeds and changes:  # a candidate may have its own seed, or replace the step
            now = model.get_params()
            seeds = {name: each for name, each in seeds.items() if now.get(name, 0) is None}
        if seeds:
            model = model.set_params(**seeds)
        spell_out_defaults(model)
        seed_parts(model, seed)
        return model


def as_learner(given: object) -> Learner:
    return given if isinstance(given, Learner) else Adapter(given)
