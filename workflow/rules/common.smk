from decimal import Decimal
from pathlib import Path

import yaml

from vcgibbs.errors import InputError
from vcgibbs.model.prior import Prior
from vcgibbs.pipeline import catalog, records
from vcgibbs.pipeline.config import checked
from vcgibbs.pipeline.installed import with_defaults
from vcgibbs.pipeline.jobs import checksum, code
from vcgibbs.sources import arguments


def read_yaml(path):
    return yaml.safe_load(Path(workflow.source_path(path)).read_text("utf-8"))


try:
    config.update(checked(with_defaults(config), read_yaml("../schemas/config.schema.yaml")))
except InputError as error:
    raise WorkflowError(str(error)) from None

OUT = Path(config["outdir"])
RESULTS, FIGURES, WORK = OUT / "results", OUT / "figures", OUT / "work"
LOGS, TIMES = WORK / "logs", WORK / "benchmarks"
# For the studies of the papers, whose theory needs the conjugate prior.
SIX_NUMBERS = {name: config["prior"][name] for name in Prior._fields}
PRIOR_AND_SEED = {"prior": SIX_NUMBERS, "seed": config["seed"]}
STUDIES = catalog.studies()


def short(counts):
    """Counts as wildcards, such as 1e18: Snakemake takes twenty zeros for an endless recursion."""
    return [f"{Decimal(count).normalize():e}".replace("+", "") for count in sorted(counts)]


def groups_of(wildcards):
    return int(Decimal(wildcards.K))


def tables(*names):
    return {name: RESULTS / f"{name}.csv" for name in names}


def tables_read_by(modules, *functions):
    """Figures, claims and findings name the tables that they read in their own arguments."""
    names = [
        name for module in modules for each in functions for name in arguments(f"{module}:{each}")
    ]
    return tables(*sorted(set(names) - {"config"}))


def files_for(folder, names, *suffixes):
    return {
        f"{name}_{suffix}": folder / f"{name}.{suffix}" for name in names for suffix in suffixes
    }


def reported(wildcards):
    """The usual studies, and any other that is a target. Those are known only in such functions."""
    return list(catalog.reported(workflow.dag_settings.targets))


def products(target):
    """What a study, or `all`, leaves for people to read."""
    if target == "all":
        reports = [OUT / "report.html", RESULTS / "report.md"]
        return [*(path for name in catalog.reported() for path in products(name)), *reports]
    return [
        *tables(*catalog.tables_of(target), "claims", "run").values(),
        *files_for(RESULTS, [*catalog.summaries_of(target), "claims"], "md", "tex").values(),
        *files_for(FIGURES, catalog.figures_of(target), "png", "pdf", "txt").values(),
    ]


def claims_so_far(wildcards):
    """The studies asked for now or run before, so that the claims never mix old and new settings."""
    targets, studies = set(workflow.dag_settings.targets), reported(wildcards)
    asked = studies if "all" in targets else targets & set(studies) or studies
    paths = {name: WORK / f"claims/{name}.csv" for name in studies if catalog.claims_of(name)}
    return [path for name, path in paths.items() if name in asked or path.exists()]


# Each first rule of a study reads this, so that results that came from elsewhere are recomputed.
RECORDS = records.marker(OUT)
if workflow.is_main_process:
    records.renew_if_needed(OUT, [path for name in ["all", *STUDIES] for path in products(name)])
