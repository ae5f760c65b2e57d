"""The result of `burnin` in plain words, from the dictionary that --json prints."""

from collections.abc import Iterator
from typing import Any

from vcgibbs.analysis.burnin.jags.form import FORMS
from vcgibbs.analysis.burnin.tables import WHERE, precision_text, span, tables_text
from vcgibbs.analysis.text import codings, paragraph, printable, references, setting, title
from vcgibbs.samplers.starts import STATIONARY
from vcgibbs.wording import listed, several

MOST_LINES = 25  # without the tables, or the draws that were asked for
MOST_VALUES = 6  # initial values that are spelled out


def _from_worst_start(result: dict[str, Any], name: str) -> str:
    each = result[name]
    starts = each["starts"]
    # A high upper end may only be loose; it is the lower end that shows a start to be slow.
    start = max(starts, key=lambda x: (starts[x]["lower"], starts[x]["upper"] or 0))
    return f"  {printable(name)}: {span(each)} (from {start})"


def _for_upper_ends(result: dict[str, Any], names: list[str]) -> list[str]:
    """How to get those that are missing."""
    options: dict[str, list[str]] = {}
    for name in names:
        missing = [x for x in result[name]["starts"].values() if x["upper"] is None]
        if not all(x["out_of_work"] for x in missing):
            options.setdefault("raise --max-iterations", []).append(printable(name))
        elif missing:
            option = "raise --effort" if result["asked"] else "name it with --sampler"
            options.setdefault(option, []).append(printable(name))
    return [f"For an upper end for {' or '.join(x)}, {option}." for option, x in options.items()]


def _other_samplers(result: dict[str, Any], shown: list[str]) -> list[str]:
    sentences = []
    uppers = {x: result[x]["burnin"] for x in result["samplers"] if result[x]["burnin"]}
    if uppers and (best := min(uppers, key=uppers.__getitem__)) not in shown:
        sentences.append(f"{best}, which JAGS cannot run, needs {span(result[best])}.")
    if slow := result["unaffordable"]:
        efforts = [f"{printable(name)} (--effort {effort:,.0f})" for name, effort in slow.items()]
        sentences.append(f"Left out as too slow for the budget: {listed(efforts)}.")
    return sentences


def _what_is_needed(result: dict[str, Any]) -> str:
    shown = result["asked"] or [x for x in result["samplers"] if x in FORMS]
    which = "the worst start tried" if len(result["starts"]) > 1 else "this start"
    heading = (
        f"From {which}, an exact Gibbs sampler needs this many iterations to come within "
        f"{result['epsilon']:g} of the posterior in total variation, with "
        f"{result['confidence']:.0%} confidence:"
    )
    remarks = _other_samplers(result, shown) + _for_upper_ends(result, shown)
    if own := [f"{name} {span(ends)}" for name, ends in (result["jags"] or {}).items() if ends]:
        remarks.insert(0, f"JAGS with no initial values, in any order of lines: {'; '.join(own)}.")
    lines = [_from_worst_start(result, name) for name in shown]
    return "\n".join(filter(None, [paragraph(heading), *lines, paragraph(" ".join(remarks))]))


def _from_named_start(result: dict[str, Any]) -> str:
    advice = result["recommendation"]
    if advice["start"] == "initial":
        start = "at the values given"
    elif not advice["initial"] or len(advice["initial"]) > MOST_VALUES:
        start = f"with {WHERE.get(advice['start'], advice['start'])}"
    else:
        start = "at " + listed(f"{printable(x)} = {at}" for x, at in result["start_text"].items())
    text = (
        f"Write the model for {advice['sampler']}: {advice['written']}. Start {start}, and "
        f"discard {several(advice['discard'], 'iteration')}."
    )
    if advice["exact_in_jags"]:
        return f"{text} That holds in JAGS too, without its glm module."
    return f"{text} That is for an exact Gibbs sampler with these steps, and may not hold in JAGS."


def _what_to_do(result: dict[str, Any]) -> str:
    advice, sampler = result["recommendation"], result["best_sampler"]
    text = (
        f"From the start {STATIONARY}, {WHERE[STATIONARY]}, no burn-in is needed, whatever the "
        "steps."
    )
    if advice and advice["start"] == STATIONARY:
        text += (
            f" So start there, discard nothing, and write the model for {sampler}: "
            f"{advice['written']}."
        )
    elif advice:
        text = f"{_from_named_start(result)} {text}"
    if result["design"]:
        return f"{text} With data, `vcgibbs fit --draws` gives exact draws with no chain."
    if result["jags_run"]:
        text += f" The files just written run {sampler} from there."
    elif sampler in FORMS:
        text += " --write-jags FOLDER writes such a run."
    return f"{text} `vcgibbs fit --draws` gives exact draws, and needs no chain at all."


def _commands(run: dict[str, Any]) -> list[str]:
    lines = ["Run JAGS, and then audit its draws:", f"  {run['run']}", f"  {run['audit']}"]
    if run["too_fine"]:
        advice = (
            f"JAGS writes six digits, too few for {listed(map(printable, run['too_fine']))}; for "
            "an audit, first subtract a round number from the response and the covariates."
        )
        lines.append(paragraph(advice))
    return lines


def _brief_setting(result: dict[str, Any]) -> str:
    """The data and the prior in one paragraph, but for any warning."""
    sentences = [title(result).replace("\nPriors", ". Priors") + "."]
    if dropped := result["data"]["dropped"]:
        sentences.append(f"Left out for a missing value: {dropped:,}.")
    sentences += [f"{line}." for line in references(result)] + codings(result)
    crossed = [name for name, x in (result["factors"] or {}).items() if x["crossed_with"]]
    if crossed:
        sentences.append(f"{listed(crossed)} are read as crossed.")
    warnings = [f"Warning: {text}" for text in result["warnings"]]
    return "\n".join(map(paragraph, [" ".join([*sentences, *result["notes"]]), *warnings]))


def _layouts(result: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Why the first sampler is slow, and the setting: from the fullest to the shortest."""
    causes, why = result["causes"], f"Why {printable(result['samplers'][0])} is slow:"
    for shown in range(len(causes), -1, -1):
        more = [] if shown == len(causes) else ["--all has more."]
        said = paragraph(" ".join([why, *causes[:shown], *more])) if causes else ""
        if not more:
            yield said, setting(result)
        yield said, _brief_setting(result)


def burnin_text(result: dict[str, Any], all_tables: bool = False) -> str:
    """What the usual starts need and why, what to do, and the data and prior that this is for."""
    answer = _what_is_needed(result) if set(result["starts"]) - {STATIONARY} else ""
    if result["unmeasured"]:
        answer = paragraph(f"No burn-in was measured: {result['unmeasured']}.")
    commands = _commands(result["jags_run"]) if result["jags_run"] else []
    advice = "\n".join([paragraph(_what_to_do(result)), *commands])
    for why, data in _layouts(result):
        parts = [part for part in (answer, advice, why, data) if part]
        if all_tables or "\n\n".join(parts).count("\n") < MOST_LINES:
            break
    if result["precision"]:
        parts[-1:-1] = precision_text(result)
    return "\n\n".join([*parts, *(tables_text(result) if all_tables else [])])
