"""Priors as people write them, such as "sd ~ half-cauchy(25)": read, and written back."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, cast

from vcgibbs.errors import InputError
from vcgibbs.model.covariance import CovarianceLaw, Family
from vcgibbs.model.design import CoefficientLaw, Law
from vcgibbs.model.notation import FAMILIES, Call, bound, taken_apart
from vcgibbs.model.prior import (
    ON_SD,
    Prior,
    Priors,
    VarianceLaw,
    check_number,
    half_t,
    is_inverse_gamma,
)
from vcgibbs.wording import to_within

PARTS = {"between": ("a1", "b1"), "within": ("a2", "b2"), "mu": ("mu0", "mu_variance")}
ALL = ""  # the term of a law that names none
MAX_FREEDOM = 1e6  # past this a half-t is a half-normal, and its density loses digits

_CHOICES = (
    "sd ~ half-t(df, scale), half-cauchy(scale), half-normal(scale), exponential(mean=) or "
    "uniform(low, high); precision ~ gamma(shape, rate); variance ~ inverse-gamma(shape, scale)"
)
_COVARIANCES = {
    "huang-wand": "huang-wand(df, a scale for each column)",
    "inverse-wishart": "inverse-wishart(df, a diagonal entry for each column)",
    "lkj": "lkj(eta)",
}


def _positive(arguments: dict[str, float], name: str) -> float:
    if not 1e-150 <= arguments[name] <= 1e150:
        raise InputError(f"{name} must be positive (from 1e-150 to 1e150), not {arguments[name]:g}")
    return arguments[name]


def _spread(arguments: dict[str, float]) -> float:
    """The square of a scale, from whichever way it is given."""
    powers = {"scale": 2, "beta": 2, "sd": 2, "variance": 1, "precision": -1}
    name = next(name for name in powers if name in arguments)
    return float(_positive(arguments, name) ** powers[name])


def _freedom(arguments: dict[str, float]) -> float:
    """Of a Student-t; a Cauchy has 1."""
    freedom = arguments.get("df", 1.0)
    if not 0.01 <= freedom <= MAX_FREEDOM:
        raise InputError(f"df must be from 0.01 to {MAX_FREEDOM:g}; past that, use a normal law")
    return freedom


def _folded(call: Call) -> VarianceLaw:
    """A half-t, or one of its two limits. Stan's forms have a location, which must be 0."""
    if call.spelling == "dt":
        arguments = bound(call, "mean precision df")
    elif call.spelling == "dnorm":  # a precision in BUGS, but a standard deviation in R
        arguments = bound(call, "mean precision=", "mean sd=")
    elif call.family == "half-t":
        arguments = bound(call, "df scale", "df mean scale", "df sd=", "df mean sd=")
    else:
        others = ["sd", "mean sd=", "beta=", "mean precision=", "mean variance=", "precision="]
        arguments = bound(call, "scale", "mean scale", *others)
    if arguments.get("mean", 0) != 0:
        raise InputError(f"the location must be 0, not {arguments['mean']:g}")
    if "normal" in call.family:
        return VarianceLaw(ON_SD, 0.0, quadratic=0.5 / _spread(arguments))
    return half_t(_freedom(arguments), _spread(arguments))


def _exponential(call: Call) -> VarianceLaw:
    arguments = (
        bound(call, "rate") if call.spelling == "dexp" else bound(call, "mean=", "rate=", "scale=")
    )
    (name,) = arguments
    value = _positive(arguments, name)
    return VarianceLaw(ON_SD, 0.0, linear=value if name == "rate" else 1 / value)


def _uniform(call: Call) -> VarianceLaw:
    arguments = bound(call, "low high")
    if arguments == {"low": 0, "high": math.inf}:
        return VarianceLaw(ON_SD, 0.0)
    low, high = arguments["low"], _positive(arguments, "high")
    if not 0 <= low < high * (1 - 1e-9):
        raise InputError("the lower limit must be at least 0, and below the upper limit")
    return VarianceLaw(ON_SD, 0.0, low=low**2, high=high**2)


