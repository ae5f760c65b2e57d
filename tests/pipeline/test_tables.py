import pandas as pd
from markdown_it import MarkdownIt

from vcgibbs.pipeline.tables import key, markdown, summaries
from vcgibbs.studies import columns
from vcgibbs.studies.declare import Table


def test_text_stays_text():
    rows = pd.DataFrame({"a_b": ["[x] | $y$ & 100% <b> *z*"], "K": [10**18]})
    rendered = summaries(exponents=rows)
    shown = MarkdownIt().enable("table").render(rendered["exponents_md"])
    assert "<td>[x] | $y$ &amp; 100% &lt;b&gt; *z*</td>" in shown
    assert r"{}[x] | \$y\$ \& 100\%" in rendered["exponents_tex"]
    assert r"10$^{18}$" in rendered["exponents_tex"]


def test_mathematics_is_typeset_and_a_users_name_is_not():
    rows = pd.DataFrame({"dataset": ["rho 1e4"], "note": ["rho <= 1e4"]})
    shown = summaries(datasets=rows)["datasets_md"].replace("\N{NO-BREAK SPACE}", " ")
    assert "| rho 1e4 | ρ ≤ 10⁴ |" in shown


def test_each_part_of_a_wide_table_has_enough_columns_to_name_its_rows():
    rows = pd.DataFrame({"K": [1, 1, 2], "name": [*"abc"]} | {x * 50: 0 for x in "xyz"})
    parts = markdown(rows, Table("", {})).split("\n\n")
    assert [part[:13] for part in parts] == ["| K | name | "] * 3


def test_a_claims_verdict_is_beside_its_id_however_wide_the_table():
    wide = dict.fromkeys(["claim", "source", "criterion", "measured", "evidence"], "word " * 30)
    made = summaries(claims=pd.DataFrame([{"id": "mine", **wide, "verdict": "fails"}]))
    assert made["claims_md"].count("| mine | fails |") == made["claims_md"].count("mine") == 1


def test_a_key_names_the_columns_that_a_reader_sees():
    declared = {"case": columns.key("Which"), "K": columns.key(), "a_b, c": columns.exact("Size")}
    rows, table = pd.DataFrame({"case": "x", "K": [1, 2], "a_b": 3, "c": None}), Table("", declared)
    sentence, grid = markdown(rows, table).split("\n\n")
    assert "case is x" in sentence and grid.startswith("| K | a b |\n")
    assert list(key(rows, table, as_set=True)) == ["a b"]
    assert list(key(rows, table, as_set=False)) == ["case", "a_b; c"]
