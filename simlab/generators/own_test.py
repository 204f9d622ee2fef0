"""The truth on test rows that came with each dataset, and are held as its state."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.risk import GROUPS, Risk
from simlab.generators.law import Law
from simlab.learners.base import Models
from simlab.losses import Loss

_CHUNK = 512  # rows predicted at once; fixed, so that no dataset's last bits depend on another's


@dataclass(frozen=True)
class OwnTestRows(Law):
    rows: int  # in a typical dataset

    def test_points(self, rng: np.random.Generator, m: int, training: Data) -> Data:
        assert training.state is not None
        return training.state[0]

    def exact_rows(self, n: int, losses: Iterable[Loss]) -> int:
        return self.rows + _CHUNK

    def exact_risk(self, models: Models, loss: Loss) -> Risk:
        """The loss on each dataset's test rows. Runs of consecutive rows give its error."""
        assert models.data.state is not None
        tests: list[Data] = [test.for_task(models.data.task) for test in models.data.state]
        longest = -(-max(test.n for test in tests) // _CHUNK) * _CHUNK
        X = np.stack([np.resize(test.X[0], (longest, test.p)) for test in tests])[:, None]
        chunks = (
            np.ascontiguousarray(X[:, :, at : at + _CHUNK]) for at in range(0, longest, _CHUNK)
        )
        predictions = np.concatenate([models.predict(chunk) for chunk in chunks], axis=3)
        risks = [
            _determinations(loss, test.y[0], np.ascontiguousarray(own[:, :, : test.n]))
            for test, own in zip(tests, predictions, strict=True)
        ]
        return Risk(np.stack(risks), "monte_carlo")


def _determinations(loss: Loss, y: Array, predictions: Array) -> Array:
    """(S, L, GROUPS), from y (m,) and predictions (S, L, m, W)."""
    value = loss.pooled(y, predictions)[..., None]
    shortest = 1 if loss.pointwise else 10
    runs = min(GROUPS, len(y) // shortest)
    spread = np.zeros((*value.shape[:2], GROUPS))
    if runs > 1:
        used = len(y) // runs * runs
        split = predictions[:, :, :used].reshape(*value.shape[:2], runs, -1, predictions.shape[3])
        own = Risk.centred(np.zeros(1), loss.pooled(y[:used].reshape(runs, -1), split))
        # Fewer runs than GROUPS are stretched, so that the standard error is theirs.
        stretch = np.sqrt(GROUPS * (GROUPS - 1) / (runs * (runs - 1)) * used / len(y))
        first = (GROUPS - runs) // 2  # so that each half of the determinations has half of them
        spread[..., first : first + runs] = stretch * own.determinations
    return value + spread
