"""Checking that a fresh call of a user's function gives the true error that its author means.

The truth scores a model on the rows of another, larger call. That is right only if the study's
own learners predict those rows as well as they predict further rows of the call that they were
fitted to. Pairs of calls are drawn until a difference is clear, or is clearly small.
"""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from simlab.core.data import Array, Data, concatenate
from simlab.core.errors import InputError
from simlab.core.status import Status
from simlab.engine.methods import Methods
from simlab.generators import Generator
from simlab.learners import Learner
from simlab.losses import Loss
from simlab.schemes import Plan

_LOOKS = (12, 24, 48, 96)  # pairs of calls; fewer would miss a law that moves in one call of ten
_FALSE_ALARMS = 1e-3  # for one generator at one n
_REFUSED = 0.08  # a clear relative difference this large is refused, and a smaller one reported
_RULED_OUT = 0.15  # the search ends once no difference can be this large
_ROWS = 400  # the most that one loss is taken over
_FINE = 1000  # a grid of so many rows is as good as a continuum
_REMEDY = (
    "Return the rows on which the model will be used, as Sample(X, y, test=(X_new, y_new)) from "
    "simlab.generators"
)
_log = logging.getLogger("simlab")


def require_one_law(generator: Generator, n: int, test_points: int, methods: Methods) -> None:
    """Refuse a generator whose calls differ in their law, or whose rows depend on each other."""
    calls = _Calls(generator, n, test_points, methods, np.random.default_rng(1))
    pairs: list[Array] = []
    for count in _LOOKS:
        pairs += [calls.pair() for _ in range(count - len(pairs))]
        gap, se, clear = _evidence(np.array(pairs))
        if (clear & (gap >= _REFUSED)).any() or not (gap + 3 * se > _RULED_OUT).any():
            break
    if not clear.any():
        return
    gap = np.where(clear, gap, 0)
    # A law that changes with each call also differs between sizes, and is the better explanation.
    kind = 0 if gap[0].max() >= min(_REFUSED, gap[1].max()) else 1
    learner, loss = calls.labels[int(gap[kind].argmax())]
    size = f"by about {gap[kind].max():.0%} in {loss} loss"
    if kind == 0:
        message = (
            f"At n={n}, {learner} predicts further rows of the same call of {generator} "
            f"better than rows of another call, {size}. So its law is drawn anew in each call, "
            f"or its rows depend on each other, and the true error is ambiguous. {_REMEDY}; "
            "or fix the coefficients outside the function."
        )
    else:
        message = (
            f"The generator {generator} draws from one law for n={n} and from another for "
            f"n={test_points}: {learner} tells them apart {size}. {_REMEDY}; or keep n out of "
            "the law."
        )
    if gap.max() >= _REFUSED:
        raise InputError(message)
    _log.warning(message)


def _evidence(pairs: Array) -> tuple[Array, Array, Array]:
    """The mean difference, its standard error, and whether it is beyond chance, from (K, 2, C).

    Under one law a pair's difference is symmetric about zero, and it is bounded, so t holds.
    """
    count = np.isfinite(pairs).sum(0)
    with np.errstate(all="ignore"):
        gap = np.nansum(pairs, axis=0) / count
        se = np.sqrt(np.nansum((pairs - gap) ** 2, axis=0) / (count - 1) / count)
    # Fixed class counts make a call's further rows slightly harder, which is no fault.
    gap[1] = np.abs(gap[1])
    level = _FALSE_ALARMS / (len(_LOOKS) * 3 * pairs.shape[2])
    se = np.maximum(se, np.abs(gap) / count)  # a few equal values of a discrete loss prove little
    return gap, se, gap > -special.stdtrit(count - 1, level) * se


