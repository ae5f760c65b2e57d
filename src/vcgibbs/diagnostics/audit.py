"""Are these chains' draws those of the exact posterior? docs/audit.md has the method."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from vcgibbs.diagnostics.arrival import distance_bounds, far_out, late_start
from vcgibbs.diagnostics.frequencies import NEGLIGIBLE, REJECT, Frequencies, compare
from vcgibbs.diagnostics.movement import covers_little, is_stuck
from vcgibbs.diagnostics.quantities import DENSITY, effect_name, quantities, wide_terms
from vcgibbs.diagnostics.recording import blurring, definite, rounding, shows_order
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.digits import last_place
from vcgibbs.model.data import Array

LARGEST_HIDDEN = 0.1  # the error in a probability that `consistent` must rule out
FEWEST_DRAWS = 10  # in a chain; with fewer, one cannot tell whether it moves
COARSEST = 0.05  # a parameter is not judged if its last digit covers more probability
SUSPECT = 0.05  # the level at which a far draw is discarded, or else raises a doubt

Values = Mapping[str, Array]  # each quantity, indexed (chain, draw)


class Judgement(NamedTuple):
    """The verdict on some chains.

    Attributes:
        verdict: consistent, inconsistent or inconclusive.
        first: The first draw judged: for consistent chains, the number to discard.
        values: Each quantity that was judged, at every draw.
        off: The quantities that are wrong or in doubt, each alone or as a pair.
        obstacle: If inconclusive: stuck, rounded, unordered, unexplained, too_short or incomplete.
        hidden: An upper confidence limit on the error in the probability of any event tested.
        far: The share of the judged draws that the posterior could not have produced.
        slack: The most that rounding may have moved a probability.
        memory: Only from exact starts: by quantity, the correlation of the first and last draws.
        off_in_spread: From exact starts, the pairs whose second's spread depends wrongly on the
            first.
        off_at_first: From exact starts, whether the first draw is already shown to be wrong.
        zeros: The correlations that are 0 in every draw.
    """

    verdict: str
    first: int
    values: Values
    off: tuple[tuple[str, ...], ...] = ()
    obstacle: str | None = None
    hidden: float | None = None
    far: float = 0.0
    slack: float = 0.0
    memory: Mapping[str, float] | None = None
    off_in_spread: tuple[tuple[str, ...], ...] = ()
    off_at_first: bool = False
    zeros: tuple[str, ...] = ()


def _from(values: Values, first: int) -> Values:
    return {name: each[:, first:] for name, each in values.items()}


def _persists(kept: Frequencies, late: Frequencies) -> bool:
    """Is the worst doubted error still there in the second half? That of a start fades."""
    worst = np.abs(kept.errors * kept.doubted).argmax()
    return bool(kept.doubted.any() and late.errors[worst] / kept.errors[worst] > 0.6)


def _last_seen_away(reference: Reference, values: Values, slack: float) -> int:
    """The draws that pass before the last sign, at any one draw, that a chain has not arrived."""
    away = distance_bounds(reference, values, slack) > 0
    for marks in far_out(reference, values, SUSPECT).values():
        away |= marks.any(axis=0)
    return max(len(np.trim_zeros(away[: len(away) // 2], "b")), late_start(reference, values))


def _obstacle(
    reference: Reference, values: Values, kept: Frequencies, ordered: bool
) -> tuple[str | None, tuple[tuple[str, ...], ...]]:
    """What keeps draws that are not rejected from being consistent, and the quantities at fault."""
    if next(iter(values.values())).shape[1] < FEWEST_DRAWS:
        return "too_short", ()
    laws = reference.laws
    judged = [name for name in values if laws[name].quantity.kind == "parameter"]
    if stuck := tuple((name,) for name in judged if is_stuck(laws[name], values[name])):
        return "stuck" if ordered else "unordered", stuck
    if slow := tuple((name,) for name in judged if covers_little(laws[name], values[name])):
        return "too_short" if ordered else "unordered", slow
    far = tuple((name,) for name in far_out(reference, values, SUSPECT))
    if off := kept.among(kept.doubted) + far:
        return "unexplained" if ordered else "unordered", off
    return "too_short" if kept.hidden > LARGEST_HIDDEN else None, ()


def _judge(reference: Reference, values: Values, slack: float, ordered: bool) -> Judgement:
    """The second half can reject the draws. If it does not, find the least to discard."""
    draws = next(iter(values.values())).shape[1]
    half = draws // 2
    late = compare(reference, _from(values, half), slack, ordered)
    far = far_out(reference, _from(values, half), REJECT)
    if far or late.rejected.any():
        off = late.among(late.rejected)
        if not any(len(x) == 2 or reference.laws[x[0]].quantity.kind == "parameter" for x in off):
            off = late.among(late.doubted)  # these say which parameters are behind it
        share = float(np.any(list(far.values()), axis=0).mean()) if far else 0.0
        return Judgement(
            "inconsistent", half, values, tuple(dict.fromkeys([*off, *zip(far)])), far=share
        )

    # A start goes on mattering after it can last be seen, so allow it as long again.
    away = _last_seen_away(reference, values, slack)
    least = min(2 * away, half)
    hopeful = (draws // 8, draws // 4) if late.hidden < 2 * LARGEST_HIDDEN else ()
    for first in sorted({max(least, n) for n in (0, *hopeful, half)}):
        rest = _from(values, first)
        kept = late if first == half else compare(reference, rest, slack, ordered)
        obstacle, off = _obstacle(reference, rest, kept, ordered)
        if obstacle is None and away > half:
            obstacle, off = "unexplained", ((DENSITY,),)
        if obstacle is None:
            return Judgement("consistent", first, values, hidden=kept.hidden)
        if _persists(kept, late):
            if kept.rejected.any():
                return Judgement("inconsistent", first, values, kept.among(kept.rejected))
            break
    return Judgement("inconclusive", first, values, off, obstacle, kept.hidden)


def _unrounded(reference: Reference, written: Array, blur: Values) -> tuple[Array, Array]:
    """The draws moved inwards by their rounding; and by parameter, the probability that covers."""
    parameters, laws = reference.posterior.parameters, reference.laws
    draws, covered = written.copy(), np.zeros(len(parameters))
    for i, each in enumerate(parameters):
        if not np.isnan(draws[0, 0, i]):
            draws[..., i], covered[i] = rounding(laws[each.name], draws[..., i])
        if each.name in blur:
            draws[..., i], share = blurring(laws[each.name], draws[..., i], blur[each.name])
            covered[i] = max(covered[i], share)
    for name, places in wide_terms(parameters).items():
        if not np.isnan(draws[0, 0, places]).any():
            moved = np.abs(draws[..., places] - written[..., places]).sum(-1)
            reach = moved + sum(
                blur.get(parameters[i].name, 0) + last_place(written[..., i], written[..., i])
                for i in places
            )
            draws[..., places], share = definite(laws[name], draws[..., places], reach)
            covered[places] = np.maximum(covered[places], share)
    return draws, covered


def judge_recorded(
    reference: Reference,
    draws: Array,
    effects: Mapping[str, Array],
    blur: Values,
    judge: Callable[[Values, float], Judgement],
) -> Judgement:
    """Apply `judge` to what was saved with enough digits, and to the slack that rounding needs.

    Draws that lack a parameter, or its digits, can be wrong but not consistent.
    """
    posterior, laws = reference.posterior, reference.laws
    pairs = [(i, x.name) for i, x in enumerate(posterior.parameters) if x.kind == "correlation"]
    zeros = [name for i, name in pairs if not draws[..., i].any()]
    draws, shares = _unrounded(reference, draws, blur)
    draws[..., shares > COARSEST] = np.nan
    coarse = [(posterior.parameters[i].name,) for i in np.flatnonzero(shares > COARSEST)]
    slack = float(shares[shares <= COARSEST].max(initial=0))
    found = quantities(posterior, draws, {} if coarse else effects, reference.levels)
    # A group's mean can be known to more digits than μ is. Then its effects are not judged.
    sets = [x for x in posterior.parameters if x.kind == "between" and x.term in effects]
    firsts = [effect_name(each, reference.levels[each.term][0]) for each in sets]
    covered = max((rounding(laws[x], found[x].values)[1] for x in firsts if x in found), default=0)
    if covered > max(slack, NEGLIGIBLE):
        found = quantities(posterior, draws, {}, {})
    else:
        slack = max(slack, covered)
    values = {name: each.values for name, each in found.items()}
    judged = [each.name for each in posterior.parameters if each.name in values]
    if not judged:
        obstacle = "rounded" if coarse else "incomplete"
        return Judgement("inconclusive", 0, {}, tuple(coarse), obstacle, 1.0)
    judgement = judge(values, slack)._replace(slack=slack)
    if zeros := [name for name in zeros if name in values]:
        # The posterior puts no mass on one value, however slowly a right chain may move.
        shown = judgement.off if judgement.verdict == "inconsistent" else ()
        off = tuple(dict.fromkeys([*zip(zeros), *shown]))
        return judgement._replace(
            verdict="inconsistent", off=off, obstacle=None, hidden=None, zeros=tuple(zeros)
        )
    if coarse and judgement.verdict != "inconsistent":
        return judgement._replace(verdict="inconclusive", off=tuple(coarse), obstacle="rounded")
    if len(judged) < len(posterior.parameters) and judgement.verdict == "consistent":
        return judgement._replace(verdict="inconclusive", obstacle="incomplete")
    return judgement


def judge_draws(
    reference: Reference,
    draws: Array,
    effects: Mapping[str, Array] | None = None,
    ordered: bool = True,
    blur: Values | None = None,
) -> Judgement:
    """Judge draws indexed (chain, draw, parameter). At most half are put down to a start.

    Args:
        reference: Of the posterior, with the levels of any factor whose effects are given.
        draws: In the data's units. A parameter that was not recorded is NaN.
        effects: By set, `g` or `x|g`, indexed (chain, draw, level).
        ordered: False if the rows of a single chain may have been shuffled.
        blur: For parameters worked out from rounded variables, how far each draw may be off.
    """

    def judge(values: Values, slack: float) -> Judgement:
        laws = reference.laws
        parameters = [name for name in values if laws[name].quantity.kind == "parameter"]
        in_order = ordered or any(shows_order(laws[x], values[x][0]) for x in parameters)
        return _judge(reference, values, slack, in_order)

    return judge_recorded(reference, draws, effects or {}, blur or {}, judge)
