"""Each invariant's check fails on a component that is broken on purpose, and is in the manual."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from synthetic_results import results_of

import simlab as sl
from simlab.claims import Verdict, bias
from simlab.core.errors import InputError
from simlab.core.risk import Risk
from simlab.estimators import FoldInterval, KFold, LeaveOneOut, Need
from simlab.generators import Linear
from simlab.generators.law import Deployment
from simlab.learners import LDA, Difference, Ridge, Tuned
from simlab.schemes import Folds, Plan
from simlab.schemes.blocked import Blocks
from simlab.schemes.buffers import Buffers
from simlab.schemes.rolling import Origins
from simlab.testing import (
    check_estimator,
    check_generator,
    check_learner,
    check_scheme,
    example_data,
)
from simlab.testing.claims import CLAIM, ClaimCase
from simlab.testing.estimators import ESTIMATOR
from simlab.testing.generators import GENERATOR
from simlab.testing.learners import LEARNER
from simlab.testing.schemes import SCHEME


def same(value, *context):
    return value


def altered(instance, **changes):
    """The instance, with each named method's answer passed through `change(answer, *arguments)`."""

    def method(name, change):
        original = getattr(type(instance), name)
        return lambda self, *given: change(original(self, *given), *given)

    methods = {name: method(name, change) for name, change in changes.items()}
    object.__setattr__(instance, "__class__", type("Broken", (type(instance),), methods))
    return instance


def learner(base=Ridge, settings=(1.0,), data=same, plan=same, models=same, shortcut=None):
    class Broken(base):
        def prepare(self, given):
            prepared = super().prepare(data(given))
            fit, deleted = prepared.fit, prepared.predict_deleted
            prepared.fit = lambda splits: models(fit(plan(splits)))
            prepared.predict_deleted = lambda rows: shortcut and shortcut(*deleted(rows))
            return prepared

    return Broken(*settings)


def predicting(change):
    return lambda models: altered(models, predict=lambda made, X: change(made))


def centred_in_place(data):
    data.y[...] -= data.y.mean(1, keepdims=True)
    return data


def one_more_dof(models):
    models.dof = None if models.dof is None else models.dof + 1
    return models


def other_candidates(models):
    predicting(lambda made: made + 1)(models.selection.candidates)
    return models


LEARNERS = {
    "data_untouched": learner(data=centred_in_place),
    "any_batch": learner(data=lambda d: replace(d, y=d.y - d.y.mean())),
    "path_equals_separate_fits": learner(Ridge, ([1, 9],), models=predicting(np.flip)),
    "linear_form": learner(models=lambda m: altered(m, linear=lambda _: twice(m))),
    "equals_refit": learner(shortcut=lambda values, trusted: (values * 1.0001, trusted)),
    "counts_are_copies": learner(plan=lambda p: Plan(p.n, p.test, p.counts().clip(0, 1))),
    "no_leak": learner(plan=lambda p: replace(p, dropped=None)),
    "row_order": learner(data=lambda d: replace(d, y=d.y + np.arange(d.n))),
    "scales_with_y": learner(data=lambda d: replace(d, y=d.y + 1)),
    "predicts_classes": learner(LDA, (), models=predicting(lambda made: made + 1)),
    "probabilities": learner(LDA, (), models=predicting(lambda made: 0.99 * made)),
    "dof_is_the_trace": learner(models=one_more_dof),
    "predicts_as_a_candidate": learner(Tuned, (Ridge([1, 9]),), models=other_candidates),
}


def twice(models):
    return type(models).__base__(models.data, models.status, 2 * models.coef, models.intercept)


def folds(change, **settings):
    return altered(Folds(4, **settings), draw=change)


def claiming(**properties):
    """Folds that declare properties which their plans lack."""

    class Broken(Folds):
        def draw(self, u, data):
            return Folds(4, grouped=False).draw(u[:, : data.n], data)

    return Broken(4, **properties)


def rotated(plan, by):
    return Plan(plan.n, np.where(plan.test < 0, -1, (plan.test + by) % plan.n))


