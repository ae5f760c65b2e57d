"""The searches for modes and ridges, where the answer is known."""

import numpy as np
import pytest
from model.mixed import cases
from model.mixed.cases import Landscape, bell

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import crossed, nested
from vcgibbs.model.mixed.climbing import climb
from vcgibbs.model.mixed.density import first_density, variances_at
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.mixed.reduced import reduced_from
from vcgibbs.model.mixed.survey import survey_of
from vcgibbs.model.prior import VarianceLaw

CENTRE = np.array([1.5, -0.7, 2.2])
COVARIANCE = np.array([[0.5, 0.3, -0.1], [0.3, 0.4, 0.05], [-0.1, 0.05, 0.2]])


@pytest.mark.parametrize("width", [1e-2, 1e-7])
def test_a_normal_peak_is_found_with_its_covariance(width):
    surface = Landscape(bell(width * CENTRE, width**2 * COVARIANCE), 3)
    found = climb(surface, width * np.array([[-2.0, 3, 0.4], [6, 1, -3]]))
    assert found.points / width == pytest.approx(np.array([CENTRE] * 2), abs=1e-3)
    assert found.roots @ found.roots.mT / width**2 == pytest.approx(
        np.array([COVARIANCE] * 2), 0.01
    )


def test_a_held_coordinate_stays_and_the_others_go_to_their_conditional_mean():
    surface = Landscape(bell(CENTRE, COVARIANCE), 3)
    found = climb(surface, np.array([[0.0, 0.5, 0]]), np.array([False, True, False]))
    assert found.points[0] == pytest.approx(CENTRE + COVARIANCE[1] / 0.4 * 1.2, abs=1e-3)


@pytest.mark.parametrize(("side", "edge", "start"), [("high", 1.0, 5.0), ("low", 2.0, -5.0)])
def test_a_search_ends_on_a_limit_that_cuts_off_the_peak(side, edge, start):
    ends = {side: np.array([edge, *[200 * np.sign(start)] * 2])}
    found = climb(Landscape(bell(CENTRE, COVARIANCE), 3, **ends), np.array([[start, 0, 0]]))
    assert found.points[0] == pytest.approx(CENTRE + COVARIANCE[0] / 0.5 * (edge - 1.5), abs=0.1)


def test_a_prior_that_overflows_is_refused():
    design = nested([5], 4, [1e-10, 1e-10])
    with pytest.raises(InputError, match="units of the data"):
        mixed_posterior(design, cases.same_laws(design, VarianceLaw(2.0, 1e305)))


@pytest.mark.parametrize("mu", [cases.FLAT, CoefficientLaw(0.0, 100.0, 3.0)])
def test_every_ridge_of_a_vague_prior_is_found(mu):
    design = crossed([4, 3], 3, [2, 3, 1.5, 1], interaction=True)
    survey = survey_of(
        first_density(reduced_from(design, cases.same_laws(design, cases.VAGUE, mu)).target)
    )
    low = variances_at(survey.density, survey.peaks().points)[:, :3] < 0.01
    assert set(map(tuple, low)) >= {(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)}


def test_the_conflict_is_the_distance_between_estimates_and_prior_means(rng):
    design = cases.random_design(rng, "cc", covariates=2)
    laws = cases.same_laws(design, cases.VAGUE, CoefficientLaw(7.0, 0.3))
    density = first_density(reduced_from(design, laws | {"beta[x0]": cases.FLAT}).target)
    points = rng.normal(size=(5, 3))
    flat = cases.same_laws(design, cases.VAGUE)
    _, means, covariances = cases.given_variances(design, flat, variances_at(density, points))
    gaps, spreads = means[:, ::2] - 7, covariances[:, ::2, ::2] + 0.3 * np.eye(2)
    expected = np.einsum("ni,nij,nj->n", gaps, np.linalg.inv(spreads), gaps)
    assert density.conflict(points) == pytest.approx(expected)
