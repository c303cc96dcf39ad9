"""Records, grouped by embedder configuration and task, with all the statistics of a leaderboard."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from wordbench.records.record import EmbedderInfo, Record, Section, TaskInfo
from wordbench.stats.comparable import require_comparable
from wordbench.stats.correlation import Correlation, rank_correlation
from wordbench.stats.estimate import Estimate, weighted_mean
from wordbench.stats.standings import Standings

Seeded = TypeVar("Seeded", Record, EmbedderInfo)


@dataclass(frozen=True, eq=False)
class Cell:
    """One embedder configuration on one task."""

    records: list[Record]  # one per seed, in order

    @cached_property
    def estimate(self) -> Estimate | None:
        """None where there is no score, and then `reason` says why."""
        return Estimate.of(self.records)

    @property
    def reason(self) -> str | None:
        return next((record.scores.reason for record in self.records if record.scores.reason), None)

    @property
    def coverage(self) -> float:
        return sum(record.scores.covered for record in self.records) / max(self.items * len(self.records), 1)

    @property
    def items(self) -> int:
        return self.records[0].scores.items

    @property
    def metric(self) -> str:
        return self.records[0].scores.metric

    @property
    def others(self) -> dict[str, float | None]:
        """The metrics shown beside the main one, as means over seeds."""
        scores = [record.scores for record in self.records]
        return {name: _mean([seed.others.get(name) for seed in scores]) for name in scores[0].others}

    @property
    def sections(self) -> dict[str, Section]:
        """Each section's mean over the seeds that have it."""
        means = {}
        for name, first in self.records[0].scores.sections.items():
            seeds = [record.scores.sections[name] for record in self.records if name in record.scores.sections]
            reason = next((seed.reason for seed in seeds if seed.reason), None)
            means[name] = Section(_mean([seed.score for seed in seeds]), first.items, first.covered, reason)
        return means

    def outcome(self, name: str = "merit") -> np.ndarray | None:
        """Each item's mean over seeds, for a column or for "covered". None if the task has no such column."""
        if not all(name in record.scores.outcomes for record in self.records):
            return None
        return np.mean([record.scores.unpack_outcome(name) for record in self.records], axis=0)


@dataclass(eq=False)
class Row:
    """One embedder configuration."""

    name: str  # unique among the rows
    embedder: EmbedderInfo  # that of one of its seeds
    cells: dict[str, Cell] = field(default_factory=dict)  # by task name; a task that was not run is absent

    @property
    def seeds(self) -> list[EmbedderInfo]:
        found = {record.embedder.seed: record.embedder for cell in self.cells.values() for record in cell.records}
        return _by_seed(found)

    def estimate(self, task: str) -> Estimate | None:
        return self.cells[task].estimate if task in self.cells else None


class Analysis:
    """Rows and tasks keep the order of the records. Records that are not comparable raise `InputError`."""

    def __init__(self, records: Iterable[Record]) -> None:
        records = list(records)
        require_comparable(records)
        self.tasks: dict[str, TaskInfo] = {record.task.name: record.task for record in records}
        self.rows: dict[str, Row] = {row.name: row for row in group_rows(records)}
        self._standings: dict[str, Standings[str]] = {}

    def standings(self, task: str) -> Standings[str]:
        """The rows that have a score on the task, by name."""
        if task not in self._standings:
            estimates = {name: row.estimate(task) for name, row in self.rows.items()}
            self._standings[task] = Standings({name: estimate for name, estimate in estimates.items() if estimate})
        return self._standings[task]

    @cached_property
    def overall(self) -> Standings[str]:
        """The overall score of each row that has a score on every ranked task."""
        return Standings(self.mean_over(self.ranked_tasks()))

    def ranked_tasks(self, extrinsic: bool | None = None) -> list[str]:
        return [name for name, task in self.tasks.items() if task.ranked and extrinsic in (None, task.extrinsic)]

    def missing(self, row: str) -> list[str]:
        """The ranked tasks on which a row has no score, and which keep it from an overall one."""
        return [task for task in self.ranked_tasks() if self.rows[row].estimate(task) is None]

    def mean_over(self, tasks: Iterable[str]) -> dict[str, Estimate]:
        """Each complete row's mean, in which kinds weigh equally, and so do the families within a kind."""
        names = sorted(tasks)
        weights, overlaps = task_weights([self.tasks[name] for name in names])
        means = {}
        for row in self.rows.values():
            estimates = [estimate for name in names if (estimate := row.estimate(name))]
            if names and len(estimates) == len(names):
                means[row.name] = estimates[0] if len(names) == 1 else weighted_mean(estimates, weights, overlaps)
        return means

    def correlation(self, first: Sequence[str], second: Sequence[str]) -> Correlation:
        """The rank correlation, across rows, of the means over two lists of tasks. A list may hold just one.

        `correlation(ranked_tasks(False), ranked_tasks(True))` asks whether intrinsic scores predict extrinsic ones.
        """
        one, other = self._mean_scores(first), self._mean_scores(second)
        both = [name for name in one if name in other]
        return rank_correlation([one[name] for name in both], [other[name] for name in both])

    def _mean_scores(self, tasks: Sequence[str]) -> dict[str, float]:
        weights, _ = task_weights([self.tasks[name] for name in tasks])
        means = {}
        for name, row in self.rows.items():
            scores = [estimate.score for task in tasks if (estimate := row.estimate(task))]
            if tasks and len(scores) == len(tasks):
                means[name] = sum(score * weight for score, weight in zip(scores, weights, strict=True))
        return means


def task_weights(tasks: Sequence[TaskInfo]) -> tuple[list[float], list[int]]:
    """Each task's weight in a mean, and the size of its family."""
    families = [(task.kind, task.family or task.name) for task in tasks]
    members = Counter(families)
    kinds = Counter(kind for kind, _ in members)
    weights = [1 / (len(kinds) * kinds[family[0]] * members[family]) for family in families]
    return weights, [members[family] for family in families]


def group_rows(records: Iterable[Record]) -> list[Row]:
    """A row for each configuration. A record that comes twice counts once."""
    found: dict[tuple[str, str], dict[str, dict[int | None, Record]]] = {}
    embedders: dict[tuple[str, str], EmbedderInfo] = {}
    for record in records:
        identity = record.embedder.name, record.embedder.key
        embedders.setdefault(identity, record.embedder)
        found.setdefault(identity, {}).setdefault(record.task.name, {})[record.embedder.seed] = record
    return [
        Row(name, embedder, {task: Cell(_by_seed(seeds)) for task, seeds in tasks.items()})
        for name, embedder, tasks in zip(
            _unique_names(embedders.values()), embedders.values(), found.values(), strict=True
        )
    ]


def _by_seed(seeds: dict[int | None, Seeded]) -> list[Seeded]:
    return [seeds[seed] for seed in sorted(seeds, key=lambda seed: -1 if seed is None else seed)]


def _unique_names(embedders: Iterable[EmbedderInfo]) -> list[str]:
    """Namesakes are told apart by their corpus or, failing that, by their key."""
    choices = [
        (each.name, f"{each.name} @ {each.corpus.name}" if each.corpus else each.name, f"{each.name} #{each.key[:8]}")
        for each in embedders
    ]
    uses = Counter(choice for own in choices for choice in enumerate(own))
    return [next((name for at, name in enumerate(own) if uses[at, name] == 1), own[-1]) for own in choices]


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if len(known) == len(values) else None
