import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from synthetic_results import results_of

import simlab as sl
from simlab import plots
from simlab.claims import Claim, bias
from simlab.estimators import HoldOut, KFold, LeaveOneOut, Training
from simlab.generators import Curve, Linear
from simlab.learners import Columns, Polynomial, Ridge

ODD = r"_a<b & 5% $\bad$"
CELL = {"rho": 0.5, "n": 80, "complexity": 1}


@pytest.fixture(scope="module")
def results():
    estimators = {"train": Training(), ODD: HoldOut(), "cv5": KFold(5), "loo": LeaveOneOut()}
    generators = [Linear(p=3, beta=[1], rho=rho) for rho in (0, 0.5)]
    return sl.Study(generators, [80, 40], Ridge([1, 10, 100]), estimators, 200).run(workers=1)


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def lines(ax, gid):
    return [line for line in ax.lines if line.get_gid() == gid]


def test_points_and_bars_are_the_summary(results):
    figure = plots.against_n(results, rho=0.5, complexity=1, estimator="cv5", target="expected")
    summary = sl.summarize(results).isel(generator=1, learner=0, loss=0).sortby("n")
    summary = summary.sel(estimator="cv5", target="expected")
    for ax, name in zip(figure.axes, ["bias", "sd", "rmse"], strict=True):
        np.testing.assert_allclose(lines(ax, "value")[0].get_xydata().T, [[40, 80], summary[name]])
        low, high, _ = lines(ax, "interval")[0].get_ydata().reshape(-1, 3).T
        np.testing.assert_allclose(high - low, 2 * 1.96 * summary[f"{name}_mcse"])


def test_other_coordinates(results):
    (ax,) = plots.against_k(results, "bias", **CELL).axes
    assert lines(ax, "series")[0].get_xdata().tolist() == [5, 80]
    (ax,) = plots.against(results, "rho", "sd", n=40, complexity=1).axes
    assert lines(ax, "value")[0].get_xdata().tolist() == [0, 0.5]
    (ax,) = plots.against(results, "complexity", "rmse", n=40, rho=0).axes
    assert ax.xaxis_inverted()
    assert ax.get_xscale() == "log"


def test_complexity_shows_the_mean_truth_and_the_bayes_error(results):
    (ax,) = plots.error_against_complexity(results, rho=0, n=40, robust=False).axes
    truth = results["true_error"].sel(n=40).isel(generator=0, loss=0).mean("replicate")
    np.testing.assert_allclose(lines(ax, "value")[0].get_ydata(), truth[::-1])
    assert lines(ax, "bayes")[0].get_ydata()[0] == pytest.approx(1)


def test_unselected_dimensions_become_panels_or_are_refused(results):
    figure = plots.compare_estimators(results, "bias", rho=0, complexity=1)
    assert [ax.get_title("left").split()[-1] for ax in figure.axes] == ["80", "40"]
    with pytest.raises(sl.InputError, match="12 slices"):
        plots.compare_estimators(results)
    with pytest.raises(sl.InputError, match="n=80"):
        plots.error_distribution(results, ax=Figure().subplots(), rho=0, complexity=1)
    with pytest.raises(sl.InputError, match="Did you mean 'cv5'"):
        plots.against_n(results, estimator="cv")


def test_an_estimator_keeps_its_look_in_sliced_results(results):
    def look(figure):
        line = lines(figure.axes[0], "value")[-1]
        return line.get_color(), line.get_marker()

    alone = results.isel(generator=0, n=0, learner=0, loss=0, estimator=-1)
    everyone = plots.compare_estimators(results, "bias", **CELL)
    assert look(plots.compare_estimators(alone, "bias")) == look(everyone)
    assert len({line.get_color() for line in lines(everyone.axes[0], "value")}) == 4


@pytest.mark.parametrize("target", ["conditional", "expected"])
def test_heavy_tails_switch_to_medians(target):
    errors = np.random.default_rng(0).standard_cauchy(4000)
    figure = plots.compare_estimators(results_of(1 + errors, 1.0), target=target)
    drawn = [lines(ax, "value")[0].get_xdata()[0] for ax in figure.axes]
    spread = np.ptp(np.quantile(errors, [0.25, 0.75]))
    np.testing.assert_allclose(drawn, [np.median(errors), spread, np.median(abs(errors))])
    assert "Heavy tails" in figure.caption


def test_failures_are_noted_even_on_the_users_axes():
    failing = results_of(np.where(np.arange(100) < 25, np.nan, normal(100)), 1.0)
    ax = Figure().subplots()
    assert plots.compare_estimators(failing, ax=ax) is ax.figure
    assert any("25% of replicates failed" in text.get_text() for text in ax.texts)


def test_zip_plot_puts_the_misses_above_the_coverage():
    centre = normal(200)
    results = results_of(centre, 0.0, lower=centre - 1, upper=centre + 1)
    (ax,) = plots.zip_plot(results).axes
    covered = lines(ax, "coverage")[0].get_ydata()[0]
    assert covered == pytest.approx(100 * np.mean(abs(centre) < 1))
    for (low, height), (high, _) in ax.collections[0].get_segments():
        assert (low < 0 < high) == (height < covered)
    assert plots.coverage(results).axes[0].get_xlabel() == "Coverage"


def test_selection_frequencies_count_the_minima(results):
    (ax,) = plots.selection_frequency(results, rho=0, n=40, estimator="loo").axes
    scores = results["estimate"].sel(n=40, estimator="loo").isel(generator=0, loss=0)
    shares = np.bincount(scores.argmin("learner"), minlength=3) / 200
    np.testing.assert_allclose(lines(ax, "value")[0].get_ydata(), shares)


