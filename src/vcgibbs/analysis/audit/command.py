"""Audit anyone's draws against the exact posterior of their data."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from vcgibbs.analysis.audit.text import audit_text
from vcgibbs.diagnostics import faults
from vcgibbs.diagnostics.arrival import MANY_CHAINS, distance_bounds
from vcgibbs.diagnostics.audit import Judgement, judge_draws
from vcgibbs.diagnostics.exact_starts import judge_kernel
from vcgibbs.diagnostics.frequencies import CONFIDENCE
from vcgibbs.diagnostics.quantities import coefficient_of
from vcgibbs.diagnostics.reference import Reference, make_reference
from vcgibbs.model.coding import Coding
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import are_group_means, parameters_of
from vcgibbs.problem.description import describe
from vcgibbs.problem.posing import LawChoice, PriorChoice, read_problem
from vcgibbs.problem.record import Problem
from vcgibbs.reading.draws.effects import effect_role, factor_role
from vcgibbs.reading.draws.names import checked_names
from vcgibbs.reading.draws.read import Draws, read_draws
from vcgibbs.reading.options import ReadingOptions, with_reading_arguments
from vcgibbs.streams import stream

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Audit(NamedTuple):
    """How some chains compare with the exact posterior. Printing it gives the command's text.

    Attributes:
        verdict: consistent, inconsistent or inconclusive.
        cause: If inconsistent: not_arrived, region_not_visited, impossible_draws, other_model or
            no_correlation; or from exact starts, wrong_kernel. If inconclusive: too_short,
            unexplained, stuck, rounded, unordered or incomplete.
        first_judged: The draws of each chain that were left out of the comparison.
        hidden_error: Unless inconsistent, an upper limit on the error in the probability that a
            quantity is below one of nine quantiles, or that two parameters are on the same side
            of their medians.
        findings: Each quantity against its exact law.
        distance_lower: With 20 chains or more, a lower bound on the distance at each draw.
    """

    problem: Problem
    draws: Draws
    reference: Reference
    judgement: Judgement
    verdict: str
    cause: str | None
    first_judged: int
    hidden_error: float | None
    findings: dict[str, faults.Finding]
    distance_lower: Array | None
    exact_starts: bool = False

    @property
    def discard(self) -> int | None:
        """The draws to drop from the start of each chain; None unless the rest are consistent."""
        return self.first_judged if self.verdict == "consistent" else None

    def as_dict(self) -> dict[str, Any]:
        """The JSON output of `vcgibbs audit`."""
        draws, reference, judgement = self.draws, self.reference, self.judgement
        names = np.array([each.name for each in reference.posterior.parameters])
        memory = judgement.memory and {name: judgement.memory[name] for name in self.findings}
        absent = np.isnan(draws.parameters[0, 0])
        return describe(self.problem) | {
            "names": draws.names,
            "program": draws.program,
            "matching": list(draws.notes),
            "chains": draws.parameters.shape[0],
            "copies": draws.copies,
            "length": draws.parameters.shape[1],
            "missing": [x for x in names[absent].tolist() if x not in draws.recoded],
            "recoded": list(draws.recoded),
            "rounded": [x for x in names[~absent].tolist() if x not in judgement.values],
            "verdict": self.verdict,
            "cause": self.cause,
            "discard": self.discard,
            "first_judged": self.first_judged,
            "hidden_error": self.hidden_error,
            "rounding_error": judgement.slack,
            "confidence": CONFIDENCE,
            "impossible": judgement.far,
            "collapsed": faults.collapsed(reference, judgement),
            "uncorrelated": faults.uncorrelated(reference, judgement),
            "findings": {name: each._asdict() for name, each in self.findings.items()},
            "labels": {name: reference.laws[name].quantity.label for name in self.findings},
            "dependences": [each._asdict() for each in faults.dependences(reference, judgement)],
            "distance_lower": None if self.distance_lower is None else self.distance_lower.tolist(),
            "exact_starts": self.exact_starts,
            "off_at_first": judgement.off_at_first,
            "memory": memory,
        }

    def summary(self) -> "pd.DataFrame":
        """The findings, a row a quantity."""
        import pandas as pd

        return pd.DataFrame(self.findings.values(), pd.Index(self.findings, name="quantity"))

    def plot(self) -> "Figure":
        """The traces against the exact quantiles, and the draws' law against the exact one."""
        from vcgibbs.analysis.audit.plot import draw

        return draw(self.reference.laws, self.judgement.values, self.as_dict())

    def __repr__(self) -> str:
        return audit_text(self.as_dict())


def _varying(problem: Problem) -> dict[str, Coding]:
    """By factor, what the columns of all its terms stand for."""
    found: dict[str, Coding] = {}
    for factor, predictors in problem.predictors.random if problem.predictors else ():
        old, new = found.get(":".join(factor), predictors.coding), predictors.coding
        columns, categories = {**old.columns, **new.columns}, {**old.categories, **new.categories}
        found[":".join(factor)] = Coding(columns, categories)
    return found


