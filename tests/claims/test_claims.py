from dataclasses import replace

import numpy as np
import pytest
from synthetic_results import results_of

import simlab as sl
from simlab import claims as c
from simlab.claims import Claim, bias, estimate, true_error
from simlab.core.identity.fingerprint import statement_fingerprint
from simlab.estimators import HoldOut
from simlab.generators import Linear
from simlab.learners import LeastSquares, Ridge


@pytest.fixture(scope="module")
def results():
    """Biases of 0, 0.3 and 0.6; the true error is least at the middle of three complexities."""
    rng = np.random.default_rng(0)
    truth = rng.gamma(3, size=(1, 2, 3, 1, 1, 4000)) + np.reshape([1, 0, 1], (3, 1, 1, 1))
    values = truth + rng.normal(size=(1, 2, 3, 1, 3, 4000)) + np.reshape([0, 0.3, 0.6], (3, 1))
    made = results_of(values, truth, counts=[4000, 3000], lower=values - 1, upper=values + 1)
    return made.assign(fits=(("n", "estimator"), [[30, 2, 3], [60, 2, 3]]))


def finding(results, statement, **options):
    return sl.check(results, [Claim("text", statement)], **options)[0]


VERDICTS = {
    "supported": [
        bias("b") > 0,
        bias("a").within(0.1),
        bias("c", n=30) > bias("a", n=60),
        (bias("c") / bias("b")).between(1, 4),
        abs(bias("a")) < abs(bias("c")),
        (bias("b") > 0) & (c.rmse("a") < c.rmse("a", target="expected")),
        c.rises(bias(), along="K"),
        c.rises(bias(), along="K", tolerance=0.1),
        c.falls_then_rises(c.median(true_error()), along="complexity"),
        c.always(c.best_error() <= c.selected("a")),
        c.fits("a").equals(c.sample_size()),
        bias(c.smallest(["a", "b"])) < 0,
        c.coverage("a").within(0.05, of=0.683),
        c.miss_below("c") > c.miss_above("c"),
        c.probability(estimate("a") < estimate("c")) > 0.5,
        c.median(c.selected("a")) < c.median(true_error(complexity=0)),
        c.mean(lambda r: r["estimate"].sel(estimator="c") - r["true_error"]) > 0.5,
    ],
    "refuted": [
        bias("c").within(0.1),
        bias() > 0.15,
        c.falls(c.mean("true_error"), along="complexity"),
        c.always(estimate("a") < estimate("c")),
        c.fits("b").equals(c.sample_size()),
    ],
    "inconclusive": [
        bias("a").within(0.01),
        bias("b") > bias("b"),
        c.probability(estimate("a") > 1e3) < 1e-5,
        bias("b") / bias("a") > 1,
    ],
}


@pytest.mark.parametrize(
    ("verdict", "statement"), [(v, s) for v, each in VERDICTS.items() for s in each], ids=str
)
def test_verdicts(results, verdict, statement):
    assert finding(results, statement).verdict == verdict
    c.validate(results.isel(replicate=slice(2)).where(False), [Claim("text", statement)])


def test_a_refutation_names_its_counterexample(results):
    found = sl.check(results, [Claim("text", c.mean(true_error(n=60)) > 3.5, "supported")])[0]
    assert found.scenario == "n = 60; learner = poly1"
    assert not found.as_expected
    assert [cell.verdict for cell in found.cells] == ["supported", "refuted", "supported"]


def test_a_selector_on_one_side_applies_to_both(results):
    assert len(finding(results, bias("c", n=30, complexity=1) > bias("a")).cells) == 1


def test_a_term_may_be_repeated_without_its_selector(results):
    excess = (bias("c", n=30) - bias("b")) / bias("c")
    assert finding(results, excess > 0.2).verdict == "supported"


def test_a_sliced_estimate_meets_the_error_of_its_own_model(results):
    def of(learner):
        return lambda r: r["estimate"].sel(learner=learner, estimator="a", n=60)

    found = finding(results, (bias(of("poly0")) - bias(of("poly1"))).within(0.2))
    assert (found.verdict, len(found.cells)) == ("supported", 1)


def test_a_tuned_learner_is_its_own_family():
    path = Ridge([0.1, 10, 1000])
    study = sl.Study(Linear(3), 30, [sl.Tuned(path), path], {"holdout": HoldOut()}, 30)
    results = study.run(workers=1)
    for statement in (
        c.selected().equals(true_error()),
        c.regret().equals(c.selected() - c.best_error()),
        c.best_error(family="Ridge").equals(c.best_error(learner=results["learner"].values[0])),
    ):
        assert finding(results, c.always(statement)).verdict == "supported"


def test_trends_follow_flexibility(results):
    path = results.isel(learner=[1, 2]).assign_coords(flexibility=("learner", [-1, -1]))
    assert finding(path, c.falls(c.mean(true_error()), "complexity")).verdict == "supported"


def test_the_replicates_needed_settle_it():
    noise = np.random.default_rng(0).normal(size=100)
    found = finding(results_of(noise - noise.mean() + 0.1, 0.0), bias("a") > 0)
    assert found.verdict == "inconclusive"
    assert found.replicates_needed == pytest.approx((2.8 * noise.std() / 0.1) ** 2, rel=0.3)


