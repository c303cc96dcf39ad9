"""The conformance suite: as separate checks, and as a table."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from unittest import SkipTest

from wordbench.authoring import embedder_rules, task_rules
from wordbench.authoring.checks import Check, Nonconformance, Shared
from wordbench.authoring.embedder_trial import EmbedderTrial
from wordbench.authoring.toy import toy_corpus
from wordbench.core.errors import InputError
from wordbench.core.terminal import progress_bars
from wordbench.corpus.corpus import Corpus
from wordbench.runner.jobs import blamed_on_plugin
from wordbench.runner.models import named_entries
from wordbench.runner.tasks import task_entries

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = ["plugin", "check", "result", "message"]


def embedder_checks(embedder: Any, corpus: Any = None) -> list[Check]:
    """The checks of one embedder: an object, a class, or what `-e` takes. Nothing is trained until one is called.

    `corpus` replaces the toy text of 20,000 tokens.
    """
    return embedder_rules.RULES.checks(_name(embedder), EmbedderTrial(embedder, _corpus(corpus)))


def task_checks(task: Any) -> list[Check]:
    """The checks of one task: an object, a class, or what `-t` takes."""
    return task_rules.RULES.checks(_name(task), task_rules.TaskTrial(task))


def conform(embedders: Any = (), tasks: Any = (), *, corpus: Any = None) -> DataFrame:
    """Check plugins: a row for each check, whose `result` is pass, fail or skip, and whose `message` is the cure."""
    from pandas import DataFrame

    return DataFrame(conformance_rows(embedders, tasks, corpus), columns=COLUMNS)


def conformance_rows(embedders: Any, tasks: Any, corpus: Any) -> list[tuple[str, str, str, str]]:
    checks = list(_all_checks(list(named_entries(embedders)), list(task_entries(tasks)), corpus))
    rows = []
    with progress_bars() as progress, progress("Checking", len(checks)) as advance:
        for check in checks:
            advance(0, str(check))
            rows.append((check.plugin, check.name, *_verdict(check)))
            advance()
    return rows


def _all_checks(embedders: list[tuple[str | None, Any]], tasks: list[Any], source: Any) -> Iterator[Check]:
    if not embedders and not tasks:
        raise InputError("Name a plugin to check, as in -e my_embedder.py:MyEmbedder or -t my_task.py:MyTask.")
    if source is not None and not embedders:
        raise InputError("--corpus is what embedders are trained on. Leave it out for a task.")
    corpus = _corpus(source)
    if source is not None:
        corpus.load()
    for name, entry in embedders:
        embedder = EmbedderTrial(entry, corpus)
        _refuse_bad_input(embedder.source)
        yield from embedder_rules.RULES.checks(name or _name(entry), embedder)
    for entry in tasks:
        task = task_rules.TaskTrial(entry)
        _refuse_bad_input(task.task)
        yield from task_rules.RULES.checks(_name(entry), task)


def _refuse_bad_input(plugin: Shared[Any]) -> None:
    """A misspelt name or parameter stops the command. A plugin that cannot be imported only fails its check."""
    with blamed_on_plugin([], ""):
        plugin.require()


def _verdict(check: Check) -> tuple[str, str]:
    try:
        check()
    except Nonconformance as failure:
        return "fail", str(failure)
    except SkipTest as reason:
        return "skip", str(reason)
    return "pass", ""


def _corpus(source: Any) -> Corpus:
    if source is None:
        return toy_corpus()
    return source if isinstance(source, Corpus) else Corpus(source)


def _name(entry: Any) -> str:
    if isinstance(entry, str | os.PathLike):
        return os.fspath(entry)
    return (entry if isinstance(entry, type) else type(entry)).__name__
