"""Commands that look at vectors or write them again."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from wordbench.cli.options import Format, Output, Tasks

if TYPE_CHECKING:
    from pandas import DataFrame

commands = typer.Typer()

Vectors = Annotated[str, Argument(metavar="VECTORS", help="A vector file, gensim:NAME, gensim:PATH or hf:MODEL.")]
Top = Annotated[int, Option("--top", "-k", min=1, help="How many words to list.")]
Plot = Annotated[Path | None, Option(help="Also draw the words in two dimensions, as .png, .svg or .pdf.")]
WordList = Annotated[
    Path | None, Option("--words", help="Use these words, one a line, as the vocabulary. hf: models need it.")
]


def _check(format: str | None, output: Path | None) -> None:
    from wordbench.report.output import choose_format

    choose_format(format, output)


def _show(table: "DataFrame", format: str | None, output: Path | None) -> None:
    from wordbench.report.plain import print_table

    print_table(list(table), table.itertuples(index=False), format, output)


@commands.command()
def neighbors(
    vectors: Vectors,
    queries: Annotated[list[str], Argument(metavar="WORD...", help="The words to look up.")],
    top: Top = 10,
    words: WordList = None,
    plot: Plot = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """List the words nearest to each word, by cosine."""
    from wordbench.explore import api

    _check(format, output)
    table = api.neighbors(vectors, queries, top=top, words=words, plot=plot)
    _show(table, format, output)


@commands.command()
def analogy(
    vectors: Vectors,
    a: str,
    b: str,
    c: str,
    top: Top = 10,
    method: Annotated[Literal["3cosadd", "3cosmul"], Option(case_sensitive=False, help="How to score.")] = "3cosadd",
    words: WordList = None,
    plot: Plot = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """A is to B as C is to what?"""
    from wordbench.explore import api

    _check(format, output)
    table = api.analogy(vectors, a, b, c, top=top, method=method, words=words, plot=plot)
    _show(table, format, output)


@commands.command()
def inspect(
    vectors: Vectors,
    shown: Annotated[
        list[str] | None, Argument(metavar="[WORD|FROM:TO]...", help="Words and offsets for --plot to draw.")
    ] = None,
    tasks: Tasks = None,
    words: WordList = None,
    plot: Plot = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Report size, duplicates, zero rows, norms, anisotropy, hubs and the coverage of data sets."""
    from wordbench.explore import api

    _check(format, output)
    table = api.inspect(vectors, tasks or None, words=words, plot=plot, shown=shown or ())
    _show(table, format, output)


@commands.command()
def convert(
    vectors: Vectors,
    target: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Ends with .vec, .bin, .txt (GloVe), .tsv (projector) or .wbv.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Another way to name FILE.")] = None,
    to: Annotated[
        Literal["word2vec", "word2vec-binary", "glove", "projector", "wbv"] | None,
        Option(case_sensitive=False, help="The format, if not the one that the suffix stands for."),
    ] = None,
    words: WordList = None,
) -> None:
    """Write vectors in another format."""
    from wordbench.core.errors import InputError
    from wordbench.explore import api

    path = target or output
    if path is None or (target and output):
        raise InputError("Name one file to write, as in: wordbench convert a.bin a.vec")
    api.convert(vectors, path, to, words=words)
