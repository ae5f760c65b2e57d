"""The pages of the manual that the report holds, and the links to them."""

import re
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from vcgibbs.pipeline.installed import INCLUDED

LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^)\s]+)\)")
PAGES = {path.stem: path for path in INCLUDED}


class Part(NamedTuple):
    """A heading of a page, and the text up to the next."""

    page: str
    name: str  # the heading as a forge's links have it; empty for the page's title
    level: int
    title: str
    text: str

    @property
    def anchor(self) -> str:
        return f"{self.page}-{self.name}".rstrip("-")

    @property
    def target(self) -> str:
        return f"{self.page}.md#{self.name}"

    @property
    def label(self) -> str:
        return f"{self.page.capitalize()}: {self.title}"


def parts_of(page: str) -> list[Part]:
    """In order, with links within the page spelled as links from another."""
    text = PAGES[page].read_text("utf-8").replace("](#", f"]({page}.md#")
    _, *pieces = re.split(r"^(#+) (.*)\n", text, flags=re.MULTILINE)
    parts: list[Part] = []
    for marks, title, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        name = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") if parts else ""
        parts.append(Part(page, name, len(marks), title, body.strip()))
    return parts


def relinked(text: str, manual: Container[str] = ()) -> str:
    """Turn each link, as the manual would write it, to this text's own copy of its target.

    Failing that it leads to the page if that is in `manual`, and otherwise becomes plain text.
    """
    anchors = set(re.findall(r' id="([^"]+)"', text))

    def turned(link: re.Match[str]) -> str:
        words, (file, _, name) = link[1], link[2].partition("#")
        words = f"Figure: {words}." if link[0].startswith("!") else words
        if not file or "://" in file:
            return link[0]
        path = Path(file)
        kind = {"figures": "figure-", "results": "table-"}.get(path.parent.name, "")
        anchor = "claims" if path.stem == "claims" else f"{kind}{path.stem}-{name}".rstrip("-")
        if anchor in anchors:
            return f"[{words}](#{anchor})"
        return f"[{words}](../docs/{link[2]})" if file in manual else words

    return LINK.sub(turned, text)
