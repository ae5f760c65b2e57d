"""An audit's text, for the terminal and the notebook, from the dictionary that --json prints."""

from statistics import NormalDist
from typing import Any

from vcgibbs.analysis.text import paragraph, printable, setting, table
from vcgibbs.diagnostics.audit import FEWEST_DRAWS, LARGEST_HIDDEN
from vcgibbs.diagnostics.exact_starts import FEWEST_CHAINS
from vcgibbs.diagnostics.frequencies import NEGLIGIBLE
from vcgibbs.diagnostics.quantities import DENSITY
from vcgibbs.wording import listed, rounded, several

Result = dict[str, Any]
MOST_FAULTS, MOST_ROWS = 3, 20  # that are spelled out; the JSON has them all
CAUSES = {
    "not_arrived": "This looks like chains that have not arrived: they are still drifting, "
    "disagree, or are trapped. Run them for longer, or start them nearer.",
    "region_not_visited": "This looks like a region that the chains never visit, or hardly ever, "
    "since elsewhere they fit much better. Try another parameterisation. A prior that rules the "
    "region out would look the same.",
    "impossible_draws": "The other draws fit much better, so look for a numerical fault in the "
    "sampler, a restart, or a damaged file.",
    "other_model": "This looks like another model or prior, since the chains have settled, but on "
    "another law. Check the data, the model, how its categories are coded, the prior, which "
    "variable is which, and whether each is a variance, a standard deviation or a precision. A "
    "biased sampler would look the same.",
    "no_correlation": "This looks like a model that leaves out {}. Bambi, MCMCglmm's idh() and a "
    "double bar all do. To audit that model, write its term with a double bar, as in (x||g). If "
    "the program does have the correlation, save it too.",
    "stuck": "A chain is stuck: it keeps to a small part of the posterior, or repeats one value "
    "for a long stretch.",
    "unexplained": "The draws differ from the posterior by more than their own error bars allow, "
    "but a correct sampler with steps like theirs could do that by chance. Run it for longer, or "
    "run more chains.",
    "unordered": "Nothing numbers these rows, and they are not plainly one chain in order, so they "
    "may have been shuffled, as R2jags does, or interleaved. Then nothing tells how far right "
    "draws could stray. Save each chain in order, with the columns chain and draw.",
    "too_short": "The run is too short to judge.",
    "wrong_kernel": "The sampler's kernel is wrong: it does not keep this posterior, and a longer "
    "run will not help. Check the step that draws the quantity named first, since its error "
    "spreads to the rest; and that the sampler has the data and the prior above. This takes it "
    "that each chain began at an exact draw of its own, and has its own random numbers.",
}
IMPROPER = (
    "Draws do that when their prior gives no posterior at all, or all but none. MCMCglmm's default "
    "prior, 1/variance, gives none: it puts infinite mass near 0, so the chain has nothing to "
    "converge to, however long it runs. Give the program a proper prior, and audit with that."
)
RSTANARM = (
    "The prior that rstanarm uses cannot be stated here: under decov(), a factor's standard "
    "deviation is a multiple of the residual one, and our priors are independent. So its right "
    "draws may differ from this posterior, most of all in the variance of a factor with few levels."
)


def _figure(value: float, sign: str = "") -> str:
    """To two decimals, unless a chain has run away."""
    return f"{value:{sign}z,.2f}" if abs(value) < 1e6 else rounded(value)


def _the(result: Result, names: list[str]) -> str:
    labels = result["parameters"] | result["labels"]
    shown = [f"the {printable(labels[name])}" for name in names[:MOST_ROWS]]
    return listed(shown + [f"{len(names) - MOST_ROWS:,} more"] * (len(names) > MOST_ROWS))


def _what_was_read(result: Result) -> str:
    read = ", ".join(
        printable(role) if role == name else f"{name!r} as {printable(role)}"
        for role, name in result["names"].items()
    )
    size = f"{several(result['chains'], 'chain')} of {several(result['length'], 'draw')}"
    source = f" in {result['program']}'s names" if result["program"] else ""
    copies = [f"Left out as copies of another chain: {result['copies']:,}."] * bool(
        result["copies"]
    )
    return " ".join([f"Draws: {size}{source}, with {read}.", *copies, *result["matching"]])


def _fault(result: Result, name: str) -> str:
    """Only what is wrong with it: a median or a spread that is right is not mentioned."""
    shift, spread, error = (result["findings"][name][key] for key in ("shift", "spread", "error"))
    side = "high" if shift > 0 else "low"
    parts = [
        *[f"its median is {_figure(abs(shift))} posterior standard deviations too {side}"]
        * (abs(shift) >= 0.05),
        *[f"its spread is {rounded(spread)} times the right one"] * (abs(spread - 1) >= 0.05),
        f"a probability is wrong by {error:.2g}",
    ]
    return f"T{_the(result, [name])[1:]} is off: {listed(parts)}."


