"""The Dataset that is assembled directly is the one that xarray would build."""

import numpy as np
import xarray as xr

import simlab as sl
from simlab.estimators import HoldOut, KFold
from simlab.generators import Linear
from simlab.learners import Ridge
from simlab.store.datasets import assemble


def test_it_is_what_the_constructor_gives():
    variables = {"x": (("name", "n"), np.eye(2), {"flag": 1}), "y": ("n", [3, 4])}
    coordinates = {"name": ["a", "long"], "kind": ("name", ["u", "v"]), "n": [10, 20]}
    ours = assemble(variables, coordinates, {"seed": 1})
    theirs = xr.Dataset(variables, coordinates, {"seed": 1})
    xr.testing.assert_identical(ours, theirs)
    assert repr(ours) == repr(theirs)


def test_results_line_up_with_stored_ones(tmp_path):
    study = sl.Study(Linear(2), [10, 20], Ridge([1, 2]), [KFold(2), HoldOut()], replicates=4)
    results = study.run(tmp_path, workers=1)
    stored = xr.load_dataset(tmp_path / "results.nc")
    xr.testing.assert_equal(results, stored)
    backwards = stored["estimate"].isel(estimator=[1, 0])
    assert (results["estimate"] - backwards == 0).sum() == backwards.size
    joined = xr.concat([results.sel(estimator=["HoldOut()"]), stored], "estimator", "minimal")
    assert joined["estimator"].values.tolist() == ["HoldOut()", "KFold(k=2)", "HoldOut()"]
