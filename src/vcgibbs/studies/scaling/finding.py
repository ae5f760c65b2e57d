"""The law, for the report's abstract and for the opening of its section."""

from typing import Any

import pandas as pd

from vcgibbs.studies import phrases
from vcgibbs.studies.scaling.scope import first_ratio, slowest, strictest
from vcgibbs.style import power


def _longest(cells: pd.DataFrame) -> str:
    """The two ends may come from different rows."""
    return phrases.bracket(cells.lower.max(), cells.upper.max(skipna=False))


def _data(data: dict[str, Any]) -> str:
    if data["source"] == "fixed":
        return f"v₁ = {data['v1']:g}, v₂ = {data['v2']:g}"
    return f"a variance ratio of {data['between_variance'][0] / data['within_variance']:g}"


def _line(mixing_times: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The cells at the first variance ratio and the J nearest to 10, and words for that J."""
    cells = slowest(first_ratio(mixing_times))
    equal = [J for J in cells.J.unique() if not isinstance(J, str)]
    J = min(equal, key=lambda J: abs(J - 10)) if equal else cells.J.iloc[0]
    return (f"J = {power(J)}" if equal else f"groups of sizes {J}"), cells[cells.J == J]


def _ends(line: pd.DataFrame) -> str:
    return phrases.listed(
        f"{_longest(line[line.K == K])} iterations for K = {power(K)}"
        for K in sorted({line.K.min(), line.K.max()})
    )


def _order(mixing_times: pd.DataFrame, claims: pd.DataFrame) -> str:
    """Whether the order held, as its two claims were judged, and with what constant."""
    verdicts = claims.set_index("id").verdict
    enough, needed = (verdicts.get(name) for name in ("order-enough", "order-needed"))
    if "fails" in (enough, needed):
        return "The order did not hold on this grid."
    if enough != "holds":
        return "This grid cannot decide whether the order holds."
    cases = strictest(first_ratio(mixing_times)).query("sampler == 'three_block' and K >= 10_000")
    cases = cases[[not isinstance(J, str) and J >= 10 for J in cases.J]]
    constant = (cases.upper / cases.paper_scale).max(skipna=False)
    if pd.isna(constant):
        return "The order held."
    return (
        f"The order held, with a constant of at most {phrases.rounded_up(constant)} for J ≥ 10 and "
        "K ≥ 10⁴."
    )


def abstract(mixing_times: pd.DataFrame, claims: pd.DataFrame, config: dict[str, Any]) -> str:
    """The order, its constant, and one line of the grid in numbers."""
    size, line = _line(mixing_times)
    line = line[line.sampler == line.sampler.iloc[0]]
    starts = mixing_times.start.unique()
    whence = f"{phrases.listed(starts)} starts" if len(starts) > 1 else f"the {starts[0]} start"
    which = {1: "", 2: "from the slower start, "}.get(len(starts), "from the slowest start, ")
    chain = (
        "his sampler" if (line.sampler == "three_block").all() else phrases.samplers(line.sampler)
    )
    return phrases.paragraph(
        f"We count iterations to total variation distance {line.epsilon.iloc[0]:g}, from {whence}, "
        f"with {_data(config['data'])} and the prior {phrases.prior(config['prior'])}.",
        _order(mixing_times, claims),
        f"With {size}, {which}{chain} needs {_ends(line)}.",
    )


def finding(mixing_times: pd.DataFrame, config: dict[str, Any]) -> str:
    """That line for each sampler and start, with what the measurement left open."""
    (size, line), cases = _line(mixing_times), strictest(mixing_times)
    outside, censored = (~cases.in_theorem).sum(), cases.upper.isna().sum()
    return phrases.paragraph(
        f"Take {size}, {_data(config['data'])}, and a distance of {cases.epsilon.iloc[0]:g}.",
        *(
            f"From the {start} start, {phrases.samplers([sampler])} needs {_ends(rows)}."
            for (sampler, start), rows in line.groupby(["sampler", "start"], sort=False)
        ),
        f"Over every J of the grid, the slowest case needs {_longest(cases)}.",
        f"The theorem's conditions leave out {outside} of {phrases.several(len(cases), 'case')}."
        if outside
        else "",
        f"In {phrases.several(censored, 'case')} there is only a lower end." if censored else "",
    )
