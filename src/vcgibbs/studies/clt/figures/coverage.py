"""How often 95% error bars cover."""

import pandas as pd
from matplotlib.figure import Figure

from vcgibbs import style
from vcgibbs.diagnostics.precision import ENOUGH, MEMORIES
from vcgibbs.studies import phrases

PARAMETERS = {
    "between_variance": "between variance",
    "within_variance": "within variance",
    "mu": "μ",
}
KINDS = {
    "recommended length": {"color": style.BLUE, "marker": "o"},
    "a tenth of it": {"color": style.SKY, "marker": "v"},
    "no length recommended": {"color": style.ORANGE, "marker": "D"},
    "infinite variance": {"color": style.RED, "marker": "s"},
}


def _with_kinds(coverage: pd.DataFrame) -> pd.DataFrame:
    advised = coverage.groupby(["case", "parameter"]).recommended.transform("any")
    tests = [coverage.recommended, advised, coverage.clt_applies, ~coverage.clt_applies]
    kind = pd.Series("", coverage.index).case_when(list(zip(tests, KINDS, strict=True)))
    return coverage.assign(kind=kind).sort_values("draws", kind="stable")


def _name(case: pd.Series) -> str:
    design = style.cell_name(case.K, case.J)
    if case.fresh:
        return f"{design}, fresh"
    # A case that is named for its design says no more than the design does.
    return design if case.case[1].isdigit() else case.case.replace("_", ", ")


def draw(coverage: pd.DataFrame) -> Figure:
    cases = coverage.drop_duplicates("case")
    names = list(cases.case)
    height = 1.1 + 0.24 * max(len(cases), 3)
    figure, panels = style.canvas(1, 3, height=height, sharex=True, sharey=True)
    runs = _with_kinds(coverage)
    for axes, (parameter, title) in zip(panels, PARAMETERS.items(), strict=True):
        rows = runs[runs.parameter == parameter]
        y = rows.case.map(names.index) + 0.36 * (rows.groupby("case").cumcount() - 0.5)
        for kind in sorted(rows.kind.unique(), key=list(KINDS).index):
            part = rows[rows.kind == kind]
            errors = [part.coverage - part.low, part.high - part.coverage]
            look = {"ls": "none", "lw": 0.9, "label": kind} | KINDS[kind]
            axes.errorbar(part.coverage, y[part.index], xerr=errors, **look)
        axes.axvline(coverage.nominal.iloc[0], color=style.GREY, lw=0.8, zorder=0)
        axes.set(title=title, xlabel="coverage")
        axes.locator_params(axis="x", nbins=4)
    panels[0].set_yticks(range(len(cases)), [_name(case) for _, case in cases.iterrows()])
    panels[0].set_ylim(len(cases) - 0.4, -0.6)
    style.legend_below(figure)
    return figure


def caption(coverage: pd.DataFrame) -> str:
    runs = _with_kinds(coverage)
    (light, usual), (_, heavy) = ENOUGH.items()
    number = phrases.bracket(runs.runs.min(), runs.runs.max())
    ranges = [
        f"{part.coverage.min():.1%} to {part.coverage.max():.1%} {words}"
        for words, part in {
            "at the recommended length": runs[runs.recommended],
            "where the posterior variance is infinite": runs[~runs.clt_applies],
            "in the other runs": runs[runs.clt_applies & ~runs.recommended],
        }.items()
        if len(part)
    ]
    return phrases.paragraph(
        f"How often a {runs.nominal.iloc[0]:.0%} error bar holds the exact posterior mean.",
        f"Each point is the share of {number} independent runs of "
        f"{phrases.samplers(['three_block'])}, after its measured burn-in from the data start, "
        "with 95% limits. The lower point of a pair is the longer run.",
        "The line is the nominal level.",
        f"The recommended length is {usual:,} effective draws, or {heavy:,} if the posterior lacks "
        f"moments above order {light:g}, and at least {MEMORIES} times as long as two stationary "
        "chains take to meet.",
        "Fresh cases are drawn from the seed, under the commands' default prior, and played no "
        "part in choosing the length."
        if runs.fresh.any()
        else "",
        "The prior on σθ² is IG(0.5, 1) with two groups, and IG(0.01, 0.01) with four, where its "
        "tail is so heavy that no length is recommended for it."
        if {"K2_J10", "K4_J10"} & set(runs.case)
        else "",
        "A run too short for an error bar counts as a miss." if runs.no_error_bar.any() else "",
        f"Coverage is {phrases.listed(ranges)}." if ranges else "",
    )
