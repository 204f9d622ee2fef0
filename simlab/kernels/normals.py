"""Normal draws, which are the largest cost of a fast study."""

import math
from typing import Any

import numpy as np
from numba.np.random.distributions import (
    fi_double,
    ki_double,
    wi_double,
    ziggurat_nor_inv_r,
    ziggurat_nor_r,
)

from simlab.core.data import Array
from simlab.kernels.jit import inlined, kernel, routine

_FEWEST = 4096  # with fewer, a kernel would hardly repay its call, and never its compiling
_WIDTHS = np.concatenate([wi_double, -wi_double])  # of the ziggurat's layers, with either sign
_UNDER_THE_CURVE = np.tile(ki_double, 2)  # how much of each width is, at any height in the layer
_State = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """The same numbers as `rng.standard_normal(shape)`; from SFC64, five times as fast."""
    return write_normals(rng, np.empty(shape))


def write_normals(rng: np.random.Generator, out: Array) -> Array:
    """`standard_normal`, into a contiguous array."""
    if out.size < _FEWEST or not isinstance(rng.bit_generator, np.random.SFC64):
        return rng.standard_normal(out=out)
    state: Any = rng.bit_generator.state
    fill_normals(state["state"]["state"][None], out.reshape(1, -1))
    rng.bit_generator.state = state
    return out


@inlined
def next_word(state: _State) -> tuple[np.uint64, _State]:
    """One step of SFC64."""
    a, b, c, counter = state
    word = a + b + counter
    rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
    a = b ^ (b >> np.uint64(11))
    b = c + (c << np.uint64(3))
    return word, (a, b, rotated + word, counter + np.uint64(1))


@inlined
def next_uniform(state: _State) -> tuple[float, _State]:
    word, state = next_word(state)
    return np.int64(word >> np.uint64(11)) * 2.0**-53, state


@routine
def _tail(state: _State) -> tuple[float, _State]:
    """A draw from beyond the widest layer."""
    excess = depth = 0.0
    while depth + depth <= excess * excess:
        u, state = next_uniform(state)
        excess = -ziggurat_nor_inv_r * math.log1p(-u)
        u, state = next_uniform(state)
        depth = -math.log1p(-u)
    return ziggurat_nor_r + excess, state


@kernel
def fill_normals(states: Array, out: Array) -> None:
    """Fill each row from its own state of SFC64, by Marsaglia and Tsang's ziggurat. It spends the
    stream as NumPy does, but in registers.
    """
    for r in range(len(out)):
        words, own = states[r], out[r]
        state = words[0], words[1], words[2], words[3]
        i = 0
        while i < len(own):
            word, state = next_word(state)
            signed_layer = word & np.uint64(511)
            magnitude = (word >> np.uint64(9)) & np.uint64(2**52 - 1)
            x = np.int64(magnitude) * _WIDTHS[signed_layer]
            own[np.uintp(i)] = x
            if magnitude < _UNDER_THE_CURVE[signed_layer]:
                i += 1
            elif signed_layer & np.uint64(255):
                layer = signed_layer & np.uint64(255)
                u, state = next_uniform(state)
                height = (fi_double[layer - np.uint64(1)] - fi_double[layer]) * u + fi_double[layer]
                i += height < math.exp(-0.5 * x * x)
            else:
                x, state = _tail(state)
                own[np.uintp(i)] = -x if magnitude & np.uint64(256) else x
                i += 1
        words[0], words[1], words[2], words[3] = state
