"""A term's covariance matrix as JAGS and Stan record it, and its variances and correlations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.digits import last_place
from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import Parameter
from vcgibbs.reading.draws.lookup import Find, by_index, listing
from vcgibbs.wording import listed

WITH_VARIANCES = ("covariance_matrix", "precision_matrix")
KINDS = (*WITH_VARIANCES, "correlation_matrix", "correlation_cholesky")
USUAL = "Sigma"  # always a covariance; Omega is a precision in JAGS and a correlation in Stan
TOLERANCE = 0.02  # by which rounding may take a correlation past 1


class Matrix(NamedTuple):
    """One of KINDS, for the term with these variances and correlations."""

    kind: str
    variances: tuple[Parameter, ...]
    correlations: tuple[Parameter, ...]

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Those that it gives."""
        return (*(self.variances if self.kind in WITH_VARIANCES else ()), *self.correlations)


def matrix_roles(parameters: Sequence[Parameter]) -> dict[str, Matrix]:
    """By role: a kind, and with several such terms `[g]`, or if need be `[1,x|g]`."""
    terms = {each.covariance: each for each in parameters if each.covariance}
    roles = {}
    for name, one in terms.items():
        own = [each for each in parameters if each.covariance == name]
        shared = sum(each.factor == one.factor for each in terms.values()) > 1
        suffix = name.removeprefix("covariance") if shared else f"[{one.factor}]"
        width = len(one.siblings)
        for kind in KINDS:
            roles[kind + suffix * (len(terms) > 1)] = Matrix(kind, (*own[:width],), (*own[width:],))
    return roles


def _square_stems(find: Find, present: Sequence[str], width: int) -> list[str]:
    stems = (re.fullmatch(r"(.+?)(\[1, ?1\]|\.1\.1\.?)", name) for name in present)
    return [x[1] for x in stems if x and by_index(find, x[1], width, width)]


def unasked(
    roles: Mapping[str, Matrix], lacking: set[str], find: Find, spare: Sequence[str]
) -> Iterator[tuple[str, str | None, str]]:
    """For each term that is `lacking`: a role, its matrix if that is beyond doubt, and a note."""
    terms = {role: x for role, x in roles.items() if x.kind == KINDS[0]}
    for role, (_, variances, correlations) in terms.items():
        stems = _square_stems(find, spare, len(variances))
        if not stems or not {each.name for each in correlations} <= lacking:
            continue
        alone = sum(len(x.variances) == len(variances) for x in terms.values()) == 1
        if USUAL in stems and alone and {each.name for each in variances} <= lacking:
            yield role, USUAL, ""
            continue
        options = [f"'{role.replace(KINDS[0], kind, 1)}={stems[0]}'" for kind in KINDS]
        yield role, None, (
            f"A name cannot show what the matrix {stems[0]!r} is. If it belongs to "
            f"{variances[0].factor}, give --name with {', '.join(options[:-1])} or {options[-1]}."
        )  # fmt: skip


def entries(matrix: Matrix, stem: str, find: Find, present: Sequence[str]) -> tuple[list[str], str]:
    """The variables by rows, and a note on their order."""
    columns, factor = matrix.variances[0].siblings, matrix.variances[0].factor
    if not (found := by_index(find, stem, len(columns), len(columns))):
        raise InputError(
            f"there is no matrix {stem!r} with {len(columns)} rows and columns, as the term of "
            f"{factor} has; the variables are {listing(present)}"
        )
    return found, f"The rows of {stem!r} are taken as the columns {listed(columns)}, in that order."


def correlation_of(covariance: Array, first: Array, second: Array) -> Array:
    """From the two variances. It is 0 if all three are."""
    with np.errstate(all="ignore"):
        return np.where(covariance == 0, 0, covariance / np.sqrt(first) / np.sqrt(second))


def relative_blur(values: Array) -> Array:
    """The most that rounding may have moved each of a variable's draws, over its size."""
    return np.minimum(1, last_place(values, values) / 2 / np.abs(values).clip(1e-300))


def _refuse(wrong: Array, name: str, reason: str) -> None:
    if wrong.any():
        chain, draw = np.argwhere(wrong)[0][:2]
        raise InputError(
            f"the matrix with {name!r} {reason}, at draw {draw + 1:,} of chain {chain + 1}"
        )


def from_matrix(kind: str, values: Array, name: str) -> tuple[Array, Array]:
    """From (chain, draw, entry), the matrix's `parameters`; and how far rounding may move each.

    Inverting a nearly singular matrix magnifies its rounding. `name` is that of its first entry.
    """
    width, what = round(values.shape[-1] ** 0.5), kind.replace("_", " ")
    matrix, upper = values.reshape(*values.shape[:2], width, width), np.triu_indices(width, 1)
    _refuse(~np.isfinite(values), name, "is not finite")
    blur = np.max([relative_blur(each) for each in np.moveaxis(values, -1, 0)[:: width + 1]], 0)
    blur = blur[..., None]
    if kind == "correlation_cholesky":
        _refuse(matrix[..., *upper] != 0, name, "is not lower triangular")
        blur = 2 * relative_blur(matrix[..., -1, 0])[..., None] * np.abs(matrix[..., -1, :1])
        matrix = matrix @ matrix.mT
    diagonal = matrix.diagonal(0, -2, -1)
    _refuse(diagonal < 0, name, "has a negative diagonal")
    unit = correlation_of(matrix, diagonal[..., None], diagonal[..., None, :]).clip(-2, 2)
    _refuse(np.abs(unit - unit.mT) > TOLERANCE, name, f"is not symmetric, as a {what} is")
    unit[..., range(width), range(width)] = 1
    spectrum, vectors = np.linalg.eigh(unit)
    _refuse(spectrum < -width * np.maximum(blur, TOLERANCE), name, "is not positive definite")
    if kind not in WITH_VARIANCES:
        _refuse(np.abs(diagonal - 1) > TOLERANCE, name, "has variances other than 1")
        found = matrix[..., *upper].clip(-1, 1)
        return found, blur * (kind == "correlation_cholesky") + 0 * found
    if (diagonal == 1).all():
        raise InputError(
            f"the matrix with {name!r} has a diagonal of 1: it is a correlation_matrix"
        )
    relative = np.zeros_like(diagonal)  # a variance that was written shows its own digits
    if kind == "precision_matrix":
        spectrum = np.maximum(spectrum, width * blur + 1e-15)
        inverse = (vectors / spectrum[..., None, :]) @ vectors.mT
        own = inverse.diagonal(0, -2, -1)
        unit = correlation_of(inverse, own[..., None], own[..., None, :])
        with np.errstate(divide="ignore"):
            diagonal = own / diagonal
        relative += width * blur / (spectrum[..., :1] - width * blur)
    correlations = unit[..., *upper].clip(-1, 1)
    magnified = relative[..., :1] * (1 - correlations**2)
    return (
        np.concatenate([diagonal, correlations], -1),
        np.concatenate([relative * diagonal.clip(0, 1e280), np.maximum(2 * blur, magnified)], -1),
    )
