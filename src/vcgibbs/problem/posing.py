"""From a user's data and prior, checked, to a Problem."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from vcgibbs.errors import InputError
from vcgibbs.formulas.design import as_groups, make_design, read_table, with_rows
from vcgibbs.formulas.parse import parse
from vcgibbs.formulas.predictors import offset
from vcgibbs.formulas.values import learnt
from vcgibbs.model.data import Columns, Data, Groups
from vcgibbs.model.design import CoefficientLaw, Design, Laws
from vcgibbs.model.interface import ExactPosterior, Summary
from vcgibbs.model.one_way.posterior import FACTOR
from vcgibbs.model.parameters import (
    INTERCEPT,
    ONE_WAY,
    Parameter,
    is_one_way,
    parameters_of,
)
from vcgibbs.model.prior import (
    Prior,
    VarianceLaw,
    check_floor,
    check_near_zero,
)
from vcgibbs.problem.choosing import as_source, posterior_of
from vcgibbs.problem.conflicts import DATA_LEVEL, allows, conflicts
from vcgibbs.problem.default_prior import default_laws, scales_of
from vcgibbs.problem.given_prior import given_laws, in_use, own_laws
from vcgibbs.problem.record import Problem
from vcgibbs.reading.options import ReadingOptions
from vcgibbs.reading.read import read_groups

PriorChoice = Sequence[float] | Mapping[str, Any] | None
# A law in words; or several, as ["sd ~ half-t(3, 5)", "sd(a:b) ~ half-normal(1)"].
LawChoice = str | Sequence[str] | None


_CONSTANT = (
    "Nothing varies within any group, so only its prior keeps the within-group variance "
    "from 0. Check that the response is not a property of the group, or rounded too much."
)


def _as_keys(prior: PriorChoice, **words: LawChoice) -> dict[str, Any]:
    """Words take the place of that part of `prior`."""
    empty = [part for part, text in words.items() if isinstance(text, list | tuple) and not text]
    given = {part: text for part, text in words.items() if text is not None and part not in empty}
    if prior is None or isinstance(prior, Mapping):
        return dict(prior or {}) | given
    try:
        return Prior(*prior)._asdict() | given
    except TypeError:
        raise InputError(
            f"a prior is six numbers: {', '.join(Prior._fields)}; "
            "a law in words is given as between, within or mu"
        ) from None


def data_alone(problem: Problem) -> dict[str, Summary]:
    """What the data say: the posterior under the default prior, as far as that exists."""
    return problem.alone or posterior_of(problem.source, problem.reference).summaries(DATA_LEVEL)


def _laws(
    parameters: Sequence[Parameter], given: Laws, defaults: Laws, constant: bool
) -> tuple[Laws, Laws]:
    """The laws to use, and those that stand for no prior knowledge."""
    if constant and "within_variance" not in given:
        raise InputError(
            "the values are constant within every group, or fitted exactly, so the default prior "
            "has no scale for the within-group variance; give it a prior (--within) with b2 > 0, "
            "such as 'variance ~ inverse-gamma(2, 1)'"
        )
    borrowed = {"within_variance": given["within_variance"]} if constant else {}
    return in_use(parameters, {**defaults, **given}), in_use(parameters, {**defaults, **borrowed})


def _at_means(design: Design | Data, laws: Laws) -> dict[str, Summary]:
    """If the intercept's law is at the covariates' means, a wide interval for the value there."""
    law = laws.get(INTERCEPT)
    if not (isinstance(design, Design) and isinstance(law, CoefficientLaw) and law.centred):
        return {}
    mean, sd = design.origin + float(design.y.mean()), float(design.y.std())
    low, high = mean - 3 * sd, mean + 3 * sd
    return {INTERCEPT: Summary(mean, sd, low, mean, high, low, high)}


def _in_doubt(posterior: ExactPosterior, given: Laws, centred: Mapping[str, Summary]) -> Laws:
    """The given laws that the data's own estimates do not lie well inside."""
    if not given:
        return {}
    estimates = posterior.reml() | {name: each.median for name, each in centred.items()}
    return {name: law for name, law in given.items() if not allows(law, estimates[name])}


