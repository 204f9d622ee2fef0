"""The algebra of claims, for every measure, with skew, ties, failures and early stops."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_results import results_of

from simlab import claims as c
from simlab.testing import check_measures
from simlab.testing.strategies import seeds

LAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape) - 1,
    "heavy": lambda rng, shape: rng.standard_t(2, shape),
    "tied": lambda rng, shape: rng.integers(-1, 2, shape) * 1.0,
    "rare": lambda rng, shape: 1.0 * (rng.random(shape) < 0.02),
    "constant": lambda rng, shape: np.zeros(shape),
}
MEASURES = [
    *(c.bias, c.relative_bias, c.error_variance, c.mse, c.rmse, c.correlation),
    *(c.coverage, c.miss_above, c.miss_below, c.width, c.variance, c.sd),
    lambda e: c.rmse(e, target="expected"),
    lambda e: c.mean(c.estimate(e)),
    lambda e: c.median(c.estimate(e)),
    lambda e: c.quantile(c.estimate(e), 0.9),
    lambda e: c.probability(c.estimate(e) > c.true_error()),
    lambda e: abs(c.bias(e)),
    lambda e: c.rmse(e) / c.mean(c.true_error()),
    lambda e: c.sd(e) * c.bias(e),
]


@st.composite
def results(draw):
    rng = np.random.default_rng(draw(seeds))
    count = draw(st.sampled_from([600, 150, 40, 10]))
    law = LAWS[draw(st.sampled_from(list(LAWS)))]
    gap = draw(st.sampled_from([0.2, 0, 0.05, 1]))
    truth = 5 + 0.3 * law(rng, (1, 2, 1, 1, 1, count))
    estimate = truth + law(rng, (1, 2, 1, 1, 2, count))
    estimate[..., 0, :] += gap * (1 + estimate[..., 0, :] - 5)
    if draw(st.sampled_from([False, False, False, True])):
        estimate[0, 0, 0, 0, 0, 0] = np.nan
    counts = [count, draw(st.sampled_from([count, count // 2]))]
    half_width = 1 + 0.1 * abs(estimate)
    ends = {"lower": estimate - half_width, "upper": estimate + half_width}
    return results_of(estimate, truth, counts=counts, **ends)


@settings(max_examples=2 * settings().max_examples)
@given(results(), st.sampled_from(MEASURES), st.sampled_from([0.05, 0.001, 0.4]), st.booleans())
def test_verdicts_obey_the_algebra(results, measure, alpha, swap):
    first, second = "ba" if swap else "ab"
    check_measures(results, measure(first), measure(second), alpha)


def test_a_size_whose_sign_is_in_doubt_keeps_the_allowance_for_skew():
    errors = np.random.default_rng(0).exponential(size=(1, 1, 1, 1, 2, 600))
    errors -= errors.mean(-1, keepdims=True)
    found = results_of(5 + errors, np.full((1, 1, 1, 1, 1, 600), 5.0))
    (signed,) = c.check(found, c.Claim("signed", c.bias("a") < 1))
    (size,) = c.check(found, c.Claim("size", abs(c.bias("a")) < 1))
    assert size.interval[1] >= signed.interval[1] - 1e-9
