"""The laws of a variance against SciPy's, and when they give a posterior."""

import math

import numpy as np
import pytest
from scipy import stats

from vcgibbs.errors import InputError
from vcgibbs.model import prior
from vcgibbs.model.prior import ON_SD, Prior, VarianceLaw, as_priors, half_t

ODD = Prior(3, 0.5, 6, 4, -2, 9)
# Each with SciPy's law of the sd, or of ±sd, and the order of its tail.
ON_THE_SD = [
    (half_t(5, 9.0), stats.t(5, scale=3), 2.5),
    (VarianceLaw(ON_SD, 0.0, quadratic=1 / 18), stats.halfnorm(scale=3), math.inf),
    (VarianceLaw(ON_SD, 0.0, linear=0.25), stats.expon(scale=4), math.inf),
    (VarianceLaw(ON_SD, 0.0, low=0.25, high=49.0), stats.uniform(0.5, 6.5), math.inf),
]


@pytest.mark.parametrize("unit", [1, 0.3])
@pytest.mark.parametrize(("law", "theirs", "order"), ON_THE_SD)
def test_a_law_on_the_sd_in_any_units(law, theirs, order, unit):
    law, sds = prior.in_units(law, unit), np.array([0.6, 2, 6.5])
    found = prior.log_density(law, (sds / unit) ** 2)
    assert np.ptp(found - theirs.logpdf(sds) - np.log(sds)) < 1e-12
    sd = unit * prior.sd_quantile(law, 0.8)
    assert theirs.cdf(sd) - theirs.cdf(-sd) == pytest.approx(0.8)
    assert prior.tail_shape(law) == order
    assert prior.reaches_zero(law) == (theirs.pdf(0) > 0)
    assert not prior.is_inverse_gamma(law)


def test_an_inverse_gamma_in_other_units():
    law, theirs = prior.in_units(VarianceLaw(3.0, 20.0), 2), stats.invgamma(3, scale=5)
    v = np.array([0.6, 2, 6.5])
    assert law == VarianceLaw(3, 5) and prior.is_inverse_gamma(law)
    assert np.ptp(prior.log_density(law, v) - theirs.logpdf(v) - np.log(v)) < 1e-12
    assert prior.sd_quantile(law, 0.8) ** 2 == pytest.approx(theirs.ppf(0.8))
    assert (prior.prior_centre(law), prior.tail_shape(law)) == (5 / 3, 3)
    assert not prior.is_inverse_gamma(law._replace(low=0.1))
    assert not prior.is_inverse_gamma(law._replace(high=9.0))


def test_a_vague_law_has_a_centre_but_an_improper_one_has_none():
    assert prior.sd_quantile(VarianceLaw(0.001, 0.002), 0.9) == math.inf
    assert prior.prior_centre(VarianceLaw(0.001, 0.002)) == 2
    for law in VarianceLaw(0.0, 2.0), VarianceLaw(2.0, 0.0), VarianceLaw(-1.0, 2.0):
        assert math.isnan(prior.prior_centre(law))


def test_six_numbers_become_laws_and_come_back():
    priors = as_priors(ODD)
    assert priors == (VarianceLaw(3, 0.5), VarianceLaw(6, 4), -2, 9)
    assert prior.conjugate(priors) == ODD
    for part in "between", "within":
        with pytest.raises(InputError, match="inverse gamma"):
            prior.conjugate(priors._replace(**{part: half_t(3, 1.0)}))


@pytest.mark.parametrize(
    ("change", "orders"),
    [
        ({}, (6.5, 16)),
        ({"mu_variance": math.inf}, (6, 15.5)),
        ({"a1": -1}, (2.5, 15)),  # both variances grow together
        ({"a2": -8, "mu_variance": math.inf}, (4.5, 1.5)),
    ],
)
def test_the_tails_of_7_groups_of_20_observations_in_all(change, orders):
    assert prior.tail_orders(as_priors(ODD._replace(**change)), 7, 20) == orders


@pytest.mark.parametrize(
    ("change", "ss_within", "said"),
    [
        ({"b1": 0, "a1": -0.1}, 2, None),
        ({"b1": 0, "a1": 0}, 2, "between-group variance of 0"),
        ({"b2": 0}, 2, None),
        ({}, 0, None),
        ({"b2": 0}, 0, "nothing varies"),
        ({"a1": -3.4}, 2, None),
        ({"a1": -3.5}, 2, "a1 = -3.5"),
        ({"a1": 0, "a2": -10}, 2, "a1 = 0 and a2 = -10"),
        ({"a1": 0.5, "a2": -10}, 2, "with a2 = -10"),
        ({"b1": -0.25}, 2, "b1.*negative"),
        ({"b2": -0.25}, 2, "b2.*negative"),
        ({"a2": math.inf}, 2, "a2.*finite"),
        ({"mu_variance": math.nan}, 2, "mu_variance.*finite"),
        ({"mu_variance": 0}, 2, "mu_variance.*positive"),
        ({"mu_variance": 0.1}, 2, None),
    ],
)
def test_both_sides_of_each_condition_for_a_posterior(change, ss_within, said):
    if said is None:
        prior.check_proper(ODD._replace(**change), 7, 20, ss_within)
    else:
        with pytest.raises(InputError, match=said):
            prior.check_proper(ODD._replace(**change), 7, 20, ss_within)
