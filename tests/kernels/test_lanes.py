import numpy as np
import pytest
from numba import TypingError

from simlab.kernels.compiler import Kernel
from simlab.kernels.lanes import WIDTH, load, total


@Kernel
def first_sum(values):
    return total(load(values, 0))


def test_a_vector_is_read_only_from_contiguous_floats():
    values = np.arange(2.0 * WIDTH)
    assert first_sum(values) == values[:WIDTH].sum()
    for unreadable in (values[::2], values.astype(int)):
        with pytest.raises(TypingError):
            first_sum(unreadable)
