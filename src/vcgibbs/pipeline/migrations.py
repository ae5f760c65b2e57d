"""Read the configs and results that earlier versions stored as today's."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Snakemake reads the config each time that it starts
    import pandas as pd

# Keys that 0.1.0 had under `theorem`, with their names under `map`.
MOVED_TO_MAP = {"regime_K": "growth_K", "regime_pairs": "pairs"}
# Columns that an earlier version lacked, with the value that its rows had. Version 0.1.0 did not
# record the sampler, so that is taken to be its default.
ADDED_COLUMNS: dict[str, dict[str, Any]] = {
    "coverage": {"fresh": False},
    "dataset_starts": {"covariance": float("nan")},
    **{
        name: {"sampler": "three_block"}
        for name in ("fits", "meeting_times", "mixing_summary", "mixing_times", "tv_curves")
    },
    **{
        name: {"seeded": lambda rows: rows.design.astype(str).str.contains("^fresh|thinned")}
        | {"d": 1, "correlation": 0}
        for name in ("designs", "design_growth")
    },
}
RETIRED_COLUMNS = {
    "coin_flip": ["exact"],
    "datasets": ["rhat"],
    "exponents": ["start", "J", "u"],
    "finite_spectra": ["normality_p", "variance", "condition_11", "variance_from_8"],
    "sensitivity": ["v1", "v2", "u", "sharp_scale", "start_in_r_star"],
    "theorem_constants": [
        *("iterations_tuned", "iterations_tuned_blocks", "largest_share"),
        *("tuned_delay", "tuned_block", "tuned_overlap"),
    ],
    "witness_laws": [
        f"{chain}_{part}"
        for chain in ("literal", "reduced")
        for part in ("q05", "q95", "trace1", "trace2")
    ],
}
# Tables that an earlier version wrote, and that a run leaves where they are.
RETIRED_TABLES = {
    *("regimes", "witness_rhat"),  # since 0.2.0
    *("drift", "examples", "harris", "metropolis_cost", "rejection_atom", "variance_formulas"),
    "lagged_bounds",
    "residuals",
    *("escape_fits", "finite_bounds", "flow", "recursion_check", "theorem_curves"),
}


def current_config(config: dict[str, Any]) -> dict[str, Any]:
    """The config with its keys in today's places. An old key wins over the new one's default."""
    theorem, chosen = config.get("theorem"), config.get("map", {})
    if not (isinstance(theorem, dict) and isinstance(chosen, dict)):
        return config  # the schema will say what is wrong
    moved = {new: theorem[old] for old, new in MOVED_TO_MAP.items() if old in theorem}
    kept = {key: value for key, value in theorem.items() if key not in MOVED_TO_MAP}
    return config | {"theorem": kept, "map": chosen | moved}


def current_table(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table with those of today's columns whose values are known."""
    added = ADDED_COLUMNS.get(name, {})
    return table.assign(**{column: x for column, x in added.items() if column not in table})


def old_seed(results: Path) -> int | None:
    """Before there was a run.csv, only the report had the seed, and 0.1.0 had no report there."""
    report = results / "report.md"
    text = report.read_text("utf-8", "replace") if report.exists() else ""
    found = re.search(r"^    seed: (\d+)$", text, re.MULTILINE)
    return int(found[1]) if found else None
