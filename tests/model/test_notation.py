"""The arithmetic that a law's arguments may have."""

import pytest

from vcgibbs.errors import InputError
from vcgibbs.model.laws import coefficient_law


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("+1.5E-3", 0.0015),
        ("−2.5", -2.5),
        ("2 + 3*4", 14),
        ("(2 - 9) / 4", -1.75),
        ("-3^2", -9),
        ("2**-3", 0.125),
        ("2^3^2", 512),
        ("sqrt(6.25)", 2.5),
        (" pow(4, -1.5e0) ", 0.125),
    ],
)
def test_an_argument_may_be_arithmetic(text, number):
    for law in f"normal({text}, sd=1)", f"normal(sd=1, mean={text})":
        assert coefficient_law(law).mean == number


NO_NUMBERS = ["x", "nan", "1-2", "1/0", "9^999", "sqrt(-4)", "pow(2)", "e(2)", "2*e", "7//2", "2*"]


@pytest.mark.parametrize("text", [*NO_NUMBERS, "(1, 2)", "2*true", "0x1*2"])
def test_anything_else_is_not_a_number(text):
    with pytest.raises(InputError, match="not a number") as error:
        coefficient_law(f"normal({text}, sd=1)")
    assert text in str(error.value)
