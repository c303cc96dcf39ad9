"""Which records may stand in one table."""

from collections.abc import Iterable
from dataclasses import fields

from wordbench.core.errors import InputError
from wordbench.records.record import Record


def require_comparable(records: Iterable[Record]) -> None:
    """Refuse records that were scored under different policies, or on different data under one task's name."""
    first: Record | None = None
    by_task: dict[str, Record] = {}
    for record in records:
        first = first or record
        require_same_policy(first, record)
        require_same_task(by_task.setdefault(record.task.name, record), record)


def require_same_policy(first: Record, second: Record) -> None:
    if first.policy == second.policy:
        return
    names = [field.name for field in fields(first.policy)]
    differing = [name for name in names if getattr(first.policy, name) != getattr(second.policy, name)]
    one, other = (
        ", ".join(f"{name}={getattr(record.policy, name)[:12] or 'none'}" for name in differing)
        for record in (first, second)
    )
    cure = "Score them with the same options" if differing != ["candidates"] else "Score them together, in one run"
    raise InputError(
        f"These records are not comparable, because their scoring policies differ: {first.embedder.name} on "
        f"{first.task.name} has {one}, and {second.embedder.name} on {second.task.name} has {other}. {cure}."
    )


def require_same_task(first: Record, second: Record) -> None:
    one, other = first.task, second.task
    if one.key == other.key and (first.scores.items, first.scores.metric) == (
        second.scores.items,
        second.scores.metric,
    ):
        return
    if one.data != other.data or first.scores.items != second.scores.items:
        cause = f"different data ({first.scores.items:,} and {second.scores.items:,} items)"
    elif one.version != other.version:
        cause = f"different versions of the task ({one.version} and {other.version})"
    elif changed := [name for name, value in one.parameters.items() if other.parameters.get(name) != value]:
        cause = f"different values of {', '.join(changed)}"
    else:
        cause = "different code for the task"
    raise InputError(
        f"The records of {one.name} are not comparable: {first.embedder.name} and {second.embedder.name} were scored "
        f"with {cause}. Score the older one again."
    )
