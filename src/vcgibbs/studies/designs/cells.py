"""The designs that the config sweeps, as data."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.design import Design, Term
from vcgibbs.model.mixed.balanced import (
    Balanced,
    Covariate,
    crossed,
    equicorrelated,
    nested,
    with_slopes,
)
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.streams import stream

FRESH = "fresh"  # begins the names of designs that are drawn from the seed
MOST_THINNED = 5000  # levels, each of whose effects is stored
FEWEST_CHILDREN = 2  # with slopes; the order is a guide only well above 1
Effort = Mapping[str, float]  # by sampler, a multiple of the dispersed start's pairs and work
# Fast samplers alone would flatter the closed form, so the slow ones get the work to be run.
FRESH_EFFORT = {"mu_plus_b": 2.0, "non_centred": 3.0}


class DesignCell(NamedTuple):
    """One data set.

    Attributes:
        design: The name of its sweep.
        K: The levels of the first factor.
        M: Those of the second, in each group if it is nested. It is 1 if there is none.
        J: The observations in each of the smallest groups.
        variances: Each factor's, or with slopes each column's, and last the residual one;
            if empty, all are 1.
        third: If nested, the groups in each subgroup; 0 if there is no third level.
        per_level: If crossed, the cells that each level keeps, at random; 0 keeps them all.
        d: The effects that a group has: its intercept, and d − 1 random slopes.
        correlation: Of every two of those.
    """

    design: str
    layout: str
    K: int
    M: int
    J: int
    variances: tuple[float, ...] = ()
    third: int = 0
    interaction: bool = False
    covariate: Covariate | None = None
    per_level: int = 0
    d: int = 1
    correlation: float = 0.0

    @property
    def seeded(self) -> bool:
        """Whether another seed gives another design, or other data."""
        return self.design.startswith(FRESH) or self.per_level > 0


def _fresh(number: int, seed: int) -> DesignCell:
    """A cell that nobody saw while the closed form was being built."""
    rng, layout = stream(seed, "fresh cell", number), ("nested", "crossed")[number % 2]
    lows, highs = ([1e4, 3, 3], [1e12, 30, 30]) if layout == "nested" else ([10, 10, 1], [30] * 3)
    K, M, J = (round(x) for x in np.exp(rng.uniform(np.log(lows), np.log(highs))))
    first, second = np.exp(rng.uniform(-1, 1, 2)).round(2).tolist()
    J = J if layout == "nested" else 1
    return DesignCell(f"{FRESH}_{layout}", layout, K, M, J, (first, second, 1.0))


def _swept(sweep: Mapping[str, Any]) -> Iterator[DesignCell]:
    """Each K with each value of the other lists. Without M, a crossed design is square."""
    rest = {key: value for key, value in sweep.items() if key not in ("K", "effort")}
    rest["variances"] = tuple(rest.get("variances", ()))
    for K in sweep["K"]:
        usual = {"M": K if sweep["layout"] == "crossed" else 1, "J": 1, "d": 1, "correlation": 0.0}
        for values in itertools.product(*(sweep.get(key, [x]) for key, x in usual.items())):
            yield DesignCell(K=K, **rest | dict(zip(usual, values, strict=True)))


def cells_of(
    sweeps: Sequence[Mapping[str, Any]], fresh: int, seed: int
) -> dict[DesignCell, Effort]:
    """Each cell of the sweeps once, and then the fresh ones."""
    listed = {cell: sweep.get("effort", {}) for sweep in sweeps for cell in _swept(sweep)}
    return listed | {_fresh(number, seed): FRESH_EFFORT for number in range(fresh)}


def _thinned(cell: DesignCell, variances: Sequence[float], seed: int) -> Design:
    """Simulated rows. Each level of a meets `per_level` different levels of b, and conversely."""
    rng, K = stream(seed, "thinned", cell.K, cell.per_level), cell.K
    partners = np.empty((0, K), int)
    while len(partners) < cell.per_level:
        drawn = rng.permutation(K)
        while len(clashes := np.flatnonzero((partners == drawn).any(axis=0))):
            swap = [clashes[0], rng.integers(K)]
            drawn[swap] = drawn[swap[::-1]]
        partners = np.vstack([partners, drawn])
    codes = [np.tile(x, cell.J) for x in (np.tile(np.arange(K), cell.per_level), partners.ravel())]
    y = rng.normal(0, math.sqrt(variances[2]), len(codes[0]))
    y += sum(rng.normal(0, math.sqrt(v), K)[x] for v, x in zip(variances, codes, strict=False))
    levels = list(map(str, range(K)))
    factors = tuple(Term(name, levels, x) for name, x in zip("ab", codes, strict=True))
    return Design(y, 0.0, np.ones((len(y), 1)), (INTERCEPT,), factors)


def _levels(cell: DesignCell) -> list[int]:
    return [count for count in (cell.K, cell.M, cell.third) if count > 1]


def variances_of(cell: DesignCell) -> tuple[float, ...]:
    """Each factor's or column's, and last the residual one."""
    return cell.variances or (1.0,) * (len(_levels(cell)) + cell.interaction + cell.d)


def _check(cell: DesignCell, variances: Sequence[float]) -> None:
    nesting = cell.layout == "nested"
    if cell.d > 1 and (not nesting or cell.M > 1 or cell.covariate):
        raise InputError("d needs the layout nested, and does not go with M or covariate")
    if cell.d > 1 and len(variances) != cell.d + 1:
        raise InputError(f"give {cell.d + 1} variances: of each column and the residual")
    if cell.correlation and cell.d == 1:
        raise InputError("correlation needs a d of 2 or more")
    if cell.third and not (nesting and cell.M > 1):
        raise InputError("third needs the layout nested, and M")
    if (cell.interaction or cell.per_level) and nesting:
        raise InputError("interaction and per_level need the layout crossed")
    if cell.per_level and (cell.interaction or cell.covariate or cell.M != cell.K):
        raise InputError("per_level does not go with interaction, covariate or M")
    if cell.per_level and not 2 * cell.per_level <= cell.K <= MOST_THINNED:
        raise InputError(f"with per_level, K must be from twice that to {MOST_THINNED:,}")
    if cell.per_level and len(variances) != 3:
        raise InputError("give 3 variances: of a, b and the residual")


def data_of(cell: DesignCell, seed: int) -> Balanced | Design:
    """It raises InputError for a cell that cannot be built."""
    variances = variances_of(cell)
    _check(cell, variances)
    if cell.per_level:
        return _thinned(cell, variances, seed)
    if cell.d > 1:
        return with_slopes(cell.K, cell.J, variances, cell.correlation)
    if cell.layout == "nested":
        return nested(_levels(cell), cell.J, variances, cell.covariate)
    return crossed(_levels(cell), cell.J, variances, cell.covariate, interaction=cell.interaction)


def _in_place_of_J(cell: DesignCell) -> float:
    """With slopes: the smaller of J / d and half the least eigenvalue of Z′Z Σ / σe²."""
    *variances, within = variances_of(cell)
    least = np.linalg.eigvalsh(equicorrelated(variances, cell.correlation))[0]
    return cell.J * min(1 / cell.d, float(least) / within / 2)


def order_of(cell: DesignCell) -> float:
    """1 + log(the most levels) / log(the fewest children of a level): Rosenthal's, generalised.

    It is NaN for slopes whose covariance is so near to singular that they have no such order.
    """
    if cell.d > 1:
        most, fewest = cell.K, _in_place_of_J(cell)
        if round(fewest, 9) < FEWEST_CHILDREN:
            return math.nan
    elif cell.layout == "nested":
        most, fewest = math.prod(_levels(cell)), min([*_levels(cell)[1:], cell.J])
    elif cell.interaction:
        most, fewest = cell.K * cell.M, min(cell.K, cell.M, cell.J)
    else:
        most, fewest = max(cell.K, cell.M), (cell.per_level or min(cell.K, cell.M)) * cell.J
    return 1 + math.log(most) / math.log(fewest)
