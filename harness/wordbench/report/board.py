"""A leaderboard: the statistics of some records, arranged for every format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from wordbench.core.errors import InputError
from wordbench.records.record import Record
from wordbench.report.entries import Cell, Column, Entrant
from wordbench.report.figures import counted, listed
from wordbench.stats.analysis import Analysis, Row
from wordbench.stats.standings import Standings

if TYPE_CHECKING:
    from pandas import DataFrame

Labels = Callable[[str], Sequence[str] | None]
_UNKNOWN_ITEMS = {
    "count": "unknown items are scored too",
    "skip": "each embedder skips its unknown items",
    "common": "only items that all embedders know",
}
_MEASURES = ["score", "low", "high", "gap", "overall", "overall_low", "overall_high", "seconds"]
_COUNTS = ["task_rank", "rank", "rank_low", "rank_high", "words", "bytes"]


class Board:
    """Embedders are in the order of their overall rank, and tasks in that of their kinds.

    `labels` gives a task's item labels from its key. `top` shows only the first rows, and changes no figure in them.
    """

    def __init__(self, records: Iterable[Record], labels: Labels | None = None, top: int | None = None) -> None:
        records = sorted(records, key=lambda record: (record.embedder.name, record.embedder.key))
        if not records:
            raise InputError("There are no scores to show.")
        self.labels: Labels = labels or (lambda key: None)
        self.analysis = Analysis(records)
        self.policy = records[0].policy
        examples = {record.task.name: record for record in records}.values()
        self.tasks = sorted(
            map(self._column, examples), key=lambda task: (task.info.extrinsic, task.info.kind, task.name)
        )
        self._everyone = sorted(
            map(self._entrant, self.analysis.rows.values()), key=lambda row: (not row.rank, row.rank)
        )
        self.embedders = self._everyone[:top]

    @property
    def is_contest(self) -> bool:
        return len(self.analysis.rows) > 1

    @property
    def has_parts(self) -> bool:
        return any(cell.parts for embedder in self.embedders for cell in embedder.cells)

    @cached_property
    def signature(self) -> str:
        """The scoring policy in one line. Scores compare only with those of the same signature."""
        return " ".join(f"{name}={value[:12]}" for name, value in self.policy.parameters.items() if value)

    @property
    def notes(self) -> list[str]:
        return [
            *self._rank_notes(),
            *self._training_notes(),
            f"Policy: {self.signature} ({_UNKNOWN_ITEMS[self.policy.oov]})",
        ]

    def rows(self, details: bool = False) -> list[dict[str, Any]]:
        """One for each embedder and task that was run. `details` adds one for each other metric and each section."""
        rows = []
        for embedder in self.embedders:
            facts = self._facts(embedder)
            for task, cell in zip(self.tasks, embedder.cells, strict=True):
                if cell.source is None:
                    continue
                names = {"embedder": embedder.name, "task": task.name, "kind": task.info.kind, "metric": task.metric}
                names_and_section = names | ({"section": None} if details else {})
                figures = _figures(task, cell)
                shared = {"seeds": len(cell.source.records), **facts}
                rows.append(names_and_section | figures | shared)
                for (metric, section), part in cell.parts.items() if details else ():
                    own = dict.fromkeys(figures) | part._asdict()
                    rows.append(names | {"metric": metric, "section": section} | own | shared)
        return rows

    def frame(self, details: bool = False) -> "DataFrame":
        """`rows`, with numeric columns even where every value is missing."""
        import pandas as pd

        return pd.DataFrame(self.rows(details)).astype(dict.fromkeys(_MEASURES + _COUNTS, float))

    def _column(self, record: Record) -> Column:
        gap = self.analysis.standings(record.task.name).detectable_gap
        return Column(record.task, record.scores.metric, record.scores.items, gap)

    def _entrant(self, row: Row) -> Entrant:
        cells = []
        for task in self.tasks:
            source = row.cells.get(task.name)
            figures = _standing(self.analysis.standings(task.name), row.name, task.info.ranked)
            cells.append(Cell(**figures, reason=source.reason if source else "not run", source=source))
        overall = Cell(**_standing(self.analysis.overall, row.name, True), reason=self._why_unranked(row))
        return Entrant(row.name, row.seeds, cells, overall)

    def _why_unranked(self, row: Row) -> str | None:
        if row.name in self.analysis.overall.estimates:
            return None
        if not (missing := sorted(self.analysis.missing(row.name))):
            return "no task here is ranked"
        return f"incomplete, with no score on {listed(missing, 3)}"

    def _facts(self, embedder: Entrant) -> dict[str, Any]:
        overall, info = embedder.overall, embedder.info
        return {
            "rank": embedder.rank,
            "rank_low": overall.place.highest if overall.place else None,
            "rank_high": overall.place.lowest if overall.place else None,
            "overall": overall.score,
            "overall_low": overall.low,
            "overall_high": overall.high,
            "corpus": info.corpus.name if info.corpus else None,
            "seconds": embedder.seconds,
            "words": info.words,
            "dimensions": info.dimensions,
            "bytes": info.bytes,
            "policy": self.signature,
        }

    def _rank_notes(self) -> Iterator[str]:
        overall = self.analysis.overall
        if len(self.embedders) < len(self._everyone):
            yield f"These are the first {len(self.embedders)} of {len(self._everyone)} embedders."
        if overall.estimates:
            ranks = " Beside a rank are those that noise allows." if self.is_contest else ""
            yield f"Overall weighs kinds of task equally.{ranks}"
        elif self.is_contest and self.analysis.ranked_tasks():
            yield "No embedder has a score on every task. Choose fewer with -t to rank them."
        groups = [[overall.places[name].rank for name in group] for group in overall.groups if len(group) > 1]
        ties = [f"{ranks[0]}-{ranks[0] + len(ranks) - 1}" for ranks in groups if ranks[0] <= len(self.embedders)]
        if ties:
            yield f"Tied overall: ranks {listed(ties, 8)}."

    def _training_notes(self) -> Iterator[str]:
        by_corpus: dict[tuple[str, str, int], list[str]] = {}
        for embedder in self.embedders:
            if corpus := embedder.info.corpus:
                by_corpus.setdefault((corpus.key, corpus.name, corpus.tokens), []).append(embedder.name)
        for (_, name, tokens), names in by_corpus.items():
            whose = "" if len(names) == len(self.embedders) else f": {listed(names, 8)}"
            yield f"Trained on {name} ({counted(tokens, 'token')}){whose}."
        counts = sorted({len(embedder.seeds) for embedder in self.embedders if embedder.info.seed is not None})
        if counts == [1]:
            yield "One seed, so intervals leave out training noise. --seeds 3 brings it in."
        elif counts:
            seeds = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
            caveat = " where there are several" if counts[0] == 1 else ""
            yield f"Means of {seeds} seeds. Intervals cover training noise{caveat}."


def _standing(standings: Standings[str], name: str, ranked: bool) -> dict[str, Any]:
    if (estimate := standings.estimates.get(name)) is None:
        return {}
    place = standings.places[name] if ranked else None
    mark = ""
    if place and place.tied_with_best and len(standings.estimates) > 1:
        mark = "best" if place.rank == 1 else "tied"
    return {"score": estimate.score, "low": estimate.low, "high": estimate.high, "place": place, "mark": mark}


def _figures(task: Column, cell: Cell) -> dict[str, Any]:
    return {
        "score": cell.score,
        "low": cell.low,
        "high": cell.high,
        "coverage": cell.coverage,
        "items": task.items,
        "reason": cell.reason,
        "task_rank": cell.place.rank if cell.place else None,
        "best": bool(cell.place and cell.place.rank == 1),
        "tied_with_best": bool(cell.place and cell.place.tied_with_best),
        "gap": task.gap,
    }
