import numpy as np
import pytest

from simlab.core.seeds import Stream
from simlab.kernels.streams import Streams


@pytest.mark.parametrize("replicates", [range(3), range(2**32 - 2, 2**32 + 2)])
def test_each_replicate_gets_the_numbers_of_its_own_generator(replicates):
    def draws(rng, count):
        return [
            rng.integers(20, size=(count, 7)),  # which leaves half a word
            rng.standard_normal((count, 900, 3)),
            rng.integers(1, size=(count, 4)),
            rng.integers(3 * 2**29, size=(count, 50)),  # of which a quarter are rejected
            rng.standard_normal((count, 5, 0)),
            rng.random((count, 5, 2)),
        ]

    stream = Stream(5, "truth", "scenario")
    together = draws(Streams(stream, replicates), len(replicates))
    for r, index in enumerate(replicates):
        for ours, numpys in zip(together, draws(stream.rng(index), 1), strict=True):
            np.testing.assert_array_equal(ours[r], numpys[0])
