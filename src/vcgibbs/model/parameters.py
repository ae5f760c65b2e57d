"""The names of a model's parameters. Tables, JSON, plots, draws and the audit all read them here.

Arrays of draws have a column a parameter, in one order: each factor's variance, the within-group
variance unless the errors are known, and the coefficients with the intercept first.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

INTERCEPT = "mu"
ONE = "1"  # the name of a random term's column of ones
Kind = Literal["between", "within", "coefficient", "sd", "share"]


class Parameter(NamedTuple):
    """One quantity of a model.

    Attributes:
        name: Its key in JSON, tables and options, such as `between_variance[plate]`.
        label: Its name in a sentence, such as "between-plate variance".
        kind: `between` and `within` are variances. `sd` and `share` are derived from them.
        term: The factor or the covariate that it belongs to; empty if there is none.
        power: The power of the response's unit in which it is measured.
    """

    name: str
    label: str
    kind: Kind
    term: str
    power: int

    @property
    def is_variance(self) -> bool:
        return self.kind in ("between", "within")


def coefficient_name(column: str) -> str:
    """The parameter of a column of the design matrix, such as `beta[Machine=B]`."""
    return f"beta[{column}]"


def parameters_of(
    factors: Sequence[str], coefficients: Sequence[str] = (INTERCEPT,), within: bool = True
) -> tuple[Parameter, ...]:
    """The parameters that a chain draws. `coefficients` are `mu` and names such as `beta[x]`."""
    if len(factors) == 1:
        found = [Parameter("between_variance", "between-group variance", "between", factors[0], 2)]
    else:
        found = [
            Parameter(f"between_variance[{name}]", f"between-{name} variance", "between", name, 2)
            for name in factors
        ]
    if within:
        found.append(Parameter("within_variance", "within-group variance", "within", "", 2))
    for name in coefficients:
        term = "" if name == INTERCEPT else name.removeprefix("beta[").removesuffix("]")
        intercept = "mean (mu)" if len(coefficients) == 1 else "intercept (mu)"
        label = f"coefficient of {term}" if term else intercept
        found.append(Parameter(name, label, "coefficient", term, 1))
    return tuple(found)


def sd_of(variance: Parameter) -> Parameter:
    """The standard deviation that goes with a variance."""
    name = variance.name.replace("_variance", "_sd", 1)
    return Parameter(name, variance.label.removesuffix("variance") + "sd", "sd", variance.term, 1)


def share_of(between: Parameter) -> Parameter:
    """A factor's share of the sum of all the variances."""
    name = between.name.replace("between_variance", "icc", 1)
    label = "intraclass correlation" if name == "icc" else f"share of {between.term}"
    return Parameter(name, label, "share", between.term, 0)


def reported(parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
    """Those that `fit` summarises: variances, standard deviations, coefficients and shares."""
    variances = [each for each in parameters if each.is_variance]
    coefficients = [each for each in parameters if not each.is_variance]
    shares = [share_of(each) for each in variances if each.kind == "between"]
    return (*variances, *map(sd_of, variances), *coefficients, *shares * (len(variances) > 1))


def reported_values(parameters: Sequence[Parameter], draws: Any) -> dict[str, Any]:
    """Each reported quantity by name, from draws with the parameters along their last axis."""
    values = {each.name: draws[..., i] for i, each in enumerate(parameters)}
    variances = [each for each in parameters if each.is_variance]
    total = sum(values[each.name] for each in variances)
    values |= {sd_of(each).name: values[each.name] ** 0.5 for each in variances}
    between = [each for each in variances if each.kind == "between"]
    values |= {share_of(each).name: values[each.name] / total for each in between}
    return {each.name: values[each.name] for each in reported(parameters)}


ONE_WAY = parameters_of(["group"])


def is_one_way(parameters: Sequence[Parameter]) -> bool:
    """Is this Rosenthal's model: one factor, an unknown residual variance, and only a mean?"""
    return [each.name for each in parameters] == [each.name for each in ONE_WAY]
