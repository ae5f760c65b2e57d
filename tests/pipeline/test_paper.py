"""The paper is true of the run that it reports: a passage follows its tables, or gives way."""

import re
import shutil

import pandas as pd
import pytest
from configs import config_with
from pipeline.reports import Page, check_claims, check_links, words
from support import ROOT

from vcgibbs.pipeline.installed import INCLUDED
from vcgibbs.pipeline.report import passages
from vcgibbs.pipeline.report.page import pages
from vcgibbs.store import load, save

pytestmark = pytest.mark.xdist_group("paper")


def built(outdir, edits=None, **changes):
    """From the committed tables, after applying a function to each that `edits` names."""
    for part in "results", "figures", "docs":
        shutil.copytree(ROOT / part, outdir / part)
    for name, edit in (edits or {}).items():
        path = outdir / f"results/{name}.csv"
        save(edit(load(path)), path)
    made = pages(config_with(**changes, outdir=str(outdir)))
    save(made["page"], outdir / "report.html")
    save(made["markdown"], outdir / "results/report.md")
    check_links(outdir)
    return Page(made["page"])


@pytest.fixture(scope="module")
def outdir(tmp_path_factory):
    return tmp_path_factory.mktemp("paper")


@pytest.fixture(scope="module")
def paper(outdir):
    return built(outdir)


def later(rows):
    return rows.assign(lower=rows.lower + 70_000, upper=rows.upper + 70_000)


def test_the_paper_was_written_for_the_default_config():
    """If this fails, reread paper.md against the new config, and then copy the new digests."""
    assert passages.digests(config_with()) == passages.WRITTEN_FOR


def test_by_default_every_passage_stands_and_the_paper_is_short(paper, outdir):
    assert paper.withheld == []
    assert "Evidence for" not in paper.body  # no caption has given way to a figure's own
    assert sum(any(map(str.isalnum, word)) for word in words(paper.body).split()) <= 4500
    assert paper.body.count("<img") <= 7
    check_claims(outdir)


def test_a_quoted_time_is_that_of_its_table(paper):
    times = load(ROOT / "results/sampler_map.csv").query(
        "K == 10**18 and J == 10 and ratio == 0.01"
    )
    for case in times.query("start == 'dispersed'").itertuples():
        if case.sampler in ("three_block", "non_centred"):
            assert f"{case.lower:,.0f}–{case.upper:,.0f}" in paper.prose


def test_the_proofs_are_in_the_page_whole_and_typeset(paper):
    text = re.sub(r"\W", "", words(paper.source))
    for path in (path for path in INCLUDED if path.stem != "statements"):
        for line in re.findall(r"^[A-Z][\w ,.]{60,}$", path.read_text("utf-8"), re.MULTILINE):
            assert re.sub(r"\W", "", line) in text
    assert re.findall(r"\$|\\[a-z]+", paper.source) == []
    assert '"#proof-theorem-d-the-sharp-law"' in paper.body


def test_under_another_seed_no_time_of_the_default_one_is_left(tmp_path):
    """Every bracket is moved far off, so that one typed into the prose would stand out."""
    tables = "mixing_times sampler_map growth_times proved_bounds designs datasets published_bounds"
    page = built(tmp_path, dict.fromkeys(tables.split(), later), seed=7)
    brackets = re.findall(r"([\d,]+)–[\d,]+", re.sub("such as [^ ]+", "", page.prose))
    assert len(brackets) > 15
    assert min(int(lower.replace(",", "")) for lower in brackets) > 70_000


def test_under_another_prior_the_prose_does_not_speak_of_the_studies_that_use_it(paper, tmp_path):
    prior, tables = {"b1": 5}, "mixing_times sampler_map growth_times proved_bounds designs"
    page = built(tmp_path / "a", prior=prior)
    assert page.withheld and all("prior" in notice for notice in page.withheld)
    assert (
        built(tmp_path / "b", dict.fromkeys(tables.split(), later), prior=prior).prose == page.prose
    )
    assert "Which sampler to run" in words(paper.part("which")) and "which" not in page.ids
    assert "Dyestuff" in page.prose  # the data sets have priors of their own


def test_a_passage_gives_way_if_a_verdict_that_it_rests_on_changes(paper, tmp_path):
    def overturn(claims):
        claims = claims[claims.id != "lemma-8"]
        return claims.assign(verdict=claims.verdict.mask(claims.id == "order-needed", "fails"))

    page = built(tmp_path, {"claims": overturn})
    order, lemma = page.withheld
    assert "order-needed (fails)" in order and "lemma-8" in lemma
    assert "times" in paper.ids and "times" not in page.ids
    assert "Evidence for" in page.part("figure-headline") and "which" in page.ids


def test_a_passage_gives_way_if_the_tables_do_not_bear_it_out(paper, tmp_path):
    edits = {
        "growth_times": lambda rows: rows[rows.K < 10**6],  # a case is missing
        "proved_bounds": lambda rows: rows.assign(proved_upper=pd.NA),  # a number is
        "datasets": lambda rows: rows.assign(lower=5),  # a comparison is false
    }
    page = built(tmp_path, edits)
    assert len(page.withheld) == 3
    assert "Dyestuff" in paper.prose and "Dyestuff" not in page.prose


def test_a_censored_case_makes_a_censored_bracket():
    assert passages.bracket(pd.DataFrame({"lower": [3, 9], "upper": [None, 12]})) == "9 or more"
