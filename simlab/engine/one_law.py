"""Checking that a fresh call of a user's function gives the true error that its author means.

The truth scores a model on the rows of another, larger call. That is right only if the study's
own learners predict those rows as well as they predict further rows of the call that they were
fitted to. Each comparison is repeated until a difference is clear, or is clearly small.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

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

_LOOKS = (12, 24, 48, 96)  # repeats; fewer would miss a law that moves in one call of ten
# Of one test, in one direction. Four directions are each tested twice, so the chance of a false
# refusal is at most 4 * 0.005^2, or 1 in 10,000, for one generator at one n.
_LEVEL = 0.005
_REFUSED = 0.02  # a clear relative difference this large is refused
# A comparison ends once no difference can be this large. That of long calls is the most precise.
_RULED_OUT = 0.15
_RULED_OUT_IF_LONG = 0.05
_ROWS = 400  # the most that one loss is taken over
_FINE = 1000  # a grid of so many rows is as good as a continuum
_REMEDY = (
    "Return the rows on which the model will be used, as Sample(X, y, test=(X_new, y_new)) from "
    "simlab.generators"
)
_Found = tuple[int, float] | None


def require_one_law(generator: Generator, n: int, test_points: int, methods: Methods) -> None:
    """Refuse a generator whose calls differ in their law, or whose rows depend on each other.

    In a call of 2 n rows, the further ones lie as near to the n as a dataset's own rows do. A long
    call has enough further rows to show a slight change of law.
    """
    calls = _Calls(generator, n, test_points, methods, np.random.default_rng(1))
    long = n * (1 + math.ceil(_ROWS / n))
    for length, ruled_out in {2 * n: _RULED_OUT, long: _RULED_OUT_IF_LONG}.items():
        # One-sided, since fixed class counts make a call's further rows harder, which is no fault.
        if found := _confirmed(partial(calls.between_calls, length), ruled_out, either_way=False):
            learner, size = calls.described(*found)
            raise InputError(
                f"At n={n}, {learner} predicts further rows of the same call of {generator} "
                f"better than rows of another call, {size}. So its law is drawn anew in each call, "
                f"or its rows depend on each other, and the true error is ambiguous. {_REMEDY}; "
                "or fix the coefficients outside the function."
            )
    if found := _confirmed(calls.between_sizes, _RULED_OUT, either_way=True):
        learner, size = calls.described(*found)
        raise InputError(
            f"The generator {generator} draws from one law for n={n} and from another for "
            f"n={test_points}: {learner} tells them apart {size}. {_REMEDY}; or keep n out of "
            "the law, which it enters through a rounded count of a class or a sample's own mean or "
            "SD."
        )


def _confirmed(compare: Callable[[], Array], ruled_out: float, either_way: bool) -> _Found:
    """A `_difference` that is found again in fresh calls."""
    first = _difference(compare, ruled_out, either_way)
    return first and _difference(compare, ruled_out, either_way)


def _difference(compare: Callable[[], Array], ruled_out: float, either_way: bool) -> _Found:
    """The place and size of the largest mean of `compare` (C,) that is refused, if any is.

    Under one law a difference is symmetric about zero, and it is bounded, so t holds.
    """
    differences: list[Array] = []
    for look in _LOOKS:
        differences += [compare() for _ in range(look - len(differences))]
        count = np.isfinite(differences).sum(0)
        with np.errstate(all="ignore"):
            mean = np.nansum(differences, axis=0) / count
            se = np.sqrt(np.nansum((differences - mean) ** 2, axis=0) / (count - 1) / count)
            se = np.maximum(se, abs(mean) / count)  # a few equal values of a loss prove little
        gap = abs(mean) if either_way else mean
        level = _LEVEL / (len(_LOOKS) * len(gap))
        refused = (gap > -special.stdtrit(count - 1, level) * se) & (gap >= _REFUSED)
        if refused.any():
            worst = int(np.where(refused, gap, 0).argmax())
            return worst, float(gap[worst])
        if not (gap + 3 * se > ruled_out).any():
            break
    return None


@dataclass
class _Calls:
    """Each comparison gives a relative difference in loss (C,), for every model and loss."""

    generator: Generator
    n: int
    test_points: int
    methods: Methods
    rng: np.random.Generator

    def described(self, place: int, gap: float) -> tuple[str, str]:
        """The model at this place of a comparison, and the size of its difference in words."""
        paths = self.methods.paths.values()
        losses = self.methods.losses
        model, loss = [(each, loss) for path in paths for loss in losses for each in path][place]
        return model, f"by about {gap:.0%} in {loss} loss"

    def between_calls(self, length: int) -> Array:
        """How much worse models fitted to n rows of two calls predict each other's further rows."""
        calls = [self._call(length), self._call(length)]
        losses = self._losses(calls, [self._further(call) for call in calls])
        return _relative(losses[0, 1] + losses[1, 0], losses[0, 0] + losses[1, 1])

    def between_sizes(self) -> Array:
        """How much worse a model predicts a call of the truth's size than calls of the study's."""
        m = min(_ROWS, self.test_points)
        calls = [self._call(self._small) for _ in range(math.ceil(m / self._small))]
        X = np.concatenate([call.X for call in calls], axis=1)
        y = np.concatenate([call.y for call in calls], axis=1)
        both = Data(X, y, calls[0].classes), self._call(self.test_points)
        losses = self._losses([self._call(self.n)], [_rows(each, np.arange(m)) for each in both])
        return _relative(losses[1, 0], losses[0, 0])

    @cached_property
    def _small(self) -> int:
        """n, unless the inputs lie on a grid: a coarse one differs harmlessly from a fine one.

        On a grid, an input's mean varies far less between calls than that of independent rows.
        """
        fine = min(_FINE, self.test_points // 2)
        if self.n >= fine:
            return self.n
        X = self.generator.draw(self.rng, 30, self.n).X
        on_grid = (X.shape[1] * X.mean(1).var(0) < 0.3 * X.var((0, 1))).any()
        return self.n * math.ceil(fine / self.n) if on_grid else self.n

    def _call(self, n: int) -> Data:
        """One dataset with its rows, or its whole groups, in random order."""
        data = self.generator.draw(self.rng, 1, n)
        keys = self.rng.random(n)
        return _rows(data, np.argsort(keys if data.groups is None else keys[data.groups[0]]))

    def _further(self, call: Data) -> Data:
        """Rows after the first n, and in none of their groups."""
        rows = np.arange(self.n, call.n)
        if call.groups is not None:
            rows = rows[call.groups[0, rows] != call.groups[0, self.n - 1]]
        return _rows(call, rows[:_ROWS])

    def _losses(self, calls: list[Data], sets: list[Data]) -> Array:
        """(sets, calls, C): on each set, those of the models fitted to each call's first n rows."""
        training = concatenate([_rows(call, np.arange(self.n)) for call in calls])
        training = replace(training, seeds=self.rng.integers(2**32, size=len(calls)))
        losses = [
            [_scored(loss, *pair) for pair in zip(sets, predictions, strict=True)]
            for learner in self.methods.learners.values()
            for loss, predictions in self._predictions(learner, training, sets)
        ]
        return np.concatenate(losses, axis=2)

    def _predictions(
        self, learner: Learner, training: Data, sets: list[Data]
    ) -> Iterator[tuple[Loss, list[Array]]]:
        """For each loss, the models' predictions (R, L, m, W) of each set. NaN if a fit fails."""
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


def _scored(loss: Loss, rows: Data, predictions: Array) -> Array:
    """(R, L), with less always better, and NaN for a model that failed."""
    values = np.full(predictions.shape[:2], np.nan)
    sound = np.isfinite(predictions).all((2, 3))
    if rows.n > 1 and sound.any():
        with np.errstate(all="ignore"):
            values[sound] = loss.pooled(
                rows.for_task(loss.task or rows.task).y[0], predictions[sound]
            )
    return loss.badness(values)


def _relative(a: Array, b: Array) -> Array:
    """a - b, as a share of their mean size."""
    size = (np.abs(a) + np.abs(b)) / 2
    with np.errstate(all="ignore"):
        return np.where(size == 0, 0, (a - b) / size)


def _rows(data: Data, rows: Array) -> Data:
    return data.subsets(np.zeros(1, int), rows[None])
