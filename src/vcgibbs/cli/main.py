"""The `vcgibbs` command."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from vcgibbs.cli.audit import audit
from vcgibbs.cli.burnin import burnin
from vcgibbs.cli.compare import compare
from vcgibbs.cli.fit import fit
from vcgibbs.cli.options import refuse_repeats
from vcgibbs.errors import NO_FAMILY, InputError


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack a label's letters
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except click.NoSuchOption as error:
            if error.option_name == "--family":
                raise click.ClickException(NO_FAMILY) from None
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vcgibbs")
def main() -> None:
    """How many iterations does the Gibbs sampler for a variance component model need?"""


main.add_command(audit)
main.add_command(burnin)
main.add_command(compare)
main.add_command(fit)


@main.command()
@click.argument("folder", type=Path)
def init(folder: Path) -> None:
    """Give FOLDER a config and a Snakefile that runs the installed workflow."""
    from vcgibbs.cli.scaffold import lay_out

    lay_out(folder)
    click.echo(f"The pipeline is in {folder}. There, try: snakemake --configfile config/quick.yaml")
