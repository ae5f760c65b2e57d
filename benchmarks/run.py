"""Run every benchmark and write benchmarks/results.md."""

import os
import platform
import shutil

import click
import pandas as pd

from benchmarks import burnin, commands, kernel, pairs, posterior, reading, samplers, slopes
from vcgibbs.pipeline.tables import markdown
from vcgibbs.store import save
from vcgibbs.studies.declare import Table


@click.command()
@click.option(
    "--insteval", type=click.Path(exists=True), help="lme4's InstEval as CSV, if at hand."
)
@click.option(
    "--radon", type=click.Path(exists=True), help="The Minnesota radon survey as CSV, if at hand."
)
def main(insteval: str | None, radon: str | None) -> None:
    if not (shutil.which("jags") and shutil.which("Rscript")):
        raise click.ClickException("first install JAGS, and R with lme4 and MCMCglmm")
    sections = {
        "One chain against K, at J = 10": samplers.against_k,
        "Other priors, as multiples of the paper's sampler": samplers.by_rejection,
        "An iteration beside other samplers": samplers.against_others,
        "JAGS against the exact posterior, on unequal groups": samplers.agreement,
        "The general samplers against K, in ns": kernel.against_levels,
        "Their pairs beside their random draws": lambda: pairs.against_draws(insteval, radon),
        "The general samplers beside JAGS and MCMCglmm": kernel.against_programs,
        "`by_factor` beside its sparse products": lambda: kernel.against_products(insteval),
        "The posterior beside lmer's estimate, in seconds": lambda: posterior.against_lmer(
            insteval
        ),
        "Effective draws a second beside MCMCglmm": lambda: posterior.against_mcmcglmm(insteval),
        "`fit` with a formula, beside Dyestuff": posterior.whole_fits,
        "Slopes beside lmer's estimate, in seconds": slopes.against_lmer,
        "Slopes beside MCMCglmm, in effective draws a second": slopes.against_mcmcglmm,
        "Slopes beside JAGS, on sleepstudy": slopes.against_jags,
        "Slopes against the number of levels": slopes.against_levels,
        "Reading 10 million shuffled rows in a million groups": reading.against_polars,
        "The default `burnin` beside `fit`, in seconds": lambda: burnin.against_fit(radon),
        "Whole commands": lambda: commands.whole_commands(insteval),
    }
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    parts = [
        "# Benchmark results\n",
        f"One run on {machine}, Python {platform.python_version()}. "
        "[The method](../docs/benchmarks.md).\n",
    ]
    for title, measure in sections.items():
        if rows := measure():
            parts.append(f"## {title}\n\n{markdown(pd.DataFrame(rows), Table(title, {}))}\n")
            click.echo(parts[-1])
    save("\n".join(parts), "benchmarks/results.md")


if __name__ == "__main__":
    main()
