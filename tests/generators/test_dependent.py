"""Each deployment's truth against brute force, written without the generators' own code."""

import numpy as np
import pytest
import xarray as xr
from scipy import signal, spatial, special
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline

import simlab as sl
from simlab import generators as g
from simlab import plots, store
from simlab.claims import Claim, bias, mean, true_error
from simlab.core.seeds import Stream
from simlab.engine.truth import Truth
from simlab.estimators import KFold, Training
from simlab.generators.dependent.fields import WAVES, draw_waves, fields
from simlab.learners import KNN, LDA, LeastSquares
from simlab.report import methods, table

N, M = 24, 40  # rows to fit, and to test


def truths(generator, learner, replicates=1500, loss=None, **options):
    study = sl.Study(generator, N, learner, Training(), replicates, 3, loss, **options)
    return study.run(workers=1).deployed_error.squeeze(drop=True)


def assert_same_mean(ours, plain):
    error = np.hypot(ours.std() / np.sqrt(ours.size), plain.std() / np.sqrt(plain.size))
    assert abs(ours.mean() - plain.mean()) < 4 * error


def brute_force(function, learner, replicates=1500):
    def own(rng, n):
        X, y = function(rng)
        return g.Sample(X[:N], y[:N], test=(X[N:], y[N:]))

    return sl.Study(own, N, learner, Training(), replicates).run(workers=1).true_error.values


def groups(rng, same, classes):
    group = np.r_[np.arange(N) // 4, rng.integers(6, size=M) if same else 6 + np.arange(M)]
    X = 0.6**0.5 * rng.normal(size=(6 + M, 2))[group] + 0.4**0.5 * rng.normal(size=(N + M, 2))
    if classes == "group":
        return X + np.outer(group % 2 - 0.5, [1, 0.5]), group % 2
    value = X @ [1, 0.5] + rng.normal(size=6 + M)[group]
    if classes == "row":
        return X, (rng.random(N + M) < special.expit(value)) * 1
    return X, value + rng.normal(size=N + M)


@pytest.mark.parametrize(
    ("classes", "learner"), [(None, LeastSquares()), ("row", LDA()), ("group", LDA())]
)
def test_groups(classes, learner):
    ours = truths(
        g.Clustered(2, [1, 0.5], size=4, input_share=0.6, classes=classes), learner, test_points=40
    )
    for name, same in (("new groups", False), ("same groups", True)):
        plain = brute_force(lambda rng, same=same: groups(rng, same, classes), learner)
        assert_same_mean(ours.sel(deployment=name), plain)


def series(rng, n):
    w, e = rng.normal(size=(2, n + 102))
    z = signal.lfilter([1], [1, -0.8, 0.1], 0.7 * w + signal.lfilter([1, 0.5], [1], 0.5 * e))[100:]
    t = np.arange(-2, n)
    z += 0.05 * t + 2 * (t >= N / 2)
    return np.column_stack([z[1:-1], z[:-2], w[102:]]), z[2:]


def test_series():
    generator = g.Autoregression([0.8, -0.1], 0.5, 2, M, theta=0.5, beta=0.7, trend=0.05, jump=2)
    ours = truths(generator, LeastSquares())
    plain = brute_force(lambda rng: series(rng, N + M), LeastSquares())
    assert_same_mean(ours.sel(deployment="future"), plain)

    def two(rng):
        return [np.concatenate(both) for both in zip(series(rng, N), series(rng, N), strict=True)]

    assert_same_mean(ours.sel(deployment="new series"), brute_force(two, LeastSquares()))


def test_the_future_starts_from_the_last_value():
    study = sl.Study(g.Autoregression(0.9, ahead=1), N, LeastSquares(), Training())
    replay = study.replay(5)
    slope, intercept = np.polyfit(replay.X[:, 0], replay.y, 1)
    exact = 1 + ((slope - 0.9) * replay.y[-1] + intercept) ** 2
    assert replay.results.true_error.item() == pytest.approx(exact)


def gaussian_field(rng, same):
    sites = rng.random((N + M, 2))
    covariance = np.exp(-spatial.distance_matrix(sites, sites) / 0.3)
    if not same:
        covariance[:N, N:] = covariance[N:, :N] = 0
    field = np.linalg.cholesky(covariance) @ rng.normal(size=N + M)
    return sites, field + 0.4 * rng.normal(size=N + M)


def test_maps():
    ours = truths(g.Spatial(0.3, 0.4), KNN(2), 800, "squared", test_points=40)
    for name, same in (("area", True), ("new area", False)):
        plain = brute_force(lambda rng, same=same: gaussian_field(rng, same), KNN(2), 800)
        assert_same_mean(ours.sel(deployment=name), plain)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("exponential", lambda d: np.exp(-d)),
        ("matern", lambda d: (1 + 3**0.5 * d) * np.exp(-(3**0.5) * d)),
        ("gaussian", lambda d: np.exp(-d * d)),
        ("spherical", lambda d: np.where(d < 1, 1 - 1.5 * d + 0.5 * d**3, 0)),
    ],
)
def test_fields_have_their_covariance(name, formula):
    d, count = np.array([0.05, 0.3, 0.8, 2]), 3000
    waves = draw_waves(np.zeros(1, int), count, name, 0.25)
    values = fields(waves, np.outer([0, *d], [0.15, 0.2])[None])[0]
    np.testing.assert_allclose(values.var(1), 1, 4 * np.sqrt(2 / count))
    variogram = np.square(values[1:] - values[0]).mean(1) / 2
    np.testing.assert_allclose(variogram, 1 - formula(d), 4 * np.sqrt(2 / count))


