"""What each coefficient stands for, so that it can be explained, and known under other names."""

from collections.abc import Mapping
from typing import NamedTuple


class Part(NamedTuple):
    """One variable of a coefficient's column, which is the product of its parts.

    Attributes:
        variable: As in the coefficient's name, such as `w` or `log(x)`.
        written: As in the formula, and so in R's names: `factor(w)` where `variable` is `w`.
        level: The category that it indicates; None for a number.
    """

    variable: str
    written: str
    level: str | None = None

    @property
    def name(self) -> str:
        return self.variable if self.level is None else f"{self.variable}={self.level}"


class Categories(NamedTuple):
    """How a categorical variable is coded.

    Attributes:
        levels: In the order of the coefficients.
        reference: The first level, with which the others are compared; None if in every term each
            level has a coefficient of its own.
        file_contrasts: "polynomial" or "custom" if R would take another coding from the file.
        has_lost_order: Whether the file may put its levels in an order that could not be read.
    """

    levels: tuple[str, ...]
    reference: str | None
    file_contrasts: str | None = None
    has_lost_order: bool = False


class Coding(NamedTuple):
    """What the columns of X stand for.

    Attributes:
        columns: By coefficient, in X's order. The intercept has no parts.
        categories: By categorical variable.
    """

    columns: Mapping[str, tuple[Part, ...]]
    categories: Mapping[str, Categories]
