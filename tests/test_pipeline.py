import re
import shutil

import pytest
from pipeline import planned, project, snakemake
from support import ROOT

from vcgibbs.store import load

pytestmark = pytest.mark.xdist_group("quick")
QUICK = ["--configfile", "config/quick.yaml"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("quick run"))
    snakemake(folder, *QUICK)
    return folder


def test_the_quick_config_makes_every_table_and_figure(folder):
    for part in "results", "figures":
        made, committed = (
            {path.name for path in (top / part).iterdir()} for top in (folder / "quick", ROOT)
        )
        assert made == committed
    assert planned(folder, *QUICK) == set()


def test_it_measures_what_the_full_run_does(folder):
    fresh, full = (load(top / "results/mixing_times.csv") for top in (folder / "quick", ROOT))
    both = fresh.merge(full, on=["K", "J", "replicate", "start", "epsilon"])
    assert len(both) == len(fresh)
    assert (both.u_x == both.u_y).all()
    assert ((both.lower_x <= both.upper_y) & (both.lower_y <= both.upper_x)).all()


def test_the_report_stands_alone_and_leads_with_failures(folder):
    page = (folder / "quick/report.html").read_text("utf-8")
    assert page.count("data:image/png") == len(list(folder.glob("quick/figures/*.png")))
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    failed = (load(folder / "quick/results/claims.csv").verdict == "fails").sum()
    assert 0 < failed == page[: page.index("<figure")].count("Fails:")


def test_snakemakes_own_report_builds(folder):
    snakemake(folder, "--report", "own.html", *QUICK)
    assert "The theorem in numbers" in (folder / "own.html").read_text("utf-8")


def test_one_study_never_leaves_others_at_old_settings(folder):
    assert {"sample", "cover", "claims"} <= planned(
        folder, "datasets", *QUICK, "--config", "seed=7"
    )


def test_results_that_came_with_a_clone_are_recomputed(tmp_path):
    clone = project(tmp_path)
    for part in "results", "figures":
        shutil.copytree(ROOT / part, clone / part, copy_function=shutil.copy)
    everything = planned(clone, "--forceall")
    assert "couple" in everything
    assert planned(clone) == everything


def test_a_users_file_is_analysed_and_watched(tmp_path):
    folder, source = project(tmp_path), tmp_path / "my data; v2.csv"
    source.write_text("lot;mass\na;1,5\na;2,5\nb;7\nb;9\nc;4\n")
    (folder / "mine.yaml").write_text(
        f"datasets: {{mine: {{file: {source}, group: lot, response: mass}}}}"
    )
    arguments = ["work/datasets/mine.pkl", "--configfile", "mine.yaml"]
    snakemake(folder, *arguments)
    assert load(folder / arguments[0])[0]["observations"] == 5
    source.write_text("lot;mass\na;1,5\na;?\n")
    assert "dataset mine: line 3" in snakemake(folder, *arguments, succeeds=False)
