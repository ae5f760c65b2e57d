"""Summaries of rows' expected responses and of new observations, by Monte Carlo."""

import math
from typing import Any, NamedTuple

import numpy as np

from vcgibbs.analysis.fit.cases import Cases, given_cases
from vcgibbs.analysis.fit.draws import MAX_VALUES
from vcgibbs.analysis.fit.expected import (
    effect_count,
    effects_of,
    expected,
    parts,
    residual_sds,
)
from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.problem.record import Problem
from vcgibbs.reading.columns import TypedColumns
from vcgibbs.streams import stream
from vcgibbs.wording import listed

COLUMNS = ("mean", "sd", "median", "lower", "upper", "new_lower", "new_upper")
FEWEST, MOST = 4000, 100_000  # draws
WORK = 2e7  # draws × (rows + effects + parameters), about a second's
IN_TAIL = 25  # the fewest draws beyond each end of an interval
ERRORS = 4  # standard errors
UNKNOWN = 0.15  # a standard deviation with this relative error has no digit


class Predictions(NamedTuple):
    """Summaries and their Monte Carlo errors, indexed (row, one of COLUMNS); NaN where unknown."""

    summaries: Array
    errors: Array
    draws: int
    notes: list[str]
    cases: Cases
    table: TypedColumns

    def as_dict(self) -> dict[str, Any]:
        """Its keys in the JSON output of `vcgibbs fit`."""
        table, factors = self.table, self.cases.factors
        given = {name: [x.levels[i] for i in x.codes] for name, x in table.labels.items()}
        given |= {name: x.offsets.tolist() for name, x in table.numbers.items()}

        def named(row: Array) -> dict[str, Any]:
            cells = zip(COLUMNS, row.tolist(), strict=True)
            return {key: None if math.isnan(x) else x for key, x in cells}

        rows = [
            named(self.summaries[i])
            | {
                "errors": named(self.errors[i]),
                "given": {name: column[i] for name, column in given.items()},
                "new_levels": [name for name, x in factors.items() if x.codes[i] >= len(x.old)],
            }
            for i in range(len(table.lines))
        ]
        return {"predictions": rows, "prediction_draws": self.draws, "prediction_notes": self.notes}


def _draw_count(problem: Problem, cases: Cases, level: float) -> int:
    """As many as about a second allows, within FEWEST and MOST, or as the tails need."""
    rows, held = len(cases.x), effect_count(cases) + len(problem.posterior.parameters)
    # Unless the data are held by group, one old level's effect takes the drawing of all.
    all_drawn = problem.design and any(len(x.old) for x in cases.factors.values())
    drawn = sum(map(len, problem.effect_sets.values())) if all_drawn else 0
    count = max(FEWEST, min(MOST, int(round(WORK / (rows + max(held, drawn)), -3))))
    count = max(count, round(2 * IN_TAIL / (1 - level)))
    if count * max(held, rows / 8) > MAX_VALUES:
        raise InputError(
            f"{count:,} draws for {rows:,} rows, with {effect_count(cases):,} effects, are past "
            "the limit; predict fewer rows at a time"
        )
    return count


def _quantiles(draws: Array, levels: list[float]) -> tuple[Array, Array]:
    """Of each row; and their errors, from the order statistics on either side."""
    count, chances, draws = draws.shape[1], np.array(levels), np.sort(draws)
    reach = ERRORS * np.sqrt(chances * (1 - chances) / count)
    low, found, high = (
        draws[:, (count * x).astype(int)] for x in (chances - reach, chances, chances + reach)
    )
    return found, np.maximum(found - low, high - found)


def _moment_orders(problem: Problem, cases: Cases) -> Array:
    """A row has the tails of each variance but those of the factors in which its level is known."""
    orders, found = problem.posterior.moment_orders(), np.full(len(cases.x), np.inf)
    for each in (x for x in problem.posterior.parameters if x.is_variance):
        own = cases.factors.get(each.factor)
        is_known = own.codes < len(own.old) if own else False
        found = np.where(is_known, found, np.minimum(found, 2 * orders[each.name]))
    return found


@np.errstate(all="ignore")  # a row may have no spread, or too much to square
def _moments(draws: Array, orders: Array) -> tuple[Array, Array]:
    """The mean and standard deviation of each row, and their errors."""
    mean, sd, unit = draws.mean(1), draws.std(1), ERRORS / math.sqrt(draws.shape[1])
    relative = np.nan_to_num(unit * np.square((draws - mean[:, None]) / sd[:, None]).std(1) / 2)
    is_known = np.column_stack([orders > 1, (orders > 2) & (relative < UNKNOWN)])
    known = np.where(is_known & np.isfinite(sd)[:, None], 1, np.nan)
    return known * np.column_stack([mean, sd]), known * np.column_stack([unit * sd, relative * sd])


def _notes(problem: Problem, cases: Cases) -> list[str]:
    notes = []
    for name in problem.levels:
        own, called = cases.factors.get(name), name
        if len(problem.levels) == 1:
            called = ":".join(problem.columns.group) or name
        if not own:
            notes.append(f"The rows name no level of {called}, so they get no effect of it.")
        elif own.new:
            some = [*map(repr, own.new[:4]), *[f"{len(own.new) - 4:,} more"] * (len(own.new) > 4)]
            notes.append(f"New in {called}, and so with a fresh effect: {listed(some)}.")
    if problem.errors and cases.errors is None:
        notes.append(f"A new observation needs its standard error, {problem.errors.name!r}.")
    return notes


def predict(problem: Problem, rows: Any, level: float, seed: int, **reading: Any) -> Predictions:
    """`Fit.predict` explains the arguments."""
    cases, table = given_cases(problem, rows, **reading)
    count, rng = _draw_count(problem, cases, level), stream(seed, "predictions")
    values = np.ascontiguousarray(problem.posterior.draw(count, rng).T)
    effects, orders = effects_of(problem, cases, values, rng), _moment_orders(problem, cases)
    ends, found = [(1 - level) / 2, (1 + level) / 2], np.full((2, len(orders), 7), np.nan)
    noise = rng.standard_normal(count)  # one set serves, since each row is summarised alone
    for part in parts(len(orders), count):
        draws = expected(cases, values, effects, part)
        found[:, part, :2] = _moments(draws, orders[part])
        found[:, part, 2:5] = _quantiles(draws, [0.5, *ends])
        if (sds := residual_sds(problem, cases, values, part)) is not None:
            found[:, part, 5:] = _quantiles(draws + sds * noise, ends)
    return Predictions(found[0], found[1], count, _notes(problem, cases), cases, table)
