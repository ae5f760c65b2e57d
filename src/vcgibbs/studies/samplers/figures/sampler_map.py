"""Which sampler to run: all five over the strength of the effect and K, and over J."""

from typing import Any

import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.studies import phrases
from vcgibbs.studies.samplers.views import SETTING, at_largest_K, main_size

ITERATIONS = "iterations to 0.01"
MOST_COLUMNS, MOST_ROWS = 5, 9  # of tiles that can be read


def _dispersed(sampler_map: pd.DataFrame) -> pd.DataFrame:
    rows = sampler_map[sampler_map.start == "dispersed"]
    # This is 1/u, but the table's u moves by a share 1/K from one K to the next.
    return rows.assign(F=1 + rows.J * rows.ratio)


def _at_one_ratio(rows: pd.DataFrame) -> pd.DataFrame:
    """At the variance ratio that has the most group sizes; of several, the largest."""
    sizes = rows.groupby("ratio").J.nunique()
    return rows[rows.ratio == sizes[::-1].idxmax()]


def _tile_text(case: pd.Series) -> str:
    if pd.isna(case.shade):
        return ""
    count = f"{case.shade:.0f}" if case.shade < 1000 else f"{case.shade / 1000:.2g}k"
    return "≥" * pd.isna(case.upper) + count


def _effect(ratio: float) -> str:
    return f"ratio {ratio:g}" if ratio > 0 else "no effect" if ratio == 0 else "below chance"


def _tiles(axes: style.Axes, rows: pd.DataFrame, scale: LogNorm) -> None:
    rows = rows.assign(shade=rows.upper.fillna(rows.lower).astype(float))
    style.heat_map(axes, rows.assign(text=rows.apply(_tile_text, axis=1)), "K", "F", scale)
    axes.set(xlabel="groups K", ylabel="")
    sizes = rows.drop_duplicates("F").sort_values("F", ascending=False)
    axes.yaxis.set_ticklabels([f"{x.F:.4g} ({_effect(x.ratio)})" for x in sizes.itertuples()])


def _lines(axes: style.Axes, rows: pd.DataFrame, along: str) -> None:
    """Cases that were not run leave gaps."""
    if rows.lower.isna().all():
        style.empty(axes, "These cases were too slow to run.")
        return
    x = style.apart(rows[along], rows.sampler, gap=0.003)  # more would move F = 1.1 onto 1
    rows = rows.assign(x=x).sort_values(along, kind="stable")
    for name, each in rows.groupby("sampler", sort=False):
        look = style.sampler_look(str(name)) | {"linestyle": "-"}
        for _, line in each.groupby(each.ratio < 0):  # a line across F = 1 would hide its peak
            style.bars(axes, line.x, line.lower, line.upper, **look)
    axes.set(xscale="log", yscale="log", ylabel=ITERATIONS)
    style.plain_log_ticks(axes)


def draw(sampler_map: pd.DataFrame) -> Figure:
    rows = _dispersed(sampler_map)
    main, largest = main_size(rows), at_largest_K(rows)
    tiled = main[main.K.isin(style.few(main.K, MOST_COLUMNS))]
    tiled = tiled[tiled.F.isin(style.few(tiled.F, MOST_ROWS))]
    figure = Figure(figsize=(style.TWO_COLUMNS, 5.2), layout="constrained")
    above, below = figure.subfigures(2, 1, squeeze=False).flat

    panels = above.subplots(1, tiled.sampler.nunique(), sharey=True, squeeze=False)[0]
    scale = LogNorm(2, max(100, tiled.upper.max()))
    for axes, (name, each) in zip(panels, tiled.groupby("sampler", sort=False), strict=True):
        _tiles(axes, each, scale)
        axes.set_title(style.sampler_look(str(name))["label"])
    panels[0].set_ylabel("F:  weak group effect → strong")

    over_F, over_J = below.subplots(1, 2)
    _lines(over_F, at_largest_K(main), "F")
    over_F.axvline(1, color=style.GREY, linewidth=0.6, linestyle=":", zorder=0)
    over_F.set_xlabel("F:  weak group effect → strong")
    over_F.set_title(style.cell_name(largest.K.max(), main.J.max()))
    by_size = _at_one_ratio(largest)
    _lines(over_J, by_size, "J")
    over_J.set_xlabel("observations a group, J")
    over_J.set_title(f"K = {style.power(largest.K.max())}, variance ratio {by_size.ratio.max():g}")
    for letter, axes in zip("abc", (panels[0], over_F, over_J), strict=True):
        axes.set_title(letter, loc="left", fontweight="bold")
    style.legend_below(figure)
    return figure


def caption(sampler_map: pd.DataFrame, config: dict[str, Any]) -> str:
    rows = _dispersed(sampler_map)
    return phrases.paragraph(
        "Which sampler is fast where.",
        "Iterations to a distance of 0.01 from the dispersed start, under "
        f"{phrases.prior(config['prior'])}.",
        SETTING,
        "F = 1/u = 1 + J × variance ratio is the F ratio of the analysis of variance.",
        f"(a) Upper ends of 99% brackets at J = {style.power(main_size(rows).J.max())}; darker is "
        "slower, and a grey tile is a case too slow to run.",
        "(b, c) The brackets at the largest K, over F and over J, set side by side; cases that "
        "were not run are left out.",
        "An iteration of interweaving is half as much work again as one of the others.",
    )
