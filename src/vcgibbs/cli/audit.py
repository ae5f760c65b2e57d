"""`vcgibbs audit`: its options."""

from pathlib import Path
from typing import Any

import click

from vcgibbs.cli.options import check_output, named, shared_options, without_repeats
from vcgibbs.cli.prior_options import model_options
from vcgibbs.cli.text import show
from vcgibbs.store import IMAGES, save


class _SeveralSamples(click.Command):
    """Click gives an option a fixed number of values, and a shell's pattern gives any number."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled, listing = [], False
        for previous, argument in zip(["", *args], args, strict=False):
            listing = not argument.startswith("-") and (listing or previous == "--samples")
            spelled += (
                ["--samples", argument] if listing and previous != "--samples" else [argument]
            )
        return super().parse_args(ctx, spelled)


@click.command(cls=_SeveralSamples)
@shared_options
@model_options
@click.option(
    "--samples",
    type=Path,
    multiple=True,
    required=True,
    metavar="PATH...",
    help="The draws: a CODA index and its chains, ArviZ's netCDF, CmdStan's CSV, R's files, "
    "or tables.",
)
@click.option(
    "--name",
    "names",
    type=named(str, "your variable, as in between_sd=sigma.b"),
    multiple=True,
    metavar="PARAMETER=VARIABLE",
    help="Which variable is which parameter, such as between_sd=sigma.b, within_precision=tau, "
    "'between_variance[a]=va', 'beta[x]=b1', precision_matrix=Omega or effect=b; may be repeated. "
    "The usual names of MCMCglmm, brms, rstanarm and Bambi need none.",
)
@click.option(
    "--exact-starts",
    is_flag=True,
    help="Each chain began at an exact draw of its own, as from fit --draws: test the sampler.",
)
@click.option("--plot", type=Path, metavar="PATH", help="Draw the comparison: .png, .pdf or .svg.")
def audit(as_json: bool, names: list[tuple[str, str]], plot: Path | None, **options: Any) -> None:
    """Compare draws from any program with the exact posterior."""
    from vcgibbs.analysis.audit import command as analysis
    from vcgibbs.analysis.audit.text import audit_text

    for source in options["source"], *options["samples"]:
        check_output(plot, source, list(IMAGES))
    result = analysis.audit(names=without_repeats(names, "--name"), **options)
    show(result.as_dict(), as_json, audit_text)
    if plot:
        save(result.plot(), plot)
