"""A prior far from the data makes modes far from the data's own. None may be missed."""

import numpy as np
import pytest
from model.mixed.brute_force import brute_force
from model.mixed.cases import FLAT, VAGUE, WIDE, factor, same_laws
from model.mixed.conflicts import agrees, conflict

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import half_t

WEAK = half_t(3, 4.0)


def simulated(rows, levels, mean, slopes=(), noise=1.0, between=False, balanced=False):
    """Crossed factors. With `between`, the covariates are constant within the last one's levels."""
    rng = np.random.default_rng(rows)
    labels = [rng.permutation(rows) % count for count in levels]
    if balanced:
        labels = np.divmod(np.arange(rows), levels[1])
    factors, x = tuple(map(factor, "ab", labels)), rng.normal(size=(rows, len(slopes)))
    x = x[factors[-1].codes] if between else x
    y = rng.normal(size=rows) + sum(rng.normal(size=rows)[each.codes] for each in factors)
    names = ("mu", *(f"beta[x{j}]" for j in range(len(slopes))))
    return Design(noise * y + x @ slopes, mean, np.column_stack([np.ones(rows), x]), names, factors)


def test_a_tight_prior_on_an_intercept_is_answered_by_a_large_variance():
    design = simulated(240, (60, 30), 100.0)
    laws = same_laws(design, WEAK, CoefficientLaw(0.0, 25.0))
    posterior, grid = mixed_posterior(design, laws), brute_force(design, laws)
    assert grid.variance_below(1, 1000) < 0.001  # the data's own mode is the wrong one
    assert agrees(posterior, laws, grid)
    assert not agrees(mixed_posterior(design, laws | {"mu": FLAT}), laws, grid)

    # The audit's density, too, must put the data's own mode far below.
    usual, *_ = draws = posterior.draw(100, np.random.default_rng(0))
    of_data = np.array([usual[0], 1, usual[2], 100])
    assert posterior.log_density(of_data) < posterior.log_density(draws).min()


def test_a_slope_far_from_its_prior_is_answered_by_the_residual_variance():
    design = simulated(12, (4,), 0.0, [1000], noise=0.01)
    laws = same_laws(design, VAGUE) | {"beta[x0]": CoefficientLaw(0.0, 2500.0)}
    grid = brute_force(design, laws)
    assert grid.coefficient_below(0, [500])[0] > 0.999
    assert agrees(mixed_posterior(design, laws), laws, grid)


def test_many_mild_conflicts_add_up_to_a_mode():
    design = simulated(100, (5, 22), 0.0, [450] * 18, between=True)
    laws = same_laws(design, WEAK, CoefficientLaw(0.0, 1e4)) | {"mu": FLAT}
    grid = brute_force(design, laws)
    assert grid.variance_below(1, 1e5) < 0.5
    assert agrees(mixed_posterior(design, laws), laws, grid)


def test_a_mode_that_rounding_hides_is_refused():
    """Its variance would be 10^15 times the residual one. Only the other mode can be computed."""
    design = simulated(20, (4, 5), 2e6, noise=0.03, balanced=True)
    laws = same_laws(design, VAGUE, WIDE)
    assert brute_force(design, laws).coefficient_below(0, [1e6])[0] > 0.999
    with pytest.raises(InputError, match="far from the data"):
        mixed_posterior(design, laws)
    advised = mixed_posterior(design, laws | {"mu": FLAT})
    assert advised.summaries()["mu"].median == pytest.approx(2e6, abs=1)


def test_a_moment_that_a_faint_far_mode_makes_is_within_its_stated_error():
    design = simulated(29, (2, 4), 30.0)
    laws = same_laws(design, half_t(1, 1e-4), CoefficientLaw(0.0, 25.0))
    posterior, name = mixed_posterior(design, laws), "between_variance[b]"
    found, errors = posterior.summaries()[name], posterior.moment_errors()[name]
    mean, sd = brute_force(design, laws, tilt=2).moments(1)
    assert sd > 2 * found.q975  # so it comes from beyond the bulk
    assert abs(found.mean - mean) < errors.mean < 0.05 * mean
    assert abs(found.sd - sd) < errors.sd < 0.05 * sd


def test_a_moment_that_lies_beyond_reach_has_no_digit():
    """With two groups, the variance's mean exists only through a prior that is 10^12 away."""
    design = simulated(20, (2,), 0.0)
    posterior = mixed_posterior(
        design, same_laws(design, half_t(0.9, 1.0), CoefficientLaw(0, 1e24))
    )
    assert posterior.moment_orders()["between_variance"] > 1
    assert posterior.summaries()["between_variance"].mean is None
    assert posterior.moment_errors()["between_variance"].mean == np.inf


@pytest.mark.parametrize("seed", [1, 2, 4, 13])
def test_random_conflicts(seed):
    design, laws = conflict(seed)
    assert agrees(mixed_posterior(design, laws), laws, brute_force(design, laws))
