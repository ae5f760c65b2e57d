import numpy as np
import pytest
from scipy import stats
from scipy.special import log_ndtr
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import escape
from vcgibbs.papers.rosenthal.chain import paths, stationary_states
from vcgibbs.papers.rosenthal.recursion import as_points, design_of
from vcgibbs.papers.rosenthal.search import point_in_large_set
from vcgibbs.papers.rosenthal.sets import inside, large_set


def unit_model(K, J):
    return make_model(balanced(K, J, 1, 1), PRIOR)


@pytest.mark.parametrize("level", [0.05, 0.8, 6])
def test_saddlepoint_tails_match_the_noncentral_chi_square(level):
    score = escape.mean_square_score(20, np.array(0.6), np.array(0.5), level)
    law = stats.ncx2(20, 20 * 0.6 / 0.5, scale=0.5 / 20)
    assert log_ndtr([score, -score]) == pytest.approx(
        [law.logcdf(level), law.logsf(level)], abs=0.01
    )


def close_to_count(log_estimate, events):
    """Within three standard errors of the count, and 5% for the estimate's own error."""
    return abs(log_estimate - np.log(events.mean())) < 3 / np.sqrt(events.sum()) + 0.05


def test_the_chance_of_escape_from_a_huge_r_matches_a_count(rng):
    model = unit_model(10, 3)
    start, face = np.array([1e12, 15, 0]), escape.distant_mean(design_of(model), 2)
    after = paths(model, start, 10**5, 1, rng)[:, 0]
    assert close_to_count(escape.log_escape_from(model, face, start, rng), np.abs(after[:, 2]) > 2)


def test_rare_event_estimates_match_counts_where_counting_works(rng):
    model = unit_model(10, 3)
    posterior, design = exact_posterior(model), design_of(model)
    small_r, large_s = escape.large_set_faces(design)
    points = as_points(design, stationary_states(posterior, 10**6, rng))
    log_a = escape.log_posterior_outside(posterior, [small_r, large_s], rng)
    assert close_to_count(log_a, ~inside(large_set(design), points))
    far = escape.log_posterior_outside(posterior, [escape.distant_mean(design, 0.7)], rng)
    assert close_to_count(far, np.abs(points[:, 2]) > 0.7)
    assert not close_to_count(far, points[:, 2] > 0.7)

    start = point_in_large_set(design, np.array([0, 1, 1]))
    after = paths(model, start, 10**5, 1, rng)[:, 0]
    assert close_to_count(escape.log_escape_from(model, large_s, start, rng), after[:, 1] > 20)
    assert (
        escape.log_escape(model, rng) > np.log(1 - inside(large_set(design), after).mean()) - 0.05
    )
