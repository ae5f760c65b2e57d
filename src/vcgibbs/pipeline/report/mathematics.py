"""Markdown with LaTeX in it, as HTML with MathML, which needs no script and no network."""

import re
from html import unescape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

THIN = '<mspace width="0.17em"/>'
FUNCTION = r"<m[io]>(log|exp|max|min)</m[io]>"
# Spellings for which the converter writes what every browser can set.
RESPELLED = {r"\\mathcal (\w)": r"\\mathcal{\1}", r"\\mathrm\b": r"\\text", r"\\ast\b": "∗"}
# What TeX does unasked and browsers do not, mostly with spaces.
MENDS = {
    rf"(</mi>|</mn>|</mtext>|</msub>|</msup>)(?={FUNCTION})": rf"\1{THIN}",
    rf"{FUNCTION}(?=<m[in]>|<mtext>|<msu[bp]>|<mfrac>)": rf"<mi>\1</mi>{THIN}",
    FUNCTION: r"<mi>\1</mi>",
    r"<mo>([/|.])</mo>": r'<mo lspace="0" rspace="0" stretchy="false">\1</mo>',
    r"([=(,]</mo>)<mo>−": r'\1<mo form="prefix">−',
    r"<m[io]>([∞ΓΔΛΞΦ])</m[io]>": r'<mi mathvariant="normal">\1</mi>',
    r"<m[io]>[~∼]</m[io]>": "<mo>∼</mo>",
    r"<mover>(<mi>\w</mi>)<mo[^>]*>¯</mo></mover>": r'<mrow class="bar">\1</mrow>',
    ' xmlns="[^"]*"| display="inline"': "",
}


def _mathml(latex: str) -> str:
    for pattern, spelling in RESPELLED.items():
        latex = re.sub(pattern, spelling, latex)
    text = re.sub(r"&#x(?!0003[CE]|00026)\w+;", lambda code: unescape(code[0]), convert(latex))
    for pattern, mend in MENDS.items():
        text = re.sub(pattern, mend, text)
    return text


def _formula(latex: str, options: dict[str, Any]) -> str:
    """MathML never breaks a line, so a display is cut at its wide spaces into parts that can."""
    if not options["display_mode"]:
        return _mathml(latex)
    parts = re.split(r"\\q?quad\b", latex.replace(r"\lim_", r"\lim\limits_"))
    return "".join(map(_mathml, parts)).replace("<math>", '<math displaystyle="true">')


def html(markdown: str) -> str:
    """With tables, curled quotation marks, and mathematics between dollar signs."""
    parser = MarkdownIt(options_update={"typographer": True}).enable(["table", "smartquotes"])
    return parser.use(dollarmath_plugin, allow_labels=False, renderer=_formula).render(markdown)
