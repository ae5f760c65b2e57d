"""Every figure draws, and its caption is true, whatever the config."""

import re
from math import nan

import pytest
from configs import config_with
from matplotlib.text import Text
from studies import figure_tables

from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.outputs import apply
from vcgibbs.sources import arguments
from vcgibbs.store import load, save
from vcgibbs.studies.scaling.curves import summary

CONFIG = config_with()
FIGURES = {
    name: module
    for study in ("scaling", "datasets", "clt")
    for name, module in catalog.figures_of(study).items()
}
OF_THE_GRID = [
    name
    for name, module in FIGURES.items()
    if {"mixing_times", "tv_curves"} & set(arguments(f"{module}:draw"))
]
CASES = {
    "ordinary": [],  # the committed figures are of such a run
    "no_group_effect": [*OF_THE_GRID, "datasets"],
    "one_cell": OF_THE_GRID,
    "several_samplers": OF_THE_GRID,
    "unequal_sizes": OF_THE_GRID,
    "several_ratios": OF_THE_GRID,
    "crowded": ["headline", "heat_map"],
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each config's tables, with the types that they have when read from their files."""
    path = tmp_path_factory.mktemp("figures") / "table.csv"

    def reread(table):
        save(table, path)
        return load(path)

    return {
        config: {name: reread(table) for name, table in getattr(figure_tables, config)().items()}
        for config in CASES
    }


def draw(name, tables):
    return apply(FIGURES[name], "draw", tables)


def caption(name, tables):
    return apply(FIGURES[name], "caption", tables | {"config": CONFIG})


def texts(artist):
    return [text.get_text() for text in artist.findobj(Text) if text.get_text()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("config", "name"), [(config, name) for config, names in CASES.items() for name in names]
)
def test_a_figure_is_not_clipped_and_has_no_silent_panel(runs, config, name):
    figure = draw(name, runs[config])
    figure.draw_without_rendering()
    width, height = figure.get_size_inches()
    drawn = figure.get_tightbbox()
    assert figure.bbox_inches.padded(0.03).fully_contains(*drawn.min)
    assert drawn.x1 < width + 0.03 and drawn.y1 < height + 0.03
    for axes in filter(lambda axes: axes.get_visible(), figure.axes):
        assert axes.has_data() if axes.axison else axes.texts or axes.get_legend()

    words = caption(name, runs[config])
    assert not re.search(r"\b(nan|inf|None\b(?! of)|NA)\b|\$|  ", words)
    letters = {axes.get_title("left") for axes in figure.axes}
    assert set(re.findall(r"(?<= )\(([a-z])[,)]", words)) <= letters


def test_captions_follow_their_tables(runs):
    usual, slow = (caption("headline", runs[config]) for config in ("ordinary", "no_group_effect"))
    assert all(x in usual for x in ("0.01", "three-block", "dispersed", "ratio of 1,", "IG(2, 1)"))
    assert "ratio of 0," in slow
    assert "Dashes" in usual and "arrow" not in usual and "(c)" in usual
    assert "Dashes" not in slow and "arrow" in slow and "(c)" not in slow
    assert all(x in caption("cutoff", runs["one_cell"]) for x in ("two-block", "collapsed"))
    assert "of the 12 values" in caption("headline", runs["crowded"])


def test_each_sampler_has_a_named_row(runs):
    tables = runs["several_samplers"]
    assert {"mu + b[g]", "mu+between+within", "J = 2+5+20"} <= set(texts(draw("headline", tables)))


@pytest.mark.parametrize(
    ("uppers", "expected"), [([30, 13], "12–30"), ([nan, 13], "≥12"), ([12, 12], "12")]
)
def test_the_heat_map_and_the_summary_take_the_largest_of_each_end(uppers, expected):
    times = figure_tables.ordinary(start=["data"], K=[100], J=[3])["mixing_times"]
    times = times[times.epsilon == 0.01].assign(lower=[10, 12], upper=uppers)
    axes = draw("heat_map", {"mixing_times": times}).axes[0]
    assert [cell.get_text() for cell in axes.texts] == [expected]
    as_words = expected.replace("–", " to ").replace("≥12", "12 or more")
    assert summary(times.astype({"upper": "Int64"}))["J = 3"].item() == as_words


def test_the_heat_map_has_a_panel_for_each_ratio_and_other_figures_the_first(runs):
    tables = runs["several_ratios"]
    assert any("ratio 0.1" in text for text in texts(draw("heat_map", tables)))
    assert "ratio of 1 and 0.1," in caption("heat_map", tables)
    assert "ratio of 1," in caption("headline", tables)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [r"$\frac{$ and $x^$", r"_cost \$ in $", "long name " * 40])
def test_a_name_stays_text(runs, name):
    tables = runs["ordinary"] | {"datasets": runs["ordinary"]["datasets"].assign(dataset=name)}
    figure = draw("datasets", tables)
    figure.draw_without_rendering()
    label = figure.axes[0].get_yticklabels()[0].get_text()
    assert label.replace(r"\$", "$").startswith(name[:10])
    assert figure.axes[0].get_position().width > 0.5
