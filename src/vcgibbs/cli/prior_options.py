"""The options that set the model and its prior, for every command that takes data."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from vcgibbs.reading.options import numbers

_OPTIONS = [
    click.option(
        "--formula",
        metavar="MODEL",
        help="In place of --group and --response, a model as in lme4: 'y ~ x + (1|a) + (1|b)'.",
    ),
    click.option(
        "--prior",
        type=numbers,
        metavar="a1,b1,a2,b2,mu0,mu_variance",
        help="Inverse gamma shape and scale of the between- and of the within-group variance, "
        "then the mean and variance of mu. These are variances, not precisions. "
        "The default is weak and scaled to the data.",
    ),
    click.option(
        "--between",
        metavar="LAW",
        multiple=True,
        help="The prior between groups, in place of that part of --prior or of the default: "
        "'sd ~ half-cauchy(25)', half-t(3, 50), half-normal(50), exponential(mean=50) or "
        "uniform(0, 100); 'precision ~ gamma(0.001, 0.001)'; 'variance ~ inverse-gamma(2, 1)'. "
        "Repeat it for one factor of several, as 'sd(a:b) ~ half-normal(5)', or for a slope, as "
        "'sd(x|g) ~ half-normal(1)'.",
    ),
    click.option("--within", metavar="LAW", help="The same within groups."),
    click.option(
        "--mu",
        metavar="LAW",
        help="The prior of the mean or intercept: 'normal(0, sd=1e5)', with variance= or "
        "precision=; 'student-t(3, 0, 2.5)'; or flat. Begin with 'centred ~' to put it at the "
        "covariates' means.",
    ),
    click.option(
        "--beta",
        metavar="LAW",
        multiple=True,
        help="The prior of the other coefficients: 'normal(0, sd=10)' or flat. Repeat it for one "
        "of them, as 'x ~ normal(0, sd=2)'.",
    ),
    click.option(
        "--covariance",
        metavar="LAW",
        multiple=True,
        help="The prior of a term with slopes: 'g ~ huang-wand(3, 50, 15)', with a scale for each "
        "column; 'g ~ inverse-wishart(3, 600, 35)'; or 'g ~ lkj(1)', with each standard "
        "deviation's law from --between.",
    ),
]


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """--formula and the priors, by the names that `read_problem` takes."""
    return reduce(lambda wrapped, option: option(wrapped), reversed(_OPTIONS), command)
