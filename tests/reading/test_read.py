"""Which arguments go together."""

import pytest
from reading.samples import PLAIN, refusal

from vcgibbs import read_groups
from vcgibbs.reading.read import read_columns

SUMMARIES = {"sizes": [2, 3], "means": [4, 7], "ss_within": 5}
GROUPS = read_groups(**SUMMARIES)
LONG = {"source": PLAIN, "group": "lab", "response": "value"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (SUMMARIES | {"ss_within": None}, "summaries need"),
        (SUMMARIES | {"source": PLAIN}, "summaries need"),
        (SUMMARIES | {"wide": True}, "summaries need"),
        (SUMMARIES | {"group": "lab"}, "summaries need"),
        (SUMMARIES | {"where": "lab=A"}, "summaries need"),
        ({}, "no data"),
        ({"response": [1, 2]}, "no data"),
        ({"group": "lab", "response": "value"}, "no data"),
        ({"group": [1, 1, 2], "response": [1, 2, 4], "wide": True}, "group and response"),
        (LONG | {"group": None}, "group and response"),
        (LONG | {"response": None}, "group and response"),
        (LONG | {"response": None, "columns": ["value"]}, "group and response"),
        (LONG | {"group": "Value"}, "different columns"),
        (LONG | {"decimal": ";"}, "decimal mark"),
        (LONG | {"na_label": "yes"}, "keep or drop"),
        (LONG | {"where": ["lab=A", "=B"]}, "COLUMN=VALUE"),
        (LONG | {"no_header": True}, "no_header"),
        ({"source": GROUPS, "where": "lab=A"}, "already read"),
    ],
)
def test_arguments_that_do_not_go_together(arguments, cause):
    assert cause in refusal(read_groups, **arguments)


@pytest.mark.parametrize(
    ("source", "options", "needs"),
    [
        (PLAIN, {"ss_within": 0}, "not summaries"),
        (PLAIN, {"wide": True}, "a column a group"),
        (PLAIN, {"columns": "lab"}, "a column a group"),
        (None, {}, "a file or a table"),
        (GROUPS, {}, "a file or a table"),
    ],
)
def test_a_formula_needs_rows(source, options, needs):
    assert needs in refusal(read_columns, source, numbers=["value"], **options)
