"""A large real table as the truth."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.numeric import input_rows, row_values
from simlab.core.risk import Risk
from simlab.generators.base import Generator
from simlab.generators.fixed_design import predict_at
from simlab.generators.law import Deployment
from simlab.learners.base import Models
from simlab.learners.tasks import Demand
from simlab.losses import Loss

_CHUNK = 2048  # rows predicted at once; fixed, since the last bits of a sum depend on it


@dataclass(frozen=True, eq=False)
class Population(Generator):
    """Each dataset is n rows drawn without replacement from a table; the true error is the loss
    on all the other rows.

    `X` (N, p) is numeric, an array or a frame; `y` (N,) holds numbers or class labels. They are
    matched by position. `name` is for labels. `Data.origin` says which rows were drawn.
    """

    X: Any
    y: Any
    name: str = ""
    classes: tuple[Any, ...] = field(init=False, default=())  # the labels, in the codes' order
    codes: Array = field(init=False)  # y as the learners see it

    def __post_init__(self) -> None:
        X = input_rows("Population's X", self.X)
        y = np.array(row_values("Population's y", self.y, len(X)).tolist())  # one dtype a kind
        if y.dtype.kind not in "biuf":
            y = y.astype(str)
        self.set_fields(X=X, y=y)
        self._code(np.unique(y) if y.dtype.kind in "bU" else None)

    def _code(self, labels: Array | None) -> None:
        if labels is None:
            self.set_fields(classes=(), codes=self.y.astype(float))
        else:
            self.set_fields(classes=tuple(labels.tolist()), codes=np.searchsorted(labels, self.y))

    def for_task(self, demand: Demand) -> Generator:
        recoded = copy.copy(self)
        recoded._code(demand.classes(self.y))
        if len(recoded.classes) == 1:
            raise InputError(f"{self} has the one class {recoded.classes[0]!r}. Give two or more.")
        return recoded

    def parameters(self, path: bool = True) -> dict[str, Any]:
        """The name, the task and the spelling of class labels change no draw."""
        return {"X": self.X, "y": self.codes if self.y.dtype.kind == "U" else self.y}

    def inferred(self) -> dict[str, Any]:
        return {"classes": len(self.classes)} if self.classes else {}

    def text(self, path: bool = True) -> str:
        return f"Population({self.name or f'{self.size} x {self.p}'})"

    @property
    def size(self) -> int:
        return len(self.X)

    @property
    def p(self) -> int:
        return self.X.shape[1]

    def all_responses(self) -> Array:
        return self.codes

    def class_shares(self) -> Array | None:
        return np.bincount(self.codes) / self.size if self.classes else None

    def columns(self) -> int:
        return self.p

    def deployments(self) -> dict[str, Deployment]:
        return {"": Deployment(self, "all the rows of the table that were not drawn", True)}

    def check(self, n: int) -> None:
        if n >= self.size:
            raise InputError(
                f"{self} has {self.size} rows, so n={n} leaves none to score on. Lower n, "
                "preferably to a small share of the table."
            )

    def _rows(self, origin: Array) -> Data:
        X = self.X.take(origin, axis=0)
        return Data(X, self.codes[origin], len(self.classes), origin=origin, labels=self.classes)

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        self.check(n)
        drawn = [rng.choice(self.size, n, replace=False) for _ in range(replicates)]
        return self._rows(np.stack(drawn))

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        unseen = np.flatnonzero(_unseen(training, 0, self.size))
        return self._rows(rng.choice(unseen, (1, m)))

    def exact_rows(self, n: int, losses: Iterable[Loss]) -> int:
        if all(loss.pointwise for loss in losses):
            return min(_CHUNK, self.size)
        return 3 * self.size  # a whole-set loss holds every prediction, and AUC sorts them

    def exact_risk(self, models: Models, loss: Loss) -> Risk:
        y = self.codes.astype(int if models.data.classes else float, copy=False)
        chunks = [slice(at, min(at + _CHUNK, self.size)) for at in range(0, self.size, _CHUNK)]
        predicted = (predict_at(models, self.X[rows]) for rows in chunks)
        if not loss.pointwise:
            predictions = np.concatenate([*predicted], axis=3)
            return Risk.exact(loss.pooled(y, predictions, _unseen(models.data, 0, self.size)))
        total = np.zeros(models.status.shape)
        for rows, predictions in zip(chunks, predicted, strict=True):
            unseen = _unseen(models.data, rows.start, rows.stop)
            total += np.where(unseen, loss.rows(y[rows], predictions), 0).sum(-1)
        return Risk.exact(total / (self.size - models.data.n))


def _unseen(data: Data, start: int, stop: int) -> Array:
    """(R, 1, 1, stop - start): which of these rows of the table each dataset lacks."""
    assert data.origin is not None
    unseen = np.ones((len(data), 1, 1, stop - start), bool)
    replicate, row = np.nonzero((start <= data.origin) & (data.origin < stop))
    unseen[replicate, 0, 0, data.origin[replicate, row] - start] = False
    return unseen
