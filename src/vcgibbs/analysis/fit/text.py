"""A fit in plain words, for the terminal and the notebook."""

import math
from collections.abc import Mapping
from decimal import Decimal
from statistics import NormalDist
from typing import Any

from vcgibbs.analysis.text import paragraph, setting, table
from vcgibbs.wording import listed

ACCURACY = 0.002  # in probability, of the summaries of a model with a design


def headings(level: float) -> dict[str, str]:
    """The columns of a printed summary, by their keys."""
    lower, upper = (f"{50 * (1 + side * level):.6g}%" for side in (-1, 1))
    return {"mean": "mean", "sd": "sd", "lower": lower, "median": "median", "upper": upper}


def _four_digits(value: float | None, summary: Mapping[str, Any], is_sd: bool = False) -> str:
    """And enough more to tell the quantiles apart, however many digits they share."""
    if value is None or math.isnan(value):
        return "none"
    width = summary["upper"] - summary["lower"]
    shared = math.log10(max(abs(summary["median"]) / width, 1)) if width > 0 else 17
    digits = 4 if is_sd else min(15, 4 + int(shared))
    if summary["lower"] < 0 and abs(value) < 1e-6 * width:  # rounding error
        return "0"
    return f"{float(f'{value:.{digits}g}'):.{max(digits, 9)}g}"


def _to_within(value: float | None, error: float) -> str:
    """The last digit's unit is from a third of the error to three times it."""
    if value is None:
        return "none"
    place = math.floor(math.log10(max(3 * error, 1e-15 * abs(value), 1e-300)))
    near = Decimal(round(value / 10.0**place)).scaleb(place)
    return f"{near:f}" if -9 <= place <= 6 else f"{near:e}"


def _errors(summary: Mapping[str, Any], level: float) -> dict[str, float]:
    """About how far ACCURACY moves each figure, were each side of the median half a normal."""
    normal, median = NormalDist(), summary["median"]
    below, above = (median - summary["q025"]) / 1.96, (summary["q975"] - median) / 1.96
    tail = (1 - level) / 2
    at_ends = min(ACCURACY, tail / 5) / normal.pdf(normal.inv_cdf(tail))
    at_middle, sd = ACCURACY / normal.pdf(0), summary.get("sd") or max(below, above)
    errors = {"lower": at_ends * below, "upper": at_ends * above}
    if summary["q025"] > 0:  # a tail that reaches towards 0 is known to a share of its size
        errors["lower"] = min(errors["lower"], abs(summary["lower"]) / 10)
    return errors | {
        "median": at_middle * min(below, above),
        "mean": at_middle * sd,
        "sd": sd / 100,
    }


def figures(
    summary: Mapping[str, Any],
    level: float,
    by_quadrature: bool,
    measured: Mapping[str, float | None] | None = None,
) -> list[str]:
    """A summary's columns, with no more digits than it has. `measured` are its moments' errors."""
    keys = [key for key in headings(level) if key in summary]
    if by_quadrature:
        return [_four_digits(summary[key], summary, key == "sd") for key in keys]
    errors = _errors(summary, level)
    for key, error in (measured or {}).items():
        errors[key] = max(errors[key], 3 * (error or 0))  # so the last digit's unit exceeds it
    return [_to_within(summary[key], errors[key]) for key in keys]


def _remarks(result: dict[str, Any]) -> list[str]:
    labels, remarks = result["parameters"], []
    for name, summary in result["posterior"].items():
        if name in result["unknown_moments"]:
            moment = "mean" if summary["mean"] is None else "standard deviation"
            remarks.append(
                f"The {labels[name]} has a posterior {moment}, but too far up its tail to be "
                "computed; quote its median."
            )
        elif summary["mean"] is None:
            remarks.append(f"The {labels[name]} has no posterior mean: its tail is too heavy.")
        elif summary["sd"] is None:
            remarks.append(f"The {labels[name]} has a very heavy tail; quote its median.")
    if small := [f"the {labels[name]}" for name in result["may_be_zero"]]:
        remarks.append(
            f"T{listed(small)[1:]} may be 0. A central interval never holds 0, so its "
            "lower end is no evidence that the groups differ."
        )
    if free := [f"the {labels[name]}" for name in result["undetermined"]]:
        remarks.append(
            f"The data leave {listed(free)} undetermined: the prior shapes its interval."
        )
    near = [name for name in result["may_be_extreme"] if name not in result["undetermined"]]
    if extreme := [f"the {labels[name]}" for name in near]:
        remarks.append(
            f"T{listed(extreme)[1:]} may be nearer to 1 or -1 than its interval reaches: "
            "at that end, the interval depends on the prior."
        )
    if any(name.startswith("slope_variance") for name in labels) and any(
        name.startswith("between_variance") for name in labels
    ):
        remarks.append(
            "The intercepts vary as shown where every slope's column is 0. Moving that origin "
            "changes their variance and their correlations."
        )
    if result["draw_error"]:
        remarks.append(
            f"The summaries are good to {ACCURACY} in probability. Exact draws are independent, "
            f"and their law is an estimated {result['draw_error']:.1g} from the posterior in total "
            "variation."
        )
    return [paragraph(remark) for remark in remarks]


def _predictions(result: dict[str, Any]) -> list[str]:
    rows, columns = result["predictions"], headings(result["level"])
    columns |= {f"new_{end}": f"new {columns[end]}" for end in ("lower", "upper")}
    cells = [
        [
            str(i),
            *(x if isinstance(x, str) else f"{x:.15g}" for x in row["given"].values()),
            # So that the last digit's unit is over half the error, or two standard errors.
            *(_to_within(row[key], 5 / 3 * (row["errors"][key] or 0)) for key in columns),
        ]
        for i, row in enumerate(rows)
    ]
    response, *others = result["columns"]["response"] or ["response"]
    meaning = (
        f"Each row's expected {'response' if others else response} is summarised first, and the "
        "last interval is for a new observation. These are Monte Carlo estimates from "
        f"{result['prediction_draws']:,} exact draws, each rounded to a power of ten that is at "
        "least twice its standard error."
    )
    shown = table(cells, ["row", *rows[0]["given"], *columns.values()])
    return [shown, paragraph(" ".join([meaning, *result["prediction_notes"]]))]


def fit_text(result: dict[str, Any], most_effects: int | None = None) -> str:
    """From what `Fit.as_dict` returns. Effects past `most_effects` are only counted."""
    level, exact = result["level"], not result["draw_error"]
    reml = result["reml"] | result["reml_derived"]
    columns = headings(level)
    rows = [
        [
            result["parameters"][name],
            *figures(x, level, exact, result["moment_errors"].get(name)),
            _four_digits(reml[name], x),
        ]
        for name, x in result["posterior"].items()
    ]
    parts = [setting(result), table(rows, ["exact posterior", *columns.values(), "REML"])]
    parts += _remarks(result)
    if effects := list((result["effects"] or {}).items()):
        rows = [[label.strip(), *figures(x, level, exact)] for label, x in effects[:most_effects]]
        slopes = tuple(
            f"{name.removeprefix('slope_variance[')[:-1]}="
            for name in result["posterior"]
            if name.startswith("slope_variance[")
        )
        for whose, is_slope in ("group effect", False), ("effect on a slope", True):
            if own := [row for row in rows if row[0].startswith(slopes) == is_slope]:
                parts.append(table(own, [whose, *(x for x in columns.values() if x != "sd")]))
        if len(rows) < len(effects):
            parts.append(f"summary(effects=True) has all {len(effects):,} effects.")
    if result["predictions"]:
        parts += _predictions(result)
    return "\n\n".join(parts)
