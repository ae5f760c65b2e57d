"""Read a rendered report as a browser would, and hold it against its tables."""

import re
from html import unescape
from html.parser import HTMLParser

from vcgibbs.pipeline import catalog
from vcgibbs.store import load


def words(html):
    """The text, with each formula as one word."""
    html = re.sub(r"<math.*?</math>", "formula", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^<>]*>", " ", html)).split())


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.ids, self.targets = [], []
        self.source = source if isinstance(source, str) else source.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids += [attributes["id"]] if "id" in attributes else []
        self.targets += [attributes[name] for name in ("href", "src") if name in attributes]

    def part(self, anchor):
        """From an element up to the next that has an id."""
        return self.source.split(f' id="{anchor}"')[1].split(' id="')[0]

    @property
    def body(self):
        return self.source.split('id="paper">')[1].split('<h2 id="references"')[0]

    @property
    def withheld(self):
        """The notice that stands for each passage that is left out."""
        return [words(x) for x in re.findall(r'class="withheld">(.*?)</div>', self.body, re.DOTALL)]

    @property
    def prose(self):
        """The body, less those notices and the figures."""
        notice_or_figure = r'<div class="(withheld|figure)".*?</div>'
        return words(re.sub(notice_or_figure, "", self.body, flags=re.DOTALL))


def check_links(outdir):
    for path in outdir / "report.html", outdir / "results/report.md":
        page = Page(path)
        targets = page.targets + re.findall(r"\]\(([^)]+)\)", page.source)
        assert len(page.ids) == len(set(page.ids))
        assert {target[1:] for target in targets if target[0] == "#"} <= set(page.ids)
        files = [x.partition("#")[0] for x in targets if not x.startswith(("#", "data:"))]
        assert [name for name in files if not (path.parent / name).is_file()] == []
        assert files == [] or path.suffix == ".md"  # the page stands alone
        text = re.sub(r"data:\S+", "", page.source)
        assert re.findall(r"\bnan\b|\bNone\b(?! of)|NA>|NA&", text) == []
        figures = {name for study in catalog.reported() for name in catalog.figures_of(study)}
        assert {f"figure-{name}" for name in figures} <= set(page.ids)


def check_claims(outdir):
    """Each has its verdict and links to its evidence, and those that do not hold are listed."""
    page, claims = Page(outdir / "report.html"), load(outdir / "results/claims.csv")
    for claim in claims.itertuples():
        anchor = f"claim-{claim.id}"
        assert f'<b class="{claim.verdict}">' in page.part(anchor)
        assert (f'"#{anchor}"' in page.part("verdicts")) == (claim.verdict != "holds")
        for evidence in claim.evidence.replace(":", "-").split():
            assert f'"#{evidence}"' in page.part(anchor)
    assert re.search(rf"{len(claims)} criteria\D+{claims.post_hoc.sum()} ", page.prose)


def check_gives_way(outdir, key):
    """The paper quotes no time, says why, and shows the figures with this run's own captions."""
    page = Page(outdir / "report.html")
    assert any(key in notice for notice in page.withheld)
    assert re.findall(r"needs? [\d,]+", page.prose) == []
    shown = re.findall(r'id="figure-(\w+)"', page.body)
    assert len(shown) >= 7
    for name in shown:
        caption = (outdir / f"figures/{name}.txt").read_text("utf-8").strip()
        curled = words(page.part(f"figure-{name}"))
        assert re.sub(r"\W", "", caption) in re.sub(r"\W", "", curled)
