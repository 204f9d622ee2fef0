"""The coordinates that make results readable without simlab."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any

import numpy as np

from simlab.core.component import Component
from simlab.core.layout import CELL, PADDED, VARIABLES
from simlab.engine.methods import Methods
from simlab.learners import Learner

# A generator's setting gives way to every name in the results, and to the commonest in a summary.
_TAKEN = {
    *VARIABLES,
    *(*CELL, *PADDED, "replicate"),
    *("family", "complexity", "parameter", "flexibility", "difference"),
    *("candidate", "candidate_rank", "chosen_from"),
    *("greater_is_better", "ideal", "kind", "folds", "level"),
    *("replicates", "stopped", "fits", "groups", "repeats", "bayes_error", "bayes_error_se"),
    *("estimate_tail", "true_error_tail", "noise_tail", "outlier_rate"),
    *("target", "quantile", "failures", "warnings", "reliable"),
    *("mean", "sd", "bias", "variance", "width", "truth", "median"),
}


def method_coordinates(methods: Methods) -> dict[str, Any]:
    """The `learner`, `loss` and `estimator` dimensions, with the coordinates on them."""
    learners = methods.learners
    owners = methods.owners
    traits = {label: learner.traits for label, learner in learners.items()}
    families = {label: _family(label, learner) for label, learner in learners.items()}
    differences = [int(len(learners[label].sides) > 1) for label in owners]
    losses = methods.losses.values()
    estimators = methods.estimators.values()
    ideals = np.array([loss.traits.ideal for loss in losses], float)
    return {
        "learner": [name for path in methods.paths.values() for name in path],
        "family": ("learner", [families[label] for label in owners]),
        "complexity": (
            "learner",
            np.concatenate([each.path for each in traits.values()], dtype=float),
        ),
        "parameter": ("learner", [traits[label].parameter for label in owners]),
        "flexibility": ("learner", [traits[label].flexibility for label in owners]),
        **_named_candidates(list(learners.values())),
        **({"difference": ("learner", differences)} if methods.compares else {}),
        "loss": list(methods.losses),
        "greater_is_better": ("loss", [int(loss.greater_is_better) for loss in losses]),
        **({"ideal": ("loss", ideals)} if np.isfinite(ideals).any() else {}),
        "estimator": list(methods.estimators),
        "kind": ("estimator", [type(estimator).__name__ for estimator in estimators]),
        "folds": ("estimator", [float(estimator.folds) for estimator in estimators]),
        "level": ("estimator", [estimator.coverage for estimator in estimators]),
    }


def _named_candidates(learners: list[Learner]) -> dict[str, Any]:
    """What describes the paths that lie on no scale, if there are any."""
    candidates = [each for learner in learners for each in learner.traits.candidates]
    offered = [
        [each.label for each in part.traits.tuner.inner.traits.listed] if part.traits.tuner else []
        for learner in learners
        for part in learner.parts
        for _ in part.traits.path
    ]
    if not any(offered) and not any(learner.traits.listed for learner in learners):
        return {}
    return {
        "candidate": ("learner", [each.label if each.settings else "" for each in candidates]),
        "candidate_rank": ("learner", np.array([each.rank for each in candidates], float)),
        "chosen_from": ("learner", [json.dumps(labels) if labels else "" for labels in offered]),
    }


def _family(label: str, learner: Learner) -> str:
    """A tuned learner is a family of its own: its path is inside it."""
    on_path = label == learner.text() and not learner.traits.selects
    return learner.text(path=False) if on_path else label


def generator_coordinates(generators: Mapping[str, Component]) -> dict[str, Any]:
    """The `generator` dimension, with each numeric parameter in which the generators differ."""
    settings = [numeric_settings(generator) for generator in generators.values()]
    coordinates: dict[str, Any] = {"generator": list(generators)}
    for name in dict.fromkeys(name for each in settings for name in each):
        # The summary reads from `noise_df` which moments exist.
        if name == "noise_df" or len({each[name] for each in settings if name in each}) > 1:
            values = [each.get(name, np.nan) for each in settings]
            coordinates[f"generator_{name}" if name in _TAKEN else name] = ("generator", values)
    return coordinates


def numeric_settings(component: Component) -> dict[str, Any]:
    """Numeric settings; those of a part, such as the noise, are prefixed with its name."""
    found: dict[str, Any] = {}
    names: list[str] = [each.name for each in fields(component)] if is_dataclass(component) else []
    for name in (name for name in names if not name.startswith("_")):
        value = getattr(component, name)
        value = value[0] if isinstance(value, tuple) and len(value) == 1 else value
        if isinstance(value, Component):
            prefix = "" if name == "generator" else f"{name}_"
            found |= {prefix + inner: each for inner, each in numeric_settings(value).items()}
        elif isinstance(value, Real) and not isinstance(value, bool):
            found[name] = value
    return found
