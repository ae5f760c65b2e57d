"""A user's data and prior, checked, with their exact posterior."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Unpack

from vcgibbs.errors import InputError
from vcgibbs.formulas.design import as_design, as_groups, make_design, read_table
from vcgibbs.formulas.parse import parse
from vcgibbs.formulas.predictors import Predictors
from vcgibbs.formulas.spans import basis, residual
from vcgibbs.model.coding import Coding
from vcgibbs.model.data import Columns, Data, Groups, pool
from vcgibbs.model.design import CoefficientLaw, Design, Laws, is_nested
from vcgibbs.model.interface import ExactPosterior, Summary
from vcgibbs.model.laws import Law, as_mapping, as_one_way, law_text
from vcgibbs.model.one_way.posterior import FACTOR, OneWay, one_way
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.parameters import INTERCEPT, ONE_WAY, Parameter, parameters_of, reported
from vcgibbs.model.prior import (
    Prior,
    Priors,
    VarianceLaw,
    check_floor,
    check_near_zero,
    check_proper,
)
from vcgibbs.problem.conflicts import DATA_LEVEL, allows, conflicts
from vcgibbs.problem.default_prior import between_scale, default_laws, default_prior
from vcgibbs.problem.given_prior import PARTS, as_words, given_laws, part_of
from vcgibbs.reading.options import ReadingOptions
from vcgibbs.reading.read import read_groups

PriorChoice = Sequence[float] | Mapping[str, Any] | None
# A law in words; or several, as ["sd ~ half-t(3, 5)", "sd(a:b) ~ half-normal(1)"].
LawChoice = str | Sequence[str] | None


class Problem(NamedTuple):
    """Data and prior, with their exact posterior. Everything is in the data's units.

    Attributes:
        posterior: A `OneWay` exactly when `design` is None.
        laws: The prior of each of the posterior's parameters, by name.
        design: The rows, unless the model is one factor and a normal or flat intercept.
        groups: For that model, its groups; None for a design without data.
        data: For that model, its groups pooled by size.
        levels: The labels of each factor's effects, by factor, as the user's table has them.
        defaults: The parameters whose law is the default.
        reference: The default law of every parameter, as far as there is one.
        alone: The summaries under those laws, if they were needed to check the prior.
        warnings: Sentences on where the prior is far from the data.
        formula: The model, unless `group` and `response` would say the same.
        columns: Those that were read, and the row filter.
        dropped: The rows left out for a gap.
        notes: Sentences on how the data were read.
        predictors: With a formula, what each coefficient stands for, and how to make its column.
    """

    posterior: ExactPosterior
    laws: Laws
    design: Design | None
    groups: Groups | None
    data: Data | None
    levels: Mapping[str, Sequence[str]]
    defaults: tuple[str, ...]
    reference: Laws
    alone: dict[str, Summary] | None
    warnings: list[str]
    formula: str | None = None
    columns: Columns = Columns()
    dropped: int = 0
    notes: tuple[str, ...] = ()
    predictors: Predictors | None = None

    @property
    def coding(self) -> Coding | None:
        return self.predictors.coding if self.predictors else None

    @property
    def default_parts(self) -> tuple[str, ...]:
        """Those of between, within, mu and beta in which some law is the default."""
        found = {part_of(each) for each in self.posterior.parameters if each.name in self.defaults}
        return tuple(part for part in PARTS if part in found)

    @property
    def one_way(self) -> OneWay:
        """The posterior, for what only the one-way engine can do."""
        if not isinstance(self.posterior, OneWay):
            raise InputError("this needs one factor, no covariate, and a normal or flat mu")
        return self.posterior

    @property
    def prior(self) -> Priors:
        """The laws of a one-way model, as its engine takes them."""
        return as_one_way(*(self.laws[each.name] for each in self.one_way.parameters))

    def effect_labels(self) -> list[str]:
        """What stands in the brackets of each effect's name: `A`, or with several factors `a=A`."""
        if len(self.levels) == 1:
            return list(*self.levels.values())
        return [f"{factor}={label}" for factor, labels in self.levels.items() for label in labels]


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


