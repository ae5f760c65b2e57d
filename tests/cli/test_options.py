import io
import json
import sys

import pytest
from click.testing import CliRunner
from reading.samples import NO_HEADER, TRIALS, fit

from vcgibbs.cli.main import main


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def test_the_command_repeats_or_refuses_an_option(saved):
    options = ["--group", "part", "--group", "operator", "--response", "t1", "--response", "t2"]
    result = json.loads(fit(saved(TRIALS), *options, "--json").stdout)
    assert (result["data"]["groups"], result["data"]["observations"]) == (4, 8)
    printed = fit(saved(TRIALS), *options, "--where", "part=p1", "--where", "part=p2").stdout
    assert "part=p1, part=p2" in printed and "p1:A, p1:B" in printed
    numbered = fit(saved(NO_HEADER), "--no-header", "--group", 3, "--response", 2)
    assert "6 observations in 3 groups" in numbered.stdout
    for repeat in ["--columns", "t1", "--columns=t2"], [*options, "--seed", 1, "--seed", 2]:
        assert "is given 2 times" in fit(saved(TRIALS), *repeat).stderr
    twice = ["burnin", str(saved(TRIALS)), *options, "--se", "mu=1", "--se", "mu=2"]
    assert "2 times for 'mu'" in CliRunner().invoke(main, twice).stderr


def test_a_terminal_that_is_not_unicode(saved, monkeypatch):
    path, terminal = (
        saved("g,y\nΩ,1\nΩ,2\nb,4\nb,6\nc,3\nd,9\ne,5\n"),
        io.TextIOWrapper(io.BytesIO(), "cp1252"),
    )
    monkeypatch.setattr(sys, "stdout", terminal)
    main(["fit", str(path), "--group", "g", "--response", "y"], standalone_mode=False)
    assert rb"\u03a9, b" in terminal.buffer.getvalue()


def test_a_read_only_output_is_refused_before_the_work(saved):
    (output := saved("old", "draws.csv")).chmod(0o444)
    result = fit(saved("no data"), "--group", "g", "--response", "y", "--draws", output)
    assert "it is read-only" in result.stderr and output.read_text() == "old"