def _gamma(call: Call) -> VarianceLaw:
    arguments = bound(call, "shape rate", "shape scale=", "shape beta=")
    shape = arguments.pop("shape")
    ((name, value),) = arguments.items()
    return VarianceLaw(shape, 1 / _positive(arguments, name) if name == "scale" else value)


def _inverse_gamma(call: Call) -> VarianceLaw:
    arguments = bound(call, "shape scale", "shape beta=")
    shape = arguments.pop("shape")
    return VarianceLaw(shape, *arguments.values())


_BUILDERS: dict[tuple[str, str], Callable[[Call], VarianceLaw]] = {
    ("sd", "half-t"): _folded,
    ("sd", "half-cauchy"): _folded,
    ("sd", "half-normal"): _folded,
    ("sd", "normal"): _folded,
    ("sd", "exponential"): _exponential,
    ("sd", "uniform"): _uniform,
    ("precision", "gamma"): _gamma,
    ("variance", "inverse-gamma"): _inverse_gamma,
}
_FLAT = {"sd": VarianceLaw(ON_SD, 0.0), "variance": VarianceLaw(-1.0, 0.0)}
# Only these families are always put on the same quantity.
_IMPLIED = {"half-t": "sd", "half-cauchy": "sd", "half-normal": "sd", "1/variance": "variance"}


def variance_law(text: str) -> VarianceLaw:
    """Read the prior of a variance."""
    call = taken_apart(text, "sd ~ half-cauchy(25)")
    subject, bare = call.subject or _IMPLIED.get(call.family, ""), not (call.plain or call.named)
    if call.family == "inverse-gamma" and subject in ("", "sd"):
        raise InputError(
            "is it on the variance? Then begin with 'variance ~'. "
            "On the sd, where brms would put it, an inverse gamma is not covered"
        )
    if call.family in FAMILIES and subject not in ("sd", "variance", "precision"):
        raise InputError(
            "say what it is a prior on: begin with 'sd ~', 'variance ~' or 'precision ~'"
        )
    if not re.fullmatch(r"(0|0\.0*)?,?", call.limits):
        raise InputError("the only truncation that is covered is T(0,)")
    if call.family == "flat" and subject in _FLAT and bare:
        return _FLAT[subject]
    if call.family == "1/variance" and bare:
        return VarianceLaw(0.0, 0.0)
    if (subject, call.family) not in _BUILDERS:
        raise InputError(f"choose from {_CHOICES}")
    law = _BUILDERS[subject, call.family](call)
    if not (math.isfinite(law.shape) and 0 <= law.scale < math.inf):
        raise InputError("both numbers must be finite, and the second cannot be negative")
    return law


def coefficient_law(text: str, intercept: bool = True) -> CoefficientLaw:
    """Read the prior of a coefficient. Only an intercept's may be a Student-t, or centred."""
    call = taken_apart(text, "normal(0, sd=100)")
    if call.limits:
        raise InputError("a truncated prior is not covered for a mean or a coefficient")
    if call.subject not in ("", "mu", "centred"):
        raise InputError("begin with 'mu ~', or with 'centred ~' for the covariates' means")
    if call.family == "flat" and not (call.plain or call.named):
        return CoefficientLaw(0.0, math.inf)
    heavy = intercept and not call.spelling.startswith("half")
    if call.family == "normal":
        arguments = bound(call, "mean sd=", "mean variance=", "mean precision=", "mean scale=")
    elif heavy and call.spelling == "dt":
        arguments = bound(call, "mean precision df")
    elif heavy and call.family == "half-t":
        arguments = bound(call, "df mean scale", "df mean sd=")
    elif heavy and call.family == "half-cauchy":
        arguments = bound(call, "mean scale")
    else:
        raise InputError(
            "choose from normal(mean, sd=), with variance= or precision= too, "
            f"{'student-t(df, mean, scale), ' * intercept}and flat"
        )
    if not math.isfinite(arguments["mean"]):
        raise InputError("the mean must be finite")
    freedom = math.inf if call.family == "normal" else _freedom(arguments)
    return CoefficientLaw(arguments["mean"], _spread(arguments), freedom, call.subject == "centred")


