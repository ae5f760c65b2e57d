"""Single points and proposals, against the densities under which they must lie."""

import numpy as np
import pytest
from scipy import optimize, stats
from support import same_law

from vcgibbs.model.prior import VarianceLaw, half_t, log_density
from vcgibbs.samplers.variances.coupling import (
    Normal,
    UniformPoint,
    couple_inverse_gamma,
    couple_normal,
    couple_unlike_normals,
    mirrored_gamma,
)
from vcgibbs.samplers.variances.laws import given_auxiliary
from vcgibbs.samplers.variances.proposals import (
    accepts_gamma,
    gamma_proposal,
    normal_acceptance,
    normal_proposal,
)
from vcgibbs.samplers.variances.staircase import find_peak

PRIORS = [
    VarianceLaw(2.5, 1.5),
    half_t(3.0, 0.7),
    VarianceLaw(-0.5, 0.0, linear=1.3),
    VarianceLaw(-0.5, 0.0, quadratic=0.4),
]


def test_a_normal_point_serves_both_if_it_is_under_both_and_is_otherwise_mirrored():
    x, y, draw = Normal(3, 4), Normal(6, 4), 3 + 2 * -0.4
    depth = stats.norm.logpdf(draw, 3, 2) - stats.norm.logpdf(draw, 6, 2)
    over, under = UniformPoint(-0.4, depth - 1e-6), UniformPoint(-0.4, depth + 1e-6)
    assert couple_normal(x, y, 1.51, under) == pytest.approx((draw, draw))
    assert couple_normal(x, y, 1.51, over) == pytest.approx((draw, 6.8))
    assert couple_normal(x, y, 1.49, under) == pytest.approx((draw, 5.2))  # out of reach


@pytest.mark.parametrize(
    ("other", "reach"), [(Normal(4, 9), 30), (Normal(2, 1), 30), (Normal(9, 1), 2)]
)
def test_normals_of_unlike_variances_keep_their_laws_and_meet_if_within_reach(other, reach, rng):
    points = map(UniformPoint, rng.standard_normal(5000), rng.standard_exponential(5000))
    draws = np.array(
        [couple_unlike_normals(Normal(3, 4), other, reach, x, rng.exponential()) for x in points]
    )
    exact = rng.normal([3, other.mean], np.sqrt([4, other.variance]), draws.shape)
    assert same_law(draws, exact)
    assert not same_law(draws, rng.normal([3, other.mean], 2, draws.shape))
    assert (np.mean(draws[:, 0] == draws[:, 1]) > 0.5) == (reach == 30)


def test_so_does_an_inverse_gamma_point():
    draw, reach = 3 / 5.5, 4.5**0.5 * (7 - 3) / 21**0.5
    depth = np.subtract(*stats.invgamma.logpdf(draw, 4.5, scale=[3, 7]))
    over, under = UniformPoint(5.5, depth - 1e-6), UniformPoint(5.5, depth + 1e-6)
    mirrored = 7 / mirrored_gamma(4.5, over).variate
    assert couple_inverse_gamma(4.5, 3, 7, reach + 0.01, under) == (draw, draw)
    assert couple_inverse_gamma(4.5, 3, 7, reach + 0.01, over) == (draw, mirrored)
    assert couple_inverse_gamma(4.5, 3, 7, reach - 0.01, under) == (draw, 7 / 5.5)


@pytest.mark.parametrize(
    "point", [UniformPoint(5.5, 0.3), UniformPoint(0.9, 2.5), UniformPoint(14.0, 9.0)]
)
def test_a_gamma_point_is_mirrored_within_its_slice(point):
    height, top = stats.loggamma(4.5).logpdf, np.log(4.5)
    level, image = height(np.log(point.variate)) - point.depth, mirrored_gamma(4.5, point)
    ends = [optimize.brentq(lambda y: height(y) - level, top, far) for far in (-30, 9)]
    assert np.log(point.variate * image.variate) == pytest.approx(sum(ends))
    assert height(np.log(image.variate)) - image.depth == pytest.approx(level)


def assert_touches(accepted, ratio, touch):
    """The log chance of acceptance is the log ratio of law to proposal, whose top is at `touch`."""
    points = touch * np.array([0.05, 0.3, 0.9, 0.999, 1.001, 1.2, 4])
    found = np.array(list(map(accepted, points)))
    assert found == pytest.approx(ratio(points) - ratio(touch), abs=1e-9)
    assert found.max() <= 1e-12


@pytest.mark.parametrize("prior", PRIORS[1:])
def test_an_inverse_gamma_proposal_touches_the_law_near_its_mode(prior):
    law = prior._replace(shape=prior.shape + 9, scale=21.0)
    proposal, peak = gamma_proposal(law), find_peak(law, 1e-9)
    assert_touches(
        lambda v: optimize.bisect(lambda x: accepts_gamma(law, proposal, v, x) - 0.5, -1e3, 1),
        lambda v: log_density(law, v) - log_density(VarianceLaw(law.shape, proposal.scale), v),
        proposal.touch,
    )
    assert abs(np.log(proposal.touch / peak.variance)) < peak.width


@pytest.mark.parametrize("prior", PRIORS)
def test_a_normal_proposal_touches_the_law_near_its_mode(prior):
    law = prior._replace(linear=prior.linear - 50, quadratic=prior.quadratic + 15)
    precision, touch, slope = proposal = normal_proposal(law)
    normal = stats.norm(touch + slope / precision, precision**-0.5)
    assert_touches(
        lambda sd: normal_acceptance(law, proposal, precision, sd),
        lambda sd: log_density(law, sd**2) - np.log(sd) - normal.logpdf(sd),
        touch,
    )
    assert abs(touch - normal.mean()) < normal.std()


@pytest.mark.parametrize("prior", PRIORS)
def test_a_peak_is_the_mode_and_the_curvature_of_the_log_variance(prior):
    law = prior._replace(shape=prior.shape + 9, scale=21.0, linear=prior.linear - 2)
    law = law._replace(quadratic=law.quadratic + 0.3)
    mode, width = find_peak(law, 1e-9)
    heights = log_density(law, mode * np.exp([-1e-3, 0, 1e-3]))
    assert heights[0] == pytest.approx(heights[2], abs=1e-8)
    assert -np.diff(heights, 2)[0] / 1e-6 == pytest.approx(width**-2, rel=1e-5)
    assert find_peak(law._replace(high=mode / 3), 1e-9).variance == mode / 3
    assert find_peak(law._replace(low=mode * 3), 1e-9).variance == mode * 3


def test_an_auxiliary_variable_is_huang_and_wands():
    """With ν = 3 and s² = 0.7: 1/a is gamma with rate ν/v + 1/s², and v is IG(ν/2, ν/a)."""
    law = half_t(3.0, 0.7)._replace(shape=-0.5 + 4, scale=5.0)
    inverse = 1.9 / (3 / 0.6 + 1 / 0.7)
    assert given_auxiliary(law, 0.6, 1.9) == pytest.approx(VarianceLaw(1.5 + 4, 3 * inverse + 5))
