"""The result of `burnin` in plain words, from the dictionary that --json prints."""

from collections.abc import Iterator
from typing import Any

from vcgibbs.analysis.burnin.jags.forms import FORMS
from vcgibbs.analysis.burnin.tables import precision_text, tables_text
from vcgibbs.analysis.text import codings, paragraph, printable, references, setting, title
from vcgibbs.distance.bracket import Bracket
from vcgibbs.samplers.starts import STARTS
from vcgibbs.wording import listed, several

MOST_LINES = 25  # without the tables, or the draws that were asked for
MOST_VALUES = 6  # initial values that are spelled out


def _beginning(result: dict[str, Any]) -> str:
    advice = result["recommendation"]
    if advice["start"] == "initial":
        return "at the values given"
    if not advice["initial"] or len(advice["initial"]) > MOST_VALUES:
        return f"with {STARTS.get(advice['start'], advice['start'])}"
    return "at " + listed(f"{printable(name)} = {x}" for name, x in result["start_text"].items())


def _where_it_holds(result: dict[str, Any]) -> str:
    advice, has_data = result["recommendation"], not result["design"]
    if not advice["exact_in_jags"]:
        return "This is for an exact Gibbs sampler, which JAGS would not run here."
    half_t = any("half-t" in str(law) or "cauchy" in str(law) for law in result["prior"].values())
    conjugate = "a half-t needs an auxiliary variable" if half_t else "do not load its glm module"
    if result["jags_run"]:
        return "The number is for the files just written."
    if not has_data:
        return f"In JAGS every step must be conjugate, so {conjugate}."
    return f"In JAGS, run the files from --write-jags FOLDER: {conjugate}."


def _what_to_do(result: dict[str, Any]) -> str:
    advice = result["recommendation"]
    if advice is None:
        return "No recommendation can be made: no sampler was seen to arrive from any start."
    opening = f"Write the model for {advice['sampler']}: {advice['written']}."
    if result["jags_must_adapt"]:
        files = "The files just written" if result["jags_run"] else "Files from --write-jags FOLDER"
        return (
            f"{opening} Start {_beginning(result)}. Under this prior JAGS takes slice steps, so we "
            f"can promise no number to discard. {files} adapt first; then audit the draws."
        )
    return (
        f"{opening} Start {_beginning(result)}, and discard "
        f"{several(advice['discard'], 'iteration')}. With {result['confidence']:.0%} confidence "
        f"the chain is then within {result['epsilon']:g} of the posterior in total variation. "
        + _where_it_holds(result)
    )


def _from_worst_start(result: dict[str, Any], name: str) -> str:
    starts = result[name]["starts"]
    # A high upper end may only be loose; it is the lower end that shows a start to be slow.
    start = max(starts, key=lambda x: (starts[x]["lower"], starts[x]["upper"] or 0))
    ends = Bracket(result[name]["lower"], result[name]["burnin"])
    text = f"{printable(name)} {ends.text()} (from {start}"
    if ends.upper is None:
        short = all(x["out_of_work"] for x in starts.values() if x["upper"] is None)
        text += f"; for an upper end raise {'--effort' if short else '--max-iterations'}"
    return text + ")"


def _other_ways(result: dict[str, Any]) -> str:
    names = result["asked"] or [result["samplers"][0], *FORMS]
    shown = [_from_worst_start(result, x) for x in dict.fromkeys(names) if x in result["samplers"]]
    text = f"From the worst start tried, exact samplers need: {'; '.join(shown)}."
    own = [
        f"{name} {Bracket(ends['lower'], ends['upper']).text()}"
        for name, ends in (result["jags"] or {}).items()
        if ends
    ]
    if own:
        text += f" JAGS with no initial values, in any order of lines: {'; '.join(own)}."
    for name, k in (result["recommendation"] or {}).get("passed_over", {}).items():
        text += f" From our start {name} needs at most {k:,}, but JAGS cannot run it."
    if result["recommendation"] and (result["asked"] or "warm" not in result["starts"]):
        text += " The advice is the best of those asked for; others may need far fewer."
    if dear := result["unaffordable"]:
        efforts = [f"{printable(name)} (--effort {effort:,.0f})" for name, effort in dear.items()]
        text += f" Left out as too slow for the budget: {listed(efforts)}."
    return text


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


def _layouts(result: dict[str, Any], top: list[str]) -> Iterator[list[str]]:
    """From the fullest to the shortest."""
    causes, why = result["causes"], f"Why {printable(result['samplers'][0])} is slow:"
    yield [*top, *[paragraph(" ".join([why, *causes]))] * bool(causes), setting(result)]
    for shown in range(len(causes), -1, -1):
        more = ["--all has more."] * (shown < len(causes))
        said = [paragraph(" ".join([why, *causes[:shown], *more]))] * bool(causes)
        yield [*top, *said, _brief_setting(result)]


def burnin_text(result: dict[str, Any], all_tables: bool = False) -> str:
    """What to do, what other ways would need, why, and the data and prior that this is for."""
    opening = [paragraph(_what_to_do(result))]
    opening += _commands(result["jags_run"]) if result["jags_run"] else []
    for parts in _layouts(result, ["\n".join(opening), paragraph(_other_ways(result))]):
        if all_tables or "\n\n".join(parts).count("\n") < MOST_LINES:
            break
    if result["precision"]:
        parts[-1:-1] = precision_text(result)
    return "\n\n".join([*parts, *(tables_text(result) if all_tables else [])])
