"""Stopping a scenario once every bias is known precisely enough."""

from collections.abc import Iterator

import numpy as np

from simlab.core.data import Array
from simlab.losses.tails import fewest_replicates
from simlab.store.cube import Cube, Index
from simlab.summary.sample import Replicates

_STEP = 64
_CHUNK = 2**18


class Stopping:
    """The rule for one scenario. It looks only at the checkpoints, and only at the numbers.

    It watches standard errors and never the biases themselves, so it does not stop because a
    result looks significant.
    """

    def __init__(self, cube: Cube, scenario: Index) -> None:
        self.cube = cube
        self.scenario = scenario
        self.most = cube.design.replicates_in(*scenario)
        self.checkpoint = min(cube.design.min_replicates or self.most, self.most)
        self._heavy = False

    def go_on(self) -> bool:
        """With all replicates up to the checkpoint in, stop or move to the next checkpoint."""
        if (target := self.cube.design.precision) is None:
            return False
        precise = reliable = True
        for errors in self._errors():
            with np.errstate(all="ignore"):
                bias = errors.mean
                precise &= bool((bias.mcse <= target).all())
            reliable &= bool(bias.reliable.all())
            self._heavy |= bool(np.isinf(bias.tail.needed).any())
        reliable &= not self._heavy
        if self.checkpoint == self.most or (precise and reliable):
            reason = "heavy_tails" if not reliable else "precise" if precise else "maximum"
            self.cube.stop(self.scenario, self.checkpoint, reason)
            return False
        # A tail shown to be heavy makes the MCSE untrustworthy, however small it later looks.
        following = self.most if self._heavy else -(-5 * self.checkpoint // (4 * _STEP)) * _STEP
        self.checkpoint = min(following, self.most)
        return True

    def _errors(self) -> Iterator[Replicates]:
        """Estimate minus truth, a few cells at a time, over the replicates that did not fail."""
        arrays = self.cube.arrays
        count = self.checkpoint
        estimate, truth = (arrays[name][self.scenario] for name in ("estimate", "true_error"))
        cells = np.indices((estimate.shape[0], estimate.shape[2])).reshape(2, -1)
        step = max(1, _CHUNK // count)
        tails = {name: values for name, (_, values) in self.cube.tails.items()}
        of_truth = tails["true_error_tail"][self.scenario][..., None]
        known = np.maximum(tails["estimate_tail"][self.scenario], of_truth)
        g, i = self.scenario
        fewest = float(fewest_replicates(tails["outlier_rate"][g], self.cube.design.n[i]))
        for j in range(estimate.shape[1]):
            for start in range(0, cells.shape[1], step):
                learner, estimator = cells[:, start : start + step]
                errors = estimate[learner, j, estimator, :count] - truth[learner, j, :count]
                for rows, values in _without_failures(errors):
                    yield Replicates(
                        values, known[learner, j, estimator][rows, None], fewest=fewest
                    )


def _without_failures(errors: Array) -> Iterator[tuple[Array, Array]]:
    """Rows and their values. A cell that always fails is left out: no more would help it."""
    sound = np.isfinite(errors)
    if (whole := sound.all(1)).any():
        yield np.flatnonzero(whole), errors[whole]
    for row in np.flatnonzero(~whole & sound.any(1)):
        yield np.array([row]), errors[row, sound[row]][None]
