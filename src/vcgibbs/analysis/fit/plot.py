"""Each posterior with its prior, and the effects."""

import math
import textwrap
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import betainc, logsumexp, softmax

from vcgibbs import style
from vcgibbs.analysis.text import title
from vcgibbs.model.covariance import CovarianceLaw, correlation_shape
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import ONE, Parameter, are_group_means, sd_of
from vcgibbs.model.prior import VarianceLaw, log_density
from vcgibbs.problem.description import describe
from vcgibbs.problem.given_prior import own_laws
from vcgibbs.problem.record import Problem
from vcgibbs.streams import stream

BINS, DRAWS = 50, 100_000
MOST_GROUPS, MOST_PANELS = 40, 12


class Bins(NamedTuple):
    """The probability of each bin. The prior's are given that the value is in one of them."""

    edges: Array
    posterior: Array
    prior: Array | None


def _sd_prior(law: VarianceLaw, edges: Array) -> Array:
    inside = np.geomspace(edges[:-1], edges[1:], 101)  # a vague gamma has a spike in the first bin
    heights = logsumexp(log_density(law, inside[1:] * inside[:-1]), axis=0)
    return softmax(heights + np.log(np.log(edges[1:] / edges[:-1])))


def _coefficient_prior(law: CoefficientLaw, edges: Array) -> Array:
    squares = ((edges[1:] + edges[:-1]) / 2 - law.mean) ** 2 / law.variance
    if math.isinf(law.freedom):
        return softmax(-squares / 2)
    return softmax(-(law.freedom + 1) / 2 * np.log1p(squares / law.freedom))


def _correlation_prior(shape: float, edges: Array) -> Array:
    masses = np.diff(betainc(shape, shape, (1 + edges) / 2))
    return masses / masses.sum()


def _prior(problem: Problem, parameter: Parameter, edges: Array) -> Array | None:
    """None if the law is of another quantity, as that of an intercept at the covariates' means."""
    law = own_laws(problem.posterior.parameters, problem.laws).get(parameter.name)
    if isinstance(law, VarianceLaw):
        return _sd_prior(law, edges)
    if isinstance(law, CoefficientLaw):
        return None if law.centred else _coefficient_prior(law, edges)
    joint = problem.laws[parameter.covariance or ""]
    if isinstance(joint, CovarianceLaw) and not (joint.centred and ONE in parameter.columns):
        return _correlation_prior(correlation_shape(joint, len(parameter.siblings)), edges)
    return None


def _edges(parameter: Parameter, values: Array, weights: Array, tail: float, least: float) -> Array:
    levels = (tail / 10 if parameter.is_variance else tail, 0.5, 1 - tail)
    low, median, high = np.quantile(values, levels, weights=weights, method="inverted_cdf")
    if parameter.is_variance and low < high / 5:
        low = max(1e-9 * median, least)
    if parameter.kind == "correlation" and high - low > 0.5:
        low, high = -1, 1
    return np.linspace(low, high, BINS + 1)


@np.errstate(all="ignore")  # bins can be narrower than the last digit
def histograms(problem: Problem, level: float) -> dict[Parameter, Bins]:
    """Of the standard deviations, correlations and first coefficients, over at least this level."""
    posterior, tail = problem.posterior, min(0.005, (1 - level) / 4)
    (draws, weights), found = posterior.weighted_draws(DRAWS, stream(0, "plot")), {}
    for each, column in zip(posterior.parameters[:MOST_PANELS], draws.T, strict=False):
        law, values = problem.laws.get(each.name), np.sqrt(column) if each.is_variance else column
        least = math.sqrt(law.low) if isinstance(law, VarianceLaw) else 0
        edges = _edges(each, values, weights, tail, least)
        masses = np.bincount(np.searchsorted(edges, values), weights, BINS + 2)[1:-1]
        found[sd_of(each) if each.is_variance else each] = Bins(
            edges, masses, _prior(problem, each, edges)
        )
    return found


def _short(text: str, most: int) -> str:
    return "".join(filter(str.isprintable, text.strip()))[:most]


