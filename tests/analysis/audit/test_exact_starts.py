"""Testing a sampler from exact starts, as a user meets it."""

import json
import re
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner
from support import ROOT

import vcgibbs
from vcgibbs.cli.main import main

RECIPE = (ROOT / "docs/audit.md").read_text("utf-8").partition("## Testing a sampler")[2]
CODE = re.findall(r"```python\n(.*?)```", RECIPE, re.DOTALL)[0]


def followed(old="", new=""):
    """The names that the manual's program leaves, after one change to it."""
    assert old in CODE
    names = {}
    exec(CODE.replace(old, new).replace("config/data", str(ROOT / "config/data")), names)
    return names


@pytest.fixture(scope="module")
def right():
    return followed()


def verdict_of(result):
    """The paragraph of the verdict, and all that follows it."""
    paragraph, _, rest = repr(result).partition("Verdict: ")[2].partition("\n\n")
    return " ".join(paragraph.split()), " ".join(rest.split())


def test_the_manuals_sampler_passes_with_the_option_and_without(right):
    result = right["result"]
    assert (result.verdict, result.discard) == ("consistent", 0)
    assert max(result.as_dict()["memory"].values()) < 0.1
    assert vcgibbs.audit(**right["model"], samples=right["samples"]).verdict == "consistent"


def test_a_mean_drawn_with_the_last_variance_is_a_wrong_dependence():
    result = followed("np.sqrt(between / 6)", "np.sqrt(old_between / 6)")["result"]
    assert (result.verdict, result.cause) == ("inconsistent", "wrong_kernel")
    worst = result.as_dict()["dependences"][0]
    assert worst["of_spread"] and worst["parameters"][0] == "between_variance"
    assert re.search("spread of the mean.* on the between-group variance", verdict_of(result)[0])


def test_a_wrong_shape_is_put_down_to_the_kernel_and_its_variance():
    result = followed("6 / 2", "5 / 2")["result"]
    said, advice = verdict_of(result)
    assert (result.cause, result.findings["between_variance"].shift > 0) == ("wrong_kernel", True)
    assert re.search("between-group|within-group|mean", said)[0] == "between-group"
    assert "kernel" in advice and not result.as_dict()["off_at_first"]


def test_the_manuals_commands_run_as_written(right, tmp_path, monkeypatch):
    block = re.findall(r"```sh\n(.*?)```", RECIPE, re.DOTALL)[0].replace("\\\n", "")
    block = block.replace("config/data", shlex.quote(str(ROOT / "config/data")))
    fit, audit = (shlex.split(line)[1:] for line in block.splitlines())
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, fit).exit_code == 0
    tables = [pd.read_csv("starts.csv")[["chain", "draw", *right["names"]]]]
    for draw in range(1, 4):
        state = right["step"](*tables[-1][right["names"]].to_numpy().T)
        tables.append(tables[0].assign(draw=draw, **dict(zip(right["names"], state, strict=True))))
    pd.concat(tables).to_csv("chains.csv", index=False, float_format="%.6g")
    printed = CliRunner().invoke(main, [*audit, "--json", "--plot", "audit.png"])
    found = json.loads(printed.stdout)
    assert (found["verdict"], found["exact_starts"], found["chains"]) == ("consistent", True, 5000)


@pytest.mark.parametrize(
    ("change", "exact_starts", "cause", "said"),
    [
        (lambda x: x[:, [0] * 21], True, "stuck", "within-group variance"),
        (lambda x: x[:, :1] + x / 1e5, True, "too_short", "within-group variance"),
        (lambda x: x[:, :1] + x / 1e5, False, "too_short", "--exact-starts"),
        (lambda x: x[:4], True, "too_short", "without --exact-starts"),
        (lambda x: x[:, -1:], True, "too_short", "one draw"),
        (lambda x: x.round(-1), True, "rounded", "mean"),
        (lambda x: x**0.5, True, "wrong_kernel", "first draw"),
    ],
)
def test_what_is_no_test_of_the_kernel_is_said_to_be(change, exact_starts, cause, said, right):
    samples = {name: change(each[:500]) for name, each in right["samples"].items()}
    result = vcgibbs.audit(**right["model"], samples=samples, exact_starts=exact_starts)
    assert result.cause == cause and said in " ".join(verdict_of(result))
