"""The measured time less the explicit form of the sharp law, against K."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.papers.rosenthal.sharp import SLOWEST_RATE
from vcgibbs.studies import phrases
from vcgibbs.studies.scaling.figures import _shown as shown
from vcgibbs.studies.scaling.scope import first_ratio, strictest

TITLE = "From which K the sharp law is a good guide."
NOTHING = "No case of this grid is within the law's conditions and has ρ ≤ 3/4."


def _shown(mixing_times: pd.DataFrame) -> pd.DataFrame:
    rows = strictest(first_ratio(mixing_times)).dropna(subset="law")
    rows = rows[(rows.replicate == 1) & (rows.rho <= SLOWEST_RATE)]
    rows = rows.astype({"J": int}).sort_values("J", kind="stable")
    return rows[rows.J.isin(style.few(rows.J))]


def draw(mixing_times: pd.DataFrame) -> Figure:
    rows = _shown(mixing_times)
    if rows.empty:
        return style.empty_figure(NOTHING)
    starts = list(rows.groupby("start", sort=False))
    figure, panels = style.canvas(1, len(starts), width=style.TWO_COLUMNS, height=3, sharey=True)
    for axes, (start, cases) in zip(panels, starts, strict=True):
        axes.axhspan(-1, 1, color="0.92", lw=0)
        K, law = style.apart(cases.K, cases.J, 0.0065), np.ceil(cases.law)
        for J, look in style.size_looks(rows.J).items():
            own = cases.J.eq(J)
            low, high = (cases.lower - law)[own], (cases.upper - law)[own]
            style.bars(axes, K[own], low, high, ms=2.2, **look)
        axes.set_title(f"from the {start} start")
        style.groups_axis(axes)
        style.whole_numbers(axes, "y")
    panels[0].set_ylabel("measured iterations less the law's")
    style.legend_below(figure, 8)
    return figure


def caption(mixing_times: pd.DataFrame, config: dict[str, Any]) -> str:
    rows = _shown(mixing_times)
    if rows.empty:
        return phrases.paragraph(TITLE, NOTHING)
    return phrases.paragraph(
        TITLE,
        shown.conditions(rows, config),
        f"Bars are 99% brackets on the time to {rows.epsilon.iloc[0]:g}, less Theorem D's explicit "
        "form rounded up, for each cell's first data set if ρ ≤ 3/4. Grey is within one iteration.",
    )
