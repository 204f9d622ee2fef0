"""The invariants of an estimator."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.status import Status
from simlab.engine.measure import Measurer
from simlab.engine.measurements import Measurements
from simlab.engine.methods import Methods
from simlab.engine.scenario import Scenario, draw_plans
from simlab.estimators import Estimator, KFold, Training
from simlab.estimators.intervals.base import Interval
from simlab.generators import Linear
from simlab.learners import Difference, Learner, Ridge
from simlab.losses import Loss
from simlab.schemes import AllRows
from simlab.study import Study
from simlab.testing.datasets import backwards, with_design
from simlab.testing.invariants import Invariants, require, require_identical
from simlab.testing.schemes import SCHEME, SchemeCase

_NUMBERS = ("estimate", "lower", "upper")


def check_estimator(
    estimator: Estimator,
    generator: object = None,
    loss: object = None,
    n: int = 30,
    learner: object = None,
    *,
    seed: int = 0,
    design: str = "plain",
    skip: Collection[str] = (),
) -> None:
    """Check it on three datasets from the generator, with inputs of one of the `DESIGNS`.

    By default the learner is a ridge path, and the task a regression with squared loss.
    """
    learner = Ridge([0.1, 10]) if learner is None else learner
    study = Study(Linear(p=3) if generator is None else generator, n, learner, estimator, loss=loss)
    methods = study.methods
    for source in study.generators.values():
        data = with_design(Scenario(source, n, seed, study.test_points).data(range(3)), design)
        for parts in product(
            methods.estimators.values(), methods.learners.values(), methods.losses.values()
        ):
            ESTIMATOR.enforce(EstimatorCase(*parts, data, seed), skip)


@dataclass(frozen=True)
class EstimatorCase:
    estimator: Estimator
    learner: Learner
    loss: Loss
    data: Data
    seed: int = 0
    others: tuple[Estimator, ...] = ()  # the estimators that run beside it
    singly: bool = False  # whether the datasets come one at a time

    def __str__(self) -> str:
        return str(self.estimator)

    @cached_property
    def measured(self) -> Measurements:
        estimators = {str(i): each for i, each in enumerate([self.estimator, *self.others])}
        methods = Methods.of(self.learner, self.loss, estimators)
        count = len(self.data)
        out = Measurements.of(methods, count)
        singly = self.singly or not all(s.in_batches(self.data) for s in methods.schemes.values())
        for span in [range(r, r + 1) for r in range(count)] if singly else [range(count)]:
            data = self.data.take(slice(span.start, span.stop))
            plans = draw_plans(methods.schemes, data, span, self.seed)
            Measurer(methods, out).batch(span.start, data, plans)
        return out

    @property
    def numbers(self) -> dict[str, Array]:
        """The estimates (L, R), and any interval's ends."""
        arrays = self.measured.arrays
        return {name: arrays[name][:, 0, 0] for name in _NUMBERS if name in arrays}

    @property
    def has_interval(self) -> bool:
        return self.estimator.coverage > 0

    @property
    def compares(self) -> bool:
        return len(self.learner.sides) > 1

    def numbers_with(self, **changes: Any) -> dict[str, Array]:
        return replace(self, **changes).numbers


def _require_close(got: dict[str, Array], expected: dict[str, Array]) -> None:
    rounding = 1e-6 * abs(expected["estimate"]).max()
    for name, values in expected.items():
        np.testing.assert_allclose(got[name], values, 1e-6, rounding, False, f"In {name}.")


ESTIMATOR = Invariants[EstimatorCase]()


@ESTIMATOR.add()
def sound_schemes(case: EstimatorCase) -> None:
    """Each scheme that it needs keeps the invariants of a scheme."""
    for need in case.estimator.needs():
        SCHEME.enforce(SchemeCase(need.scheme, case.data))


@ESTIMATOR.add()
def gives_a_number(case: EstimatorCase) -> None:
    """It gives a finite estimate for data that it accepts."""
    reasons = [reason for _, _, reason in case.measured.failures]
    require(case.measured.arrays["status"] < Status.FAILED, " ".join(reasons[:1]))


@ESTIMATOR.add()
def any_batch(case: EstimatorCase) -> None:
    """A dataset's estimate and interval are the same in any batch, to the last bit."""
    require_identical(case.numbers_with(singly=True), case.numbers)


@ESTIMATOR.add()
def any_company(case: EstimatorCase) -> None:
    """Other estimators in the study change none of its numbers."""
    others = Training(), KFold(5, grouped=False)
    require_identical(case.numbers_with(others=others), case.numbers)


