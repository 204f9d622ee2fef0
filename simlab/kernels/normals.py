"""Normal draws, which are the largest cost of a fast study."""

import ctypes
import math

import numpy as np
from numba.np.random.distributions import ki_double, random_standard_normal, wi_double

from simlab.core.data import Array
from simlab.kernels.lanes import inlined, kernel

_FEWEST = 4096  # with fewer, handing the generator to a kernel costs more than it saves
_normal = inlined(random_standard_normal)  # the method of a Generator compiles two more functions
_SIGNED_WIDTHS = np.concatenate([wi_double, -wi_double])  # of the ziggurat's layers


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """The same numbers as `rng.standard_normal(shape)`, three to five times as fast."""
    if math.prod(shape) < _FEWEST:
        return rng.standard_normal(shape)
    state = np.zeros(4, np.uint64)
    if is_sfc := isinstance(rng.bit_generator, np.random.SFC64):
        words = (ctypes.c_uint64 * 4).from_address(rng.bit_generator.ctypes.state_address)
        state = np.frombuffer(memoryview(words), np.uint64)
    out = np.empty(shape)
    _fill(rng, is_sfc, state, out.reshape(-1))
    return out


@kernel
def _fill(rng: np.random.Generator, is_sfc: bool, state: Array, out: Array) -> None:
    """SFC64's `state` stays in registers for the 99% of draws that the ziggurat accepts at once."""
    bits = rng.bit_generator
    a, b, c, counter = state[0], state[1], state[2], state[3]
    for i in range(len(out)):
        word = a + b + counter
        magnitude = (word >> np.uint64(9)) & np.uint64(2**52 - 1)
        if is_sfc and magnitude < ki_double[word & np.uint64(255)]:
            out[i] = np.int64(magnitude) * _SIGNED_WIDTHS[word & np.uint64(511)]
            a = b ^ (b >> np.uint64(11))
            b = c + (c << np.uint64(3))
            c = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
            counter += np.uint64(1)
        else:
            state[0], state[1], state[2], state[3] = a, b, c, counter
            out[i] = _normal(bits)
            a, b, c, counter = state[0], state[1], state[2], state[3]
    state[0], state[1], state[2], state[3] = a, b, c, counter
