"""Random numbers that are a function of a key and an index, and the bootstrap made from them."""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import inlined

# The indices at which a node's key gives those of its children and, at the root, of the bootstrap
# sample. The indices from 0 up order its columns.
LEFT, RIGHT, SAMPLE = -2, -3, -4


@inlined
def draw(key: int, index: int) -> int:
    """Output `index` of the SplitMix64 generator that starts at `key`. It can serve as a key."""
    z = np.uint64(key) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ z >> np.uint64(31))  # type: ignore[return-value]


@inlined
def below(key: int, index: int, bound: int) -> np.uint64:
    """A whole number, uniform on 0 .. bound - 1 to within bound / 2^32."""
    return (np.uint64(draw(key, index)) >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32)


@inlined
def list_copies(counts: Array, originals: Array) -> int:
    """Write each row's index to `originals` as often as it counts, and give the total."""
    total = 0
    for row in range(len(counts)):
        for _ in range(counts[row]):
            originals[total] = row
            total += 1
    return total


@inlined
def resample(key: int, originals: Array, seen: Array, weights: Array, copies: Array) -> None:
    """A bootstrap sample of the copies that `originals` lists.

    For each row, `weights` gets how often it was drawn, and `copies` how many of its copies were.
    """
    for row in range(len(weights)):
        weights[row] = 0
        copies[row] = 0
    for copy in range(len(originals)):
        seen[copy] = 0
    for index in range(len(originals)):
        seen[below(key, index, len(originals))] += 1
    for copy in range(len(originals)):
        weights[originals[copy]] += seen[copy]
        copies[originals[copy]] += seen[copy] > 0
