"""What each command hands to the library, and does with the result. The library is a stand-in."""

import importlib
import inspect
import json
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner
from numba.core import event

from vcgibbs import audit, burnin, fit
from vcgibbs.cli.main import main
from vcgibbs.cli.text import show
from vcgibbs.pipeline.compare import Agreement

COMPILING = "Compiling the samplers, which takes up to half a minute the first time.\n"
NODES = {"mu": "mu", "between_sd": "sigma.b", "beta[k=v]": "beta1", "beta[age=(0,9]]": "beta2"}


def run(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """The arguments of each call of the library, by function. Those that run chains compile."""
    made = {}

    def write_jags(folder):
        return SimpleNamespace(folder=folder, samples=folder / "i.txt", names=NODES, too_fine=["x"])

    result = SimpleNamespace(
        as_dict=lambda: {"é": 2.5}, plot=lambda: "figure", problem="problem", write_jags=write_jags
    )

    def replace(module, name, returned, compiles=False):
        module = importlib.import_module(f"vcgibbs.{module}")
        signature = inspect.signature(getattr(module, name))

        def stand_in(*arguments, **options):
            signature.bind(*arguments, **options)
            made[name] = (*arguments, options) if arguments and options else arguments or options
            if compiles:
                event.start_event("numba:compile")
                event.end_event("numba:compile")
            return returned

        monkeypatch.setattr(module, name, stand_in)

    for name in "fit", "burnin", "audit":
        replace(f"analysis.{name}.text", f"{name}_text", f"{name} in words")
        replace(f"analysis.{name}.command", name, result, compiles=name == "burnin")
        replace(f"cli.{name}", "save", None)
    replace("analysis.fit.draws", "make_draws", "drawn", compiles=True)
    replace("analysis.fit.draws", "save_draws", None)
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
            | {"ess": 400, "se": {"mu": 0.25, "beta[k=v]": 3}, "seed": 8, "progress": True},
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
    printed = run(f"{command} {SHARED} {own} --plot a.PDF")
    assert calls[command] == AS_PASSED | passed
    assert calls["save"] == ("figure", Path("a.PDF"))
    assert calls[f"{command}_text"][0] == {"é": 2.5}
    assert (printed.exit_code, printed.stdout) == (0, f"{command} in words\n")
    assert printed.stderr == COMPILING * (command == "burnin")


@pytest.mark.parametrize("function", [fit, burnin, audit])
def test_a_commands_defaults_are_the_librarys(function, calls):
    name, parameters = function.__name__, inspect.signature(function).parameters
    printed = run(f"{name} --json" + " --samples p" * (name == "audit"))
    assert printed.stdout == '{\n  "\\u00e9": 2.5\n}\n'
    assert list(calls) == [name]
    for option, value in calls[name].items():
        if option not in ("samples", "progress"):
            assert (value or None) == (parameters[option].default or None), option


@pytest.mark.parametrize(
    ("options", "passed", "runs_chains"),
    [
        ("", {}, False),
        ("--method exact --chains 3 --length 7", {"method": "exact", "chains": 3, "length": 7}, 0),
        ("--seed 8 --effects", {"seed": 8, "effects": True}, False),
        ("--method gibbs", {"method": "gibbs"}, True),
        ("--sampler s", {"sampler": "s"}, True),
        ("--start u", {"start": "u"}, True),
        ("--initial 2,3,4", {"initial": [2, 3, 4]}, True),
        ("--initial-effects 5,6,7", {"initial": {"mu": 5, "effects": [6, 7]}}, True),
    ],
)
def test_the_options_of_draws(options, passed, runs_chains, calls):
    usual = dict.fromkeys(["method", "sampler", "start", "initial"])
    usual |= {"chains": 4, "length": 1000, "seed": 0, "effects": False}
    assert run(f"fit --draws a.nc {options}").stderr == COMPILING * runs_chains
    assert calls["make_draws"] == ("problem", usual | passed)
    assert calls["save_draws"] == ("drawn", Path("a.nc"))


def test_all_asks_for_every_table(calls):
    for option in "", "--all":
        run(f"burnin {option}")
        assert calls["burnin_text"] == ({"é": 2.5}, bool(option))


def test_the_audit_of_a_jags_run_has_the_same_data_and_model_from_any_folder(calls, tmp_path):
    line = f"burnin {SHARED} --seed 8 --epsilon 0.2 --plot a.png --json --write-jags 'my run'"
    told, folder = json.loads(run(line).stdout)["jags_run"], tmp_path / "my run"
    assert (told["run"], told["too_fine"]) == (f"(cd '{folder}' && jags run.jags)", ["x"])
    assert told["audit"].startswith(f"vcgibbs audit {tmp_path / 'data.csv'} --")
    calls.clear()
    assert run(told["audit"].removeprefix("vcgibbs")).stdout == "audit in words\n"
    assert "save" not in calls
    assert calls["audit"] == AS_PASSED | {
        "source": tmp_path / "data.csv",
        "samples": (folder / "i.txt",),
        "names": {name: node for name, node in NODES.items() if name != "mu"},
        "exact_starts": False,
        "seed": 0,
    }
    short = json.loads(run("burnin --wide --json --write-jags b").stdout)["jags_run"]["audit"]
    assert short.startswith("vcgibbs audit --wide --name between_sd=sigma.b --name")


NO_PLACE = "it is a folder, or its folder does not exist"
INPUT = "is the input file, which is never overwritten"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit --chains 4", "--chains needs --draws"),
        ("fit --initial-effects 1,2", "--initial-effects needs --draws"),
        ("burnin --initial 1 --initial-effects 2", "--initial does not go with --initial-effects"),
        ("fit --where a=b", "--where needs a file of data, named right after the command"),
        ("fit --mu a --mu b --mu c", "--mu is given 3 times, and takes one value"),
        ("audit --samples p --name mu=a --name mu=b", "--name is given 2 times for 'mu'"),
        ("fit --draws a.txt", "the name a.txt must end in .nc or .csv"),
        ("fit --plot a.nc", "the name a.nc must end in .png or .pdf or .svg"),
        ("fit --plot folder.png", f"cannot write folder.png: {NO_PLACE}"),
        ("burnin --plot absent/a.png", f"cannot write absent/a.png: {NO_PLACE}"),
        ("burnin old.png --plot old.png", f"old.png {INPUT}"),
        ("audit old.png --samples p --plot old.png", f"old.png {INPUT}"),
        ("audit --samples p old.png --plot old.png", f"old.png {INPUT}"),
        ("burnin --write-jags old.png", "old.png is a file; name a folder for the JAGS files"),
    ],
)
def test_options_are_refused_before_any_work(line, message, calls):
    Path("folder.png").mkdir()
    Path("old.png").touch()
    printed = run(line)
    assert (printed.exit_code, printed.stderr, calls) == (1, f"Error: {message}\n", {})


