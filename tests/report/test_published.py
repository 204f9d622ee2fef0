import math

import numpy as np
import pytest
from synthetic_results import results_of
from typer.testing import CliRunner

import simlab as sl
from simlab.claims import bias, estimate, mean, median, probability
from simlab.cli import app
from simlab.estimators import KFold, Training
from simlab.generators import Linear
from simlab.learners import LeastSquares
from simlab.report import Published, compare


@pytest.fixture(scope="module")
def results():
    estimators = {"train": Training(), "cv": KFold(5)}
    return sl.Study([Linear(2, [1])], [40], [LeastSquares()], estimators, 400).run(workers=1)


def agree(results, *arguments, **options):
    return compare(results, [Published("x", *arguments, **options)]).rows[0][-1]


@pytest.mark.parametrize(
    ("printed", "ours", "options", "expected"),
    [
        ("0.5", 0.55, {}, "yes"),
        ("0.50", 0.506, {}, "no"),
        ("18.5%", 0.1854, {}, "yes"),
        ("18.5%", 0.1856, {}, "no"),
        ("2e3", 2400, {}, "yes"),
        ("0.5", 0.51, {"rounding": 0}, "no"),
        ("1.00", (1.154, 0.03), {"se": 0.04}, "yes"),
        ("1.00", (1.156, 0.03), {"se": 0.04}, "no"),
        ("1.00", (0.844, 0.03), {"se": 0.04}, "no"),
        ("1.00", math.nan, {}, "unsure"),
    ],
)
def test_the_rule_is_three_combined_errors_plus_rounding(printed, ours, options, expected):
    assert agree({}, printed, ours, **options) == expected


def test_the_sources_error_is_ours_rescaled_to_its_replicates(results):
    values = results["estimate"].sel(estimator="cv").values.ravel()
    allowed = 3 * values.std(ddof=1) * math.sqrt(1 / 400 + 1 / 50)
    for share, expected in [(0.99, "yes"), (1.01, "no")]:
        printed = f"{values.mean() + share * allowed:.8f}"
        assert agree(results, printed, estimate("cv"), replicates=50) == expected


def test_a_heavy_tailed_measure_gets_no_verdict(results):
    heavy = mean(lambda r: r["estimate"].sel(estimator="cv") ** 60)
    table = compare(results, [Published("x", "1", heavy)])
    assert table.rows[0][-1] == "unsure"
    assert "tails are too heavy" in table.notes


def test_studies_are_named_and_notes_are_shared(results):
    rows = [
        Published("a", "40%", lambda r: r.sizes["replicate"] / 1000, study="one", note="Why."),
        Published("b", "9", bias("cv"), study="one", second_hand=True),
        Published("c" * 70, "2", len, note="Why."),
    ]
    table = compare({"one": results, "two": results}, rows)
    assert table.rows[0] == ["a (%) [1]", "40", "40", "0.5", "yes"]
    assert table.rows[2][0].endswith("[1]")
    assert table.notes.startswith("2 of 3 agree.")
    assert "[1] Why. [2] Second-hand" in table.notes
    assert max(map(len, table.terminal().splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((0.5, 0.5), {}, "must be text"),
        (("1", bias()), {"study": "a"}, "several scenarios"),
        (("1", bias("cv")), {}, "several studies"),
        (("1", bias("cv")), {"study": "c"}, "Unknown study"),
        (("1", (1, 0.1)), {"replicates": 5}, "Give se="),
        (("1", 1), {"replicates": 5, "se": 1}, "only one"),
        (("1", None), {}, "Ours must be"),
    ],
)
def test_mistakes_are_refused(results, arguments, options, message):
    with pytest.raises(sl.InputError, match=message):
        agree({"a": results, "b": results}, *arguments, **options)


def test_run_prints_and_saves_the_comparison(tmp_path):
    (tmp_path / "study.py").write_text(
        "import simlab as sl\n"
        "from simlab.report import Published, compare\n"
        "study = sl.Study([sl.generators.Linear(1)], [20], [sl.learners.LeastSquares()],\n"
        "                 [sl.estimators.Training()], 50, figures={})\n"
        "rows = [Published('Training error', '9.0', sl.claims.estimate())]\n"
        "tables = {'published': lambda results: compare(results, rows)}\n"
    )
    arguments = ["run", str(tmp_path / "study.py"), "--out", str(tmp_path), "--workers", "1"]
    assert "0 of 1 agree" in CliRunner().invoke(app, arguments).output
    assert "| Training error | 9.0 |" in (tmp_path / "tables/published.md").read_text()


def test_a_tied_quantile_and_an_unseen_event_are_not_exact():
    rates = results_of(np.repeat([0.1, 0.2], [52, 48]), 0.0)
    assert agree(rates, "0.20", median(estimate("a"))) == "yes"
    assert agree(rates, "0.005", probability(estimate("a") > 0.3)) == "yes"
    assert agree(rates, "0.200", probability(estimate("a") > 0.3)) == "no"
