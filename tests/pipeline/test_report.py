"""The parts of the report that the committed Markdown does not show."""

import base64
import platform
import re
import shutil
import subprocess

import pandas as pd
import pytest
from configs import config_with
from support import ROOT

from vcgibbs.pipeline import provenance
from vcgibbs.pipeline.report import contents
from vcgibbs.pipeline.report.included import relinked
from vcgibbs.pipeline.report.mathematics import html
from vcgibbs.pipeline.report.page import pages, run_times
from vcgibbs.pipeline.tables import escaped


@pytest.mark.parametrize(
    ("link", "turned"),
    [
        ("[a](https://example.org/x#y)", "[a](https://example.org/x#y)"),
        ("[a](errata.md#slips)", "[a](#errata-slips)"),
        ("[a](../figures/shown.png)", "[a](#figure-shown)"),
        ("[a](../results/shown.csv)", "a"),
        ("[a](proof.md#step)", "[a](../docs/proof.md#step)"),
        ("[a](method.md#step)", "a"),
    ],
)
def test_a_link_of_the_manual_leads_into_the_report_or_to_the_page_or_is_text(link, turned):
    anchors = '<p id="errata-slips"><p id="figure-shown">'
    assert relinked(anchors + link, manual={"proof.md"}) == anchors + turned


def test_mathematics_keeps_its_symbols_and_a_users_dollars_stay_text():
    shown = html(r"$\bar Y < \mathcal X$ " + escaped("$a$ <b>"))
    assert re.sub("<[^>]*>", "", shown).strip() == "Y&#x0003C;𝒳 $a$ &lt;b&gt;"
    assert shown.count("<math") == 1


def test_a_claim_cannot_cite_what_the_report_lacks():
    claim = {"id": "a", "claim": "b", "criterion": "c", "measured": None, "evidence": "table:gone"}
    with pytest.raises(LookupError, match="table:gone"):
        contents._claims(pd.DataFrame([claim]), [])


def test_run_times_are_added_up_by_rule(tmp_path):
    (tmp_path / "sample").mkdir()
    for name, job in {"fits": "0.26\t-", "sample/1": "2\t300.4", "sample/2": "5\t100"}.items():
        (tmp_path / f"{name}.tsv").write_text(f"s\tmax_rss\n{job}\n")
    rows = run_times(tmp_path).fillna(-1).to_numpy().tolist()
    assert rows == [["fits", 1, 0.3, 0.3, -1], ["sample", 2, 7, 5, 300]]


def test_the_page_holds_each_file_whole_and_it_alone_names_the_platform(tmp_path, monkeypatch):
    for part in "results", "figures":
        shutil.copytree(ROOT / part, tmp_path / part)
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Sandybridge")
    made = pages(config_with(outdir=str(tmp_path)))
    page = made["page"]
    for kind, path in {"image/png": "figures/cure.png", "text/csv": "results/fits.csv"}.items():
        assert (
            f'"data:{kind};base64,{base64.b64encode((ROOT / path).read_bytes()).decode()}"' in page
        )
    assert f"pandas: {pd.__version__}" in page
    for fact in platform.machine(), "processor: ", "Sandybridge":
        assert fact in page and fact not in made["markdown"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_is_marked_if_code_or_config_was_edited(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert provenance.commit() == "not in a git checkout"
    subprocess.run(["git", "init", "--quiet"], check=True)
    (tmp_path / "notes.txt").touch()
    assert provenance.commit() == "none"
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").touch()
    assert provenance.commit() == "none, edited"
