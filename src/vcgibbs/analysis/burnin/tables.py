"""The tables of a `burnin`, from the dictionary that --json prints."""

from typing import Any

from vcgibbs.analysis.burnin.measuring import Needed
from vcgibbs.analysis.text import paragraph, printable, table
from vcgibbs.distance.bracket import Bracket
from vcgibbs.samplers.starts import STARTS, STATIONARY
from vcgibbs.wording import listed

DESIGN = (
    "These are typical data for the design: their mean is 0, their total variance 1, and their "
    "sums of squares have the expected values. Real data will differ, most of all with few groups."
)
PROGRAMS = (
    "Each row is an exact Gibbs sampler with its steps in one order. For slice, Metropolis or HMC "
    "steps, as in Stan and PyMC, only `vcgibbs audit` of the draws can tell."
)
WHERE = STARTS | {STATIONARY: "each chain at its own exact draw"}


def span(ends: dict[str, Any]) -> str:
    """Of a sampler, or of one of its starts."""
    bracket = Bracket(ends["lower"], ends.get("upper", ends.get("burnin")))
    return Needed(bracket, ends["about"]).text()


def _cell(ends: dict[str, Any]) -> str:
    text = f"{ends['lower']:,}+ (~{ends['about']:,})" if ends["about"] else span(ends)
    return f"{text} [{ends['predicted']:,}]" if ends.get("predicted") else text


def tables_text(result: dict[str, Any]) -> list[str]:
    """Every sampler from every start."""
    samplers = {name: result[name] for name in result["samplers"]}
    starts = list(dict.fromkeys(start for each in samplers.values() for start in each["starts"]))
    worst = [
        [printable(name), printable(each["written"]), span(each)] for name, each in samplers.items()
    ]
    rows = [
        [
            x,
            *(
                _cell(each["starts"][x]) if x in each["starts"] else "-"
                for each in samplers.values()
            ),
        ]
        for x in starts
    ]
    cells = [ends for each in samplers.values() for ends in each["starts"].values()]
    notes = [f"{name}: {WHERE.get(name, 'the values given')}." for name in starts]
    if any(ends.get("predicted") for ends in cells):
        notes.append("In brackets, the closed-form prediction: an approximation for many groups.")
    if any(ends["about"] for ends in cells):
        notes.append("20+ (~50): at least 20, and by an estimate from a few chains about 50.")
    if any(ends["out_of_work"] for ends in cells):
        notes.append("For the upper ends that are missing, name the sampler or raise --effort.")
    return [
        table(worst, ["sampler", "the model as written", "from the worst start"]),
        table(rows, ["start", *map(printable, samplers)]),
        "\n".join(map(paragraph, notes + _left_out(result))),
        paragraph(f"{PROGRAMS} {DESIGN}" if result["design"] else PROGRAMS),
    ]


def _left_out(result: dict[str, Any]) -> list[str]:
    samplers: dict[tuple[str, str], list[str]] = {}
    for name in result["samplers"]:
        for start, reason in result[name]["left_out"].items():
            samplers.setdefault((start, reason), []).append(name)
    starts: dict[tuple[str, str], list[str]] = {}
    for (start, reason), names in samplers.items():
        scope = "" if names == result["samplers"] else f" for {', '.join(names)}"
        starts.setdefault((scope, reason), []).append(start)
    return [f"Left out{scope}: {listed(x)}, as {why}." for (scope, why), x in starts.items()]


def precision_text(result: dict[str, Any]) -> list[str]:
    """The draws that the first sampler needs after its burn-in."""
    sampler, needs = printable(result["samplers"][0]), result["precision"]
    labels = {name: printable(label) for name, label in result["parameters"].items()}
    headers = {
        "for_ess": "for the ESS",
        "for_se": "for the s.e.",
        "recommended": "for an error bar",
    }
    rows = [
        [labels[name], *("-" if need[key] is None else f"{need[key]:,}" for key in headers)]
        for name, need in needs.items()
    ]
    names: dict[str, list[str]] = {}
    for name, need in needs.items():
        names.setdefault(need["note"], []).append(f"the {labels[name]}")
    notes = [f"For {listed(x)}, {note}." for note, x in names.items() if note]
    return [
        f"Draws of {sampler} to keep after burn-in (estimates; take the largest in a row):",
        table(rows, ["average of", *headers.values()]),
        *map(paragraph, notes),
    ]