@dataclass
class _Calls:
    generator: Generator
    n: int
    test_points: int
    methods: Methods
    rng: np.random.Generator

    @cached_property
    def labels(self) -> list[tuple[str, str]]:
        """The learner and the loss of each comparison."""
        paths = self.methods.paths.values()
        losses = self.methods.losses
        return [(learner, loss) for path in paths for loss in losses for learner in path]

    @cached_property
    def small(self) -> int:
        """n, unless the inputs lie on a grid: a coarse one differs harmlessly from a fine one.

        On a grid, an input's mean varies far less between calls than that of independent rows.
        """
        fine = min(_FINE, self.test_points // 2)
        if self.n >= fine:
            return self.n
        X = self.generator.draw(self.rng, 30, self.n).X
        on_grid = (X.shape[1] * X.mean(1).var(0) < 0.3 * X.var((0, 1))).any()
        return self.n * math.ceil(fine / self.n) if on_grid else self.n

    def pair(self) -> Array:
        """(2, C): how much worse another call's rows are predicted, and a larger call's.

        Two models are fitted to half of a call of 2 n rows, and a third to a call of n.
        """
        calls = [self._call(size) for size in (2 * self.n, 2 * self.n, self.n)]
        training = concatenate([_rows(call, np.arange(self.n)) for call in calls])
        training = replace(training, seeds=self.rng.integers(2**32, size=len(calls)))
        sets = [self._rest(calls[0]), self._rest(calls[1]), *self._two_sizes()]
        gaps = [
            _gaps(loss, sets, predictions)
            for learner in self.methods.learners.values()
            for loss, predictions in self._predictions(learner, training, sets)
        ]
        return np.concatenate(gaps, axis=1)

    def _call(self, n: int) -> Data:
        """One dataset with its rows, or its whole groups, in random order."""
        data = self.generator.draw(self.rng, 1, n)
        keys = self.rng.random(n)
        return _rows(data, np.argsort(keys if data.groups is None else keys[data.groups[0]]))

    def _rest(self, call: Data) -> Data:
        """Rows after the first n, and in none of their groups."""
        rows = np.arange(self.n, call.n)
        if call.groups is not None:
            rows = rows[call.groups[0, rows] != call.groups[0, self.n - 1]]
        return _rows(call, rows[:_ROWS])

    def _two_sizes(self) -> list[Data]:
        """Equally many rows from calls of the study's size and from one of the truth's."""
        m = min(_ROWS, self.test_points)
        calls = [self._call(self.small) for _ in range(math.ceil(m / self.small))]
        X = np.concatenate([call.X for call in calls], axis=1)
        y = np.concatenate([call.y for call in calls], axis=1)
        both = Data(X, y, calls[0].classes), self._call(self.test_points)
        return [_rows(each, np.arange(m)) for each in both]

    def _predictions(
        self, learner: Learner, training: Data, sets: list[Data]
    ) -> Iterator[tuple[Loss, list[Array]]]:
        """For each loss, the models' predictions (3, L, m, W) of each set. NaN if a fit fails."""
        X = np.tile(np.concatenate([each.X for each in sets], axis=1), (len(training), 1, 1, 1))
        ends = np.cumsum([each.n for each in sets])[:-1]
        made: dict[tuple[str, bool, bool], Array] = {}
        for loss in self.methods.losses.values():
            own = learner.data_for(loss, training)
            if (kind := (own.task, own.scores, own.margins)) not in made:
                made[kind] = _predicted(learner, own, X)
            yield loss.with_labels(own.labels), np.split(made[kind], ends, axis=2)


def _predicted(learner: Learner, training: Data, X: Array) -> Array:
    try:
        with np.errstate(all="ignore"):
            models = learner.prepare(training).fit(Plan.full(len(training), training.n))
            predictions = models.predict(X)[:, 0]
    except Exception:  # the run itself records and reports a learner's failures
        return np.full((len(X), len(learner.traits.path), X.shape[2], training.width), np.nan)
    return np.where(models.status[:, 0, :, None, None] == Status.FAILED, np.nan, predictions)


def _gaps(loss: Loss, sets: list[Data], predictions: list[Array]) -> Array:
    """(2, L), from the further rows of each call and the rows of a small and a large call."""
    first, second, small, large = (
        loss.badness(_scored(loss, each, own)) for each, own in zip(sets, predictions, strict=True)
    )
    with np.errstate(all="ignore"):
        calls = _relative(first[1] + second[0], first[0] + second[1])
        sizes = _relative(large[2], small[2])
    return np.stack([calls, sizes])


def _scored(loss: Loss, rows: Data, predictions: Array) -> Array:
    """(3, L), and NaN for a model that failed."""
    values = np.full(predictions.shape[:2], np.nan)
    sound = np.isfinite(predictions).all((2, 3))
    if rows.n > 1 and sound.any():
        with np.errstate(all="ignore"):
            values[sound] = loss.pooled(
                rows.for_task(loss.task or rows.task).y[0], predictions[sound]
            )
    return values


def _relative(a: Array, b: Array) -> Array:
    """a - b, as a share of their mean size."""
    size = (np.abs(a) + np.abs(b)) / 2
    return np.where(size == 0, 0, (a - b) / size)


def _rows(data: Data, rows: Array) -> Data:
    return data.subsets(np.zeros(1, int), rows[None])
