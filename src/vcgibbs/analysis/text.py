"""What every result says alike. Text is made from the dictionary that --json prints."""

import textwrap
from typing import Any

from tabulate import tabulate

from vcgibbs.model.laws import shortened
from vcgibbs.wording import listed


def paragraph(text: str) -> str:
    """Wrap a paragraph, in which a column's name may hold a control character."""
    shown = "".join(x if x.isprintable() or x == "\n" else repr(x)[1:-1] for x in text)
    return textwrap.fill(shown, 88, break_on_hyphens=False)


def printable(label: str) -> str:
    """Labels are the user's text: keep control characters away from the terminal."""
    return label if label.isprintable() else repr(label)


def table(rows: list[list[Any]], headers: list[str]) -> str:
    """Rows of text: a label on the left, and then figures on the right."""
    alignment = ["left", *["right"] * (len(headers) - 1)]
    rows = [[printable(x) if isinstance(x, str) else x for x in row] for row in rows]
    return tabulate(rows, list(map(printable, headers)), disable_numparse=True, colalign=alignment)


def extent(described: dict[str, Any]) -> str:
    """The size of the data or the design."""
    data, design = described["data"], described.get("design")
    text = f"{data['observations']:,} observations"
    if len(described["factors"] or {}) > 1:
        return text
    text += f" in {data['groups']:,} groups"
    if not design:
        return text
    sizes = [f"{size:,}" for size in design["sizes"]]
    each = listed(sizes) if len(sizes) <= 5 else f"{sizes[0]} to {sizes[-1]}"
    return f"{text} of {each}, with an icc of {design['icc']:.15g}"


def _model(described: dict[str, Any]) -> list[str]:
    """A line that names the formula or the columns, if the data were a table."""
    group, response, where = (
        ", ".join(map(printable, names[:8])) + (", ..." if len(names) > 8 else "")
        for names in map(described["columns"].get, ("group", "response", "where"))
    )
    where = where and ", where " + where
    if described["formula"]:
        return [f"Formula: {printable(described['formula'])}{where}"]
    layout = f"{response} by {group}" if group else f"{response}, each a group"
    return [f"Columns: {layout}{where}"] if response else []


