import numpy as np
import pytest
from synthetic_results import results_of

import simlab as sl
from simlab import claims as c

# Estimator "b" is 2 above "a", which is 1 above the truth.
NOISE = np.random.default_rng(0).uniform(-0.1, 0.1, size=(1, 2, 1, 1, 2, 400))
RESULTS = results_of(NOISE + np.reshape([2, 4], (2, 1)), 1.0)


@pytest.mark.parametrize(
    ("statement", "start", "end"),
    [
        (c.bias("a", n=30) > 0, "For n = 30, the bias of a is 1.00", "is above 0 as claimed."),
        (
            c.bias(lambda r: r["estimate"].sel(estimator="a") / 4, n=30) < 0,
            "For n = 30, the bias of the quantity 'derived' is -0.",
            "as claimed.",
        ),
        (
            c.bias(n=60) < 2,
            "It fails in 1 of 2 comparisons, most clearly for n = 60: the bias of b is",
            "but was claimed to be below 2.",
        ),
        (
            (c.rmse(n=30) / c.rmse(n=60)).where(estimator="b") < 2,
            "In this study, the ratio of the RMSE of b for n = 30 to the RMSE of b for n = 60 is",
            "as claimed.",
        ),
        (
            c.bias("a", n=30) / 2 < 1,
            "For n = 30, the bias of a divided by 2 is 0.",
            "as claimed.",
        ),
        (
            (c.mse("a", "expected") - c.mse("a")).where(n=30) < 1,
            "For n = 30, the MSE of a for the expected true error minus the MSE of a for the",
            "as claimed.",
        ),
        (
            c.probability((c.estimate("a") < c.estimate("b")) & (abs(c.true_error()) <= 2), n=30)
            > 0.5,
            "For n = 30, the probability that the estimate of a is below the estimate of b and "
            "the size of the true error is at most 2 is 1",
            "as claimed.",
        ),
    ],
)
def test_the_evidence_is_a_sentence(statement, start, end):
    (finding,) = sl.check(RESULTS, c.Claim("", statement))
    assert finding.evidence.startswith(start)
    assert finding.evidence.endswith(end)


def test_findings_show_as_a_table_in_which_text_stays_text():
    findings = sl.check(RESULTS, [c.Claim("<b>high", c.bias() > 0, expect="refuted")] * 2)
    assert findings._repr_html_().count("<tr>") == 3
    assert "&lt;b&gt;high" in findings[0]._repr_html_()
    assert "supported (expected refuted)" in findings[0]._repr_html_()