def test_an_old_output_is_replaced_and_a_flag_may_be_repeated(calls):
    for name in "old.png", "data.csv":
        Path(name).touch()
    for source in "", "absent.csv", "data.csv":
        assert run(f"fit {source} --plot old.png --wide --wide").exit_code == 0


def test_a_folder_that_cannot_be_written_in_is_refused(calls, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: Path(path) != Path.cwd())
    assert run("fit --plot a.png").stderr == "Error: cannot write a.png: its folder is read-only\n"


def test_a_value_with_no_parameter_shows_how_to_write_one():
    assert "write a parameter and a number, as in mu=0.5" in run("burnin --se 0.5").stderr
    assert "and your variable, as in between_sd=sigma.b" in run("audit --name beta[k=v]").stderr


@pytest.mark.parametrize(
    ("agreement", "verdict", "passes_strictly"),
    [
        (Agreement.IDENTICAL, "The tables are identical.", True),
        (Agreement.ROUNDING, "The tables are equal up to rounding.", True),
        (
            Agreement.MONTE_CARLO,
            "The judged values agree within Monte Carlo error.",
            False,
        ),
        (Agreement.NONE, None, False),
    ],
)
def test_compare_gives_a_verdict_or_fails(agreement, verdict, passes_strictly, monkeypatch):
    monkeypatch.setattr(
        "vcgibbs.pipeline.compare.compare_folders",
        lambda *both: (agreement, list(map(str, both)), ()),
    )
    for option, passes in {
        "": verdict,
        "--monte-carlo": verdict,
        "--strict": passes_strictly,
    }.items():
        printed = run(f"compare . .. {option}")
        expected = f".\n..\n{verdict}\n" if passes else "Error: the results differ.\n.\n..\n"
        assert (printed.exit_code, printed.output) == (0 if passes else 1, expected)


@pytest.mark.parametrize("typed", ["fit --mu a --mu b --group g --eff", "fix --eff"])
def test_completion_by_the_shell_refuses_nothing(typed):
    *words, last = typed.split()
    offered = ShellComplete(main, {}, "vcgibbs", "").get_completions(words, last)
    assert [each.value for each in offered] == ["--effects"] * (words[0] == "fit")


def test_json_never_holds_a_number_that_other_programs_cannot_read():
    with pytest.raises(ValueError, match="JSON"):
        show({"mean": float("inf")}, True, str)
