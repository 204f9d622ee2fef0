"""A search's trials, and its map, as xarray."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from simlab.claims import Verdict
from simlab.claims.grid import effect_attributes
from simlab.search.trial import Evidence, TrialOutcome
from simlab.search.trials import Trials

_UNTRIED = TrialOutcome(str(Verdict.INCONCLUSIVE), "the search ended before it got here")


def _columns(outcomes: Sequence[TrialOutcome]) -> dict[str, list[Any]]:
    return {
        "effect": [each.effect for each in outcomes],
        "lower": [each.lower for each in outcomes],
        "upper": [each.upper for each in outcomes],
        "verdict": [each.verdict for each in outcomes],
        "reason": [each.reason for each in outcomes],
    }


def _attributes(trials: Trials) -> dict[str, Any]:
    search = trials.search
    return {
        "claim": search.claim.text,
        "statement": str(search.claim.statement),
        "space": str(search.domain),
        "budget": search.budget,
        "seed": search.seed,
        "alpha": search.alpha,
    }


def trial_table(trials: Trials) -> xr.Dataset:
    """One row for each trial, and for each setting that was skipped, along `trial`."""
    done = trials.done
    columns = _columns([trial.outcome for trial in done]) | {
        "role": [trial.request.role for trial in done],
        "replicates": [trial.request.replicates for trial in done],
        "datasets": [trial.datasets for trial in done],
        "error_rate": [trial.request.alpha for trial in done],
        "standardised_margin": [trial.outcome.margin for trial in done],
    }
    labels = [trials.space.labels(trial.request.point) for trial in done]
    settings = {name: ("trial", [row[name] for row in labels]) for name in trials.space.names}
    return xr.Dataset(
        {name: ("trial", values) for name, values in columns.items()},
        {"trial": np.arange(len(done)), **settings},
        _attributes(trials),
    )


def map_table(trials: Trials, levels: Sequence[Sequence[float]]) -> xr.Dataset:
    """Each cell's last look, and the replicates and datasets of all its looks."""
    space = trials.space
    cells = [trials.evidence.get(point, Evidence()).trials for point in itertools.product(*levels)]
    outcomes = [looks[-1].outcome if looks else _UNTRIED for looks in cells]
    columns = _columns(outcomes) | {
        "replicates": [sum(look.request.replicates for look in looks) for looks in cells],
        "datasets": [sum(look.datasets for look in looks) for looks in cells],
    }
    shape = [len(each) for each in levels]
    table = xr.Dataset(
        {name: (space.names, np.reshape(values, shape)) for name, values in columns.items()},
        {
            name: [axis.label(level) for level in each]
            for name, axis, each in zip(space.names, space.axes, levels, strict=True)
        },
        _attributes(trials),
    )
    effects = {(each.name, each.low_bound, each.high_bound) for each in outcomes if each.name}
    if len(effects) == 1:
        name, *bounds = effects.pop()
        table["effect"].attrs = effect_attributes(trials.search.claim.statement, name, bounds)
    return table
