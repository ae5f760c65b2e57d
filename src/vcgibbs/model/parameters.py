"""The names of a model's parameters. Tables, JSON, plots, draws and the audit all read them here.

Arrays of draws have a column a parameter, in one order: the variance of each column of each term,
the within-group variance unless the errors are known, each term's correlations, and the
coefficients with the intercept first.
"""

import itertools
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

INTERCEPT = "mu"
ONE = "1"  # the name of a random term's column of ones
Kind = Literal["between", "within", "correlation", "coefficient", "sd", "share"]


class Parameter(NamedTuple):
    """One quantity of a model.

    Attributes:
        name: Its key in JSON, tables and options, such as `between_variance[plate]`.
        label: Its name in a sentence, such as "between-plate variance".
        kind: `between` and `within` are variances, the first of an intercept or a slope. `sd` and
            `share` are derived from them.
        term: What it belongs to, if anything: a factor `g`, a slope `x|g`, or a covariate.
        power: The power of the response's unit in which it is measured.
        factor: The factor of a random term's variance or correlation.
        columns: The one or two of that term's columns that it is about.
        siblings: All that term's columns.
    """

    name: str
    label: str
    kind: Kind
    term: str
    power: int
    factor: str = ""
    columns: tuple[str, ...] = ()
    siblings: tuple[str, ...] = ()

    @property
    def is_variance(self) -> bool:
        return self.kind in ("between", "within")

    @property
    def is_of_slopes(self) -> bool:
        """Is it the variance of a random slope, or a correlation with one?"""
        return self.columns not in ((), (ONE,))

    @property
    def covariance(self) -> str | None:
        """The name of its term's law, if that term has several columns."""
        return covariance_name(self.factor, self.siblings) if len(self.siblings) > 1 else None


def covariance_name(factor: str, columns: Sequence[str]) -> str:
    return f"covariance[{','.join(columns)}|{factor}]"


def coefficient_name(column: str) -> str:
    """The parameter of a column of the design matrix, such as `beta[Machine=B]`."""
    return f"beta[{column}]"


def _variance(factor: str, column: str, siblings: tuple[str, ...], alone: bool) -> Parameter:
    """`alone` says that the model has no other factor."""
    if column != ONE:
        term = f"{column}|{factor}"
        name, label = f"slope_variance[{term}]", f"slope of {column} by {factor}: variance"
    elif alone:
        term, name, label = factor, "between_variance", "between-group variance"
    else:
        term, name, label = factor, f"between_variance[{factor}]", f"between-{factor} variance"
    return Parameter(name, label, "between", term, 2, factor, (column,), siblings)


def _correlation(factor: str, pair: tuple[str, str], siblings: tuple[str, ...]) -> Parameter:
    term, first = f"{','.join(pair)}|{factor}", "intercept" if pair[0] == ONE else pair[0]
    label = f"correlation of {first} and {pair[1]} by {factor}"
    return Parameter(f"correlation[{term}]", label, "correlation", term, 0, factor, pair, siblings)


def parameters_of(
    factors: Sequence[str],
    coefficients: Sequence[str] = (INTERCEPT,),
    within: bool = True,
    columns: Sequence[tuple[str, ...]] = (),
) -> tuple[Parameter, ...]:
    """The parameters that a chain draws. `coefficients` are `mu` and names such as `beta[x]`.

    Each term has one of the `factors`, and one entry of `columns`; by default only an intercept.
    """
    terms = list(zip(factors, columns or [(ONE,)] * len(factors), strict=True))
    alone = len(set(factors)) == 1
    found = [_variance(factor, column, own, alone) for factor, own in terms for column in own]
    if within:
        found.append(Parameter("within_variance", "within-group variance", "within", "", 2))
    for factor, own in terms:
        found += [_correlation(factor, pair, own) for pair in itertools.combinations(own, 2)]
    for name in coefficients:
        term = "" if name == INTERCEPT else name.removeprefix("beta[").removesuffix("]")
        intercept = "mean (mu)" if len(coefficients) == 1 else "intercept (mu)"
        label = f"coefficient of {term}" if term else intercept
        found.append(Parameter(name, label, "coefficient", term, 1))
    return tuple(found)


def sd_of(variance: Parameter) -> Parameter:
    """The standard deviation that goes with a variance."""
    name = variance.name.replace("_variance", "_sd", 1)
    label = variance.label.removesuffix("variance") + "sd"
    return variance._replace(name=name, label=label, kind="sd", power=1)


def share_of(between: Parameter) -> Parameter:
    """A factor's share of the sum of all the variances."""
    name = between.name.replace("between_variance", "icc", 1)
    label = "intraclass correlation" if name == "icc" else f"share of {between.term}"
    return Parameter(name, label, "share", between.term, 0)


def reported(parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
    """Those that `fit` summarises: variances, their roots, the other parameters, and shares.

    A slope's variance is in other units than the rest, so a model with one has no shares.
    """
    variances = [each for each in parameters if each.is_variance]
    others = [each for each in parameters if not each.is_variance]
    shares = [share_of(each) for each in variances if each.kind == "between"]
    if len(variances) == 1 or has_slopes(parameters):
        shares = []
    return (*variances, *map(sd_of, variances), *others, *shares)


def has_slopes(parameters: Sequence[Parameter]) -> bool:
    return any(each.is_of_slopes for each in parameters)


def are_group_means(parameters: Sequence[Parameter]) -> bool:
    """Are the model's effects μ + b? So they are with one factor and only an intercept."""
    others = [each.name for each in parameters if each.kind != "within"]
    return others == ["between_variance", INTERCEPT]


def reported_values(parameters: Sequence[Parameter], draws: Any) -> dict[str, Any]:
    """Each reported quantity by name, from draws with the parameters along their last axis."""
    values = {each.name: draws[..., i] for i, each in enumerate(parameters)}
    variances = [each for each in parameters if each.is_variance]
    total = sum(values[each.name] for each in variances)
    values |= {sd_of(each).name: values[each.name] ** 0.5 for each in variances}
    between = [each for each in variances if each.columns == (ONE,)]
    values |= {share_of(each).name: values[each.name] / total for each in between}
    return {each.name: values[each.name] for each in reported(parameters)}


ONE_WAY = parameters_of(["group"])


def is_one_way(parameters: Sequence[Parameter]) -> bool:
    """Is this Rosenthal's model: one factor, an unknown residual variance, and only a mean?"""
    return [each.name for each in parameters] == [each.name for each in ONE_WAY]