CALLS = itertools.count()
SCHEMES = {
    "well_formed": folds(lambda plan, u, data: Plan(plan.n, plan.test[..., ::-1])),
    "pure": folds(lambda plan, u, data: rotated(plan, next(CALLS))),
    "any_batch": folds(lambda plan, u, data: plan[np.zeros(len(u), int)]),
    "sides_apart": folds(lambda plan, u, data: replace(plan, train=1 + plan.counts())),
    "each_row_once": folds(lambda plan, u, data: plan[:, np.array([0, 1, 2, 2])]),
    "trains_on_the_rest": folds(lambda plan, u, data: replace(plan, train=2 * plan.counts())),
    "never_the_future": altered(Origins(0.5, 9), split=lambda plan, _: Plan(plan.n, plan.test)),
    "keeps_its_gap": altered(Blocks(4, gap=2), split=lambda plan, _: Plan(plan.n, plan.test)),
    "keeps_its_buffer": altered(Buffers(0.1), draw=lambda plan, *_: Plan(plan.n, plan.test)),
    "groups_whole": claiming(grouped=True),
    "classes_in_proportion": claiming(stratify=True),
    "blind_to_responses": folds(lambda plan, u, data: rotated(plan, data.y[0].argmax())),
    "equal_repeats": claiming(repeats=3),
}


def changing(estimator, **changes):
    """An estimator with parts of its answer replaced by functions of the answer and its fits."""

    def change(answer, fits, loss):
        return replace(answer, **{part: new(answer, fits[0]) for part, new in changes.items()})

    return altered(estimator, reduce=change)


class Inverted(FoldInterval):
    def critical(self, dof=np.inf):
        return 1 / super().critical(dof)


ESTIMATORS = {
    "sound_schemes": altered(KFold(4), needs=lambda _: [Need(SCHEMES["sides_apart"])]),
    "gives_a_number": changing(KFold(5), value=lambda e, fits: np.log(-e.value)),
    "any_batch": changing(KFold(5), value=lambda e, fits: (e.value + e.value.mean(0)) / 2),
    "any_company": changing(KFold(5), value=lambda e, fits: e.value + next(CALLS)),
    "path_equals_separate_fits": changing(KFold(5), value=lambda e, fits: e.value.cumsum(1)),
    "units_of_y": changing(KFold(5), value=lambda e, fits: e.value + 1e-12),
    "row_order": changing(LeaveOneOut(), value=lambda e, fits: fits.predictions[:, 0, :, 0, 0]),
    "announces_its_interval": changing(KFold(5), lower=lambda e, fits: e.value),
    "ordered_ends": changing(FoldInterval(), lower=lambda e, fits: e.upper + 1),
    "nested_levels": Inverted(),
    "within_the_range": changing(FoldInterval(), lower=lambda e, fits: e.lower - 9),
}
PAIR = Difference(Ridge(0.1), Ridge(100))
ON_A_DIFFERENCE = {
    "zero_from_itself": changing(FoldInterval(), value=lambda e, fits: e.value + 1e-12),
    "swapped_learners": changing(FoldInterval(), upper=lambda e, fits: e.upper + 1),
    "p_value_inverts_the_interval": changing(FoldInterval(), p_value=lambda e, fits: 0 * e.p_value),
}


def check_on_a_fitting_learner(estimator, skip):
    learner = PAIR if any(estimator is each for each in ON_A_DIFFERENCE.values()) else None
    check_estimator(estimator, learner=learner, skip=skip)


def drawing(change):
    return altered(Linear(3), draw=lambda data, rng, replicates, n: change(data), deployments=same)


@dataclass(frozen=True)
class Forgetful(Linear):
    def exact_risk(self, models, loss):
        return Risk.exact(super().exact_risk(models, loss).value - np.square(self.noise))


def deployed_also(law):
    return altered(
        Linear(3),
        deployments=lambda own: {"here": own[""], "there": Deployment(law, "other rows")},
    )


def pooled_risk(risk, models, loss):
    return Risk.exact(risk.value + 1e-9 * risk.value.mean())


