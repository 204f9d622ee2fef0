import numpy as np
import pytest
from matplotlib.figure import Figure
from synthetic_results import results_of

from simlab import plots
from simlab.plots.scales import grid_scale, value_scale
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
    assert fitted("a minimum past p = n", 1.15).splitlines() == ["a minimum past", "p = n"]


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
