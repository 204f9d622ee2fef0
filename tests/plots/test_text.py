import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from simlab import plots
from simlab.claims.findings import with_interval
from simlab.plots.replicates import _correlation
from simlab.plots.words import axis_name, fitted


def test_a_note_of_wide_letters_stays_on_the_page():
    with plots.panels([""], note="WIDE NAME, 100%; " * 20) as (figure, _):
        pass
    assert figure.texts[0].get_window_extent().x1 <= figure.bbox.x1


def test_a_number_that_rounds_to_zero_has_no_sign():
    ax = Figure().add_subplot()
    _correlation(ax, xr.Dataset({"value": -0.001, "mcse": 0.01, "reliable": np.True_}))
    assert ax.texts[0].get_text() == "r = 0.00 ± 0.02"


def test_a_call_is_broken_where_it_opens_and_a_ratio_at_its_stroke():
    call = "NaiveInterval(KFold(k=10), level=0.9)"
    assert fitted(call, 1.5).splitlines() == ["NaiveInterval(", "KFold(k=10), level=0.9)"]
    ratio = "Variance of LOO / variance of 10-fold"
    assert fitted(ratio, 2).splitlines() == ["Variance of LOO /", "variance of 10-fold"]


def test_a_setting_reads_as_words_but_a_symbol_stays():
    names = [axis_name(each) for each in ("input_share", "n", "p", "pH", "beta")]
    assert names == ["Input share", "Sample size n", "p", "pH", "β"]


def test_an_effect_that_rounds_to_zero_has_no_sign():
    assert with_interval(-0.0002, -0.025, 0.026) == "0.000 (-0.025 to 0.026)"


def test_a_label_breaks_evenly_and_a_paragraph_fills_its_lines():
    claim = "Given X, it is uncorrelated with the fitted model's error"
    assert fitted(claim, 3.1).splitlines()[0] == "Given X, it is uncorrelated"
    assert fitted(claim, 3.1, lines=None).splitlines()[1] == "model's error"
