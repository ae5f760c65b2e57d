"""Take a law such as "sd ~ dt(0, pow(25, -2), 1) T(0,)" apart. It is never run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from vcgibbs.errors import InputError

MAX_LENGTH = 400

_LAW = re.compile(
    r"(?:(?P<subject>[^~]*)~)?(?P<name>[^(~]*?)(?:\((?P<arguments>.*?)\))?"
    # A t that is a family's name, or ends one, is no truncation.
    r"\s*(?:(?<=[ )])(?<!~ )(?<!half )(?<!student )"
    r"[ti]\s*[(\[](?P<limits>[^()]*,[^()]*)[)\]])?[\s;]*"
)
_OPERATIONS: dict[Any, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    "pow": math.pow,
    "sqrt": math.sqrt,
}
# Spellings, in lower case and without spaces, hyphens and underscores.
_SUBJECTS = {
    "sd": "sd sigma σ std stddev standarddeviation",
    "variance": "variance var sigma2 sigma^2 σ²",
    "precision": "precision prec",
    "mu": "mu μ mean",
    "centred": "centred centered",
}
FAMILIES = {
    "half-t": "halft halfstudentt halfstudent t studentt student dt",
    "half-cauchy": "halfcauchy cauchy dcauchy",
    "half-normal": "halfnormal halfnorm",
    "normal": "normal norm n gaussian dnorm",
    "exponential": "exponential exp dexp",
    "uniform": "uniform unif u dunif",
    "gamma": "gamma dgamma",
    "inverse-gamma": "inversegamma invgamma ig dinvgamma",
    "flat": "flat dflat",
    "1/variance": "1/variance 1/var 1/sd 1/sigma 1/sigma^2 jeffreys",
}
_MATRIX_FAMILIES = {
    "huang-wand": "huangwand hw",
    "inverse-wishart": "inversewishart invwishart iw",
    "lkj": "lkj lkjcorr lkjcorrcholesky",
}
_KEYWORDS = {
    "df": "df nu k",
    "shape": "shape alpha concentration",
    "sd": "sd sigma std stddev",
    "variance": "variance var sigma2",
    "precision": "precision prec tau",
    "rate": "rate lam lambda",
    "low": "low lower min",
    "high": "high upper max",
    "mean": "mean mu loc location",
}


class Call(NamedTuple):
    """A law taken apart: `subject ~ family(plain, ..., name=named, ...) T(limits)`."""

    subject: str
    family: str
    spelling: str  # of the family: BUGS's own names have their own arguments
    plain: list[float]
    named: dict[str, float]
    limits: str  # of a truncation, without spaces; empty if there is none


def _squashed(word: str) -> str:
    return re.sub(r"[\s_-]", "", word)


def _known(word: str, spellings: dict[str, str]) -> str:
    word = _squashed(word)
    return next((name for name, forms in spellings.items() if word in forms.split()), word)


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.UnaryOp(sign, operand):
            return _OPERATIONS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATIONS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments, []):
            return _OPERATIONS[name](*map(_value, arguments))
    return math.nan


def _number(text: str) -> float:
    """A number, or arithmetic on numbers as JAGS models have it: 1/625, 25^-2, pow(25, -2)."""
    is_arithmetic = re.fullmatch(r"(pow|sqrt|[\d.e+*/^(), -])*", text) and re.search("[*/^(]", text)
    try:
        if is_arithmetic:
            number = _value(ast.parse(text.strip().replace("^", "**"), mode="eval").body)
        else:
            number = float(text)
    except (ArithmeticError, KeyError, SyntaxError, TypeError, ValueError):
        number = math.nan
    if math.isnan(number):
        raise InputError(f"{text.strip()!r} is not a number")
    return number


def _arguments(text: str) -> list[str]:
    """Split at the commas that are outside all parentheses."""
    found: list[str] = []
    for piece in text.split(",") if text else []:
        if found and found[-1].count("(") > found[-1].count(")"):
            found[-1] += "," + piece
        else:
            found.append(piece)
    return found


def taken_apart(text: Any, example: str) -> Call:
    """Names come back in their usual spelling, if they have one."""
    readable = isinstance(text, str) and len(text) <= MAX_LENGTH
    match = readable and _LAW.fullmatch(" ".join(text.lower().replace("−", "-").split()))
    if not match:
        raise InputError(f"write a law as in {example!r}")
    plain, named = [], {}
    for argument in _arguments(match["arguments"]):
        word, _, value = argument.rpartition("=")
        name = _known(word, _KEYWORDS)
        if name in named:
            raise InputError(f"{name} is given twice")
        if name:
            named[name] = _number(value)
        else:
            plain.append(_number(value))
    subject = _known(match["subject"] or "", _SUBJECTS)
    family = _known(match["name"], FAMILIES | _MATRIX_FAMILIES)
    limits = (match["limits"] or "").replace(" ", "")
    return Call(subject, family, _squashed(match["name"]), plain, named, limits)


def bound(call: Call, *signatures: str) -> dict[str, float]:
    """The arguments by name, under the first signature that fits. `name=` must be written out."""
    for signature in signatures:
        words = signature.split()
        leading, rest = words[: len(call.plain)], words[len(call.plain) :]
        in_place = len(leading) == len(call.plain) and not any("=" in word for word in leading)
        if in_place and {word.rstrip("=") for word in rest} == set(call.named):
            return dict(zip(leading, call.plain, strict=True)) | call.named
    forms = [f"{call.family}({', '.join(signature.split())})" for signature in signatures[:3]]
    raise InputError(f"write {' or '.join(forms)}")
