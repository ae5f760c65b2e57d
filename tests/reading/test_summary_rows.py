import re

import numpy as np
import pandas as pd
import pytest
from reading.samples import means

from vcgibbs import InputError, read_groups

REPLICATES = ",A,B\nrep1,5.1,6.2\nrep2,5.3,6.1\nrep3,5.2,6.6\n"


@pytest.mark.parametrize(
    "word", ["SD", "Min", "Max", "Range", "RSD", "CV%", "Std. Dev.", "n", "Mean:"]
)
def test_a_summary_row_is_not_data(word, saved):
    with pytest.raises(InputError, match=f"line 5: '{word}' looks like a summary"):
        read_groups(saved(f"{REPLICATES}{word},0.1,0.2\n"), wide=True)
    with pytest.raises(InputError, match="looks like a summary"):
        read_groups(pd.read_csv(saved(f"{REPLICATES}{word},0.1,0.2\n"), index_col=0), wide=True)


@pytest.mark.parametrize(
    ("content", "response"),
    [
        ("g,y\na,1\na,2\nb,4\nb,7\nSD,2.6\n", "y"),
        ("g,y,z\na,1,2\nb,4,7\nAverage,2.5,4.5\n", ["y", "z"]),
        ("g,rep,y\na,1,1\na,2,3\na,Mean,2\nb,1,4\nb,2,8\nb,Mean,6\n", "y"),
        ("g,y\na,1\na,3\nMean,2\nb,4\nb,8\nMean,6\n", "y"),
    ],
)
def test_nor_is_one_among_labelled_rows(content, response, saved):
    with pytest.raises(InputError, match="looks like a summary"):
        read_groups(saved(content), "g", response)


VALUES = np.random.default_rng(5).normal(50, 5, (3, 4)).round(1)
SUMMARIES = {
    "Total": np.sum,
    "Somme": np.sum,
    "Mean": np.mean,
    "Median": np.median,
    "SD": lambda x: np.std(x, ddof=1),
    "SEM": lambda x: np.std(x, ddof=1) / len(x) ** 0.5,
    "Variance": lambda x: np.var(x, ddof=1),
    "CV (%)": lambda x: 100 * np.std(x, ddof=1) / np.mean(x),
    "Max": np.max,
    "Count": len,
}


def long_rows(i):
    return [("abc"[i], y) for y in VALUES[i]]


@pytest.mark.parametrize("word", SUMMARIES)
def test_a_word_is_a_summary_only_with_its_values(word):
    def layouts(change):
        def of(values):
            return word, round(SUMMARIES[word](np.ravel(values)) + change, 2)

        body = [row for i in range(3) for row in long_rows(i)]
        yield [*body, of(VALUES)]
        yield [row for i in range(3) for row in [*long_rows(i), of(VALUES[i])]]
        yield [*body, *map(of, VALUES)]

    for rows in layouts(0):
        with pytest.raises(InputError, match="looks like a summary"):
            read_groups(pd.DataFrame(rows, columns=["g", "y"]), "g", "y")
    for rows in layouts(1.37):
        assert word in read_groups(pd.DataFrame(rows, columns=["g", "y"]), "g", "y").labels


def test_somme_is_a_region_even_above_a_total(saved):
    content = "g,y\nAisne,4\nAisne,5\nSomme,9\nSomme,6\nOise,3\nOise,2\n"
    found = read_groups(saved(content), "g", "y")
    assert (means(found), found.notes) == ({"Aisne": 4.5, "Somme": 7.5, "Oise": 2.5}, ())
    with pytest.raises(InputError, match="line 8: 'Total'"):
        read_groups(saved(content + "Total,29\n"), "g", "y")
    (note,) = read_groups(saved(content + "Total,40\n"), "g", "y").notes
    assert "'Total'" in note


def test_a_column_of_summaries():
    frame = pd.DataFrame(VALUES.T, columns=list("abc"))
    with pytest.raises(InputError, match="the column 'Mean' looks like a summary"):
        read_groups(frame.assign(Mean=frame.mean(axis=1).round(1)), wide=True)
    assert len(read_groups(frame.assign(Total=frame.a + 3.3), wide=True).labels) == 4