def _posterior(source: Design | Data, laws: Laws, groups: Groups | None = None) -> ExactPosterior:
    if isinstance(source, Design):
        from vcgibbs.model.mixed.posterior import mixed_posterior

        return mixed_posterior(source, laws)
    # Working in the data's own scale makes every result free of their units.
    prior = as_one_way(*(laws[each.name] for each in ONE_WAY))
    model = make_model(source, prior, unit=math.sqrt(between_scale(source)))
    return one_way(exact_posterior(model), groups)


def data_alone(problem: Problem) -> dict[str, Summary]:
    """What the data say: the posterior under the default prior, as far as that exists."""
    source = problem.design or problem.one_way.data
    return problem.alone or _posterior(source, problem.reference).summaries(DATA_LEVEL)


def _laws(given: Laws, defaults: Laws, constant: bool) -> tuple[Laws, Laws]:
    """The laws to use, and those that stand for no prior knowledge."""
    if constant and "within_variance" not in given:
        raise InputError(
            "the values are constant within every group, or fitted exactly, so the default prior "
            "has no scale for the within-group variance; give it a prior (--within) with b2 > 0, "
            "such as 'variance ~ inverse-gamma(2, 1)'"
        )
    borrowed = {"within_variance": given["within_variance"]} if constant else {}
    return {**defaults, **given}, {**defaults, **borrowed}


_CONSTANT = (
    "Nothing varies within any group, so only its prior keeps the within-group variance "
    "from 0. Check that the response is not a property of the group, or rounded too much."
)


def _pose_one_way(data: Data, groups: Groups | None, given: Laws) -> Problem:
    between, within, mu0, mu_variance = default_prior(data)
    usual: list[Law] = [between, within, CoefficientLaw(mu0, mu_variance)]
    named = {each.name: law for each, law in zip(ONE_WAY, usual, strict=True)}
    laws, reference = _laws(given, named, data.ss_within == 0)
    check_proper(as_one_way(*laws.values()), data.groups, data.observations, data.ss_within)
    alone = _posterior(data, reference).summaries(DATA_LEVEL) if given else None
    warnings = conflicts(ONE_WAY, laws, alone) if alone else []
    warnings += [_CONSTANT] if data.ss_within == 0 else []
    try:
        posterior = _posterior(data, laws, groups)
    except InputError as error:
        raise InputError(". ".join([str(error), *warnings[:1]])) from None
    levels = {FACTOR: groups.written or groups.labels} if groups else {}
    defaults = tuple(name for name in laws if name not in given)
    return Problem(
        posterior, laws, None, groups, data, levels, defaults, reference, alone, warnings
    )


def _at_means(design: Design, laws: Laws) -> dict[str, Summary]:
    """If the intercept's law is at the covariates' means, a wide interval for the value there."""
    law = laws.get(INTERCEPT)
    if not (isinstance(law, CoefficientLaw) and law.centred):
        return {}
    mean, sd = design.origin + float(design.y.mean()), float(design.y.std())
    low, high = mean - 3 * sd, mean + 3 * sd
    return {INTERCEPT: Summary(mean, sd, low, mean, high, low, high)}


def pose_design(design: Design, given: Laws) -> Problem:
    """The problem of any design. Parameters that have no law in `given` get the default."""
    fixed = basis(design.x, design.has_intercept)
    left = residual(design, fixed) if design.errors is None else None
    constant = bool(left and left.freedom > 0 and left.squares == 0)
    laws, reference = _laws(given, default_laws(design, fixed, left), constant)
    within = laws.get("within_variance")
    if left and not left.squares and isinstance(within, VarianceLaw):
        if constant:
            check_floor(within)
        else:  # with as many effects as rows, the data cannot rule out 0
            check_near_zero(within, "within-group variance")
    posterior, centred = _posterior(design, laws), _at_means(design, laws)
    # A second posterior doubles the cost, so it is found only for a prior that is in doubt.
    estimates = posterior.reml() | {name: x.median for name, x in centred.items()} if given else {}
    doubted = [
        each
        for each in design.parameters
        if each.name in given and not allows(given[each.name], estimates[each.name])
    ]
    alone = _posterior(design, reference).summaries(DATA_LEVEL) if doubted else None
    warnings = conflicts(doubted, laws, (alone or {}) | centred) + [_CONSTANT] * constant
    levels = {factor.name: factor.levels for factor in design.factors}
    defaults = tuple(name for name in laws if name not in given)
    return Problem(
        posterior, laws, design, None, None, levels, defaults, reference, alone, warnings
    )