def _as_deviations(problem: Problem, draws: Draws, given: Container[str]) -> Draws:
    """A centred model's effects include their coefficient. Only a user's own names can be such.

    Take the reading under which their mean and the coefficient are nearer to their exact joint law.
    """
    posterior, effects, notes = problem.posterior, dict(draws.effects), []
    parameters = posterior.parameters
    places = {
        x.name: i for i, x in enumerate(parameters) if not np.isnan(draws.parameters[0, 0, i])
    }
    sets = [
        each
        for each in parameters
        if each.kind == "between" and each.term in effects and coefficient_of(each) in places
        if effect_role(each.term, parameters) in given
        or factor_role(each.factor, parameters) in given
    ]
    if not sets:
        return draws
    exact = posterior.draw(200, stream(0, "audit"))
    exact_effects = posterior.draw_effects(exact, stream(0))
    for each in sets:
        at = places[coefficient_of(each)]
        right = np.stack([exact_effects[each.term].mean(-1), exact[:, at]])
        mean, beta = effects[each.term].mean(-1).ravel(), draws.parameters[..., at]
        whiten = np.linalg.inv(np.linalg.cholesky(np.cov(right)))
        as_given, less = (
            np.median(np.hypot(*whiten @ (np.stack([x, beta.ravel()]) - right.mean(1)[:, None])))
            for x in (mean, mean - beta.ravel())
        )
        if less < as_given:
            effects[each.term] = effects[each.term] - beta[..., None]
            notes.append(f"The effects of {each.term} are taken to include {coefficient_of(each)}.")
    return draws._replace(effects=effects, notes=(*draws.notes, *notes))


def _read(problem: Problem, samples: Any, names: Any, decimal: str | None) -> Draws:
    """With the effects as the posterior has them."""
    posterior, levels = problem.posterior, problem.levels
    if not are_group_means(posterior.parameters):
        sets, codings = problem.effect_sets, (problem.coding, _varying(problem))
        draws = read_draws(samples, posterior.parameters, names, sets, decimal, *codings)
        return _as_deviations(
            problem, draws, checked_names(names or {}, posterior.parameters, list(sets))
        )
    # Other programs name the one factor by its column.
    ((factor, labels),) = levels.items()
    column = ":".join(problem.columns.group) or factor
    within = any(each.kind == "within" for each in posterior.parameters)
    draws = read_draws(
        samples, parameters_of([column], within=within), names, {column: labels}, decimal
    )
    if not draws.effects or np.isnan(draws.parameters[0, 0, -1]):
        return draws._replace(effects={})
    # They may be b or μ + b. The mean of b is about 0, and that of μ + b about μ.
    effects, mu = draws.effects[column], draws.parameters[..., -1:]
    centre = posterior.draw_effects(posterior.draw(100, stream(0, "audit")), stream(0))[factor]
    as_given, with_mu = (
        np.median(np.abs(each.mean(axis=-1) - centre.mean())) for each in (effects, effects + mu)
    )
    return draws._replace(effects={factor: effects + mu if with_mu < as_given else effects})


@with_reading_arguments
def audit(
    source: Any = None,
    group: Any = None,
    response: Any = None,
    *,
    samples: Any,
    names: Mapping[str, str] | None = None,
    exact_starts: bool = False,
    formula: str | None = None,
    prior: PriorChoice = None,
    between: LawChoice = None,
    within: str | None = None,
    mu: str | None = None,
    beta: LawChoice = None,
    covariance: LawChoice = None,
    seed: int = 0,
    **reading: Unpack[ReadingOptions],
) -> Audit:
    """Compare draws from any program with the exact posterior. Give the prior that it used.

    The data, `formula` and the priors are given as to `fit`. docs/audit.md has the method.

    Args:
        samples: One path or several (CODA, netCDF, CmdStan's CSV, R's files, a table); or an ArviZ
            or xarray object, a DataFrame, or a dictionary of arrays indexed (chain, draw).
        names: Which variable is which, such as {"between_sd": "sigma.b"}. The keys are the
            parameters' names, a variance's with _variance, _sd or _precision; `effect`; and for a
            term with slopes, covariance_matrix, precision_matrix, correlation_matrix or
            correlation_cholesky. Our names and those of MCMCglmm, brms, rstanarm and Bambi are
            found without; "" leaves one out.
        exact_starts: Whether each chain began at an exact draw of its own. Then every draw is
            judged, at an exact level, and a fault is put down to the sampler's kernel.
        seed: Of the exact draws that stand for the posterior.

    Returns:
        The verdict, its cause, the draws to discard, and each quantity against its exact law.
    """
    laws: dict[str, Any] = {"between": between, "within": within, "mu": mu, "beta": beta}
    laws["covariance"] = covariance
    problem = read_problem(source, group, response, formula=formula, prior=prior, **laws, **reading)
    draws = _read(problem, samples, names, reading.get("decimal"))
    levels = {name: problem.effect_sets[name] for name in draws.effects}
    reference = make_reference(problem.posterior, stream(seed, "audit"), levels, problem.design)
    if exact_starts:
        judgement = judge_kernel(
            reference, draws.parameters, draws.effects, stream(seed, "kernel"), draws.blur
        )
    else:
        judgement = judge_draws(
            reference, draws.parameters, draws.effects, draws.ordered, draws.blur
        )
    verdict, first, hidden = judgement.verdict, judgement.first, judgement.hidden
    if exact_starts and verdict == "inconsistent":
        cause: str | None = "wrong_kernel"
    else:
        cause = faults.likely_cause(reference, judgement)
    many = len(draws.parameters) >= MANY_CHAINS and judgement.values
    bounds = distance_bounds(reference, judgement.values, judgement.slack) if many else None
    found = faults.findings(reference, judgement)
    return Audit(
        problem, draws, reference, judgement, verdict, cause, first, hidden, found, bounds,
        bool(exact_starts),
    )  # fmt: skip
