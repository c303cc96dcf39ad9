"""`list`."""

from typing import Annotated

import typer

from wordbench.cli import options

commands = typer.Typer()


@commands.command("list")
def list_plugins(
    name: Annotated[str | None, typer.Argument(help="Show this one's parameters.")] = None,
    format: options.Format = None,
    output: options.Output = None,
) -> None:
    """List the installed embedders, tasks, suites and data sets."""
    from wordbench.report.plain import print_table
    from wordbench.runner.listing import listing

    columns, rows, notes = listing(name)
    print_table(columns, rows, format, output, notes=notes)
