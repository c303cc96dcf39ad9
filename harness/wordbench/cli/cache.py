"""`cache`."""

from typing import Annotated, Literal

import typer

from wordbench.cli import options
from wordbench.core.errors import InputError

commands = typer.Typer()


@commands.command()
def cache(
    action: Annotated[Literal["show", "prune", "clear"], typer.Argument(help="'clear' prunes to nothing.")] = "show",
    limit: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Prune to this size. Default: WORDBENCH_CACHE_LIMIT, or 20G.")
    ] = None,
    format: options.Format = None,
) -> None:
    """Show or prune the cache. Pruning removes the least recently used entries first."""
    from wordbench.core import housekeeping
    from wordbench.core.cache import cache_folder
    from wordbench.core.resources import format_size, parse_size
    from wordbench.report.plain import print_table

    if limit is not None and action != "prune":
        raise InputError("--limit applies to pruning. Write: wordbench cache prune --limit SIZE.")
    notes = []
    if action != "show":
        freed = housekeeping.prune(0 if action == "clear" else None if limit is None else parse_size(limit))
        notes.append(f"Freed {format_size(freed)}.")
    columns, rows = housekeeping.usage()
    used, most = format_size(sum(row[2] for row in rows)), format_size(housekeeping.size_limit())
    notes.append(f"{cache_folder()} holds {used} of at most {most}. Downloaded data sets, in data/, are never pruned.")
    print_table(columns, rows, format, notes=notes)
