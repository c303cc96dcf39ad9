"""`new` and `conform`."""

import contextlib
import logging
import sys
from collections import Counter
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from wordbench.cli import options

commands = typer.Typer()


@commands.command()
def new(
    kind: Annotated[Literal["embedder", "task"], Argument(metavar="embedder|task", case_sensitive=False)],
    name: Annotated[str, Argument(metavar="NAME", help="The plugin's name, and its folder's.")],
) -> None:
    """Write ./NAME, an installable plugin with its tests."""
    from wordbench.authoring.scaffold import new_plugin

    new_plugin(kind, name)
    steps = f'pip install -e "./{name}[test]"', f"wordbench run -{kind[0]} {name}", f"pytest {name}"
    print(f"Wrote ./{name}. Next:\n", *steps, sep="\n  ")


@commands.command()
def conform(
    embedders: Annotated[
        list[str] | None, Option("--embedder", "-e", metavar="EMBEDDER", help="A name or file.py:Class. Repeatable.")
    ] = None,
    tasks: Annotated[
        list[str] | None, Option("--task", "-t", metavar="TASK", help="A name or file.py:Class. Repeatable.")
    ] = None,
    corpus: Annotated[str | None, Option(metavar="PATH|NAME", help="Train on this instead of a toy text.")] = None,
    format: options.Format = None,
    output: options.Output = None,
) -> None:
    """Check that plugins keep the rules of their interface. Exit 1 if one does not."""
    from wordbench.authoring.conformance import COLUMNS, conformance_rows
    from wordbench.report.output import choose_format
    from wordbench.report.plain import print_table

    choose_format(format, output)
    with contextlib.redirect_stdout(sys.stderr):  # a plugin's prints are not results
        rows = conformance_rows(embedders or [], tasks or [], corpus)
    print_table(COLUMNS, rows, format, output)
    count = Counter(result for _, _, result, _ in rows)
    logging.getLogger("wordbench").info(f"{count['pass']} passed, {count['fail']} failed, {count['skip']} skipped.")
    if count["fail"]:
        raise typer.Exit(1)
