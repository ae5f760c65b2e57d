"""What the commands and the library say must be true, and name the real cause."""

import pytest
from click.testing import CliRunner
from support import BUGS, ROOT

import vcgibbs
from vcgibbs.cli.main import main

DYESTUFF = (ROOT / "config/data/dyestuff.csv", "batch", "yield")


def test_a_prior_is_printed_as_people_write_it():
    data = {"sizes": 5, "means": [1, 1, 2, 2, 2, 3], "ss_within": 9}
    text = repr(vcgibbs.fit(**data, between="sd ~ flat"))
    assert "sd ~ flat" in text
    assert "normal(1.83" in text


def test_a_priors_floor_is_no_evidence_that_groups_differ():
    no_effect = vcgibbs.fit(ROOT / "config/data/dyestuff2.csv", "batch", "yield", prior=BUGS)
    assert no_effect.between_may_be_zero
    assert not vcgibbs.fit(*DYESTUFF, between="half-cauchy(25)").between_may_be_zero


@pytest.mark.parametrize("command", ["fit", "burnin", "audit --samples draws.csv data.csv"])
def test_columns_with_no_file_are_not_read_as_data(command):
    result = CliRunner().invoke(main, f"{command} --group batch --response yield")
    assert "--group needs a file" in result.stderr


def test_a_row_of_data_is_not_listed_as_the_columns(tmp_path):
    (tmp_path / "a.csv").write_text("Trial,2024\nlot,tube,value\nA,x,1\nA,y,2\n")
    with pytest.raises(vcgibbs.InputError, match="the columns are 'lot', 'tube', 'value'"):
        vcgibbs.fit(tmp_path / "a.csv", "g", "y")


def test_a_misspelt_argument_is_blamed_on_the_function_called():
    with pytest.raises(TypeError, match=r"burnin\(\) has no argument 'start'; did you mean starts"):
        vcgibbs.burnin(*DYESTUFF, start="warm")
