"""Where the paper's sampler needs a power of K, and what interweaving makes of it."""

from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.studies import phrases

TITLES = {
    "collapsed": "collapsed start",
    "u = 2": "means closer than chance (F = ½)",
    "u = 1": "no group effect (F = 1)",
}
PRIORS = {"inverse gamma": "inverse gamma prior", "flat": "prior flat in σθ"}
DRAWN_BACK = 4  # points; an order says nothing of small K


def _order(derived: float, log_factor: bool) -> str:
    power = Fraction(derived).limit_denominator(12)
    raised = "K" if power == 1 else f"$\\mathregular{{K^{{{power}}}}}$"
    return " ".join([raised] * (power > 0) + ["log K"] * log_factor)


def _line(axes: style.Axes, rows: pd.DataFrame) -> None:
    """The brackets, and the derived order drawn back from the last of them."""
    last, K = rows.iloc[-1], rows.K.to_numpy(dtype=float)
    look = style.sampler_look(last.sampler)
    look["label"] += f", {PRIORS[last.prior]}"
    hollow = {"markerfacecolor": "white", "markeredgewidth": 0.7} if last.prior == "flat" else {}
    style.bars(axes, K, rows.lower, rows.upper, **look, **hollow)
    order = K**last.derived * np.log(K) ** int(last.log_factor)
    end = rows[["lower", "upper"]].iloc[-1].mean()
    derived = (end * order / order[-1])[-DRAWN_BACK:]
    axes.plot(K[-DRAWN_BACK:], derived, color=style.GREY, lw=0.6, zorder=0, label="derived order")
    text = _order(last.derived, bool(last.log_factor))
    axes.annotate(text, (K[-1], end), color=look["color"], size=7, **_place(last))


def _place(line: pd.Series) -> dict[str, Any]:
    """For a label at the line's end, clear of its neighbours."""
    flat = line.prior == "flat"
    if line.derived == 0:
        offset, side = (2, 5 if flat else -12), "right"
    elif line.sampler == "three_block":
        offset, side = ((-4, 0), "right") if flat else ((-2, 6), "left")
    else:
        offset, side = (4, -3), "left"
    return {"xytext": offset, "ha": side, "textcoords": "offset points"}


def draw(growth_times: pd.DataFrame, exponents: pd.DataFrame) -> Figure:
    figure, panels = style.canvas(1, len(TITLES), height=3.2, sharey=True)
    for axes, (case, title) in zip(panels, TITLES.items(), strict=True):
        style.groups_axis(axes)
        axes.set(yscale="log", xlim=(growth_times.K.min() / 30, growth_times.K.max() * 10.0))
        axes.set_title(title, size=7)
        for _, rows in growth_times[growth_times.case == case].groupby(["prior", "sampler"]):
            _line(axes, rows.sort_values("K"))
    panels[0].set_ylabel("iterations to 0.01")
    style.plain_log_ticks(panels[0], "y")
    style.legend_below(figure, columns=3)
    return figure


def _cases(growth_times: pd.DataFrame) -> list[str]:
    """The start and data of each panel that has a line."""
    first = growth_times.drop_duplicates("case").set_index("case")
    return [
        f"({letter}) From the {first.start[case]} start, with "
        + (
            f"1/F = {case}."
            if case.startswith("u")
            else f"a variance ratio of {first.ratio[case]:g}."
        )
        for letter, case in zip("abc", TITLES, strict=True)
        if case in first.index
    ]


def caption(growth_times: pd.DataFrame, exponents: pd.DataFrame) -> str:
    powers = exponents[(exponents.derived > 0) & exponents.exponent.notna()]
    gap = (powers.exponent - powers.derived).abs().max()
    doubt = (powers.high - powers.low).max() / 2
    return phrases.paragraph(
        "Where the logarithmic law stops, and what interweaving changes.",
        f"99% brackets at J = {growth_times.J.max()}, with the derived order drawn back from each "
        "line's last point. A line stops where the next K was too slow to run. Under the flat "
        "prior a collapsed chain never moves. The inverse gamma prior is IG(2, 1), as is that of "
        "σe², and μ ~ N(0, 100).",
        *_cases(growth_times),
        f"The {phrases.several(len(powers), 'measured power')} of K differ from those derived by "
        f"at most {gap:.2f}; the brackets leave them uncertain by up to {doubt:.2f} either way."
        if len(powers) > 1
        else "",
    )