@pytest.mark.parametrize(
    ("generator", "losses"),
    [
        (g.Clustered(3, size=[2, 7], input_share=0.7), ["squared", "absolute"]),
        (g.Clustered(3, classes="group"), ["zero_one", "auc"]),
        (g.Clustered(3, classes="row", intercept=1), ["zero_one", "auc"]),
        (g.Autoregression(0.7, lags=3, theta=0.4, beta=1, trend=0.1), ["squared", "absolute"]),
        (
            g.Shifted(g.Linear(2), g.Linear(2, [0, 1], rho=0.5, centre=2, spread=2)),
            ["absolute", "squared"],
        ),
    ],
)
def test_closed_forms_equal_test_points_dataset_by_dataset(generator, losses):
    hidden = make_pipeline(LinearRegression() if "squared" in losses else RidgeClassifier(1e-9))
    exact = sl.Study(generator, N, LeastSquares(), Training(), 3, 0, losses).run(workers=1)
    drawn = sl.Study(generator, N, hidden, Training(), 3, 0, losses, test_points=40_000).run(
        workers=1
    )
    assert (drawn.truth_method != "closed_form").all()
    gap = abs(drawn.deployed_error.values - exact.deployed_error.values)
    assert (
        gap <= 5 * np.hypot(drawn.deployed_error_se.values, exact.deployed_error_se.values)
    ).all()


@pytest.mark.parametrize(
    ("dependent", "twin", "learner"),
    [
        (g.Clustered(3, group_sd=0, input_share=0), g.Linear(3), LeastSquares()),
        (g.Clustered(3, group_sd=0, input_share=0, classes="row"), g.Logistic(3), LDA()),
        (g.Autoregression([], beta=[1, 0]), g.Linear(2), LeastSquares()),
        (g.Spatial(1e-6, 0, beta=[1, 0], coordinates=False), g.Linear(2), LeastSquares()),
        (g.Shifted(g.Linear(3), g.Linear(3)), g.Linear(3), LeastSquares()),
    ],
)
def test_without_dependence_each_agrees_with_its_twin(dependent, twin, learner):
    estimator = KFold(4, grouped=False)
    study = sl.Study([dependent, twin], N, learner, estimator, 800, test_points=40)
    results = study.run(workers=1).squeeze()
    assert_same_mean(*results.estimate)
    for deployed in results.deployed_error[0].T:
        assert_same_mean(deployed, results.true_error[1])


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (g.Linear(3, rho=0.3), g.Linear(3, rho=0.5, centre=[0.5, -0.3], spread=0.9)),
        (g.GaussianClasses(2), g.GaussianClasses(2, prevalence=0.2)),
        (g.Curve("sine"), g.Curve("sine", domain=(0, 0.5))),
    ],
)
def test_importance_turns_the_training_law_into_the_shifted_one(train, test):
    rng = np.random.default_rng(0)
    data, shifted = g.Shifted(train, test).draw(rng, 1, 40_000), test.draw(rng, 1, 40_000)
    assert data.importance.mean() == pytest.approx(1, abs=0.03)
    for moment in (lambda d: d.y * 1.0, lambda d: d.X[..., 0] * d.X[..., -1]):
        assert_same_mean(data.importance * moment(data), moment(shifted))


@pytest.fixture(scope="module")
def mixed():
    generators = {"groups": g.Clustered(2), "series": g.Autoregression(0.5), "rows": g.Linear(2)}
    return sl.Study(generators, 30, LeastSquares(), {"cv": KFold(3)}, 400)


def test_deployments_are_targets(mixed):
    results = mixed.run(workers=1)
    summary = sl.summarize(results, failed="drop").squeeze()
    names = ["conditional", "expected", "new groups", "same groups", "future", "new series"]
    assert summary.target.values.tolist() == names
    assert summary.bias.notnull().sum("target").values.tolist() == [4, 4, 2]
    assert not summary.failures.any()
    own = summary.bias.sel(generator="groups")
    assert own.sel(target="new groups") == own.sel(target="conditional")
    claims = [
        Claim("pessimistic", bias("cv", target="same groups") > bias("cv")),
        Claim("easier", mean(true_error("same groups")) < mean(true_error())),
    ]
    found = sl.check(results.sel(generator=["groups"]), claims)
    assert [each.verdict for each in found] == ["supported"] * 2
    with pytest.raises(sl.InputError, match="Did you mean 'same groups'"):
        sl.check(results, Claim("typo", bias("cv", target="same group") > 0))
    assert "same groups" in table(results, target="same groups").markdown()
    assert 'the target "new series"' in str(methods(results))
    plots.compare_estimators(results, target="future", generator="series")


