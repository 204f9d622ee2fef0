"""A study as it stands in the `specification` attribute of its results."""

from collections.abc import Mapping
from typing import Any

from simlab.core.component import Component
from simlab.core.identity.fingerprint import fingerprint, fingerprints
from simlab.core.identity.outline import outline
from simlab.engine.design import Design


def specification(design: Design) -> dict[str, Any]:
    methods = design.methods
    learners = _entries(methods.learners)
    for label, learner in methods.learners.items():
        learners[label]["without_path"] = fingerprint(learner, path=False)
    for label, remark in methods.tuning_remarks.items():
        learners[label]["summary"] += f" {remark}"
    generators = _entries(design.generators)
    for label, generator in design.generators.items():
        places = generator.deployments().items()
        generators[label]["deployments"] = {name: each.rows for name, each in places}
    fewer = [[*scenario, count] for scenario, count in design.fewer.items()]
    return {
        "name": design.name,
        "seed": design.seed,
        "n": list(design.n),
        "replicates": design.replicates,
        **({"fewer_replicates": fewer} if fewer else {}),
        "precision": design.precision,
        "min_replicates": design.min_replicates,
        "keep": list(methods.keep),
        "test_points": design.test_points,
        "generators": generators,
        "learners": learners,
        "losses": _entries(methods.losses),
        "estimators": _entries(methods.estimators),
    }


def _entries(components: Mapping[str, Component]) -> dict[str, Any]:
    entries = {}
    for label, each in components.items():
        text = each.text()
        entry = {"text": text, "summary": each.summary(), "definition": outline(each, text)}
        entries[label] = entry | fingerprints(each)
    return entries
