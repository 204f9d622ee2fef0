"""scikit-learn's metrics and scorers: what each takes from a model, and which way is better.

A scorer has no public way to show its metric, sign, options or response, so they are read from
its private attributes, in `_of_scorer` alone.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np

from simlab.core.component import Component, text
from simlab.core.data import Array, Task
from simlab.core.errors import InputError
from simlab.losses.traits import LossTraits

Response = Literal["value", "scores", "probabilities", "margins"]

_BY_METHODS: dict[tuple[str, ...], Response] = {
    ("predict",): "value",
    ("predict_proba",): "probabilities",
    ("predict_proba", "decision_function"): "probabilities",
    ("decision_function",): "margins",
    ("decision_function", "predict_proba"): "scores",
}
_BY_ARGUMENT: dict[str, Response] = {
    "y_score": "scores",
    "y_proba": "probabilities",
    "pred_decision": "margins",
}
_RANGES = {
    (0, 1): (
        "accuracy_score average_precision_score balanced_accuracy_score brier_score_loss "
        "completeness_score f1_score fbeta_score fowlkes_mallows_score hamming_loss "
        "homogeneity_score jaccard_score normalized_mutual_info_score precision_score rand_score "
        "recall_score roc_auc_score top_k_accuracy_score v_measure_score zero_one_loss"
    ),
    (-1, 1): "adjusted_rand_score cohen_kappa_score matthews_corrcoef",
    (-math.inf, 1): (
        "adjusted_mutual_info_score d2_absolute_error_score d2_brier_score d2_log_loss_score "
        "d2_pinball_score d2_tweedie_score explained_variance_score r2_score"
    ),
    (0, math.inf): (
        "hinge_loss log_loss max_error mean_absolute_error mean_absolute_percentage_error "
        "mean_gamma_deviance mean_pinball_loss mean_poisson_deviance mean_squared_error "
        "mean_squared_log_error mean_tweedie_deviance median_absolute_error mutual_info_score "
        "negative_likelihood_ratio positive_likelihood_ratio root_mean_squared_error "
        "root_mean_squared_log_error"
    ),
}
_RANGE_OF = {name: ends for ends, names in _RANGES.items() for name in names.split()}


@dataclass(frozen=True)
class Metric(Component):
    """`sign * function(y, prediction, **options)`, on a whole set."""

    name: str
    function: Callable[..., Any]
    options: dict[str, Any] = field(hash=False)
    uses: Response
    greater_is_better: bool
    sign: int = 1

    def __call__(self, y: Array, prediction: Array) -> Any:
        return self.sign * self.function(y, prediction, **self.options)

    @property
    def task(self) -> Task | None:
        """A metric for numbers sets no task: it may score a classifier's ordered labels."""
        module = _module(self.function)
        for_classes = module.startswith("sklearn.metrics") and not module.endswith("regression")
        return "classification" if for_classes else None

    @property
    def traits(self) -> LossTraits:
        """Its range, if the function is scikit-learn's own."""
        if not _module(self.function).startswith("sklearn.metrics"):
            return LossTraits()
        name = self.function.__name__
        least, most = _RANGE_OF.get(name, LossTraits.bounds)
        if not self.options.get("normalize", True):  # a sum over the rows
            most = math.inf
        if self.options.get("adjusted"):  # chance is moved to 0
            least = -1
        of_several = most
        if name == "brier_score_loss":
            halved = self.options.get("scale_by_half", "auto")
            most = 1 if halved else 2
            of_several = 1 if halved is True else 2
        two, several = (sorted([self.sign * least, self.sign * end]) for end in (most, of_several))
        return LossTraits(bounds=(two[0], two[1]), multiclass_bounds=(several[0], several[1]))

    @property
    def lacks_positive(self) -> bool:
        """Whether it takes a positive class, and was given none."""
        takes = "pos_label" in inspect.signature(self.function).parameters
        return takes and "pos_label" not in self.options

    def columns(self, scores: Array, labels: Array) -> Array:
        """Scores (m, classes) as a scorer passes them: by sorted label, or the positive one's."""
        order = np.argsort(labels)
        if len(labels) > 2:
            return scores[:, order]
        parameter = inspect.signature(self.function).parameters.get("pos_label")
        positive = self.options.get("pos_label", parameter.default if parameter else None)
        if positive is None:
            return scores[:, order[-1]]
        if positive not in labels.tolist():
            raise ValueError(f"pos_label={positive!r} is not among {labels.tolist()}.")
        return scores[:, labels.tolist().index(positive)]


def as_metric(given: Any) -> Metric | None:
    """The metric of a scorer, of a scorer's name or of a `sklearn.metrics` function, else None."""
    if isinstance(given, Metric):
        return given
    if isinstance(given, str):
        return _registered().get(given)
    function, options = (given.func, given.keywords) if isinstance(given, partial) else (given, {})
    if not _module(function).startswith("sklearn.metrics"):
        return None
    return _of_function(function, options) if inspect.isfunction(function) else _of_scorer(given)


def scorer_names() -> list[str]:
    return list(_registered())


def _module(function: object) -> str:
    module = inspect.getmodule(function)
    return module.__name__ if module else ""


@cache
def _registered() -> dict[str, Metric]:
    from sklearn.metrics import get_scorer, get_scorer_names

    return {name: replace(_of_scorer(get_scorer(name)), name=name) for name in get_scorer_names()}


def _of_scorer(scorer: Any) -> Metric:
    function = scorer._score_func
    options = dict(scorer._kwargs)
    sign = scorer._sign
    methods = tuple(np.atleast_1d(scorer._response_method).tolist())
    if methods not in _BY_METHODS:
        raise InputError(
            f"The scorer {scorer} takes {' or '.join(methods)}. Give its response_method as "
            "'predict', 'predict_proba', 'decision_function' or the last two together."
        )
    name = ("neg_" if sign < 0 else "") + _name(function, options)
    return Metric(name, function, options, _BY_METHODS[methods], True, sign)


def _of_function(function: Callable[..., Any], options: dict[str, Any]) -> Metric:
    """As scikit-learn's own scorer for it has it, or else by its conventions for names."""
    name = _name(function, options)
    for known in _registered().values():
        same_kind = ("multi_class" in known.options) == ("multi_class" in options)
        if known.function is function and same_kind:
            return Metric(name, function, options, known.uses, known.sign > 0)
    argument = list(inspect.signature(function).parameters)[1]
    greater = function.__name__.endswith("_score")
    return Metric(name, function, options, _BY_ARGUMENT.get(argument, "value"), greater)


def _name(function: Callable[..., Any], options: dict[str, Any]) -> str:
    listed = ", ".join(f"{key}={text(value)}" for key, value in options.items())
    return text(function) + (f"({listed})" if options else "")
