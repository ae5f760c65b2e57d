"""A study's figures and verdicts, from its tables."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import pandas as pd

from vcgibbs.errors import InputError
from vcgibbs.pipeline import catalog
from vcgibbs.sources import arguments
from vcgibbs.studies.verdict import NO_CASE


def apply(module: str, function: str, tables: dict[str, Any]) -> Any:
    """Call a function on its own copies of the tables, or the config, that its arguments name."""
    wanted = {name: tables[name].copy() for name in arguments(f"{module}:{function}")}
    return getattr(import_module(module), function)(**wanted)


def figures(study: str, **tables: Any) -> dict[str, Any]:
    """Each of a study's figures as PNG and PDF, and its caption."""
    from vcgibbs.style import settled  # the jobs for verdicts need no Matplotlib

    files: dict[str, Any] = {}
    for name, module in catalog.figures_of(study).items():
        files[f"{name}_png"] = files[f"{name}_pdf"] = settled(apply(module, "draw", tables))
        files[f"{name}_txt"] = apply(module, "caption", tables) + "\n"
    return files


def verdicts(study: str, **tables: pd.DataFrame) -> pd.DataFrame:
    """A study's claims, less those for which the config has no case."""
    claims = joined(apply(module, "claims", tables) for module in catalog.claims_of(study))
    return claims[claims.measured != NO_CASE[0]].drop(columns="open")


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table from the parts that several jobs made."""
    return pd.concat(parts, ignore_index=True)


def of_all_studies(parts: Iterable[pd.DataFrame], seed: int) -> dict[str, pd.DataFrame]:
    """The claims, and the seed of the tables behind them."""
    return {"claims": joined(parts), "run": pd.DataFrame({"seed": [seed]})}


def checks(claims: pd.DataFrame) -> str:
    """A paper's statement or a conjecture may fail; a check of our own machinery may not."""
    own = claims[claims.kind == "check"]
    failed = own[own.verdict == "fails"]
    if len(failed):
        listed = "; ".join(f"{row.claim} ({row.measured})" for row in failed.itertuples())
        raise InputError(
            f"the results are written but are not to be trusted. Failed checks: {listed}"
        )
    return f"None of {len(own)} checks failed.\n"
