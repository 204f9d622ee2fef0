import numpy as np
import pytest

from simlab.kernels.normals import standard_normal


@pytest.mark.parametrize("bits", [np.random.SFC64, np.random.PCG64])
def test_the_numbers_and_the_stream_after_them_are_numpys(bits):
    ours, numpys = (np.random.Generator(bits(3)) for _ in range(2))
    for shape in [(300, 1000), (7,), (5001,)]:
        np.testing.assert_array_equal(standard_normal(ours, shape), numpys.standard_normal(shape))
        assert ours.integers(10, dtype=np.int32) == numpys.integers(10, dtype=np.int32)
