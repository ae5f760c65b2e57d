"""The exact posterior of a user's data: summaries, effects and draws."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from vcgibbs.analysis.fit.text import fit_text, headings
from vcgibbs.errors import InputError
from vcgibbs.model.data import Groups
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import reported, reported_values, sd_of
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.problem.conflicts import may_be_zero
from vcgibbs.problem.description import describe
from vcgibbs.problem.given_prior import own_laws
from vcgibbs.problem.posing import LawChoice, PriorChoice, data_alone, read_problem
from vcgibbs.problem.record import Problem
from vcgibbs.reading.options import ReadingOptions, with_reading_arguments

if TYPE_CHECKING:
    import pandas as pd
    import xarray
    from matplotlib.figure import Figure

MAX_LEVEL = 0.9999  # further out the quadrature's cells are too coarse
UNDETERMINED = 1.2  # the width of a correlation's 95% interval, out of 2
# A correlation's distance from ±1 at the end of that interval, over the median's. If the likelihood
# is flat there, the default prior makes this about 1/7.
CROWDED = 0.25
EFFECT_COLUMNS = ("mean", "q025", "median", "q975", "lower", "upper")


class Fit(NamedTuple):
    """The exact posterior.

    Attributes:
        posterior: A summary of each quantity in `parameters.reported`, by name.
        effects: On request, a summary of each effect: by its label, or with several factors by
            `factor=label`. A slope's is by `x|factor=label`.
        level: The probability between each summary's `lower` and `upper`.
        may_be_zero: The variances that the posterior, or the data alone, cannot tell from 0.
        reml: The restricted maximum likelihood estimate of each parameter; None for the
            correlation of a column whose variance is estimated as 0.
    """

    problem: Problem
    posterior: dict[str, Summary]
    effects: dict[str, dict[str, float | None]] | None
    level: float
    may_be_zero: list[str]
    reml: dict[str, float | None]

    @property
    def groups(self) -> Groups | None:
        """The groups' labels, sizes and means, if the model is one factor and an intercept."""
        return self.problem.groups

    @property
    def between_may_be_zero(self) -> bool:
        """May any factor's variance be 0, of its intercept or of a slope?"""
        return bool(self.may_be_zero)

    @property
    def undetermined(self) -> list[str]:
        """The correlations that the data leave nearly free."""
        names = (x.name for x in self.problem.posterior.parameters if x.kind == "correlation")
        return [x for x in names if self.posterior[x].q975 - self.posterior[x].q025 > UNDETERMINED]

    @property
    def may_be_extreme(self) -> list[str]:
        """The correlations that may be nearer to 1 or −1 than their intervals reach."""

        def is_crowded(name: str) -> bool:
            found, estimate = self.posterior[name], abs(self.reml[name] or 0)
            end = max(abs(found.q025), abs(found.q975))
            return estimate > end or 1 - end < CROWDED * (1 - abs(found.median))

        names = (x.name for x in self.problem.posterior.parameters if x.kind == "correlation")
        return list(filter(is_crowded, names))

    @property
    def _derived(self) -> dict[str, float | None]:
        """The standard deviations and shares at the REML estimate."""
        parameters = self.problem.posterior.parameters
        with np.errstate(invalid="ignore"):  # if every variance is 0, none has a share
            values = reported_values(parameters, np.array([*self.reml.values()], float))
        return {
            k: None if np.isnan(x) else float(x) for k, x in values.items() if k not in self.reml
        }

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
            "reml_derived": self._derived,
            "effects": self.effects,
            "between_may_be_zero": self.between_may_be_zero,
            "may_be_zero": self.may_be_zero,
            "undetermined": self.undetermined,
            "may_be_extreme": self.may_be_extreme,
            "draw_error": float(self.problem.posterior.error),
            "predictions": None,
        }

    def summary(self, effects: bool = False) -> "pd.DataFrame":
        """A row a parameter, or with `effects` a row a group. What does not exist is NaN.

        With several factors or with slopes, the rows of effects are indexed by factor and group,
        where the factor of a slope is such as `x|g`.
        """
        import pandas as pd

        levels = self.problem.effect_sets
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

    def predict(
        self, rows: Any, seed: int = 0, **reading: Unpack[ReadingOptions]
    ) -> "pd.DataFrame":
        """A row for each one given, with Monte Carlo estimates. What is not known is NaN.

        The columns `mean`, `sd`, `median`, `lower` and `upper` are of its expected response, and
        `new_lower` and `new_upper` of a new observation. In `attrs`, `notes` names the new levels
        and absent factors, and `draws` is the number of draws.

        Args:
            rows: A file, a DataFrame or a dictionary, with the formula's covariates. A new level
                gets a fresh effect, and a factor whose column is absent gets none.
            seed: The same seed gives the same estimates.
            reading: How to read a file, as for `fit`.
        """
        import pandas as pd

        from vcgibbs.analysis.fit.predict import COLUMNS, predict

        found = predict(self.problem, rows, self.level, seed, **reading)
        index = rows.index[found.table.lines - 1] if isinstance(rows, pd.DataFrame) else None
        table = pd.DataFrame(found.summaries, index, list(COLUMNS))
        table.attrs = {"notes": found.notes, "draws": found.draws}
        return table

    def draws(
        self,
        length: int = 1000,
        chains: int = 4,
        method: str | None = None,
        seed: int = 0,
        *,
        effects: bool | None = None,
        predict: Any = None,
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
            predict: Rows, as for `predict`, whose expected responses are drawn as `expected`.
            sampler: A sampler's name, or steps joined by +. The default is three_block.
            start: A start's name; draw 0 is then iteration 1. By default each chain starts at its
                own draw from the posterior, and needs no burn-in.
            initial: In place of `start`, a value for each parameter, by name or in order; or a
                dictionary of effects and mu.
        """
        from vcgibbs.analysis.fit.cases import given_cases
        from vcgibbs.analysis.fit.draws import as_dataset, make_draws

        wanted = bool(self.effects) if effects is None else effects
        chain = {"sampler": sampler, "start": start, "initial": initial}
        cases = None if predict is None else given_cases(self.problem, predict)[0]
        drawn = make_draws(self.problem, length, chains, method, seed, wanted, cases, **chain)
        return as_dataset(drawn)

    def to_arviz(
        self,
        length: int = 1000,
        chains: int = 4,
        method: str | None = None,
        seed: int = 0,
        *,
        integrated: bool = True,
    ) -> "xarray.DataTree":
        """`posterior`, `log_likelihood`, `posterior_predictive` and `observed_data`, for ArviZ.

        Args:
            length, chains, method, seed: As for `draws`.
            integrated: Integrate the effects of its smallest group out of each row's likelihood.
                `loo` estimates the same thing either way, but this way far better for small
                groups. Choose False for `loo_pit`, and whatever else reweights the replicates.
        """
        from vcgibbs.analysis.fit.arviz import data_tree

        return data_tree(self.problem, length, chains, method, seed, integrated)

    def __repr__(self) -> str:
        return fit_text(self.as_dict(), most_effects=40)


def _effects(problem: Problem, level: float) -> dict[str, dict[str, float | None]]:
    by_factor = problem.posterior.effect_summaries(level)
    table = np.concatenate([by_factor[name] for name in problem.effect_sets])
    labels = (label for name in problem.effect_sets for label in problem.effect_labels(name))
    rows = np.where(np.isnan(table), np.array(None), table).tolist()
    return {
        label: dict(zip(EFFECT_COLUMNS, row, strict=True))
        for label, row in zip(labels, rows, strict=True)
    }


def _near_zero(problem: Problem, summaries: Mapping[str, Summary]) -> list[str]:
    """A prior's floor must not pass for evidence that the groups differ."""
    found, alone, parameters = [], problem.alone, problem.posterior.parameters
    given = {name: law for name, law in problem.laws.items() if name not in problem.defaults}
    laws = own_laws(parameters, given)
    for each in (x for x in parameters if x.kind == "between"):
        views = [summaries[sd_of(each).name]]
        if isinstance(law := laws.get(each.name), VarianceLaw) and not may_be_zero(*views):
            near_floor = law.low > 0 or law.scale > 0.05 * summaries[each.name].q025
            if alone or near_floor:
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
    covariance: LawChoice = None,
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
            which "sd(a:b) ~ half-normal(5)" is for one factor, and "sd(x|g) ~ ..." for a slope.
        within: That of the within-group variance, such as "precision ~ gamma(0.001, 0.001)".
        mu: That of the mean or intercept, such as "normal(0, sd=1e5)", "student-t(3, 0, 2.5)" or
            "flat". After "centred ~" it is for the fitted value at the covariates' means.
        beta: That of each other coefficient; or a list, in which "x ~ normal(0, sd=2)" is for one.
        covariance: That of each term with several columns, such as "g ~ huang-wand(3, 50, 15)",
            "g ~ inverse-wishart(3, 600, 35)" or "g ~ lkj(1)"; or a list.
        level: The probability of the central intervals.
        effects: Also summarise each group's effect.
    """
    if not 0.01 <= level <= MAX_LEVEL:
        raise InputError(f"the level is a probability from 0.01 to {MAX_LEVEL}, not {level:g}")
    laws: dict[str, Any] = {"between": between, "within": within, "mu": mu, "beta": beta}
    laws["covariance"] = covariance
    problem = read_problem(source, group, response, formula=formula, prior=prior, **laws, **reading)
    found = problem.posterior.summaries(level)
    summaries = {each.name: found[each.name] for each in reported(problem.posterior.parameters)}
    by_label = _effects(problem, level) if effects else None
    reml = {name: None if math.isnan(x) else x for name, x in problem.posterior.reml().items()}
    return Fit(problem, summaries, by_label, float(level), _near_zero(problem, summaries), reml)
