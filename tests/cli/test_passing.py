"""Each option of a command means what its argument means to the library."""

import inspect
import shlex
import sys
from pathlib import Path

import pytest
import xarray
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from vcgibbs import audit, burnin, fit
from vcgibbs.cli.main import main
from vcgibbs.cli.text import show


def run(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """The arguments with which a command calls the library's function, which then stops it."""
    made = []

    def stop(**options):
        made.append(options)
        sys.exit()

    for function in fit, burnin, audit:
        monkeypatch.setattr(sys.modules[function.__module__], function.__name__, stop)
    monkeypatch.chdir(tmp_path)
    return made


SHARED = (
    "data.csv --group a --group b --response y --wide --columns 'A,B c' --where k=u --where n=2 "
    "--no-header --sheet S --decimal , --na-label keep --delimiter tab --encoding cp1251 "
    "--sizes 3,4 --means -1.5,2 --ss-within 7.5 --formula 'y ~ (1|a)' --prior 2,3,4,5,-6,inf "
    "--between B1 --between B2 --within W --mu M --beta C1 --beta C2"
)
AS_PASSED = {
    "source": Path("data.csv"),
    "group": ("a", "b"),
    "response": ("y",),
    "wide": True,
    "columns": ["A", "B c"],
    "where": ("k=u", "n=2"),
    "no_header": True,
    "sheet": "S",
    "decimal": ",",
    "na_label": "keep",
    "delimiter": "tab",
    "encoding": "cp1251",
    "sizes": [3, 4],
    "means": [-1.5, 2],
    "ss_within": 7.5,
    "formula": "y ~ (1|a)",
    "prior": [2, 3, 4, 5, -6, float("inf")],
    "between": ("B1", "B2"),
    "within": "W",
    "mu": "M",
    "beta": ("C1", "C2"),
}


@pytest.mark.parametrize(
    ("command", "own", "passed"),
    [
        ("fit", "--level 0.8 --effects", {"level": 0.8, "effects": True}),
        (
            "burnin",
            "--groups 1e9 --icc 0.3 --sampler s --sampler t --start u --start v --initial 2,3,-4 "
            "--epsilon 0.2 --max-iterations 70 --effort 0.5 --ess 400 --se mu=0.25 "
            "--se ' beta[k=v] = 3' --seed 8",
            {"groups": "1e9", "icc": 0.3, "sampler": ("s", "t"), "starts": ("u", "v")}
            | {"initial": [2, 3, -4], "epsilon": 0.2, "max_iterations": 70, "effort": 0.5}
            | {"ess": 400, "se": {"mu": 0.25, "beta[k=v]": 3}, "seed": 8},
        ),
        (
            "audit",
            "--samples p q r --name 'mu = m' --samples s --name 'beta[k=v]=b[k=v]' --name effect= "
            "--seed 8 --exact-starts",
            {"samples": tuple(map(Path, "pqrs")), "seed": 8, "exact_starts": True}
            | {"names": {"mu": "m", "beta[k=v]": "b[k=v]", "effect": ""}},
        ),
    ],
)
def test_every_option_reaches_the_library(command, own, passed, calls):
    run(f"{command} {SHARED} {own}")
    assert calls[0].items() >= (AS_PASSED | passed).items()


@pytest.mark.parametrize("function", [fit, burnin, audit])
def test_a_commands_defaults_are_the_librarys(function, calls):
    name, parameters = function.__name__, inspect.signature(function).parameters
    run(name + " --samples p" * (name == "audit"))
    for option, value in calls[0].items():
        if option not in ("samples", "progress"):
            assert (value or None) == (parameters[option].default or None), option


SUMMARIES = "--sizes 5 --means 57,51,64 --ss-within 40"


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        ("", {}),
        ("--method exact --chains 3 --length 7", {"method": "exact", "chains": 3, "length": 7}),
        ("--seed 8 --effects", {"seed": 8, "effects": True}),
        ("--method gibbs", {"method": "gibbs"}),
        ("--sampler two_block --start warm", {"sampler": "two_block", "start": "warm"}),
        ("--initial 2,3,4", {"initial": [2, 3, 4]}),
        ("--initial-effects 5,6,7,8", {"initial": {"mu": 5, "effects": [6, 7, 8]}}),
    ],
)
def test_the_draws_that_are_saved_are_the_librarys(options, passed, tmp_path):
    run(f"fit {SUMMARIES} --draws '{tmp_path}/a.nc' {options}")
    with xarray.open_dataset(tmp_path / "a.nc", group="posterior") as saved:
        assert saved.equals(fit(sizes=5, means=[57, 51, 64], ss_within=40).draws(**passed))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit --chains 4", "--chains needs --draws"),
        ("fit --initial-effects 1,2", "--initial-effects needs --draws"),
        ("burnin --initial 1 --initial-effects 2", "--initial-effects"),
        ("fit --where a=b", "--where needs a file"),
        ("fit --mu a --mu b --mu c", "--mu is given 3 times"),
        ("audit --samples p --name mu=a --name mu=b", "'mu'"),
        ("fit --draws a.txt", ".nc"),
        ("fit --plot a.nc", ".png"),
        ("fit --plot folder.png", "folder.png"),
        ("burnin --plot absent/a.png", "absent/a.png"),
        ("burnin old.png --plot old.png", "input file"),
        ("audit old.png --samples p --plot old.png", "input file"),
        ("audit --samples p old.png --plot old.png", "input file"),
        ("burnin --write-jags old.png", "old.png is a file"),
    ],
)
def test_options_are_refused_before_any_work(line, cause, calls):
    Path("folder.png").mkdir()
    Path("old.png").touch()
    printed = run(line)
    assert (printed.exit_code, calls) == (1, []) and cause in printed.stderr


def test_an_old_output_is_replaced_and_a_flag_may_be_repeated(calls):
    for name in "old.png", "data.csv":
        Path(name).touch()
    for source in "", "absent.csv", "data.csv":
        assert run(f"fit {source} --plot old.png --wide --wide").exit_code == 0


def test_a_folder_that_cannot_be_written_in_is_refused(calls, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: Path(path) != Path.cwd())
    assert "read-only" in run("fit --plot a.png").stderr


def test_a_value_with_no_parameter_shows_how_to_write_one():
    assert "mu=0.5" in run("burnin --se 0.5").stderr
    assert "between_sd=sigma.b" in run("audit --name beta[k=v]").stderr


@pytest.mark.parametrize("typed", ["fit --mu a --mu b --group g --eff", "fix --eff"])
def test_completion_by_the_shell_refuses_nothing(typed):
    *words, last = typed.split()
    offered = ShellComplete(main, {}, "vcgibbs", "").get_completions(words, last)
    assert [each.value for each in offered] == ["--effects"] * (words[0] == "fit")


def test_json_never_holds_a_number_that_other_programs_cannot_read():
    with pytest.raises(ValueError, match="JSON"):
        show({"mean": float("inf")}, True, str)
