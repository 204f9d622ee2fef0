import numpy as np
import pytest

from simlab.schemes.partitions import shuffled
from simlab.schemes.plan import Plan
from simlab.schemes.windows import Windows


@pytest.mark.parametrize("n", [1, 2, 32, 33, 5000])
@pytest.mark.parametrize("spread", [1, 1e-13])  # the second leaves only the last bits to differ
def test_a_shuffle_is_the_order_of_its_uniforms(n, spread):
    rng = np.random.default_rng(n)
    u = 0.5 + spread * (rng.random((3, 2, n)) - 0.5)
    for strata in (np.zeros((3, n), int), rng.integers(3, size=(3, n))):
        expected = np.argsort(u + 2 * strata[:, None])
        np.testing.assert_array_equal(shuffled(u.reshape(3, -1), strata, strata.any()), expected)


def test_running_sums_equal_sums_over_counts():
    rng = np.random.default_rng(0)
    stops = np.arange(3, 10)
    windows = Windows(np.zeros((2, 7, 1), int), rng.integers(10, size=90), stops - 4, stops)
    values = rng.normal(size=(2, 90, 3))
    for plan in (windows, windows[:, 4:], windows[:, np.array([5, 2])]):
        counted = Plan(90, plan.test, plan.counts())
        np.testing.assert_allclose(plan.sums(values), counted.sums(values), atol=1e-13)
        np.testing.assert_allclose(plan.gram(values), counted.gram(values), atol=1e-12)
    np.testing.assert_array_equal(windows[:, 4:].counts(), windows.counts()[:, 4:])


@pytest.mark.parametrize(("width", "step"), [(1, 1), (5, 1), (5, 2), (2, 3)])
def test_a_huge_value_is_forgotten_once_it_leaves_the_window(width, step):
    stops = np.arange(5, 60, step)
    windows = Windows(np.zeros((1, len(stops), 1), int), np.arange(60), stops - width, stops)
    values = np.random.default_rng(0).normal(size=(1, 60, 2))
    values[0, 7] = 1e30
    counted = Plan(60, windows.test, windows.counts())
    np.testing.assert_allclose(windows.sums(values), counted.sums(values), 1e-12, 1e-13)
    np.testing.assert_allclose(windows.gram(values), counted.gram(values), 1e-12, 1e-13)
