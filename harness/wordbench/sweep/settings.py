"""What a sweep varied, recovered from its records."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from wordbench.core.errors import unknown_name
from wordbench.core.plugin import format_value
from wordbench.embedding.postprocess import Postprocess
from wordbench.records.record import CorpusInfo, TaskInfo
from wordbench.stats.analysis import Analysis, Row, task_weights


def corpus_names(analysis: Analysis) -> dict[str, str]:
    """A name for each corpus key. Two texts that share a file name are told apart by key."""
    namesakes: dict[tuple[str, str], dict[str, CorpusInfo]] = defaultdict(dict)
    for row in analysis.rows.values():
        if corpus := row.embedder.corpus:
            namesakes[corpus.name, str(sorted(corpus.parameters.items()))][corpus.key] = corpus
    return {
        key: corpus.name if len(corpora) == 1 else f"{corpus.name} #{key[:8]}"
        for corpora in namesakes.values()
        for key, corpus in corpora.items()
    }


def setting_of(row: Row, task: TaskInfo, corpora: dict[str, str]) -> dict[str, str]:
    """All that a sweep can vary for one plugin and data set, as it would be typed."""
    embedder = row.embedder
    values: dict[str, Any] = {"version": embedder.version, **Postprocess().parameters, **embedder.parameters}
    if corpus := embedder.corpus:
        values["corpus"] = corpora[corpus.key]
        values |= {f"corpus.{name}": value for name, value in corpus.parameters.items()}
    values |= {f"task.{name}": value for name, value in task.parameters.items()}
    return {name: format_value(value) for name, value in values.items()}


def plain_name(task: TaskInfo) -> str:
    """A task's name without its parameters."""
    return re.sub(r"[:,][\w-]+=.*", "", task.name)


def weights_of(tasks: Sequence[TaskInfo], weigh: str) -> tuple[list[float], list[int]]:
    """Each task's weight in the overall score, and the size of its family."""
    if weigh not in ("kinds", "tasks"):
        raise unknown_name("weighting", weigh, ["kinds", "tasks"])
    weights, overlaps = task_weights(tasks)
    return weights if weigh == "kinds" else [1 / len(tasks)] * len(tasks), overlaps


def weighing_note(weigh: str) -> str:
    return f"In the overall score, every {'kind of task' if weigh == 'kinds' else 'task'} weighs the same."
