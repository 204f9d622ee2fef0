"""Random streams, keyed by what they are for and never by position, worker or order."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from simlab.core.data import Array
from simlab.core.identity.seed_key import digest


class _Hashed(ISeedSequence):
    """A key's seed for PCG, kept because hashing it anew takes longer than many draws."""

    def __init__(self, key: Array) -> None:
        self.words = np.random.SeedSequence(key).generate_state(4, np.uint64)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        assert n_words == len(self.words) and self.words.dtype == dtype
        return self.words


class Stream:
    """The randomness for one role (data, splits, truth, fits) of one scenario.

    The key is a fixed-length digest of the root seed, the role and the JSON-ready `parts` that
    say whose stream it is.
    """

    def __init__(self, seed: int, role: str, *parts: object) -> None:
        self.key = np.frombuffer(bytes.fromhex(digest([seed, role, *parts])), "<u4")

    @cached_property
    def _sequence(self) -> Any:
        return _Hashed(self.key)

    def rng(self, index: int) -> np.random.Generator:
        """A generator for the block, or the replicate, with this index."""
        words = np.concatenate([self.key, np.array(divmod(index, 2**32), np.uint32)])
        return np.random.Generator(np.random.SFC64(words))

    def uniforms(self, replicates: range, each: int) -> Array:
        """(R, each) uniforms. A replicate's row is the same in whatever range it is asked for."""
        if not each:
            return np.empty((len(replicates), 0))
        bits = np.random.PCG64DXSM(self._sequence)
        bits.advance(replicates.start * each)  # one 64-bit draw makes one double
        return np.random.Generator(bits).random((len(replicates), each))
