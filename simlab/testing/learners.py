"""The invariants of a learner."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlab.core.data import Array, Data
from simlab.engine.evaluate import Evaluation
from simlab.estimators import Need
from simlab.learners import Learner, as_learner
from simlab.learners.base import Traits
from simlab.learners.wrappers.joined import gives_probabilities, log_odds
from simlab.schemes import AllRows, EachRow, Folds, Plan
from simlab.testing.datasets import backwards, batches, example_data, only
from simlab.testing.invariants import Invariants, require, require_identical


def check_learner(
    learner: object,
    data: Data | Iterable[Data] | None = None,
    rtol: float = 1e-6,
    *,
    skip: Collection[str] = (),
) -> None:
    """Check every invariant that its `traits` claim, on `data` or on plain data of each task."""
    checked = as_learner(learner)
    if data is None:
        counts = {"regression": [0], "classification": [2, 3]}
        data = [example_data(c, 30, 3, c) for task in checked.traits.tasks for c in counts[task]]
    for each in batches(data):
        for side in checked.sides:
            scored = replace(each, scores=bool(each.classes and side.traits.scores))
            LEARNER.enforce(LearnerCase(side, scored, rtol), skip)


def predictions(learner: Learner, data: Data, plan: Plan) -> Array:
    """(R, S, L, m, W) as a study gets them, shortcuts included, with 0 for padding."""
    need = Need(AllRows())
    done = Evaluation(learner, data, {need.scheme.key: plan})
    done.run([need], {})
    if done.reasons:
        raise AssertionError(f"{learner} failed to fit: {next(iter(done.reasons.values()))}")
    return np.where(done[need].tested[..., None], done[need].predictions, 0)


def from_scratch(learner: Learner, data: Data, plan: Plan) -> Array:
    """The same, from one plain fit a split to its rows, repeated as often as the plan says."""
    out = np.zeros((*plan.shape, len(learner.traits.path), plan.tested, data.width))
    counts = plan.counts().astype(int)
    for r, s in np.ndindex(plan.shape):
        rows = np.arange(data.n).repeat(counts[r, s])
        test = np.arange(data.n) if plan.test is None else plan.test[r, s][plan.test[r, s] >= 0]
        prepared = learner.prepare(data.subsets(np.array([r]), rows[None]))
        models = prepared.fit(Plan.full(1, len(rows)))
        out[r, s, :, : len(test)] = models.predict(data.X[r, test][None, None])[0, 0]
    return out


@dataclass
class LearnerCase:
    learner: Learner
    data: Data
    rtol: float = 1e-6

    def __str__(self) -> str:
        return str(self.learner)

    @property
    def traits(self) -> Traits:
        return self.learner.traits

    @cached_property
    def plans(self) -> dict[str, Plan]:
        """One of each form that a learner may treat in its own way."""
        data = self.data
        rng = np.random.default_rng(0)
        four, two = (Folds(k, grouped=False).draw(rng.random(data.y.shape), data) for k in (4, 2))
        counts = rng.multinomial(data.n, np.full(data.n, 1 / data.n), (len(data), 2)) * 1.0
        assert four.test is not None
        return {
            "folds": four,
            "halves": two,
            "single rows": EachRow(grouped=False).draw(np.empty((len(data), 0)), data)[:, :3],
            "gap": replace(four[:, :1], dropped=four.test[:, 1:2, :1].copy()),
            "all rows": Plan.full(len(data), data.n),
            "resamples": Plan(data.n, None, counts),
        }

    @cached_property
    def made(self) -> dict[str, Array]:
        return {name: predictions(self.learner, self.data, p) for name, p in self.plans.items()}

    def require_close(self, got: Array, expected: Array, plan: str) -> None:
        if self.data.scores:  # labels may differ where two classes tie to within rounding
            top = np.sort(expected[..., 1:])[..., -2:]
            clear = top[..., 1] - top[..., 0] > 10 * self.rtol * np.maximum(1, abs(top[..., 1]))
            got = got.copy()
            got[..., 0] = np.where(clear, got[..., 0], expected[..., 0])
        scale = 1 if self.data.classes else self.data.y.std()
        np.testing.assert_allclose(
            got, expected, self.rtol, self.rtol * scale, False, f"On {plan}."
        )


LEARNER = Invariants[LearnerCase]()


@LEARNER.add()
def data_untouched(case: LearnerCase) -> None:
    """Fitting and predicting leave the data as they were."""
    lent = case.data.take(np.arange(len(case.data)))
    for name in ("folds", "all rows"):
        predictions(case.learner, lent, case.plans[name])
    require_identical(lent.arrays(), case.data.arrays())


@LEARNER.add("all, given two or more datasets", lambda case: len(case.data) > 1)
def any_batch(case: LearnerCase) -> None:
    """A dataset's predictions are the same in any batch, to the last bit."""
    last = only(case.data, len(case.data) - 1)
    alone = {name: predictions(case.learner, last, plan[-1:]) for name, plan in case.plans.items()}
    require_identical(alone, {name: made[-1:] for name, made in case.made.items()})


