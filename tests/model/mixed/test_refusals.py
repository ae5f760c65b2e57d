"""Models that are past the limits, or have no posterior."""

import numpy as np
import pytest
from model.mixed.cases import VAGUE, factor, random_design, same_laws

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed import reduced
from vcgibbs.model.prior import VarianceLaw, half_t


def pose(design, law=VAGUE, **others):
    return reduced.reduced_from(design, same_laws(design, law) | others)


def refusal(*arguments, **others):
    with pytest.raises(InputError) as raised:
        pose(*arguments, **others)
    return str(raised.value)


def test_a_model_has_one_to_four_factors_and_up_to_100_coefficients(rng):
    design = random_design(rng, "cccc")
    pose(design)
    for factors in (), (*design.terms, factor("e", np.arange(40) % 2)):
        assert "1 to 4 random factors" in refusal(design._replace(terms=factors))
    pose(random_design(rng, "c", 120, (9,), covariates=99))
    assert "limit of 100" in refusal(random_design(rng, "c", 120, covariates=100))


def test_the_levels_outside_the_chain_are_limited(rng):
    assert "5,001 effects of a and c" in refusal(
        random_design(rng, "ccc", 7000, (2600, 6000, 2401))
    )


def test_only_an_intercept_may_have_a_student_t_prior(rng):
    design, student = random_design(rng, "c"), CoefficientLaw(1.0, 4.0, 5.0)
    bare = design._replace(x=design.x[:, 1:], coefficients=("beta[x0]",), origin=0.0)
    for each in design, bare:
        said = refusal(each, **{"beta[x0]": student})
        assert "only the intercept" in said


def test_fixed_terms_that_fit_every_row_need_a_prior_with_a_scale(rng):
    design = random_design(rng, "cc")._replace(y=np.zeros(40))
    pose(design, within_variance=VarianceLaw(2.0, 6.0))
    assert "fit every row exactly" in refusal(design, within_variance=half_t(3, 1.0))
