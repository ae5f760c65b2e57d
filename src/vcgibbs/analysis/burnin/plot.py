"""The bounds behind one data set's burn-in."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.analysis.text import title


def _panel(axes: style.Axes, curves: pd.DataFrame, upper: int | None) -> None:
    for start, curve in curves.groupby("start", sort=False):
        colour = style.start_look(str(start))["color"]
        axes.fill_between(curve.k, curve.lower, curve.upper, color=colour, alpha=0.2, lw=0)
        axes.plot(curve.k, curve.upper, color=colour, label=f"from {style.literal(start)}")
    if upper is not None:
        axes.axvline(upper, color=style.BLACK, lw=0.8, ls="--", label="burn-in")
    axes.set(xlabel="iteration", xscale="log", yscale="log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")


def draw(curves: pd.DataFrame, result: dict[str, Any]) -> Figure:
    """`result` is the dictionary that --json prints."""
    samplers, epsilon = result["samplers"], result["epsilon"]
    columns = min(3, len(samplers))
    rows = math.ceil(len(samplers) / columns)
    figure, panels = style.canvas(
        rows, columns, width=style.TWO_COLUMNS, height=1.3 + 2.1 * rows, sharex=True, sharey=True
    )
    figure.suptitle(style.literal(title(result)))
    for axes, name in zip(panels, samplers, strict=False):
        lower, upper = result[name]["lower"], result[name]["burnin"]
        _panel(axes, curves[curves.sampler == name], upper)
        axes.axhline(epsilon, color=style.BLACK, ls=":", lw=0.8, label=f"distance {epsilon:g}")
        axes.set(
            title=f"{style.literal(name)[:30]}: "
            + (f"{upper:,}" if upper else f"{lower:,} or more")
        )
        axes.set(ylim=(epsilon / 4, 1.3))
        axes.tick_params(labelbottom=True)
    # Only now, since a limit on one of the shared axes would stop them growing for the next.
    panels[0].set_xlim(left=0.9)
    for axes in panels[len(samplers) :]:
        axes.remove()
    figure.supylabel(f"{style.DISTANCE} (99% bounds)")
    style.legend_below(figure, 4)
    return figure
