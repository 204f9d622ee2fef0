"""How many datasets to hold at once. It bounds memory, and changes no number."""

from collections.abc import Mapping

from simlab.core.data import Data
from simlab.engine.evaluate import BUDGET, splits_at_once
from simlab.engine.methods import Methods
from simlab.learners import Learner
from simlab.schemes import Plan

_QUADRATURE_NODES = 128  # a truth without test points may still predict at so many
_COPIES_OF_DATA = 3  # as drawn, as prepared by a learner, and a temporary
_COPIES_OF_POINTS = 2


def batch_size(methods: Methods, data: Data, plans: Mapping[str, Plan], points: int) -> int:
    """A power of two, for datasets like this one that each have so many test points."""
    if not all(scheme.in_batches(data) for scheme in methods.schemes.values()):
        return 1
    inputs = (_COPIES_OF_DATA * data.n + _COPIES_OF_POINTS * points) * data.p
    floats = {
        label: _floats(learner, methods, data, plans, points)
        for label, learner in methods.fitted.items()
    }
    compared = sum(floats.pop(label) for label in methods.compared)  # these are all held at once
    busiest = compared + max(floats.values(), default=0)
    splits = sum(plan.entries for plan in plans.values())
    fitting = BUDGET // (inputs + splits + _predicted_rows(methods, plans) + busiest)
    return power_of_two(fitting)


def power_of_two(most: int) -> int:
    """The largest that is at most this, or else 1."""
    return 1 << max(1, most).bit_length() - 1


def _predicted_rows(methods: Methods, plans: Mapping[str, Plan]) -> int:
    """Over all the splits of one dataset."""
    wanted = {(need.scheme.key, need.everywhere) for need in methods.all_needs}
    return sum(plans[key].predictions(everywhere) for key, everywhere in wanted)


def _floats(
    learner: Learner, methods: Methods, data: Data, plans: Mapping[str, Plan], points: int
) -> int:
    """One dataset's predictions, losses and models in hand."""
    scores_splits = "trained" in methods.keep
    fitted = [Plan.full(1, data.n)]
    for need in methods.all_needs:
        plan = plans[need.scheme.key]
        has_shortcut = learner.traits.deletes and plan.deleted is not None and not need.everywhere
        if scores_splits or not has_shortcut:
            fitted.append(plan)
    together = [splits_at_once(learner, data, plan) for plan in fitted]
    models = max(
        splits * learner.footprint(data, plan)
        for splits, plan in zip(together, fitted, strict=True)
    )
    scored_models = max(together) if scores_splits else 1
    rows = _predicted_rows(methods, plans) + scored_models * max(points, _QUADRATURE_NODES)
    floats_a_row = 2 + len(methods.losses)  # the prediction, a temporary, and each loss
    if any(loss.uses != "value" for loss in methods.losses.values()):
        floats_a_row += data.classes
    return models + rows * len(learner.traits.path) * floats_a_row
