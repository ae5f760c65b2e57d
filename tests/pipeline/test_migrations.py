"""What earlier versions stored still opens. tests/version_0_* has samples of it."""

import json
import shutil

import pytest
import yaml
from click.testing import CliRunner
from configs import config_with
from support import ROOT
from workflow_runs import planned, project, snakemake

from vcgibbs.cli.main import main
from vcgibbs.cli.scaffold import lay_out
from vcgibbs.errors import InputError
from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.compare import Agreement, compare_folders
from vcgibbs.pipeline.migrations import RETIRED_COLUMNS, RETIRED_TABLES
from vcgibbs.store import load, save

OLD = ROOT / "tests/version_0_1"
LAST = ROOT / "tests/version_0_3"
BOTH = pytest.mark.parametrize("old", [OLD, ROOT / "tests/version_0_2"], ids=["0.1.0", "0.2.0"])


@BOTH
def test_an_old_config_keeps_its_meaning(old):
    config = config_with(**yaml.safe_load((old / "config.yaml").read_text()))
    assert (config["sampler"], config["data"]["between_variance"]) == (["three_block"], [1])
    assert list(config["datasets"]) == ["dyestuff", "dyestuff2", "styrene", "jones_hobert"]
    growth = config["map"]["growth_K"][-1], config["map"]["pairs"]
    assert growth == ((10**6, 10_000) if old == OLD else (10**18, 20_000))


def test_init_keeps_an_old_folders_config_and_the_pipeline_plans_from_it(tmp_path):
    (tmp_path / "config").mkdir()
    mine = (OLD / "config.yaml").read_text().replace("seed: 1995", "seed: 4321")
    mine = mine[: mine.index("  styrene:")]
    (tmp_path / "config/config.yaml").write_text(mine)
    project(tmp_path)
    with pytest.raises(InputError, match="already has a workflow"):
        lay_out(tmp_path)
    assert (tmp_path / "config/config.yaml").read_text() == mine
    assert "report_page" in planned(tmp_path)
    plan = snakemake(tmp_path, "-n", "datasets")
    assert "name=dyestuff2" in plan
    assert "name=styrene" not in plan


@BOTH
def test_old_results_compare_on_the_columns_that_they_have(old, tmp_path):
    old, new = old / "results", shutil.copytree(old / "results", tmp_path / "new")
    (new / "residuals.csv").unlink()
    times = load(old / "mixing_times.csv").assign(sampler="three_block")
    save(times, new / "mixing_times.csv")
    agreement, _, unjudged = compare_folders(new, old)
    assert agreement is Agreement.IDENTICAL
    assert any(line.startswith("residuals.csv") for line in unjudged)
    save(times.assign(ratio=1), new / "mixing_times.csv")
    assert f"mixing_times.csv: only {new} has the columns ratio" in compare_folders(new, old).notes
    save(times.assign(ratio=1, lower=20, upper=20), new / "mixing_times.csv")
    assert "3 rows out of tolerance in lower and upper" in compare_folders(new, old).notes[-1]


def test_old_curves_are_judged_without_the_keys_that_they_lack(tmp_path):
    new = tmp_path / "new"
    new.mkdir()
    save(load(OLD / "results/tv_curves.csv").assign(lower=0.1, upper=0.2), new / "tv_curves.csv")
    notes = compare_folders(new, OLD / "results").notes
    assert any("tv_curves.csv" in note and "in lower and upper" in note for note in notes)


def test_results_of_0_3_are_given_their_seed_and_their_seeded_rows(tmp_path):
    """They have no run.csv, and no column `seeded`."""
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir(), new.mkdir()
    (old / "report.md").write_text("<summary><b>The config</b></summary>\n\n    seed: 12\n")
    designs = load(ROOT / "results/designs.csv").query("sampler == 'two_block'")
    save(designs.drop(columns="seeded"), old / "designs.csv")
    save(designs, new / "designs.csv")
    assert compare_folders(new, old).agreement is Agreement.IDENTICAL
    save(designs.assign(order=designs.order + designs.seeded), new / "designs.csv")
    for seed, agreement in {12: Agreement.NONE, 13: Agreement.MONTE_CARLO}.items():
        (new / "run.csv").write_text(f"seed\n{seed}\n")
        assert compare_folders(new, old).agreement is agreement


def test_the_config_of_0_3_keeps_its_diagnostics():
    config = config_with(**yaml.safe_load((LAST / "config.yaml").read_text()))
    assert (config["diagnostics"]["runs"], config["diagnostics"]["posteriors"]) == (8, 8)


def test_old_diagnostics_are_judged_only_against_a_run_that_asked_for_them(tmp_path):
    old, new = LAST / "results", shutil.copytree(LAST / "results", tmp_path / "new")
    save(load(old / "diagnostics.csv").assign(missed=1), new / "diagnostics.csv")
    assert "diagnostics.csv" in compare_folders(new, old).notes[-1]
    (new / "diagnostics.csv").unlink()
    assert compare_folders(new, old).agreement is Agreement.NONE  # it has the study's other table

    (new / "audit_calibration.csv").unlink()
    claims = load(old / "claims.csv").query("source != 'This project, diagnostics'")
    save(claims, new / "claims.csv")
    for pair in (new, old), (old, new):
        agreement, _, unjudged = compare_folders(*pair)
        assert agreement is Agreement.IDENTICAL and len(unjudged) == 3 and "6 claims" in unjudged[1]
    save(claims[1:], new / "claims.csv")
    assert compare_folders(new, old).agreement is Agreement.NONE


def test_a_study_that_one_run_lacks_is_no_agreement_by_itself(tmp_path):
    shutil.copy(LAST / "results/diagnostics.csv", tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no study in common"):
        compare_folders(tmp_path, tmp_path / "empty")


def test_no_retired_table_is_still_written():
    assert RETIRED_TABLES & set(catalog.all_tables()) == set()
    for name, columns in RETIRED_COLUMNS.items():
        assert catalog.all_tables()[name].entries(columns) == []


@pytest.mark.parametrize("name", ["draws.csv", "draws.nc"])
def test_old_draws_are_audited(name):
    data = [str(ROOT / "config/data/dyestuff.csv"), "--group", "batch", "--response", "yield"]
    old_default = ["--between", "variance ~ inverse-gamma(0.01, 18.7858)"]
    arguments = ["audit", *data, *old_default, "--samples", str(OLD / name), "--json"]
    # They are exact draws, but 200 are too few to be called consistent.
    assert json.loads(CliRunner().invoke(main, arguments).stdout)["verdict"] == "inconclusive"
