"""Results that are assembled directly are those that xarray's own constructor makes."""

import numpy as np
import xarray as xr

import simlab as sl
from simlab.estimators import KFold, LeaveOneOut
from simlab.generators import Linear
from simlab.learners import Ridge


def run():
    generators = [Linear(p=2), Linear(p=3)]
    estimators = [KFold(3), LeaveOneOut()]
    return sl.Study(generators, [9, 12], Ridge([1, 2]), estimators, 4, keep="splits").run(workers=1)


def test_they_are_identical():
    results = run()
    plain = {name: (v.dims, v.values, v.attrs) for name, v in results.variables.items()}
    coordinates = {name: plain.pop(name) for name in results.coords}
    expected = xr.Dataset(plain, coordinates, results.attrs)
    xr.testing.assert_identical(results, expected)
    assert repr(results) == repr(expected)
    for dim, index in expected.indexes.items():
        assert results.indexes[dim].identical(index)


def test_results_share_no_labels():
    edited = run()
    edited["n"].attrs["unit"] = "rows"
    edited.indexes["learner"].name = "model"
    values = edited["n"].values
    values.flags.writeable = True
    values[0] = 0
    results = run()
    assert not results["n"].attrs
    assert results.indexes["learner"].name == "learner"
    np.testing.assert_array_equal(results["n"], [9, 12])
