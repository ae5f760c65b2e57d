"""The quick config, end to end, and reports from unusual configs that borrow most of its tables."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
import yaml
from configs import config_with
from pipeline.reports import Page, check_claims, check_gives_way, check_links
from support import ROOT
from workflow_runs import planned, project, snakemake

from vcgibbs.pipeline import catalog, outputs
from vcgibbs.pipeline.compare import Agreement, compare_folders
from vcgibbs.pipeline.differences import judge_table
from vcgibbs.pipeline.installed import with_defaults
from vcgibbs.pipeline.report.page import pages
from vcgibbs.store import load, save
from vcgibbs.studies.columns import descriptive

pytestmark = pytest.mark.xdist_group("quick")
QUICK = ["--configfile", "config/quick.yaml"]
QUICK_KEYS = yaml.safe_load((ROOT / "config/quick.yaml").read_text())
QUICK_KEYS["datasets"] = with_defaults({})["datasets"] | QUICK_KEYS["datasets"]
DECLARED = catalog.tables_in(catalog.reported())
FEW = {"pairs": 2000, "pilot_pairs": 200}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("quick run"))
    snakemake(folder, *QUICK)
    return folder


def test_the_quick_config_makes_every_table_and_figure(folder):
    figures = {name for study in catalog.reported() for name in catalog.figures_of(study)}
    assert {path.stem for path in folder.glob("quick/figures/*.png")} == figures
    assert planned(folder, *QUICK) == set()


def test_every_table_and_column_is_declared(folder):
    results = folder / "quick/results"
    assert {path.stem for path in results.glob("*.csv")} == set(DECLARED)
    assert compare_folders(results, results) == (Agreement.IDENTICAL, [], ())
    assert load(results / "run.csv").seed.tolist() == [config_with()["seed"]]


def test_the_quick_configs_verdicts(folder):
    claims = load(folder / "quick/results/claims.csv")[["id", "verdict"]]
    pinned = pd.read_csv(ROOT / "tests/pipeline/quick_verdicts.csv")
    assert sorted(claims.itertuples(index=False)) == sorted(pinned.itertuples(index=False))


# The tables with cases that both configs have.
SHARED = """tv_curves mixing_times variance_ratios proved_bounds proved_constants theorem_constants
    coin_flip two_steps other_priors return_times escapes counterexamples sampler_map growth_times
    sensitivity designs datasets dataset_starts eigenvalues finite_spectra
    proved_laws proved_rates fresh_laws"""


@pytest.mark.parametrize("name", SHARED.split())
def test_it_measures_what_the_full_run_does(folder, name):
    table = catalog.all_tables()[name]
    runs = [load(top / f"results/{name}.csv") for top in (folder / "quick", ROOT)]
    runs = [rows.query("status != 'not run'") if "status" in rows else rows for rows in runs]
    keys = table.having("key", runs[0])
    cases = runs[0][keys].merge(runs[1][keys])
    fresh, full = (cases.merge(rows) for rows in runs)
    assert len(cases) >= len(runs[0]) / 2
    effort = {"pairs": descriptive(), "runs": descriptive()}
    table = table._replace(declared=table.columns | effort)
    assert judge_table(fresh, full, table, same_seed=True).differences == []


def test_the_report_agrees_with_its_tables(folder):
    outdir = folder / "quick"
    check_links(outdir)
    check_claims(outdir)
    check_gives_way(outdir, "grid")
    page = Page(outdir / "report.html")
    assert page.source.count("data:image/png") == len(list(outdir.glob("figures/*.png")))
    assert "run times" in page.source
    assert "run times" not in (outdir / "results/report.md").read_text("utf-8")


def reported(folder, name, study, table, **changes):
    """Rerun the rule that makes `table`, and report on that beside the quick run's other tables."""
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(changes | {"outdir": name}))
    snakemake(folder, f"{name}/results/{table}.csv", *QUICK, f"{name}.yaml")
    outdir = shutil.copytree(folder / "quick", folder / f"{name} report")
    shutil.copytree(folder / name / "results", outdir / "results", dirs_exist_ok=True)
    tables = {each: load(outdir / f"results/{each}.csv") for each in DECLARED}
    tables["config"] = config = config_with(**QUICK_KEYS | changes | {"outdir": str(outdir)})
    for figure, module in catalog.figures_of(study).items():
        save(outputs.apply(module, "caption", tables), outdir / f"figures/{figure}.txt")
    save(outputs.verdicts(study, **tables), outdir / f"work/claims/{study}.csv")
    save(pd.concat(map(load, outdir.glob("work/claims/*.csv"))), outdir / "results/claims.csv")
    rendered = pages(config)
    save(rendered["page"], outdir / "report.html")
    save(rendered["markdown"], outdir / "results/report.md")
    check_links(outdir)
    check_claims(outdir)
    check_gives_way(outdir, next(iter(changes)))
    return outdir


