import pandas as pd
from markdown_it import MarkdownIt

from vcgibbs.pipeline.tables import markdown, summaries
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
