"""How often the default prior's 95% intervals hold the truth: the figures of docs/priors.md.

`python -m benchmarks.default_prior one-way` or `formulas` prints just one of them.
"""

import math
import sys
from typing import NamedTuple, cast

import numpy as np
from tabulate import tabulate

from vcgibbs.model.one_way.marginals import log_marginals, probability_below
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.one_way.summaries import mu_marginal
from vcgibbs.model.simulate import simulate
from vcgibbs.problem.posing import pose, read_problem
from vcgibbs.streams import stream

RUNS, RANDOM_DESIGNS = 200, 10


class Design(NamedTuple):
    """The groups are shared evenly among the sizes. The within variance is 1, and μ is 0."""

    groups: int
    sizes: tuple[int, ...]
    between: float


# Where an inverse gamma prior's floor is above the truth.
HARD = [
    Design(40, (1, 5000), 0.0002),
    Design(20, (2, 2000), 0.0005),
    Design(200, (1, 100), 0.001),
    Design(5000, (5,), 0.0005),
]
FEW_GROUPS = [Design(groups, (10,), between) for groups in (2, 3, 5) for between in (0.2, 50)]
UNSEEN = [Design(6, (5,), 1e-4)]  # far too small for such data to tell from 0


def random_design(rng: np.random.Generator) -> Design:
    """4 to 1,000 groups, two sizes up to 200 and a variance of 0.001 to 100, all log-uniform."""
    groups, small, large, between = np.exp(
        rng.uniform(np.log([4, 1, 2, 1e-3]), np.log([1000, 200, 200, 100]))
    )
    return Design(
        round(groups), tuple(sorted({round(small), round(large)})), float(f"{between:.2g}")
    )


def covers(design: Design, rng: np.random.Generator) -> list[bool]:
    """For the between variance, the within variance and μ, on one simulated data set."""
    posterior = cast(OneWay, pose(simulate(*design, 1, 0, rng)).posterior).exact
    model, anchor = posterior.model, posterior.mesh.anchor
    between, within, _ = log_marginals(posterior)
    below = [
        probability_below(between, math.log(design.between / model.unit**2 / anchor.between)),
        probability_below(within, math.log(1 / model.unit**2 / anchor.within)),
        probability_below(mu_marginal(posterior), -model.origin / model.unit),
    ]
    return [0.025 < probability < 0.975 for probability in below]


def one_way_table() -> None:
    drawn = [random_design(stream(0, "design", i)) for i in range(RANDOM_DESIGNS)]
    rows = []
    for design in [*HARD, *drawn, *FEW_GROUPS, *UNSEEN]:
        rng = stream(0, "coverage", str(design))
        counts = np.sum([covers(design, rng) for _ in range(RUNS)], axis=0)
        sizes = " and ".join(f"{size:,}" for size in design.sizes)
        rows.append([f"{design.groups:,}", sizes, f"{design.between:g}", *counts])
    headers = ["Groups", "Of size", "σθ²", "Held σθ²", "Held σe²", "Held μ"]
    print(tabulate(rows, headers, "github", disable_numparse=True))


class Mixed(NamedTuple):
    """The levels of a and of b (within each a, if nested), and the rows in each of their cells.

    The within variance is 1, every coefficient is 0, and known errors are from 0.5 to 2.
    """

    formula: str
    shape: tuple[int, int, int]
    variances: tuple[float, ...]


# Each factor, with the axes of the table (a, b, replicate) along which its effect changes.
FORMULAS: dict[str, list[tuple[int, ...]]] = {
    "y ~ (1|a/b)": [(0,), (0, 1)],
    "y ~ (1|a) + (1|b)": [(0,), (1,)],
    "y ~ (1|a) + (1|b) + (1|a:b)": [(0,), (1,), (0, 1)],
    "y ~ x + of_a + (1|a)": [(0,)],
    "y ~ x + (1|a/b)": [(0,), (0, 1)],
    "y | se(s) ~ (1|a)": [(0,)],
}


def random_mixed(formula: str, few: bool, rng: np.random.Generator) -> Mixed:
    """With `few` levels, each variance is 3 to 100 times the noise in its levels' means.

    Otherwise each is small, but 3 of its standard errors from 0.
    """
    levels = rng.integers(3, 7, 2) if few else rng.integers([15, 5], [60, 15])
    shape = (
        (int(levels[0]), 1, 1) if "se(" in formula else (*levels.tolist(), int(rng.integers(2, 6)))
    )
    axes, variances = FORMULAS[formula], dict[tuple[int, ...], float]()
    counts = {own: math.prod(shape[i] for i in own) for own in axes}
    for own in reversed(axes):
        finer = [x / counts[other] for other, x in variances.items() if set(own) < set(other)]
        noise = counts[own] * (1 / math.prod(shape) + sum(finer))
        small = 1 / max(math.sqrt(counts[own] / 2) / 3 - 1, 0.2)
        variances[own] = float(f"{noise * (3 * 33 ** rng.random() if few else small):.2g}")
    return Mixed(formula, shape, tuple(variances[own] for own in axes))  # type: ignore[arg-type]


def mixed_covers(design: Mixed, rng: np.random.Generator) -> list[bool]:
    """For each parameter. With the covariate x, a tenth of the rows are lost too."""
    a, b, _ = places = np.indices(design.shape).reshape(3, -1)
    errors = 2 ** rng.uniform(-1, 1, len(a)) if "se(" in design.formula else np.ones(len(a))
    y = errors * rng.standard_normal(len(a))
    for axes, variance in zip(FORMULAS[design.formula], design.variances, strict=True):
        effects = rng.normal(0, math.sqrt(variance), [design.shape[i] for i in axes])
        y += effects[tuple(places[list(axes)])]
    covariates = {"x": rng.normal(5, 1, len(a)), "of_a": rng.normal(5, 1, design.shape[0])[a]}
    kept = rng.random(len(a)) > 0.1 * ("x +" in design.formula)
    table = {"y": y, "a": a, "b": b, "s": errors, **covariates}
    table = {name: column[kept] for name, column in table.items()}
    posterior = read_problem(table, formula=design.formula).posterior
    truth = [
        *design.variances,
        *(x.kind == "within" for x in posterior.parameters if x.kind != "between"),
    ]
    below = (posterior.draw(2000, rng) < truth).mean(axis=0)
    return ((below > 0.025) & (below < 0.975)).tolist()


def formulas_table() -> None:
    rows = []
    for formula in FORMULAS:
        for few in True, False:
            rng = stream(0, "mixed", formula, str(few))
            design, q = random_mixed(formula, few, rng), len(FORMULAS[formula])
            counts = np.sum([mixed_covers(design, rng) for _ in range(RUNS)], axis=0).tolist()
            within = "" if "se(" in formula else counts.pop(q)
            variances = ", ".join(f"{x:g}" for x in design.variances)
            held = [", ".join(map(str, x)) for x in (counts[:q], [within], counts[q:])]
            shape = " × ".join(map(str, design.shape))
            rows.append(["`" + formula.replace("|", "\\|") + "`", shape, variances, *held])
    headers = ["Model", "a × b × rows", "Variances", "Held them", "Held σe²", "Held β"]
    print(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    tables = {"one-way": one_way_table, "formulas": formulas_table}
    for name in sys.argv[1:] or tables:
        tables[name]()