def pose(
    source: Groups | Data,
    prior: PriorChoice = None,
    *,
    between: LawChoice = None,
    within: str | None = None,
    mu: str | None = None,
    beta: LawChoice = None,
) -> Problem:
    """The problem of groups that are already read, or of a design without data.

    A part of the prior that is not given in words is that of `prior`, or else the default.
    """
    keys = _as_keys(prior, between=between, within=within, mu=mu, beta=beta)
    if not isinstance(source, Groups):
        return _pose_one_way(source, None, given_laws(ONE_WAY, keys))
    given = given_laws(parameters_of([":".join(source.columns.group) or FACTOR]), keys)
    law = given.get(INTERCEPT)
    if isinstance(law, CoefficientLaw) and law.freedom < math.inf:
        problem = pose_design(as_design(source, FACTOR), given)
    else:
        problem = _pose_one_way(pool(source), source, given)
    return problem._replace(columns=source.columns, dropped=source.dropped, notes=source.notes)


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
    **reading: Unpack[ReadingOptions],
) -> Problem:
    """Read the data, choose the prior, and find the posterior. `fit` explains the arguments."""
    keys = _as_keys(prior, between=between, within=within, mu=mu, beta=beta)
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
    columns = Columns(tuple(x.name for x in design.factors), (model.response.name,), table.where)
    if design.coefficients == (INTERCEPT,) and len(design.factors) == 1 and not model.errors:
        problem = pose(as_groups(design)._replace(columns=columns), keys)
    else:
        problem = pose_design(design, given_laws(design.parameters, keys))
    return problem._replace(
        formula=formula.strip(),
        columns=columns,
        dropped=table.dropped,
        notes=table.notes,
        predictors=predictors,
    )


def _count(number: float) -> int:
    """1e24 as it was written, and not as its nearest double."""
    return round(Decimal(str(number)))


def _some(labels: Sequence[str]) -> list[str]:
    return [label.strip() for label in (*labels[:4], *labels[4:][-4:])]


def _factors(design: Design) -> dict[str, dict[str, Any]]:
    """Each factor's levels, and how it lies against each of the others."""
    nested = {(a.name, b.name): is_nested(a, b) for a in design.factors for b in design.factors}
    names = [factor.name for factor in design.factors]
    return {
        name: {
            "levels": len(levels),
            "some_labels": _some(levels),
            "nested_in": [x for x in names if x != name and nested[name, x]],
            "crossed_with": [x for x in names if not (nested[name, x] or nested[x, name])],
        }
        for name, levels, _ in design.factors
    }


def describe(problem: Problem) -> dict[str, Any]:
    """What the JSON output of every command says of the data and the prior."""
    design, data = problem.design, problem.data
    parameters: Sequence[Parameter] = problem.posterior.parameters
    categories = problem.coding.categories if problem.coding else {}
    labels = next(iter(problem.levels.values()), [])
    return {
        "data": {
            "groups": _count(data.groups) if data else len(labels),
            "observations": len(design.y) if design else _count(problem.one_way.data.observations),
            "dropped": problem.dropped,
            "ss_between": data.ss_between if data else None,
            "ss_within": data.ss_within if data else None,
        },
        "columns": {role: list(names) for role, names in problem.columns._asdict().items()},
        "some_labels": _some(labels),
        "formula": problem.formula,
        "factors": _factors(design) if design else None,
        "categories": {
            name: each._asdict() | {"levels": list(each.levels)}
            for name, each in categories.items()
        },
        "dropped_coefficients": list(problem.predictors.dropped if problem.predictors else ()),
        "parameters": {each.name: each.label for each in reported(parameters)},
        "prior": as_words(parameters, problem.laws) if design else as_mapping(problem.prior),
        "laws": {each.name: law_text(problem.laws[each.name]) for each in parameters},
        "default_prior": len(problem.defaults) == len(parameters),
        "default_parts": list(problem.default_parts),
        "default_laws": list(problem.defaults),
        "notes": list(problem.notes),
        "warnings": problem.warnings,
    }
