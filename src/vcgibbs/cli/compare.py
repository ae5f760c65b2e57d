"""The `compare` command."""

from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("fresh", type=FOLDER)
@click.argument("reference", type=FOLDER)
@click.option("--strict", is_flag=True, help="Fail unless the tables are equal up to rounding.")
@click.option("--monte-carlo", is_flag=True, hidden=True, expose_value=False)  # now the default
def compare(fresh: Path, reference: Path, strict: bool) -> None:
    """Say whether two results folders are identical, equal up to rounding, or within Monte Carlo
    error, and name what was not judged. If they are none of these, fail and name what differs."""
    from vcgibbs.pipeline.compare import Agreement, compare_folders

    agreement, notes, unjudged = compare_folders(fresh, reference)
    if agreement > (Agreement.ROUNDING if strict else Agreement.MONTE_CARLO):
        raise click.ClickException("\n".join(["the results differ.", *notes]))
    verdicts = {
        Agreement.IDENTICAL: "The tables are identical.",
        Agreement.ROUNDING: "The tables are equal up to rounding.",
        Agreement.MONTE_CARLO: "The judged values agree within Monte Carlo error.",
    }
    if unjudged:
        notes = [*notes, "Not judged:", *(f"  {line}" for line in unjudged)]
    click.echo("\n".join([*notes, verdicts[agreement]]))
