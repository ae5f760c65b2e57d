"""What a run was made with."""

import os
import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import numpy as np

from vcgibbs.pipeline.jobs import LIBRARIES

PACKAGES = ("vcgibbs", "snakemake", *LIBRARIES)
# These make the libraries compute as on another processor.
OVERRIDES = ("OPENBLAS_CORETYPE", "NPY_DISABLE_CPU_FEATURES", "NUMBA_CPU_NAME")


def commit() -> str:
    """The commit of the working folder, and whether any code or config differs from it."""
    if not (Path(".git").exists() and shutil.which("git")):
        return "not in a git checkout"

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()

    edited = git("status", "--porcelain", "--", "src", "workflow", "config")
    return (git("rev-parse", "--verify", "--quiet", "HEAD") or "none") + (
        ", edited" if edited else ""
    )


def machine() -> dict[str, str]:
    """What decides how the last digit is rounded: the libraries choose their code by processor."""
    from llvmlite.binding import get_host_cpu_name  # Numba's; too slow for each start of Snakemake

    extensions = np.show_config("dicts")["SIMD Extensions"]
    return {
        "platform": platform.platform(),
        "processor": get_host_cpu_name(),
        "vector instructions": ", ".join([*extensions["baseline"], *extensions.get("found", [])]),
        **{name: os.environ[name] for name in OVERRIDES if name in os.environ},
    }


def versions() -> dict[str, str]:
    """Of Python, and each package that can change a result."""
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
