"""What is committed beside the measurements is what today's code makes of them.

If one of these fails after a change that was meant, run `make` and commit what it writes.
"""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
from configs import config_with
from matplotlib.image import imread
from support import ROOT

from vcgibbs.pipeline import catalog, outputs
from vcgibbs.pipeline.report.page import pages
from vcgibbs.pipeline.tables import summaries
from vcgibbs.store import load, save
from vcgibbs.studies.designs.growth import growth
from vcgibbs.studies.samplers.growth import exponents
from vcgibbs.studies.scaling.curves import summary
from vcgibbs.studies.scaling.fits import fit_laws
from vcgibbs.studies.theorem.uniform import summarise

CONFIG = config_with()
DECLARED = catalog.tables_in(catalog.reported())


@cache
def tables():
    return {name: load(ROOT / f"results/{name}.csv") for name in DECLARED}


def text(path):
    return (ROOT / path).read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "source", "make"),
    [
        ("mixing_summary", "mixing_times", summary),
        ("fits", "mixing_times", lambda rows: fit_laws(rows, CONFIG["seed"])),
        ("theorem_summary", "theorem_constants", summarise),
        ("exponents", "growth_times", exponents),
        ("design_growth", "designs", growth),
    ],
)
def test_a_table_that_is_made_from_another(name, source, make, tmp_path):
    save(make(tables()[source].copy()), tmp_path / "made.csv")
    # Some were made before their source was rounded to six digits.
    pd.testing.assert_frame_equal(load(tmp_path / "made.csv"), tables()[name], rtol=1e-3, atol=1e-4)


def test_the_verdicts(tmp_path):
    claims = outputs.joined(outputs.verdicts(study, **tables()) for study in catalog.reported())
    save(claims, tmp_path / "claims.csv")
    assert (tmp_path / "claims.csv").read_text("utf-8") == text("results/claims.csv")


def test_the_tables_set_as_markdown_and_latex():
    names = [name for name, table in DECLARED.items() if table.summary]
    for file, made in summaries(**{name: tables()[name] for name in names}).items():
        name, _, suffix = file.rpartition("_")
        assert made == text(f"results/{name}.{suffix}")


@pytest.mark.parametrize("study", catalog.reported())
def test_the_figures_and_their_captions(study, tmp_path):
    files = outputs.figures(study, **tables(), config=CONFIG)
    for name in catalog.figures_of(study):
        assert files[f"{name}_txt"] == text(f"figures/{name}.txt")
        save(files[f"{name}_png"], tmp_path / "drawn.png")
        drawn, committed = imread(tmp_path / "drawn.png"), imread(ROOT / f"figures/{name}.png")
        # Another platform may shade an edge differently. A marker that moves changes 50 pixels.
        assert np.count_nonzero(np.abs(drawn - committed).max(axis=2) > 0.25) < 30, name


def test_the_report(tmp_path):
    for part in "results", "figures", "docs":
        shutil.copytree(ROOT / part, tmp_path / part)
    made = pages(CONFIG | {"outdir": str(tmp_path)})["markdown"]
    assert made == text("results/report.md")
