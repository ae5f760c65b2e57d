"""The results in plain words. Both take the dictionary that --json prints."""

import math
import textwrap
from typing import Any

from tabulate import tabulate

NAMES = {
    "between_variance": "between-group variance",
    "within_variance": "within-group variance",
    "mu": "mean (mu)",
    "icc": "intraclass correlation",
}


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 88, break_on_hyphens=False)


def _printable(label: str) -> str:
    """Labels are the user's text: keep control characters away from the terminal."""
    return label if label.isprintable() else repr(label)


def _table(rows: list[list[Any]], headers: list[str]) -> str:
    alignment = ["left", *["right"] * (len(headers) - 1)]
    return tabulate(rows, headers, disable_numparse=True, colalign=alignment)


def _setting(result: dict[str, Any]) -> str:
    data, prior = result["data"], result["prior"]
    dropped = f" Left out for a missing value: {data['dropped']:,}." if data["dropped"] else ""
    labels = [_printable(label[:30]) for label in result["some_labels"]]
    if data["groups"] > len(labels):
        labels.insert(len(labels) // 2, "...")
    flat = prior["mu_variance"] is None
    mu = "flat" if flat else "Normal(mean {mu0:.12g}, variance {mu_variance:.4g})".format(**prior)
    kind = "the default, weak and scaled to the data" if result["default_prior"] else "as given"
    return (
        f"Data: {data['observations']:,} observations in {data['groups']:,} groups.{dropped}\n"
        f"Groups: {', '.join(labels)}\n"
        f"Prior ({kind}; variances, not precisions):\n"
        f"  between-group variance  InverseGamma(shape {prior['a1']:g}, scale {prior['b1']:.4g})\n"
        f"  within-group variance   InverseGamma(shape {prior['a2']:g}, scale {prior['b2']:.4g})\n"
        f"  mean (mu)               {mu}"
    )


def _span(ends: dict[str, Any]) -> str:
    lower, upper = ends["lower"], ends.get("upper", ends.get("burnin"))
    if upper is None:
        return f"{lower:,} or more"
    return f"{lower:,}" if lower == upper else f"{lower:,} to {upper:,}"


def _precision(needs: dict[str, dict[str, Any]]) -> list[str]:
    headers = {
        "for_ess": "for the ESS",
        "for_se": "for the s.e.",
        "recommended": "for an error bar",
    }
    rows = [
        [NAMES[name], *("-" if need[key] is None else f"{need[key]:,}" for key in headers)]
        for name, need in needs.items()
    ]
    notes = [
        f"For the {NAMES[name]}: {need['note']}." for name, need in needs.items() if need["note"]
    ]
    return [
        "Draws to keep after burn-in (estimates; take the largest in a row):",
        _table(rows, ["average of", *headers.values()]),
        *map(_paragraph, notes),
    ]


def burnin_text(result: dict[str, Any]) -> str:
    goal = f"within {result['epsilon']:g} of the posterior in total variation"
    sure = f"With {result['confidence']:.0%} confidence"
    if result["burnin"] is None:
        headline = (
            f"No burn-in can be given: too few chains had met by the cap of "
            f"{result['max_iterations']:,} iterations (--max-iterations). {sure} the sampler is "
            f"not {goal} before iteration {result['lower']:,}."
        )
    else:
        headline = (
            f"Burn-in: {result['burnin']:,} iterations. {sure} the Gibbs sampler is then {goal}, "
            f"and before iteration {result['lower']:,} it is not."
        )
    blocked = result["two_block"]
    rows = [
        [name, _span(ends), _span(blocked["starts"][name])]
        for name, ends in result["starts"].items()
    ]
    parts = [
        _setting(result),
        _paragraph(
            f"{headline} This is the worst of the starts tried; other starts may be slower."
        ),
        _table(rows, ["start", "iterations needed", "two-block sampler"]),
        _paragraph(
            "The two-block sampler, which draws mu and the group effects together, "
            f"needs {_span(blocked)}."
        ),
    ]
    if result["causes"]:
        parts += ["Why it is slow:", *map(_paragraph, result["causes"])]
    return "\n\n".join(parts + (_precision(result["precision"]) if result["precision"] else []))


def _summary_row(name: str, summary: dict[str, Any]) -> list[str]:
    """Enough digits to tell the quantiles apart, however many leading ones they share."""
    values = [summary[key] for key in ("mean", "q025", "median", "q975")]
    width = summary["q975"] - summary["q025"]
    shared = math.log10(max(abs(summary["median"]) / width, 1)) if width > 0 else 17
    digits = min(17, 4 + int(shared))
    rounded = [None if x is None else float(f"{x:.{digits}g}") for x in values]
    return [name, *("none" if x is None else f"{x:.{max(digits, 9)}g}" for x in rounded)]


def fit_text(result: dict[str, Any]) -> str:
    headers, posterior = ["mean", "2.5%", "median", "97.5%"], result["posterior"]
    rows = [_summary_row(NAMES[name], summary) for name, summary in posterior.items()]
    parts = [_setting(result), _table(rows, ["exact posterior", *headers])]
    for name, summary in posterior.items():
        if summary["mean"] is None:
            parts.append(f"The {NAMES[name]} has no posterior mean: its tail is too heavy.")
        elif summary["sd"] is None:
            parts.append(f"The {NAMES[name]} has a very heavy tail; quote its median.")
    if result["effects"]:
        rows = [_summary_row(_printable(label), x) for label, x in result["effects"].items()]
        parts.append(_table(rows, ["group effect", *headers]))
    return "\n\n".join(parts)