def test_forest_puts_effects_on_their_side_of_the_bound(results):
    claims = [Claim(ODD, bias("train") < 0), Claim("Far too low", bias("train") < -9)]
    (ax,) = plots.forest(sl.check(results, claims)).axes
    assert [np.sign(line.get_xdata()[0]) for line in lines(ax, "value")] == [-1, 1]


def test_fitted_curve_is_the_least_squares_fit_to_its_points():
    (ax,) = plots.fitted_curve(Curve("sine", 0.3), Polynomial(3), 25).axes
    x, y = lines(ax, "Fit")[0].get_data()
    fit = np.polyfit(*lines(ax, "Data")[0].get_data(), 3)
    np.testing.assert_allclose(y, np.polyval(fit, x), atol=1e-8)


def test_split_diagram_tests_each_row_once():
    (ax,) = plots.split_diagram(KFold(4), n=12).axes
    coloured = np.ptp(np.asarray(ax.collections[0].get_array()), axis=2) > 0
    assert coloured.sum(0).tolist() == [1] * 12
    assert coloured.sum(1).tolist() == [3] * 4


def test_files_repeat_labels_stay_text_and_settings_stay(results, tmp_path):
    before, open_figures = dict(matplotlib.rcParams), plt.get_fignums()
    figures = [plots.against_n(results, "bias", rho=0, complexity=1) for _ in range(2)]
    first, second = (plots.save(f, tmp_path / f"{i}" / "v1.5") for i, f in enumerate(figures))
    assert [file.name for file in first] == ["v1.5.pdf", "v1.5.png"]
    assert [file.read_bytes() for file in first] == [file.read_bytes() for file in second]
    assert b"/FontFile2" in first[0].read_bytes()
    assert b"CreationDate" not in first[0].read_bytes()
    assert ODD.replace("$", r"\$") in [text.get_text() for text in figures[0].findobj(Text)]
    assert figures[0]._repr_png_()[0].startswith(b"\x89PNG")
    assert (dict(matplotlib.rcParams), plt.get_fignums()) == (before, open_figures)


@pytest.mark.parametrize("plot", [plots.error_distribution, plots.estimate_against_truth])
def test_replicate_figures_survive_constant_and_missing_values(plot):
    estimates = np.stack([np.ones(50), np.full(50, np.nan), normal(50)])
    plot(results_of(estimates, 1.0)).draw_without_rendering()


@pytest.mark.parametrize(
    "results",
    [
        results_of(1.0, 1.0),
        results_of(np.full((2, 2, 1, 3, 5), np.nan), np.nan),
        results_of(normal(1, 2, 2, 1, 1, 30), 1.0, counts=[0, 20]),
        results_of(normal(1000, 1, 1, 1, 2, 3), 1.0),
        results_of(normal(60_000), 0.0, lower=-1.0, upper=1.0),
        results_of(10 ** (40 * normal(2, 2, 1, 1, 40)), 0.0),
    ],
    ids=["one value", "all failed", "not run", "many scenarios", "many replicates", "huge"],
)
def test_standard_figures_suit_any_results(results):
    figures = plots.standard_figures(results)
    assert figures
    for draw in figures.values():
        figure = draw(results)
        figure.draw_without_rendering()
        assert "replicate" in figure.caption


def test_with_one_estimator_the_standard_rows_are_what_varies(results):
    alone = results.sel(estimator=["cv5"])
    ax = plots.standard_figures(alone)["estimators"](alone).axes[0]
    assert [text.get_text() for text in ax.get_yticklabels()] == [
        f"\N{GREEK SMALL LETTER ALPHA}\xa0=\xa0{alpha}" for alpha in (1, 10, 100)
    ]
    drawn = [line.get_xdata()[0] for line in lines(ax, "value")]
    summary = sl.summarize(alone).isel(generator=0, n=0).sel(target="conditional").squeeze()
    np.testing.assert_allclose(drawn, summary["bias"])
    cell = alone.isel(generator=[0], n=[0], learner=[0])
    assert "How far each estimate" in plots.standard_figures(cell)["estimators"](cell).caption
    with pytest.raises(sl.InputError, match="dimension for the rows 'loss'"):
        plots.compare_estimators(results, by="loss")


def test_the_models_of_one_path_are_named_by_its_parameter(results):
    figure = plots.compare_estimators(results, "sd", by="learner", rho=0, n=40, estimator="cv5")
    assert "Ridge" not in figure.axes[0].get_yticklabels()[0].get_text()
    assert "learner: Ridge" in figure.caption


def test_named_candidates_go_by_their_names():
    candidates = sl.learners.Candidates({"weak": Ridge(9), "strong": Ridge(1)})
    results = sl.Study(Linear(2), 20, candidates, [KFold(2), Training()], 20).run(workers=1)
    figure = plots.compare_estimators(results, "bias")
    assert [ax.get_title("left").split()[-1] for ax in figure.axes] == ["weak", "strong"]


def test_choices_among_named_candidates_do_not_hide_each_other():
    subsets = Columns(Ridge(1), [[0], [0, 1]])
    results = sl.Study(Linear(2), 20, subsets, [KFold(2), Training()], 20).run(workers=1)
    (ax,) = plots.selection_frequency(results).axes
    first, second = (line.get_xdata() for line in lines(ax, "value"))
    assert (first < second).all() and np.round([first, second]).tolist() == [[0, 1], [0, 1]]
    assert ax.get_xlabel() == "Candidate"


def test_the_least_squares_line_spans_only_the_points_drawn():
    truth = np.append(normal(2000), 4.5)
    (ax,) = plots.estimate_against_truth(results_of(truth + normal(2, 2001)[1], truth)).axes
    assert lines(ax, "fit")[0].get_xdata().max() == truth[:2000].max()
