import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure
from synthetic_results import results_of

from simlab import plots
from simlab.plots.measures import mark
from simlab.plots.scales import grid_scale, value_scale
from simlab.plots.style import Look
from simlab.plots.words import fitted, numeral


@pytest.mark.parametrize(
    ("values", "scale"),
    [([1e-29, 1e-27, 0.2, 0.9], "linear"), ([1e-29, 1e-27], "log"), ([0.1, 1e20], "log")],
)
def test_rounding_error_does_not_stretch_an_axis(values, scale):
    assert value_scale(Figure().add_subplot(), "x", values) == scale


def test_a_long_path_is_labelled_at_round_numbers():
    ax = Figure().add_subplot()
    ax.plot(range(1, 51), range(50))
    grid_scale(ax, range(1, 51), 3.35)
    assert not (ax.get_xticks() % 10).any()


def test_thousands_are_written_alike():
    assert [numeral(value) for value in (1000, 10_000)] == ["1,000", "10,000"]


def test_a_title_breaks_between_its_parts_and_an_equation_stays_whole():
    assert fitted("stationary, least squares", 1.2).splitlines() == ["stationary,", "least squares"]
    assert fitted("up to p = n at most", 1).splitlines() == ["up to p = n", "at most"]


def test_error_rates_in_steps_give_a_histogram_without_gaps():
    rates = np.random.default_rng(0).binomial(40, 0.5, 2000) / 40
    (ax,) = plots.error_distribution(results_of(rates, 0.5)).axes
    tops, edges, base = ax.patches[0].get_data()
    heights = (base - tops)[abs(edges[:-1]) < 0.15]
    assert len(heights) > 5 and (heights > 0).all()


def test_rare_misses_keep_a_linear_axis():
    errors = np.random.default_rng(0).normal(size=(2, 2000))
    half_widths = np.array([[1], [2.6]])
    ends = {"lower": errors - half_widths, "upper": errors + half_widths}
    (ax,) = plots.compare_estimators(results_of(errors, 0.0, **ends), "miss_above").axes
    assert ax.get_xscale() == "linear"


def test_the_band_of_true_errors_lies_within_the_axis():
    truth = 20 + 3 * np.random.default_rng(0).normal(size=(1, 2, 1, 1, 1, 400))
    (ax,) = plots.learning_curve(results_of(truth, truth), robust=True).axes
    low, high = ax.get_ylim()
    assert low < np.quantile(truth, 0.25) and np.quantile(truth, 0.75) < high


def interpolant():
    """A training error that falls to rounding error with a heavy tail, far below the truth."""
    noise = np.random.default_rng(0).normal(size=(1, 3, 1, 1, 1, 400))
    training = np.where(np.arange(3).reshape(3, 1, 1, 1, 1) < 2, 0.5 + noise / 99, 1e-28 / noise**2)
    return results_of(training, 20 + noise)


def test_an_error_of_zero_is_on_the_axis_and_needs_no_warning():
    figure = plots.learning_curve(interpolant())
    (ax,) = figure.axes
    truth, training = (line for line in ax.lines if line.get_gid() == "value")
    assert training.get_ydata()[-1] == 0
    assert ax.get_yscale() == "symlog" and ax.get_ylim()[0] < 0
    assert "reliable" not in figure.caption
    assert truth.get_zorder() > training.get_zorder()


@pytest.mark.parametrize(("top", "warns"), [(3, True), (1, False)])
def test_only_open_markers_that_are_in_view_are_explained(top, warns):
    point = xr.Dataset({"value": 2.0, "mcse": 1.0, "reliable": False})
    with plots.panels([""]) as (figure, [ax]):
        mark(ax, 0, point, Look("red", "o"))
        ax.set_ylim(0, top)
    assert ("Open markers" in figure.caption) == warns
