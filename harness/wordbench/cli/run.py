"""`run`, `eval` and `train`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from wordbench.cli import options
from wordbench.core.errors import InputError

commands = typer.Typer()
_EMBEDDER_HELP = "A name with any parameters (sgns:dim=300,window=2), a vector file, hf:MODEL or file.py:Class."


@commands.command()
def run(
    config: Annotated[Path | None, Argument(metavar="[CONFIG.toml]", help="Options win over this file.")] = None,
    corpus: options.CorpusOption = None,
    embedders: Annotated[
        list[str] | None, Option("--embedder", "-e", metavar="EMBEDDER", help=f"{_EMBEDDER_HELP} Repeatable.")
    ] = None,
    tasks: options.Tasks = None,
    seeds: options.Seeds = None,
    seed: options.Seed = None,
    out: options.Out = None,
    oov: options.Oov = None,
    protocol: options.Protocol = None,
    words: options.Words = None,
    min_count: options.MinCount = None,
    tokenizer: options.TokenizerOption = None,
    lowercase: options.Lowercase = None,
    column: options.ColumnOption = None,
    encoding: options.Encoding = None,
    fraction: options.Fraction = None,
    threads: options.Threads = None,
    memory: options.Memory = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask scheduler.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the jobs and what is cached, and run nothing.")] = False,
    details: options.Details = False,
    format: options.Format = None,
    output: options.Output = None,
) -> None:
    """Train embedders, score them and print their comparison table."""
    _run(**locals())


@commands.command("eval")
def evaluate(
    embedders: Annotated[list[str], Argument(metavar="VECTORS...", help="Vector files, hf:MODEL or gensim:NAME.")],
    tasks: options.Tasks = None,
    out: options.Out = None,
    oov: options.Oov = None,
    protocol: options.Protocol = None,
    words: options.Words = None,
    threads: options.Threads = None,
    details: options.Details = False,
    format: options.Format = None,
    output: options.Output = None,
) -> None:
    """Score vectors that are already trained."""
    _run(**locals())


def _run(format: str | None, output: Path | None, details: bool, dry_run: bool = False, **settings: Any) -> None:
    from wordbench.core.terminal import progress_bars
    from wordbench.report.board import Board
    from wordbench.report.output import choose_format
    from wordbench.report.plain import print_table
    from wordbench.report.render import show
    from wordbench.runner import execute
    from wordbench.runner.config import Config

    choose_format(format, output)
    config = Config.create(**settings)
    if dry_run:
        print_table(*execute.dry_run(config), format, output)
        return
    with progress_bars() as progress, contextlib.redirect_stdout(sys.stderr):  # plugins may print
        finished = execute.execute(config, progress)
    if finished.records:
        show(Board(finished.records, finished.labels), format, output, details=details)
    if finished.failures:
        raise typer.Exit(1)


@commands.command()
def train(
    embedders: Annotated[list[str], Option("--embedder", "-e", metavar="EMBEDDER", help=_EMBEDDER_HELP)],
    output: Annotated[
        Path, Option("--output", "-o", help="The suffix picks the format: .vec, .bin, .txt, .tsv, .wbv.")
    ],
    corpus: options.CorpusOption = None,
    seed: options.Seed = None,
    min_count: options.MinCount = None,
    tokenizer: options.TokenizerOption = None,
    lowercase: options.Lowercase = None,
    column: options.ColumnOption = None,
    encoding: options.Encoding = None,
    fraction: options.Fraction = None,
    threads: options.Threads = None,
    memory: options.Memory = None,
) -> None:
    """Train one embedder and save its vectors."""
    _train(**locals())


def _train(embedders: list[str], output: Path, corpus: str | None, **settings: Any) -> None:
    import logging

    from wordbench.runner import api
    from wordbench.vectors.write import output_format, save_vectors

    output_format(output)
    if len(embedders) > 1:
        raise InputError("train saves one embedder. Give -e once.")
    if corpus and output.exists() and Path(corpus).exists() and output.samefile(corpus):
        raise InputError(f"{output} is the corpus itself. Save the vectors under another name.")
    embedding = api.train(embedders[0], corpus, **settings)
    save_vectors(embedding, output)
    log = logging.getLogger("wordbench")
    if embedding.losses:
        log.info(f"Loss per epoch: {' '.join(f'{loss:.4f}' for loss in embedding.losses)}")
    log.info(f"Saved {len(embedding.vocabulary or ()):,} words to {output}.")
