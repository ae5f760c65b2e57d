"""Random slopes keep the law until their covariance matrix is singular."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.studies import phrases

NONE = "The config has no sweep with random slopes."
LINE = ["J", "d", "correlation", "variances"]


def _measured(designs: pd.DataFrame) -> pd.DataFrame:
    rows = designs[(designs.d > 1) & (designs.sampler == "three_block")]
    return rows[(rows.start == "dispersed") & rows.lower.notna()].sort_values("K", kind="stable")


def draw(designs: pd.DataFrame) -> Figure:
    if (rows := _measured(designs)).empty:
        return style.empty_figure(NONE)
    figure, (by_size, by_order) = style.canvas(1, 2, height=3.3)
    colours = [*style.PALETTE, style.BLACK]
    for i, ((J, d, r, variances), line) in enumerate(rows.groupby(LINE)):
        label = f"J = {J}, d = {d}, r = {r:g}"
        if rows.variances.nunique() > rows.d.nunique():
            label += f"; {variances}"
        look: dict[str, Any] = {"label": label, "linewidth": 0.8, "mfc": "none", "mew": 0.7}
        look["color"] = colours[i % len(colours)]
        look["marker"] = style.MARKERS[i % len(style.MARKERS)]
        look["linestyle"] = "-" if i < len(colours) else "--"
        style.bars(by_size, line.K, line.lower, line.upper, **look)
        if line.order.notna().all():
            style.bars(by_order, line.order, line.lower, line.upper, **look)
    style.groups_axis(by_size)
    by_size.set(yscale="log", ylabel="iterations to 0.01")
    style.plain_log_ticks(by_size, "y")
    if rows.order.notna().any():
        by_order.axline((0, 0), slope=0.5, color=style.GREY, lw=2.5, alpha=0.4, label="slope 1/2")
        by_order.set(xlabel="1 + log K / log min(J/d, λ/2)", ylabel="iterations to 0.01")
        by_order.set(xlim=(0, None), ylim=(0, None))
    else:
        style.empty(by_order, "No design is far enough from singular to have an order.")
    style.legend_below(figure, 5)
    return figure


def caption(designs: pd.DataFrame) -> str:
    title = "Iterations of the three-block sampler to a distance of 0.01 with random slopes."
    if _measured(designs).empty:
        return phrases.paragraph(title, NONE)
    return phrases.paragraph(
        title,
        "A group has J observations and d effects, any two of which have the correlation r.",
        "Bars are 99% brackets from the dispersed start.",
        "(a) Against the number of groups. (b) Against the conjectured order, where λ is the least "
        "eigenvalue of Z′Z Σ / σe², for the designs in which min(J/d, λ/2) is 2 or more.",
        "The covariance matrix has Huang and Wand's prior, in which each sd is half-t(3, 1).",
    )
