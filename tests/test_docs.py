import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT
from workflow_runs import project, snakemake

from vcgibbs.pipeline import manual
from vcgibbs.store import load

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert targets
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_map_of_statements_has_the_committed_verdicts():
    sections = (ROOT / "docs/statements.md").read_text("utf-8").split("\n## ")
    claims = load(ROOT / "results/claims.csv")
    for source, rows in claims[~claims.source.str.startswith("This project")].groupby("source"):
        paper, _, statement = source.partition(", ")
        section = sections[1 if paper == "Rosenthal" else 2]
        listed = re.search(rf"^\| {re.escape(statement)} \|.*\| (.*) \|$", section, re.MULTILINE)
        assert listed[1] == ", ".join(rows.verdict.unique()), source


class NearlyEqual(doctest.OutputChecker):
    """Monte Carlo estimates may round either way on another processor."""

    def check_output(self, want, got, optionflags):
        shown, found = (list(map(float, re.findall(r"-?\d+\.\d*", x))) for x in (want, got))
        is_near = found == pytest.approx(shown, rel=0.02, abs=0.5)
        return is_near and re.findall("[a-z_]+", want) == re.findall("[a-z_]+", got)


def test_the_worked_analysis_contrasts_predicts_and_compares_as_shown(monkeypatch):
    monkeypatch.chdir(ROOT / "config/data")
    page = (ROOT / "docs/example.md").read_text("utf-8").replace("```", "\n")
    session = doctest.DocTestParser().get_doctest(page, {}, "example.md", None, 0)
    failed, attempted = doctest.DocTestRunner(NearlyEqual()).run(session)
    assert attempted and not failed


def test_the_python_of_the_page_on_fit_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/fit.md").read_text("utf-8"), re.DOTALL
    )
    exec(f"import vcgibbs\n{code}", names := {})
    assert names["result"].problem.observations == 180


def test_every_config_key_is_explained():
    text = (ROOT / "config/README.md").read_text("utf-8")
    for key, value in yaml.safe_load((ROOT / "config/config.yaml").read_text()).items():
        inner = isinstance(value, dict) and key not in ("prior", "datasets")
        for name in [f"{key}.{part}" for part in value] if inner else [key]:
            assert f"`{name}`" in text


def test_the_table_reference_is_what_the_studies_declare():
    assert (ROOT / "docs/tables.md").read_text("utf-8") == manual.page() + "\n", "run `make docs`"


def test_the_manuals_new_study_runs_as_written(tmp_path):
    folder = project(tmp_path, own_sources=True)
    study = folder / "src/vcgibbs/studies/spread"
    (study / "figures").mkdir(parents=True)
    for name in "__init__.py", "figures/__init__.py":
        (study / name).touch()
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    for name, code in re.findall(
        r"^\*\*`(\S+)`\*\*.*?```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE
    ):
        (folder / name if name.endswith(".smk") else study / name).write_text(code, "utf-8")
    snakemake(folder, "spread")
    assert load(folder / "results/claims.csv").verdict.tolist() == ["holds"]
    assert "3 values of J" in (folder / "figures/spreads.txt").read_text("utf-8")
    assert (folder / "results/spreads.tex").exists()
    # Its finding joins the report, beside the committed studies.
    for part in "results", "figures":
        shutil.copytree(ROOT / part, folder / part, dirs_exist_ok=True)
    program = "import configs, vcgibbs.pipeline.report.page as x; "
    program += "print(x.pages(configs.config_with())['markdown'])"
    paths = {"PYTHONPATH": f"{folder / 'src'}{os.pathsep}{ROOT / 'tests'}", "PYTHONUTF8": "1"}
    report = subprocess.check_output(
        [sys.executable, "-c", program], cwd=folder, env=os.environ | paths, encoding="utf-8"
    )
    section = report.split('id="study-spread"')[1].split("<h2")[0]
    assert "The mean of v₁ is within" in section and "figure-spreads" in section


def without_numbers(text):
    """Another processor may round differently, and so send a chain another way."""
    return re.sub(r"[\d.,]*\d", "0", " ".join(text.split()))


def test_the_readmes_example_prints_what_it_shows():
    page = (ROOT / "README.md").read_text("utf-8")
    command, shown = re.search(r"```sh\nvcgibbs (.*)\n```\s+```text([^`]*)", page).groups()
    program = [Path(sys.executable).with_name("vcgibbs"), *command.split()]
    assert without_numbers(shown) in without_numbers(
        subprocess.check_output(program, cwd=ROOT, text=True)
    )


def test_the_worked_analysis_runs_and_prints_what_the_manual_shows(tmp_path):
    """With JAGS, as in `make test-jags`, it runs to the letter and to the end."""
    in_full = shutil.which("jags")
    shutil.copy(ROOT / "config/data/pastes.csv", tmp_path)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    page, printed = (ROOT / "docs/example.md").read_text("utf-8"), ""
    for kind, block in re.findall(r"```(sh|text)\n(.*?)```", page, re.DOTALL):
        if "jags run.jags" in block and not in_full:
            break
        if kind == "sh":
            printed += subprocess.check_output(
                block, shell=True, cwd=tmp_path, env=os.environ | path, text=True
            )
        else:
            assert all(without_numbers(x) in without_numbers(printed) for x in block.splitlines())
    assert (tmp_path / "my_run/run.jags").exists()