def _unvisited(result: Result, names: list[str]) -> list[str]:
    mass, side, name = max(
        (result["findings"][name][f"unvisited_{side}"], side, name)
        for name in names
        for side in ("below", "above")
    )
    where = f"{side} every draw of {_the(result, [name])}"
    return [f"Of the posterior, {mass:.0%} lies {where}."] if 0.01 <= mass < 0.995 else []


def _dependence(result: Result, pair: Result) -> str:
    first, second = (_the(result, [name]) for name in pair["parameters"])
    shares = f"in {pair['frequency']:.1%} of the draws, where {pair['probability']:.1%} is right"
    if not pair["of_spread"]:
        return (
            f"The dependence of {first} and {second} is off: they are on the same side of their "
            f"medians {shares}."
        )
    return (
        f"The spread of {second} depends wrongly on {first}, as when a step uses an old value of "
        f"it: the one is outside its quartiles just when the other is above its median {shares}."
    )


def _faults(result: Result) -> list[str]:
    """What is wrong with the parameters; or, if each looks right, with their joint law."""
    found = result["findings"]
    off = sorted((x for x in found if found[x]["off"]), key=lambda x: -found[x]["error"])
    far = []
    if share := result["impossible"]:
        far = [
            f"The posterior could not have produced {rounded(100 * share)}% of the draws judged."
        ]
    if result["cause"] == "impossible_draws":
        off = [name for name in off if found[name]["error"] > 2 * share]
    own = [name for name in off if name in result["parameters"]]
    # The density says that something is wrong, and not what.
    pairs = sorted(result["dependences"], key=lambda each: DENSITY in each["parameters"])
    if pairs and result["cause"] != "impossible_draws":
        gap = abs(pairs[0]["frequency"] - pairs[0]["probability"])
        # A wrong dependence spoils the margins at later draws, but by less.
        if not own or (result["exact_starts"] and gap > found[own[0]]["error"]):
            return [*far, _dependence(result, pairs[0])]
    off = own or off
    said = [_fault(result, name) for name in off[:MOST_FAULTS]]
    more = [f"So too: {_the(result, off[MOST_FAULTS:])}."] if off[MOST_FAULTS:] else []
    return [*far, *said, *more, *(_unvisited(result, off) if off else [])]


def _distance(result: Result) -> list[str]:
    bounds = result["distance_lower"] or []
    away = [draw for draw, bound in enumerate(bounds, 1) if bound > 0.01]
    if not away:
        return []
    first, last = away[0], away[-1]
    still = f", and still {bounds[last - 1]:.2f} at draw {last:,}" * (last > first)
    return [
        f"With {result['confidence']:.0%} confidence the chains' law is at least "
        f"{bounds[first - 1]:.2f} from the posterior in total variation at draw {first:,}{still}."
    ]


def _agreement(result: Result) -> str:
    first, hidden = result["first_judged"], result["hidden_error"]
    discard = f"the first {first:,} of each chain" if first else "none"
    shift = 2 * NormalDist().inv_cdf((1 + hidden) / 2)
    return (
        f"Draws to discard: {discard}. The rest agree with the exact posterior, but an error of up "
        f"to {hidden:.3f} could still hide, as from a shift of {shift:.2f} posterior standard "
        "deviations. That is in the probability that a quantity below is under one of nine "
        "quantiles, or that two parameters are on the same side of their medians; other events "
        "were not tested. This does not prove convergence."
    )


def _off(result: Result) -> str:
    return _the(result, [name for name, each in result["findings"].items() if each["off"]])


def _kernel_passes(result: Result) -> str:
    name = max(result["memory"], key=result["memory"].get)
    return (
        "The sampler kept the posterior's law at every draw, but an error of up to "
        f"{result['hidden_error']:.3f} in a probability could still hide; more chains would "
        "narrow that. The correlation of the last draw with the first is at most "
        f"{_figure(result['memory'][name])}, for {_the(result, [name])}; the nearer that is to 1, "
        "the less of a fault has had time to show. This does not test whether the sampler reaches "
        "the posterior from elsewhere, or how fast."
    )


def _why_kernel_is_untested(result: Result) -> list[str]:
    if result["chains"] < FEWEST_CHAINS:
        return [
            f"A test from exact starts needs {FEWEST_CHAINS} chains, and thousands are better. "
            "Audit a few long chains without --exact-starts."
        ]
    if result["cause"] == "unexplained":
        return ["There are signs of a fault, but no proof. Run more chains.", *_faults(result)]
    idle = "A sampler that does nothing keeps the posterior too"
    if result["length"] == 1:
        return [f"{idle}, and one draw cannot show that it moves. Save the start and each draw."]
    if result["cause"] == "stuck":
        return [f"No chain ever moves {_off(result)}. {idle}, so look for a step that is missing."]
    if any(each["off"] for each in result["findings"].values()):
        return [
            f"No fault was found, but the chains have hardly moved {_off(result)}. {idle}, so run "
            "them for longer."
        ]
    hidden = result["hidden_error"]
    return [f"An error of {hidden:.2f} in a probability could hide. Run more chains."]


