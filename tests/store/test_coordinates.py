"""A generator's settings become coordinates, whatever they are called."""

from dataclasses import make_dataclass

import simlab as sl
from simlab.estimators import KFold, NaiveInterval
from simlab.generators import Clustered, Linear, sweep
from simlab.learners import Candidates, Difference, LeastSquares, Ridge, Tuned
from simlab.store.coordinates import generator_coordinates
from simlab.summary import variance_components


def with_setting(name):
    """Two generators that differ in a setting of this name."""
    kind = make_dataclass("Own", [(name, int, 0)], bases=(Linear,), frozen=True)
    return sweep(kind(2), **{name: [1, 2]})


def test_a_sweep_over_the_number_of_groups_runs():
    grid = sweep(Clustered(2, groups=10), groups=[10, 20])
    results = sl.Study(grid, 40, Ridge(1.0), KFold(5), 2).run(workers=1)
    assert results.generator_groups.values.tolist() == [10, 20]
    assert results.groups.values.ravel().tolist() == [10, 20]


def test_no_setting_takes_a_name_of_the_results():
    both = Candidates([LeastSquares(), Ridge(1.0)])
    learners = [both, Tuned(both, KFold(2)), Difference(LeastSquares(), Ridge(1.0))]
    options = {"keep": ["trained", "repeats", "splits"], "precision": 1.0}
    study = sl.Study(Clustered(2), 40, learners, NaiveInterval(KFold(4)), 2, **options)
    results = study.run(workers=1)
    for name in {*results.variables, *results.dims}:
        assert f"generator_{name}" in generator_coordinates(with_setting(name))


def test_a_setting_gives_way_to_a_measure():
    for name, table in [("rmse", sl.summarize), ("between", variance_components)]:
        study = sl.Study(with_setting(name), 20, Ridge(1.0), KFold(4), 5, keep="splits")
        found = table(study.run(workers=1))
        assert found[f"generator_{name}"].values.tolist() == [1, 2]
        assert name in found.data_vars
