"""Fill in the template twice: for a forge, and as one self-contained page."""

import base64
import re
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml
from markupsafe import Markup

from vcgibbs.pipeline import catalog, provenance
from vcgibbs.pipeline.report import included, passages
from vcgibbs.pipeline.report.contents import gather
from vcgibbs.pipeline.report.mathematics import html
from vcgibbs.pipeline.tables import escaped, key, markdown
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS
from vcgibbs.samplers.starts import STARTS
from vcgibbs.studies.declare import Table
from vcgibbs.style import sampler_look

FOLDER = Path(__file__).parent
TIMES = Table("", {}, headings={"total": "total, s", "longest": "longest, s", "peak": "peak, MB"})


def run_times(benchmarks: Path) -> pd.DataFrame:
    """By rule. Snakemake samples memory twice a second, so it may miss a short job's peak."""
    jobs = [
        (path.relative_to(benchmarks).parts[0].removesuffix(".tsv"), job.s, job.max_rss)
        for path in benchmarks.rglob("*.tsv")
        for job in pd.read_csv(path, sep="\t", na_values="-").itertuples()
    ]
    by_rule = pd.DataFrame(jobs, columns=["rule", "seconds", "megabytes"]).groupby("rule")
    times = by_rule.agg(
        jobs=("seconds", "size"),
        total=("seconds", "sum"),
        longest=("seconds", "max"),
        peak=("megabytes", "max"),
    )
    return times.round({"total": 1, "longest": 1, "peak": 0}).reset_index()


def _reproducible(config: dict[str, Any], studies: Container[str]) -> str:
    """The config, less the keys that change no result of these studies."""
    idle = {"outdir", *(name for name in catalog.studies() if name not in studies)}
    shown = {name: value for name, value in config.items() if name not in idle}
    shown["chains"] = {name: n for name, n in config["chains"].items() if name != "pairs_per_job"}
    return yaml.safe_dump(shown, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _templates() -> jinja2.Environment:
    """Whatever is filled in stays text, unless a macro made it."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(escaped(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= passages.FILTERS
    return environment


def pages(settings: dict[str, Any], requested: Container[str] = ()) -> dict[str, str]:
    """results/report.md, which links to the files beside it, and report.html, which holds them."""
    outdir, studies = Path(settings["outdir"]), catalog.reported(requested)
    report, environment = gather(outdir, settings, studies), _templates()
    verdicts = {name: claim["verdict"] for name, claim in report.claims.items()}
    shared = {
        "report": report,
        "tables": report.rows,
        "config": settings,
        "attempt": partial(passages.attempt, settings, verdicts),
        "provided": passages.provided,
        "parts_of": included.parts_of,
        "config_text": _reproducible(settings, studies),
        "samplers": {sampler_look(name)["label"]: each for name, each in ONE_WAY_SAMPLERS.items()},
        "starts": STARTS,
        "grid": lambda rows, table: Markup(markdown(rows, table)),
        "key": key,
    }

    def embedded(path: str) -> Markup:
        kind = "image/png" if path.endswith(".png") else "text/csv"
        return Markup(
            f"data:{kind};base64,{base64.b64encode((outdir / path).read_bytes()).decode()}"
        )

    template = environment.get_template("report.md")
    forge = template.render(shared, run=None, address="../{}".format)
    run = {
        "made_with": {"commit": provenance.commit()} | provenance.machine() | provenance.versions(),
        "times": Markup(markdown(run_times(outdir / "work/benchmarks"), TIMES)),
    }
    body = html(included.relinked(template.render(shared, run=run, address=embedded)))
    headings = re.findall(r'<h2 id="([^"]+)">(.*?)</h2>', body)
    page = environment.get_template("page.html").render(body=Markup(body), headings=headings)
    manual = {path.name for path in outdir.glob("docs/*.md")}
    return {"markdown": re.sub(r"\n{3,}", "\n\n", included.relinked(forge, manual)), "page": page}