def _why_inconclusive(result: Result) -> list[str]:
    cause, hidden = result["cause"], result["hidden_error"]
    if cause == "incomplete":
        return [f"The draws that were given agree with the posterior, to within {hidden:.3f}."]
    if cause == "rounded":
        which = _the(result, result["rounded"])
        return [f"The draws of {which} have too few digits for so narrow a posterior."]
    if result["exact_starts"]:
        return _why_kernel_is_untested(result)
    if cause == "stuck":
        return [CAUSES[cause], f"It shows in {_off(result)}."]
    if cause != "too_short":
        return [CAUSES[cause], *_faults(result)]
    if hidden > LARGEST_HIDDEN:
        slack = result["rounding_error"]
        digits = [f"Rounding alone may move one by {slack:.2f}, so save more digits too."]
        hiding = f"An error of {hidden:.2f} in a probability could hide in it."
        return [CAUSES[cause], hiding, *digits * (slack > NEGLIGIBLE)]
    if any(each["off"] for each in result["findings"].values()):
        return [CAUSES[cause], f"Some chains have seen little of the range of {_off(result)}."]
    return [CAUSES[cause], f"Each chain needs {FEWEST_DRAWS} draws after those discarded."]


def conclusion(result: Result) -> list[str]:
    """Paragraphs, of which the first opens with the verdict."""
    verdict, cause = result["verdict"], result["cause"]
    of_prior = [RSTANARM] if result["program"] == "rstanarm" else []
    if verdict == "consistent":
        passed = _kernel_passes(result) if result["exact_starts"] else _agreement(result)
        return [f"Verdict: consistent. {passed}", *of_prior, *_distance(result)]
    reasons = _faults(result) if verdict == "inconsistent" else _why_inconclusive(result)
    found = [" ".join([f"Verdict: {verdict}.", *reasons])]
    if result["collapsed"]:
        found += [f"Draws of {_the(result, result['collapsed'])} sink towards 0. {IMPROPER}"]
    if cause == "no_correlation" or (result["uncorrelated"] and cause == "wrong_kernel"):
        found += [CAUSES["no_correlation"].format(_the(result, result["uncorrelated"]))]
    elif cause == "wrong_kernel" or (verdict == "inconsistent" and not result["collapsed"]):
        found += [CAUSES[cause]]
    if result["off_at_first"]:
        found += [
            "The first draw is off already. If that is the start itself, the kernel is not to "
            "blame: check how the starts were drawn, and which variable is which."
        ]
    if verdict != "consistent" and result["chains"] >= FEWEST_CHAINS and not result["exact_starts"]:
        found += ["If each chain began at an exact draw, say so with --exact-starts."]
    if result["missing"]:
        found += [
            f"Not checked, as no variable was named: {_the(result, result['missing'])}. Name each "
            "with --name; if the program's model has no such parameter, it is another model."
        ]
    if result["recoded"]:
        found += [
            f"Not checked, as the draws have another coding: {_the(result, result['recoded'])}."
        ]
    may_be_prior = cause in ("other_model", "region_not_visited", "wrong_kernel")
    if result["default_parts"] and may_be_prior and not of_prior:
        options = listed(f"--{part}" for part in result["default_parts"])
        found += [f"Is the prior above your program's? Give that with {options}."]
        if result["program"] == "MCMCglmm" and not result["collapsed"]:
            found[-1] += " MCMCglmm's own default, 1/variance, has no posterior to compare with."
    return found + of_prior + _distance(result)


def _table(result: Result) -> list[str]:
    found = result["findings"]
    shown = sorted(found, key=lambda x: (not found[x]["off"], x not in result["parameters"]))
    rows = [
        [
            printable(result["labels"][name]),
            _figure(x["shift"], "+"),
            _figure(x["spread"]),
            f"{x['error']:.3f}",
        ]
        for name, x in found.items()
        if name in shown[:MOST_ROWS]
    ]
    headers = [f"from draw {result['first_judged'] + 1:,}", "shift (sd)", "spread", "worst error"]
    fisher = ", and correlations as Fisher's z" * any("correlation[" in name for name in found)
    note = f"Variances are compared as logarithms{fisher}. The error is in a probability."
    if any(name.startswith(("effect[", "slope[")) for name in found):
        note += " Of the single effects, only the one that fits worst is shown."
    if len(found) > MOST_ROWS:
        note += f" The JSON has {len(found) - MOST_ROWS:,} more quantities."
    return [table(rows, headers), paragraph(note)] if rows else []


def audit_text(result: Result) -> str:
    """The data and the prior, how the draws were read, the verdict, and each quantity."""
    paragraphs = map(paragraph, [_what_was_read(result), *conclusion(result)])
    return "\n\n".join([setting(result), *paragraphs, *_table(result)])