GENERATORS = {
    "well_formed": drawing(lambda data: replace(data, X=data.X.astype(np.float32))),
    "seeded": drawing(lambda data: replace(data, y=data.y + next(CALLS))),
    "replicates_differ": drawing(lambda data: data.take(np.zeros(len(data), int))),
    "any_batch": altered(Linear(3), exact_risk=pooled_risk),
    "truth_is_the_loss_on_new_rows": deployed_also(Forgetful(3, noise=0.5)),
    "none_beats_bayes": deployed_also(
        altered(Linear(3), bayes_risk=lambda risk, loss: Risk.exact(2 * risk.value))
    ),
}


def judging(change=same, results=same, alpha=same):
    """`check`, with its findings, the results that it reads or its alpha tampered with."""
    return lambda given, claims, level: [
        change(finding) for finding in sl.check(results(given), claims, alpha(level))
    ]


def cells(**changes):
    def change(finding):
        new = [replace(c, **{k: f(c) for k, f in changes.items()}) for c in finding.cells]
        return replace(finding, cells=tuple(new))

    return judging(change)


def strongest(finding):
    verdicts = {cell.verdict for cell in finding.cells}
    return replace(finding, verdict=Verdict.SUPPORTED) if Verdict.SUPPORTED in verdicts else finding


JUDGES = {
    "negation": cells(verdict=lambda cell: Verdict.SUPPORTED),
    "self_difference": cells(effect=lambda cell: cell.effect + 1e-17),
    "conjunction": judging(strongest),
    "swapped_sides": cells(interval=lambda cell: (cell.interval[0], cell.interval[1] + 0.01)),
    "rescaled_sides": cells(interval=lambda cell: tuple(np.add(cell.interval, [-1e-9, 1e-9]))),
    "replicate_order": judging(results=lambda r: r.assign(estimate=r.estimate.cumsum("replicate"))),
    "relabelling": judging(results=lambda r: r.sortby("generator")),
    "smaller_alpha": judging(alpha=lambda alpha: 0.001 / alpha),
}


def check_judge(judge, skip):
    estimates = np.random.default_rng(0).normal([[3], [1]], size=(2, 1, 1, 1, 2, 200))
    CLAIM.enforce(ClaimCase(results_of(estimates, 0.0), bias("a"), bias("b"), judge=judge), skip)


KINDS = {
    "Learners": (LEARNER, check_learner, LEARNERS),
    "Schemes": (SCHEME, check_scheme, SCHEMES),
    "Estimators": (ESTIMATOR, check_on_a_fitting_learner, ESTIMATORS | ON_A_DIFFERENCE),
    "Generators": (GENERATOR, check_generator, GENERATORS),
    "Claims": (CLAIM, check_judge, JUDGES),
}


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in KINDS for name in KINDS[kind][0].by_name]
)
def test_a_broken_component_is_caught(kind, name):
    invariants, check, broken = KINDS[kind]
    with pytest.raises(AssertionError, match=f"breaks the invariant {name}:"):
        check(broken[name], skip=invariants.by_name.keys() - {name})


def test_the_judge_passes_until_it_is_tampered_with():
    check_judge(judging(), skip=())


@pytest.mark.parametrize("kind", KINDS)
def test_the_manual_lists_the_invariants(kind):
    page = (Path(__file__).parents[2] / "docs/invariants.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {kind}\n")[1].split("\n## ")[0]
    listed = [line for line in section.splitlines() if line.startswith("| `")]
    invariants = KINDS[kind][0].by_name.values()
    assert listed == [f"| `{each.name}` | {each.sentence} | {each.scope} |" for each in invariants]


@pytest.mark.parametrize("data", [[], iter(()), [example_data(0).take(slice(0))], [np.eye(3)]])
@pytest.mark.parametrize(
    ("check", "component"), [(check_learner, Ridge(1)), (check_scheme, Folds(3))]
)
def test_a_check_without_data_does_not_pass(check, component, data):
    with pytest.raises(InputError, match="needs one or more batches"):
        check(component, data)


def test_a_scheme_that_refuses_every_example_does_not_pass():
    with pytest.raises(InputError, match="data that it can split"):
        check_scheme(Folds(500))


def test_only_known_invariants_can_be_skipped():
    check_estimator(ESTIMATORS["units_of_y"], skip="units_of_y")
    with pytest.raises(InputError, match="units_of_y"):
        check_estimator(KFold(5), skip=["units"])
