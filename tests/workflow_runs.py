"""Run Snakemake in a scratch copy of the project."""

import os
import re
import shutil
import subprocess
import sys

from support import ROOT

from vcgibbs.cli.scaffold import lay_out


def project(folder, own_sources=False):
    lay_out(folder)
    (folder / ".venv").symlink_to(sys.prefix)  # so that any space is in Python's path too
    if own_sources:
        shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
        for part in "workflow", "docs":
            shutil.copytree(ROOT / part, folder / part)
    return folder


def environment(folder):
    if not (folder / "src").exists():
        return os.environ
    return os.environ | {
        "PYTHONPATH": str(folder / "src"),
        "NUMBA_CACHE_DIR": str(folder / "numba"),
    }


def start(folder, *arguments, **options):
    python = folder / ".venv/bin/python"
    return subprocess.Popen(
        [python if python.exists() else sys.executable, "-m", "snakemake", *arguments],
        cwd=folder,
        env=environment(folder),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def snakemake(folder, *arguments, succeeds=True, **options):
    process = start(folder, *arguments, **options)
    output = process.communicate()[0]
    assert (process.returncode == 0) == succeeds, output
    return output


def planned(folder, *arguments):
    """The rules that a run would execute."""
    return set(
        re.findall(r"^(?:local)?rule (\w+):", snakemake(folder, "-n", *arguments), re.MULTILINE)
    )


def products(folder):
    paths = [*folder.glob("results/*"), *folder.glob("figures/*")]
    return {path.name: path.read_bytes() for path in paths}