def covariance_law(text: str) -> CovarianceLaw:
    """Read the prior of a term's covariance matrix."""
    centred = re.match(r"\s*cent(re|ere)d\s", text, re.IGNORECASE)
    call = taken_apart(text[centred.end() if centred else 0 :], "g ~ huang-wand(3, 50, 15)")
    if call.family not in _COVARIANCES or call.named or call.limits or call.subject:
        raise InputError(f"choose from {', '.join(_COVARIANCES.values())}")
    is_lkj, (freedom, *scales) = call.family == "lkj", call.plain or [1.0]
    if bool(scales) == is_lkj:
        raise InputError(f"write {_COVARIANCES[call.family]}")
    if is_lkj and centred:
        raise InputError("lkj is for the columns as they are written; centre them in the formula")
    least = len(scales) - 1 if call.family == "inverse-wishart" else 0
    if not least + 0.01 <= freedom <= MAX_FREEDOM:
        raise InputError(f"the first number must be from {least + 0.01:g} to {MAX_FREEDOM:g}")
    for scale in scales:
        _positive({"each scale": scale}, "each scale")
    return CovarianceLaw(cast(Family, call.family), freedom, tuple(scales), bool(centred))


def _of_term(part: str, text: Any) -> tuple[str, Law]:
    """A law, and the term that it names: `a:b` in "sd(a:b) ~ …", and `x` in "x ~ …"."""
    if part == "mu" or (part == "beta" and not isinstance(text, str)):
        return ALL, coefficient_law(text)
    if part == "covariance":
        subject, _, law = str(text).replace("`", "").rpartition("~")
        return re.sub(r"^covariance\[(.*)\]$", r"\1", subject.strip()), covariance_law(law)
    if part == "within" or not isinstance(text, str):
        return ALL, variance_law(text)
    subject, _, law = (piece.strip() for piece in text.replace("`", "").rpartition("~"))
    if part == "beta":
        named = re.fullmatch(r"beta\[(.*)\]|beta|(.*)", subject, re.DOTALL)
        return (named[1] or named[2] or ALL) if named else ALL, coefficient_law(law, False)
    if named := re.fullmatch(r"(?:between_|slope_)?([^(\[]*)[(\[](.+)[)\]]", subject):
        return named[2].strip(), variance_law(f"{named[1]} ~ {law}")
    return ALL, variance_law(text)


def _from_words(part: str, texts: Any) -> dict[str, Law]:
    laws = {}
    for text in texts if isinstance(texts, list | tuple) else [texts]:
        try:
            term, law = _of_term(part, text)
        except InputError as error:
            raise InputError(f"the {part} prior {text!r}: {error}") from None
        if term in laws:
            raise InputError(f"the {part} prior is given twice{term and f' for {term!r}'}")
        laws[term] = law
    return laws


def _from_numbers(part: str, prior: Mapping[str, Any]) -> dict[str, Law]:
    first, second = (prior.get(name) for name in PARTS[part])
    if first is None and second is None:
        return {}
    if part == "mu" and second is None and "mu_variance" in prior:
        second = math.inf  # as the JSON output has a flat prior
    try:
        numbers = float(first), float(second)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"prior: {' and '.join(PARTS[part])} must both be numbers") from None
    for name, number in zip(PARTS[part], numbers, strict=True):
        check_number(name, number)
    return {ALL: CoefficientLaw(*numbers) if part == "mu" else VarianceLaw(*numbers)}


def given_parts(prior: Mapping[str, Any]) -> dict[str, dict[str, Law]]:
    """The laws that these keys set, by part and then by term. Words come before numbers."""
    known = [*Prior._fields, *PARTS, "beta", "covariance"]
    if unknown := [key for key in prior if key not in known]:
        raise InputError(f"prior: unknown key {unknown[0]!r}; choose from {', '.join(known)}")
    parts = {}
    for part in *PARTS, "beta", "covariance":
        laws = {} if prior.get(part) is None else _from_words(part, prior[part])
        if part in PARTS and ALL not in laws:
            laws |= _from_numbers(part, prior)
        parts[part] = laws
    return {part: laws for part, laws in parts.items() if laws}


