"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

CorpusOption = Annotated[
    str | None, Option("--corpus", metavar="PATH|NAME", help="A text file or folder, 'sample' (the default) or 'text8'.")
]
Tasks = Annotated[
    list[str] | None, Option("--task", "-t", metavar="TASK", help="A data set, a suite, or KIND:PATH. Repeatable.")
]
Seeds = Annotated[int | None, Option(min=1, help="Train with this many seeds, so that intervals cover training noise.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use. Default: all cores. Results do not depend on it.")]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex", "html"] | None,
    Option("--format", case_sensitive=False, help="Default: by the suffix of -o, or else a table."),
]
Output = Annotated[Path | None, Option("--output", "-o", help="Write to this file instead of standard output.")]
