"""The names in the JAGS files that `burnin` writes. They are numbered in the model's order.

They are not names that people give, since someone else's `beta1` or `b[3]` may be in another order.
"""

from collections.abc import Sequence

from vcgibbs.model.parameters import INTERCEPT, Parameter


def parameter_nodes(parameters: Sequence[Parameter]) -> dict[str, str]:
    """By parameter: such as between2_variance, within_variance, correlation1, mu, coefficient1.

    The variance of a slope is numbered among those of the intercepts.
    """
    nodes = {}
    for each in parameters:
        alike = [x for x in parameters if x.kind == each.kind and x.name != INTERCEPT]
        if each.name == INTERCEPT:
            nodes[each.name] = INTERCEPT
        elif each.is_variance:
            nodes[each.name] = f"{_numbered(each.kind, alike.index(each), len(alike))}_variance"
        else:
            nodes[each.name] = f"{each.kind}{1 + alike.index(each)}"
    return nodes


def effects_node(position: int, count: int) -> str:
    """The vector of one of a problem's `effect_sets`: deviations, in the order of the levels."""
    return f"{_numbered('between', position, count)}_effect"


def _numbered(stem: str, position: int, count: int) -> str:
    return f"{stem}{position + 1}" if count > 1 else stem
