"""Draws in tables: each layout's variables and values, and each refusal with its line."""

import pytest

from vcgibbs import InputError
from vcgibbs.reading.draws.tables import table_source
from vcgibbs.reading.text import text_sheets


def read(rows, decimal=None):
    """Whether the draws are ordered, and those of mu. Rows are parted by slashes."""
    sheets = text_sheets(rows.replace("/", "\n").encode(), ";" if ";" in rows else ",", None, False)
    source = table_source(next(sheets), decimal)
    return source.ordered, source.read(["mu"])[0].tolist()


@pytest.mark.parametrize(
    ("rows", "ordered", "draws"),
    [
        ("a,mu/3,5/4,2", False, [[5, 2]]),
        ("Run,one,/a,mu,b/p,5,3/q,2,4", False, [[5, 2]]),
        ("mu,note,/5,,/2,,", False, [[5, 2]]),
        ("mu,a,7/5,x,3/2,y,z", False, [[5, 2]]),
        ("mu,a,b/5,x,y/2,y,z", False, [[5, 2]]),
        ("Title/mu,a,b/5,3,y/2,4,z", False, [[5, 2]]),
        ("iter,mu/10,5/9,2", True, [[2, 5]]),
        ("Chain__,mu/10,5/9,2/10,7/9,3", True, [[2, 3], [5, 7]]),
        ("chain,draw,mu/1,4,5/2,4,7", True, [[5], [7]]),
        ("mu_chain2,mu_chain1/5,2", True, [[2], [5]]),
        ("X1.mu,X2.mu,a/5,2,3", True, [[5], [2]]),
        ("1.mu,a/5,2", False, [[5]]),
        ("term,value/mu,5/a,3/mu,2", False, [[5, 2]]),
        ("name,mu/p,5/q,2", False, [[5, 2]]),
        ("value,mu/3,5/4,2", False, [[5, 2]]),
        ("a;mu/3;1,500/4;2", False, [[1.5, 2]]),
    ],
)
def test_each_layout(rows, ordered, draws):
    assert read(rows) == (ordered, draws)


def test_a_given_mark_settles_only_what_the_values_and_the_delimiter_do_not():
    assert read("a;mu/3;1.500", ",")[1] == [[1500]]
    assert read("a;mu/3;1.5", ",")[1] == read("a,mu/3,1.500", ",")[1] == [[1.5]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "empty"),
        ("a,mu", "no draws"),
        ("mu,3/5,2", "first row"),
        ("mu,a,mu/5,2,3", "named 'mu'"),
        ("1.mu,2.mu,2.mu/5,2,3", "named 'mu'"),
        ("iter,1.mu,2.mu/1,5,2/2,3,3/3,4,4/3,4,7", "line 5 repeats"),
        ("mu,a,/3,,/5,2,/4", "line 4 .*truncated"),
        ("mu,a/5,2/,3/4,1", "line 3, column 'mu'"),
        ("chain,mu/1,2/,3/,4", "line 3 .*no chain"),
        ("chain,iter,mu/1,1,5/1,1,5/1,2,3/1,2,4/1,2,6", "line 5 repeats"),
        ("iter,mu/2,5/1,7/3,4/2,6", "line 5 repeats.*'chain'"),
        ("chain,mu/a,1/a,2/b,3/b,4/b,5/c,6", "length.*'c'.*'b'"),
    ],
)
def test_a_bad_table_is_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        read(rows)
