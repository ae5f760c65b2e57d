"""Where the law holds, where it breaks, and what restores it."""

from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.studies import phrases


class Panel(NamedTuple):
    design: str
    title: str
    along: str
    fixed: list[str]


PANELS = [
    Panel("nested", "nested factors", "K", ["M", "J"]),
    Panel("covariate_between", "a covariate that is constant within groups", "J", ["K"]),
    Panel("crossed", "crossed factors, K × K", "K", ["J"]),
    Panel("crossed_interaction", "crossed, with their interaction", "K", ["J"]),
]
# Hollow markers of several sizes, so that samplers with equal times can all be seen.
SIZES = {"two_block": 5.5, "by_factor": 4.5, "non_centred": 5.0}
AXES = {"K": "levels K", "J": "observations a group, J"}


def _line(designs: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """The design's longest line of cells."""
    rows = designs[(designs.design == panel.design) & (designs.start == "dispersed")]
    lines = [line for _, line in rows.groupby([*panel.fixed, "variances"], sort=False)]
    return max(lines, key=len, default=rows).sort_values(panel.along, kind="stable")


def _draw(axes: style.Axes, rows: pd.DataFrame, panel: Panel) -> None:
    for name, each in rows.dropna(subset="lower").groupby("sampler", sort=False):
        look = style.sampler_look(str(name)) | {"ms": SIZES.get(str(name), 3), "mfc": "none"}
        look |= {"mew": 0.7, "linestyle": "-", "linewidth": 0.8}
        style.bars(axes, each[panel.along], each.lower, each.upper, **look)
    cells = rows.drop_duplicates(panel.along)
    law = {"color": style.GREY, "lw": 2.5, "alpha": 0.4, "zorder": 0, "label": "the law's order"}
    axes.plot(cells[panel.along].astype(float), cells.order, **law)
    style.groups_axis(axes)
    axes.set(xlabel=AXES[panel.along], yscale="log")
    fixed = ", ".join(f"{name} = {style.power(rows[name].iloc[0])}" for name in panel.fixed)
    axes.set_title(f"{panel.title}; {fixed}", size=7.5)
    style.plain_log_ticks(axes, "xy" if panel.along == "J" else "y")


def draw(designs: pd.DataFrame) -> Figure:
    figure, panels = style.canvas(2, 2, height=5.2, sharey=True)
    for axes, panel in zip(panels, PANELS, strict=True):
        if len(rows := _line(designs, panel)):
            _draw(axes, rows, panel)
        else:
            style.empty(axes, f"The config has no sweep named {panel.design}.")
    for axes in panels[::2]:
        axes.set_ylabel("iterations to 0.01")
    style.legend_below(figure, 4)
    return figure


def caption(designs: pd.DataFrame, config: dict[str, Any]) -> str:
    prior = phrases.prior(config["prior"] | config["designs"]["prior"])
    drawn = designs[designs.design.isin([panel.design for panel in PANELS])]
    own = not drawn.variances.str.fullmatch("1( 1)*").all()
    return phrases.paragraph(
        "Iterations to a distance of 0.01 with a second factor or a covariate.",
        "Bars are 99% brackets from the dispersed start. A line ends where its sampler became "
        "too slow to run.",
        "The grey band is 1 + log(the most levels of a factor) / log(the fewest children of a "
        "level), which for one factor is Rosenthal's order: a sampler keeps the law if it grows no "
        "faster than the band.",
        f"The data's variances are {'the config’s' if own else 'all 1'}.",
        f"The prior is {prior}, with the same law for each factor.",
    )