def _some_labels(labels: list[str], count: int) -> str:
    shown = [printable(label[:30]) for label in labels]
    if count > len(shown):
        shown.insert(len(shown) // 2, "...")
    return ", ".join(shown)


def _groups(described: dict[str, Any]) -> list[str]:
    factors, labels = described["factors"] or {}, described["some_labels"]
    if len(factors) < 2:
        return [f"Groups: {_some_labels(labels, described['data']['groups'])}"] if labels else []
    lines = ["Factors:"]
    for name, factor in factors.items():
        relations = [
            f", {key.replace('_', ' ')} {listed(map(printable, factor[key]))}"
            for key in ("nested_in", "crossed_with")
            if factor[key]
        ]
        ends = _some_labels([factor["some_labels"][i] for i in (0, -1)], factor["levels"])
        lines.append(
            f"  {printable(name)}: {factor['levels']:,} levels ({ends}){''.join(relations)}"
        )
    return lines


def _crossing(described: dict[str, Any]) -> list[str]:
    """Labels that are reused within each group make a nested factor look crossed."""
    factors = described["factors"] or {}
    pairs = [
        (first, second)
        for i, first in enumerate(factors)
        for second in list(factors)[i + 1 :]
        if second in factors[first]["crossed_with"] and ":" not in first + second
        if not any({first, second} <= set(other["nested_in"]) for other in factors.values())
    ]
    return [
        f"Crossed means that a label of {second} names the same thing in every level of {first}, "
        "and the other way round. If labels are only reused, nest the factors: "
        f"(1|{first}/{second}) gives each level of {first} its own levels of {second}."
        for first, second in pairs[:1]
    ]


def references(described: dict[str, Any]) -> list[str]:
    """A line that names the level with which each categorical variable's others are compared."""
    levels = [
        printable(f"{name}={each['reference']}")
        for name, each in described["categories"].items()
        if each["reference"] is not None
    ]
    return [f"Reference level{'s' * (len(levels) > 1)}: {', '.join(levels)}"] if levels else []


def codings(described: dict[str, Any]) -> list[str]:
    """Sentences on coefficients that are dropped, or that R would define otherwise."""
    sentences = []
    if dropped := described["dropped_coefficients"]:
        shown = [*dropped[:8], f"{len(dropped) - 8} more"] if len(dropped) > 9 else dropped
        why = "its column is 0 or follows" if len(dropped) == 1 else "their columns are 0 or follow"
        sentences.append(f"Dropped, since {why} from earlier ones: {listed(shown)}.")
    for name, each in described["categories"].items():
        here = f"Here each level is compared with {each['reference']!r}."
        if asked := each["file_contrasts"]:
            why = "is ordered, so R would give it" if asked == "polynomial" else "is stored with"
            sentences.append(
                f"{name!r} {why} {asked} contrasts. {here} The fitted means are the same, but "
                "the coefficients are not, nor is the intercept."
            )
        elif each["has_lost_order"]:
            sentences.append(f"Any order of levels that {name!r} has cannot be read. {here}")
    return sentences


def _laws(described: dict[str, Any]) -> list[tuple[str, str, bool]]:
    """Whose each law is, its text, and whether it is the default. Equal betas share a row."""
    rows = []
    for name, law in described["laws"].items():
        kind, _, factor = name.partition("_variance")
        whose = f"{kind} {factor[1:-1] or 'groups'}" if kind in ("between", "within") else name
        if kind == "slope":
            whose = f"slope {factor[1:-1]}"
        elif name.startswith("covariance["):
            whose = f"covariance {name[len('covariance[') : -1]}"
        rows.append((printable(whose), shortened(law), name in described["default_laws"]))
    betas = [row for row in rows if row[0].startswith("beta[")]
    if len(betas) > 1 and len({row[1:] for row in betas}) == 1:
        return [*rows[: -len(betas)], ("each beta", *betas[0][1:])]
    return rows


def _priors(described: dict[str, Any]) -> list[str]:
    rows = _laws(described)
    width = max(16, *(len(whose) + 2 for whose, _, _ in rows))
    lines = ["Prior:"]
    for whose, law, is_default in rows:
        note = "  (default)" if law == "flat" else "  (default, scaled to the data)"
        lines.append(f"  {whose:{width}}{law}{note * is_default}")
    return lines


def setting(described: dict[str, Any]) -> str:
    """How each result's text begins: the data, the prior, and where the two conflict."""
    dropped = described["data"]["dropped"]
    gaps = f" Left out for a missing value: {dropped:,}." if dropped else ""
    first = f"{'Design' if described.get('design') else 'Data'}: {extent(described)}.{gaps}"
    lines = [
        first,
        *_model(described),
        *_groups(described),
        *references(described),
        *_priors(described),
    ]
    warnings = [f"Warning: {text}" for text in described["warnings"]]
    remarks = [*described["notes"], *codings(described), *_crossing(described), *warnings]
    return "\n\n".join(["\n".join(lines), *map(paragraph, remarks)])


def title(described: dict[str, Any]) -> str:
    """The data and the prior in a few lines, for a figure."""
    what, columns = extent(described), described["columns"]
    if columns["response"] and columns["group"]:
        names = f"{', '.join(columns['response'])} by {', '.join(columns['group'])}"
        what = f"{''.join(filter(str.isprintable, described['formula'] or names))[:200]}: {what}"
    laws = [
        f"{whose.removesuffix(' groups')} {'' if ' ~ ' in law else '~ '}{law}"
        for whose, law, _ in _laws(described)
    ]
    unbroken = "; ".join(law.replace(" ", "\N{NO-BREAK SPACE}") for law in laws)
    priors = textwrap.fill(f"Priors: {unbroken}", 100, max_lines=4, break_on_hyphens=False)
    return f"{textwrap.fill(what, 100)}\n{priors}".replace("\N{NO-BREAK SPACE}", " ")
