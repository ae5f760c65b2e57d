"""The workflow and its defaults, wherever this package is installed."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).parent.parent
# A wheel carries the files inside the package; a checkout has them at the top.
TOP = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent.parent
SNAKEFILE = TOP / "workflow/Snakefile"
# The pages of the manual that the report holds.
INCLUDED = [*sorted(TOP.glob("docs/proof*.md")), TOP / "docs/errata.md", TOP / "docs/statements.md"]
# How a job in a conda environment finds the pinned packages, and this one.
VARIABLES = {"VCGIBBS_TOP": str(TOP), "VCGIBBS_IMPORT_PATH": str(PACKAGE.parent)}


def with_defaults(config: dict[str, Any]) -> dict[str, Any]:
    """Fill in the keys that a folder's config lacks, such as those of a newer version.

    Data sets are not filled in: one that was deleted stays out.
    """
    filled = yaml.safe_load((TOP / "config/config.yaml").read_text("utf-8"))
    for key, value in config.items():
        section = isinstance(value, dict) and isinstance(filled.get(key), dict)
        filled[key] = filled[key] | value if section and key != "datasets" else value
    return filled
