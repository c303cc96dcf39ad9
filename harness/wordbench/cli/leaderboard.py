"""The `leaderboard` and `correlation` commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from wordbench.cli.options import Format, Output
from wordbench.core.errors import InputError
from wordbench.report.output import choose_format

commands = typer.Typer()

Folders = Annotated[list[Path], Argument(metavar="DIR...", help="Folders of records, as --out writes them.")]
Embedders = Annotated[
    list[str] | None, Option("--embedder", "-e", metavar="NAME", help="Keep this embedder or plugin. Repeatable.")
]
Tasks = Annotated[
    list[str] | None, Option("--task", "-t", metavar="NAME", help="Keep this task, kind or suite. Repeatable.")
]
Details = Annotated[bool, Option("--details", help="Add each task's other metrics and its sections.")]


@commands.command()
def leaderboard(
    folders: Folders,
    embedders: Embedders = None,
    tasks: Tasks = None,
    top: Annotated[int | None, Option(min=1, metavar="N", help="Show only the first N embedders.")] = None,
    details: Details = False,
    no_item_text: Annotated[
        bool, Option("--no-item-text", help="Show items by number, so that the HTML page quotes no data set.")
    ] = False,
    format: Format = None,
    output: Output = None,
) -> None:
    """Rank the embedders in some folders of records, with intervals and ties."""
    from wordbench.report.api import read_board
    from wordbench.report.render import show

    chosen = choose_format(format, output)
    if no_item_text and chosen != "html":
        raise InputError("--no-item-text is for the HTML page. No other format quotes a data set.")
    show(read_board(folders, embedders, tasks, top, not no_item_text), chosen, output, details)


@commands.command()
def correlation(
    folders: Folders, embedders: Embedders = None, tasks: Tasks = None, format: Format = None, output: Output = None
) -> None:
    """Say whether intrinsic scores predict extrinsic ones."""
    from wordbench.report.api import read_prediction
    from wordbench.report.plain import print_table
    from wordbench.report.prediction import COLUMNS

    chosen = choose_format(format, output)
    prediction = read_prediction(folders, embedders, tasks)
    rows = prediction.rows()
    shown = len(COLUMNS) if chosen in ("json", "csv") else COLUMNS.index("reason")
    reasons = [f"n/a: {reason}." for reason in dict.fromkeys(row[-1] for row in rows) if reason]
    print_table(COLUMNS[:shown], [row[:shown] for row in rows], chosen, output, notes=[prediction.verdict, *reasons])
