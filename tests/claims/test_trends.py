"""In a trend along K, leave-one-out has the K of its own scenario, however that is selected."""

import pytest

import simlab as sl
from simlab.claims import Claim, bias, falls
from simlab.estimators import KFold, LeaveOneOut
from simlab.generators import Clustered, Linear
from simlab.learners import Ridge


@pytest.fixture(scope="module")
def results():
    generators = {"groups": Clustered(2, size=4), "rows": Linear(2)}
    estimators = [KFold(2), KFold(5), LeaveOneOut()]
    return sl.Study(generators, [20, 40], Ridge(1.0), estimators, 30).run(workers=1)


@pytest.mark.parametrize(
    ("generator", "n", "steps"),
    [
        ("groups", 20, ["K 2 to 5"]),  # five groups, so leave-one-out is five-fold
        ("groups", 40, ["K 2 to 5", "K 5 to 10"]),
        ("rows", 20, ["K 2 to 5", "K 5 to 20"]),
    ],
)
def test_a_list_a_single_value_and_a_slice_give_the_same_steps(results, generator, n, steps):
    ways = [
        (results, bias(generator=[generator], n=[n])),
        (results, bias(generator=generator, n=n)),
        (results.sel(generator=generator, n=n), bias()),
    ]
    for given, measure in ways:
        (finding,) = sl.check(given, Claim("It falls", falls(measure, along="K")))
        assert [dict(cell.coordinates)["step"] for cell in finding.cells] == steps
