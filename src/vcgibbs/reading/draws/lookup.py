"""Finding variables among those present: by name, and as the elements of an array."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product

LISTED = 30  # variables, in an error

Axis = Sequence[str] | int
Find = Callable[[str], str | None]


def finder(present: Iterable[str], letters_only: bool = False) -> Find:
    """Look a name up exactly, or else as R and Stan respell it, if just one variable fits."""

    def key(name: str) -> str:
        name = re.sub(r"^X(?=[.\d])", "", name)  # as in R's X.Intercept.
        return re.sub(r"[\W_]+", "" if letters_only else " ", name.casefold()).strip()

    exact = {name: key(name) for name in present}
    times = Counter(exact.values())
    loose = {spelled: name for name, spelled in exact.items() if times[spelled] == 1}
    return lambda name: name if name in exact else loose.get(key(name))


def listing(present: Sequence[str]) -> str:
    """The variables for a message, with elements of vectors and samplers' statistics last."""
    ranked = sorted(present, key=lambda name: "[" in name or name.endswith("__"))
    return ", ".join(map(repr, ranked[:LISTED])) + (", ..." if len(ranked) > LISTED else "")


def elements(find: Find, names: Iterable[str]) -> list[str] | None:
    """A variable for each name, or None unless each has its own."""
    found = []
    for name in names:
        if (variable := find(name)) is None:
            return None
        found.append(variable)
    return found if len(set(found)) == len(found) else None


def by_index(find: Find, stem: str, *axes: Axis) -> list[str] | None:
    """An array's elements, with the last index running fastest.

    An axis is its labels, or a length: then it counts from 0 or from 1, and may be no longer.
    """

    def name(index: Iterable[object]) -> str:
        return f"{stem}[{','.join(map(str, index))}]"

    for first in 0, 1:
        keys = [range(first, first + x) if isinstance(x, int) else x for x in axes]
        corner = [each[0] for each in keys]
        if not find(name(corner)):
            continue
        for i, length in enumerate(axes):
            if isinstance(length, int) and find(
                name([*corner[:i], first + length, *corner[i + 1 :]])
            ):
                return None
        return elements(find, map(name, product(*keys)))
    return None
