"""`vcgibbs fit`: its options."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from vcgibbs.cli.options import check_output, shared_options
from vcgibbs.cli.prior_options import model_options
from vcgibbs.cli.start_options import initial_options, initial_values
from vcgibbs.cli.text import say_compiling, show
from vcgibbs.errors import InputError
from vcgibbs.store import IMAGES, save

OF_DRAWS = ("method", "chains", "length", "sampler", "start", "initial", "initial_effects")


def _announcing(drawing: dict[str, Any]) -> AbstractContextManager[None]:
    """Say if chains have to be compiled. Exact draws do without the compiler's slow import."""
    if drawing["method"] != "gibbs" and not any(map(drawing.get, ("sampler", "start", "initial"))):
        return nullcontext()
    from vcgibbs.compiled import when_compiling

    return when_compiling(say_compiling)


def _reading(rows: Path, options: dict[str, Any]) -> dict[str, Any]:
    """The rows to predict are read as the data are, as far as their format is the same."""
    names, source = ["decimal", "na_label"], options["source"]
    if not source or source.suffix.lower() == rows.suffix.lower():
        names += ["delimiter", "encoding", "no_header"]
    return {name: options[name] for name in names}


@click.command()
@shared_options
@model_options
@click.option("--level", default=0.95, show_default=True, help="The intervals' probability.")
@click.option("--effects", is_flag=True, help="Also summarise, and draw, each group's effect.")
@click.option(
    "--predict",
    "rows",
    type=Path,
    metavar="FILE",
    help="Predict the response in each row of this table. A new level gets a fresh effect, and a "
    "factor whose column is absent gets none.",
)
@click.option(
    "--plot",
    type=Path,
    metavar="PATH",
    help="Draw each posterior with its prior, and the effects: .png, .pdf or .svg.",
)
@click.option(
    "--draws", "path", type=Path, metavar="PATH", help="Write draws: .nc (ArviZ) or .csv."
)
@click.option(
    "--method",
    type=click.Choice(["exact", "gibbs"]),
    help="Independent draws, or chains. By default exact, unless a sampler or start is given.",
)
@click.option("--chains", default=4, show_default=True)
@click.option("--length", default=1000, show_default=True, help="Draws in each chain.")
@click.option(
    "--sampler",
    metavar="NAME",
    help="three_block (the default), two_block, mu_plus_b, non_centred, interweaved, by_factor, "
    "or steps joined by +.",
)
@click.option(
    "--start",
    metavar="NAME",
    help="data, dispersed, collapsed, zeros, prior, usual or warm; draw 0 is then iteration 1. "
    "By default stationary: each chain at its own exact draw.",
)
@initial_options
def fit(
    as_json: bool,
    rows: Path | None,
    path: Path | None,
    plot: Path | None,
    seed: int,
    **options: Any,
) -> None:
    """The exact posterior of your data."""
    from vcgibbs.analysis.fit import command as analysis
    from vcgibbs.analysis.fit.text import fit_text

    for given in options["source"], rows:
        check_output(path, given, [".nc", ".csv"])
        check_output(plot, given, list(IMAGES))
    for name in OF_DRAWS:
        source = click.get_current_context().get_parameter_source(name)
        if not path and source == ParameterSource.COMMANDLINE:
            raise InputError(f"--{name.replace('_', '-')} needs --draws")
    drawing = {name: options.pop(name) for name in OF_DRAWS}
    drawing["initial"] = initial_values(drawing["initial"], drawing.pop("initial_effects"))
    result = analysis.fit(**options)
    printed = result.as_dict()
    if rows:
        from vcgibbs.analysis.fit.predict import predict

        found = predict(result.problem, rows, result.level, seed, **_reading(rows, options))
        printed, drawing["cases"] = printed | found.as_dict(), found.cases
    if path:
        from vcgibbs.analysis.fit.draws import make_draws, save_draws

        with _announcing(drawing):
            drawn = make_draws(result.problem, seed=seed, effects=options["effects"], **drawing)
        save_draws(drawn, path)
    show(printed, as_json, fit_text)
    if plot:
        save(result.plot(), plot)
