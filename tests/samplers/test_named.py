"""How one-way samplers are named and spelled."""

import numpy as np
import pytest
from one_way_cases import posterior_of

from vcgibbs.errors import InputError
from vcgibbs.samplers.named import read_before_drawn, sampler_named
from vcgibbs.samplers.one_way.kernel import chain_draws, gibbs_kernel


def test_spelling_out_a_sampler_gives_the_same_draws():
    spelled = "+".join(sampler_named("interweaved").steps)
    first, second = (
        chain_draws(
            gibbs_kernel(posterior_of("unequal"), x, "data"), 2, 9, np.random.default_rng(0)
        )
        for x in (spelled, "interweaved")
    )
    assert np.array_equal(first, second)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (len, "a sampler is a name, or steps joined by +; to test a function of your own"),
        ("mu+between+slice", "unknown sampler 'mu+between+slice'; choose from three_block, two"),
        ("mu+between+within+" * 4 + "mu", "a sampler may have at most 12 steps"),
        ("within+mu_marginal+scale", "mu_marginal must come last, as it outdates the effects"),
        ("mu+within", "is not complete; it needs between or scale or between_auxiliary"),
        ("mu+scale", "sampler mu+scale is not complete; it needs within or within_auxiliary"),
    ],
)
def test_steps_that_are_no_sampler_are_refused(name, message):
    with pytest.raises(InputError) as error:
        sampler_named(name)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("name", "variances"),
    [
        ("three_block", []),
        ("two_block", []),
        ("non_centred", ["between"]),
        ("mu+between+within", ["between"]),
        ("shift+between+within", ["within"]),
        ("scale+within+mu", ["between", "within"]),
        ("between_auxiliary+within+mu", ["between"]),
        ("between+within_auxiliary+mu", ["within"]),
    ],
)
def test_the_variances_that_are_read_before_they_are_drawn(name, variances):
    assert read_before_drawn(sampler_named(name)) == variances
