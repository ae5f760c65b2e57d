"""The exact posterior of a user's data: summaries, effects and draws."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from vcgibbs.analysis.fit.text import fit_text, headings
from vcgibbs.errors import InputError
from vcgibbs.model.data import Groups
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import reported, sd_of
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.problem.conflicts import may_be_zero
from vcgibbs.problem.description import describe
from vcgibbs.problem.posing import LawChoice, PriorChoice, data_alone, read_problem
from vcgibbs.problem.record import Problem
from vcgibbs.reading.options import ReadingOptions, with_reading_arguments

if TYPE_CHECKING:
    import pandas as pd
    import xarray
    from matplotlib.figure import Figure

MAX_LEVEL = 0.9999  # further out the quadrature's cells are too coarse
EFFECT_COLUMNS = ("mean", "q025", "median", "q975", "lower", "upper")


class Fit(NamedTuple):
    """The exact posterior.

    Attributes:
        posterior: A summary of each variance, standard deviation, coefficient and share, by name.
        effects: On request, a summary of each effect: by its label, or with several factors by
            `factor=label`.
        level: The probability between each summary's `lower` and `upper`.
        may_be_zero: The variances that the posterior, or the data alone, cannot tell from 0.
        reml: The restricted maximum likelihood estimate of each variance and coefficient.
    """

    problem: Problem
    posterior: dict[str, Summary]
    effects: dict[str, dict[str, float | None]] | None
    level: float
    may_be_zero: list[str]
    reml: dict[str, float]

    @property
    def groups(self) -> Groups | None:
        """The groups' labels, sizes and means, if the model is one factor and an intercept."""
        return self.problem.groups

    @property
    def between_may_be_zero(self) -> bool:
        """May any factor's variance be 0?"""
        return bool(self.may_be_zero)

    def as_dict(self) -> dict[str, Any]:
        """The JSON output of `vcgibbs fit`."""
        errors = self.problem.posterior.moment_errors()
        return describe(self.problem) | {
            "level": self.level,
            "posterior": {name: summary._asdict() for name, summary in self.posterior.items()},
            "moment_errors": {
                name: {key: None if x == math.inf else x for key, x in each._asdict().items()}
                for name, each in errors.items()
            },
            "unknown_moments": [name for name, each in errors.items() if math.inf in each],
            "reml": self.reml,
            "effects": self.effects,
            "between_may_be_zero": self.between_may_be_zero,
            "may_be_zero": self.may_be_zero,
            "draw_error": float(self.problem.posterior.error),
        }

    def summary(self, effects: bool = False) -> "pd.DataFrame":
        """A row a parameter, or with `effects` a row a group. What does not exist is NaN.

        With several factors, the rows of effects are indexed by factor and group.
        """
        import pandas as pd

        levels = self.problem.levels
        if not effects:
            rows: Mapping[str, Any] = {name: x._asdict() for name, x in self.posterior.items()}
            index = pd.Index(list(rows), name="parameter")
        else:
            rows = self.effects or _effects(self.problem, self.level)
            pairs = [(factor, label) for factor in levels for label in levels[factor]]
            index = pd.MultiIndex.from_tuples(pairs, names=["factor", "group"])
            index = index if len(levels) > 1 else index.droplevel("factor")
        table = pd.DataFrame(list(rows.values()), index, dtype=float)
        columns = {key: name for key, name in headings(self.level).items() if key in table}
        return table[list(columns)].rename(columns=columns)

    def plot(self) -> "Figure":
        """Each posterior with its prior, and the effects."""
        from vcgibbs.analysis.fit.plot import draw

        return draw(self.problem, self.posterior, self.level)

    def draws(
        self,
        length: int = 1000,
        chains: int = 4,
        method: str | None = None,
        seed: int = 0,
        *,
        effects: bool | None = None,
        sampler: str | None = None,
        start: Any = None,
        initial: Mapping[str, Any] | Sequence[float] | None = None,
    ) -> "xarray.Dataset":
        """Draws by chain and draw, in the layout that ArviZ reads.

        Args:
            length: The draws in each chain.
            chains: The number of chains.
            method: "exact" for independent draws, or "gibbs". The default is exact, unless one of
                the last three arguments is given.
            seed: The same seed gives the same draws.
            effects: Also draw the effects, given each draw. By default, if the fit has them.
            sampler: A sampler's name, or steps joined by +. The default is three_block.
            start: A start's name; draw 0 is then iteration 1. By default each chain starts at its
                own draw from the posterior, and needs no burn-in.
            initial: In place of `start`, a value for each parameter, by name or in order; or a
                dictionary of effects and mu.
        """
        from vcgibbs.analysis.fit.draws import as_dataset, make_draws

        wanted = bool(self.effects) if effects is None else effects
        chain = {"sampler": sampler, "start": start, "initial": initial}
        return as_dataset(make_draws(self.problem, length, chains, method, seed, wanted, **chain))

    def __repr__(self) -> str:
        return fit_text(self.as_dict(), most_effects=40)


