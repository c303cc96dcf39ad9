"""From TASK arguments to tasks: the columns of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordbench.core.errors import InputError, unknown_name
from wordbench.core.files import digest
from wordbench.core.registry import TASKS, installed, load_plugin, parse_spec, registered_name
from wordbench.data.catalogue import data_sets, suites
from wordbench.data.task import DataTask
from wordbench.evaluation.task import Task
from wordbench.records.record import TaskInfo
from wordbench.runner.grids import spell, variants
from wordbench.runner.source_code import code_digest


@dataclass(frozen=True)
class NamedTask:
    task: Task
    info: TaskInfo


def task_entries(tasks: Any) -> Iterator[Any]:
    """One task or a list of them, with each suite replaced by its members."""
    for entry in tasks if isinstance(tasks, list | tuple) else [tasks]:
        if isinstance(entry, str) and entry.lower() in suites():
            yield from task_entries(suites()[entry.lower()])
        else:
            yield entry


def resolve_tasks(entry: Any) -> list[NamedTask]:
    if isinstance(entry, type) and issubclass(entry, Task):
        entry = entry.create({})
    if isinstance(entry, Task):
        plugin, changed = registered_name(TASKS, type(entry)), entry.changed_parameters
        return [_named(spell(_stem(plugin, changed.pop(entry.argument or "", None)), changed), plugin, entry)]
    table = entry if isinstance(entry, Mapping) else {"use": entry}
    if not isinstance(table.get("use"), str):
        raise InputError(f"{entry!r:.60} is not a task. Give a name, KIND:PATH, a Task, or a table with 'use'.")
    spec = parse_spec(table["use"])
    if (data_set := data_sets().get(spec.name.lower())) and spec.argument is None:
        spec = spec._replace(name=data_set.kind, argument=data_set.name)
    elif spec.name.lower() in suites():
        raise InputError(f"The suite {spec.name} takes no parameters. Give them to its data sets, one by one.")
    elif ".py:" not in spec.name and spec.name.lower() not in installed(TASKS):
        if "." in spec.name:
            raise InputError(f"Say what kind of task {spec.name} is, as in similarity:{spec.name}.")
        raise unknown_name("task", spec.name, [*data_sets(), *suites(), *installed(TASKS)])
    kind, plugin = load_plugin(TASKS, spec.name, (Task,)), Path(spec.name).name
    points = variants(table, spec, kind, _stem(plugin, spec.argument))
    return [_named(label, plugin, kind.create(given)) for label, given in points]


def _stem(plugin: str, argument: str | None) -> str:
    if argument is None:
        return plugin
    return argument if argument in data_sets() else f"{plugin}:{Path(argument).name}"


def _named(name: str, plugin: str, task: Task) -> NamedTask:
    data, parameters = task.fingerprint(), task.parameters
    family = data and digest(task.kind, data)  # one file under two settings is one source of evidence
    if isinstance(task, DataTask):
        del parameters["data"]  # it counts by its content, not its path
        if task.data_set:
            family = task.data_set.family or task.data_set.name
    key = digest(plugin.lower(), task.version, parameters, data)
    code, roles = code_digest(type(task)), (task.extrinsic, task.ranked)
    return NamedTask(task, TaskInfo(name, task.kind, task.version, parameters, data, key, family or name, *roles, code))
