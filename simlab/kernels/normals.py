"""Normal draws, which are the largest cost of a fast study."""

import math

import numpy as np
from numba.np.random.distributions import random_standard_normal

from simlab.core.data import Array
from simlab.kernels.lanes import inlined, kernel

_FEWEST = 4096  # with fewer, handing the generator to a kernel costs more than it saves
_normal = inlined(random_standard_normal)  # the method of a Generator compiles two more functions


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """The same numbers as `rng.standard_normal(shape)`; numba makes them three times as fast."""
    if math.prod(shape) < _FEWEST:
        return rng.standard_normal(shape)
    out = np.empty(shape)
    _fill(rng, out.reshape(-1))
    return out


@kernel
def _fill(rng: np.random.Generator, out: Array) -> None:
    bits = rng.bit_generator
    for i in range(len(out)):
        out[i] = _normal(bits)
