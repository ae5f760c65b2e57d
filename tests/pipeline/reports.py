"""Read a rendered report as a browser would, and hold it against its tables."""

import re
from html import unescape
from html.parser import HTMLParser

from vcgibbs.pipeline import catalog
from vcgibbs.store import load


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.targets, self.tags = [], [], set()
        self.source = path.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.ids += [attributes["id"]] if "id" in attributes else []
        self.targets += [attributes[name] for name in ("href", "src") if name in attributes]

    def finding(self, study):
        """The paragraph after its section's method."""
        return unescape(re.findall(r"<p>(.*?)</p>", self.part(f"study-{study}"), re.DOTALL)[1])

    @property
    def abstract(self):
        return " ".join(
            unescape(re.search(r"<p>(.*?)</p>", self.part("abstract"), re.S)[1]).split()
        )

    def part(self, anchor):
        """From an element up to the next that has an id."""
        return self.source.split(f' id="{anchor}"')[1].split(' id="')[0]


def bracket(rows):
    """The slowest of these rows, worked out without the report's own helpers."""
    lower, upper = int(max(rows.lower)), list(rows.upper)
    if rows.upper.isna().any():
        return f"{lower:,} or more"
    return f"{lower:,}" if lower == max(upper) else f"{lower:,} to {int(max(upper)):,}"


def check_links(outdir):
    for path in outdir / "report.html", outdir / "results/report.md":
        page = Page(path)
        targets = page.targets + re.findall(r"\]\(([^)]+)\)", page.source)
        assert len(page.ids) == len(set(page.ids))
        assert {target[1:] for target in targets if target[0] == "#"} <= set(page.ids)
        files = [target for target in targets if not target.startswith(("#", "data:"))]
        assert [name for name in files if not (path.parent / name).is_file()] == []
        assert files == [] or path.suffix == ".md"  # the page stands alone
        text = re.sub(r"data:\S+", "", page.source)
        assert re.findall(r"\bnan\b|\bNone\b(?! of)|NA>|NA&", text) == []
        figures = {name for study in catalog.reported() for name in catalog.figures_of(study)}
        assert {f"figure-{name}" for name in figures} <= set(page.ids)


def check_claims(outdir):
    """Each claim has its verdict, links to its evidence, and is linked to from there."""
    page, claims = Page(outdir / "report.html"), load(outdir / "results/claims.csv")
    for claim in claims.itertuples():
        anchor = f"claim-{claim.id}"
        assert f'<b class="{claim.verdict}">' in page.part(anchor)
        assert (f'"#{anchor}"' in page.part("verdicts")) == (claim.verdict != "holds")
        for evidence in claim.evidence.replace(":", "-").split():
            assert f'"#{evidence}"' in page.part(anchor)
            assert f'"#{anchor}"' in page.part(evidence)
    counts = rf"{len(claims)} criteria\W+{claims.post_hoc.sum()} .*post hoc"
    assert re.search(counts, page.part("verdicts"))


def check_law(outdir, J):
    text = Page(outdir / "report.html").finding("scaling")
    times = load(outdir / "results/mixing_times.csv")
    times = times[times.epsilon == times.epsilon.min()]
    assert bracket(times) in text
    for _, rows in times.groupby(["sampler", "start"]):
        for K in rows.K.min(), rows.K.max():
            assert f" {bracket(rows[(rows.K == K) & (rows.J == J)])} iterations for K" in text
    return text
