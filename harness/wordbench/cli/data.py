"""`wordbench data`."""

from pathlib import Path
from typing import Annotated

import typer

from wordbench.cli.options import Format, Output
from wordbench.core.errors import InputError

commands = typer.Typer()


@commands.command()
def data(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Data sets, suites or 'all'.")] = None,
    fetch: Annotated[bool, typer.Option("--fetch", help="Download them into the cache now.")] = False,
    to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Download them into a folder, to use as WORDBENCH_DATA.")
    ] = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """List data sets with their credits and licences, or fetch them ahead of time."""
    from wordbench.data import api
    from wordbench.report.output import choose_format
    from wordbench.report.plain import print_table

    chosen_format = choose_format(format, output)
    if not fetch and to is None:
        rows = [api.describe(data_set) for data_set in api.select(names or ())]
    elif names:
        rows = api.fetch(names, to)
    else:
        raise InputError("Name what to fetch, as in `wordbench data standard --fetch`, or `all`.")
    columns = list(rows[0])
    notes = [f"The files are in {to}. Set WORDBENCH_DATA to that folder."] if to else []
    if chosen_format == "table":  # too narrow for prose, which goes below it
        columns = ["name", "kind", "language", "items", "here", "non_commercial"]
        notes = [*(f"{row['name']}: {row['credit']} Licence: {row['licence']}." for row in rows), *notes]
    print_table(columns, ([row[name] for name in columns] for row in rows), chosen_format, output, notes=notes)
