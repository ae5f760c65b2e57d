import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import xarray
from click.testing import CliRunner
from support import ROOT

import vcgibbs
from vcgibbs.cli.main import main

FILE = ROOT / "config/data/dyestuff.csv"
COLUMNS = ["--group", "batch", "--response", "yield"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_json_is_the_librarys_result(tmp_path):
    plot = tmp_path / "bounds.png"
    options = ["--start", "data", "--seed", 3, "--effort", 0.25, "--json", "--plot", plot]
    printed = run("burnin", FILE, *COLUMNS, *options)
    result = json.loads(printed.stdout)
    same = vcgibbs.burnin(FILE, "batch", "yield", starts=["data"], seed=3, effort=0.25)
    assert result == same.as_dict()
    expected = {
        "groups": 6,
        "observations": 30,
        "dropped": 0,
        "ss_between": 56357.5,
        "ss_within": 58830,
    }
    assert result["data"] == pytest.approx(expected)
    assert result["burnin"] == result["starts"]["data"]["upper"]
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_what_does_not_exist_is_null_or_said():
    summaries = ["--sizes", 5, "--means", "-1,2", "--ss-within", 8, "--prior", "0.001,1,2,1,0,inf"]
    result = json.loads(run("fit", *summaries, "--json").stdout)
    assert result["posterior"]["between_variance"]["mean"] is None
    assert result["prior"]["mu_variance"] is None
    assert "has no posterior mean" in run("fit", *summaries).stdout
    capped = run("burnin", *summaries, "--max-iterations", 1, "--ess", 100).stdout
    assert "--max-iterations" in capped
    assert "variance is infinite" in " ".join(capped.split())


@pytest.mark.parametrize("layout", [["--wide"], ["--columns", "A,B,C,D,E,F", "--delimiter", "tab"]])
def test_a_wide_file_gives_the_long_files_result(layout, tmp_path):
    table = pd.read_csv(FILE)
    wide = table.assign(row=table.index % 5).pivot(index="row", columns="batch", values="yield")
    wide.to_csv(tmp_path / "wide.tsv", sep="\t", index=False)
    long = json.loads(run("fit", FILE, *COLUMNS, "--json").stdout)
    found = json.loads(run("fit", tmp_path / "wide.tsv", *layout, "--json").stdout)
    assert found["posterior"]["icc"] == pytest.approx(long["posterior"]["icc"])
    assert "A, B, C, D, E, F" in run("fit", tmp_path / "wide.tsv", *layout).stdout


def test_draws_keep_labels_as_text(tmp_path):
    source = tmp_path / "data.csv"
    source.write_text(FILE.read_text().replace("A,", "=1+1,").replace("B,", "\x1b[31m,"))
    for name in "draws.nc", "draws.csv":
        result = run("fit", source, *COLUMNS, "--effects", "--draws", tmp_path / name)
        assert "\\x1b[31m" in result.stdout
    with xarray.open_datatree(tmp_path / "draws.nc") as tree:
        effects = tree["posterior"]["effect"].load()
    assert dict(effects.sizes) == {"chain": 4, "draw": 1000, "group": 6}
    table = pd.read_csv(tmp_path / "draws.csv")
    assert table["effect[=1+1]"].to_numpy() == pytest.approx(
        effects.sel(group="=1+1").to_numpy().ravel()
    )


def test_the_input_is_never_overwritten(tmp_path):
    source, link = shutil.copy(FILE, tmp_path), tmp_path / "link.csv"
    link.symlink_to(source)
    assert "never overwritten" in run("fit", source, *COLUMNS, "--draws", link).stderr
    assert link.read_bytes() == FILE.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", *COLUMNS], "cannot open"),
        ([FILE, "--group", "batch", "--response", "yeild"], "'batch', 'yield'"),
        ([FILE], "name the group and response"),
        ([FILE, *COLUMNS, "--prior", "0,0,0,0,0,1"], "improper"),
        ([FILE, *COLUMNS, "--prior", "1,2,3"], "six numbers"),
        ([FILE, *COLUMNS, "--start", "middle"], "unknown start"),
        ([FILE, *COLUMNS, "--epsilon", "0"], "epsilon"),
        ([FILE, *COLUMNS, "--se", "tau=1"], "no parameter"),
        ([FILE, *COLUMNS, "--plot", "absent/a.png"], "folder"),
    ],
)
def test_errors_are_one_line(arguments, cause):
    result = run("burnin", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, vcgibbs.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "click" in loaded
    assert "numpy" not in loaded


def test_init_copies_the_config_and_the_profiles(tmp_path):
    folder = tmp_path / "new/study"
    assert str(folder) in run("init", folder).stdout
    for source in FILE, ROOT / "config/quick.yaml", *ROOT.glob("profiles/*/*.yaml"):
        assert (folder / source.relative_to(ROOT)).read_bytes() == source.read_bytes()
    assert "include: SNAKEFILE" in (folder / "Snakefile").read_text()


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("mine")
    assert run("init", tmp_path).exit_code == 0
    assert (tmp_path / "config/config.yaml").read_text() == "mine"
    (tmp_path / "other/workflow").mkdir(parents=True)
    for folder in tmp_path, tmp_path / "other":
        assert "already has a workflow" in run("init", folder).stderr
