import pytest

from simlab import InputError, plots


def test_panels_share_one_legend_and_label_the_outer_axes(tmp_path):
    with plots.panels(["a", "b"], "K", "Variance", note="From 10 datasets.") as (figure, axes):
        for ax in axes:
            ax.bar([1, 2], [1, 2], label="ours")
        axes[1].errorbar([1, 2], [1, 2], 0.1, label="theirs")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["ours", "theirs"]
    assert [ax.get_ylabel() for ax in axes] == ["Variance", ""]
    assert figure.caption == "From 10 datasets."
    assert plots.save(figure, tmp_path / "own", "png")[0].is_file()


def test_a_bare_title_is_refused():
    with pytest.raises(InputError, match="list of titles"), plots.panels("title"):
        pass


def limits(draw=lambda ax: None, **options):
    with plots.panels(["a", "b"], y="Coverage", **options) as (_, axes):
        for ax, top in zip(axes, (1, 5), strict=True):
            ax.plot([0, top], [0, top])
        draw(axes[0])
    return [a == b for a, b in zip(*((ax.get_xlim(), ax.get_ylim()) for ax in axes), strict=True)]


def test_a_named_axis_has_one_scale_unless_the_user_says_otherwise():
    assert limits() == [False, True]
    assert limits(share="") == limits(lambda ax: ax.set_ylim(0, 2)) == [False, False]
    with plots.theme(share=False):
        assert limits() == [False, False]


def test_rows_ticks_and_published_values():
    with plots.panels(["a", "b"], rows=["first", "second"], xticks=[3, 4, 5]) as (figure, axes):
        plots.mark_published(axes[0], [3], [0], "red")
        axes[0].plot([3, 5], [0, 1], label="ours")
    names = [[text.get_text() for text in ax.get_yticklabels()] for ax in axes]
    assert names[0] == ["first", "second"] and not any(names[1])
    assert axes[0].yaxis_inverted()
    assert axes[1].get_xticks().tolist() == [3, 4, 5]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["ours", "Published"]


def test_a_shared_axis_has_a_margin_around_the_data_of_all_panels():
    with plots.panels(["wide", "narrow"], "x") as (_, axes):
        axes[0].plot([0, 9], [0, 1], "o")
        axes[1].plot([9.99, 10], [0, 1], "o")
    assert axes[1].get_xlim() == pytest.approx((-0.5, 10.5))
