import numpy as np
import pytest

from vcgibbs.errors import InputError
from vcgibbs.studies.diagnostics.cases import SeveralStarts, kernel_of


class At:
    """A chain that stays at one value, but for a little noise."""

    def __init__(self, value):
        self.value = value

    def start(self, count, rng):
        return np.full((count, 2), self.value)

    def draws(self, count, length, rng, thin):
        return self.value + rng.random((count, length, 1)) / 2


def test_chains_take_the_starts_in_turn_and_have_their_own_noise(rng):
    several = SeveralStarts(None, [At(5), At(7), At(9)])
    assert several.start(7, rng)[:, 0].tolist() == [5, 7, 9, 5, 7, 9, 5]
    draws = several.draws(200, 3, rng)
    assert np.floor(draws[:4, 0, 0]).tolist() == [5, 7, 9, 5]
    assert len(np.unique(draws)) == 600


@pytest.mark.parametrize(("name", "starts"), [("crossed", 4), ("dyestuff2", 4), ("collapsed", 1)])
def test_a_scattered_case_has_four_different_starts(name, starts, rng):
    several = kernel_of(name)
    moved = [each.draws(1, 1, np.random.default_rng(1)) for each in several.kernels]
    assert len(np.unique(np.vstack(moved), axis=0)) == starts
    assert len(several.posterior.parameters) == 3 + (name == "crossed")


def test_an_unknown_case_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'x'.*many_groups"):
        kernel_of("x")
