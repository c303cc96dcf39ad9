"""The `compare` and `check` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from wordbench.cli import options
from wordbench.core.errors import InputError
from wordbench.report.output import choose_format, emit, wrap_width

commands = typer.Typer()
_SIDE_HELP = "A folder of records, a record, a vector file, or an embedder to train."


@commands.command()
def compare(
    a: Annotated[str, Argument(metavar="A", help=_SIDE_HELP)],
    b: Annotated[str, Argument(metavar="B", help="The same. Differences are B minus A.")],
    tasks: options.Tasks = None,
    show: Annotated[
        Literal["scores", "items", "neighbors"] | None,
        Option(help="Print one table. Default: all three as text or Markdown, and the scores in other formats."),
    ] = None,
    top: Annotated[int | None, Option(min=1, metavar="N", help="How many items and words to list. Default: 5.")] = None,
    corpus: options.CorpusOption = None,
    seeds: Annotated[int | None, Option(min=1, help="Train each embedder with this many seeds. Default: 3.")] = None,
    min_count: options.MinCount = None,
    oov: options.Oov = None,
    protocol: options.Protocol = None,
    threads: options.Threads = None,
    format: options.Format = None,
    output: options.Output = None,
) -> None:
    """Show how two embedders differ: scores, items that flipped, and words whose neighbours moved."""
    from wordbench.gate.compare import PARTS, TOP, Comparison
    from wordbench.gate.sides import load_sides

    chosen = choose_format(format, output)
    parts = [show] if show else PARTS if chosen in ("table", "markdown") else ["scores"]
    if top and parts == ["scores"]:
        raise InputError("--top is for items and words. Add --show items or --show neighbors.")
    training = {"corpus": corpus, "seeds": seeds, "min_count": min_count, "threads": threads}
    sides = load_sides(a, b, training | {"tasks": tasks, "oov": oov, "protocol": protocol})
    emit(Comparison(*sides, top or TOP).render(parts, chosen, wrap_width(output)), output)


@commands.command()
def check(
    baseline: Annotated[Path, Option(metavar="DIR", help="The records to hold the candidate to.")],
    candidate: Annotated[Path, Option(metavar="DIR", help="The new records, as --out writes them.")],
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file whose [check] table sets limits for each task.")
    ] = None,
    tolerance: Annotated[
        float | None, Option(min=0, help="The drop that is allowed on a task with none of its own. Default: 0.005.")
    ] = None,
    minimum: Annotated[
        list[str] | None, Option(metavar="TASK=SCORE", help="The lowest score that passes. Repeatable.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Also write a Markdown summary.")] = None,
    accept: Annotated[bool, Option("--accept", help="Replace the baseline's records with the candidate's.")] = False,
    format: options.Format = None,
    output: options.Output = None,
) -> None:
    """Gate a candidate: exit 1 if it regressed, and 2 if it cannot be checked."""
    from wordbench.gate.check import Check
    from wordbench.gate.summary import render

    chosen = choose_format(format, output)
    minimums = dict(map(_minimum, minimum or ()))
    findings = Check(baseline, candidate, config, tolerance, minimums, junit, markdown, accept).run()
    emit(render(findings, chosen, wrap_width(output)), output)
    if not all(finding.passed for finding in findings):
        raise typer.Exit(1)


def _minimum(text: str) -> tuple[str, float]:
    task, _, score = text.rpartition("=")
    try:
        return task.strip(), float(score if task else "")
    except ValueError:
        raise InputError(f"Cannot read --minimum {text!r}. Write it like simlex999=0.25.") from None