def pose_source(source: Design | Data, given: Laws, groups: Groups | None = None) -> Problem:
    """Parameters that have no law in `given` get the default."""
    scales, parameters = scales_of(source), source.parameters
    fits_exactly = scales.residual is not None and scales.residual.squares == 0
    constant = fits_exactly and scales.residual is not None and scales.residual.freedom > 0
    laws, reference = _laws(parameters, given, default_laws(parameters, scales), constant)
    if fits_exactly and isinstance(within := laws["within_variance"], VarianceLaw):
        if constant:
            check_floor(within)
        else:  # with as many effects as rows, the data cannot rule out 0
            check_near_zero(within, "within-group variance")
    centred, stated = _at_means(source, laws), own_laws(parameters, given)

    def compared(suspects: Laws) -> tuple[dict[str, Summary] | None, list[str]]:
        """A second posterior doubles the cost, so it is found only for a prior in doubt."""
        alone = posterior_of(source, reference).summaries(DATA_LEVEL) if suspects else None
        doubted = [each for each in parameters if each.name in suspects]
        return alone, conflicts(doubted, stated, (alone or {}) | centred)

    try:
        posterior = posterior_of(source, laws, groups)
    except InputError as error:
        sentences = [str(error)]
        with contextlib.suppress(InputError):  # a conflict is often the cause
            sentences += compared(stated)[1][:1]
        raise InputError(". ".join(sentences)) from None
    alone, warnings = compared(_in_doubt(posterior, stated, centred))
    if constant:
        warnings.append(_CONSTANT)
    levels = {FACTOR: groups.written or groups.labels} if groups else {}
    if isinstance(source, Design):
        levels = {term.name: term.levels for term in source.terms}
    defaults = tuple(name for name in laws if name not in given)
    return Problem(posterior, laws, source, groups, levels, defaults, reference, alone, warnings)


def pose(
    source: Groups | Data,
    prior: PriorChoice = None,
    *,
    between: LawChoice = None,
    within: str | None = None,
    mu: str | None = None,
    beta: LawChoice = None,
    covariance: LawChoice = None,
) -> Problem:
    """The problem of groups that are already read, or of a design without data.

    A part of the prior that is not given in words is that of `prior`, or else the default.
    """
    keys = _as_keys(prior, between=between, within=within, mu=mu, beta=beta, covariance=covariance)
    if not isinstance(source, Groups):
        return pose_source(source, given_laws(ONE_WAY, keys))
    given = given_laws(parameters_of([":".join(source.columns.group) or FACTOR]), keys)
    held = as_source(source, given)
    problem = pose_source(held, given, source if isinstance(held, Data) else None)
    observed = with_rows(source, FACTOR, *source.rows) if source.rows else None
    return problem._replace(
        columns=source.columns, dropped=source.dropped, notes=source.notes, observed=observed
    )


def read_problem(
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
    **reading: Unpack[ReadingOptions],
) -> Problem:
    """Read the data, choose the prior, and find the posterior. `fit` explains the arguments."""
    keys = _as_keys(prior, between=between, within=within, mu=mu, beta=beta, covariance=covariance)
    if formula is None:
        return pose(read_groups(source, group, response, **reading), keys)
    model = parse(formula)
    if group is not None or response is not None:
        raise InputError("a formula names its own columns, so give no group or response with it")
    if source is None or isinstance(source, Groups):
        raise InputError("a formula needs a file or a table of data")
    if model.names_only_groups:
        return pose(read_groups(source, model.factors[0], model.response_column, **reading), keys)
    table = read_table(model, source, **reading)
    design, predictors = make_design(model, table)
    columns = Columns(tuple(dict.fromkeys(design.factors)), (model.response.name,), table.where)
    if is_one_way(design.parameters):
        problem = pose(as_groups(design)._replace(columns=columns), keys)
    else:
        problem = pose_source(design, given_laws(design.parameters, keys))._replace(observed=design)
    return problem._replace(
        formula=formula.strip(),
        columns=columns,
        dropped=table.dropped,
        notes=table.notes,
        predictors=predictors,
        offset=offset(predictors, table) if model.offsets else 0.0,
        errors=model.errors and model.errors._replace(value=learnt(model.errors.value, table)),
    )
