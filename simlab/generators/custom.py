"""The user's own generator: one function."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simlab.core.component import text
from simlab.core.data import Array, Data, concatenate
from simlab.core.errors import InputError
from simlab.core.risk import GROUPS
from simlab.generators.base import Generator
from simlab.generators.law import Deployment
from simlab.generators.own_test import OwnTestRows
from simlab.generators.row_order import CALLS, Order, block_length, fair_order, ordered
from simlab.generators.sample import Sample, checked
from simlab.learners.tasks import Demand

_TRIAL_ROWS = 2000


@dataclass(frozen=True)
class Custom(Generator):
    """Datasets from the user's function.

    `function(rng, n)` returns `X, y`, or `X, y, groups`, or a `Sample`, taking all randomness from
    `rng`. The truth is scored on the `Sample`'s test rows, or else on a fresh call.
    `classes` lists the labels of a classification; it is found from a trial draw if not given.
    """

    function: Callable[[np.random.Generator, int], Sequence[Any] | Sample]
    classes: Sequence[Any] | None = None
    _test_rows: int = field(init=False, default=0)  # in a typical call
    _grouped: bool = field(init=False, default=False)
    _order: Order = field(init=False, default="as given")  # in which its test rows are scored
    _block: int = field(init=False, default=1)  # of successive test rows that stay together
    _columns: dict[int, int] = field(init=False, default_factory=dict, compare=False)  # by n

    def text(self, path: bool = True) -> str:
        return text(self.function)

    def most_at_once(self) -> int:
        return 8

    def for_task(self, demand: Demand) -> Generator:
        """A function that brings its own test rows is never asked for more than the study's n."""
        rng = np.random.default_rng(0)
        samples = [self._call(rng, demand.n)]
        if (test := samples[0].test) is None:
            samples = [self._call(np.random.default_rng(0), _TRIAL_ROWS)]
        else:
            more = min(_TRIAL_ROWS // (demand.n + np.size(test[1])), 20)
            samples += [self._call(rng, demand.n) for _ in range(more)]
        recoded = replace(self)
        recoded.set_fields(_test_rows=0 if test is None else np.size(test[1]))
        recoded.set_fields(_grouped=samples[0].groups is not None)
        size = _TRIAL_ROWS if test is None else demand.n

        def trials() -> Iterator[Sequence[Any]]:
            return (_test_part(self._call(rng, size)) for _ in range(CALLS))

        recoded.set_fields(_order=fair_order(trials()))
        if test is not None or not recoded._grouped:  # else the groups are the blocks
            timed = samples[0].times is not None
            recoded.set_fields(_block=block_length(trials(), recoded._order, timed))
        if self.classes is None:
            responses = [each.y for each in samples] + [s.test[1] for s in samples if s.test]
            if (labels := demand.classes(np.concatenate(responses))) is not None:
                recoded.set_fields(classes=tuple(labels.tolist()))
        return recoded

    def deployments(self) -> dict[str, Deployment]:
        if self._test_rows:
            rows = "the test rows that the function returned with the dataset"
            return {"": Deployment(OwnTestRows(self._test_rows), rows, True)}
        units = "groups" if self._grouped else "rows"
        return {"": Deployment(self, f"new {units} from another call of the function")}

    def sources(self) -> list[Generator]:
        return [] if self._test_rows else [self]

    def parameters(self, path: bool = True) -> dict[str, Any]:
        return {"function": self.function}  # the classes follow from it, and change no draw

    def inferred(self) -> dict[str, Any]:
        return {"classes": len(self.classes)} if self.classes else {}

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        datasets = [self._dataset(rng, n) for _ in range(replicates)]
        if len({tuple(data.arrays()) for data in datasets}) > 1:
            raise InputError(
                f"The generator {self} gives groups, times, sites or test in only some calls, at "
                f"n={n}. Return the same parts from every call."
            )
        return concatenate(datasets)

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        """A group's rows are put together, so that the truth's standard error counts groups."""
        data = self._dataset(rng, m)
        if data.groups is None and self._order == "as given":
            return data
        groups = None if data.groups is None else data.groups[0]
        order = ordered(self._order, self._block, data.X[0], data.y[0], groups)
        return data.subsets(np.zeros(1, int), order[None])

    def _call(self, rng: np.random.Generator, n: int) -> Sample:
        rule = f"The generator {self} must be a function (rng, n) that returns (X, y) or a Sample"
        try:
            drawn = self.function(rng, n)
        except Exception as error:
            raise InputError(f"{rule}, but for n={n} it raised {error!r}.") from error
        try:
            sample = checked(drawn, n)
        except InputError as error:
            raise InputError(f"{rule}, but for n={n}: {error}") from None
        p = np.shape(sample.X)[1]
        if p != self._columns.setdefault(n, p):
            raise InputError(
                f"The generator {self} returns {self._columns[n]} columns in one call and {p} in "
                f"another, at n={n}. Return the same columns from every call."
            )
        return sample

    def _dataset(self, rng: np.random.Generator, n: int) -> Data:
        sample = self._call(rng, n)
        data = self._coded(sample.X, sample.y)
        if sample.groups is not None:
            data = replace(data, groups=np.unique(sample.groups, return_inverse=True)[1][None])
        if sample.times is not None:
            data = replace(data, times=np.asarray(sample.times).astype(float)[None])
        if sample.sites is not None:
            data = replace(data, sites=np.asarray(sample.sites)[None])
        if sample.test is not None:
            X, y = map(np.asarray, sample.test)
            order = ordered(self._order, self._block, X, y)
            state = np.empty(1, object)
            state[0] = self._coded(X[order], y[order])
            data = replace(data, state=state)
        return data

    def _coded(self, X: Any, y: Any) -> Data:
        if self.classes is None:
            return Data(X[None], y.astype(float)[None])
        matches: Array = y[:, None] == np.array(self.classes)
        if (strange := y[~matches.any(1)]).size:
            raise InputError(
                f"The generator {self} drew the label {strange[0]}, which is not among "
                f"{list(self.classes)}. List them all with Custom({self}, classes=[...])."
            )
        return Data(X[None], matches.argmax(1)[None], len(self.classes), labels=tuple(self.classes))

    def check(self, n: int) -> None:
        """Refuse a function whose draws cannot be repeated, or that cannot draw test rows."""
        first, again = (self._dataset(np.random.default_rng(0), n) for _ in range(2))
        if not _same(first, again):
            raise InputError(
                f"The generator {self} gave different data from the same rng, so the study could "
                "not be repeated. Take all randomness from its rng argument, not numpy.random."
            )
        if (first.state is not None) != bool(self._test_rows):
            raise InputError(f"The generator {self} gives test for some n only. Give it for all.")
        if self._test_rows:
            return
        large = self._dataset(np.random.default_rng(1), _TRIAL_ROWS)
        if large.p != first.p:
            raise InputError(
                f"The generator {self} draws {first.p} columns for n={n} and {large.p} for "
                f"n={_TRIAL_ROWS}, so a larger call cannot give the true error. Return the test "
                "rows too: Sample(X, y, test=(X_new, y_new))."
            )
        if large.groups is not None and (count := large.groups.max() + 1) < GROUPS:
            raise InputError(
                f"The generator {self} drew {count} groups for n={_TRIAL_ROWS}, but the true error "
                f"is a mean over {GROUPS} or more new groups. Let their number grow with n, or "
                "return the test rows too: Sample(X, y, groups=groups, test=(X_new, y_new))."
            )


def _test_part(sample: Sample) -> Sequence[Any]:
    """X and y of the rows that a call gives the truth, with each group's together."""
    if sample.test is not None:
        return sample.test
    order = slice(None) if sample.groups is None else np.argsort(sample.groups, kind="stable")
    return np.asarray(sample.X)[order], np.asarray(sample.y)[order]


def _same(a: Data, b: Data) -> bool:
    if not (np.array_equal(a.X, b.X) and np.array_equal(a.y, b.y)):
        return False
    return a.state is None or b.state is None or _same(a.state[0], b.state[0])


def as_generator(given: object) -> Generator:
    if isinstance(given, Generator):
        return given
    if callable(given) and not isinstance(given, type):
        return Custom(given)
    raise InputError(
        f"{text(given)} is not a generator. Give one from simlab.generators, such as Linear(p=5), "
        "or a function (rng, n) that returns (X, y)."
    )