def test_failures_and_heavy_tails_block_a_verdict():
    rng = np.random.default_rng(0)
    heavy = results_of(rng.pareto(0.7, 2000) + 1, 0.0)
    found = finding(heavy, bias("a") > 0)
    assert (found.verdict, found.replicates_needed) == ("inconclusive", None)
    assert "heavy" in found.reason
    assert finding(heavy, c.median(estimate("a")) > 0).verdict == "supported"
    failing = results_of(np.r_[np.nan, rng.normal(5, 1, 99)], 0.0)
    for statement in (bias("a") > 0, c.always(estimate("a") > 0)):
        assert "failed" in finding(failing, statement).reason
        assert finding(failing, statement, failed="drop").verdict == "supported"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (lambda: 0 < bias("a") < 1, "neither true nor false"),
        (lambda: bias("a") == 0, "within"),
        (lambda: bias("aa") > 0, "Did you mean 'a'"),
        (lambda: bias("a", lerner="x") > 0, "Did you mean 'learner'"),
        (lambda: bias("a", n=31) > 0, "Unknown n 31"),
        (lambda: bias("a", n=[]) > 0, "covers nothing"),
        (lambda: bias("a", n=[30]) > bias("b", n=[60]), "covers nothing"),
        (lambda: c.rmse(["a", "b"]) < 1.1 * c.rmse(["b", "c"]), "only one covers a"),
        (lambda: bias("a", n=[30, 60]) < bias("b", n=[60]), "only one covers 30"),
        (lambda: c.rmse("a", n=30) < 1.1 * c.rmse("a"), "with itself"),
        (lambda: abs(bias("a", n=30)) < abs(bias("a")), "with itself"),
        (lambda: c.mean(estimate("a", n=30) / 2) < c.mean(estimate("a") / 2), "with itself"),
        (lambda: bias(lambda r: r["estimate"].min("learner")) < 0, "whose true error"),
        (lambda: bias("a", target="trained") > 0, "keep="),
        (lambda: estimate("a") > 0, "always"),
        (lambda: c.rises(bias("a", n=30), "n"), "at least 2"),
    ],
)
def test_mistakes_are_refused(results, statement, message):
    with pytest.raises(sl.InputError, match=message):
        c.validate(results, [Claim("text", statement())])


def test_terms_that_print_alike_may_differ(results):
    low = c.derived(lambda r: r["true_error"] - 1)
    high = c.derived(lambda r: r["true_error"] + 1)
    assert finding(results, c.mean(low, n=30) < c.mean(high)).verdict == "supported"


def test_the_error_rate_holds_at_the_boundary():
    pool = sl.Study(
        generators=[Linear(p=5, beta=[1], noise=1.0)],
        n=[30],
        learners=[LeastSquares()],
        estimators={"holdout": HoldOut(train=0.7)},
        replicates=20_000,
        seed=1,
    ).run(workers=1)
    exact = (1 + 1 / 21) * 19 / 14 - (1 + 1 / 30) * 28 / 23
    runs = [pool.isel(replicate=slice(i, i + 50)) for i in range(0, 20_000, 50)]
    verdicts = [finding(run, bias("holdout") < exact).verdict for run in runs]
    assert verdicts.count("supported") <= 0.05 * len(runs)
    assert verdicts.count("refuted") <= 0.05 * len(runs)


def test_the_error_rate_holds_for_the_variance_of_a_long_tailed_estimate():
    """Gamma(1/2), the law of one squared error, has variance 1/2."""
    draws = np.random.default_rng(0).gamma(0.5, size=(400, 1, 1, 1, 1, 100))
    statement = c.variance("a") < 0.5
    runs = results_of(draws, 0.0)
    verdicts = [finding(runs.isel(generator=g), statement).verdict for g in range(400)]
    assert verdicts.count("inconclusive") >= 0.95 * len(verdicts)


def test_intervals_widen_with_the_number_of_claims(results):
    claim = Claim("text", bias("a", n=30, complexity=0) > 0)
    one, many = (np.ptp(sl.check(results, [claim] * k)[0].interval) for k in (1, 50))
    assert many / one == pytest.approx(3.29 / 1.96, rel=0.03)


def test_intervals_widen_with_the_scenarios_of_a_claim(results):
    one = finding(results, bias("a", n=30, complexity=0) > 0).cells[0]
    six = finding(results, bias("a") > 0).cells[0]
    assert np.ptp(six.interval) / np.ptp(one.interval) == pytest.approx(2.64 / 1.96, rel=0.03)


def test_differences_are_paired():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 10, 2000) + rng.normal(size=(2, 2000))
    found = finding(results_of(values, 0.0), bias("a") > bias("b"))
    paired = np.std(values[0] - values[1], ddof=1) / 2000**0.5
    assert np.ptp(found.interval) == pytest.approx(2 * 1.96 * paired, rel=0.05)


def test_claims_correct_for_noise_in_the_truth():
    values, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    noisy = results_of(values, noise, noise=1.0)
    assert finding(noisy, c.rmse("a").within(0.1, of=1)).verdict == "supported"


def test_a_valley_needs_its_rise():
    truth = np.random.default_rng(0).normal(size=500) + np.reshape([3, 2, 1], (3, 1, 1, 1))
    statement = c.falls_then_rises(c.mean(true_error()), "complexity")
    assert finding(results_of(0.0, truth), statement).verdict == "refuted"


def test_a_statements_fingerprint_sees_its_settings_and_not_simlabs_code():
    effect = sl.claims.mean(sl.claims.true_error())
    edited = replace(effect, apply=(effect + 1).apply)
    assert statement_fingerprint(effect < 1) == statement_fingerprint(edited < 1)
    others = [effect < 1, effect < 1.0000001, (effect < 1).where(n=30), effect > 1]
    assert len({statement_fingerprint(each) for each in others}) == 4
