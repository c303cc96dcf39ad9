"""Which embedder and task on one side answers to which on the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordbench.records.record import Record, TaskInfo
from wordbench.stats.analysis import Analysis, Cell, Row
from wordbench.stats.comparable import require_same_policy, require_same_task


class ItemChange(NamedTuple):
    item: str
    before: float | None  # its merit, as a mean over seeds; None if the task gives none
    after: float | None
    known_before: bool
    known_after: bool

    def describe(self) -> str:
        if self.known_before != self.known_after:
            return f"{self.item} ({'now known' if self.known_after else 'no longer known'})"
        return f"{self.item} ({self.before:.2f} to {self.after:.2f})"


@dataclass(frozen=True)
class Pair:
    """One task, as two embedders did it."""

    first_name: str
    second_name: str
    task: str
    first: Cell
    second: Cell

    def flips(self) -> tuple[int, int] | tuple[None, None]:
        """How many items got worse and better by over half the scale of merit, as when a right answer turns wrong."""
        before, after = self.first.outcome(), self.second.outcome()
        if before is None or after is None:
            return None, None
        return int((before - after > 0.5).sum()), int((after - before > 0.5).sum())

    def items(self, labels: Sequence[str] | None, *, worse: bool, count: int | None) -> list[ItemChange]:
        """The items that lost merit or became unknown, or else the reverse. The largest change comes first."""
        sign = 1 if worse else -1
        known = [np.asarray(cell.outcome("covered")) > 0.5 for cell in (self.first, self.second)]
        before, after = self.first.outcome(), self.second.outcome()
        loss = np.zeros(self.first.items) if before is None or after is None else sign * (before - after)
        lost = sign * (known[0].astype(int) - known[1])
        rows = np.flatnonzero(np.where(lost == 0, loss > 0, lost > 0))
        scattered = rows * 0.618034 % 1  # so that equal changes are not all taken from the first section
        rows = rows[np.lexsort([scattered, -loss[rows]])][:count]
        if labels is not None and len(labels) != self.first.items:
            labels = None
        return [
            ItemChange(
                labels[row] if labels else f"item {row + 1}",
                None if before is None else float(before[row]),
                None if after is None else float(after[row]),
                bool(known[0][row]),
                bool(known[1][row]),
            )
            for row in rows.tolist()
        ]

    @property
    def info(self) -> TaskInfo:
        return self.first.records[0].task


class Unpaired(NamedTuple):
    embedder: str
    task: str
    cell: Cell


class Pairing:
    """Embedders pair by name, or whatever their names when each side has one. Raises if a pair is not comparable."""

    def __init__(self, first: Sequence[Record], second: Sequence[Record]) -> None:
        firsts, seconds = Analysis(first).rows, Analysis(second).rows
        require_same_policy(first[0], second[0])
        self.rows: list[tuple[Row, Row]] = [(row, seconds[name]) for name, row in firsts.items() if name in seconds]
        if len(firsts) == len(seconds) == 1:
            self.rows = list(zip(firsts.values(), seconds.values(), strict=True))
        self.pairs = [
            Pair(one.name, other.name, task, cell, counterpart)
            for one, other in self.rows
            for task, cell in one.cells.items()
            if (counterpart := _counterpart(task, cell, other))
        ]
        paired = {cell for pair in self.pairs for cell in (pair.first, pair.second)}
        self.only_first, self.only_second = (
            [
                Unpaired(row.name, task, cell)
                for row in rows.values()
                for task, cell in row.cells.items()
                if cell not in paired
            ]
            for rows in (firsts, seconds)
        )


def _counterpart(task: str, cell: Cell, row: Row) -> Cell | None:
    """The cell of the same name or, for a user's file that has moved, of the same data."""
    key = cell.records[0].task.key
    found = row.cells.get(task) or next((own for own in row.cells.values() if own.records[0].task.key == key), None)
    if found:
        require_same_task(cell.records[0], found.records[0])
    return found