def test_deployments_are_stored_and_resumed_in_any_order(mixed, tmp_path):
    first = mixed.run(tmp_path, 1)
    xr.testing.assert_identical(store.load(tmp_path), first)
    turned = mixed.changed(generators=dict(reversed(mixed.generators.items()))).run(tmp_path, 1)
    xr.testing.assert_equal(turned.deployed_error.reindex_like(first), first.deployed_error)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: g.Autoregression(1.0), "not stationary"),
        (lambda: g.Autoregression([0.6, 0.5]), "multiplied by 1.068"),
        (lambda: g.Autoregression(0.5, lags=0), "no inputs"),
        (lambda: g.Clustered(2, groups=30), "empty at n=24"),
        (lambda: g.Clustered(2, size=30, classes="group"), "one class"),
        (lambda: g.Clustered(2, noise=2, classes="row"), "no use for noise"),
        (lambda: g.Spatial(covariance="spheric"), "Did you mean 'spherical'"),
        (lambda: g.Spatial(coordinates="no"), "True or False"),
        (lambda: g.Shifted(g.Linear(2), g.Linear(3)), "2 inputs.*3 inputs"),
        (lambda: g.Shifted(g.Linear(2), g.FixedDesign(g.Linear(2))), "Sample"),
        (lambda: g.NoSignal(g.Clustered(2)), "beta=0"),
    ],
)
def test_bad_input(make, said):
    with pytest.raises(sl.InputError, match=said):
        sl.Study(make(), N, LeastSquares(), Training())


@pytest.mark.parametrize("dtype", [int, np.float32])
def test_a_field_is_the_same_at_sites_of_any_type(dtype):
    sites = np.array([[[0.0, 0], [0, 1], [1, 1]]])
    waves = draw_waves(np.zeros(1, int), 1, "exponential", 0.25)
    np.testing.assert_array_equal(fields(waves, sites.astype(dtype)), fields(waves, sites))


def test_a_field_is_the_sum_of_its_waves():
    sites = np.random.default_rng(0).random((1, 37, 2))
    waves = draw_waves(np.array([3]), 2, "matern", 0.2)
    plain = np.cos(2 * np.pi * (sites[0] @ waves[0, :, :2] + waves[0, :, 2:])).sum(2).T
    got = fields(waves, sites)[0]
    np.testing.assert_allclose(got, plain * np.sqrt(2 / WAVES), rtol=0, atol=2e-10)


@pytest.mark.parametrize(
    "generator",
    [
        g.Autoregression([0.5], lags=9, theta=0.3, beta=[1, 2], trend=0.01, ahead=7),
        g.Autoregression(0.5, ahead=1),
        g.Clustered(3, size=[2, 5]),
        g.Clustered(3, classes="row"),
        g.Clustered(3, classes="group"),
        g.Spatial(),
        g.Spatial(beta=[1, 2], classes=True),
    ],
    ids=str,
)
def test_a_batch_has_the_test_points_that_each_dataset_has_alone(generator):
    data = generator.draw(np.random.default_rng(0), 3, 30)
    stream = Stream(1, "truth")
    for deployment in generator.deployments().values():
        together = Truth(deployment.law, data, 60, stream, range(4, 7)).sample
        for r in range(3):
            alone = deployment.law.test_points(stream.rng(4 + r), 60, data.take(slice(r, r + 1)))
            for name, values in alone.arrays().items():
                np.testing.assert_array_equal(together.arrays()[name][r], values[0])


@pytest.mark.parametrize("parent", [g.Autoregression, g.Clustered, g.Spatial])
@pytest.mark.parametrize("method", ["draw", "test_points", "exact_risk"])
def test_a_subclass_cannot_change_the_law_and_keep_its_parents_truth(parent, method):
    changed = {method: lambda *_: None}
    with pytest.raises(sl.InputError, match=f"Own overrides {method}"):
        type("Own", (parent,), changed)
    with pytest.raises(sl.InputError, match=f"Own overrides {method}"):
        type("Own", (type("Mixin", (), changed), parent), {})
    type("Own", (parent,), changed | {"deployments": g.Generator.deployments})


@pytest.mark.parametrize("parent", [g.Linear, g.Logistic, g.GaussianClasses, g.Curve])
@pytest.mark.parametrize("method", ["draw", "inputs", "respond"])
def test_nor_can_one_of_independent_rows(parent, method):
    with pytest.raises(sl.InputError, match=f"Own overrides {method}.* of {parent.__name__}"):
        type("Own", (parent,), {method: lambda *_: None})
