"""The random generators of many replicates, as one.

Making and calling a generator for each costs more than drawing a hundred test points. These give
the same numbers as `Stream.rng`, by the algorithms that NumPy uses.
"""

import numpy as np

from simlab.core.data import Array
from simlab.core.seeds import Stream
from simlab.kernels.jit import kernel
from simlab.kernels.normals import fill_normals, next_uniform, next_word

_HALF = np.uint64(32)
_LOW = np.uint64(2**32 - 1)
_WARM_UP = 12  # words that SFC64 discards


class Streams:
    """Stands in for a generator. The first axis of each draw is the replicate."""

    bit_generator = None  # there is no single one

    def __init__(self, stream: Stream, replicates: range) -> None:
        self.states = np.ones((len(replicates), 4), np.uint64)
        self.states[:, :3] = _seeds(stream.key, replicates)
        self.spares = np.full(len(replicates), -1)  # the unused half of a word, if there is one
        self.random((len(replicates), _WARM_UP))

    def random(self, size: tuple[int, ...]) -> Array:
        out = np.empty(size)
        _uniforms(self.states, self._by_replicate(out))
        return out

    def integers(self, high: int, size: tuple[int, ...]) -> Array:
        """Below `high`, which is below 2**31."""
        out = np.zeros(size, np.int64)
        if high > 1:
            _integers(self.states, self.spares, high, self._by_replicate(out))
        return out

    def standard_normal(self, size: tuple[int, ...] = (), out: Array | None = None) -> Array:
        out = np.empty(size) if out is None else out
        fill_normals(self.states, self._by_replicate(out))
        return out

    def _by_replicate(self, out: Array) -> Array:
        assert len(out) == len(self.states)
        return out.reshape(len(out), -1)


def _seeds(key: Array, replicates: range) -> Array:
    """(R, 3): what `SeedSequence` makes of a key and each index. The key's own pool is shared."""
    pool = np.random.SeedSequence(key).pool
    size = len(pool)
    calls = size * len(key)
    for part in np.divmod(np.arange(replicates.start, replicates.stop), 2**32):
        hashed = _hashed(part.astype(np.uint32)[:, None], 0x43B0D7E5, 0x931E8875, calls, size)
        pool = pool * 0xCA01F9DD - hashed * 0x4973F715
        pool ^= pool >> 16
        calls += size
    halves = _hashed(np.hstack([pool, pool[:, :2]]), 0x8B51F9DD, 0x58F38DED, 0, 6)
    return halves.astype("<u4").view("<u8")


def _hashed(values: Array, start: int, factor: int, calls: int, count: int) -> Array:
    """(R, count): the next values of a hash whose constant has moved on in so many `calls`."""
    steps = range(calls, calls + count + 1)
    constants = np.array([start * factor**step % 2**32 for step in steps], np.uint32)
    hashed = (values ^ constants[:-1]) * constants[1:]
    return hashed ^ hashed >> 16


@kernel
def _uniforms(states: Array, out: Array) -> None:
    for r in range(len(out)):
        state = states[r, 0], states[r, 1], states[r, 2], states[r, 3]
        for i in range(out.shape[1]):
            out[r, i], state = next_uniform(state)
        states[r, 0], states[r, 1], states[r, 2], states[r, 3] = state


@kernel
def _integers(states: Array, spares: Array, high: int, out: Array) -> None:
    """Lemire's method, on half a word at a time."""
    rejected = 2**32 % high
    for r in range(len(out)):
        state = states[r, 0], states[r, 1], states[r, 2], states[r, 3]
        spare = spares[r]
        i = 0
        while i < out.shape[1]:
            half = spare
            spare = -1
            if half < 0:
                word, state = next_word(state)
                half, spare = np.int64(word & _LOW), np.int64(word >> _HALF)
            whole, fraction = half * high >> 32, half * high & (2**32 - 1)
            out[r, np.uintp(i)] = whole
            i += fraction >= rejected
        states[r, 0], states[r, 1], states[r, 2], states[r, 3] = state
        spares[r] = spare
