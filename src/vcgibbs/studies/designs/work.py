"""What an iteration costs a sampler that stores its effects, in passes over the observations.

Ours need not store them, but anyone else's does. A step that reads the residuals is one pass for
each term that it moves. One that reads only effects costs their share of a pass. A term
of d columns counts d times.
"""

from collections.abc import Mapping, Sequence

from vcgibbs.model.design import Design
from vcgibbs.model.mixed.balanced import Balanced


def _whole_block(levels: Mapping[str, float], rows: float, crossed: bool) -> float:
    """Nested factors are eliminated in turn. Crossing leaves the smaller factor a dense matrix."""
    if not crossed:
        return 0.0
    small, large = sorted([levels["a"], levels["b"]])
    per_level = min(rows / large, small)
    return (large * per_level**2 + small**3 / 6) / rows


def passes(data: Balanced | Design, steps: Sequence[str]) -> float:
    """Of one iteration, given its steps as they are spelled."""
    if isinstance(data, Balanced):
        rows, levels = data.observations, dict(zip(data.factors, data.levels, strict=True))
    else:
        rows, levels = len(data.y), {each.name: float(len(each.levels)) for each in data.terms}
    total, width = 0.0, len(data.parameters[0].siblings)
    for step in steps:
        kind, _, inside = step.removesuffix("]").partition("[")
        if kind in ("between", "slide"):
            total += width * levels[inside.rpartition(">")[2]] / rows
        elif kind == "block":
            moved = len(levels) if inside == "all" else inside.count(",")
            dense = _whole_block(levels, rows, crossed=inside == "all" and "b" in levels)
            total += len(data.coefficients) + width * moved + dense
        else:
            total += width if kind == "effects" else 1
    return total
