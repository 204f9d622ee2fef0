"""The best that can be done without inputs, by a loss that the mean does not suit.

A useless model beats the mean of a skewed y by absolute error, and the commonest class by F1.
"""

import warnings
from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from simlab.core.data import Array, Data, gather
from simlab.learners import Constant
from simlab.learners.base import Models, Prepared, Traits, all_ok
from simlab.losses import Loss
from simlab.schemes import Plan

_PERCENTS = np.linspace(0, 100, 41)
ILL_DEFINED = ".* ill-defined"  # scikit-learn's warning of a class that is never predicted


def better_guess(data: Data, loss: Loss) -> dict[str, Constant]:
    """By what it predicts, the best rule without inputs, if it beats the mean or the shares."""
    if loss.task not in (None, data.task) or loss.uses not in ("value", "probabilities"):
        return {}
    if loss.traits.ideal is not None:  # it has no better side to beat a baseline on
        return {}
    data = data.for_task(data.task, scores=loss.uses != "value")
    loss = loss.with_labels(data.labels)
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ILL_DEFINED)
        loss.check(data)
        return _of_classes(data, loss) if data.classes else _of_numbers(data, loss)


def _of_numbers(data: Data, loss: Loss) -> dict[str, Constant]:
    y = data.y[0]
    of_rows = ""
    if data.times is not None:  # the later half is tested
        y = y[data.times[0] <= np.median(data.times[0])]
        of_rows = " of the earlier half"
    values = np.percentile(y, _PERCENTS)
    errors = np.array([_badness(loss, y, np.array([[value]])) for value in values])
    best = errors.argmin()
    if not _is_less(errors[best], _badness(loss, y, np.array([[y.mean()]]))):
        return {}
    name = "the median" if _PERCENTS[best] == 50 else f"the {_PERCENTS[best]:g}% quantile"
    return {name + of_rows: Constant(values[best])}


def _of_classes(data: Data, loss: Loss) -> dict[str, Constant]:
    y = data.y[0]
    sizes = np.bincount(y)
    usual = _badness(loss, y, np.array([[sizes.argmax(), *sizes / data.n]]))
    constants = _as_predictions(np.arange(data.classes)[:, None], data.classes)
    errors = np.array([_badness(loss, y, each) for each in constants])
    best = int(errors.argmin())
    if not loss.pointwise:  # a mean over classes, such as a macro F1, rewards guessing each
        at_random = _badness(loss, y, _as_predictions(_AtRandom().guesses(data)[0], data.classes))
        rounding = 1 / sizes.min()
        if at_random + rounding < min(usual, errors[best]):
            return {"a class at random": _AtRandom()}
    if not _is_less(errors[best], usual):
        return {}
    return {f"the class {data.class_labels.tolist()[best]!r}": Constant(best)}


def _badness(loss: Loss, y: Array, predictions: Array) -> float:
    """Of predictions (n or 1, W). It is infinite where the loss is undefined."""
    value = loss.pooled(y, np.broadcast_to(predictions, (len(y), predictions.shape[1])))
    return float(np.nan_to_num(loss.badness(value), nan=np.inf, posinf=np.inf))


def _is_less(error: float, other: float) -> bool:
    return error < other and not np.isclose(error, other, rtol=1e-9, atol=1e-12)


def _as_predictions(guesses: Array, classes: int) -> Array:
    """(..., 1 + classes): each guess, and then a probability of 1 for its class."""
    return np.concatenate([guesses[..., None], guesses[..., None] == np.arange(classes)], -1) * 1.0


@dataclass(frozen=True)
class RowGuesses(Constant):
    """Has a guess for each of the table's rows, whatever it is fitted to."""

    @property
    def traits(self) -> Traits:
        return replace(super().traits, leaks=True)

    @abstractmethod
    def guesses(self, data: Data) -> Array:
        """(R, n): numbers, or class codes."""

    def prepare(self, data: Data) -> Prepared:
        return _Unfitted(data, _as_predictions(self.guesses(data), data.width - 1))


@dataclass(frozen=True)
class _AtRandom(RowGuesses):
    """Within each class, the classes are guessed by their shares, so that no guess is lucky."""

    def guesses(self, data: Data) -> Array:
        rng = np.random.default_rng(0)
        ordered = np.sort(data.y[0])
        guesses = np.empty_like(data.y)
        for code in range(data.classes):
            rows = rng.permutation(np.flatnonzero(data.y[0] == code))
            ranks = (np.arange(len(rows)) + 0.5) * data.n / len(rows)
            guesses[0, rows] = ordered[ranks.astype(int)]
        return guesses


class _Unfitted(Prepared):
    def __init__(self, data: Data, predictions: Array) -> None:
        super().__init__(data)
        self.predictions = predictions

    def fit(self, plan: Plan) -> Models:
        return _Guessed(self.data, all_ok(plan, 1), self.predictions)


class _Guessed(Models):
    def __init__(self, data: Data, status: Array, predictions: Array) -> None:
        super().__init__(data, status)
        self.predictions = predictions

    def predict(self, X: Array) -> Array:
        raise NotImplementedError("Only the table's own rows have a guess.")

    def predict_rows(self, rows: Array | None) -> Array:
        assert rows is not None
        return gather(self.predictions, rows)[:, :, None]
