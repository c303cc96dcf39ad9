"""The two sides of a comparison: records that exist, or embedders that are run for it."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from wordbench.core.cache import Cache
from wordbench.core.context import Context
from wordbench.core.errors import InputError, PluginError, unknown_name
from wordbench.core.terminal import progress_bars
from wordbench.embedding.base import Embedding
from wordbench.embedding.store import read_embedding
from wordbench.records.folder import SUFFIX, read_labels, read_records
from wordbench.records.record import EmbedderInfo, Record
from wordbench.runner.config import Config
from wordbench.runner.execute import execute
from wordbench.runner.models import resolve_models
from wordbench.runner.plan import make_plan, resolve_corpora
from wordbench.runner.tasks import task_entries
from wordbench.runner.training import SHELF, obtain_embedding

SEEDS = 3  # by default, so that there is training noise to set a difference against


class Side(NamedTuple):
    records: list[Record]
    labels: Callable[[str], list[str] | None]  # by task key
    embedding: Callable[[EmbedderInfo], Embedding | None]


def load_sides(first: Any, second: Any, settings: dict[str, Any]) -> tuple[Side, Side]:
    """`settings` are those of `run`. Between two sets of records, only `tasks` has a meaning."""
    settings = {name: value for name, value in settings.items() if value is not None}
    stored = [_stored(given) for given in (first, second)]
    if stored[0] and stored[1]:
        tasks = settings.pop("tasks", None)
        for name in settings:
            raise InputError(f"{name} is for embedders that compare runs, and both sides are records. Leave it out.")
        return _only(stored[0], tasks), _only(stored[1], tasks)
    if existing := stored[0] or stored[1]:
        policy, names = existing.records[0].policy, dict.fromkeys(record.task.name for record in existing.records)
        like = {"oov": policy.oov, "protocol": policy.protocol}
        if own_files := [name for name in names if ":" in name and "tasks" not in settings]:
            raise InputError(f"The records do not say where the data of {own_files[0]} are. Name the tasks with -t.")
        (fresh,) = _run([second if stored[0] else first], like | {"tasks": list(names)} | settings)
        return stored[0] or fresh, stored[1] or fresh
    one, other = _run([first, second], settings)
    return one, other


def _stored(given: Any) -> Side | None:
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
    if not (os.path.isdir(text) or text.endswith(SUFFIX)):  # noqa: PTH112  # unlike Path.is_dir, it never raises
        return None
    return Side(read_records(Path(given)), functools.partial(read_labels, Path(given)), _recorded_embedding)


def _recorded_embedding(info: EmbedderInfo) -> Embedding | None:
    """From the cache, or from the vector file if that is unchanged. A record never makes us train or load a plugin."""
    if info.cache_key.isalnum() and (entry := Cache().find(SHELF, info.cache_key)):
        return read_embedding(entry)
    parameters = dict(info.parameters)
    if info.plugin == "file" and (path := Path(str(parameters.pop("path", "")))).is_file():
        with contextlib.suppress(InputError):
            model, *_ = resolve_models({**parameters, "use": str(path.absolute())}, resolve_corpora(Config()))
            if model.key == info.key:
                return obtain_embedding(model, None, Context())[0]
    return None


def _only(side: Side, tasks: Any) -> Side:
    if tasks is None:
        return side
    wanted = list(task_entries(tasks))
    known = {record.task.name for record in side.records}
    for name in [tasks] if isinstance(tasks, str) else tasks:
        if known.isdisjoint(task_entries(name)):
            raise unknown_name("task in these records:", name, known)
    return side._replace(records=[record for record in side.records if record.task.name in wanted])


def _run(embedders: list[Any], settings: dict[str, Any]) -> list[Side]:
    settings = {"seeds": SEEDS, **settings}
    config = Config.create(embedders=embedders, **settings)
    # The corpus is opened once, as it may be an iterator.
    config = dataclasses.replace(config, corpora=list(resolve_corpora(config).values()), corpus_options={})
    models = {job.model.name: job.model for job in make_plan(config).jobs}
    if len(models) > len(embedders):
        raise InputError("compare takes one embedder on each side. Use run for a grid.")
    with progress_bars() as progress:
        run = execute(config, progress)
    if run.failures:
        raise PluginError(" ".join(map(str, run.failures)))

    def embedding(info: EmbedderInfo) -> Embedding:
        return obtain_embedding(models[info.name], info.seed, config.settings.context())[0]

    sides = [
        Side([each for each in run.records if each.embedder.name == name], run.labels, embedding) for name in models
    ]
    return sides if len(sides) == len(embedders) else sides * 2  # the same one twice is run once
