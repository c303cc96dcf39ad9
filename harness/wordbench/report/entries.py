"""The cells, rows and columns of a board."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from wordbench.records.record import EmbedderInfo, TaskInfo
from wordbench.report.figures import counted, duration_text, size_text
from wordbench.stats import analysis
from wordbench.stats.standings import Place


class Part(NamedTuple):
    """Another metric of a task, or the main one on a section."""

    score: float | None
    items: int
    coverage: float
    reason: str | None


@dataclass(frozen=True)
class Cell:
    score: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None  # why there is no score
    place: Place | None = None
    mark: str = ""  # "best" or "tied", where there is a contest
    source: analysis.Cell | None = None  # None for the overall score, and for a task that was not run

    @property
    def coverage(self) -> float | None:
        return self.source.coverage if self.source else None

    @cached_property
    def parts(self) -> dict[tuple[str, str | None], Part]:
        """By metric and section."""
        if (source := self.source) is None:
            return {}
        parts: dict[tuple[str, str | None], Part] = {}
        for metric, score in source.others.items():
            reason = (self.reason or f"{metric} is undefined") if score is None else None
            parts[metric, None] = Part(score, source.items, source.coverage, reason)
        for name, section in source.sections.items():
            coverage = section.covered / max(section.items, 1)
            parts[source.metric, name] = Part(section.score, section.items, coverage, section.reason)
        return parts


@dataclass(frozen=True)
class Column:
    info: TaskInfo
    metric: str
    items: int
    gap: float | None  # the smallest that the task can detect

    @property
    def name(self) -> str:
        return self.info.name


@dataclass(frozen=True)
class Entrant:
    """One embedder configuration, over all its seeds."""

    name: str
    seeds: list[EmbedderInfo]
    cells: list[Cell]  # one for each column
    overall: Cell

    @property
    def info(self) -> EmbedderInfo:
        return self.seeds[0]

    @property
    def rank(self) -> int | None:
        return self.overall.place.rank if self.overall.place else None

    @property
    def rank_range(self) -> str | None:
        """The ranks that noise allows, where it allows more than one."""
        place = self.overall.place
        return f"{place.highest}-{place.lowest}" if place and place.highest != place.lowest else None

    @cached_property
    def seconds(self) -> float | None:
        """The median, because the first seed may also pay for work that the others share."""
        times = [seed.seconds for seed in self.seeds if seed.seconds is not None]
        return statistics.median(times) if times else None

    @property
    def time(self) -> str:
        return "-" if self.seconds is None else duration_text(self.seconds)

    @property
    def size(self) -> str:
        return "-" if self.info.bytes is None else size_text(self.info.bytes)

    @property
    def origin(self) -> str:
        if self.info.corpus is None:
            return "pretrained"
        return self.info.corpus.name + ("" if self.info.seed is None else f", {counted(len(self.seeds), 'seed')}")
