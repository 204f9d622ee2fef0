import numpy as np
import pytest
import xarray as xr

import simlab as sl
from simlab.plots import claim_map


@pytest.fixture
def cells():
    effect = xr.DataArray(
        [[3.0, 2.0], [1.1, 0.2], [0.1, np.nan]], {"n": [10, 20, 40], "kind": ["$a$", "b"]}
    )
    verdict = [["refuted", "refuted"], ["inconclusive", "supported"], ["supported", "invalid"]]
    return xr.Dataset(
        {
            "effect": effect,
            "lower": effect - 0.2,
            "upper": effect + 0.2,
            "verdict": (effect.dims, verdict),
        }
    )


def drawn(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


@pytest.mark.parametrize("bounds", [None, (-np.inf, 1), (1, np.inf), (-1, 1), (1, 1)])
def test_a_plane_shows_the_effect_the_edge_and_the_undecided(cells, bounds):
    cells["effect"].attrs = {"bounds_claimed": bounds} if bounds else {}
    ax = claim_map(cells).axes[0]
    (mesh,) = drawn(ax, "effect")
    np.testing.assert_array_equal(mesh.get_array().filled(np.nan), cells["effect"].T)
    edge = [segment.tolist() for segment in drawn(ax, "edge")[0].get_segments()]
    assert edge == [[[0.5, -0.5], [0.5, 0.5]], [[0.5, 0.5], [0.5, 1.5]]]
    assert [patch.get_xy() for patch in drawn(ax, "undecided")] == [(0.5, -0.5)]
    assert ax.get_yticklabels()[0].get_text() == r"\$a\$"
    if bounds:
        assert min(mesh.to_rgba(1.0)) > 0.97
        red, _, blue, _ = mesh.to_rgba(3.0)
        assert (red > blue) == (bounds[1] < 3)


def test_a_line_shades_where_the_verdict_turns(cells):
    ax = claim_map(cells.isel(kind=0)).axes[0]
    (band,) = drawn(ax, "edge")
    assert (band.get_x(), band.get_width()) == (10, 30)
    assert drawn(ax, "inconclusive")[0].get_xydata().tolist() == [[20, 1.1]]


def test_further_settings_make_panels(cells):
    figure = claim_map(cells.expand_dims(rho=[0, 0.5]), x="n", y="kind")
    assert [ax.get_title("left") for ax in figure.axes[:2]] == ["rho = 0", "rho = 0.5"]


def test_a_boundary_is_drawn_with_its_claim(world, error_below):
    edge = sl.boundary(error_below(2), world, {"noise": [1.0, 2.0]})
    assert "The error is small" in claim_map(edge).caption


def test_bad_input_is_refused(cells):
    with pytest.raises(sl.InputError, match="needs a Dataset"):
        claim_map(cells.drop_vars("lower"))
    with pytest.raises(sl.InputError, match="Unknown setting 'p'"):
        claim_map(cells, x="p")


def test_too_high_and_too_low_differ_in_colour(cells):
    cells["effect"].attrs = {"bounds_claimed": (0.9, 1.1)}
    (mesh,) = drawn(claim_map(cells).axes[0], "effect")
    colours = [np.array(mesh.to_rgba(effect)) for effect in (-9.0, 1.0, 9.0)]
    assert min(abs(colours[at] - colours[at - 1]).max() for at in range(3)) > 0.2
