"""Dependent generators from end to end: what a reader is told, and every way of running."""

import numpy as np
import pytest
import xarray as xr

import simlab as sl
from simlab import generators as g
from simlab import plots
from simlab.claims import Claim, always, bias, mean, true_error
from simlab.estimators import BlockedKFold, BufferedLOO, KFold, RollingOrigin, SpatialKFold
from simlab.learners import KNN, LeastSquares, Ridge, Tuned
from simlab.report import run_file, table
from simlab.report.terminal import overview

GENERATORS = {"series": g.Autoregression(0.5), "groups": g.Clustered(2), "rows": g.Linear(2)}


@pytest.fixture(scope="module")
def mixed():
    return sl.Study(GENERATORS, 30, Ridge([1, 9]), {"cv": KFold(3)}, 200).run(workers=1)


def test_the_terminal_shows_every_deployment_with_its_own_numbers(mixed):
    summary = sl.summarize(mixed.isel(learner=[0])).assign_coords(learner=["R"])
    headings = [line for line in overview(summary).splitlines() if "loss:" in line]
    names = ["future", "new series", "new groups", "same groups"]
    assert [line.split('"')[1::2] for line in headings] == [[name] for name in names] + [[]]
    for line, name in zip(headings, names, strict=False):
        shown = float(line.split("true error ")[1].split()[0])
        assert shown == pytest.approx(summary.truth.sel(target=name).max().item(), abs=0.01)


def test_a_table_names_each_generators_deployment(mixed):
    assert '"future" (for series) and "new groups" (for groups)' in table(mixed).notes
    assert 'in the deployment "new groups".' in table(mixed.sel(generator="groups")).notes
    assert "deployment" not in table(mixed.sel(generator="rows")).notes


def test_every_standard_figure_names_its_deployment(mixed):
    captions = {name: draw(mixed).caption for name, draw in plots.standard_figures(mixed).items()}
    assert {name: caption.split('"')[1] for name, caption in captions.items()} == {
        "estimators": "future",
        "estimators, new series": "new series",
        "estimators, same groups": "same groups",
        "complexity": "future",
    }


@pytest.mark.parametrize("measure", [bias("cv"), bias("cv", "expected"), mean(true_error())])
def test_evidence_names_the_deployment(mixed, measure):
    def evidence(results, **selectors):
        return sl.check(results, Claim("small", measure.where(**selectors) < 9))[0].evidence

    assert 'in the deployment "new groups" is' in evidence(mixed, generator="groups")
    assert 'in the deployment "future" is' in evidence(mixed.sel(generator="series"))
    assert "deployment" not in evidence(mixed, generator="rows")


def test_the_report_has_a_table_for_each_deployment(tmp_path):
    (tmp_path / "study.py").write_text(
        "import simlab as sl\nfrom simlab import estimators as e, generators as g, learners as l\n"
        "study = sl.Study(g.Clustered(2), 30, l.LeastSquares(), e.KFold(3), 50, figures={})"
    )
    run_file(tmp_path / "study.py", tmp_path / "out", workers=1)
    text = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert 'deployment "new groups"' in text and 'deployment "same groups"' in text


def test_a_map_that_a_buffer_empties_is_a_failed_fit():
    estimators = {"buffered": BufferedLOO(0.55), "cv": KFold(2)}
    study = sl.Study(g.Spatial(), 6, KNN(1), estimators, 40, keep="trained", test_points=40)
    results = study.run(workers=1).squeeze()
    reach = [
        np.linalg.norm(own[:, None] - own, axis=2).max(1).min()
        for own in (study.replay(r).sites for r in range(40))
    ]
    emptied = np.array(reach) <= 0.55
    assert 0 < emptied.sum() < 40 and "no training rows" in results.failures
    for name in ("estimate", "trained_error"):
        np.testing.assert_array_equal(results[name].sel(estimator="buffered").isnull(), emptied)
    with pytest.raises(sl.InputError, match="no training rows"):
        study.replay(int(emptied.argmax())).splits("buffered")
    alone = sl.Study(g.Spatial(), 6, KNN(1), KFold(2), 40, test_points=40).run(workers=1).squeeze()
    np.testing.assert_array_equal(alone.estimate, results.estimate.sel(estimator="cv"))
    np.testing.assert_array_equal(alone.deployed_error, results.deployed_error)


def test_so_is_a_dataset_with_too_few_times():
    def visits(rng, n):
        X, y = rng.normal(size=(2, 2 * n))
        return g.Sample(X[:n], y[:n], times=rng.integers(8, size=n), test=(X[n:], y[n:]))

    study = sl.Study(visits, 8, KNN(1), BlockedKFold(5), 20)
    few = [len(set(study.replay(r).times)) < 5 for r in range(20)]
    assert 0 < sum(few) < 20
    assert study.run(workers=1).estimate.squeeze().isnull().values.tolist() == few


def test_a_series_too_short_for_a_rolling_origin_is_a_failed_fit():
    def visits(rng, n):
        times = np.arange(n) // (n if rng.random() < 0.1 else 1)
        X = rng.normal(size=(n + 20, 1))
        return g.Sample(X[:n], X[:n, 0], times=times, test=(X[n:], X[n:, 0]))

    results = sl.Study(visits, 12, KNN(1), RollingOrigin(0.5), 60).run(workers=1)
    assert 0 < results.estimate.isnull().sum() < 60 and "A split by time" in results.failures


def own_map(rng, n):
    sites = rng.random((n + 20, 2))
    y = rng.normal() + sites[:, 0] + rng.normal(size=n + 20)
    times = np.datetime64("2020-01-01") + np.arange(n) // 2
    return g.Sample(sites[:n], y[:n], times=times, sites=sites[:n], test=(sites[n:], y[n:]))


@pytest.mark.parametrize(
    ("generator", "split"),
    [
        (g.Clustered(2, size=[2, 5]), KFold(3)),
        (g.Autoregression(0.5, trend=0.1), RollingOrigin(0.6, step=4)),
        (g.Spatial(clusters=8), SpatialKFold(3)),
        (g.Shifted(g.Clustered(2), g.Linear(2, centre=1)), KFold(3)),
        (own_map, RollingOrigin(0.6, step=2)),
        (own_map, BufferedLOO(0.1)),
    ],
)
def test_tuned_studies_resume_and_replay(generator, split, tmp_path):
    learners = [Tuned(KNN([1, 3]), split), LeastSquares()]
    study = sl.Study(generator, 40, learners, split, 6, keep="trained", test_points=40)
    whole = study.run(workers=1)
    assert whole.failures == "[]" and whole.trained_error.notnull().all()
    study.changed(replicates=3).run(tmp_path, 1)
    xr.testing.assert_equal(study.run(tmp_path, 1), whole)
    again = study.replay(4)
    X, y = np.column_stack([np.ones(40), again.X]), again.y
    errors = [X[b] @ np.linalg.lstsq(X[a], y[a])[0] - y[b] for a, b in again.splits()]
    stored = whole.estimate.isel(learner=1, replicate=4).item()
    assert np.square(np.concatenate(errors)).mean() == pytest.approx(stored)


def test_a_claim_names_the_deployment_that_a_generator_lacks(mixed):
    where = {"generator": "rows"}
    measures = bias("cv", "future", **where), mean(2 * true_error("future", **where))
    for statement in (*(each > 0 for each in measures), always(true_error("future", **where) > 0)):
        (finding,) = sl.check(mixed, Claim("It is positive", statement))
        assert 'rows has no deployment "future"' in finding.cells[0].reason
