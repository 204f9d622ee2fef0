"""A finding's cells as xarray."""

import numpy as np
import pytest

import simlab as sl
from simlab.claims import Claim, bias, falls, variance
from simlab.estimators import KFold, Training
from simlab.generators import Linear
from simlab.learners import Ridge


@pytest.fixture(scope="module")
def results():
    generators = [Linear(p=p, rho=rho) for p in (1, 3) for rho in (0, 0.5)]
    estimators = {"train": Training(), "cv": KFold(2)}
    return sl.Study(generators, [30, 60], Ridge([1, 10]), estimators, 200).run(workers=1)


def found(results, statement):
    return sl.check(results, Claim("It holds", statement))[0]


def test_each_cell_is_at_its_parameters(results):
    cells = found(results, bias("cv") < 0.05).map
    assert cells["effect"].dims == ("p", "rho", "n", "complexity")
    assert cells["estimator"] == "cv"
    expected = (results["estimate"].sel(estimator="cv") - results["true_error"]).mean("replicate")
    for generator in expected["generator"]:
        here = cells["effect"].sel(p=generator["p"].item(), rho=generator["rho"].item())
        np.testing.assert_allclose(here, expected.sel(generator=generator).squeeze())
    assert sl.plots.claim_map(found(results, bias("cv") < 0.05)).axes


def test_generators_that_are_no_grid_keep_their_labels(results):
    cells = found(results.isel(generator=[0, 3]), bias("cv") < 0.05).map
    assert "generator" in cells.dims


@pytest.mark.parametrize(
    "statement",
    [
        (bias("cv", n=30) > 0) & (bias("train") < 0),
        (bias("cv") > -1) & (bias("cv") < 1),
        falls(bias("cv"), along="n") & (bias("train") < 0),
        bias("cv", n=30, p=1, rho=0, complexity=1) > 0,
    ],
    ids=str,
)
def test_no_cell_is_lost_or_invented(results, statement):
    finding = found(results, statement)
    effects = finding.map["effect"].values[finding.map["verdict"].values != ""]
    assert sorted(effects) == sorted(cell.effect for cell in finding.cells)


@pytest.mark.parametrize(
    ("statement", "title"),
    [
        (variance("cv") / variance("train") < 1, "variance of cv / variance of train"),
        (bias("cv", n=30) > bias("cv", n=60), "bias of cv for n = 30 − bias of cv for n = 60"),  # noqa: RUF001
        (falls(bias("cv"), along="n"), "change in bias of cv"),
    ],
)
def test_a_map_names_its_effect_in_words(results, statement, title):
    assert found(results, statement).map["effect"].attrs["long_name"] == title


def test_a_colour_bar_has_the_bound_and_round_numbers(results):
    figure = sl.plots.claim_map(found(results, bias("cv", n=30, complexity=1) < 0.037))
    bar = figure.axes[-1]
    assert bar.get_ylabel() == "Bias of cv"
    others = set(bar.get_yticks()) - {0.037}
    assert len(others) == len(bar.get_yticks()) - 1 > 1
    assert all(tick == round(tick, 2) for tick in others)