@LEARNER.add("a `path` of two or more values", lambda case: len(case.traits.path) > 1)
def path_equals_separate_fits(case: LearnerCase) -> None:
    """Each value of a path predicts as it would alone."""
    data = case.data
    for index in range(len(case.traits.path)):
        one = case.learner.at(index)
        for name, plan in case.plans.items():
            alone = predictions(one, data, plan)
            if gives_probabilities(one, data) and not gives_probabilities(case.learner, data):
                tested = alone.any(4)
                alone[tested, 1:] = log_odds(alone[tested, 1:])
            case.require_close(case.made[name][:, :, [index]], alone, name)


@LEARNER.add()
def linear_form(case: LearnerCase) -> None:
    """Models that offer a linear form predict as that form does."""
    models = case.learner.prepare(case.data).fit(case.plans["folds"])
    if (rules := models.linear()) is not None:
        X = case.data.X[:, None]
        case.require_close(rules.predict(X), models.predict(X), "folds")


@LEARNER.add("not `leaks`", lambda case: not case.traits.leaks)
def equals_refit(case: LearnerCase) -> None:
    """A split's fit, by any shortcut, equals a fit from scratch on its rows."""
    for name, plan in case.plans.items():
        if name != "resamples":
            case.require_close(case.made[name], from_scratch(case.learner, case.data, plan), name)


@LEARNER.add(
    "`repeats_rows`, not `leaks`", lambda case: case.traits.repeats_rows and not case.traits.leaks
)
def counts_are_copies(case: LearnerCase) -> None:
    """A fit to a resample equals a fit from scratch on the rows repeated that often."""
    expected = from_scratch(case.learner, case.data, case.plans["resamples"])
    case.require_close(case.made["resamples"], expected, "resamples")


@LEARNER.add("not `leaks`", lambda case: not case.traits.leaks)
def no_leak(case: LearnerCase) -> None:
    """The responses of held-out and dropped rows never change a prediction."""
    data = case.data
    other = (data.y + 1) % data.classes if data.classes else data.y + 100 * data.y.std()
    for name, plan in case.plans.items():
        if plan.deleted is not None:
            y = np.where(plan.counts()[:, 0] == 0, other, data.y)
            changed = predictions(case.learner, replace(data, y=y), plan)
            case.require_close(changed[:, 0], case.made[name][:, 0], name)


@LEARNER.add("`ignores_row_order`", lambda case: case.traits.ignores_row_order)
def row_order(case: LearnerCase) -> None:
    """Reordering the rows changes no leave-one-out prediction."""
    n = case.data.n
    test = case.plans["single rows"].test
    assert test is not None
    got = predictions(case.learner, backwards(case.data), Plan(n, n - 1 - test))
    case.require_close(got, case.made["single rows"], "single rows")


@LEARNER.add(
    "`scales_with_y`, in a regression",
    lambda case: case.traits.scales_with_y and not case.data.classes,
)
def scales_with_y(case: LearnerCase) -> None:
    """Multiplying y by c multiplies the predictions by c."""
    got = predictions(case.learner, replace(case.data, y=-7 * case.data.y), case.plans["folds"])
    case.require_close(got / -7, case.made["folds"], "folds")


@LEARNER.add("all, in a classification", lambda case: case.data.classes)
def predicts_classes(case: LearnerCase) -> None:
    """Every prediction is one of the classes."""
    for name, made in case.made.items():
        require(np.isin(made[..., 0], range(case.data.classes)), f"On {name}, one is not.")


@LEARNER.add(
    "`probabilities`, in a classification",
    lambda case: case.traits.probabilities and case.data.scores and not case.data.margins,
)
def probabilities(case: LearnerCase) -> None:
    """Probabilities are not negative, and sum to one."""
    for name in ("all rows", "resamples"):
        shares = case.made[name][..., 1:]
        require(shares >= 0, f"On {name}, one is {shares.min()}.")
        np.testing.assert_allclose(shares.sum(-1), 1, 1e-6, err_msg=f"On {name}.")


@LEARNER.add("`dof`, in a regression", lambda case: case.traits.dof and not case.data.classes)
def dof_is_the_trace(case: LearnerCase) -> None:
    """The degrees of freedom are the sum over rows of each response's weight in its own fit."""
    n = case.data.n
    first = only(case.data, 0)
    unit_responses = replace(first.take(np.zeros(n, int)), y=np.eye(n))
    hat = predictions(case.learner, unit_responses, Plan.full(n, n))[:, 0, :, :, 0]
    dof = case.learner.prepare(first).fit(Plan.full(1, n)).dof
    if dof is None:
        raise AssertionError("Its models have no `dof`.")
    np.testing.assert_allclose(dof.ravel(), np.einsum("ili->l", hat), 0, n * case.rtol)


@LEARNER.add("`selects`", lambda case: case.traits.selects)
def predicts_as_a_candidate(case: LearnerCase) -> None:
    """A learner that selects predicts as one of its candidates does."""
    models = case.learner.prepare(case.data).fit(case.plans["folds"])
    if models.selection is None:
        raise AssertionError("Its models have no `selection`.")
    own = models.predict_rows(None)[..., 0]
    candidates = models.selection.candidates.predict_rows(None)[..., 0]
    same = np.isclose(candidates, own, case.rtol, case.rtol * case.data.y.std())
    require(np.any(same.all(3), axis=2), "In one fold it predicts as none of them.")
