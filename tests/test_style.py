import pytest

from vcgibbs import style
from vcgibbs.samplers.starts import STARTS


@pytest.mark.parametrize(
    ("count", "text"),
    [(30, "30"), (2500, "2,500"), (10**18, "10¹⁸"), (25 * 10**6, "2.5×10⁷"), ("2+5", "2+5")],
)
def test_counts_as_text(count, text):
    assert style.power(count) == text


def test_each_start_has_a_colour_of_its_own():
    colours = [style.start_look(name)["color"] for name in [*STARTS, "initial"]]
    assert len(set(colours)) == len(colours)
