"""What `fit`, `burnin` and `audit` ask of a posterior, whichever engine computes it."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.parameters import Parameter


class Summary(NamedTuple):
    """One quantity's posterior. The mean and standard deviation are None if they do not exist."""

    mean: float | None
    sd: float | None
    q025: float
    median: float
    q975: float
    lower: float  # of the central interval at the level asked for
    upper: float


class MomentErrors(NamedTuple):
    """How far off a Summary's mean and standard deviation may be; None if they do not exist.

    An error is infinite if the moment exists, but lies too far up the tail for any digit of it to
    be known. The Summary then has None for it.
    """

    mean: float | None
    sd: float | None


def evenly_by_rank(values: Array, most: int) -> Array:
    """The places of at most so many values, evenly spaced in rank."""
    ranks = np.linspace(0, len(values) - 1, min(most, len(values)))
    return np.argsort(values, kind="stable")[ranks.round().astype(int)]


class ExactPosterior(Protocol):
    """A posterior that can be drawn from without a chain. Everything is in the data's units.

    Draws lie along an array's last axis, in the order of `parameters`. A factor's *effects* are
    its b, about 0; but with one factor and only an intercept they are the groups' means, μ + b.
    """

    @property
    def parameters(self) -> tuple[Parameter, ...]: ...

    @property
    def error(self) -> float:
        """The total variation distance between the law of `draw` and the posterior."""

    def draw(self, count: int, rng: Generator) -> Array:
        """Independent draws, a row each."""

    def weighted_draws(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """Rows and their weights, which sum to 1. They may reach rarer modes than draws do."""

    def log_density(self, draws: Array) -> Array:
        """Of the log variances and the coefficients together, up to a constant.

        It is −inf outside the prior's support, and never NaN, however far out a draw is.
        """

    def coefficients_given(self, draws: Array) -> tuple[Array, Array]:
        """The coefficients' means and standard deviations, given each draw's variances.

        Under a Student-t prior these may be approximations, but they depend on nothing else.
        """

    def draw_effects(
        self, draws: Array, rng: Generator, which: Mapping[str, Array] | None = None
    ) -> dict[str, Array]:
        """By factor: effects from their law given each draw, along the last axis.

        `which` has, by the same keys, the places of the only levels that are wanted.
        """

    def moment_orders(self) -> dict[str, float]:
        """Each parameter has moments below this order only."""

    def summaries(self, level: float = 0.95) -> dict[str, Summary]:
        """Of each quantity in `parameters.reported`, with central intervals of this probability."""

    def moment_errors(self) -> dict[str, MomentErrors]:
        """By quantity; empty if the summaries are by quadrature, and so right to four digits."""

    def effect_summaries(self, level: float = 0.95) -> dict[str, Array]:
        """By factor, a row a level: the mean, and the quantiles in the order of a Summary."""

    def ranked_effects(self, most: int, level: float = 0.95) -> dict[str, tuple[Array, Array]]:
        """By factor: at most so many levels, evenly spaced in rank, and their summaries."""

    def log_ratio_laws(self) -> dict[str, tuple[Array, Array]]:
        """By factor: the masses and widths of adjacent bins of its log variance ratio."""

    def reml(self) -> dict[str, float]:
        """The restricted maximum likelihood estimate of each parameter. It ignores the prior."""