def as_one_way(between: Law, within: Law, mu: Law) -> Priors:
    """These laws as the one-way engine takes them."""
    assert isinstance(between, VarianceLaw) and isinstance(within, VarianceLaw)
    if not isinstance(mu, CoefficientLaw) or mu.freedom < math.inf:
        raise InputError("prior: mu must be normal or flat here")
    return Priors(between, within, mu.mean, mu.variance)


def resolve(prior: Mapping[str, Any]) -> Priors:
    """The one-way priors of a mapping with the six numbers, or `between`, `within` and `mu`."""
    parts = given_parts(prior)
    if missing := [part for part in PARTS if ALL not in parts.get(part, {})]:
        raise InputError(f"prior: give {missing[0]}, or {' and '.join(PARTS[missing[0]])}")
    if "beta" in parts or "covariance" in parts or len(parts["between"]) > 1:
        raise InputError("prior: there is one factor and no covariate here, so no law names a term")
    return as_one_way(*(parts[part][ALL] for part in PARTS))


def _coefficient_text(law: CoefficientLaw) -> str:
    if math.isinf(law.variance):
        return "flat"
    if math.isinf(law.freedom):
        text = f"normal({law.mean:.16g}, variance={law.variance:.15g})"
    else:
        text = f"student-t({law.freedom:.12g}, {law.mean:.16g}, {math.sqrt(law.variance):.14g})"
    return "centred ~ " * law.centred + text


def _variance_text(law: VarianceLaw) -> str:
    for subject, flat in _FLAT.items():
        if law == flat:
            return f"{subject} ~ flat"
    if is_inverse_gamma(law):
        return f"variance ~ inverse-gamma({law.shape:.15g}, {law.scale:.15g})"
    if law.power == 1:
        return f"sd ~ half-cauchy({math.sqrt(law.knee):.14g})"
    if law.power:
        freedom = 2 * law.power - 1
        return f"sd ~ half-t({freedom:.12g}, {math.sqrt(law.knee / freedom):.14g})"
    if law.quadratic:
        return f"sd ~ half-normal({(2 * law.quadratic) ** -0.5:.14g})"
    if law.linear:
        return f"sd ~ exponential(mean={1 / law.linear:.14g})"
    return f"sd ~ uniform({math.sqrt(law.low):.14g}, {math.sqrt(law.high):.14g})"


def law_text(law: Law, term: str = ALL) -> str:
    """The text that is read back as this law, of this term."""
    if isinstance(law, CoefficientLaw):
        return (term and f"beta[{term}] ~ ") + _coefficient_text(law)
    if isinstance(law, CovarianceLaw):
        numbers = ", ".join(f"{x:.14g}" for x in (law.freedom, *law.scales))
        text = f"{'centred ' if law.centred else ''}{law.family}({numbers})"
        return f"{term} ~ {text}" if term else text
    return _variance_text(law).replace(" ~", (term and f"({term})") + " ~", 1)


def shortened(text: str) -> str:
    """A law's text for people: long numbers, as a default's are, keep the digits that matter."""
    end = r"[,)]" if re.search("huang-wand|wishart", text) else r"\)$"
    text = re.sub(rf"\d[\d.]{{8,}}(e[+-]\d+)?(?={end})", lambda x: f"{float(x[0]):.4g}", text)
    if long := re.fullmatch(r"normal\(([^,]{12,}), variance=(.*)\)", text):
        mean = to_within(float(long[1]), 1e-5 * math.sqrt(float(long[2])))
        return f"normal({mean}, variance={long[2]})"
    return text


def as_mapping(priors: Priors) -> dict[str, Any]:
    """The six numbers, None where a part has none, and the three laws. `resolve` reads it back."""
    between, within, mu0, mu_variance = priors
    numbers = [x if is_inverse_gamma(law) else None for law in (between, within) for x in law[:2]]
    flat = math.isinf(mu_variance)
    mu = law_text(CoefficientLaw(mu0, mu_variance))
    six = [*numbers, mu0, None if flat else mu_variance]
    laws = {"between": law_text(between), "within": law_text(within), "mu": mu}
    return dict(zip(Prior._fields, six, strict=True)) | laws