def test_a_report_with_no_group_effect(folder):
    changes = {
        "grid": {"K": [100, 10**8], "J": [10], "replicates": 2},
        "data": {"between_variance": 0},
        "chains": FEW | {"max_iterations": 150},
    }
    outdir = reported(folder, "flat", "scaling", "fits", **changes)
    assert "ratio of 0," in Page(outdir / "report.html").part("figure-headline")


def test_a_report_on_one_cell_with_another_sampler_and_prior(folder):
    changes = {"grid": {"K": [30], "J": [[2, 5, 9]]}, "sampler": "mu_plus_b", "chains": FEW}
    changes["prior"] = {"between": "sd ~ half-cauchy(25)"}
    outdir = reported(folder, "lone", "scaling", "fits", **changes)
    page = Page(outdir / "report.html")
    assert all(x in page.part("figure-headline") for x in ("half-cauchy(25)", "mu + b[g] sampler"))
    assert "claim-order-enough" not in page.ids


def test_a_report_on_a_users_file_alone(folder):
    source, name = folder / "my data; v2.csv", "_my_ trial"
    rows = [f"{lot};{lot % 4 + i % 3},5" for lot in range(12) for i in range(6)]
    source.write_text("\n".join(["lot;mass", *rows]))
    mine = {name: {"file": str(source), "group": "lot", "response": "mass"}, "styrene": None}
    mine[name]["starts"] = ["data"]
    outdir = reported(folder, "mine", "datasets", "datasets", datasets=mine)
    table, page = load(outdir / "results/datasets.csv"), Page(outdir / "report.html")
    assert table.observations.tolist() == [72]
    assert name in page.part("table-datasets").replace("\N{NO-BREAK SPACE}", " ")
    source.write_text("lot;mass\na;1,5\na;?\n")
    again = ["mine/results/datasets.csv", *QUICK, "mine.yaml"]
    assert f"dataset {name}: line 3" in snakemake(folder, *again, succeeds=False)


@pytest.fixture
def copy(folder, tmp_path):
    """The finished run, for a test to change."""
    return shutil.copytree(folder, tmp_path / "copy", symlinks=True)


def test_a_failed_check_fails_the_run_after_the_report(copy):
    path, report = copy / "quick/work/claims/scaling.csv", copy / "quick/report.html"
    assert "not to be trusted" not in report.read_text("utf-8")
    claims = load(path)
    first = (claims.kind == "check").idxmax()
    save(claims.assign(verdict=claims.verdict.mask(claims.index == first, "fails")), path)
    assert claims.claim[first] in snakemake(copy, *QUICK, succeeds=False)
    assert "not to be trusted" in report.read_text("utf-8")


def test_diagnostics_are_scored_and_reported_only_on_request(folder, copy):
    snakemake(copy, "all", "diagnostics", *QUICK)
    usual, outdir = folder / "quick", copy / "quick"
    assert {path.stem for path in outdir.glob("results/*.csv")} == set(catalog.all_tables())
    assert load(outdir / "results/diagnostics.csv").case.nunique() > 1
    added = {"figure-diagnostics", "claim-audit-aim"}
    assert added <= set(Page(outdir / "report.html").ids) - set(Page(usual / "report.html").ids)
    check_links(outdir)
    check_claims(outdir)
    assert compare_folders(outdir / "results", usual / "results").agreement is Agreement.IDENTICAL
    # The next default run takes it out of the claims and the report, though its settings differ.
    again = planned(copy, *QUICK, "--config", "diagnostics={runs: 3}")
    assert {"claims", "report_page"} <= again and not {"score_case", "calibrate_audit"} & again


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_tables_compile(folder, tmp_path):
    tables = "\n".join(path.read_text("utf-8") for path in folder.glob("quick/results/*.tex"))
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{array,booktabs,longtable}"
        rf"\setlength{{\textwidth}}{{16cm}}\begin{{document}}{tables}\end{{document}}"
    )
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_snakemakes_own_report_builds(folder):
    snakemake(folder, "--report", "own.html", *QUICK)
    assert catalog.studies()["scaling"].title in (folder / "own.html").read_text("utf-8")


def test_one_study_never_leaves_others_at_old_settings(folder):
    assert {"sample", "cover", "claims"} <= planned(
        folder, "datasets", *QUICK, "--config", "seed=7"
    )


def test_results_that_came_with_a_clone_are_recomputed(folder, tmp_path):
    clone = project(tmp_path)
    for part in "results", "figures":
        shutil.copytree(folder / "quick" / part, clone / part, copy_function=shutil.copy)
    plan = snakemake(clone, "-n", "all", "diagnostics")
    everything = set(re.findall(r"^(?:local)?rule (\w+):", plan, re.MULTILINE))
    assert everything == planned(clone, "all", "diagnostics", "--forceall") > {"sample"}
    # Each job is timed, and the Slurm profile names only rules that exist. By default the
    # pairs make one shard, and so no job of the rule `couple`.
    assert plan.count("    log: ") == plan.count("    benchmark: ")
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    assert {*profile["set-resources"], *profile["groups"]} <= everything | {"couple"}