@pytest.mark.parametrize("word", ["Total", "Mean"])
def test_a_grand_total_or_mean_is_known_after_many_chunks(word, saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", 20)
    body = "".join(f"{g},{y}/" for i in range(3) for g, y in long_rows(i))
    right = SUMMARIES[word](VALUES)
    assert refused_line(f"{body}{word},{right:.2f}", saved) == 14
    assert refused_line(f"{body}{word},{1.1 * right:.2f}", saved) is None


@pytest.mark.parametrize(
    ("word", "right", "wrong"),
    [("Min", 3.1, 4.7), ("Range", 16.3, 19.4), ("IQR", 6.4, 3.2), ("RSD", 0.72, 1.39)],
)
def test_the_rarer_summaries_are_known_by_their_values(word, right, wrong, saved):
    body = "g,y\na,4.7\na,19.4\nb,3.1\nb,8.2\nb,11.1\n"
    with pytest.raises(InputError, match="looks like a summary"):
        read_groups(saved(f"{body}{word},{right}\n"), "g", "y")
    assert word in read_groups(saved(f"{body}{word},{wrong}\n"), "g", "y").labels


@pytest.mark.parametrize(
    "rows",
    [
        "Mean,2;a,1;a,3;Mean,6;b,4;b,8",  # above each group
        "a,1;b,4;a,3;b,8;a total,4",  # named for its group
    ],
)
def test_a_summary_may_be_of_other_rows_than_those_above_it(rows, saved):
    content = "g,y\n" + rows.replace(";", "\n")
    with pytest.raises(InputError, match="looks like a summary"):
        read_groups(saved(content), "g", "y")


def refused_line(rows, saved, **options):
    """None if every row is read as data. Slashes part the rows."""
    width = rows.partition("/")[0].count(",")
    responses = list("vwxyz"[:width])
    content = "\n".join([",".join(["" if options else "g", *responses]), *rows.split("/")])
    try:
        read_groups(saved(content), **options or {"group": "g", "response": responses})
    except InputError as error:
        assert "summary" in str(error)
        return int(re.search(r"line (\d+)", str(error))[1])
    return None


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("a,2.33/a,2.35/Mean,2.3", 4),  # to the digits that it has
        ("a,2.35/a,2.37/Mean,2.3", None),
        ("a,2.33/a,2.35/Mean,2.33", None),
        ("a,100/a,300/Mean,200.25", 4),  # of values that were rounded afterwards
        ("a,100/a,300/Mean,210.25", None),
        ("a,1,1/b,3,3/Sum,4,9", None),
        ("a,1,1,1/b,3,3,3/Sum,4,NA,NA", 4),
        ("a,1/a,4/Max,4/c,2", None),  # a rarer word must stand at the foot
        ("a,1/a,4/Max,4/Count,2", 4),
        ("a,1/a,4/Median,2.5/c,2", 4),
        ("a,1/b,4/Sum,5/Sum,5/c,2", None),  # rows together are a group
        ("a,1/b,5/a,3/b,9/Mean,7/Mean,2", None),  # not one for each group in turn
        ("a,1/a,4/a,8/Sum,13/a,2/a,9/Sum,11", 5),  # of the rows just above
        ("Sum,13/a,1/a,4/a,8/Sum,11/a,2/a,9", 2),  # or just below
        ("Sum,16/a,1/b,4/Max,70/c,2/d,9", 2),  # of all the data
        ("a,1/b,4/Sum,5/c,2/d,9/Sum,16", 4),
        ("a,1/b,4/Somme,3/Somme,9/Total,17/c,5", 6),  # of all above it
    ],
)
def test_which_rows_a_word_must_summarise(rows, line, saved):
    assert refused_line(rows, saved) == line


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("r1,10.5,5/r2,14,6/SD,90,0.1", 4),
        ("r1,10.5,5/r2,14,6/SD,13,5.5", None),
        ("p,10.5,5/q,14,6/SD,90,0.1", None),
    ],
)
def test_a_word_under_numbered_replicates_may_have_any_far_values(rows, line, saved):
    assert refused_line(rows, saved, wide=True) == line
