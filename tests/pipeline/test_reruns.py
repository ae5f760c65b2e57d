"""Staleness, interruption and the number of cores, on a tiny grid in a folder with spaces."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from workflow_runs import environment, planned, products, project, snakemake, start

pytestmark = pytest.mark.xdist_group("reruns")
TINY = """
grid: {K: [100], J: [5, 30], replicates: 4}
chains: {pairs: 10000, pairs_per_job: 5000, pilot_pairs: 300}
"""
SAMPLING = {"sample", "couple"}


def arguments(outdir="first", *settings):
    targets = [f"{outdir}/results/tv_curves.csv"]
    return [*targets, "--configfile", "tiny.yaml", "--config", f"outdir={outdir}", *settings]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("a folder with spaces"), own_sources=True)
    (folder / "tiny.yaml").write_text(TINY)
    snakemake(folder, "--cores", "2", *arguments())  # two jobs compile at the same time
    return folder


@contextmanager
def edited(path, old, new):
    original = path.read_text("utf-8")
    assert old in original
    path.write_text(original.replace(old, new), "utf-8")
    try:
        yield
    finally:
        path.write_text(original, "utf-8")


def test_only_what_depends_on_a_change_is_rerun(folder):
    with edited(folder / "src/vcgibbs/style.py", "import math", "import math  # edited"):
        assert planned(folder, *arguments()) == set()
    with edited(
        folder / "src/vcgibbs/model/one_way/conditionals.py",
        "size * between + within",
        "size * between - within",
    ):
        assert planned(folder, *arguments()) == SAMPLING | {"bracket"}
    assert planned(folder, *arguments("first", "prior={a1: 3}")) == SAMPLING | {"bracket"}


def test_a_changed_setting_is_seen_without_the_work_files_or_the_records(folder, tmp_path):
    for part in "first/work", ".snakemake":
        shutil.move(folder / part, tmp_path / "aside")
        try:
            assert planned(folder, *arguments("first", "seed=2")) > SAMPLING
        finally:
            shutil.rmtree(folder / part, ignore_errors=True)
            shutil.move(tmp_path / "aside", folder / part)


def test_machine_code_follows_an_edit_in_another_file(folder):
    code = """
import numpy as np
from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior
from vcgibbs.samplers.one_way.chains import draw_states
model = make_model(balanced(1e12, 2, 1, 1), Prior(2, 1, 2, 1, 0, 1))
print(draw_states(model, np.array([[1.0, 2, 0]]), np.random.default_rng(0))[0, 4] / 1e12)
"""

    def r():
        return float(subprocess.check_output([sys.executable, "-c", code], env=environment(folder)))

    assert r() == pytest.approx(0.75, abs=1e-4)
    with edited(
        folder / "src/vcgibbs/model/one_way/conditionals.py", "between * (within * share)", "0.0"
    ):
        assert r() == pytest.approx(0.25, abs=1e-4)


def test_one_core_and_one_shard_give_the_same_bytes(folder):
    snakemake(folder, "--cores", "1", *arguments("alone", "chains={pairs_per_job: 10000}"))
    assert products(folder / "alone") == products(folder / "first")


@pytest.fixture(scope="module")
def wider(folder):
    """The arguments of a second run, with one more J."""
    given = arguments("wider", "grid={J: [3, 5, 30]}")
    snakemake(folder, *given)
    return given


def test_a_new_grid_value_leaves_the_other_cells(folder, wider):
    old, new = (
        set(products(folder / name)["tv_curves.csv"].splitlines()) for name in ("first", "wider")
    )
    assert old < new


def test_a_table_replaced_from_elsewhere_is_recomputed(folder, wider):
    # As by `git checkout results` after a run with another setting.
    table = folder / "wider/results/tv_curves.csv"
    with edited(table, table.read_text("utf-8").splitlines()[-1], ""):
        for _ in range(2):  # a dry run must not settle it
            assert planned(folder, *wider) > SAMPLING
    assert planned(folder, *arguments()) == set()


def test_a_kill_and_a_full_disk_leave_nothing_false(folder):
    def small_disk():
        limit = (folder / "first/results/tv_curves.csv").stat().st_size - 1
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    process = start(folder, *arguments("broken"), start_new_session=True)
    while not (folder / "broken/work/logs/couple").exists() and process.poll() is None:
        time.sleep(0.02)
    time.sleep(0.3)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    snakemake(folder, "--unlock")
    assert "File too large" in snakemake(
        folder, *arguments("broken"), succeeds=False, preexec_fn=small_disk
    )
    assert products(folder / "broken").items() < products(folder / "first").items()
    snakemake(folder, *arguments("broken"))
    assert products(folder / "broken") == products(folder / "first")
