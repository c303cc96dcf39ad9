"""From a configuration to jobs. Nothing is tokenised or trained here."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wordbench.core.errors import InputError
from wordbench.core.files import digest
from wordbench.core.plugin import format_value
from wordbench.corpus.corpus import Corpus
from wordbench.runner.config import KEYS, Config
from wordbench.runner.grids import expand, grid_size, refuse_large_grid
from wordbench.runner.jobs import Failure, Job, blamed_on_plugin
from wordbench.runner.models import Model, named_entries, resolve_models
from wordbench.runner.tasks import NamedTask, resolve_tasks, task_entries

Resolved = TypeVar("Resolved")


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    failures: list[Failure]  # plugins that could not be loaded


def make_plan(config: Config) -> Plan:
    settings, failures = config.settings, list[Failure]()
    policy, words = settings.policy(), None
    if settings.words is not None:
        from wordbench.data.text import read_text

        words = tuple(dict.fromkeys(filter(None, map(str.strip, read_text(Path(settings.words)).split("\n")))))
        if not words:
            raise InputError(f"{settings.words} holds no words. Put one on each line.")
        policy = dataclasses.replace(policy, candidates=digest(words))

    tasks = _distinct_tasks(
        task for entry in task_entries(config.tasks) for task in _attempt(failures, entry, resolve_tasks, entry)
    )
    entries = list(named_entries(config.embedders))
    for _, entry in entries:  # before any corpus is read
        points = grid_size(entry) if isinstance(entry, dict) and "use" in entry else 1
        refuse_large_grid(points * grid_size(config.corpus_options) * len(config.corpora))
    corpora, found = resolve_corpora(config), list[Model]()
    for name, entry in entries:
        found += _attempt(failures, name or entry, resolve_models, entry, corpora, name)
        refuse_large_grid(len(found))
    models = _distinct_models(found)
    refuse_large_grid(sum(settings.seeds if model.seeded else 1 for model in models))
    seeds = range(settings.seed, settings.seed + settings.seeds)
    jobs = [Job(model, seed, tasks, policy, words) for model in models for seed in (seeds if model.seeded else [None])]
    return Plan(jobs, failures)


def resolve_corpora(config: Config) -> dict[str, Corpus]:
    """Each corpus of the grid, under the tag that tells its rows from the others'."""
    points, corpora = expand(config.corpus_options), dict[str, Corpus]()
    refuse_large_grid(len(points) * len(config.corpora))
    varied = [name for name, values in config.corpus_options.items() if isinstance(values, list)]
    for source in config.corpora:
        if isinstance(source, Corpus) and config.corpus_options:
            raise InputError(f"Give {', '.join(config.corpus_options)} to Corpus() itself, or give its source instead.")
        if len(points) > 1 and iter(source if isinstance(source, Iterable) else []) is source:
            source = list(source)  # every point reads it
        for point in points:
            corpus = source if isinstance(source, Corpus) else Corpus(source, **point)
            tags = [corpus.name] * (len(config.corpora) > 1) + [f"{n}={format_value(point[n])}" for n in varied]
            tag = f" @{','.join(tags)}" if tags else ""
            corpora[f"{tag} ({len(corpora) + 1})" if tag in corpora else tag] = corpus
    return corpora


def _attempt(
    failures: list[Failure], entry: Any, resolve: Callable[..., list[Resolved]], *arguments: Any
) -> list[Resolved]:
    name = entry.get("use") if isinstance(entry, dict) else entry
    name = name if isinstance(name, str) else getattr(name, "__name__", type(name).__name__)
    try:
        with blamed_on_plugin(failures, name):
            return resolve(*arguments)
    except InputError as error:
        # TOML puts whatever follows [[embedders]] inside it, so settings easily end up there.
        for key in sorted(KEYS & entry.keys()) if isinstance(entry, dict) else ():
            if f"parameter {key!r}" in str(error):
                raise InputError(
                    f"{key} is a setting of the whole run, not of {name}. In TOML, put it above the first [[...]] line."
                ) from error
        raise
    return []


def _distinct_models(models: list[Model]) -> list[Model]:
    """One model given twice counts once. Two models of one name are told apart by path or by number."""
    models = list({(model.name, model.key): model for model in models}.values())
    names = Counter(model.name for model in models)
    for index, model in enumerate(models):
        if names[model.name] > 1:
            path = model.source.parameters["path"] if model.plugin == "file" else None
            name = model.name.replace(Path(path).name, path, 1) if path else f"{model.name} ({index + 1})"
            models[index] = dataclasses.replace(model, name=name)
    return models


def _distinct_tasks(found: Iterable[NamedTask]) -> tuple[NamedTask, ...]:
    tasks = list({(task.info.name, task.info.key): task for task in found}.values())
    names = Counter(task.info.name for task in tasks)
    for index, task in enumerate(tasks):
        if names[task.info.name] > 1:
            info = msgspec.structs.replace(task.info, name=f"{task.info.name} ({index + 1})")
            tasks[index] = dataclasses.replace(task, info=info)
    return tuple(tasks)
