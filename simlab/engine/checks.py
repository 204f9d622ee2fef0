"""Refusing, before any work, a design that makes no sense or would not fit in memory."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.core.limits import require_memory
from simlab.engine.design import Design, Splitting
from simlab.engine.deviations import most_coordinates
from simlab.engine.methods import Methods
from simlab.engine.one_law import require_one_law
from simlab.engine.tails import prediction_shapes
from simlab.generators import Generator
from simlab.schemes import Plan, Scheme

SCENARIO_BYTES = 1000  # a run's bookkeeping for each
SMALLER = "Lower replicates, split the grid into several studies, or keep less."


def checked(design: Design) -> Design:
    """The design with its default loss, and with what a trial dataset shows of each scenario."""
    named_losses = bool(design.methods.losses)
    splitting: dict[tuple[str, int], Splitting] = {}
    tasks = set()
    for label, n in product(design.generators, design.n):
        example = _example(design, label, n)
        if not splitting:  # the losses are known now, and a huge grid would take long to check
            design = design.changed(methods=design.methods.with_default_loss(example))
            require_results_fit(design)
        tasks.add(example.task)
        splitting[label, n] = _splitting(design.generators[label], design.methods, example)
        if "decomposition" in design.methods.keep:
            own = most_coordinates(design.generators[label], n, design.test_points, design.methods)
            design = design.changed(nodes=max(design.nodes, own))
        for source in design.generators[label].sources():
            fitted = replace(design.methods, learners=design.methods.fitted)
            require_one_law(source, n, design.test_points, fitted)
    if not named_losses and len(tasks) > 1:
        raise InputError(
            "The generators mix regression and classification, which share no default loss. "
            "Make one study for each, or name a loss."
        )
    for label, needs in design.methods.needs.items():
        needs[0].scheme.check_sizes(design.n, label)
    design = design.changed(splitting=splitting)
    if design.methods.keep:  # the splits and nodes that are kept have been counted only now
        require_results_fit(design)
    return design


def require_results_fit(design: Design) -> None:
    scenarios = len(design.generators) * len(design.n)
    what = f"The results of {design.replicates:,} replicates"
    if scenarios > 1:
        what += f" in each of {scenarios:,} scenarios"
    require_memory(what, design.nbytes + scenarios * SCENARIO_BYTES, SMALLER)


def _example(design: Design, label: str, n: int) -> Data:
    generator = design.generators[label]
    size = 8 * 6 * n * generator.columns()
    require_memory(f"Fitting one dataset of n={n:,} from {label}", size, "Lower n or p.")
    generator.check(n)
    example = generator.draw(np.random.default_rng(0), 1, n)
    path = max(map(len, design.methods.paths.values()))
    size = 8 * design.test_points * (2 * example.p + path * (3 + example.classes))
    require_memory(f"test_points={design.test_points:,}", size, "Lower it.")
    return example


def _splitting(generator: Generator, methods: Methods, example: Data) -> Splitting:
    plans = methods.check(example)
    schemes = [needs[0].scheme for needs in methods.needs.values()]
    groups = [_groups_kept(scheme, plans[scheme.key], example) for scheme in schemes]
    splits = max(plan.shape[1] for plan in plans.values())
    tails = prediction_shapes(generator, methods, example, plans)
    return Splitting(methods.fit_counts(plans), groups, splits, tails)


def _groups_kept(scheme: Scheme, plan: Plan, example: Data) -> float:
    if example.groups is None or plan.is_full:
        return math.nan
    return len(np.unique(example.groups)) if scheme.grouped else 0
