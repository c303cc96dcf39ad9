"""The `sweep` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from wordbench.cli.leaderboard import Embedders, Folders, Tasks
from wordbench.cli.options import Format, Output
from wordbench.core.errors import InputError
from wordbench.report.output import choose_format

commands = typer.Typer()


@commands.command()
def sweep(
    folders: Folders,
    embedders: Embedders = None,
    tasks: Tasks = None,
    reference: Annotated[
        list[str] | None, Option(metavar="NAME", help="Also score this row on the same halves. Repeatable.")
    ] = None,
    effects: Annotated[bool, Option("--effects", help="Show each parameter's effect instead.")] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Show the effects, and draw them as .png, .svg or .pdf.")
    ] = None,
    weigh: Annotated[
        Literal["kinds", "tasks"], Option(help="What weighs equally in the overall score. Leaderboards use kinds.")
    ] = "kinds",
    details: Annotated[bool, Option("--details", help="Add each task to the overall score.")] = False,
    format: Format = None,
    output: Output = None,
) -> None:
    """Choose a sweep's best setting on held-out items, or show each parameter's effect."""
    from wordbench.report.plain import print_table
    from wordbench.sweep.api import read_effects, read_selection

    choose_format(format, output)
    for folder in folders:
        if folder.suffix.lower() == ".toml":
            raise InputError(f"sweep reads records. Make them first: wordbench run {folder} --out DIR")
    if not (effects or plot):
        found = read_selection(folders, embedders, tasks, reference, weigh, details)
    elif reference:
        raise InputError("--reference is for choosing the best setting. Drop it, or drop --effects and --plot.")
    else:
        found = read_effects(folders, embedders, tasks, weigh, details, plot)
    print_table(found.columns, found.rows, format, output, notes=found.notes)