@ESTIMATOR.add("all, on a learner with a path", lambda case: len(case.learner.traits.path) > 1)
def path_equals_separate_fits(case: EstimatorCase) -> None:
    """A model's estimate does not depend on which others share its path."""
    alone = case.numbers_with(learner=case.learner.at(len(case.learner.traits.path) - 1))
    _require_close(alone, {name: values[-1:] for name, values in case.numbers.items()})


@ESTIMATOR.add(
    "all, under squared loss, on a learner that `scales_with_y`",
    lambda case: (
        case.loss.residual_power == 2
        and case.learner.traits.scales_with_y
        and not case.data.classes
    ),
)
def units_of_y(case: EstimatorCase) -> None:
    """Multiplying y by c multiplies the estimate and its interval by c squared."""
    for factor in (-(2.0**-20), 2.0**30):  # powers of two, which break no tie by rounding
        scaled = case.numbers_with(data=replace(case.data, y=factor * case.data.y))
        _require_close({name: values / factor**2 for name, values in scaled.items()}, case.numbers)


def _has_no_order(case: EstimatorCase) -> bool:
    estimator = case.estimator
    unsplit = all(need.scheme == AllRows() for need in estimator.needs())
    each_unit = estimator.folds == np.inf and estimator.own_scheme.exchangeable
    return case.learner.traits.ignores_row_order and (unsplit or each_unit)


@ESTIMATOR.add(
    "no splits, or infinite `folds` and an `exchangeable` scheme, if the learner ignores row order",
    _has_no_order,
)
def row_order(case: EstimatorCase) -> None:
    """Reordering the rows changes nothing."""
    _require_close(case.numbers_with(data=backwards(case.data)), case.numbers)


@ESTIMATOR.add()
def announces_its_interval(case: EstimatorCase) -> None:
    """It gives both ends of an interval if it has a `coverage`, and neither if not."""
    expected = _NUMBERS if case.has_interval else _NUMBERS[:1]
    require(tuple(case.numbers) == expected, f"It gives {', '.join(case.numbers)}.")


@ESTIMATOR.add("a `coverage`", lambda case: case.has_interval)
def ordered_ends(case: EstimatorCase) -> None:
    """The lower end of an interval is never above the upper."""
    lower, upper = case.numbers["lower"], case.numbers["upper"]
    require(~(lower > upper), f"They are {lower} and {upper}.")


@ESTIMATOR.add("an `Interval`", lambda case: isinstance(case.estimator, Interval))
def nested_levels(case: EstimatorCase) -> None:
    """An interval contains the one of a lower level, and both have the same estimate."""
    assert isinstance(case.estimator, Interval)
    wide = case.numbers
    narrow = case.numbers_with(estimator=replace(case.estimator, level=case.estimator.level / 2))
    np.testing.assert_array_equal(narrow["estimate"], wide["estimate"])
    require(~(narrow["lower"] < wide["lower"]), "The lower end falls with the level.")
    require(~(narrow["upper"] > wide["upper"]), "The upper end rises as the level falls.")


@ESTIMATOR.add("an `Interval`", lambda case: isinstance(case.estimator, Interval))
def within_the_range(case: EstimatorCase) -> None:
    """An interval stays within what the loss, or a difference of two, can be."""
    least, most = case.loss.bounds(case.data.classes)
    if case.compares:
        least, most = least - most, most - least
    for ends in (case.numbers["lower"], case.numbers["upper"]):
        require(~((ends < least) | (ends > most)), f"{ends} is not from {least} to {most}.")


@ESTIMATOR.add("all, on a `Difference`", lambda case: case.compares)
def zero_from_itself(case: EstimatorCase) -> None:
    """A learner's difference from itself is zero."""
    first = case.learner.sides[0]
    estimate = case.numbers_with(learner=Difference(first, first))["estimate"]
    require(estimate == 0, f"It is {estimate}.")


@ESTIMATOR.add("all, on a `Difference`", lambda case: case.compares)
def swapped_learners(case: EstimatorCase) -> None:
    """Swapping the two learners negates the estimate and mirrors the interval."""
    swapped = case.numbers_with(learner=Difference(*reversed(case.learner.sides)))
    mirror = {"estimate": "estimate", "lower": "upper", "upper": "lower"}
    _require_close({mirror[name]: -values for name, values in swapped.items()}, case.numbers)


@ESTIMATOR.add("one that gives a `p_value`", lambda case: "p_value" in case.measured.arrays)
def p_value_inverts_the_interval(case: EstimatorCase) -> None:
    """A p-value is below one minus the level just when the interval excludes zero."""
    p_value = case.measured.arrays["p_value"][:, 0, 0]
    alpha = 1 - case.estimator.coverage
    excludes = (case.numbers["lower"] > 0) | (case.numbers["upper"] < 0)
    agree = (p_value < alpha) == excludes
    require(agree | np.isnan(p_value) | np.isclose(p_value, alpha), f"They are {p_value}.")