def _effects(problem: Problem, level: float) -> dict[str, dict[str, float | None]]:
    by_factor = problem.posterior.effect_summaries(level)
    table = np.concatenate([by_factor[factor] for factor in problem.levels])
    rows = np.where(np.isnan(table), np.array(None), table).tolist()
    return {
        label: dict(zip(EFFECT_COLUMNS, row, strict=True))
        for label, row in zip(problem.effect_labels(), rows, strict=True)
    }


def _near_zero(problem: Problem, summaries: Mapping[str, Summary]) -> list[str]:
    """A prior's floor must not pass for evidence that the groups differ."""
    found, alone = [], problem.alone
    for each in problem.posterior.parameters:
        law = problem.laws[each.name]
        if each.kind != "between" or not isinstance(law, VarianceLaw):
            continue
        views = [summaries[sd_of(each).name]]
        near_floor = law.low > 0 or law.scale > 0.05 * summaries[each.name].q025
        if each.name not in problem.defaults and (alone or near_floor) and not may_be_zero(*views):
            alone = alone or data_alone(problem)
            views.append(alone[sd_of(each).name])
        if any(map(may_be_zero, views)):
            found.append(each.name)
    return found


@with_reading_arguments
def fit(
    source: Any = None,
    group: Any = None,
    response: Any = None,
    *,
    formula: str | None = None,
    prior: PriorChoice = None,
    between: LawChoice = None,
    within: str | None = None,
    mu: str | None = None,
    beta: LawChoice = None,
    level: float = 0.95,
    effects: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Fit:
    """The exact posterior of a variance component model, found without a Markov chain.

    Args:
        formula: In place of `group` and `response`, a model with covariates or several factors,
            such as "y ~ x + (1|a) + (1|b)".
        prior: The six numbers a1, b1, a2, b2, mu0 and mu_variance of a conjugate prior. The default
            is weak and scaled to the data.
        between: The law of each factor's variance, such as "sd ~ half-cauchy(25)"; or a list, in
            which "sd(a:b) ~ half-normal(5)" is for one factor.
        within: That of the within-group variance, such as "precision ~ gamma(0.001, 0.001)".
        mu: That of the mean or intercept, such as "normal(0, sd=1e5)", "student-t(3, 0, 2.5)" or
            "flat". After "centred ~" it is for the fitted value at the covariates' means.
        beta: That of each other coefficient; or a list, in which "x ~ normal(0, sd=2)" is for one.
        level: The probability of the central intervals.
        effects: Also summarise each group's effect.
    """
    if not 0.01 <= level <= MAX_LEVEL:
        raise InputError(f"the level is a probability from 0.01 to {MAX_LEVEL}, not {level:g}")
    laws: dict[str, Any] = {"between": between, "within": within, "mu": mu, "beta": beta}
    problem = read_problem(source, group, response, formula=formula, prior=prior, **laws, **reading)
    found = problem.posterior.summaries(level)
    summaries = {each.name: found[each.name] for each in reported(problem.posterior.parameters)}
    by_label = _effects(problem, level) if effects else None
    reml = {name: float(value) for name, value in problem.posterior.reml().items()}
    return Fit(problem, summaries, by_label, float(level), _near_zero(problem, summaries), reml)
