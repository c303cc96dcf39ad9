"""The commands that train, score and list, for Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from wordbench.core import housekeeping
from wordbench.core.errors import InputError, PluginError
from wordbench.core.resources import parse_size
from wordbench.core.terminal import progress_bars
from wordbench.embedding.base import Embedding
from wordbench.runner.config import Config
from wordbench.runner.execute import dry_run as list_jobs
from wordbench.runner.execute import execute
from wordbench.runner.jobs import Failure, blamed_on_plugin, one_blas_thread
from wordbench.runner.models import resolve_models
from wordbench.runner.plan import resolve_corpora
from wordbench.runner.training import Guarded, obtain_embedding

if TYPE_CHECKING:
    from pandas import DataFrame


def run(
    embedders: Any = None, tasks: Any = None, *, details: bool = False, dry_run: bool = False, **settings: Any
) -> DataFrame:
    """Train and score embedders: one row for each embedder and task.

    `embedders` and `tasks` take what `-e` and `-t` take, plugin objects, and lists of these. Embedders may also be
    vectors in memory, or a mapping from names to show. `settings` are `config` (a TOML file) and all that such a file
    can hold: corpus, seeds, out, oov, protocol, threads, min_count, scheduler and so on.

    A plugin that fails costs only its own rows, and is listed in `frame.attrs["failures"]`.
    """
    from pandas import DataFrame

    from wordbench.report.board import Board

    config = Config.create(embedders=embedders, tasks=tasks, **settings)
    if dry_run:
        columns, rows = list_jobs(config)
        return DataFrame(rows, columns=columns)
    with progress_bars() as progress:
        finished = execute(config, progress)
    if finished.failures and not finished.records:
        raise PluginError(" ".join(map(str, finished.failures)))
    frame = Board(finished.records).frame(details=details)
    frame.attrs["failures"] = list(map(str, finished.failures))
    return frame


def evaluate(vectors: Any, tasks: Any = None, **settings: Any) -> DataFrame:
    """Score vectors that are already trained: files, `{word: vector}`, `(words, array)`, KeyedVectors or Embeddings."""
    return run(vectors, tasks, **settings)


def train(embedder: Any, corpus: Any = "sample", **settings: Any) -> Embedding:
    """One embedder's embedding, from the cache if it is there. `settings` are seed, threads, min_count and so on."""
    for name in settings.keys() & {"seeds", "out", "oov", "protocol", "words", "scheduler", "tasks", "embedders"}:
        raise InputError(f"{name} applies to run, not to train.")
    config = Config.create(corpus=corpus, **settings)
    model, *others = resolve_models(embedder, resolve_corpora(config))
    if others:
        raise InputError("train makes one embedding. Give one value for each parameter, or use run for a grid.")
    failures: list[Failure] = []
    with progress_bars() as progress, one_blas_thread(), blamed_on_plugin(failures, model.name):
        context = config.settings.context(progress)
        embedding, _ = obtain_embedding(model, context.seed if model.seeded else None, context)
    if failures:
        raise PluginError(str(failures[0]))
    housekeeping.prune()
    return embedding.embedding if isinstance(embedding, Guarded) else embedding


def list_plugins(name: str | None = None) -> DataFrame:
    """The installed embedders, kinds of task, suites and data sets; or the parameters of one of them."""
    from pandas import DataFrame

    from wordbench.runner.listing import listing

    columns, rows, _ = listing(name)
    return DataFrame(rows, columns=columns)


def cache_usage(prune_to: str | int | None = None) -> DataFrame:
    """What the cache holds, after pruning it to a size if one is given."""
    from pandas import DataFrame

    if prune_to is not None:
        housekeeping.prune(parse_size(prune_to))
    columns, rows = housekeeping.usage()
    return DataFrame(rows, columns=columns)
