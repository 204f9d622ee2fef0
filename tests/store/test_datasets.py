"""An assembled Dataset is the one that xarray would build, and that it reads from a file."""

import numpy as np
import pandas as pd
import xarray as xr

import simlab as sl
from simlab.estimators import HoldOut, KFold
from simlab.generators import Linear
from simlab.learners import Ridge
from simlab.store.datasets import assemble
from simlab.store.netcdf import load


def assert_same(ours, theirs):
    xr.testing.assert_identical(ours, theirs)
    for name, variable in theirs.variables.items():
        assert ours.variables[name].dtype == variable.dtype, name
    for name, index in theirs.indexes.items():
        pd.testing.assert_index_equal(ours.indexes[name], index, exact=True)
    assert repr(ours) == repr(theirs)


def test_it_is_what_the_constructor_gives():
    variables = {"x": (("name", "n"), np.eye(2), {"flag": 1}), "y": ("n", [3, 4])}
    coordinates = {"name": ["a", "long"], "kind": ("name", ["u", "v"]), "n": [10, 20]}
    ours = assemble(variables, coordinates, {"seed": 1})
    theirs = xr.Dataset(variables, coordinates, {"seed": 1})
    assert_same(ours, theirs)


def test_results_are_the_same_in_memory_as_from_a_file(tmp_path):
    study = sl.Study(Linear(2), [10, 20], Ridge([1, 2]), [KFold(2), HoldOut()], replicates=4)
    results = study.run(tmp_path, workers=1)
    stored = xr.load_dataset(tmp_path / "results.nc")
    assert_same(results, stored)
    assert_same(results, load(tmp_path))
    backwards = stored["estimate"].isel(estimator=[1, 0])
    assert (results["estimate"] - backwards == 0).sum() == backwards.size
    joined = xr.concat([results.sel(estimator=["HoldOut()"]), stored], "estimator", "minimal")
    assert joined["estimator"].values.tolist() == ["HoldOut()", "KFold(k=2)", "HoldOut()"]