def _density(axes: style.Axes, bins: Bins, summary: Summary, level: float) -> None:
    edges, widths = bins.edges, np.diff(bins.edges)
    if widths.min() <= 1e-14 * np.abs(edges).max():
        style.empty(axes, f"all at {summary.median:.12g}")
        return
    density = bins.posterior / widths
    axes.stairs(density, edges, color=style.BLUE, label=f"posterior, from {DRAWS:,} draws")
    shade = {"color": style.BLUE, "alpha": 0.2, "lw": 0, "label": f"{100 * level:g}% interval"}
    axes.stairs(density, np.clip(edges, summary.lower, summary.upper), fill=True, **shade)
    if bins.prior is not None:
        dashes = {"color": style.RED, "ls": "--", "label": "prior, given the range shown"}
        axes.plot(edges[:-1] + widths / 2, bins.prior / widths, **dashes)
    else:
        axes.set_title("prior is at the covariates' means", color=style.RED, fontsize="small")
    axes.set(ylim=(0, 1.1 * density.max()), yticks=[], ylabel="density")
    axes.xaxis.set_major_locator(MaxNLocator(4))
    if (edges[0], edges[-1]) == (-1, 1):
        axes.set_xticks([-1, -0.5, 0, 0.5, 1])


def _effects(
    axes: style.Axes, problem: Problem, factor: str, shown: Array, rows: Array, level: float
) -> None:
    _, _, median, _, lower, upper = rows.T
    x, label = np.arange(len(shown)), f"effect: median and {100 * level:g}% interval"
    axes.errorbar(
        x, median, [median - lower, upper - median], fmt="o", color=style.BLUE, label=label
    )
    if problem.groups:
        means = problem.groups.origin + problem.groups.offsets[shown]
        axes.plot(x, means, "x", color=style.BLACK, ms=4, zorder=3, label="group's own mean")
    labels = problem.effect_sets[factor]
    names = [_short(labels[i], 16) for i in shown]
    upright = sum(map(len, names)) + 2 * len(names) > 90
    axes.set_xticks(x, names, rotation=90 * upright, parse_math=False)
    some = f" ({len(shown)} of {len(labels):,}, evenly spaced in rank)" * (len(shown) < len(labels))
    own = next(x for x in problem.posterior.parameters if x.kind == "between" and x.term == factor)
    what = f"effect on the slope\nof {_short(own.columns[0], 24)}"
    axes.set(
        xlabel=style.literal(_short(own.factor, 40)) + some,
        ylabel=style.literal(what) if own.is_of_slopes else "group effect",
    )
    axes.set_xlim(-0.6, len(shown) - 0.4)


def draw(problem: Problem, summaries: dict[str, Summary], level: float) -> Figure:
    """A panel for each standard deviation and coefficient, and then a row for each factor."""
    found, effects = (
        histograms(problem, level),
        problem.posterior.ranked_effects(MOST_GROUPS, level),
    )
    columns = len(found) if len(found) <= 4 else 3 if len(found) in (5, 6, 9) else 4
    rows = math.ceil(len(found) / columns)
    figure = Figure(figsize=(style.TWO_COLUMNS, 1.4 + 1.9 * (rows + len(effects))))
    figure.set_layout_engine("constrained")
    figure.suptitle(style.literal(title(describe(problem))))
    grid = figure.add_gridspec(rows + len(effects), columns)
    for i, (each, bins) in enumerate(found.items()):
        axes = figure.add_subplot(
            grid[divmod(i, columns)],
            xlabel=style.literal(textwrap.fill(_short(each.label, 70), 28)),
        )
        _density(axes, bins, summaries[each.name], level)
    only_means = are_group_means(problem.posterior.parameters)
    for i, (factor, (shown, table)) in enumerate(effects.items()):
        axes = figure.add_subplot(grid[rows + i, :])
        _effects(axes, problem, factor, shown, table, level)
        centre = {"y": summaries["mu"].median, "label": "median of mu"} if only_means else {"y": 0}
        axes.axhline(**centre, color=style.GREY, lw=0.8, ls=":")
    style.legend_below(figure, 3)
    return figure
