"""Someone's chains against the exact posterior."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.analysis.text import printable
from vcgibbs.diagnostics.quantities import Law
from vcgibbs.model.data import Array

POINTS, TRACES, ROWS = 2000, 4, 6  # the most that are drawn
LEVELS = np.linspace(0.001, 0.999, 999)


def _traces(axes: style.Axes, chains: Array, exact: Array, first: int) -> None:
    thin = 1 + chains.shape[1] // POINTS
    draws = np.arange(1, chains.shape[1] + 1)[::thin]
    for colour, chain in zip(style.PALETTE, chains[:TRACES], strict=False):
        axes.plot(draws, chain[::thin], color=colour, lw=0.4, alpha=0.8)
    low, median, high = np.interp([0.025, 0.5, 0.975], LEVELS, exact)
    axes.axhline(median, color=style.BLACK, lw=0.9, label="exact posterior")
    for end in low, high:
        axes.axhline(end, color=style.BLACK, lw=0.7, ls="--", label="its 2.5% and 97.5% points")
    if first:
        axes.axvspan(0.5, first + 0.5, color=style.GREY, alpha=0.15, lw=0, label="not judged")
    axes.set_xlabel("draw")
    axes.locator_params(axis="x", integer=True)


def _shown(laws: Mapping[str, Law], result: dict[str, Any]) -> list[str]:
    """The parameters in their order. If there are too many, those that are furthest off."""
    found = result["findings"]
    names = [name for name in found if laws[name].quantity.kind == "parameter"]
    worst = sorted(names, key=lambda name: (found[name]["off"], found[name]["error"]))[-ROWS:]
    return [name for name in names if name in worst]


def draw(laws: Mapping[str, Law], values: Mapping[str, Array], result: dict[str, Any]) -> Figure:
    """A row a parameter; then, with many chains, the bound on the distance.

    `values` has each quantity by (chain, draw), and `result` is the audit's JSON.
    """
    names, bounds, first = _shown(laws, result), result["distance_lower"], result["first_judged"]
    if not names:
        return style.empty_figure("No parameter has enough digits to be judged.")
    height = len(names) + (bounds is not None)
    figure, panels = style.canvas(height, 2, height=0.8 + 1.6 * height, width_ratios=[2, 1])
    for name, trace, law in zip(names, panels[::2], panels[1::2], strict=False):
        quantity = laws[name].quantity
        chains, exact = values[name], np.quantile(quantity.values, LEVELS)
        chains, exact = quantity.as_drawn(chains), quantity.as_drawn(exact)
        law.sharey(trace)
        label = textwrap.fill(style.literal(printable(quantity.label)), 26)
        trace.set(ylabel=label, yscale="log" if quantity.is_log else "linear")
        _traces(trace, chains, exact, first)
        law.plot(LEVELS, exact, color=style.BLACK)
        judged = np.quantile(chains[:, first:], LEVELS)
        law.plot(LEVELS, judged, color=style.PURPLE, lw=1.6, ls=(0, (3, 1)), label="draws judged")
        law.set(xlabel="probability below", xlim=(0, 1))
    if bounds is not None:
        panels[-2].plot(np.arange(1, len(bounds) + 1), bounds, color=style.BLUE)
        panels[-2].set(xlabel="draw", ylabel="distance is at least (99%)", ylim=(0, 1))
        panels[-2].locator_params(axis="x", integer=True)
        panels[-1].remove()
    total = result["chains"]
    shown = f" (traces of {TRACES} of the {total:,} chains)" if total > TRACES else ""
    figure.suptitle(f"The draws against the exact posterior: {result['verdict']}{shown}")
    style.legend_below(figure)
    return figure
