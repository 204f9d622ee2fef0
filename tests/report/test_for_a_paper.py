import json
import os
import re
import shutil
import subprocess
from html import escape

import numpy as np
import pandas as pd
import pytest
from synthetic_results import results_of

import simlab as sl
from simlab import plots
from simlab.claims import Claim, bias
from simlab.estimators import HoldOut, KFold, NaiveInterval
from simlab.generators import Linear
from simlab.learners import LeastSquares
from simlab.report import methods, table, write_report
from simlab.report.verdicts import by_claim

LABELS = [r"$\hat\mu_K$ & co", "b"]
ESTIMATES = np.random.default_rng(0).uniform(size=(1, 2, 1, 1, 2, 400)) + np.reshape([0, 1], (2, 1))
RESULTS = results_of(ESTIMATES, 0.5, coords={"estimator": LABELS})


def test_a_wide_table_has_the_cells_of_the_long_one():
    long = table(RESULTS, ["truth", "bias"])
    wide = table(RESULTS, ["truth", "bias"], columns="estimator")
    assert [c.title for c in wide.shown] == ["n", "True error", *(f"Bias: {x}" for x in LABELS)]
    a30, b30, a60, b60 = long.rows
    assert wide.rows == [["30", a30[2], a30[3], b30[3]], ["60", a60[2], a60[3], b60[3]]]
    assert "bias_b_mcse" in wide.csv()
    with pytest.raises(sl.InputError, match="Did you mean 'estimator'"):
        table(RESULTS, columns="estimators")


def test_a_missing_cell_is_a_dash_and_a_doubled_one_is_refused():
    frame = pd.DataFrame({"n": [1, 1, 2], "k": ["a", "b", "a"], "x": [0.5, 1.5, 2.5]})
    wide = table(frame.set_index(["n", "k"]), columns="k")
    assert wide.rows == [["1", "0.5", "1.5"], ["2", "2.5", "\N{EN DASH}"]]
    with pytest.raises(sl.InputError, match="share a cell"):
        table(frame.set_index("k"), columns="k")


def test_digits_never_make_an_error_look_like_none():
    frame = pd.DataFrame({"x": [0.12345, -0.0001, 2.0], "x_mcse": [0.021, 0.0001, np.nan]})
    assert table(frame, digits=2).rows == [["0.12 (0.02)"], ["0.00 (0.0001)"], ["2.00"]]


def test_latex_passes_mathematics_only_on_request():
    wide = table(RESULTS, "bias", columns="estimator")
    assert r"$\hat\mu_K$ \& co" in wide.latex(math=True)
    assert r"\hat" not in wide.latex()
    assert "&amp; co</th>" in wide._repr_html_()


def test_the_table_of_one_dataset_holds_its_estimates():
    X = np.random.default_rng(0).normal(size=(30, 3))
    estimators = {"cv": KFold(5), "naive": NaiveInterval(KFold(5))}
    found = sl.estimate(X[:, :2], X[:, 2], sl.learners.LeastSquares(), estimators)
    made = table(found, digits=6)
    assert [c.heading for c in made.shown] == ["Estimator", "Estimate", "Lower", "Upper", "Fits"]
    assert [row[1] for row in made.rows] == [f"{x:.6f}" for x in found["estimate"].values.ravel()]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_figure_and_a_wide_table_fit_a_two_column_page(tmp_path):
    with plots.theme(math=True):
        plots.save(plots.against_n(RESULTS, "bias", width=3.1), tmp_path / "figure", "pdf")
    table(RESULTS, columns="estimator", digits=2).save(tmp_path / "table", math=True)
    (tmp_path / "page.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\noindent\includegraphics{figure}"
        r"\begin{table*}\footnotesize\input{table}\end{table*}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "page"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Overfull" not in done.stdout


@pytest.fixture(scope="module")
def simulated():
    estimators = {"b": HoldOut(0.5), "near": KFold(10)}
    law, learner = sl.generators.Linear(5), sl.learners.LeastSquares()
    return sl.Study(law, [100, 200], learner, estimators, 2000).run(workers=1)


@pytest.fixture(scope="module")
def report(simulated, tmp_path_factory):
    claims = [Claim("2. Low", bias("b") < 0), Claim("1. " + "High" * 30, bias("b") > 0)]
    figures = {"against_n": lambda results: plots.against_n(results, "bias")}
    tables = {"wide": lambda results: table(results, columns="estimator", digits=9)}
    return write_report(simulated, tmp_path_factory.mktemp("report"), claims, figures, tables)


def test_the_report_opens_with_the_answer_and_a_captioned_figure(report):
    marks = ["Of 2 claims, 1 is supported and 1 is refuted.", "1. High", "2. Low", "Figure 1"]
    marks += ["Bias against the sample size.", "the bias of b is", "Table 1"]
    for name in ("report.html", "README.md"):
        page = re.sub(r'alt="[^"]*"|\\', "", (report.out / name).read_text(encoding="utf-8"))
        assert sorted(marks, key=page.index) == marks
    assert (report.out / "figures/against_n.txt").read_text().startswith("Bias against")


def test_without_claims_the_answer_is_the_nearest_estimator(simulated, tmp_path):
    write_report(simulated, tmp_path, figures={})
    answer = "near has the least RMSE for the true error in 2 of the 2 settings"
    assert answer in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_a_claim_in_two_studies_is_one_entry():
    rows = [
        {"claim": "c", "statement": "s", "study": study, "verdict": verdict}
        for study, verdict in [("one", "supported"), ("two", "refuted")]
    ]
    assert [each.outcome for each in by_claim(rows)] == ["refuted in two; supported in one"]


OVERFLOWS = """<script>onload = () => { document.body.textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, width = page.documentElement.clientWidth;
    page.querySelectorAll("details").forEach(each => each.open = true);
    return [...page.querySelectorAll("body *")].filter(each =>
      each.getBoundingClientRect().right > width + 0.5 ||
      (each.clientWidth && each.scrollWidth > each.clientWidth + 1)).length;
  })) }</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_nothing_overflows_on_a_phone_or_a_desk(report, tmp_path):
    page = (report.out / "report.html").read_text(encoding="utf-8")
    frames = [(390, page), (1280, page), (390, "<p style='width: 400px'>too wide")]
    html = "".join(f'<iframe width={w} srcdoc="{escape(text)}"></iframe>' for w, text in frames)
    (tmp_path / "frames.html").write_text(f"<meta charset=utf-8>{html}{OVERFLOWS}", "utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    command = ["chromium", *flags, (tmp_path / "frames.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    assert json.loads(re.search(r"\[[\d,]+\]", dom)[0]) == [0, 0, 1]


def test_a_label_that_is_an_equation_is_quoted_in_the_methods():
    study = sl.Study({"p = 2": Linear(2)}, 20, LeastSquares(), KFold(2), 2)
    assert methods(study.run(workers=1))[1].items[0].startswith('"p = 2" = Linear(')
