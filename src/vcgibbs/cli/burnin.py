"""`vcgibbs burnin`: its options."""

import os
import shlex
import string
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from vcgibbs.cli.options import check_output, named, shared_options, without_repeats
from vcgibbs.cli.prior_options import model_options
from vcgibbs.cli.start_options import initial_options, initial_values
from vcgibbs.cli.text import say_compiling, show
from vcgibbs.store import IMAGES, save

PLAIN = string.ascii_letters + string.digits + " =[]()|~+./:_"  # to printf, and inside quotes


def _quoted(word: str) -> str:
    """For any POSIX shell. No control character survives a terminal, so printf makes those."""
    if word.isprintable():
        return shlex.quote(word)
    body = word.rstrip("\n")  # the shell drops these from what a command prints
    spelled = "".join(chr(x) if chr(x) in PLAIN else f"\\{x:03o}" for x in os.fsencode(body))
    ending = shlex.quote(word[len(body) :]) if body != word else ""
    return f"\"$(printf '{spelled}')\"{ending}"


def _audit_command(context: click.Context, samples: Path) -> str:
    """The same data and prior, with paths that hold in any folder."""
    from vcgibbs.cli.audit import audit

    words = ["vcgibbs", "audit"]
    for option in audit.params:
        given = context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE
        if not given or option.name in ("as_json", "plot", "seed"):
            continue
        value = context.params[option.name or ""]
        if isinstance(option, click.Argument):
            words.insert(2, str(value.absolute()))
        elif value is True:
            words.append(option.opts[0])
        else:
            for each in value if option.multiple else [value]:
                text = ",".join(map(str, each)) if isinstance(each, list) else str(each)
                words += [option.opts[0], text]
    return " ".join(map(_quoted, [*words, "--samples", str(samples.absolute())]))


@click.command()
@shared_options
@click.option("--groups", metavar="K", help="With no data: this many groups, of the --sizes given,")
@click.option("--icc", type=float, help="and this share of the variance between groups.")
@model_options
@click.option(
    "--sampler",
    multiple=True,
    metavar="NAME",
    help="three_block, two_block, mu_plus_b, non_centred, interweaved, by_factor, or steps "
    "joined by +; may be repeated. By default all; naming one buys it far more work.",
)
@click.option(
    "--start",
    "starts",
    multiple=True,
    metavar="NAME",
    help="data, dispersed, collapsed, zeros, usual, prior, warm or stationary; may be repeated. "
    "By default all but the last, which needs no burn-in.",
)
@initial_options
@click.option("--epsilon", default=0.01, show_default=True, help="The distance to reach.")
@click.option("--max-iterations", default=50_000, show_default=True, help="Give up after these.")
@click.option("--effort", default=1.0, show_default=True, help="Multiply the budget of work.")
@click.option("--ess", type=float, help="Also give the draws for this effective sample size.")
@click.option(
    "--se",
    type=named(float, "a number, as in mu=0.5"),
    multiple=True,
    metavar="PARAMETER=X",
    help="Also give the draws for this standard error of the average of a parameter, "
    "such as mu=0.5; may be repeated.",
)
@click.option("--plot", type=Path, metavar="PATH", help="Draw the bounds: .png, .pdf or .svg.")
@click.option("--all", "all_tables", is_flag=True, help="Also print every sampler and start.")
@click.option(
    "--write-jags",
    "folder",
    type=Path,
    metavar="FOLDER",
    help="Write a run of JAGS from exact starts, and print how to run and audit it.",
)
def burnin(
    as_json: bool,
    all_tables: bool,
    folder: Path | None,
    plot: Path | None,
    initial: list[float] | None,
    initial_effects: list[float] | None,
    se: list[tuple[str, float]],
    **options: Any,
) -> None:
    """The iterations that your data need, with 99% confidence."""
    from vcgibbs.analysis.burnin import command as analysis
    from vcgibbs.analysis.burnin.jags.files import check_folder
    from vcgibbs.analysis.burnin.text import burnin_text
    from vcgibbs.compiled import when_compiling

    check_output(plot, options["source"], list(IMAGES))
    if folder:
        check_folder(folder)
    values = initial_values(initial, initial_effects)
    wanted = without_repeats(se, "--se")
    with when_compiling(say_compiling):
        result = analysis.burnin(**options, initial=values, se=wanted, progress=True)
        run = result.write_jags(folder) if folder else None
    described = result.as_dict()
    if run:
        described["jags_run"] = {
            "run": f"(cd {_quoted(str(run.folder.absolute()))} && jags run.jags)",
            "audit": _audit_command(click.get_current_context(), run.samples),
            "too_fine": run.too_fine,
        }
    show(described, as_json, lambda described: burnin_text(described, all_tables))
    if plot:
        save(result.plot(), plot)
