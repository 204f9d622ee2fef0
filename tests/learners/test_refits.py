import numpy as np
import pytest

from simlab.learners import Ridge
from simlab.learners.refits import refits
from simlab.schemes import Plan
from simlab.testing.datasets import example_data


@pytest.mark.parametrize("floats", [1, 100, 2**19])
def test_each_doubted_split_is_refitted_once(floats, monkeypatch):
    monkeypatch.setattr("simlab.learners.refits._FLOATS", floats)
    data = example_data(0, 12, 3, replicates=9)
    plan = Plan(12, np.arange(12).reshape(1, 6, 2)).repeated(9)
    doubted = np.random.default_rng(0).random(plan.shape) < 0.4
    expected = Ridge().prepare(data).fit(plan).coef
    visits = np.zeros(plan.shape, int)
    for at, part, models in refits(Ridge().prepare, data, plan, doubted):
        visits[at] += 1
        np.testing.assert_array_equal(part.test, plan.test[at])
        np.testing.assert_allclose(models.coef, expected[at], atol=1e-12)
    np.testing.assert_array_equal(visits, doubted)
